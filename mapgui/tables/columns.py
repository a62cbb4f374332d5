"""From a column's cells to numbers or labels.

A cell's shape is the cell with each digit from 1 to 9 written as 1. A million cells have few shapes, and
these tell all that matters about the column: whether it holds numbers, and how they were typed.
"""

import re
from bisect import bisect
from collections import Counter
from dataclasses import dataclass, field
from typing import cast

import msgspec
import numpy as np
from numpy.typing import NDArray

from mapgui.arrays import Floats
from mapgui.lazy import cached_property
from mapgui.model.table import Column
from mapgui.progress import checkpoint
from mapgui.tables.cells import (
    NOT_DETECTED,
    OTHER_MARK,
    STORED,
    Number,
    as_label,
    as_number,
    is_missing,
    quoted,
    tidy,
)
from mapgui.tables.options import AmbiguousError, Options

Sides = NDArray[np.int8]

_TO_SHAPE = bytes.maketrans(b"23456789", b"11111111")
_ENOUGH_WORDS = 5_000
# A JSON parser is the quickest reader of numbers at hand; these are the shapes that it is given.
_read_json = msgspec.json.Decoder(list[float | None]).decode
_PLAIN = {
    mark: re.compile(rf" *-?(0|1[01]{{0,17}})([{mark}][01]+)?([eE][-+]?[01]{{1,2}})?[ {STORED}]*")
    for mark in ".,"
}
_PERCENT = {mark: re.compile(rf" *-?(0|1[01]{{0,17}})([{mark}][01]+)? ?% *") for mark in ".,"}


@dataclass
class Converted:
    values: Column
    # -1, 0 or 1 for each row, where some cells are like <0.006.
    sides: Sides | None = None
    # Words found among numbers, by row.
    remarks: dict[int, str] = field(default_factory=dict)

    def without(self, rows: list[int]) -> "Converted":
        """`rows` ascend. The values come out read-only, so a Table need not copy them."""
        values = cast(Column, np.delete(self.values, rows))
        values.flags.writeable = False
        gone = set(rows)
        remarks = {row - bisect(rows, row): text for row, text in self.remarks.items() if row not in gone}
        return Converted(values, None if self.sides is None else np.delete(self.sides, rows), remarks)


def _shapes(piece: str) -> list[str]:
    return piece.encode(errors="replace").translate(_TO_SHAPE).decode().split("\n")


class Cells:
    """One column, as pieces of text with a cell on each line."""

    def __init__(self, name: str, pieces: list[str]) -> None:
        self.name = name
        self._pieces = pieces
        self._shapes: Counter[str] = Counter()
        self.numbers: dict[str, Number] = {}
        self._gaps: set[str] = set()
        for piece in pieces:
            checkpoint()
            self._note(_shapes(piece))
            if len(self._shapes) > _ENOUGH_WORDS + 2 * len(self.numbers):
                break

    def _note(self, shapes: list[str]) -> None:
        known = len(self._shapes)
        self._shapes.update(shapes)
        for shape, _ in zip(reversed(self._shapes), range(len(self._shapes) - known), strict=False):
            if number := as_number(shape):
                self.numbers[shape] = number
            elif is_missing(shape):
                self._gaps.add(shape)

    @property
    def is_empty(self) -> bool:
        return not any(map(tidy, self._shapes))

    @cached_property
    def is_numeric(self) -> bool:
        """Mostly numbers, or numbers among a few words that repeat, like "broken" or "not detected"."""
        numbers = sum(self._shapes[shape] for shape in self.numbers)
        words = {
            shape: count
            for shape, count in self._shapes.items()
            if shape not in self.numbers and shape not in self._gaps
        }
        if len(self._shapes) > _ENOUGH_WORDS + 2 * len(self.numbers):
            return False
        if numbers and all(map(NOT_DETECTED.match, words)):
            return True
        others = sum(words.values())
        return numbers >= others or (numbers >= 3 * len(words) and 10 * numbers >= others)

    @property
    def marks(self) -> set[str]:
        """The decimal marks that some cell gives away."""
        return {number.shows for number in self.numbers.values() if number.shows and self.is_numeric}

    def decimal(self, marks_in_file: set[str], separator: str | None) -> str:
        """The mark by which to read cells like 1,234. Raises where nothing in the file settles it."""
        marks = self.marks or marks_in_file
        doubts = {number.doubt for number in self.numbers.values() if number.doubt}
        # A point is a decimal point, unless the file is a continental one or has 980 beside 1.250.
        hundreds = any(re.fullmatch(r"\s*1[01]{2}\s*", shape) for shape in self.numbers)
        # With both signs of that, the points in other columns may be those of dates.
        if len(marks) == 1 and (self.marks or marks == {","} or not (hundreds and separator == ";")):
            return next(iter(marks))
        suspect = separator == ";" or (hundreds and separator != ",")
        if "," in doubts or (doubts and suspect and not self.marks):
            raise self._ambiguity(min(doubts))
        return "."

    def _ambiguity(self, mark: str) -> AmbiguousError:
        cells = (cell for piece in self._pieces for cell in piece.split("\n"))
        cell = next(cell for cell in cells if (number := as_number(cell)) and number.doubt == mark)
        readings = {each: as_number(cell, each) for each in (mark, OTHER_MARK[mark])}
        return AmbiguousError(
            f"{quoted(cell)} in the column '{self.name}' is ambiguous: its '{mark}' "
            "could be the decimal mark, or set off the thousands.",
            {
                f"the number {number.value:g}": Options(decimal=each)
                for each, number in readings.items()
                if number
            },
        )

    def labels(self) -> Converted:
        labels: list[str] = []
        for piece in self._pieces:
            checkpoint()
            cells = piece.split("\n")
            tidied = {cell: as_label(cell) for cell in set(cells)}
            labels += map(tidied.__getitem__, cells)
        return Converted(np.fromiter(labels, object, len(labels)))

    def floats(self, decimal: str, rows: int) -> Converted:
        plain = {shape for shape in self.numbers if _PLAIN[decimal].fullmatch(shape)}
        percent = all(map(_PERCENT[decimal].fullmatch, self.numbers))
        plain = set(self.numbers) if percent else plain
        gaps = self._gaps if len(self._gaps) <= 3 else set()
        regular = len(plain) + len(gaps) == len(self._shapes)
        values, sides, remarks = np.empty(rows), np.zeros(rows, np.int8), {}
        start = 0
        for piece in self._pieces:
            checkpoint()
            rest, odd = (_with_nulls(piece, gaps), {}) if regular else _set_aside(piece, plain)
            numbers = _plain_numbers(rest.replace(" %", "%").replace("%", "e-2") if percent else rest)
            values[start : start + len(numbers)] = numbers
            for index, cell in odd.items():
                if number := as_number(cell, decimal):
                    values[start + index], sides[start + index] = number.value, number.side
                elif not is_missing(cell):
                    remarks[start + index] = tidy(cell)
            start += len(numbers)
        return Converted(values, sides if sides.any() else None, remarks)


def _with_nulls(piece: str, gaps: set[str]) -> str:
    lines = f"\n{piece}\n"
    for gap in gaps:
        # Twice, since neighbours share a line end.
        lines = lines.replace(f"\n{gap}\n", "\nnull\n").replace(f"\n{gap}\n", "\nnull\n")
    return lines[1:-1]


def _set_aside(piece: str, plain: set[str]) -> tuple[str, dict[int, str]]:
    """The piece with null for each cell that needs a closer look, and those cells by row."""
    cells = piece.split("\n")
    is_plain = np.fromiter(map(plain.__contains__, _shapes(piece)), bool, len(cells))
    odd = {index: cells[index] for index in np.flatnonzero(~is_plain).tolist()}
    for index in odd:
        cells[index] = "null"
    return "\n".join(cells), odd


def _plain_numbers(piece: str) -> Floats:
    return np.array(_read_json("[" + piece.replace(",", ".").replace("\n", ",") + "]"), dtype=float)
