"""The member of a family that has a wished-for mean and sd, or two wished-for quantiles.

Arguments that the wish does not settle (df, start, n, a triangle's lean) stay as they are.
A wish that the family cannot meet raises ValueError, with the reason.
"""

from collections.abc import Callable, Sequence
from math import inf, log

import numpy as np
from scipy import special

from mapgui.arrays import Floats, Numbers
from mapgui.families import FAMILIES, Family
from mapgui.numerics import close_in

Args = tuple[float, ...]
# A level, and the value below which that share lies.
Quantile = tuple[float, float]

# The arguments that move with the distribution, and those that only stretch with it.
_MOVING = ("mean", "location", "low", "peak", "high")
_STRETCHING = ("sd", "scale")
_LOG_SHAPES = (-6.0, 28.0)


def _weibull_from_moments(mean: float, sd: float, current: Args) -> Args:
    def excess(shape: Floats) -> Floats:
        unit_mean, unit_sd = FAMILIES["weibull"].moments(shape, 1.0)
        return np.asarray(np.log(unit_sd / unit_mean * mean / sd))

    shape = _shape_where(excess, (-4.0, 28.0))
    return shape, mean / special.gamma(1 + 1 / shape)


_FROM_MOMENTS: dict[str, Callable[[float, float, Args], Args]] = {
    "beta": lambda m, s, _: (m * (total := m * (1 - m) / s / s - 1), (1 - m) * total),
    "gamma": lambda m, s, _: ((m / s) ** 2, m / s / s),
    "inverse_gamma": lambda m, s, _: (2 + (m / s) ** 2, m * (1 + (m / s) ** 2)),
    "lognormal": lambda m, s, _: (log(m) - (variance := np.log1p((s / m) ** 2)) / 2, np.sqrt(variance)),
    "weibull": _weibull_from_moments,
    "pareto": lambda m, s, _: (shape := 1 + np.hypot(1, m / s), m * (1 - 1 / shape)),
    "negative_binomial": lambda m, s, _: (m * m / (s * s - m), m / s / s),
    "exponential": lambda m, s, current: (1 / (m - current[1]), current[1]),
    "half_normal": lambda m, s, _: (m * (np.pi / 2) ** 0.5,),
    "poisson": lambda m, s, _: (m,),
    "geometric": lambda m, s, _: (1 / m,),
    "bernoulli": lambda m, s, _: (m,),
    "binomial": lambda m, s, current: (current[0], m / current[0]),
}


@np.errstate(all="ignore")
def from_mean_sd(family: Family, mean: float, sd: float, current_args: Sequence[float]) -> Args:
    current = tuple(current_args)
    if not 0 < sd < inf:
        raise ValueError(f"The sd must be above 0; it is {sd:g}.")
    _require_inside(family, "The mean", mean, current)
    mean, sd = np.float64(mean), np.float64(sd)
    if _can_move(family):
        mean_now, sd_now = map(float, family.moments(*current))
        if np.isnan(sd_now):
            raise ValueError(f"{family.describe(*current)} has no sd; give two quantiles instead.")
        return _checked(family, _moved(family, current, mean_now, mean, sd / sd_now))
    if family.name not in _FROM_MOMENTS:
        raise ValueError(f"A {family.title} distribution cannot be set by its mean and sd.")
    if family.name == "beta" and sd >= (most := (mean * (1 - mean)) ** 0.5):
        raise ValueError(f"With a mean of {mean:g}, a Beta's sd must be below {most:.4g}; it is {sd:g}.")
    if family.name == "negative_binomial" and sd <= (least := mean**0.5):
        raise ValueError(f"With a mean of {mean:g}, the sd must be above {least:.4g}; it is {sd:g}.")
    args = _checked(family, _FROM_MOMENTS[family.name](mean, sd, current))
    _require_met(family, f"a mean of {mean:g}", "sd", float(family.moments(*args)[1]), sd)
    return args


def _gamma_through(levels: Floats, x: Floats, current: Args) -> Args:
    shape = _shape_where(
        lambda a: special.gammainc(a, special.gammaincinv(a, levels[1]) * x[0] / x[1]) - levels[0]
    )
    return shape, special.gammaincinv(shape, levels[1]) / x[1]


def _beta_through(levels: Floats, x: Floats, current: Args) -> Args:
    def beta_for(alpha: Numbers) -> Numbers:
        return np.asarray(special.btdtrib(alpha, levels[0], x[0]))

    alpha = _shape_where(lambda alpha: special.betainc(alpha, beta_for(alpha), x[1]) - levels[1])
    return alpha, float(beta_for(alpha))


def _line(z: Floats, y: Floats) -> tuple[float, float]:
    """The intercept and the slope of the line through two points."""
    slope = (y[1] - y[0]) / (z[1] - z[0])
    return y[0] - slope * z[0], slope


def _power_law(z: Floats, x: Floats) -> Args:
    """The shape and the scale for which log x = log scale + z / shape."""
    intercept, slope = _line(z, np.log(x))
    return 1 / slope, np.exp(intercept)


_THROUGH_QUANTILES: dict[str, Callable[[Floats, Floats, Args], Args]] = {
    "beta": _beta_through,
    "gamma": _gamma_through,
    "inverse_gamma": lambda q, x, current: _gamma_through(1 - q[::-1], 1 / x[::-1], current),
    "lognormal": lambda q, x, _: _line(special.ndtri(q), np.log(x)),
    "weibull": lambda q, x, _: _power_law(np.log(-np.log1p(-q)), x),
    "pareto": lambda q, x, _: _power_law(-np.log1p(-q), x),
    "exponential": lambda q, x, current: (-np.log1p(-q[0]) / (x[0] - current[1]), current[1]),
    "half_normal": lambda q, x, _: (x[0] / special.ndtri((1 + q[0]) / 2),),
    "half_cauchy": lambda q, x, _: (x[0] / np.tan(np.pi / 2 * q[0]),),
}


@np.errstate(all="ignore")
def from_quantiles(family: Family, first: Quantile, second: Quantile, current_args: Sequence[float]) -> Args:
    current = tuple(current_args)
    levels, x = np.array(sorted([first, second]), dtype=float).T
    if not 0 < levels[0] < levels[1] < 1:
        raise ValueError(
            f"The two levels must differ and lie between 0 and 1; they are {levels[0]:g} and {levels[1]:g}."
        )
    names = [f"{100 * level:g}% quantile" for level in levels]
    for name, value in zip(names, x, strict=True):
        _require_inside(family, f"The {name}", value, current)
    if x[1] <= x[0]:
        raise ValueError(f"The {names[1]} must be above the {names[0]}, {x[0]:g}; it is {x[1]:g}.")
    if _can_move(family):
        now = family.quantile(levels, *current)
        return _checked(family, _moved(family, current, now[0], x[0], _line(now, x)[1]))
    if family.name not in _THROUGH_QUANTILES:
        raise ValueError(f"A {family.title} distribution moves in whole steps, so quantiles cannot set it.")
    args = _checked(family, _THROUGH_QUANTILES[family.name](levels, x, current))
    _require_met(
        family, f"a {names[0]} of {x[0]:g}", names[1], float(family.quantile(levels[1], *args)), x[1]
    )
    return args


def _can_move(family: Family) -> bool:
    return not family.discrete and any(name in _MOVING for name in family.names)


def _moved(family: Family, args: Args, origin: float, destination: float, stretch: float) -> Args:
    return tuple(
        destination + (value - origin) * stretch
        if name in _MOVING
        else value * stretch ** (name in _STRETCHING)
        for name, value in family.named(*args).items()
    )


def _shape_where(excess: Callable[[Floats], Numbers], log_range: tuple[float, float] = _LOG_SHAPES) -> float:
    ends = np.exp(log_range)
    at_low, at_high = np.sign(np.asarray(excess(ends)))
    if not at_low * at_high <= 0:
        raise ValueError("No member of this family is that narrow or that wide.")
    return float(close_in(lambda shape: at_low * excess(shape) > 0, ends[:1], ends[1:], parts=16)[1][0])


def _require_inside(family: Family, what: str, value: float, current: Args) -> None:
    lower = current[1] if family.name == "exponential" else family.outcomes.lower
    upper = family.outcomes.upper
    if not lower < value < upper:
        rule = (
            f"between {lower:g} and {upper:g}"
            if upper < inf
            else f"above {lower:g}"
            if lower > -inf
            else "finite"
        )
        raise ValueError(f"{what} of a {family.title} distribution must be {rule}; it is {value:g}.")


def _checked(family: Family, args: Args) -> Args:
    if fault := family.fault(*args):
        raise ValueError(f"No {family.title} distribution meets that wish: its {fault[0]} {fault[1]}.")
    return tuple(map(float, args))


def _require_met(family: Family, given: str, what: str, got: float, wanted: float) -> None:
    """A family with one free argument meets the second half of a wish only by luck."""
    if not abs(got - wanted) <= 1e-3 * abs(wanted):
        raise ValueError(
            f"With {given}, a {family.title}'s {what} is always {got:.4g}; it cannot be {wanted:g}."
        )
