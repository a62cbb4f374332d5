"""Small widgets that keep users' text plain and read numbers as people type them."""

import html
from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFocusEvent, QHideEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLabel, QLineEdit, QPlainTextEdit, QPushButton, QSizePolicy, QWidget

from mapgui.model.errors import ModelError
from mapgui.model.numbers import read_number, show

_FEWEST_LINES, _MOST_LINES = 2, 7

if TYPE_CHECKING:
    _Widget = QWidget
else:
    # A class can have only one Qt base.
    _Widget = object


def plain_label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    label = QLabel(wordWrap=wrap)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    label.setProperty("role", role)
    return label


def set_hint(label: QLabel, text: str) -> None:
    """The label takes no room while it has nothing to say."""
    if text != label.text() or not text:
        label.setText(text)
        label.setVisible(bool(text))


def plain_tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is HTML, so make it HTML that reads as the text."""
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>' if text else ""


def set_plain_tooltip(widget: QWidget, text: str) -> None:
    widget.setToolTip(plain_tooltip(text))


def without_mnemonic(text: str) -> str:
    """For buttons, tabs and menus, where & would underline the next letter."""
    return text.replace("&", "&&")


def button(text: str, clicked: Callable[[], object], role: str = "") -> QPushButton:
    widget = QPushButton(without_mnemonic(text), autoDefault=False)
    widget.setProperty("role", role)
    widget.clicked.connect(lambda: clicked())
    return widget


def mark_invalid(widget: QWidget, message: str | None) -> None:
    if (message or "") == widget.accessibleDescription():
        return
    widget.setAccessibleDescription(message or "")
    set_plain_tooltip(widget, message or "")
    widget.setProperty("invalid", bool(message))
    widget.style().unpolish(widget)
    widget.style().polish(widget)


class Typed(_Widget):
    """Hands each keystroke's text to `accept`, which raises ModelError if it cannot be used.

    Connect `invalid` (field, reason or None) to the controller's `set_invalid`. Escape drops half-typed text.
    Pass `session` as the edit's `merge`, so that the keystrokes of one visit are one undo step.
    """

    invalid = Signal(object, object)

    def _start(self, name: str, accept: Callable[[str], None]) -> None:
        self.setAccessibleName(name)
        self.reason: str | None = None
        self.session = object()
        self._accept = accept
        self._shown = ""
        self._busy = False

    def _put(self, text: str) -> None:
        raise NotImplementedError

    def show_text(self, text: str) -> None:
        """Follow the document, but leave what is being typed, and half-typed text of an unchanged value."""
        changed, self._shown = text != self._shown, text
        if changed and not self._busy:
            self._revert()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and not self.reason:
            history = (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)
            if any(event.matches(keys) for keys in history):
                # What was typed is in the document, so the document's history takes the key.
                event.ignore()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.reason and (event.key() == Qt.Key.Key_Escape or event.matches(QKeySequence.StandardKey.Undo)):
            self._revert()
        else:
            super().keyPressEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        # A field that cannot be seen must not keep the plot dimmed.
        if self.reason and not event.spontaneous():
            self._revert()
        super().hideEvent(event)

    def _finished(self) -> None:
        self.session = object()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._finished()
        super().focusOutEvent(event)

    def _revert(self) -> None:
        self._busy = True
        self._put(self._shown)
        self._busy = False
        self._set_reason(None)

    def _typed(self, text: str) -> None:
        if self._busy:
            return
        self._busy = True
        try:
            self._accept(text)
            self._set_reason(None)
        except ModelError as error:
            self._set_reason(str(error))
        finally:
            self._busy = False

    def _set_reason(self, reason: str | None) -> None:
        if reason != self.reason:
            self.reason = reason
            mark_invalid(self, reason)
            self.invalid.emit(id(self), reason)


class TextField(Typed, QLineEdit):
    def __init__(self, name: str, accept: Callable[[str], None]) -> None:
        super().__init__()
        self._start(name, accept)
        self.textEdited.connect(self._typed)
        self.returnPressed.connect(self._finished)

    def _put(self, text: str) -> None:
        self.setText(text)
        self.setCursorPosition(0)


class TextBox(Typed, QPlainTextEdit):
    """Several lines; it grows with its text."""

    def __init__(self, name: str, accept: Callable[[str], None]) -> None:
        super().__init__()
        self._start(name, accept)
        self.setTabChangesFocus(True)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.document().setDocumentMargin(1)
        self.textChanged.connect(lambda: self._typed(self.toPlainText()))
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    def _put(self, text: str) -> None:
        self.setPlainText(text)

    def _fit(self) -> None:
        lines = min(max(round(self.document().size().height()), _FEWEST_LINES), _MOST_LINES)
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 14)


class NumberField(TextField):
    """With `blank`, an empty field is allowed and calls that."""

    def __init__(
        self, name: str, accept: Callable[[float], None], blank: Callable[[], None] | None = None
    ) -> None:
        super().__init__(
            name, lambda text: blank() if blank and not text.strip() else accept(read_number(text))
        )
        self.setAlignment(Qt.AlignmentFlag.AlignRight)

    def show_number(self, value: float | None) -> None:
        self.show_text("" if value is None else show(value, 12))
