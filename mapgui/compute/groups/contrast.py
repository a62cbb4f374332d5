"""The difference and the ratio of two independent quantities, by integrating one's CDF over the other."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from mapgui.arrays import Floats
from mapgui.compute.derived.reaching import reaching
from mapgui.compute.discrete import AtomDistribution
from mapgui.compute.distribution import Distribution, Interval
from mapgui.compute.report import Report
from mapgui.compute.solution import DoesNotApplyError
from mapgui.lazy import cached_property
from mapgui.progress import checkpoint

PAIR_KEYS = ("groups.first", "groups.second")

_MOST_PAIRS, _MOST_DRAFT_PAIRS = 4_000_000, 40_000
_GUIDES = special.ndtr(np.array([-6, -4.5, -3, -1.5, 0, 1.5, 3, 4.5, 6]))
_SCORES = np.linspace(-4.2, 4.2, 30)
_FINE_SCORES = np.linspace(-5, 5, 300)
_MOST_MARKS = 40
_SECTIONS, _DRAFT_GAP = 12, 0.08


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
        return [_rule(each, _SCORES if self.draft else _FINE_SCORES) for each in (self.first, self.second)]

    @cached_property
    def _sketch(self) -> Distribution:
        coarse = self._rules if self.draft else [_rule(each, _SCORES) for each in (self.first, self.second)]
        return self._pairs(*coarse) or AtomDistribution(np.zeros(1), np.zeros(1))

    @cached_property
    def _over_first(self) -> bool:
        """The narrower one is summed over, since the wider one's CDF is then smooth from node to node."""
        first, second = (np.array(each.central(0.8)) for each in (self.first, self.second))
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

    def cdf(self, value: float) -> float:
        if self.exact:
            return float(self.exact.cdf(value))
        checkpoint()
        held, other = (self.first, self.second) if self._over_first else (self.second, self.first)
        marks = other.landmarks[:: len(other.landmarks) // _MOST_MARKS + 1]
        atoms = other.atoms.at if other.has_density else np.empty(0)
        marks = np.concatenate([marks, other.quantile(_GUIDES), other.support, atoms])
        with np.errstate(all="ignore"):
            if self._over_first:
                breaks = np.append(marks * value, 0.0) if self.is_ratio else marks + value
            else:
                breaks = np.append(marks / value, 0.0) if self.is_ratio else marks - value
        # Rounding noise about 0 would make a panel of seventeen decades.
        breaks[np.abs(breaks) < 1e-12 * np.ptp(held.central(0.5))] = 0.0
        at, weights = held.nodes(np.unique(breaks[np.isfinite(breaks)]).tolist())
        return float(self._given(at, np.array(value)) @ weights)

    @cached_property
    def _table(self) -> tuple[Floats, Floats]:
        values = np.unique(self._sketch.quantile(special.ndtr(np.linspace(-4.2, 4.2, 57))))
        return values, np.maximum.accumulate(self.rough_cdf(values))

    def _rough_quantiles(self, levels: Sequence[float]) -> list[float]:
        if self.exact:
            return list(self.exact.quantile(np.array(levels)).tolist())
        values, below = self._table
        return list(
            np.interp(special.ndtri(levels), special.ndtri(below.clip(1e-15, 1 - 1e-15)), values).tolist()
        )

    def quantiles(self, levels: Sequence[float]) -> list[float]:
        if self.exact or len(self._table[0]) == 1:
            return self._rough_quantiles(levels)
        guesses = reaching(self.rough_cdf, *self._table, np.array(levels), _SECTIONS, _DRAFT_GAP).tolist()
        return [self._settled(level, guess) for level, guess in zip(levels, guesses, strict=True)]

    def quantile(self, level: float) -> float:
        return self.quantiles((level,))[0]

    def central(self, level: float) -> Interval:
        low, high = self.quantiles(((1 - level) / 2, (1 + level) / 2))
        return low, high

    def _settled(self, level: float, guess: float) -> float:
        for at, mass in self.point_masses:
            if 0 <= self.cdf(at) - level < mass:
                return at
        if self.draft:
            return guess
        from scipy.optimize import brentq

        def excess(value: float) -> float:
            found = self.cdf(value) - level
            return found if abs(found) > 1e-11 else 0.0

        # Beside a singular end, a quantile may be many powers of ten smaller than the spread.
        spread = float(np.ptp(self._rough_quantiles((0.25, 0.75))))
        least = min(filter(None, (spread, abs(guess))), default=1.0)
        for reach in (least * 10.0**power for power in range(-2, 100, 2)):
            if excess(guess - reach) <= 0 <= excess(guess + reach):
                return float(brentq(excess, guess - reach, guess + reach, xtol=1e-10 * least, disp=False))
        return math.nan

    @property
    def bulk(self) -> Interval:
        least, low, first, third, high, most = self._rough_quantiles((0.0005, 0.02, 0.25, 0.75, 0.98, 0.9995))
        reach = 5 * (third - first) or most - least
        return max(least, min(first - reach, low)), min(most, max(third + reach, high))

    def trace(self, shown: Interval) -> tuple[Floats, Floats]:
        """Points of the density, as the slope of the CDF."""
        low, high = max(shown[0], self._table[0][0]), min(shown[1], self._table[0][-1])
        if not low < high:
            return np.empty(0), np.empty(0)
        edges = np.linspace(low, high, 90 if self.draft else 200)
        below = self.rough_cdf(edges)
        for at, mass in self.point_masses:
            below -= (edges >= at) * mass
        return (edges[1:] + edges[:-1]) / 2, (np.diff(below) / np.diff(edges)).clip(0)


def _rule(distribution: Distribution, scores: Floats) -> tuple[Floats, Floats]:
    """Quantiles at even normal scores. Beside a density, the atoms get their exact weights."""
    at, weights = distribution.quantile(special.ndtr(scores)), np.exp(-(scores**2) / 2)
    atoms = distribution.atoms
    if not (distribution.has_density and len(atoms.at)):
        return at, weights / weights.sum()
    slab = ~np.isin(at, atoms.at)
    weights = weights[slab] / weights[slab].sum() * (1 - atoms.probability.sum())
    return np.append(at[slab], atoms.at), np.append(weights, atoms.probability)
