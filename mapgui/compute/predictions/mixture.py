"""A family averaged over weighted values of its arguments."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from mapgui.arrays import Flags, Floats
from mapgui.compute.continuous.cumulative import REACHING
from mapgui.compute.distribution import Interval
from mapgui.compute.inverting import LARGEST, invert
from mapgui.families import Family
from mapgui.lazy import cached_property

_LIGHT = 1e-6
_MOST_SUMMED, _DRAFT_BLOCKS = 60_000, 160
# In normal scores, how narrow the search for a quantile ends.
_GAP, _DRAFT_GAP = 1e-3, 0.05
# A count with a larger sd than this is as good as normal or, if 0 is within as many sds, as a gamma.
_NORMAL_SD = 5
_NOISE_SCORES = np.linspace(-3.6, 3.6, 19)
_NOISE_WEIGHTS = special.softmax(-(_NOISE_SCORES**2) / 2)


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
    draft: bool = False

    def only(self, kept: Flags, weights: Floats) -> Self:
        args = tuple(each[kept] if each.ndim else each for each in self.args)
        return replace(self, args=args, weights=weights[kept])

    def roughly(self) -> Self:
        """Without its lightest members: right to three digits, for the frames of a drag."""
        kept = self.weights > _LIGHT
        return replace(self.only(kept, self.weights / self.weights[kept].sum()), draft=True)

    @cached_property
    def support(self) -> Interval:
        low, high = self.family.support(*self.args)
        return float(np.min(low)), float(np.max(high))

    @cached_property
    def centres_and_spreads(self) -> tuple[Floats, Floats]:
        """Members whose centres are a spread apart still add up to a smooth curve."""
        if self.family.discrete:
            mean, sd, _ = np.broadcast_arrays(*self.family.moments(*self.args), self.weights)
            return mean, sd
        low, centre, high = self.family.quantile(np.array([[0.4], [0.5], [0.6]]), *self.args)
        return centre, high - low

    @property
    def steps(self) -> Floats:
        """From each member to the next, in spreads."""
        centre, spread = self.centres_and_spreads
        steps = abs(np.diff(centre)) / np.maximum(spread[1:], spread[:-1])
        return np.where(steps < np.inf, steps, 0)

    def cdf(self, y: Floats) -> Floats:
        return np.asarray(np.exp(self.family.log_cdf(y[..., None], *self.args)) @ self.weights)

    def heights(self, y: Floats) -> Floats:
        """Densities or probabilities, at ascending points."""
        if not self.family.discrete and any(
            np.min(end) < np.max(end) for end in self.family.support(*self.args)
        ):
            # Each member has a cliff of its own, and their sum would be a staircase.
            some = np.union1d(y[:: 3 if self.draft else 1], y[-1:])
            return np.asarray(np.interp(y, some, self._slope(some)))
        return np.asarray(np.exp(self.family.log_density(y[:, None], *self.args)) @ self.weights)

    def central(self, level: float) -> Interval:
        levels, (first, last) = np.array([1 - level, 1 + level]) / 2, self.support
        if self.family.discrete and (found := self._by_adding_up(levels)):
            return found
        first, last = max(first - self.family.discrete, -LARGEST), min(last, LARGEST)
        knots = np.unique(self._guesses(levels).clip(first, last))
        known = np.array([first, *knots, last]), np.array([0, *self.cdf(knots), 1])
        gap = _DRAFT_GAP if self.draft else _GAP
        low, high = invert(self.cdf, known, levels.tolist(), gap, whole=self.family.discrete)
        return low, high

    def _by_adding_up(self, levels: Floats) -> Interval | None:
        """A count's probability costs a thirtieth of its CDF. In a draft, one stands for its neighbours."""
        (mean, sd), (first, last) = self.centres_and_spreads, self.support
        # By Cantelli's inequality, no member's quantile is further out than this.
        reach = sd / np.sqrt(levels[0])
        first, last = max(first, np.floor((mean - 3 * reach).min())), min(last, np.ceil((mean + reach).max()))
        stride = 1 + 2 * ((last - first) // (2 * _DRAFT_BLOCKS)) * self.draft
        if not (last - first) / stride * len(self.weights) < _MOST_SUMMED:
            return None
        edges = np.append(np.arange(first - 1, last, stride), last)
        masses = self.heights(np.ceil(edges[:-1] + np.diff(edges) / 2)) * np.diff(edges)
        below = np.append(0, masses.cumsum())
        if stride > 1 and not (abs(below[-1] - 1) < 1e-3 and masses.max() < 0.1):
            return None
        low, high = (np.ceil(np.interp(levels * REACHING, below, edges)) + 0.0).tolist()
        return low, high

    def _guesses(self, levels: Floats) -> Floats:
        """Were the members wide, a quantile would be typical of theirs; were they narrow, extreme."""
        scores = special.ndtri(levels)[:, None]
        if self.family.discrete:
            mean, sd = self.centres_and_spreads
            own = np.round(mean + sd * scores)
        else:
            own = self.family.quantile(levels[:, None], *self.args)
        wanted = special.ndtr(scores * [0, 0.6, 1])
        found = np.array([among(*each, self.weights) for each in zip(own, wanted, strict=True)])
        return np.append(found, found[:, 0] - 1) if self.family.discrete else found

    def _slope(self, y: Floats) -> Floats:
        steps = np.diff(y) if len(y) > 1 else np.ones(1)
        edges = np.append(y - np.append(steps[0], steps)[: len(y)] / 2, y[-1] + steps[-1] / 2)
        edges = np.floor(edges) if self.family.discrete else edges.clip(y[0], y[-1])
        return np.asarray(np.diff(self.cdf(edges)) / np.diff(edges))


class SharpMixture(Mixture):
    """For members too narrow to overlap, as under a vague prior.

    It averages the other way round: over levels of the noise, each of which spreads the outcomes smoothly.
    """

    def _outcomes(self, scores: Floats) -> Floats:
        if not self.family.discrete:
            return self.family.quantile(special.ndtr(scores), *self.args)
        *args, mean, sd = np.broadcast_arrays(*self.args, *self.centres_and_spreads)
        outcomes: Floats = np.clip(mean + sd * scores, *self.support)
        if (skewed := (sd >= _NORMAL_SD) & (mean < _NORMAL_SD * sd)).any():
            shape = (mean[skewed] / sd[skewed]) ** 2
            outcomes[:, skewed] = special.gammaincinv(shape, special.ndtr(scores)) * mean[skewed] / shape
        if (small := sd < _NORMAL_SD).any():
            outcomes[:, small] = self.family.quantile(special.ndtr(scores), *(each[small] for each in args))
        return outcomes

    @cached_property
    def _spreads(self) -> list[tuple[Floats, Floats]]:
        outcomes = self._outcomes(_NOISE_SCORES[:, None])
        orders = outcomes.argsort(axis=1)
        return [
            (row[order], self.weights[order].cumsum() - self.weights[order] / 2)
            for row, order in zip(outcomes, orders, strict=True)
        ]

    def cdf(self, y: Floats) -> Floats:
        total, y = self.weights.sum(), np.floor(y) + 0.5 if self.family.discrete else y
        each = [np.interp(y, outcomes, reached, left=0, right=total) for outcomes, reached in self._spreads]
        return np.tensordot(_NOISE_WEIGHTS, each, axes=1)

    def heights(self, y: Floats) -> Floats:
        return self._slope(y)


class PartlySharpMixture(Mixture):
    """For members in a row that overlap only in places, as in the core of a heavy-tailed prior."""

    @cached_property
    def _parts(self) -> list[Mixture]:
        steps = self.steps
        # A gradual handover keeps each part smooth.
        plain = np.exp(-(np.minimum(np.append(steps, np.inf), np.append(np.inf, steps)) ** 4))
        light = self.weights * plain < _LIGHT / 10
        plain[light] = 0
        parts = [
            Mixture(self.family, self.args, self.weights).only(~light, self.weights * plain),
            SharpMixture(self.family, self.args, self.weights).only(plain < 1, self.weights * (1 - plain)),
        ]
        return [part for part in parts if len(part.weights)]

    def cdf(self, y: Floats) -> Floats:
        return np.asarray(sum(part.cdf(y) for part in self._parts))

    def heights(self, y: Floats) -> Floats:
        return np.asarray(sum(part.heights(y) for part in self._parts))
