"""The reader from end to end: source, grid, layout, columns."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypedDict, Unpack

import numpy as np

from mapgui.arrays import Floats, Indices
from mapgui.model.errors import ModelError
from mapgui.model.table import Column
from mapgui.progress import checkpoint
from mapgui.tables.body import gather
from mapgui.tables.cells import quoted
from mapgui.tables.columns import Cells, Converted, Sides
from mapgui.tables.grid import MAX_BYTES, Grid, cropped, turned
from mapgui.tables.layout import find_layout, runs_across
from mapgui.tables.options import Options
from mapgui.tables.strays import Strays
from mapgui.tables.text import Text
from mapgui.tables.workbook import OLE, ZIP, Workbook

Source = Text | Workbook


class Arguments(TypedDict, total=False):
    sheet: str | int | None
    cells: str | None
    encoding: str | None
    separator: str | None
    decimal: str | None
    header: int | None
    across: bool | None


@dataclass(frozen=True)
class Reading:
    # Floats with NaN where missing, or text with "" where missing.
    columns: dict[str, Column]
    # For columns with cells like <0.006, whose number is in `columns`: -1 for at most, 1 for at least, else 0.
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
    body = gather(grid, layout)
    lines = body.lines
    columns = _named_columns(layout.names, body.pieces)
    converted, decimal = _convert(columns, len(lines), grid.options)
    strays = Strays(converted, lines)
    dropped = strays.find()
    skipped = body.skipped | {int(lines[row]): reason for row, reason in dropped.items()}
    kept = np.delete(np.arange(len(lines)), list(dropped))
    if not converted or not len(kept):
        raise ModelError("There is no data: no row below the header holds a value.")
    remarks = {
        name: {
            int(kept.searchsorted(row)): text for row, text in column.remarks.items() if row not in dropped
        }
        for name, column in converted.items()
    }
    notes = [
        *_skipping_notes(
            [row.line for row in head if row.line < layout.first_line and row.line != layout.header], skipped
        )
    ]
    if not dropped and strays.ends_with_sum():
        notes.append(
            f"Row {lines[-1]} equals the sum of the rows above. If it is a total, leave it out of the range."
        )
    notes += _column_notes(columns, remarks, lines[kept])
    return Reading(
        columns={
            name: _read_only(column.values[kept] if dropped else column.values)
            for name, column in converted.items()
        },
        censored={name: column.sides[kept] for name, column in converted.items() if column.sides is not None},
        remarks={name: found for name, found in remarks.items() if found},
        lines=lines[kept],
        notes=notes,
        options=replace(
            grid.options, decimal=decimal, header=layout.header, across=bool(grid.options.across)
        ),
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


def _read_only(column: Column) -> Column:
    column.flags.writeable = False
    return column


def _skipping_notes(above: list[int], skipped: dict[int, str]) -> Iterator[str]:
    if above:
        rows = f"Row {above[0]} is" if len(above) == 1 else f"{len(above)} rows are"
        yield f"{rows} passed over, above the data."
    for line in sorted(skipped)[:10]:
        yield f"Row {line} is passed over: it is {skipped[line]}."
    if len(skipped) > 10:
        yield f"{len(skipped) - 10:,} more rows like these are passed over."


def _column_notes(columns: list[Cells], remarks: dict[str, dict[int, str]], lines: Indices) -> Iterator[str]:
    for cells in columns:
        if found := remarks[cells.name]:
            row, text = next(iter(found.items()))
            more = f", as do {len(found) - 1:,} more cells" if len(found) > 1 else ""
            yield f"In '{cells.name}', {quoted(text)} (row {lines[row]}) is no number and counts as missing{more}."
        if cells.is_numeric and any(number.percent for number in cells.numbers.values()):
            yield f"In '{cells.name}', percentages are read as fractions: 25% is 0.25."
