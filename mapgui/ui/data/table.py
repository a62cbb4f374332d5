"""The data table: edit, paste, and switch rows off, while the plot follows."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QHBoxLayout,
    QInputDialog,
    QMenu,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from mapgui.arrays import Indices
from mapgui.compute.observations import SWITCHED_OFF
from mapgui.compute.spreadsheet import delimited
from mapgui.compute.tally import tally
from mapgui.model.document import Batch, Document
from mapgui.model.errors import ModelError
from mapgui.model.parsing import parse
from mapgui.tables import editing
from mapgui.ui.controller import Controller
from mapgui.ui.data.rows import Data, Index, RowsModel, RowsView
from mapgui.ui.data.tool import Tool
from mapgui.ui.fields import TextField, button, plain_label, set_hint
from mapgui.ui.waiting import wait_for

Key = QKeySequence.StandardKey
_TICK = int(Data.CheckStateRole)
_FIXED = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE, _TICKABLE = _FIXED | Qt.ItemFlag.ItemIsEditable, _FIXED | Qt.ItemFlag.ItemIsUserCheckable
_SUMMARY = "These data are a summary (n, mean and sd). Rows typed here replace it."


class _EditableRows(RowsModel):
    """Has an empty row at the end to type into, and a tick box for each row."""

    typed = Signal(int, int, str)
    ticked = Signal(int)
    spare_rows = 1
    last_title = "Use"

    def flags(self, index: Index) -> Qt.ItemFlag:
        return (
            _EDITABLE if index.column() < len(self.names) else _TICKABLE if self._has_tick(index) else _FIXED
        )

    def data(self, index: Index, role: int = Data.DisplayRole) -> object:
        if role == _TICK and self._has_tick(index):
            off = self.reason(index.row()) == SWITCHED_OFF
            return Qt.CheckState.Unchecked if off else Qt.CheckState.Checked
        return super().data(index, role)

    def setData(self, index: Index, value: object, role: int = Data.EditRole) -> bool:
        if role == Data.CheckStateRole:
            self.ticked.emit(index.row())
        elif value != self.data(index, Data.EditRole):
            self.typed.emit(index.row(), index.column(), str(value))
        return True

    def _has_tick(self, index: Index) -> bool:
        return index.column() == len(self.names) and index.row() < self.document.data.rows


class _KeyedView(RowsView):
    """A tool window hears its parent's shortcuts too, such as Paste; the view's own must win."""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() in (
            event.Type.ShortcutOverride,
            event.Type.KeyPress,
        ):
            keys = QKeySequence(event.keyCombination())
            action = next((each for each in self.actions() if keys in each.shortcuts()), None)
            if action and self.state() != self.State.EditingState:
                if event.type() == event.Type.KeyPress:
                    action.trigger()
                event.accept()
                return True
        return super().event(event)


class DataTable(Tool):
    def __init__(self, controller: Controller, parent: QWidget) -> None:
        super().__init__("Data", controller, parent)
        self._counted: Batch | None = None
        self._model = _EditableRows(controller.document, self)
        self._model.typed.connect(self._type)
        self._model.ticked.connect(lambda row: self._guarded(partial(self._switch, np.array([row]))))
        self._view = _KeyedView("Data", self._model)
        self._view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self._menu = QMenu(self)
        self._view.customContextMenuRequested.connect(self._show_menu)
        self._filter = TextField("Use only rows where", self._set_filter)
        self._filter.setPlaceholderText("for example, x > 0")
        self._filter.invalid.connect(controller.set_invalid)
        # Why the last action changed nothing; it stands until the document changes.
        self._refusal = ""
        self._tally, self._error = plain_label(wrap=True), plain_label(role="error", wrap=True)
        self._add_actions()
        self._lay_out()
        controller.state_changed.connect(self._show_state)
        columns = self._view.columnViewportPosition(len(self._model.names))
        self.resize(min(max(columns + 200, 380), 600), 540)
        self._view.setFocus()

    def _add_actions(self) -> None:
        commands: list[tuple[str, Callable[[], object], Key | str]] = [
            ("Switch rows off or on", lambda: self._switch(self._rows()), "Ctrl+Space"),
            ("Insert a row", self._insert_row, "Ins"),
            ("Delete rows", self._delete_rows, "Ctrl+Del"),
            ("Add a column…", self._ask_for_column, ""),
            ("Delete columns", self._delete_columns, ""),
            ("Copy", self._copy, Key.Copy),
            ("Paste", self._paste, Key.Paste),
            ("Clear cells", self._clear, Key.Delete),
        ]
        for text, run, keys in commands:
            action = QAction(text, self._view)
            action.setShortcuts(keys if isinstance(keys, Key) else [QKeySequence(keys)])
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            action.triggered.connect(partial(self._guarded, run))
            self._view.addAction(action)

    def _lay_out(self) -> None:
        switch, more = self._view.actions()[0], QPushButton("Edit", autoDefault=False)
        more.setMenu(self._menu)
        self._menu.addActions(self._view.actions())
        buttons = QHBoxLayout()
        buttons.addWidget(button(switch.text(), switch.trigger))
        buttons.addWidget(more)
        buttons.addStretch()
        filtering = QHBoxLayout()
        filtering.addWidget(plain_label(self._filter.accessibleName()))
        filtering.addWidget(self._filter)
        layout = QVBoxLayout(self)
        layout.addLayout(buttons)
        layout.addWidget(self._view, 1)
        layout.addLayout(filtering)
        layout.addWidget(self._tally)
        layout.addWidget(self._error)

    def follow(self) -> None:
        self._refusal = ""
        self._model.show(self._controller.document)
        self._filter.show_text(self._controller.document.row_filter or "")
        self._show_state()

    def _show_state(self) -> None:
        controller = self._controller
        if not self.isVisible():
            return
        set_hint(self._error, self._refusal or controller.message or "")
        document, report = controller.document, controller.report
        if document.batch == self._counted:
            return
        solved = (
            report and not controller.error and report.document == document.but(view=report.document.view)
        )
        # Once solved, the rows in use are in the cache.
        self._counted = document.batch if solved else None
        waiting = "Counting…" * controller.worker.busy
        self._tally.setText(_SUMMARY if document.summary else tally(document) if self._counted else waiting)

    def _guarded(self, run: Callable[[], object], _checked: bool = False) -> None:
        try:
            run()
        except ModelError as error:
            self._refusal = str(error)
            self._show_state()

    def _edit(self, text: str, change: Callable[[Document], Document]) -> None:
        self._controller.edit(wait_for(self, f"{text}…", partial(change, self._controller.document)), text)

    def _selected(self) -> tuple[Indices, list[int]]:
        """Rows and columns, from the selection's ranges: a list of its cells could be millions long."""
        rows = np.zeros(self._model.document.data.rows, dtype=bool)
        columns: set[int] = set()
        for part in self._view.selectionModel().selection().toList():
            rows[part.top() : part.bottom() + 1] = True
            columns.update(range(part.left(), min(part.right() + 1, len(self._model.names))))
        return np.flatnonzero(rows), sorted(columns)

    def _rows(self) -> Indices:
        rows, _ = self._selected()
        if not len(rows):
            raise ModelError("Select some rows first.")
        return rows

    def _corner(self) -> tuple[int, int]:
        """The top left of the selection, or else the start of the empty row."""
        parts = self._view.selectionModel().selection().toList()
        row = min((part.top() for part in parts), default=self._model.document.data.rows)
        column = min((part.left() for part in parts), default=0)
        return row, column if column < len(self._model.names) else 0

    def _type(self, row: int, column: int, text: str) -> None:
        change = partial(editing.with_cells, row=row, column=column, typed=[[text]])
        self._guarded(partial(self._edit, "Edit a cell", change))

    def _switch(self, rows: Indices) -> None:
        self._edit("Switch rows", partial(editing.with_rows_switched, rows=rows))

    def _insert_row(self) -> None:
        self._edit("Insert a row", partial(editing.with_row, row=self._corner()[0]))

    def _delete_rows(self) -> None:
        self._edit("Delete rows", partial(editing.without_rows, rows=self._rows()))
        self._view.clearSelection()

    def _ask_for_column(self) -> None:
        dialog = QInputDialog(self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Add a column")
        dialog.setLabelText("The column's name")
        dialog.textValueSelected.connect(lambda name: self._guarded(partial(self._add_column, name)))
        dialog.open()

    def _add_column(self, name: str) -> None:
        self._edit("Add a column", partial(editing.with_column, name=name.strip()))

    def _delete_columns(self) -> None:
        names = [self._model.names[column] for column in self._selected()[1]]
        if not names:
            raise ModelError("Select some columns first.")
        self._edit("Delete columns", partial(editing.without_columns, names=names))

    def _copy(self) -> None:
        (rows, columns), table = self._selected(), self._model.document.data
        names = [name for column in columns if (name := self._model.names[column]) in table.columns]
        mark = self.locale().decimalPoint()
        text = wait_for(self, "Copying…", lambda: delimited(editing.copied(table, rows, names), "\t", mark))
        QApplication.clipboard().setText(text)

    def _paste(self) -> None:
        (row, column), text = self._corner(), QApplication.clipboard().text()
        self._edit("Paste", partial(editing.with_pasted, row=row, column=column, text=text))

    def _clear(self) -> None:
        parts = self._view.selectionModel().selection().toList()
        areas = [
            (slice(part.top(), part.bottom() + 1), slice(part.left(), part.right() + 1)) for part in parts
        ]
        self._edit("Clear cells", partial(editing.with_cells_cleared, areas=areas))

    def _set_filter(self, text: str) -> None:
        if text.strip():
            parse(text, "The filter")
        document = self._controller.document.but(row_filter=text if text.strip() else None)
        self._controller.edit(document, "Filter the rows", self._filter.session)

    def _show_menu(self, point: QPoint) -> None:
        self._menu.popup(self._view.viewport().mapToGlobal(point))
