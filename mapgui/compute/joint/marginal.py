"""One unknown's marginal density, as polynomials through its logarithm and power laws for its tails."""

import math
from dataclasses import replace

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.continuous import Density, Outline, Tabulated, tabulate
from mapgui.compute.continuous.maxima import highest
from mapgui.compute.distribution import Maximum
from mapgui.compute.joint.frame import NEGLIGIBLE, Frame
from mapgui.compute.joint.panels import FLOOR, NODES, Panels, log_totals, refine
from mapgui.compute.joint.slicer import Profiler, Slicer, straight_tails
from mapgui.compute.joint.sounding import Cloud, Sounding
from mapgui.compute.joint.tail import Tail
from mapgui.lazy import cached_property

MOST_MODES = 8
MOST_PANELS = 150
# Smaller differences of log height are the fit's own, and make no peak.
_RIPPLE, _ROUGH_RIPPLE = 1e-7, 1e-5
_TIE = 3e-5
_WARINESS = 100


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
        self.sounding = sounding = Sounding(slicer, frame)
        self.tails = self._tails(sounding.heights)
        self.panels = Panels.between(np.zeros(len(sounding.edges), np.intp), sounding.edges, sounding.heights)
        # A profile of infinite area is still drawn, so its middle must count however light it is.
        leverage = self.axis.leverage if self.proper else lambda positions: -np.abs(positions)
        if self.proper or isinstance(slicer, Profiler):
            self.panels = refine(
                self.panels,
                sounding,
                np.array([max(slicer.tolerance, 30 * sounding.blur)]),
                most=MOST_PANELS,
                wariness=_WARINESS,
                leverage=None if slicer.rough else leverage,
            ).ordered()

    def _tails(self, heights: Floats) -> list[Tail]:
        """From the heights at the sounding's edges."""
        return [
            Tail.through(
                self.axis, self.sounding.edges[ends], heights[ends], heights.max(), self.slicer.rough
            )
            for ends in ([1, 0], [-2, -1])
        ]

    @property
    def proper(self) -> bool:
        return all(tail.fall > 0 for tail in self.tails) and not self.sounding.runs_away

    @cached_property
    def cloud(self) -> Cloud:
        return self.sounding.cloud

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
        return max(float(np.exp(self.panels.log_error - self.log_total).max()), self.sounding.blur)

    @property
    def jumps(self) -> bool:
        """Whether the panels close in on a step that no known cliff accounts for."""
        widths = (self.panels.high - self.panels.low)[self.panels.log_mass > self.log_total - 18]
        return not self.frame.breaks.size and bool(widths.min(initial=1) < 2e-3)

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
    def curve(self) -> Tabulated | None:
        low, high, sharp = self.axis.low, self.axis.high, self.frame.sharp
        ripple = _ROUGH_RIPPLE if self.slicer.rough else _RIPPLE
        outline = Outline(
            self.log_density, (low, high), sharp[(sharp > low) & (sharp < high)], self._edges, ripple
        )
        curve = tabulate(outline)
        return _Fitted(curve.survey) if isinstance(curve, Density) else curve

    @property
    def distribution(self) -> Density | None:
        return self.curve if isinstance(self.curve, Density) else None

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
