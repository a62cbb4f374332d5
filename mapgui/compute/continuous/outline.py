"""What a caller knows about a function before it is tabulated."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from mapgui.arrays import Flags, Floats, Numbers
from mapgui.compute.distribution import Interval

LogDensity = Callable[[Floats], Floats]

EPSILON = float(np.finfo(float).eps)
# The relative error to allow for in a log height that sums many terms.
ROUNDING = 16 * EPSILON
# Values are at most this large and, unless 0, at least its reciprocal.
LIMIT = 1e100
# Stands in for an infinite log height, so that differences stay defined.
HUGE = 1e300
_LARGEST = float(np.finfo(float).max)
_NOWHERE = np.empty(0)


@dataclass(frozen=True)
class Outline:
    # Takes a flat array of points within the support, under `np.errstate(all="ignore")`. NaN counts as -inf.
    log_density: LogDensity
    support: Interval
    # Ascending: the exact cliffs, kinks and poles. Others are found too, at some cost.
    sharp: Floats = field(default_factory=lambda: _NOWHERE)
    # In any order: points on and around each peak.
    hints: Floats = field(default_factory=lambda: _NOWHERE)
    # How far its log heights may be off.
    tolerance: float = 2e-12

    def heights(self, x: Floats) -> Floats:
        return np.fmax(self.log_density(x.ravel()), -np.inf).reshape(x.shape)

    def anywhere(self, x: Floats) -> Floats:
        """The log heights, and -inf outside the support."""
        x = np.asarray(x, dtype=float)
        inside = (x >= max(self.support[0], -_LARGEST)) & (x <= min(self.support[1], _LARGEST))
        if inside.all():
            return self.heights(x)
        heights = np.full(x.shape, -np.inf)
        if inside.any():
            heights[inside] = self.heights(x[inside])
        return heights

    def times(
        self, log_factor: Callable[[Floats], Numbers], sharp: Floats = _NOWHERE, hints: Floats = _NOWHERE
    ) -> "Outline":
        if sharp.size:
            sharp = sharp[sharp.searchsorted(self.support[0], "right") : sharp.searchsorted(self.support[1])]
        return replace(
            self,
            log_density=lambda x: self.log_density(x) + log_factor(x),
            sharp=np.union1d(self.sharp, sharp)
            if self.sharp.size and sharp.size
            else max(self.sharp, sharp, key=len),
            hints=np.concatenate([self.hints, hints]),
        )

    def has_sharp(self, low: Numbers, high: Numbers) -> Flags:
        """Whether a sharp point lies strictly between each pair."""
        return np.asarray(self.sharp.searchsorted(low, "right") < self.sharp.searchsorted(high))

    def lowest_between(self, low: float, high: float) -> float:
        for _ in range(8):
            x = np.linspace(low, high, 33)
            lowest = int(self.heights(x).argmin())
            low, high = x[max(lowest - 1, 0)], x[min(lowest + 1, 32)]
        return float(x[lowest])

    def noise(self, height: float) -> float:
        return self.tolerance + ROUNDING * abs(height)
