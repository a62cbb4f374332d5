"""The plot, the cards under it and the sentence."""

from collections.abc import Sequence
from dataclasses import dataclass

from mapgui.compute.commentary import sentence
from mapgui.compute.report import Report
from mapgui.compute.wording import Wording
from mapgui.ui.controller import Controller
from mapgui.ui.panels import Caption, Card, Cards
from mapgui.ui.plot.marks import Figure
from mapgui.ui.plot.widget import Plot
from mapgui.ui.views.base import View
from mapgui.ui.views.posterior.density import density_figure
from mapgui.ui.views.posterior.estimates import estimate_cards


def posterior_figure(report: Report, wording: Wording, controller: Controller, revealed: int) -> Figure:
    if report.document.unknowns[0].kind == "continuous":
        return density_figure(report, wording, controller, revealed)
    from mapgui.ui.views.posterior.bars import bars_figure

    return bars_figure(report, wording, controller, revealed)


@dataclass(frozen=True)
class _Shown:
    figure: Figure
    cards: Sequence[Card]
    sentence: str


class PosteriorView(View[_Shown]):
    # Prior, likelihood, posterior, estimates.
    stages = 4

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.plot = Plot(controller, "Prior, likelihood and posterior")
        self.cards = Cards()
        self.sentence = Caption()
        self.column.addWidget(self.plot, 1)
        self.column.addWidget(self.detail(self.cards))
        self.column.addWidget(self.detail(self.sentence))

    def prepare(self, report: Report, dragging: bool) -> _Shown:
        wording = Wording(report.quantity, report.solution, report.document)
        figure = posterior_figure(report, wording, self.controller, self.revealed)
        return _Shown(figure, estimate_cards(wording), sentence(wording))

    def present(self, prepared: _Shown) -> None:
        self.plot.show_figure(prepared.figure)
        self.cards.show_cards(prepared.cards)
        self.sentence.show_text(prepared.sentence)
