"""The overall error summed over observations: Σ p(x) · P(error | x)."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mapgui.arrays import Floats, Indices
from mapgui.compute.distribution import Interval
from mapgui.compute.errors.experiment import Experiment
from mapgui.compute.errors.rules import Rule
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
        return self.product / self.probability if self.probability else 0.0


def terms_by_observation(experiment: Experiment, rule: Rule, most: int) -> list[Term]:
    """Neighbouring outcomes are gathered, where need be, into at most so many terms."""
    with np.errstate(all="ignore"):
        edges, masses = experiment.space.cells(rule)
        breaks = _breaks(experiment, rule, most)
        if not experiment.space.whole and not np.isin(breaks, edges).all():
            edges, masses = experiment.space.cells(Rule(np.union1d(rule.cuts, breaks), rule.choices))
        joint = experiment.prior[:, None] * masses
        probability = joint.sum(axis=0)
        decisions = rule.decide(edges[1:])
        wrong = np.arange(len(joint))[:, None] != decisions
        error = np.nan_to_num((joint / probability).sum(axis=0, where=wrong))
    places = np.unique([0, *edges.searchsorted(breaks), len(probability)])
    return [
        Term(
            (float(edges[first]), float(edges[stop])),
            float(probability[first:stop].sum()),
            _only(decisions[first:stop][probability[first:stop] > 0]),
            float(probability[first:stop] @ error[first:stop]),
        )
        for first, stop in pairwise(places.tolist())
    ]


def _only(decisions: Indices) -> int | None:
    return int(decisions[0]) if len(decisions) and (decisions == decisions[0]).all() else None


def _breaks(experiment: Experiment, rule: Rule, most: int) -> Floats:
    """The rule's own cuts if they are few, and round numbers between them."""
    space = experiment.space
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
