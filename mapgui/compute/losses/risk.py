"""The expected loss as a function of the guess, and the losses whose best guess is a known estimate."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import special

from mapgui.arrays import Floats
from mapgui.compute.distribution import Atoms, Distribution
from mapgui.lazy import cached_property

# Close together in the bulk, and reaching far into both tails.
LEVELS = np.union1d(np.linspace(0, 1, 161)[1:-1], special.expit(np.linspace(-27, 27, 72)))
_MOST_CORNERS = 200


@dataclass(frozen=True)
class Decision:
    """The guess of least expected loss. Where there is none, the note says why."""

    action: float | None
    expected_loss: float
    note: str = ""


def infinite(reason: str) -> Decision:
    return Decision(None, math.inf, f"The expected loss of every guess is infinite: {reason}.")


NO_MEAN = infinite("the posterior's tail is so heavy that it has no mean")


@lru_cache(maxsize=2)
def spread(posterior: Distribution) -> float:
    """A distance that matters: the interquartile range, unless one value holds half the mass."""
    low, first, third, high = posterior.quantile(np.array([1e-4, 0.25, 0.75, 1 - 1e-4])).tolist()
    return float(third - first or high - low or (abs(first) if posterior.has_density else 0.0) or 1.0)


def summed_atoms(posterior: Distribution) -> Atoms:
    """Its atoms; but a draft of a great many integers gives a few thousand that stand for the rest."""
    if posterior.has_density or len((nodes := posterior.nodes())[0]) <= _MOST_CORNERS:
        return posterior.atoms
    return Atoms(*nodes)


class Risk(ABC):
    def __init__(self, posterior: Distribution) -> None:
        self.posterior = posterior
        self.cost = lru_cache(maxsize=128)(self.at)

    @cached_property
    def best(self) -> Decision:
        with np.errstate(all="ignore"):
            return self._minimise()

    @abstractmethod
    def _minimise(self) -> Decision: ...

    @abstractmethod
    def along(self, guesses: Floats) -> Floats:
        """At ascending guesses that are close together, as accurately as a drawing needs."""

    def at(self, guess: float) -> float:
        """To full accuracy. `cost` is this, remembered."""
        return float(self.along(np.array([guess]))[0])

    def rough_costs(self, guesses: Floats) -> Floats:
        """Of a few guesses in any order, all at once, to three or four digits."""
        return self.along(guesses)

    @cached_property
    def corners(self) -> Floats:
        """Guesses at which the expected loss may jump or kink, if they are few enough to see."""
        atoms = summed_atoms(self.posterior)
        heavy = atoms.at[atoms.probability > atoms.probability.max(initial=0) / 1000]
        return heavy if len(heavy) <= _MOST_CORNERS else np.empty(0)


class SquaredRisk(Risk):
    def _minimise(self) -> Decision:
        mean, sd = self.posterior.mean, self.posterior.sd
        if mean is None or sd is None:
            return infinite("the posterior's tail is so heavy that it has no variance")
        return Decision(mean, sd * sd)

    def along(self, guesses: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return self.best.expected_loss + (guesses - (self.best.action or 0.0)) ** 2


class PinballRisk(Risk):
    """Absolute loss is the case of equal costs."""

    def __init__(self, posterior: Distribution, under: float, over: float) -> None:
        super().__init__(posterior)
        self._under, self._over = under, over

    def _minimise(self) -> Decision:
        if self.posterior.mean is None:
            return NO_MEAN
        action = float(self.posterior.quantile(1 / (1 + self._over / self._under)))
        return Decision(action, self.at(action))

    def at(self, guess: float) -> float:
        if self.posterior.mean is None:
            return math.inf
        return self.posterior.expect(
            lambda truth: np.maximum(self._over * (guess - truth), self._under * (truth - guess)), [guess]
        )

    def rough_costs(self, guesses: Floats) -> Floats:
        ends = np.append(guesses, self.best.action or guesses[0])
        close = np.union1d(guesses, np.linspace(ends.min(), ends.max(), 200))
        return self.along(close)[close.searchsorted(guesses)]

    def along(self, guesses: Floats) -> Floats:
        """Adds up the slope, which is linear in the CDF, outward from the minimum."""
        if self.best.action is None:
            return np.full(len(guesses), np.inf)
        start = min(max(self.best.action, guesses[0]), guesses[-1])
        steep = np.clip(np.append(self.corners, self.posterior.landmarks), guesses[0], guesses[-1])
        x = np.union1d(guesses, np.append(steep, start))
        slopes = (self._under + self._over) * self.posterior.cdf((x[1:] + x[:-1]) / 2) - self._under
        rise = np.concatenate(([0.0], np.cumsum(slopes * np.diff(x))))
        height = self.best.expected_loss if start == self.best.action else self.at(start)
        return np.asarray(np.interp(guesses, x, height + rise - rise[x.searchsorted(start)]))
