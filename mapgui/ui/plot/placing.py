"""Finds room for each label beside the mark that it names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QRectF, Qt

from mapgui.arrays import Complexes, Floats, Indices
from mapgui.ui.plot.canvas import Canvas, Label, distances_along, elided, text_size
from mapgui.ui.plot.marks import Colour

_SIZE = 1.08
_ALONG = np.linspace(0, 1, 42)
_OFF_CENTRE = abs(_ALONG[1:-1] - 0.5) / 5
_CROSSING_COST = 6.0
_CROWDING_COST = 0.02
# A label moves only to a clearly better place, or it would flicker during a drag.
_MOVING_COST = 0.7
_FRAMES_CARRIED = 3


@dataclass(frozen=True)
class Wish:
    """A label, and where it might go: each place is a point, a direction away from the mark, and a cost."""

    text: str
    colour: Colour
    # Points and directions are complex numbers, x + iy, in pixels.
    points: Complexes
    directions: Complexes
    costs: Floats
    bold: bool = True
    gap: float = 7.0


def evenly_along(x: Floats, y: Floats, spacing: float) -> tuple[Floats, Floats]:
    """Points at equal distances, about so far apart, along a line."""
    distance = distances_along(x, y)
    count = min(int(distance[-1] / spacing) + 1, 1000)
    at = np.arange(count + 1) * (distance[-1] / count)
    return np.interp(at, distance, x), np.interp(at, distance, y)


def beside_line(
    text: str, colour: Colour, x: Floats, y: Floats, canvas: Canvas, *, bold: bool = True
) -> Wish:
    """Best on the line's upper side, two thirds of the way to its top. Its points are evenly spaced."""
    points = np.interp(_ALONG * (len(x) - 1), np.arange(len(x)), x + 1j * y)
    upward = -1j * np.exp(1j * np.angle(points[2:] - points[:-2]))
    points = points[1:-1]
    height = canvas.area.bottom() - points.imag
    share = height / max(height.max(), 1)
    # Along the floor, every curve looks alike.
    costs = 2 * abs(share - 0.7) + _CROSSING_COST * (share < 0.03) + _OFF_CENTRE
    return Wish(
        text,
        colour,
        np.concatenate((points, points)),
        np.concatenate((upward, -upward)),
        np.concatenate((costs, costs + 1.2)),
        bold,
    )


def around_point(text: str, colour: Colour, x: float, y: float, gap: float = 9.0) -> Wish:
    directions = np.tile(np.exp(-1j * np.pi * np.array([2, 1, 3, 0, 4, 7, 5, 6]) / 4), 3)
    further = np.repeat([0, 14, 30], 8)
    return Wish(text, colour, x + 1j * y + further * directions, directions, np.arange(24) / 8, gap=gap)


@dataclass(frozen=True)
class _Placed:
    label: Label
    # Which of its wish's places it took, and where that was.
    index: int
    anchor: complex


class Placer:
    """Remembers where each label went last time."""

    def __init__(self) -> None:
        self._placed: dict[object, _Placed] = {}
        self._carried = 0

    def place(
        self,
        canvas: Canvas,
        wishes: Sequence[Wish],
        obstacles: Sequence[tuple[Floats, Floats]],
        *,
        dragging: bool,
    ) -> list[Label]:
        """Labels avoid the obstacles where they can. One that would overlap another is dropped."""
        if dragging and self._carried < _FRAMES_CARRIED and (labels := self._carry(canvas, wishes)):
            self._carried += 1
            return labels
        last, self._placed, self._carried = self._placed, {}, 0
        x, y = (np.concatenate(side) for side in zip((np.empty(0), np.empty(0)), *obstacles, strict=True))
        density, labels = _Density(canvas, x, y), []
        for wish in wishes:
            before = last.get(_key(wish))
            if found := _best_place(canvas, wish, density, labels, before.index if before else None):
                self._placed[_key(wish)] = found
                labels.append(found.label)
        return labels

    def _carry(self, canvas: Canvas, wishes: Sequence[Wish]) -> list[Label]:
        """Each label moved with its mark, which is far quicker than a search; none if one does not fit."""
        labels: list[Label] = []
        for wish in wishes:
            last = self._placed.get(_key(wish))
            if last is None or last.index >= len(wish.points):
                return []
            old, shift = last.label, complex(wish.points[last.index]) - last.anchor
            box = old.box.translated(shift.real, shift.imag)
            extra = text_size(canvas.style, wish.text, bold=old.bold, size=old.size).width() - box.width()
            box.adjust(*((-extra, 0, 0, 0) if old.align == Qt.AlignmentFlag.AlignRight else (0, 0, extra, 0)))
            if not canvas.area.contains(box) or any(other.box.intersects(box) for other in labels):
                return []
            labels.append(replace(old, text=wish.text, box=box))
        return labels


def _key(wish: Wish) -> object:
    """The first word stands for the label, whose numbers change as the user drags."""
    return wish.text.split()[0], wish.colour


class _Density:
    """Counts the obstacles in many boxes at once, from a table of running sums."""

    def __init__(self, canvas: Canvas, x: Floats, y: Floats) -> None:
        area = canvas.area
        self._cell = max(6 * canvas.style.scale, area.width() / 160)
        self._left, self._top = area.left(), area.top()
        self._columns, self._rows = int(area.width() / self._cell) + 2, int(area.height() / self._cell) + 2
        inside = (x >= area.left()) & (x <= area.right()) & (y >= area.top()) & (y <= area.bottom())
        cells = (self._row(y[inside]) + 1) * self._columns + self._column(x[inside]) + 1
        counts = np.bincount(cells, minlength=self._rows * self._columns).reshape(self._rows, self._columns)
        self._sums = counts.cumsum(axis=0).cumsum(axis=1)

    def count(self, left: Floats, top: Floats, width: float, height: float) -> Floats:
        first, last = self._column(left), self._column(left + width) + 1
        upper, lower = self._row(top), self._row(top + height) + 1
        sums = self._sums
        return np.asarray(
            sums[lower, last] - sums[upper, last] - sums[lower, first] + sums[upper, first], dtype=float
        )

    def _column(self, x: Floats) -> Indices:
        return np.minimum(np.maximum((x - self._left) / self._cell, 0), self._columns - 2).astype(np.intp)

    def _row(self, y: Floats) -> Indices:
        return np.minimum(np.maximum((y - self._top) / self._cell, 0), self._rows - 2).astype(np.intp)


def _best_place(
    canvas: Canvas, wish: Wish, density: _Density, placed: Sequence[Label], last: int | None
) -> _Placed | None:
    style, area = canvas.style, canvas.area
    size = _SIZE if wish.bold else 1.0
    text = elided(style, wish.text, area.width() * 0.6, bold=wish.bold, size=size)
    width, height = text_size(style, text, bold=wish.bold, size=size).toTuple()
    if width > area.width() or height > area.height():
        return None
    # Shifted so that the box's nearest corner or side, not its centre, is the gap away from the point.
    away = wish.directions
    near = wish.points + away * (wish.gap + 3) * style.scale
    wanted_left = near.real + (np.clip(3 * away.real, -1, 1) - 1) * width / 2
    wanted_top = near.imag + (np.clip(3 * away.imag, -1, 1) - 1) * height / 2
    left = np.clip(wanted_left, area.left() + 2, area.right() - width)
    top = np.clip(wanted_top, area.top(), area.bottom() - height - 2)
    crossings, margin = density.count(left, top, width, height), style.line
    costs = (
        wish.costs
        + _CROSSING_COST * np.minimum(crossings, 1)
        + _CROWDING_COST * density.count(left - margin, top - margin, width + 2 * margin, height + 2 * margin)
        + 0.05 * crossings
        + (np.abs(left - wanted_left) + np.abs(top - wanted_top)) / (4 * margin)
    )
    for other in placed:
        box = other.box.adjusted(-margin / 2, -2, margin / 2, 2)
        costs[
            (left < box.right())
            & (left + width > box.left())
            & (top < box.bottom())
            & (top + height > box.top())
        ] = np.inf
    if last is not None and last < len(costs):
        costs[last] -= _MOVING_COST
    best = int(costs.argmin())
    if not np.isfinite(costs[best]):
        return None
    align = Qt.AlignmentFlag.AlignRight if away.real[best] < -0.3 else Qt.AlignmentFlag.AlignLeft
    box = QRectF(left[best], top[best], width, height)
    label = Label(text, box, wish.colour, wish.bold, size, align, backed=bool(crossings[best]))
    return _Placed(label, best, complex(wish.points[best]))
