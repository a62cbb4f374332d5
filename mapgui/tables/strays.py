"""Rows that stand in a table without being data: totals, footnotes and repeats of the header."""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from mapgui.arrays import Indices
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
# Nitrogen, a pupil, South Dakota, Sweden: these label data as often as they label a summary.
_ALSO_NAMES = ("n", "max", "min", "sd", "se", "all")
_FOOTER_ROWS = 50
# Subtotals come from reports made for people to read, which are not this long.
_LONGEST_REPORT = 100_000


class Strays:
    def __init__(self, columns: Mapping[str, Converted], lines: Indices) -> None:
        self._columns = columns
        self._lines = lines
        self._numbers = [np.asarray(c.values, dtype=float) for c in columns.values() if not is_text(c.values)]
        self._labels = [c.values for c in columns.values() if is_text(c.values)]

    def find(self) -> dict[int, str]:
        """Why each is no data, by row."""
        found = dict(self._repeated_headers())
        if len(self._lines) <= _LONGEST_REPORT:
            found.update(self._subtotals())
        for row in range(len(self._lines) - 1, max(len(self._lines) - _FOOTER_ROWS, 0), -1):
            reason = found.get(row) or self._footer(row)
            if reason is None:
                break
            found[row] = reason
        return found

    def second_table(self, found: Mapping[int, str]) -> int | None:
        """The line where, after a blank row, words begin a further table. `found` holds the strays."""
        remarked = {row for column in self._columns.values() for row in column.remarks} - found.keys()
        last = len(self._lines) - 1
        for row in sorted(remarked - {0}):
            following = (each for each in range(row + 1, min(row + 4, last) + 1) if each not in found)
            after_gap = self._lines[row] > self._lines[row - 1] + 1
            if after_gap and not self._has_numbers(row) and any(map(self._has_numbers, following)):
                return int(self._lines[row])
        return None

    def ends_with_sum(self) -> bool:
        last = len(self._lines) - 1
        return last >= 3 and not self._words(last) and self._adds_up(0, last)

    def _words(self, row: int) -> list[str]:
        cells = (c.values[row] if is_text(c.values) else c.remarks.get(row) for c in self._columns.values())
        return [str(cell) for cell in cells if cell]

    def _label_count(self, row: int) -> int:
        return sum(bool(labels[row]) for labels in self._labels)

    def _stands_apart(self, row: int) -> bool:
        """After a blank row, or with fewer labels than the row above."""
        after_gap = self._lines[row] > self._lines[row - 1] + 1
        return bool(after_gap) or self._label_count(row) < self._label_count(row - 1)

    def _repeated_headers(self) -> Iterator[tuple[int, str]]:
        for name, column in self._columns.items():
            for row, remark in column.remarks.items():
                if remark == name and set(self._words(row)) <= self._columns.keys():
                    yield row, "the header again"

    def _mentioning_totals(self) -> Iterator[int]:
        for column in self._columns.values():
            words = dict(enumerate(map(str, column.values))) if is_text(column.values) else column.remarks
            totals = set(filter(_MENTIONS_TOTAL.search, set(words.values())))
            yield from (row for row, word in words.items() if word in totals)

    def _subtotals(self) -> Iterator[tuple[int, str]]:
        """Only those that add up, since "Total nitrogen" is data."""
        start = 0
        found: list[int] = []
        for row in sorted(set(self._mentioning_totals())):
            if self._adds_up(start, row) or (found[-1:] == [row - 1] and self._adds_up(0, row, found)):
                yield row, f"a total, {quoted(self._words(row)[0])}"
                found.append(row)
            start = row + 1

    def _adds_up(self, start: int, row: int, without: Sequence[int] = ()) -> bool:
        """Whether most of the row's numbers are sums, of two terms or more, of those above them."""
        verdicts = []
        for column in self._numbers:
            if np.isfinite(column[row]) and column[row] != 0:
                terms = np.nan_to_num(np.delete(column[start:row], list(without)), posinf=0, neginf=0)
                agrees = abs(terms.sum() - column[row]) <= 1e-4 * abs(column[row])
                verdicts.append(bool(agrees and np.count_nonzero(terms) > 1))
        return any(verdicts) and 2 * sum(verdicts) >= len(verdicts)

    def _has_numbers(self, row: int) -> bool:
        return any(not np.isnan(column[row]) for column in self._numbers)

    def _footer(self, row: int) -> str | None:
        words = self._words(row)
        if self._is_summary(row):
            return f"a summary, {quoted(words[0])}"
        if not self._has_numbers(row):
            lone_text = len(words) == 1 and self._numbers and len(self._columns) > 1
            is_note = lone_text and (self._stands_apart(row) or re.search(r"[ :*]", words[0]))
            return f"a note, {quoted(words[0])}" if is_note else None
        if not words and not self._has_numbers(row - 1) and self._is_summary(row - 1):
            return f"a summary, {quoted(self._words(row - 1)[0])}"
        if words or not self._stands_apart(row):
            return None
        return "the sum of the rows above" if self._adds_up(0, row) else self._as_mean(row)

    def _as_mean(self, row: int) -> str | None:
        """Only a mean with a fraction: a whole number is too likely to be data."""
        columns = [column for column in self._numbers if np.isfinite(column[row])]
        means = [np.nansum(column[:row]) / np.isfinite(column[:row]).sum() for column in columns]
        values = np.array([column[row] for column in columns])
        varies = all((column[:row] != column[row]).any() for column in columns)
        is_mean = row > 2 and varies and (values % 1).any() and np.allclose(values, means, 1e-6, 0)
        return "the mean of the rows above" if is_mean else None

    def _is_summary(self, row: int) -> bool:
        label = self._opening_word(row)
        if row == 0 or not SUMMARY_LABEL.fullmatch(label):
            return False
        if not any(labels[row] == label for labels in self._labels):
            return True
        if any(label in labels[:row] for labels in self._labels):
            return False
        if not self._numbers:
            return any(map(is_number, self._words(row)))
        return label.lower() not in _ALSO_NAMES or self._stands_apart(row) or self._is_summary(row - 1)

    def _opening_word(self, row: int) -> str:
        """Empty if a number comes first."""
        for column in self._columns.values():
            cell = column.remarks.get(row, column.values[row])
            if cell != "" and cell == cell:
                return cell if isinstance(cell, str) else ""
        return ""
