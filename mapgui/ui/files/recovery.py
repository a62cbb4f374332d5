"""A copy of each document's unsaved work, kept on disk until it is saved or given up."""

import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer

from mapgui.files import write_atomically
from mapgui.model import storage
from mapgui.model.document import Document
from mapgui.ui.controller import Controller
from mapgui.ui.worker import Worker

_DELAY_MS = 200


def recovery_folder() -> Path:
    return (
        Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))
        / "unsaved"
    )


@dataclass(frozen=True)
class Slot:
    """Where one copy lives. Its lock tells a running mapgui's copy from a dead one's."""

    file: Path
    lock: QLockFile

    @classmethod
    def at(cls, file: Path) -> "Slot":
        lock = QLockFile(str(file.with_suffix(".lock")))
        lock.setStaleLockTime(0)
        return cls(file, lock)

    @property
    def origin(self) -> Path | None:
        """The file that the document was opened from."""
        note = self.file.with_suffix(".origin")
        return Path(os.fsdecode(note.read_bytes())) if note.exists() else None

    def write(self, document: Document, origin: Path | None) -> None:
        if origin:
            write_atomically(self.file.with_suffix(".origin"), os.fsencode(origin))
        storage.save(document, self.file)

    def clear(self) -> None:
        self.file.unlink(missing_ok=True)
        self.file.with_suffix(".origin").unlink(missing_ok=True)


def abandoned() -> Iterator[Slot]:
    """The copies left by a mapgui that was killed, now locked by this one."""
    for file in sorted(recovery_folder().glob(f"*{storage.SUFFIX}")):
        slot = Slot.at(file)
        if slot.lock.tryLock(0):
            yield slot


class Keeper(QObject):
    def __init__(
        self, controller: Controller, slot: Slot | None, failed: Callable[[Exception], None]
    ) -> None:
        super().__init__(controller)
        self._controller, self._failed = controller, failed
        self._slot = slot or Slot.at(recovery_folder() / f"{time.time_ns()}-{os.getpid()}{storage.SUFFIX}")
        self._worker = Worker(self)
        self._has_failed = False
        self._timer = QTimer(self, interval=_DELAY_MS, singleShot=True)
        self._timer.timeout.connect(self._keep)
        controller.changed.connect(self.schedule)

    def schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def discard(self) -> None:
        self._timer.stop()
        self._controller.changed.disconnect(self.schedule)
        self._worker.close(wait=True)
        self._slot.clear()
        self._slot.lock.unlock()

    def _keep(self) -> None:
        controller, slot = self._controller, self._slot
        if self._worker.busy or controller.dragging:
            self._timer.start()
        elif not controller.modified:
            slot.clear()
        else:
            document, origin = controller.document, controller.path

            def write() -> None:
                slot.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                slot.lock.tryLock(0)
                slot.write(document, origin)

            self._worker.submit(write, lambda _: None, self._report_once)

    def _report_once(self, error: Exception) -> None:
        if not self._has_failed:
            self._has_failed = True
            self._failed(error)
