"""The numerical tools that every layer shares: Gauss's rule, and closing in on where a condition ends."""

from collections.abc import Callable
from functools import cache

import numpy as np

from mapgui.arrays import Flags, Floats, Numbers
from mapgui.progress import checkpoint


@cache
def gauss_rule(order: int) -> tuple[Floats, Floats]:
    """Nodes on [0, 1], and weights that sum to 1."""
    nodes, weights = np.polynomial.legendre.leggauss(order)
    return (nodes + 1) / 2, weights / 2


def spread_between(start: Floats, end: Floats, parts: int) -> Floats:
    """Rows of points that divide each stretch into equal numbers of floats: by ratios, if it is vast."""
    first, last = (np.sign(x).astype(np.int64) * np.abs(x).view(np.int64) for x in (start, end))
    # The difference itself may overflow.
    step = np.maximum(abs(last // parts - first // parts), 1) * np.where(last < first, -1, 1)
    ranks = first[:, None] + step[:, None] * np.arange(parts + 1)
    ranks = ranks.clip(np.minimum(first, last)[:, None], np.maximum(first, last)[:, None])
    ranks[:, -1] = last
    return np.asarray(np.sign(ranks) * np.abs(ranks).view(np.float64))


def close_in(
    holds: Callable[[Floats], Flags], inside: Floats, outside: Floats, enough: Numbers = 0.0, parts: int = 64
) -> tuple[Floats, Floats]:
    """Narrows each pair of points, where a condition holds and does not, to `enough` or to adjacent floats.

    The condition gets a row of `parts - 1` points for each pair, so a costly one wants few parts.
    """
    rows, stopped = np.arange(len(inside)), np.ones((len(inside), parts), dtype=bool)
    while ((np.nextafter(inside, outside) != outside) & (abs(outside / 2 - inside / 2) > enough / 2)).any():
        checkpoint()
        points = spread_between(inside, outside, parts)
        stopped[:, :-1] = ~holds(points[:, 1:-1]) | (points[:, 1:-1] == outside[:, None])
        last = stopped.argmax(axis=1)
        inside, outside = points[rows, last], points[rows, last + 1]
    return inside, outside
