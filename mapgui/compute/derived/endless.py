"""A formula of a whole number that has no limit, whose sums stop where the probability has run out."""

import math

import numpy as np
from scipy import special

from mapgui.arrays import Floats
from mapgui.compute.discrete import AtomDistribution
from mapgui.lazy import cached_property

# A sum is only ever cut off at a value less probable than this.
_FAINT = math.log(1e-12)
_MOST_LEFT_OUT = math.log(1e-6)


class Endless(AtomDistribution):
    """A formula that outgrows the fall in probability, as 2^n may, has moments that no such sum can give."""

    _moments = 2

    @classmethod
    def of(cls, whole: Floats, values: Floats, log_heights: Floats) -> "Endless":
        """`whole` ascends, and has these values and log heights."""
        found, logs = cls.merging(values, log_heights), log_heights - log_heights.max()
        # The limits that users set on a count are 0 and 1.
        cut = [side for side in (0, -1) if -math.inf < logs[side] < _FAINT and abs(whole[side]) > 1]
        with np.errstate(all="ignore"):
            sizes = np.log(np.abs(values))
            found._moments = sum(_has_settled(logs + order * sizes, cut) for order in (1, 2))
        return found

    @cached_property
    def mean(self) -> float | None:  # type: ignore[override]
        return super().mean if self._moments else None

    @cached_property
    def sd(self) -> float | None:  # type: ignore[override]
        if self.mean is None or self._moments < 2:
            return None
        with np.errstate(divide="ignore"):
            terms = self.log_heights + 2 * np.log(np.abs(self.at - self.mean))
        return math.exp((special.logsumexp(terms) - self.log_total) / 2)


def _has_settled(log_terms: Floats, sides: list[int]) -> bool:
    """Whether as many terms again, all like the last on each side, would hardly change the sum."""
    last = log_terms[sides].max(initial=-np.inf) + math.log(len(log_terms))
    return bool(last <= special.logsumexp(log_terms) + _MOST_LEFT_OUT)
