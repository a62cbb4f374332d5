"""The prior predictive, the posterior predictive, and the prediction that takes the MAP for the truth."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from scipy import special

from mapgui.arrays import Floats
from mapgui.compute.distribution import Distribution
from mapgui.compute.predictions.mixture import Mixture, SharpMixture
from mapgui.compute.predictions.next_row import NextRow
from mapgui.compute.report import Report, solve
from mapgui.compute.solution import DoesNotApplyError, Nodes, Solution
from mapgui.model.document import Document
from mapgui.model.errors import ModelError

T = TypeVar("T")

_NEGLIGIBLE = 1e-10
# One panel of nodes integrates members whose centres span this many of their own spreads.
_SPREADS_IN_A_PANEL = 7
_MOST_PANELS = 40
_MOST_NODES, _MOST_DRAFT_NODES = 6000, 800
_EVEN_SCORES = np.linspace(-5, 5, 601)


@dataclass(frozen=True)
class Predictions(Generic[T]):
    posterior: T
    # None under an improper prior, or one that allows values at which the model has no meaning.
    prior: T | None
    # None where there is no single MAP.
    plug_in: T | None


def predictions(report: Report, row: NextRow) -> Predictions[Mixture]:
    with np.errstate(all="ignore"):
        return _all_three(
            report,
            lambda solution: _averaged(solution, row, report.draft),
            lambda nodes: _mixture(nodes, row),
        )


def outcome_predictions(report: Report) -> Predictions[Floats]:
    """For a table likelihood: the probability of each outcome."""
    table = np.array(report.document.likelihood.probabilities)

    def averaged(nodes: Nodes) -> Floats:
        return np.asarray(nodes.weights @ table)

    return _all_three(report, lambda solution: averaged(solution.nodes()), averaged)


def _all_three(
    report: Report, averaged: Callable[[Solution], T | None], at_nodes: Callable[[Nodes], T | None]
) -> Predictions[T]:
    report.require_posterior()
    posterior = averaged(report.solution)
    if posterior is None:
        raise DoesNotApplyError(
            "For such a row, the likelihood's arguments are out of range at values that are still plausible."
        )
    prior = None
    # A prior over endless integers may be too wide to sum, although the posterior is not.
    with suppress(ModelError):
        before = solve(report.document.without_data(), draft=report.draft).solution
        prior = None if before.problem else averaged(before)
    best = _at_the_map(report.document, report.solution)
    return Predictions(posterior, prior, at_nodes(best) if best else None)


def _at_the_map(document: Document, solution: Solution) -> Nodes | None:
    if document.unknowns[0].kind == "listed":
        nodes = solution.nodes()
        return Nodes(nodes.values, np.eye(1, len(nodes.weights), int(nodes.weights.argmax()))[0])
    maxima = [each.posterior.maximum for each in solution.quantities.values() if each.posterior]
    values = getattr(solution, "joint_map", None) or dict(
        zip(solution.quantities, (each.value for each in maxima), strict=True)
    )
    if None in values.values() or any(each.kind in ("tied", "plateau") for each in maxima):
        return None
    return Nodes({name: np.array([value]) for name, value in values.items()}, np.ones(1))


def _mixture(nodes: Nodes, row: NextRow, kind: type[Mixture] = Mixture) -> Mixture | None:
    args = row.args(nodes.values, len(nodes.weights))
    kept = row.family.valid(*args) & (nodes.weights > _NEGLIGIBLE)
    total = nodes.weights[kept].sum()
    return (
        kind(
            row.family, tuple(each[kept] if each.ndim else each for each in args), nodes.weights[kept] / total
        )
        if total > 1 - 1e-3
        else None
    )


def _averaged(solution: Solution, row: NextRow, draft: bool) -> Mixture | None:
    (name, quantity), *second = solution.quantities.items()
    distribution = quantity.posterior
    assert distribution
    if distribution.has_density and not second:
        return _over_one_unknown(name, distribution, row)
    mixture = _mixture(_thinned(solution.nodes(), _MOST_DRAFT_NODES if draft else _MOST_NODES), row)
    if mixture is None or not second:
        return mixture
    centre, spread = _centres_and_spreads(mixture)
    first, third = np.quantile(centre, [0.25, 0.75], weights=mixture.weights, method="inverted_cdf")
    typical = np.quantile(spread, 0.5, weights=mixture.weights, method="inverted_cdf")
    return (
        SharpMixture(mixture.family, mixture.args, mixture.weights)
        if third - first > 6 * typical
        else mixture
    )


def _over_one_unknown(name: str, distribution: Distribution, row: NextRow) -> Mixture | None:
    """Nodes that are close enough for their members to overlap, if a frame can afford them."""
    at = np.unique(distribution.quantile(special.ndtr(_EVEN_SCORES)))
    args = row.args({name: at}, len(at))
    centre, spread = _centres_and_spreads(Mixture(row.family, args, np.ones(len(at))))
    steps = np.nan_to_num(np.abs(np.diff(centre)) / np.maximum(spread[1:], spread[:-1]), posinf=0)
    travelled = np.append(0, steps.cumsum())
    if travelled[-1] > _MOST_PANELS * _SPREADS_IN_A_PANEL:
        weights = np.exp(-(_EVEN_SCORES**2) / 2)
        nodes = Nodes({name: distribution.quantile(special.ndtr(_EVEN_SCORES))}, weights / weights.sum())
        return _mixture(nodes, row, SharpMixture)
    breaks = np.interp(np.arange(_SPREADS_IN_A_PANEL, travelled[-1], _SPREADS_IN_A_PANEL), travelled, at)
    if row.family.ends and not row.family.discrete:
        breaks = np.append(breaks, at[:: len(at) // 10 + 1])
    points, weights = distribution.nodes(breaks.tolist())
    return _mixture(Nodes({name: points}, weights), row)


def _centres_and_spreads(mixture: Mixture) -> tuple[Floats, Floats]:
    if mixture.family.discrete:
        mean, sd = mixture.family.moments(*mixture.args)
        return np.broadcast_to(mean, mixture.weights.shape), np.broadcast_to(sd, mixture.weights.shape)
    low, centre, high = mixture.family.quantile(np.array([[0.3], [0.5], [0.7]]), *mixture.args)
    return centre, high - low


def _thinned(nodes: Nodes, most: int) -> Nodes:
    """Heavy nodes keep their own weights; light ones stand in for their neighbours."""
    if len(nodes.weights) <= most:
        return nodes
    heavy = nodes.weights >= 0.5 / most
    light = np.where(heavy, 0, nodes.weights).cumsum()
    count = max(most - int(heavy.sum()), most // 2)
    picked = np.minimum(light.searchsorted((np.arange(count) + 0.5) / count * light[-1]), len(light) - 1)
    weights = (
        np.where(heavy, nodes.weights, 0) + np.bincount(picked, minlength=len(light)) * light[-1] / count
    )
    return Nodes({name: values[weights > 0] for name, values in nodes.values.items()}, weights[weights > 0])
