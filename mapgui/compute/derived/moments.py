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
    lines = []
    for end, side in ((low, 1), (high, -1), *inner):
        reach = -scale * _DECADES if math.isinf(end) else abs(end) * _NEAR if end else scale / _DECADES
        lines.append((middle if math.isinf(end) else end, side * reach))
    count, every = 2, np.concatenate([origin + offsets for origin, offsets in lines])
    with np.errstate(all="ignore"):
        table = np.array([every, np.log(np.abs(function(every))), base.log_density(every)])
        parts = np.split(table, np.cumsum([len(offsets) for _, offsets in lines[:-1]]), axis=1)
        for (origin, _), (x, sizes, heights) in zip(lines, parts, strict=True):
            if not np.fmax.reduce(sizes[1:]) > np.fmin(*sizes[:2]):
                continue
            # Mass for each unit of log distance.
            masses = heights + np.log(np.abs(x - origin))
            known = np.flatnonzero(np.isfinite(masses + sizes))[-3:]
            if len(known) < 3 or (known[-1] + 1 < len(x) and masses[known[-1] + 1] == -np.inf):
                continue
            growth, fall = sizes[known[-1]] - sizes[known[0]], masses[known[0]] - masses[known[-1]]
            if growth > 0.01:
                count = min(count, sum(order * growth < fall - 1e-4 for order in (1, 2)))
    return count
