"""Gathers the cells below the header by column, refusing rows whose cells may have shifted."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from mapgui.arrays import Indices
from mapgui.lazy import cached_property
from mapgui.model.errors import ModelError
from mapgui.model.table import MAX_ROWS
from mapgui.tables.cells import is_number, is_word, quoted, tidy
from mapgui.tables.grid import MAX_CELLS, Grid, Rectangle, Row, too_many_cells, too_many_rows
from mapgui.tables.layout import Layout
from mapgui.tables.options import WHITESPACE
from mapgui.tables.strays import SUMMARY_LABEL


@dataclass
class Body:
    layout: Layout
    spaced: bool
    # For each column, pieces of text with a cell on each line: far smaller than the cells.
    pieces: list[list[str]]
    skipped: dict[int, str] = field(default_factory=dict)
    _lines: list[Indices] = field(default_factory=list)
    _padding: int = 0

    @cached_property
    def lines(self) -> Indices:
        return np.concatenate([np.empty(0, np.intp), *self._lines])

    def add(self, block: Iterable[Row]) -> None:
        first, width = self.layout.first_line, len(self.pieces)
        if isinstance(block, Rectangle) and len(block.columns) == width and block.lines.start >= first:
            self._keep(np.arange(block.lines.start, block.lines.stop), block.columns)
        elif rows := [row for row in block if row.line >= first and self._accepts(row)]:
            padded = [row.cells[:width] + [""] * (width - len(row.cells)) for row in rows]
            self._keep(np.array([row.line for row in rows]), zip(*padded, strict=True))

    def _keep(self, lines: Indices, columns: Iterable[Sequence[str]]) -> None:
        self._lines.append(lines)
        for pieces, cells in zip(self.pieces, columns, strict=True):
            pieces.append("\n".join(cells))

    def _accepts(self, row: Row) -> bool:
        missing = len(self.pieces) - len(row.cells)
        if row.is_comment:
            self.skipped[row.line] = "a comment"
            return False
        self._padding += max(missing, 0)
        if self._padding > MAX_CELLS:
            raise too_many_cells(row.line * len(self.pieces))
        if missing >= 0 and not (missing and self.spaced):
            return True
        surplus = [cell for cell in row.cells[len(self.pieces) :] if cell.strip()]
        if missing < 0 and (not surplus or (self.layout.fits(row) and not any(map(is_number, surplus)))):
            return True
        if not self._is_prose(row):
            raise self._shifted(row)
        self.skipped[row.line] = f"a note, {quoted(' '.join(row.filled))}"
        return False

    def _is_prose(self, row: Row) -> bool:
        if SUMMARY_LABEL.fullmatch(tidy(row.filled[0])):
            return True
        if is_word(row.cells[0]) and 0 in self.layout.numeric:
            return True
        return bool(self.layout.numeric) and not any(map(is_number, row.cells))

    def _shifted(self, row: Row) -> ModelError:
        advice = (
            "Write NA for a missing value and put quotes around a label with spaces, "
            "or say that the values run across (across=True)."
            if self.spaced
            else "Put quotes around a cell that holds the separator, or choose another separator."
        )
        return ModelError(
            f"Row {row.line} has {len(row.cells)} cells where the table has {len(self.pieces)}, so its "
            f"values cannot be matched to columns: {quoted(' | '.join(row.cells))}. {advice}",
            "separator",
        )


def gather(grid: Grid, layout: Layout) -> Body:
    spaced = grid.options.separator == WHITESPACE and not grid.options.across
    body = Body(layout, spaced, [[] for _ in layout.names])
    for block in grid.blocks():
        body.add(block)
    if len(body.lines) > MAX_ROWS:
        raise too_many_rows(len(body.lines))
    return body
