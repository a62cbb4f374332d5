"""Each estimate put through a derived quantity's formula, against that quantity's own estimate."""

import math
from dataclasses import dataclass

import numpy as np

from mapgui.compute.derived.quantity import unknowns_in
from mapgui.compute.report import Report
from mapgui.compute.wording import NAMES, Key, Wording
from mapgui.lazy import cached_property
from mapgui.model.document import Derived, Document
from mapgui.model.parsing import parse

_ORDER: tuple[Key, ...] = ("map", "ml", "mean", "median")


def chosen_scale(document: Document) -> int | None:
    """The derived quantity that the view has chosen, or else the first."""
    names = [each.name for each in document.derived]
    return names.index(document.view.quantity) if document.view.quantity in names else 0 if names else None


@dataclass(frozen=True)
class Move:
    key: Key
    own: str
    carried: str
    found: str
    # Both are known, and they differ or agree.
    moved: bool
    stayed: bool


@dataclass(frozen=True)
class Carrying:
    report: Report
    scale: Derived

    @cached_property
    def sources(self) -> list[str]:
        return unknowns_in(parse(self.scale.expression), self.report.solution)

    def _wording(self, name: str) -> Wording:
        return Wording(self.report.quantities[name], self.report.solution, self.report.document)

    @cached_property
    def own(self) -> list[Wording]:
        return [self._wording(name) for name in self.sources]

    @cached_property
    def new(self) -> Wording:
        return self._wording(self.scale.name)

    @cached_property
    def moves(self) -> list[Move]:
        posterior = self.report.quantities[self.scale.name].posterior
        spread = float(np.ptp(posterior.central(0.5))) if posterior else 0.0
        return [self._move(key, spread) for key in _ORDER]

    def _move(self, key: Key, spread: float) -> Move:
        values, found = [each.values[key] for each in self.own], self.new.values[key]
        scope = {name: math.nan if x is None else x for name, x in zip(self.sources, values, strict=True)}
        # Between listed hypotheses, their constants have no values.
        scope = dict.fromkeys(self.report.document.parameter_names, math.nan) | scope
        carried = float(parse(self.scale.expression)(scope))
        known = found is not None and math.isfinite(carried) and None not in values
        gap = abs(carried - (found or 0.0))
        accuracy = 1e-2 if self.report.draft else 1e-5 if len(values) == 1 else 1e-3
        agree = gap <= accuracy * spread + 1e-12 * abs(carried)
        own = ", ".join(
            "none" if x is None else each.number(x) for each, x in zip(self.own, values, strict=True)
        )
        return Move(
            key,
            own,
            self.new.number(carried) if math.isfinite(carried) else "none",
            "none" if found is None else self.new.number(found),
            known and not agree,
            known and agree,
        )

    @property
    def sentence(self) -> str:
        names = {key: name if key in ("map", "ml") else f"the {name.lower()}" for key, name in NAMES.items()}
        best, *others = self.moves
        stayed = [names[move.key] for move in others if move.stayed]
        parts = [*self.report.quantities[self.scale.name].cautions]
        if best.moved:
            posterior = self.report.quantities[self.scale.name].posterior
            stretched = len(self.sources) == 1 and posterior and not len(posterior.atoms.at)
            reason = ", since a new scale stretches the density" if stretched else ""
            parts.append(f"The MAP moves from {best.carried} to {best.found}{reason}.")
        elif best.stayed:
            stayed.insert(0, "the MAP")
        if stayed:
            listed = " and ".join(filter(None, [", ".join(stayed[:-1]), stayed[-1]]))
            parts.append(f"{listed[0].upper()}{listed[1:]} stay{'s' * (len(stayed) == 1)} put.")
        if any(move.key == "median" and move.moved for move in others):
            parts.append("The median carries over only if the formula always rises or always falls.")
        return " ".join(parts)
