"""Data as a typed list: `HHT`, `12 35 60+ <0.5`, or one row a line, as in `9.8 ± 0.2`."""

import math
import re
from dataclasses import dataclass

import numpy as np

from mapgui.families import FAMILIES
from mapgui.model.document import Document
from mapgui.model.errors import ModelError
from mapgui.model.expression import Call, Name, Text
from mapgui.model.naming import free_name
from mapgui.model.numbers import read_number
from mapgui.model.parsing import quote_name
from mapgui.model.presets import columns_in, recognise
from mapgui.model.rewriting import number_text, parsed
from mapgui.model.table import Cells, Column, Table, is_text
from mapgui.model.typed_cells import PLUS_OR_MINUS, Line, label_text, read_label, split_lines

MOST_ROWS_SHOWN = 300
MOST_CHARACTERS = 100_000
_MOST_COLUMNS = 5
_MISSING = ("?", "na", "nan")
_OUTCOMES = {
    **dict.fromkeys(("1", "h", "heads", "head", "s", "success", "y", "yes", "true"), 1.0),
    **dict.fromkeys(("0", "t", "tails", "tail", "f", "failure", "n", "no", "false"), 0.0),
}
_CENSORED = re.compile(r"(?P<sign>[<>]=?|[≤≥])(?P<bound>.+)|(?P<least>.+)\+|(?P<low>.+?)\.\.(?P<high>.+)")


@dataclass(frozen=True)
class Layout:
    """What a typed row holds."""

    columns: tuple[str, ...]
    labels: frozenset[str]
    # The column that is observed as it stands, and so may be censored.
    value: str | None
    # The words for 1 and 0, where a value is the outcome of one trial.
    outcomes: dict[str, float] | None
    whole: bool


def layout_of(document: Document) -> Layout | None:
    """None where a list could not hold everything in the table, so that typing would lose some of it."""
    likelihood, table, reading = document.likelihood, document.data, recognise(document)
    value = reading.column("value")
    args = columns_in(document, *likelihood.args.values())
    leading = [likelihood.group] if likelihood.group else []
    leading += columns_in(document, reading.bindings.get("covariate"))
    used = [
        *leading,
        *columns_in(document, likelihood.observed),
        *args,
        *columns_in(document, likelihood.weight),
    ]
    censoring = columns_in(document, likelihood.observed_upper)
    if (
        value not in used
        or value in args
        or set(censoring) - {value} & set(used)
        or not _is_numeric(table, censoring)
        or not _is_of_numbers_alone(document, likelihood.observed_upper)
    ):
        value, used = None, used + censoring
    columns = tuple(dict.fromkeys([*used, *(name for name in table.columns if name not in censoring)]))
    spare = len(columns) - len(set(used))
    too_much = table.rows > MOST_ROWS_SHOWN or len(columns) > _MOST_COLUMNS or (spare > 1 and table.rows)
    if too_much or not columns or document.rows_off or document.row_filter:
        return None
    if table.rows and not table.columns.keys() >= {*columns, *censoring}:
        return None
    labels = frozenset(name for name in columns if _holds_labels(document, name))
    family = FAMILIES.get(likelihood.family)
    outcomes = _outcome_words(document) if likelihood.family == "bernoulli" and value else None
    return Layout(
        columns,
        labels,
        value if family and value not in labels else None,
        outcomes,
        bool(family and family.discrete),
    )


def _is_of_numbers_alone(document: Document, source: str | None) -> bool:
    """A half-typed expression may name an unknown, or compare a number with text."""
    tree = parsed(source)
    return not tree or (
        set(tree.names).isdisjoint(document.parameter_names)
        and not any(isinstance(node, Text) for node in tree.walk())
    )


def write_values(document: Document, layout: Layout) -> str:
    table = document.data
    if not table.rows:
        return ""
    cells = {name: _texts(table.columns[name]) for name in layout.columns}
    if layout.value and document.likelihood.observed_upper:
        upper = parsed(document.likelihood.observed_upper)
        low = table.columns[layout.value]
        high = np.broadcast_to(upper(table.columns) if upper else low, low.shape)
        for name in columns_in(document, document.likelihood.observed_upper):
            high = np.where(np.isnan(table.columns[name]), np.nan, high)
        cells[layout.value] = [
            _censored_text(*ends, layout.whole) for ends in zip(low.tolist(), high.tolist(), strict=True)
        ]
    if len(cells) == 1:
        return "  ".join(*cells.values())
    error = recognise(document).column("error")
    if error in cells and error != layout.columns[0]:
        cells[error] = [f"± {cell}" for cell in cells[error]]
    return "\n".join(map("  ".join, zip(*cells.values(), strict=True)))


def read_values(document: Document, layout: Layout, text: str) -> Document:
    if len(text) > MOST_CHARACTERS:
        raise ModelError(
            f"A typed list may have at most {MOST_CHARACTERS:,} characters; use Import for more.", "data"
        )
    rows = _rows(text, layout)
    columns: dict[str, Cells] = {}
    likelihood = document.likelihood
    for position, name in enumerate(layout.columns):
        if name in layout.labels:
            columns[name] = np.array([read_label(cells[position]) for _, cells in rows], dtype=object)
            continue
        ranges = [_read_cell(cells[position], line, layout, name == layout.value) for line, cells in rows]
        columns[name] = [low for low, _ in ranges]
        if name == layout.value:
            upper = (
                free_name(document.without_data(), "upper", layout.columns)
                if any(low < high for low, high in ranges)
                else None
            )
            likelihood = likelihood.but(observed_upper=upper and quote_name(upper))
            columns |= {upper: [high for _, high in ranges]} if upper else {}
    return document.but(likelihood=likelihood, data=Table(columns), summary=None, draws="")


def _is_numeric(table: Table, names: list[str]) -> bool:
    return not any(name in table.columns and is_text(table.columns[name]) for name in names)


def _holds_labels(document: Document, name: str) -> bool:
    likelihood, column = document.likelihood, document.data.columns.get(name)
    if likelihood.family == "table" and parsed(likelihood.observed) == Name(name):
        return any(isinstance(outcome, str) for outcome in likelihood.outcomes)
    if column is not None and len(column):
        return is_text(column)
    trees = map(parsed, (likelihood.observed, likelihood.observed_upper, *likelihood.args.values()))
    tests = [node.operands for tree in trees if tree for node in tree.walk() if isinstance(node, Call)]
    return name == likelihood.group or any(
        pair[0] == Name(name) and isinstance(pair[-1], Text) for pair in tests
    )


def _outcome_words(document: Document) -> dict[str, float]:
    """The user's own words and their initials come before the usual ones."""
    success, failure = document.labels.success.lower(), document.labels.failure.lower()
    initials = {success[:1]: 1.0, failure[:1]: 0.0} if success[:1] != failure[:1] else {}
    return _OUTCOMES | initials | {success: 1.0, failure: 0.0, "1": 1.0, "0": 0.0}


def _texts(column: Column) -> list[str]:
    if is_text(column):
        return [label_text(cell) if cell else "?" for cell in column]
    return ["?" if math.isnan(cell) else number_text(cell) for cell in column.tolist()]


def _censored_text(low: float, high: float, whole: bool) -> str:
    if math.isnan(low) or math.isnan(high):
        return "?"
    if low == high:
        return number_text(low)
    if high == math.inf:
        return f"{number_text(low)}+"
    start = f"{number_text(low)}.." if low > -math.inf else "≤" if whole else "<"
    return start + number_text(high)


def _rows(text: str, layout: Layout) -> list[Line]:
    width = len(layout.columns)
    if width == 1 and PLUS_OR_MINUS.search(text):
        raise ModelError("This model takes plain values. For ±, choose measurements with errors.", "data")
    lines = split_lines(text, width, whole=layout.whole or bool(layout.labels))
    if width == 1:
        return [(line, [piece]) for line, cells in lines for cell in cells for piece in _single(cell, layout)]
    for line, cells in lines:
        # A label that opens the line may have spaces in it.
        while (
            len(cells) > width
            and layout.labels == {layout.columns[0]}
            and not re.match(r"[-+.<>≤≥0-9]", cells[1])
        ):
            cells[:2] = [" ".join(cells[:2])]
        if len(cells) != width:
            wanted = ", ".join(layout.columns)
            raise ModelError(
                f"Line {line} must have {width} entries ({wanted}); it has {len(cells)}.", "data"
            )
    return lines


def _single(cell: str, layout: Layout) -> list[str]:
    """`HHT` is three values."""
    words = layout.outcomes or {}
    is_run = cell.lower() not in (*words, *_MISSING) and all(letter in words for letter in cell.lower())
    return list(cell) if is_run else [cell]


def _read_cell(cell: str, line: int, layout: Layout, is_value: bool) -> tuple[float, float]:
    """The least and the most that the cell may be."""
    if cell.lower() in _MISSING:
        return math.nan, math.nan
    try:
        if is_value and layout.outcomes:
            if cell.lower() not in layout.outcomes:
                raise ModelError(
                    f"'{cell}' is not an outcome; type 1 or H for a success, and 0 or T for a failure."
                )
            return layout.outcomes[cell.lower()], layout.outcomes[cell.lower()]
        censored = _CENSORED.fullmatch(cell) if is_value else None
        return _read_range(censored, layout.whole) if censored else (read_number(cell),) * 2
    except ModelError as error:
        raise ModelError(f"Line {line}: {error}", "data") from None


def _read_range(cell: re.Match[str], whole: bool) -> tuple[float, float]:
    if cell["least"]:
        return read_number(cell["least"]), math.inf
    if cell["low"]:
        low, high = read_number(cell["low"]), read_number(cell["high"])
        if low > high:
            raise ModelError(f"'{cell[0]}' must run from low to high.")
        return low, high
    # Ends are included, so among whole numbers "less than 3" ends at 2.
    bound, gap = read_number(cell["bound"]), whole and cell["sign"] in ("<", ">")
    if cell["sign"][0] in "<≤":
        return -math.inf, math.ceil(bound) - 1 if gap and math.isfinite(bound) else bound
    return math.floor(bound) + 1 if gap and math.isfinite(bound) else bound, math.inf
