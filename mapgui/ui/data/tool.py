"""A small window that edits a document while its plot stays in sight."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QStyle, QWidget

from mapgui.ui.controller import Controller


class Tool(QDialog):
    """It opens over the foot of the sidebar, below the data, and costs nothing while it is closed."""

    def __init__(self, title: str, controller: Controller, page: QWidget) -> None:
        super().__init__(page, Qt.WindowType.Tool)
        self.setWindowTitle(title)
        self._page: QWidget | None = page
        self._controller = controller
        controller.changed.connect(self._follow_if_shown)

    def follow(self) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.follow()
        # Only the first time: after that it stays where the user put it.
        if page := self._page:
            self._page = None
            title_bar = self.style().pixelMetric(QStyle.PixelMetric.PM_TitleBarHeight)
            self.move(page.mapToGlobal(QPoint(0, max(page.height() - self.height() - 2 * title_bar, 0))))

    def _follow_if_shown(self) -> None:
        if self.isVisible():
            self.follow()
