"""The Data section: totals on sliders or a typed list, and what became of the rows."""

from collections.abc import Sequence
from functools import partial
from typing import cast

import numpy as np
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPushButton

from mapgui.compute.observations import observations
from mapgui.compute.tally import tally
from mapgui.model.checking.likelihood import check_likelihood
from mapgui.model.data_entry import Way, as_list, way_of, ways, with_way
from mapgui.model.document import Document, fingerprint
from mapgui.model.knobs import add_draw, counts_draws, data_knobs
from mapgui.model.knobs.data import constant_knobs
from mapgui.model.presets import Change, recognise
from mapgui.model.typed_values import Layout, layout_of, read_values, write_values
from mapgui.ui.controller import Controller
from mapgui.ui.editors.knob_list import KnobList
from mapgui.ui.editors.panel import Panel
from mapgui.ui.fields import button, plain_label, set_hint, set_plain_tooltip

_ROW_FIELDS = "data|likelihood/observed|likelihood/observed_upper|likelihood/weight|likelihood/args"


class DataEditor(Panel):
    def watched(self, document: Document) -> object:
        unknowns = [(each.name, each.kind) for each in document.unknowns]
        return (
            document.batch,
            document.earlier,
            document.labels,
            document.preset,
            document.view.settings,
            unknowns,
        )

    def build(self, document: Document) -> None:
        way = self.choice("Form of the data", "", lambda d: list(ways(d).items()), way_of, _with_way)
        way.setProperty("role", "quiet")
        self.on_refresh(lambda _: way.fit_text())
        self.on_refresh(lambda _: way.setVisible(way.count() > 1))
        self.add_heading("Data", "likelihood", way)
        self.add_notice()
        self.add_swap(_on_sliders, lambda sliders: None if sliders else _List(self.controller))
        self.add(KnobList(self.controller, lambda d: data_knobs(d) if _on_sliders(d) else constant_knobs(d)))
        self.add_swap(
            lambda d: counts_draws(d) and _on_sliders(d),
            lambda counts: _Draws(self.controller) if counts else None,
        )
        self.add_swap(lambda d: bool(d.earlier), lambda any_: _Earlier(self.controller) if any_ else None)

    def add_actions(self, actions: Sequence[QAction]) -> None:
        self.add_row(*map(_action_button, actions))
        self.rebuilt.emit()


def _action_button(action: QAction) -> QPushButton:
    widget = button(action.iconText().rstrip("…") + "…" * action.text().endswith("…"), action.trigger)
    widget.setEnabled(action.isEnabled())
    action.enabledChanged.connect(widget.setEnabled)
    set_plain_tooltip(widget, action.statusTip())
    return widget


def _with_way(document: Document, way: str) -> Change:
    check_likelihood(
        document.batch, document.parameter_names, [each.label for each in document.unknowns[0].hypotheses], ""
    )
    needs_rows = way in ("totals", "values") and document.data.rows
    rows = observations(document.batch, document.parameter_names).rows if needs_rows else np.arange(0)
    return with_way(document, cast(Way, way), rows)


def _on_sliders(document: Document) -> bool:
    return way_of(document) == "totals"


class _Draws(Panel):
    def shape(self, document: Document) -> object:
        return document.labels

    def build(self, document: Document) -> None:
        self.add_row(
            self._button(document.labels.success, True), self._button(document.labels.failure, False)
        )

    def _button(self, word: str, success: bool) -> QPushButton:
        return self.action(f"+ {word}", partial(add_draw, success=success), f"Add one {word}")


class _List(Panel):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._tallied = b""
        controller.solved.connect(self._show_tally)

    def watched(self, document: Document) -> object:
        expressions = {name: text for name, text in document.likelihood.args.items() if isinstance(text, str)}
        batch = document.batch.but(likelihood=document.likelihood.but(args=expressions))
        return batch, document.labels, document.parameter_names, document.preset

    def shape(self, document: Document) -> object:
        return layout_of(document) is not None

    def build(self, document: Document) -> None:
        if layout_of(document):
            self.add_hint(_instructions)
            self.add(self.text_box("data values", _ROW_FIELDS, _written, _read))
            self.add_hint(_censoring_help)
        self._tally = self.add(plain_label(role="hint", wrap=True))
        self._tallied = b""
        self._show_tally()
        if not layout_of(document):
            self.add(self.action("Clear the data and type a list", Document.without_data, "Clear the data"))

    def _show_tally(self) -> None:
        """Once the solver has been through the rows, which leaves nothing slow to do here."""
        document, report = self.controller.document, self.controller.report
        key = _rows_key(document)
        if self.controller.error or not report or _rows_key(report.document) != key:
            self._tallied = b""
            set_hint(self._tally, "")
        elif key != self._tallied:
            self._tallied = key
            set_hint(self._tally, tally(document))


def _rows_key(document: Document) -> bytes:
    return fingerprint(document.batch, document.parameter_names)


def _written(document: Document) -> str:
    layout = layout_of(document)
    return write_values(document, layout) if layout else ""


def _read(document: Document, text: str) -> Document:
    layout = layout_of(document)
    assert layout, "the list is offered only for data that it can hold"
    return as_list(read_values(document, layout, text))


def _instructions(document: Document) -> str:
    layout = layout_of(document)
    assert layout
    if len(layout.columns) > 1:
        return f"On each line: {', '.join(_column_titles(document, layout))}"
    if layout.outcomes:
        return f"Type 1 for {document.labels.success} and 0 for {document.labels.failure}:"
    if document.likelihood.family == "table":
        return f"Any of: {', '.join(map(str, document.likelihood.outcomes))}"
    return f"Type or paste the values of {layout.columns[0]}:"


def _censoring_help(document: Document) -> str:
    """In sight only where lifetimes or limits make it likely to be needed."""
    layout = layout_of(document)
    lifetimes = document.likelihood.family in ("exponential", "weibull")
    if not (layout and layout.value and (lifetimes or document.likelihood.observed_upper)):
        return ""
    return "60+ means still going at 60." if lifetimes else "<5 means somewhere below 5."


def _column_titles(document: Document, layout: Layout) -> list[str]:
    reading = recognise(document)
    roles = reading.form.all_roles if reading.preset else ()
    titles = {reading.column(role.key): role.title.lower() for role in roles}
    return [titles.get(name, name) for name in layout.columns]


class _Earlier(Panel):
    def build(self, document: Document) -> None:
        self.add_hint(_earlier_line)
        self.add(self.action("Forget the earlier data", lambda document: document.but(earlier=())))


def _earlier_line(document: Document) -> str:
    count = len(document.earlier)
    return f"The prior also holds {'one earlier set' if count == 1 else f'{count} earlier sets'} of data."
