"""A plan says which column of a reading plays which role in a model. Carried out, it gives a document."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from mapgui.lazy import cached_property
from mapgui.model.checking.likelihood import outcome_label
from mapgui.model.document import Document, Labels, ViewState
from mapgui.model.errors import ModelError
from mapgui.model.expression import Call, Name
from mapgui.model.parsing import parse, quote_name, quote_text
from mapgui.model.presets import PRESETS, Change, Role, data_roles, preset_key, recognise, with_data
from mapgui.model.presets.forms import UPPER
from mapgui.model.rewriting import number_text, parsed, substituted, written
from mapgui.model.table import Column, Table, is_text
from mapgui.tables.cells import quoted
from mapgui.tables.examples import without_example
from mapgui.tables.reading import Reading
from mapgui.tables.words import Meaning, Word, interpreted, words_in

MOST_LEVELS = 30
AT_MOST, EXACTLY, AT_LEAST = "at most", "exactly", "at least"
FLAG = Role("flag", "Censoring flag", "censored", required=False)
# Roles that are estimated from the data unless the plan gives them.
SPREADS = ("sd", "scale")

Level = str | float


@dataclass(frozen=True)
class Plan:
    # A preset's key, or CUSTOM for the document's own model.
    model: str
    # By role: a column's name, or one number for all rows.
    sources: Mapping[str, str | float] = field(default_factory=dict)
    # The label that counts as a success, where the value is one of a few.
    success: Level | None = None
    # The flag's value in censored rows, and what these rows say about the true value.
    flagged: Level | None = None
    side: Literal["at most", "at least"] = "at least"
    row_filter: str = ""
    # What the user said of the words among the values, by their titles.
    meanings: Mapping[str, Meaning] = field(default_factory=dict)

    def column(self, key: str) -> str | None:
        source = self.sources.get(key)
        return source if isinstance(source, str) else None


class Import:
    """A reading on its way into a document. `name` is the file's, if there is one."""

    def __init__(self, document: Document, reading: Reading, name: str = "") -> None:
        self.document = document
        self.reading = reading
        self.name = name
        self.levels = {name: _levels(column) for name, column in reading.columns.items()}
        self.words = {name: words_in(reading, name) for name in reading.remarks}
        self._tables: dict[tuple[str, ...], Table] = {}

    @cached_property
    def numeric(self) -> list[str]:
        return [name for name, column in self.reading.columns.items() if not is_text(column)]

    def base(self, model: str) -> Document:
        """The document that the data go into: the present one, or another preset's example."""
        document = self.document
        if model == preset_key(document):
            return document
        return PRESETS[model].example.but(
            preset=model, title=document.title, notes=document.notes, level=document.level,
            view=ViewState(interval=document.view.interval),
        )  # fmt: skip

    def roles(self, plan: Plan) -> list[Role]:
        """The value is named as in the form that the plan fills: "Outcome", or with trials "Successes"."""
        base = self.base(plan.model)
        roles = list(data_roles(base))
        optional = {role.key for role in roles if not role.required and role.default is None}
        wanted = optional & plan.sources.keys()
        form = min(
            recognise(base).forms, key=lambda f: len(wanted ^ (optional & {role.key for role in f.roles}))
        )
        censorable = UPPER in roles and not self.takes_labels(plan)
        titled = [form.value if role.key == "value" and form.value else role for role in roles]
        censoring = [FLAG, UPPER] * censorable
        return [role for role in titled if role.key != UPPER.key] + censoring

    def takes_labels(self, plan: Plan) -> bool:
        """Whether the value may be a label, such as "heads", rather than a number."""
        families = {form.family for form in recognise(self.base(plan.model)).forms}
        return bool(families & {"bernoulli", "table"})

    def needs_success(self, plan: Plan) -> bool:
        """Whether each row is one trial, whose outcome is one of a few labels or numbers."""
        value, family = plan.column("value"), self.base(plan.model).likelihood.family
        if value is None or family == "table" or not self.takes_labels(plan) or "trials" in plan.sources:
            return False
        levels = self.levels[value]
        return bool(levels) and (value not in self.numeric or len(levels) <= 2)

    def meanings(self, plan: Plan) -> list[tuple[Word, Meaning]]:
        """Of the words among the values. An outcome lies beyond no limit, so there they are just missing."""
        words = [] if self.takes_labels(plan) else self.words.get(plan.column("value") or "", [])
        return [(word, plan.meanings.get(word.title, Meaning(word.side))) for word in words]

    def settled(self, plan: Plan) -> "Import":
        """With those words turned into censored or missing values, ready to be carried out."""
        if not (meanings := self.meanings(plan)):
            return self
        return Import(
            self.document, interpreted(self.reading, str(plan.column("value")), meanings), self.name
        )

    def carry_out(self, plan: Plan) -> Change:
        base = self.base(plan.model)
        names = self._free_names(base.parameter_names)
        document = with_data(base, self.table(base), self._bindings(plan, names))
        document = document.but(
            row_filter=_renamed(plan.row_filter, names), simulation=None, view=document.view.but(zooms={}),
            labels=self._labels(plan, base),
        )  # fmt: skip
        document, notes = without_example(document, self.document, self.name)
        return Change(document, " ".join([*self._cautions(plan, names), *notes]))

    def table(self, base: Document) -> Table:
        """Beside each column with cells like <0.006 stands one that says which cells those were."""
        if base.parameter_names not in self._tables:
            names = self._free_names(base.parameter_names)
            columns: dict[str, Column] = {}
            for name, column in self.reading.columns.items():
                columns[names[name]] = column
                if name in self.reading.censored:
                    words = np.array([AT_MOST, EXACTLY, AT_LEAST], dtype=object)
                    columns[self._sides_name(name)] = words[self.reading.censored[name] + 1]
            self._tables[base.parameter_names] = Table(columns)
        return self._tables[base.parameter_names]

    def _free_names(self, parameters: tuple[str, ...]) -> dict[str, str]:
        return {name: self._unused(name) if name in parameters else name for name in self.reading.columns}

    def _sides_name(self, name: str) -> str:
        return self._unused(f"{name} is")

    def _unused(self, name: str) -> str:
        return self._unused(name + "_") if name in self.reading.columns else name

    def _bindings(self, plan: Plan, names: dict[str, str]) -> dict[str, str | float]:
        self._refuse_unfit(plan)
        bindings = {
            key: quote_name(names[source]) if isinstance(source, str) else source
            for key, source in plan.sources.items()
        }
        flag, value = bindings.pop(FLAG.key, None), plan.column("value")
        if value is None:
            return bindings
        as_it_stands = plan.success == 1 and set(self.levels[value]) <= {0, 1}
        if self.needs_success(plan) and plan.success is not None and not as_it_stands:
            bindings["value"] = _is(str(bindings["value"]), plan.success)
        conditions: dict[str, list[str]] = {AT_MOST: [], AT_LEAST: []}
        if (sides := self.reading.censored.get(value)) is not None:
            for side, sign in (AT_MOST, -1), (AT_LEAST, 1):
                conditions[side] += [_is(quote_name(self._sides_name(value)), side)] * bool(
                    (sides == sign).any()
                )
        if flag and plan.flagged is not None:
            conditions[plan.side].append(_is(str(flag), plan.flagged))
        return _censored(bindings, conditions[AT_MOST], conditions[AT_LEAST])

    def _refuse_unfit(self, plan: Plan) -> None:
        for role in self.roles(plan):
            column = plan.column(role.key)
            if column is None or column in self.numeric or role.key in ("group", FLAG.key):
                continue
            is_table = self.base(plan.model).likelihood.family == "table"
            if role.key != "value" or not (is_table or self.needs_success(plan)):
                example = next(filter(None, self.reading.columns[column]), "")
                raise ModelError(
                    f"'{role.title}' needs numbers, but the column '{column}' holds text "
                    f"like {quoted(str(example))}."
                )

    def _labels(self, plan: Plan, base: Document) -> Labels:
        """The data's own words, rather than "red" and "black" from an example."""
        if isinstance(plan.success, str) and self.needs_success(plan):
            others = [each for each in self.levels[str(plan.column("value"))] if each != plan.success]
            return Labels(plan.success, outcome_label(others[0]) if len(others) == 1 else "other")
        from_example = any(base.labels == preset.example.labels for preset in PRESETS.values())
        return Labels() if from_example else base.labels

    def _many_failures(self, plan: Plan) -> list[str]:
        levels = self.levels[str(plan.column("value"))] if self.needs_success(plan) else []
        others = [quoted(outcome_label(level)) for level in levels if level != plan.success]
        return [f"All of {', '.join(others)} count as failures."] * (len(others) > 1)

    def _cautions(self, plan: Plan, names: dict[str, str]) -> list[str]:
        used = {key: column for key in plan.sources if (column := plan.column(key))}
        return [
            *self._many_failures(plan),
            *["Importing changes the model."] * (plan.model != preset_key(self.document)),
            *(
                f"'{column}' has values like <1 or >1, which are taken as exact here."
                for key, column in used.items()
                if key != "value" and column in self.reading.censored
            ),
            *(
                f"The column '{old}' becomes '{new}', since an unknown has its name."
                for old, new in names.items()
                if old != new
            ),
        ]


def _levels(column: Column) -> list[Level]:
    """The different values in order, or none if there are many."""
    for cells in column[:1000], column:
        found = (
            set(cells.tolist()) - {""} if is_text(cells) else set(np.unique(cells[cells == cells]).tolist())
        )
        if len(found) > MOST_LEVELS:
            return []
    return sorted(found)


def narrowed(row_filter: str, column: str, level: Level) -> str:
    """The filter, now also asking that the column has this value. An earlier choice for it is replaced."""
    wanted, tree = _is(quote_name(column), level), parsed(row_filter)
    if tree is None or tree.names == (column,):
        return wanted
    return written(Call("and", (tree, parse(wanted))))


def _is(name: str, level: Level) -> str:
    return f"{name} == {quote_text(level) if isinstance(level, str) else number_text(level)}"


def _censored(
    bindings: dict[str, str | float], at_most: list[str], at_least: list[str]
) -> dict[str, str | float]:
    if not at_most and not at_least:
        return bindings
    low, high = bindings["value"], bindings.get("upper", bindings["value"])
    return bindings | {
        "value": f"where({' or '.join(at_most)}, -inf, {low})" if at_most else low,
        "upper": f"where({' or '.join(at_least)}, inf, {high})" if at_least else high,
    }


def _renamed(row_filter: str, names: dict[str, str]) -> str | None:
    if not row_filter.strip():
        return None
    tree = parse(row_filter, "The filter", "row_filter")
    return written(substituted(tree, {old: Name(new) for old, new in names.items()}))
