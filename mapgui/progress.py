"""How long work reports its progress and learns that it is no longer wanted."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from threading import Lock


class Cancelled(BaseException):
    """Raised at a checkpoint. Like KeyboardInterrupt, it passes through `except Exception`."""


@dataclass
class Progress:
    """Shared by the thread that works and the thread that watches."""

    fraction: float | None = None
    cancelled: bool = False
    # By `time.perf_counter`. Work that is still going then is cancelled.
    deadline: float = math.inf
    # While the watcher holds this, the work waits at its next checkpoint.
    gate: Lock = field(default_factory=Lock)


_watched: ContextVar[Progress | None] = ContextVar("progress", default=None)


@contextmanager
def watching(progress: Progress) -> Iterator[None]:
    token = _watched.set(progress)
    try:
        yield
    finally:
        _watched.reset(token)


def checkpoint(fraction: float | None = None) -> None:
    """Long loops call this every few milliseconds, with the share done if they know it."""
    progress = _watched.get()
    if progress is None:
        return
    with progress.gate:
        pass
    if progress.cancelled or time.perf_counter() > progress.deadline:
        raise Cancelled
    if fraction is not None:
        progress.fraction = fraction
