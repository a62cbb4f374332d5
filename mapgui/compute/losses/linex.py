"""LINEX loss, whose best guess follows from one number: E[exp(-c × truth)]."""

import math

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.distribution import Distribution
from mapgui.compute.losses.kinds import linex
from mapgui.compute.losses.risk import NO_MEAN, Decision, Risk, infinite, spread
from mapgui.model.document import Document, Likelihood
from mapgui.model.parsing import quote_name
from mapgui.model.table import Table

# A weight of up to exp(this) cannot make a negligible tail count.
_MILD_TILT = 12.0
# In interquartile ranges.
_FAR = np.geomspace(8, 1e6, 50)
_ONE_ROW = Table({" ": [0.0]})


class LinexRisk(Risk):
    def __init__(
        self, posterior: Distribution, asymmetry: float, document: Document, name: str, draft: bool
    ) -> None:
        super().__init__(posterior)
        self._asymmetry, self._document, self._name = asymmetry, document, name
        # Solving for two unknowns afresh takes several frames.
        self._hurried = draft and len(document.unknowns) == 2

    def _minimise(self) -> Decision:
        mean = self.posterior.mean
        if mean is None:
            return NO_MEAN
        shown = self._document.loss and self._document.loss.kind == "linex"
        if self._hurried and not shown and self._tail_counts(mean):
            return Decision(None, math.nan, "This is worked out when you let go.")
        least = self._log_moment(mean)
        if least == math.inf:
            return infinite("the loss grows faster than the posterior's tail falls")
        return Decision(mean - least / self._asymmetry, least)

    def along(self, guesses: Floats) -> Floats:
        return self.best.expected_loss + linex(self._asymmetry * (guesses - (self.best.action or 0.0)))

    def _log_moment(self, mean: float) -> float:
        """log E[exp(c (mean - truth))], which is also the least expected loss."""
        c = self._asymmetry
        direct = float(np.log1p(self.posterior.expect(lambda truth: linex(c * (mean - truth)))))
        if max(c * (mean - end) for end in self.posterior.support) < _MILD_TILT:
            return direct
        if self._hurried and not self._tail_counts(mean):
            return direct
        tilted = self._log_evidence_of_tilt(mean)
        # Where they agree, the direct sum keeps more digits of a small result.
        return direct if abs(direct - tilted) < 1e-7 else tilted

    def _tail_counts(self, mean: float) -> bool:
        """Whether the weight gives mass to truths far from the posterior's bulk."""
        scale = spread(self.posterior)
        offsets = -math.copysign(scale, self._asymmetry) * _FAR
        heights = self.posterior.log_density(mean + offsets) - self._asymmetry * offsets
        return bool(heights.max() + math.log(scale) > -6)

    def _log_evidence_of_tilt(self, mean: float) -> float:
        """The weight exp(c (mean - truth)) taken as one more likelihood, whose evidence is the moment.

        Solving afresh finds the weighted mass however far out it lies, and tells if it is infinite.
        """
        from mapgui.compute.report import solve

        document = self._document
        formulas = {each.name: each.expression for each in document.derived}
        truth = formulas.get(self._name) or quote_name(self._name)
        tilt = Likelihood(
            "formula", args={"log_density": f"{self._asymmetry!r} * ({float(mean)!r} - ({truth}))"}
        )
        tilted = document.without_data().but(
            earlier=(*document.earlier, document.batch), likelihood=tilt, data=_ONE_ROW, group_priors={}
        )
        log_evidence = solve(tilted).solution.log_evidence
        return math.inf if log_evidence is None else log_evidence
