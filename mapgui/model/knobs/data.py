"""The numbers of the data: totals such as k of n, and the model's known constants."""

import math
from collections.abc import Iterator
from dataclasses import replace

from mapgui.families.domain import POSITIVE, POSITIVE_COUNT, REAL
from mapgui.model.document import Document, Labels, Summary
from mapgui.model.errors import require
from mapgui.model.knobs.knob import Knob, Write, make_knob
from mapgui.model.presets import Reading, Role, recognise
from mapgui.model.presets.forms import slot
from mapgui.model.table import is_text

# The order of more draws than this is of no use to anyone.
MOST_DRAWS = 2000


def data_knobs(document: Document) -> list[Knob]:
    return [*total_knobs(document), *constant_knobs(document)]


def has_totals(document: Document) -> bool:
    """Whether the data are a few numbers that sliders can hold: a summary, or one complete row of totals."""
    if document.summary:
        return True
    reading, columns = recognise(document), document.data.columns
    if reading.form.totals in (None, "mean_sd") or document.data.rows != 1 or "value" not in reading.bindings:
        return False
    if document.rows_off or document.row_filter or reading.bindings.keys() & {"upper", "frequency", "group"}:
        return False
    sources = [key for key, source in reading.bindings.items() if isinstance(source, str)]
    cells = [columns.get(reading.column(key) or "") for key in sources]
    return all(cell is not None and not is_text(cell) and math.isfinite(cell[0]) for cell in cells)


def total_knobs(document: Document) -> list[Knob]:
    if document.summary:
        return list(_summary_knobs(document.summary))
    if not has_totals(document):
        return []
    reading = recognise(document)
    roles = [
        role for role in reading.form.all_roles if role.key == "trials" or not _is_constant(reading, role)
    ]
    knobs = {role.key: _role_knob(document, reading, role) for role in roles}
    if reading.form.totals == "trials":
        successes, trials = knobs["value"], knobs["trials"]
        knobs["value"] = replace(successes, span=(0, max(trials.value, 0)), fixed=True)
        knobs["trials"] = replace(
            trials, slide=lambda before, n: successes.write(trials.write(before, n), min(successes.value, n))
        )
    return list(knobs.values())


def constant_knobs(document: Document) -> list[Knob]:
    """Numbers that stand in the likelihood itself, such as a known sd."""
    reading = recognise(document)
    in_totals = "trials" if has_totals(document) else None
    roles = [role for role in reading.form.roles if _is_constant(reading, role) and role.key != in_totals]
    return [_role_knob(document, reading, role) for role in roles]


def counts_draws(document: Document) -> bool:
    """Whether `add_draw` applies."""
    return recognise(document).form.totals == "trials" and has_totals(document) and not document.summary


def count_knobs(document: Document) -> tuple[Knob, Knob]:
    """Successes and trials, where `counts_draws` holds."""
    knobs, reading = {each.field: each for each in total_knobs(document)}, recognise(document)
    return knobs[_field(reading, "value")], knobs[_field(reading, "trials")]


def add_draw(document: Document, success: bool) -> Document:
    """One more trial. Earlier draws whose order is not known count as spread evenly."""
    successes, trials = count_knobs(document)
    more = trials.write(successes.write(document, successes.value + success), trials.value + 1)
    known = trials.value < MOST_DRAWS
    return more.but(
        draws=draw_order(document.draws, successes.value, trials.value) + "01"[success] if known else ""
    )


def draw_order(draws: str, successes: float, trials: float) -> str:
    """`draws` if it agrees with the totals; otherwise the successes spread evenly among the trials."""
    k, n = int(successes), int(trials)
    if (draws.count("1"), len(draws)) == (k, n):
        return draws
    return "".join("01"[(2 * (i + 1) * k + n) // (2 * n) > (2 * i * k + n) // (2 * n)] for i in range(n))


def role_title(document: Document, reading: Reading, role: Role) -> str:
    """In the user's own words for a trial's outcomes, if they gave any."""
    own = {"value": document.labels.success, "trials": document.labels.trials}
    if reading.form.totals != "trials" or role.key not in own:
        return role.title
    word = "successes" if own[role.key] == Labels().success else own[role.key]
    return word[:1].upper() + word[1:]


def _is_constant(reading: Reading, role: Role) -> bool:
    return isinstance(reading.bindings.get(role.key), int | float)


def _field(reading: Reading, key: str) -> str:
    """Where a refusal of this role's number points."""
    using = (name for name, template in reading.form.args.items() if slot(key).name in template.names)
    return "likelihood/observed" if key == "value" else f"likelihood/args/{next(using)}"


def _role_knob(document: Document, reading: Reading, role: Role) -> Knob:
    column, title = reading.column(role.key), role_title(document, reading, role)

    def write(before: Document, value: float) -> Document:
        if column:
            return before.but(data=before.data.with_columns({column: [value]}), draws="")
        return before.but(likelihood=recognise(before).rebound(before.likelihood, {role.key: value}))

    value = float(document.data.columns[column][0] if column else reading.bindings[role.key])
    label = f"{title}, {column}" if column and len(column) <= 2 and column != title else title
    scale = reading.bindings.get("sd") if role.key == "value" else 0
    return make_knob(
        _field(reading, role.key),
        label,
        "data",
        value,
        write,
        role.domain,
        scale if isinstance(scale, int | float) else 0,
    )


def _summary_knobs(summary: Summary) -> Iterator[Knob]:
    def write(name: str) -> Write:
        def written(document: Document, value: float) -> Document:
            require(name != "n" or value % 1 == 0, "The sample size", "be a whole number", value, "summary/n")
            return document.but(summary=summary.but(**{name: int(value) if name == "n" else value}))

        return written

    yield make_knob("summary/n", "Sample size, n", "data", summary.n, write("n"), POSITIVE_COUNT)
    yield make_knob("summary/mean", "Mean", "data", summary.mean, write("mean"), REAL, summary.sd)
    yield make_knob("summary/sd", "Sample sd", "data", summary.sd, write("sd"), POSITIVE)
