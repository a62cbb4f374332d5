"""What every view is: something that prepares on the worker, and then shows what it prepared."""

from collections.abc import Sequence
from typing import ClassVar, Generic, TypeVar

from PySide6.QtWidgets import QVBoxLayout, QWidget

from mapgui.compute.report import Report
from mapgui.compute.wording import Key
from mapgui.model.document import Document
from mapgui.model.errors import ModelError
from mapgui.model.knobs import Knob, data_knobs, prior_knobs
from mapgui.ui.controller import Controller
from mapgui.ui.panels import Panel
from mapgui.ui.plot.marks import Dash, Symbol
from mapgui.ui.plot.widget import Plot
from mapgui.ui.style import Ink, Style

Prepared = TypeVar("Prepared")

# A colour, a symbol and a dash mean the same thing in every view.
ESTIMATE_LOOKS: dict[Key, tuple[Ink, Symbol]] = {
    "map": ("posterior", "diamond"),
    "ml": ("likelihood", "circle"),
    "mean": ("text", "triangle"),
    "median": ("text", "square"),
}
# For an estimate drawn as a line: its dash and width.
ESTIMATE_LINES: dict[Key, tuple[Dash, float]] = {
    "map": ("solid", 2.8),
    "ml": ("dotted", 2.2),
    "mean": ("dashed", 1.2),
    "median": ("solid", 1.2),
}
CURVE_DASHES: dict[Ink, Dash] = {"prior": "dashed", "likelihood": "dotted", "posterior": "solid"}


class View(QWidget, Generic[Prepared]):
    """Built from Plots and Panels, which follow the style and paint to any device.

    `column` is the layout to fill. A view's state lives in the document, where it is saved and undone.
    """

    # With groups, a view gets the chosen group's report unless it compares them.
    compares_groups: ClassVar[bool] = False
    # Whether it shows `report.quantity`, so that a choice of quantity is offered beside it.
    follows_quantity: ClassVar[bool] = True
    # How many clicks of a presenter's remote reveal it all; `revealed` counts from 1 up to this.
    stages: ClassVar[int] = 1

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.controller = controller
        self.look = Style()
        self.revealed = self.stages
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(6)
        self._controls: list[QWidget] = []
        self._details: list[QWidget] = []

    def prepare(self, report: Report, dragging: bool) -> Prepared:
        """Runs on the worker, so it must not touch Qt. Raises DoesNotApplyError with the reason."""
        raise NotImplementedError

    def present(self, prepared: Prepared) -> None:
        raise NotImplementedError

    def knobs(self, document: Document) -> Sequence[Knob]:
        """The few sliders that go under this view on a projector."""
        return [*data_knobs(document), *prior_knobs(document)]

    def mends(self, error: ModelError) -> bool:
        """Whether the field at fault is this view's own, so that it must be shown even with no answer."""
        return False

    def next_part(self) -> None:
        """Turn to the next part, if there are several. On a projector, a key does this."""

    def finish(self) -> None:
        """Wait for whatever the view fills in later. Called before it is exported."""

    def close_down(self) -> None:
        """Stop the view's own timers and workers, as it is about to be destroyed."""

    def control(self, widget: QWidget) -> QWidget:
        """Marks a widget as input, which exported figures and the projector leave out."""
        self._controls.append(widget)
        return widget

    def detail(self, widget: QWidget) -> QWidget:
        """Marks a widget as one for which a projector has no room."""
        self._details.append(widget)
        return widget

    def strip_down(self, *, details: bool) -> None:
        for widget in [*self._controls, *(() if details else self._details)]:
            widget.hide()

    def set_look(self, style: Style) -> None:
        self.look = style
        for part in self.painted_parts():
            part.set_look(style)

    def painted_parts(self) -> list[Plot | Panel]:
        return [*self.findChildren(Plot), *self.findChildren(Panel)]
