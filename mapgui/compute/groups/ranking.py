"""Which of several independent quantities is highest, from their CDFs on one shared set of panels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.polynomial import chebyshev, legendre

from mapgui.arrays import Floats
from mapgui.compute.derived.cuts import spread_between
from mapgui.compute.distribution import Distribution
from mapgui.compute.questions.masses import mean_excess
from mapgui.progress import checkpoint

_TAIL = 1e-10
_LEVELS = np.array([_TAIL, 1e-3, 0.25, 0.75, 1 - 1e-3, 1 - _TAIL])
_MOST_EDGES, _MOST_PANELS, _MOST_ROUNDS = 48, 1500, 40
_TOLERANCE, _NOISE = 1e-10, 1e-13
# A tail that reaches this many interquartile ranges adds to the shortfall even beyond the last level.
_HEAVY = 50
_ATOMS_AT_ONCE = 20_000

_ORDER = 16
_NODES = chebyshev.chebpts2(_ORDER + 1)
_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_NODES, _ORDER))
_GAUSS, _WEIGHTS = legendre.leggauss(_ORDER + 4)
_VALUES = (chebyshev.chebvander(_GAUSS, _ORDER) @ _COEFFICIENTS).T
_SLOPES = (chebyshev.chebvander(_GAUSS, _ORDER - 1) @ chebyshev.chebder(_COEFFICIENTS)).T


@dataclass(frozen=True)
class Ranking:
    """A tie for the top is shared equally. A shortfall is E[highest - this], and may be infinite."""

    highest: Floats
    shortfall: Floats
    # How far a probability may be off.
    error: float = 0.0

    @property
    def caution(self) -> str:
        if self.error < 1e-7:
            return ""
        return (
            f"These posteriors are hard to compare: a chance of being highest may be off by {self.error:.1g}."
        )


def rank(rivals: Sequence[Distribution]) -> Ranking:
    if len(rivals) == 1:
        return Ranking(np.ones(1), np.zeros(1))
    atoms = np.unique(np.concatenate([each.atoms.at[each.atoms.probability > 1e-20] for each in rivals]))
    with np.errstate(all="ignore"):
        parts = list(_at_atoms(rivals, atoms))
        if any(each.has_density for each in rivals):
            parts += _between_atoms(rivals, atoms)
    highest, shortfall = sum(part.highest for part in parts), sum(part.shortfall for part in parts)
    return Ranking(np.clip(highest, 0, 1), np.maximum(shortfall, 0), sum(part.error for part in parts))


def _cdfs(rivals: Sequence[Distribution], x: Floats) -> Floats:
    checkpoint()
    return np.array([each.cdf(x) for each in rivals])


def _others(cdfs: Floats) -> Floats:
    """For each rival, the product over all the rest."""
    product = np.ones_like(cdfs)
    product[1:] = np.cumprod(cdfs[:-1], axis=0)
    product[:-1] *= np.cumprod(cdfs[:0:-1], axis=0)[::-1]
    return product


@cache
def _gauss(order: int) -> list[tuple[float, float]]:
    nodes, weights = legendre.leggauss(order)
    return list(zip(((nodes + 1) / 2).tolist(), (weights / 2).tolist(), strict=True))


def _across_jumps(below: Floats, above: Floats) -> Floats:
    """Letting every CDF climb its jump at an even pace breaks ties at random."""
    jumps = above - below
    order = min(len(jumps) // 2 + 1, 3 + int(4 * jumps.sum(axis=0).max()))
    rest = sum(weight * _others(below + share * jumps) for share, weight in _gauss(order))
    return np.asarray((jumps * rest).sum(axis=1))


def _at_atoms(rivals: Sequence[Distribution], atoms: Floats) -> Iterator[Ranking]:
    # Without any density, every CDF is level from one atom to the next.
    gaps = np.diff(atoms, append=atoms[-1:]) * (not any(each.has_density for each in rivals))
    for start in range(0, len(atoms), _ATOMS_AT_ONCE):
        part = slice(start, start + _ATOMS_AT_ONCE)
        below, above = _cdfs(rivals, np.nextafter(atoms[part], -np.inf)), _cdfs(rivals, atoms[part])
        yield Ranking(_across_jumps(below, above), (above * (1 - _others(above))) @ gaps[part])


def _between_atoms(rivals: Sequence[Distribution], atoms: Floats) -> Iterator[Ranking]:
    marks = np.array([each.quantile(_LEVELS) for each in rivals]).clip(-1e300, 1e300)
    scale = float(np.ptp(marks[:, 2:4])) or float(np.ptp(marks)) or 1.0
    inner = np.unique(marks)
    ends = [end for each in rivals for end in each.support if inner[0] < end < inner[-1]]
    edges = np.unique(np.concatenate([inner[:: len(inner) // _MOST_EDGES + 1], inner[-1:], ends, atoms]))
    yield _beyond(rivals, edges, atoms, marks)
    low, high = edges[:-1], edges[1:]
    for remaining in reversed(range(_MOST_ROUNDS)):
        x = low[:, None] + (high - low)[:, None] * (_NODES + 1) / 2
        x[:, -1] = np.where(np.isin(high, atoms), np.nextafter(high, -np.inf), high)
        cdfs = _cdfs(rivals, np.minimum(x, x[:, -1:]))
        misfits, rises = np.abs(cdfs @ _COEFFICIENTS[-3:].T).max(axis=2), cdfs[..., -1] - cdfs[..., 0]
        # A rival's misfit matters only as far as the others move in that panel.
        roughness, error = misfits.max(axis=0), (misfits * (rises.sum(axis=0) - rises)).max(axis=0)
        rough = (error + roughness * (high - low) / scale > _TOLERANCE) & (roughness > _NOISE)
        rough &= (high - low > 8 * np.spacing(np.abs(high))) & (remaining > 0) & (len(low) < _MOST_PANELS)
        yield _integrated(cdfs[:, ~rough], (high - low)[~rough], float(error[~rough].sum()))
        if not rough.any():
            return
        finer = spread_between(low[rough], high[rough], 4)
        low, high = finer[:, :-1].ravel(), finer[:, 1:].ravel()


def _integrated(cdfs: Floats, widths: Floats, error: float) -> Ranking:
    values, slopes = cdfs @ _VALUES, (cdfs - cdfs[..., :1]) @ _SLOPES
    rest = _others(values)
    return Ranking(
        ((slopes * rest) @ _WEIGHTS).sum(axis=1), (values * (1 - rest)) @ _WEIGHTS @ widths / 2, error
    )


def _beyond(rivals: Sequence[Distribution], edges: Floats, atoms: Floats, marks: Floats) -> Ranking:
    """Out there a rival is all but alone. Only mass that is squeezed against the last float is shared."""
    first, last = float(edges[0]), float(edges[-1])
    below, above = _cdfs(
        rivals, np.array([np.nextafter(first, -np.inf) if first in atoms else first, last])
    ).T
    starts, stops = np.column_stack([0 * below, above]), np.column_stack([below, 0 * above + 1])
    under, over = np.zeros((2, len(rivals)))
    for index, (each, (least, _, low, high, _, most)) in enumerate(zip(rivals, marks, strict=True)):
        if first - each.support[0] > low - least > _HEAVY * (high - low):
            under[index] = mean_excess(each, first, each.support[0])
        if each.support[1] - last > most - high > _HEAVY * (high - low):
            over[index] = mean_excess(each, last, each.support[1])
    rest = np.where(np.eye(len(rivals), dtype=bool), 0, over).sum(axis=1)
    shared = np.sort(stops - starts, axis=0)[-2:].prod(axis=0).sum()
    return Ranking(_across_jumps(starts, stops), under + rest, float(shared))
