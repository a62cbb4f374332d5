"""The pieces whose sum is a log likelihood."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import log, prod

import numpy as np

from mapgui.arrays import Floats, Numbers
from mapgui.compute.likelihood.chances import both_logs
from mapgui.compute.likelihood.sample import Columns, distinct, selected
from mapgui.families import POSITIVE, Domain
from mapgui.lazy import cached_property
from mapgui.model.expression import Expression
from mapgui.progress import checkpoint

Values = Mapping[str, Numbers]
# An expression of the unknowns, and the value that it takes at a term's peak.
Aim = tuple[Expression, float]

# Blocks of this many numbers stay in the processor's cache.
_BLOCK = 2**14
# With several points in each block, what depends on the rows alone is worked out less often.
_BLOCK_ROWS = 2**11


class Term(ABC):
    """NaN stands for a likelihood of zero. Callers hold `np.errstate(all="ignore")`."""

    @abstractmethod
    def __call__(self, values: Values) -> Numbers: ...

    @property
    def cost(self) -> int:
        return 1

    @property
    def aims(self) -> Sequence[Aim]:
        return ()


@dataclass(frozen=True)
class Reduction:
    """The constant is kept apart, since adding it would round away the shape of a sharp peak."""

    terms: tuple[Term, ...] = ()
    constant: float = 0.0


def value_of(expression: Expression, values: Values) -> Floats:
    return np.asarray(expression.evaluate(values))


def shortfall(log_ratio: Numbers) -> Numbers:
    """r - 1 - log r: how far a count's log likelihood falls, per count, at r times the best rate."""
    return np.expm1(log_ratio) - log_ratio


@dataclass(frozen=True)
class Direct(Term):
    """Any function of the unknowns that visits no rows."""

    function: Callable[[Values], Numbers]

    def __call__(self, values: Values) -> Numbers:
        return self.function(values)


class RowSum(Term):
    """A weighted sum, over rows, of a function of the unknowns and the columns. Repeated rows are merged."""

    def __init__(self, function: Callable[[Values], Numbers], columns: Columns, weight: Floats) -> None:
        rows, kinds = distinct(columns, len(weight))
        self._function = function
        self._weight = np.bincount(kinds, weight)
        self._columns = selected(columns, rows)

    @property
    def cost(self) -> int:
        return len(self._weight)

    def __call__(self, values: Values) -> Numbers:
        shape = np.broadcast(*values.values()).shape
        if prod(shape) * self.cost <= _BLOCK and self.cost <= _BLOCK_ROWS:
            return np.zeros(shape) + self._sum(
                {name: np.asarray(each)[..., None] for name, each in values.items()}, slice(None)
            )
        points = {name: np.broadcast_to(each, shape).reshape(-1, 1) for name, each in values.items()}
        total = np.zeros(prod(shape))
        step = _BLOCK // min(self.cost, _BLOCK_ROWS)
        for first_row in range(0, self.cost, _BLOCK_ROWS):
            for first in range(0, len(total), step):
                checkpoint()
                some = slice(first, first + step)
                total[some] += self._sum(selected(points, some), slice(first_row, first_row + _BLOCK_ROWS))
        return total.reshape(shape)

    def _sum(self, points: dict[str, Floats], rows: slice) -> Floats:
        block = self._function(points | selected(self._columns, rows))
        # Unlike a matrix product, this rounds a point's sum alike wherever it stands in the block.
        return np.asarray((block * self._weight[rows]).sum(axis=-1))


@dataclass(frozen=True)
class Chance(Term):
    """successes · log p + failures · log(1 - p), less its highest value."""

    p: Expression
    successes: float
    failures: float

    @cached_property
    def _logs(self) -> tuple[Expression, Expression]:
        return both_logs(self.p)

    def __call__(self, values: Values) -> Numbers:
        log_p, log_q = (value_of(each, values) for each in self._logs)
        if self.successes and self.failures:
            return log_chances(self.successes, self.failures, log_p, log_q)
        seen = self.successes * log_p if self.successes else self.failures * log_q if self.failures else 0.0
        return np.where(log_p + log_q <= 0, seen, np.nan)

    @property
    def aims(self) -> Sequence[Aim]:
        trials = self.successes + self.failures
        return [(self.p, self.successes / trials)] if trials else []


def log_chances(successes: Numbers, failures: Numbers, log_p: Numbers, log_q: Numbers) -> Numbers:
    """Relative to its peak, for counts that are both above 0."""
    # Each part is level at the peak, so neither passes on the rounding of its log.
    return -(
        successes * shortfall(log_p + np.log1p(failures / successes))
        + failures * shortfall(log_q + np.log1p(successes / failures))
    )


@dataclass(frozen=True)
class Rate(Term):
    """count · log r - exposure · r, where r is factor^power, less its value at the `reference` factor."""

    factor: Expression
    power: float
    count: float
    exposure: float
    domain: Domain = POSITIVE

    @cached_property
    def reference(self) -> float:
        """The best factor, where there is one."""
        return float(np.power((self.count or 1) / self.exposure, 1 / self.power)) if self.exposure else 1.0

    @property
    def at_reference(self) -> float:
        return self.count * self.power * log(self.reference) - ((self.count or 1) if self.exposure else 0)

    def __call__(self, values: Values) -> Numbers:
        factor = value_of(self.factor, values)
        log_ratio = self.power * np.log(factor / self.reference)
        if self.count and self.exposure:
            return -self.count * shortfall(log_ratio)
        height = self.count * log_ratio if self.count else -np.expm1(log_ratio) if self.exposure else 0.0
        return np.where(self.domain.holds(factor), height, np.nan)

    @property
    def aims(self) -> Sequence[Aim]:
        return [(self.factor, self.reference)]


@dataclass(frozen=True)
class Squares(Term):
    """What a normal mean, linear in the factors, adds to the least sum of squares.

    That is -|triangle · (factors - centre) - rest|² / (2 sd²), where `centre` is the least-squares fit.
    """

    factors: tuple[Expression, ...]
    sd: Expression
    centre: tuple[float, ...]
    triangle: tuple[tuple[float, ...], ...]
    rest: tuple[float, ...]

    def __call__(self, values: Values) -> Numbers:
        offsets = [value_of(factor, values) - centre for factor, centre in self.aims]
        sd = value_of(self.sd, values)
        total: Numbers = 0.0
        for row, rest in zip(self.triangle, self.rest, strict=True):
            distance = sum((entry * offset for entry, offset in zip(row, offsets, strict=True)), -rest)
            total = total - 0.5 * (distance / sd) ** 2
        return total

    @property
    def aims(self) -> Sequence[Aim]:
        return list(zip(self.factors, self.centre, strict=True))


@dataclass(frozen=True)
class Span(Term):
    """`count` uniform observations, from `least` to `most`. `step` is 1 among whole numbers, and else 0."""

    low: Expression
    high: Expression
    count: float
    least: float
    most: float
    step: float

    def __call__(self, values: Values) -> Numbers:
        low, high = value_of(self.low, values), value_of(self.high, values)
        width = high - low + self.step
        possible = (low <= self.least) & (high >= self.most) & (width > 0)
        if self.step:
            possible = possible & (np.floor(low) == low) & (np.floor(high) == high)
        return np.where(possible, -self.count * np.log(width), np.nan)
