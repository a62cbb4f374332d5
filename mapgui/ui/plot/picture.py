"""A figure laid out for one size and range, ready to paint on any device."""

from collections.abc import Sequence
from itertools import chain, repeat

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from mapgui.compute.distribution import Interval
from mapgui.ui.plot.axes import Axes, plot_area
from mapgui.ui.plot.band import Band
from mapgui.ui.plot.canvas import Canvas, Label, text_size
from mapgui.ui.plot.drawing import (
    HANDLE_RADIUS,
    Drawing,
    drawing,
    handle_centre,
    paint_handle,
    upright_obstacle,
)
from mapgui.ui.plot.marks import Area, Bars, Colour, Figure, Handle, Heights, Line, Mark, Marker, Points
from mapgui.ui.plot.placing import Placer
from mapgui.ui.style import Style


def fitted_heights(marks: Sequence[Mark], shown: Interval) -> Interval:
    """A y range for the marks in sight. It starts at 0 if they come near it."""
    heights = [np.empty(0)]
    for mark in marks:
        if isinstance(mark, Heights):
            return mark.low, mark.high
        if isinstance(mark, Line | Area | Bars | Points):
            seen = (mark.x >= shown[0]) & (mark.x <= shown[1])
            heights.append(mark.y[seen])
            if isinstance(mark, Area):
                heights.append(np.broadcast_to(mark.base, seen.shape)[seen])
    every = np.concatenate(heights)
    every = every[np.isfinite(every)]
    low, high = (float(every.min()), float(every.max())) if len(every) else (0.0, 0.0)
    if 0 <= low <= high / 4 or any(isinstance(mark, Bars) for mark in marks):
        return 0.0, 1.12 * high or 1.0
    margin = 0.08 * (high - low) or 0.1 * abs(high)
    return low - margin, high + margin


def _is_same_line(old: Mark, new: Mark) -> bool:
    return (
        isinstance(old, Line)
        and isinstance(new, Line)
        and all(
            getattr(old, key) == getattr(new, key) for key in ("colour", "label", "dash", "width", "opacity")
        )
        and np.array_equal(old.y, new.y)
        and np.array_equal(old.x, new.x)
    )


class Picture:
    def __init__(
        self,
        figure: Figure,
        marks: Sequence[Mark],
        style: Style,
        bounds: QRectF,
        ranges: tuple[Interval, Interval],
        last: "Picture | None",
        *,
        dragging: bool,
    ) -> None:
        """The last picture lends what has not changed, and its labels keep their places if they can."""
        self._placer: Placer = last._placer if last and last.canvas.bounds == bounds else Placer()
        self.marks = marks
        self._band = Band(style, bounds.width(), [mark for mark in marks if isinstance(mark, Marker)])
        area = plot_area(style, bounds, figure.x, figure.y, ranges[1], self._band.height)
        canvas = Canvas(style, bounds, area, *ranges)
        self.canvas: Canvas = canvas
        self._band.place(canvas)
        still = last and last._axes.suit(canvas, figure.x, figure.y)
        self._axes: Axes = last._axes if last and still else Axes(canvas, figure.x, figure.y)
        kept = last._drawn if last and still else []
        self._drawn: list[tuple[Mark, Drawing | None]] = [
            before if before and _is_same_line(before[0], mark) else (mark, drawing(mark, canvas))
            for mark, before in zip(marks, chain(kept, repeat(None)), strict=False)
        ]
        self._drawings = [drawn for _, drawn in self._drawn if drawn]
        obstacles = [each for drawn in self._drawings for each in drawn.obstacles]
        obstacles += [upright_obstacle(canvas, across) for across in self._band.lines]
        self.handles = [mark for mark in marks if isinstance(mark, Handle)]
        rim = HANDLE_RADIUS * style.scale * np.array([[-1, 1, 0, 0], [0, 0, -1, 1]])
        centres = (handle_centre(handle, canvas) for handle in self.handles)
        obstacles += [(centre.x() + rim[0], centre.y() + rim[1]) for centre in centres]
        # Marks drawn last are on top, and their labels choose first.
        wishes = [drawn.wish for drawn in reversed(self._drawings) if drawn.wish and drawn.wish.text.strip()]
        self.labels = [
            *self._axes.labels,
            *self._band.labels,
            *self._placer.place(canvas, wishes, obstacles, dragging=dragging),
        ]

    def paint(self, painter: QPainter, *, handles: bool) -> None:
        canvas = self.canvas
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._axes.paint(painter)
        painter.save()
        # A curve that outgrows the held axes may run up into the band.
        overhang = 2 * canvas.style.scale
        # A symbol on a floor of zero is drawn whole.
        below = overhang * (4 if canvas.y_range[0] == 0 else 1)
        painter.setClipRect(canvas.area.adjusted(0, -max(self._band.height / 3, 3 * overhang), 0, below))
        for drawn in self._drawings:
            drawn.paint(painter)
        painter.restore()
        self._band.paint(painter, canvas)
        for label in self.labels:
            label.paint(painter, canvas.style)
        for handle in self.handles if handles else ():
            paint_handle(painter, handle, canvas)

    def handle_at(self, pixel: QPointF) -> Handle | None:
        def distance(handle: Handle) -> float:
            offset = handle_centre(handle, self.canvas) - pixel
            return abs(offset.x()) + 3 if handle.y is None else float(np.hypot(offset.x(), offset.y()))

        nearest = min(self.handles, key=distance, default=None)
        return (
            nearest if nearest and distance(nearest) <= 2 * HANDLE_RADIUS * self.canvas.style.scale else None
        )

    def paint_readout(self, painter: QPainter, pixel: QPointF, lines: Sequence[tuple[str, Colour]]) -> None:
        style, area, pad = self.canvas.style, self.canvas.area, 6 * self.canvas.style.scale
        width = max(text_size(style, text).width() for text, _ in lines) + 2 * pad
        height = len(lines) * style.line + 2 * pad
        left = (
            pixel.x() + 3 * pad if pixel.x() + 3 * pad + width < area.right() else pixel.x() - 2 * pad - width
        )
        box = QRectF(max(left, 0), max(min(pixel.y() + 2 * pad, area.bottom() - height), 0), width, height)
        painter.setPen(self.canvas.pen("muted", opacity=0.5))
        painter.drawLine(QPointF(pixel.x(), area.top()), QPointF(pixel.x(), area.bottom()))
        painter.setBrush(style.colour("paper", 0.94))
        painter.drawRoundedRect(box, pad, pad)
        for row, (text, colour) in enumerate(lines):
            line = QRectF(box.left() + pad, box.top() + pad + row * style.line, width, style.line)
            Label(text, line, colour, align=Qt.AlignmentFlag.AlignLeft).paint(painter, style)
