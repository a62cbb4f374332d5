"""A family averaged over weighted values of its arguments."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from mapgui.arrays import Floats
from mapgui.compute.distribution import Interval
from mapgui.families import Family
from mapgui.lazy import cached_property

_FIRST_KNOTS = 6
_LIGHT = 1e-6
# Up to so many counts, adding their probabilities is quicker than any CDF.
_MOST_SUMMED = 150
# A CDF that equals the level must reach it, however it was rounded.
_ALL_BUT = 1 - 1e-13
_REACH = 0.02
_NARROWING = 2e-3
_MOST_ROUNDS = 60
# A count with a larger sd than this is as good as normal.
_NORMAL_SD = 5
_NOISE_POINTS, _NOISE_WEIGHTS = np.polynomial.legendre.leggauss(12)


@dataclass(frozen=True)
class Mixture:
    """Exact where neighbouring members overlap. Callers hold `np.errstate(all="ignore")`."""

    family: Family
    args: tuple[Floats, ...]
    weights: Floats

    def roughly(self) -> Self:
        """Without its lightest members: right to three digits, for the frames of a drag."""
        kept = self.weights > _LIGHT
        args = tuple(each[kept] if each.ndim else each for each in self.args)
        return replace(self, args=args, weights=self.weights[kept] / self.weights[kept].sum())

    @property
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
        return self.quantile((1 - level) / 2), self.quantile((1 + level) / 2)

    def quantile(self, level: float) -> float:
        """Closes in on a guess from both sides, since each value of the CDF is a sum over all the members."""
        discrete, knots = self.family.discrete, self._first_knots(level)
        if discrete and (last := min(knots[-1], self.support[1])) - self.support[0] < _MOST_SUMMED:
            counts = np.arange(self.support[0], last + 1)
            return float(counts[0] + (self.heights(counts)[:-1].cumsum() < level * _ALL_BUT).sum())
        reached, enough = self.cdf(knots), 0.0
        for _ in range(_MOST_ROUNDS):
            above = min(max(int((reached < level * _ALL_BUT).sum()), 1), len(knots) - 1)
            (low, high), ends = knots[above - 1 : above + 1], reached[above - 1 : above + 1]
            # In normal scores, a CDF is nearly straight.
            start, end = special.ndtri(np.clip(ends, 1e-15, 1 - 1e-15))
            share = min(max((special.ndtri(level) - start) / (end - start), 0), 1) if end > start else 0.5
            enough = enough or (1.0 if discrete else _NARROWING * (high - low))
            if high - low <= enough:
                break
            inner = low + (high - low) * np.clip(np.sort([share - _REACH, share + _REACH, 0.5]), 0, 1)
            inner = np.clip(np.round(inner), low + 1, high - 1) if discrete else inner
            knots = np.concatenate(([low], inner, [high]))
            reached = np.concatenate((ends[:1], self.cdf(inner), ends[1:]))
        return float(high if discrete else low + (high - low) * share)

    def _first_knots(self, level: float) -> Floats:
        """The mixture's quantile lies among its members'."""
        if self.family.discrete:
            # Cantelli's inequality brackets those, more cheaply than a search.
            mean, sd = self.family.moments(*self.args)
            reach = sd / np.sqrt(min(level, 1 - level))
            own = np.floor(np.hstack((mean - reach - 1, mean + reach + 1)))
        else:
            own = self.family.quantile(level, *self.args)
        return np.asarray(np.quantile(own, np.linspace(0, 1, _FIRST_KNOTS), method="nearest"))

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
        outcomes = self._outcomes((_NOISE_POINTS[:, None] + 1) / 2)
        orders = outcomes.argsort(axis=1)
        return [
            (row[order], self.weights[order].cumsum() - self.weights[order] / 2)
            for row, order in zip(outcomes, orders, strict=True)
        ]

    def cdf(self, y: Floats) -> Floats:
        each = [np.interp(y, outcomes, reached, left=0, right=1) for outcomes, reached in self._spreads]
        return np.tensordot(_NOISE_WEIGHTS / 2, each, axes=1)

    def heights(self, y: Floats) -> Floats:
        return self._slope(y)
