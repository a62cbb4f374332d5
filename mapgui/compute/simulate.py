"""Fresh observations of a document's rows, at given values of its parameters."""

from collections.abc import Mapping

import numpy as np

from mapgui.arrays import Floats, Indices, Numbers
from mapgui.compute.observations import observations
from mapgui.compute.solution import DoesNotApplyError
from mapgui.families import FAMILIES
from mapgui.model.algebra import uses
from mapgui.model.checking.likelihood import arguments, outcome_label
from mapgui.model.document import Document, Summary
from mapgui.model.expression import CONSTANTS, Name
from mapgui.model.parsing import parse
from mapgui.model.table import MAX_ROWS, Column, Table


def draw(
    document: Document,
    truth: Mapping[str, Numbers],
    columns: Mapping[str, Column],
    rows: int,
    rng: np.random.Generator,
) -> Floats:
    """Observations in the shape (*truths, rows). Those of a table are places among its outcomes."""
    likelihood = document.likelihood
    if likelihood.family == "formula":
        raise DoesNotApplyError(
            "Data cannot be drawn from a typed formula; choose a family of distributions."
        )
    values = {name: np.asarray(each, dtype=float)[..., None] for name, each in truth.items()}
    size = np.broadcast_shapes((rows,), *(each.shape for each in values.values()))
    if likelihood.family == "table":
        passed = np.cumsum(likelihood.probabilities, axis=1)[_hypothesis(document, values)]
        return np.asarray((rng.random((*size, 1)) * passed[..., -1:] >= passed).sum(axis=-1), dtype=float)
    family, scope = FAMILIES[likelihood.family], {**columns, **values}
    for name in (name for each in arguments(likelihood) for name in each.names):
        if name not in scope and name not in CONSTANTS:
            raise DoesNotApplyError(f"Drawing data needs the column '{name}'; enter some rows first.")
    args = [np.broadcast_to(each(scope), size) for each in arguments(likelihood)]
    with np.errstate(all="ignore"):
        invalid = ~family.valid(*args)
        if invalid.any() and (fault := family.fault(*(each[invalid][0] for each in args))):
            raise DoesNotApplyError(f"No data can be drawn at this truth: {fault[0]} {fault[1]}.")
        return family.sample(rng, size, *args)


def observed_afresh(document: Document, truth: Mapping[str, float], rng: np.random.Generator) -> Document:
    """The rows in use, with their other columns, observed again. A row of weight w becomes w rows."""
    if document.summary and document.summary.n:
        return document.but(summary=_fresh_summary(document, document.summary.n, truth, rng))
    likelihood, seen = document.likelihood, observations(document.batch, document.parameter_names)
    if (seen.low != seen.high).any():
        raise DoesNotApplyError(
            "Censored data cannot be drawn again: the model does not say when a row is cut off."
        )
    if (seen.weight % 1).any() or seen.weight.sum() > MAX_ROWS:
        raise DoesNotApplyError(
            f"To draw data, the row weights must be whole, and {MAX_ROWS:,} at most in all."
        )
    repeated = np.repeat(np.arange(len(seen.weight)), seen.weight.astype(int))
    columns = {name: column[repeated] for name, column in seen.columns.items()}
    rows = len(repeated) if document.data.rows else document.sample_size or 1
    drawn: Column = draw(document, truth, columns, rows, rng)
    if likelihood.family == "table":
        drawn = np.array([outcome_label(each) for each in likelihood.outcomes], dtype=object)[
            drawn.astype(int)
        ]
    observed = parse(str(likelihood.observed))
    if isinstance(observed, Name) and not any(uses(each, [observed.name]) for each in arguments(likelihood)):
        name, source = observed.name, likelihood.observed
    else:
        name = source = "observed" + "_" * max(map(len, [*columns, *truth]))
    return document.but(
        likelihood=likelihood.but(observed=source, observed_upper=None, weight=None),
        data=Table({**columns, name: drawn}),
        rows_off=(),
        row_filter=None,
        summary=None,
        draws="",
    )


def _hypothesis(document: Document, values: Mapping[str, Floats]) -> Indices:
    """The place of each truth among the listed hypotheses."""
    unknown = document.unknowns[0]
    matches = values[unknown.name][..., None] == np.array([each.value for each in unknown.hypotheses])
    if (matches.sum(axis=-1) != 1).any():
        raise DoesNotApplyError(
            "To draw from a table, the truth must be the value of exactly one hypothesis."
        )
    return np.asarray(matches.argmax(axis=-1))


def _fresh_summary(
    document: Document, n: int, truth: Mapping[str, float], rng: np.random.Generator
) -> Summary:
    mean, sd = (float(each(truth)) for each in arguments(document.likelihood))
    if fault := FAMILIES["normal"].fault(mean, sd):
        raise DoesNotApplyError(f"No data can be drawn at this truth: {fault[0]} {fault[1]}.")
    spread = sd * (rng.chisquare(n - 1) / (n - 1)) ** 0.5 if n > 1 else 0.0
    return Summary(n, rng.normal(mean, sd / n**0.5), spread)
