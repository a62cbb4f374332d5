"""Simulation: choose the truth and a seed, draw from the model, and watch the posterior close in."""

from functools import partial
from itertools import pairwise

from PySide6.QtWidgets import QFormLayout, QHBoxLayout, QVBoxLayout, QWidget

from mapgui.compute.drawing import (
    draw_more,
    refuse_impossible_truth,
    simulation_of,
    without_draws,
)
from mapgui.compute.solution import DoesNotApplyError
from mapgui.model.document import Document, Simulation, Unknown
from mapgui.model.errors import ModelError, require
from mapgui.model.rewriting import number_text
from mapgui.ui.controller import Controller
from mapgui.ui.data.tool import Tool
from mapgui.ui.editors.controls import Choice
from mapgui.ui.fields import NumberField, button, plain_label, set_hint
from mapgui.ui.waiting import wait_for

_COUNTS = (1, 10, 100)
_INTRODUCTION = "Choose the truth and draw from the model. The same seed gives the same draws."


class SimulateDialog(Tool):
    def __init__(self, controller: Controller, parent: QWidget) -> None:
        super().__init__("Simulate", controller, parent)
        # Shown until the user edits or draws, so that opening this window changes nothing.
        self._simulation = Simulation({})
        self._shape: object = None
        self._truths: dict[str, NumberField | Choice] = {}
        self._seed = NumberField("Seed", self._set_seed)
        self._seed.invalid.connect(self._show_state)
        self._form = QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._form.addRow(plain_label("Seed"), self._seed)
        self._draws = [button(f"Draw {count}", partial(self._draw, count), "primary") for count in _COUNTS]
        self._forget = button("Hide the truth", self._hide_truth)
        self._error = plain_label(role="error", wrap=True)
        self._lay_out()

    def _lay_out(self) -> None:
        layout = QVBoxLayout(self)
        layout.setSpacing(10)
        layout.setSizeConstraint(QVBoxLayout.SizeConstraint.SetFixedSize)
        introduction = plain_label(_INTRODUCTION, "hint", wrap=True)
        introduction.setFixedWidth(18 * self.fontMetrics().height())
        layout.addWidget(introduction)
        layout.addLayout(self._form)
        for buttons in self._draws, [button("Clear the data", self._clear), self._forget]:
            row = QHBoxLayout()
            for each in buttons:
                row.addWidget(each)
            layout.addLayout(row)
        layout.addWidget(self._error)

    def follow(self) -> None:
        document = self._controller.document
        shape = [unknown.but(prior=()) for unknown in document.unknowns]
        if shape != self._shape or document.simulation:
            self._simulation = simulation_of(document, self._controller.report)
        if shape != self._shape:
            self._shape = shape
            self._build_truths(document)
        for unknown in document.unknowns:
            control, value = self._truths[unknown.name], self._simulation.truth[unknown.name]
            if isinstance(control, Choice):
                options = [(number_text(each.value), each.label) for each in unknown.hypotheses]
                control.show_choice(options, number_text(value))
            else:
                control.show_number(value)
        self._seed.show_number(self._simulation.seed)
        self._forget.setEnabled(document.simulation is not None)
        self._show_state()

    def _build_truths(self, document: Document) -> None:
        for control in self._truths.values():
            self._form.removeRow(control)
        self._truths = {}
        for row, unknown in enumerate(document.unknowns):
            title = f"True {unknown.name}"
            if unknown.hypotheses:
                control = Choice(title, partial(self._choose_truth, unknown))
            else:
                control = NumberField(title, partial(self._set_truth, unknown))
                control.invalid.connect(self._show_state)
            self._truths[unknown.name] = control
            self._form.insertRow(row, plain_label(title), control)
            control.show()
        for before, after in pairwise([*self._truths.values(), self._seed, self._draws[0]]):
            self.setTabOrder(before, after)
        self._truths[document.unknowns[0].name].setFocus()

    def _show_state(self) -> None:
        fields = [each for each in (*self._truths.values(), self._seed) if isinstance(each, NumberField)]
        reason = next((field.reason for field in fields if field.reason), "")
        set_hint(self._error, reason)
        for each in self._draws:
            each.setEnabled(not reason)

    def _choose_truth(self, unknown: Unknown, key: str) -> None:
        self._set_truth(unknown, float(key))

    def _set_truth(self, unknown: Unknown, value: float) -> None:
        refuse_impossible_truth(unknown, value)
        control = self._truths[unknown.name]
        session = control.session if isinstance(control, NumberField) else None
        self._set(
            self._simulation.but(truth={**self._simulation.truth, unknown.name: value}),
            "Set the truth",
            session,
        )

    def _set_seed(self, seed: float) -> None:
        require(
            0 <= seed < 1e9 and seed % 1 == 0,
            "The seed",
            "be a whole number from 0 to 999999999",
            seed,
            "simulation/seed",
        )
        self._set(self._simulation.but(seed=int(seed)), "Set the seed", self._seed.session)

    def _set(self, simulation: Simulation, text: str, session: object) -> None:
        self._controller.edit(self._controller.document.but(simulation=simulation), text, session)

    def _draw(self, count: int) -> None:
        document = self._controller.document.but(simulation=self._simulation)
        try:
            more = wait_for(self, "Drawing…", partial(draw_more, document, count))
        except (ModelError, DoesNotApplyError) as error:
            set_hint(self._error, str(error))
        else:
            self._controller.edit(more, f"Draw {count} more")

    def _clear(self) -> None:
        self._controller.edit(without_draws(self._controller.document), "Clear the data")

    def _hide_truth(self) -> None:
        self._controller.edit(self._controller.document.but(simulation=None), "Hide the truth")
