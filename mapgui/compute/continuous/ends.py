"""The power laws that hold where floats run out: toward infinity, toward 0, and beside a pole."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.continuous.outline import Outline

# Panels reach from 1 / REACH to REACH, where squares are still finite.
REACH = 1e130
_FAR = (1e20, 1e35, 1e50, 1e70, 1e100, REACH)
_FAR_STEPS = tuple(math.log(far / near) for near, far in pairwise(_FAR))
# Distances from a point other than 0, in units of its last digit.
_NEAR = tuple(8.0**order for order in range(1, 10))
_NEAREST_PANEL = 256
_MOST_PROBED, _MOST_POLES = 24, 1000


@dataclass(frozen=True)
class End:
    """From `edge` to `at`, the density is a power of the distance from `origin`."""

    at: float
    # 1 if the curve lies to the right of `at`, and -1 if to the left.
    side: float
    edge: float
    exponent: float
    # How far the exponent may be off through rounding alone.
    noise: float = 0.0
    # False if the exponent was still changing, as in a light or an oscillating tail.
    steady: bool = True
    # Whether the height grows without limit.
    unbounded: bool = False
    # Whether it goes up and down for ever, as a periodic function does.
    wild: bool = False

    @property
    def is_tail(self) -> bool:
        return math.isinf(self.at)

    @property
    def origin(self) -> float:
        return 0.0 if self.is_tail else self.at

    @property
    def distance(self) -> float:
        return abs(self.edge - self.origin)

    def decay(self, order: int = 0) -> float:
        """How fast distance^order × mass falls off beyond the edge, per unit of log distance."""
        power = self.exponent + 1 + order
        return -power if self.is_tail else power

    def converges(self, order: int = 0) -> bool:
        return self.decay(order) > 1e-9 + self.noise


def find_ends(outline: Outline) -> list[End]:
    """Ascending. Ends of the support other than 0, and sharp points, are among them only if singular."""
    sharp = outline.sharp
    if sharp.size <= _MOST_PROBED:
        return _probed(outline, sharp)
    # Many sharp points are alike, one for each row, so a few show whether they are poles.
    ends = _probed(outline, np.union1d(sharp[:: sharp.size // 4], sharp[sharp == 0]))
    poles = sum(end.unbounded and end.at not in outline.support for end in ends)
    return _probed(outline, sharp) if poles > 2 and sharp.size <= _MOST_POLES else ends


def _probed(outline: Outline, sharp: Floats) -> list[End]:
    low, high = outline.support
    stops = [low, *(point for point in sharp.tolist() if low < point < high), high]
    probes = [
        (at, side, points)
        for left, right in pairwise(stops)
        for at, side in ((left, 1.0), (right, -1.0))
        if (points := _probe_points(at, side, left, right))
    ]
    if not probes:
        return []
    heights = iter(outline.heights(np.array([x for *_, points in probes for x in points])).tolist())
    ends = []
    for at, side, points in probes:
        measure = _far_end if at == 0 or math.isinf(at) else _near_end
        end = measure(at, side, [next(heights) for _ in points], outline)
        if end and (at in (low, high) or 1e-9 + end.noise < abs(end.exponent) < math.inf):
            ends.append(end)
    return ends


def _probe_points(at: float, side: float, left: float, right: float) -> list[float]:
    if math.isinf(at):
        return [-side * far for far in _FAR]
    if at == 0:
        return [side / far for far in _FAR] if right - left > 10 / REACH else []
    unit = math.ulp(at)
    points = [at + side * unit * near for near in _NEAR if 2 * unit * near < right - left]
    return points if len(points) >= 4 else []


def _far_end(at: float, side: float, heights: list[float], outline: Outline) -> End:
    def edge(far: float) -> float:
        return -side * far if at else side / far

    outward = 1 if at else -1
    # A formula that overflows far out has shown its power law before then.
    last = max((index for index, height in enumerate(heights) if math.isfinite(height)), default=0)
    if last >= 2 and math.isfinite(heights[last - 2] + heights[last - 1]):
        before, rise = ((heights[i + 1] - heights[i]) / _FAR_STEPS[i] for i in (last - 2, last - 1))
        noise = outline.noise(heights[last]) / _FAR_STEPS[last - 1]
        steady = abs(rise - before) < 1e-6 * (1 + abs(rise)) and noise < 1e-3
        if steady or last == len(_FAR) - 1:
            directions = {
                far > near for near, far in pairwise(heights) if abs(far - near) > 1e-6 + 99 * noise
            }
            wild = not steady and len(directions) > 1
            rising = rise > 1e-9 + noise and not wild
            return End(at, side, edge(_FAR[last]), outward * rise, noise, steady, rising, wild)
    overflows = heights[-1] == math.inf
    exponent = outward * (math.inf if overflows else -math.inf)
    return End(at, side, edge(REACH), exponent, unbounded=overflows)


def _near_end(at: float, side: float, heights: list[float], outline: Outline) -> End | None:
    noise = outline.noise(heights[0])
    if not math.isfinite(sum(heights[:4])) or abs(heights[2] - heights[0]) < 1e-8 + 4 * noise:
        return None
    rises = [(far - near) / math.log(8) for near, far in pairwise(heights) if math.isfinite(far)]
    # The smooth part of the function rises eight times as much with each step, and is taken out.
    exponents = [(8 * near - far) / 7 for near, far in pairwise(rises)]
    doubt, exponent = min((abs(far - near), near) for near, far in pairwise(exponents))
    if not abs(rises[1] - exponent) < abs(exponent) / 2:
        return None
    edge = at + side * _NEAREST_PANEL * math.ulp(at)
    return End(at, side, edge, exponent, noise + 2 * doubt, unbounded=exponent < 0)
