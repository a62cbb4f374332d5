"""The controls for how a file is read, and the file as it stands."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from mapgui.tables import Options
from mapgui.tables.cells import tidy
from mapgui.tables.grid import Row, column_letters
from mapgui.tables.options import ONE_COLUMN, WHITESPACE
from mapgui.ui.data.rows import ROOT, Data, Index
from mapgui.ui.editors.controls import Choice
from mapgui.ui.fields import plain_label

Offers = dict[object, str]

_ENCODINGS: Offers = {
    "ascii": "ASCII", "utf-8": "UTF-8", "utf-16": "UTF-16", "cp1252": "Western", "cp1250": "Central European",
    "cp1251": "Cyrillic", "cp1253": "Greek", "cp1254": "Turkish", "cp1257": "Baltic",
    "mac-roman": "Mac Roman", "cp932": "Japanese", "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional", "cp949": "Korean",
}  # fmt: skip
_SEPARATORS: Offers = {
    ",": "comma", ";": "semicolon", "\t": "tab", WHITESPACE: "spaces", "|": "bar", ONE_COLUMN: "none",
}  # fmt: skip
_TITLES = {
    "sheet": "Sheet", "encoding": "Encoding", "separator": "Separator", "decimal": "Decimal mark",
    "header": "Header", "across": "Layout",
}  # fmt: skip
_STACKED = "stacked"
_LAYOUTS: Offers = {False: "columns", True: "rows", _STACKED: "a group in each column"}
_HEADER_ROWS = 100


class OptionsBar(QWidget):
    """Each list shows what was used, whether it was chosen or worked out."""

    def __init__(self, change: Callable[[Options], None]) -> None:
        super().__init__()
        self._change = change
        self._chosen = Options()
        self._offered: dict[str, list[object]] = {}
        self._choices = {key: Choice(title, partial(self._choose, key)) for key, title in _TITLES.items()}
        self._range = QLineEdit(placeholderText="all, or B2:D40")
        self._range.setAccessibleName("Range")
        self._range.editingFinished.connect(self._choose_range)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(2)
        self._labels = {}
        for column, (key, control) in enumerate([*self._choices.items(), ("cells", self._range)]):
            self._labels[key] = plain_label(control.accessibleName(), "hint")
            self._grid.addWidget(self._labels[key], 0, column)
            self._grid.addWidget(control, 1, column)
            control.setMinimumWidth(96)

    def show_options(
        self, chosen: Options, used: Options, sheets: Sequence[str], rows: Sequence[Row]
    ) -> None:
        self._chosen = chosen
        headers: Offers = {row.line: f"row {row.line}" for row in rows[:_HEADER_ROWS]}
        offers: dict[str, Offers] = {
            "sheet": {name: name for name in sheets},
            "encoding": _ENCODINGS if not sheets and (used.encoding or not rows) else {},
            "separator": {} if sheets else _SEPARATORS,
            "decimal": {".": "point: 0.5", ",": "comma: 0,5"},
            "header": {} if used.across else {0: "none", **headers},
            "across": _LAYOUTS,
        }
        for column, (key, choice) in enumerate(self._choices.items()):
            value = _STACKED if key == "across" and used.stacked else getattr(used, key)
            offered = offers[key] and {None: "automatic", **offers[key]}
            if offered and value not in offered:
                offered[value] = str(value)
            self._offered[key] = list(offered)
            options = [(str(index), text) for index, text in enumerate(offered.values())]
            choice.show_choice(options, str(self._offered[key].index(value)) if offered else "")
            choice.setVisible(bool(offered))
            self._labels[key].setVisible(bool(offered))
            self._grid.setColumnStretch(column, bool(offered) * (5 if key == "across" else 3))
        self._grid.setColumnStretch(len(self._choices), 3)
        self._range.setText(chosen.cells or "")

    @property
    def is_typing(self) -> bool:
        return self._range.hasFocus()

    def _choose(self, key: str, index: str) -> None:
        # Rows and ranges belong to the sheet that they were chosen on.
        start = Options(decimal=self._chosen.decimal) if key == "sheet" else self._chosen
        value = self._offered[key][int(index)]
        if key == "across":
            start, value = start.but(stacked=value == _STACKED), False if value == _STACKED else value
        self._change(start.but(**{key: value}))

    def _choose_range(self) -> None:
        cells = self._range.text().strip() or None
        if cells != self._chosen.cells:
            self._change(self._chosen.but(cells=cells, header=self._chosen.header and None))


class FileModel(QAbstractTableModel):
    """The first rows of the file, numbered and lettered as a range counts them."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._rows: Sequence[Row] = ()
        self._width = 0

    def show(self, rows: Sequence[Row]) -> None:
        self.beginResetModel()
        self._rows, self._width = rows, max((len(row.cells) for row in rows), default=0)
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._width

    def data(self, index: Index, role: int = Data.DisplayRole) -> str | None:
        cells = self._rows[index.row()].cells
        return (
            tidy(cells[index.column()][:500])
            if role == Data.DisplayRole and index.column() < len(cells)
            else None
        )

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Data.DisplayRole
    ) -> str | None:
        if role != Data.DisplayRole:
            return None
        vertical = orientation == Qt.Orientation.Vertical
        return str(self._rows[section].line) if vertical else column_letters(section + 1)
