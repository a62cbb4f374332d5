"""Quantiles in normal scores: a rule made of them, and a search for them where the CDF is costly."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from scipy import special

from mapgui.arrays import Floats
from mapgui.compute.continuous.cumulative import REACHING
from mapgui.compute.distribution import Distribution
from mapgui.numerics import spread_between

# It brackets a quantile where nothing nearer is known.
LARGEST = 1e300
_MOST_ROUNDS = 80


def even_rule(distribution: Distribution, scores: Floats) -> tuple[Floats, Floats]:
    """Ascending quantiles at even normal scores, and weights. Beside a density, atoms keep their own."""
    levels, weights = special.ndtr(scores), special.softmax(-(scores**2) / 2)
    if not (distribution.has_density and len((atoms := distribution.atoms).at)):
        return distribution.quantile(levels), weights
    passed = np.append(0, atoms.probability.cumsum())
    levels *= 1 - passed[-1]
    levels += passed[(distribution.cdf(atoms.at) - passed[1:]).searchsorted(levels)]
    at = np.append(distribution.quantile(levels), atoms.at)
    return np.sort(at), np.append(weights * (1 - passed[-1]), atoms.probability)[at.argsort()]


def invert(
    cdf: Callable[[Floats], Floats],
    known: tuple[Floats, Floats],
    levels: Sequence[float],
    gap: float,
    *,
    whole: bool = False,
) -> list[float]:
    """`known` holds ascending values that bracket the levels, and the CDF there.

    A bracket closes in from both sides until it spans `gap` in normal scores. The error is about gap squared.
    """
    at, below = known
    found, spans = [math.nan] * len(levels), [math.inf] * len(levels)
    for _ in range(_MOST_ROUNDS):
        scores = special.ndtri(np.clip(below, 1e-15, 1 - 1e-15)).tolist()
        wanted: list[float] = []
        for index, level in enumerate(levels):
            place = min(max(int((below < level * REACHING).sum()), 1), len(at) - 1)
            (low, high), span = at[place - 1 : place + 1].tolist(), scores[place] - scores[place - 1]
            if high <= (low + 1 if whole else math.nextafter(low, math.inf)):
                found[index] = high
                continue
            found[index], *around = _guesses(at.tolist(), scores, place, float(special.ndtri(level)), gap)
            if span > gap:
                if span > spans[index] / 4:
                    around += spread_between(np.array([low]), np.array([high]), 4)[0, 1:-1].tolist()
                wanted += np.clip(np.round(around), low + 1, high - 1).tolist() if whole else around
            spans[index] = span
        if not wanted:
            break
        new = np.unique(wanted)
        at, order = np.unique(np.append(at, new), return_index=True)
        below = np.append(below, cdf(new))[order]
    return (np.ceil(found) + 0.0).tolist() if whole else found


def _guesses(at: list[float], scores: list[float], place: int, target: float, gap: float) -> list[float]:
    """The likeliest value in the bracket that ends at `place`, then one likely below it and one above."""
    # In normal scores, a CDF is nearly straight. The two nearest points may both lie on one side.
    miss, last = min(
        (max(target - scores[last - 1], scores[last] - target), last)
        for last in range(max(place - 1, 1), min(place + 2, len(at)))
        if last == place or scores[last] - scores[last - 1] > gap / 4
    )
    low, high, span = at[last - 1], at[last], max(scores[last] - scores[last - 1], 1e-12)
    reach = max(miss * min(miss, 1) / 5, gap / 3)
    shares = [min(max((target + off - scores[last - 1]) / span, -3), 4) for off in (0, -reach, reach)]
    if (low > 0 or high < 0) and not 0.85 < low / high < 1.15:
        # A tail or a pole may span many powers of ten.
        first, second = math.log(abs(low)), math.log(abs(high))
        found = [math.copysign(math.exp(min(first + share * (second - first), 709)), low) for share in shares]
    else:
        found = [low + share * (high - low) for share in shares]
    return [min(max(each, at[place - 1]), at[place]) for each in found]
