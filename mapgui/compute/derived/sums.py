"""Arithmetic that keeps what a float would lose: logistic(1000) is 1 - e^-1000, and not 1.

A number is a short sum of terms of very different sizes, each a float times a power of e.
Callers hold `np.errstate(all="ignore")`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from mapgui.arrays import Flags, Floats, Numbers
from mapgui.progress import checkpoint

# A term this much smaller than another is kept apart from it.
APART = 1e-5
LARGEST = 1e300
_TERMS = 3
_ROUNDING = 1e-14


@dataclass(frozen=True)
class Sum:
    """A row for each term, the largest first, and a column for each point."""

    factors: Floats
    powers: Floats

    @classmethod
    def of(cls, factors: Numbers, powers: Numbers = 0.0) -> "Sum":
        return cls(*np.atleast_2d(*np.broadcast_arrays(factors, powers)))

    def __getitem__(self, terms: slice) -> "Sum":
        return Sum(self.factors[terms], self.powers[terms])

    @property
    def sign(self) -> Floats:
        return np.asarray(np.sign(self.factors[0]))

    @property
    def is_short(self) -> Flags:
        return np.asarray((self.factors[1:] == 0).all(axis=0))

    @property
    def is_beyond_floats(self) -> Flags:
        """Whether it has a term that a float could not show beside the first."""
        sizes = self.powers + np.log(np.abs(self.factors))
        faint = (sizes < sizes[0] + np.log(_ROUNDING)) & (self.factors != 0)
        return np.asarray(faint.any(axis=0) | (np.abs(self.powers[0]) >= LARGEST))

    @property
    def rounded(self) -> Floats:
        half = np.exp(self.powers / 2)
        terms = np.where(self.factors == 0, 0.0, self.factors * half * half)
        return np.asarray(np.where(np.isfinite(terms[0]), terms.sum(axis=0), terms[0]))

    def __neg__(self) -> "Sum":
        return Sum(-self.factors, self.powers)

    def __add__(self, other: "Sum") -> "Sum":
        return _gathered(np.vstack([self.factors, other.factors]), np.vstack([self.powers, other.powers]))

    def __sub__(self, other: "Sum") -> "Sum":
        return self + -other

    def __mul__(self, other: "Sum") -> "Sum":
        first, second = self.factors[:, None], other.factors
        factors, powers = first * second, self.powers[:, None] + other.powers
        # Powers that cancel leave no rounding behind, and nothing known if they were past all measure.
        cancel = np.abs(powers) < _ROUNDING * np.abs(other.powers)
        powers[cancel] = 0.0
        factors[cancel & (np.abs(other.powers) >= LARGEST) & (factors != 0)] = np.nan
        sizes = np.log(np.abs(first)) + np.log(np.abs(second))
        if (vast := np.isfinite(sizes) & (np.abs(sizes) > np.log(LARGEST))).any():
            factors[vast], powers[vast] = (np.sign(first) * np.sign(second))[vast], (powers + sizes)[vast]
        factors, powers = (each.reshape(-1, each.shape[-1]) for each in (factors, powers))
        # An absent term times infinity is still absent.
        factors[1:][np.isnan(factors[1:])] = 0.0
        return _gathered(factors, powers) if min(len(first), len(second)) > 1 else Sum(factors, powers)

    def __truediv__(self, other: "Sum") -> "Sum":
        inverse, rest = other.split()
        return self * (inverse * rest.series(lambda r: 1 / (1 + r), (1, -1, 1)) if rest else inverse)

    def split(self) -> tuple["Sum", "Sum | None"]:
        """One over the first term, and the others as a share of it."""
        inverse = Sum(1 / self.factors[:1], -self.powers[:1])
        if len(self.factors) == 1:
            return inverse, None
        return inverse, chosen(self.is_short, Sum.of(np.zeros_like(self.sign)), self[1:] * inverse)

    def series(self, function: Callable[[Floats], Floats], coefficients: tuple[float, ...]) -> "Sum":
        """The function's value or, very near 0, the start of its power series."""
        values = self.rounded
        small, plain = np.abs(values) < APART, Sum.of(function(values))
        if not small.any():
            return plain
        total = Sum.of(np.full(len(values), float(coefficients[-1])))
        for coefficient in coefficients[-2::-1]:
            total = total * self + Sum.of(np.full(len(values), float(coefficient)))
        return chosen(small, total, plain)

    def exp(self) -> "Sum":
        terms = (self[row : row + 1] for row in range(len(self.factors)))
        return reduce(Sum.__mul__, (term._exp_of_term() for term in terms))

    def _exp_of_term(self) -> "Sum":
        values = self.rounded
        vast = Sum.of(1.0, values.clip(-LARGEST, LARGEST))
        return chosen(np.abs(values) > 200, vast, self.series(np.exp, (1, 1, 1 / 2)))

    def log(self) -> "Sum":
        first, rest = Sum.of(self.powers[0]) + Sum.of(np.log(self.factors[0])), self.split()[1]
        return first + rest.series(np.log1p, (0, 1, -1 / 2, 1 / 3)) if rest else first


def chosen(condition: Flags, first: Sum, second: Sum) -> Sum:
    if condition.all() or not condition.any():
        return first if condition.all() else second
    both = np.zeros((2, 2, max(len(first.factors), len(second.factors)), len(condition)))
    for place, each in zip(both, (first, second), strict=True):
        place[:, : len(each.factors)] = each.factors, each.powers
    factors, powers = np.where(condition, both[0], both[1])
    return Sum(factors, powers)


def _gathered(factors: Floats, powers: Floats) -> Sum:
    """Terms of like size are added up, and the largest few of those that do not cancel are kept."""
    checkpoint()
    points, found = np.arange(factors.shape[1]), []
    for _ in range(_TERMS):
        top = (powers + np.log(np.abs(factors))).argmax(axis=0), points
        power, endless = powers[top], np.isinf(factors[top])
        scaled = np.where((factors == 0) | endless, factors, factors * np.exp(powers - power))
        sizes, largest = np.abs(scaled), np.abs(scaled).max(axis=0)
        smaller = sizes < APART * largest
        # Where the large terms nearly cancel, smaller ones are of a size with what is left.
        left = np.abs(np.where(smaller, 0.0, scaled).sum(axis=0))
        smaller &= (sizes < APART * left) | (left < _ROUNDING * largest)
        total = np.where(smaller, 0.0, scaled).sum(axis=0)
        found.append((np.where(np.abs(total) < _ROUNDING * largest, 0.0, total), power))
        factors = np.where(smaller, factors, 0.0)
        if not factors.any():
            break
    factors, powers = np.array(found).swapaxes(0, 1)
    if not factors[0].all():
        order = np.argsort(factors == 0, axis=0, kind="stable")
        factors, powers = factors[order, points], np.where(factors == 0, 0.0, powers)[order, points]
    return Sum(factors, powers)
