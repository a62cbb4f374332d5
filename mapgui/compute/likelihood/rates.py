"""Rows that enter as counts against exposures: events, waiting times and lifetimes."""

from collections.abc import Callable
from math import inf

import numpy as np

from mapgui.arrays import Numbers
from mapgui.compute.likelihood.sample import Sample
from mapgui.compute.likelihood.terms import (
    Direct,
    Rate,
    Reduction,
    RowSum,
    Values,
    value_of,
)
from mapgui.model.algebra import exponent_of, product

# Columns of a RowSum, named as no expression can be.
_COUNT, _LOG, _EXPECTED = "\0count", "\0log", "\0expected"
# Past this, an exponential goes on as a straight line: still a likelihood of zero, but one with a slope.
_STEEPEST = 400.0

# Where an argument a enters as count · log r - exposure · r, with r = a^power: (count, exposure, power).
RATES: dict[tuple[str, str], Callable[..., tuple[Numbers, Numbers, Numbers]]] = {
    ("poisson", "rate"): lambda x, rate: (x, 1.0, 1),
    ("exponential", "rate"): lambda x, rate, start: (1.0, np.maximum(x - start, 0), 1),
    ("gamma", "rate"): lambda x, shape, rate: (shape, x, 1),
    ("inverse_gamma", "scale"): lambda x, shape, scale: (shape, 1 / x, 1),
    ("pareto", "shape"): lambda x, shape, minimum: (1.0, np.log(np.maximum(x / minimum, 1)), 1),
    ("weibull", "scale"): lambda x, shape, scale: (1.0, np.maximum(x, 0) ** shape, -shape),
    ("laplace", "scale"): lambda x, location, scale: (1.0, abs(x - location), -1),
    ("half_normal", "scale"): lambda x, scale: (0.5, x * x / 2, -2),
}
# In these, outliving x adds the same exposure as ending at x, and no count.
LIFETIMES = ("exponential", "pareto", "weibull")


def reduce_rates(sample: Sample) -> Reduction | None:
    """With lifetimes, the rows may be still running."""
    return _rate(sample) or _log_linked(sample) or _weibull(sample)


def _rate(sample: Sample) -> Reduction | None:
    """One free argument, which is an unknown part times a known one: `rate * t`."""
    family, free = sample.family, sample.free
    statistics = RATES.get((family.name, free[0])) if len(free) == 1 else None
    parts = statistics and product(sample.argument(free[0]), sample.unknowns, sample.columns)
    if not statistics or not parts or np.any(parts[1] < 0):
        return None
    factor, known = parts
    try:
        with np.errstate(over="raise", under="raise"):
            counts, exposures, power = statistics(sample.low, *sample.values_with(np.nan))
            count, exposure = (
                sample.total(np.where(sample.exact, counts, 0.0)),
                sample.total(exposures * known**power),
            )
    except FloatingPointError:
        return None
    if np.ndim(power):
        return None
    term = Rate(factor, float(power), count, exposure, family.arguments[family.names.index(free[0])].domain)
    if not 0 < term.reference < inf:
        return None
    return Reduction((term,), sample.total(sample.log_rows(*sample.values_with(term.reference * known))))


def _log_linked(sample: Sample) -> Reduction | None:
    """A rate such as exp(a + b * year), kept in logs: on its way to the peak it overflows and vanishes."""
    family, free = sample.family, sample.free
    statistics = RATES.get((family.name, free[0])) if len(free) == 1 else None
    if not statistics or not (log_argument := exponent_of(sample.argument(free[0]))):
        return None
    counts, exposures, power = statistics(sample.low, *sample.values_with(np.nan))
    counts = np.where(sample.exact, counts, 0.0)
    # Each row is measured from about its own best rate.
    best = np.where(exposures > 0, np.maximum(counts, 0.5) / exposures, 1.0)
    constant = sample.total(sample.log_rows(*sample.values_with(best ** (1 / power))))
    if np.ndim(power) or not np.isfinite(constant):
        return None

    def log_rows(scope: Values) -> Numbers:
        rise = power * value_of(log_argument, scope) - scope[_LOG]
        growth = np.expm1(np.minimum(rise, _STEEPEST)) * np.maximum(rise - _STEEPEST + 1, 1)
        return np.asarray(np.where(scope[_COUNT] > 0, scope[_COUNT] * rise, 0.0) - scope[_EXPECTED] * growth)

    columns = {**sample.columns, _COUNT: counts, _LOG: np.log(best), _EXPECTED: exposures * best}
    return Reduction((RowSum(log_rows, columns, sample.weight),), constant)


def _weibull(sample: Sample) -> Reduction | None:
    """With a free shape, only the hazards need the rows, exact or still running."""
    if sample.family.name != "weibull" or sample.columns or not sample.low.min() > 0:
        return None
    shape, scale = sample.args
    unit = np.median(sample.low)
    logs = np.log(sample.low / unit)
    count, total = (sample.total(np.where(sample.exact, each, 0.0)) for each in (1.0, logs))

    def endings(values: Values) -> Numbers:
        k, size = value_of(shape, values), value_of(scale, values)
        height = count * np.log(k) + k * (total - count * np.log(size / unit))
        return np.where(sample.family.valid(k, size), height, np.nan)

    def hazards(scope: Values) -> Numbers:
        return np.exp(value_of(shape, scope) * (scope[_LOG] - np.log(value_of(scale, scope) / unit)))

    terms = (Direct(endings), RowSum(hazards, {_LOG: logs}, -sample.weight))
    return Reduction(terms, -total - count * np.log(unit))
