"""A parallelogram in the plane of two unknowns, which can lean along a ridge."""

from dataclasses import dataclass, replace

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.distribution import Interval
from mapgui.compute.joint.relief import Limits


@dataclass(frozen=True)
class Box:
    """x within `across`, and y - shear · (x - its middle) within `up`. Shares run from -1 to 1."""

    across: Interval
    up: Interval
    shear: float = 0.0

    @property
    def area(self) -> float:
        return 4 * _half(self.across) * _half(self.up)

    @property
    def spans(self) -> Limits:
        """Of the upright rectangle around it."""
        lean = abs(self.shear) * _half(self.across)
        return self.across, (self.up[0] - lean, self.up[1] + lean)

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
        reach = box.spans[1]
        return box if _clipped(reach, limits[1]) == reach else Box(box.across, _clipped(reach, limits[1]))


def _middle(interval: Interval) -> float:
    return (interval[0] + interval[1]) / 2


def _half(interval: Interval) -> float:
    return (interval[1] - interval[0]) / 2


def _clipped(interval: Interval, limits: Interval) -> Interval:
    return max(interval[0], limits[0]), min(interval[1], limits[1])
