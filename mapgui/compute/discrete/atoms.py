"""Curves and distributions that are all atoms, built from positions and log weights."""

import math
from collections.abc import Callable, Sequence
from typing import Self

import numpy as np

from mapgui.arrays import Floats, Indices, Numbers
from mapgui.compute.discrete.heaviest import (
    BLOCK,
    REACHING,
    by_blocks,
    heaviest_hypothesis,
    heaviest_set,
    heaviest_value,
    runs,
)
from mapgui.compute.distribution import Atoms, Curve, Distribution, Interval, Maximum, Peak
from mapgui.lazy import cached_property

_UNDERFLOW = 708.0
_FEW_LEVELS = 16


class AtomCurve(Curve):
    """Heights at ascending positions, not all of them 0. Only labelled atoms may share a position."""

    def __init__(self, at: Floats, log_heights: Floats, labels: Sequence[str] = ()) -> None:
        self.at, self._log_heights, self.labels = at, log_heights, labels

    @cached_property
    def log_heights(self) -> Floats:
        return self._log_heights

    @cached_property
    def _block_tops(self) -> Floats:
        return by_blocks(np.maximum, self.log_heights)

    @cached_property
    def log_top(self) -> float:
        return float(self._block_tops.max())

    @classmethod
    def merging(cls, at: Floats, log_heights: Floats) -> Self:
        """From positions in any order; the heights of those that coincide are added."""
        order = np.argsort(at, kind="stable")
        at, log_heights = at[order], log_heights[order]
        starts = np.flatnonzero(np.append(True, at[1:] != at[:-1]))
        return cls(at[starts], np.logaddexp.reduceat(log_heights, starts))

    def _above(self, log_height: float) -> slice:
        highs = np.flatnonzero(self._block_tops > log_height) * BLOCK
        first, last = (
            np.flatnonzero(self.log_heights[start : start + BLOCK] > log_height) for start in highs[[0, -1]]
        )
        return slice(int(highs[0] + first[0]), int(highs[-1] + last[-1]) + 1)

    @cached_property
    def live(self) -> slice:
        """Outside it, heights underflow beside the highest. Most of a million values usually lie there."""
        return self._above(min(self.log_top - _UNDERFLOW, math.nextafter(self.log_top, -math.inf)))

    @property
    def heights(self) -> Floats:
        """A new array, scaled so that the highest is 1."""
        heights = np.zeros(len(self.at))
        live = heights[self.live]
        np.exp(np.subtract(self.log_heights[self.live], self.log_top, out=live), out=live)
        return heights

    @cached_property
    def atoms(self) -> Atoms:
        return Atoms(self.at, self.heights)

    def log_heights_of(self, rows: Indices) -> Floats:
        return self.log_heights[rows]

    def atoms_to_draw(self, shown: Interval) -> Atoms:
        """At least those that a plot of this stretch can tell apart."""
        return self.atoms

    @property
    def has_density(self) -> bool:
        return False

    @cached_property
    def support(self) -> Interval:
        possible = self.at[self._above(-math.inf)]
        return float(possible[0]), float(possible[-1])

    @property
    def landmarks(self) -> Floats:
        return np.empty(0)

    @cached_property
    def maximum(self) -> Maximum:
        if self.labels:
            return heaviest_hypothesis(self.at, self.log_heights, self.labels)
        return heaviest_value(self.at[self.live], self.log_heights[self.live])

    def log_density(self, x: Floats) -> Floats:
        return np.full(np.shape(x), -np.inf)


class AtomDistribution(AtomCurve, Distribution):
    """The log weights need not be normalised, and may lie far below the log of the smallest float."""

    @cached_property
    def atoms(self) -> Atoms:
        probability = self.heights
        probability[self.live] *= 1 / probability[self.live].sum()
        return Atoms(self.at, probability)

    @property
    def _live_probability(self) -> Floats:
        return self.atoms.probability[self.live]

    @cached_property
    def log_total(self) -> float:
        """The log of the sum of the weights as they were given."""
        return self.log_top - math.log(self._live_probability.max())

    @property
    def heaviest(self) -> float:
        return float(self._live_probability.max())

    @property
    def peaks(self) -> tuple[Peak, ...]:
        return ()

    @cached_property
    def mean(self) -> float | None:
        return self._average(self.at[self.live])

    @cached_property
    def sd(self) -> float | None:
        offsets = self.at[self.live] - (self.mean or 0.0)
        # In these units, squares neither overflow nor vanish.
        unit = float(max(offsets.max(), -offsets.min())) or 1.0
        offsets /= unit
        return unit * math.sqrt(self._average(np.square(offsets, out=offsets)))

    def _average(self, values: Floats) -> float:
        return float(np.einsum("i,i", values, self._live_probability))

    @cached_property
    def _cumulative(self) -> Floats:
        cumulative = self._live_probability.cumsum()
        cumulative /= cumulative[-1]
        return cumulative

    @cached_property
    def _before_blocks(self) -> Floats:
        return np.append(0.0, by_blocks(np.add, self._live_probability)[:-1].cumsum())

    def cdf(self, x: Numbers) -> Floats:
        count = self.at[self.live].searchsorted(x, "right")
        return np.where(count > 0, self._cumulative[count - 1], 0.0)

    def quantile(self, level: Numbers) -> Floats:
        at, needed = self.at[self.live], np.multiply(level, REACHING)
        if needed.size > _FEW_LEVELS:
            return np.asarray(at[self._cumulative.searchsorted(needed)])
        return np.asarray(at[[self._reaching(each) for each in needed.flat]].reshape(needed.shape))

    def _reaching(self, level: float) -> int:
        """Adding up one block is quicker than adding up a million atoms, and rounds less."""
        block = max(int(self._before_blocks.searchsorted(level)) - 1, 0)
        within = self._live_probability[block * BLOCK : (block + 1) * BLOCK].cumsum()
        return block * BLOCK + int(within[:-1].searchsorted(level - self._before_blocks[block]))

    def highest_density(self, level: float) -> tuple[Interval, ...]:
        """Neighbouring values make one interval; each hypothesis makes its own."""
        at, chosen = self.at[self.live], heaviest_set(self._live_probability, level)
        if self.labels:
            return tuple((value, value) for value in np.unique(at[chosen]).tolist())
        firsts, lasts = runs(chosen)
        return tuple(zip(at[firsts].tolist(), at[lasts].tolist(), strict=True))

    def nodes(self, breaks: Sequence[float] = ()) -> tuple[Floats, Floats]:
        at, probability = self.at[self.live], self._live_probability
        return (at, probability) if probability.all() else (at[probability > 0], probability[probability > 0])

    def expect(self, function: Callable[[Floats], Floats], breaks: Sequence[float] = ()) -> float:
        at, probability = self.nodes()
        with np.errstate(all="ignore"):
            return float(np.sum(function(at) * probability))
