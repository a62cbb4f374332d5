"""The list to choose from that the editors share."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox

from mapgui.families import FAMILIES
from mapgui.model.presets import SHELVES

# A key with its text, or None for a dividing line.
Options = Sequence[tuple[str, str] | None]

_ARROW_AND_PADDING = 40


def family_options() -> list[tuple[str, str] | None]:
    """Continuous families, then discrete ones, each in alphabetical order."""
    shelves = (
        sorted((family.name, family.title) for family in FAMILIES.values() if family.discrete == discrete)
        for discrete in (False, True)
    )
    return [*next(shelves), None, *next(shelves)]


def preset_options() -> Options:
    shelves = ([None, *((preset.key, preset.title) for preset in shelf)] for shelf in SHELVES)
    return [option for shelf in shelves for option in shelf][1:]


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
