"""One open document: the single entry point for edits, their undo stack, and the solving that follows."""

import logging
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from mapgui.compute.distribution import Interval
from mapgui.compute.report import Report, solve
from mapgui.compute.solution import DoesNotApplyError
from mapgui.model.document import Document
from mapgui.model.errors import ModelError
from mapgui.ui.worker import Worker

# How long an edit may hold the window while it waits for its answer.
_PATIENCE = 0.012

Preparation = Callable[[Report, bool], object]


def as_message(error: Exception) -> ModelError:
    """What to tell the user. An error that nobody expected is logged too."""
    if isinstance(error, ModelError):
        return error
    if isinstance(error, DoesNotApplyError):
        return ModelError(str(error))
    if isinstance(error, OSError) and error.strerror:
        return ModelError(f"{error.strerror}.")
    logging.getLogger("mapgui").error("Unexpected error", exc_info=error)
    return ModelError(
        f"Something went wrong inside mapgui ({error!r}). Your document is safe; the log has the details."
    )


class Controller(QObject):
    changed = Signal()
    solved = Signal()
    state_changed = Signal()

    def __init__(self, document: Document, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.document = document
        self.path: Path | None = None
        # The document as last opened or saved; None if it exists nowhere else.
        self.stored: Document | None = document
        self.opened = document
        self.report: Report | None = None
        self.prepared: object = None
        self.error: ModelError | None = None
        # The document at each index of the stack. Commands hold none: PySide leaks those that Qt discards.
        self._history = [document]
        self._merging: object = None
        self.undo_stack = QUndoStack(self)
        self.undo_stack.indexChanged.connect(self._travel)
        self.worker = Worker(self)
        self.worker.busy_changed.connect(self.state_changed)
        self._prepare: Preparation = _prepare_nothing
        self._gesture: object | None = None
        self._behind = False
        self._invalid: dict[object, str] = {}

    @property
    def modified(self) -> bool:
        """Looking at another view is no reason to ask about saving."""
        return self.stored is None or self.document != _seen_as(self.stored, self.document)

    @property
    def dragging(self) -> bool:
        return self._gesture is not None

    @property
    def message(self) -> str | None:
        """Why the last good report is not the answer to what is on screen."""
        return next(reversed(self._invalid.values()), str(self.error) if self.error else None)

    def edit(self, document: Document, undo_text: str, merge: object = None) -> None:
        """Successive edits with the same `merge`, such as a field's keystrokes, are one undo step."""
        if _seen_as(document, self.document) != self.document:
            self._record(document, undo_text, self._gesture or merge)
        if document != self.document:
            self._set_document(document)

    def look_at(self, **choice: object) -> None:
        """Choose the view's `name`, `parts`, `quantity` or `group`. That is saved, but is no undo step."""
        self._set_document(self.document.but(view=self.document.view.but(**choice)))

    def mark_saved(self, document: Document, path: Path) -> None:
        self.stored, self.path = document, path
        self.changed.emit()

    def remember_zoom(self, plot: str, ranges: tuple[Interval, ...]) -> None:
        """No ranges forget it. Only the plot itself has anything to redo."""
        view = self.document.view
        zooms = {name: zoom for name, zoom in {**view.zooms, plot: ranges}.items() if zoom}
        self.document = self.document.but(view=view.but(zooms=zooms))

    def begin_gesture(self) -> None:
        self._gesture = object()

    def end_gesture(self) -> None:
        gesture, self._gesture = self._gesture, None
        if gesture is None:
            return
        if gesture is self._merging and _seen_as(self._history[-2], self.document) == self.document:
            # The drag ended where it began, so it is no step to undo.
            self.undo_stack.command(self.undo_stack.index() - 1).setObsolete(True)
            self.undo_stack.undo()
        else:
            self.refresh()

    def set_invalid(self, source: object, message: str | None) -> None:
        """Input that has not reached the document, since it cannot be read."""
        if self._invalid.get(source) != message:
            self._invalid.pop(source, None)
            if message:
                self._invalid[source] = message
            self.state_changed.emit()

    def set_preparation(self, prepare: Preparation) -> None:
        """What the visible view computes on the worker after each solve; it arrives as `prepared`."""
        self.worker.cancel()
        self._prepare, self.prepared = prepare, None

    def refresh(self) -> None:
        # Were each move of a drag to cancel the last, a slow model would show nothing until the hand stopped.
        self._behind = self.dragging and self.worker.busy
        if self._behind:
            return
        document, prepare, last, dragging = self.document, self._prepare, self.report, self.dragging

        def work() -> tuple[Report, object]:
            report = solve(document, reusing=last, draft=dragging)
            return report, prepare(report, dragging)

        self.worker.submit(work, self._accept, self._refuse, _PATIENCE, like_last=dragging)

    def cancel(self) -> None:
        self.worker.cancel()
        self._behind = False
        self._refuse(ModelError("Stopped before there was an answer. Edit or undo to go on."))

    def close(self) -> None:
        self.undo_stack.indexChanged.disconnect(self._travel)
        self.worker.close()
        self.set_preparation(_prepare_nothing)

    def _record(self, document: Document, undo_text: str, merge: object) -> None:
        stack = self.undo_stack
        if merge is not None and merge is self._merging:
            self._history[-1] = document
            return
        self._merging = merge
        self._history[stack.index() + 1 :] = [document]
        stack.indexChanged.disconnect(self._travel)
        stack.push(QUndoCommand(undo_text))
        stack.indexChanged.connect(self._travel)

    def _travel(self, index: int) -> None:
        self._merging = None
        self._set_document(_seen_as(self._history[index], self.document))

    def _set_document(self, document: Document) -> None:
        self.document = document
        self.changed.emit()
        self.refresh()

    def _accept(self, answer: tuple[Report, object]) -> None:
        self.report, self.prepared = answer
        self._announce(None)

    def _refuse(self, error: Exception) -> None:
        self._announce(as_message(error))

    def _announce(self, error: ModelError | None) -> None:
        self.error = error
        self.solved.emit()
        self.state_changed.emit()
        if self._behind:
            self.refresh()


def _prepare_nothing(report: Report, dragging: bool) -> None:
    return None


def _seen_as(document: Document, present: Document) -> Document:
    seen = present.view
    return document.but(
        view=document.view.but(
            name=seen.name, quantity=seen.quantity, parts=seen.parts, group=seen.group, zooms=seen.zooms
        )
    )
