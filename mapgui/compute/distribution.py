"""The one interface that priors, posteriors, marginals and derived quantities share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mapgui.arrays import Floats, Numbers
from mapgui.lazy import cached_property

Interval = tuple[float, float]
MaximumKind = Literal["interior", "boundary", "unbounded", "tied", "plateau", "none", "atom"]


@dataclass(frozen=True)
class Maximum:
    """Where a curve is highest. docs/format.md defines the kinds."""

    kind: MaximumKind
    value: float | None
    ties: tuple[float, ...] = ()
    range: Interval | None = None
    label: str | None = None


@dataclass(frozen=True)
class Peak:
    """A local maximum of a density."""

    at: float
    log_density: float


@dataclass(frozen=True)
class Atoms:
    """Point masses, integers or listed hypotheses, by ascending position."""

    at: Floats
    probability: Floats


NO_ATOMS = Atoms(np.empty(0), np.empty(0))


class Curve(ABC):
    """A non-negative function of one quantity. Unless it is a Distribution, its area is not 1."""

    @property
    @abstractmethod
    def support(self) -> Interval: ...

    @property
    @abstractmethod
    def landmarks(self) -> Floats:
        """Ascending finite points (cliffs, kinks, peaks, panel edges) between which the curve is smooth."""

    @property
    @abstractmethod
    def maximum(self) -> Maximum: ...

    @abstractmethod
    def log_density(self, x: Floats) -> Floats:
        """The log height at any points, -inf outside the support. Atoms are not part of it."""

    @property
    def atoms(self) -> Atoms:
        return NO_ATOMS

    @property
    def has_density(self) -> bool:
        return True


class Distribution(Curve):
    """A curve whose density and atoms together hold probability 1."""

    @property
    @abstractmethod
    def peaks(self) -> tuple[Peak, ...]:
        """The density's local maxima, highest first."""

    @property
    @abstractmethod
    def mean(self) -> float | None: ...

    @property
    @abstractmethod
    def sd(self) -> float | None: ...

    @abstractmethod
    def cdf(self, x: Numbers) -> Floats:
        """P(quantity <= x), in the shape of x."""

    @abstractmethod
    def quantile(self, level: Numbers) -> Floats:
        """The smallest values whose CDF reaches the levels, in the shape of the levels."""

    @abstractmethod
    def highest_density(self, level: float) -> tuple[Interval, ...]: ...

    @abstractmethod
    def nodes(self, breaks: Sequence[float] = ()) -> tuple[Floats, Floats]:
        """A quadrature rule for functions smooth between `breaks`. With the atoms, the weights sum to 1."""

    @abstractmethod
    def expect(self, function: Callable[[Floats], Floats], breaks: Sequence[float] = ()) -> float:
        """The expectation, to full accuracy: ±inf where it diverges, and NaN where it does so both ways."""

    @property
    def heaviest(self) -> float:
        """The probability of the heaviest atom; 0 with none."""
        return float(self.atoms.probability.max(initial=0.0))

    @cached_property
    def median(self) -> float:
        return float(self.quantile(0.5))

    def central(self, level: float) -> Interval:
        low, high = self.quantile(np.array([1 - level, 1 + level]) / 2)
        return float(low), float(high)

    def sample(self, rng: np.random.Generator, size: int) -> Floats:
        return self.quantile(rng.random(size))
