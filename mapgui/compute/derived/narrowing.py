"""Quantiles and highest-density regions, from a table that is divided further wherever they end."""

from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.continuous.cumulative import REACHING
from mapgui.numerics import spread_between

_SECTIONS = 64
# A quantile's error is about the square of this.
_GAP = 3e-4
_TOLERANCE = 3e-8
_EVEN = np.linspace(0, 1, _SECTIONS + 1)
# Beyond any finite log height that matters.
_FARTHEST = 1e4


def reaching(
    cdf: Callable[[Floats], Floats], at: Floats, below: Floats, levels: Floats, rounds: int
) -> Floats:
    """Quantiles, from brackets that are divided until each holds little of its level's tail."""
    wanted = np.maximum(levels * REACHING, 1e-300)
    place = below.searchsorted(wanted).clip(1, len(at) - 1)
    brackets = np.array([at[place - 1], at[place], below[place - 1], below[place]])
    low, high, short, enough = brackets
    allowed = _GAP * np.maximum(np.minimum(levels, 1 - levels), 1e-9)
    with np.errstate(all="ignore"):
        for _ in range(rounds):
            is_jump = np.nextafter(low, np.inf) >= high
            rows = ((enough - short > allowed) & ~is_jump).nonzero()[0]
            if not len(rows):
                break
            x = spread_between(low[rows], high[rows], _SECTIONS)
            y = cdf(x.ravel()).reshape(x.shape)
            place, each = (y < wanted[rows, None]).sum(axis=1).clip(1, _SECTIONS), np.arange(len(rows))
            brackets[:, rows] = x[each, place - 1], x[each, place], y[each, place - 1], y[each, place]
        lack = np.fmin(np.fmax((enough - levels) / (enough - short), 0), 1)
        return np.asarray(np.where(is_jump, high, high - lack * (high - low)))


def densest(table: Floats, measure: Callable[[Floats], Floats], mass: float, rounds: int) -> Floats:
    """Where they start and stop, in turn.

    A table has three rows: ascending points, log heights and the CDF. `measure` makes one for any points.
    """
    for remaining in reversed(range(rounds + 1)):
        at, heights, below = table[0], table[1].clip(-_FARTHEST, _FARTHEST), np.maximum.accumulate(table[2])
        masses = np.diff(below)
        threshold = _threshold(heights, masses, mass)
        inside = heights >= threshold
        cells = (inside[1:] != inside[:-1]).nonzero()[0]
        # Straight lines across a cell misplace its mass as far as the height changes.
        errors = masses[cells] * np.minimum(np.abs(heights[cells + 1] - heights[cells]), 1)
        coarse = cells[errors > _TOLERANCE * min(1, 20 * (below[-1] - mass), 20 * mass)]
        if not (len(coarse) and remaining):
            break
        finer = _within(at[coarse], at[coarse + 1])
        table = np.insert(table, (coarse + 1).repeat(_SECTIONS - 1), measure(finer.ravel()), axis=1)
    shares = (threshold - heights[cells]) / (heights[cells + 1] - heights[cells])
    ends = at[cells] * (1 - shares) + at[cells + 1] * shares
    return np.concatenate([at[:1][inside[:1]], ends, at[-1:][inside[-1:]]])


def _within(low: Floats, high: Floats) -> Floats:
    even = np.outer(low, 1 - _EVEN) + np.outer(high, _EVEN)
    straddles = ((low <= 0) & (high >= 0))[:, None]
    return np.where(straddles, even, spread_between(low, high, _SECTIONS))[:, 1:-1]


def _threshold(heights: Floats, masses: Floats, mass: float) -> float:
    """The height above which the mass lies, if each cell's is spread evenly between its two heights."""
    tops, spans = np.maximum(heights[:-1], heights[1:]), np.maximum(np.abs(np.diff(heights)), 1e-200)

    def above(height: float) -> float:
        return float(np.minimum(np.maximum(tops - height, 0) / spans, 1) @ masses)

    descending = np.sort(heights)[::-1].tolist()
    place = bisect_left(descending, mass, 1, len(descending) - 1, key=above)
    high, low = descending[place - 1 : place + 1]
    return float(np.interp(mass, (above(high), above(low)), (high, low)))
