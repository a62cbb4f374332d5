"""What would be observed afresh: which rows, how many times, and their arguments under each hypothesis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.likelihood.sample import distinct
from mapgui.compute.observations import Observations, observations
from mapgui.compute.solution import DoesNotApplyError
from mapgui.families import FAMILIES, Family
from mapgui.lazy import cached_property
from mapgui.model.caching import remembered
from mapgui.model.checking.likelihood import arguments, outcome_label
from mapgui.model.document import Batch
from mapgui.model.expression import CONSTANTS
from mapgui.model.table import Column, is_text

_MOST_CELLS = 4_000_000


@dataclass(frozen=True, eq=False)
class Design:
    """`counts[kind]` observations of each kind of row, whose arguments are `args[i][hypothesis, kind]`.

    A table likelihood has no family, and one "argument": its probabilities, with a column for each outcome.
    """

    hypotheses: tuple[str, ...]
    observed: str
    family: Family | None
    args: tuple[Floats, ...]
    counts: Floats
    outcomes: tuple[str, ...] = ()
    # Whether an argument names a column, so that the data's rows set the sample size.
    follows_rows: bool = False

    @cached_property
    def size(self) -> int:
        return round(float(self.counts.sum()))

    def resized(self, size: int) -> "Design":
        return replace(self, counts=np.round(self.counts / self.size * size))

    def only(self, kind: int) -> "Design":
        some = slice(kind, kind + 1)
        return replace(self, args=tuple(each[:, some] for each in self.args), counts=self.counts[some])


@remembered
def design_of(
    batch: Batch, values: Mapping[str, Sequence[float]], hypotheses: tuple[str, ...], sample_size: int | None
) -> Design:
    """Raises DoesNotApplyError where data cannot be imagined afresh."""
    likelihood, rows = batch.likelihood, observations(batch, tuple(values))
    if likelihood.family == "formula":
        raise DoesNotApplyError(
            "A formula scores the data in hand, but does not say what else could have been observed. "
            "For the overall error, choose a family of distributions."
        )
    observed = str(likelihood.observed).strip("`")
    counts = np.array([sample_size or max(round(rows.weight.sum()), 1)], dtype=float)
    if likelihood.family == "table":
        table = np.array(likelihood.probabilities, dtype=float)
        outcomes = tuple(map(outcome_label, likelihood.outcomes))
        return Design(hypotheses, observed, None, (table / table.sum(axis=1)[:, None],), counts, outcomes)
    family, expressions = FAMILIES[likelihood.family], arguments(likelihood)
    known = {*values, *(CONSTANTS.keys() - batch.data.columns.keys())}
    names = sorted({name for each in expressions for name in each.names} - known)
    scope: dict[str, Column] = {name: np.array(each, dtype=float)[:, None] for name, each in values.items()}
    if names:
        columns, counts = _kinds_of_row(rows, names, len(hypotheses))
        scope |= columns
    args = tuple(np.broadcast_to(each(scope), (len(hypotheses), len(counts))) for each in expressions)
    _require_valid(family, args, hypotheses)
    return Design(hypotheses, observed, family, args, counts, follows_rows=bool(names))


def _kinds_of_row(rows: Observations, names: list[str], hypotheses: int) -> tuple[dict[str, Column], Floats]:
    if not len(rows.low):
        raise DoesNotApplyError(f"The overall error depends on the column '{names[0]}'. Add a row of data.")
    if (rows.weight % 1).any():
        raise DoesNotApplyError("Rows can be observed afresh only if their weights are whole numbers.")
    columns = {name: rows.columns[name] for name in names}
    keys = {
        name: np.unique(column, return_inverse=True)[1].astype(float)
        if is_text(column)
        else column.astype(float)
        for name, column in columns.items()
    }
    examples, kinds = distinct(keys, len(rows.low))
    if len(examples) * hypotheses > _MOST_CELLS:
        raise DoesNotApplyError(
            f"The overall error is worked out for at most {_MOST_CELLS // hypotheses:,} kinds of row; "
            f"there are {len(examples):,}."
        )
    return {name: column[examples] for name, column in columns.items()}, np.bincount(
        kinds, rows.weight
    ).astype(float)


def _require_valid(family: Family, args: tuple[Floats, ...], hypotheses: Sequence[str]) -> None:
    for hypothesis, kind in np.argwhere(~family.valid(*args))[:1]:
        name, complaint = family.fault(*(float(each[hypothesis, kind]) for each in args)) or ("", "")
        raise DoesNotApplyError(
            f"Nothing can be observed under '{hypotheses[hypothesis]}': the likelihood's {name} {complaint}."
        )
