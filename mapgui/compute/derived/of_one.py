"""A formula of one continuous unknown, or of one of two."""

from contextlib import suppress
from functools import lru_cache

import numpy as np

from mapgui.compute.derived.cuts import TooWavyError
from mapgui.compute.derived.quantity import (
    IGNORED_MASS,
    WAVY,
    DerivedQuantity,
    carried,
    undefined_where,
    values_of,
)
from mapgui.compute.derived.sampled import RESOLUTION
from mapgui.compute.derived.stretched import Relabelled, Stretched
from mapgui.compute.derived.transformed import Transformed
from mapgui.compute.discrete import AtomDistribution
from mapgui.compute.distribution import Curve, Distribution, Maximum
from mapgui.compute.solution import Quantity
from mapgui.lazy import cached_property
from mapgui.model.document import Derived
from mapgui.model.numbers import show

# With less than this beyond the floats, the median and the usual intervals are still within them.
_MOST_OVERFLOW = 0.02
_ACROSS = np.array([1e-6, 0.5, 0.7, 1 - 1e-6])

# A change of prior leaves the likelihood as it is.
_relabelled = lru_cache(maxsize=16)(Relabelled)


class OfOne(DerivedQuantity):
    def __init__(self, derived: Derived, field: str, unknown: Quantity, *, draft: bool) -> None:
        super().__init__(derived, field)
        self._unknown, self._draft = unknown, draft

    @cached_property
    def prior(self) -> Curve | None:
        base, name = self._unknown.prior, self._unknown.name
        with suppress(TooWavyError):
            if isinstance(base, Distribution):
                prior = Transformed(base, self._expression, name, draft=self._draft)
                lost = sum(mass for mass, _ in prior.undefined)
                return prior if lost <= IGNORED_MASS and prior.overflowing <= _MOST_OVERFLOW else None
            if base and (curve := Stretched(base, self._expression, name, draft=self._draft)).has_density:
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
            posterior = Transformed(base, self._expression, name, draft=self._draft)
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
        return carried(ml.kind, values_of(self._expression, {self._unknown.name: points}).tolist())
