"""A family averaged over weighted values of its arguments."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from mapgui.arrays import Floats
from mapgui.compute.continuous.cumulative import REACHING
from mapgui.compute.distribution import Interval
from mapgui.compute.inverting import invert
from mapgui.families import Family
from mapgui.lazy import cached_property
from mapgui.numerics import gauss_rule

_LIGHT = 1e-6
# Up to so many terms, adding up the probabilities of counts is quicker than a search.
_MOST_SUMMED = 20_000
# In normal scores, how narrow the search for a quantile ends.
_GAP, _DRAFT_GAP = 1e-3, 0.05
_LARGEST = 1e300
# A count with a larger sd than this is as good as normal.
_NORMAL_SD = 5
_NOISE_LEVELS, _NOISE_WEIGHTS = gauss_rule(12)


def among(values: Floats, levels: Floats, weights: Floats) -> Floats:
    """Quantiles of weighted values."""
    order = values.argsort()
    return values[order[weights[order[:-1]].cumsum().searchsorted(levels)]]


@dataclass(frozen=True)
class Mixture:
    """Exact where neighbouring members overlap. Callers hold `np.errstate(all="ignore")`."""

    family: Family
    args: tuple[Floats, ...]
    weights: Floats
    gap: float = _GAP

    def roughly(self) -> Self:
        """Without its lightest members: right to three digits, for the frames of a drag."""
        kept = self.weights > _LIGHT
        args = tuple(each[kept] if each.ndim else each for each in self.args)
        return replace(self, args=args, weights=self.weights[kept] / self.weights[kept].sum(), gap=_DRAFT_GAP)

    @cached_property
    def support(self) -> Interval:
        low, high = self.family.support(*self.args)
        return float(np.min(low)), float(np.max(high))

    def cdf(self, y: Floats) -> Floats:
        return np.asarray(np.exp(self.family.log_cdf(y[..., None], *self.args)) @ self.weights)

    def heights(self, y: Floats) -> Floats:
        """Densities or probabilities, at evenly spaced points."""
        if not self.family.discrete and any(
            np.min(end) < np.max(end) for end in self.family.support(*self.args)
        ):
            # Each member has a cliff of its own, and their sum would be a staircase.
            return self._slope(y)
        return np.asarray(np.exp(self.family.log_density(y[:, None], *self.args)) @ self.weights)

    def central(self, level: float) -> Interval:
        levels, (first, last) = np.array([1 - level, 1 + level]) / 2, self.support
        if self.family.discrete:
            # By Cantelli's inequality, no member's quantile is further out than this.
            mean, sd = self.family.moments(*self.args)
            last = min(last, np.ceil(np.max(mean + sd / np.sqrt(levels[0]))))
            if (last - first) * len(self.weights) < _MOST_SUMMED:
                below = self.heights(np.arange(first, last + 1))[:-1].cumsum()
                low, high = (first + below.searchsorted(levels * REACHING)).tolist()
                return low, high
        first, last = max(first - self.family.discrete, -_LARGEST), min(last, _LARGEST)
        knots = np.unique(self._guesses(levels).clip(first, last))
        known = np.array([first, *knots, last]), np.array([0, *self.cdf(knots), 1])
        low, high = invert(self.cdf, known, levels.tolist(), self.gap, whole=self.family.discrete)
        return low, high

    def _guesses(self, levels: Floats) -> Floats:
        """Were the members wide, a quantile would be typical of theirs; were they narrow, extreme."""
        scores = special.ndtri(levels)[:, None]
        if self.family.discrete:
            mean, sd = self.family.moments(*self.args)
            own = np.round(mean + sd * scores)
        else:
            own = self.family.quantile(levels[:, None], *self.args)
        wanted = special.ndtr(scores * [0, 0.6, 1])
        found = np.array([among(*each, self.weights) for each in zip(own, wanted, strict=True)])
        return np.append(found, found[:, 0] - 1) if self.family.discrete else found

    def _slope(self, y: Floats) -> Floats:
        step = max((y[-1] - y[0]) / max(len(y) - 1, 1), self.family.discrete)
        return np.asarray(np.diff(self.cdf(np.append(y - step / 2, y[-1] + step / 2))) / step)


class SharpMixture(Mixture):
    """For members too narrow to overlap, as under a vague prior.

    It averages the other way round: over levels of the noise, each of which spreads the outcomes smoothly.
    """

    def _outcomes(self, levels: Floats) -> Floats:
        if not self.family.discrete:
            return self.family.quantile(levels, *self.args)
        *args, mean, sd = np.broadcast_arrays(*self.args, *self.family.moments(*self.args))
        outcomes: Floats = np.clip(np.round(mean + sd * special.ndtri(levels)), *self.support)
        small = sd < _NORMAL_SD
        outcomes[:, small] = self.family.quantile(levels, *(each[small] for each in args))
        return outcomes

    @cached_property
    def _spreads(self) -> list[tuple[Floats, Floats]]:
        outcomes = self._outcomes(_NOISE_LEVELS[:, None])
        orders = outcomes.argsort(axis=1)
        return [
            (row[order], self.weights[order].cumsum() - self.weights[order] / 2)
            for row, order in zip(outcomes, orders, strict=True)
        ]

    def cdf(self, y: Floats) -> Floats:
        each = [np.interp(y, outcomes, reached, left=0, right=1) for outcomes, reached in self._spreads]
        return np.tensordot(_NOISE_WEIGHTS, each, axes=1)

    def heights(self, y: Floats) -> Floats:
        return self._slope(y)
