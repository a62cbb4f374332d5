"""Log densities in the deviance form, which does not cancel at huge counts or shapes.

Each is its own peak height less a deviance that is zero at the peak (Loader, 2000). Counts need not be whole.
"""

import math

import numpy as np
from scipy import special

from mapgui.arrays import Floats, Numbers

LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2

# Below this, the textbook formulas keep twelve decimals, and they are quicker.
_LARGE = 100
_STIRLING_FROM = 20


def is_large(values: Numbers) -> bool:
    return bool((values > _LARGE).any() if isinstance(values, np.ndarray) else values > _LARGE)


def log_peak(count: Numbers) -> Numbers:
    """The log of the Poisson probability of a count, at a rate equal to it."""
    if isinstance(count, float | int):
        return _by_stirling(count) if count > _STIRLING_FROM else _by_log_gamma(count)
    return np.where(count > _STIRLING_FROM, _by_stirling(count), _by_log_gamma(count))


def _by_log_gamma(count: Numbers) -> Numbers:
    return special.xlogy(count, count) - count - special.gammaln(count + 1)


def _by_stirling(count: Numbers) -> Numbers:
    s = 1 / (count * count)
    error = (1 / 12 - s * (1 / 360 - s * (1 / 1260 - s * (1 / 1680 - s / 1188)))) / count
    return -LOG_ROOT_TWO_PI - np.log(count) / 2 - error


def deviance(count: Numbers, expected: Numbers) -> Numbers:
    """count·log(count / expected) + expected - count."""
    if isinstance(count, float) and count == 0:
        return expected
    ratio = np.minimum(np.divide(expected, count), 1e300)
    # A ratio within rounding of 1 is 1: a count of 1e40 would magnify its last digit.
    excess: Floats = count * np.where(abs(ratio - 1) < 1e-15, 0.0, ratio - 1 - np.log(ratio))
    return excess if isinstance(count, float) else np.where(count == 0, expected, excess)


def log_poisson(count: Numbers, rate: Numbers) -> Numbers:
    return log_peak(count) - deviance(count, rate)


def log_binomial_peak(successes: Numbers, failures: Numbers) -> Numbers:
    return log_peak(successes) + log_peak(failures) - log_peak(successes + failures)


def binomial_deviance(successes: Numbers, failures: Numbers, p: Numbers, q: Numbers) -> Numbers:
    """`q` is 1 - p, which the caller may know to more digits."""
    trials = successes + failures
    return deviance(successes, trials * p) + deviance(failures, trials * q)


def log_binomial(successes: Numbers, failures: Numbers, p: Numbers, q: Numbers) -> Numbers:
    return log_binomial_peak(successes, failures) - binomial_deviance(successes, failures, p, q)


def log_gamma_kernel(shape: Numbers, x: Numbers) -> Numbers:
    """The log of x^shape exp(-x) / Γ(shape)."""
    return np.log(shape) + log_poisson(shape, x)


def log_beta_kernel(alpha: Numbers, beta: Numbers, x: Numbers, y: Numbers) -> Numbers:
    """The log of x^alpha y^beta / B(alpha, beta), where y is 1 - x."""
    return log_binomial(alpha, beta, x, y) - np.log(1 / alpha + 1 / beta)


def log_one_plus_square(z: Numbers) -> Floats:
    result: Floats = np.log1p(np.square(z))
    overflowed = np.isinf(result)
    return np.where(overflowed, 2 * np.log(np.abs(z)), result) if overflowed.any() else result
