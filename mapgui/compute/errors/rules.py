"""Decision rules, and what a space of outcomes must be able to say about them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np

from mapgui.arrays import Flags, Floats, Indices
from mapgui.compute.discrete.heaviest import TIE
from mapgui.compute.distribution import Interval
from mapgui.lazy import cached_property

_ROUNDING = 1e-13
_HUGE = 1e300


def open_ended(cuts: Floats) -> Floats:
    return np.concatenate(([-np.inf], cuts, [np.inf]))


@dataclass(frozen=True, eq=False)
class Rule:
    """Along an axis of outcomes, it decides for `choices[i]` between `cuts[i - 1]` and `cuts[i]`."""

    cuts: Floats
    choices: Indices

    @classmethod
    def tidy(cls, cuts: Floats, choices: Indices) -> Self:
        """Without the cuts at which nothing changes."""
        changes = choices[1:] != choices[:-1]
        return cls(cuts[changes], choices[np.append(True, changes)])

    @property
    def edges(self) -> Floats:
        return open_ended(self.cuts)

    def decide(self, x: Floats) -> Indices:
        return self.choices[self.cuts.searchsorted(x)]

    def moved(self, index: int, to: float) -> "Rule":
        """A cut stops at its neighbours."""
        cuts, edges = self.cuts.copy(), self.edges
        cuts[index] = min(max(to, edges[index]), edges[index + 2])
        return Rule(cuts, self.choices)

    def flipped(self, outcome: float, hypotheses: int) -> "Rule":
        """At this whole number, it decides for the next hypothesis in the list."""
        cuts = np.union1d(self.cuts, [outcome - 0.5, outcome + 0.5])
        choices = self.decide(np.append(cuts, np.inf))
        place = cuts.searchsorted(outcome)
        choices[place] = (choices[place] + 1) % hypotheses
        return Rule.tidy(cuts, choices)


@dataclass(frozen=True)
class Criterion:
    """What a rule optimises: weighted likelihood or, with `costs[decision][truth]`, the expected cost."""

    log_weights: tuple[float, ...]
    costs: tuple[tuple[float, ...], ...] | None = None

    @cached_property
    def _regrets(self) -> Floats:
        """Taking a constant off all costs under one truth changes no decision, and leaves none negative."""
        costs = np.array(self.costs, dtype=float)
        return np.asarray(costs - costs.min(axis=0))

    def shortfalls(self, log_likelihoods: Floats) -> Floats:
        """How far, in logs, each decision (a row) falls behind the best at each outcome (a column)."""
        joint = np.clip(log_likelihoods + np.array(self.log_weights)[:, None], -_HUGE, _HUGE)
        behind: Floats = joint.max(axis=0) - joint
        if self.costs is None:
            return behind
        log_risks = np.log(np.maximum(self._regrets @ np.exp(-behind), 1 / _HUGE))
        return np.asarray(log_risks - log_risks.min(axis=0))

    def best(self, log_likelihoods: Floats, *, whole: bool, lenient: Flags | bool = True) -> Flags:
        """Which decisions tie for best; where `lenient`, rounding is forgiven."""
        size = np.minimum(abs(log_likelihoods.max(axis=0)), _HUGE / 1e10)
        # Between whole outcomes, a wide tolerance shifts no threshold.
        tolerance = np.maximum(_ROUNDING * size, TIE if whole else _ROUNDING)
        return np.asarray(self.shortfalls(log_likelihoods) <= tolerance * lenient)

    def decide(self, log_likelihoods: Floats, *, whole: bool, lenient: Flags | bool = True) -> Indices:
        """Ties go to the first listed."""
        best = self.best(log_likelihoods, whole=whole, lenient=lenient)
        # Far quicker than an argmax down each column.
        from_end = (best * np.arange(len(best), 0, -1, dtype=np.uint8)[:, None]).max(axis=0)
        return np.asarray((len(best) - from_end) % len(best), dtype=np.intp)


@dataclass(frozen=True)
class Profile:
    """Each hypothesis's density or probability (a row) at the points `x`."""

    x: Floats
    heights: Floats
    # Whether `x` holds every outcome in sight, and few enough to tell apart.
    separate: bool = False


class Space(ABC):
    """All that could be observed, along one axis. Callers hold `np.errstate(all="ignore")`."""

    # What the axis measures; empty if it only numbers the outcomes, and is not worth drawing.
    title: str
    # Whether the outcomes are whole numbers.
    whole: bool
    # The outcomes' names, if they have any.
    labels: tuple[str, ...] = ()
    # How many data sets were drawn; 0 if the probabilities are exact.
    draws: int = 0
    # How many likelihoods a rule must weigh one by one.
    cost: int = 0

    @abstractmethod
    def best_rule(self, criterion: Criterion) -> Rule: ...

    @abstractmethod
    def masses(self, edges: Floats) -> Floats:
        """Each hypothesis's probability (a row) between each two neighbouring edges, from -inf to inf."""

    @abstractmethod
    def cells(self, cuts: Floats) -> tuple[Floats, Floats]:
        """The edges of single outcomes or thin slices that straddle no cut, and the masses of each."""

    @property
    @abstractmethod
    def bulk(self) -> Interval:
        """The stretch worth drawing."""

    @abstractmethod
    def profile(self, shown: Interval, cuts: Floats) -> Profile: ...

    @property
    @abstractmethod
    def ends(self) -> Interval:
        """The least and the greatest possible outcome."""

    @abstractmethod
    def heights_at(self, x: float) -> Floats:
        """In proportion to each hypothesis's likelihood there."""

    def standard_error(self, rule: Rule, prior: Floats, given: Floats) -> float | None:
        """Of the overall error, from the error `given` each hypothesis."""
        return None

    def confusion(self, rule: Rule) -> Floats:
        """P(decision | truth), with a row for each truth."""
        masses = self.masses(rule.edges)
        return np.array([np.bincount(rule.choices, row, len(masses)) for row in masses])
