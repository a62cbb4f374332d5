"""From a rough scan to the exact place of a curve's lowest point."""

import math
from collections.abc import Callable

import numpy as np

from mapgui.arrays import Floats, Indices

Height = Callable[[float], float]

_MOST_VALLEYS = 6
# A rough scan may misjudge a valley's depth by this share of the curve's relief.
_DOUBT = 0.02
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
    from scipy.optimize import minimize_scalar

    found = minimize_scalar(
        lambda offset: min(height(middle + offset), 1e300),
        bounds=(low - middle, high - middle),
        method="bounded",
        options={"xatol": 1e-4 * scale if draft else 1e-8 * min(scale, high - low)},
    )
    best = min(middle, middle + float(found.x), key=height)
    return best if draft else _polished(height, best, 1e-3 * scale)


def _polished(height: Height, x: float, step: float) -> float:
    """Rounding hides the very bottom of a smooth valley from a search, but not from Newton's method."""
    far_left, left, right, far_right = map(height, x + step * _STENCIL)
    here = height(x)
    bend = left - 2 * here + right
    if not 0 < bend < math.inf:
        return x
    moved = x - step * (8 * (right - left) - (far_right - far_left)) / (12 * bend)
    return moved if height(moved) <= here + 1e-6 * bend + 1e-15 * abs(here) else x
