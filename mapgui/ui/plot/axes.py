"""Ticks, their labels, and the room that they need."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from mapgui.compute.distribution import Interval
from mapgui.model.knobs.knob import round_step
from mapgui.model.numbers import show
from mapgui.ui.plot.canvas import Canvas, Label, elided, text_size
from mapgui.ui.plot.marks import Axis
from mapgui.ui.style import Style

Ticks = Sequence[tuple[float, str]]
_TICK = 5
_MOST_TICKS = 14


def ticks(axis: Axis, shown: Interval, most: float) -> Ticks:
    """At most about so many, at round numbers."""
    (low, high), most = shown, min(most, _MOST_TICKS)
    if axis.ticks is not None:
        return [(at, text) for at, text in axis.ticks if low <= at <= high]
    if axis.scale == "log":
        return _log_ticks(low, high, most)
    step = round_step((high - low) / max(most, 2))
    step = max(step, 1) if axis.scale == "whole" else step
    digits = math.floor(math.log10(max(abs(low), abs(high), step))) - math.floor(math.log10(step)) + 1
    return [
        (i * step, show(i * step, digits)) for i in range(math.ceil(low / step), math.floor(high / step) + 1)
    ]


def _log_ticks(low: float, high: float, most: float) -> Ticks:
    low, high = max(low, -300), min(high, 300)
    if high - low < 1:
        linear = ticks(Axis(), (10**low, 10**high), most / 2) if low < high else []
        return [(math.log10(at), text) for at, text in linear if at > 0]
    step = int(max(round_step((high - low) / max(most, 2)), 1))
    factors = (1, 2, 5) if 3 * (high - low) < most else (1,)
    powers = range(math.floor(low / step) * step, math.floor(high) + 1, step)
    values = [factor * 10.0**power for power in powers for factor in factors]
    return [(math.log10(value), show(value, 1)) for value in values if low <= math.log10(value) <= high]


def _y_ticks(style: Style, axis: Axis, shown: Interval, height: float) -> Ticks:
    found = ticks(axis, shown, height / (2.2 * style.line)) if axis.shown else []
    return [(at, elided(style, text, 9 * style.line)) for at, text in found]


def plot_area(style: Style, bounds: QRectF, x: Axis, y: Axis, y_range: Interval, band: float) -> QRectF:
    """What is left for the marks, below a band of estimates' labels. The y axis is named at its top."""
    line, margin = style.line, 4 * style.scale
    top = max(band, 1.3 * line if y.shown and y.label else 0.6 * line)
    bottom = (_TICK + 3) * style.scale + line * (x.shown + 1.25 * bool(x.shown and x.label))
    height = max(bounds.height() - top - bottom, 1)
    widths = [text_size(style, text).width() for _, text in _y_ticks(style, y, y_range, height)]
    left = max(widths) + (_TICK + 8) * style.scale if widths else margin
    return QRectF(bounds.left() + left, bounds.top() + top, max(bounds.width() - left - margin, 1), height)


def _identity(canvas: Canvas, *axes: Axis) -> object:
    return canvas, [(axis.label, axis.ticks and list(axis.ticks), axis.scale, axis.shown) for axis in axes]


class Axes:
    def __init__(self, canvas: Canvas, x: Axis, y: Axis) -> None:
        self._canvas = canvas
        self._made_for = _identity(canvas, x, y)
        self._lines: list[QLineF] = []
        self.labels: list[Label] = []
        if x.shown:
            self._lay_out_x(x)
        if y.shown:
            self._lay_out_y(y)

    def suit(self, canvas: Canvas, x: Axis, y: Axis) -> bool:
        return self._made_for == _identity(canvas, x, y)

    def paint(self, painter: QPainter) -> None:
        painter.setPen(self._canvas.pen("muted"))
        painter.drawLines(self._lines)

    def _lay_out_x(self, axis: Axis) -> None:
        canvas, style, area = self._canvas, self._canvas.style, self._canvas.area
        found = ticks(axis, canvas.x_range, area.width() / (4.2 * style.line))
        widest = max((text_size(style, text).width() for _, text in found), default=0)
        found = ticks(axis, canvas.x_range, area.width() / max(4.2 * style.line, widest + 1.5 * style.line))
        room = max(area.width() / max(len(found), 1) - style.line / 2, 3 * style.line)
        top = area.bottom() + (_TICK + 2) * style.scale
        self._lines.append(QLineF(area.bottomLeft(), area.bottomRight()))
        for at, text in found:
            across = float(canvas.across(at))
            self._lines.append(QLineF(across, area.bottom(), across, area.bottom() + _TICK * style.scale))
            self._add_centred(text if axis.ticks is None else elided(style, text, room), across, top)
        if axis.label:
            self._add_centred(
                elided(style, axis.label, area.width()), area.center().x(), top + 1.2 * style.line
            )

    def _add_centred(self, text: str, across: float, top: float) -> None:
        bounds, size = self._canvas.bounds, text_size(self._canvas.style, text)
        left = min(max(across - size.width() / 2, bounds.left()), bounds.right() - size.width())
        self._add(Label(text, QRectF(QPointF(left, top), size), "text"))

    def _lay_out_y(self, axis: Axis) -> None:
        canvas, style, area = self._canvas, self._canvas.style, self._canvas.area
        self._lines.append(QLineF(area.topLeft(), area.bottomLeft()))
        if axis.label:
            text = elided(style, axis.label, area.width())
            box = QRectF(
                QPointF(canvas.bounds.left(), area.top() - 1.25 * style.line), text_size(style, text)
            )
            self.labels.append(Label(text, box, "muted", align=Qt.AlignmentFlag.AlignLeft, backed=True))
        for at, text in _y_ticks(style, axis, canvas.y_range, area.height()):
            up, size = float(canvas.up(at)), text_size(style, text)
            self._lines.append(QLineF(area.left() - _TICK * style.scale, up, area.left(), up))
            corner = QPointF(area.left() - (_TICK + 3) * style.scale - size.width(), up - size.height() / 2)
            self._add(Label(text, QRectF(corner, size), "text"))

    def _add(self, label: Label) -> None:
        """Crowded ticks go without their labels."""
        gap = 4 * self._canvas.style.scale
        if not any(other.box.intersects(label.box.adjusted(-gap, 0, gap, 0)) for other in self.labels):
            self.labels.append(label)
