"""A box of controls that follows the document, and is rebuilt only when the document's structure changes."""

from collections.abc import Callable, Iterator
from typing import Self, TypeVar

import shiboken6
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QBoxLayout, QHBoxLayout, QLabel, QWidget

from mapgui.model.document import Document
from mapgui.model.errors import ModelError
from mapgui.ui.controller import Controller
from mapgui.ui.fields import plain_label, set_hint
from mapgui.ui.guarding import guarded

T = TypeVar("T")
W = TypeVar("W", bound=QWidget)
Read = Callable[[Document], T]

SPACING = 7
LABEL_WIDTH = 80
_NOTHING = object()
_ACROSS, _DOWN = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom


class Follower(QWidget):
    """A subclass makes its controls in `build`. One inside another is kept up to date by it; one that
    stands alone calls `follow`."""

    rebuilt = Signal()

    def __init__(self, controller: Controller, *, horizontal: bool = False) -> None:
        super().__init__()
        self.controller = controller
        self._lay_out(_ACROSS if horizontal else _DOWN, SPACING)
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
        if isinstance(widget, Follower):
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

    def add_swap(self, key: Read[T], make: Callable[[T], "Follower | None"]) -> None:
        """A place for a panel that is made when `key` first calls for it."""
        self.add(_Swap(self.controller, key, make))

    def tell(self, text: str) -> None:
        """Shown until this panel's part of the document next changes."""
        if self._notice is None and text:
            self.add_notice()
        if self._notice:
            set_hint(self._notice, text)

    def _refresh_anyway(self) -> None:
        self._watched = _NOTHING
        self.refresh(self.controller.document)

    def _follow_document(self) -> None:
        if self.isVisible() or not self.window().isVisible():
            self.refresh(self.controller.document)

    def _follow_error(self) -> None:
        self.mark(self.controller.error)

    def _lay_out(self, direction: QBoxLayout.Direction, spacing: int) -> None:
        self.box = QBoxLayout(direction, self)
        self.box.setContentsMargins(0, 0, 0, 0)
        self.box.setSpacing(spacing)

    def _empty(self) -> None:
        """The layout goes whole: PySide's wrappers of single items can outlive what they point to."""
        for child in _children(self):
            # One of these may be in the middle of handling the very click that replaces it.
            child.hide()
            child.deleteLater()
        direction, spacing = self.box.direction(), self.box.spacing()
        shiboken6.delete(self.box)
        self._lay_out(direction, spacing)

    def _rebuild(self, document: Document) -> None:
        focused = QApplication.focusWidget()
        name = _control_name(focused) if focused and self.isAncestorOf(focused) else None
        self._updates, self._markers, self._notice = [], [], None
        self._empty()
        self.build(document)
        for update in self._updates:
            update(document)
        for marker in self._markers if self._marked else ():
            marker(self._marked)
        was_empty, self._is_empty = self._is_empty, not self.box.count()
        if self._is_empty != was_empty and not self._following:
            self.setHidden(self._is_empty)
        if self.isVisible():
            _show_at_once(self)
        self.rebuilt.emit()
        if name is not None and (stops := [stop for stop in tab_stops(self) if stop.isVisibleTo(self)]):
            next((stop for stop in stops if _control_name(stop) == name), stops[0]).setFocus()


class _Swap(Follower):
    def __init__(self, controller: Controller, key: Read[T], make: Callable[[T], Follower | None]) -> None:
        super().__init__(controller)
        self._key: Read[object] = key
        self._make: Read[Follower | None] = lambda document: make(key(document))

    def shape(self, document: Document) -> object:
        return self._key(document)

    def build(self, document: Document) -> None:
        if panel := self._make(document):
            self.add(panel)


def tab_stops(parent: QWidget) -> Iterator[QWidget]:
    """In the order in which they were added."""
    for child in _children(parent):
        if child.focusPolicy() & Qt.FocusPolicy.TabFocus:
            yield child
        else:
            yield from tab_stops(child)


def _children(parent: QWidget) -> list[QWidget]:
    return [child for child in parent.children() if isinstance(child, QWidget) and not child.isWindow()]


def _control_name(widget: QWidget) -> tuple[type, str]:
    return type(widget), widget.accessibleName() or str(widget.property("text"))


def _show_at_once(panel: QWidget) -> None:
    """Qt would take a round of events for each level of nesting: a flicker, and too late for the focus."""
    for child in _children(panel):
        if not child.testAttribute(Qt.WidgetAttribute.WA_WState_ExplicitShowHide):
            child.show()
    widget: QWidget | None = panel
    while widget and (layout := widget.layout()):
        layout.activate()
        widget = widget.parentWidget()
