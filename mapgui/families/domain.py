"""The values that an argument or an observation may take."""

from dataclasses import dataclass
from math import inf

import numpy as np

from mapgui.arrays import Flags, Numbers


@dataclass(frozen=True)
class Domain:
    """Finite numbers from `lower` to `upper`. `rule` completes "must be …"."""

    rule: str
    lower: float = -inf
    upper: float = inf
    whole: bool = False
    includes_lower: bool = False

    def holds(self, values: Numbers) -> Flags:
        inside = (values >= self.lower if self.includes_lower else values > self.lower) & (
            values < inf if self.upper == inf else values <= self.upper
        )
        return np.asarray(inside & (np.floor(values) == values) if self.whole else inside)

    def complaint(self, value: float) -> str:
        rule = REAL.rule if self.lower <= value <= self.upper and np.isinf(value) else self.rule
        return f"must be {rule}; it is {in_full(value)}"


REAL = Domain("a finite number")
POSITIVE = Domain("above 0", 0)
NON_NEGATIVE = Domain("0 or more", 0, includes_lower=True)
PROBABILITY = Domain("between 0 and 1", 0, 1, includes_lower=True)
POSITIVE_PROBABILITY = Domain("above 0 and at most 1", 0, 1)
INTEGER = Domain("a whole number", whole=True)
COUNT = Domain("a whole number, 0 or more", 0, whole=True, includes_lower=True)
POSITIVE_COUNT = Domain("a whole number, 1 or more", 1, whole=True, includes_lower=True)
BINARY = Domain("0 or 1", 0, 1, whole=True, includes_lower=True)


def in_full(value: float) -> str:
    """A value as a refusal quotes it: unrounded, since 3.0000000000000004 is refused for its last digit."""
    return "undefined" if np.isnan(value) else repr(float(value)).removesuffix(".0")
