"""A file as rows of cells, before anything is known about what they mean."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import NamedTuple

from mapgui.model.errors import ModelError
from mapgui.model.table import MAX_ROWS
from mapgui.tables.cells import is_number, is_word
from mapgui.tables.options import Options

MAX_BYTES = 200_000_000
MAX_CELLS = 20_000_000
MAX_COLUMNS = 16_384
HEAD_ROWS = 500

_HEAD_CELLS = 20_000
_BLOCK_ROWS = 2_000
_RANGE = re.compile(r"([A-Z]{0,3})([0-9]{0,9})(?::([A-Z]{0,3})([0-9]{0,9}))?")
_COMMENT = re.compile(r"\s*(#\s|##|#$|```|//|%\s)")
_EMPTY_OR_RULE = re.compile(r"[\s\0\x1a]*|(?=.*(---|===|___|:-|-:))[-=_:+\s]*")


class Row(NamedTuple):
    # As an editor or a spreadsheet numbers it.
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell.strip()]

    @property
    def is_blank(self) -> bool:
        return all(map(_EMPTY_OR_RULE.fullmatch, self.cells))

    @property
    def is_comment(self) -> bool:
        return is_comment(self.cells[0])


@dataclass(frozen=True)
class Rectangle:
    """Rows of equal width, none blank, held by column: the form in which a large file is read quickly."""

    lines: range
    columns: list[list[str]]

    def __iter__(self) -> Iterator[Row]:
        return map(Row, self.lines, map(list, zip(*self.columns, strict=True)))


@dataclass(frozen=True)
class Grid:
    # Starts from the top at each call, a few milliseconds' work to a block, and omits blank rows.
    blocks: Callable[[], Iterable[Iterable[Row]]]
    # The options that gave it, with what was worked out filled in.
    options: Options

    def rows(self) -> Iterator[Row]:
        return chain.from_iterable(self.blocks())

    def head(self) -> list[Row]:
        """Enough rows to tell the layout from."""
        rows, cells = [], 0
        for row in islice(self.rows(), HEAD_ROWS):
            rows.append(row)
            cells += len(row.cells)
            if cells > _HEAD_CELLS and len(rows) > 2:
                break
        return rows


def is_comment(start_of_line: str) -> bool:
    return _COMMENT.match(start_of_line) is not None


def in_blocks(rows: Iterable[Row]) -> Iterator[list[Row]]:
    remaining = (row for row in rows if not row.is_blank)
    while block := list(islice(remaining, _BLOCK_ROWS)):
        yield block


def refuse_too_many_rows(lines: int) -> None:
    """Leaves room for titles and a header; the exact count is checked once they are known."""
    if lines > MAX_ROWS + HEAD_ROWS:
        raise too_many_rows(lines)


def too_many_rows(rows: int) -> ModelError:
    return ModelError(f"A file may have at most {MAX_ROWS // 10**6} million rows; this one has {rows:,}.")


def too_many_cells(cells: int) -> ModelError:
    return ModelError(
        f"A sheet may have at most {MAX_CELLS // 10**6} million cells; this one spans {cells:,}, "
        "counting the empty ones between its values."
    )


def column_number(letters: str) -> int:
    return sum(26**place * (ord(letter) - ord("A") + 1) for place, letter in enumerate(reversed(letters)))


def column_letters(number: int) -> str:
    return column_letters((number - 1) // 26) + chr(ord("A") + (number - 1) % 26) if number else ""


def cropped(grid: Grid, cells: str) -> Grid:
    """Only a range such as B2:D40, B:D, 2:40 or, for everything from one corner on, B2."""
    corners = _RANGE.fullmatch(cells.upper().replace("$", "").replace(" ", ""))
    if corners is None:
        raise ModelError(f"The range must be like B2:D40, B:D or 2:40; it is '{cells}'.", "cells")
    left, top, right, bottom = corners.groups("")
    columns = slice(column_number(left or "A") - 1, column_number(right if top or right else left) or None)
    first, last = int(top or 1), int(bottom or 10**9)

    def rows() -> Iterator[Row]:
        for row in grid.rows():
            if row.line > last:
                return
            if row.line >= first:
                yield Row(row.line, row.cells[columns])

    return replace(grid, blocks=lambda: in_blocks(rows()))


def turned(grid: Grid) -> Grid:
    """Values that run across, as columns: one for each row if the rows begin with names, else one for all."""
    rows = [row.cells for row in grid.rows() if not row.is_comment]
    if any(len(cells) > 1 for cells in rows):
        rows = [cells for cells in rows if any(map(str.strip, cells[1:])) or not is_word(cells[0])]
    margin = min((next(i for i, cell in enumerate(cells) if cell.strip()) for cells in rows), default=0)
    rows = [cells[margin:] for cells in rows]
    numbered = [cells for cells in rows if any(map(is_number, cells))]
    if numbered and all(is_word(cells[0]) for cells in numbered):
        length = max(map(len, rows))
        if length * len(rows) > MAX_CELLS:
            raise too_many_cells(length * len(rows))
        columns = [cells + [""] * (length - len(cells)) for cells in rows]
    else:
        columns = [["value", *chain.from_iterable(numbered or rows)]]
    table = Rectangle(range(1, len(columns[0]) + 1), columns)
    return Grid(lambda: in_blocks(table), replace(grid.options, across=True))
