"""Everything that can be refused without looking at the rows of the data."""

import math
from collections.abc import Collection, Iterable
from typing import cast

from mapgui.families import FAMILIES
from mapgui.model.document import FORMAT, Bounded, Component, Document, Hypothesis, Loss, Prior, Unknown
from mapgui.model.errors import ModelError, refuse_unknown_name, require
from mapgui.model.expression import CONSTANTS, Text
from mapgui.model.likelihood_checks import check_likelihood
from mapgui.model.numbers import show
from mapgui.model.parsing import parse

# The priors that are no family of distributions, with their arguments.
OTHER_PRIORS = {"flat": (), "point": ("at",), "formula": ("density",), "polyline": ("x", "y")}
LOSS_KEYS = {
    "squared": (), "absolute": (), "zero_one": ("tolerance",), "pinball": ("under", "over"),
    "linex": ("asymmetry",), "formula": ("expression",), "matrix": ("costs",),
}  # fmt: skip


def check(document: Document) -> None:
    require(document.format == FORMAT, "The format", f"be {FORMAT}", document.format, "format")
    check_count_of_unknowns(document)
    _check_unknowns(document.unknowns)
    names = document.parameter_names
    labels = tuple(hypothesis.label for hypothesis in document.unknowns[0].hypotheses)
    check_likelihood(document.batch, names, labels, "")
    for index, batch in enumerate(document.earlier):
        check_likelihood(batch, names, labels, f"earlier/{index}/")
    _check_whole_arguments(document)
    require(0 < document.level < 1, "The interval's level", "be between 0 and 1", document.level, "level")
    if document.sample_size is not None:
        require(
            document.sample_size >= 1, "The sample size", "be at least 1", document.sample_size, "sample_size"
        )
    if document.loss:
        _check_loss(document.loss, names, len(labels))
    for index, question in enumerate(document.questions):
        _check_expression(
            question, [*names, *document.quantity_names], f"Question {index + 1}", f"questions/{index}"
        )
    _refuse_repeats([*names, *(each.name for each in document.derived)], "name", "derived")
    for index, derived in enumerate(document.derived):
        require(
            bool(derived.name.strip()),
            "A derived quantity's name",
            "not be empty",
            "",
            f"derived/{index}/name",
        )
        _check_expression(
            derived.expression, names, f"Derived '{derived.name}'", f"derived/{index}/expression"
        )
    _check_further_priors(document)


def _refuse_repeats(names: Iterable[str], what: str, field: str) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise ModelError(f"The {what} '{name}' is used twice; each must be different.", field)
        seen.add(name)


def _check_expression(source: str, names: Collection[str], what: str, field: str) -> None:
    expression = parse(source, what, field)
    for name in expression.names:
        if name not in CONSTANTS:
            refuse_unknown_name(name, names, f"{what}: the name", field)
    if any(isinstance(node, Text) for node in expression.walk()):
        raise ModelError(f"{what} must compare numbers, not quoted text; it is '{source}'.", field)


def check_count_of_unknowns(document: Document) -> None:
    """The one mistake that no editor could show."""
    if not 1 <= (count := len(document.unknowns)) <= 2:
        raise ModelError(f"A model may have one or two unknowns; this one has {count}.", "unknowns")


def _check_unknowns(unknowns: tuple[Unknown, ...]) -> None:
    _refuse_repeats((unknown.name for unknown in unknowns), "unknown's name", "unknowns/1/name")
    for index, unknown in enumerate(unknowns):
        field = f"unknowns/{index}"
        require(
            bool(unknown.name.strip()), "An unknown's name", "not be empty", unknown.name, f"{field}/name"
        )
        if len(unknowns) == 2:
            what = f"With two unknowns, the kind of '{unknown.name}'"
            require(unknown.kind == "continuous", what, "be continuous", unknown.kind, f"{field}/kind")
        if unknown.kind == "listed":
            _check_listed(unknown, field)
            continue
        if unknown.hypotheses:
            raise ModelError(
                f"'{unknown.name}' has hypotheses, so its kind must be 'listed'.", f"{field}/kind"
            )
        _check_limits(unknown, f"'{unknown.name}'", field, may_meet=unknown.kind == "integer")
        _check_prior(unknown.prior, unknown, f"{field}/prior")


def _check_whole_arguments(document: Document) -> None:
    """A count that varied continuously would make the likelihood zero almost everywhere."""
    family = FAMILIES.get(document.likelihood.family)
    continuous = {unknown.name for unknown in document.unknowns if unknown.kind == "continuous"}
    for argument in family.arguments if family else ():
        source = document.likelihood.args.get(argument.name)
        if argument.domain.whole and source and (names := continuous.intersection(parse(source).names)):
            raise ModelError(
                f"Likelihood {argument.name} must be a whole number, so '{min(names)}' must be an integer.",
                f"likelihood/args/{argument.name}",
            )


def _check_limits(part: Bounded, what: str, field: str, *, may_meet: bool) -> None:
    lower, upper = part.bounds
    if not (lower < upper or (may_meet and lower == upper)):
        raise ModelError(
            f"The lower limit of {what} must be below its upper limit, {show(upper, 12)}; "
            f"it is {show(lower, 12)}.",
            f"{field}/lower",
        )


def _check_weights(parts: Iterable[Component | Hypothesis], names: Iterable[str], field: str) -> None:
    total = 0.0
    for index, (part, name) in enumerate(zip(parts, names, strict=True)):
        what = f"The weight of {name}"
        require(
            0 <= part.weight < math.inf,
            what,
            "be 0 or more, and finite",
            part.weight,
            f"{field}/{index}/weight",
        )
        total += part.weight
    if not total:
        raise ModelError("At least one prior weight must be above 0; they are all 0.", f"{field}/0/weight")


def _check_listed(unknown: Unknown, field: str) -> None:
    for key in ("prior", "lower", "upper"):
        if getattr(unknown, key) not in (None, ()):
            raise ModelError(
                f"'{unknown.name}' is listed, so it has hypotheses and no '{key}'.", f"{field}/{key}"
            )
    hypotheses, field = unknown.hypotheses, f"{field}/hypotheses"
    if not hypotheses:
        raise ModelError(f"'{unknown.name}' is listed, so it needs at least one hypothesis.", field)
    _check_weights(hypotheses, (f"hypothesis '{each.label}'" for each in hypotheses), field)
    constants = {name for each in hypotheses for name in each.constants}
    rows: dict[str, int] = {}
    for row, each in enumerate(hypotheses):
        what = f"Hypothesis {row + 1}'s label"
        require(bool(each.label.strip()), what, "not be empty", each.label, f"{field}/{row}/label")
        first = rows.setdefault(each.label, row)
        require(
            first == row, what, f"differ from hypothesis {first + 1}'s", each.label, f"{field}/{row}/label"
        )
        require(
            math.isfinite(each.value),
            f"The value of '{each.label}'",
            "be finite",
            each.value,
            f"{field}/{row}/value",
        )
        for name in constants:
            if name == unknown.name or not math.isfinite(each.constants.get(name, math.nan)):
                reason = (
                    "must not have the unknown's name" if name == unknown.name else "needs a finite value"
                )
                raise ModelError(
                    f"The constant '{name}' of '{each.label}' {reason}.", f"{field}/{row}/constants/{name}"
                )


def _check_prior(prior: Prior, unknown: Unknown, field: str) -> None:
    if not prior:
        raise ModelError(f"'{unknown.name}' needs a prior with at least one component.", field)
    _check_weights(prior, (f"prior component {index + 1}" for index in range(len(prior))), field)
    for index, component in enumerate(prior):
        what = "Prior" if len(prior) == 1 else f"Prior component {index + 1}'s"
        _check_limits(component, "the prior", f"{field}/{index}", may_meet=unknown.kind == "integer")
        _check_component(component, unknown.name, what, f"{field}/{index}")


def _check_component(component: Component, unknown: str, what: str, field: str) -> None:
    family, args = FAMILIES.get(component.family), component.args
    if not family:
        refuse_unknown_name(component.family, [*FAMILIES, *OTHER_PRIORS], f"{what} family", f"{field}/family")
    defaults = (
        {argument.name: argument.default for argument in family.arguments}
        if family
        else dict.fromkeys(OTHER_PRIORS[component.family])
    )
    for name in args:
        refuse_unknown_name(name, defaults, f"{what} {component.family} argument", f"{field}/args/{name}")
    for name, default in defaults.items():
        value = args.get(name, default)
        if value is None:
            raise ModelError(
                f"{what} family {component.family} needs the argument '{name}'.", f"{field}/args/{name}"
            )
        if component.family == "formula":
            require(
                not isinstance(value, tuple),
                f"{what} density",
                "be an expression",
                value,
                f"{field}/args/density",
            )
            _check_expression(str(value), [unknown], f"{what} density", f"{field}/args/density")
        elif component.family != "polyline":
            is_number = isinstance(value, int | float) and math.isfinite(value)
            require(is_number, f"{what} {name}", "be a finite number", value, f"{field}/args/{name}")
    if component.family == "polyline":
        _check_polyline(args["x"], args["y"], what, f"{field}/args")
    if family and (fault := family.fault(*cast(tuple[float, ...], family.ordered(args)))):
        raise ModelError(f"{what} {fault[0]} {fault[1]}.", f"{field}/args/{fault[0]}")


def _check_polyline(x: object, y: object, what: str, field: str) -> None:
    if not (isinstance(x, tuple | list) and isinstance(y, tuple | list) and len(x) == len(y) >= 2):
        raise ModelError(
            f"{what} x and y must be equally long lists of 2 or more numbers; they are {x} and {y}.",
            f"{field}/x",
        )
    for point, (at, height) in enumerate(zip(x, y, strict=True)):
        in_order = math.isfinite(at) and (point == 0 or at >= x[point - 1])
        require(
            in_order, f"{what} x at point {point + 1}", "be finite and in ascending order", at, f"{field}/x"
        )
        require(
            0 <= height < math.inf, f"{what} y at point {point + 1}", "be 0 or more", height, f"{field}/y"
        )
    require(any(y), f"{what} highest y", "be above 0", 0, f"{field}/y")


def _check_further_priors(document: Document) -> None:
    unknowns = {unknown.name: unknown for unknown in document.unknowns if unknown.kind != "listed"}
    for label, prior in document.group_priors.items():
        _check_prior(prior, document.unknowns[0], f"group_priors/{label}")
    _refuse_repeats((rival.name for rival in document.other_priors), "prior's name", "other_priors")
    for index, rival in enumerate(document.other_priors):
        refuse_unknown_name(
            rival.unknown, unknowns, f"Prior '{rival.name}': the unknown", f"other_priors/{index}/unknown"
        )
        _check_prior(rival.prior, unknowns[rival.unknown], f"other_priors/{index}/prior")


def _check_loss(loss: Loss, names: tuple[str, ...], hypotheses: int) -> None:
    for key in loss.__struct_fields__[1:]:
        if (getattr(loss, key) is not None) != (key in LOSS_KEYS[loss.kind]):
            verb = "needs the" if key in LOSS_KEYS[loss.kind] else "has no"
            raise ModelError(f"The {loss.kind} loss {verb} key '{key}'.", f"loss/{key}")
    if loss.tolerance is not None:
        require(
            0 <= loss.tolerance < math.inf, "Loss tolerance", "be 0 or more", loss.tolerance, "loss/tolerance"
        )
    for key, cost in (("under", loss.under), ("over", loss.over)):
        if cost is not None:
            require(0 < cost < math.inf, f"Loss cost '{key}'", "be above 0", cost, f"loss/{key}")
    if loss.asymmetry is not None:
        require(
            0 < abs(loss.asymmetry) < math.inf,
            "Loss asymmetry",
            "be other than 0",
            loss.asymmetry,
            "loss/asymmetry",
        )
    if loss.expression is not None:
        require(
            "guess" not in names,
            "With a formula loss, an unknown's name",
            "be another",
            "guess",
            "loss/expression",
        )
        _check_expression(loss.expression, ("guess", *names), "The loss", "loss/expression")
    if loss.costs is not None:
        _check_costs(loss.costs, hypotheses)


def _check_costs(costs: tuple[tuple[float, ...], ...], hypotheses: int) -> None:
    if not hypotheses:
        raise ModelError("The matrix loss needs an unknown with listed hypotheses.", "loss/kind")
    rule = f"be {hypotheses}, one for each hypothesis"
    require(len(costs) == hypotheses, "The number of rows of loss costs", rule, len(costs), "loss/costs")
    for row, line in enumerate(costs):
        require(
            len(line) == hypotheses,
            f"The length of row {row + 1} of loss costs",
            rule,
            len(line),
            f"loss/costs/{row}",
        )
        for column, cost in enumerate(line):
            what = f"The cost in row {row + 1}, column {column + 1}"
            require(math.isfinite(cost), what, "be finite", cost, f"loss/costs/{row}/{column}")
