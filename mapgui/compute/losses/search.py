"""From a rough scan to the exact place of a curve's lowest point."""

import math
from collections.abc import Callable

import numpy as np

from mapgui.arrays import Floats, Indices

Height = Callable[[float], float]

_MOST_VALLEYS = 6
# A rough scan may misjudge a valley's depth by this share of the curve's relief.
_DOUBT = 0.02
_GOLDEN = (3 - math.sqrt(5)) / 2
_STENCIL = np.array([-2.0, -1.0, 1.0, 2.0])


def valleys(heights: Floats) -> Indices:
    """The local minima that may be the deepest, from left to right."""
    padded = np.concatenate(([np.inf], heights, [np.inf]))
    found = np.flatnonzero((heights < padded[:-2]) & (heights <= padded[2:]))
    if not len(found):
        return found
    least = heights.min()
    relief = np.median(heights[heights < np.inf]) - least
    found = found[np.argsort(heights[found], kind="stable")[:_MOST_VALLEYS]]
    return np.sort(found[~(heights[found] > least + _DOUBT * relief)])


def descend(height: Height, grid: Floats, start: int) -> int:
    """The index reached by walking downhill along the grid."""
    for step in (-1, 1):
        while 0 <= start + step < len(grid) and height(grid[start + step]) < height(grid[start]):
            start += step
    return start


def lowest_between(
    height: Height, low: float, middle: float, high: float, scale: float, draft: bool
) -> float:
    """Where the curve is lowest, given that it is no higher in the middle than at either end.

    A draft stops at the digits that a view shows.
    """
    enough = max(1e-4 * scale if draft else 1e-8 * min(scale, high - low), 4 * math.ulp(middle))
    best, tried, steps = middle, [middle, low, high], [math.inf, math.inf]
    while max(best - low, high - best) > 2 * enough:
        tried = sorted(tried, key=height)[:3]
        step, room = _to_vertex(height, *tried), max(low - best, high - best, key=abs)
        # Brent's rule: a parabola is trusted only while its steps keep halving.
        if not (low < best + step < high and abs(step) < steps[-2] / 2):
            step = _GOLDEN * room
        steps.append(max(abs(step), enough))
        tried.append(guess := best + (step if abs(step) > enough else math.copysign(enough, room)))
        best, worse = (guess, best) if height(guess) < height(best) else (best, guess)
        low, high = (worse, high) if worse < best else (low, worse)
    return best if draft else _polished(height, best, 1e-3 * scale)


def _to_vertex(height: Height, best: float, *others: float) -> float:
    """From the best point to the vertex of the parabola through all three; NaN if there is none."""
    gaps = np.subtract(others, best)
    slopes = (np.array([height(each) for each in others]) - height(best)) / gaps
    return float((slopes[0] * gaps[1] - slopes[1] * gaps[0]) / (slopes[0] - slopes[1]) / 2)


def _polished(height: Height, x: float, step: float) -> float:
    """Rounding hides the very bottom of a smooth valley from a search, but not from Newton's method."""
    far_left, left, right, far_right = map(height, x + step * _STENCIL)
    here = height(x)
    bend = left - 2 * here + right
    if not 0 < bend < math.inf:
        return x
    moved = x - step * (8 * (right - left) - (far_right - far_left)) / (12 * bend)
    return moved if height(moved) <= here + 1e-6 * bend + 1e-15 * abs(here) else x
