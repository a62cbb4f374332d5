"""Likelihoods with slots: filled in to make a document, and matched to recognise one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from mapgui.families import FAMILIES, POSITIVE, REAL, Domain
from mapgui.model.document import Document, Likelihood, Prior
from mapgui.model.expression import Call, Expression, Name
from mapgui.model.parsing import parse, quote_name
from mapgui.model.rewriting import as_argument, names_in, parsed, substituted, written

# Role key -> an expression of columns, or a number.
Bindings = Mapping[str, str | float]
Totals = Literal["trials", "exposure", "mean", "mean_sd", "row"]
# For a kind of totals, the role that says how much one row stands for.
AMOUNTS = {"trials": "trials", "exposure": "exposure", "mean": "size"}
UNKNOWN_SLOTS = ("first", "second")


@dataclass(frozen=True)
class Role:
    """Something that a model needs from the data."""

    key: str
    title: str
    # What its column is called when the user has not named one.
    column: str
    domain: Domain = REAL
    # Set for a role that is usually one number for all rows.
    default: float | None = None
    required: bool = True


UPPER = Role("upper", "Upper end of a censored value", "upper", required=False)
FREQUENCY = Role("frequency", "Frequency", "frequency", POSITIVE, required=False)
GROUP = Role("group", "Group", "group", required=False)


def slot(key: str) -> Name:
    """Braces keep a slot apart from the user's own names."""
    return Name(f"{{{key}}}")


@dataclass(frozen=True)
class Form:
    family: str
    value: Role | None
    args: Mapping[str, Expression]
    roles: tuple[Role, ...] = ()
    # How one row of this form stands for many observations, if it does.
    totals: Totals | None = None

    @property
    def all_roles(self) -> tuple[Role, ...]:
        return (self.value, *self.roles) if self.value else self.roles

    def filled(self, likelihood: Likelihood, unknowns: Sequence[str], bindings: Bindings) -> Likelihood:
        """An argument whose meaning is unchanged keeps the user's own spelling."""
        contents = {slot(role.key).name: parse(bindings[role.key], role.title) for role in self.roles}
        contents |= {slot(key).name: Name(name) for key, name in zip(UNKNOWN_SLOTS, unknowns, strict=False)}
        args = {} if likelihood.family != self.family else dict(likelihood.args)
        for name, template in self.args.items():
            tree = substituted(template, contents)
            if parsed(args.get(name)) != tree:
                args[name] = as_argument(tree)
        value, upper, group = (bindings.get(key) for key in ("value", UPPER.key, GROUP.key))
        return likelihood.but(
            family=self.family,
            args=args,
            observed=None if value is None else str(value),
            observed_upper=None if upper is None else str(upper),
            weight=bindings.get(FREQUENCY.key),
            group=next(iter(names_in(group)), None),
        )

    def match(self, likelihood: Likelihood, unknowns: Sequence[str], own: Sequence[str]) -> Bindings | None:
        """`own` holds every name that is not a column: unknowns, and hypotheses' constants."""
        if likelihood.family != self.family:
            return None
        arguments = FAMILIES[self.family].arguments if self.family in FAMILIES else ()
        defaults = {argument.name: argument.default for argument in arguments}
        args = {name: source for name, source in likelihood.args.items() if source != defaults.get(name)}
        if args.keys() != self.args.keys():
            return None
        found = {slot(key).name: Name(name) for key, name in zip(UNKNOWN_SLOTS, unknowns, strict=False)}
        slots: dict[str, Expression] | None = dict(found)
        for name, template in self.args.items():
            tree = parsed(args[name])
            slots = _unify(template, tree, slots, own) if tree and slots is not None else None
        if slots is None:
            return None
        trees = {role: slots[slot(role.key).name] for role in self.roles}
        return row_bindings(likelihood) | {role.key: as_argument(tree) for role, tree in trees.items()}


def form(family: str, value: Role, *roles: Role, totals: Totals | None = None, **args: str) -> Form:
    """In `args`, `first` and `second` stand for the unknowns, and a role's key for that role."""
    trees = {name: parse(text) for name, text in args.items()}
    slots = {name: slot(name) for tree in trees.values() for name in tree.names}
    return Form(
        family, value, {name: substituted(tree, slots) for name, tree in trees.items()}, roles, totals
    )


def row_bindings(likelihood: Likelihood) -> dict[str, str | float]:
    """The roles that every likelihood can have."""
    bound = {
        "value": likelihood.observed,
        UPPER.key: likelihood.observed_upper,
        FREQUENCY.key: likelihood.weight,
        GROUP.key: None if likelihood.group is None else quote_name(likelihood.group),
    }
    return {key: source for key, source in bound.items() if source is not None}


def _unify(
    template: Expression, tree: Expression, slots: dict[str, Expression], own: Sequence[str]
) -> dict[str, Expression] | None:
    if isinstance(template, Name):
        if template.name in slots:
            return slots if slots[template.name] == tree else None
        return None if set(own) & set(tree.names) else {**slots, template.name: tree}
    if not isinstance(template, Call):
        return slots if written(template) == written(tree) else None
    if not isinstance(tree, Call) or tree.operation != template.operation:
        return None
    for operands in (tree.operands, tree.operands[::-1])[: 1 + (tree.operation in "+*")]:
        found: dict[str, Expression] | None = slots
        for part, operand in zip(template.operands, operands, strict=True):
            found = None if found is None else _unify(part, operand, found, own)
        if found is not None:
            return found
    return None


@dataclass(frozen=True)
class Preset:
    key: str
    title: str
    forms: tuple[Form, ...]
    example: Document
    # For each unknown, by its position; a formula calls the unknown `first`.
    jeffreys: Mapping[int, Prior] = field(default_factory=dict)
    # For a user's own data, where Jeffreys' prior would not do.
    neutral: Mapping[int, Prior] = field(default_factory=dict)
