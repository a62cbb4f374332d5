"""A projector's row of sliders. Values are shown, not typed, so that single keys stay free for the lesson."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt

from mapgui.model.document import Document
from mapgui.model.knobs import Knob
from mapgui.model.numbers import show
from mapgui.ui.controller import Controller
from mapgui.ui.editors.knob_list import KnobList
from mapgui.ui.plot.canvas import text_size
from mapgui.ui.style import Style

# The least that a slider and the gap after it need, in lines of text.
_SLIDER_LINES = 4.4
_DIGITS = 4


class Strip(KnobList):
    """It shows as many of the knobs as fit."""

    def __init__(
        self, controller: Controller, knobs: Callable[[Document], Sequence[Knob]], style: Style, room: float
    ) -> None:
        super().__init__(controller, lambda document: self._fitting(knobs(document)), horizontal=True)
        self._style, self._room = style, room
        self.box.setSpacing(round(0.8 * style.line))

    def build(self, document: Document) -> None:
        super().build(document)
        for index, row in enumerate(self.rows):
            row.field.hide()
            # Next to its own slider, and clear of the one before.
            row.label.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            self.box.setStretch(index, round(self._need(row.knob)))
        self.on_refresh(self._show_values)

    def _show_values(self, _: Document) -> None:
        for row in self.rows:
            row.label.setText(_caption(row.knob))
            if not self.controller.dragging:
                row.label.setFixedWidth(round(self._caption_width(row.knob)))

    def _caption_width(self, knob: Knob) -> float:
        """With room for the value to grow, or the slider would move under the hand."""
        return max(
            text_size(self._style, text).width() for text in (f"{_title(knob)} 0.00", _caption(knob) + "0")
        )

    def _need(self, knob: Knob) -> float:
        return text_size(self._style, f"{_title(knob)} 0.00").width() + _SLIDER_LINES * self._style.line

    def _fitting(self, knobs: Sequence[Knob]) -> Sequence[Knob]:
        while sum(map(self._need, knobs)) > self._room:
            knobs = knobs[:-1]
        return knobs


def _title(knob: Knob) -> str:
    """A symbol after the words would run into the value. A bare "Mean" would be taken for the estimate."""
    title = knob.label.partition(", ")[0] if knob.group == "data" else knob.label
    return "Prior mean" if (knob.group, title) == ("prior", "Mean") else title


def _caption(knob: Knob) -> str:
    return f"{_title(knob)} {show(knob.value, _DIGITS)}"
