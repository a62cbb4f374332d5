"""From rows to terms: by sufficient statistics where the arguments allow, and else row by row."""

from collections.abc import Callable
from math import inf

import numpy as np

from mapgui.arrays import Floats, Numbers
from mapgui.compute.likelihood.chances import both_logs
from mapgui.compute.likelihood.normal import reduce_normal
from mapgui.compute.likelihood.rates import LIFETIMES, reduce_rates
from mapgui.compute.likelihood.sample import Sample, distinct, selected
from mapgui.compute.likelihood.terms import (
    Chance,
    Direct,
    Rate,
    Reduction,
    RowSum,
    Span,
    Term,
    Values,
    log_chances,
    value_of,
)
from mapgui.families import PROBABILITY
from mapgui.model.checking.likelihood import UPPER
from mapgui.model.errors import ModelError
from mapgui.model.expression import Expression

# Columns of a RowSum, named as no expression can be.
_FIRST, _SECOND = "\0first", "\0second"

# The successes and failures that an observation stands for.
TRIALS: dict[str, Callable[..., tuple[Numbers, Numbers]]] = {
    "bernoulli": lambda x, p: (x, 1 - x),
    "binomial": lambda x, n, p: (x, n - x),
    "geometric": lambda x, p: (1.0, x - 1),
    "negative_binomial": lambda x, successes, p: (successes, x),
}
# log f(x) - log f(anchor) is a sum of products: the statistics of x, and their coefficients.
_NATURAL: dict[str, tuple[Callable[..., tuple[Floats, ...]], Callable[..., tuple[Numbers, ...]]]] = {
    "exponential": (lambda x, at: (x - at,), lambda rate, start: (-rate,)),
    "pareto": (lambda x, at: (np.log(x / at),), lambda shape, minimum: (-shape - 1,)),
    "gamma": (lambda x, at: (np.log(x / at), x - at), lambda shape, rate: (shape - 1, -rate)),
    "inverse_gamma": (
        lambda x, at: (np.log(x / at), 1 / x - 1 / at),
        lambda shape, scale: (-shape - 1, -scale),
    ),
    "beta": (
        lambda x, at: (np.log(x / at), np.log1p((at - x) / (1 - at))),
        lambda alpha, beta: (alpha - 1, beta - 1),
    ),
}


def reduce(sample: Sample) -> list[tuple[Sample, Reduction | None]]:
    """Parts of the sample, each with its reduction if it has one."""
    exact = sample.exact
    if not exact.all() and sample.family.name in LIFETIMES:
        lifetimes = exact | (sample.high == inf)
        if lifetimes.any() and (reduction := reduce_rates(part := sample.where(lifetimes))):
            return [(part, reduction)] + [(sample.where(~lifetimes), None)] * (not lifetimes.all())
    parts: list[tuple[Sample, Reduction | None]] = [(sample.where(~exact), None)] * (not exact.all())
    if exact.any():
        part = sample.where(exact)
        attempts = (
            each(part) for each in (_chance, reduce_rates, reduce_normal, _span, _natural, _distances)
        )
        parts.append((part, next(filter(None, attempts), None)))
    return parts


def row_by_row(sample: Sample) -> Reduction:
    """For rows that are all exact, or all censored."""
    family, exact = sample.family, bool(sample.exact.all())

    def log_rows(scope: Values) -> Numbers:
        args = [value_of(each, scope) for each in sample.args]
        try:
            if exact:
                heights = family.log_density(scope[_FIRST], *args)
            else:
                heights = family.log_between(scope[_FIRST], scope[_SECOND], *args)
        except ValueError as reason:
            raise ModelError(
                f"The {family.name} likelihood cannot be censored here. {reason}", UPPER
            ) from None
        valid = family.valid(*args)
        return heights if valid.all() else np.where(valid, heights, np.nan)

    ends = {_FIRST: sample.low} if exact else {_FIRST: sample.low, _SECOND: sample.high}
    return Reduction((RowSum(log_rows, {**sample.columns, **ends}, sample.weight),))


def _chance(sample: Sample) -> Reduction | None:
    """Rows that share a chance are pooled."""
    if sample.family.name not in TRIALS or sample.free != ("p",):
        return None
    p = sample.argument("p")
    columns = {name: sample.columns[name] for name in p.names if name in sample.columns}
    rows, pool = distinct(columns, len(sample.low))
    counts = TRIALS[sample.family.name](sample.low, *sample.values_with(np.nan))
    successes, failures = (np.bincount(pool, sample.weight * each).astype(float) for each in counts)
    best = np.nan_to_num(successes / (successes + failures), nan=0.5)
    if (failures[best == 1] > 0).any():
        return None
    constant = sample.total(sample.log_rows(*sample.values_with(best[pool])))
    if not columns:
        return Reduction((Chance(p, float(successes[0]), float(failures[0])),), constant)
    log_p, log_q = both_logs(p)

    def both(scope: Values) -> Numbers:
        return log_chances(scope[_FIRST], scope[_SECOND], value_of(log_p, scope), value_of(log_q, scope))

    # A pool of only successes, or only failures, needs just one of the logs.
    kinds: list[tuple[Callable[[Values], Numbers], Floats]] = [
        (both, np.sign(successes * failures)),
        (lambda scope: _at_most_zero(log_p, scope), successes * (failures == 0)),
        (lambda scope: _at_most_zero(log_q, scope), failures * (successes == 0)),
        (
            lambda scope: np.where(PROBABILITY.holds(value_of(p, scope)), 0, np.nan),
            1 - np.sign(successes + failures),
        ),
    ]
    pools = {**selected(columns, rows), _FIRST: successes, _SECOND: failures}
    terms = [
        RowSum(log, selected(pools, weight > 0), weight[weight > 0]) for log, weight in kinds if weight.any()
    ]
    return Reduction(tuple(terms), constant)


def _at_most_zero(log_chance: Expression, scope: Values) -> Numbers:
    height = value_of(log_chance, scope)
    return np.where(height <= 0, height, np.nan)


def _span(sample: Sample) -> Reduction | None:
    if sample.family.name not in ("uniform", "discrete_uniform") or sample.columns:
        return None
    low, high = sample.args
    least, most = float(sample.low.min()), float(sample.low.max())
    return Reduction((Span(low, high, sample.total(1.0), least, most, float(sample.family.discrete)),))


def _natural(sample: Sample) -> Reduction | None:
    """Exponential families whose arguments are the same in every row, measured from the mean."""
    family, x = sample.family, sample.low
    if family.name not in _NATURAL or sample.columns:
        return None
    statistics, coefficients = _NATURAL[family.name]
    count, least = sample.total(1.0), x.min()
    anchor = np.clip(sample.total(x) / count, least, x.max())
    totals = [sample.total(each) for each in statistics(x, anchor)]
    if not np.isfinite(totals).all():
        return None

    def log_likelihood(values: Values) -> Numbers:
        args = [value_of(each, values) for each in sample.args]
        height: Floats = count * family.log_density(anchor, *args)
        for coefficient, total in zip(coefficients(*args), totals, strict=True):
            height = height + coefficient * total
        return np.where(family.valid(*args) & (family.support(*args)[0] <= least), height, np.nan)

    return Reduction((Direct(log_likelihood),))


def _distances(sample: Sample) -> Reduction | None:
    """Laplace rows count only by their summed distance to the location, which is piecewise linear."""
    if sample.family.name != "laplace" or sample.columns:
        return None
    x, kinds = np.unique(sample.low, return_inverse=True)
    passed = np.append(0, np.cumsum(np.bincount(kinds, sample.weight)))
    count, slopes = passed[-1], 2 * passed - passed[-1]
    median = int(np.searchsorted(slopes, 0)) - 1
    # Added outward from the median, so that the sums near the peak are small and a level top is level.
    rises = slopes[1:-1] * np.diff(x)
    extra = np.concatenate([-np.cumsum(rises[:median][::-1])[::-1], [0], np.cumsum(rises[median:])])
    location, scale = sample.args
    least = Rate(scale, -1, float(count), sample.total(abs(sample.low - x[median])))

    def beyond_least(values: Values) -> Numbers:
        at = value_of(location, values)
        piece = np.searchsorted(x, at)
        inner = np.where(piece <= median, piece, piece - 1)
        distance: Floats = extra[inner] + slopes[piece] * (at - x[inner])
        return -distance / value_of(scale, values)

    terms: tuple[Term, ...] = (least, Direct(beyond_least))
    return Reduction(terms, least.at_reference - count * np.log(2))
