"""Three parts under one choice of loss: the best guess, the estimates' scores, and many urns."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from mapgui.compute.losses import Risks
from mapgui.compute.losses.appraisal import Appraisal, compared_losses, guessed_quantity
from mapgui.compute.losses.choosing import Scale, kinds_offered, loss_knobs, shown_loss
from mapgui.compute.losses.urn_plans import plan_of, truth_knobs
from mapgui.compute.report import Report
from mapgui.compute.solution import DoesNotApplyError
from mapgui.compute.wording import NAMES
from mapgui.model.document import Document, Loss
from mapgui.model.knobs import Knob, prior_knobs
from mapgui.ui.controller import Controller
from mapgui.ui.panels import Caption, Card, Cards, Sheet
from mapgui.ui.plot.marks import Figure
from mapgui.ui.plot.widget import Plot
from mapgui.ui.views.base import View
from mapgui.ui.views.loss.controls import LossChooser, Parameters
from mapgui.ui.views.loss.figures import risk_figure, shape_figure
from mapgui.ui.views.loss.hypotheses import Decisions
from mapgui.ui.views.loss.scores import Rows, guess_cards, score_rows
from mapgui.ui.views.loss.urn_controls import UrnControls
from mapgui.ui.views.loss.urns import Contest, UrnsPart
from mapgui.ui.views.parts import Parts

_PARTS = {"guess": "Best guess", "scores": "Scores", "urns": "Many urns"}


@dataclass(frozen=True)
class _Guesses:
    """Whatever is None is not in sight."""

    risk: Figure
    sentence: str
    shape: Figure | None = None
    cards: Sequence[Card] | None = None
    rows: Rows | None = None


class LossView(View[_Guesses | Contest]):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._risks: Risks | None = None
        self._scale = Scale()
        self.parts = Parts(controller, "loss", _PARTS)
        self.chooser = LossChooser(controller, lambda: self._scale).follow()
        self.parts.row.addWidget(self.chooser)
        self.parameters = Parameters(controller, self._own_knobs).follow()
        self.shape_plot = Plot(controller, "The loss of your guess")
        self.risk_plot = Plot(controller, "The expected loss of every guess")
        self.cards, self.sheet, self.sentence = Cards("Guesses"), Sheet("Expected losses"), Caption()
        self.urns = UrnsPart(controller)
        self._urn_controls = UrnControls(controller, self.urns.work).follow()
        self._guesses = QWidget()

        plots = QHBoxLayout()
        plots.setSpacing(18)
        plots.addWidget(self.shape_plot, 1)
        plots.addWidget(self.risk_plot, 2)
        column = QVBoxLayout(self._guesses)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(plots, 1)
        for panel in (self.cards, self.sheet, self.detail(self.sentence)):
            column.addWidget(panel)
        controls = QWidget()
        rows = QVBoxLayout(controls)
        rows.setContentsMargins(0, 0, 0, 4)
        for row in (self.parts, self._urn_controls, self.parameters):
            rows.addWidget(row)
        self.column.addWidget(self.control(controls))
        self.column.addWidget(self._guesses, 1)
        self.column.addWidget(self.urns, 1)
        self.detail(self.urns.sheet)

    def prepare(self, report: Report, dragging: bool) -> _Guesses | Contest:
        report.require_posterior()
        document, quantity = report.document, guessed_quantity(report)
        if quantity.posterior is None:
            raise DoesNotApplyError(f"{quantity.name} has no posterior to guess from.")
        if not self._risks or self._risks.quantity is not quantity or (self._risks.draft and not dragging):
            self._risks = Risks(document, report.solution, quantity, draft=dragging)
            self._scale = Scale.of(quantity)
        loss, part = shown_loss(document, self._scale), self.parts.chosen(document)
        if part == "urns":
            return self._contest(report, loss)
        if loss.kind == "matrix":
            decisions = Decisions(report, loss)
            return _Guesses(decisions.figure, decisions.sentence, rows=decisions.rows)
        appraisal = Appraisal(report, self._risks, self._scale)
        risk = risk_figure(appraisal, self.controller)
        if part == "scores":
            return _Guesses(risk, appraisal.sentence, rows=score_rows(appraisal))
        return _Guesses(
            risk, appraisal.sentence, shape_figure(appraisal, self.controller), guess_cards(appraisal)
        )

    def present(self, prepared: _Guesses | Contest) -> None:
        document, drawing_urns = self.controller.document, isinstance(prepared, Contest)
        self.parts.show_choice(self.parts.chosen(document))
        self.chooser.refresh(document)
        self.parameters.refresh(document)
        self._guesses.setVisible(not drawing_urns)
        self.urns.setVisible(drawing_urns)
        self._urn_controls.setVisible(drawing_urns)
        if isinstance(prepared, Contest):
            self.urns.run(prepared)
        else:
            self._show_guesses(prepared)

    def knobs(self, document: Document) -> Sequence[Knob]:
        return [*self._own_knobs(document), *prior_knobs(document)][:4]

    def next_part(self) -> None:
        """Each loss that needs no typing in turn, and then the other parts."""
        document = self.controller.document
        kinds = [kind for kind in kinds_offered(document) if kind != "formula"]
        shown = shown_loss(document, self._scale).kind
        if self.parts.chosen(document) != "guess" or shown not in kinds:
            self.parts.turn()
            return
        self.chooser.choose(kinds[(kinds.index(shown) + 1) % len(kinds)])
        if shown == kinds[-1]:
            self.parts.turn()

    def finish(self) -> None:
        self.urns.work.finish()

    def close_down(self) -> None:
        self.urns.work.close()

    def _contest(self, report: Report, loss: Loss) -> Contest:
        scale = self._scale
        by_number = scale.is_numeric and loss.kind != "matrix"
        compared = compared_losses(report.document, scale) if by_number else [loss]
        return Contest(
            report.document, plan_of(report, scale.name), loss, compared, list(NAMES)[: 4 if by_number else 2]
        )

    def _own_knobs(self, document: Document) -> list[Knob]:
        scale, report = self._scale, self.controller.report
        knobs = loss_knobs(document, scale)
        if self.parts.chosen(document) == "urns":
            return [*(truth_knobs(document, report.focus) if report else ()), *knobs]
        return knobs if shown_loss(document, scale).kind == "matrix" else [*knobs, scale.guess_knob(document)]

    def _show_guesses(self, shown: _Guesses) -> None:
        self.risk_plot.show_figure(shown.risk)
        self.sentence.show_text(shown.sentence)
        for widget, content in (
            (self.shape_plot, shown.shape),
            (self.cards, shown.cards),
            (self.sheet, shown.rows),
        ):
            widget.setVisible(content is not None)
        if shown.shape:
            self.shape_plot.show_figure(shown.shape)
        if shown.cards:
            self.cards.show_cards(shown.cards)
        if shown.rows:
            self.sheet.show_rows(shown.rows.heading, shown.rows.body)
