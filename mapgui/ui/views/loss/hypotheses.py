"""A cost table's decisions, which are hypotheses and not numbers."""

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.losses.matrix import cheapest, expected_costs
from mapgui.compute.report import Report
from mapgui.compute.wording import chance
from mapgui.model.document import Loss
from mapgui.model.numbers import show
from mapgui.ui.panels import Cell
from mapgui.ui.plot.marks import Axis, Bars, Figure, Mark, Marker
from mapgui.ui.views.base import ESTIMATE_LOOKS
from mapgui.ui.views.loss.scores import BEST, Rows

_MOST_IN_SHEET = 6


class Decisions:
    def __init__(self, report: Report, loss: Loss) -> None:
        self._report, self._loss = report, loss
        unknown = report.document.unknowns[0]
        self._quantity = report.quantities[unknown.name]
        self._labels = [each.label for each in unknown.hypotheses]
        self._costs: Floats = expected_costs(loss, report.solution)
        self._best = cheapest(self._costs)
        self._map = self._quantity.posterior.maximum.label if self._quantity.posterior else None

    @property
    def figure(self) -> Figure:
        places, best = np.arange(len(self._labels), dtype=float), self._best
        marks: list[Mark] = [
            Bars(places, self._costs, 0.6, "muted", opacity=0.45),
            Bars(places[[best]], self._costs[[best]], 0.6, BEST),
            Marker(best, "Least cost", show(self._costs[best]), BEST, "star"),
        ]
        picks = {"map": self._map, "ml": self._quantity.ml.label if self._quantity.ml else None}
        marks += [
            Marker(self._labels.index(label), key.upper(), "", *ESTIMATE_LOOKS[key])
            for key in ("map", "ml")
            if (label := picks[key])
        ]
        return Figure(
            Axis("Expected cost of each decision", (-0.7, len(places) - 0.3), list(enumerate(self._labels))),
            marks,
            Axis(),
            f"Decide {self._labels[best]}, expected cost {show(self._costs[best], 6)}",
            zoom="none",
        )

    @property
    def rows(self) -> Rows:
        """The cheapest decisions, against the most probable truths."""
        weights, costs = self._report.solution.nodes().weights, np.array(self._loss.costs)
        decisions = np.sort(np.argsort(self._costs, kind="stable")[:_MOST_IN_SHEET])
        truths = np.sort(np.argsort(-weights, kind="stable")[:_MOST_IN_SHEET])
        posterior = [Cell(text, "posterior") for text in ("Probability", *map(chance, weights[truths]), "")]
        body = [
            [
                Cell(text, bold=row == self._best)
                for text in (
                    f"Decide {self._labels[row]}",
                    *map(show, costs[row, truths]),
                    show(self._costs[row]),
                )
            ]
            for row in decisions
        ]
        return Rows(
            ["If the truth is", *(self._labels[each] for each in truths), "Expected cost"], [posterior, *body]
        )

    @property
    def sentence(self) -> str:
        best = self._labels[self._best]
        verdict = (
            f"The least expected cost is to decide {best}, which is also the MAP."
            if best == self._map
            else f"The MAP is {self._map}, but with these costs it is cheaper to decide {best}."
        )
        return f"{verdict} Change the costs in the Errors view."
