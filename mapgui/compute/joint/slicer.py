"""A surface cut at values of the outer unknown: each cut's peaks, and its integral over the inner unknown."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mapgui.arrays import Flags, Floats, Indices
from mapgui.compute.joint.axis import Axis
from mapgui.compute.joint.climbing import RULED_OUT, Goal, Heights, Summits, climb
from mapgui.compute.joint.frame import NEGLIGIBLE, Frame
from mapgui.compute.joint.panels import FLOOR, Panels, log_totals, refine
from mapgui.progress import checkpoint

# A log density of two unknowns, which broadcasts and is never NaN.
Surface = Callable[[Floats, Floats], Floats]

# This far below the top, in logs, a density counts as zero even in a tail.
HOPELESS = 1e4
# The fall to either side of a peak that is enough to tell its place and width.
ROUGHLY = 3.0
# Three rows: ascending outer values, the inner value of each one's peak, and the log of its width.
NO_RIDGE = np.empty((3, 0))
MOST_PEAKS = 4
MOST_PANELS_PER_SLICE = 120
_LADDER = np.array([2.5, 8, 30])
AROUND_PEAK = np.array([-100, -20, -7, -2.6, 0, 2.6, 7, 20, 100])
_ROUGHLY_AROUND_PEAK = np.array([-40, -6, 0, 6, 40])


class Cuts(NamedTuple):
    """`blur` is the rounding error of a cut's log heights; it is infinite where its mass is out of reach."""

    log_mass: Floats
    blur: Floats
    panels: Panels


class Slicer:
    """Remembers where the peaks of earlier cuts were, so that it follows a thin ridge cheaply."""

    def __init__(self, surface: Surface, outer: Axis, inner: Frame, tolerance: float, guide: Floats) -> None:
        """`guide` is the ridge of a like surface, which serves until this one has its own."""
        self.surface, self.outer, self.inner, self.tolerance = surface, outer, inner, tolerance
        self._ladder = inner.axis.ladder(_LADDER)
        self._fixed = np.unique(np.concatenate([self._ladder, inner.breaks, inner.lookouts]))
        self._starts = np.union1d(self._fixed, inner.starts)
        self._found, self._guide = NO_RIDGE, guide
        # A rough integral leaves out the far tails, which only moments and rare events need.
        self.rough = tolerance > 1e-3
        self._top = -np.inf
        self._goal = Goal(ROUGHLY)

    @property
    def ridge(self) -> Floats:
        return self._found if self._found.size else self._guide

    def heights(self, at: Floats, *, per_position: bool) -> Heights:
        """Of the cuts at these outer values: the density per unit of inner position, or of inner value."""

        def function(row: Indices, positions: Floats) -> Floats:
            checkpoint()
            values, log_slope = self.inner.axis.value_and_log_slope(positions)
            heights = self.surface(at[row], values)
            return heights + log_slope if per_position else heights

        return function

    def starts(self, at: Floats, goal: Goal) -> Floats:
        """Ascending inner positions from which to climb each cut."""
        points = np.broadcast_to(self._starts, (len(at), len(self._starts)))
        known, values, log_widths = self.ridge
        if not known.size:
            return points
        guess = self.inner.axis.position(np.interp(at, known, values))
        steps = np.array([5, 1.4] if goal.precision > 0.1 else [3, 0.3, 0.02, 0.3 * goal.precision**0.25])
        near = guess[:, None] + np.exp(np.interp(at, known, log_widths))[:, None] * [*steps, 0, *-steps]
        return np.sort(np.hstack([points, np.clip(near, *self.inner.axis.reach)]), axis=1)

    def summits(self, at: Floats, goal: Goal, *, per_position: bool) -> Summits:
        function, points = self.heights(at, per_position=per_position), self.starts(at, goal)
        rows = np.arange(len(at))[:, None]
        summits = climb(function, points, function(rows, points), goal, MOST_PEAKS)
        if (onward := self._onward(at, summits.highest, function)) is not None:
            points = np.sort(np.hstack([points, onward[:, None]]), axis=1)
            summits = climb(function, points, function(rows, points), goal, MOST_PEAKS)
        best = summits.highest
        found = np.array([at[best.row], self.inner.axis.value(best.at), np.log(best.width)])
        ridge = np.hstack([found, self._found])
        self._found = ridge[:, np.unique(ridge[0], return_index=True)[1]]
        return summits

    def _onward(self, at: Floats, best: Summits, function: Heights) -> Floats | None:
        """Where the ridge would lead, straight on, if that finds cuts whose heights overflowed elsewhere."""
        best, axis = best[best.height > -HOPELESS], self.inner.axis
        lost = np.setdiff1d(np.arange(len(at)), best.row, assume_unique=True)
        if not lost.size or len(best.row) < 2:
            return None
        best = best[np.argsort(at[best.row])]
        x, y = at[best.row], axis.value(best.at)
        near = np.clip(x.searchsorted(at), 1, len(x) - 1)
        guess = axis.position(np.nan_to_num(y[near] + (at - x[near]) * (np.diff(y) / np.diff(x))[near - 1]))
        return guess if (function(lost, guess[lost]) > best.height.max() - NEGLIGIBLE).any() else None

    def cut(self, at: Floats, *, exact: bool = False) -> Cuts:
        """Unless `exact`, cuts that hardly count toward the marginal or its moments are only estimated."""
        self._goal.depth = HOPELESS if exact else 60 if self.rough else 300
        summits = self.summits(at, self._goal, per_position=True)
        best = summits.highest
        estimate, blur = np.full(len(at), -np.inf), np.zeros(len(at))
        estimate[best.row] = best.height + np.log(2.5 * best.width)
        blur[best.row] = self._blur(best)
        tolerance = self._tolerances(at, estimate, blur, exact)
        wanted = tolerance < 1
        tallest = np.zeros(len(at))
        tallest[best.row] = best.height
        summits = summits[wanted[summits.row] & (summits.height >= tallest[summits.row] - NEGLIGIBLE)]
        function = self.heights(at, per_position=True)
        row, edges = self._edges(summits)
        panels = Panels.between(row, edges, function(row, edges))
        tails, endless = _tails(panels, len(at))
        most = MOST_PANELS_PER_SLICE * len(at)
        panels = refine(panels, function, tolerance, most=most, wariness=1e4 if exact else 1) + tails
        log_mass = np.where(wanted, log_totals(panels.row, panels.log_mass, len(at)), estimate)
        return Cuts(log_mass, np.where(endless, np.inf, blur), panels)

    def _blur(self, summits: Summits) -> Floats:
        values, log_slope = self.inner.axis.value_and_log_slope(summits.at)
        spacing = np.maximum(np.abs(values) * np.exp(-log_slope), np.abs(summits.at))
        blur: Floats = 2e-16 * (spacing / summits.width + np.abs(summits.height))
        return blur

    def _tolerances(self, at: Floats, estimate: Floats, blur: Floats, exact: bool) -> Floats:
        positions = self.outer.position(at)
        counted = (estimate + self.outer.value_and_log_slope(positions)[1])[blur < 1e-2]
        self._top = max(self._top, counted.max(initial=-np.inf) - np.log(self.outer.scale))
        shortfall = np.fmax(self._top - estimate - 3 * self.outer.leverage(positions), 0)
        slack = np.minimum(self.tolerance * np.exp(0 if exact else shortfall / 2), 1e-2)
        matters = (estimate > RULED_OUT) & (shortfall < (HOPELESS if exact else 60))
        return np.where(matters, np.clip(30 * blur, slack, 0.5), np.inf)

    def _edges(self, summits: Summits) -> tuple[Indices, Floats]:
        best = summits.highest
        steps = _ROUGHLY_AROUND_PEAK if self.rough else AROUND_PEAK
        near = summits.at[:, None] + np.arcsinh(summits.width[:, None] * steps)
        near = np.clip(near, *self.inner.axis.reach)
        fixed = np.broadcast_to(self._fixed, (len(best.row), len(self._fixed)))
        # Rungs of the ladder among a peak's own edges would only make more panels.
        spare = np.isin(self._fixed, self._ladder[1:-1]) & ~np.isin(self._fixed, self.inner.breaks)
        kept = ~(spare & (np.abs(fixed - best.at[:, None]) < np.arcsinh(150 * best.width[:, None])))
        row = np.concatenate([np.repeat(summits.row, len(steps)), best.row[np.nonzero(kept)[0]]])
        edges = np.concatenate([near.ravel(), fixed[kept]])
        order = np.lexsort((edges, row))
        return row[order], edges[order]


class Profiler(Slicer):
    """Takes each cut's highest point in place of its integral."""

    def cut(self, at: Floats, *, exact: bool = False) -> Cuts:
        self._goal.precision, self._goal.depth = self.tolerance, HOPELESS if exact else 300
        best = self.summits(at, self._goal, per_position=False).highest
        heights, blur = np.full(len(at), -np.inf), np.zeros(len(at))
        heights[best.row], blur[best.row] = best.height, self._blur(best)
        return Cuts(heights, blur, Panels.between(best.row[:0], at[:0], at[:0]))


def _tails(panels: Panels, rows: int) -> tuple[Panels, Flags]:
    """Straight panels that carry each row on beyond its ends, and the rows that do not fall there."""
    first = np.flatnonzero(np.diff(panels.row, prepend=-1))
    last = np.flatnonzero(np.diff(panels.row, append=rows))
    ends, side = np.concatenate([first, last]), np.repeat([0, -1], len(first))
    row, height = panels.row[ends], panels.heights[ends, side]
    fall = (panels.heights[ends, -1 - side] - height) / (panels.high - panels.low)[ends]
    matters = height > np.maximum(log_totals(panels.row, panels.log_mass, rows)[row] - NEGLIGIBLE, FLOOR / 2)
    endless = np.zeros(rows, dtype=bool)
    endless[row[matters & (fall <= 1e-6)]] = True
    kept = matters & (fall > 1e-6)
    start = np.where(side, panels.high[ends], panels.low[ends])
    return straight_tails(row[kept], start[kept], height[kept], fall[kept]), endless


def straight_tails(row: Indices, start: Floats, height: Floats, fall: Floats) -> Panels:
    """From the outermost positions of rows away from 0, falling so much per unit."""
    rightward = start > 0
    stop, bottom = start + np.sign(start) * 20 / fall, height - 20
    first, last = np.where(rightward, height, bottom), np.where(rightward, bottom, height)
    return Panels.straight(row, np.minimum(start, stop), np.maximum(start, stop), first, last)
