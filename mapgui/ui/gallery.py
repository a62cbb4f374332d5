"""The lessons, with thumbnails that the app draws as the list is looked at."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QDialog, QHBoxLayout, QListWidget, QListWidgetItem, QVBoxLayout

from mapgui.bundled import lesson_files
from mapgui.compute.report import Report, solve
from mapgui.model.storage import load
from mapgui.ui.export.figures import image, posed
from mapgui.ui.fields import button, plain_label
from mapgui.ui.style import Style
from mapgui.ui.views import chosen_view
from mapgui.ui.worker import Worker

if TYPE_CHECKING:
    from mapgui.ui.window import MainWindow

_THUMBNAIL = QSize(240, 150)
_THUMBNAIL_SCALE = 1.9


def show_gallery(window: "MainWindow") -> "Gallery":
    gallery = window.findChild(Gallery) or Gallery(window)
    gallery.open()
    return gallery


class Gallery(QDialog):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self.lessons = [load(file) for file in lesson_files()]
        self.drawn = 0
        self._worker = Worker(self)
        self.setWindowTitle("Lessons")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.list = self._make_list()
        self.note = plain_label(wrap=True)
        self.note.setFixedHeight(round(4.4 * Style().line))
        self.note.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.open_button = button("Open", self._open_chosen, "primary")
        buttons = QHBoxLayout()
        buttons.addWidget(
            plain_label("A lesson opens as a copy. Choose several to line up a class.", "hint"), 1
        )
        buttons.addWidget(button("Cancel", self.reject))
        buttons.addWidget(self.open_button)
        column = QVBoxLayout(self)
        column.addWidget(self.list, 1)
        column.addWidget(self.note)
        column.addLayout(buttons)
        self.list.currentRowChanged.connect(lambda row: self.note.setText(self.lessons[row].notes))
        self.list.itemActivated.connect(self._open_chosen)
        self.list.setCurrentRow(0)
        self.finished.connect(lambda: self._worker.close())
        self.resize(min(1110, window.width()), min(680, window.height()))
        self._solve_next()

    def _make_list(self) -> QListWidget:
        lessons = QListWidget()
        lessons.setAccessibleName("Lessons")
        lessons.setViewMode(QListWidget.ViewMode.IconMode)
        lessons.setMovement(QListWidget.Movement.Static)
        lessons.setResizeMode(QListWidget.ResizeMode.Adjust)
        lessons.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        lessons.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        lessons.setIconSize(_THUMBNAIL)
        lessons.setGridSize(_THUMBNAIL + QSize(24, 38))
        blank = QPixmap(_THUMBNAIL)
        blank.fill(self._window.look.colour("panel"))
        for lesson in self.lessons:
            lessons.addItem(QListWidgetItem(QIcon(blank), lesson.title))
        return lessons

    def _solve_next(self) -> None:
        if self.drawn < len(self.lessons):
            lesson = self.lessons[self.drawn]
            self._worker.submit(lambda: solve(lesson), self._draw, self._window.report_error)

    def _draw(self, report: Report) -> None:
        ratio, style = self.devicePixelRatio(), Style(self._window.look.theme, _THUMBNAIL_SCALE)
        with posed(report, chosen_view(report.document), style, details=False) as paper:
            picture = QPixmap.fromImage(image(paper, (_THUMBNAIL * ratio).toTuple()))
        picture.setDevicePixelRatio(ratio)
        icon = QIcon(picture)
        icon.addPixmap(picture, QIcon.Mode.Selected)
        self.list.item(self.drawn).setIcon(icon)
        self.drawn += 1
        QTimer.singleShot(0, self, lambda: self._solve_next() if self.isVisible() else None)

    def _open_chosen(self) -> None:
        rows = sorted(index.row() for index in self.list.selectedIndexes())
        self.accept()
        pages = [self._window.add_page(self.lessons[row]) for row in rows]
        if pages:
            self._window.show_page(pages[0])
