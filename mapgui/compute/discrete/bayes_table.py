"""The Bayes table, in logs and a few rows at a time, since there may be a million."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.discrete.atoms import AtomCurve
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
        posterior, self._log_prior_total = solution.posterior, solution.log_prior_total or 0.0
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

    def _logs(self, curve: AtomCurve | None, rows: range) -> Floats:
        if curve is None:
            return np.full(len(rows), -np.inf)
        if self.candidates.labels:
            return self.candidates.in_order(curve.log_heights)[rows.start : rows.stop]
        return curve.log_heights_of(np.array(rows))

    def _highest(self, curve: AtomCurve | None) -> Sequence[int]:
        if curve is None:
            return ()
        if self.candidates.labels:
            return np.flatnonzero(self._logs(curve, range(self.size)) >= curve.log_top - TIE).tolist()
        best = curve.maximum
        rows = curve.at.searchsorted(best.range or best.ties or [best.value or 0.0]).tolist()
        return range(rows[0], rows[1] + 1) if best.range else rows

    def rows(self, rows: range) -> list[Row]:
        solution = self.solution
        prior, relative = self._logs(solution.prior, rows), self._logs(solution.likelihood, rows)
        normalised, likelihood = prior - self._log_prior_total, relative + solution.log_constant
        posterior = prior + relative - (solution.posterior.log_total if solution.posterior else math.nan)
        return [
            Row(*each)
            for each in np.transpose([normalised, likelihood, normalised + likelihood, posterior]).tolist()
        ]
