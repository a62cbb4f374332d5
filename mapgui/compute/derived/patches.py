"""A joint posterior as short lines of known probability, each running across a formula's contours.

Callers hold `np.errstate(all="ignore")`.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import special

from mapgui.arrays import Flags, Floats
from mapgui.compute.derived.careful import carefully
from mapgui.compute.joint import JointSolution
from mapgui.compute.solution import Values
from mapgui.model.expression import Expression
from mapgui.progress import checkpoint

Formula = Callable[[Values], Floats]

SIMPSON = np.array([1, 4, 1]) / 6


class _Grain(NamedTuple):
    """A mesh's rows and columns, and the probability that bends may misplace in a row and in a patch."""

    sides: tuple[int, int]
    row_slip: float
    slip: float
    shift: float = 0.0


_DRAFT, _USUAL = _Grain((20, 20), 1e-3, 1e-5), _Grain((40, 40), 3e-5, 5e-7)
# It is uneven, so that no row or diagonal runs along a = 0 or a - b = 0 and adds up its errors.
_FINE = _Grain((92, 118), 1e-6, 1e-8, shift=0.0043)
_MOST_ROUNDS, _LONGEST_SIDE = 5, 250
# Into how many parts a side is cut, round by round: of a patch, and then of a line.
_PATCH_CUTS, _LINE_CUTS = (3, 3), (8, 8, 8, 8)
_MOST_CUT = 8000
_LIGHTEST_PATCH, _LIGHTEST_LINE = 3e-5, 5e-9


@dataclass(frozen=True)
class Patches:
    """Each is known at 3 × 3 points, or at 3 if it is a line, evenly spaced in probability.

    The last axis is that of the patches.
    """

    values: Values
    mass: Floats

    @classmethod
    def joined(cls, groups: Sequence["Patches"]) -> "Patches":
        values = {name: np.hstack([each.values[name] for each in groups]) for name in groups[0].values}
        return cls(values, np.concatenate([each.mass for each in groups]))

    def __getitem__(self, chosen: Flags) -> "Patches":
        return Patches({name: x.compress(chosen, -1) for name, x in self.values.items()}, self.mass[chosen])

    def divided(self, parts: int) -> "Patches":
        values = {name: _divided(x, parts) for name, x in self.values.items()}
        count = next(iter(values.values())).shape[-1] // len(self.mass)
        return Patches(values, np.tile(self.mass / count, count))

    def crossed(self, parts: Sequence[Expression]) -> Flags:
        """Where any of these changes sign."""
        crossed = np.zeros(len(self.mass), dtype=bool)
        for part in parts:
            if any(name in self.values for name in part.names):
                signs = np.sign(carefully(part, self.values, least=1.0)).reshape(-1, len(crossed))
                crossed |= np.fmin.reduce(signs) < np.fmax.reduce(signs)
        return crossed


@dataclass(frozen=True)
class Lines:
    """A column for each: a function's least value on it, its median and its greatest."""

    values: Floats
    mass: Floats
    # The values that it holds all over some patch.
    flats: Floats
    # An estimate of the probability that is misplaced; 0 in a draft, which makes no claim.
    error: float
    # Whether no jump, kink or pole lies among them.
    is_smooth: bool


def lines_of(solution: JointSolution, function: Formula, parts: Sequence[Expression]) -> Lines:
    """The function may jump, kink or be infinite only where one of the parts is 0."""
    grain = _DRAFT if solution.draft else _USUAL
    patches, error = _mesh(solution, grain)
    has_valleys = len(patches.mass) > math.prod(grain.sides)
    if grain == _USUAL and (has_valleys or patches.crossed(parts) @ patches.mass > 1e-3):
        grain = _FINE
        patches, error = _mesh(solution, grain)
    groups, flats = [], []
    for cuts in (*_PATCH_CUTS[solution.draft :], 0):
        checkpoint()
        y, crossed = function(patches.values), patches.crossed(parts)
        flats.append(y[0, 0, (y == y[0, 0]).all(axis=(0, 1)) & (patches.mass > 1e-8)])
        slips = patches.mass * _bends(y).max(axis=0) ** 3
        rough = np.where(crossed, patches.mass > _LIGHTEST_PATCH, slips > grain.slip)
        if not cuts or rough.sum() > _MOST_CUT:
            error += slips[rough & ~crossed].sum() / 4
            rough[:] = False
        groups.append(_across(patches[~rough], y.compress(~rough, -1)))
        if not rough.any():
            break
        patches = patches[rough].divided(cuts)
    values, mass, unsettled = _settled(
        Patches.joined(groups), function, parts, _LINE_CUTS[2 * solution.draft :]
    )
    error = 0.0 if solution.draft else float(error + unsettled)
    return Lines(values, mass, np.unique(np.concatenate(flats)), error, is_smooth=not unsettled)


def _settled(
    lines: Patches, function: Formula, parts: Sequence[Expression], rounds: Sequence[int]
) -> tuple[Floats, Floats, float]:
    """The values and masses once lines are cut at the parts' zeros, and the mass that may be misplaced."""
    values, masses, error = [], [], 0.0
    for cuts in (*rounds, 0):
        checkpoint()
        y, crossed = _ascending(function(lines.values)), lines.crossed(parts)
        rough = crossed & (lines.mass > _LIGHTEST_LINE)
        rough &= bool(cuts and rough.sum() < 4 * _MOST_CUT)
        # No spread can stand for a jump, so what is left of those is a point.
        values.append(np.where(crossed, y[1], y).compress(~rough, 1))
        masses.append(lines.mass[~rough])
        error += lines.mass[crossed & ~rough].sum() / 4
        if not rough.any():
            break
        lines = lines[rough].divided(cuts)
    return np.hstack(values), np.concatenate(masses), error


def _ascending(y: Floats) -> Floats:
    """Sorts each column of three, far quicker than np.sort. NaN comes last."""
    low, high = np.fmin(y[0], y[1]), np.maximum(y[0], y[1])
    return np.array([np.fmin(low, y[2]), np.fmin(high, np.maximum(low, y[2])), np.maximum(high, y[2])])


def _across(patches: Patches, y: Floats) -> Patches:
    """Three lines for each patch, the way that `y` changes more. Near a tie, both ways share its mass."""
    first, second = (
        np.nan_to_num(np.abs(np.diff(y, axis=axis)), nan=1.0).sum(axis=(0, 1)) for axis in (0, 1)
    )
    share = np.sin(np.nan_to_num(np.log2(first / second) / 1.5).clip(-1, 1) * np.pi / 2) / 2 + 0.5
    ways = []
    for axis, mass in enumerate((patches.mass * share, patches.mass * (1 - share))):
        own = Patches(patches.values, mass)[mass > 0]
        values = {name: x.swapaxes(0, axis).reshape(3, 3 * len(own.mass)) for name, x in own.values.items()}
        ways.append(Patches(values, np.outer(SIMPSON, own.mass).ravel()))
    return Patches.joined(ways)


def _bends(y: Floats) -> Floats:
    """As shares of a patch's range: how far its middles are from halfway, each way, and its twist."""
    top, bottom = y.max(axis=(0, 1)), y.min(axis=(0, 1))
    bulges = (np.abs(x[1] - (x[0] + x[2]) / 2).max(axis=0) for x in (y, y.swapaxes(0, 1)))
    twist = np.abs(y[0, 0] - y[0, 2] - y[2, 0] + y[2, 2]) / 4
    return np.asarray(np.fmax(np.array([*bulges, twist]) / (top - bottom + 1e-12 * np.abs(top)), 0))


def _divided(x: Floats, parts: int) -> Floats:
    """Along parabolas, or along straight lines where a parabola would overshoot."""
    shares = (np.arange(3)[:, None] / 2 + np.arange(parts)) / parts
    shares = shares.reshape(3, *[1] * (x.ndim - 2), parts, 1)
    for _ in range(x.ndim - 1):
        first, middle, last = x[..., None, :]
        bulge = middle - (first + last) / 2
        shape = np.where(
            np.abs(bulge) < np.abs(last - first) / 4, 4 * shares * (1 - shares), 1 - np.abs(2 * shares - 1)
        )
        x = first * (1 - shares) + last * shares + bulge * shape
        x = x.reshape(*x.shape[:-2], -1).swapaxes(0, -2)
    return x


@lru_cache(maxsize=4)
def _mesh(solution: JointSolution, grain: _Grain) -> tuple[Patches, float]:
    """Patches between quantiles of one unknown, and of the other given that, so they follow a ridge.

    Rows and columns that span a valley are cut finer. With them comes the probability still misplaced.
    """
    marginals = {name: each.posterior for name, each in solution.quantities.items() if each.posterior}
    # Slices are simpler if the modes lie in different ones.
    outer, inner = sorted(marginals, key=lambda name: -len(marginals[name].peaks))
    edges = [
        special.ndtr(2.5 * np.sinh(np.linspace(-1.65, 1.65, side + 1) + grain.shift)) for side in grain.sides
    ]
    for _ in range(2 if solution.draft else _MOST_ROUNDS):
        checkpoint()
        at = marginals[outer].quantile(_cut(edges[0], 2))
        table = solution.conditional_quantiles(outer, at, _cut(edges[1], 2))
        values = {outer: _windows(np.broadcast_to(at[:, None], table.shape)), inner: _windows(table)}
        mass = np.outer(*map(np.diff, edges)) / np.ptp(edges[0]) ** 2
        bends = np.maximum(*map(_bends, values.values())).reshape(3, *mass.shape)
        slips = [(mass * bends[axis] ** 3).sum(axis=1 - axis) for axis in (0, 1)]
        rough = [(each > grain.row_slip) & (len(each) < _LONGEST_SIDE) for each in slips]
        if not any(each.any() for each in rough):
            break
        edges = [_cut(each, np.where(chosen, 4, 1)) for each, chosen in zip(edges, rough, strict=True)]
    return Patches(values, mass.ravel()), float(sum(each[each > _USUAL.row_slip].sum() for each in slips))


def _cut(edges: Floats, parts: Floats | int) -> Floats:
    """Each stretch into so many equal parts."""
    places = np.append(0, np.broadcast_to(parts, len(edges) - 1).cumsum())
    return np.asarray(np.interp(np.arange(places[-1] + 1), places, edges))


def _windows(table: Floats) -> Floats:
    return sliding_window_view(table, (3, 3))[::2, ::2].transpose(2, 3, 0, 1).reshape(3, 3, -1)
