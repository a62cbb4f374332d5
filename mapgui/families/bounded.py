"""Continuous families on an interval."""

import numpy as np
from scipy import special

from mapgui.arrays import Floats, Numbers
from mapgui.families.domain import POSITIVE, PROBABILITY, REAL
from mapgui.families.family import Argument, Family, Order
from mapgui.families.kernels import is_large, log_beta_kernel
from mapgui.families.tails import Tails, beta_tails, from_smaller

ALPHA = Argument("alpha", "α", POSITIVE, 2)
BETA_SHAPE = Argument("beta", "β", POSITIVE, 2)
_LOW = Argument("low", "a", REAL, 0)
_HIGH = Argument("high", "b", REAL, 1)


def _beta_density(x: Floats, alpha: Numbers, beta: Numbers) -> Numbers:
    plain: Floats = special.xlogy(alpha - 1, x) + special.xlog1py(beta - 1, -x) - special.betaln(alpha, beta)
    if not is_large(alpha + beta):
        return plain
    precise = log_beta_kernel(alpha, beta, x, 1 - x) - np.log(x * (1 - x))
    # At a shape of 1 the plain form is exact, and level where the density is.
    return np.where(np.isfinite(precise) & (alpha != 1) & (beta != 1), precise, plain)


BETA = Family(
    name="beta",
    title="Beta",
    arguments=(ALPHA, BETA_SHAPE),
    outcomes=PROBABILITY,
    density=_beta_density,
    tails=lambda x, alpha, beta: beta_tails(alpha, beta, x, 1 - x),
    inverse=lambda q, alpha, beta: np.asarray(special.betaincinv(alpha, beta, q), dtype=float),
    draw=lambda rng, size, alpha, beta: rng.beta(alpha, beta, size),
    moments=lambda alpha, beta: (
        alpha / (total := alpha + beta),
        np.sqrt(alpha / total * beta / total / (total + 1)),
    ),
)


def tails_from_shares(below: Numbers, above: Numbers) -> Tails:
    """From two numbers in the ratio of the tails."""
    return from_smaller(np.log(np.minimum(below, above) / (below + above)), np.less(below, above))


UNIFORM = Family(
    name="uniform",
    title="Uniform",
    arguments=(_LOW, _HIGH),
    orders=(Order("low", "high", strict=True),),
    ends=lambda low, high: (low, high),
    density=lambda x, low, high: -np.log(high - low),
    tails=lambda x, low, high: tails_from_shares(x - low, high - x),
    inverse=lambda q, low, high: low + q * (high - low),
    moments=lambda low, high: ((low + high) / 2, (high - low) / 12**0.5),
)


def _triangular_density(x: Floats, low: Numbers, peak: Numbers, high: Numbers) -> Numbers:
    # A side of no width gives 0 / 0 at the peak, which fmin passes over.
    height: Floats = np.fmin((x - low) / (peak - low), (high - x) / (high - peak))
    return np.log(2 * height / (high - low))


def _triangular_tails(x: Floats, low: Numbers, peak: Numbers, high: Numbers) -> Tails:
    rising = x < peak
    side = np.where(rising, peak - low, high - peak)
    to_end, to_peak = np.where(rising, x - low, high - x), abs(x - peak)
    outer = to_end / side * to_end
    inner = np.where(rising, high - peak, peak - low) + to_peak * (1 + to_end / side)
    return tails_from_shares(np.where(rising, outer, inner), np.where(rising, inner, outer))


TRIANGULAR = Family(
    name="triangular",
    title="Triangular",
    arguments=(_LOW, Argument("peak", "c", REAL, 0.5), _HIGH),
    orders=(Order("low", "high", strict=True), Order("low", "peak"), Order("peak", "high")),
    ends=lambda low, peak, high: (low, high),
    kinks=lambda low, peak, high: (peak,),
    density=_triangular_density,
    tails=_triangular_tails,
    inverse=lambda q, low, peak, high: np.where(
        q * (high - low) < peak - low,
        low + np.sqrt(q * (high - low) * (peak - low)),
        high - np.sqrt((1 - q) * (high - low) * (high - peak)),
    ),
    moments=lambda low, peak, high: (
        (low + peak + high) / 3,
        np.hypot(high - low, np.hypot(peak - low, high - peak)) / 6,
    ),
)

ALL = (BETA, UNIFORM, TRIANGULAR)
