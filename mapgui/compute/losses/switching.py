"""Where a typed loss jumps or kinks, along the truth or along the guess."""

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.likelihood.roots import invert
from mapgui.compute.solution import Values
from mapgui.model.expression import Expression, switches
from mapgui.numerics import close_in


def switch_points(formula: Expression, name: str, known: Values, grid: Floats) -> Floats:
    """Values of `name`, in a row for each entry of `known`, padded with NaN.

    A switch that algebra cannot undo is searched for along the grid.
    """
    count = len(next(iter(known.values())))
    found = np.empty((count, 0))
    # Inner switches first: both edges of a narrow window lie beside the kink in its middle.
    for switch in dict.fromkeys(each for each in reversed(list(switches(formula))) if name in each.names):
        with np.errstate(all="ignore"):
            branches = invert(switch, 0.0, name, known)
        if branches is None:
            points = np.hstack((np.broadcast_to(grid, (count, len(grid))), np.nan_to_num(found, nan=grid[0])))
            found = np.hstack((found, _crossings(switch, name, known, np.sort(points, kind="stable"))))
        else:
            found = np.column_stack([found, *(np.broadcast_to(branch, count) for branch in branches)])
    return found


def _crossings(switch: Expression, name: str, known: Values, points: Floats) -> Floats:
    sides = switch({key: values[:, None] for key, values in known.items()} | {name: points}) > 0
    rows, places = np.nonzero(sides[:, 1:] != sides[:, :-1])
    scope = {key: values[rows, None] for key, values in known.items()}
    before, after, side = points[rows, places], points[rows, places + 1], sides[rows, places, None]
    ranks = np.arange(len(rows)) - rows.searchsorted(rows)
    padded = np.full((len(points), ranks.max(initial=-1) + 1), np.nan)
    padded[rows, ranks] = close_in(
        lambda x: (switch(scope | {name: x}) > 0) == side, before, after, 1e-12 * (after - before)
    )[1]
    return padded
