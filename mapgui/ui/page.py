"""One open document: its editors on the left, and its views on the right."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QTabBar, QVBoxLayout, QWidget

from mapgui.model.document import Document
from mapgui.ui.controller import Controller
from mapgui.ui.editors.sidebar import Sidebar
from mapgui.ui.notes import Notes
from mapgui.ui.stage import Stage
from mapgui.ui.style import Style
from mapgui.ui.views import ViewEntry, chosen_view, offered_views


class Page(QWidget):
    def __init__(self, document: Document, style: Style, data_actions: Sequence[QAction]) -> None:
        super().__init__()
        self.controller = controller = Controller(document, self)
        self.sidebar = Sidebar(controller)
        self.sidebar.add_data_actions(data_actions)
        self.stage = Stage(controller, style)
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName("Views")
        self.tabs.currentChanged.connect(self._choose_view)
        self._entries: list[ViewEntry] = []
        self.groups = _Chooser(controller, "group", "Group shown")
        self.quantities = _Chooser(controller, "quantity", "Quantity shown")

        top = QHBoxLayout()
        top.addWidget(self.tabs, 1)
        top.addWidget(self.groups)
        top.addWidget(self.quantities)
        paper = QWidget()
        paper.setProperty("role", "paper")
        right = QVBoxLayout(paper)
        right.setContentsMargins(18, 4, 18, 8)
        self.notes = Notes(controller)
        right.addWidget(self.notes)
        right.addLayout(top)
        self.notes.follow()
        right.addWidget(self.stage, 1)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(0)
        row.addWidget(self.sidebar)
        row.addWidget(paper, 1)

        controller.changed.connect(self._show_tabs)
        controller.solved.connect(self._show_choosers)
        self._show_tabs()
        self.stage.take_over()

    @property
    def name(self) -> str:
        path = self.controller.path
        return path.stem if path else self.controller.document.title or "Untitled"

    def turn_view(self, step: int) -> None:
        self.tabs.setCurrentIndex((self.tabs.currentIndex() + step) % self.tabs.count())

    def close_down(self) -> None:
        for child in self.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
            if child.isWindow():
                child.close()
        self.stage.close_down()
        self.controller.close()

    def _choose_view(self, index: int) -> None:
        self.controller.look_at(name=self._entries[index].name)

    def _show_tabs(self) -> None:
        entries = offered_views(self.controller.document)
        self.tabs.blockSignals(True)
        if entries != self._entries:
            self._entries = entries
            while self.tabs.count():
                self.tabs.removeTab(0)
            for entry in entries:
                self.tabs.addTab(entry.title)
        self.tabs.setCurrentIndex(entries.index(chosen_view(self.controller.document)))
        self.tabs.blockSignals(False)

    def _show_choosers(self) -> None:
        report, view = self.controller.report, self.stage.view
        document = self.controller.document
        self.groups.offer(
            list(report.groups) if report and not view.compares_groups else [], document.view.group
        )
        self.quantities.offer(
            document.quantity_names if view.follows_quantity else [], document.view.quantity
        )


class _Chooser(QComboBox):
    """Appears only where there is a choice."""

    def __init__(self, controller: Controller, key: str, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(name)
        self._names: list[str] = []
        self.setMaximumWidth(130)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.hide()
        self.activated.connect(lambda index: controller.look_at(**{key: self._names[index]}))

    def offer(self, names: list[str], chosen: str) -> None:
        if names != self._names:
            self._names = names
            self.clear()
            self.addItems([f"Group {name}" if name.isdigit() else name for name in names])
            self.setVisible(len(names) > 1)
        self.setCurrentIndex(names.index(chosen) if chosen in names else 0)
