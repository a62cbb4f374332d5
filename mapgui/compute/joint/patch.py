"""A polynomial that stands in for a costly log likelihood on a parallelogram."""

import numpy as np
from numpy.polynomial import chebyshev

from mapgui.arrays import Flags, Floats, Numbers
from mapgui.compute.joint.box import Box
from mapgui.compute.joint.creases import Creases
from mapgui.compute.joint.relief import Limits
from mapgui.compute.joint.slicer import Surface
from mapgui.lazy import cached_property

# How far the log posterior must have fallen at a patch's border for what lies beyond not to matter.
FALL = 18.0
_LEAST_TERM, _APART = 1e-8, 1e-9
_SURVEY = np.linspace(-1, 1, 49)


class Patch:
    """The polynomial follows what is left without the `creases`, which are then added."""

    def __init__(
        self, surface: Surface, box: Box, limits: Limits, degree: int, creases: Creases | None = None
    ) -> None:
        self.box, self.limits, self.creases = box.within(limits), limits, creases
        nodes = chebyshev.chebpts1(degree + 1)
        to_terms = np.linalg.inv(chebyshev.chebvander(nodes, degree))
        points = self.box.points(nodes[:, None], nodes)
        heights = surface(*points) - (creases.exact(*points) if creases else 0)
        self._top = heights.max()
        terms = to_terms @ (heights - self._top) @ to_terms.T
        self.error = float(np.fmin(np.linalg.norm(terms[-2:]) + np.linalg.norm(terms[:, -2:]), np.inf))
        self.error += 20 * _LEAST_TERM + (creases.error if creases else 0)
        rows, columns = np.nonzero(~(np.abs(terms) < _LEAST_TERM))
        self._terms = terms[: rows.max(initial=0) + 1, : columns.max(initial=0) + 1]

    def __call__(self, x: Floats, y: Floats, *, keen: bool = False) -> tuple[Floats, Flags]:
        """The heights, and which points are inside. Outside, heights fall away, so that climbs lead in."""
        p, q = np.broadcast_arrays(*self.box.shares(x, y))
        near_p, near_q = np.clip(p, -1, 1), np.clip(q, -1, 1)
        beyond = np.hypot(p - near_p, q - near_q)
        rows, columns = self._terms.shape
        along = self._terms.T @ chebyshev.chebvander(near_p.ravel(), rows - 1).T
        heights = (along * chebyshev.chebvander(near_q.ravel(), columns - 1).T).sum(axis=0).reshape(p.shape)
        if self.creases:
            heights += self.creases(near_p, near_q, keen=keen)
        fall = beyond * (self._steepness + 100 * beyond) + self._steepness * self._nearness(x, y)
        return self._top + heights - fall, beyond == 0

    def _nearness(self, x: Floats, y: Floats) -> Numbers:
        """Grows without end toward a limit outside the box, where a prior's pole would else win."""
        nearness: Numbers = 0.0
        for values, span, limits in zip((x, y), self.box.spans, self.limits, strict=True):
            for edge, limit in zip(span, limits, strict=True):
                if _APART * (span[1] - span[0]) < abs(edge - limit) < np.inf:
                    nearness = nearness - np.log(np.clip((values - limit) / (edge - limit), 1e-308, 1))
        return nearness

    @cached_property
    def _steepness(self) -> float:
        return 100 + 8 * float(np.abs(self._terms).sum())

    @cached_property
    def _survey(self) -> tuple[Floats, Floats, Floats]:
        shares = np.clip(_SURVEY, -1 + 1e-9, 1 - 1e-9)
        x, y = self.box.points(shares[:, None], shares)
        return x, y, self(x, y)[0]

    def look(self, log_prior: Surface) -> tuple[float, bool, Box]:
        """The posterior's height here; whether it lies within the border; and a box that would suit it."""
        x, y, heights = self._survey
        heights = heights + log_prior(x, y)
        heights[~(heights < np.inf)] = -np.inf
        top = float(heights.max())
        high = heights >= top - FALL
        spans, closed = [], True
        for axis, ends, limits in zip((1, 0), (self.box.across, self.box.up), self.limits, strict=True):
            first, last = _SURVEY[high.any(axis=axis)][[0, -1]]
            open_low, open_high = first == -1 and ends[0] > limits[0], last == 1 and ends[1] < limits[1]
            closed &= not (open_low or open_high)
            margin = 0.15 * (last - first) + 0.15
            spans.append((first - (1.5 if open_low else margin), last + (1.5 if open_high else margin)))
        return top, closed, self.box.part(*spans)
