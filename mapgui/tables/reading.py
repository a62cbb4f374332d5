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
from mapgui.tables.grid import MAX_BYTES, Grid, Row, cropped, turned
from mapgui.tables.layout import find_layout, refuse_split_numbers, runs_across
from mapgui.tables.options import ONE_COLUMN, AmbiguousError, Options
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
    body = gather(grid, layout)
    cells = _named_columns(layout.names, body.pieces)
    columns, decimal = _convert(cells, len(body.lines), grid.options)
    strays = Strays(columns, body.lines)
    with np.errstate(all="ignore"):
        dropped = strays.find()
        maybe_total = not dropped and strays.ends_with_sum()
    if not options.cells and not grid.options.across and (line := strays.second_table(dropped)):
        ranges = {"the first table": f"1:{line - 1}", "the second": f"{line}:", "all as one": "1:"}
        raise AmbiguousError(
            f"A second table seems to begin at row {line}.",
            {answer: Options(cells=rows) for answer, rows in ranges.items()},
        )
    lines = np.delete(body.lines, list(dropped))
    if not columns or not len(lines):
        raise ModelError("There is no data: no row below the header holds a value.")
    columns = {name: column.without(sorted(dropped)) for name, column in columns.items()}

    above = sum(row.line < layout.first_line and row.line != layout.header for row in head)
    skipped = body.skipped | {int(body.lines[row]): reason for row, reason in dropped.items()}
    notes = [*_skipping_notes(above, skipped), *_column_notes(cells, columns, lines)]
    if maybe_total:
        notes.append(
            "The last row equals the sum of those above. If it is a total, leave it out of the range."
        )
    return Reading(
        columns={name: column.values for name, column in columns.items()},
        censored={name: column.sides for name, column in columns.items() if column.sides is not None},
        remarks={name: column.remarks for name, column in columns.items() if column.remarks},
        lines=lines,
        notes=notes,
        options=replace(
            grid.options, decimal=decimal, header=layout.header, across=bool(grid.options.across)
        ),
    )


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


def _skipping_notes(above: int, skipped: dict[int, str]) -> Iterator[str]:
    if above:
        rows = "1 row above the data is" if above == 1 else f"{above} rows above the data are"
        yield f"{rows} passed over."
    for line in sorted(skipped)[:10]:
        yield f"Row {line} of the file is passed over: it is {skipped[line]}."
    if len(skipped) > 10:
        yield f"{len(skipped) - 10:,} more rows like these are passed over."


def _column_notes(columns: list[Cells], converted: dict[str, Converted], lines: Indices) -> Iterator[str]:
    for cells in columns:
        if found := converted[cells.name].remarks:
            row, text = next(iter(found.items()))
            more = f", as do {len(found) - 1:,} more cells" if len(found) > 1 else ""
            place = f"in '{cells.name}' (row {lines[row]} of the file)"
            yield f"{quoted(text)} {place} is no number and counts as missing{more}."
        percent = {number.percent for number in cells.numbers.values()}
        if cells.is_numeric and True in percent:
            others = " Its cells without % are taken as they stand." * (False in percent)
            yield f"In '{cells.name}', percentages are read as fractions: 25% is 0.25.{others}"
