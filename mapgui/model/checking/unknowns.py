"""Checks of the unknowns, their hypotheses and their priors."""

import math
from collections.abc import Iterable
from typing import cast

from mapgui.families import FAMILIES
from mapgui.model.checking.names import check_expression, refuse_repeats
from mapgui.model.document import Bounded, Component, Document, Hypothesis, Prior, Unknown
from mapgui.model.errors import ModelError, refuse_unknown_name, require
from mapgui.model.numbers import show

# The priors that are no family of distributions, with their arguments.
OTHER_PRIORS = {"flat": (), "point": ("at",), "formula": ("density",), "polyline": ("x", "y")}


def check_unknowns(unknowns: tuple[Unknown, ...]) -> None:
    refuse_repeats((unknown.name for unknown in unknowns), "unknown's name", "unknowns/1/name")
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


def check_further_priors(document: Document) -> None:
    unknowns = {unknown.name: unknown for unknown in document.unknowns if unknown.kind != "listed"}
    for label, prior in document.group_priors.items():
        _check_prior(prior, document.unknowns[0], f"group_priors/{label}")
    refuse_repeats((rival.name for rival in document.other_priors), "prior's name", "other_priors")
    for index, rival in enumerate(document.other_priors):
        refuse_unknown_name(
            rival.unknown, unknowns, f"Prior '{rival.name}': the unknown", f"other_priors/{index}/unknown"
        )
        _check_prior(rival.prior, unknowns[rival.unknown], f"other_priors/{index}/prior")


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
            check_expression(str(value), [unknown], f"{what} density", f"{field}/args/density")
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
