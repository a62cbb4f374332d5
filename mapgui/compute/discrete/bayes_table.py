"""The Bayes table, in logs and a row at a time, since there may be a million."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.discrete.atoms import AtomCurve, AtomDistribution
from mapgui.compute.discrete.heaviest import TIE
from mapgui.compute.discrete.solution import DiscreteSolution


class Row(NamedTuple):
    """Natural logs; the posterior is NaN where there is none."""

    prior: float
    likelihood: float
    product: float
    posterior: float


class BayesTable:
    def __init__(self, solution: DiscreteSolution) -> None:
        self.solution, self.candidates = solution, solution.candidates
        self.size = len(self.candidates.at)
        prior, posterior = solution.prior, solution.posterior
        self._log_prior_total = prior.log_total if isinstance(prior, AtomDistribution) else 0.0
        self._priors, self._likelihoods = self._logs(prior), self._logs(solution.likelihood)
        self._log_posterior_total = posterior.log_total if posterior else math.nan
        # The sum of the products: P(data), if the prior is proper.
        no_sum = math.inf if solution.improper else -math.inf
        self.log_total = (
            posterior.log_total - self._log_prior_total + solution.log_constant if posterior else no_sum
        )
        self.map_rows, self.ml_rows = self._highest(posterior), self._highest(solution.likelihood)
        if not self.candidates.labels and not (
            solution.likelihood and solution.likelihood.maximum == solution.ml
        ):
            self.ml_rows = ()

    def _logs(self, curve: AtomCurve | None) -> Floats:
        return self.candidates.in_order(curve.log_heights) if curve else np.full(self.size, -np.inf)

    def _highest(self, curve: AtomCurve | None) -> Sequence[int]:
        if curve is None:
            return ()
        if self.candidates.labels:
            return np.flatnonzero(self._logs(curve) >= curve.log_top - TIE).tolist()
        best = curve.maximum
        rows = curve.at.searchsorted(best.range or best.ties or [best.value or 0.0]).tolist()
        return range(rows[0], rows[1] + 1) if best.range else rows

    def row(self, index: int) -> Row:
        prior, relative = float(self._priors[index]), float(self._likelihoods[index])
        normalised, likelihood = prior - self._log_prior_total, relative + self.solution.log_constant
        return Row(
            normalised, likelihood, normalised + likelihood, prior + relative - self._log_posterior_total
        )
