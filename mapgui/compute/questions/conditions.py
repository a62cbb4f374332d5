"""Where a condition holds, and how much probability lies there."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy import special

from mapgui.arrays import Floats
from mapgui.compute.derived.careful import COMPARISONS, carefully
from mapgui.compute.derived.cuts import Ground, Survey, delicate
from mapgui.compute.derived.quantity import unknowns_in
from mapgui.compute.discrete import AtomDistribution, DiscreteSolution
from mapgui.compute.discrete.heaviest import runs
from mapgui.compute.discrete.sketch import Sketch, spans_of
from mapgui.compute.distribution import Curve, Distribution, Interval
from mapgui.compute.questions.masses import log_masses, log_sum
from mapgui.compute.solution import Solution, Values
from mapgui.model.expression import Call, Expression, Scope

CONNECTIVES = ("and", "or", "not")

# No number that a user types lies just this far along a stretch, so == cannot hold there by luck.
_SOMEWHERE = 1 / math.e
_EVEN_LEVELS = np.arange(0.5, 300) / 300


@dataclass(frozen=True)
class Chance:
    """Both sides are kept in logs, so that whichever is tiny has its digits."""

    log_true: float
    log_false: float
    undefined: float = 0.0
    error: float = 0.0

    @classmethod
    def of(cls, truths: Floats, logs: Floats) -> "Chance":
        true, false, undefined = (
            log_sum(logs[rows]) for rows in (truths == 1, truths == 0, np.isnan(truths))
        )
        total = log_sum(np.array([true, false, undefined]))
        return cls(true - total, false - total, math.exp(undefined - total))

    @property
    def probability(self) -> float:
        return math.exp(self.log_true)

    @property
    def log_odds(self) -> float:
        return self.log_true - self.log_false


def truths_at(condition: Expression, values: Values) -> Floats:
    return np.broadcast_to(_truth(condition, values), np.broadcast(*values.values()).shape)


@lru_cache(maxsize=32)
def turning_points(condition: Expression, name: str, first: float, last: float) -> Floats:
    """The first and last whole numbers, and those to either side of each change in the condition."""
    at = np.arange(first, last + 1)
    truths = np.fmax(truths_at(condition, {name: at}), -1)
    before = at[:-1][truths[1:] != truths[:-1]]
    return np.unique(np.concatenate([[first, last], before, before + 1]))


def _truth(condition: Expression, scope: Scope) -> Floats:
    """1, 0, or NaN where it is undefined. `x > 0 and log(x) < 1` is false, not undefined, below 0."""
    if not (isinstance(condition, Call) and condition.operation in COMPARISONS + CONNECTIVES):
        return np.sign(np.abs(condition(scope)))
    if condition.operation in COMPARISONS:
        left, right = (carefully(operand, scope) for operand in condition.operands)
        return np.where(np.isnan(left) | np.isnan(right), np.nan, carefully(condition, scope))
    first, *rest = (_truth(operand, scope) for operand in condition.operands)
    if not rest:
        return 1 - first
    decisive = float(condition.operation == "or")
    return np.where((first == decisive) | (rest[0] == decisive), decisive, np.minimum(first, rest[0]))


@dataclass(frozen=True)
class Region:
    """A condition of one unknown across a curve's support. Raises TooWavyError."""

    edges: Floats
    truths: Floats

    @classmethod
    def of(cls, condition: Expression, name: str, curve: Curve) -> "Region":
        return cls._across(condition, name, Ground.of(curve, condition))

    @staticmethod
    @lru_cache(maxsize=64)
    def _across(condition: Expression, name: str, ground: Ground) -> "Region":
        edges = Survey(delicate(condition), name, ground).edges
        # Between its edges the condition does not change, so any point will do that overflows nothing.
        low, high = edges[:-1], edges[1:]
        reach = np.minimum(high / 2 - low / 2, 1 + np.minimum(np.abs(low), np.abs(high))) * _SOMEWHERE
        inside = np.where(np.abs(low) < np.abs(high), low + reach, high - reach)
        inside = np.where((low < -1) & (high > 1), _SOMEWHERE, inside)
        edges[[0, -1]] = ground.support
        return Region(edges, truths_at(condition, {name: inside}))

    @property
    def spans(self) -> tuple[Interval, ...]:
        firsts, lasts = runs(self.truths == 1)
        return tuple(zip(self.edges[firsts].tolist(), self.edges[lasts + 1].tolist(), strict=True))


def chance_under(condition: Expression, name: str, distribution: Distribution) -> Chance:
    atoms = distribution.atoms
    truths = truths_at(condition, {name: atoms.at})
    with np.errstate(divide="ignore"):
        logs = np.log(atoms.probability)
    if not distribution.has_density:
        return Chance.of(truths, logs)
    region = Region.of(condition, name, distribution)

    def total(*, precise: bool) -> Chance:
        masses = log_masses(distribution, region.edges, precise=precise)
        return Chance.of(np.append(truths, region.truths), np.append(logs, masses))

    rough = total(precise=False)
    return rough if abs(rough.log_odds) < 9 else total(precise=True)


def chance_of(condition: Expression, solution: Solution, *, prior: bool = False) -> Chance | None:
    """None where there is no such distribution. With both unknowns, only the posterior's is known here."""
    if isinstance(solution, DiscreteSolution):
        atoms, candidates = solution.prior if prior else solution.posterior, solution.candidates
        if not isinstance(atoms, AtomDistribution):
            return None
        if isinstance(atoms, Sketch):
            at = np.union1d(atoms.lumped.at, turning_points(condition, candidates.name, *atoms.at[[0, -1]]))
            logs = atoms.log_heights_of((at - at[0]).astype(np.intp)) + np.log(spans_of(at))
            return Chance.of(truths_at(condition, {candidates.name: at}), logs)
        truths = truths_at(condition, candidates.values)
        return Chance.of(truths[candidates.ascending], atoms.log_heights)
    name, *others = unknowns_in(condition, solution)
    if others:
        known = not prior and all(each.posterior for each in solution.quantities.values())
        return _of_both(condition, solution) if known else None
    curve = solution.quantities[name].prior if prior else solution.quantities[name].posterior
    return chance_under(condition, name, curve) if isinstance(curve, Distribution) else None


def shares_along(condition: Expression, name: str, solution: Solution) -> tuple[Floats, Floats]:
    """Ascending values of one of two unknowns, and the condition's posterior probability given each."""
    from mapgui.compute.joint import JointSolution

    posterior = solution.quantities[name].posterior
    assert posterior and isinstance(solution, JointSolution)
    at = posterior.quantile(special.ndtr(np.linspace(-3.6, 3.6, 30 if solution.draft else 120)))
    (other,) = set(solution.names) - {name}
    given = solution.conditional_quantiles(name, at, _EVEN_LEVELS)
    return at, (truths_at(condition, {name: at[:, None], other: given}) == 1).mean(axis=1)


def _of_both(condition: Expression, solution: Solution) -> Chance:
    from mapgui.compute.derived.patches import lines_of
    from mapgui.compute.joint import JointSolution

    assert isinstance(solution, JointSolution)
    with np.errstate(all="ignore"):
        lines = lines_of(solution, lambda values: truths_at(condition, values), delicate(condition))
        return replace(Chance.of(lines.values[1], np.log(lines.mass)), error=lines.error)
