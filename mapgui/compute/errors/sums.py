"""The overall error summed over observations: Σ p(x) · P(error | x)."""

from dataclasses import dataclass

import numpy as np

from mapgui.arrays import Floats, Indices
from mapgui.compute.distribution import Interval
from mapgui.compute.errors.experiment import Experiment
from mapgui.compute.errors.rules import Rule, Space
from mapgui.model.numbers import rounded


@dataclass(frozen=True)
class Term:
    """Of one outcome, or of all those between two edges."""

    between: Interval
    probability: float
    # None where it is not the same throughout.
    decision: int | None
    # The probability of these outcomes and a wrong decision.
    product: float

    @property
    def error(self) -> float:
        return self.product / self.probability


def terms_by_observation(experiment: Experiment, rule: Rule, most: int) -> list[Term]:
    """Outcomes are gathered into at most so many terms: neighbours or, with no axis, those decided alike."""
    space = experiment.space
    with np.errstate(all="ignore"):
        breaks = _breaks(space, rule, most)
        edges, masses = space.cells(np.union1d(rule.cuts, breaks))
        joint = experiment.prior[:, None] * masses
        probability, decisions = joint.sum(axis=0), rule.decide(edges[1:])
        wrong = np.arange(len(joint))[:, None] != decisions
        error = np.nan_to_num((joint * wrong).sum(axis=0) / probability)
    groups = breaks.searchsorted(edges[1:]) if space.title else np.minimum(decisions, most - 1)
    members = (np.flatnonzero(groups == group) for group in range(most))
    return [
        Term(
            (float(edges[cells[0]]), float(edges[cells[-1] + 1])),
            float(probability[cells].sum()),
            _only(decisions[cells][probability[cells] > 0]),
            float(probability[cells] @ error[cells]),
        )
        for cells in members
        if probability[cells].any()
    ]


def _only(decisions: Indices) -> int | None:
    return int(decisions[0]) if len(decisions) and (decisions == decisions[0]).all() else None


def _breaks(space: Space, rule: Rule, most: int) -> Floats:
    """The rule's own cuts if they are few, and round numbers between them."""
    low, high = space.bulk
    if space.whole and high - low < most:
        return np.arange(low + 0.5, high)
    cuts = rule.cuts[(rule.cuts > low) & (rule.cuts < high)]
    cuts = cuts if len(cuts) < most else cuts[:0]
    step = (high - low) / (most - len(cuts))
    even = low + step * np.arange(1, most - len(cuts))
    even = np.floor(even) + 0.5 if space.whole else np.array([rounded(each, 30 * step) for each in even])
    clear = (abs(even[:, None] - cuts) > step / 4).all(axis=1)
    return np.union1d(cuts, even[clear])
