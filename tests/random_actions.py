"""A seeded user who presses, types and drags at random, and checks the window after every action."""

import logging
import random
import sys
from contextlib import contextmanager

from driving import settle
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QSlider,
)

import mapgui
from mapgui.bundled import lesson_files
from mapgui.ui.files import filing
from mapgui.ui.plot.widget import Plot

TEXTS = [
    "", "0", "1", "2", "-3", "0,5", "1/3", "17", "1e-9", "1e9", "1e", "inf", "p", "x", "p > 0.5", "log(mu)",
    "<b>&", "HHT", "1 2 3.5", "3 4+ <1", "1/0", "1e300",
]  # fmt: skip
COMMANDS = ["Undo", "Undo", "Redo", "Pin curves", "Unpin", "Posterior as prior", "Draw prior", "Reset zoom"]
MOST_TABS = 3


@contextmanager
def unexpected_errors():
    """Collects what is logged, and what slots and paint events raise."""
    errors, logger = [], logging.getLogger("mapgui")
    handler = logging.Handler()
    handler.emit = lambda record: errors.append(record.exc_info[1] if record.exc_info else record.msg)
    hook, sys.excepthook = sys.excepthook, lambda kind, error, trace: errors.append(error)
    logger.addHandler(handler)
    try:
        yield errors
    finally:
        sys.excepthook = hook
        logger.removeHandler(handler)


class RandomUser:
    def __init__(self, window, seed):
        self.window, self.rng = window, random.Random(seed)
        self.lessons = [mapgui.load(file) for file in lesson_files()]
        self.last = ""

    def act(self):
        actions = {
            self.slide: 5, self.type: 5, self.choose: 4, self.press: 4, self.command: 4, self.drag_plot: 2,
            self.turn_view: 3, self.resize: 0.3,
            self.open_lesson: 0.4, self.switch_tab: 0.4, self.close_tab: 0.3,
        }  # fmt: skip
        action = self.rng.choices(list(actions), actions.values())[0]
        self.last = action.__name__
        action()
        # Often the next action comes while this one is still being solved.
        if self.rng.random() < 0.6:
            self.check_fresh()
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def check_fresh(self):
        settle(self.window)
        controller = self.window.page.controller
        assert self.window.page.stage.veil.isVisible() == bool(controller.message)
        # The step player may have moved on meanwhile.
        if not (controller.error or controller.worker.busy):
            assert controller.report.document == controller.document.but(view=controller.report.document.view)
            assert controller.report.document.view.settings == controller.document.view.settings

    def check_undo(self, page):
        controller = page.controller
        controller.undo_stack.setIndex(0)
        now, opened = controller.document, controller.opened
        assert now.but(view=opened.view) == opened
        assert not controller.modified

    def pick(self, kind):
        page = self.window.page
        found = [
            each
            for each in page.findChildren(kind)
            if each.isVisible() and each.isEnabled() and each.window() is self.window
        ]
        widget = self.rng.choice(found) if found else None
        self.last += f" {widget.accessibleName() or widget.property('text')}" if widget else ""
        return widget

    def slide(self):
        if slider := self.pick(QSlider):
            slider.setSliderDown(True)
            for _ in range(2):
                slider.setValue(self.rng.randint(slider.minimum(), slider.maximum()))
            slider.setSliderDown(False)

    def type(self):
        if field := self.pick(self.rng.choice([QLineEdit, QLineEdit, QPlainTextEdit])):
            field.setFocus()
            field.selectAll()
            text = self.rng.choice(TEXTS)
            self.last += f" {text!r}"
            QTest.keyClicks(field, text) if text else QTest.keyClick(field, Qt.Key.Key_Backspace)
            if self.rng.random() < 0.85:
                QTest.keyClick(field, Qt.Key.Key_Escape)

    def choose(self):
        if box := self.pick(QComboBox):
            for _ in range(self.rng.randint(1, 4)):
                QTest.keyClick(
                    box, self.rng.choice([Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Up, Qt.Key.Key_End])
                )

    def press(self):
        # A caption that ends in … opens a dialog, which would wait for an answer.
        if (
            (button := self.pick(QAbstractButton))
            and not button.text().endswith("…")
            and not button.property("popupMode")
        ):
            button.click()

    def command(self):
        name = self.rng.choice(COMMANDS)
        self.last += f" {name}"
        settle(self.window)
        self.window.menus.actions[name].trigger()

    def drag_plot(self):
        if plot := self.pick(Plot):
            start, end = (
                QPoint(self.rng.randrange(plot.width()), self.rng.randrange(plot.height())) for _ in range(2)
            )
            if plot.picture.handles and self.rng.random() < 0.7:
                handle = self.rng.choice(plot.picture.handles)
                start = plot.picture.canvas.point(handle.x, handle.y or 0).toPoint()
            QTest.mouseMove(plot.viewport(), start)
            QTest.mousePress(plot.viewport(), Qt.MouseButton.LeftButton, pos=start)
            QTest.mouseMove(plot.viewport(), end)
            QTest.mouseRelease(plot.viewport(), Qt.MouseButton.LeftButton, pos=end)

    def turn_view(self):
        self.window.page.turn_view(self.rng.randrange(1, 8))

    def resize(self):
        self.window.resize(self.rng.randint(700, 1500), self.rng.randint(450, 900))

    def open_lesson(self):
        if len(self.window.pages) >= MOST_TABS:
            self.close_tab()
        self.window.add_page(self.rng.choice(self.lessons))

    def switch_tab(self):
        self.window.tabs.setCurrentIndex(self.rng.randrange(len(self.window.pages)))

    def close_tab(self):
        page = self.window.page
        self.check_undo(page)
        assert filing.may_close(self.window, page)
        self.window.close_page(page)
