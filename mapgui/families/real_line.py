"""Families on the whole real line: each is a standard shape, moved and stretched."""

from math import log, nan, pi

import numpy as np
from scipy import special

from mapgui.arrays import Floats, Numbers
from mapgui.families.domain import POSITIVE, REAL
from mapgui.families.family import Argument, Family
from mapgui.families.kernels import LOG_ROOT_TWO_PI, log_one_plus_square, log_peak
from mapgui.families.tails import Tails, beta_tails, from_log_hazard, from_smaller, normal_tails

_LOCATION = Argument("location", "μ", REAL, 0)
_SCALE = Argument("scale", "s", POSITIVE, 1)

NORMAL = Family(
    name="normal",
    title="Normal",
    arguments=(Argument("mean", "μ", REAL, 0), Argument("sd", "σ", POSITIVE, 1)),
    density=lambda x, mean, sd: -0.5 * ((x - mean) / sd) ** 2 - (np.log(sd) + LOG_ROOT_TWO_PI),
    tails=lambda x, mean, sd: normal_tails((x - mean) / sd),
    inverse=lambda q, mean, sd: mean + sd * special.ndtri(q),
    draw=lambda rng, size, mean, sd: rng.normal(mean, sd, size),
    moments=lambda mean, sd: (mean, sd),
)


def _t_density(x: Numbers, df: Numbers, location: Numbers, scale: Numbers) -> Numbers:
    half = df / 2
    # Γ(half + ½) / Γ(half) / √half, in a form that tends smoothly to 1.
    log_ratio = (half - 0.5) * np.log1p(1 / df) - 0.5 + log_peak(half) - log_peak(half + 0.5)
    log_top = log_ratio - LOG_ROOT_TWO_PI - np.log(scale)
    return log_top - (half + 0.5) * log_one_plus_square((x - location) / (scale * np.sqrt(df)))


def _t_tails(x: Floats, df: Numbers, location: Numbers, scale: Numbers) -> Tails:
    z = (x - location) / scale
    square = z * z / df
    both, _ = beta_tails(df / 2, 0.5, 1 / (1 + square), 1 / (1 + 1 / square))
    power_law = _t_density(z, df, 0, 1) + np.log(abs(z) / df)
    return from_smaller(np.where(square > 1e100, power_law, both - log(2)), z < 0)


STUDENT_T = Family(
    name="student_t",
    title="Student t",
    arguments=(Argument("df", "ν", POSITIVE, 4), _LOCATION, _SCALE),
    density=_t_density,
    tails=_t_tails,
    inverse=lambda q, df, location, scale: (
        location + scale * np.sign(q - 0.5) * abs(special.stdtrit(df, np.minimum(q, 1 - q)))
    ),
    draw=lambda rng, size, df, location, scale: location + scale * rng.standard_t(df, size),
    moments=lambda df, location, scale: (
        np.where(df > 1, location, nan),
        np.where(df > 2, scale * np.sqrt(np.divide(df, df - 2)), nan),
    ),
)

CAUCHY = Family(
    name="cauchy",
    title="Cauchy",
    arguments=(_LOCATION, _SCALE),
    density=lambda x, location, scale: -np.log(pi * scale) - log_one_plus_square((x - location) / scale),
    tails=lambda x, location, scale: from_smaller(
        np.log(np.arctan2(scale, abs(x - location)) / pi), x < location
    ),
    inverse=lambda q, location, scale: (
        location + scale * np.sign(q - 0.5) / np.tan(pi * np.minimum(q, 1 - q))
    ),
    moments=lambda location, scale: (nan, nan),
)

LAPLACE = Family(
    name="laplace",
    title="Laplace",
    arguments=(_LOCATION, _SCALE),
    kinks=lambda location, scale: (location,),
    density=lambda x, location, scale: -np.log(2 * scale) - abs(x - location) / scale,
    tails=lambda x, location, scale: from_smaller(-log(2) - abs(x - location) / scale, x < location),
    inverse=lambda q, location, scale: location - scale * np.sign(q - 0.5) * np.log(2 * np.minimum(q, 1 - q)),
    moments=lambda location, scale: (location, scale * 2**0.5),
)


def _logistic_density(x: Floats, location: Numbers, scale: Numbers) -> Numbers:
    z: Floats = -abs(x - location) / scale
    height: Floats = z - 2 * np.log1p(np.exp(z)) - np.log(scale)
    return height


LOGISTIC = Family(
    name="logistic",
    title="Logistic",
    arguments=(_LOCATION, _SCALE),
    density=_logistic_density,
    tails=lambda x, location, scale: from_smaller(
        special.log_expit(-abs(x - location) / scale), x < location
    ),
    inverse=lambda q, location, scale: location + scale * special.logit(q),
    moments=lambda location, scale: (location, scale * pi / 3**0.5),
)

GUMBEL = Family(
    name="gumbel",
    title="Gumbel",
    arguments=(_LOCATION, _SCALE),
    density=lambda x, location, scale: (z := (location - x) / scale) - np.exp(z) - np.log(scale),
    tails=lambda x, location, scale: from_log_hazard((location - x) / scale)[::-1],
    inverse=lambda q, location, scale: location - scale * np.log(-np.log(q)),
    moments=lambda location, scale: (location + scale * np.euler_gamma, scale * pi / 6**0.5),
)

ALL = (NORMAL, STUDENT_T, CAUCHY, LAPLACE, LOGISTIC, GUMBEL)
