"""The difference and the ratio of two independent quantities, by integrating one's CDF over the other."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import special

from mapgui.arrays import Floats, Indices
from mapgui.compute.derived.sampled import atoms_below
from mapgui.compute.discrete import AtomDistribution
from mapgui.compute.distribution import Distribution, Interval
from mapgui.compute.groups.fitting import TOLERANCE, WEIGHTS, fits, rungs, telling_quantiles
from mapgui.compute.groups.ranking import poles, rank
from mapgui.compute.inverting import even_rule, invert
from mapgui.compute.report import Report
from mapgui.compute.solution import DoesNotApplyError
from mapgui.lazy import cached_property

PAIR_KEYS = ("groups.first", "groups.second")

_MOST_PAIRS, _MOST_DRAFT_PAIRS = 4_000_000, 40_000
_SCORES = np.linspace(-4.2, 4.2, 44)
_FINE_SCORES = np.linspace(-5, 5, 300)
_TABLE_LEVELS = special.ndtr(np.linspace(-4, 4, 65))
_BULK_LEVELS = np.array([0.0005, 0.02, 0.25, 0.75, 0.98, 0.9995])
_MOST_MARKS = 40
# In normal scores: where a search begins, about a rough quantile, and how narrow it ends.
_NEAR = np.array([-0.03, 0.03])
_GAP, _DRAFT_GAP = 3e-5, 0.08
_DRAFT_TOLERANCE, _DRAFT_DOUBT = 1e-5, 0.02
_STEPS_FROM_POLE = 8
_LARGEST = 1e300


class Summary(NamedTuple):
    low: float
    median: float
    high: float
    # How far the probability below any of them may be off.
    error: float = 0.0


def chosen_pair(report: Report) -> tuple[str, str]:
    """Until the user chooses, the second group is set against the first, which is usually the old one."""
    labels = list(report.groups)
    first, second = (report.document.view.setting(key, "") for key in PAIR_KEYS)
    second = second if second in labels else next(label for label in labels if label != first)
    first = (
        first if first in labels and first != second else next(label for label in labels if label != second)
    )
    return first, second


@dataclass(frozen=True)
class Contrast:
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

    def _pairs(self, first: tuple[Floats, Floats], second: tuple[Floats, Floats]) -> AtomDistribution | None:
        values = self._combined(first[0][:, None], second[0]).ravel()
        weights = np.outer(first[1], second[1]).ravel()
        kept = np.isfinite(values) & (weights > 0)
        # Differences of tenths must coincide, whatever their rounding.
        mantissas, powers = np.frexp(values[kept])
        values = np.ldexp(mantissas.round(13), powers)
        return AtomDistribution.merging(values, np.log(weights[kept])) if kept.any() else None

    @cached_property
    def exact(self) -> AtomDistribution | None:
        """Every pair of values, where neither has a density and there are not too many."""
        if self.first.has_density or self.second.has_density:
            return None
        first, second = self.first.nodes(), self.second.nodes()
        most = _MOST_DRAFT_PAIRS if self.draft else _MOST_PAIRS
        return self._pairs(first, second) if len(first[0]) * len(second[0]) <= most else None

    @cached_property
    def point_masses(self) -> list[tuple[float, float]]:
        """Where both stand at an atom, beside a density."""
        if not (self.first.has_density or self.second.has_density):
            return []
        first, second = self.first.atoms, self.second.atoms
        values = self._combined(first.at[:, None], second.at).ravel()
        at, place = np.unique(values, return_inverse=True)
        masses = np.bincount(place, np.outer(first.probability, second.probability).ravel())
        return list(zip(at.tolist(), masses.tolist(), strict=True))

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
        below = self._given(np.append(atoms.at, outer), values[:, None]) @ np.append(
            atoms.probability, beyond
        )
        errors = np.zeros(len(values))
        for fit in fits(curves, edges, _DRAFT_TOLERANCE if self.draft else TOLERANCE):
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

    @cached_property
    def _table(self) -> tuple[Floats, Floats, Floats]:
        """Values, the rough CDF there, and how far every other node alone is from it, there or next door."""
        (at, weights), pairs = self._rules[not self._over_first], self._pairs(*map(_coarse, self._rules))
        values = np.unique(pairs.quantile(_TABLE_LEVELS)) if pairs else np.zeros(1)
        given = self._given(at, values[:, None])
        doubts = abs(given @ (weights * (-1) ** np.arange(len(weights))))
        doubts = np.maximum(doubts, np.maximum(np.roll(doubts, 1), np.roll(doubts, -1)))
        return values, np.maximum.accumulate(given @ weights), doubts

    def _table_will_do(self, levels: Floats) -> bool:
        _, below, doubts = self._table
        doubts = np.interp(levels, below, doubts)
        least, most = levels - doubts, levels + doubts
        low, high = self._rough_quantiles(np.array([least, most]))
        size = np.minimum(abs(low), high[-1] - low[0]) if self.is_ratio else high[-1] - low[0]
        return bool(below[0] < least[0] and most[-1] < below[-1] and (high - low < _DRAFT_DOUBT * size).all())

    def _rough_quantiles(self, levels: Floats) -> Floats:
        if self.exact:
            return self.exact.quantile(levels)
        values, below, _ = self._table
        return np.asarray(
            np.interp(special.ndtri(levels), special.ndtri(below.clip(1e-15, 1 - 1e-15)), values)
        )

    def summary(self, level: float) -> Summary:
        levels = np.array([1 - level, 1, 1 + level]) / 2
        if self.exact:
            return Summary(*self.exact.quantile(levels).tolist())
        with np.errstate(all="ignore"):
            if self.draft and self._table_will_do(levels):
                rough = invert(self.rough_cdf, self._table[:2], levels.tolist(), _DRAFT_GAP)
                return Summary(*np.round(rough).tolist() if self._is_whole else rough)
            found = {share: (at, 0.0) for share, at in self._at_point_masses(levels)}
            found = self._beside_neutral(levels) | found
            if rest := [share for share in levels.tolist() if share not in found]:
                found |= zip(rest, self._searched(rest), strict=True)
        (low, median, high), errors = zip(*(found[share] for share in levels), strict=True)
        return Summary(low, median, high, 0.0 if self.draft else max(errors))

    @cached_property
    def _is_whole(self) -> bool:
        has_density = self.first.has_density or self.second.has_density
        return not (self.is_ratio or has_density or any((at % 1).any() for at, _ in self._rules))

    def _searched(self, levels: list[float]) -> Iterator[tuple[float, float]]:
        guesses = self._rough_quantiles(special.ndtr(special.ndtri(levels)[:, None] + _NEAR))
        guesses = np.unique(guesses.round() if self._is_whole else guesses)
        known = np.array([-_LARGEST, *guesses, _LARGEST]), np.array([0, *self.cdf(guesses), 1])
        gap = _DRAFT_GAP if self.draft else _GAP
        found = np.array(invert(self.cdf, known, levels, gap, whole=self._is_whole))
        # At a pole, the value is right although the CDF at that very float cannot be.
        beside = found - 1e-9 * (found - self.neutral)
        errors = np.zeros(len(found)) if self.draft else self._integrated(beside)[1]
        found[abs(found) >= _LARGEST] *= np.inf
        return zip(found.tolist(), errors.tolist(), strict=True)

    def _at_point_masses(self, levels: Floats) -> Iterator[tuple[float, float]]:
        for at, mass in self.point_masses:
            below = self.cdf(np.array([at]))[0]
            yield from ((level, at) for level in levels.tolist() if 0 <= below - level < mass)

    def _beside_neutral(self, levels: Floats) -> dict[float, tuple[float, float]]:
        """Two that share a pole may differ by less than floats can tell. So near, the CDF goes as a power."""
        pair = self.first, self.second
        shared = [pole for pole in poles(pair, self._quantiles).values() if pole.end or not self.is_ratio]
        if not shared or (self.is_ratio and self.second.support[0] < 0):
            return {}
        power = np.clip(min(pole.powers[:, -1].sum() for pole in shared), 1e-7, 1)
        reach = _STEPS_FROM_POLE * max(abs(pole.step / (pole.end if self.is_ratio else 1)) for pole in shared)
        ranking, found = rank(pair), {}
        for side in (-1, 1):
            start = ranking.highest[1] + side * dict(self.point_masses).get(self.neutral, 0.0) / 2
            mass, wider = self.cdf(self.neutral + side * reach * np.array([1, 2])) - start
            for level in levels.tolist():
                if side * mass > 0 and -1e-9 <= (share := (level - start) / mass) <= 1:
                    # Any second power shows in the wider mass, and tells more with each halving.
                    error = ranking.error + abs(wider - mass * 2**power) * special.entr(abs(share)) / power
                    found[level] = (
                        float(self.neutral + side * reach * abs(share) ** (1 / power)),
                        float(error),
                    )
        return found

    @property
    def bulk(self) -> Interval:
        least, low, first, third, high, most = self._rough_quantiles(_BULK_LEVELS).tolist()
        reach = 5 * (third - first) or most - least
        return max(least, min(first - reach, low)), min(most, max(third + reach, high))

    def trace(self, shown: Interval) -> tuple[Floats, Floats]:
        """Points of the density, as the slope of the CDF."""
        edges, below, _ = self._table
        low, high = max(shown[0], edges[0]), min(shown[1], edges[-1])
        if not low < high:
            return np.empty(0), np.empty(0)
        if not self.draft:
            edges = np.linspace(low, high, 200)
            below = self.rough_cdf(edges)
        for at, mass in self.point_masses:
            below = below - (edges >= at) * mass
        return (edges[1:] + edges[:-1]) / 2, (np.diff(below) / np.diff(edges)).clip(0)


@lru_cache(maxsize=2)
def _rule(distribution: Distribution, draft: bool) -> tuple[Floats, Floats]:
    return even_rule(distribution, _SCORES if draft else _FINE_SCORES)


def _coarse(rule: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
    starts = np.arange(0, len(rule[0]), len(rule[0]) // len(_SCORES) or 1)
    return rule[0][(starts + np.append(starts[1:], len(rule[0]))) // 2], np.add.reduceat(rule[1], starts)
