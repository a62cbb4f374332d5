"""A family averaged over weighted values of its arguments."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.distribution import Interval
from mapgui.families import Family

_SECTIONS = np.linspace(0, 1, 9)
_ROUNDS = 4
_NOISE_POINTS, _NOISE_WEIGHTS = np.polynomial.legendre.leggauss(12)


@dataclass(frozen=True)
class Mixture:
    """Exact where neighbouring members overlap. Callers hold `np.errstate(all="ignore")`."""

    family: Family
    args: tuple[Floats, ...]
    weights: Floats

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
        low, high = self.quantiles(np.array([1 - level, 1 + level]) / 2)
        return float(low), float(high)

    def quantiles(self, levels: Floats) -> Floats:
        """Narrows a bracket around each level, all levels in one array."""
        rows, knots = np.arange(len(levels)), self._first_knots(levels)
        rounds = 0
        while True:
            reached = self.cdf(knots)
            above = np.clip((reached < levels[:, None] * (1 - 1e-13)).sum(axis=1), 1, knots.shape[1] - 1)
            low, high = knots[rows, above - 1], knots[rows, above]
            rounds += 1
            if self.family.discrete and ((high - low <= 1).all() or rounds > 20):
                return np.asarray(high)
            if not self.family.discrete and rounds == _ROUNDS:
                start, end = reached[rows, above - 1], reached[rows, above]
                return np.asarray(
                    low + (high - low) * np.clip(np.nan_to_num((levels - start) / (end - start)), 0, 1)
                )
            knots = low[:, None] + (high - low)[:, None] * _SECTIONS
            knots = np.floor(knots) if self.family.discrete else knots

    def _first_knots(self, levels: Floats) -> Floats:
        """The mixture's quantile lies among its members'."""
        if self.family.discrete:
            # Cantelli's inequality brackets those, more cheaply than a search.
            mean, sd = self.family.moments(*self.args)
            reach = sd / np.sqrt(np.minimum(levels, 1 - levels))[:, None]
            own = np.floor(np.hstack((mean - reach - 1, mean + reach + 1)))
        else:
            own = self.family.quantile(levels[:, None], *self.args)
        return np.sort(own, axis=1)[:, np.linspace(0, own.shape[1] - 1, 12).astype(int)]

    def _slope(self, y: Floats) -> Floats:
        step = max((y[-1] - y[0]) / max(len(y) - 1, 1), self.family.discrete)
        return (self.cdf(y + step / 2) - self.cdf(y - step / 2)) / step


class SharpMixture(Mixture):
    """For members too narrow to overlap, as under a vague prior.

    It averages the other way round: over levels of the noise, each of which spreads the outcomes smoothly.
    """

    @cached_property
    def _spreads(self) -> list[tuple[Floats, Floats]]:
        outcomes = self.family.quantile((_NOISE_POINTS[:, None] + 1) / 2, *self.args)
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
