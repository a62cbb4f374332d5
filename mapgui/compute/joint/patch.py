"""A polynomial that stands in for a costly log likelihood on a parallelogram."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.polynomial import chebyshev

from mapgui.arrays import Flags, Floats
from mapgui.compute.distribution import Interval
from mapgui.compute.joint.slicer import Surface
from mapgui.lazy import cached_property

Limits = tuple[Interval, Interval]

DEGREE = 16
# How far the log posterior must have fallen at a patch's border for what lies beyond not to matter.
FALL = 18.0
_NODES = chebyshev.chebpts1(DEGREE + 1)
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_NODES, DEGREE))
_SURVEY = np.linspace(-1, 1, 49)


@dataclass(frozen=True)
class Box:
    """x within `across`, and y - shear · (x - its middle) within `up`. Shares run from -1 to 1."""

    across: Interval
    up: Interval
    shear: float = 0.0

    @property
    def area(self) -> float:
        return 4 * _half(self.across) * _half(self.up)

    def points(self, p: Floats, q: Floats) -> tuple[Floats, Floats]:
        offset = p * _half(self.across)
        return _middle(self.across) + offset, _middle(self.up) + q * _half(self.up) + self.shear * offset

    def shares(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        offset = x - _middle(self.across)
        return offset / _half(self.across), (y - self.shear * offset - _middle(self.up)) / _half(self.up)

    def part(self, p: Interval, q: Interval) -> "Box":
        """Between these shares, which may lie outside."""
        x = self.points(np.array(p), np.zeros(2))[0]
        y = self.points(np.array(_middle(p)), np.array(q))[1]
        return replace(self, across=(x[0], x[1]), up=(y[0], y[1]))

    def within(self, limits: Limits) -> "Box":
        """Cut to the limits; made upright if it leans across those of y."""
        p = self.shares(np.clip(self.across, *limits[0]), np.zeros(2))[0]
        box = replace(self.part((p[0], p[1]), (-1, 1)), across=_clipped(self.across, limits[0]))
        lean = abs(box.shear) * _half(box.across)
        reach = box.up[0] - lean, box.up[1] + lean
        return box if _clipped(reach, limits[1]) == reach else Box(box.across, _clipped(reach, limits[1]))


def _middle(interval: Interval) -> float:
    return (interval[0] + interval[1]) / 2


def _half(interval: Interval) -> float:
    return (interval[1] - interval[0]) / 2


def _clipped(interval: Interval, limits: Interval) -> Interval:
    return max(interval[0], limits[0]), min(interval[1], limits[1])


class Patch:
    def __init__(self, surface: Surface, box: Box, limits: Limits) -> None:
        self.box, self.limits = box.within(limits), limits
        heights = surface(*self.box.points(_NODES[:, None], _NODES))
        self._top = heights.max()
        terms = _TO_COEFFICIENTS @ (heights - self._top) @ _TO_COEFFICIENTS.T
        self.error = float(np.fmin(np.linalg.norm(terms[-2:]) + np.linalg.norm(terms[:, -2:]), np.inf))
        rows, columns = np.nonzero(~(np.abs(terms) < 1e-8))
        self._terms = terms[: rows.max(initial=0) + 1, : columns.max(initial=0) + 1]

    def __call__(self, x: Floats, y: Floats) -> tuple[Floats, Flags]:
        """The heights, and which points are inside. Outside, heights fall away, so that climbs lead in."""
        p, q = np.broadcast_arrays(*self.box.shares(x, y))
        near_p, near_q = np.clip(p, -1, 1), np.clip(q, -1, 1)
        beyond = np.hypot(p - near_p, q - near_q)
        rows, columns = self._terms.shape
        along = self._terms.T @ chebyshev.chebvander(near_p.ravel(), rows - 1).T
        heights = (along * chebyshev.chebvander(near_q.ravel(), columns - 1).T).sum(axis=0).reshape(p.shape)
        return self._top + heights - beyond * (self._steepness + 100 * beyond), beyond == 0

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
            margin = 0.15 * (last - first) + 0.25
            spans.append((first - (1.5 if open_low else margin), last + (1.5 if open_high else margin)))
        return top, closed, self.box.part(*spans)
