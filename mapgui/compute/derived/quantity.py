"""A derived quantity: its prior, likelihood, posterior and ML, whatever kind of model it belongs to."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.derived.careful import carefully
from mapgui.compute.derived.cuts import TooWavyError
from mapgui.compute.derived.of_discrete import Endless, Thinned, likeliest
from mapgui.compute.derived.sampled import RESOLUTION
from mapgui.compute.derived.stretched import Relabelled, Stretched
from mapgui.compute.derived.transformed import Transformed
from mapgui.compute.discrete import AtomCurve, AtomDistribution, DiscreteSolution
from mapgui.compute.discrete.sketch import Sketch
from mapgui.compute.distribution import Curve, Distribution, Interval, Maximum, MaximumKind
from mapgui.compute.solution import Quantity, Solution, Values
from mapgui.lazy import cached_property
from mapgui.model.document import Derived
from mapgui.model.errors import ModelError
from mapgui.model.expression import Expression
from mapgui.model.numbers import show
from mapgui.model.parsing import parse

if TYPE_CHECKING:
    from mapgui.compute.derived.of_two import OfTwo

# A normal posterior far above 0 still has a little mass below it, which need not rule out its logarithm.
IGNORED_MASS = 1e-9
# With less than this beyond the floats, the median and the usual intervals are still within them.
_MOST_OVERFLOW = 0.02
_NOTABLE_ERROR = 4e-4
_ACROSS = np.array([1e-6, 0.5, 0.7, 1 - 1e-6])
WAVY = "changes direction too often to be followed across the posterior"


def derived_quantity(
    derived: Derived, field: str, solution: Solution, before: Callable[[], Solution]
) -> Quantity:
    """`before` solves the document without its data. Asking for the posterior may raise ModelError."""
    expression = parse(derived.expression)
    if isinstance(solution, DiscreteSolution):
        return _OfDiscrete(derived, field, solution)
    used = unknowns_in(expression, solution)
    if len(used) == 1:
        return _OfOne(derived, field, solution.quantities[used[0]])
    return _OfBoth(derived, field, solution, before)


def unknowns_in(expression: Expression, solution: Solution) -> list[str]:
    """An expression that names none is taken to be of the first."""
    return [name for name in solution.quantities if name in expression.names] or list(solution.quantities)[:1]


def undefined_where(name: str, span: Interval, mass: float) -> str:
    place = f"at {name} = {show(span[0], 6)}"
    if span[0] < span[1]:
        place = f"for {name} from {show(span[0], 6)} to {show(span[1], 6)}"
    return f"is undefined or infinite {place}, which has posterior probability {show(mass, 3)}"


def rough_cautions(subject: str, error: float) -> tuple[str, ...]:
    if error < _NOTABLE_ERROR:
        return ()
    return (
        f"{subject} is hard to follow: about {show(100 * error, 1)}% of its probability may be misplaced.",
    )


class _Derived(Quantity):
    def __init__(self, derived: Derived, field: str) -> None:
        self.name, self._source, self._field = derived.name, derived.expression, field
        self._expression = parse(derived.expression)

    def _refusal(self, reason: str) -> ModelError:
        return ModelError(f"Derived '{self.name}' = {self._source} {reason}.", self._field)


def _values(expression: Expression, scope: Values) -> Floats:
    return np.broadcast_to(carefully(expression, scope) + 0.0, np.broadcast(*scope.values()).shape)


def _carried(kind: MaximumKind, values: list[float]) -> Maximum:
    """The unknown's ML on the new scale, given the values there."""
    found = sorted({value for value in values if math.isfinite(value)})
    if not found:
        return Maximum("none", None)
    if len(found) > 1:
        return Maximum("tied", found[0], tuple(found))
    return Maximum("interior" if kind in ("tied", "plateau") else kind, found[0])


# A change of prior leaves the likelihood as it is.
_relabelled = lru_cache(maxsize=16)(Relabelled)


@lru_cache(maxsize=2)
def _relabelled_whole(base: AtomCurve, expression: Expression, name: str) -> AtomCurve | None:
    return likeliest(base, _values(expression, {name: base.at}))


class _OfOne(_Derived):
    def __init__(self, derived: Derived, field: str, unknown: Quantity) -> None:
        super().__init__(derived, field)
        self._unknown = unknown

    @cached_property
    def prior(self) -> Curve | None:
        base, name = self._unknown.prior, self._unknown.name
        with suppress(TooWavyError):
            if isinstance(base, Distribution):
                prior = Transformed(base, self._expression, name)
                lost = sum(mass for mass, _ in prior.undefined)
                return prior if lost <= IGNORED_MASS and prior.overflowing <= _MOST_OVERFLOW else None
            if base and (curve := Stretched(base, self._expression, name)).has_density:
                return curve
        return None

    @cached_property
    def likelihood(self) -> Curve | None:
        base = self._unknown.likelihood
        with suppress(TooWavyError):
            if base and (curve := _relabelled(base, self._expression, self._unknown.name)).has_density:
                return curve
        return None

    @cached_property
    def posterior(self) -> Distribution | None:
        base, name = self._unknown.posterior, self._unknown.name
        if base is None:
            return None
        try:
            posterior = Transformed(base, self._expression, name)
        except TooWavyError:
            raise self._refusal(WAVY) from None
        mass, span = max(posterior.undefined, default=(0.0, (0.0, 0.0)))
        if mass > IGNORED_MASS:
            raise self._refusal(undefined_where(name, span, mass))
        if (mass := posterior.overflowing) > _MOST_OVERFLOW:
            raise self._refusal(
                f"is too large to hold (past 1e308) with posterior probability {show(mass, 3)}"
            )
        values = posterior.branches.function(base.quantile(_ACROSS))
        if np.allclose(values, values[1], RESOLUTION / 2, 0) and values[1] and not len(posterior.atoms.at):
            # Its whole spread is lost in rounding, as for exp(x) where x is 1e-19.
            return AtomDistribution(values[1:2], np.zeros(1))
        return posterior

    @cached_property
    def ml(self) -> Maximum | None:
        ml = self._unknown.ml
        if ml is None or ml.kind == "none":
            return ml
        if ml.range and self.likelihood:
            return self.likelihood.maximum
        points = np.array(ml.ties or ml.range or [ml.value])
        return _carried(ml.kind, _values(self._expression, {self._unknown.name: points}).tolist())


class _OfDiscrete(_Derived):
    def __init__(self, derived: Derived, field: str, solution: DiscreteSolution) -> None:
        super().__init__(derived, field)
        self._solution = solution

    @cached_property
    def _all_values(self) -> Floats:
        candidates = self._solution.candidates
        return _values(self._expression, candidates.values)[candidates.ascending]

    def _moved(self, base: AtomCurve) -> AtomCurve:
        """Raises ModelError."""
        candidates, curve = self._solution.candidates, base.lumped if isinstance(base, Sketch) else base
        values = self._all_values if curve is base else _values(self._expression, {candidates.name: curve.at})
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
        return base and likeliest(base, self._all_values)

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
            return _carried("atom", self._all_values[base.heights > 1 - 1e-9].tolist())
        points = np.array(ml.ties or [ml.value])
        return _carried("atom", _values(self._expression, {candidates.name: points}).tolist())


class _OfBoth(_Derived):
    likelihood = None

    def __init__(
        self, derived: Derived, field: str, solution: Solution, before: Callable[[], Solution]
    ) -> None:
        super().__init__(derived, field)
        self._solution, self._before = solution, before

    def _distribution(self, solution: Solution) -> "OfTwo | None":
        from mapgui.compute.derived.of_two import OfTwo
        from mapgui.compute.joint import JointSolution

        assert isinstance(solution, JointSolution)
        if solution.problem:
            return None
        try:
            found = OfTwo(solution, self._expression)
        except TooWavyError:
            raise self._refusal(WAVY) from None
        if found.undefined_mass > IGNORED_MASS:
            raise self._refusal(
                f"is undefined or infinite with posterior probability {show(found.undefined_mass, 3)}"
            )
        return found

    @cached_property
    def prior(self) -> Curve | None:
        with suppress(ModelError):
            return self._distribution(self._before())
        return None

    @cached_property
    def posterior(self) -> "OfTwo | None":
        return self._distribution(self._solution)

    @property
    def cautions(self) -> tuple[str, ...]:
        return rough_cautions(f"'{self.name}'", self.posterior.error if self.posterior else 0.0)

    @cached_property
    def ml(self) -> Maximum | None:
        peaks = {name: each.ml for name, each in self._solution.quantities.items() if each.ml}
        if not peaks:
            return None
        if any(peak.value is None or peak.range for peak in peaks.values()):
            return Maximum("none", None)
        values = _values(
            self._expression, {name: np.array(peak.ties or [peak.value]) for name, peak in peaks.items()}
        )
        return _carried(next(iter(peaks.values())).kind, values.tolist())
