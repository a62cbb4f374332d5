"""For work that the user must wait for, such as saving: the window stays alive, with progress and Cancel."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressDialog, QWidget

from mapgui.compute.report import Report
from mapgui.model.errors import ModelError
from mapgui.ui.controller import Controller
from mapgui.ui.fields import plain_label
from mapgui.ui.worker import Worker

T = TypeVar("T")
_PATIENCE = 0.04


def wait_for(parent: QWidget, text: str, work: Callable[[], T]) -> T:
    """Returns what the work returns, and raises what it raises."""
    outcome: Future[T] = Future()
    worker = Worker(parent)
    worker.submit(work, outcome.set_result, outcome.set_exception, _PATIENCE)
    if worker.busy:
        _watch(parent, text, worker)
    worker.close()
    worker.deleteLater()
    if not outcome.done():
        raise ModelError("It was cancelled.")
    return outcome.result()


def current_report(parent: QWidget, controller: Controller) -> Report:
    """The answer to what is on screen now, never an older one."""
    if controller.worker.busy:
        _watch(parent, "Working…", controller.worker)
    if controller.message or controller.worker.busy or controller.report is None:
        raise ModelError(controller.message or "It was cancelled.")
    return controller.report


def _watch(parent: QWidget, text: str, worker: Worker) -> None:
    """Returns when the worker is idle or the user cancels."""
    dialog = QProgressDialog(parent, maximum=0)
    dialog.setLabel(plain_label(text))
    dialog.setWindowModality(Qt.WindowModality.WindowModal)
    timer = QTimer(dialog, interval=20)
    timer.timeout.connect(lambda: None if worker.busy else dialog.accept())
    timer.start()
    dialog.exec()
    timer.stop()
    dialog.deleteLater()
