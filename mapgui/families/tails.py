"""The logs of both tails of a distribution, accurate where the tails themselves underflow."""

from collections.abc import Callable
from math import log

import numpy as np
from scipy import special

from mapgui.arrays import Flags, Floats, Numbers
from mapgui.families.kernels import log_beta_kernel, log_gamma_kernel
from mapgui.progress import checkpoint

Tails = tuple[Numbers, Numbers]

MAX_SUMMED_TERMS = 1_000_000
_UNDERFLOWING = 1e-250


def log_one_minus_exp(x: Numbers) -> Floats:
    return np.where(x > -log(2), np.log(-np.expm1(x)), np.log1p(-np.exp(x)))


def from_log_sf(log_sf: Numbers) -> Tails:
    return log_one_minus_exp(log_sf), log_sf


def from_log_hazard(log_hazard: Numbers) -> Tails:
    """From the log of the cumulative hazard, -log P(X > x)."""
    below, above = from_log_sf(-np.exp(log_hazard))
    return np.where(log_hazard < -40, log_hazard, below), above


def from_smaller(log_smaller: Numbers, is_lower: Flags | bool) -> Tails:
    log_larger = np.log1p(-np.exp(log_smaller))
    return np.where(is_lower, log_smaller, log_larger), np.where(is_lower, log_larger, log_smaller)


def normal_tails(z: Numbers) -> Tails:
    return special.log_ndtr(z), special.log_ndtr(-z)


def gamma_tails(shape: Numbers, x: Numbers) -> Tails:
    below, above = np.asarray([special.gammainc(shape, x), special.gammaincc(shape, x)], dtype=float)
    # At large shapes, SciPy's series for the lower tail stops before it has converged.
    unconverged = (shape > 1e4) & (x < shape - 4 * np.sqrt(shape))
    log_below = _log_mended(below, (below < _UNDERFLOWING) | unconverged, _far_below_gamma, shape, x)
    log_above = _log_mended(above, above < _UNDERFLOWING, _far_above_gamma, shape, x)
    return from_smaller(np.minimum(log_below, log_above), below < above)


def beta_tails(alpha: Numbers, beta: Numbers, x: Numbers, y: Numbers) -> Tails:
    """`y` is 1 - x. Only the smaller of the two need be exact."""
    mirrored = np.greater(x, y)
    a, b = np.where(mirrored, beta, alpha), np.where(mirrored, alpha, beta)
    x, y = np.minimum(x, y), np.maximum(x, y)
    below, above = np.asarray([special.betainc(a, b, x), special.betainc(b, a, y)], dtype=float)
    # SciPy's own upper tail is ten times slower, and is needed only where y's rounding would show.
    delicate = np.broadcast_to((x < 1e-3) | (b > 1e3), above.shape)
    above = np.where(delicate, 1 - below, above)
    exact = delicate & (below > 0.99)
    above[exact] = special.betaincc(*(np.broadcast_to(each, above.shape)[exact] for each in (a, b, x)))
    log_below = _log_mended(below, below < _UNDERFLOWING, _far_below_beta, a, b, x, y)
    log_above = _log_mended(above, above < _UNDERFLOWING, _far_below_beta, b, a, y, x)
    return from_smaller(np.minimum(log_below, log_above), (below < above) != mirrored)


def summed_tails(log_mass: Callable[..., Numbers], x: Floats, last: Numbers, *args: Numbers) -> Tails:
    """For a distribution on 0 to `last` whose CDF has no closed form."""
    terms = int(np.nanmax(last, initial=0)) + 1
    if terms > MAX_SUMMED_TERMS + 1:
        raise ValueError(f"Its probabilities can be added up for at most {MAX_SUMMED_TERMS:,} values.")
    counts = np.arange(terms + 1.0)
    # One table serves all the x that share their arguments.
    settings = np.stack(np.broadcast_arrays(last, *args), axis=-1)
    x, table = np.broadcast_arrays(x, np.arange(settings[..., 0].size).reshape(settings.shape[:-1]))
    place = np.clip(np.nan_to_num(x), 0, terms - 1).astype(int)
    settings = settings.reshape(-1, len(args) + 1)
    below, above = np.empty(x.shape), np.empty(x.shape)
    step = max(1, 2**16 // terms)
    for start in range(0, len(settings), step):
        checkpoint()
        ends, *columns = settings[start : start + step].T[..., None]
        masses = np.where(counts <= ends, np.fmax(log_mass(counts, *columns), -np.inf), -np.inf)
        chosen = (start <= table) & (table < start + step)
        row, column = table[chosen] - start, place[chosen]
        below[chosen] = np.logaddexp.accumulate(masses, axis=1)[row, column]
        above[chosen] = np.logaddexp.accumulate(masses[:, ::-1], axis=1)[row, terms - 1 - column]
    return from_smaller(np.minimum(below, above), below < above)


def _log_mended(tail: Numbers, far: Flags | bool, log_far: Callable[..., Numbers], *args: Numbers) -> Floats:
    log_tail = np.array(np.log(tail))
    if np.any(far):
        there = [np.broadcast_to(each, log_tail.shape)[far] for each in args]
        log_tail[far] = np.fmax(log_far(*there), -np.inf)
    return log_tail


def _log_fraction(first: Floats, term: Callable[[int], tuple[Floats, Floats]], depth: int) -> Floats:
    """The log of first + a1 / (b1 + a2 / (b2 + …)), where term(m) gives am and bm."""
    rest = np.zeros_like(first)
    for m in range(depth, 0, -1):
        numerator, denominator = term(m)
        rest = numerator / (denominator + rest)
    return np.log(first + rest)


def _far_below_gamma(a: Floats, x: Floats) -> Numbers:
    return log_gamma_kernel(a, x) - _log_fraction(a - x, lambda m: (m * x, a - x + m), 30)


def _far_above_gamma(a: Floats, x: Floats) -> Numbers:
    return log_gamma_kernel(a, x) - _log_fraction(x - a + 1, lambda m: (m * (a - m), x - a + 1 + 2 * m), 6)


def _far_below_beta(a: Floats, b: Floats, x: Floats, y: Floats) -> Numbers:
    """The continued fraction of DiDonato and Morris (1992)."""
    distance = a * y - b * x + 1

    def term(m: int) -> tuple[Floats, Floats]:
        shared = m * (b - m) * x / (a + 2 * m - 1)
        return (
            shared * x * (a + m - 1) / (a + 2 * m - 1) * (a + b + m - 1),
            m + shared + (a + m) / (a + 2 * m + 1) * (distance + m * (1 + y)),
        )

    return log_beta_kernel(a, b, x, y) - _log_fraction(a / (a + 1) * distance, term, 6)
