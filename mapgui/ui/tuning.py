"""Settings of the whole process that keep the window quick and small."""

import builtins
import ctypes
import gc
import sys

from PySide6.QtCore import QObject, QTimer

_M_ARENA_MAX = -8


def import_plainly() -> None:
    """PySide reads the source of each module imported after it, for a feature that mapgui never uses."""
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)


def share_process(owner: QObject) -> None:
    """Keep workers from harming the window's thread. Called once, at start-up."""
    # Every Qt call gives up the interpreter lock; by default it then waits 5 ms to get it back from a worker.
    sys.setswitchinterval(0.0002)
    # glibc would give each worker a heap of its own, and keep what is freed in every one of them.
    if sys.platform == "linux":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    # The collector would otherwise destroy Qt objects on whichever thread happens to allocate.
    gc.disable()
    timer = QTimer(owner, interval=500)
    timer.timeout.connect(_collect)
    timer.start()


def _collect() -> None:
    _, young_runs, middle_runs = gc.get_count()
    gc.collect(2 if middle_runs >= 10 else 1 if young_runs >= 5 else 0)
