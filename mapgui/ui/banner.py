"""A strip across the window for news that is about no one field: a file refused, work recovered."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QHBoxLayout, QWidget

from mapgui.ui.fields import button, mark_invalid, plain_label

_BRIEF_MS = 3000


class Banner(QFrame):
    """It floats over the bottom of its parent, so that nothing jumps when it appears."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setProperty("role", "notice")
        self.text = plain_label(wrap=True)
        row = QHBoxLayout(self)
        row.setContentsMargins(14, 8, 8, 8)
        row.addWidget(self.text, 1)
        row.addWidget(button("Close", self.hide))
        self._timer = QTimer(self, interval=_BRIEF_MS, singleShot=True)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def tell(self, text: str, *, error: bool = False, briefly: bool = False) -> None:
        self.text.setText(text)
        mark_invalid(self, text if error else None)
        self._timer.start() if briefly else self._timer.stop()
        self.place()
        self.show()
        self.raise_()

    def place(self) -> None:
        room = self.window().rect()
        width = min(720, room.width() - 24)
        height = self.heightForWidth(width)
        self.setGeometry((room.width() - width) // 2, room.height() - height - 16, width, height)
