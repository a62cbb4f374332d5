"""For work that the user must wait for, such as saving: the window stays alive, with progress and Cancel."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication, QProgressDialog, QWidget

from mapgui.compute.report import Report
from mapgui.model.errors import ModelError
from mapgui.ui.controller import Controller
from mapgui.ui.fields import plain_label
from mapgui.ui.worker import Worker

T = TypeVar("T")
_PATIENCE = 0.025


def wait_for(parent: QWidget, text: str, work: Callable[[], T]) -> T:
    """Returns what the work returns, and raises what it raises."""
    outcome: Future[T] = Future()
    dialog = _dialog(parent, text)
    worker = Worker(parent)
    worker.submit(work, outcome.set_result, outcome.set_exception, _PATIENCE)
    _watch(dialog, worker)
    worker.close()
    worker.deleteLater()
    if not outcome.done():
        raise ModelError("It was cancelled.")
    return outcome.result()


def current_report(parent: QWidget, controller: Controller) -> Report:
    """The answer to what is on screen now, never an older one."""
    if controller.worker.busy:
        _watch(_dialog(parent, "Working…"), controller.worker)
    if controller.message or controller.worker.busy or controller.report is None:
        raise ModelError(controller.message or "It was cancelled.")
    return controller.report


def _dialog(parent: QWidget, text: str) -> QProgressDialog:
    dialog = QProgressDialog(parent, maximum=0)
    dialog.setLabel(plain_label(text))
    dialog.setWindowModality(Qt.WindowModality.WindowModal)
    # Or it would show itself after a few seconds.
    dialog.reset()
    return dialog


def _watch(dialog: QProgressDialog, worker: Worker) -> None:
    """Returns when the worker is idle or the user cancels."""
    if worker.busy:
        timer = QTimer(dialog, interval=20)
        timer.timeout.connect(lambda: None if worker.busy else dialog.accept())
        with worker.paused():
            dialog.show()
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        timer.start()
        dialog.exec()
        timer.stop()
    dialog.deleteLater()
