"""A joint posterior as small cells of known probability, on each of which an expression is all but linear."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np
from scipy import special

from mapgui.arrays import Flags, Floats
from mapgui.compute.derived.cuts import delicate
from mapgui.compute.joint import JointSolution
from mapgui.compute.solution import Nodes, Values
from mapgui.model.expression import Expression
from mapgui.progress import checkpoint

_SIDE, _DRAFT_SIDE = 400, 80
_FIBONACCI = (233, 144, 89, 55, 34, 21, 13, 8, 5, 3, 2)
_MOST_GRAINS = 600_000
_MOST_BEND = 0.018


@dataclass(frozen=True)
class Cells:
    """Their edges are quantiles of one unknown, and of the other given that, so they follow a ridge."""

    # At the corners, and at the centres.
    corners: Values
    centres: Values
    mass: Floats

    @classmethod
    def of(cls, solution: JointSolution) -> "Cells":
        outer, inner = solution.names
        marginal = solution.quantities[outer].posterior
        assert marginal
        side = _DRAFT_SIDE if solution.draft else _SIDE
        levels = special.ndtr(2.5 * np.sinh(np.linspace(-1.65, 1.65, side + 1)))
        slices = solution.conditionals(outer, marginal.quantile(levels))
        rows = np.array([np.interp(levels, *row) for row in zip(slices.cdf, slices.grid, strict=True)])
        corners = {outer: np.broadcast_to(slices.at[:, None], rows.shape), inner: rows}
        centres = {name: sum(_four(values)) / 4 for name, values in corners.items()}
        shares = np.diff(levels) / np.ptp(levels)
        return cls(corners, centres, np.outer(shares, shares))

    def crossed(self, expression: Expression) -> Flags:
        """The cells in which it may jump, kink or be infinite."""
        crossed = np.zeros(self.mass.shape, dtype=bool)
        for part in delicate(expression):
            checkpoint()
            first, *others = _four(self.at_corners(part) > 0)
            crossed |= np.any([each != first for each in others], axis=0)
        return crossed

    def bent(self, expression: Expression) -> Flags:
        """The cells that matter in which it is far from linear, as beside a pole."""
        bend = np.abs(sum(_four(self.at_corners(expression))) / 4 - expression(self.centres))
        return np.asarray((bend > _MOST_BEND * self.widths(expression)) & (self.mass > 1e-7))

    def at_corners(self, expression: Expression) -> Floats:
        return np.broadcast_to(expression(self.corners), np.add(self.mass.shape, 1))

    def nodes(self, crossed: Flags) -> Nodes:
        """The centres of the other cells, and then many points for each crossed one."""
        across, along = _lattice(_MOST_GRAINS // max(int(crossed.sum()), 1))
        blend = np.array(
            [(1 - across) * (1 - along), (1 - across) * along, across * (1 - along), across * along]
        )
        values = {
            name: np.append(
                self.centres[name][~crossed], np.column_stack([x[crossed] for x in _four(each)]) @ blend
            )
            for name, each in self.corners.items()
        }
        return Nodes(
            values, np.append(self.mass[~crossed], np.repeat(self.mass[crossed] / len(along), len(along)))
        )

    def widths(self, expression: Expression) -> Floats:
        """Of the even spread that has the same variance as the expression across each cell."""
        first, second, third, fourth = _four(self.at_corners(expression))
        return np.asarray(np.hypot(second - first + fourth - third, third - first + fourth - second) / 2)


def _lattice(most: int) -> tuple[Floats, Floats]:
    """Points of the unit square, no two in one row or column, so that a straight edge is placed finely."""
    count, step = next((pair for pair in pairwise(_FIBONACCI) if pair[0] <= most), _FIBONACCI[-2:])
    return (np.arange(count) + 0.5) / count, (np.arange(count) * step % count + 0.5) / count


def _four(corners: Floats | Flags) -> Iterator[Floats]:
    for rows in (slice(None, -1), slice(1, None)):
        for columns in (slice(None, -1), slice(1, None)):
            yield corners[rows, columns].astype(float, copy=False)


_CELLS: WeakKeyDictionary[JointSolution, Cells] = WeakKeyDictionary()


def cells_of(solution: JointSolution) -> Cells:
    if solution not in _CELLS:
        with np.errstate(all="ignore"):
            _CELLS[solution] = Cells.of(solution)
    return _CELLS[solution]
