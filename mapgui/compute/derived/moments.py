"""Which moments of a function exist, from how it and the density behave toward poles and tails."""

import math
from collections.abc import Iterable

import numpy as np

from mapgui.compute.derived.cuts import Function
from mapgui.compute.distribution import Distribution

_DECADES = 10.0 ** np.arange(0, 100, 0.25)
_NEAR = 10.0 ** -np.arange(8, 11.1, 0.25)


def finite_moments(base: Distribution, function: Function, cuts: Iterable[float]) -> int:
    """How many of the mean and the variance exist."""
    low, high = base.support
    (first, third), middle = base.central(0.5), base.median
    scale = third - first or abs(middle) or 1.0
    inner = [(cut, side) for cut in cuts if low < cut < high for side in (-1, 1)]
    count = 2
    with np.errstate(all="ignore"):
        for end, side in ((low, 1), (high, -1), *inner):
            origin = middle if math.isinf(end) else end
            reach = -scale * _DECADES if math.isinf(end) else abs(end) * _NEAR if end else scale / _DECADES
            x = origin + side * reach
            sizes = np.log(np.abs(function(x)))
            if not np.nanmax(sizes[1:], initial=-np.inf) > np.nanmin(sizes[:2], initial=np.inf):
                continue
            # Mass for each unit of log distance.
            masses = base.log_density(x) + np.log(np.abs(x - origin))
            known = np.flatnonzero(np.isfinite(masses + sizes))[-3:]
            if len(known) < 3 or (known[-1] + 1 < len(x) and masses[known[-1] + 1] == -np.inf):
                continue
            growth, fall = sizes[known[-1]] - sizes[known[0]], masses[known[0]] - masses[known[-1]]
            if growth > 0.01:
                count = min(count, sum(order * growth < fall - 1e-4 for order in (1, 2)))
    return count
