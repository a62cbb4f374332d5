"""A prior's components, evaluated at whole numbers."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from mapgui.arrays import Flags, Floats
from mapgui.compute.continuous.formulas import signed_log
from mapgui.compute.discrete.atoms import AtomDistribution
from mapgui.compute.distribution import Interval
from mapgui.families import FAMILIES
from mapgui.lazy import cached_property
from mapgui.model.document import Component, Unknown
from mapgui.model.errors import ModelError
from mapgui.model.numbers import show
from mapgui.model.parsing import parse
from mapgui.progress import checkpoint

# Blocks of this many numbers stay in the processor's cache.
_BLOCK = 2**15


def whole_within(*spans: Interval) -> Interval:
    """The first and last whole number that all the spans hold."""
    return float(np.ceil(max(low for low, _ in spans))), float(np.floor(min(high for _, high in spans)))


@dataclass(frozen=True)
class Part:
    """A component of weight above 0, cut to the unknown's domain and to its own limits."""

    unknown: Unknown
    index: int

    @classmethod
    def all_of(cls, unknown: Unknown) -> list["Part"]:
        return [cls(unknown, index) for index, each in enumerate(unknown.prior) if each.weight]

    @property
    def component(self) -> Component:
        return self.unknown.prior[self.index]

    def refusal(self, complaint: str) -> ModelError:
        what = "The prior" if len(self.unknown.prior) == 1 else f"Prior component {self.index + 1}"
        return ModelError(f"{what} {complaint}.", f"unknowns/0/prior/{self.index}")

    def _numbers(self, *names: str) -> list[Floats]:
        return [np.asarray(self.component.args[name], dtype=float) for name in names]

    def _arguments(self) -> list[Floats]:
        ordered = FAMILIES[self.component.family].ordered(self.component.args)
        return [np.asarray(each, dtype=float) for each in ordered]

    @cached_property
    def support(self) -> Interval:
        own = (-math.inf, math.inf)
        if family := FAMILIES.get(self.component.family):
            low, high = family.support(*self._arguments())
            own = float(low), float(high)
        elif self.component.family in ("point", "polyline"):
            (x,) = self._numbers("at" if self.component.family == "point" else "x")
            own = float(x.min()), float(x.max())
        low, high = whole_within(own, self.component.bounds, self.unknown.bounds)
        if low > high:
            raise self.without_probability()
        return low, high

    def without_probability(self) -> ModelError:
        low, high = map(show, self.unknown.bounds)
        return self.refusal(
            f"gives no probability to any whole number that {self.unknown.name} may take ({low} to {high})"
        )

    @cached_property
    def centre(self) -> float:
        """A whole number in the support, near the bulk if that is known."""
        family = FAMILIES.get(self.component.family)
        with np.errstate(all="ignore"):
            median = family.quantile(0.5, *self._arguments()) if family else 0.0
        return float(np.clip(np.round(median), *self.support))

    @cached_property
    def landmarks(self) -> Floats:
        """Whole numbers at which a sketch must look, since a narrow peak may lie there."""
        corners = self._numbers("x")[0] if self.component.family == "polyline" else ()
        return np.round([*self.support, self.centre, *corners])

    def log_heights(self, at: Floats) -> Floats:
        """Not normalised, at ascending whole numbers."""
        low, high = self.support
        first, stop = int(at.searchsorted(low)), int(at.searchsorted(high, "right"))
        heights = np.empty(len(at))
        heights[:first] = heights[stop:] = -np.inf
        with np.errstate(all="ignore"):
            for start in range(first, stop, _BLOCK):
                checkpoint()
                block = slice(start, min(start + _BLOCK, stop))
                heights[block] = self._log_heights(at[block])
                if not heights[block].max() < np.inf:
                    raise self._undefined(at[block], ~(heights[block] < np.inf))
        return heights

    def _log_heights(self, at: Floats) -> Floats | float:
        match self.component.family:
            case "flat" | "point":
                return 0.0
            case "polyline":
                x, y = self._numbers("x", "y")
                return np.log(np.interp(at, x, y))
            case "formula":
                sign, size = signed_log(parse(str(self.component.args["density"])), {self.unknown.name: at})
                return np.where((sign == 0) | (size == -np.inf), -np.inf, np.where(sign > 0, size, np.nan))
        return FAMILIES[self.component.family].log_density(at, *self._arguments())

    def _undefined(self, at: Floats, bad: Flags) -> ModelError:
        place = at[bad][:1]
        fault = "infinite" if np.max(self._log_heights(place)) == np.inf else "negative or undefined"
        return self.refusal(
            f"must be finite and 0 or more; at {self.unknown.name} = {show(place[0], 12)} it is {fault}. "
            "Change the prior, or the limits"
        )


def log_prior(parts: Sequence[Part], at: Floats) -> Floats:
    """At all the whole numbers that matter. It is not normalised."""
    owns = [AtomDistribution(at, part.log_heights(at)) for part in parts]
    for part, own in zip(parts, owns, strict=True):
        if own.log_top == -np.inf:
            raise part.without_probability()
    return mixed(parts, [own.log_heights for own in owns], (own.log_total for own in owns))


def mixed(parts: Sequence[Part], log_heights: Sequence[Floats], log_totals: Iterable[float]) -> Floats:
    """Each component is normalised before it is weighted; one that stands alone need not be."""
    if len(parts) == 1:
        return log_heights[0]
    each = zip(parts, log_heights, log_totals, strict=True)
    return reduce(
        np.logaddexp, (own + (math.log(part.component.weight) - total) for part, own, total in each)
    )
