"""Rows for simulated observations: what else they hold, and how the observation is written into them."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from mapgui.arrays import Indices
from mapgui.compute.observations import observations
from mapgui.compute.solution import DoesNotApplyError
from mapgui.model.document import Document
from mapgui.model.expression import Call, Expression, Name, Number, Text
from mapgui.model.presets import columns_in, recognise
from mapgui.model.rewriting import parsed
from mapgui.model.table import Column, Table, is_text

Cell = str | float
Design = dict[str, Cell]

_MOST_DESIGNS = 1000


def next_designs(document: Document, count: int) -> list[Design]:
    """New rows repeat the doses, trials, errors and groups of the uncensored rows in use, in turn."""
    used, table = observations(document.batch, document.parameter_names), document.data
    exact = used.rows[used.low == used.high]
    turns = range(table.rows, table.rows + count)
    if not len(exact):
        return [_first_design(document) for _ in turns]
    models = _distinct(document, exact[:_MOST_DESIGNS])
    return [
        {name: table.columns[name][models[turn % len(models)]] for name in used.columns} for turn in turns
    ]


def with_observed(document: Document, designs: Sequence[Design], values: Sequence[float]) -> Document:
    rows = [_filled(document, design, value) for design, value in zip(designs, values, strict=True)]
    names = dict.fromkeys([*document.data.columns, *(name for row in rows for name in row)])
    columns = {name: _extended(document.data, name, [row.get(name) for row in rows]) for name in names}
    more = document.but(data=Table(columns), draws="")
    used = observations(more.batch, more.parameter_names)
    new = used.rows >= document.data.rows
    if not (np.array_equal(used.low[new], values) and np.array_equal(used.high[new], values)):
        raise DoesNotApplyError(
            "A drawn value cannot be entered here: the filter would leave it out, or the observed value "
            "is a formula rather than a column."
        )
    return more


def _distinct(document: Document, rows: Indices) -> list[int]:
    """The first row of each kind, so that rows drawn earlier do not change the turn."""
    likelihood = document.likelihood
    names = [*columns_in(document, *likelihood.args.values()), *filter(None, [likelihood.group])]
    first: dict[tuple[Cell, ...], int] = {}
    for row in rows.tolist():
        first.setdefault(tuple(document.data.columns[name][row] for name in names), row)
    return list(first.values())


def _first_design(document: Document) -> Design:
    """With no row to go by, one trial or unit will do for everything but a predictor."""
    reading, likelihood = recognise(document), document.likelihood
    if "covariate" in reading.bindings:
        raise DoesNotApplyError("Enter a row for each dose or predictor first; draws repeat them in turn.")
    design: Design = dict.fromkeys(columns_in(document, *likelihood.args.values()), 1.0)
    flags = columns_in(document, likelihood.observed, likelihood.observed_upper)
    design |= {name: _unflagged(document, name) for name in flags}
    return design | ({likelihood.group: "A"} if likelihood.group else {})


def _unflagged(document: Document, name: str) -> Cell:
    """A value of this column that no condition in the observed value asks for."""
    trees = filter(None, map(parsed, (document.likelihood.observed, document.likelihood.observed_upper)))
    for node in (node for tree in trees for node in tree.walk()):
        match node:
            case Call("==", (Name(column), Number(value))) if column == name:
                return float(not value)
            case Call("==", (Name(column), Text())) if column == name:
                return "exactly"
    return 0.0


def _filled(document: Document, design: Design, value: float) -> Design:
    likelihood = document.likelihood
    row = design | dict.fromkeys(columns_in(document, likelihood.weight), 1.0)
    cell = likelihood.outcomes[int(value)] if likelihood.family == "table" else value
    for tree in filter(None, map(parsed, (likelihood.observed, likelihood.observed_upper))):
        row |= _cells_giving(document, tree, cell)
    return row


def _cells_giving(document: Document, tree: Expression, cell: Cell) -> Design:
    """Undoes the expressions that an import writes: a label that counts as a success, and censoring."""
    match tree:
        case Name(name):
            return {name: cell}
        case Call("where", (_, _, uncensored)):
            return _cells_giving(document, uncensored, cell)
        case Call("==", (Name(name), Text(success))):
            return {name: success if cell else document.labels.failure}
        case Call("==", (Name(name), Number(level))):
            column = np.asarray(document.data.columns.get(name, []), dtype=float)
            others = column[(column != level) & np.isfinite(column)]
            return {name: level if cell else float(others[0] if len(others) else not level)}
    return {}


def _extended(table: Table, name: str, cells: list[Cell | None]) -> Column:
    old, new = table.columns.get(name, np.full(table.rows, np.nan)), Table({name: cells}).columns[name]
    if is_text(old) != is_text(new):
        # Read as one list, numbers among labels become labels and gaps stay gaps.
        everything = [cell if cell == cell else None for cell in old.tolist()] + cells
        return Table({name: everything}).columns[name]
    return cast(Column, np.concatenate([old, new]))
