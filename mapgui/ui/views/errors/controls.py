"""The view's inputs: the sample size, and the cost of each decision under each truth."""

from functools import partial

from mapgui.families.domain import POSITIVE_COUNT
from mapgui.model.document import Document, Loss, replaced
from mapgui.model.errors import require
from mapgui.model.hypotheses import with_hypothesis
from mapgui.model.knobs import Knob, make_knob
from mapgui.model.numbers import read_number, show
from mapgui.ui.editors.grid import Grid, GridColumn
from mapgui.ui.editors.panel import Panel

MAX_SAMPLE_SIZE = 10**12


def with_sample_size(document: Document, size: float | None) -> Document:
    if size is not None:
        rule = f"be a whole number from 1 to {MAX_SAMPLE_SIZE:,}"
        require(
            1 <= size <= MAX_SAMPLE_SIZE and size == round(size), "The sample size", rule, size, "sample_size"
        )
    return document.but(sample_size=None if size is None else round(size))


def sample_size_knobs(document: Document) -> list[Knob]:
    """A slider, once the document has a sample size of its own."""
    if not (document.sample_size and document.unknowns[0].hypotheses):
        return []
    return [
        make_knob(
            "sample_size", "Sample size", "data", document.sample_size, with_sample_size, POSITIVE_COUNT
        )
    ]


def costs_of(document: Document) -> tuple[tuple[float, ...], ...]:
    """Until the user gives others, every error costs 1."""
    rows = range(len(document.unknowns[0].hypotheses))
    given = document.loss.costs if document.loss else None
    fits = given and all(len(each) == len(rows) for each in (given, *given))
    return given if given and fits else tuple(tuple(float(row != column) for column in rows) for row in rows)


def _with_cost(truth: int, document: Document, text: str, decision: int) -> Document:
    costs = costs_of(document)
    costs = replaced(costs, decision, replaced(costs[decision], truth, read_number(text)))
    return document.but(loss=Loss("matrix", costs=costs))


def _cost_column(truth: int, label: str) -> GridColumn:
    return GridColumn(
        f"Cost if {label}",
        lambda decision: f"loss/costs/{decision}/{truth}",
        lambda document, decision: show(costs_of(document)[decision][truth], 12),
        partial(_with_cost, truth),
    )


class CostEditor(Panel):
    def watched(self, document: Document) -> object:
        return self.shape(document), document.loss

    def shape(self, document: Document) -> object:
        return [each.label for each in document.unknowns[0].hypotheses]

    def build(self, document: Document) -> None:
        listed = document.unknowns[0].hypotheses
        decisions = GridColumn(
            "Decide",
            lambda row: f"unknowns/0/hypotheses/{row}/label",
            lambda document, row: document.unknowns[0].hypotheses[row].label,
            lambda document, text, row: with_hypothesis(document, row, label=text.strip()),
        )
        columns = [decisions, *(_cost_column(truth, each.label) for truth, each in enumerate(listed))]
        grid = self.add(Grid(self.controller, "Costs", columns, len(listed)))
        self.on_refresh(grid.show_document)
        self.on_error(grid.mark)
