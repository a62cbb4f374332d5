"""The CDF of a difference or a ratio of independent quantities: one's CDF, integrated over the other."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mapgui.arrays import Floats, Indices
from mapgui.compute.derived.sampled import atoms_below
from mapgui.compute.distribution import Distribution
from mapgui.compute.groups.fitting import DRAFT_TOLERANCE, TOLERANCE, WEIGHTS, fits, rungs, telling_quantiles
from mapgui.compute.inverting import even_rule
from mapgui.compute.solution import DoesNotApplyError
from mapgui.lazy import cached_property

_SCORES, _DRAFT_SCORES = np.linspace(-5, 5, 300), np.linspace(-4.2, 4.2, 44)
_MOST_MARKS = 40


@dataclass(frozen=True)
class Combination:
    """`first` less `second`, or divided by it. A `draft` is rougher, and far quicker."""

    first: Distribution
    second: Distribution
    is_ratio: bool = False
    draft: bool = False

    def __post_init__(self) -> None:
        if self.is_ratio and np.ptp(self.second.cdf(np.array([-1e-100, 1e-100]))) > 1e-6:
            raise DoesNotApplyError("There is no ratio, since the second group's value may be 0, or all but.")

    @property
    def neutral(self) -> float:
        """Its value when the two are equal."""
        return float(self.is_ratio)

    def _combined(self, first: Floats, second: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return first / second if self.is_ratio else first - second

    @cached_property
    def _rules(self) -> list[tuple[Floats, Floats]]:
        return [_rule(each, self.draft) for each in (self.first, self.second)]

    @cached_property
    def _over_first(self) -> bool:
        """The narrower one is summed over, since the wider one's CDF is then smooth from node to node."""
        first, second = (at[weights.cumsum().searchsorted([0.1, 0.9])] for at, weights in self._rules)
        if not self.is_ratio:
            return bool(np.ptp(first) < np.ptp(second))
        return bool(np.ptp(first) * np.abs(second).sum() < np.ptp(second) * np.abs(first).sum())

    def _given(self, held: Floats, value: Floats) -> Floats:
        """P(contrast <= value), with the narrower one held."""
        first, second, positive = self.first, self.second, held > 0
        with np.errstate(all="ignore"):
            if not self.is_ratio:
                if self._over_first:
                    return 1 - second.cdf(np.nextafter(held - value, -np.inf))
                return first.cdf(held + value)
            if self._over_first:
                edge = np.nan_to_num(held / (value + 0.0))
                below = second.cdf(np.where(positive, np.nextafter(edge, -np.inf), edge))
                return np.asarray((value >= 0) + np.sign(held) * (second.cdf(0.0) - below))
            below = first.cdf(np.where(positive, held * value, np.nextafter(held * value, -np.inf)))
            return np.where(positive, below, 1 - below)

    def rough_cdf(self, values: Floats) -> Floats:
        at, weights = self._rules[not self._over_first]
        return self._given(at, values[:, None]) @ weights

    @cached_property
    def _quantiles(self) -> Floats:
        return np.array([telling_quantiles(self.first), telling_quantiles(self.second)])

    def cdf(self, values: Floats) -> Floats:
        return self._integrated(values)[0]

    def _integrated(self, values: Floats) -> tuple[Floats, Floats]:
        """The CDF, and how far it may be off."""
        held = (self.first, self.second)[not self._over_first]
        if not held.has_density:
            at, weights = held.nodes()
            return np.array([self._given(at, value) @ weights for value in values]), np.zeros(len(values))

        def slab(x: Floats) -> Floats:
            return held.cdf(x) - atoms_below(held, x)

        def curves(x: Floats, rows: Indices) -> Floats:
            # Just inside, each panel takes its own side of a jump.
            inside = x + (x[:, :1] + x[:, -1:] - 2 * x) * 1e-11
            return np.array([slab(x), self._given(inside, values[rows, None])])

        atoms, edges = held.atoms, self._edges(values)
        outer = edges[0, [0, -1]]
        beyond = np.diff([0, *slab(outer), 1 - atoms.probability.sum()])[::2]
        weights = np.append(atoms.probability, beyond)
        below = self._given(np.append(atoms.at, outer), values[:, None]) @ weights
        errors = np.zeros(len(values))
        for fit in fits(curves, edges, DRAFT_TOLERANCE if self.draft else TOLERANCE):
            below += np.bincount(fit.rows, (fit.slopes[0] * fit.values[1]) @ WEIGHTS, len(values))
            errors += np.bincount(fit.rows, fit.errors, len(values))
        return below, errors

    def _edges(self, values: Floats) -> Floats:
        """For each value, where along the held quantity either of the two CDFs moves."""
        own, other = (
            np.concatenate([quantiles, rungs(each, quantiles), each.atoms.at[:_MOST_MARKS]])
            for each, quantiles in zip((self.first, self.second), self._quantiles, strict=True)
        )
        if self._over_first:
            moved = other * values[:, None] if self.is_ratio else other + values[:, None]
        else:
            own, moved = other, self._combined(own, values[:, None])
        edges = np.column_stack([np.tile(own, (len(values), 1)), np.nan_to_num(moved), np.zeros(len(values))])
        return np.sort(edges.clip(own.min(), own.max()))


@lru_cache(maxsize=2)
def _rule(distribution: Distribution, draft: bool) -> tuple[Floats, Floats]:
    """The difference and the ratio share it."""
    return even_rule(distribution, _DRAFT_SCORES if draft else _SCORES)
