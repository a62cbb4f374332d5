"""Where cliffs that depend on both unknowns leave only a sliver possible, a slope that leads to it."""

from collections.abc import Sequence

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.joint.climbing import RULED_OUT
from mapgui.compute.joint.slicer import Surface
from mapgui.compute.likelihood import LogLikelihood
from mapgui.compute.likelihood.landmarks import Mark
from mapgui.compute.solution import Values

_BLOCK = 2**16


def sloped(surface: Surface, likelihood: LogLikelihood, names: Sequence[str]) -> Surface:
    """In place of -inf, heights below RULED_OUT that fall with the distance from what is possible."""
    fences = [mark for mark in likelihood.marks if mark.kind in ("floor", "ceiling")]
    # Only a bound set by the observations can fence off a sliver; one of a domain is a single number.
    if not any(np.ndim(mark.target) and set(names) <= set(mark.expression.names) for mark in fences):
        return surface

    def with_slope(x: Floats, y: Floats) -> Floats:
        heights = surface(x, y)
        out = heights == -np.inf
        points = {
            name: np.broadcast_to(each, out.shape)[out] for name, each in zip(names, (x, y), strict=True)
        }
        trespass = np.fmax.reduce([_trespass(mark, points, int(out.sum())) for mark in fences])
        heights[out] = np.where(trespass > 0, RULED_OUT * (2 + 1e40 * trespass), -np.inf)
        return heights

    return with_slope


def _trespass(mark: Mark, points: Values, count: int) -> Floats:
    """How far each point lies beyond the fence of the row that it is farthest beyond."""
    side, worst = (1 if mark.kind == "ceiling" else -1), np.empty(count)
    step = max(1, _BLOCK // max([np.size(mark.target), *map(len, mark.columns.values())]))
    for first in range(0, count, step):
        scope = {name: each[first : first + step, None] for name, each in points.items()}
        worst[first : first + step] = np.atleast_2d(
            side * (mark.expression({**mark.columns, **scope}) - mark.target)
        ).max(axis=1)
    return worst
