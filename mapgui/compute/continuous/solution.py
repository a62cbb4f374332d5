"""The solution for one continuous unknown."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from mapgui.compute.continuous.atoms import with_atoms
from mapgui.compute.continuous.factor import Factor, factor_of, tabulate_with
from mapgui.compute.continuous.prior import ContinuousPrior, continuous_prior
from mapgui.compute.continuous.summits import DEPTH
from mapgui.compute.continuous.tabulated import Density
from mapgui.compute.distribution import Curve, Distribution, Maximum
from mapgui.compute.observations import observations
from mapgui.compute.solution import Nodes, Problem, Quantity, Solution, Values
from mapgui.lazy import cached_property
from mapgui.model.checking.likelihood import located
from mapgui.model.document import Document


@dataclass(frozen=True)
class _Product:
    """A prior times some likelihoods. With no area it has no curve."""

    curve: Curve | None
    log_area: float
    accurate: bool = True


def _multiply(prior: ContinuousPrior, factors: Sequence[Factor]) -> _Product:
    constant = sum(factor.constant for factor in factors)
    slab = None
    if prior.outline:
        slab = tabulate_with(
            reduce(lambda outline, factor: factor.times(outline), factors, prior.outline), factors
        )
    if slab is not None and not isinstance(slab, Density):
        # Under a proper prior, only a settled power law proves that the area is infinite.
        proved = not prior.proper or any(end.steady and not end.converges() for end in slab.survey.ends)
        return _Product(slab, math.inf, proved)
    log_masses = prior.log_masses
    if log_masses.size:
        log_masses = log_masses + sum(factor.exact.log_density(prior.atoms_at) for factor in factors)
        if log_masses.max() == np.inf:
            return _Product(None, math.inf)
    curve, log_area = with_atoms(slab, prior.atoms_at, log_masses)
    accurate = not slab or slab.accurate or slab.log_area < log_area - DEPTH
    return _Product(curve, log_area + constant, accurate)


class ContinuousSolution(Solution, Quantity):
    """With one unknown, the solution is its own only quantity."""

    def __init__(self, document: Document) -> None:
        (unknown,) = document.unknowns
        self.name = unknown.name
        self._prior = continuous_prior(unknown)
        self._earlier = []
        for index, batch in enumerate(document.earlier):
            with located(f"earlier/{index}/"):
                observations(batch, (self.name,))
        if document.earlier:
            self._earlier.append(factor_of(document.earlier, self.name, unknown.bounds))
        self._present = factor_of((document.batch,), self.name, unknown.bounds)

    @cached_property
    def _after(self) -> _Product:
        return _multiply(self._prior, [*self._earlier, self._present])

    @cached_property
    def _before(self) -> _Product:
        return _multiply(self._prior, self._earlier)

    @property
    def problem(self) -> Problem | None:
        if math.isfinite(self._after.log_area):
            return None
        return "improper-posterior" if self._after.log_area > 0 else "impossible-data"

    @property
    def log_evidence(self) -> float | None:
        if self.problem:
            return None
        before = self._before.log_area if self._earlier else 0.0 if self._prior.proper else math.inf
        return self._after.log_area - before if before < math.inf else None

    @property
    def cautions(self) -> tuple[str, ...]:
        likelihood = self._present.curve
        doubts = {
            "The prior's area could not be found to full accuracy.": self._prior.accurate,
            "The posterior could not be found to full accuracy, so trust only the first digits.": (
                self._after.accurate
            ),
            "The likelihood could not be followed everywhere, so ML may not be its highest point.": (
                not likelihood or likelihood.survey.complete
            ),
        }
        return tuple(sentence for sentence, sound in doubts.items() if not sound)

    @property
    def quantities(self) -> Mapping[str, Quantity]:
        return {self.name: self}

    @property
    def prior(self) -> Curve | None:
        return self._before.curve if self._earlier else self._prior.curve

    @property
    def likelihood(self) -> Curve | None:
        return self._present.curve

    @property
    def posterior(self) -> Distribution | None:
        curve = self._after.curve
        return curve if isinstance(curve, Distribution) else None

    @property
    def ml(self) -> Maximum | None:
        return self._present.curve.maximum if self._present.curve else None

    def _solved(self) -> Distribution:
        if not self.posterior:
            raise ValueError(f"There is no posterior: {self.problem}.")
        return self.posterior

    def nodes(self) -> Nodes:
        x, weights = self._solved().nodes()
        return Nodes({self.name: x}, weights)

    def sample(self, rng: np.random.Generator, size: int) -> Values:
        return {self.name: self._solved().sample(rng, size)}


def solve_continuous(document: Document) -> ContinuousSolution:
    """Of a checked document. Raises ModelError."""
    return ContinuousSolution(document)
