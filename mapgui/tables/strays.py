"""Rows that stand in a table without being data: totals, footnotes and repeats of the header."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from mapgui.arrays import Floats, Indices
from mapgui.model.table import is_text
from mapgui.tables.cells import is_number, quoted
from mapgui.tables.columns import Converted

_TOTAL = r"(grand |sub-?)?total[es]?|sum|summe|somme|suma|gesamt|insgesamt|totaal|итого|合計|合计"
_STATISTIC = (
    r"mean|average|avg|median|min(imum)?|max(imum)?|count|n|s\.?d|s\.?e\.?m?|std?\.? ?dev|std|variance"
    r"|standard (deviation|error)|mittelwert|moyenne|all|overall"
)
SUMMARY_LABEL = re.compile(rf"({_TOTAL}|{_STATISTIC})\.?\s*(\(.*\))?\s*([:=].*)?", re.IGNORECASE)
_MENTIONS_TOTAL = re.compile(rf"\b({_TOTAL})\b", re.IGNORECASE)
_FOOTER_ROWS = 50
# Subtotals come from reports made for people to read, which are not this long.
_LONGEST_REPORT = 100_000


class Strays:
    def __init__(self, columns: Mapping[str, Converted], lines: Indices) -> None:
        self._columns = columns
        self._lines = lines
        self._numbers: list[Floats] = [
            np.asarray(each.values, dtype=float) for each in columns.values() if not is_text(each.values)
        ]
        self._labels = [each.values for each in columns.values() if is_text(each.values)]

    def find(self) -> dict[int, str]:
        """Why each is no data, by row."""
        found = dict(self._repeated_headers())
        found.update(self._subtotals())
        for row in range(len(self._lines) - 1, max(len(self._lines) - _FOOTER_ROWS, 0), -1):
            reason = found.get(row) or self._footer(row)
            if reason is None:
                break
            found[row] = reason
        return found

    def ends_with_sum(self) -> bool:
        last = len(self._lines) - 1
        return last >= 3 and self._adds_up(0, last)

    def _words(self, row: int) -> list[str]:
        cells = (
            each.values[row] if is_text(each.values) else each.remarks.get(row)
            for each in self._columns.values()
        )
        return [str(cell) for cell in cells if cell]

    def _repeated_headers(self) -> Iterator[tuple[int, str]]:
        for name, column in self._columns.items():
            for row, remark in column.remarks.items():
                if remark == name and set(self._words(row)) <= self._columns.keys():
                    yield row, "the header again"

    def _subtotals(self) -> Iterator[tuple[int, str]]:
        """Only those that add up, since "Total nitrogen" is data."""
        if len(self._lines) > _LONGEST_REPORT:
            return
        rows = {
            row
            for each in self._columns.values()
            for row, text in each.remarks.items()
            if _MENTIONS_TOTAL.search(text)
        }
        for labels in self._labels:
            totals = set(filter(_MENTIONS_TOTAL.search, set(labels)))
            rows.update(row for row, label in enumerate(labels if totals else ()) if label in totals)
        start, subtotals = 0, []
        for row in sorted(rows):
            if (row - start > 1 and self._adds_up(start, row)) or (
                subtotals and row == start and self._adds_up(0, row, subtotals)
            ):
                yield row, f"a total, {quoted(self._words(row)[0])}"
                subtotals.append(row)
            start = row + 1

    def _adds_up(self, start: int, row: int, without: list[int] | None = None) -> bool:
        given = [column for column in self._numbers if np.isfinite(column[row]) and column[row] != 0]
        with np.errstate(all="ignore"):
            sums = [np.nansum(column[start:row]) - np.nansum(column[without or []]) for column in given]
            agree = sum(
                np.isclose(column[row], total, rtol=1e-4, atol=0)
                for column, total in zip(given, sums, strict=True)
            )
        return bool(given) and 2 * int(agree) >= len(given)

    def _footer(self, row: int) -> str | None:
        words = self._words(row)
        has_numbers = any(not np.isnan(column[row]) for column in self._numbers)
        if words and SUMMARY_LABEL.fullmatch(words[0]) and self._is_summary(row, words[0], has_numbers):
            return f"a summary, {quoted(words[0])}"
        set_off = self._lines[row] > self._lines[row - 1] + 1
        if has_numbers:
            unlabelled = not words and (set_off or bool(self._words(row - 1)))
            return "the sum of the rows above" if unlabelled and row > 1 and self._adds_up(0, row) else None
        is_note = len(words) == 1 and self._numbers and (set_off or re.search(r"[ :*]", words[0]))
        return f"a note, {quoted(words[0])}" if is_note and len(self._columns) > 1 else None

    def _is_summary(self, row: int, label: str, has_numbers: bool) -> bool:
        """A label like "N" or "Max" may be data; it is not if it stands alone where the rest have none or more."""
        if any(label in labels[:row] for labels in self._labels):
            return False
        if not has_numbers and not self._numbers:
            return any(map(is_number, self._words(row)))
        is_name = label.lower() in ("n", "max", "min", "sd", "se", "all") and any(
            labels[row] == label for labels in self._labels
        )
        set_off = self._lines[row] > self._lines[row - 1] + 1
        above = self._words(row - 1)
        return (
            not is_name
            or set_off
            or len(self._words(row)) < len(above)
            or not above
            or bool(SUMMARY_LABEL.fullmatch(above[0]) and len(above[0]) > 2)
        )
