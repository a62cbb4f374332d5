"""Controls that the editors share, beside those of ui/fields.py."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QFocusEvent, QHideEvent, QKeyEvent, QKeySequence, QWheelEvent
from PySide6.QtWidgets import QComboBox, QPlainTextEdit, QSizePolicy

from mapgui.families import FAMILIES
from mapgui.model.errors import ModelError
from mapgui.ui.fields import mark_invalid

# A key with its text, or None for a dividing line.
Options = Sequence[tuple[str, str] | None]

_ARROW_AND_PADDING = 40
_FEWEST_LINES, _MOST_LINES = 2, 7


def family_options() -> list[tuple[str, str] | None]:
    """Continuous families, then discrete ones, each in alphabetical order."""
    shelves = (
        sorted((family.name, family.title) for family in FAMILIES.values() if family.discrete == discrete)
        for discrete in (False, True)
    )
    return [*next(shelves), None, *next(shelves)]


class Choice(QComboBox):
    """A list to choose from, which leaves the wheel to the sidebar."""

    def __init__(self, name: str, choose: Callable[[str], None]) -> None:
        super().__init__(maxVisibleItems=32, minimumContentsLength=6)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._options: Options = ()
        self.currentIndexChanged.connect(lambda index: choose(self.itemData(index)))

    def show_choice(self, options: Options, key: str) -> None:
        if options == self._options and key == self.currentData():
            return
        with QSignalBlocker(self):
            if options != self._options:
                self._options = options
                self.clear()
                for option in options:
                    if option:
                        self.addItem(option[1], option[0])
                    else:
                        self.insertSeparator(self.count())
            self.setCurrentIndex(self.findData(key))

    def fit_text(self) -> None:
        self.setFixedWidth(self.fontMetrics().horizontalAdvance(self.currentText()) + _ARROW_AND_PADDING)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + _ARROW_AND_PADDING)
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def _is_history_key(event: QEvent) -> bool:
    keys = QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo
    return isinstance(event, QKeyEvent) and any(map(event.matches, keys))


class TextBox(QPlainTextEdit):
    """A TextField of several lines, which grows with its text."""

    invalid = Signal(object, object)

    def __init__(self, name: str, accept: Callable[[str], None]) -> None:
        super().__init__(tabChangesFocus=True)
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.document().setDocumentMargin(1)
        self.reason: str | None = None
        self.session = object()
        self._accept = accept
        self._shown = ""
        self._busy = False
        self.textChanged.connect(self._typed)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    def show_text(self, text: str) -> None:
        changed, self._shown = text != self._shown, text
        if changed and not self._busy:
            self._revert()

    def event(self, event: QEvent) -> bool:
        # What was typed is in the document, so the document's history takes the keys for undo and redo.
        if event.type() == QEvent.Type.ShortcutOverride and not self.reason and _is_history_key(event):
            event.ignore()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.reason and event.key() == Qt.Key.Key_Escape:
            self._revert()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.session = object()
        super().focusOutEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        if self.reason and not event.spontaneous():
            self._revert()
        super().hideEvent(event)

    def _fit(self) -> None:
        lines = min(max(round(self.document().size().height()), _FEWEST_LINES), _MOST_LINES)
        self.setFixedHeight(lines * (self.fontMetrics().lineSpacing() + 1) + 14)

    def _revert(self) -> None:
        self._busy = True
        self.setPlainText(self._shown)
        self._busy = False
        self._set_reason(None)

    def _typed(self) -> None:
        if self._busy:
            return
        self._busy = True
        try:
            self._accept(self.toPlainText())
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
