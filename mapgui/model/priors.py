"""Edits of a prior: where it sits in the document, and new shapes that keep its centre and width."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import numpy as np

from mapgui.families import FAMILIES, Family
from mapgui.families.fitting import Args, Quantile, from_mean_sd, from_quantiles
from mapgui.model.document import Component, Document, Prior, Unknown, replaced
from mapgui.model.errors import ModelError
from mapgui.model.parsing import quote_name

# The chance below one sd above a normal's mean.
_ONE_SD_UP = 0.8413447460685429
_LEVELS_SETTING = "prior quantiles"
_DRAWN_POINTS = 9


@dataclass(frozen=True)
class Place:
    """The prior of one unknown, or a group's own prior."""

    unknown: int = 0
    group: str | None = None

    @property
    def field(self) -> str:
        return f"unknowns/{self.unknown}/prior" if self.group is None else f"group_priors/{self.group}"

    def prior(self, document: Document) -> Prior:
        return (
            document.unknowns[self.unknown].prior if self.group is None else document.group_priors[self.group]
        )

    def with_prior(self, document: Document, prior: Prior) -> Document:
        if self.group is None:
            return document.with_unknown(self.unknown, prior=prior)
        return document.but(group_priors={**document.group_priors, self.group: prior})

    def with_component(self, document: Document, index: int, **changes: object) -> Document:
        prior = self.prior(document)
        return self.with_prior(document, replaced(prior, index, prior[index].but(**changes)))

    def without_component(self, document: Document, index: int) -> Document:
        prior = self.prior(document)
        return self.with_prior(document, prior[:index] + prior[index + 1 :])


@dataclass(frozen=True)
class Shape:
    """Mean and sd, or where those do not exist the median and the distance up to the 84% point."""

    centre: float
    width: float


def arguments_of(component: Component) -> tuple[Family, Args] | None:
    """None unless the component is a real distribution with usable arguments."""
    family = FAMILIES.get(component.family)
    if family is None:
        return None
    args = [component.args.get(argument.name, argument.default) for argument in family.arguments]
    numbers = tuple(float(value) for value in args if isinstance(value, int | float))
    return (family, numbers) if len(numbers) == len(args) and family.fault(*numbers) is None else None


def named(family: Family, args: Args) -> dict[str, float]:
    pairs = zip(family.arguments, map(float, args), strict=True)
    return {argument.name: value for argument, value in pairs if value != argument.default}


def mean_sd(family: Family, args: Args) -> tuple[float, float]:
    with np.errstate(all="ignore"):
        mean, sd = family.moments(*args)
    return float(mean), float(sd)


def quantile(family: Family, args: Args, level: float) -> float:
    with np.errstate(all="ignore"):
        return float(family.quantile(level, *args))


def quantile_levels(document: Document) -> tuple[float, float]:
    """The two levels at which priors are entered by quantiles."""
    levels = document.view.settings.get(_LEVELS_SETTING)
    usable = isinstance(levels, tuple) and len(levels) == 2 and 0 < levels[0] < levels[1] < 1
    return (levels[0], levels[1]) if usable and isinstance(levels, tuple) else (0.05, 0.95)


def with_quantile_level(document: Document, index: int, level: float) -> Document:
    levels = replaced(quantile_levels(document), index, level)
    if not 0 < levels[0] < levels[1] < 1:
        shown = " and ".join(f"{100 * each:g}%" for each in levels)
        raise ModelError(f"The two percentages must rise, and lie between 0% and 100%; they are {shown}.")
    return document.with_setting(_LEVELS_SETTING, levels)


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        with np.errstate(all="ignore"):
            yield
    except ValueError as reason:
        raise ModelError(str(reason)) from None


def fit_mean_sd(family: Family, args: Args, mean: float, sd: float) -> Args:
    with _refusing():
        return from_mean_sd(family, mean, sd, args)


def fit_quantiles(family: Family, args: Args, first: Quantile, second: Quantile) -> Args:
    with _refusing():
        return from_quantiles(family, first, second, args)


def free_arguments(family: Family) -> int:
    return sum(argument.default is None for argument in family.arguments)


def shape_of(family: Family, args: Args) -> Shape:
    mean, sd = mean_sd(family, args)
    if math.isfinite(mean + sd):
        return Shape(mean, sd)
    median = quantile(family, args, 0.5)
    return Shape(median, quantile(family, args, _ONE_SD_UP) - median)


def fit_shape(family: Family, args: Args, wanted: Shape) -> Args:
    """In round numbers. A family with one argument, a scale or a rate, can only match the centre."""
    if free_arguments(family) == 1 and not family.discrete:
        fitted = _rescaled(family, args, wanted.centre)
    elif math.isfinite(sum(mean_sd(family, args))):
        fitted = fit_mean_sd(family, args, wanted.centre, wanted.width)
    else:
        fitted = fit_quantiles(family, args, (0.5, wanted.centre), (_ONE_SD_UP, wanted.centre + wanted.width))
    return _rounded(family, fitted)


def _rescaled(family: Family, args: Args, centre: float) -> Args:
    start = float(family.support(*args)[0])
    if not centre > start:
        raise ModelError(f"The centre of a {family.title} prior must be above {start:g}; it is {centre:g}.")
    factor = (centre - start) / (shape_of(family, args).centre - start)
    return (args[0] / factor if family.arguments[0].name == "rate" else args[0] * factor, *args[1:])


def _rounded(family: Family, args: Args) -> Args:
    """As few digits as leave the curve where it is, to the eye."""
    exact = shape_of(family, args)
    for digits in range(1, 16):
        short = tuple(float(f"{value:.{digits}g}") for value in args)
        if family.fault(*short) is None:
            near = shape_of(family, short)
            if max(abs(near.centre - exact.centre), abs(near.width - exact.width)) <= 0.01 * exact.width:
                return short
    return args


def component_shape(component: Component, unknown: Unknown) -> Shape | None:
    """None where the component has no finite centre and width of its own."""
    if known := arguments_of(component):
        shape = shape_of(*known)
        return shape if math.isfinite(shape.centre) and 0 < shape.width < math.inf else None
    x, y = component.args.get("x"), component.args.get("y")
    if isinstance(x, tuple) and isinstance(y, tuple) and len(x) == len(y) > 1 and min(y) >= 0 < max(y):
        # In shares of its length, whose square cannot overflow.
        shares, length = np.linspace(0, 1, 1001), x[-1] - x[0]
        if not 0 < length < math.inf:
            return None
        weights = np.interp(x[0] + shares * length, x, y) / max(y) + 1e-300
        centre = float(np.average(shares, weights=weights))
        width = length * math.sqrt(np.average((shares - centre) ** 2, weights=weights))
        return Shape(x[0] + centre * length, width) if width > 0 else None
    low, high = max(unknown.bounds[0], component.bounds[0]), min(unknown.bounds[1], component.bounds[1])
    return Shape((low + high) / 2, (high - low) / math.sqrt(12)) if 0 < high - low < math.inf else None


def with_family(
    component: Component, name: str, unknown: Unknown, fallback: Shape | None = None
) -> Component:
    """`fallback` is where to put a prior that replaces one with no centre, such as a flat one."""
    shape = (
        component_shape(component, unknown)
        or fallback
        or Shape(min(max(1, unknown.bounds[0] + 1), unknown.bounds[1] - 1), 1)
    )
    if isinstance(at := component.args.get("at"), int | float):
        shape = Shape(at, shape.width)
    args = (
        _special_arguments(name, unknown, shape) if name not in FAMILIES else _nearest(FAMILIES[name], shape)
    )
    entry = component.entry if name in FAMILIES and free_arguments(FAMILIES[name]) > 1 else "parameters"
    return component.but(family=name, args=args, entry=entry)


def _nearest(family: Family, shape: Shape) -> dict[str, float]:
    typical = tuple(
        argument.typical if argument.default is None else argument.default for argument in family.arguments
    )
    centre, width = shape.centre, shape.width
    # As it is; narrower, to fit between 0 and 1; as wide as a count's; moved above 0.
    wishes = (centre, width), (centre, width / 2), (centre, abs(centre) ** 0.5), (abs(centre) + width, width)
    for wish in wishes:
        with suppress(ModelError):
            return named(family, fit_shape(family, typical, Shape(*wish)))
    return named(family, typical)


def _special_arguments(
    name: str, unknown: Unknown, shape: Shape
) -> dict[str, float | str | tuple[float, ...]]:
    places = 1 - math.floor(math.log10(shape.width))
    centre, width = round(shape.centre, places), round(shape.width, places)
    if name == "point":
        return {"at": round(centre, 0) if unknown.kind == "integer" else centre}
    if name == "formula":
        return {
            "density": f"exp(-abs({quote_name(unknown.name)} - {centre:.15g}) / {width:.15g})".replace(
                "- -", "+ "
            )
        }
    if name == "polyline":
        low, high = max(unknown.bounds[0], centre - 3 * width), min(unknown.bounds[1], centre + 3 * width)
        x = np.linspace(low, high, _DRAWN_POINTS).round(places + 1)
        return {
            "x": tuple(x.tolist()),
            "y": tuple(np.exp(-(np.clip((x - centre) / width, -9, 9) ** 2) / 2).round(2).tolist()),
        }
    return {}


def with_added_component(prior: Prior, unknown: Unknown, fallback: Shape | None = None) -> Prior:
    """Adds a bump beside the last component, with as much weight."""
    last = prior[-1] if prior else Component("flat")
    shape = component_shape(last, unknown) or fallback or Shape(1, 1)
    room_above = unknown.bounds[1] - shape.centre >= shape.centre - unknown.bounds[0]
    beside = Shape(shape.centre + shape.width * (1 if room_above else -1), shape.width / 3)
    family = FAMILIES.get(last.family, FAMILIES["normal"])
    return (*prior, Component(family.name, dict(_nearest(family, beside)), last.weight or 1))
