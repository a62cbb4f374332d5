"""Starts the application."""

import gc
import sys
from collections.abc import Sequence
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QCoreApplication, QEvent, QObject
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from mapgui import __version__
from mapgui.bundled import RESOURCES
from mapgui.ui.desktop.logs import start_logging
from mapgui.ui.files import filing
from mapgui.ui.theme import load_look
from mapgui.ui.tuning import share_process
from mapgui.ui.window import MainWindow


def set_up(app: QCoreApplication) -> None:
    app.setOrganizationName("mapgui")
    app.setApplicationName("mapgui")
    app.setApplicationVersion(__version__)
    QApplication.setDesktopFileName("mapgui")
    load_look()
    share_process(app)


def open_window(paths: Sequence[Path] = ()) -> MainWindow:
    window = MainWindow()
    filing.recover(window)
    for path in paths:
        filing.open_path(window, path)
    window.ensure_page()
    window.show()
    return window


def run(paths: Sequence[Path]) -> int:
    app = QApplication(sys.argv[:1])
    set_up(app)
    start_logging()
    app.setWindowIcon(QIcon(str(RESOURCES / "icons" / "mapgui.svg")))
    window = open_window(paths)

    def show_unexpected(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, Exception):
            window.report_error(error)
        else:
            window.close()

    sys.excepthook = show_unexpected
    if sys.platform == "darwin":
        app.installEventFilter(FileOpener(window))
    # What was loaded at start-up stays, so the collector need not pause the window to look through it.
    gc.freeze()
    status = app.exec()
    sys.excepthook = sys.__excepthook__
    # Qt's objects must go before the application does, and not in Python's own order at exit.
    window.deleteLater()
    app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return status


class FileOpener(QObject):
    """macOS hands over a double-clicked document as an event, not as an argument."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            filing.open_path(self._window, Path(event.file()))
            return True
        return False
