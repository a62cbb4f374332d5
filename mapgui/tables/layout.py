"""Where the table starts, below any titles and prose, and what its columns are called."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high

from mapgui.model.errors import ModelError
from mapgui.tables.cells import NOT_DETECTED, OPPOSITES, is_missing, is_number, is_word, quoted, tidy
from mapgui.tables.grid import MAX_COLUMNS, Row
from mapgui.tables.options import AmbiguousError, Options

_UNIT = re.compile(
    r"[(\[].*[)\]]|-|%|°.?|[$€£]|units?|[kcmµμnd]?(g|m|l|s|mol|v|a|w|pa|hz)[23²³]?(/\S+)?"
    r"|h|d|min|sec|hours|days|years|ppm|ppb|usd|eur|count",
    re.IGNORECASE,
)
_REMARK = re.compile(
    rf"{NOT_DETECTED.pattern}|\s*(~?[0-9]|#[A-Z/0]+[!?]|not |lost\b|broken\b)", re.IGNORECASE
)


@dataclass(frozen=True)
class Layout:
    # One for each column; empty where the file gives none.
    names: list[str]
    # The header's row, or 0.
    header: int
    first_line: int
    # The columns that hold numbers near the top.
    numeric: frozenset[int]

    def fits(self, row: Row) -> bool:
        """Whether the row has its numbers in the same places as the rest."""
        cells = row.cells[: len(self.names)]
        return all(
            is_missing(cell) or is_number(cell) == (at in self.numeric) for at, cell in enumerate(cells)
        )


def find_layout(head: list[Row], header: int | None) -> Layout:
    if not head:
        raise ModelError("There is no data: the file or the range is empty.")
    widest = max(len(row.cells) for row in head)
    if widest > MAX_COLUMNS:
        raise ModelError(
            f"A table may have at most {MAX_COLUMNS:,} columns; this one has {widest:,}. "
            "If its values run across the rows, say so (across=True).",
            "across",
        )
    below = [row for row in head if row.line > (header or 0) and not row.is_comment]
    numeric = _numeric_columns(below)
    if header:
        names = next((row for row in head if row.line == header), None)
        if names is None:
            raise ModelError(f"Row {header} cannot be the header: it is empty, or too far down.", "header")
    else:
        names, below = _split_numbers(head, below, numeric) if numeric else _split_labels(below, header)
        names = names if header is None else None
    if names is not None:
        below = [row for row in head if row.line > names.line and not row.is_comment]
        below = below[1:] if below and numeric and _is_units(below[0]) else below
    if not below:
        raise ModelError("There is no data: the file has no rows below its header.", "header")
    return Layout(_names(names, below), names.line if names else 0, below[0].line, _numeric_columns(below))


def refuse_split_numbers(head: list[Row], layout: Layout) -> None:
    """Decimal commas between commas leave rows longer than the header, all in whole numbers."""
    names = next((row.cells for row in head if row.line == layout.header), None)
    rows = [row for row in head if row.line >= layout.first_line]
    if names is None or any("." in cell and is_number(cell) for row in rows for cell in row.cells):
        return
    longer = [row for row in rows if len(row.cells) > len(names) and row.cells[-1].isdecimal()]
    numbered = all(row.cells[0] == str(number) for number, row in enumerate(rows, 1))
    if len(layout.names) > len(names) and longer and not numbered:
        raise AmbiguousError(
            f"Row {longer[0].line} has more cells than the header, so some of its commas may be decimal "
            "marks. If they are, save the file again with semicolons between the cells.",
            {"commas that only separate": Options(separator=",")},
        )


def refuse_counting_header(head: list[Row]) -> None:
    """Over columns that have no names, pandas writes 0,1,2. It gives every float a decimal point."""
    first, below = head[0], [cell for row in head[1:] for cell in row.filled]
    counts = first.cells == [str(place) for place in range(len(first.cells))]
    if counts and len(head) > 3 and all("." in cell and is_number(cell) for cell in below):
        raise AmbiguousError(
            f"The first row, {quoted(', '.join(first.cells))}, may be data or may only number the columns.",
            {"data": Options(header=0), "a header": Options(header=first.line)},
        )


def runs_across(head: list[Row]) -> bool:
    """A lone row of several values is a list, not a table."""
    rows = [row.filled for row in head if not row.is_comment]
    if len(rows) != 1 or len(rows[0]) < 3:
        return False
    return not any(map(is_word, rows[0][1:])) or 2 * len(set(rows[0])) <= len(rows[0])


def _numeric_columns(rows: list[Row]) -> frozenset[int]:
    numbers: Counter[int] = Counter()
    words: Counter[int] = Counter()
    numbered = [row for row in rows if any(map(is_number, row.cells))]
    for row in numbered:
        numbers.update(at for at, cell in enumerate(row.cells) if is_number(cell))
        words.update(at for at, cell in enumerate(row.cells) if is_word(cell))
    # A year in a title, or a total below labels, does not make a column of numbers.
    stray = len(numbered) == 1 and len(rows) > 4 and len({tuple(row.cells) for row in rows}) < len(rows)
    return frozenset(at for at in numbers if numbers[at] >= words[at] and not stray)


def _at(row: Row, columns: frozenset[int]) -> list[str]:
    return [cell for at, cell in enumerate(row.cells) if at in columns]


def _split_numbers(head: list[Row], rows: list[Row], numeric: frozenset[int]) -> tuple[Row | None, list[Row]]:
    """The header, if any, and the rows from the first one of data."""
    start = _first_data_row(rows, numeric)
    above, data = rows[:start], rows[start:]
    width = _usual_width(data)
    candidates = _possible_headers(above, data, numeric)
    counts = [len(row.filled) for row in data if any(map(is_number, row.cells))]
    filled = max(counts)
    best = max(reversed(candidates), key=lambda row: min(len(row.filled), filled), default=None)
    if best is not None and 2 * len(best.filled) >= median_high(counts):
        return best, data
    if len(data) > 1 and _names_with_numbers(data, numeric):
        return data[0], data[1:]
    comments = [row for row in head if row.is_comment and row.line == data[0].line - 1]
    if comments and len(_uncommented(comments[0], width)) == width and "```" not in comments[0].cells[0]:
        return comments[0], data
    # Without a header, rows of missing values at the top are data too.
    while start and (len(rows[start - 1].filled) == filled or not any(map(is_word, rows[start - 1].cells))):
        start -= 1
    return None, rows[start:]


def _possible_headers(above: list[Row], data: list[Row], numeric: frozenset[int]) -> list[Row]:
    """Not units, nor a first row of data that has a remark in place of its number."""
    width = _usual_width(data)
    words = Counter((at, cell) for row in above + data for at, cell in enumerate(row.cells) if is_word(cell))
    has_labels = any(at not in numeric and is_word(cell) for at, cell in enumerate(data[0].cells))
    found: list[Row] = []
    for row in above:
        if all(map(NOT_DETECTED.match, row.filled)):
            continue
        # A setting such as "Gain,2" is no header if a row of words follows it.
        if is_number(row.filled[-1]) and len(above[-1].filled) == width and _is_names(above[-1]):
            continue
        if not any(map(is_word, _at(row, numeric))) and len(row.filled) != width - 1:
            continue
        if len(row.filled) > 1 and is_number(row.cells[0]):
            continue
        if found and found[-1].line == row.line - 1 and len(found[-1].filled) >= len(row.filled):
            recurs = any(words[each] > 1 for each in enumerate(row.cells))
            under_prose = found[-1].cells[-1].startswith(" ") or len(found[-1].cells) != len(row.cells)
            if _is_units(row) or recurs or _REMARK.match(row.filled[-1]) or (has_labels and not under_prose):
                break
        found.append(row)
    return found


def _is_names(row: Row) -> bool:
    return all(is_word(cell) and not _REMARK.match(cell) for cell in row.filled) and not _is_units(row)


def _first_data_row(rows: list[Row], numeric: frozenset[int]) -> int:
    balance = [sum(is_number(cell) - is_word(cell) for cell in _at(row, numeric)) for row in rows]
    data = [index for index, excess in enumerate(balance) if excess > 0]
    if not data:
        return next(index for index, row in enumerate(rows) if any(map(is_number, row.cells)))
    # Details of an export, like "Run,7", look like data, but a fuller table follows them.
    for before, after in pairwise(data):
        names, details = rows[after - 1], [rows[index] for index in data if index <= before]
        if len(details) > 30:
            break
        if after - before == 1 or any(map(is_number, names.cells)) or len(names.filled) < 2:
            continue
        keyed = all(len(row.filled) == 2 and is_word(row.filled[0]) for row in details)
        set_off = names.line > rows[after - 2].line + 1 or details[-1].filled[0].strip().endswith((":", "="))
        narrower = all(len(row.filled) < len(names.filled) for row in rows[: before + 1])
        if narrower or (
            keyed and set_off and len(data) > 2 * len(details) and not _has_header(rows, data[0])
        ):
            return after
    return data[0]


def _has_header(rows: list[Row], first: int) -> bool:
    return first > 0 and len(rows[first - 1].filled) > 1 and rows[first - 1].line == rows[first].line - 1


def _names_with_numbers(data: list[Row], numeric: frozenset[int]) -> bool:
    """A header such as dose,10,20 or site,2023,2024, or the ,0,1,2 that pandas writes."""
    cells = [tidy(cell) for cell in _at(data[0], numeric)]
    years = [[re.fullmatch(r"(19|20)[0-9]{2}", tidy(cell)) for cell in _at(row, numeric)] for row in data[:2]]
    counted = len(cells) > 1 and cells == ["", *map(str, range(len(cells) - 1))]
    return any(map(is_word, cells)) or counted or (len(cells) > 1 and all(years[0]) and not any(years[1]))


def _split_labels(rows: list[Row], header: int | None) -> tuple[Row | None, list[Row]]:
    """With no numbers to go by, a header is a row whose words never come again."""
    if not rows:
        return None, rows
    width = Counter(len(row.filled) for row in reversed(rows)).most_common(1)[0][0]
    rows = rows[next(index for index, row in enumerate(rows) if len(row.filled) >= width) :]
    seen = Counter((at, tidy(cell).lower()) for row in rows for at, cell in enumerate(row.cells) if cell)

    def is_unique(row: Row) -> bool:
        return all(seen[at, tidy(cell).lower()] <= 1 for at, cell in enumerate(row.cells))

    if len(rows) > 2 and rows[1].line > rows[0].line + 1 and is_unique(rows[0]) and is_unique(rows[1]):
        rows = rows[1:]
    outcomes = {tidy(row.filled[0]).lower() for row in rows}
    named = header is None and is_unique(rows[0]) and not any(outcomes <= set(pair) for pair in OPPOSITES)
    return (rows[0], rows[1:]) if named else (None, rows)


def _is_units(row: Row) -> bool:
    """A dash stands for "no unit", but a row of one dash is a missing value."""
    cells = [tidy(cell) for cell in row.filled]
    gap = any(is_missing(cell) and (cell != "-" or len(row.cells) == 1) for cell in cells)
    return all(map(_UNIT.fullmatch, cells)) and not gap


def _usual_width(rows: list[Row]) -> int:
    numbered = [row for row in rows if any(map(is_number, row.cells))]
    return Counter(len(row.cells) for row in numbered or rows).most_common(1)[0][0]


def _uncommented(row: Row, width: int) -> list[str]:
    names = [" ".join(tidy(cell).split()) for cell in row.cells]
    if names[0] == "#" and len(names) > width:
        return names[1:]
    return [re.sub(r"^# (?!of )", "", names[0]), *names[1:]]


def _names(header: Row | None, data: list[Row]) -> list[str]:
    width = _usual_width(data)
    names = _uncommented(header, width) if header else []
    if len(names) == width - 1 and names and _starts_with_row_names(data, width):
        return ["row", *names]
    return names + [""] * (width - len(names))


def _starts_with_row_names(data: list[Row], width: int) -> bool:
    """R writes no name over its row names, which leaves the header one cell short."""
    rows = [row.cells for row in data if len(row.cells) == width]
    firsts = [tidy(cells[0]) for cells in rows]
    if len(set(firsts)) < len(firsts) or not any(cells[-1].strip() for cells in rows):
        return False
    if all(first.isdecimal() and len(first) < 10 for first in firsts):
        ascending = all(int(a) < int(b) for a, b in pairwise(firsts))
        return ascending and (int(firsts[0]) <= 1 or any(is_number(cells[-1]) for cells in rows))
    return all(map(is_word, firsts)) and any(is_number(cells[-1]) for cells in rows)
