"""The base of every editor: controls that read from the document and write to it."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtWidgets import QPushButton

from mapgui.model.document import Document
from mapgui.model.errors import ModelError
from mapgui.model.presets import Change
from mapgui.ui.controller import Controller
from mapgui.ui.editors.controls import Choice, Options
from mapgui.ui.editors.follower import Follower, Read
from mapgui.ui.fields import (
    NumberField,
    TextBox,
    TextField,
    Typed,
    button,
    mark_invalid,
)
from mapgui.ui.waiting import wait_for

T = TypeVar("T")
F = TypeVar("F", bound=Typed)
Write = Callable[[Document, T], Document | Change]

# With more rows, an edit that goes through them would hold up the window.
_QUICK_ROWS = 20_000


class Run:
    """One control's successive edits. Each starts from the document as it was before the first of them, so
    that the values passed on the way (half a name, the presets above the wanted one) destroy nothing."""

    def __init__(self) -> None:
        self.origin: Document | None = None
        self.result: Document | None = None

    def start(self, present: Document) -> Document:
        if self.origin is None or present != self.result:
            self.origin = self.result = present
        return self.origin


class Panel(Follower):
    """`read` gives a control's value and `write` the edited document; `field` is where its errors lie."""

    def text_field(self, name: str, field: str, read: Read[str], write: Write[str]) -> TextField:
        run = Run()
        widget: TextField = TextField(name, lambda text: self.commit(run, name, write, text, widget.session))
        return self._typed_in(widget, field, lambda document: widget.show_text(read(document)))

    def text_box(self, name: str, field: str, read: Read[str], write: Write[str]) -> TextBox:
        run = Run()
        widget: TextBox = TextBox(name, lambda text: self.commit(run, name, write, text, widget.session))
        return self._typed_in(widget, field, lambda document: widget.show_text(read(document)))

    def optional_number(
        self, name: str, field: str, read: Read[float | None], write: Write[float | None]
    ) -> NumberField:
        run = Run()

        def accept(value: float | None = None) -> None:
            self.commit(run, name, write, value, widget.session)

        widget = NumberField(name, accept, blank=accept)
        widget.setPlaceholderText("none")
        return self._typed_in(widget, field, lambda document: widget.show_number(read(document)))

    def choice(
        self, name: str, field: str, options: Read[Options], read: Read[str], write: Write[str]
    ) -> Choice:
        run = Run()

        def choose(key: str) -> None:
            unchanged = key == read(run.start(self.controller.document))
            change = (lambda origin, _: origin) if unchanged else partial(self._patiently, write)
            self._attempt(lambda: self.commit(run, name, change, key))
            update(self.controller.document)

        def update(document: Document) -> None:
            widget.show_choice(options(document), read(document))

        widget = Choice(name, choose)
        self.on_refresh(update)
        self.on_error(lambda error: mark_invalid(widget, reason_for(error, field)))
        return widget

    def action(self, text: str, write: Callable[[Document], Document], undo_text: str = "") -> QPushButton:
        def act() -> None:
            self.controller.edit(write(self.controller.document), undo_text or text)

        return button(text, partial(self._attempt, act))

    def toggle(self, text: str, *, opened: bool = False) -> QPushButton:
        """A button for a swap's key to consult."""
        widget = button(text, lambda: None)
        widget.setCheckable(True)
        widget.setChecked(opened)
        widget.toggled.connect(self._refresh_anyway)
        return widget

    def commit(self, run: Run, name: str, write: Write[T], value: T, merge: object = None) -> None:
        result = write(run.start(self.controller.document), value)
        document, note = result if isinstance(result, Change) else (result, "")
        self.controller.edit(document, f"Change {name[:1].lower()}{name[1:]}", merge)
        run.result = self.controller.document
        self.tell(note)

    def _patiently(self, write: Write[T], document: Document, value: T) -> Document | Change:
        work = partial(write, document, value)
        return wait_for(self.window(), "Working…", work) if document.data.rows > _QUICK_ROWS else work()

    def _attempt(self, act: Callable[[], None]) -> None:
        try:
            act()
        except ModelError as error:
            self.tell(str(error))

    def _typed_in(self, widget: F, field: str, update: Callable[[Document], object]) -> F:
        self.on_refresh(update)
        self.on_error(error_marker(self.controller, widget, field))
        return widget


def error_marker(controller: Controller, widget: Typed, fields: str) -> Callable[[ModelError | None], None]:
    """Marks the widget for text that cannot be read, or else for an error of the document in its fields."""

    def mark(error: ModelError | None) -> None:
        mark_invalid(widget, widget.reason or reason_for(error, fields))

    widget.invalid.connect(controller.set_invalid)
    widget.invalid.connect(lambda: mark(controller.error))
    return mark


def reason_for(error: ModelError | None, fields: str) -> str | None:
    """The error's message if it lies in one of these fields, which `|` separates."""
    inside = error and any(f"{error.field}/".startswith(f"{field}/") for field in fields.split("|") if field)
    return str(error) if inside else None
