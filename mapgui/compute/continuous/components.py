"""One component of a prior, cut to its limits, with its area there."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import cast

import numpy as np

from mapgui.arrays import Flags, Floats
from mapgui.compute.continuous.formulas import formula_landmarks, signed_log
from mapgui.compute.continuous.outline import LIMIT, Outline
from mapgui.compute.continuous.tabulated import tabulate
from mapgui.compute.distribution import Interval
from mapgui.families import FAMILIES
from mapgui.model.document import Component
from mapgui.model.numbers import show
from mapgui.model.parsing import parse

_LEVELS = np.array([1e-15, 1e-5, 0.04, 0.5, 0.96, 1 - 1e-5, 1 - 1e-15])
# A formula may overflow beyond these sizes through no fault of its author's.
_ORDINARY = 1e15


class UnusableError(ValueError):
    """The rest of a sentence whose subject is the component."""


@dataclass(frozen=True)
class Slab:
    """A component with a density. The outline is not normalised."""

    outline: Outline
    # Infinite if it is improper.
    log_area: float
    accurate: bool = True


def slab_of(component: Component, name: str, limits: Interval) -> Slab | None:
    """None if it has no mass within the limits."""
    low, high = limits
    numbers = [value for value in component.args.values() if isinstance(value, int | float)]
    _refuse_extreme([*limits, *numbers])
    if not low < high:
        return None
    _refuse_narrow(low, high)
    match component.family:
        case "flat":
            return Slab(Outline(np.zeros_like, limits), math.log(high - low))
        case "formula":
            return _formula(str(component.args["density"]), name, limits)
        case "polyline":
            x, y = (np.array(component.args[key], dtype=float) for key in "xy")
            return _polyline(x, y, limits)
    return _family(component, name, limits)


def _refuse_extreme(values: Iterable[float]) -> None:
    for value in values:
        if 0 < abs(value) < 1 / LIMIT or LIMIT < abs(value) < math.inf:
            raise UnusableError(
                f"must keep to sizes from 1e-100 to 1e100; it reaches {show(value)}. Use other units"
            )


def _refuse_narrow(low: float, high: float) -> None:
    if high - low < 64 * math.ulp(low) < math.inf and low:
        raise UnusableError(f"is too narrow to tell from the single value {show(low, 15)}. Use a point mass")


def _family(component: Component, name: str, limits: Interval) -> Slab | None:
    family = FAMILIES[component.family]
    if family.discrete:
        raise UnusableError(
            f"is {family.title}, which gives probability to whole numbers only, but {name} is continuous. "
            f"Choose another family, or make {name} a whole number"
        )
    args = cast("tuple[float, ...]", family.ordered(component.args))
    first, last = map(float, family.support(*args))
    low, high = max(first, limits[0]), min(last, limits[1])
    if not low < high:
        return None
    log_area = 0.0 if (low, high) == (first, last) else float(family.log_between(low, high, *args))
    kinks, hints = np.array(family.kinks(*args), dtype=float), family.quantile(_LEVELS, *args)
    least, *_, most = hints.tolist()
    _refuse_extreme([least] * (least > 1) + [most] * (0 < most < 1))
    _refuse_narrow(max(least, first), min(most, last))
    outline = Outline(lambda x: family.log_density(x, *args), (low, high), kinks, hints)
    return Slab(outline, log_area) if log_area > -math.inf else None


def _polyline(x: Floats, y: Floats, limits: Interval) -> Slab | None:
    _refuse_extreme(x.tolist())
    inside = np.clip(x, *limits)
    widths = np.diff(inside)
    area = float(widths @ np.interp(inside[:-1] - x[0] + widths / 2, x - x[0], y))
    if not area:
        return None
    support = float(inside[0]), float(inside[-1])
    return Slab(Outline(lambda at: np.log(np.interp(at, x, y)), support, np.unique(inside)), math.log(area))


@lru_cache(maxsize=32)
def _formula(source: str, name: str, limits: Interval) -> Slab | None:
    expression = parse(source)
    sharp, hints = formula_landmarks(expression, name, *limits)

    def log_density(x: Floats, *, checking: bool = False) -> Floats:
        sign, size, _ = np.broadcast_arrays(*signed_log(expression, {name: x}), x)
        if checking:
            negative, undefined = (sign < 0) & (size > -np.inf), np.isnan(sign + size)
            _refuse_faults(x, negative, undefined, name, np.append(sharp, limits))
        return np.where(sign > 0, size, -np.inf)

    checked = partial(log_density, checking=True)
    # A fault at a plain value makes the clearest message.
    checked(np.array([x for x in (-1.0, 1.0) if limits[0] < x < limits[1]]))
    curve = tabulate(Outline(checked, limits, sharp, hints))
    if not curve:
        return None
    outline = replace(curve.survey.outline, log_density=log_density, hints=curve.hints)
    return Slab(outline, curve.log_area, curve.accurate)


def _refuse_faults(x: Floats, negative: Flags, undefined: Flags, name: str, edges: Floats) -> None:
    ordinary = (abs(x) < _ORDINARY) & (abs(x) > 1 / _ORDINARY)
    for fault, where in (("negative", negative), ("undefined", undefined & ordinary)):
        places = x[where]
        # Rounding alone can take a formula just past 0 at the edge of its range.
        places = places[~np.isclose(places[:, None], edges, rtol=1e-12, atol=0).any(axis=1)]
        if places.size:
            plainest = places[abs(np.log(abs(places))).argmin()]
            raise UnusableError(
                f"must have a density of 0 or more; at {name} = {show(plainest)} it is {fault}. "
                "Change the formula, or set limits"
            )
