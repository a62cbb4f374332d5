"""A coordinate for one unknown that is linear where the mass is, and logarithmic toward both ends."""

import math
from dataclasses import dataclass

import numpy as np

from mapgui.arrays import Floats
from mapgui.lazy import cached_property

# About 1e87 scales: as far as squares and cubes of an unknown stay finite.
FARTHEST = 200.0


@dataclass(frozen=True)
class Axis:
    """Maps positions on the whole line to values between `low` and `high`, with 0 at `centre`.

    A density that follows a power law toward either end, finite or not, has a straight logarithm there.
    """

    low: float
    high: float
    centre: float
    scale: float

    @classmethod
    def around(cls, low: float, high: float, centre: float, scale: float) -> "Axis":
        """Moves a centre that lies at or beyond an end inside."""
        scale = max(min(scale, high - low), 1e-13 * abs(centre), 1e-300)
        if not low < centre < high:
            centre = low + scale / 2 if centre <= low else high - scale / 2
        return cls(low, high, centre, min(scale, 2 * (centre - low), 2 * (high - centre)))

    @cached_property
    def _crowding(self) -> tuple[float, float]:
        return self.scale / 2 / (self.centre - self.low), self.scale / 2 / (self.high - self.centre)

    @cached_property
    def reach(self) -> tuple[float, float]:
        """The extreme positions whose values floats can still tell from the ends."""
        ends = np.array([self._short_of(self.low), self._short_of(self.high)])
        first, last = np.nan_to_num(self._unclipped_position(ends), nan=np.inf) * [-1, 1]
        return -min(abs(first), FARTHEST), min(abs(last), FARTHEST)

    def _short_of(self, end: float) -> float:
        if math.isinf(end):
            return end
        room = self.centre - end
        return end + math.copysign(max(min(1e-12 * abs(end), 1e-4 * abs(room)), 1e-15 * abs(end)), room)

    def value(self, position: Floats) -> Floats:
        return self.value_and_log_slope(position)[0]

    def value_and_log_slope(self, position: Floats) -> tuple[Floats, Floats]:
        below, above = self._crowding
        if not (below or above):
            return self.centre + self.scale * np.sinh(position), np.log(self.scale * np.cosh(position))
        up = np.exp(position)
        down = 1 / up
        squeeze = 1 + below * down + above * up
        step = self.scale / squeeze
        value = self.centre + step * np.sinh(position)
        # Near an end, measuring from it keeps the digits that measuring from the centre would lose.
        if below:
            gap = step / 2 * (1 / below + up * (1 + above / below))
            value = np.where(below * down > 1, self.low + gap, value)
        if above:
            gap = step / 2 * (1 / above + down * (1 + below / above))
            value = np.where(above * up > 1, self.high - gap, value)
        return value, np.log(step / squeeze * ((up + down) / 2 + below + above))

    def position(self, value: Floats) -> Floats:
        """Values beyond the reach get the position of its end."""
        return np.clip(self._unclipped_position(np.clip(value, self.low, self.high)), *self.reach)

    def _unclipped_position(self, value: Floats) -> Floats:
        below, above = self._crowding
        offset = (value - self.centre) / self.scale
        left = (value - self.low) / (self.centre - self.low) if below else 1.0
        right = (self.high - value) / (self.high - self.centre) if above else 1.0
        position: Floats = np.arcsinh(offset / np.sqrt(left * right)) + np.log(np.divide(left, right)) / 2
        return np.where((left == 0) | (right == 0), np.copysign(np.inf, offset), position)

    def leverage(self, position: Floats) -> Floats:
        """The log of the distance from the centre, by which a position counts toward a mean."""
        return np.log1p(np.abs(self.value(np.clip(position, *self.reach)) - self.centre) / self.scale)

    def ladder(self, steps: Floats, *, ends: bool = True) -> Floats:
        """Zero and the steps to either side of it that are within reach, ascending."""
        first, last = self.reach
        rungs = np.concatenate([-steps[::-1], [0.0], steps])
        inside = rungs[(rungs > 0.8 * first) & (rungs < 0.8 * last)]
        return np.concatenate([[first], inside, [last]]) if ends else inside
