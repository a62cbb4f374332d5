"""The fields for the chosen question and the chosen derived quantity."""

from mapgui.compute.derived.carrying import chosen_scale
from mapgui.compute.derived.editing import (
    offered_scales,
    own_scale,
    with_formula,
    with_scale,
    with_scale_renamed,
    without_scale,
)
from mapgui.compute.questions.editing import (
    choosing,
    chosen_question,
    chosen_text,
    with_question,
    without_question,
)
from mapgui.model.document import Document
from mapgui.model.parsing import quote_name
from mapgui.ui.controller import Controller
from mapgui.ui.editors.controls import Choice, Options
from mapgui.ui.editors.panel import Panel
from mapgui.ui.fields import button, plain_label

_OWN = "own"


class QuestionControls(Panel):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, horizontal=True)

    def watched(self, document: Document) -> object:
        return document.questions, chosen_question(document), document.unknowns[0].name

    def build(self, document: Document) -> None:
        self.add(plain_label("How likely is it that"))
        self.field = self.add(self.text_field("Question", "questions", chosen_text, with_question), 1)
        chooser = self.choice(
            "Question shown",
            "",
            _questions,
            lambda d: str(chosen_question(d)),
            lambda d, key: choosing(d, int(key)),
        )
        chooser.setMinimumContentsLength(10)
        self.add(chooser)
        another = self.add(button("Ask another", self._ask_another))
        remove = self.add(self.action("Remove", without_question, "Remove the question"))

        def update(present: Document) -> None:
            self.field.setPlaceholderText(f"such as {quote_name(present.unknowns[0].name)} > 0.5")
            chooser.setVisible(len(_questions(present)) > 1)
            for widget in (another, remove):
                widget.setEnabled(bool(chosen_text(present)))

        self.on_refresh(update)

    def _ask_another(self) -> None:
        document = self.controller.document
        self.controller.edit(choosing(document, len(document.questions)), "Ask another question")
        self.field.setFocus()


def _questions(document: Document) -> Options:
    count = max(len(document.questions), chosen_question(document) + 1)
    return [(str(index), f"Question {index + 1}") for index in range(count)]


class ScaleControls(Panel):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, horizontal=True)

    def watched(self, document: Document) -> object:
        unknowns = [(each.name, each.kind, each.bounds) for each in document.unknowns]
        return document.derived, chosen_scale(document), unknowns, document.likelihood

    def shape(self, document: Document) -> object:
        return chosen_scale(document)

    def build(self, document: Document) -> None:
        adder = self.add(Choice("Add a scale", self._add_scale))
        adder.setMinimumContentsLength(12)
        self.on_refresh(lambda present: adder.show_choice(_scales(present), ""))
        if (index := chosen_scale(document)) is None:
            self.box.addStretch()
            return
        name = self.text_field(
            "Name of the scale",
            f"derived/{index}/name",
            lambda present: present.derived[index].name,
            lambda before, text: self._renamed(before, index, text),
        )
        formula = self.text_field(
            "Formula of the scale",
            f"derived/{index}/expression",
            lambda present: present.derived[index].expression,
            lambda before, text: with_formula(before, index, text),
        )
        self.box.addSpacing(12)
        self.add(name, 1)
        self.add(plain_label("="))
        self.add(formula, 3)
        self.add(self.action("Remove", lambda present: without_scale(present, index), "Remove the scale"))

    def _renamed(self, document: Document, index: int, name: str) -> Document:
        renamed = with_scale_renamed(document, index, name)
        return renamed.but(view=renamed.view.but(quantity=renamed.derived[index].name))

    def _add_scale(self, key: str) -> None:
        document = self.controller.document
        offered = {each.expression: each for each in offered_scales(document)}
        # A list that is being replaced may still offer what has just been added.
        if scale := own_scale(document) if key == _OWN else offered.get(key):
            self.controller.edit(with_scale(document, scale), "Add a scale")


def _scales(document: Document) -> Options:
    offered = [(each.expression, f"{each.name} = {each.expression}") for each in offered_scales(document)]
    return [("", "Add a scale…"), *offered, None, (_OWN, "A formula of your own")]
