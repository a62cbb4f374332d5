"""The local maxima of many functions of one variable at once, whatever their widths, kinks and cliffs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from mapgui.arrays import Flags, Floats, Indices

# Log heights of the functions numbered by the first argument, at the positions in the second.
Heights = Callable[[Indices, Floats], Floats]

RESOLUTION = 1e-15
MAX_ROUNDS = 60
# Heights below this stand for a density of zero. Unlike -inf, they can still slope toward where it is not.
RULED_OUT = -1e200
# Each round tries five points around the vertex, and then cuts the gap to either side into sections.
_STEPS, _SPANS = np.array([0, 1, -1, 0, 0]), np.array([0, 0, 0, 0.02, -0.02])
# A few climbs cost more by the round than by the point, and above all those that drag on.
_FEW, _STRAGGLERS = 40, 12


@dataclass
class Goal:
    """A summit is found once the heights to either side are within `precision` of it.

    Summits more than `depth` below the top, which climbs keep up to date, need only be shown to lie that low.
    """

    precision: float
    depth: float = np.inf
    top: float = -np.inf

    def enough(self, heights: Floats) -> Floats:
        return self.precision + (1e-14 + 1e-10 * self.precision) * np.abs(heights)


@dataclass(frozen=True)
class Summits:
    """By ascending row, and highest first within a row. A row that is nowhere finite has none."""

    row: Indices
    at: Floats
    height: Floats
    width: Floats

    def __getitem__(self, chosen: Flags | Indices) -> "Summits":
        return Summits(self.row[chosen], self.at[chosen], self.height[chosen], self.width[chosen])

    @property
    def highest(self) -> "Summits":
        return self[np.diff(self.row, prepend=-1) > 0]


def climb(
    function: Heights, points: Floats, heights: Floats, goal: Goal, most: int, *, ends: bool = True
) -> Summits:
    """Starts from the `most` highest local maxima in each row of ascending points, its `ends` included."""
    row, bracket, levels = _starts(points, heights, most, ends, rough=goal.precision > 0.1)
    active = np.arange(len(row))
    # How far from the summit the heights are known to stay near it, which no cliff beside it can hide.
    breadth = np.zeros(len(row))
    # How high a concave function can rise within the bracket, to judge by how it falls outside.
    ceiling = np.full(len(row), np.inf)
    for done in range(MAX_ROUNDS):
        goal.top = levels[active, 1].max(initial=goal.top)
        sides = _Sides(bracket[active], levels[active])
        breadth[active] = np.maximum(breadth[active], (sides.gap * (sides.fall < 1)).max(axis=1))
        going = ~(sides.found(goal, breadth[active]) | (ceiling[active] < goal.top - goal.depth))
        if not going.any():
            break
        sections = 20 if done > 1 and going.sum() <= _STRAGGLERS else 8 if going.sum() <= _FEW else 4
        active, (tries, step) = active[going], (each[going] for each in sides.tries(goal, sections))
        tried = np.concatenate([levels[active], function(row[active, None], tries)], axis=1)
        tries = np.concatenate([bracket[active], tries], axis=1)
        gain = tried.max(axis=1) - tried[:, 1]
        breadth[active] *= gain < 1
        # The middle comes first among equals, so a level stretch does not drag the bracket along.
        narrower = _bracket(tries, tried, np.where(gain > 0, tried.argmax(axis=1), 1), step / 4)
        if done:
            ceiling[active] = _ceiling(*narrower, tries[:, :3:2], tried[:, :3:2])
        bracket[active], levels[active] = narrower
    width = np.fmin(np.maximum(_Sides(bracket, levels).width, breadth / 2), 1.0)
    summits = Summits(row, bracket[:, 1], levels[:, 1], np.fmax(width, RESOLUTION * np.abs(bracket[:, 1])))
    return summits[np.lexsort((-summits.height, row))]


def _starts(
    points: Floats, heights: Floats, most: int, ends: bool, *, rough: bool
) -> tuple[Indices, Floats, Floats]:
    is_peak = heights > -np.inf
    is_peak[:, 1:] &= heights[:, 1:] > heights[:, :-1]
    is_peak[:, :-1] &= heights[:, :-1] >= heights[:, 1:]
    if not ends:
        is_peak[:, [0, -1]] = False
    row, column = np.nonzero(is_peak)
    # Points a hair to either side of a kink say nothing of the peak's width.
    size = np.abs(points[row, column])
    apart = 1e-9 * size + 3e-13 if rough else RESOLUTION * size
    bracket, levels = _bracket(points[row], heights[row], column, apart)
    # A point given twice looks like a peak even on a slope.
    order = np.lexsort((-levels[:, 1], row))
    order = order[levels[order, 1] >= levels[order].max(axis=1) - RESOLUTION * np.abs(levels[order, 1])]
    rank = np.arange(len(order)) - np.searchsorted(row[order], row[order])
    kept = order[rank < most]
    return row[kept], bracket[kept], levels[kept]


def _bracket(points: Floats, heights: Floats, best: Indices, apart: Floats) -> tuple[Floats, Floats]:
    """Each row's best point between its nearest neighbours; it stands in for a neighbour that it lacks."""
    rows = np.arange(len(points))[:, None]
    offset = points - points[rows, best[:, None]]
    left, right = offset < -apart[:, None], offset > apart[:, None]
    columns = np.empty((len(points), 3), dtype=np.intp)
    columns[:, 0] = np.where(left.any(axis=1), np.where(left, offset, -np.inf).argmax(axis=1), best)
    columns[:, 1] = best
    columns[:, 2] = np.where(right.any(axis=1), np.where(right, offset, np.inf).argmin(axis=1), best)
    return points[rows, columns], heights[rows, columns]


def _ceiling(bracket: Floats, levels: Floats, outer: Floats, outer_levels: Floats) -> Floats:
    """Ten times what the gentler of the slopes up to a bracket's ends would add across it."""
    slope = (levels[:, ::2] - outer_levels) / np.abs(bracket[:, ::2] - outer)
    concave = slope * np.abs(bracket[:, ::2] - bracket[:, 1:2]) > 0.9 * (levels[:, 1:2] - levels[:, ::2])
    gentler = np.where(concave, slope, np.inf).min(axis=1)
    return np.asarray(levels[:, 1] + 10 * gentler * (bracket[:, 2] - bracket[:, 0]))


@cache
def _cuts(sections: int) -> Floats:
    """From a bracket's offsets to those of the tries, leaving room for the five around the vertex."""
    shares = np.arange(1, sections) / sections
    return np.hstack([np.zeros((3, 5)), np.kron([[1, 0], [0, 0], [0, 1]], shares)])


class _Sides:
    """The gap, fall and slope to either side of each bracket's middle. A cliff or an end has slope 0."""

    def __init__(self, bracket: Floats, levels: Floats) -> None:
        self.bracket, self.middle, self.height = bracket, bracket[:, 1:2], levels[:, 1:2]
        self.gap = np.abs(bracket[:, ::2] - self.middle)
        self.fall = self.height - levels[:, ::2]
        self.fall[(levels[:, ::2] < RULED_OUT) & (self.height > RULED_OUT)] = np.inf
        self.slope = self.fall / self.gap
        self.slope[~np.isfinite(self.slope)] = 0
        self.span, self.bend = self.gap[:, 0] + self.gap[:, 1], 2 * (self.slope[:, 0] + self.slope[:, 1])

    @property
    def width(self) -> Floats:
        """The distance in which a parabola through the three points falls by a half."""
        return np.asarray(np.sqrt(self.span / self.bend))

    def found(self, goal: Goal, breadth: Floats) -> Flags:
        gap, fall, enough = self.gap, self.fall, goal.enough(self.height)
        closed = gap <= np.maximum(
            16 * RESOLUTION * np.abs(self.middle), goal.precision / 300 * breadth[:, None]
        )
        # A concave function rises within one gap by no more than the other side's slope allows.
        hidden = np.where(closed, 0.0, self.slope)[:, ::-1] * gap
        cliff = np.isinf(fall) & np.isfinite(fall[:, ::-1]) & (gap <= 10 * gap[:, ::-1])
        low = (self.slope[:, ::-1] > 0) & (gap < 0.3) & (10 * hidden < goal.top - goal.depth - self.height)
        found: Flags = (closed | low | (((fall <= enough) | cliff) & (hidden <= 4 * enough))).all(axis=1)
        return found

    def tries(self, goal: Goal, sections: int) -> tuple[Floats, Floats]:
        """Points that end the search on a parabola and narrow it otherwise; and their spacing."""
        gap, slope, span = self.gap, self.slope, self.span
        shift = (slope[:, 0] * gap[:, 1] - slope[:, 1] * gap[:, 0]) / self.bend
        vertex = self.middle[:, 0] + np.where(
            np.isfinite(shift + self.fall[:, 0] + self.fall[:, 1]), shift, 0.0
        )
        step = np.fmin(self.width * np.sqrt(goal.enough(self.height[:, 0])), span / 8)
        step = np.fmax(step, 4 * RESOLUTION * np.abs(vertex))
        tries = self.middle + (self.bracket - self.middle) @ _cuts(sections)
        tries[:, :5] = vertex[:, None] + step[:, None] * _STEPS + span[:, None] * _SPANS
        return np.minimum(np.maximum(tries, self.bracket[:, :1]), self.bracket[:, 2:]), np.minimum(
            step, span / 50
        )
