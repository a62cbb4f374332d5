"""One unknown's marginal density: finding where its mass is, then fitting its logarithm and its tails."""

import math
from dataclasses import replace

import numpy as np

from mapgui.arrays import Floats, Indices
from mapgui.compute.continuous import Density, Outline, tabulate
from mapgui.compute.continuous.maxima import highest
from mapgui.compute.distribution import Maximum
from mapgui.compute.joint.axis import Axis
from mapgui.compute.joint.frame import NEGLIGIBLE, Frame
from mapgui.compute.joint.panels import FLOOR, NODES, Panels, log_totals, refine
from mapgui.compute.joint.slicer import AROUND_PEAK, HOPELESS, Slicer, straight_tails
from mapgui.compute.joint.tail import Tail
from mapgui.lazy import cached_property

MOST_MODES = 8
MOST_PANELS = 150
# Smaller differences of log height are the fit's own, and make no peak.
_RIPPLE, _ROUGH_RIPPLE = 1e-7, 1e-5
_TIE = 3e-5
# Only a log density that rises until it overflows gets this high.
_RUNAWAY = 1e13
_WARINESS = 100
_RUNGS = np.array([1, 2, 3.3, 5.5, 9, 14, 20, 28, 38, 52, 70, 95, 130])
_ROUGH_RUNGS = np.array([1.8, 4, 6])
_USUAL_REACH = 21.0
# A tail's power this near a whole number is taken to be it, since moments exist or not by a hair there.
_WHOLE_WITHIN, _ROUGHLY_WHOLE_WITHIN = 3e-4, 0.1


class _Fitted(Density):
    @cached_property
    def maximum(self) -> Maximum:
        """Separate peaks tie when the fit cannot tell their heights apart."""
        found = highest(self.tops, replace(self.survey.outline, tolerance=_TIE))
        if found.ties:
            heights = self.log_density(np.linspace(found.ties[0], found.ties[-1], 50))
            if np.ptp(heights) < _TIE:
                # With no valley between them they are ripples on one top, which may lean on an end.
                margin = 1e-3 * np.ptp(self.central(0.5))
                end = next(
                    (end for end in self.support if np.abs(np.subtract(found.ties, end)).min() < margin), None
                )
                return Maximum("interior", self.tops[0].at) if end is None else Maximum("boundary", end)
        return found


class Marginal:
    """The integral of a surface over the inner unknown, as a function of the outer one. Not normalised."""

    def __init__(self, slicer: Slicer, frame: Frame) -> None:
        self.slicer, self.frame, self.axis = slicer, frame, frame.axis
        self._ahead = np.empty((3, 0))
        probed = self._probe()
        edges, heights, self.blur = _trusted(*probed)
        within = _ROUGHLY_WHOLE_WITHIN if slicer.rough else _WHOLE_WITHIN
        self.tails = [
            Tail.through(self.axis, edges[ends], heights[ends], heights.max(), within)
            for ends in ([1, 0], [-2, -1])
        ]
        self.proper = all(tail.fall > 0 for tail in self.tails) and bool(probed[1].max() < _RUNAWAY)
        self.panels = Panels.between(np.zeros(len(edges), dtype=np.intp), edges, heights)
        if self.proper:
            tolerance = np.array([max(slicer.tolerance, 30 * self.blur)])
            self.panels = refine(
                self.panels,
                self._log_mass,
                tolerance,
                most=MOST_PANELS,
                wariness=1 if self.slicer.rough else _WARINESS,
                leverage=None if self.slicer.rough else self.axis.leverage,
            ).ordered()

    def _probe(self) -> tuple[Floats, Floats, Floats]:
        """The edges of the first panels, with their heights and blur, out to where the tails are straight."""
        frame, axis = self.frame, self.axis
        known = np.concatenate([frame.breaks, frame.around_lesser_modes(AROUND_PEAK[1:-1])])
        if self.slicer.rough:
            return self._measure_ahead(np.union1d(axis.ladder(_ROUGH_RUNGS, ends=False), known))
        rungs = axis.ladder(_RUNGS)
        near = (rungs >= -self._reach(axis.low, -1)) & (rungs <= self._reach(axis.high, 1))
        measured = edges, heights, _ = self._measure(np.append(rungs[near], known))
        sides = [
            side
            for side in (-1, 1)
            if _unsettled(axis, edges[::side][-3:], heights[::side][-3:], heights.max())
        ]
        farther = rungs[~near & np.isin(np.sign(rungs), sides) & (np.abs(rungs) <= _RUNGS[-1])]
        if not farther.size:
            return measured
        joined = np.hstack([measured, self._measure(farther)])
        edges, heights, blur = joined[:, np.argsort(joined[0])]
        return edges, heights, blur

    def _reach(self, end: float, side: int) -> float:
        """Far enough past a finite end's own scale, and past every hint, for the tail to be straight."""
        axis, hints = self.axis, self.frame.hints
        room = math.log(abs(end - axis.centre) / axis.scale) if math.isfinite(end) else 0.0
        known = np.append(axis.position(hints[(hints > axis.low) & (hints < axis.high)]), self.frame.breaks)
        return max(_USUAL_REACH + 1.4 * max(room, 0), 1.4 * float((side * known).max(initial=0)) + 14)

    def _measure(self, positions: Floats) -> tuple[Floats, Floats, Floats]:
        positions = np.unique(positions)
        values, log_slope = self.axis.value_and_log_slope(positions)
        cuts = self.slicer.cut(values, exact=not self.slicer.rough)
        return positions, cuts.log_mass + log_slope, cuts.blur

    def _measure_ahead(self, edges: Floats) -> tuple[Floats, Floats, Floats]:
        """With the nodes between them too, since cutting twice takes longer than cutting a few to spare."""
        nodes = edges[:-1, None] + np.diff(edges)[:, None] * NODES[1:-1]
        self._ahead = np.array(self._measure(np.append(edges, nodes[np.diff(edges) > 1e-6])))
        _, heights, blur = self._ahead[:, self._ahead[0].searchsorted(edges)]
        return edges, heights, blur

    def _log_mass(self, row: Indices, positions: Floats) -> Floats:
        known, heights, _ = self._ahead
        place = known.searchsorted(positions).clip(None, len(known) - 1)
        if known.size and np.array_equal(known[place], positions):
            return np.asarray(heights[place])
        return self.slicer.log_mass(row, positions)

    @cached_property
    def whole(self) -> Panels:
        """The panels, and straight ones for the tails."""
        start, fall = np.array([[tail.position, tail.fall] for tail in self.tails]).T
        height = self.panels.heights[[0, -1], [0, -1]]
        kept = np.isfinite(fall) & (height > self.panels.log_mass.max() - NEGLIGIBLE)
        tails = straight_tails(np.zeros(kept.sum(), dtype=np.intp), start[kept], height[kept], fall[kept])
        return (self.panels + tails).ordered()

    @cached_property
    def log_total(self) -> float:
        return float(log_totals(self.whole.row, self.whole.log_mass, 1)[0])

    @property
    def error(self) -> float:
        """An estimate of the share of the mass that may be misplaced."""
        return max(float(np.exp(self.panels.log_error - self.log_total).max()), self.blur)

    @property
    def heaps(self) -> tuple[Floats, Floats]:
        """The values with the most mass around them, best first, and the widths of normal peaks as high."""
        positions, heights = self.panels.positions(NODES)[:, 1:].ravel(), self.panels.heights[:, 1:].ravel()
        rises = np.diff(heights, prepend=FLOOR, append=FLOOR) > 0
        peaks = np.flatnonzero(rises[:-1] & ~rises[1:] & (heights >= heights.max() - NEGLIGIBLE / 2))
        peaks = peaks[np.argsort(-heights[peaks])][:MOST_MODES]
        values, log_slope = self.axis.value_and_log_slope(positions[peaks])
        log_width = min(self.log_total - heights.max() - math.log(2 * math.pi) / 2, 0)
        return values, np.exp(log_width + log_slope[0]) * np.ones(len(peaks))

    @property
    def survey(self) -> Floats:
        """A hundred values that cover the mass."""
        positions = self.panels.positions(NODES)[
            self.panels.heights >= self.panels.heights.max() - NEGLIGIBLE / 2
        ]
        return self.axis.value(np.linspace(positions.min(), positions.max(), 100))

    @property
    def _edges(self) -> Floats:
        """The values between which the fit is smooth, but for the sharp ones."""
        return self.axis.value(
            np.setdiff1d(np.append(self.panels.low, self.panels.high[-1]), self.frame.breaks)
        )

    @cached_property
    def _per_value(self) -> Panels:
        """Without the axis's own slope, so that a level density is fitted as exactly level."""
        panels = self.panels[np.arange(len(self.panels.row))]
        panels.heights -= self.axis.value_and_log_slope(panels.positions(NODES))[1]
        return panels

    @cached_property
    def distribution(self) -> Density | None:
        low, high, sharp = self.axis.low, self.axis.high, self.frame.sharp
        ripple = _ROUGH_RIPPLE if self.slicer.rough else _RIPPLE
        outline = Outline(
            self.log_density, (low, high), sharp[(sharp > low) & (sharp < high)], self._edges, ripple
        )
        curve = tabulate(outline)
        return _Fitted(curve.survey) if isinstance(curve, Density) else None

    def log_density(self, values: Floats) -> Floats:
        flat = np.ravel(values)
        positions = np.clip(self.axis.position(flat), self.tails[0].position, self.tails[1].position)
        panel = np.clip(np.searchsorted(self.panels.low, positions, side="right") - 1, 0, None)
        heights = self._per_value.heights_in(panel, positions)
        for tail, beyond in zip(
            self.tails, (flat < self.tails[0].start, flat > self.tails[1].start), strict=True
        ):
            heights[beyond] = tail(flat[beyond])
        outside = (heights < FLOOR * 1e-20) | (flat < self.axis.low) | (flat > self.axis.high)
        return np.where(outside, -np.inf, heights).reshape(np.shape(values))


def _unsettled(axis: Axis, positions: Floats, heights: Floats, top: float) -> bool:
    """Whether the last three points of a tail leave it open how it goes on, and that matters."""
    if heights[-1] + 2 * axis.leverage(positions[-1]) < top - NEGLIGIBLE:
        return False
    slopes = np.diff(heights) / np.abs(np.diff(positions))
    return not (slopes[-1] < 0 and abs(slopes[-1] - slopes[0]) < _WHOLE_WITHIN)


def _trusted(edges: Floats, heights: Floats, blur: Floats) -> tuple[Floats, Floats, float]:
    """The edges and heights short of where rounding takes over, and the blur at the centre."""
    central = np.abs(edges) <= _RUNGS[1]
    central &= heights >= heights[central].max() - NEGLIGIBLE
    usual = float(np.fmin(np.median(blur[central]), 1e-2))
    lost = (
        (blur > max(3e-6, 100 * usual))
        & (np.abs(edges) > _RUNGS[2])
        & (heights > heights[central].max() - HOPELESS)
    )
    first = edges[lost & (edges < 0)].max(initial=-np.inf)
    kept = (edges > first) & (edges < edges[lost & (edges > 0)].min(initial=np.inf))
    return edges[kept], heights[kept], usual
