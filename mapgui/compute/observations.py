"""The rows that a likelihood uses. Any that no value of the unknowns could explain is refused."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mapgui.arrays import Flags, Floats, Indices, Numbers
from mapgui.families import FAMILIES, NON_NEGATIVE, Domain, Family
from mapgui.families.domain import in_full
from mapgui.model.algebra import product, uses
from mapgui.model.caching import remembered
from mapgui.model.checking.likelihood import (
    ARGUMENT,
    FILTER,
    OBSERVED,
    UPPER,
    WEIGHT,
    arguments,
    expressions,
    outcome_label,
    title,
)
from mapgui.model.document import Batch
from mapgui.model.errors import ModelError
from mapgui.model.expression import Call, Expression, Name
from mapgui.model.table import Column, is_text

SWITCHED_OFF, MISSING, FILTERED, WEIGHTLESS = "switched off", "missing a value", "filtered out", "of weight 0"


@dataclass(frozen=True)
class Observations:
    """One entry for each row in use. A table likelihood's `low` and `high` are places among its outcomes."""

    columns: Mapping[str, Column]
    low: Floats
    high: Floats
    weight: Floats
    rows: Indices
    left_out: Mapping[str, int]
    # A summary is one row at its mean, of weight n, with this sum of squares about it.
    scatter: float = 0.0


@remembered
def observations(batch: Batch, parameter_names: Sequence[str]) -> Observations:
    """The batch must have passed `check_likelihood`."""
    if (summary := batch.summary) and summary.n:
        mean, weight = np.array([summary.mean], dtype=float), np.array([summary.n], dtype=float)
        return Observations({}, mean, mean, weight, np.arange(1), {}, (summary.n - 1) * summary.sd**2)
    if not batch.data.rows:
        return Observations({}, np.empty(0), np.empty(0), np.empty(0), np.arange(0), {})
    with np.errstate(all="ignore"):
        rows = _Rows(batch)
        rows.leave_out_unwanted()
        low, high = rows.observed()
        if len(low):
            for field, expression in rows.expressions.items():
                if field.startswith(ARGUMENT):
                    _refuse_undefined(rows, field, expression, parameter_names)
            if family := FAMILIES.get(batch.likelihood.family):
                known = _known_arguments(rows, family, parameter_names)
                _refuse_impossible(rows, family, low, high, known)
    return Observations(rows.columns, low, high, rows.value(WEIGHT, 1.0), rows.indices, rows.left_out)


class _Rows:
    """The rows still in use, which refusals call by their numbers in the data."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.expressions = expressions(batch)
        used = {batch.likelihood.group, *(name for each in self.expressions.values() for name in each.names)}
        self.columns = {name: column for name, column in batch.data.columns.items() if name in used}
        self.indices = np.arange(batch.data.rows)
        self.left_out: dict[str, int] = {}

    def value(self, field: str, default: Numbers) -> Floats:
        expression = self.expressions.get(field)
        return self.each(expression(self.columns) if expression else default)

    def each(self, values: Numbers) -> Floats:
        return np.broadcast_to(values, self.indices.shape)

    def refuse(self, bad: Flags, field: str, complaint: Callable[[int], str]) -> None:
        if bad.any():
            first = int(bad.argmax())
            expression = self.expressions.get(field)
            column = f" (column '{expression.name}')" if isinstance(expression, Name) else ""
            row = self.indices[first] + 1
            raise ModelError(f"{title(field)}{column} in row {row} {complaint(first)}.", field)

    def require(self, domain: Domain, values: Floats, field: str, among: Flags | bool = True) -> None:
        self.refuse(~domain.holds(values) & among, field, lambda row: domain.complaint(values[row]))

    def leave_out_unwanted(self) -> None:
        if self.batch.rows_off:
            off = np.zeros(self.batch.data.rows, dtype=bool)
            off[np.fromiter(self.batch.rows_off, np.intp)] = True
            self._leave_out(off[self.indices], SWITCHED_OFF)
        if condition := self.expressions.get(FILTER):
            self._leave_out_missing([name for name in condition.names if name in self.columns])
            self._leave_out(~(abs(self.value(FILTER, 1.0)) > 0), FILTERED)
        self._leave_out_missing(list(self.columns))
        if WEIGHT in self.expressions:
            weight = self.value(WEIGHT, 1.0)
            self.require(NON_NEGATIVE, weight, WEIGHT)
            self._leave_out(weight == 0, WEIGHTLESS)

    def observed(self) -> tuple[Floats, Floats]:
        low = self._outcomes() if self.batch.likelihood.family == "table" else self.value(OBSERVED, 0.0)
        high = self.value(UPPER, low)
        self.refuse(np.isnan(low), OBSERVED, lambda _: "must be a number; it is undefined")
        self.refuse(
            ~(high >= low),
            UPPER,
            lambda row: (
                f"must be at least the observed value, {in_full(low[row])}; it is {in_full(high[row])}"
            ),
        )
        return low, high

    def _outcomes(self) -> Floats:
        labels = [outcome_label(outcome) for outcome in self.batch.likelihood.outcomes]
        cells = np.broadcast_to(
            self.expressions[OBSERVED].evaluate(self.columns), self.indices.shape
        ).tolist()
        listed = {label: float(place) for place, label in enumerate(labels)}
        places = {cell: listed.get(outcome_label(cell), np.nan) for cell in set(cells)}
        found = np.array([places[cell] for cell in cells], dtype=float)
        rule = f"must be one of the outcomes ({', '.join(labels)})"
        self.refuse(np.isnan(found), OBSERVED, lambda row: f"{rule}; it is '{outcome_label(cells[row])}'")
        return found

    def _leave_out_missing(self, names: list[str]) -> None:
        for name in names:
            column = self.columns[name]
            self._leave_out(column == "" if is_text(column) else np.isnan(column), MISSING)

    def _leave_out(self, unwanted: Flags, reason: str) -> None:
        if count := int(np.count_nonzero(unwanted)):
            self.left_out[reason] = self.left_out.get(reason, 0) + count
            self.indices = self.indices[~unwanted]
            self.columns = {name: column[~unwanted] for name, column in self.columns.items()}


def _refuse_undefined(rows: _Rows, field: str, part: Expression, parameters: Sequence[str]) -> None:
    """A part such as log(dose) at a negative dose spoils the whole, unless `where` may pass it over."""
    if not uses(part, parameters):
        rows.refuse(np.isnan(rows.each(part(rows.columns))), field, lambda row: _undefined(rows, part, row))
    elif isinstance(part, Call) and part.operation != "where":
        for operand in part.operands:
            _refuse_undefined(rows, field, operand, parameters)


def _undefined(rows: _Rows, part: Expression, row: int) -> str:
    cells = [
        f"{name} is {outcome_label(rows.columns[name][row])}" for name in part.names if name in rows.columns
    ]
    return "is undefined" + (f", where {' and '.join(cells)}" if cells else "")


def _known_arguments(rows: _Rows, family: Family, parameters: Sequence[str]) -> list[Floats]:
    """Each argument's checked values, or NaN where it depends on an unknown."""
    known = []
    for argument, expression in zip(family.arguments, arguments(rows.batch.likelihood), strict=True):
        field = ARGUMENT + argument.name
        if not uses(expression, parameters):
            known.append(rows.each(expression(rows.columns)))
            rows.require(argument.domain, known[-1], field)
            continue
        known.append(rows.each(np.nan))
        if argument.domain.lower == 0 and (parts := product(expression, parameters, rows.columns)):
            _refuse_wrong_sign(rows, field, argument.domain, rows.each(parts[1]))

    def complaint(row: int) -> tuple[str, str]:
        return family.fault(*(None if np.isnan(each[row]) else each[row] for each in known)) or ("", "")

    for order in family.orders:
        rows.refuse(
            order.broken(family.named(*known)), ARGUMENT + order.smaller, lambda row: complaint(row)[1]
        )
    return known


def _refuse_wrong_sign(rows: _Rows, field: str, domain: Domain, factor: Floats) -> None:
    """No rate can make `rate * t` positive in every row if t has both signs."""
    bad = (
        ((factor < 0) & (factor > 0).any()) | ((factor == 0) & (not domain.includes_lower)) | np.isinf(factor)
    )
    rows.refuse(
        bad, field, lambda row: f"must be {domain.rule}; it is the unknown times {in_full(factor[row])}"
    )


def _refuse_impossible(rows: _Rows, family: Family, low: Floats, high: Floats, known: list[Floats]) -> None:
    exact = low == high
    rows.require(family.outcomes, low, OBSERVED, among=exact)
    lower, upper = family.support(*known)
    first, last = (
        rows.each(np.fmax(lower, family.outcomes.lower)),
        rows.each(np.fmin(upper, family.outcomes.upper)),
    )

    def must_be(rule: str, limit: Floats) -> Callable[[int], str]:
        return lambda row: f"must be {rule} {in_full(limit[row])}; it is {in_full(low[row])}"

    rows.refuse(exact & (low < first), OBSERVED, must_be("at least", first))
    rows.refuse(exact & (low > last), OBSERVED, must_be("at most", last))
    if not exact.all():
        start, end = np.maximum(low, first), np.minimum(high, last)
        empty = np.ceil(start) > np.floor(end) if family.discrete else start >= end
        rows.refuse(
            ~exact & empty,
            OBSERVED,
            lambda row: f"must be possible, and nothing from {in_full(low[row])} to {in_full(high[row])} is",
        )
    on_edge = exact & ((low == first) | (low == last))
    if not (family.discrete or family.ends) and on_edge.any():
        # At a Weibull lifetime of 0, the density is 0 or infinite, unless the shape is known to be 1.
        args = [np.nan_to_num(x, nan=each.typical) for x, each in zip(known, family.arguments, strict=True)]
        degenerate = on_edge & np.isinf(family.log_density(low, *args))
        rows.refuse(degenerate & (low == first), OBSERVED, must_be("above", first))
        rows.refuse(degenerate, OBSERVED, must_be("below", last))
