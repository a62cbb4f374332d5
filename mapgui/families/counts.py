"""Families of whole numbers."""

import numpy as np
from scipy import special

from mapgui.arrays import Floats, Numbers
from mapgui.families.bounded import ALPHA, BETA_SHAPE, tails_from_shares
from mapgui.families.domain import (
    BINARY,
    COUNT,
    INTEGER,
    NON_NEGATIVE,
    POSITIVE,
    POSITIVE_COUNT,
    POSITIVE_PROBABILITY,
    PROBABILITY,
)
from mapgui.families.family import Argument, Family, Order, Pair, Size
from mapgui.families.kernels import log_beta_kernel, log_binomial, log_poisson
from mapgui.families.tails import beta_tails, from_log_sf, gamma_tails, summed_tails

_TRIALS = Argument("n", "n", COUNT, 10)
_CHANCE = Argument("p", "p", PROBABILITY, 0.5)
_CHANCE_OF_STOPPING = Argument("p", "p", POSITIVE_PROBABILITY, 0.5)


def _whole(values: Numbers) -> object:
    return np.asarray(values).astype(np.int64)


def _draw_poisson(rng: np.random.Generator, size: Size, rate: Numbers) -> Floats:
    # NumPy refuses rates near 2^63, and long before that the normal limit is exact to a float.
    huge = np.greater(rate, 1e17)
    counts = rng.poisson(np.where(huge, 0, rate), size).astype(float)
    return np.where(huge, rate + np.sqrt(rate) * rng.standard_normal(size), counts) if huge.any() else counts


BERNOULLI = Family(
    name="bernoulli",
    title="Bernoulli",
    arguments=(_CHANCE,),
    outcomes=BINARY,
    density=lambda x, p: np.where(x == 1, np.log(p), np.log1p(-p)),
    tails=lambda x, p: (np.log1p(-p), np.log(p)),
    inverse=lambda q, p: np.where(q > 1 - p, 1.0, 0.0),
    moments=lambda p: (p, np.sqrt(p * (1 - p))),
)

BINOMIAL = Family(
    name="binomial",
    title="Binomial",
    arguments=(_TRIALS, _CHANCE),
    outcomes=COUNT,
    ends=lambda n, p: (0.0, n),
    density=lambda x, n, p: log_binomial(x, n - x, p, 1 - p),
    tails=lambda x, n, p: beta_tails(x + 1, n - x, p, 1 - p)[::-1],
    draw=lambda rng, size, n, p: rng.binomial(_whole(n), p, size),
    moments=lambda n, p: (n * p, np.sqrt(n * p * (1 - p))),
)

GEOMETRIC = Family(
    name="geometric",
    title="Geometric",
    arguments=(_CHANCE_OF_STOPPING,),
    outcomes=POSITIVE_COUNT,
    density=lambda x, p: np.log(p) + special.xlog1py(x - 1, -p),
    tails=lambda x, p: from_log_sf(x * np.log1p(-p)),
    draw=lambda rng, size, p: 1 + np.floor(rng.standard_exponential(size) / -np.log1p(-p)),
    moments=lambda p: (1 / p, np.sqrt(1 - p) / p),
)

NEGATIVE_BINOMIAL = Family(
    name="negative_binomial",
    title="Negative binomial",
    arguments=(Argument("successes", "r", POSITIVE, 3), _CHANCE_OF_STOPPING),
    outcomes=COUNT,
    density=lambda x, successes, p: log_binomial(successes, x, p, 1 - p) - np.log1p(x / successes),
    tails=lambda x, successes, p: beta_tails(successes, x + 1, p, 1 - p),
    draw=lambda rng, size, successes, p: _draw_poisson(
        rng, size, rng.standard_gamma(successes, size) * (1 - p) / p
    ),
    moments=lambda successes, p: (successes * (1 - p) / p, np.sqrt(successes * (1 - p)) / p),
)


def _beta_binomial_density(x: Floats, n: Numbers, alpha: Numbers, beta: Numbers) -> Numbers:
    """Likelihood times prior over posterior, at the posterior's mean, where none of them cancels."""
    a, b = alpha + x, beta + (n - x)
    p, q = a / (a + b), b / (a + b)
    return log_binomial(x, n - x, p, q) + log_beta_kernel(alpha, beta, p, q) - log_beta_kernel(a, b, p, q)


BETA_BINOMIAL = Family(
    name="beta_binomial",
    title="Beta-binomial",
    arguments=(_TRIALS, ALPHA, BETA_SHAPE),
    outcomes=COUNT,
    ends=lambda n, alpha, beta: (0.0, n),
    density=_beta_binomial_density,
    tails=lambda x, n, alpha, beta: summed_tails(_beta_binomial_density, x, n, n, alpha, beta),
    draw=lambda rng, size, n, alpha, beta: rng.binomial(_whole(n), rng.beta(alpha, beta, size)),
    moments=lambda n, alpha, beta: (
        n * alpha / (total := alpha + beta),
        np.sqrt(n * alpha / total * beta / total * (total + n) / (total + 1)),
    ),
)

POISSON = Family(
    name="poisson",
    title="Poisson",
    arguments=(Argument("rate", "λ", NON_NEGATIVE, 3),),
    outcomes=COUNT,
    density=log_poisson,
    tails=lambda x, rate: gamma_tails(x + 1, rate)[::-1],
    draw=_draw_poisson,
    moments=lambda rate: (rate, np.sqrt(rate)),
)


def _hypergeometric_density(x: Floats, population: Numbers, marked: Numbers, drawn: Numbers) -> Numbers:
    """Two binomials given their total. Any chance would do; this one puts all three near their peaks."""
    left = population - drawn
    p, q = drawn / np.maximum(population, 1), left / np.maximum(population, 1)
    among_unmarked = log_binomial(drawn - x, left - (marked - x), p, q)
    return log_binomial(x, marked - x, p, q) + among_unmarked - log_binomial(drawn, left, p, q)


def _hypergeometric_moments(population: Numbers, marked: Numbers, drawn: Numbers) -> Pair:
    share = marked / np.maximum(population, 1)
    correction = (population - drawn) / np.maximum(population - 1, 1)
    return drawn * share, np.sqrt(drawn * share * (1 - share) * correction)


def _draw_hypergeometric(
    rng: np.random.Generator, size: Size, population: Numbers, marked: Numbers, drawn: Numbers
) -> object:
    if np.max(population) >= 1e9:  # NumPy's limit.
        return HYPERGEOMETRIC.quantile(rng.random(size), population, marked, drawn)
    good, bad, taken = (np.asarray(each).astype(np.int64) for each in (marked, population - marked, drawn))
    return rng.hypergeometric(good, bad, taken, size)


HYPERGEOMETRIC: Family = Family(
    name="hypergeometric",
    title="Hypergeometric",
    arguments=(
        Argument("population", "N", COUNT, 50),
        Argument("marked", "K", COUNT, 20),
        Argument("drawn", "n", COUNT, 10),
    ),
    orders=(Order("marked", "population"), Order("drawn", "population")),
    outcomes=COUNT,
    ends=lambda population, marked, drawn: (
        np.fmax(0.0, marked + drawn - population),
        np.fmin(population, np.fmin(marked, drawn)),
    ),
    density=_hypergeometric_density,
    tails=lambda x, population, marked, drawn: summed_tails(
        HYPERGEOMETRIC.log_density, x, np.minimum(marked, drawn), population, marked, drawn
    ),
    draw=_draw_hypergeometric,
    moments=_hypergeometric_moments,
)

DISCRETE_UNIFORM = Family(
    name="discrete_uniform",
    title="Discrete uniform",
    arguments=(Argument("low", "a", INTEGER, 1), Argument("high", "b", INTEGER, 10)),
    orders=(Order("low", "high"),),
    outcomes=INTEGER,
    ends=lambda low, high: (low, high),
    density=lambda x, low, high: -np.log(high - low + 1),
    tails=lambda x, low, high: tails_from_shares(x - low + 1, high - x),
    draw=lambda rng, size, low, high: low + np.floor(rng.random(size) * (high - low + 1)),
    moments=lambda low, high: ((low + high) / 2, np.sqrt((high - low) * (high - low + 2) / 12)),
)

ALL = (
    BERNOULLI,
    BINOMIAL,
    GEOMETRIC,
    NEGATIVE_BINOMIAL,
    BETA_BINOMIAL,
    POISSON,
    HYPERGEOMETRIC,
    DISCRETE_UNIFORM,
)
