"""A document's notes, such as a lesson's question, above its views."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout

from mapgui.ui.controller import Controller
from mapgui.ui.fields import button, plain_label, set_plain_tooltip
from mapgui.ui.style import Style

_MOST_LINES = 5


class Notes(QFrame):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.setProperty("role", "notice")
        self.text = plain_label(wrap=True)
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.text.setMaximumHeight(round(_MOST_LINES * Style().line))
        self.text.setMinimumWidth(1)
        row = QHBoxLayout(self)
        row.setContentsMargins(10, 6, 4, 6)
        row.addWidget(self.text, 1)
        row.addWidget(button("Hide", self.hide, "quiet"), alignment=Qt.AlignmentFlag.AlignTop)
        self.hide()
        controller.changed.connect(self.follow)

    def follow(self) -> None:
        notes = self._controller.document.notes
        if notes != self.text.text():
            self.text.setText(notes)
            set_plain_tooltip(self.text, notes)
            self.setVisible(bool(notes.strip()))
