"""Documents made from presets: with other data, or with another preset and the same data."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mapgui.arrays import Floats
from mapgui.model.document import Component, Document, Likelihood, Prior, Unknown, ViewState
from mapgui.model.errors import ModelError
from mapgui.model.expression import Name
from mapgui.model.parsing import parse
from mapgui.model.presets.catalogue import PRESETS
from mapgui.model.presets.forms import AMOUNTS, FREQUENCY, GROUP, UPPER, Bindings, Form, Preset, Role
from mapgui.model.presets.recognition import CUSTOM, Reading, columns_in, recognise
from mapgui.model.rewriting import names_in, substituted, written
from mapgui.model.table import Table, is_text


class Change(NamedTuple):
    document: Document
    # What the user must be told, if anything of theirs could not be kept.
    note: str = ""


def starting_document() -> Document:
    return PRESETS["proportion"].example.but(title="The urn")


def data_roles(document: Document) -> tuple[Role, ...]:
    """What this document's model can take from a table. A role that is not `required` may be left unbound."""
    reading = recognise(document)
    roles: dict[str, Role] = {}
    for role in (role for form in reading.forms for role in form.all_roles):
        everywhere = all(role.key in _keys(form) for form in reading.forms)
        roles.setdefault(role.key, replace(role, required=everywhere and role.default is None))
    censoring = (UPPER,) if reading.form.value and reading.form.family != "table" else ()
    return (*roles.values(), *censoring, FREQUENCY, GROUP)


def with_data(document: Document, table: Table, bindings: Bindings) -> Document:
    """The same model and prior on other data. `bindings` gives an expression of columns for each role's key.

    A role with a `default` keeps its present number if it is left out.
    """
    reading = recognise(document)
    bound = {**_constants(reading), **bindings}
    form = _best_form(reading.forms, bound)
    if form is None:
        missing = next(role for role in data_roles(document) if role.key not in bound)
        raise ModelError(f"Choose a column for '{missing.title}'.", "data")
    for name in names_in(*bindings.values()):
        if name in document.parameter_names:
            raise ModelError(f"Column '{name}' has the same name as an unknown; rename one of them.", "data")
    return document.but(
        likelihood=form.filled(document.likelihood, reading.unknowns, bound),
        data=table, rows_off=(), row_filter=None, summary=None, draws="",
        group_priors=document.group_priors if GROUP.key in bound else {},
    )  # fmt: skip


def with_preset(document: Document, key: str) -> Change:
    """Another model. The user's own data stay if they fit it; otherwise it starts from its example."""
    if key == CUSTOM:
        return Change(document.but(preset=CUSTOM))
    preset, old = PRESETS[key], recognise(document.but(preset=""))
    is_example = old.preset and document.data == old.preset.example.data and not document.earlier
    if old.preset is preset or (recognise(document.but(preset=key)).preset is preset and not is_example):
        return Change(document.but(preset=key))
    fresh = preset.example.but(level=document.level, view=ViewState(interval=document.view.interval))
    if is_example:
        return Change(fresh.but(notes=document.notes))
    fresh = fresh.but(title=document.title, notes=document.notes)
    kept = _carrying_data(document, old, preset, fresh)
    if kept is None and (document.data.rows or document.summary or document.earlier):
        return Change(
            fresh, "Your data do not fit this model, so this is its example. Undo brings them back."
        )
    if document.earlier:
        return Change(kept or fresh, "The earlier data belong to the old model. Undo brings them back.")
    return Change(kept or fresh)


def jeffreys_prior(document: Document, index: int) -> Prior | None:
    """With two unknowns, each has the prior that it would have if the other were known."""
    return _presets_prior(document, index, lambda preset: preset.jeffreys)


def neutral_prior(document: Document, index: int) -> Prior:
    """Between two limits, the examples' priors are flat already."""
    unknown = document.unknowns[index]
    if unknown.kind != "continuous" or None not in (unknown.lower, unknown.upper):
        return unknown.prior
    found = _presets_prior(document, index, lambda preset: {**preset.jeffreys, **preset.neutral})
    return found or (Component("flat"),)


def _presets_prior(
    document: Document, index: int, priors: Callable[[Preset], Mapping[int, Prior]]
) -> Prior | None:
    reading, name = recognise(document), document.unknowns[index].name
    prior = priors(reading.preset).get(reading.unknowns.index(name)) if reading.preset else None
    if prior and prior[0].family == "formula":
        density = substituted(parse(str(prior[0].args["density"])), {"first": Name(name)})
        return (prior[0].but(args={"density": written(density)}),)
    return prior


def _keys(form: Form) -> set[str]:
    return {role.key for role in form.all_roles}


def _constants(reading: Reading) -> dict[str, str | float]:
    constants: dict[str, str | float] = {
        role.key: role.default for form in reading.forms for role in form.roles if role.default is not None
    }
    present = {key: source for key, source in reading.bindings.items() if not isinstance(source, str)}
    return constants | {key: source for key, source in present.items() if key in constants}


def _best_form(forms: tuple[Form, ...], bindings: Bindings) -> Form | None:
    """The form that uses most columns; among equals, the first."""
    possible = (form for form in forms if _keys(form) <= bindings.keys())
    return max(possible, key=lambda form: sum(role.default is None for role in form.roles), default=None)


def _carrying_data(document: Document, old: Reading, preset: Preset, fresh: Document) -> Document | None:
    values = _values(document, old)
    if values is None or set(fresh.parameter_names) & set(document.data.columns):
        return None
    new = recognise(fresh)
    guesses = _guesses(values) if preset.example.unknowns[0].kind == "continuous" else {}
    bindings = {**_constants(new), **guesses, **old.bindings}
    form = _best_form(preset.forms, bindings)
    if form is None or form.value is None or form.family == "table" or form.totals == "row":
        return None
    # Without its amount, a total would mean something else.
    if any(key in old.bindings and key not in _keys(form) for key in AMOUNTS.values()):
        return None
    if not form.value.domain.holds(values).all() or (document.summary and form.family != "normal"):
        return None
    unknowns = tuple(_carried_unknown(document, fresh, index, values) for index in range(len(fresh.unknowns)))
    return fresh.but(
        unknowns=unknowns, likelihood=form.filled(Likelihood(""), new.unknowns, bindings),
        labels=document.labels, data=document.data, rows_off=document.rows_off,
        row_filter=document.row_filter, summary=document.summary, draws=document.draws,
    )  # fmt: skip


def _values(document: Document, reading: Reading) -> Floats | None:
    """The finite observed values, if there are any."""
    if document.summary:
        return np.array([document.summary.mean + side * document.summary.sd for side in (-1, 1)])
    source, columns = reading.bindings.get("value"), document.data.columns
    names = columns_in(document, source)
    if source is None or not names or not columns.keys() >= set(names):
        return None
    if (column := reading.column("value")) and is_text(columns[column]):
        return None
    try:
        values = parse(source)(columns)
    except (TypeError, ValueError):
        return None
    finite = np.asarray(values[np.isfinite(values)], dtype=float)
    return finite if finite.size else None


def _guesses(values: Floats) -> dict[str, float]:
    """Known constants on the data's own scale, since the example's would be arbitrary."""
    size = abs(values).max() or 1.0
    spread = float(f"{(values / size).std() * size:.2g}") or 1.0
    return {"sd": spread, "scale": spread}


def _carried_unknown(document: Document, fresh: Document, index: int, values: Floats) -> Unknown:
    """The example's prior is about the example's data, so it gives way to the user's, or to a neutral one."""
    unknown = fresh.unknowns[index]
    if unknown.kind == "listed":
        return unknown
    if unknown.kind == "integer":
        return unknown.but(upper=max(unknown.bounds[1], 4 * float(values.max())))
    same = next(
        (old for old in document.unknowns if (old.name, old.kind) == (unknown.name, unknown.kind)), None
    )
    neutral = unknown.but(prior=neutral_prior(fresh, index))
    return same or (neutral.but(label="") if fresh.labels != document.labels else neutral)
