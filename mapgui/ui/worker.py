"""Work off the window's thread. The newest request wins, and can be cancelled."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from concurrent.futures import wait as wait_until_done
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from mapgui.progress import Cancelled, Progress, watching

T = TypeVar("T")


@dataclass
class _Request:
    future: Future[Any]
    progress: Progress
    done: Callable[[Any], None]
    failed: Callable[[Exception], None]


def _tried_here(work: Callable[[], T], patience: float) -> Future[T] | None:
    """None if it reached a checkpoint too late."""
    future: Future[T] = Future()
    try:
        with watching(Progress(deadline=time.perf_counter() + patience)):
            future.set_result(work())
    except Cancelled:
        return None
    except Exception as error:
        future.set_exception(error)
    return future


class Worker(QObject):
    """One thread. `done` or `failed` is called on the window's thread, for the newest request only."""

    busy_changed = Signal()
    _finished = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, "mapgui-worker")
        self._request: _Request | None = None
        self._was_quick = False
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
        *,
        like_last: bool = False,
    ) -> None:
        """Work that ends within `patience` seconds is delivered before this returns, so in the same frame.

        Work `like_last`, which was that quick, is tried on this thread first: handing over takes 1 ms.
        """
        self._abandon()
        progress = Progress()

        def run() -> T:
            with watching(progress):
                return work()

        tried = like_last and self._was_quick
        future = (tried and _tried_here(work, patience)) or self._thread.submit(run)
        self._request = _Request(future, progress, done, failed)
        self._was_quick = bool(wait_until_done([future], 0 if tried else patience).done)
        if self._was_quick:
            self._deliver()
        else:
            future.add_done_callback(lambda _: None if progress.cancelled else self._finished.emit())
            self.busy_changed.emit()

    def paused(self) -> AbstractContextManager[object]:
        """For heavy work on the window's thread, which takes several times as long beside a busy worker."""
        return self._request.progress.gate if self._request else nullcontext()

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
