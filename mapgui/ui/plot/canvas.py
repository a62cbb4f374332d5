"""From data coordinates to pixels, and the pens and shapes drawn there."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen, QPolygonF, QTransform

import pyqtgraph as pg  # isort: skip

from mapgui.arrays import Floats, Numbers
from mapgui.compute.distribution import Interval
from mapgui.ui.plot.marks import Colour, Dash, Symbol
from mapgui.ui.style import Style

_DASHES = {"dashed": [4.0, 2.4], "dotted": [1.5, 1.7]}
_SYMBOLS = {"diamond": "d", "circle": "o", "triangle": "t1", "square": "s", "star": "star", "cross": "x"}
_TEXT_FLAGS = Qt.AlignmentFlag.AlignVCenter.value | Qt.TextFlag.TextDontClip.value
# Qt strokes slowly far outside the picture, and not at all to infinity.
_FAR = 5000.0
_CHORD_ERROR_PIXELS = 0.12


@dataclass(frozen=True)
class Canvas:
    style: Style
    bounds: QRectF
    area: QRectF
    x_range: Interval
    y_range: Interval

    def across(self, x: Numbers) -> Floats:
        return _to_pixels(x, self.x_range, self.area.left(), self.area.width())

    def up(self, y: Numbers) -> Floats:
        return _to_pixels(y, self.y_range, self.area.bottom(), -self.area.height())

    def point(self, x: float, y: float) -> QPointF:
        return QPointF(float(self.across(x)), float(self.up(y)))

    def value_at(self, pixel: QPointF) -> tuple[float, float]:
        (left, right), (low, high) = self.x_range, self.y_range
        return (
            left + (right - left) * (pixel.x() - self.area.left()) / self.area.width(),
            low + (high - low) * (self.area.bottom() - pixel.y()) / self.area.height(),
        )

    def pen(self, colour: Colour, width: float = 1.0, dash: Dash = "solid", opacity: float = 1.0) -> QPen:
        pen = QPen(self.style.colour(colour, opacity), width * self.style.scale)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        if dash != "solid":
            pen.setDashPattern(_DASHES[dash])
        return pen

    def draw_symbol(self, painter: QPainter, symbol: Symbol, centre: QPointF, size: float) -> None:
        draw_symbol(painter, symbol, centre, size * self.style.scale)


def draw_symbol(painter: QPainter, symbol: Symbol, centre: QPointF, pixels: float) -> None:
    placed = QTransform(pixels, 0, 0, pixels, centre.x(), centre.y())
    painter.drawPath(placed.map(pg.graphicsItems.ScatterPlotItem.Symbols[_SYMBOLS[symbol]]))


def _to_pixels(values: Numbers, shown: Interval, start: float, length: float) -> Floats:
    if type(values) is float:
        # Most calls are for one number, which needs none of NumPy's overhead.
        pixel = (values - shown[0]) / (shown[1] - shown[0]) * length + start
        return np.asarray(min(max(pixel, -_FAR), 2 * _FAR))
    with np.errstate(over="ignore", invalid="ignore"):
        pixels = np.subtract(values, shown[0]) / (shown[1] - shown[0]) * length + start
    return np.asarray(np.minimum(np.maximum(pixels, -_FAR), 2 * _FAR))


def polygon(x: Floats, y: Floats) -> QPolygonF:
    points: QPolygonF = pg.functions.arrayToQPolygonF(x, y)
    return points


def distances_along(x: Floats, y: Floats) -> Floats:
    distances = np.zeros(len(x))
    np.hypot(x[1:] - x[:-1], y[1:] - y[:-1]).cumsum(out=distances[1:])
    return distances


def thinned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The fewest of these pixels that look like the same line: a thick smooth line costs by the point."""
    if len(x) < 16:
        return x, y
    points = x + 1j * y
    steps = points[1:] - points[:-1]
    moved = np.abs(steps) > 1e-6
    points, steps = (
        (points, steps) if moved.all() else (np.append(points[:1], points[1:][moved]), steps[moved])
    )
    lengths, turns = np.abs(steps), np.abs(np.angle(steps[1:] / steps[:-1]))
    # An arc strays from its chord by length × turn / 8.
    chords = np.sqrt(turns * (lengths[1:] + lengths[:-1]) / (16 * _CHORD_ERROR_PIXELS)) + turns * 2
    count = np.floor(np.cumsum(chords))
    keep = np.ones(len(points), dtype=bool)
    keep[2:-1] = count[1:] != count[:-1]
    return points.real[keep], points.imag[keep]


@lru_cache(maxsize=1024)
def text_size(style: Style, text: str, *, bold: bool = False, size: float = 1.0) -> QSizeF:
    metrics = QFontMetricsF(style.font(size, bold=bold))
    lines = text.split("\n")
    return QSizeF(max(map(metrics.horizontalAdvance, lines)), metrics.height() * len(lines))


def elided(style: Style, text: str, width: float, *, bold: bool = False, size: float = 1.0) -> str:
    if text_size(style, text, bold=bold, size=size).width() <= width:
        return text
    metrics = QFontMetricsF(style.font(size, bold=bold))
    return "\n".join(
        metrics.elidedText(line, Qt.TextElideMode.ElideRight, width) for line in text.split("\n")
    )


@lru_cache(maxsize=64)
def wrapped(
    style: Style, text: str, width: float, most: int, *, bold: bool = False, size: float = 1.0
) -> list[str]:
    """Broken into at most so many lines, the last cut short if need be."""
    metrics = QFontMetricsF(style.font(size, bold=bold))
    lines: list[str] = []
    for word in text.split() if metrics.horizontalAdvance(text) > width else [text] * bool(text):
        if lines and (len(lines) == most or metrics.horizontalAdvance(f"{lines[-1]} {word}") <= width):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return [elided(style, " ".join(line.split()), width, bold=bold, size=size) for line in lines]


@dataclass(frozen=True)
class Label:
    """Text that has found its place."""

    text: str
    box: QRectF
    colour: Colour
    bold: bool = False
    size: float = 1.0
    align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignHCenter
    # Drawn on a patch of paper, where lines run behind it.
    backed: bool = False

    def paint(self, painter: QPainter, style: Style) -> None:
        if self.backed:
            painter.fillRect(self.box.adjusted(-2, 0, 2, 0), style.colour("paper", 0.85))
        painter.setFont(style.font(self.size, bold=self.bold))
        painter.setPen(style.colour(self.colour))
        painter.drawText(self.box, int(self.align) | _TEXT_FLAGS, self.text)
