"""A small window that edits a document while its plot stays in sight."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QWidget

from mapgui.ui.controller import Controller


class Tool(QDialog):
    """It opens over the sidebar, and costs nothing while it is closed."""

    def __init__(self, title: str, controller: Controller, page: QWidget) -> None:
        super().__init__(page, Qt.WindowType.Tool)
        self.setWindowTitle(title)
        self.move(page.mapToGlobal(QPoint(0, 0)))
        self._controller = controller
        controller.changed.connect(self._follow_if_shown)

    def follow(self) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.follow()

    def _follow_if_shown(self) -> None:
        if self.isVisible():
            self.follow()
