"""A formula of a listed or whole unknown: the atoms keep their probabilities, and move to its values."""

import math

import numpy as np
from scipy import special

from mapgui.arrays import Floats
from mapgui.compute.discrete import AtomCurve, AtomDistribution
from mapgui.compute.discrete.heaviest import runs
from mapgui.compute.discrete.sketch import spans_of
from mapgui.compute.distribution import Atoms, Interval, Maximum
from mapgui.lazy import cached_property

_MOST_LEFT_OUT = math.log(1e-6)


def likeliest(base: AtomCurve, values: Floats) -> AtomCurve | None:
    """A value is as likely as the best way to reach it."""
    finite = np.isfinite(values)
    at, place = np.unique(values[finite], return_inverse=True)
    heights = np.full(len(at), -np.inf)
    np.maximum.at(heights, place, base.log_heights[finite])
    return type(base)(at, heights) if (heights > -np.inf).any() else None


class Endless(AtomDistribution):
    """A formula that outgrows the fall in probability, as 2^n may, has moments that no cut sum can give."""

    _moments = 2

    @classmethod
    def of(cls, values: Floats, log_heights: Floats, cut: tuple[bool, bool]) -> "Endless":
        """`cut` tells whether the sum was cut short before the first term, and after the last."""
        found = cls.merging(values, log_heights)
        with np.errstate(all="ignore"):
            sizes = np.log(np.abs(values))
            found._moments = sum(_has_settled(log_heights + order * sizes, cut) for order in (1, 2))
        return found

    @cached_property
    def mean(self) -> float | None:
        return super().mean if self._moments else None

    @cached_property
    def sd(self) -> float | None:
        if self.mean is None or self._moments < 2:
            return None
        with np.errstate(divide="ignore"):
            terms = self.log_heights + 2 * np.log(np.abs(self.at - self.mean))
        return math.exp((special.logsumexp(terms) - self.log_total) / 2)


def _has_settled(log_terms: Floats, cut: tuple[bool, bool]) -> bool:
    """Whether as many terms again, all like the last on each side, would hardly change the sum."""
    last = log_terms[[0, -1]].max(initial=-np.inf, where=cut) + math.log(len(log_terms))
    return bool(last <= special.logsumexp(log_terms) + _MOST_LEFT_OUT)


class Thinned(AtomDistribution):
    """For the frames of a drag. Each atom holds the probability of all the whole numbers that it stands for."""

    # The height of each value's own bar.
    _bars: AtomCurve

    @classmethod
    def of(cls, whole: Floats, values: Floats, log_lumps: Floats) -> "Thinned":
        found = cls.merging(values, log_lumps)
        level = np.append(values[1:] == values[:-1], False) | np.append(False, values[1:] == values[:-1])
        found._bars = AtomCurve.merging(values, log_lumps - np.where(level, 0, np.log(spans_of(whole))))
        return found

    @cached_property
    def maximum(self) -> Maximum:
        return self._bars.maximum

    @property
    def heaviest(self) -> float:
        return math.exp(self._bars.log_top - self.log_total)

    def atoms_to_draw(self, shown: Interval) -> Atoms:
        return Atoms(self.at, np.exp(self._bars.log_heights - self.log_total))

    def highest_density(self, level: float) -> tuple[Interval, ...]:
        order = np.argsort(-self._bars.log_heights, kind="stable")
        last = order[self.atoms.probability[order].cumsum()[:-1].searchsorted(level)]
        firsts, lasts = runs(self._bars.log_heights >= self._bars.log_heights[last])
        return tuple(zip(self.at[firsts].tolist(), self.at[lasts].tolist(), strict=True))
