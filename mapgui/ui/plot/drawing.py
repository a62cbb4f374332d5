"""Each kind of mark in pixels: how it is painted, what labels must avoid, and where its own label may go."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import singledispatch
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from mapgui.arrays import Floats
from mapgui.ui.plot.canvas import Canvas, polygon, thinned
from mapgui.ui.plot.marks import Area, Bars, Handle, Line, Mark, Points, Rug, Rule, Shade, Span, Stem
from mapgui.ui.plot.placing import Wish, around_point, beside_line, evenly_along
from mapgui.ui.plot.strokes import Stroke

HANDLE_RADIUS = 6


@dataclass(frozen=True)
class Drawing:
    paint: Callable[[QPainter], None]
    wish: Wish | None = None
    obstacles: list[tuple[Floats, Floats]] = field(default_factory=list)


@singledispatch
def drawing(mark: Mark, canvas: Canvas) -> Drawing | None:
    """None for a mark that is out of sight, or is not drawn inside the plot."""
    return None


def upright_obstacle(canvas: Canvas, across: float, top: float | None = None) -> tuple[Floats, Floats]:
    y = np.arange(canvas.area.top() if top is None else top, canvas.area.bottom(), _spacing(canvas))
    return np.full(len(y), across), y


def _spacing(canvas: Canvas) -> float:
    return 8 * canvas.style.scale


def _in_sight(canvas: Canvas, x: float) -> bool:
    return canvas.x_range[0] <= x <= canvas.x_range[1]


@drawing.register
def _line(line: Line, canvas: Canvas) -> Drawing | None:
    x, y = canvas.across(line.x), canvas.up(line.y)
    gaps = [-1, *np.flatnonzero(np.isnan(x + y)), len(x)]
    pieces = [thinned(x[a + 1 : b], y[a + 1 : b]) for a, b in pairwise(gaps) if b - a > 2]
    if not pieces:
        return None

    strokes = [
        Stroke(canvas.pen(line.colour, line.width, line.dash, line.opacity), *piece) for piece in pieces
    ]

    def paint(painter: QPainter) -> None:
        for stroke in strokes:
            stroke.paint(painter)

    top, bottom = canvas.area.top(), canvas.area.bottom()
    obstacles = [evenly_along(x, np.minimum(np.maximum(y, top), bottom), _spacing(canvas)) for x, y in pieces]
    longest = max(obstacles, key=lambda piece: len(piece[0]))
    wish = (
        beside_line(line.label, line.colour, *longest, canvas, bold=line.opacity == 1) if line.label else None
    )
    return Drawing(paint, wish, obstacles)


@drawing.register
def _area(area: Area, canvas: Canvas) -> Drawing | None:
    if len(area.x) < 2:
        return None
    across, upper = canvas.across(area.x), canvas.up(area.y)
    lower = np.broadcast_to(canvas.up(area.base), across.shape)
    x, y = thinned(across, upper)
    back_x, back_y = thinned(across, lower) if np.ndim(area.base) else (across[[0, -1]], lower[[0, -1]])

    def paint(painter: QPainter) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(canvas.style.colour(area.colour, area.opacity))
        # The edge of so pale a fill needs no smoothing, which would cost four times the fill.
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, area.opacity > 0.3)
        painter.drawPolygon(polygon(np.append(x, back_x[::-1]), np.append(y, back_y[::-1])))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    if not area.label:
        return Drawing(paint)
    spots = np.linspace(across[0], across[-1], 22)[1:-1]
    floor, roof = np.interp(spots, across, lower), np.interp(spots, across, upper)
    costs = 3.0 * (floor - roof < 2 * canvas.style.line) + np.abs(np.linspace(-0.4, 0.6, 20))
    return Drawing(
        paint, Wish(area.label, area.colour, spots + 1j * floor, np.full(20, -1j), costs, bold=False, gap=3)
    )


@drawing.register
def _bars(bars: Bars, canvas: Canvas) -> Drawing | None:
    left, right = canvas.across(bars.x - bars.width / 2), canvas.across(bars.x + bars.width / 2)
    seen = (right > canvas.area.left()) & (left < canvas.area.right())
    if not seen.any():
        return None
    left, right, top, foot = left[seen], right[seen], canvas.up(bars.y)[seen], float(canvas.up(0.0))
    boxes = [
        QRectF(a, y, b - a, foot - y)
        for a, b, y in zip(left.tolist(), right.tolist(), top.tolist(), strict=True)
    ]

    def paint(painter: QPainter) -> None:
        solid = bars.dash == "solid"
        painter.setPen(Qt.PenStyle.NoPen if solid else canvas.pen(bars.colour, 1.4, bars.dash, bars.opacity))
        painter.setBrush(canvas.style.colour(bars.colour, bars.opacity * (1 if solid else 0.22)))
        painter.drawRects(boxes)

    outline = evenly_along(
        np.repeat(np.column_stack([left, right]), 2),
        np.column_stack([np.full(len(top), foot), top, top, np.full(len(top), foot)]).ravel(),
        spacing=_spacing(canvas),
    )
    tops = (left + right) / 2 + 1j * top
    costs = 2 * (top - top.min()) / canvas.area.height() + 8.0 * (foot - top < 1) * (foot - top.min() >= 1)
    ways = np.exp(-1j * np.pi * np.array([0.5, 0.2, 0.8]))
    wish = Wish(
        bars.label,
        bars.colour,
        np.tile(tops, 3),
        np.repeat(ways, len(top)),
        np.append(costs, [costs + 0.3] * 2),
    )
    return Drawing(paint, wish if bars.label else None, [outline])


@drawing.register
def _points(points: Points, canvas: Canvas) -> Drawing | None:
    x, y = canvas.across(points.x), canvas.up(points.y)
    area = canvas.area.adjusted(-1, -1, 1, 1)
    seen = (x >= area.left()) & (x <= area.right()) & (y >= area.top()) & (y <= area.bottom())
    x, y = x[seen], y[seen]
    if not len(x):
        return None

    def paint(painter: QPainter) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(canvas.style.colour(points.colour, points.opacity))
        for across, up in zip(x.tolist(), y.tolist(), strict=True):
            canvas.draw_symbol(painter, points.symbol, QPointF(across, up), points.size)

    return Drawing(
        paint, around_point(points.label, points.colour, x[0], y[0]) if points.label else None, [(x, y)]
    )


@drawing.register
def _stem(stem: Stem, canvas: Canvas) -> Drawing | None:
    if not _in_sight(canvas, stem.x):
        return None
    foot = QPointF(float(canvas.across(stem.x)), canvas.area.bottom())
    head = foot - QPointF(0, 0.92 * stem.probability * canvas.area.height())

    def paint(painter: QPainter) -> None:
        painter.setPen(canvas.pen(stem.colour, 3, stem.dash))
        painter.drawLine(foot, head)
        painter.setPen(canvas.pen(stem.colour, 2))
        painter.setBrush(canvas.style.colour(stem.colour if stem.dash == "solid" else "paper"))
        canvas.draw_symbol(painter, "circle", head, 11)

    wish = around_point(stem.label, stem.colour, head.x(), head.y()) if stem.label else None
    return Drawing(paint, wish, [upright_obstacle(canvas, foot.x(), head.y())])


@drawing.register
def _rule(rule: Rule, canvas: Canvas) -> Drawing | None:
    area = canvas.area
    low, high = canvas.x_range if rule.upright else canvas.y_range
    if not low <= rule.at <= high:
        return None
    if rule.upright:
        x, y = np.full(2, canvas.across(rule.at)), np.array([area.top(), area.bottom()])
    else:
        x, y = np.array([area.left(), area.right()]), np.full(2, canvas.up(rule.at))

    def paint(painter: QPainter) -> None:
        painter.setPen(canvas.pen(rule.colour, 1.6, rule.dash))
        painter.drawLine(QLineF(x[0], y[0], x[1], y[1]))

    wish = beside_line(rule.label, rule.colour, x, y, canvas) if rule.label else None
    return Drawing(paint, wish, [evenly_along(x, y, spacing=_spacing(canvas))])


@drawing.register
def _span(span: Span, canvas: Canvas) -> Drawing | None:
    area = canvas.area
    left, right = (
        max(float(canvas.across(span.low)), area.left()),
        min(float(canvas.across(span.high)), area.right()),
    )
    if left >= right:
        return None

    def paint(painter: QPainter) -> None:
        painter.fillRect(
            QRectF(left, area.top(), right - left, area.height()),
            canvas.style.colour(span.colour, span.opacity),
        )

    spots = np.linspace(complex(left, area.top()), complex(right, area.top()), 11, dtype=np.complex128)[1:-1]
    wish = Wish(
        span.label, span.colour, spots, np.full(9, 1j), np.abs(np.linspace(-1, 1, 9)), bold=False, gap=2
    )
    return Drawing(paint, wish if span.label else None)


@drawing.register
def _rug(rug: Rug, canvas: Canvas) -> Drawing:
    foot, height = canvas.area.bottom(), 11 * canvas.style.scale
    lines = [QLineF(across, foot, across, foot - height) for across in canvas.across(rug.x).tolist()]

    def paint(painter: QPainter) -> None:
        painter.setPen(canvas.pen(rug.colour, 1.6, opacity=0.7))
        painter.drawLines(lines)

    return Drawing(paint)


@drawing.register
def _shade(shade: Shade, canvas: Canvas) -> Drawing:
    opacity = (255 * np.clip(shade.strength[::-1], 0, 1)).astype(np.uint32)
    pixels = np.ascontiguousarray(opacity << 24 | canvas.style.colour(shade.colour).rgb() & 0xFFFFFF)
    image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_ARGB32).copy()
    box = QRectF(canvas.point(shade.x[0], shade.y[1]), canvas.point(shade.x[1], shade.y[0]))

    def paint(painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(box, image)

    return Drawing(paint)


def handle_centre(handle: Handle, canvas: Canvas) -> QPointF:
    area = canvas.area
    up = (
        area.center().y()
        if handle.y is None
        else min(max(float(canvas.up(handle.y)), area.top()), area.bottom())
    )
    return QPointF(float(canvas.across(handle.x)), up)


def paint_handle(painter: QPainter, handle: Handle, canvas: Canvas) -> None:
    if _in_sight(canvas, handle.x):
        painter.setPen(canvas.pen(handle.colour, 2))
        painter.setBrush(canvas.style.colour("paper"))
        canvas.draw_symbol(painter, "circle", handle_centre(handle, canvas), 2 * HANDLE_RADIUS)
