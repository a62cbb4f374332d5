"""A mixture prior's components as rival hypotheses: each one's weight is multiplied by its evidence."""

import math
from dataclasses import dataclass

import numpy as np

from mapgui.compute.conjugate import prior_name
from mapgui.compute.distribution import Distribution
from mapgui.compute.questions.masses import log_sum
from mapgui.compute.report import Report, solve
from mapgui.compute.solution import DoesNotApplyError, Quantity
from mapgui.model.document import Document
from mapgui.model.numbers import show_from_log


@dataclass(frozen=True)
class Rival:
    """Weights and evidence are logs. The prior weight takes in any earlier data."""

    name: str
    log_prior: float
    log_evidence: float
    log_posterior: float
    # The unknown, had this component been the whole prior.
    alone: Quantity

    @property
    def prior(self) -> Distribution | None:
        return self.alone.prior if isinstance(self.alone.prior, Distribution) else None


def mixed_unknown(document: Document) -> int | None:
    """The unknown whose prior has several components: the chosen one, if both have."""
    mixed = [i for i, each in enumerate(document.unknowns) if sum(part.weight > 0 for part in each.prior) > 1]
    chosen = (index for index in mixed if document.unknowns[index].name == document.view.quantity)
    return next(chosen, mixed[0] if mixed else None)


def rivals(report: Report) -> list[Rival]:
    document, index = report.document.but(questions=(), derived=(), loss=None), mixed_unknown(report.document)
    if index is None:
        raise DoesNotApplyError("This prior has one component. Add another, and the data will weigh them.")
    report.require_posterior()
    if report.solution.log_evidence is None:
        raise DoesNotApplyError("The other unknown's prior is improper, so the components have no evidence.")
    unknown = document.unknowns[index]
    parts = [part for part in unknown.prior if part.weight]
    alone = [solve(document.with_unknown(index, prior=(part,)), draft=report.draft) for part in parts]
    before = np.log([part.weight for part in parts]) + [_log_earlier(each.document) for each in alone]
    evidence = np.array([_log_evidence(each) for each in alone])
    after = before + evidence
    before, after = before - log_sum(before), after - log_sum(after)
    return [
        Rival(
            _sentence_case(prior_name(each.document.unknowns[index])),
            float(before[row]),
            float(evidence[row]),
            float(after[row]),
            each.quantities[unknown.name],
        )
        for row, each in enumerate(alone)
    ]


def _sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def _log_evidence(report: Report) -> float:
    return -math.inf if report.solution.log_evidence is None else report.solution.log_evidence


def _log_earlier(document: Document) -> float:
    total = 0.0
    for index, batch in enumerate(document.earlier):
        fields = {name: getattr(batch, name) for name in batch.__struct_fields__}
        total += _log_evidence(solve(document.but(earlier=document.earlier[:index], draws="", **fields)))
    return total


def explanation(weighed: list[Rival]) -> str:
    best = max(weighed, key=lambda each: each.log_evidence)
    worst = min(weighed, key=lambda each: each.log_evidence)
    if worst.log_evidence == -math.inf:
        return f"The data cannot happen under “{worst.name}”, so its weight has gone to the rest."
    if (gap := best.log_evidence - worst.log_evidence) < 0.005:
        return "Every component makes the data equally likely, so the weights stay as they were."
    fate = "has all but vanished" if worst.log_posterior < math.log(0.01) else "loses weight"
    return (
        f"The data are {show_from_log(gap, 3)} times as likely under “{best.name}” as under “{worst.name}”, "
        f"which therefore {fate}."
    )
