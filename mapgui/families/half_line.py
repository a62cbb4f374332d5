"""Continuous families with a lower end and no upper one: sizes, spreads and lifetimes."""

from math import inf, log, nan, pi

import numpy as np
from scipy import special

from mapgui.arrays import Floats, Numbers
from mapgui.families.domain import NON_NEGATIVE, POSITIVE, REAL
from mapgui.families.family import Argument, Family, Pair
from mapgui.families.kernels import is_large, log_gamma_kernel
from mapgui.families.real_line import CAUCHY, NORMAL
from mapgui.families.tails import Tails, from_log_hazard, from_log_sf, from_smaller, gamma_tails

_SCALE = Argument("scale", "s", POSITIVE, 1)
_RATE = Argument("rate", "λ", POSITIVE, 1)


def _half_normal_tails(x: Floats, scale: Numbers) -> Tails:
    z = x / scale
    return from_smaller(
        np.minimum(np.log(special.erf(z / 2**0.5)), log(2) + special.log_ndtr(-z)), z < _MEDIAN
    )


_MEDIAN = special.ndtri(0.75)

HALF_NORMAL = Family(
    name="half_normal",
    title="Half-normal",
    arguments=(_SCALE,),
    outcomes=NON_NEGATIVE,
    density=lambda x, scale: log(2) + NORMAL.density(x, 0, scale),
    tails=_half_normal_tails,
    inverse=lambda q, scale: scale * 2**0.5 * special.erfinv(q),
    moments=lambda scale: (scale * (2 / pi) ** 0.5, scale * (1 - 2 / pi) ** 0.5),
)

HALF_CAUCHY = Family(
    name="half_cauchy",
    title="Half-Cauchy",
    arguments=(_SCALE,),
    outcomes=NON_NEGATIVE,
    density=lambda x, scale: log(2) + CAUCHY.density(x, 0, scale),
    tails=lambda x, scale: from_smaller(
        np.log(np.arctan(np.minimum(x / scale, scale / x)) * 2 / pi), x < scale
    ),
    inverse=lambda q, scale: scale * np.sin(pi / 2 * q) / np.sin(pi / 2 * (1 - q)),
    moments=lambda scale: (nan, nan),
)

LOGNORMAL = Family(
    name="lognormal",
    title="Lognormal",
    arguments=(Argument("log_mean", "μ", REAL, 0), Argument("log_sd", "σ", POSITIVE, 0.5)),
    outcomes=POSITIVE,
    density=lambda x, log_mean, log_sd: NORMAL.density(log_x := np.log(x), log_mean, log_sd) - log_x,
    tails=lambda x, log_mean, log_sd: NORMAL.tails(np.log(x), log_mean, log_sd),
    inverse=lambda q, log_mean, log_sd: np.exp(log_mean + log_sd * special.ndtri(q)),
    moments=lambda log_mean, log_sd: (
        mean := np.exp(log_mean + np.square(log_sd) / 2),
        mean * np.sqrt(np.expm1(np.square(log_sd))),
    ),
)


def _gamma_density(x: Floats, shape: Numbers, rate: Numbers) -> Numbers:
    plain: Floats = special.xlogy(shape - 1, x) - rate * x + (shape * np.log(rate) - special.gammaln(shape))
    if not is_large(shape):
        return plain
    precise = log_gamma_kernel(shape, rate * x) - np.log(x)
    return np.where(np.isfinite(precise), precise, plain)


GAMMA = Family(
    name="gamma",
    title="Gamma",
    arguments=(Argument("shape", "α", POSITIVE, 2), _RATE),
    outcomes=NON_NEGATIVE,
    density=_gamma_density,
    tails=lambda x, shape, rate: gamma_tails(shape, rate * x),
    inverse=lambda q, shape, rate: special.gammaincinv(shape, q) / rate,
    draw=lambda rng, size, shape, rate: rng.standard_gamma(shape, size) / rate,
    moments=lambda shape, rate: (shape / rate, np.sqrt(shape) / rate),
)

INVERSE_GAMMA = Family(
    name="inverse_gamma",
    title="Inverse gamma",
    arguments=(Argument("shape", "α", POSITIVE, 3), _SCALE),
    outcomes=POSITIVE,
    density=lambda x, shape, scale: np.where(
        x < inf, _gamma_density(1 / x, shape, scale) - 2 * np.log(x), nan
    ),
    tails=lambda x, shape, scale: gamma_tails(shape, scale / x)[::-1],
    inverse=lambda q, shape, scale: scale / special.gammainccinv(shape, q),
    draw=lambda rng, size, shape, scale: scale / rng.standard_gamma(shape, size),
    moments=lambda shape, scale: (
        mean := scale / np.where(shape > 1, shape - 1, nan),
        mean / np.sqrt(np.where(shape > 2, shape - 2, nan)),
    ),
)


def _weibull_density(x: Floats, shape: Numbers, scale: Numbers) -> Numbers:
    log_z = np.log(x / scale)
    # With shape 1, the product at x = 0 would be 0 · -inf.
    rise = np.where(shape == 1, 0.0, (shape - 1) * log_z)
    height: Floats = rise - np.exp(shape * log_z) + (np.log(shape) - np.log(scale))
    return height


def _weibull_moments(shape: Numbers, scale: Numbers) -> Pair:
    log_first, log_second = special.gammaln(1 + 1 / shape), special.gammaln(1 + 2 / shape)
    mean = scale * np.exp(log_first)
    # The difference cancels at large shapes, where its series takes over.
    series = (special.zeta(2) - 2 * special.zeta(3) / shape) / shape / shape
    return mean, mean * np.sqrt(np.expm1(np.where(shape > 1e4, series, log_second - 2 * log_first)))


WEIBULL = Family(
    name="weibull",
    title="Weibull",
    arguments=(Argument("shape", "k", POSITIVE, 1.5), _SCALE),
    outcomes=NON_NEGATIVE,
    density=_weibull_density,
    tails=lambda x, shape, scale: from_log_hazard(shape * np.log(x / scale)),
    inverse=lambda q, shape, scale: scale * (-np.log1p(-q)) ** (1 / shape),
    moments=_weibull_moments,
)

EXPONENTIAL = Family(
    name="exponential",
    title="Exponential",
    arguments=(_RATE, Argument("start", "x₀", REAL, 0, default=0.0)),
    ends=lambda rate, start: (start, inf),
    density=lambda x, rate, start: np.log(rate) - rate * (x - start),
    tails=lambda x, rate, start: from_log_sf(-rate * (x - start)),
    inverse=lambda q, rate, start: start - np.log1p(-q) / rate,
    moments=lambda rate, start: (start + 1 / rate, 1 / rate),
)


def _log_ratio(x: Floats, minimum: Numbers) -> Floats:
    excess = (x - minimum) / minimum
    return np.where(excess < inf, np.log1p(excess), np.log(x) - np.log(minimum))


PARETO = Family(
    name="pareto",
    title="Pareto",
    arguments=(Argument("shape", "α", POSITIVE, 3), Argument("minimum", "m", POSITIVE, 1)),
    outcomes=POSITIVE,
    ends=lambda shape, minimum: (minimum, inf),
    density=lambda x, shape, minimum: np.log(shape) - np.log(x) - shape * _log_ratio(x, minimum),
    tails=lambda x, shape, minimum: from_log_sf(-shape * _log_ratio(x, minimum)),
    inverse=lambda q, shape, minimum: minimum * np.exp(-np.log1p(-q) / shape),
    moments=lambda shape, minimum: (
        mean := minimum * shape / np.where(shape > 1, shape - 1, nan),
        mean / np.sqrt(shape * np.where(shape > 2, shape - 2, nan)),
    ),
)

ALL = (HALF_NORMAL, HALF_CAUCHY, LOGNORMAL, GAMMA, INVERSE_GAMMA, WEIBULL, EXPONENTIAL, PARETO)
