"""Changes to a document's rows and columns. Text that is typed or pasted is read as a file's would be."""

import csv
import io
from collections.abc import Collection, Iterator, Sequence
from typing import cast

import numpy as np

from mapgui.arrays import Indices
from mapgui.model.document import Document
from mapgui.model.errors import ModelError
from mapgui.model.naming import free_name, refuse_taken_name
from mapgui.model.presets import columns_in
from mapgui.model.table import Column, Table, is_text
from mapgui.progress import checkpoint
from mapgui.tables.cells import is_word, quoted, tidy
from mapgui.tables.columns import Cells
from mapgui.tables.options import WHITESPACE, AmbiguousError
from mapgui.tables.separators import find_separator

_ROWS_AT_ONCE = 2_000


def used_columns(document: Document) -> list[str]:
    likelihood = document.likelihood
    sources = likelihood.observed, likelihood.observed_upper, *likelihood.args.values(), likelihood.weight
    names = [*columns_in(document, *sources, document.row_filter), likelihood.group]
    return list(dict.fromkeys(filter(None, names)))


def column_names(document: Document) -> list[str]:
    """The data's columns, then any that the model still waits for."""
    return list(dict.fromkeys([*document.data.columns, *used_columns(document)]))


def with_cells(document: Document, row: int, column: int, typed: Sequence[Sequence[str]]) -> Document:
    """`typed` holds columns of text, whose first cell goes to this place. The table grows as needed."""
    rows = max(document.data.rows, row + len(typed[0]))
    columns = _columns(document, rows)
    names = list(columns)
    for place, cells in enumerate(typed, column):
        name = names[place] if place < len(names) else free_name(document, f"column {place + 1}", columns)
        old = columns[name] if name in columns else np.full(rows, np.nan)
        columns[name] = _overwritten(old, row, name, cells, name == document.likelihood.group)
    return _with_table(document, columns)


def with_pasted(document: Document, row: int, column: int, text: str) -> Document:
    """A first row that repeats the columns' names is passed over."""
    rows = _split(text)
    names = column_names(document)[column:]
    if len(rows) > 1 and [tidy(cell).lower() for cell in rows[0]] == [
        name.lower() for name in names[: len(rows[0])]
    ]:
        rows = rows[1:]
    width = max(map(len, rows), default=0)
    if not width:
        raise ModelError("There is no text to paste.")
    typed = [[cells[place] if place < len(cells) else "" for cells in rows] for place in range(width)]
    return with_cells(document, row, column, typed)


def with_cells_cleared(document: Document, areas: Sequence[tuple[slice, slice]]) -> Document:
    """Each area is rows and columns."""
    columns = _columns(document, document.data.rows)
    for rows, places in areas:
        for name in list(columns)[places]:
            columns[name] = columns[name].copy()
            columns[name][rows] = _gap(columns[name])
    return _with_table(document, columns) if document.data.rows else document


def copied(table: Table, rows: Indices, names: Sequence[str]) -> Iterator[Sequence[str | float | None]]:
    """Whole columns come with their names."""
    if len(rows) == table.rows > 1:
        yield names
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        checkpoint(start / len(rows))
        cells = (table.columns[name][rows[start : start + _ROWS_AT_ONCE]].tolist() for name in names)
        yield from ([cell if cell == cell else None for cell in row] for row in zip(*cells, strict=True))


def with_row(document: Document, row: int) -> Document:
    """An empty one, above this row."""
    columns = {
        name: cast(Column, np.insert(cells, row, _gap(cells)))
        for name, cells in _columns(document, document.data.rows).items()
    }
    off = _rows_off(document)
    return _with_rows_off(_with_table(document, columns), off + (off >= row))


def without_rows(document: Document, rows: Indices) -> Document:
    """`rows` ascend."""
    off = np.setdiff1d(_rows_off(document), rows, assume_unique=True)
    columns = {name: cast(Column, np.delete(cells, rows)) for name, cells in document.data.columns.items()}
    return _with_rows_off(_with_table(document, columns), off - rows.searchsorted(off))


def with_rows_switched(document: Document, rows: Indices) -> Document:
    """Off, unless all of them are off already."""
    off = np.zeros(document.data.rows, dtype=bool)
    off[_rows_off(document)] = True
    off[rows] = not off[rows].all()
    return _with_rows_off(document, np.flatnonzero(off))


def with_column(document: Document, name: str) -> Document:
    refuse_taken_name(document, name)
    rows = document.data.rows
    return document.but(data=Table({**_columns(document, rows), name: np.full(rows, np.nan)}))


def without_columns(document: Document, names: Collection[str]) -> Document:
    if needed := next((name for name in names if name in used_columns(document)), None):
        raise ModelError(f"The column '{needed}' cannot be deleted, since the model or the filter uses it.")
    return document.but(
        data=Table({name: cells for name, cells in document.data.columns.items() if name not in names})
    )


def _rows_off(document: Document) -> Indices:
    """A generator, here and below, lets the window's thread run between the rows."""
    return np.fromiter((row for row in document.rows_off), np.intp)


def _with_rows_off(document: Document, rows: Indices) -> Document:
    return document.but(rows_off=tuple(int(row) for row in rows))


def _gap(column: Column) -> str | float:
    return "" if is_text(column) else np.nan


def _columns(document: Document, rows: int) -> dict[str, Column]:
    """Every column, lengthened to so many rows."""
    columns = {}
    for name in column_names(document):
        cells = document.data.columns.get(name, np.empty(0))
        more = np.full(rows - len(cells), _gap(cells), dtype=cells.dtype)
        columns[name] = cast(Column, np.concatenate([cells, more])) if len(more) else cells
    return columns


def _with_table(document: Document, columns: dict[str, Column]) -> Document:
    return document.but(data=Table(columns), summary=None, draws="")


def _overwritten(column: Column, row: int, name: str, typed: Sequence[str], is_group: bool) -> Column:
    """An empty column takes its kind from what first goes into it."""
    cells = Cells(name, ["\n".join(" ".join(cell.splitlines()) for cell in typed)])
    if not is_text(column) and (is_group or not cells.is_numeric) and np.isnan(column).all():
        column = np.full(len(column), "", dtype=object)
    column = column.copy()
    if is_text(column):
        column[row : row + len(typed)] = cells.labels().values
        return column
    try:
        converted = cells.floats(cells.decimal(set(), None), len(typed))
    except AmbiguousError as error:
        raise ModelError(f"{error.question} Write it as {' or '.join(error.answers)}.") from None
    if converted.remarks:
        index, word = next(iter(converted.remarks.items()))
        raise ModelError(f"'{name}' holds numbers, and {quoted(word)} (row {row + index + 1}) is none.")
    if converted.sides is not None:
        censored = typed[int(np.flatnonzero(converted.sides)[0])]
        raise ModelError(
            f"{quoted(censored)} is a censored value, which a cell cannot hold. Import it instead."
        )
    column[row : row + len(typed)] = converted.values
    return column


def _split(text: str) -> list[list[str]]:
    """Unlike a file's reader, keeps every row in its place, blank or not."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")
    try:
        separator = "\t" if "\t" in text else find_separator(text[:20_000], None)
        if separator == WHITESPACE and any(not is_word(cell) for cell in text[:20_000].split()):
            return [line.split() for line in text.split("\n")]
        return list(csv.reader(io.StringIO(text), delimiter=separator.strip(" ") or "\t"))
    except AmbiguousError as error:
        raise ModelError(f"{error.question} Paste it into the main window, where you can say.") from None
    except csv.Error as error:
        raise ModelError(f"The text cannot be pasted: {error}.") from None
