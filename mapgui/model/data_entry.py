"""The ways to enter data (totals, single values, rows of totals, groups), and the passage between them."""

from typing import Literal

import numpy as np

from mapgui.arrays import Floats, Indices
from mapgui.model.document import NO_DATA, Document, Summary
from mapgui.model.errors import ModelError
from mapgui.model.knobs.data import MOST_DRAWS, draw_order, has_totals
from mapgui.model.naming import free_name
from mapgui.model.parsing import parse, quote_name
from mapgui.model.presets import Change, Form, Reading, columns_in, recognise, with_data
from mapgui.model.presets.forms import AMOUNTS
from mapgui.model.table import Cells, Table
from mapgui.model.typed_values import MOST_ROWS_SHOWN

Way = Literal["totals", "values", "rows", "groups"]

# One row of totals could be on sliders or in a list; this setting says that the user chose the list.
_AS_LIST = "data as a list"
_TITLES: dict[tuple[str | None, Way], str] = {
    ("trials", "totals"): "k of n", ("trials", "values"): "one by one", ("trials", "rows"): "rows of k and n",
    ("exposure", "totals"): "count and exposure", ("exposure", "values"): "a list of counts",
    ("exposure", "rows"): "rows of both",
    ("mean", "totals"): "n and mean", ("mean", "rows"): "rows of mean and n",
    ("mean_sd", "totals"): "n, mean and sd",
}  # fmt: skip
_PLAIN_TITLES: dict[Way, str] = {"totals": "on sliders", "values": "a list of values", "groups": "in groups"}
_UNDO = "Undo brings them back."


def way_of(document: Document) -> Way:
    reading = recognise(document)
    if document.likelihood.group is not None:
        return "groups"
    if has_totals(document) and (document.summary or not document.view.settings.get(_AS_LIST)):
        return "totals"
    return "rows" if reading.preset and reading.form.totals in AMOUNTS else "values"


def ways(document: Document) -> dict[Way, str]:
    """Those that suit the model, with their names."""
    reading = recognise(document)
    pooled = _totals_form(reading)
    kind = pooled.totals if pooled else None
    offered: dict[Way, bool] = {
        "totals": bool(pooled) or has_totals(document),
        "values": True,
        "rows": kind in AMOUNTS,
        "groups": not document.summary,
    }
    return {way: _TITLES.get((kind, way)) or _PLAIN_TITLES[way] for way, fits in offered.items() if fits}


def as_list(document: Document) -> Document:
    """Keeps a list from turning into sliders when it comes down to one row."""
    return document.with_setting(_AS_LIST, True) if has_totals(document) else document


def with_way(document: Document, way: Way, rows: Indices) -> Change:
    """`rows` are those in use."""
    if way == "groups":
        return Change(_grouped(document))
    merged = _ungrouped(document)
    if way == "totals":
        settings = {key: value for key, value in merged.view.settings.items() if key != _AS_LIST}
        changed, note = _as_totals(merged.but(view=merged.view.but(settings=settings)), rows)
    else:
        changed, note = _as_values(merged, rows) if way == "values" else Change(_as_rows(merged))
        changed = as_list(changed)
    used = columns_in(merged, *recognise(merged).bindings.values())
    has_spare = len(rows) < merged.data.rows or merged.data.columns.keys() - used
    if has_spare and way != "rows" and changed.data != merged.data:
        note = note or f"Rows and columns that were not in use are gone. {_UNDO}"
    if document.likelihood.group is not None:
        note = note or f"The groups were merged. {_UNDO}"
    return Change(changed, note)


def _totals_form(reading: Reading) -> Form | None:
    forms = reading.forms if reading.preset else ()
    return next((form for form in forms if form.totals not in (None, "row")), None)


def _grouped(document: Document) -> Document:
    name = free_name(document, "group")
    labels = np.array(["A"], dtype=object).repeat(document.data.rows)
    return document.but(
        likelihood=document.likelihood.but(group=name), data=Table({name: labels, **document.data.columns})
    )


def _ungrouped(document: Document) -> Document:
    group = document.likelihood.group
    if group is None:
        return document
    # In a table too large to retype, or with a filter that may read them, the labels stay as a spare column.
    spare = document.data.rows > MOST_ROWS_SHOWN or document.row_filter
    data = (
        document.data
        if spare
        else Table({name: cells for name, cells in document.data.columns.items() if name != group})
    )
    return document.but(likelihood=document.likelihood.but(group=None), data=data, group_priors={})


def _evaluated(document: Document, key: str, rows: Indices) -> Floats:
    """A role's value in each row in use; 1 where the model has no such role."""
    if not len(rows):
        return np.empty(0)
    values = parse(recognise(document).bindings.get(key, 1))(document.data.columns)
    return np.broadcast_to(values, document.data.rows)[rows]


def _in_form(document: Document, form: Form, cells: dict[str, Cells]) -> Document:
    blank = document.but(data=NO_DATA)
    names = {role.key: free_name(blank, role.column) for role in form.all_roles if role.key in cells}
    table = Table({names[key]: column for key, column in cells.items()})
    return with_data(document, table, {key: quote_name(name) for key, name in names.items()})


def _as_totals(document: Document, rows: Indices) -> Change:
    form = _totals_form(recognise(document))
    if has_totals(document) or form is None:
        return Change(document)
    values, weights = _evaluated(document, "value", rows), _evaluated(document, "frequency", rows)
    if document.likelihood.observed_upper and (_evaluated(document, "upper", rows) != values).any():
        raise ModelError("Censored values cannot be reduced to totals.")
    if isinstance(recognise(document).bindings.get("sd"), str) or (weights % 1).any():
        raise ModelError("Rows with their own sd, or with fractional weights, cannot be reduced to totals.")
    amount = AMOUNTS.get(str(form.totals), "size")
    amounts = weights * _evaluated(document, amount, rows)
    total = float(amounts.sum())
    if form.totals in ("trials", "exposure"):
        pooled = _in_form(
            document,
            form,
            {"value": [float(weights @ values)], amount: [total or float(form.totals == "exposure")]},
        )
        in_order = form.totals == "trials" and total <= MOST_DRAWS and (amounts == 1).all()
        pooled = pooled.but(draws="".join(f"{value:.0f}" for value in values) if in_order else "")
    elif not total:
        raise ModelError("There are no values to take the mean of; type some first.")
    else:
        mean = float(amounts @ values) / total
        sd = float(np.sqrt(weights @ (values - mean) ** 2 / max(total - 1, 1)))
        pooled = _in_form(
            document, form, {"value": [mean], amount: [total]} if form.totals == "mean" else {"value": []}
        )
        pooled = pooled.but(summary=Summary(int(total), mean, sd) if form.totals == "mean_sd" else None)
    lost = document.data.rows > 1 and not pooled.draws
    return Change(pooled, f"The {document.data.rows:,} rows were replaced by their totals. {_UNDO}" * lost)


def _as_values(document: Document, rows: Indices) -> Change:
    reading = recognise(document)
    emptied = f"Totals cannot be turned back into single values, so the list starts empty. {_UNDO}"
    if document.summary:
        return Change(document.without_data(), emptied)
    if not reading.preset or reading.form.totals not in AMOUNTS:
        return Change(document)
    form, amount = next(form for form in reading.forms if form.totals is None), AMOUNTS[reading.form.totals]
    values, amounts = _evaluated(document, "value", rows), _evaluated(document, amount, rows)
    plain = not reading.bindings.keys() & {"upper", "frequency"}
    if plain and (amounts == 1).all():
        return Change(_in_form(document, form, {"value": values}))
    if plain and amount == "trials" and amounts.sum() <= MOST_DRAWS:
        draws = "".join(draw_order(document.draws, k, n) for k, n in zip(values, amounts, strict=True))
        return Change(_in_form(document, form, {"value": [float(draw) for draw in draws]}))
    return Change(_in_form(document, form, {"value": []}), emptied)


def _as_rows(document: Document) -> Document:
    reading = recognise(document)
    form = _totals_form(reading)
    assert form, "only a preset with totals offers rows of them"
    if document.summary:
        return _in_form(document, form, {"value": [document.summary.mean], "size": [document.summary.n]})
    if reading.form is form:
        return document
    role = next(role for role in form.roles if role.key == AMOUNTS[str(form.totals)])
    name = free_name(document, role.column)
    return document.but(
        likelihood=form.filled(
            document.likelihood, reading.unknowns, {**reading.bindings, role.key: quote_name(name)}
        ),
        data=document.data.with_columns({name: np.ones(document.data.rows)}),
    )
