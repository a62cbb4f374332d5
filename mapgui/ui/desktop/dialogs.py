"""The frame shared by the Help menu's windows."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QHBoxLayout, QListWidget, QPlainTextEdit, QVBoxLayout, QWidget

from mapgui.ui.fields import button


def show_dialog(
    parent: QWidget | None, title: str, rows: Sequence[QWidget], buttons: Sequence[QWidget] = ()
) -> QDialog:
    """Show the rows above a line of buttons, without blocking. The last row takes the spare height."""
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    column, foot = QVBoxLayout(dialog), QHBoxLayout()
    for row in rows:
        column.addWidget(row, stretch=row is rows[-1])
    for each in buttons:
        foot.addWidget(each)
    foot.addStretch()
    foot.addWidget(button("Close", dialog.close))
    column.addLayout(foot)
    dialog.resize(960, 600)
    dialog.show()
    return dialog


def text_pane(name: str) -> QPlainTextEdit:
    pane = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    pane.setAccessibleName(name)
    return pane


def contents_list(name: str, titles: Sequence[str]) -> QListWidget:
    contents = QListWidget()
    contents.setWordWrap(True)
    contents.setSpacing(3)
    contents.setAccessibleName(name)
    contents.addItems(titles)
    contents.setFixedWidth(220)
    contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return contents


def side_by_side(*widgets: QWidget) -> QWidget:
    row = QWidget()
    layout = QHBoxLayout(row)
    layout.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        layout.addWidget(widget, stretch=widget is widgets[-1])
    return row
