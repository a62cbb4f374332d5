"""What can be refused in a likelihood without looking at the rows of its data."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from mapgui.families import FAMILIES
from mapgui.model.caching import remembered
from mapgui.model.document import Batch, Likelihood, Summary
from mapgui.model.errors import ModelError, refuse_unknown_name, require
from mapgui.model.expression import CONSTANTS, Call, Expression, Name, Text
from mapgui.model.parsing import parse
from mapgui.model.table import Table, is_text

OBSERVED, UPPER, WEIGHT, FILTER = (
    "likelihood/observed",
    "likelihood/observed_upper",
    "likelihood/weight",
    "row_filter",
)
ARGUMENT = "likelihood/args/"
# The likelihoods that are no family of distributions, with their arguments.
OTHER_LIKELIHOODS = {"formula": ("log_density",), "table": ()}

_TITLES = {
    OBSERVED: "The observed value",
    UPPER: "The observed value's upper end",
    WEIGHT: "The row weight",
    FILTER: "The row filter",
}
# Typed probabilities may be rounded: 0.333333 three times is a whole row.
_SUM_TOLERANCE = 2e-6


def title(field: str) -> str:
    """How a refusal names a field."""
    return _TITLES.get(field) or f"Likelihood {field.removeprefix(ARGUMENT)}"


def expressions(batch: Batch) -> dict[str, Expression]:
    """Every expression of the batch, by its field."""
    likelihood = batch.likelihood
    sources = {
        OBSERVED: likelihood.observed,
        UPPER: likelihood.observed_upper,
        WEIGHT: likelihood.weight,
        FILTER: batch.row_filter,
        **{ARGUMENT + name: source for name, source in likelihood.args.items()},
    }
    return {field: parse(text, title(field), field) for field, text in sources.items() if text is not None}


def arguments(likelihood: Likelihood) -> tuple[Expression, ...]:
    """A checked likelihood's arguments, in their declared order."""
    family = FAMILIES.get(likelihood.family)
    return tuple(map(parse, family.ordered(likelihood.args) if family else likelihood.args.values()))


def outcome_label(outcome: str | float) -> str:
    """The outcome 1 is the same whether it was saved as a number or as text."""
    return outcome if isinstance(outcome, str) else f"{outcome + 0.0:.15g}"


@contextmanager
def located(field_prefix: str) -> Iterator[None]:
    """Says that a refusal concerns earlier data, where it does."""
    try:
        yield
    except ModelError as error:
        if not field_prefix:
            raise
        raise ModelError(f"In the earlier data: {error}", field_prefix + error.field) from None


@remembered
def check_likelihood(
    batch: Batch, parameter_names: Sequence[str], hypothesis_labels: Sequence[str], field_prefix: str
) -> None:
    likelihood = batch.likelihood
    with located(field_prefix):
        _check_keys(likelihood)
        if batch.summary:
            _check_summary(batch, batch.summary, parameter_names)
        for field, expression in expressions(batch).items():
            _check_names(expression, field, batch.data, parameter_names)
            if not (likelihood.family == "table" and field == OBSERVED and isinstance(expression, Name)):
                _check_text(expression, field, batch.data, parameter_names)
        _check_constants(likelihood, {*parameter_names, *batch.data.columns})
        if likelihood.family == "table":
            _check_outcomes(likelihood.outcomes)
            _check_probabilities(likelihood, hypothesis_labels)
        _check_rows(batch)


def _check_keys(likelihood: Likelihood) -> None:
    name = likelihood.family
    refuse_unknown_name(name, [*FAMILIES, *OTHER_LIKELIHOODS], "The likelihood family", "likelihood/family")
    defaults = (
        {argument.name: argument.default for argument in FAMILIES[name].arguments}
        if name in FAMILIES
        else dict.fromkeys(OTHER_LIKELIHOODS[name])
    )
    for given in likelihood.args:
        refuse_unknown_name(given, defaults, f"The {name} likelihood's argument", ARGUMENT + given)
    for needed, default in defaults.items():
        if default is None and needed not in likelihood.args:
            raise ModelError(f"The {name} likelihood needs the argument '{needed}'.", ARGUMENT + needed)
    if likelihood.observed is None and name != "formula":
        raise ModelError(f"The {name} likelihood needs 'observed', the column that it explains.", OBSERVED)
    foreign = ["outcomes", "probabilities"] * (name != "table") + ["observed_upper"] * (name not in FAMILIES)
    for key in foreign:
        if getattr(likelihood, key) not in (None, ()):
            raise ModelError(f"The {name} likelihood has no key '{key}'.", f"likelihood/{key}")


def _check_names(expression: Expression, field: str, data: Table, parameters: Sequence[str]) -> None:
    is_argument = field.startswith(ARGUMENT)
    for name in expression.names:
        if name in parameters and name in data.columns:
            raise ModelError(
                f"{title(field)} uses '{name}', which is both an unknown and a column; rename one.", field
            )
        if name in parameters and not is_argument:
            raise ModelError(f"{title(field)} may use only columns; '{name}' is an unknown.", field)
        # With no data, any other name is a column still to come.
        if data.rows and name not in CONSTANTS:
            known = [*parameters, *data.columns] if is_argument else data.columns
            refuse_unknown_name(name, known, f"{title(field)}: the name", field)


def _check_text(node: Expression, field: str, data: Table, parameters: Sequence[str]) -> None:
    def holds_text(operand: Expression) -> bool:
        column = data.columns.get(operand.name) if isinstance(operand, Name) else None
        return isinstance(operand, Text) or (column is not None and len(column) > 0 and is_text(column))

    match node:
        case Call("==" | "!=", operands) if all(map(holds_text, operands)):
            pass
        case Call(_, (Name(name), Text(text))):
            if data.rows or name in parameters:
                raise ModelError(
                    f"{title(field)} compares '{name}', a number, with the text \"{text}\".", field
                )
        case Call(_, operands):
            for operand in operands:
                _check_text(operand, field, data, parameters)
        case Name(name) if holds_text(node):
            row, text = _first_word(data.columns[name].tolist())
            raise ModelError(
                f"{title(field)} needs numbers, but column '{name}' has the text '{text}' in row {row + 1}.",
                field,
            )


def _first_word(cells: list[str]) -> tuple[int, str]:
    """The cell that made a column text: a stray word among numbers is the one to show."""
    for row, cell in enumerate(cells):
        try:
            float(cell or 0)
        except ValueError:
            return row, cell
    return 0, cells[0]


def _check_constants(likelihood: Likelihood, variables: set[str]) -> None:
    def constant(expression: Expression) -> float | None:
        fixed = all(name in CONSTANTS and name not in variables for name in expression.names)
        return float(expression({})) if fixed else None

    if likelihood.weight is not None and (weight := constant(parse(likelihood.weight))) is not None:
        require(0 <= weight < math.inf, title(WEIGHT), "be 0 or more, and finite", weight, WEIGHT)
    family = FAMILIES.get(likelihood.family)
    if family and (fault := family.fault(*map(constant, arguments(likelihood)))):
        field = ARGUMENT + fault[0]
        raise ModelError(f"{title(field)} {fault[1]}.", field)


def _check_outcomes(outcomes: Sequence[str | float]) -> None:
    if not outcomes:
        raise ModelError("The table likelihood needs at least one outcome.", "likelihood/outcomes")
    places: dict[str, int] = {}
    for index, label in enumerate(map(outcome_label, outcomes)):
        what, field = f"Outcome {index + 1}", f"likelihood/outcomes/{index}"
        require(bool(label.strip()), what, "not be empty", label, field)
        first = places.setdefault(label, index)
        require(first == index, what, f"differ from outcome {first + 1}", label, field)


def _check_probabilities(likelihood: Likelihood, labels: Sequence[str]) -> None:
    if not labels:
        raise ModelError("The table likelihood needs an unknown with listed hypotheses.", "likelihood/family")
    table, outcomes, field = likelihood.probabilities, likelihood.outcomes, "likelihood/probabilities"
    rule = f"be {len(labels)}, one for each hypothesis"
    require(len(table) == len(labels), "The number of rows of probabilities", rule, len(table), field)
    for row, (label, line) in enumerate(zip(labels, table, strict=True)):
        where, rule = f"'{label}' (row {row + 1})", f"be {len(outcomes)}, one for each outcome"
        require(
            len(line) == len(outcomes),
            f"The number of probabilities for {where}",
            rule,
            len(line),
            f"{field}/{row}",
        )
        for column, (outcome, chance) in enumerate(zip(outcomes, line, strict=True)):
            what = f"The probability of '{outcome_label(outcome)}' given {where}"
            require(0 <= chance <= 1, what, "be between 0 and 1", chance, f"{field}/{row}/{column}")
        total = math.fsum(line)
        what = f"The sum of the probabilities for {where}"
        require(abs(total - 1) <= _SUM_TOLERANCE, what, "be 1", total, f"{field}/{row}")


def _check_rows(batch: Batch) -> None:
    data, group = batch.data, batch.likelihood.group
    if group is not None and data.rows:
        refuse_unknown_name(group, data.columns, "The group column", "likelihood/group")
    rule = f"be one of the data's {data.rows} rows, counted from 0"
    for row in (min(batch.rows_off), max(batch.rows_off)) if batch.rows_off else ():
        require(0 <= row < data.rows, "A row that is switched off", rule, row, "rows_off")


def _check_summary(batch: Batch, summary: Summary, parameters: Sequence[str]) -> None:
    family = batch.likelihood.family
    require(family == "normal", "With a summary, the likelihood family", "be normal", family, "summary")
    require(summary.n >= 0, "The summary's n", "be 0 or more", summary.n, "summary/n")
    require(math.isfinite(summary.mean), "The summary's mean", "be finite", summary.mean, "summary/mean")
    require(0 <= summary.sd < math.inf, "The summary's sd", "be 0 or more", summary.sd, "summary/sd")
    if batch.data.rows:
        raise ModelError("A summary stands in for rows of data; give one or the other, not both.", "summary")
    for field, expression in expressions(batch).items():
        if field.startswith(ARGUMENT):
            for name in (name for name in expression.names if name not in CONSTANTS):
                refuse_unknown_name(name, parameters, f"{title(field)}, with a summary: the name", field)
        elif field != OBSERVED:
            raise ModelError(f"{title(field)} needs rows of data, and a summary has none.", field)
