"""A small editable table of a document's numbers and labels, with errors marked on their cells."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QHideEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from mapgui.model.document import Document
from mapgui.model.errors import ModelError
from mapgui.ui.controller import Controller
from mapgui.ui.fields import plain_tooltip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

_ROW_HEIGHT, _MOST_ROWS, _NARROWEST_COLUMN = 24, 8, 56
# Translucent, so that it reads on any theme's paper.
_ERROR_TINT = QColor(220, 40, 40, 90)
_ROOT = QModelIndex()


@dataclass(frozen=True)
class GridColumn:
    """Each function takes the row last."""

    title: str
    field: Callable[[int], str]
    read: Callable[[Document, int], str]
    write: Callable[[Document, str, int], Document]


class _Cells(QAbstractTableModel):
    def __init__(
        self, grid: "Grid", controller: Controller, columns: Sequence[GridColumn], rows: int
    ) -> None:
        super().__init__(grid)
        self._controller, self._columns, self._rows = controller, columns, rows
        self._undo_text = f"Change {grid.accessibleName().lower()}"
        self.document = controller.document
        self.error: ModelError | None = None
        # A cell whose text could not be used: its row and column, the text, and the reason.
        self._refused: tuple[tuple[int, int], str, str] | None = None

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self._rows

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self._columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        shown = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self._columns[section].title if shown else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        row, column = index.row(), self._columns[index.column()]
        refused = self._refused if self._refused and self._refused[0] == (row, index.column()) else None
        if role in (Role.DisplayRole, Role.EditRole):
            return refused[1] if refused else column.read(self.document, row)
        if role not in (Role.BackgroundRole, Role.ToolTipRole):
            return None
        # An error in a whole row of the document marks each of its cells.
        marked = (
            self.error
            and self.error.field.count("/") > 1
            and f"{column.field(row)}/".startswith(f"{self.error.field}/")
        )
        reason = refused[2] if refused else str(self.error) if marked else ""
        return (_ERROR_TINT if role == Role.BackgroundRole else plain_tooltip(reason)) if reason else None

    def setData(self, index: Index, value: object, role: int = Role.EditRole) -> bool:
        try:
            document = self._columns[index.column()].write(self._controller.document, str(value), index.row())
        except ModelError as error:
            self.refuse(((index.row(), index.column()), str(value), str(error)))
        else:
            self.refuse(None)
            self._controller.edit(document, self._undo_text)
        return True

    def refuse(self, refused: tuple[tuple[int, int], str, str] | None) -> None:
        self._refused = refused
        self._controller.set_invalid(id(self), refused[2] if refused else None)
        self.repaint()

    def repaint(self) -> None:
        if self._rows:
            self.dataChanged.emit(self.index(0, 0), self.index(self._rows - 1, len(self._columns) - 1))


class Grid(QTableView):
    def __init__(self, controller: Controller, name: str, columns: Sequence[GridColumn], rows: int) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._cells = _Cells(self, controller, columns, rows)
        self.setModel(self._cells)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setEditTriggers(self.editTriggers() | QTableView.EditTrigger.SelectedClicked)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        header = self.horizontalHeader()
        header.setFixedHeight(_ROW_HEIGHT)
        header.setHighlightSections(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setMinimumSectionSize(_NARROWEST_COLUMN)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        scroll_bar = self.horizontalScrollBar().sizeHint().height() * (len(columns) > 4)
        self.setFixedHeight(_ROW_HEIGHT * (1 + min(rows, _MOST_ROWS)) + 2 * self.frameWidth() + scroll_bar)

    def chosen_row(self) -> int:
        """The last, until the user has been in another."""
        return self.currentIndex().row() % self._cells.rowCount() if self._cells.rowCount() else 0

    def show_document(self, document: Document) -> None:
        self._cells.document = document
        self._cells.refuse(None)

    def mark(self, error: ModelError | None) -> None:
        self._cells.error = error
        self._cells.repaint()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._cells.refuse(None)
        super().hideEvent(event)
