"""More data, drawn from the model at a chosen truth.

Each observation has a random stream of its own, keyed by the seed and by how many came before it. So ten
draws of one give the same data as one draw of ten, and so does drawing again after Undo.
"""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from mapgui.compute.new_rows import Cell, next_designs, with_observed
from mapgui.compute.report import Report, solve
from mapgui.compute.simulate import draw
from mapgui.compute.solution import Quantity
from mapgui.model.checking import check
from mapgui.model.document import Document, Simulation, Summary, Unknown
from mapgui.model.errors import ModelError, require
from mapgui.model.knobs.data import add_draw, has_totals
from mapgui.model.numbers import rounded, show
from mapgui.model.presets import recognise
from mapgui.model.presets.forms import AMOUNTS
from mapgui.model.table import Table


def draw_more(document: Document, count: int) -> Document:
    """Totals, such as k of n, grow in place; other data gain rows. Raises ModelError or DoesNotApplyError."""
    check(document)
    simulation = simulation_of(document)
    document = document.but(simulation=simulation)
    for unknown in document.unknowns:
        refuse_impossible_truth(unknown, simulation.truth[unknown.name])
    start = drawn_so_far(document)
    streams = [np.random.default_rng([abs(simulation.seed), start + index]) for index in range(count)]
    if document.summary or _amount_column(document):
        for rng in streams:
            document = _grown(document, rng)
        return document
    designs = next_designs(document, count)
    return with_observed(
        document, designs, [_observe(document, *each) for each in zip(designs, streams, strict=True)]
    )


def simulation_of(document: Document, report: Report | None = None) -> Simulation:
    """The document's own, with a likely value wherever it gives no truth. `report` may save solving."""
    simulation = document.simulation or Simulation({})
    given = {each.name: simulation.truth.get(each.name) for each in document.unknowns}
    quantities: Mapping[str, Quantity] = {}
    if None in given.values():
        with suppress(ModelError):
            quantities = solve(document, reusing=report).focus.quantities
    truth = {
        each.name: _likely(each, quantities.get(each.name)) if (value := given[each.name]) is None else value
        for each in document.unknowns
    }
    return simulation.but(truth=truth)


def refuse_impossible_truth(unknown: Unknown, value: float) -> None:
    what, field, (lower, upper) = f"The true {unknown.name}", "simulation/truth", unknown.bounds
    listed = [each.value for each in unknown.hypotheses]
    require(not listed or value in listed, what, "be one of the hypotheses", value, field)
    require(bool(np.isfinite(value)), what, "be a finite number", value, field)
    require(unknown.kind != "integer" or value % 1 == 0, what, "be a whole number", value, field)
    require(value >= lower, what, f"be at least {show(lower)}", value, field)
    require(value <= upper, what, f"be at most {show(upper)}", value, field)


def drawn_so_far(document: Document) -> int:
    if document.summary:
        return document.summary.n
    amount = _amount_column(document)
    return max(int(document.data.columns[amount][0]), 0) if amount else document.data.rows


def without_draws(document: Document) -> Document:
    """A count goes back to 0 of 0, so that it stays a count."""
    reading = recognise(document)
    if reading.form.totals == "trials" and (amount := _amount_column(document)):
        zeros = {amount: [0.0], str(reading.column("value")): [0.0]}
        return document.but(data=document.data.with_columns(zeros), draws="")
    return document.without_data()


def _likely(unknown: Unknown, quantity: Quantity | None) -> float:
    """A round number near the present estimate, so that the truth falls on the plot."""
    lower, upper = unknown.bounds
    if quantity and (posterior := quantity.posterior):
        median = float(posterior.median)
        near = rounded(median, posterior.sd or abs(median), 1)
        return near if unknown.kind == "continuous" and lower < near < upper else median
    if unknown.hypotheses:
        return unknown.hypotheses[0].value
    inside = (lower + upper) / 2 if upper - lower < np.inf else min(max(0.0, lower + 1), upper - 1)
    return float(round(inside)) if unknown.kind == "integer" else inside


def _amount_column(document: Document) -> str | None:
    """Where the data are one row of totals that can grow in place, the column that says of how many."""
    reading = recognise(document)
    poolable = reading.preset is not None or document.likelihood.family == "binomial"
    if document.summary or not (poolable and has_totals(document)):
        return None
    return reading.column(AMOUNTS.get(str(reading.form.totals), ""))


def _grown(document: Document, rng: np.random.Generator) -> Document:
    if summary := document.summary:
        return document.but(summary=_summary_with(summary, _observe(document, {}, rng)))
    reading, amount = recognise(document), str(_amount_column(document))
    row: dict[str, Cell] = {name: column[0] for name, column in document.data.columns.items()}
    drawn = _observe(document, {**row, amount: 1.0}, rng)
    if reading.form.totals == "trials":
        return add_draw(document, bool(drawn))
    value = str(reading.column("value"))
    total, size = float(row[value]), float(row[amount]) + 1
    total += (drawn - total) / size if reading.form.totals == "mean" else drawn
    return document.but(data=document.data.with_columns({value: [total], amount: [size]}))


def _summary_with(summary: Summary, value: float) -> Summary:
    """Welford's update."""
    n = summary.n + 1
    mean = summary.mean + (value - summary.mean) / n
    squares = max(n - 2, 0) * summary.sd**2 + (value - summary.mean) * (value - mean)
    return Summary(n, mean, float(np.sqrt(abs(squares) / max(n - 1, 1))))


def _observe(document: Document, design: Mapping[str, Cell], rng: np.random.Generator) -> float:
    """One observation; from a table of probabilities, the outcome's place in it."""
    assert document.simulation
    first, truth = document.unknowns[0], document.simulation.truth
    constants = next((each.constants for each in first.hypotheses if each.value == truth[first.name]), {})
    row = Table({name: [cell] for name, cell in design.items()})
    return float(draw(document, truth | constants, row.columns, 1, rng)[0])
