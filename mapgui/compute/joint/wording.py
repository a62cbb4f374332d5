"""The estimates of two unknowns in words and digits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mapgui.compute.joint.solution import JointSolution
from mapgui.compute.solution import PROBLEMS
from mapgui.compute.wording import Key, Wording
from mapgui.lazy import cached_property
from mapgui.model.document import Document

# The two MAPs count as different once they are this share of an interquartile range apart.
_APART = 0.01
# And a value this near zero is the integration's own error.
_NOISE = 2e-5


@dataclass(frozen=True)
class Spot:
    """One estimate of both unknowns."""

    key: Key
    name: str
    point: tuple[float | None, ...]
    text: str
    note: str
    on_map: bool = True


class JointWording:
    def __init__(self, solution: JointSolution, document: Document) -> None:
        self._solution = solution
        self._each = [Wording(quantity, solution, document, 3) for quantity in solution.quantities.values()]
        posteriors = (quantity.posterior for quantity in solution.quantities.values())
        self._spreads = [float(np.ptp(each.central(0.5))) if each else 0.0 for each in posteriors]

    def _number(self, index: int, value: float | None) -> str:
        if value is None:
            return "none"
        return self._each[index].number(0.0 if abs(value) < _NOISE * self._spreads[index] else value)

    def _spot(
        self, key: Key, name: str, point: Sequence[float | None], note: str, *, on_map: bool = True
    ) -> Spot:
        known = any(value is not None for value in point)
        text = ", ".join(self._number(*each) for each in enumerate(point)) if known else "none"
        return Spot(key, name, tuple(point), text, note, on_map)

    def _marginal(self, key: Key) -> list[float | None]:
        return [each.values[key] for each in self._each]

    @cached_property
    def spots(self) -> tuple[Spot, ...]:
        solution = self._solution
        return (
            self._spot("map", "Joint MAP", [*solution.joint_map.values()], "the best pair"),
            self._spot(
                "map", "Marginal MAPs", self._marginal("map"), "the best, one at a time", on_map=False
            ),
            self._spot("ml", "ML", [*solution.joint_ml.values()], "peak of the likelihood"),
            self._spot("mean", "Means", self._marginal("mean"), "centre of mass"),
            self._spot("median", "Medians", self._marginal("median"), "one for each unknown"),
        )

    def marginal_label(self, index: int) -> str:
        return f"Marginal\nMAP {self._number(index, self._marginal('map')[index])}"

    def at(self, point: Sequence[float]) -> list[str]:
        return [
            f"{name} = {self._number(index, point[index])}" for index, name in enumerate(self._solution.names)
        ]

    @property
    def description(self) -> str:
        spots = "; ".join(f"{spot.name} {spot.text}" for spot in self.spots)
        return f"For {' and '.join(self._solution.names)}: {spots}"

    @property
    def sentence(self) -> str:
        solution = self._solution
        if solution.problem:
            return PROBLEMS[solution.problem]
        first, second = solution.names
        return " ".join([*solution.cautions, f"Each pair is {first}, then {second}.", self._about_maps()])

    def _about_maps(self) -> str:
        solution = self._solution
        kinds = {each.kind for each in solution.peak}
        if None in solution.joint_map.values() or kinds & {"tied", "plateau"}:
            return "The posterior has no single highest point, so there is no single joint MAP."
        if "unbounded" in kinds:
            return (
                "The posterior is infinitely high at the joint MAP, however little probability lies near it."
            )
        each = zip(solution.joint_map.values(), self._marginal("map"), self._spreads, strict=True)
        apart = any(
            best is None or own is None or abs(best - own) > _APART * spread for best, own, spread in each
        )
        verdict = "so it differs from" if apart else "yet here it agrees with"
        return f"A marginal MAP averages the other unknown out, {verdict} the joint MAP."
