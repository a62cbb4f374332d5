"""Edits of listed hypotheses and their outcomes, which keep the outcome table and the cost matrix in step."""

from collections.abc import Collection, Sequence
from itertools import count
from typing import TypeVar

import numpy as np

from mapgui.model.document import Document, Hypothesis, replaced
from mapgui.model.errors import ModelError
from mapgui.model.naming import refuse_taken_name
from mapgui.model.numbers import read_number
from mapgui.model.presets import recognise
from mapgui.model.table import is_text

T = TypeVar("T")


def without(items: tuple[T, ...], index: int) -> tuple[T, ...]:
    return (*items[:index], *items[index + 1 :])


def with_hypothesis(document: Document, row: int, **changes: object) -> Document:
    listed = document.unknowns[0].hypotheses
    return document.with_unknown(0, hypotheses=replaced(listed, row, listed[row].but(**changes)))


def with_added_hypothesis(document: Document) -> Document:
    """A copy of the last, under a new label; where the values are not probabilities, one step further on."""
    listed, likelihood, loss = document.unknowns[0].hypotheses, document.likelihood, document.loss
    last = listed[-1] if listed else Hypothesis("", 1, 0)
    values = sorted(each.value for each in listed) or [0.0]
    inside = len(values) > 1 and values[0] > 0 and values[-1] < 1
    value = float(f"{(values[-2] + values[-1]) / 2:.6g}") if inside else values[-1] + 1
    added = last.but(
        label=_new_label("hypothesis", [each.label for each in listed]), value=value, weight=last.weight or 1
    )
    if loss and loss.costs is not None:
        loss = loss.but(costs=(*((*line, 1.0) for line in loss.costs), (*[1.0] * len(listed), 0.0)))
    rows = likelihood.probabilities
    return document.with_unknown(0, hypotheses=(*listed, added)).but(
        likelihood=likelihood.but(probabilities=(*rows, *rows[-1:])), loss=loss
    )


def without_hypothesis(document: Document, row: int) -> Document:
    listed, likelihood, loss = document.unknowns[0].hypotheses, document.likelihood, document.loss
    if len(listed) < 2:
        raise ModelError("At least one hypothesis must stay.")
    if loss and loss.costs is not None:
        loss = loss.but(costs=tuple(without(line, row) for line in without(loss.costs, row)))
    return document.with_unknown(0, hypotheses=without(listed, row)).but(
        likelihood=likelihood.but(probabilities=without(likelihood.probabilities, row)), loss=loss
    )


def constant_names(document: Document) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for each in document.unknowns[0].hypotheses for name in each.constants))


def with_constants(document: Document, names: Sequence[str]) -> Document:
    """A new name takes over the numbers of one that is gone, or else starts at 1."""
    old = constant_names(document)
    gone = iter([name for name in old if name not in names])
    sources = {}
    for name in dict.fromkeys(names):
        if name not in old:
            refuse_taken_name(document, name)
        sources[name] = name if name in old else next(gone, name)
    listed = tuple(
        each.but(constants={name: each.constants.get(source, 1.0) for name, source in sources.items()})
        for each in document.unknowns[0].hypotheses
    )
    return document.with_unknown(0, hypotheses=listed)


def outcome_table(document: Document) -> tuple[tuple[float, ...], ...]:
    """With one row for each hypothesis and one number for each outcome, even if the document falls short."""
    rows, outcomes = document.likelihood.probabilities, len(document.likelihood.outcomes)
    padded = [*rows, *[()] * len(document.unknowns[0].hypotheses)][: len(document.unknowns[0].hypotheses)]
    return tuple((*row, *[0.0] * outcomes)[:outcomes] for row in padded)


def with_probability(document: Document, hypothesis: int, outcome: int, probability: float) -> Document:
    table = outcome_table(document)
    table = replaced(table, hypothesis, replaced(table[hypothesis], outcome, probability))
    return document.but(likelihood=document.likelihood.but(probabilities=table))


def with_outcome_renamed(document: Document, index: int, text: str) -> Document:
    """The data that name this outcome follow it."""
    outcomes, label = document.likelihood.outcomes, text.strip()
    outcome = label if isinstance(outcomes[index], str) else read_number(label)
    if not label or outcome in without(outcomes, index):
        raise ModelError(f"Outcome {index + 1} needs a name of its own; it is '{label}'.")
    renamed = document.but(likelihood=document.likelihood.but(outcomes=replaced(outcomes, index, outcome)))
    name = recognise(document).column("value") or ""
    column = document.data.columns.get(name)
    if column is None or not is_text(column):
        return renamed
    return renamed.but(
        data=document.data.with_columns({name: np.where(column == outcomes[index], label, column)})
    )


def with_added_outcome(document: Document) -> Document:
    outcomes = document.likelihood.outcomes
    numbers = [each for each in outcomes if not isinstance(each, str)]
    added = max(numbers) + 1 if numbers else _new_label("outcome", outcomes)
    table = tuple((*row, 0.0) for row in outcome_table(document))
    return document.but(likelihood=document.likelihood.but(outcomes=(*outcomes, added), probabilities=table))


def without_outcome(document: Document, index: int) -> Document:
    outcomes = document.likelihood.outcomes
    if len(outcomes) < 2:
        raise ModelError("At least one outcome must stay.")
    table = tuple(without(row, index) for row in outcome_table(document))
    return document.but(
        likelihood=document.likelihood.but(outcomes=without(outcomes, index), probabilities=table)
    )


def _new_label(stem: str, taken: Collection[object]) -> str:
    return next(label for number in count(len(taken) + 1) if (label := f"{stem} {number}") not in taken)
