"""Quantiles from a table of a CDF that is costly to call, but not for each further point."""

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.continuous.cumulative import REACHING
from mapgui.compute.derived.cuts import Function
from mapgui.numerics import spread_between

_MOST_ROUNDS = 8


def reaching(
    cdf: Function, at: Floats, below: Floats, levels: Floats, sections: int = 48, gap: float = 3e-4
) -> Floats:
    """Brackets are divided until each holds `gap` of its level's tail. The error is about gap squared."""
    wanted = np.maximum(levels * REACHING, 1e-300)
    place = below.searchsorted(wanted).clip(1, len(at) - 1)
    brackets = np.array([at[place - 1], at[place], below[place - 1], below[place]])
    low, high, short, enough = brackets
    allowed = gap * np.maximum(np.minimum(levels, 1 - levels), 1e-9)
    with np.errstate(all="ignore"):
        for _ in range(_MOST_ROUNDS):
            is_jump = np.nextafter(low, np.inf) >= high
            rows = ((enough - short > allowed) & ~is_jump).nonzero()[0]
            if not len(rows):
                break
            x = spread_between(low[rows], high[rows], sections)
            y = cdf(x.ravel()).reshape(x.shape)
            place, each = (y < wanted[rows, None]).sum(axis=1).clip(1, sections), np.arange(len(rows))
            brackets[:, rows] = x[each, place - 1], x[each, place], y[each, place - 1], y[each, place]
        lack = np.fmin(np.fmax((enough - levels) / (enough - short), 0), 1)
        return np.asarray(np.where(is_jump, high, high - lack * (high - low)))
