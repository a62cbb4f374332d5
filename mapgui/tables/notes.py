"""What the reader passed over or interpreted, in sentences."""

from collections.abc import Iterator

import numpy as np

from mapgui.arrays import Indices
from mapgui.model.table import is_text
from mapgui.tables.cells import quoted
from mapgui.tables.columns import Cells, Converted

_MOST_ROWS_NAMED = 10
_MISSING_CODES = (-99, -999, -9999, -99999, -999.9, -99.99)


def skipping_notes(above: list[int], skipped: dict[int, str]) -> Iterator[str]:
    """Both hold the file's own numbers for rows."""
    if above:
        rows = f"Row {above[0]} is" if len(above) == 1 else f"Rows {above[0]} to {above[-1]} are"
        yield f"{rows} above the data, and passed over."
    for line in sorted(skipped)[:_MOST_ROWS_NAMED]:
        yield f"Row {line} of the file is passed over: it is {skipped[line]}."
    if len(skipped) > _MOST_ROWS_NAMED:
        yield f"{len(skipped) - _MOST_ROWS_NAMED:,} more rows like these are passed over."


def column_notes(cells: Cells, column: Converted, lines: Indices) -> Iterator[str]:
    if is_text(column.values):
        return
    if column.remarks:
        row, text = next(iter(column.remarks.items()))
        others = len(column.remarks) - 1
        more = f", like {others:,} more cell{'s' * (others > 1)}" if others else ""
        place = f"in '{cells.name}' (row {lines[row]} of the file)"
        yield f"{quoted(text)} {place} is no number{more}."
    percent = {number.percent for number in cells.numbers.values()}
    if True in percent:
        plain = " Its cells without % are taken as they stand." * (False in percent)
        yield f"In '{cells.name}', percentages are read as fractions: 25% is 0.25.{plain}"
    if any("(" in shape for shape in cells.numbers):
        yield f"In '{cells.name}', a number in brackets is read as negative: (2) is -2."
    values = np.asarray(column.values, dtype=float)
    if (least := np.fmin.reduce(values)) in _MISSING_CODES and not (values[values > least] < least / 2).any():
        yield f"In '{cells.name}', {least:g} is read as a number. If it means missing, filter those rows out."
