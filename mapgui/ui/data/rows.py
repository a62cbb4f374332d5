"""A document's data as a Qt table, with the rows that are left out greyed and the reason beside them."""

from collections.abc import Mapping
from functools import lru_cache

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
)
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView, QWidget

from mapgui.compute.leaving_out import reasons_in
from mapgui.model.document import Document
from mapgui.model.presets import columns_in, recognise
from mapgui.model.rewriting import number_text
from mapgui.model.table import is_text
from mapgui.tables.editing import column_names

Index = QModelIndex | QPersistentModelIndex
Data = Qt.ItemDataRole
ROOT = QModelIndex()

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_GREYED: dict[int, QPalette.ColorRole | None] = {
    Data.ForegroundRole: QPalette.ColorRole.PlaceholderText,
    Data.BackgroundRole: QPalette.ColorRole.AlternateBase,
    Data.ToolTipRole: None,
}
# Qt asks about every role of every cell, so those that it gets no answer to must cost nothing.
_ANSWERED = frozenset(map(int, (Data.DisplayRole, Data.EditRole, Data.TextAlignmentRole, *_GREYED)))
_WIDEST_COLUMN = 220
_ROWS_MEASURED = 20
_COLUMNS_MEASURED = 40


class RowsModel(QAbstractTableModel):
    """The data's columns, then one that says why a row is left out."""

    document: Document
    names: list[str]
    spare_rows = 0
    last_title = "Left out"
    # What a file has in cells that hold no number, by column and row.
    remarks: Mapping[str, Mapping[int, str]] = {}

    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self._adopt(document)

    def show(self, document: Document) -> None:
        """Keeps the selection and the scrolling unless the columns change."""
        if document.batch == self.document.batch:
            self.document = document
            return
        before, after = self.document.data.rows, document.data.rows
        if column_names(document) != self.names:
            self.beginResetModel()
            finish = self.endResetModel
        elif after > before:
            self.beginInsertRows(ROOT, before, after - 1)
            finish = self.endInsertRows
        elif after < before:
            self.beginRemoveRows(ROOT, after, before - 1)
            finish = self.endRemoveRows
        else:
            finish = None
        self._adopt(document)
        if finish:
            finish()
        if self.rowCount():
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, len(self.names)))
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(self.names))

    def _adopt(self, document: Document) -> None:
        self.document = document
        self.names = column_names(document)
        self.reason = lru_cache(maxsize=512)(reasons_in(document))
        self._roles = _role_titles(document)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.document.data.rows + self.spare_rows

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.names) + 1

    def cell(self, row: int, column: int) -> str | float | None:
        if row >= self.document.data.rows:
            return None
        if column == len(self.names):
            return self.reason(row)
        cells = self.document.data.columns.get(self.names[column])
        if cells is None or cells[row] != cells[row]:
            return self.remarks.get(self.names[column], {}).get(row)
        return str(cells[row]) if is_text(cells) else float(cells[row])

    def data(self, index: Index, role: int = Data.DisplayRole) -> object:
        if role not in _ANSWERED:
            return None
        if role in (Data.DisplayRole, Data.EditRole):
            cell = self.cell(index.row(), index.column())
            if isinstance(cell, float):
                return number_text(cell if role == Data.EditRole else float(f"{cell:.12g}"))
            return cell or ""
        if role == Data.TextAlignmentRole:
            return self._alignment(index.column())
        if reason := self.cell(index.row(), len(self.names)):
            colour = _GREYED[role]
            return QApplication.palette().color(colour) if colour else f"Left out: {reason}"
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Data.DisplayRole) -> object:
        if orientation == Qt.Orientation.Vertical:
            number = str(section + 1) if section < self.document.data.rows else "new"
            return number if role == Data.DisplayRole else _RIGHT if role == Data.TextAlignmentRole else None
        if role == Data.DisplayRole:
            name = self.names[section] if section < len(self.names) else None
            return f"{self.last_title}\n" if name is None else f"{name}\n{self._roles.get(name, '')}"
        return self._alignment(section) if role == Data.TextAlignmentRole else None

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        cells = self.document.data.columns.get(self.names[column]) if column < len(self.names) else None
        return _LEFT if column == len(self.names) or (cells is not None and is_text(cells)) else _RIGHT


class _RowNumbers(QHeaderView):
    def sizeHint(self) -> QSize:
        """Qt would measure two hundred of them after each change."""
        return QSize(self.fontMetrics().horizontalAdvance(f"{self.count():04}") + 14, 0)


class RowsView(QTableView):
    """Does nothing whose cost grows with the number of rows."""

    def __init__(self, name: str, model: QAbstractTableModel) -> None:
        super().__init__(wordWrap=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(name)
        self.setVerticalHeader(
            _RowNumbers(
                Qt.Orientation.Vertical,
                self,
            )
        )
        self.verticalHeader().setSectionsClickable(True)
        self.setModel(model)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setStretchLastSection(True)
        # To paint a selected column's header, Qt would ask about each of its rows.
        self.horizontalHeader().setSelectionModel(QItemSelectionModel(model, self))
        model.modelReset.connect(self.fit_columns)
        self.fit_columns()

    def fit_columns(self) -> None:
        header, model, measure = self.horizontalHeader(), self.model(), self.fontMetrics().horizontalAdvance
        rows = range(min(model.rowCount(), _ROWS_MEASURED))
        for column in range(min(header.count() - 1, _COLUMNS_MEASURED)):
            longest = max(
                (str(model.data(model.index(row, column)) or "") for row in rows), key=len, default=""
            )
            wanted = max(measure(longest) + 8, header.sectionSizeHint(column)) + 12
            self.setColumnWidth(column, min(max(wanted, 76), _WIDEST_COLUMN))

    def dataChanged(self, top_left: Index, bottom_right: Index, roles: object = ()) -> None:
        self.viewport().update()


def _role_titles(document: Document) -> Mapping[str, str]:
    reading = recognise(document)
    titles = {role.key: role.title.lower() for role in reading.form.all_roles} | {"upper": "censoring"}
    found: dict[str, str] = dict.fromkeys(columns_in(document, document.row_filter), "filter")
    for key, source in reading.bindings.items():
        names = columns_in(document, source)
        if key == "upper":
            found |= {name: "censoring" for name in names if found.get(name, "filter") == "filter"}
        else:
            # In where(flag == 1, -inf, x), the value comes last.
            found |= dict.fromkeys(names[:-1], "censoring" if key == "value" else titles.get(key, key))
            found |= dict.fromkeys(names[-1:], titles.get(key, key))
    return {name: f"({title})" for name, title in found.items() if title != name.lower()}
