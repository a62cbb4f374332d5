"""A formula of a listed or whole unknown: the atoms keep their probabilities, and move to its values."""

import math
from contextlib import suppress
from functools import lru_cache

import numpy as np
from scipy import special

from mapgui.arrays import Floats
from mapgui.compute.derived.quantity import IGNORED_MASS, DerivedQuantity, carried, undefined_where, values_of
from mapgui.compute.discrete import AtomCurve, AtomDistribution, DiscreteSolution
from mapgui.compute.discrete.heaviest import runs
from mapgui.compute.discrete.sketch import Sketch, spans_of
from mapgui.compute.distribution import Atoms, Curve, Distribution, Interval, Maximum
from mapgui.lazy import cached_property
from mapgui.model.document import Derived
from mapgui.model.errors import ModelError
from mapgui.model.expression import Expression

_MOST_LEFT_OUT = math.log(1e-6)


class OfDiscrete(DerivedQuantity):
    def __init__(self, derived: Derived, field: str, solution: DiscreteSolution) -> None:
        super().__init__(derived, field)
        self._solution = solution

    @cached_property
    def _all_values(self) -> Floats:
        candidates = self._solution.candidates
        return values_of(self._expression, candidates.values)[candidates.ascending]

    def _moved(self, base: AtomCurve) -> AtomCurve:
        """Raises ModelError."""
        candidates, curve = self._solution.candidates, base.lumped if isinstance(base, Sketch) else base
        values = (
            self._all_values if curve is base else values_of(self._expression, {candidates.name: curve.at})
        )
        finite = np.isfinite(values)
        if not finite.all() and (lost := np.where(finite, 0.0, curve.atoms.probability)).sum() > IGNORED_MASS:
            at = float(curve.at[lost.argmax()])
            raise self._refusal(undefined_where(candidates.name, (at, at), float(lost.max())))
        values, log_heights = values[finite], curve.log_heights[finite]
        if isinstance(base, Sketch):
            return Thinned.of(curve.at[finite], values, log_heights)
        if isinstance(base, Distribution) and any(candidates.cut):
            return Endless.of(values, log_heights, candidates.cut)
        return type(base).merging(values, log_heights)

    @cached_property
    def prior(self) -> Curve | None:
        with suppress(ModelError):
            return self._solution.prior and self._moved(self._solution.prior)
        return None

    @cached_property
    def likelihood(self) -> Curve | None:
        base, candidates = self._solution.likelihood, self._solution.candidates
        if base and not candidates.labels:
            return _relabelled_whole(base, self._expression, candidates.name)
        return base and _likeliest(base, self._all_values)

    @cached_property
    def posterior(self) -> Distribution | None:
        moved = self._solution.posterior and self._moved(self._solution.posterior)
        return moved if isinstance(moved, Distribution) else None

    @cached_property
    def ml(self) -> Maximum | None:
        ml, base, candidates = self._solution.ml, self._solution.likelihood, self._solution.candidates
        if ml is None or ml.value is None:
            return ml and Maximum("none", None)
        if base and (candidates.labels or ml.range):
            return carried("atom", self._all_values[base.heights > 1 - 1e-9].tolist())
        points = np.array(ml.ties or [ml.value])
        return carried("atom", values_of(self._expression, {candidates.name: points}).tolist())


# A change of prior leaves the likelihood as it is.
@lru_cache(maxsize=2)
def _relabelled_whole(base: AtomCurve, expression: Expression, name: str) -> AtomCurve | None:
    return _likeliest(base, values_of(expression, {name: base.at}))


def _likeliest(base: AtomCurve, values: Floats) -> AtomCurve | None:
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
    """For the frames of a drag. Each atom weighs as much as all the whole numbers that it stands for."""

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
