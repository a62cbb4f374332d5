"""An unknown that is one of a list of hypotheses."""

import numpy as np

from mapgui.compute.discrete.atoms import AtomDistribution
from mapgui.compute.discrete.solution import (
    Candidates,
    DiscreteSolution,
    likelihoods,
    product,
    refuse_infinite,
)
from mapgui.model.checking.likelihood import arguments
from mapgui.model.document import Document
from mapgui.model.expression import Call, Expression, Name


def solve_listed(document: Document) -> DiscreteSolution:
    candidates = _candidates(document)
    earlier, present = likelihoods(document)
    log_earlier, log_present = earlier.relative(candidates.values), present.relative(candidates.values)
    refuse_infinite(np.maximum(log_earlier, log_present), candidates.name, candidates.at)
    with np.errstate(divide="ignore"):
        log_weights = np.log([each.weight for each in document.unknowns[0].hypotheses])
    prior, likelihood = candidates.curve(log_weights + log_earlier), candidates.curve(log_present)
    ml = likelihood.maximum if likelihood else None
    total = prior.log_total if isinstance(prior, AtomDistribution) else None
    return DiscreteSolution(
        candidates, likelihood, present.constant, ml, prior, product(prior, likelihood), total
    )


def _candidates(document: Document) -> Candidates:
    (unknown,), (name, *constants) = document.unknowns, document.parameter_names
    listed = unknown.hypotheses
    values = {name: np.array([each.value for each in listed], dtype=float)}
    values |= {key: np.array([each.constants[key] for each in listed], dtype=float) for key in constants}
    is_numeric = any(_calculates_with(each, name) for each in arguments(document.likelihood))
    return Candidates(name, values, [each.label for each in listed], is_numeric)


def _calculates_with(expression: Expression, name: str) -> bool:
    """A value that is only tested for equality, or never used, is a mere tag."""
    match expression:
        case Call("==" | "!=", _):
            return False
        case Call(_, operands):
            return any(_calculates_with(operand, name) for operand in operands)
    return expression == Name(name)
