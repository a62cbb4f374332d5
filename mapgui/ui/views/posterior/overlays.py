"""What else belongs on the posterior's plot: pinned curves, the observations, a simulation's truth."""

from collections.abc import Callable, Iterator

import numpy as np

from mapgui.compute.distribution import Interval
from mapgui.compute.report import Report
from mapgui.compute.rug import data_on_axis
from mapgui.model.numbers import show
from mapgui.ui.plot.marks import Area, Line, Mark, Rug, Rule
from mapgui.ui.views.base import CURVE_DASHES

_MOST_IN_A_RUG = 150
_HISTOGRAM_HEIGHT = 0.12
_GHOST_OPACITY = 0.35


def ghosts(report: Report) -> list[Line]:
    """One curve of each pin carries its label."""
    return [
        Line(
            np.array(curve.x), np.array(curve.y), curve.role, pin.label if curve is pin.curves[-1] else "",
            CURVE_DASHES[curve.role], 1.6, _GHOST_OPACITY,
        )
        for pin in report.document.view.pins
        if pin.quantity == report.quantity.name
        for curve in pin.curves
        if len(curve.x) == len(curve.y)
    ]  # fmt: skip


def truth(report: Report) -> list[Rule]:
    simulation = report.document.simulation
    value = simulation.truth.get(report.quantity.name) if simulation else None
    return [] if value is None else [Rule(value, "accent", f"Truth {show(value)}")]


def observed(report: Report) -> Callable[[Interval, float], Iterator[Mark]]:
    """Marks for the stretch in sight and the plot's height: a rug, or a low histogram for many rows."""
    data = data_on_axis(report.document, report.quantity.name)

    def marks(shown: Interval, height: float) -> Iterator[Mark]:
        if data is None:
            return
        if len(values := data.within(shown)) <= _MOST_IN_A_RUG:
            yield Rug(values, "likelihood")
            return
        edges, weights = data.histogram(shown)
        tops = weights / (weights.max() or 1) * _HISTOGRAM_HEIGHT * height
        yield Area(np.repeat(edges, 2)[1:-1], np.repeat(tops, 2), "likelihood", "Observations", opacity=0.2)

    return marks
