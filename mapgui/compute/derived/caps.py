"""Mass pressed against an end of the support, nearer than floats can follow, where a formula is infinite.

A sixth of Beta(5, 0.05) lies within 1e-16 of 1. There the mass falls as a power of the distance, and the
formula grows as a power or a logarithm of it, so all that is needed has a closed form.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mapgui.arrays import Flags, Floats
from mapgui.compute.derived.branches import Branches
from mapgui.compute.derived.sampled import atoms_below
from mapgui.compute.distribution import Distribution

_LIGHTEST = 1e-8
_RATIO = 16.0
# A power this low is a logarithm.
_LEAST_GROWTH = 1e-12
_FALLS = np.arange(0, 25, 0.2)


@dataclass(frozen=True)
class Cap:
    """At a depth of t e-folds past `edge`, exp(-decay t) of the mass is left, and the formula has moved from
    `start` by rate (exp(growth t) - 1) / growth."""

    branch: int
    edge: float
    # 1 at the lower end of the support, -1 at the upper.
    side: int
    mass: float
    decay: float
    start: float
    rate: float
    growth: float

    @property
    def points(self) -> Floats:
        with np.errstate(over="ignore"):
            y = self.start + self.rate * np.expm1(self.growth * _FALLS / self.decay) / self.growth
        return np.asarray(y[np.isfinite(y)])

    def holds(self, y: Floats) -> Flags:
        return y > self.start if self.rate > 0 else y < self.start

    def _depth(self, y: Floats) -> Floats:
        return np.log1p(self.growth * (y - self.start) / self.rate) / self.growth

    def beyond(self, y: Floats) -> Floats:
        return self.mass * np.exp(-self.decay * self._depth(y))

    def log_density(self, y: Floats) -> Floats:
        return math.log(self.mass * self.decay / abs(self.rate)) - (self.decay + self.growth) * self._depth(y)

    def excess(self, order: int) -> float:
        """The cap's part of E[(y - start)^order], for order 1 or 2; NaN where that is infinite."""
        margins = [self.decay - power * self.growth for power in range(1, order + 1)]
        if margins[-1] < 1e-4 * self.decay:
            return math.nan
        return order * self.mass * math.prod(self.rate / margin for margin in margins)


def caps_of(base: Distribution, branches: Branches) -> Iterator[Cap]:
    for index, branch in enumerate(branches.monotone):
        limits = branch.image if branch.rises else branch.image[::-1]
        for end, own, limit, side in zip(base.support, branch.span, limits, (1, -1), strict=True):
            if end == own and math.isfinite(end) and math.isinf(limit):
                with np.errstate(all="ignore"):
                    yield from _fitted(base, branches, index, end, side)


def _fitted(base: Distribution, branches: Branches, branch: int, end: float, side: int) -> Iterator[Cap]:
    low, high = base.central(0.998)
    # A power of two, so that the three points below are exact.
    reach = min(max(1e-8 * (high - low), 2**12 * math.ulp(end)), 2**22 * math.ulp(end)) if end else 0.0
    reach = math.ldexp(1, math.frexp(reach or 1e-40 * (high - low))[1])
    x = end + side * reach / _RATIO ** np.arange(3)
    ends = np.array([end, x[0]])
    mass = float(np.ptp(base.cdf(ends) - atoms_below(base, ends)))
    if mass < _LIGHTEST:
        return
    y, heights = branches.function(x), base.log_density(x)
    (first, second), step = np.diff(y), math.log(_RATIO)
    decay, growth = 1 - (heights[2] - heights[1]) / step, max(np.log(second / first) / step, _LEAST_GROWTH)
    rate = first * growth / np.expm1(growth * step)
    if decay > 0 and rate and np.isfinite([decay, rate]).all():
        yield Cap(branch, x.item(0), side, mass, float(decay), y.item(0), float(rate), float(growth))
