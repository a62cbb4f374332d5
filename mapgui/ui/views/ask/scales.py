"""An unknown beside a derived quantity, and which estimates carry over from one to the other."""

from collections.abc import Iterator
from dataclasses import replace

from mapgui.compute.derived.carrying import Carrying, chosen_scale
from mapgui.compute.distribution import Interval
from mapgui.compute.report import Report
from mapgui.compute.wording import NAMES, Wording
from mapgui.ui.controller import Controller
from mapgui.ui.panels import Cell
from mapgui.ui.plot.marks import Figure, Line, Mark, Marker
from mapgui.ui.views.ask.asking import looking_at
from mapgui.ui.views.ask.page import Contents, Row
from mapgui.ui.views.base import ESTIMATE_LOOKS
from mapgui.ui.views.posterior import posterior_figure

_INVITATION = "Add another scale above, to see which estimates depend on the scale and which do not."


def scale_contents(report: Report, controller: Controller, *, draft: bool) -> Contents:
    """A `draft` has central intervals, whatever the sidebar says, since they cost far less."""
    report.require_posterior()
    if draft:
        report = looking_at(report, interval="central")
    document, index = report.document, chosen_scale(report.document)
    if index is None:
        wording = Wording(report.quantity, report.solution, document)
        return Contents([posterior_figure(report, wording, controller, 4)], _INVITATION)
    carrying = Carrying(report, document.derived[index])
    figures = [
        _plain(posterior_figure(looking_at(report, quantity=name), wording, controller, 4))
        for name, wording in ((carrying.sources[0], carrying.own[0]), (carrying.scale.name, carrying.new))
    ]
    return Contents(figures, carrying.sentence, rows=list(_rows(carrying)))


def _plain(figure: Figure) -> Figure:
    """Half a stage has no room for the mean's marker, or for the notes under the curves' names."""
    full = figure.marks
    assert callable(full)

    def marks(shown: Interval) -> list[Mark]:
        kept = (each for each in full(shown) if not (isinstance(each, Marker) and each.name == NAMES["mean"]))
        return [
            replace(each, label=each.label.partition("\n")[0]) if isinstance(each, Line) else each
            for each in kept
        ]

    return replace(figure, marks=marks, stroke=None)


def _rows(carrying: Carrying) -> Iterator[Row]:
    name, moves, new = carrying.scale.name, carrying.moves, carrying.new
    names = (Cell(NAMES[move.key], ESTIMATE_LOOKS[move.key][0], bold=True) for move in moves)
    own = carrying.own[0].region_text if len(carrying.own) == 1 else ""
    yield "", *names, new.region_title
    yield f"Of {', '.join(carrying.sources)}", *(move.own for move in moves), own
    yield f"That, as {name}", *(move.carried for move in moves), ""
    yield f"Of {name} itself", *(Cell(move.found, bold=move.moved) for move in moves), new.region_text
