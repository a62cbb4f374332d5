"""The probability of a wrong decision: given the data, given each truth, and overall."""

import numpy as np

from mapgui.arrays import Floats, Numbers
from mapgui.compute.discrete import DiscreteSolution
from mapgui.compute.distribution import Distribution
from mapgui.compute.errors.experiment import Experiment, Performance, RuleName
from mapgui.compute.errors.rules import Rule
from mapgui.compute.errors.sums import Term, terms_by_observation
from mapgui.compute.solution import DoesNotApplyError, Solution
from mapgui.compute.summary import Json
from mapgui.model.document import Document

__all__ = [
    "Experiment", "Performance", "Rule", "RuleName", "Term", "chance_of_missing", "conditional_error",
    "error_section", "terms_by_observation",
]  # fmt: skip


def conditional_error(posterior: Distribution) -> float:
    """1 - P(MAP | data). The others are added up, since a difference from 1 would lose a small error."""
    if posterior.has_density or posterior.heaviest < 0.5:
        return 1 - posterior.heaviest
    probability = posterior.atoms.probability
    best = int(probability.argmax())
    return float(probability[:best].sum() + probability[best + 1 :].sum())


def chance_of_missing(posterior: Distribution, guess: float, tolerance: Numbers) -> Floats:
    """P(|truth - guess| > tolerance). An atom just at that distance is no miss, however it was rounded."""
    reach = tolerance + 4 * np.spacing(abs(guess) + tolerance)
    return np.clip(posterior.cdf(guess - reach) + (1 - posterior.cdf(guess + reach)), 0, 1)


def error_section(document: Document, solution: Solution) -> dict[str, Json]:
    """The report's `error`, for a listed or an integer unknown."""
    assert isinstance(solution, DiscreteSolution)
    section: dict[str, Json] = {"conditional": solution.posterior and conditional_error(solution.posterior)}
    if not solution.candidates.labels:
        return section
    try:
        experiment = Experiment.of(document, solution)
        rules = {name: _entry(experiment, each) for name, each in experiment.performances().items()}
    except DoesNotApplyError as reason:
        return section | {"why_no_rules": str(reason)}
    method = "simulated" if experiment.space.draws else "exact"
    return section | {"sample_size": experiment.design.size, "method": method, "rules": rules}


def _entry(experiment: Experiment, performance: Performance) -> dict[str, Json]:
    one_continuous = experiment.design.size == 1 and not experiment.space.whole
    entry = {
        "overall": performance.overall,
        "given": performance.given.tolist(),
        "expected_cost": performance.expected_cost,
        "thresholds": performance.rule.cuts.tolist() if one_continuous else None,
        "standard_error": performance.standard_error,
    }
    return {key: value for key, value in entry.items() if value is not None}
