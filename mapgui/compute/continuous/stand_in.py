"""Polynomials that stand in for a costly log likelihood, sharpened wherever a posterior needs them."""

from dataclasses import dataclass, replace

import numpy as np

from mapgui.arrays import Flags, Floats
from mapgui.compute.continuous import polynomials
from mapgui.compute.continuous.ends import End, find_ends
from mapgui.compute.continuous.heights import HeightFit
from mapgui.compute.continuous.outline import EPSILON, ROUNDING, Outline
from mapgui.compute.continuous.panels import Panels, lay_out
from mapgui.compute.continuous.polynomials import DEGREE, SIZE
from mapgui.compute.continuous.refinement import Survey, onto_sharp
from mapgui.lazy import cached_property

_PRECISION = 2e-9
_MOST_FIRST_SHARP = 12
_MOST_FIRST_PEAKS = 12


@dataclass(frozen=True)
class StandIn:
    """Immutable, so that one thread can draw it while another makes a sharper one."""

    exact: Outline
    ends: list[End]
    anchors: Floats
    panels: Panels
    x: Floats
    heights: Floats

    @classmethod
    def begin(cls, exact: Outline) -> "StandIn":
        ends = find_ends(exact)
        ranks = np.linspace(0, exact.sharp.size - 1, min(exact.sharp.size, _MOST_FIRST_SHARP), dtype=int)
        sparse = replace(exact, sharp=exact.sharp[ranks], hints=_beside_peaks(exact))
        panels, anchors = lay_out(sparse, ends, rungs=slice(1, 5, 3))
        return cls(exact, ends, anchors, panels, *_sample(exact, panels))

    @cached_property
    def _fit(self) -> HeightFit:
        return HeightFit(self.heights)

    def __call__(self, x: Floats) -> Floats:
        heights = self._fit.at(*self.panels.locate(x))
        for end in self.ends:
            beyond = ((end.edge - x) * end.side > 0) & ((x - end.at) * end.side >= 0)
            if beyond.any():
                rise = np.nan_to_num(end.exponent * np.log(abs(x[beyond] - end.origin) / end.distance))
                heights[beyond] = self.heights.flat[self.panels.node_at(end)] + rise
        return heights

    @cached_property
    def _ceilings(self) -> Floats:
        """For each node, how high the function might be next to it."""
        distinct = np.append(self.heights[:, :DEGREE], self.heights[-1, -1])
        before, after = np.append(distinct[0], distinct[:-1]), np.append(distinct[1:], distinct[-1])
        fall = np.nan_to_num(distinct - np.minimum(before, after), posinf=0)
        hoped = np.where((distinct > before) & (distinct >= after), distinct + 2 * fall, distinct)
        return np.asarray(hoped[np.arange(len(self.heights))[:, None] * DEGREE + np.arange(SIZE)])

    @cached_property
    def _final(self) -> Flags:
        """Panels that cutting would not improve."""
        jitter = EPSILON * abs(self.x).max(axis=1) * np.ptp(self.heights, axis=1) / np.ptp(self.x, axis=1)
        rounding = np.nan_to_num(ROUNDING * abs(self._fit.tops) + 4 * jitter, posinf=0)
        return np.asarray(
            self._fit.errors
            < np.where(polynomials.has_stalled(self._fit.chebyshev), 1e-8 + rounding, _PRECISION)
        )

    def wanting(self, found: Survey) -> Flags:
        """The panels whose errors could show in a curve that was tabulated with this stand-in as a factor."""
        mesh = found.mesh
        x = mesh.x.ravel()
        panel, u = self.panels.locate(x)
        errors = self._fit.errors[panel]
        node = polynomials.node_after(u)
        ceiling = np.maximum(self._ceilings[panel, node - 1], self._ceilings[panel, node])
        slack = np.where(self._fit.smooth[panel], errors, ceiling - self(x))
        heights = mesh.heights.ravel() + slack
        shows = np.zeros(x.size, dtype=bool)
        if found.order >= 0:
            log_masses = heights + np.log(mesh.panels.stretch(mesh.x)).ravel()
            spans = np.log(abs(x - x[mesh.heaviest]) / np.ptp(mesh.x[mesh.heaviest // SIZE]))
            log_masses += found.order * np.maximum(spans, 0) + np.log(np.minimum(errors, 1))
            shows = log_masses > mesh.log_unit + np.log(_PRECISION)
        tops = [mesh.heights.item(summit.top) for summit in found.profile.summits]
        if tops:
            # Far out, a curve that only levels off is not worth following.
            visible = heights > max(tops) - np.where(errors > 1e-4, 15, 3)
            shows |= visible & (abs(x) < 1e35) & (abs(x) > 1e-35)
        shows[[summit.top for summit in found.profile.summits]] = True
        return np.asarray((np.bincount(panel[shows], minlength=self._fit.tops.size) > 0) & ~self._final)

    def sharpened(self, wanting: Flags) -> "StandIn":
        """Itself, if those panels cannot be cut."""
        rows = wanting.nonzero()[0]
        top = self.heights[rows].argmax(axis=1)
        # Far from fitting, close in on the highest node; nearly there, halve.
        around = np.column_stack([top - 2, np.full(rows.size, DEGREE // 2), top + 2])
        places = np.where(self._fit.errors[rows, None] > 1e-3, np.clip(around, 0, DEGREE), DEGREE // 2)
        points = onto_sharp(self.x[rows[:, None], places], self.x[rows], self.exact.sharp)
        replaced, pieces = self.panels.cut(points.ravel(), self.anchors)
        if not replaced.size:
            return self
        panels, order = self.panels.replacing(replaced, pieces)
        pairs = zip((self.x, self.heights), _sample(self.exact, pieces), strict=True)
        x, heights = (np.concatenate(pair)[order] for pair in pairs)
        return replace(self, panels=panels, x=x, heights=heights)


def _sample(exact: Outline, panels: Panels) -> tuple[Floats, Floats]:
    x, offsets = panels.nodes()
    heights = exact.heights(x)
    spans = np.ptp(heights, axis=1)
    polynomials.undo_shifts(
        heights, panels.shifts(x, offsets, panels.stretch(x)), np.where(spans < 1e12, spans, 0)
    )
    return x, heights


def _beside_peaks(exact: Outline) -> Floats:
    """The outermost hints, and those on either side of the ones that stand above their neighbours."""
    hints = np.unique(exact.hints)
    if hints.size < 4:
        return hints
    heights = np.concatenate([[-np.inf], exact.heights(hints), [-np.inf]])
    peaks = ((heights[1:-1] > heights[:-2]) & (heights[1:-1] >= heights[2:])).nonzero()[0]
    peaks = peaks[(-heights[peaks + 1]).argsort()[:_MOST_FIRST_PEAKS]]
    own = peaks if peaks.size > 1 else peaks[:0]
    return np.unique(hints.take([0, hints.size, *(peaks - 1), *own, *(peaks + 1)], mode="clip"))
