"""The row that is predicted: like the last one observed, unless the user says otherwise."""

from dataclasses import dataclass

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.observations import observations
from mapgui.compute.rug import SortedData, sorted_data
from mapgui.compute.solution import DoesNotApplyError, Values
from mapgui.families import COUNT, FAMILIES, POSITIVE, REAL, Domain, Family
from mapgui.model.caching import remembered
from mapgui.model.captions import formula_line
from mapgui.model.checking.likelihood import arguments
from mapgui.model.document import Batch, Document
from mapgui.model.expression import CONSTANTS, Expression, Name, Scope
from mapgui.model.table import is_text

SETTING = "predictions."
# A single yes or no predicts too little to plot, so trials are predicted several at a time.
_TRIALS, _USUAL_TRIALS = "trials", 10.0


@dataclass(frozen=True)
class Input:
    """A column that the likelihood's arguments use."""

    name: str
    value: float
    domain: Domain
    # The range of the data's own values, if there are any.
    observed: tuple[float, float] | None


@dataclass(frozen=True)
class NextRow:
    family: Family
    arguments: tuple[Expression, ...]
    inputs: tuple[Input, ...]
    title: str
    # The observations, if they are of rows just like this one.
    comparable: SortedData | None

    def args(self, values: Values, count: int) -> tuple[Floats, ...]:
        scope: Scope = {**{each.name: each.value for each in self.inputs}, **values}
        args = tuple(argument(scope) for argument in self.arguments)
        # A constant stays one number, so that a costly function of it is computed once.
        return (
            args if any(each.ndim for each in args) else tuple(np.broadcast_to(each, count) for each in args)
        )


def next_row(document: Document) -> NextRow:
    likelihood, names = document.likelihood, document.parameter_names
    if likelihood.family not in FAMILIES:
        raise DoesNotApplyError(
            "A typed formula says how likely the data are, but not what else could have been seen."
        )
    family, args = FAMILIES[likelihood.family], arguments(likelihood)
    observed, _ = formula_line(likelihood).rsplit(" ~ ", 1)
    usual, title = _usual_inputs(document.batch, names), f"the next {observed}"
    if family.name == "bernoulli":
        trials = _TRIALS + "_" * any(_TRIALS in each.names for each in args)
        family, args = FAMILIES["binomial"], (Name(trials), *args)
        usual, title = (
            (Input(trials, _USUAL_TRIALS, COUNT, (1, 1)), *usual),
            f"the count of {document.labels.success}",
        )
    inputs = tuple(
        Input(each.name, document.view.setting(SETTING + each.name, each.value), each.domain, each.observed)
        for each in usual
    )
    alike = all(each.observed == (each.value, each.value) for each in inputs) and document.data.rows
    data = sorted_data(document.batch, names) if alike else None
    return NextRow(
        family, args, inputs, title, data if data and not data.censored and len(data.values) else None
    )


@remembered
def _usual_inputs(batch: Batch, parameter_names: tuple[str, ...]) -> tuple[Input, ...]:
    family, args = FAMILIES[batch.likelihood.family], arguments(batch.likelihood)
    columns = observations(batch, parameter_names).columns
    domains = {
        each.name: slot.domain
        for each, slot in zip(args, family.arguments, strict=True)
        if isinstance(each, Name)
    }
    inputs = []
    for name in dict.fromkeys(name for each in args for name in each.names if name not in parameter_names):
        column = columns.get(name, np.empty(0))
        if is_text(column):
            raise DoesNotApplyError(f"Predictions need a number for '{name}', but it is a column of text.")
        if len(column):
            # An exposure or a sample size is positive; a covariate may be anything.
            scales = family.name == "poisson" or any(name in each.names for each in args[1:])
            domain = domains.get(name, POSITIVE if scales and column.min() > 0 else REAL)
            inputs.append(Input(name, float(column[-1]), domain, (float(column.min()), float(column.max()))))
        elif name not in CONSTANTS:
            domain = domains.get(name, REAL)
            inputs.append(Input(name, _USUAL_TRIALS if domain.whole else 1.0, domain, None))
    return tuple(inputs)
