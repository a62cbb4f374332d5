"""The difference or the ratio of two groups: its median, interval and curve."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import special

from mapgui.arrays import Floats
from mapgui.compute.discrete import AtomDistribution
from mapgui.compute.distribution import Interval
from mapgui.compute.groups.combination import Combination
from mapgui.compute.groups.ranking import poles, rank
from mapgui.compute.inverting import LARGEST, invert
from mapgui.compute.report import Report
from mapgui.lazy import cached_property

PAIR_KEYS = ("groups.first", "groups.second")

_MOST_PAIRS, _MOST_DRAFT_PAIRS = 4_000_000, 40_000
_TABLE_LEVELS = special.ndtr(np.linspace(-4, 4, 65))
_BULK_LEVELS = np.array([0.0005, 0.02, 0.25, 0.75, 0.98, 0.9995])
# In normal scores: where a search begins, about a rough quantile, and how narrow it ends.
_NEAR = np.array([-0.014, 0.014])
_GAP, _DRAFT_GAP = 3e-5, 0.03
# A draft is taken from the table if that is sure to within this share of the interval, or of a ratio.
_DRAFT_DOUBT = 0.02
_COARSE = 44
_STEPS_FROM_POLE = 8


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


class Contrast(Combination):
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
        known = np.array([-LARGEST, *guesses, LARGEST]), np.array([0, *self.cdf(guesses), 1])
        gap = _DRAFT_GAP if self.draft else _GAP
        found = np.array(invert(self.cdf, known, levels, gap, whole=self._is_whole))
        # At a pole, the value is right although the CDF at that very float cannot be.
        beside = found - 1e-9 * (found - self.neutral)
        errors = np.zeros(len(found)) if self.draft else self._integrated(beside)[1]
        found[abs(found) >= LARGEST] *= np.inf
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
        ranking, found = rank(pair, draft=self.draft), {}
        for side in (-1, 1):
            start = ranking.highest[1] + side * dict(self.point_masses).get(self.neutral, 0.0) / 2
            mass, wider = self.cdf(self.neutral + side * reach * np.array([1, 2])) - start
            for level in levels.tolist():
                if side * mass > 0 and -1e-9 <= (share := (level - start) / mass) <= 1:
                    # Any second power shows in the wider mass, and tells more with each halving.
                    error = ranking.error + abs(wider - mass * 2**power) * special.entr(abs(share)) / power
                    value = self.neutral + side * reach * abs(share) ** (1 / power)
                    found[level] = float(value), float(error)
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


def _coarse(rule: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
    starts = np.arange(0, len(rule[0]), len(rule[0]) // _COARSE or 1)
    return rule[0][(starts + np.append(starts[1:], len(rule[0]))) // 2], np.add.reduceat(rule[1], starts)
