"""One number that says all that many observations say about the hypotheses, where there is one."""

from collections.abc import Callable, Iterator

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.errors.design import Design
from mapgui.compute.errors.line import Line
from mapgui.compute.errors.statistics import NONCENTRAL_GAMMA, largest_of
from mapgui.families import FAMILIES
from mapgui.model.numbers import show

_ROUNDING = 1e-12
# Beyond this, the statistic's own rounding would blur the hypotheses.
_MOST_SHIFT = 1e9

# By family, from its arguments: the one that all hypotheses must share, then a function of x that follows a
# gamma distribution, with its shape and rate.
_GAMMA_TERMS: dict[str, Callable[..., tuple[Floats | float, str, Floats | float, Floats]]] = {
    "normal": lambda mean, sd: (mean, "({x} − mean)²", 0.5, 0.5 / sd**2),
    "lognormal": lambda mean, sd: (mean, "(log {x} − log_mean)²", 0.5, 0.5 / sd**2),
    "half_normal": lambda scale: (0.0, "{x}²", 0.5, 0.5 / scale**2),
    "laplace": lambda location, scale: (location, "|{x} − location|", 1.0, 1 / scale),
    "exponential": lambda rate, start: (start, "({x} − start)" if start.any() else "{x}", 1.0, rate),
    "gamma": lambda shape, rate: (shape, "{x}", shape, rate),
    "inverse_gamma": lambda shape, scale: (shape, "1 / {x}", shape, scale),
    "weibull": lambda shape, scale: (shape, "{x}^shape", 1.0, scale**-shape),
    "pareto": lambda shape, minimum: (minimum, "log({x} / minimum)", 1.0, shape),
}


def statistic(design: Design) -> Line | None:
    if design.family is None:
        return _count_of_second_outcome(design)
    if design.size == 1:
        return Line(design.observed, design.family, tuple(each[:, 0] for each in design.args))
    finders = (_total_count, _weighted_mean, _gamma_total, _extreme, _squared_distance)
    return next((line for find in finders for line in find(design, design.family.name)), None)


def _shared(argument: Floats | float) -> bool:
    """Whether all hypotheses agree on it."""
    return np.ndim(argument) == 0 or not np.ptp(argument, axis=0).any()


def _same_in_all_rows(*args: Floats) -> bool:
    return not any(np.ptp(each, axis=1).any() for each in args)


def _factors(table: Floats) -> tuple[Floats, Floats] | None:
    """The table as (a factor for each hypothesis) × (a factor for each kind of row, at most 1 in size)."""
    row, column = np.unravel_index(abs(table).argmax(), table.shape)
    by_hypothesis, by_kind = table[:, column], np.nan_to_num(table[row] / table[row, column], nan=1.0)
    misfit = abs(table - np.outer(by_hypothesis, by_kind))
    fits = misfit <= _ROUNDING * (abs(table) if table.min() > 0 else abs(table).max())
    return (by_hypothesis, by_kind) if fits.all() else None


def _count_of_second_outcome(design: Design) -> Line | None:
    if len(design.outcomes) != 2 or design.size == 1:
        return None
    title = f"How many of the {design.size:,} are {design.outcomes[1]}"
    return Line(title, FAMILIES["binomial"], (design.counts, design.args[0][:, 1]))


def _total_count(design: Design, family: str) -> Iterator[Line]:
    title, counts, last = f"Sum of {design.observed}", design.counts, design.args[-1]
    if family == "poisson" and _factors(last):
        yield Line(title, FAMILIES["poisson"], (last @ counts,))
    if family in ("bernoulli", "binomial", "geometric", "negative_binomial") and _same_in_all_rows(last):
        each = design.args[0] if len(design.args) == 2 else np.ones_like(last)
        total = "binomial" if family in ("bernoulli", "binomial") else "negative_binomial"
        if _shared(each):
            title = "Number of failures" if family == "geometric" else title
            yield Line(title, FAMILIES[total], (each @ counts, last[:, 0]))


def _weighted_mean(design: Design, family: str) -> Iterator[Line]:
    if family not in ("normal", "lognormal"):
        return
    mean, sd = design.args
    if _shared(sd) and (factors := _factors(mean - mean[0])):
        slopes = factors[1]
        weights = design.counts * slopes * (sd.min() / sd[0]) ** 2
        weights = weights / (weights @ slopes)
        spread = np.sqrt((weights * sd[:1]) ** 2 @ (1 / design.counts))
        kind = "Mean" if _same_in_all_rows(mean - mean[0], sd) else "Weighted sum"
        title = f"{kind} of {'log ' * (family == 'lognormal')}{design.observed}"
        yield Line(title, FAMILIES["normal"], (mean @ weights, spread))


def _gamma_total(design: Design, family: str) -> Iterator[Line]:
    if family not in _GAMMA_TERMS:
        return
    fixed, term, shape, rate = _GAMMA_TERMS[family](*design.args)
    if _shared(fixed) and 0 < rate.min() <= rate.max() < np.inf and (factors := _factors(rate)):
        title = f"{'Sum' if _same_in_all_rows(rate) else 'Weighted sum'} of {term.format(x=design.observed)}"
        yield Line(title, FAMILIES["gamma"], (np.broadcast_to(shape, rate.shape) @ design.counts, factors[0]))


def _extreme(design: Design, family: str) -> Iterator[Line]:
    first, last = design.args[0], design.args[-1]
    if not (_shared(first) and _same_in_all_rows(last)):
        return
    if family in ("exponential", "pareto"):
        yield Line(f"Smallest {design.observed}", FAMILIES[family], (first @ design.counts, last[:, 0]))
    if family in ("uniform", "discrete_uniform") and _same_in_all_rows(first):
        largest = largest_of(FAMILIES[family], design.size)
        yield Line(f"Largest {design.observed}", largest, (first[:, 0], last[:, 0]))


def _squared_distance(design: Design, family: str) -> Iterator[Line]:
    """For two normals of unequal spread, the likelihood ratio depends only on distances from a point."""
    if family not in ("normal", "lognormal") or design.args[0].shape != (2, 1):
        return
    mean, sd = (each[:, 0] for each in design.args)
    rate = 0.5 / sd**2
    centre = mean[0] + (mean[1] - mean[0]) * rate[1] / (rate[1] - rate[0])
    shift = design.size * rate * (mean - centre) ** 2
    if shift.max() < _MOST_SHIFT:
        sign = "+" if centre < 0 else "−"
        title = f"Sum of ({'log ' * (family == 'lognormal')}{design.observed} {sign} {show(abs(centre))})²"
        yield Line(title, NONCENTRAL_GAMMA, (design.counts / 2, rate, shift))
