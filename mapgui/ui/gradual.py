"""A slow extra of a view, such as a simulation, that fills in while the window stays live."""

import time
from collections.abc import Iterator
from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from mapgui.ui.controller import as_message
from mapgui.ui.worker import Worker

T = TypeVar("T")

_SECONDS_BETWEEN_SHOWS = 0.12
_HAND_AT_REST_MS = 120


class Gradual(QObject, Generic[T]):
    """Runs through ever fuller results on a worker of its own. `result` is always of the present `key`."""

    changed = Signal()

    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner)
        owner.installEventFilter(self)
        self.key: object = None
        self.result: T | None = None
        # Why there is no result, if there will be none.
        self.reason = ""
        self._results: Iterator[T] | None = None
        self._worker = Worker(self)
        self._rest = QTimer(self, singleShot=True, interval=_HAND_AT_REST_MS)
        self._rest.timeout.connect(self._go_on)

    @property
    def running(self) -> bool:
        return self._results is not None

    def ask(self, key: object, results: Iterator[T], *, dragging: bool = False) -> None:
        """Starts afresh if the key is new. In a drag it waits for the hand to rest, to spare the frames."""
        if key == self.key:
            return
        self.drop()
        self.key, self._results = key, results
        if dragging:
            self._rest.start()
        else:
            self._go_on()

    def stop(self) -> None:
        """What has been done so far stays."""
        self._rest.stop()
        self._worker.cancel()
        self._results = None

    def drop(self) -> None:
        self.stop()
        self.key, self.result, self.reason = None, None, ""

    def finish(self) -> None:
        if self._rest.isActive():
            self._rest.stop()
            self._go_on()
        self._worker.finish()

    def close(self) -> None:
        self.drop()
        self._worker.close()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # A hidden view costs nothing; it asks again when it is next shown.
        if event.type() == QEvent.Type.Hide and not event.spontaneous() and self.running:
            self.drop()
        return False

    def _go_on(self) -> None:
        if results := self._results:
            self._worker.submit(lambda: _advance(results), self._accept, self._refuse)

    def _accept(self, reached: tuple[T | None, bool]) -> None:
        latest, more = reached
        self.result = self.result if latest is None else latest
        if not more:
            self._results = None
        self._go_on()
        self.changed.emit()

    def _refuse(self, error: Exception) -> None:
        self._results = self.result = None
        self.reason = str(as_message(error))
        self.changed.emit()


def _advance(results: Iterator[T]) -> tuple[T | None, bool]:
    """The latest result that a moment's work gives, and whether more may follow."""
    latest, deadline = None, time.perf_counter() + _SECONDS_BETWEEN_SHOWS
    for latest in results:
        if time.perf_counter() > deadline:
            return latest, True
    return latest, False
