"""Three things to ask of a posterior, each on a page of its own."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from mapgui.compute.derived.carrying import chosen_scale
from mapgui.compute.questions.components import mixed_unknown
from mapgui.compute.questions.editing import choosing, chosen_question
from mapgui.compute.report import Report
from mapgui.model.errors import ModelError
from mapgui.ui.controller import Controller
from mapgui.ui.views.ask.asking import question_contents
from mapgui.ui.views.ask.controls import QuestionControls, ScaleControls
from mapgui.ui.views.ask.page import Contents, Page
from mapgui.ui.views.ask.scales import scale_contents
from mapgui.ui.views.ask.weights import weight_contents
from mapgui.ui.views.base import View
from mapgui.ui.views.parts import Parts

_PARTS = {"questions": "Questions", "weights": "Prior's components", "scales": "Other scales"}
_MENDED_IN = {"questions": "questions", "derived": "scales"}

# The parts on offer, the one in sight, and what it shows.
_Shown = tuple[list[str], str, Contents]


class AskView(View[_Shown]):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.parts = Parts(controller, "ask", _PARTS)
        self.questions = QuestionControls(controller).follow()
        self.scales = ScaleControls(controller).follow()
        self.page = Page(controller, ("What is asked about", "Beside what is asked about"), "Answers")
        controls = QWidget()
        rows = QVBoxLayout(controls)
        rows.setContentsMargins(0, 0, 0, 4)
        for row in (self.parts, self.questions, self.scales):
            rows.addWidget(row)
        self.column.addWidget(self.control(controls))
        self.column.addWidget(self.page, 1)
        controller.solved.connect(self._reveal_fault)

    def prepare(self, report: Report, dragging: bool) -> _Shown:
        has_weights = mixed_unknown(report.document) is not None and report.solution.log_evidence is not None
        offered = [part for part in _PARTS if part != "weights" or has_weights]
        part = self.parts.chosen(report.document)
        if part == "scales":
            return offered, part, scale_contents(report, self.controller, draft=dragging)
        if part == "weights" and has_weights:
            return offered, part, weight_contents(report)
        return offered, "questions", question_contents(report, self.controller)

    def present(self, prepared: _Shown) -> None:
        offered, part, contents = prepared
        self.parts.offer(offered)
        self._show_controls(part)
        self.page.show_contents(contents)

    def next_part(self) -> None:
        """Each question in turn, and then the other parts."""
        document = self.controller.document
        following = chosen_question(document) + 1
        if self.parts.chosen(document) != "questions" or len(document.questions) < 2:
            self.parts.turn()
            return
        self.controller.edit(
            choosing(document, following % len(document.questions)), "Show the next question"
        )
        if following >= len(document.questions):
            self.parts.turn()

    def _show_controls(self, part: str) -> None:
        self.parts.show_choice(part)
        self.questions.setVisible(part == "questions")
        self.scales.setVisible(part == "scales")

    def mends(self, error: ModelError) -> bool:
        return error.field.startswith(tuple(_MENDED_IN))

    def _reveal_fault(self) -> None:
        """While the document is refused nothing is presented, yet the faulty field must be within reach."""
        error, document = self.controller.error, self.controller.document
        if not (error and document.view.name == "ask" and self.mends(error)):
            return
        section, _, rest = error.field.partition("/")
        self._show_controls(_MENDED_IN[section])
        index = int(rest.partition("/")[0] or -1)
        if section == "questions" and index != chosen_question(document):
            self.controller.edit(choosing(document, index), "")
        elif section == "derived" and index not in (-1, chosen_scale(document)):
            self.controller.look_at(quantity=document.derived[index].name)
