"""The estimates as one number of the prior, or the prior's whole weight, runs through a range."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.continuous import Outline, tabulate
from mapgui.compute.discrete import AtomDistribution, DiscreteSolution
from mapgui.compute.distribution import Distribution, Interval
from mapgui.compute.report import Report, solve
from mapgui.compute.solution import Quantity
from mapgui.compute.wording import Key, region_of, values_of
from mapgui.model.document import Document, fingerprint
from mapgui.model.errors import ModelError
from mapgui.model.knobs import Knob, Ladder, prior_knobs
from mapgui.progress import checkpoint

WEIGHT = "weight"
_STEPS = 41
_MOST_WEIGHT = 4.0


@dataclass(frozen=True)
class Point:
    at: float
    estimates: Mapping[Key, float | None]
    interval: Interval


@dataclass(frozen=True)
class Sweep:
    title: str
    now: float
    values: Floats
    logarithmic: bool
    # Of everything that the points depend on.
    key: bytes
    answer: Callable[[float], tuple[Quantity, Distribution | None]]
    document: Document

    def points(self) -> Iterator[list[Point]]:
        """Ever more of them. A value that has no posterior leaves a gap."""
        found: list[Point] = []
        for value in self.values.tolist():
            checkpoint()
            point = Point(value, {}, (math.nan, math.nan))
            with suppress(ModelError):
                quantity, posterior = self.answer(value)
                if posterior:
                    region = region_of(posterior, self.document)
                    point = Point(value, values_of(quantity, posterior), (region[0][0], region[-1][1]))
            found = [*found, point]
            yield found


def sweep_choices(report: Report) -> dict[str, str]:
    """Titles, by key."""
    document, prior = report.document, report.quantity.prior
    choices = {knob.field: f"Prior {knob.label}" for knob in prior_knobs(document)}
    # A power of a point mass and a power of a density cannot be compared.
    powered = prior and not (prior.has_density and len(prior.atoms.at))
    if powered and [report.quantity.name] == [unknown.name for unknown in document.unknowns]:
        choices[WEIGHT] = "The prior's weight"
    return choices


def sweep(report: Report, key: str) -> Sweep:
    document = report.document
    seen = (
        document.batch,
        document.earlier,
        document.derived,
        document.level,
        document.view.interval,
        report.quantity.name,
        key,
    )
    if key == WEIGHT:
        title = "the prior's weight: 0 is a flat prior, 1 this one, 2 this one counted twice"
        values = np.linspace(0, _MOST_WEIGHT, _STEPS)
        return Sweep(
            title, 1.0, values, False, fingerprint(seen, document.unknowns),
            lambda weight: (report.quantity, _reweighted(report, weight)), document,
        )  # fmt: skip
    knob = next(knob for knob in prior_knobs(document) if knob.field == key)
    stops = np.array(Ladder.of(knob).stops)
    values = stops[np.unique(np.linspace(0, len(stops) - 1, _STEPS).round().astype(int))]

    def answer(value: float) -> tuple[Quantity, Distribution | None]:
        quantity = solve(knob.write(document, value)).quantity
        return quantity, quantity.posterior

    others = [each.value for each in prior_knobs(document) if each.field != key]
    identity = fingerprint(seen, values.tolist(), others, _without(knob, document, values))
    return Sweep(f"prior {knob.label}", knob.value, values, knob.span is None, identity, answer, document)


def _without(knob: Knob, document: Document, values: Floats) -> object:
    """The unknowns with the swept number fixed, so that dragging that number needs no new sweep."""
    with suppress(ModelError):
        return knob.write(document, float(values[len(values) // 2])).unknowns
    return document.unknowns


def _reweighted(report: Report, weight: float) -> Distribution | None:
    """Likelihood × prior^weight. What the prior rules out stays ruled out."""

    def powered(log_prior: Floats) -> Floats:
        return np.where(log_prior > -np.inf, weight * log_prior if weight else 0.0, -np.inf)

    solution, quantity = report.solution, report.quantity
    prior, likelihood, posterior = quantity.prior, quantity.likelihood, report.posterior
    assert prior and likelihood
    if isinstance(solution, DiscreteSolution) and solution.prior and solution.likelihood:
        return AtomDistribution(
            solution.prior.at, powered(solution.prior.log_heights) + solution.likelihood.log_heights
        )
    found = tabulate(
        Outline(
            lambda x: powered(prior.log_density(x)) + likelihood.log_density(x),
            posterior.support,
            hints=np.concatenate([curve.landmarks for curve in (prior, likelihood, posterior)]),
        )
    )
    return found if isinstance(found, Distribution) else None
