"""Which preset a document is, read off its likelihood, so that the two can never disagree."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import permutations, product

from mapgui.families import FAMILIES, REAL
from mapgui.model.caching import remembered
from mapgui.model.document import Document, Likelihood
from mapgui.model.expression import CONSTANTS, Expression, Name
from mapgui.model.parsing import quote_name
from mapgui.model.presets.catalogue import PRESETS
from mapgui.model.presets.forms import Bindings, Form, Preset, Role, Totals, row_bindings, slot
from mapgui.model.rewriting import names_in, parsed, plain_number, substituted

CUSTOM = "custom"


@dataclass(frozen=True)
class Reading:
    """A document's model, as a form and what fills it. `preset` is None for a custom model."""

    preset: Preset | None
    form: Form
    # The document's unknowns, in the form's order.
    unknowns: tuple[str, ...]
    bindings: Bindings

    @property
    def forms(self) -> tuple[Form, ...]:
        """The present form first."""
        others = self.preset.forms if self.preset else ()
        return (self.form, *(form for form in others if form is not self.form))

    def column(self, key: str) -> str | None:
        """The column that fills a role, if nothing is computed from it."""
        tree = parsed(self.bindings.get(key))
        return tree.name if isinstance(tree, Name) else None

    def rebound(self, likelihood: Likelihood, changes: Bindings) -> Likelihood:
        return self.form.filled(likelihood, self.unknowns, {**self.bindings, **changes})


@dataclass(frozen=True)
class _Model:
    """The part of a document that decides its reading."""

    likelihood: Likelihood
    # The kind of each unknown, by its name.
    kinds: dict[str, str]
    parameters: tuple[str, ...]
    columns: tuple[str, ...]
    preset: str

    @classmethod
    def of(cls, document: Document) -> "_Model":
        kinds: dict[str, str] = {unknown.name: unknown.kind for unknown in document.unknowns}
        columns = tuple(document.data.columns)
        return cls(document.likelihood, kinds, document.parameter_names, columns, document.preset)

    def columns_in(self, *sources: str | float | None) -> list[str]:
        names = (name for name in names_in(*sources) if name not in self.parameters)
        return [name for name in names if name in self.columns or name not in CONSTANTS]


def recognise(document: Document) -> Reading:
    return _reading(_Model.of(document))


def preset_key(document: Document) -> str:
    preset = recognise(document).preset
    return preset.key if preset else CUSTOM


def columns_in(document: Document, *sources: str | float | None) -> list[str]:
    """The columns that these expressions read, whether or not the data have them yet."""
    return _Model.of(document).columns_in(*sources)


@remembered
def _reading(model: _Model) -> Reading:
    matches = [] if model.preset == CUSTOM else _matches(model)
    return min(matches, key=lambda match: _misfit(match, model.preset), default=None) or _custom(model)


def _matches(model: _Model) -> Iterator[Reading]:
    for preset in PRESETS.values():
        kinds = [unknown.kind for unknown in preset.example.unknowns]
        if list(model.kinds.values()) != kinds:
            continue
        for names, form in product(permutations(model.kinds), preset.forms):
            if (bindings := form.match(model.likelihood, names, model.parameters)) is not None:
                yield Reading(preset, form, names, bindings)


def _misfit(reading: Reading, wanted: str) -> tuple[bool, int, int]:
    """Prefers the preset asked for, then numbers where numbers are usual, then the more detailed form."""
    surprises = sum(
        (role.default is None) != bool(names_in(reading.bindings[role.key])) for role in reading.form.roles
    )
    return reading.preset is not PRESETS.get(wanted), surprises, -len(reading.form.roles)


def _custom(model: _Model) -> Reading:
    """A form made from the likelihood itself: each column and plain number in its arguments is a role."""
    likelihood = model.likelihood
    family = FAMILIES.get(likelihood.family)
    domains = {argument.name: argument.domain for argument in family.arguments} if family else {}
    roles: dict[str, Role] = {}
    templates: dict[str, Expression] = {}
    bindings = row_bindings(likelihood)
    for name, source in likelihood.args.items():
        if (tree := parsed(source)) is None:
            continue
        role = Role("trials" if name == "n" else f"argument {name}", name, name, domains.get(name, REAL))
        columns = model.columns_in(source)
        if (number := plain_number(tree)) is not None:
            roles[role.key], bindings[role.key] = replace(role, default=number), number
            templates[name] = slot(role.key)
            continue
        slots = {}
        for column in columns:
            known = next(
                (each for each in roles.values() if each.default is None and each.column == column), None
            )
            fresh = replace(role, title=column, column=column)
            each = known or (fresh if tree == Name(column) else Role(f"column {column}", column, column))
            roles[each.key], bindings[each.key], slots[column] = each, quote_name(column), slot(each.key)
        templates[name] = substituted(tree, slots)
    value = Role("value", "Value", "x", family.outcomes if family else REAL)
    observes = likelihood.family != "formula" or likelihood.observed is not None
    totals: Totals = "trials" if "trials" in roles else "row"
    form = Form(likelihood.family, value if observes else None, templates, tuple(roles.values()), totals)
    return Reading(None, form, tuple(model.kinds), bindings)
