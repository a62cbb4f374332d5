"""The rows of controls: the loss with its parameters, and how the urns are drawn."""

from collections.abc import Callable

from mapgui.compute.losses.choosing import Scale, kinds_offered, shown_loss, with_kind, with_loss
from mapgui.compute.losses.kinds import TITLES
from mapgui.model.document import Document, Loss
from mapgui.model.knobs import Knob
from mapgui.ui.controller import Controller
from mapgui.ui.editors.knob_list import KnobList
from mapgui.ui.editors.panel import Panel
from mapgui.ui.fields import button, plain_label


class LossChooser(Panel):
    def __init__(self, controller: Controller, scale: Callable[[], Scale]) -> None:
        super().__init__(controller, horizontal=True)
        self._scale = scale
        self.box.setSpacing(4)

    def shape(self, document: Document) -> object:
        return kinds_offered(document)

    def build(self, document: Document) -> None:
        self.add(plain_label("Loss:"))
        for kind in kinds_offered(document):
            self._add_button(kind)

    def choose(self, kind: str) -> None:
        self.controller.edit(with_kind(self.controller.document, kind, self._scale()), "Change the loss")
        self.refresh(self.controller.document)

    def _add_button(self, kind: str) -> None:
        widget = self.add(button(TITLES[kind], lambda: self.choose(kind), "part"))
        widget.setCheckable(True)
        self.on_refresh(lambda document: widget.setChecked(shown_loss(document, self._scale()).kind == kind))


class Parameters(Panel):
    """The formula, if the loss is one, and the sliders."""

    def __init__(self, controller: Controller, knobs: Callable[[Document], list[Knob]]) -> None:
        super().__init__(controller, horizontal=True)
        self._knobs = knobs

    def shape(self, document: Document) -> object:
        return bool(document.loss and document.loss.kind == "formula")

    def build(self, document: Document) -> None:
        if self.shape(document):
            self.add(plain_label("Loss ="))
            field = self.text_field(
                "Loss formula",
                "loss/expression",
                lambda present: (present.loss and present.loss.expression) or "",
                lambda before, text: with_loss(before, Loss("formula", expression=text)),
            )
            self.add(field, 1)
            self.box.addSpacing(18)
        self.add(KnobList(self.controller, self._knobs, horizontal=True), 1)
