"""What every kind of model (continuous, discrete, two unknowns) gives once it is solved."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.distribution import Curve, Distribution, Maximum

Problem = Literal["improper-posterior", "impossible-data"]
Values = Mapping[str, Floats]

PROBLEMS: dict[Problem, str] = {
    "improper-posterior": "There is no posterior: prior × likelihood has an infinite area. "
    "Choose a proper prior, or add data.",
    "impossible-data": "There is no posterior: these data cannot happen under any value the prior allows. "
    "Widen the prior, or check the data.",
}


@dataclass(frozen=True)
class Nodes:
    """Weighted points over the named unknowns (and a listed hypothesis's constants); the weights sum to 1."""

    values: Values
    weights: Floats


class Quantity(ABC):
    """An unknown, a marginal or a derived quantity. Its three curves are computed when first asked for."""

    name: str
    # False for listed hypotheses whose values are only tags, so that a mean or a median would mean nothing.
    is_numeric: bool = True

    @property
    @abstractmethod
    def prior(self) -> Curve | None:
        """A Distribution if it is proper. It includes the document's earlier data."""

    @property
    @abstractmethod
    def likelihood(self) -> Curve | None:
        """A Distribution, scaled to area 1, if its area is finite; None where there is none to draw."""

    @property
    @abstractmethod
    def posterior(self) -> Distribution | None:
        """None when the solution has a problem."""

    @property
    @abstractmethod
    def ml(self) -> Maximum | None:
        """None if the likelihood is zero everywhere."""

    @property
    def cautions(self) -> tuple[str, ...]:
        """A plain sentence for each way in which its own accuracy falls short."""
        return ()


class Solution(ABC):
    @property
    @abstractmethod
    def problem(self) -> Problem | None: ...

    @property
    @abstractmethod
    def log_evidence(self) -> float | None:
        """Of the present data, given any earlier data; None with an improper prior or a problem."""

    @property
    @abstractmethod
    def cautions(self) -> tuple[str, ...]:
        """A plain sentence for each way in which full accuracy was not reached."""

    @property
    @abstractmethod
    def quantities(self) -> Mapping[str, Quantity]:
        """One for each unknown, in the document's order."""

    @abstractmethod
    def nodes(self) -> Nodes:
        """A quadrature rule for the posterior."""

    @abstractmethod
    def sample(self, rng: np.random.Generator, size: int) -> Values:
        """Draws from the posterior. For draws from the prior, solve the document without its data."""


class DoesNotApplyError(Exception):
    """This model has no answer to what was asked. The message says why, and what to do about it."""
