"""Families that no document names, but that sufficient statistics follow."""

from collections.abc import Callable
from dataclasses import replace
from math import log

import numpy as np
from scipy import special

from mapgui.arrays import Floats, Numbers
from mapgui.families import FAMILIES, NON_NEGATIVE, POSITIVE, Argument, Family
from mapgui.families.tails import Tails, from_smaller, log_one_minus_exp

_GAMMA, _POISSON = FAMILIES["gamma"], FAMILIES["poisson"]
_TERMS = np.arange(-48.0, 49.0)


def largest_of(family: Family, count: float) -> Family:
    """The largest of so many observations."""

    def tails(x: Floats, *args: Numbers) -> Tails:
        below = count * family.log_cdf(x, *args)
        return below, log_one_minus_exp(below)

    def density(x: Floats, *args: Numbers) -> Numbers:
        below, here = family.log_cdf(x, *args), family.log_density(x, *args)
        if family.discrete:
            return count * below + log_one_minus_exp(count * np.log1p(-np.minimum(np.exp(here - below), 1)))
        return log(count) + (count - 1) * below + here

    def moments(low: Numbers, high: Numbers) -> tuple[Numbers, Numbers]:
        """Roughly, and of a uniform family: they only place the points of a grid."""
        return high - (gap := (high - low) / (count + 1)), gap

    return replace(
        family,
        density=density,
        tails=tails,
        moments=moments,
        inverse=lambda level, *args: family.quantile(level ** (1 / count), *args),
    )


def _poisson_mixture(term: Callable[..., Floats], x: Floats, *args: Numbers) -> Floats:
    """The log of Σ Poisson(j; shift) · term(x; shape + j, rate).

    The terms make a smooth bell in j, so where it is wide, evenly spaced ones give the sum to full accuracy.
    """
    x, shape, rate, shift = (each[..., None] for each in np.broadcast_arrays(x, *args))
    peak = np.nan_to_num(np.sqrt(shape**2 / 4 + shift * rate * x) - shape / 2)
    stride = np.maximum(np.floor(np.sqrt(peak * (peak + shape) / (2 * peak + shape)) / 2.5), 1)
    j = np.round(peak) + stride * _TERMS
    terms = _POISSON.log_density(j, shift) + term(x, shape + np.maximum(j, 0), rate)
    return np.asarray(special.logsumexp(terms + np.log(stride), axis=-1))


def _noncentral_density(x: Floats, *args: Numbers) -> Floats:
    """By a Bessel function, which is quicker than the sum, wherever that stays within a float's range."""
    x, shape, rate, shift = np.broadcast_arrays(x, *args)
    y = rate * x
    bessel = special.ive(shape - 1, 2 * np.sqrt(shift * y))
    heights = np.array(
        np.log(rate * bessel) - (np.sqrt(y) - np.sqrt(shift)) ** 2 + (shape - 1) / 2 * np.log(y / shift)
    )
    lost = ~((bessel > 1e-250) & np.isfinite(heights)) & (x >= 0)
    if lost.any():
        heights[lost] = _poisson_mixture(_GAMMA.log_density, x[lost], shape[lost], rate[lost], shift[lost])
    return heights


def _noncentral_tails(x: Floats, shape: Numbers, rate: Numbers, shift: Numbers) -> Tails:
    is_lower = np.asarray(x * rate < shape + shift)
    below, above = (_poisson_mixture(tail, x, shape, rate, shift) for tail in (_GAMMA.log_cdf, _GAMMA.log_sf))
    return from_smaller(np.where(is_lower, below, above), is_lower)


def _noncentral_moments(shape: Numbers, rate: Numbers, shift: Numbers) -> tuple[Numbers, Numbers]:
    return (shape + shift) / rate, np.sqrt(shape + 2 * shift) / rate


def _rough_noncentral_quantile(level: Floats, *args: Numbers) -> Floats:
    """That of the gamma with the same moments: it only places the points of a grid."""
    mean, sd = _noncentral_moments(*args)
    return _GAMMA.quantile(level, (mean / sd) ** 2, mean / sd**2)


# A scaled noncentral chi-squared, with 2 · shape degrees of freedom and noncentrality 2 · shift.
NONCENTRAL_GAMMA = Family(
    name="noncentral_gamma",
    title="Noncentral gamma",
    arguments=(*_GAMMA.arguments, Argument("shift", "λ", POSITIVE, 1)),
    outcomes=NON_NEGATIVE,
    density=_noncentral_density,
    tails=_noncentral_tails,
    inverse=_rough_noncentral_quantile,
    moments=_noncentral_moments,
)
