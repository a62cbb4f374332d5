"""The base of every editor: controls bound to the document, rebuilt only when its structure changes."""

from collections.abc import Callable
from functools import partial
from typing import Self, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QBoxLayout, QHBoxLayout, QLabel, QPushButton, QWidget

from mapgui.model.document import Document
from mapgui.model.errors import ModelError
from mapgui.model.presets import Change
from mapgui.ui.controller import Controller
from mapgui.ui.editors.controls import Choice, Options
from mapgui.ui.editors.layouts import control_name, empty, show_at_once, tab_stops
from mapgui.ui.fields import (
    NumberField,
    TextBox,
    TextField,
    Typed,
    button,
    mark_invalid,
    plain_label,
    set_hint,
)
from mapgui.ui.guarding import guarded
from mapgui.ui.waiting import wait_for

T = TypeVar("T")
W = TypeVar("W", bound=QWidget)
F = TypeVar("F", bound=Typed)
Read = Callable[[Document], T]
Write = Callable[[Document, T], Document | Change]

SPACING = 7
LABEL_WIDTH = 80
_NOTHING = object()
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


class Panel(QWidget):
    """A subclass makes its controls in `build`. A panel inside another is kept up to date by it; one that
    stands alone calls `follow`."""

    rebuilt = Signal()

    def __init__(self, controller: Controller, *, horizontal: bool = False) -> None:
        super().__init__()
        self.controller = controller
        self.box = QBoxLayout(
            QBoxLayout.Direction.LeftToRight if horizontal else QBoxLayout.Direction.TopToBottom, self
        )
        self.box.setContentsMargins(0, 0, 0, 0)
        self.box.setSpacing(SPACING)
        self._updates: list[Callable[[Document], object]] = []
        self._markers: list[Callable[[ModelError | None], object]] = []
        self._shape = self._watched = _NOTHING
        self._marked: ModelError | None = None
        self._notice: QLabel | None = None
        self._following = self._is_empty = False

    def watched(self, document: Document) -> object:
        """Everything that this panel shows; while it stays equal, a refresh costs nothing."""
        return object()

    def shape(self, document: Document) -> object:
        """Whatever decides which controls there are."""
        return None

    def build(self, document: Document) -> None:
        raise NotImplementedError

    def follow(self) -> Self:
        self._following = True
        self.controller.changed.connect(self._follow_document)
        self.controller.solved.connect(self._follow_error)
        self._follow_document()
        return self

    def refresh(self, document: Document) -> None:
        watched = self.watched(document)
        if watched == self._watched:
            return
        self._watched = watched
        if self._notice and self._notice.text():
            self.tell("")
        shape = self.shape(document)
        if shape != self._shape:
            self._shape = shape
            self._rebuild(document)
        else:
            for update in self._updates:
                update(document)

    def mark(self, error: ModelError | None) -> None:
        if error is not self._marked:
            self._marked = error
            for marker in self._markers:
                marker(error)

    @guarded
    def showEvent(self, event: QShowEvent) -> None:
        if self._following:
            self._follow_document()
            self._follow_error()
        super().showEvent(event)

    def on_refresh(self, update: Callable[[Document], object]) -> None:
        self._updates.append(update)

    def on_error(self, marker: Callable[[ModelError | None], object]) -> None:
        self._markers.append(marker)

    def add(self, widget: W, stretch: int = 0) -> W:
        self.box.addWidget(widget, stretch)
        if isinstance(widget, Panel):
            self.on_refresh(widget.refresh)
            self.on_error(widget.mark)
            widget.rebuilt.connect(self.rebuilt)
        return widget

    def add_row(self, *items: QWidget | str) -> None:
        """Text labels the control after it; the controls share the rest of the width equally."""
        row = QHBoxLayout()
        self.box.addLayout(row)
        for position, item in enumerate(items):
            if isinstance(item, str):
                label = plain_label(item)
                label.setMinimumWidth(0 if position else LABEL_WIDTH)
                row.addWidget(label)
            else:
                row.addWidget(item, 1)

    def add_heading(self, text: str, role: str, beside: QWidget | None = None) -> None:
        row = QHBoxLayout()
        self.box.addLayout(row)
        row.addWidget(plain_label(text, role), 1)
        if beside:
            row.addWidget(beside)

    def add_hint(self, read: Read[str]) -> QLabel:
        """It takes no room while it has nothing to say."""
        label = self.add(plain_label(role="hint", wrap=True))
        self.on_refresh(lambda document: set_hint(label, read(document)))
        return label

    def add_notice(self) -> None:
        """Where `tell` speaks."""
        self._notice = self.add(plain_label(role="error", wrap=True))
        self._notice.hide()

    def add_swap(self, key: Read[T], make: Callable[[T], "Panel | None"]) -> None:
        """A place for a panel that is made when `key` first calls for it."""
        self.add(_Swap(self.controller, key, make))

    def tell(self, text: str) -> None:
        """Shown until this panel's part of the document next changes."""
        if self._notice is None and text:
            self.add_notice()
        if self._notice:
            set_hint(self._notice, text)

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

    def _refresh_anyway(self) -> None:
        self._watched = _NOTHING
        self.refresh(self.controller.document)

    def _follow_document(self) -> None:
        if self.isVisible() or not self.window().isVisible():
            self.refresh(self.controller.document)

    def _follow_error(self) -> None:
        self.mark(self.controller.error)

    def _rebuild(self, document: Document) -> None:
        focused = QApplication.focusWidget()
        name = control_name(focused) if focused and self.isAncestorOf(focused) else None
        self._updates, self._markers, self._notice = [], [], None
        empty(self.box)
        self.build(document)
        for update in self._updates:
            update(document)
        for marker in self._markers if self._marked else ():
            marker(self._marked)
        was_empty, self._is_empty = self._is_empty, not self.box.count()
        if self._is_empty != was_empty and not self._following:
            self.setHidden(self._is_empty)
        if self.isVisible():
            show_at_once(self)
        self.rebuilt.emit()
        if name is not None and (stops := list(tab_stops(self.box))):
            next((stop for stop in stops if control_name(stop) == name), stops[0]).setFocus()


class _Swap(Panel):
    def __init__(self, controller: Controller, key: Read[T], make: Callable[[T], Panel | None]) -> None:
        super().__init__(controller)
        self._key: Read[object] = key
        self._make: Read[Panel | None] = lambda document: make(key(document))

    def shape(self, document: Document) -> object:
        return self._key(document)

    def build(self, document: Document) -> None:
        if panel := self._make(document):
            self.add(panel)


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
