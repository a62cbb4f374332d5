"""The reader from end to end: source, grid, layout, columns."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypedDict, Unpack

import numpy as np

from mapgui.arrays import Floats, Indices
from mapgui.model.errors import ModelError
from mapgui.model.table import Column, is_text
from mapgui.progress import checkpoint
from mapgui.tables.body import gather
from mapgui.tables.columns import Cells, Converted, Sides
from mapgui.tables.grid import MAX_BYTES, Grid, Row, cropped, refuse_too_many_rows, turned
from mapgui.tables.labels import mend_labels
from mapgui.tables.layout import find_layout, refuse_counting_header, refuse_split_numbers, runs_across
from mapgui.tables.notes import column_notes, skipping_notes
from mapgui.tables.options import ONE_COLUMN, AmbiguousError, Options
from mapgui.tables.strays import Strays
from mapgui.tables.text import Text
from mapgui.tables.workbook import OLE, ZIP, Workbook

Source = Text | Workbook

# In a table of so few rows, the last is the sum of the others too often to ask about it.
_SUM_BY_CHANCE = 4


class Arguments(TypedDict, total=False):
    sheet: str | int | None
    cells: str | None
    encoding: str | None
    separator: str | None
    decimal: str | None
    header: int | None
    across: bool | None
    stacked: bool | None


@dataclass(frozen=True)
class Reading:
    # Floats with NaN where missing, or text with "" where missing.
    columns: dict[str, Column]
    # For cells like <0.006, whose number is in `columns`: -1 for at most, 1 for at least, else 0.
    censored: dict[str, Sides]
    # Words among numbers, which count as missing, by column and row.
    remarks: dict[str, dict[int, str]]
    # The file's own number for each row.
    lines: Indices
    # What was passed over or changed, in sentences.
    notes: list[str]
    # How the file was read.
    options: Options

    def bounds(self, name: str) -> tuple[Floats, Floats]:
        """The least and the most that each value of a column can be."""
        values, sides = np.asarray(self.columns[name], dtype=float), self.censored.get(name, 0)
        return np.where(sides < 0, -np.inf, values), np.where(sides > 0, np.inf, values)


def read_table(path: str | os.PathLike[str], **options: Unpack[Arguments]) -> Reading:
    """Reads a data file. Raises ModelError, naming the argument that settles it, rather than guess."""
    return read(open_file(path), Options(**options))


def read_text(text: str, **options: Unpack[Arguments]) -> Reading:
    return read(Text(text), Options(**options))


def open_file(path: str | os.PathLike[str]) -> Source:
    """Tells a workbook by its content, since a name's ending often lies."""
    file = Path(path)
    try:
        size = file.stat().st_size
        if size > MAX_BYTES:
            raise ModelError(
                f"A data file may be at most {MAX_BYTES // 10**6} MB; '{file.name}' is {size / 1e6:,.1f} MB."
            )
        if not file.is_file():
            raise ModelError(f"'{file.name}' cannot be read: it is not a file.")
        content = file.read_bytes()
    except OSError as error:
        raise ModelError(f"'{file.name}' cannot be read: {error.strerror}.") from None
    return Workbook(content) if content.startswith((ZIP, OLE)) else Text(content)


def read(source: Source, options: Options) -> Reading:
    grid = _grid(source, options)
    head = grid.head()
    layout = find_layout(head, 1 if grid.options.across else options.header)
    if options.separator is None and grid.options.separator == ",":
        refuse_split_numbers(head, layout)
    if options.header is None and not grid.options.across:
        refuse_counting_header(head)
    body = gather(grid, layout)
    cells = _named_columns(layout.names, body.pieces)
    columns, decimal = _convert(cells, len(body.lines), grid.options)
    with np.errstate(all="ignore"):
        strays = Strays(columns, body.lines)
        dropped = strays.find()
        maybe_total = not (dropped or options.cells) and strays.ends_with_sum()
    if not options.cells and not grid.options.across:
        _refuse_doubtful_rows(strays.second_table(dropped), maybe_total, body.lines)
    lines = np.delete(body.lines, list(dropped))
    if not columns or not len(lines):
        raise ModelError("There is no data: no row below the header holds a value.")
    columns = {name: column.without(sorted(dropped)) for name, column in columns.items()}

    above = [row.line for row in head if row.line < layout.first_line and row.line != layout.header]
    skipped = body.skipped | {int(body.lines[row]): reason for row, reason in dropped.items()}
    values, label_notes = mend_labels({name: column.values for name, column in columns.items()})
    notes = [
        *skipping_notes(above, skipped),
        *(note for each in cells for note in column_notes(each, columns[each.name], lines)),
        *label_notes,
        *["The last row equals the sum of those above. If it is a total, leave it out."] * maybe_total,
    ]
    reading = Reading(
        columns=values,
        censored={name: column.sides for name, column in columns.items() if column.sides is not None},
        remarks={name: column.remarks for name, column in columns.items() if column.remarks},
        lines=lines,
        notes=notes,
        options=replace(
            grid.options, decimal=decimal, header=layout.header, across=bool(grid.options.across)
        ),
    )
    return _stacked(reading) if options.stacked else reading


def first_rows(source: Source, options: Options) -> list[Row]:
    """The top of the file as it stands, to show even when it cannot be read as a table."""
    try:
        return source.grid(options).head()
    except ModelError:
        return (
            []
            if options.separator == ONE_COLUMN
            else first_rows(source, replace(options, separator=ONE_COLUMN))
        )


def _grid(source: Source, options: Options) -> Grid:
    grid = source.grid(options)
    if options.cells:
        grid = cropped(grid, options.cells)
    across = options.header is None and runs_across(grid.head()) if options.across is None else options.across
    return turned(grid) if across else grid


def _named_columns(names: list[str], pieces: list[list[str]]) -> list[Cells]:
    """Drops columns with neither name nor values, and gives the rest names that differ."""
    columns = []
    for index, name in enumerate(names):
        checkpoint(0.5 + 0.25 * index / len(names))
        cells = Cells(name, pieces[index])
        if name or not cells.is_empty:
            columns.append(cells)
    given, used = set(names), set()
    for number, cells in enumerate(columns, 1):
        stem = cells.name or ("value" if len(columns) == 1 else f"column {number}")
        if stem in used or (not cells.name and stem in given):
            stem = next(
                name
                for n in range(2, len(names) + 3)
                if (name := f"{stem} {n}") not in given and name not in used
            )
        cells.name = stem
        used.add(stem)
    return columns


def _convert(columns: list[Cells], rows: int, options: Options) -> tuple[dict[str, Converted], str]:
    """The columns, and the file's decimal mark."""
    marks = set().union(*(cells.marks for cells in columns))
    converted = {}
    for index, cells in enumerate(columns):
        checkpoint(0.75 + 0.25 * index / len(columns))
        if cells.is_numeric:
            converted[cells.name] = cells.floats(
                options.decimal or cells.decimal(marks, options.separator), rows
            )
        else:
            converted[cells.name] = cells.labels()
    return converted, options.decimal or ("," if marks == {","} else ".")


def _refuse_doubtful_rows(second_table: int | None, maybe_total: bool, lines: Indices) -> None:
    if second_table:
        question = f"A second table seems to begin at row {second_table}."
        ranges = {
            "the first table": f"1:{second_table - 1}",
            "the second": f"{second_table}:",
            "all as one": "1:",
        }
    elif maybe_total and len(lines) > _SUM_BY_CHANCE:
        question = f"Row {lines[-1]} equals the sum of those above, so it may be a total."
        ranges = {"a total to leave out": f"1:{lines[-1] - 1}", "data": "1:"}
    else:
        return
    raise AmbiguousError(question, {answer: Options(cells=rows) for answer, rows in ranges.items()})


def _stacked(reading: Reading) -> Reading:
    """The columns of numbers one below the other, with their names as groups. Empty cells make no row."""
    names = [name for name, column in reading.columns.items() if not is_text(column)]
    if len(names) < 2:
        raise ModelError("A group in each column takes two columns of numbers or more.", "stacked")
    rows = len(reading.lines)
    values = np.concatenate([reading.columns[name] for name in names], dtype=float)
    sides = np.concatenate([reading.censored.get(name, np.zeros(rows, np.int8)) for name in names])
    remarks = {
        place * rows + row: text
        for place, name in enumerate(names)
        for row, text in reading.remarks.get(name, {}).items()
    }
    kept = np.union1d(np.flatnonzero(~np.isnan(values)), np.array(list(remarks), dtype=np.intp))
    refuse_too_many_rows(len(kept))
    return replace(
        reading,
        columns={"group": np.array(names, dtype=object)[kept // rows], "value": values[kept]},
        censored={"value": sides[kept]} if reading.censored else {},
        remarks={"value": {int(kept.searchsorted(row)): text for row, text in remarks.items()}}
        if remarks
        else {},
        lines=reading.lines[kept % rows],
    )
