"""Rival priors, a sweep, and the normal approximation, one at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from mapgui.compute import commentary
from mapgui.compute.report import Report
from mapgui.compute.sensitivity.rivals import Rival, rivals
from mapgui.compute.sensitivity.sweep import Point, Sweep, sweep, sweep_choices
from mapgui.compute.solution import DoesNotApplyError
from mapgui.compute.wording import Wording
from mapgui.ui.controller import Controller
from mapgui.ui.editors.controls import Choice
from mapgui.ui.gradual import Gradual
from mapgui.ui.panels import Caption, Cell, Sheet
from mapgui.ui.plot.marks import Figure
from mapgui.ui.plot.widget import Plot
from mapgui.ui.views.base import View
from mapgui.ui.views.parts import Parts
from mapgui.ui.views.sensitivity.controls import RivalControls
from mapgui.ui.views.sensitivity.figures import (
    approximation_figure,
    rivals_figure,
    rivals_table,
    sweep_figure,
)

_PARTS = {"sweep": "Sweep", "rivals": "Several priors", "normal": "Normal approximation"}
_SWEPT = "sensitivity.sweep"


@dataclass(frozen=True)
class _Shown:
    offered: Sequence[str]
    part: str
    sentence: str
    figure: Figure | None = None
    table: tuple[Sequence[str], Sequence[Sequence[str | Cell]]] | None = None
    sweep: Sweep | None = None
    choices: Mapping[str, str] = field(default_factory=dict)
    swept: str = ""
    name: str = ""


def _advice(compared: Sequence[Rival]) -> str:
    if len(compared) == 1:
        return "Keep this prior, then change it, to see both answers side by side."
    if sum(rival.report.solution.log_evidence is not None for rival in compared) > 1:
        return "The higher its evidence, the better a prior foresaw these data."
    return "Where the curves agree, the data decide. A prior with no finite area has no evidence to compare."


class SensitivityView(View[_Shown]):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._shown: _Shown | None = None
        self._points: Sequence[Point] = ()
        self._work = Gradual[list[Point]](self)
        self._work.changed.connect(self._show_sweep)
        self.parts = Parts(controller, "sensitivity", _PARTS)
        self.swept = Choice("What to sweep", self._choose_sweep)
        self.swept.setMinimumWidth(190)
        self.parts.row.addWidget(self.swept)
        self.controls = RivalControls(controller, horizontal=True).follow()
        self.plot, self.sheet, self.sentence = (
            Plot(controller, "Sensitivity"),
            Sheet("Priors compared"),
            Caption(2),
        )
        self.column.addWidget(self.control(self.parts))
        self.column.addWidget(self.controls)
        self.column.addWidget(self.plot, 1)
        self.column.addWidget(self.sheet)
        self.column.addWidget(self.sentence)

    def prepare(self, report: Report, dragging: bool) -> _Shown:
        report.require_posterior()
        document, quantity = report.document, report.quantity
        if not quantity.is_numeric:
            raise DoesNotApplyError(
                "These hypotheses are not numbers, so no estimate can be traced. "
                "Drag their weights in the Posterior view."
            )
        choices, listed = sweep_choices(report), document.unknowns[0].kind == "listed"
        offered = [
            *["sweep"] * bool(choices),
            *["rivals"] * (not listed),
            *["normal"] * report.posterior.has_density,
        ]
        part = self.parts.chosen(document, "rivals" if document.other_priors else "sweep")
        part = part if part in offered else next(iter(offered), "rivals")
        doubt = commentary.doubt(Wording(quantity, report.solution, document))
        if part == "normal":
            figure, sentence = approximation_figure(report)
            return _Shown(offered, part, sentence, figure)
        if part == "rivals":
            compared = list(rivals(report))
            table = rivals_table(compared)
            return _Shown(offered, part, doubt or _advice(compared), rivals_figure(compared), table)
        swept = document.view.setting(_SWEPT, "")
        swept = swept if swept in choices else list(choices)[-1]
        sentence = doubt or "Where the lines are level, the data decide. Where they slope, the prior does."
        return _Shown(
            offered, part, sentence, None, None, sweep(report, swept), choices, swept, quantity.name
        )

    def present(self, prepared: _Shown) -> None:
        if self._shown and (self._shown.swept, self._shown.name) != (prepared.swept, prepared.name):
            self._points = ()
        self._shown = prepared
        self.parts.offer(prepared.offered)
        self.parts.show_choice(prepared.part)
        self.swept.setVisible(bool(prepared.sweep))
        self.controls.setVisible(bool(prepared.table) and not self.parts.isHidden())
        self.sheet.setVisible(bool(prepared.table))
        self.sentence.show_text(prepared.sentence)
        if prepared.table:
            self.sheet.show_rows(*prepared.table)
        if prepared.figure:
            self._work.drop()
            self.plot.show_figure(prepared.figure)
        if prepared.sweep:
            self.swept.show_choice(list(prepared.choices.items()), prepared.swept)
            self._work.ask(prepared.sweep.key, prepared.sweep.points(), dragging=self.controller.dragging)
            self._show_sweep()

    def strip_down(self, *, details: bool) -> None:
        super().strip_down(details=details)
        self.controls.hide()

    def next_part(self) -> None:
        self.parts.turn()

    def finish(self) -> None:
        self._work.finish()

    def close_down(self) -> None:
        self._work.close()

    def _choose_sweep(self, key: str) -> None:
        self.controller.edit(self.controller.document.with_setting(_SWEPT, key), "Choose what to sweep")

    def _show_sweep(self) -> None:
        if self._shown and (swept := self._shown.sweep):
            # The last sweep stays, faint, until the new one has something to show.
            self._points = self._work.result or self._points
            figure = sweep_figure(swept, self._points, self._shown.name, current=bool(self._work.result))
            self.plot.show_figure(figure)
