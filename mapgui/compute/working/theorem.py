"""Bayes' theorem at one value of the unknowns, for any model."""

from dataclasses import dataclass

import numpy as np

from mapgui.compute.discrete import DiscreteSolution
from mapgui.compute.distribution import Curve
from mapgui.compute.joint import JointSolution
from mapgui.compute.likelihood import log_likelihood
from mapgui.compute.report import Report
from mapgui.compute.wording import Wording
from mapgui.compute.working.notation import Fraction, Line, Term
from mapgui.model.numbers import show, show_from_log


@dataclass(frozen=True)
class _Point:
    description: str
    log_prior: float
    log_likelihood: float
    log_posterior: float


def theorem(report: Report) -> list[Line]:
    report.require_posterior()
    document, log_evidence = report.document, report.solution.log_evidence
    names = ", ".join(unknown.name for unknown in document.unknowns)
    discrete = document.unknowns[0].kind != "continuous"
    letter = "P" if discrete else "f"
    prior, likelihood = Term(f"{letter}({names})", "prior"), Term(f"P(data | {names})", "likelihood")
    posterior = Term(f"{letter}({names} | data)", "posterior")
    steps = " ".join(f"d{unknown.name}" for unknown in document.unknowns)
    total = (
        ("Σ ", likelihood, " × ", prior)
        if discrete
        else ("∫" * len(document.unknowns), " ", likelihood, " × ", prior, f" {steps}")
    )
    return [
        Line(
            "Bayes' theorem",
            (posterior, " = ", Fraction((likelihood, " × ", prior), ("P(data)",))),
            "Posterior is likelihood times prior, divided by the evidence.",
        ),
        *_with_numbers(_point(report), log_evidence),
        Line(
            "The evidence",
            ("P(data) = ", *total, *(() if log_evidence is None else (" = ", show_from_log(log_evidence)))),
            "An improper prior has no scale, so the evidence has no value. The posterior still does."
            if log_evidence is None
            else "It is one number, whatever the unknown: it sets the curve's height, and moves no peak.",
        ),
        Line(
            "So the MAP",
            ("maximises ", likelihood, " × ", prior),
            "The evidence can be ignored. ML ignores the prior too.",
        ),
    ]


def _with_numbers(point: _Point | None, log_evidence: float | None) -> list[Line]:
    if point is None or not np.isfinite([point.log_prior, point.log_likelihood, point.log_posterior]).all():
        return []
    posterior = Term(show_from_log(point.log_posterior), "posterior")
    likelihood = Term(show_from_log(point.log_likelihood), "likelihood")
    if log_evidence is None:
        return [
            Line(
                point.description,
                (posterior, " = ", likelihood, " × ", Term("the prior", "prior"), " × a constant"),
            )
        ]
    product = (likelihood, " × ", Term(show_from_log(point.log_prior), "prior"))
    return [Line(point.description, (posterior, " = ", Fraction(product, (show_from_log(log_evidence),))))]


def _point(report: Report) -> _Point | None:
    """At the MAP or, where the density there is no finite number, the median."""
    solution, document = report.solution, report.document
    if isinstance(solution, JointSolution):
        return _joint_point(solution)
    quantity = next(iter(solution.quantities.values()))
    prior, posterior = quantity.prior, quantity.posterior
    assert prior and posterior
    best = posterior.maximum
    if isinstance(solution, DiscreteSolution):
        assert solution.prior and solution.likelihood and solution.posterior
        rows = solution.posterior.at.searchsorted([best.value or 0.0])
        rows = np.array([solution.posterior.labels.index(best.label)]) if best.label else rows
        log_prior, log_likelihood_there, log_posterior = (
            float(each.log_heights_of(rows)[0])
            for each in (solution.prior, solution.likelihood, solution.posterior)
        )
        return _Point(
            f"At {best.label or f'{quantity.name} = {show(best.value or 0.0, 15)}'}",
            log_prior - getattr(solution.prior, "log_total", 0.0),
            log_likelihood_there + solution.log_constant,
            log_posterior - solution.posterior.log_total,
        )
    at = posterior.median if best.value is None or best.kind in ("unbounded", "tied") else best.value
    number = Wording(quantity, solution, document).number(at)
    log_data = log_likelihood((document.batch,), (quantity.name,))({quantity.name: np.array([at])})[0]
    return _Point(
        f"At {quantity.name} = {number}", _log_height(prior, at), log_data, _log_height(posterior, at)
    )


def _log_height(curve: Curve, at: float) -> float:
    """The probability of a point mass there, or else the density."""
    mass = curve.atoms.probability[curve.atoms.at == at].sum()
    return float(np.log(mass) if mass else curve.log_density(np.array([at]))[0])


def _joint_point(solution: JointSolution) -> _Point | None:
    if None in solution.joint_map.values():
        return None
    values = {name: np.array([value], dtype=float) for name, value in solution.joint_map.items()}
    logs = (solution.log_prior(values), solution.log_likelihood(values), solution.log_posterior(values))
    return _Point("At the joint MAP", *(float(each[0]) for each in logs))
