"""Words in a column of numbers, such as ND. Leaving out those that stand for low or high values would bias
the answer, so the user says what each means."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from mapgui.model.errors import ModelError
from mapgui.tables.cells import NOT_DETECTED, as_number, quoted
from mapgui.tables.reading import Reading

BELOW, MISSING, ABOVE = -1, 0, 1
_MOST_WORDS = 4
_SIGNS = {"<": BELOW, "≤": BELOW, ">": ABOVE, "≥": ABOVE}
_NUMBER = re.compile(r"(?<![\w.,])-?[0-9.,]*[0-9](?:[eE][-+]?[0-9]+)?")


@dataclass(frozen=True)
class Word:
    """Cells that differ only in case or in their number, as `0.5 U` and `0.2 U` do."""

    title: str
    rows: list[int]
    # The number in each cell, if they have one.
    numbers: list[float]
    # What the word itself says, if anything.
    side: int | None = None


@dataclass(frozen=True)
class Meaning:
    side: int | None
    # A column's name or one number. With none, each cell's own number is its limit.
    limit: str | float | None = None


def words_in(reading: Reading, column: str) -> list[Word]:
    """The commonest first. Past a few, the rest are taken together."""
    cells = reading.remarks[column]
    kind_of = {text: _NUMBER.sub("0", text.casefold(), count=1) for text in set(cells.values())}
    kinds = defaultdict(list)
    for row, text in cells.items():
        kinds[kind_of[text]].append(row)
    groups = sorted(kinds.values(), key=len, reverse=True)
    words = []
    for rows in groups[:_MOST_WORDS]:
        text = cells[rows[0]]
        own = {each: _number_in(each, reading.options.decimal) for each in {cells[row] for row in rows}}
        numbers = [number for row in rows if (number := own[cells[row]]) is not None]
        side = BELOW if NOT_DETECTED.match(text) else _SIGNS.get(text[0])
        words.append(Word(quoted(text), rows, numbers * (len(numbers) == len(rows)), side))
    rest = [row for rows in groups[_MOST_WORDS:] for row in rows]
    return [*words, Word("Any other word", rest, [])] if rest else words


def _number_in(text: str, decimal: str | None) -> float | None:
    """Only one that follows a sign like <, or opens the cell: in `see note 2` it is no limit."""
    found = _NUMBER.search(text)
    if not found or text[: found.start()].rstrip(" =(")[-1:] not in ("", *_SIGNS):
        return None
    number = as_number(found[0], decimal or "")
    return number.value if number else None


def interpreted(reading: Reading, column: str, meanings: list[tuple[Word, Meaning]]) -> Reading:
    """As if the words had been written like <0.5. Raises where one is not settled yet."""
    values = np.array(reading.columns[column], dtype=float)
    sides = np.array(reading.censored.get(column, np.zeros(len(values), np.int8)))
    for word, meaning in meanings:
        if meaning.side is None:
            raise ModelError(
                f"{word.title} in '{column}' is no number. Say what it means: "
                "leaving out values that lie beyond a limit would bias the answer."
            )
        if meaning.side != MISSING:
            values[word.rows], sides[word.rows] = _limits(reading, word, meaning.limit), meaning.side
    censored = reading.censored | {column: sides} if sides.any() else reading.censored
    return replace(reading, columns=reading.columns | {column: values}, censored=censored)


def _limits(reading: Reading, word: Word, limit: str | float | None) -> list[float] | float:
    if isinstance(limit, str):
        limits = np.asarray(reading.columns[limit], dtype=float)[word.rows]
        if np.isnan(limits).any():
            line = reading.lines[word.rows[np.isnan(limits).argmax()]]
            raise ModelError(f"'{limit}' has no limit for {word.title} in row {line} of the file.")
        return list(limits)
    if limit is None and not word.numbers:
        raise ModelError(f"Give the limit for {word.title}. Leaving those rows out would bias the answer.")
    return word.numbers if limit is None else limit
