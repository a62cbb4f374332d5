"""The prior of a continuous unknown: its components cut, normalised, weighted and added."""

import math
from dataclasses import dataclass
from functools import reduce
from typing import cast

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.continuous.atoms import with_atoms
from mapgui.compute.continuous.components import Slab, UnusableError, slab_of
from mapgui.compute.continuous.outline import Outline
from mapgui.compute.continuous.tabulated import Density, tabulate
from mapgui.compute.distribution import Curve, Interval
from mapgui.lazy import cached_property
from mapgui.model.document import Component, Unknown
from mapgui.model.errors import ModelError
from mapgui.model.numbers import show


@dataclass(frozen=True)
class Part:
    """A component of weight above 0: a slab, or else a point mass."""

    log_weight: float
    slab: Slab | None = None
    at: float = math.nan

    @property
    def log_factor(self) -> float:
        """What scales a proper slab to its weight."""
        return self.log_weight - self.slab.log_area if self.slab and self.slab.log_area < math.inf else 0.0


class ContinuousPrior:
    def __init__(self, parts: list[Part]) -> None:
        self._slabs = [(part.slab.outline, part.log_factor) for part in parts if part.slab]
        self.proper = all(part.slab.log_area < math.inf for part in parts if part.slab)
        self.accurate = all(part.slab.accurate for part in parts if part.slab)
        masses: dict[float, float] = {}
        for part in sorted((part for part in parts if not part.slab), key=lambda part: part.at):
            masses[part.at] = float(np.logaddexp(masses.get(part.at, -math.inf), part.log_weight))
        self.atoms_at, self.log_masses = np.array(list(masses)), np.array(list(masses.values()))

    @cached_property
    def outline(self) -> Outline | None:
        """Of the density, whose area is what the atoms leave over; None if there are only atoms."""
        outlines = [outline for outline, _ in self._slabs]
        if len(outlines) > 1:
            sharp = np.unique(np.concatenate([[*each.sharp, *each.support] for each in outlines]))
            support = float(sharp[0]), float(sharp[-1])
            hints = np.concatenate([each.hints for each in outlines])
            return Outline(self._mixed, support, sharp[1:-1], hints)
        if not outlines:
            return None
        ((only, log_factor),) = self._slabs
        return only.times(lambda _: log_factor) if log_factor else only

    def _mixed(self, x: Floats) -> Floats:
        heights = [outline.anywhere(x) + log_factor for outline, log_factor in self._slabs]
        return reduce(np.logaddexp, heights)

    def log_density(self, x: Floats) -> Floats:
        """At any points; -inf outside the support."""
        with np.errstate(all="ignore"):
            return self.outline.anywhere(x) if self.outline else np.full(np.shape(x), -np.inf)

    @cached_property
    def curve(self) -> Curve:
        """A Distribution if the prior is proper."""
        slab = tabulate(self.outline) if self.outline else None
        if slab is not None and not isinstance(slab, Density):
            return slab
        return cast("Curve", with_atoms(slab, self.atoms_at, self.log_masses)[0])


def continuous_prior(unknown: Unknown, field: str = "unknowns/0/prior") -> ContinuousPrior:
    """Of a checked unknown. Raises ModelError, whose field begins with `field`."""
    total = sum(component.weight for component in unknown.prior)
    weighted = [index for index, component in enumerate(unknown.prior) if component.weight]
    parts = []
    for index in weighted:
        try:
            with np.errstate(all="ignore"):
                log_weight = math.log(unknown.prior[index].weight) - math.log(total)
                parts.append(_part(unknown, unknown.prior[index], log_weight, alone=len(weighted) == 1))
        except UnusableError as complaint:
            what = "The prior" if len(unknown.prior) == 1 else f"Prior component {index + 1}"
            key = "/args/density" if unknown.prior[index].family == "formula" else ""
            raise ModelError(f"{what} {complaint}.", f"{field}/{index}{key}") from None
    return ContinuousPrior(parts)


def _part(unknown: Unknown, component: Component, log_weight: float, *, alone: bool) -> Part:
    limits = max(component.bounds[0], unknown.bounds[0]), min(component.bounds[1], unknown.bounds[1])
    if component.family == "point":
        at = float(cast("float", component.args["at"]))
        if not limits[0] <= at <= limits[1]:
            raise UnusableError(
                f"must lie within the limits of {_named(unknown, limits)}; it is at {show(at, 12)}"
            )
        return Part(log_weight, at=at)
    slab = slab_of(component, unknown.name, limits)
    if not slab:
        raise UnusableError(f"has no probability within the limits of {_named(unknown, limits)}")
    if slab.log_area == math.inf and not alone:
        raise UnusableError(
            "is improper (its area is infinite), so it must stand alone. Give it limits, or remove the others"
        )
    return Part(log_weight, slab)


def _named(unknown: Unknown, limits: Interval) -> str:
    low, high = limits if limits[0] < limits[1] else unknown.bounds
    return f"{unknown.name}, {show(low, 12)} to {show(high, 12)}"
