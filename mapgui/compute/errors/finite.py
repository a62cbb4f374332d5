"""Outcomes that are listed one by one: all that there are, or many that were drawn at random."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from mapgui.arrays import Floats, Indices
from mapgui.compute.distribution import Interval
from mapgui.compute.errors.rules import Criterion, Profile, Rule, Space, open_ended
from mapgui.lazy import cached_property

_BINS = 72
# An infinite likelihood ratio is drawn this far beyond the finite ones.
_BEYOND = 2.0


class Finite(Space):
    """Named outcomes stand at 0, 1, 2…; with two hypotheses, others stand at their log likelihood ratio."""

    def __init__(
        self, log_likelihoods: Floats, hypotheses: Sequence[str], title: str = "", labels: Sequence[str] = ()
    ) -> None:
        self.title, self.labels, self.whole = title, tuple(labels), True
        self._at = np.arange(log_likelihoods.shape[1], dtype=float)
        self.cost = log_likelihoods.size
        self._order: Indices | slice = slice(None)
        if not labels and len(hypotheses) == 2:
            ratios = np.nan_to_num(log_likelihoods[1] - log_likelihoods[0], posinf=np.inf, neginf=-np.inf)
            reach = abs(ratios[np.isfinite(ratios)]).max(initial=0.0) + _BEYOND
            self._order = np.argsort(ratios, kind="stable")
            self._at, self.whole = np.clip(ratios[self._order], -reach, reach), False
            self.title = f"Log likelihood ratio of {hypotheses[1]} to {hypotheses[0]}"
            self.title += " (an infinite one stands at the end)" * bool(np.isinf(ratios).any())
        self._log_likelihoods = np.ascontiguousarray(log_likelihoods[:, self._order])

    @cached_property
    def _masses(self) -> Floats:
        return np.exp(self._log_likelihoods)

    @cached_property
    def _edges(self) -> Floats:
        return open_ended((self._at[1:] + self._at[:-1]) / 2)

    def best_rule(self, criterion: Criterion) -> Rule:
        return Rule.tidy(self._edges[1:-1], criterion.decide(self._log_likelihoods, whole=True))

    def masses(self, edges: Floats) -> Floats:
        places = self._at.searchsorted(edges, "right")
        filled = np.diff(places) > 0
        masses = np.zeros((len(self._masses), len(filled)))
        masses[:, filled] = np.add.reduceat(self._masses[:, : places[-1]], places[:-1][filled], axis=1)
        return masses

    def cells(self, cuts: Floats) -> tuple[Floats, Floats]:
        edges = self._edges if self.whole else np.union1d(self._edges[::16], open_ended(cuts))
        return edges, self.masses(edges)

    @cached_property
    def bulk(self) -> Interval:
        cumulative = self._masses.sum(axis=0).cumsum()
        ends = [0, -1] if self.labels else cumulative.searchsorted(cumulative[-1] * np.array([0.002, 0.998]))
        low, high = self._at[ends].tolist()
        return (low, high) if self.whole else (min(low, -1.0), max(high, 1.0))

    @property
    def ends(self) -> Interval:
        return float(self._at[0]), float(self._at[-1])

    def heights_at(self, x: float) -> Floats:
        if not self.whole:
            return np.asarray(special.expit([-x, x]))
        return np.asarray(self._masses[:, self._at == x].sum(axis=1))

    def profile(self, shown: Interval, cuts: Floats) -> Profile:
        if self.whole:
            return Profile(self._at, self._masses, separate=True)
        edges = np.linspace(*shown, _BINS + 1)
        densities = self.masses(edges) / (edges[1] - edges[0])
        # A histogram, in which a cut splits its bin so that the shading can change there.
        steps = np.union1d(edges, cuts[(cuts > shown[0]) & (cuts < shown[1])])
        nudge = 1e-9 * (shown[1] - shown[0])
        x = np.column_stack((steps[:-1] + nudge, steps[1:] - nudge)).ravel()
        return Profile(x, densities[:, np.clip(edges.searchsorted(x) - 1, 0, _BINS - 1)])


class Simulated(Finite):
    """Equally many data sets from each hypothesis in turn.

    Each one counts toward every hypothesis, in proportion to its likelihoods. That is much less noisy than
    counting a hypothesis's own data sets alone.
    """

    def __init__(self, log_likelihoods: Floats, hypotheses: Sequence[str]) -> None:
        super().__init__(log_likelihoods, hypotheses)
        self.draws = log_likelihoods.shape[1]
        self._sources = np.repeat(np.arange(len(hypotheses)), self.draws // len(hypotheses))[self._order]

    @cached_property
    def _masses(self) -> Floats:
        shares = np.exp(self._log_likelihoods - self._log_likelihoods.max(axis=0))
        shares /= shares.sum(axis=0)
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    def standard_error(self, rule: Rule, prior: Floats, given: Floats) -> float:
        """Never less than one draw's worth, since rarer errors may have gone unseen."""
        choices = np.repeat(rule.choices, np.diff(self._at.searchsorted(rule.edges, "right")))
        right = prior[choices] * self._masses.take(choices * self.draws + np.arange(self.draws))
        # Not matrix products: those would wake the linear algebra library's threads at every step of a drag.
        influence = np.einsum("h,hd", prior * (1 - given), self._masses) - right
        totals = np.bincount(self._sources, influence)
        variance = np.square(influence).sum() - np.square(totals).sum() * len(prior) / self.draws
        return max(float(np.sqrt(max(variance, 0))), 1 / self.draws)
