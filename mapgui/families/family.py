"""What a family of distributions declares, and everything that follows from the declaration."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from math import inf, log10, nan
from typing import TypeVar

import numpy as np

from mapgui.arrays import Flags, Floats, Numbers
from mapgui.families.domain import REAL, Domain, in_full
from mapgui.families.tails import Tails, log_one_minus_exp
from mapgui.lazy import cached_property

T = TypeVar("T")
Size = int | tuple[int, ...]
Pair = tuple[Numbers, Numbers]

# Two tails that agree this closely have lost too many digits to be subtracted.
_CANCELLING = 1e-5


@dataclass(frozen=True)
class Argument:
    name: str
    symbol: str
    domain: Domain
    typical: float
    default: float | None = None


@dataclass(frozen=True)
class Order:
    """One argument must not exceed another or, if `strict`, must stay below it."""

    smaller: str
    larger: str
    strict: bool = False

    def broken(self, args: Mapping[str, Numbers]) -> Flags:
        smaller, larger = args[self.smaller], args[self.larger]
        return np.asarray(smaller >= larger if self.strict else smaller > larger)

    def complaint(self, args: Mapping[str, float]) -> str:
        rule = "below" if self.strict else "at most"
        limit, value = in_full(args[self.larger]), in_full(args[self.smaller])
        return f"must be {rule} {self.larger} ({limit}); it is {value}"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Family:
    """Every method takes the arguments in their declared order, and broadcasts them.

    Callers hold `np.errstate(all="ignore")`, and all but `valid` and `fault` assume valid arguments.
    """

    name: str
    title: str
    arguments: tuple[Argument, ...]
    orders: tuple[Order, ...] = ()
    # What can be observed under some arguments or other.
    outcomes: Domain = REAL
    # The ends of the support, where they depend on the arguments. NaN stands for an argument not yet known.
    ends: Callable[..., Pair] | None = None
    kinks: Callable[..., tuple[Numbers, ...]] = lambda *_: ()
    # The log density, and the logs of P(X <= x) and P(X > x). They need hold only within the support.
    density: Callable[..., Numbers]
    tails: Callable[..., Tails]
    # Without `inverse`, quantiles are searched for among the integers. Without `draw`, they give the samples.
    inverse: Callable[..., Numbers] | None = None
    draw: Callable[..., object] | None = None
    # Mean and sd, NaN where absent.
    moments: Callable[..., Pair]

    def __repr__(self) -> str:
        return f"<Family {self.name}>"

    @property
    def discrete(self) -> bool:
        return self.outcomes.whole

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(argument.name for argument in self.arguments)

    def ordered(self, args: Mapping[str, T]) -> tuple[T | float, ...]:
        """The arguments by position, with defaults filled in."""
        return tuple(
            args[each.name] if each.default is None else args.get(each.name, each.default)
            for each in self.arguments
        )

    def named(self, *args: T) -> dict[str, T]:
        return dict(zip(self.names, args, strict=True))

    def describe(self, *args: float) -> str:
        """Such as "Beta(12, 8)". An argument at its default is left out."""
        with np.errstate(all="ignore"):
            sd = float(self.moments(*args)[1])
        shown = [
            _briefly(value, sd if argument.domain is REAL else inf)
            for argument, value in zip(self.arguments, args, strict=True)
            if value != argument.default
        ]
        return f"{self.title}({', '.join(shown)})"

    def valid(self, *args: Numbers) -> Flags:
        tests = [argument.domain.holds(value) for argument, value in zip(self.arguments, args, strict=True)]
        tests += [~order.broken(self.named(*args)) for order in self.orders]
        return reduce(np.logical_and, tests)

    def fault(self, *args: float | None) -> tuple[str, str] | None:
        """The first invalid argument's name, and the rest of a sentence about it. None is not yet known."""
        for argument, value in zip(self.arguments, args, strict=True):
            if value is not None and not argument.domain.holds(value):
                return argument.name, argument.domain.complaint(value)
        for order in self.orders:
            known = self.named(*(nan if value is None else value for value in args))
            if order.broken(known):
                return order.smaller, order.complaint(known)
        return None

    def support(self, *args: Numbers) -> Pair:
        return self.ends(*args) if self.ends else (self.outcomes.lower, self.outcomes.upper)

    def log_density(self, x: Numbers, *args: Numbers) -> Floats:
        """-inf outside the support, +inf at a pole, and never NaN."""
        x = np.asarray(x, dtype=float)
        # A formula meets inf - inf only where the density vanishes.
        height: Floats = np.fmax(self.density(x, *args), -inf)
        if self.outcomes is REAL and not self.ends:
            return height
        low, high = self.support(*args)
        inside = (x >= low) & (x <= high)
        return np.where(inside & (np.floor(x) == x) if self.discrete else inside, height, -inf)

    def log_tails(self, x: Numbers, *args: Numbers) -> tuple[Floats, Floats]:
        """The logs of P(X <= x) and P(X > x)."""
        x = np.floor(x) if self.discrete else np.asarray(x, dtype=float)
        low, high = self.support(*args)
        before, after = x < low if self.discrete else x <= low, x >= high
        below, above = self.tails(np.where(before | after, np.nan, x), *args)
        return (
            np.where(before, -inf, np.where(after, 0.0, below)),
            np.where(before, 0.0, np.where(after, -inf, above)),
        )

    def log_cdf(self, x: Numbers, *args: Numbers) -> Floats:
        return self.log_tails(x, *args)[0]

    def log_sf(self, x: Numbers, *args: Numbers) -> Floats:
        return self.log_tails(x, *args)[1]

    def log_between(self, low: Numbers, high: Numbers, *args: Numbers) -> Floats:
        """The log of P(low <= X <= high)."""
        below_low, above_low = self.log_tails(np.ceil(low) - 1 if self.discrete else low, *args)
        below_high, above_high = self.log_tails(high, *args)
        # Subtract within the smaller tail, which holds the digits.
        outer = np.minimum(below_high, above_low)
        gap = np.where(below_high < above_low, below_low, above_high) - outer
        mass: Floats = np.fmax(outer + log_one_minus_exp(gap), -inf)
        narrow = gap > -_CANCELLING
        if self.discrete or not narrow.any():
            return mass
        width = np.subtract(high, low)
        first, second = (self.log_density(low + width * (0.5 + s / 12**0.5), *args) for s in (-1, 1))
        by_gauss = np.log(width / 2) + np.logaddexp(first, second)
        level = (abs(first - second) < _CANCELLING) & (
            abs(self.log_density(low, *args) - first) < _CANCELLING
        )
        return np.where(narrow & level & (width > 0), by_gauss, mass)

    def quantile(self, level: Numbers, *args: Numbers) -> Floats:
        """The smallest values whose CDF reaches the levels."""
        level = np.asarray(level, dtype=float)
        return np.asarray(self.inverse(level, *args)) if self.inverse else self._search(level, *args)

    def sample(self, rng: np.random.Generator, size: Size, *args: Numbers) -> Floats:
        if self.draw:
            return np.asarray(self.draw(rng, size, *args), dtype=float)
        return self.quantile(rng.random(size), *args)

    def _search(self, level: Floats, *args: Numbers) -> Floats:
        first, last = self.support(*args)
        mean, sd = self.moments(*args)
        # Cantelli's inequality brackets any quantile.
        short = np.fmax(np.floor(mean - sd * np.sqrt((1 - level) / level)), first) - 1
        enough = np.fmin(np.ceil(mean + sd * np.sqrt(level / (1 - level))), last)
        # A CDF that equals the level must reach it, however it was rounded.
        target = np.log(level) * (1 + 1e-14)
        while True:
            middle = np.floor((short + enough) / 2)
            undecided = (short < middle) & (middle < enough)
            if not undecided.any():
                return np.asarray(enough)
            reached = self.log_cdf(middle, *args) >= target
            short = np.where(undecided & ~reached, middle, short)
            enough = np.where(undecided & reached, middle, enough)


def _briefly(value: float, sd: float) -> str:
    """Whole numbers in full; otherwise five digits, or as many as place a location within its sd."""
    if value == round(value) and abs(value) < 1e15:
        return str(round(value))
    digits = int(log10(abs(value) / sd)) + 4 if 0 < sd < abs(value) else 0
    return f"{value:.{min(max(digits, 5), 15)}g}"
