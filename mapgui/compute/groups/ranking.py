"""Which of several independent quantities is highest, from their CDFs on one shared set of panels."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.discrete.sketch import Sketch
from mapgui.compute.distribution import Distribution
from mapgui.compute.groups.fitting import DRAFT_TOLERANCE, TOLERANCE, WEIGHTS, fits, rungs, telling_quantiles
from mapgui.numerics import gauss_rule
from mapgui.progress import checkpoint

_MOST_EDGES = 40
# A tail that reaches this many interquartile ranges adds to the shortfall even beyond the last quantile.
_HEAVY = 50
_ATOMS_AT_ONCE = 20_000
# How far the log of the distance from a pole has fallen, in steps that are even in its own log.
_STEP = 0.2
_FALLS = np.exp(np.arange(-32, 20, _STEP))


@dataclass(frozen=True)
class Ranking:
    """A tie for the top is shared equally. A shortfall is E[highest - this], and may be infinite."""

    highest: Floats
    shortfall: Floats
    # How far a probability may be off.
    error: float = 0.0

    def __add__(self, other: "Ranking") -> "Ranking":
        return Ranking(
            self.highest + other.highest, self.shortfall + other.shortfall, self.error + other.error
        )

    @property
    def caution(self) -> str:
        if self.error < 1e-7:
            return ""
        return (
            f"These posteriors are hard to compare: a chance of being highest may be off by {self.error:.1g}."
        )


def rank(rivals: Sequence[Distribution], *, draft: bool = False) -> Ranking:
    """A `draft` is right to about five decimals, and has an error only if it may be far off."""
    if len(rivals) == 1:
        return Ranking(np.ones(1), np.zeros(1))
    rivals = [each.lumped if isinstance(each, Sketch) else each for each in rivals]
    atoms = np.unique(np.concatenate([each.atoms.at[each.atoms.probability > 1e-20] for each in rivals]))
    found = Ranking(np.zeros(len(rivals)), np.zeros(len(rivals)))
    with np.errstate(all="ignore"):
        found = sum(_at_atoms(rivals, atoms), found)
        if any(each.has_density for each in rivals):
            quantiles = np.array([telling_quantiles(each) for each in rivals])
            found = _with_densities(found, rivals, atoms, quantiles, DRAFT_TOLERANCE if draft else TOLERANCE)
    error = max(found.error, abs(1 - found.highest.sum()))
    error = 0.0 if draft and error < 100 * DRAFT_TOLERANCE else float(error)
    return Ranking(np.clip(found.highest, 0, 1), np.maximum(found.shortfall, 0), error)


@dataclass(frozen=True)
class Pole:
    """Within a `step` inward of the `end`, floats are too sparse, and masses are powers of the distance."""

    end: float
    step: float
    # Each rival's CDF at the end, and how far it moves within the step.
    starts: Floats
    masses: Floats
    # Two estimates for each rival, the better one last. Where floats have made a CDF level, they are 0.
    powers: Floats


def poles(rivals: Sequence[Distribution], quantiles: Floats) -> dict[int, Pole]:
    """Where two or more press their mass against the lowest (0) or the highest (-1) of all their values."""
    ends, found = np.sort([each.support for each in rivals], axis=None), {}
    for place, side in ((0, 1), (-1, -1)):
        end = float(ends[place])
        step = max(2**11 * math.ulp(end), 1e-280)
        if (abs(quantiles[:, place] - end) < step).sum() > 1 and step < 1e-6 * np.ptp(quantiles):
            starts = (side < 0) + side * _jumps(rivals, np.array([end]))
            masses = _cdfs(rivals, end + side * step / np.array([1, 4, 16])) - starts
            powers = np.fmax(np.log(masses[:, :-1] / masses[:, 1:]) / math.log(4), 0)
            powers[abs(masses[:, 0]) < 1e-12] = 1.0
            found[place] = Pole(end, side * step, starts[:, 0], masses[:, 0], np.minimum(powers, 100))
    return found


def _cdfs(rivals: Sequence[Distribution], x: Floats) -> Floats:
    checkpoint()
    return np.array([each.cdf(x) for each in rivals])


def _jumps(rivals: Sequence[Distribution], x: Floats) -> Floats:
    """The probability of being exactly there."""
    jumps = np.zeros((len(rivals), len(x)))
    for row, atoms in zip(jumps, (each.atoms for each in rivals), strict=True):
        if len(atoms.at):
            first, stop = atoms.at.searchsorted(x.min()), atoms.at.searchsorted(x.max(), "right")
            at, running = atoms.at[first:stop], np.append(0, atoms.probability[first:stop].cumsum())
            row[:] = running[at.searchsorted(x, "right")] - running[at.searchsorted(x)]
    return jumps


def _others(cdfs: Floats) -> Floats:
    """For each rival, the product over all the rest."""
    product = np.ones_like(cdfs)
    product[1:] = np.cumprod(cdfs[:-1], axis=0)
    product[:-1] *= np.cumprod(cdfs[:0:-1], axis=0)[::-1]
    return product


def _across_jumps(below: Floats, jumps: Floats) -> Floats:
    """Letting every CDF climb its jump at an even pace breaks ties at random."""
    rule = gauss_rule(min(len(jumps) // 2 + 1, 3 + int(4 * jumps.sum(axis=0).max(initial=0))))
    rest = sum(weight * _others(below + share * jumps) for share, weight in zip(*rule, strict=True))
    return np.asarray((jumps * rest).sum(axis=1))


def _at_atoms(rivals: Sequence[Distribution], atoms: Floats) -> Iterator[Ranking]:
    # Without any density, every CDF is level from one atom to the next.
    gaps = np.diff(atoms, append=atoms[-1:]) * (not any(each.has_density for each in rivals))
    for start in range(0, len(atoms), _ATOMS_AT_ONCE):
        part = slice(start, start + _ATOMS_AT_ONCE)
        above, jumps = _cdfs(rivals, atoms[part]), _jumps(rivals, atoms[part])
        yield Ranking(_across_jumps(above - jumps, jumps), (above * (1 - _others(above))) @ gaps[part])


def _with_densities(
    found: Ranking, rivals: Sequence[Distribution], atoms: Floats, quantiles: Floats, tolerance: float
) -> Ranking:
    inner, pressed = np.unique(quantiles), poles(rivals, quantiles)
    outer = np.sort(np.concatenate([inner, atoms]))[[0, -1]]
    for place, pole in pressed.items():
        outer[place] = pole.end + pole.step
        found += _beside(pole)
    ladders = np.unique(np.concatenate([rungs(*each) for each in zip(rivals, quantiles, strict=True)]))
    marks = [each[:: len(each) // _MOST_EDGES + 1] for each in (inner, ladders)]
    edges = np.unique(np.concatenate([*marks, outer, atoms]).clip(*outer))
    scale = float(np.ptp(quantiles[:, 2:4])) or float(np.ptp(quantiles)) or 1.0
    found = sum(_between(rivals, edges, tolerance, scale), found)
    if found.highest.sum() < 1 - 100 * TOLERANCE:
        found += _squeezed(rivals, outer, [place for place in (0, -1) if place not in pressed])
    under, over = (
        np.array([_excess(*each, outer[place], side) for each in zip(rivals, quantiles, strict=True)])
        for place, side in ((0, -1), (-1, 1))
    )
    # Out there, a rival is all but alone.
    return found + Ranking(np.zeros(len(rivals)), under + np.where(np.eye(len(rivals)), 0, over).sum(axis=1))


def _between(
    rivals: Sequence[Distribution], edges: Floats, tolerance: float, scale: float
) -> Iterator[Ranking]:
    def curves(x: Floats, _: object) -> Floats:
        found = _cdfs(rivals, x)
        found[..., -1] -= _jumps(rivals, x[:, -1])
        return found

    for fit in fits(curves, edges[None], tolerance, scale) if len(edges) > 1 else ():
        rest = _others(fit.values)
        highest, lost = (fit.slopes * rest) @ WEIGHTS, (fit.values * (1 - rest)) @ WEIGHTS
        yield Ranking(highest.sum(axis=1), lost @ fit.widths, float(fit.errors.sum()))


def _beside(pole: Pole) -> Ranking:
    """Mass that has no power to tell is shared as in a tie."""
    level, sizes = pole.powers.min(axis=1) < 1e-7, abs(pole.masses)
    powers = np.where(level[:, None], 1.0, pole.powers)[..., None]
    remaining = pole.masses[:, None, None] * np.exp(-powers * _FALLS)
    highest = (abs(remaining) * powers * _others(pole.starts[:, None, None] + remaining)) @ _FALLS * _STEP
    error = np.ptp(highest, axis=1).max() + (sizes * (sizes.sum() - sizes))[level].sum()
    return Ranking(highest[:, -1], np.zeros(len(sizes)), float(error))


def _squeezed(rivals: Sequence[Distribution], outer: Floats, places: list[int]) -> Ranking:
    """Mass that lies past the outer edges, where floats give out, is shared as in a tie."""
    below, above = _cdfs(rivals, outer).T
    starts = np.column_stack([0 * below, above])[:, places]
    jumps = np.column_stack([below - _jumps(rivals, outer)[:, 0], 1 - above])[:, places]
    shared = np.sort(jumps, axis=0)[-2:].prod(axis=0).sum()
    return Ranking(_across_jumps(starts, jumps), np.zeros(len(rivals)), float(shared))


def _excess(rival: Distribution, quantiles: Floats, edge: float, side: int) -> float:
    """The expectation of how far it lies past an edge, below (-1) or above (1)."""
    (*_, low, high, _, most), (start, end) = quantiles[::side].tolist(), rival.support[::side]
    # Without a mean, even a tail too faint to have a quantile out there may be endless.
    suspect = math.isinf(end) and rival.mean is None
    if suspect and math.isfinite(start):
        return math.inf
    if suspect or side * (end - edge) > abs(most - high) > _HEAVY * abs(high - low):
        return rival.expect(lambda x: np.maximum(side * (x - edge), 0), [edge])
    return 0.0
