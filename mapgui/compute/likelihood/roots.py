"""Solving expression = target for one unknown, in every row at once."""

from collections.abc import Callable

import numpy as np
from scipy import special

from mapgui.arrays import Flags, Floats, Numbers
from mapgui.model.algebra import ONE, linear
from mapgui.model.expression import Call, Expression, Name, Scope
from mapgui.numerics import close_in

_INVERSES: dict[str, Callable[..., Numbers]] = {
    "negative": np.negative,
    "exp": np.log,
    "expm1": np.log1p,
    "log": np.exp,
    "log1p": np.expm1,
    "log2": np.exp2,
    "log10": lambda y: np.power(10.0, y),
    "sqrt": lambda y: np.where(y >= 0, y * y, np.nan),
    "logistic": special.logit,
    "logit": special.expit,
    "normal_cdf": special.ndtri,
    "tanh": np.arctanh,
}
# From the result and the other operand: the left operand, and the right.
_OPERANDS: dict[str, tuple[Callable[[Numbers, Numbers], Numbers], ...]] = {
    "+": (np.subtract, np.subtract),
    "-": (np.add, lambda y, left: left - y),
    "*": (np.divide, np.divide),
    "/": (np.multiply, lambda y, left: left / y),
}
_SIZES = 10.0 ** np.concatenate([np.arange(-300, -30, 30), np.arange(-30, -4), np.arange(-4, 0, 1 / 32)])
_GRID = np.concatenate([_SIZES, [1.0], 1 / _SIZES])


def invert(expression: Expression, target: Numbers, name: str, known: Scope) -> list[Numbers] | None:
    """Each branch of the inverse, NaN where it has no solution; None if the expression cannot be undone."""
    if not isinstance(expression, Call):
        return [target]
    sides = [place for place, operand in enumerate(expression.operands) if name in operand.names]
    if len(sides) > 1 or expression.operation == "where":
        terms = linear(expression, [name], known)
        if terms and terms.keys() - {ONE} == {Name(name)}:
            return [np.divide(target - terms.get(ONE, 0.0), terms[Name(name)])]
        return None
    found: list[Numbers] = []
    inner_targets = _undo(expression, sides[0], target, known)
    for inner_target in inner_targets:
        if (branches := invert(expression.operands[sides[0]], inner_target, name, known)) is None:
            return None
        found += branches
    return found if inner_targets else None


def _undo(call: Call, side: int, result: Numbers, known: Scope) -> list[Numbers]:
    """The values that one operand must have for the call to give this result."""
    if call.operation in _INVERSES:
        return [_INVERSES[call.operation](result)]
    if call.operation == "abs":
        size = np.where(result >= 0, result, np.nan)
        return [size, -size]
    if call.operation in _OPERANDS:
        return [_OPERANDS[call.operation][side](result, call.operands[1 - side](known))]
    if call.operation != "^":
        return []
    other = call.operands[1 - side](known)
    if side == 1:
        return [np.log(result) / np.log(other)]
    size = np.abs(result) ** (1 / other)
    return [np.where(np.sign(base**other) == np.sign(result), base, np.nan) for base in (size, -size)]


def bracket(gap: Callable[[Floats], Floats], low: float, high: float) -> Floats:
    """Where a function changes sign, to the last float, on the side where it is not negative.

    `gap` takes a column of points, or a table with a column for each row of data, and gives such a table.
    """
    evenly = np.linspace(low, high, 257) if np.isfinite(high - low) else [low, high]
    near_ends = [end + sign * _GRID[::8] for end, sign in ((low, 1), (high, -1))]
    grid = np.unique(np.concatenate([_GRID, -_GRID, [0.0], evenly, *near_ends]))
    grid = grid[np.isfinite(grid) & (grid >= low) & (grid <= high)]
    heights = gap(grid[:, None])
    signs = heights >= 0
    places, rows = np.nonzero((signs[1:] != signs[:-1]) & ~np.isnan(heights[1:] + heights[:-1]))
    if not len(places):
        return np.empty(0)
    # Each row's brackets stand in its own column; the spare cells hold NaN.
    order = np.argsort(rows, kind="stable")
    places, rows = places[order], rows[order]
    ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
    table = np.full((ranks.max() + 1, heights.shape[1]), np.nan)

    def holds(x: Floats) -> Flags:
        table[ranks, rows] = x[:, 0]
        return gap(table)[ranks, rows, None] >= 0

    starts_inside = signs[places, rows]
    return close_in(holds, grid[places + ~starts_inside], grid[places + starts_inside], parts=2)[0]
