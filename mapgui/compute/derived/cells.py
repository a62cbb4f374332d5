"""A joint posterior as small cells of known probability, on each of which an expression is all but linear."""

import math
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
from mapgui.lazy import cached_property
from mapgui.model.expression import Expression
from mapgui.progress import checkpoint

_SIDE, _DRAFT_SIDE = 400, 80
_FIBONACCI = (233, 144, 89, 55, 34, 21, 13, 8, 5, 3, 2)
_MOST_GRAINS, _MOST_PARTS = 600_000, 200_000


@dataclass(frozen=True)
class Cells:
    """Their edges are quantiles of one unknown, and of the other given that, so they follow a ridge."""

    corners: Values
    # Where each cell's mass is halved both ways, if that is known.
    middles: Values | None
    mass: Floats

    @classmethod
    def of(cls, solution: JointSolution) -> "Cells":
        outer, inner = solution.names
        marginal = solution.quantities[outer].posterior
        assert marginal
        side = _DRAFT_SIDE if solution.draft else _SIDE
        even = special.ndtr(2.5 * np.sinh(np.linspace(-1.65, 1.65, side // 2 + 1)))
        levels = np.interp(np.arange(side + 1) / 2, np.arange(len(even)), even)
        at = marginal.quantile(levels)
        rows = solution.conditional_quantiles(outer, at, levels)
        corners = {outer: np.broadcast_to(at[:, None], rows.shape), inner: rows}
        shares = np.diff(levels) / np.ptp(levels)
        return cls(corners, None, np.outer(shares, shares))

    @cached_property
    def merged(self) -> "Cells":
        """Four in one. For a smooth expression, knowing the middles more than makes up for that."""
        corners, middles = (
            {name: np.ascontiguousarray(each[first::2, first::2]) for name, each in self.corners.items()}
            for first in (0, 1)
        )
        return Cells(corners, middles, 4 * self.mass[::2, ::2])

    def divided(self, chosen: Flags) -> "Cells":
        """Each chosen cell as a small grid of its own."""
        parts = min(max(math.isqrt(_MOST_PARTS // max(int(chosen.sum()), 1)), 2), 8)
        shares = np.linspace(0, 1, parts + 1)
        corners = self._inside(chosen, shares[None, :, None], shares[None, None, :])
        mass = self.mass[chosen][:, None, None] * np.full((parts, parts), parts**-2.0)
        return Cells(corners, None, mass)

    def _inside(self, chosen: Flags, across: Floats, along: Floats) -> Values:
        """At shares of the chosen cells' sides. The first axis is that of the cells."""
        values, shape = {}, (-1, *[1] * (along.ndim - 1))
        for name, corners in self.corners.items():
            first, second, third, fourth = (each[chosen].reshape(shape) for each in _four(corners))
            near, far = first + along * (second - first), third + along * (fourth - third)
            values[name] = near + across * (far - near)
        return values

    @cached_property
    def centres(self) -> Values:
        return self.middles or {name: np.asarray(sum(_four(each))) / 4 for name, each in self.corners.items()}

    def crossed(self, expression: Expression) -> Flags:
        """The cells in which it may jump, kink or be infinite."""
        crossed = np.zeros(self.mass.shape, dtype=bool)
        for part in delicate(expression):
            checkpoint()
            above = self.at_corners(part) > 0
            if above.any() and not above.all():
                crossed |= sum(_four(above.astype(float))) % 4 > 0
        return crossed

    def spreads(self, expression: Expression) -> Floats:
        """Stacked: the value at each centre, the mass, the width of a spread as varied, and the lean.

        The lean is how far that value lies above the corners' mean, in widths.
        """
        first, second, third, fourth = _four(self.at_corners(expression))
        values = expression(self.centres) + 0.0
        widths = np.hypot(fourth - first, third - second) / math.sqrt(2)
        return np.array(
            [values, self.mass, widths, (values - (first + second + third + fourth) / 4) / widths]
        )

    def at_corners(self, expression: Expression) -> Floats:
        return np.broadcast_to(expression(self.corners), next(iter(self.corners.values())).shape)

    def grains(self, chosen: Flags) -> Nodes:
        """Many points for each chosen cell."""
        across, along = _lattices(int(chosen.sum()))
        values, count = self._inside(chosen, across, along), along.shape[1]
        return Nodes(
            {name: each.ravel() for name, each in values.items()}, np.repeat(self.mass[chosen] / count, count)
        )

    def nodes(self, crossed: Flags) -> Nodes:
        """The centres of the other cells, and then the grains of the crossed ones."""
        grains = self.grains(crossed)
        values = {name: np.append(each[~crossed], grains.values[name]) for name, each in self.centres.items()}
        return Nodes(values, np.append(self.mass[~crossed], grains.weights))


def _lattices(cells: int) -> tuple[Floats, Floats]:
    """A row of points in the unit square for each cell, shifted so that no edge can line up with them all."""
    fitting = (pair for pair in pairwise(_FIBONACCI) if pair[0] * cells <= _MOST_GRAINS)
    count, step = next(fitting, _FIBONACCI[-2:])
    shifts, places = np.random.default_rng(0).random((2, cells, 1)), np.arange(count) / count
    return (places + shifts[0]) % 1, (places * step + shifts[1]) % 1


def _four(corners: Floats) -> Iterator[Floats]:
    for rows in (slice(None, -1), slice(1, None)):
        for columns in (slice(None, -1), slice(1, None)):
            yield corners[..., rows, columns]


_CELLS: WeakKeyDictionary[JointSolution, Cells] = WeakKeyDictionary()


def cells_of(solution: JointSolution) -> Cells:
    if solution not in _CELLS:
        with np.errstate(all="ignore"):
            _CELLS[solution] = Cells.of(solution)
    return _CELLS[solution]
