"""A joint posterior as small cells, on each of which an expression of both unknowns is all but linear."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.derived.cuts import Survey, delicate
from mapgui.compute.joint import JointSolution, Slices
from mapgui.model.expression import Expression, Scope
from mapgui.progress import checkpoint

_MOST_PIECES = 8
# How far the expression may move from one slice to the next, in units of its spread within a slice.
_STRIDE = 0.4
_INSET = 1e-6


@dataclass(frozen=True)
class Cells:
    """Flat arrays. A cell is a stretch of the inner unknown, at one value of the outer."""

    outer: str
    inner: str
    at: Floats
    low: Floats
    high: Floats
    mass: Floats

    def scope(self, share: float) -> Scope:
        """A point so far along each cell."""
        return {self.outer: self.at, self.inner: self.low + share * (self.high - self.low)}

    def ends(self, function: Callable[[Scope], Floats]) -> tuple[Floats, Floats]:
        """Just inside each cell, so that a jump at its edge is not seen."""
        return function(self.scope(_INSET)), function(self.scope(1 - _INSET))

    def split_at_zeros(self, expression: Expression) -> "Cells":
        before, after = expression(self.scope(0)), expression(self.scope(1))
        rows = np.flatnonzero(np.sign(before) * np.sign(after) < 0)
        crossed = Cells(
            self.outer, self.inner, self.at[rows], self.low[rows], self.high[rows], self.mass[rows]
        )
        short, long = np.zeros(len(rows)), np.ones(len(rows))
        for _ in range(40):
            share = (short + long) / 2
            scope = {self.outer: crossed.at, self.inner: crossed.low + share * (crossed.high - crossed.low)}
            same = np.sign(expression(scope)) == np.sign(before[rows])
            short, long = np.where(same, share, short), np.where(same, long, share)
        zeros = crossed.low + short * (crossed.high - crossed.low)
        high, mass = self.high.copy(), self.mass.copy()
        high[rows], mass[rows] = zeros, short * crossed.mass
        parts = (
            (self.at, crossed.at),
            (self.low, zeros),
            (high, crossed.high),
            (mass, (1 - short) * crossed.mass),
        )
        return Cells(self.outer, self.inner, *map(np.concatenate, parts))


def cells_for(solution: JointSolution, expression: Expression, *, is_condition: bool = False) -> Cells:
    """Sliced so that the expression (or a condition's edge) cuts across the slices, and split where it jumps."""
    parts = delicate(expression)
    of_both = [part for part in parts if set(solution.names) <= set(part.names)]
    guides = of_both if is_condition else [expression]
    with np.errstate(all="ignore"):
        stride, slices = min(_slicings(solution, expression, guides), key=lambda each: each[0])
        pieces = min(int(stride / _STRIDE) + 1 + (is_condition and not solution.draft), _MOST_PIECES)
        if pieces > 1 and not solution.draft:
            slices = solution.slices(slices.outer, _breaks(solution, parts, slices.outer), pieces)
        mass = slices.weights[:, None] * np.diff(slices.cdf)
        held = mass > 0
        at = np.broadcast_to(slices.at[:, None], held.shape)
        cells = Cells(
            slices.outer,
            slices.inner,
            at[held],
            slices.grid[:, :-1][held],
            slices.grid[:, 1:][held],
            mass[held],
        )
        for part in parts:
            checkpoint()
            cells = cells.split_at_zeros(part) if slices.inner in part.names else cells
    return cells


def _slicings(
    solution: JointSolution, expression: Expression, guides: list[Expression]
) -> Iterator[tuple[float, Slices]]:
    for outer in solution.names:
        slices = solution.slices(outer, _breaks(solution, delicate(expression), outer))
        stride = max((_stride(slices, guide) for guide in guides), default=0.0)
        yield stride, slices
        if stride < _STRIDE:
            return


def _breaks(solution: JointSolution, parts: list[Expression], outer: str) -> list[float]:
    """Where the parts that name the outer unknown alone are zero."""
    marginal = solution.quantities[outer].posterior
    assert marginal
    own = [part for part in parts if set(solution.names).intersection(part.names) == {outer}]
    return list(Survey(own, outer, marginal).cuts.tolist()) if own else []


def _stride(slices: Slices, expression: Expression) -> float:
    columns = np.column_stack([(slices.cdf < level).sum(axis=1) for level in (0.2, 0.5, 0.8)])
    inner = np.take_along_axis(slices.grid, columns, axis=1)
    values = np.broadcast_to(expression({slices.outer: slices.at[:, None], slices.inner: inner}), inner.shape)
    strides = np.nan_to_num(np.abs(np.diff(values[:, 1])) / np.ptp(values[1:], axis=1))
    return float(strides.clip(0, _MOST_PIECES) @ slices.weights[1:])
