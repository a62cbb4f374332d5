"""The power law that carries a marginal on beyond its last panel."""

import math
from dataclasses import dataclass

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.joint.axis import Axis
from mapgui.compute.joint.slicer import HOPELESS
from mapgui.lazy import cached_property

# A power this near a whole number is taken to be it, since moments exist or not by a hair there.
WHOLE_WITHIN, _ROUGHLY_WHOLE_WITHIN = 3e-4, 0.1


@dataclass(frozen=True)
class Tail:
    """Beyond `position`, the density is a power of the distance to a finite end, or else from the centre."""

    axis: Axis
    position: float
    log_density: float
    power: float

    @classmethod
    def through(cls, axis: Axis, positions: Floats, heights: Floats, top: float, rough: bool) -> "Tail":
        """From the last two points, the outermost second."""
        values, log_slope = axis.value_and_log_slope(positions)
        tail = cls(axis, positions[1], heights[1] - log_slope[1], 0.0)
        power = float(np.diff(heights - log_slope)[0] / np.diff(tail.log_distance(values))[0])
        if not math.isfinite(power) or heights[1] < top - HOPELESS:
            return cls(axis, positions[1], -math.inf, -math.inf if math.isinf(tail.end) else math.inf)
        within = _ROUGHLY_WHOLE_WITHIN if rough else WHOLE_WITHIN
        power = round(power) if abs(power - round(power)) < within else power
        return cls(axis, positions[1], tail.log_density, power)

    @property
    def end(self) -> float:
        return self.axis.high if self.position > 0 else self.axis.low

    @cached_property
    def start(self) -> float:
        return float(self.axis.value(np.array(self.position)))

    @property
    def fall(self) -> float:
        """Of the log density per unit of position, outward. The mass is finite only if it is above 0."""
        return -(self.power + 1) if math.isinf(self.end) else self.power + 1

    def log_distance(self, values: Floats) -> Floats:
        return np.log(np.abs(values - (self.axis.centre if math.isinf(self.end) else self.end)))

    def __call__(self, values: Floats) -> Floats:
        if not self.power or self.log_density == -math.inf:
            return np.full(values.shape, self.log_density)
        farther = self.log_distance(values) - self.log_distance(np.array(self.start))
        return self.log_density + self.power * farther
