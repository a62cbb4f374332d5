"""Working the window as a user does."""

import re
from itertools import combinations
from pathlib import Path

from PySide6.QtCore import QRectF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

import mapgui

CASES = Path(__file__).parent / "cases"


def case(name):
    return mapgui.load(CASES / f"{name}.mapgui")


def settle(window):
    """Wait until the answer to the last edit is on screen."""
    window.page.controller.worker.finish()
    QApplication.processEvents()


def show(window, document, view=None):
    """Open a document, or a reference case by name, and return the view that shows it."""
    document = case(document) if isinstance(document, str) else document
    window.add_page(document.but(view=document.view.but(name=view)) if view else document)
    settle(window)
    return window.page.stage.view


def control(parent, kind, name):
    """The one visible widget of a kind with this accessible name or text."""
    found = [
        each
        for each in parent.findChildren(kind)
        if each.isVisible() and name in (each.accessibleName(), each.property("text"))
    ]
    assert len(found) == 1, [each.accessibleName() for each in parent.findChildren(kind) if each.isVisible()]
    return found[0]


def type_into(field, text):
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, text)


def drag(plot, start, *ends, release=True):
    """Press on the plot at a point in data coordinates, and move through others."""
    pixels = [plot.picture.canvas.point(*point).toPoint() for point in (start, *ends)]
    QTest.mousePress(plot.viewport(), Qt.MouseButton.LeftButton, pos=pixels[0])
    for pixel in pixels[1:]:
        QTest.mouseMove(plot.viewport(), pixel)
    if release:
        QTest.mouseRelease(plot.viewport(), Qt.MouseButton.LeftButton, pos=pixels[-1])


def estimates(window):
    """What the plot says that it shows: {"MAP": 0.7, ...}."""
    settle(window)
    text = window.page.stage.view.plot.accessibleDescription()
    return {
        name: None if value == "none" else float(value) for name, value in re.findall(r"(\w+) ([^,]+)", text)
    }


def layout_faults(view: QWidget, *, whole=False):
    """Labels that overlap or are clipped, widgets that leave the view and, if asked, text cut short."""
    faults = []
    for part in view.painted_parts():
        if not part.isVisibleTo(view):
            continue
        if not view.rect().contains(part.rect().translated(part.mapTo(view, part.rect().topLeft()))):
            faults.append(f"{part.accessibleName()} leaves the view")
        labels = [label for label in part.labels if label.text]
        room = QRectF(part.rect()).adjusted(-1, -1, 1, 1)
        faults += [f"{label.text!r} is clipped" for label in labels if not room.contains(label.box)]
        faults += [f"{label.text!r} is cut short" for label in labels if whole and label.text.endswith("…")]
        faults += [
            f"{first.text!r} overlaps {second.text!r}"
            for first, second in combinations(labels, 2)
            if first.box.adjusted(0.5, 0.5, -0.5, -0.5).intersects(second.box)
        ]
    return faults
