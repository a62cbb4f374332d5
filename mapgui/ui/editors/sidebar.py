"""The window's left side: Model, Data, Prior and Credible interval, one above the other."""

from collections.abc import Sequence
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QScrollArea, QVBoxLayout, QWidget

from mapgui.model.document import Document
from mapgui.model.errors import require
from mapgui.model.numbers import show
from mapgui.ui.controller import Controller
from mapgui.ui.editors.component_editor import read_percentage
from mapgui.ui.editors.data_editor import DataEditor
from mapgui.ui.editors.follower import SPACING, tab_stops
from mapgui.ui.editors.model_editor import ModelEditor
from mapgui.ui.editors.panel import Panel
from mapgui.ui.editors.prior_editor import PriorEditor

WIDTH = 320
_INTERVALS = [("highest_density", "Highest density"), ("central", "Equal tails")]


class Sidebar(QScrollArea):
    def __init__(self, controller: Controller) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName("Model, data and prior")
        self.setFixedWidth(WIDTH)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        content = QWidget()
        # Long names are cut short, and never push the controls out of sight.
        content.setMinimumWidth(1)
        column = QVBoxLayout(content)
        column.setContentsMargins(16, 10, 16, 10)
        column.setSpacing(SPACING)
        self._sections = _Sections(controller).follow()
        column.addWidget(self._sections)
        column.addStretch()
        self._sections.rebuilt.connect(self._order_tabs)
        self.setWidget(content)
        self._order_tabs()

    def add_data_actions(self, actions: Sequence[QAction]) -> None:
        """A row of buttons at the foot of the Data section."""
        self._sections.data.add_actions(actions)

    def _order_tabs(self) -> None:
        for first, second in pairwise(tab_stops(self._sections)):
            QWidget.setTabOrder(first, second)


class _Sections(Panel):
    def build(self, document: Document) -> None:
        self.box.setSpacing(18)
        self.add(ModelEditor(self.controller))
        self.data = self.add(DataEditor(self.controller))
        self.add(PriorEditor(self.controller))
        self.add(_IntervalEditor(self.controller))


class _IntervalEditor(Panel):
    def watched(self, document: Document) -> object:
        return document.level, document.view.interval

    def build(self, document: Document) -> None:
        self.add_heading("Credible interval", "posterior")
        kind = self.choice(
            "Kind of interval",
            "",
            lambda _: _INTERVALS,
            lambda d: d.view.interval,
            lambda d, kind: d.but(view=d.view.but(interval=kind)),
        )
        level = self.text_field(
            "Interval's level", "level", lambda d: f"{show(100 * d.level, 10)}%", _with_level
        )
        level.setAlignment(Qt.AlignmentFlag.AlignRight)
        level.setFixedWidth(60)
        self.add_row(level, kind)


def _with_level(document: Document, text: str) -> Document:
    level = read_percentage(text)
    require(0 < level < 1, "The interval's level", "be between 0% and 100%", text.strip(), "level")
    return document.but(level=level)
