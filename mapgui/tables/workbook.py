"""A sheet of an xlsx, xls or ods workbook as a grid."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from mapgui.model.errors import ModelError
from mapgui.progress import checkpoint
from mapgui.tables.cells import STORED, is_number
from mapgui.tables.grid import (
    MAX_CELLS,
    Grid,
    Rectangle,
    Row,
    is_comment,
    refuse_too_many_rows,
    too_many_cells,
)
from mapgui.tables.options import Options
from mapgui.tables.sizes import refuse_oversized

ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

_BLOCK_CELLS = 5_000


class Workbook:
    def __init__(self, content: bytes) -> None:
        with _refusing_damage():
            if content.startswith(ZIP):
                refuse_oversized(content)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        worksheets = [each for each in self._book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        worksheets.sort(key=lambda each: each.visible != SheetVisibleEnum.Visible)
        self.sheets = tuple(each.name for each in worksheets)
        self._loaded: dict[str, CalamineSheet] = {}
        if not self.sheets:
            raise ModelError("The workbook has no sheet of cells.")

    def grid(self, options: Options) -> Grid:
        if options.sheet is None:
            return self._first_table(options)
        names: dict[str | int, str] = {**dict(enumerate(self.sheets)), **{name: name for name in self.sheets}}
        if options.sheet not in names:
            listed = ", ".join(map(repr, self.sheets))
            raise ModelError(f"The workbook has no sheet {options.sheet!r}; it has {listed}.", "sheet")
        name = names[options.sheet]
        sheet = self._sheet(name)
        return Grid(partial(_blocks, sheet), replace(options, sheet=name))

    def _first_table(self, options: Options) -> Grid:
        """Passes over cover sheets and notes."""
        tried = []
        for name in self.sheets:
            grid = self.grid(replace(options, sheet=name))
            head = grid.head()
            numbered = sum(any(map(is_number, row.cells)) for row in head)
            if numbered >= 3 and 2 * numbered >= len(head):
                return grid
            tried.append((sum(len(row.filled) + 3 * sum(map(is_number, row.cells)) for row in head), grid))
        return max(tried, key=lambda each: each[0])[1]

    def _sheet(self, name: str) -> CalamineSheet:
        if name not in self._loaded:
            checkpoint()
            with _refusing_damage():
                sheet = self._book.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.height * sheet.width > MAX_CELLS:
                raise too_many_cells(sheet.height * sheet.width)
            refuse_too_many_rows(sheet.height)
            self._loaded = {name: sheet}
        return self._loaded[name]


def _blocks(sheet: CalamineSheet) -> Iterator[Iterable[Row]]:
    if sheet.start is None or sheet.end is None:
        return
    size, first = 1 + _BLOCK_CELLS // sheet.width, 1
    with _refusing_damage():
        # The rows come from the sheet's first, but the cells only from its first used column.
        rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
        while block := list(islice(rows, size)):
            checkpoint(0.5 * first / (sheet.end[0] + 1))
            lines, first = range(first, first + len(block)), first + len(block)
            if any(cells.count("") < len(cells) for cells in block):
                yield _as_block(block, lines, sheet.start[1])


def _as_block(rows: list[Sequence[object]], lines: range, margin: int) -> Iterable[Row]:
    columns = list(zip(*rows, strict=True))
    whole = Rectangle(lines, [[""] * len(rows)] * margin + [list(map(_as_text, cells)) for cells in columns])
    # A column full of numbers shows at once that no row is blank.
    is_full = [set(map(type, cells)) == {float} for cells in columns]
    if any(is_full) and (is_full[0] or not any(map(is_comment, whole.columns[0]))):
        return whole
    return [row for row in whole if not row.is_blank]


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0") + STORED
    if isinstance(cell, bool):
        return str(cell).upper()
    return " ".join(str(cell).splitlines())


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except ModelError:
        raise
    except PasswordError:
        raise ModelError("The workbook is protected by a password. Save a copy without one.") from None
    except BaseException as error:
        # A panic in the library's Rust is no Exception, and has no class to import.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        if requested := re.search(r"([0-9]+) cells requested", str(error)):
            raise too_many_cells(int(requested[1])) from None
        raise ModelError(f"The file is damaged, or is no xlsx, xls or ods workbook ({error}).") from None
