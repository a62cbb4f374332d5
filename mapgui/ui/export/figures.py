"""Any view as PNG, SVG or PDF, painted by the same code as the screen."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from PySide6.QtCore import QBuffer, QCoreApplication, QEvent, QMarginsF, QPoint, QRect, QSize, QSizeF, Qt
from PySide6.QtGui import (
    QImage,
    QImageWriter,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
    QPicture,
    QRegion,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QVBoxLayout, QWidget

from mapgui.compute.report import Report
from mapgui.compute.solution import DoesNotApplyError
from mapgui.ui.controller import Controller
from mapgui.ui.panels import Caption
from mapgui.ui.plot.widget import Plot
from mapgui.ui.stage import prepare_view
from mapgui.ui.style import FONT_FAMILY, Style
from mapgui.ui.theme import palette, style_sheet
from mapgui.ui.views import ViewEntry
from mapgui.ui.views.base import View

Size = tuple[int, int]
# Runs slow work and returns its result; the window keeps itself alive meanwhile.
Runner = Callable[[Callable[[], Any]], Any]

FORMATS = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF document"}
# A view is laid out at least this large, and then scaled to the size that was asked for.
_LAYOUT = (960, 600)
_PIXELS_PER_INCH = 96


@contextmanager
def posed(
    report: Report, entry: ViewEntry, style: Style, run: Runner = lambda work: work(), *, details: bool = True
) -> Iterator[QWidget]:
    """The view on a sheet of paper off screen, without its controls."""
    paper = QWidget()
    paper.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    paper.setProperty("role", "paper")
    paper.setPalette(palette(style.theme))
    paper.setStyleSheet(style_sheet(style))
    controller = Controller(report.document, paper)
    controller.report = report
    view: View[Any] = entry.create(controller)
    try:
        column = QVBoxLayout(paper)
        column.setContentsMargins(14, 10, 14, 10)
        column.setSizeConstraint(QVBoxLayout.SizeConstraint.SetNoConstraint)
        if group := group_title(report, view):
            heading = Caption(colour="text", bold=True)
            heading.set_look(style)
            heading.show_text(group)
            column.addWidget(heading)
        column.addWidget(view)
        view.set_look(style)
        paper.resize(*_LAYOUT)
        paper.show()
        prepared = run(lambda: prepare_view(view, report, False))
        if isinstance(prepared, DoesNotApplyError):
            raise prepared
        view.present(prepared)
        view.finish()
        view.strip_down(details=details)
        for plot in view.findChildren(Plot):
            plot.shows_handles = False
        yield paper
    finally:
        view.close_down()
        controller.close()
        paper.close()
        paper.deleteLater()


def group_title(report: Report, view: View[Any]) -> str:
    """Which group a view shows, for where the window's list of groups is out of sight."""
    shown = (label for label, each in report.groups.items() if each is report.focus)
    return next((f"Group {label}" for label in shown if not view.compares_groups), "")


def image(paper: QWidget, size: Size) -> QImage:
    picture = QImage(*size, QImage.Format.Format_RGB32)
    _paint(paper, picture, size)
    return picture


def encoded(paper: QWidget, size: Size, suffix: str) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if suffix == ".png":
        QImageWriter(buffer, b"png").write(image(paper, size))
    else:
        _paint(paper, _svg(buffer, size) if suffix == ".svg" else _pdf(buffer, size), size)
    content = bytes(buffer.data().data())
    if suffix != ".svg":
        return content
    # XML has no way to write a control character, which a label pasted from elsewhere may hold.
    content = re.sub(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]", b"", content)
    return content.replace(
        f'font-family="{FONT_FAMILY}"'.encode(), f'font-family="{FONT_FAMILY}, Arial, sans-serif"'.encode()
    )


def _svg(buffer: QBuffer, size: Size) -> QSvgGenerator:
    # Only SVG 1.1 can clip a curve to its plot.
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    generator.setOutputDevice(buffer)
    generator.setResolution(_PIXELS_PER_INCH)
    generator.setSize(QSize(*size))
    generator.setViewBox(QRect(0, 0, *size))
    generator.setTitle("mapgui figure")
    generator.setDescription("")
    return generator


def _pdf(buffer: QBuffer, size: Size) -> QPdfWriter:
    writer = QPdfWriter(buffer)
    writer.setCreator("mapgui")
    writer.setResolution(_PIXELS_PER_INCH)
    inches = QSizeF(*size) / _PIXELS_PER_INCH
    writer.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch))
    writer.setPageMargins(QMarginsF())
    return writer


def _paint(paper: QWidget, device: QPaintDevice, size: Size) -> None:
    zoom = min(size[0] / _LAYOUT[0], size[1] / _LAYOUT[1])
    paper.resize(round(size[0] / zoom), round(size[1] / zoom))
    # Each level of nested layouts answers a change of size in a round of its own.
    for _ in range(4):
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    # Rendered straight to SVG, a widget's clipping would lose its place and scale, and cut the curves off.
    recording = QPicture()
    with QPainter(recording) as painter:
        paper.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)
    with QPainter(device) as painter:
        painter.fillRect(0, 0, *size, paper.palette().base())
        painter.scale(zoom, zoom)
        # Playing back would scale it from the screen's resolution to the device's.
        painter.scale(
            recording.logicalDpiX() / device.logicalDpiX(), recording.logicalDpiY() / device.logicalDpiY()
        )
        painter.drawPicture(0, 0, recording)
