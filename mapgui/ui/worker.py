"""Work off the window's thread. The newest request wins, and can be cancelled."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from concurrent.futures import wait as wait_until_done
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from mapgui.progress import Progress, watching

T = TypeVar("T")


@dataclass
class _Request:
    future: Future[Any]
    progress: Progress
    done: Callable[[Any], None]
    failed: Callable[[Exception], None]


class Worker(QObject):
    """One thread. `done` or `failed` is called on the window's thread, for the newest request only."""

    busy_changed = Signal()
    _finished = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, "mapgui-worker")
        self._request: _Request | None = None
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._request is not None

    @property
    def fraction(self) -> float | None:
        return self._request.progress.fraction if self._request else None

    def submit(
        self,
        work: Callable[[], T],
        done: Callable[[T], None],
        failed: Callable[[Exception], None],
        patience: float = 0,
    ) -> None:
        """Work that ends within `patience` seconds is delivered before this returns, so in the same frame."""
        self._abandon()
        progress = Progress()

        def run() -> T:
            with watching(progress):
                return work()

        future = self._thread.submit(run)
        self._request = _Request(future, progress, done, failed)
        if wait_until_done([future], patience).done:
            self._deliver()
        else:
            future.add_done_callback(lambda _: None if progress.cancelled else self._finished.emit())
            self.busy_changed.emit()

    def cancel(self) -> None:
        self._abandon()
        self.busy_changed.emit()

    def finish(self) -> None:
        """Wait for the newest request, and for any that its delivery makes."""
        while self._request:
            wait_until_done([self._request.future])
            self._deliver()

    def close(self, *, wait: bool = False) -> None:
        """The owner calls this before it is destroyed."""
        self._abandon()
        self._thread.shutdown(wait=wait, cancel_futures=True)

    def _abandon(self) -> None:
        if self._request:
            self._request.progress.cancelled = True
            self._request.future.cancel()
            self._request = None

    def _deliver(self) -> None:
        request = self._request
        if not request or not request.future.done():
            return
        self._request = None
        error = request.future.exception()
        if isinstance(error, Exception):
            request.failed(error)
        else:
            request.done(request.future.result())
        self.busy_changed.emit()
