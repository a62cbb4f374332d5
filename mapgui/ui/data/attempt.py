"""The import preview's work, which runs off the window's thread: reading a file, and trying a plan on it."""

from dataclasses import dataclass

import numpy as np

from mapgui.compute.observations import observations
from mapgui.compute.tally import tally
from mapgui.model.checking import check
from mapgui.model.document import Document, Likelihood
from mapgui.model.errors import ModelError
from mapgui.model.numbers import show
from mapgui.model.parsing import parse
from mapgui.model.presets import Role, recognise
from mapgui.tables import Options, Source, read
from mapgui.tables.grid import Row
from mapgui.tables.guessing import first_plan, plan_for
from mapgui.tables.plan import SPREADS, Import, Plan
from mapgui.tables.reading import first_rows

_FAR = 3


@dataclass(frozen=True)
class Found:
    sheets: tuple[str, ...]
    rows: list[Row]
    outcome: tuple[Import, Plan] | ModelError


@dataclass(frozen=True)
class Attempt:
    # What the table shows, even if it cannot be imported.
    document: Document
    tally: str = ""
    note: str = ""
    error: ModelError | None = None


def find(source: Source, options: Options, document: Document, name: str, earlier: Plan | None) -> Found:
    try:
        reading = read(source, options)
    except ModelError as error:
        return Found(source.sheets, first_rows(source, options), error)
    data = Import(document, reading, name)
    plan = plan_for(data, earlier.model, earlier) if earlier else first_plan(data)
    return Found(source.sheets, first_rows(source, reading.options), (data, plan))


def attempt(data: Import, plan: Plan) -> Attempt:
    base = data.base(plan.model)
    document = base.without_data().but(likelihood=Likelihood(""), data=data.table(base))
    try:
        document, note = data.settled(plan).carry_out(plan)
        check(document)
        if not len(observations(document.batch, document.parameter_names).rows):
            raise ModelError(f"{tally(document)} There is nothing to import.")
        for role in data.roles(plan):
            if role.key in SPREADS and not plan.column(role.key):
                document, remark = _with_spread(document, role, plan.sources.get(role.key))
                note = f"{remark} {note}".strip()
        return Attempt(document, tally(document), note)
    except ModelError as error:
        return Attempt(document, error=error)


def _with_spread(document: Document, role: Role, given: str | float | None) -> tuple[Document, str]:
    """Fills in the spread from the data, or says if the one that was given is far from theirs."""
    spread = _spread(document, role)
    if isinstance(given, int | float):
        far = spread is not None and not spread / _FAR < given < spread * _FAR
        return document, f"{role.title} is {show(given)}, but these rows suggest {spread}." * far
    if spread is None:
        raise ModelError(f"'{role.title}' cannot be estimated from these rows; give it as one number.")
    likelihood = recognise(document).rebound(document.likelihood, {role.key: spread})
    return document.but(likelihood=likelihood), f"{role.title} is set to {spread:g}, from the rows in use."


def _spread(document: Document, role: Role) -> float | None:
    """Of single observations about their group's mean, or about the line where there is a predictor."""
    used, bindings = observations(document.batch, document.parameter_names), recognise(document).bindings
    exact = used.low == used.high
    size, predictor = (
        np.broadcast_to(parse(bindings.get(key, 1))(used.columns), exact.shape)[exact]
        for key in ("size", "covariate")
    )
    labels = used.columns[document.likelihood.group][exact] if document.likelihood.group else 0 * size
    places: dict[object, int] = {}
    groups = np.array([places.setdefault(label, len(places)) for label in labels.tolist()], dtype=int)
    counts = used.weight[exact]
    weights = counts * size
    # In these units, no square overflows or vanishes.
    unit = abs(used.low[exact]).max(initial=0) or 1.0
    with np.errstate(all="ignore"):
        totals = np.bincount(groups, weights)
        y, x = (
            each - (np.bincount(groups, weights * each) / totals)[groups]
            for each in (used.low[exact] / unit, predictor)
        )
        if "covariate" in bindings:
            y = y - x * (weights @ (x * y)) / (weights @ x**2)
        spread = np.sqrt(weights @ y**2 / (counts.sum() - len(places) - ("covariate" in bindings)))
        if role.key == "scale" and len(y):
            # Outliers must not widen the scatter that is to reveal them.
            spread = np.median(abs(y - np.median(y))) or spread
        spread *= unit
    return float(f"{spread:.3g}") if 1e-14 * unit < spread < 1e308 else None
