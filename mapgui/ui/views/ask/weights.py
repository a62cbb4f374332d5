"""A mixture's components: where each one expected the unknown, and what the data made of its weight."""

import math
from collections.abc import Iterator

import numpy as np

from mapgui.compute.discrete import AtomCurve
from mapgui.compute.distribution import Curve, Interval
from mapgui.compute.framing import bulk, ceiling, frame, hull, trace
from mapgui.compute.questions.components import Rival, explanation, rivals
from mapgui.compute.report import Report
from mapgui.compute.wording import chance
from mapgui.model.numbers import show_from_log
from mapgui.ui.panels import Cell
from mapgui.ui.plot.marks import Axis, Bars, Figure, Heights, Line, Mark, Stem
from mapgui.ui.views.ask.page import Contents, Row
from mapgui.ui.views.posterior.atom_marks import Sight

_HEADROOM = 1.2
_MOST_ROWS = 6


def weight_contents(report: Report) -> Contents:
    weighed = rivals(report)
    return Contents(
        [_beliefs(report, weighed), _bars(weighed)], explanation(weighed), rows=list(_rows(weighed))
    )


def _weight(log_weight: float) -> str:
    return show_from_log(log_weight, 3) if log_weight < -14 else chance(math.exp(log_weight))


def _rows(weighed: list[Rival]) -> Iterator[Row]:
    title = "Component" if len(weighed) <= _MOST_ROWS else f"The {_MOST_ROWS} heaviest of {len(weighed)}"
    yield (
        title,
        Cell("Weight before", "prior"),
        Cell("× P(data)", "likelihood"),
        Cell("Weight after", "posterior"),
    )
    heaviest = sorted(range(len(weighed)), key=lambda index: -weighed[index].log_posterior)[:_MOST_ROWS]
    for index in sorted(heaviest):
        each = weighed[index]
        name = Cell(f"{index + 1}  {each.name}", bold=True)
        yield name, _weight(each.log_prior), show_from_log(each.log_evidence, 3), _weight(each.log_posterior)


def _beliefs(report: Report, weighed: list[Rival]) -> Figure:
    """A component gains weight as far as it overlaps the likelihood."""
    name = weighed[0].alone.name
    likelihood = report.quantities[name].likelihood
    curves = [curve for curve in (*(each.prior for each in weighed), likelihood) if curve]
    spans = [span for curve in curves if (span := bulk(curve))] or [(0.0, 1.0)]

    def marks(shown: Interval) -> Iterator[Mark]:
        tops = [0.0]
        for number, each in enumerate(weighed, 1):
            if not each.prior:
                continue
            label, weight = f"{number}  {each.name}", math.exp(each.log_prior)
            if not each.prior.has_density and each.prior.support[0] == each.prior.support[1]:
                yield Stem(each.prior.median, weight, "prior", label, "dashed")
                continue
            sight = _sight(each.prior, shown)
            x, y = (sight.x, sight.y) if sight else trace(each.prior, shown)
            tops.append(weight * ceiling(x, y))
            yield Line(x, weight * y, "prior", label, "dashed")
        top = max(tops) or 1.0
        if likelihood:
            sight = _sight(likelihood, shown)
            x, y = (
                (sight.x, sight.y * top / (sight.top(shown) or 1)) if sight else trace(likelihood, shown, top)
            )
            yield Line(x, y, "likelihood", "Likelihood\nnot to scale", "dotted")
        yield Heights(0.0, _HEADROOM * top)

    return Figure(
        Axis(
            report.document.title_of(name), frame(hull(*spans), (), hull(*(each.support for each in curves)))
        ),
        lambda shown: list(marks(shown)),
        description="Each component of the prior, and the likelihood",
        subject=(name, "weights"),
    )


def _sight(curve: Curve, shown: Interval) -> Sight | None:
    if curve.has_density:
        return None
    return Sight.of(curve.atoms_to_draw(shown) if isinstance(curve, AtomCurve) else curve.atoms, shown)


def _bars(weighed: list[Rival]) -> Figure:
    places = np.arange(1.0, len(weighed) + 1)
    before, after = np.exp([[each.log_prior, each.log_posterior] for each in weighed]).T
    return Figure(
        Axis("Component", (0.4, len(weighed) + 0.6), scale="whole"),
        [
            Bars(places - 0.17, before, 0.3, "prior", "Before", "dashed"),
            Bars(places + 0.17, after, 0.3, "posterior", "After"),
        ],
        Axis("Weight", (0.0, 1.08)),
        "Weights after the data: " + ", ".join(_weight(each.log_posterior) for each in weighed),
        subject="weights",
        zoom="none",
    )
