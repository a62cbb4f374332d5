"""The prior predictive, the posterior predictive, and the prediction that takes the MAP for the truth."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from scipy import special

from mapgui.arrays import Floats, Indices
from mapgui.compute.distribution import Curve, Distribution
from mapgui.compute.inverting import even_rule
from mapgui.compute.predictions.mixture import Mixture, PartlySharpMixture, SharpMixture, among
from mapgui.compute.predictions.next_row import NextRow
from mapgui.compute.report import Report, solve
from mapgui.compute.solution import DoesNotApplyError, Nodes, Solution
from mapgui.model.document import Document

T = TypeVar("T")

_NEGLIGIBLE, _SLIGHT = 1e-10, 1e-8
# One panel of nodes integrates members whose centres span this many of their own spreads.
_SPREADS_IN_A_PANEL = 12
# Its middle nodes are then this many spreads apart.
_WIDEST_STEP = 0.8
# In spreads: how far the centres may range before members are taken as sharp, and a cell of a draft.
_LONGEST, _LONGEST_DRAFT, _CELL = 600, 150, 2
_MOST_NODES, _MOST_DRAFT_NODES = 6000, 800
_BETWEEN_CLIFFS = special.ndtr(np.linspace(-3, 3, 7))


@dataclass(frozen=True)
class Predictions(Generic[T]):
    posterior: T
    # None under an improper prior, or one that allows values at which the model has no meaning.
    prior: T | None
    # None where there is no single MAP.
    plug_in: T | None


def predictions(report: Report, row: NextRow, *, draft: bool = False) -> Predictions[Mixture]:
    report.require_posterior()
    (name, quantity), *second = report.solution.quantities.items()
    most = _MOST_DRAFT_NODES if draft else _MOST_NODES

    def alone(curve: Curve | None) -> Mixture | None:
        if not isinstance(curve, Distribution):
            return None
        if curve.has_density:
            return _over_density(name, curve, row, draft)
        at, weights = curve.nodes()
        return _mixture(_thinned(Nodes({name: at}, weights), most), row)

    with np.errstate(all="ignore"):
        if report.document.unknowns[0].kind == "listed":
            averaged = _after_and_before(report, lambda nodes: _mixture(nodes, row))
        elif second:
            averaged = _after_and_before(report, lambda nodes: _over_two(_thinned(nodes, most), row))
        else:
            averaged = alone(quantity.posterior), alone(quantity.prior)
        best = _at_the_map(report.document, report.solution)
        found = (*averaged, _mixture(best, row) if best else None)
    posterior, prior, plug_in = (each.roughly() if each and draft else each for each in found)
    if posterior is None:
        raise DoesNotApplyError(
            "For such a row, the likelihood's arguments are out of range at values that are still plausible."
        )
    return Predictions(posterior, prior, plug_in)


def outcome_predictions(report: Report) -> Predictions[Floats]:
    """For a table likelihood: the probability of each outcome."""
    table = np.array(report.document.likelihood.probabilities)

    def averaged(nodes: Nodes) -> Floats:
        return np.asarray(nodes.weights @ table)

    best = _at_the_map(report.document, report.solution)
    return Predictions(*_after_and_before(report, averaged), averaged(best) if best else None)


def _after_and_before(report: Report, averaged: Callable[[Nodes], T]) -> tuple[T, T | None]:
    before = solve(report.document.without_data(), draft=report.draft).solution
    return averaged(report.solution.nodes()), None if before.problem else averaged(before.nodes())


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
    return kind(row.family, args, nodes.weights).only(kept, nodes.weights / total) if total > 0.999 else None


def _over_two(nodes: Nodes, row: NextRow) -> Mixture | None:
    if (mixture := _mixture(nodes, row)) is None:
        return None
    centre, spread = mixture.centres_and_spreads
    first, third = among(centre, np.array([0.25, 0.75]), mixture.weights)
    is_sharp = third - first > (6 if row.family.discrete else 12) * among(
        spread, np.array(0.5), mixture.weights
    )
    return SharpMixture(mixture.family, mixture.args, mixture.weights) if is_sharp else mixture


def _over_density(name: str, distribution: Distribution, row: NextRow, draft: bool) -> Mixture | None:
    """Nodes that are close enough for their members to overlap, if a frame can afford them."""
    points, weights = distribution.nodes()
    at, steps, widenings = _survey(name, points, weights, row)
    travelled = steps.cumsum()
    if travelled[-1] > (_LONGEST_DRAFT if draft else _LONGEST):
        at, weights = even_rule(distribution, np.linspace(-5, 5, 150 if draft else 1000))
        # An atom is split in two, which then overlap.
        copies = 1 + np.isin(at, distribution.atoms.at)
        nodes = Nodes({name: at.repeat(copies)}, (weights / copies).repeat(copies))
        return _mixture(nodes, row, PartlySharpMixture)
    breaks, has_cliffs = [], row.family.ends and not row.family.discrete
    if (steps > _WIDEST_STEP).any():
        breaks += np.interp(np.arange(0, travelled[-1], _SPREADS_IN_A_PANEL), travelled, at).tolist()
    if has_cliffs:
        breaks += among(points, _BETWEEN_CLIFFS, weights).tolist()
    if breaks:
        points, weights = distribution.nodes(breaks)
    if draft and not has_cliffs:
        cells = np.interp(points, at, travelled / _CELL + 2 * widenings.cumsum())
        points, weights = _two_in_each(cells.astype(int), points, weights)
    return _mixture(Nodes({name: points}, weights), row)


def _survey(name: str, points: Floats, weights: Floats, row: NextRow) -> tuple[Floats, Floats, Floats]:
    """The points that matter, ascending; how far the centre and the log spread move up to each."""
    order = points.argsort()
    order = order[weights[order] > _SLIGHT]
    members = Mixture(row.family, row.args({name: points[order]}, len(order)), weights[order])
    # No nodes are needed in an empty valley.
    is_valley = np.minimum(members.weights[1:], members.weights[:-1]) < 1e3 * _SLIGHT
    steps = members.steps.clip(0, np.where(is_valley & (np.diff(order) != 1), _CELL, np.inf))
    widenings = np.nan_to_num(abs(np.diff(np.log(members.centres_and_spreads[1]))), posinf=0)
    return points[order], np.append(0, steps), np.append(0, widenings)


def _two_in_each(cells: Indices, points: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Gauss's rule for each cell: two points that keep its weight, mean, variance and skew."""
    totals = np.bincount(cells, weights)
    means = np.bincount(cells, weights * points) / totals
    offsets = points - means[cells]
    variances, thirds = (np.bincount(cells, weights * offsets**power) / totals for power in (2, 3))
    leans = np.where(variances > 0, thirds / variances / 2, 0)
    reaches, sides = np.sqrt(leans**2 + variances), np.array([[-1], [1]])
    shares = (1 - sides * np.where(reaches > 0, leans / reaches, 0)) / 2
    found = np.clip(means + leans + sides * reaches, points.min(), points.max())
    return found[:, totals > 0].ravel(), (shares * totals)[:, totals > 0].ravel()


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
