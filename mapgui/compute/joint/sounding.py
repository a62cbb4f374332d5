"""Measuring a marginal's heights by cutting slices, from its centre out to where its tails are straight."""

import math
from typing import NamedTuple

import numpy as np

from mapgui.arrays import Flags, Floats, Indices
from mapgui.compute.joint.axis import Axis
from mapgui.compute.joint.climbing import RULED_OUT
from mapgui.compute.joint.frame import NEGLIGIBLE, Frame
from mapgui.compute.joint.panels import NODES, Panels
from mapgui.compute.joint.slicer import AROUND_PEAK, HOPELESS, Slicer
from mapgui.compute.joint.tail import WHOLE_WITHIN
from mapgui.lazy import cached_property
from mapgui.model.errors import ModelError
from mapgui.numerics import gauss_rule

_RUNGS = np.array([1, 2, 3.3, 5.5, 9, 14, 20, 28, 38, 52, 70, 95, 130])
_ROUGH_RUNGS = np.array([1.8, 4, 6])
_USUAL_REACH = 21.0
# Only a log density that rises until it overflows gets this high.
_RUNAWAY = 1e13


class Cloud(NamedTuple):
    """The slices' ascending outer values; and each node's slice, inner value and log share of it."""

    at: Floats
    row: Indices
    inner: Floats
    log_shares: Floats


class Sounding:
    """Heights are of the density per unit of outer position. `edges` and `heights` begin the panels."""

    def __init__(self, slicer: Slicer, frame: Frame) -> None:
        self._slicer, self._frame = slicer, frame
        self._ahead = np.empty((3, 0))
        self._slices: list[tuple[Floats, Panels]] = []
        probed = self._probe()
        self.runs_away = not probed[1].max() < _RUNAWAY
        self.edges, self.heights, self.blur = _trusted(frame, *probed)

    def __call__(self, _row: Indices, positions: Floats) -> Floats:
        known, heights, _ = self._ahead
        place = known.searchsorted(positions).clip(None, len(known) - 1)
        if known.size and np.array_equal(known[place], positions):
            return np.asarray(heights[place])
        return np.asarray(self._measure(positions.ravel())[1]).reshape(positions.shape)

    @cached_property
    def cloud(self) -> Cloud:
        parts = []
        for at, whole in self._slices:
            panels, positions, shares = whole.nodes(*gauss_rule(12), lightest=1e-9)
            parts.append((at[panels.row], positions, shares))
        outer, positions, shares = map(np.concatenate, zip(*parts, strict=True))
        at, row = np.unique(outer, return_inverse=True)
        row, axis = row.repeat(shares.shape[1]), self._slicer.inner.axis
        log_shares = np.log(shares.ravel() / np.bincount(row, shares.ravel())[row])
        return Cloud(at, row, axis.value(np.clip(positions.ravel(), *axis.reach)), log_shares)

    def _measure(self, positions: Floats, *, exact: bool = False) -> Floats:
        """Three rows: the positions, their heights and their blur."""
        values, log_slope = self._frame.axis.value_and_log_slope(positions)
        cuts = self._slicer.cut(values, exact=exact)
        if np.isnan(cuts.log_mass).any() and not (cuts.log_mass > -_RUNAWAY).any():
            raise ModelError(
                "The data lie too many powers of ten from what the prior allows for the posterior to be "
                "computed. Look for a mistyped number, or widen the prior."
            )
        self._slices.append((values, cuts.panels))
        return np.array([positions, cuts.log_mass + log_slope, cuts.blur])

    def _probe(self) -> Floats:
        frame, axis = self._frame, self._frame.axis
        known = np.concatenate([frame.breaks, frame.around_lesser_modes(AROUND_PEAK[1:-1])])
        if self._slicer.rough:
            return self._measure_ahead(np.union1d(axis.ladder(_ROUGH_RUNGS, ends=False), known))
        rungs = axis.ladder(_RUNGS)
        near = (rungs >= -self._reach(axis.low, -1)) & (rungs <= self._reach(axis.high, 1))
        measured = edges, heights, _ = self._measure(np.union1d(rungs[near], known), exact=True)
        sides = [
            side
            for side in (-1, 1)
            if _unsettled(axis, edges[::side][-3:], heights[::side][-3:], heights.max())
        ]
        farther = rungs[~near & np.isin(np.sign(rungs), sides) & (np.abs(rungs) <= _RUNGS[-1])]
        if farther.size:
            measured = np.hstack([measured, self._measure(farther, exact=True)])
        return measured[:, np.argsort(measured[0])]

    def _reach(self, end: float, side: int) -> float:
        """Far enough past a finite end's own scale, and past every hint, for the tail to be straight."""
        axis, hints = self._frame.axis, self._frame.hints
        room = math.log(abs(end - axis.centre) / axis.scale) if math.isfinite(end) else 0.0
        known = np.append(axis.position(hints[(hints > axis.low) & (hints < axis.high)]), self._frame.breaks)
        return max(_USUAL_REACH + 1.4 * max(room, 0), 1.4 * float((side * known).max(initial=0)) + 14)

    def _measure_ahead(self, edges: Floats) -> Floats:
        """With the nodes between them too, since cutting twice takes longer than cutting a few to spare."""
        nodes = edges[:-1, None] + np.diff(edges)[:, None] * NODES[1:-1]
        self._ahead = self._measure(np.union1d(edges, nodes[np.diff(edges) > 1e-6]))
        return self._ahead[:, self._ahead[0].searchsorted(edges)]


def _unsettled(axis: Axis, positions: Floats, heights: Floats, top: float) -> bool:
    """Whether the last three points of a tail leave it open how it goes on, and that matters."""
    if heights[-1] + 2 * axis.leverage(positions[-1]) < top - NEGLIGIBLE:
        return False
    slopes = np.diff(heights) / np.abs(np.diff(positions))
    return not (slopes[-1] < 0 and abs(slopes[-1] - slopes[0]) < WHOLE_WITHIN)


def _rounded_away(frame: Frame, edges: Floats, heights: Floats) -> Flags:
    """Where a far tail that still holds mass drops to nothing, with no cliff to account for it."""
    inward = np.arange(len(edges)) - np.sign(edges).astype(int)
    endless = np.isinf(np.where(edges < 0, frame.axis.low, frame.axis.high))
    smooth = endless & (np.abs(edges) >= _RUNGS[4]) & ~np.isin(edges, frame.breaks)
    gone: Flags = (
        smooth & smooth[inward] & (heights < RULED_OUT) & (heights[inward] > heights.max() - NEGLIGIBLE)
    )
    # The last height before the drop may already have lost its digits.
    gone[inward[gone & (np.abs(edges[inward]) > _RUNGS[4])]] = True
    return gone


def _trusted(frame: Frame, edges: Floats, heights: Floats, blur: Floats) -> tuple[Floats, Floats, float]:
    """The edges and heights short of where rounding takes over, and the blur at the centre."""
    central = np.abs(edges) <= _RUNGS[1]
    central &= heights >= heights[central].max() - NEGLIGIBLE
    usual = float(np.fmin(np.median(blur[central]), 1e-2))
    lost = (
        (blur > max(3e-6, 100 * usual))
        & (np.abs(edges) > _RUNGS[2])
        & (heights > heights[central].max() - HOPELESS)
    )
    lost |= _rounded_away(frame, edges, heights)
    first = edges[lost & (edges < 0)].max(initial=-np.inf)
    kept = (edges > first) & (edges < edges[lost & (edges > 0)].min(initial=np.inf))
    return edges[kept], heights[kept], usual
