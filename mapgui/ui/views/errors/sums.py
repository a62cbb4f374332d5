"""The overall error worked out both ways, term by term."""

import math
from collections.abc import Sequence

import numpy as np

from mapgui.compute.errors import Term, terms_by_observation
from mapgui.compute.wording import chance
from mapgui.model.numbers import show
from mapgui.ui.panels import Cell
from mapgui.ui.views.errors.comparison import Comparison, Rows

_MOST_TERMS = 8


def _brief(probability: float) -> str:
    return show(probability, 2) if probability < 0.001 else chance(probability)


def _total(comparison: Comparison, value: float, columns: int) -> Sequence[str | Cell]:
    text = comparison.probability(value, overall=True) if comparison.space.draws else show(value, 4)
    return [Cell("Sum", bold=True), "1", *[""] * (columns - 3), Cell(text, "posterior", bold=True)]


def by_observation(comparison: Comparison) -> Rows:
    terms = terms_by_observation(comparison.experiment, comparison.chosen.rule, _MOST_TERMS)
    names = comparison.hypotheses
    body: list[list[str | Cell]] = [
        [
            _outcomes(comparison, term),
            chance(term.probability),
            "varies" if term.decision is None else Cell(names[term.decision], term.decision),
            _brief(term.error),
            _brief(term.product),
        ]
        for term in terms
    ]
    heading = ["x", "P(x)", "Decide", "P(error|x)", "Product"]
    return Rows(heading, [*body, _total(comparison, sum(term.product for term in terms), len(heading))])


def _outcomes(comparison: Comparison, term: Term) -> str:
    if not comparison.space.title:
        return "the rest" if term.decision is None else f"all giving {comparison.hypotheses[term.decision]}"
    low, high = term.between
    if comparison.space.whole:
        least, most = comparison.space.ends
        low, high = max(low + 0.5, least), min(high - 0.5, most)
    if low == high:
        return comparison.outcome(low)
    if math.isinf(low):
        return "any" if math.isinf(high) else f"up to {comparison.outcome(high)}"
    return f"{comparison.outcome(low)} " + (
        "and up" if math.isinf(high) else f"to {comparison.outcome(high)}"
    )


def by_hypothesis(comparison: Comparison) -> Rows:
    """Where there are too many, the smallest terms are gathered into one."""
    prior, given, names = comparison.experiment.prior, comparison.chosen.given, comparison.hypotheses
    products = prior * given
    count = len(names) if len(names) <= _MOST_TERMS else _MOST_TERMS - 1
    largest = np.sort(np.argsort(-products, kind="stable")[:count]).tolist()
    terms = [(Cell(names[index], index), prior[index], products[index], given[index]) for index in largest]
    if count < len(names):
        weight, product = np.delete(prior, largest).sum(), np.delete(products, largest).sum()
        terms.append((Cell(f"{len(names) - count} others"), weight, product, product / (weight or 1)))
    body: list[list[str | Cell]] = [
        [name, chance(weight), _brief(error), _brief(product)] for name, weight, product, error in terms
    ]
    heading = ["H", "P(H)", "P(error|H)", "Product"]
    return Rows(heading, [*body, _total(comparison, comparison.chosen.overall, len(heading))])
