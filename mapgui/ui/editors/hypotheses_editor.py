"""Listed hypotheses in a table, and the table of their outcomes' probabilities."""

import math
import re
from collections.abc import Callable, Sequence

from mapgui.model.document import Document, Hypothesis
from mapgui.model.errors import ModelError
from mapgui.model.hypotheses import (
    constant_names,
    outcome_table,
    with_added_hypothesis,
    with_added_outcome,
    with_constants,
    with_hypothesis,
    with_outcome_renamed,
    with_probability,
    without_hypothesis,
    without_outcome,
)
from mapgui.model.knobs.prior import hypothesis_knobs
from mapgui.model.numbers import read_number, show
from mapgui.model.presets import recognise
from mapgui.ui.editors.grid import Grid, GridColumn
from mapgui.ui.editors.knob_list import KnobList
from mapgui.ui.editors.panel import Panel

_PATH = "unknowns/0/hypotheses"


class HypothesesEditor(Panel):
    def shape(self, document: Document) -> object:
        return document.likelihood.family == "table", recognise(document).preset is None

    def build(self, document: Document) -> None:
        self.add(KnobList(self.controller, lambda document: hypothesis_knobs(document, 0)))
        self.add(_Hypotheses(self.controller))
        if document.likelihood.family == "table":
            self.add_hint(lambda _: "The chance of each outcome, if the truth is:")
            self.add(_Outcomes(self.controller))
        elif recognise(document).preset is None or constant_names(document):
            field = self.text_field(
                "Further constants", "", lambda d: " ".join(constant_names(d)), _with_constants
            )
            field.setPlaceholderText("names, such as sd")
            self.add_row("Constants", field)


def _with_constants(document: Document, text: str) -> Document:
    return with_constants(document, re.findall(r"[^\s,;]+", text))


class _Table(Panel):
    def add_grid(self, name: str, columns: Sequence[GridColumn], rows: int) -> Grid:
        grid = self.add(Grid(self.controller, name, columns, rows))
        self.on_refresh(grid.show_document)
        self.on_error(grid.mark)
        return grid

    def add_buttons(
        self,
        what: str,
        grid: Grid,
        add: Callable[[Document], Document],
        remove: Callable[[Document, int], Document],
    ) -> None:
        self.add_row(
            self.action(f"Add {what}", add),
            self.action(f"Remove {what}", lambda d: remove(d, grid.chosen_row())),
        )


class _Hypotheses(_Table):
    def shape(self, document: Document) -> object:
        unknown = document.unknowns[0]
        return unknown.name, len(unknown.hypotheses), constant_names(document)

    def build(self, document: Document) -> None:
        label = GridColumn(
            "Hypothesis",
            lambda row: f"{_PATH}/{row}/label",
            lambda d, row: _hypothesis(d, row).label,
            lambda d, text, row: with_hypothesis(d, row, label=text.strip()),
        )
        weight = [] if hypothesis_knobs(document, 0) else [_number_column("Weight", "weight")]
        value = _number_column(document.unknowns[0].name, "value")
        columns = [label, *weight, value, *map(_constant_column, constant_names(document))]
        grid = self.add_grid("Hypotheses", columns, len(document.unknowns[0].hypotheses))
        self.add_buttons("hypothesis", grid, with_added_hypothesis, without_hypothesis)


class _Outcomes(_Table):
    def shape(self, document: Document) -> object:
        return [each.label for each in document.unknowns[0].hypotheses], len(document.likelihood.outcomes)

    def build(self, document: Document) -> None:
        names = GridColumn(
            "Outcome",
            lambda row: f"likelihood/outcomes/{row}",
            lambda d, row: each if isinstance(each := d.likelihood.outcomes[row], str) else show(each, 12),
            lambda d, text, row: with_outcome_renamed(d, row, text),
        )
        chances = (
            _chance_column(index, each.label) for index, each in enumerate(document.unknowns[0].hypotheses)
        )
        grid = self.add_grid("Outcome probabilities", [names, *chances], len(document.likelihood.outcomes))
        self.add_buttons("outcome", grid, with_added_outcome, without_outcome)


def _hypothesis(document: Document, row: int) -> Hypothesis:
    return document.unknowns[0].hypotheses[row]


def _finite(text: str, what: str, row: int) -> float:
    try:
        number = read_number(text)
    except ModelError as error:
        raise ModelError(f"{what}, row {row + 1}: {error}") from None
    if not math.isfinite(number):
        raise ModelError(f"{what}, row {row + 1}, must be a finite number; it is {show(number)}.")
    return number


def _number_column(title: str, key: str) -> GridColumn:
    return GridColumn(
        title,
        lambda row: f"{_PATH}/{row}/{key}",
        lambda d, row: show(getattr(_hypothesis(d, row), key), 12),
        lambda d, text, row: with_hypothesis(d, row, **{key: _finite(text, title, row)}),
    )


def _constant_column(name: str) -> GridColumn:
    return GridColumn(
        name,
        lambda row: f"{_PATH}/{row}/constants/{name}",
        lambda d, row: show(_hypothesis(d, row).constants.get(name, math.nan), 12),
        lambda d, text, row: with_hypothesis(
            d, row, constants={**_hypothesis(d, row).constants, name: _finite(text, name, row)}
        ),
    )


def _chance_column(index: int, label: str) -> GridColumn:
    return GridColumn(
        label,
        lambda row: f"likelihood/probabilities/{index}/{row}",
        lambda d, row: show(outcome_table(d)[index][row], 12),
        lambda d, text, row: with_probability(d, index, row, _finite(text, label, row)),
    )
