"""The heaviest atom, and the heaviest atoms that together hold a given probability."""

from collections.abc import Sequence

import numpy as np

from mapgui.arrays import Flags, Floats, Indices
from mapgui.compute.distribution import Maximum

BLOCK = 1024
TIE = 1e-9
# A sum that equals a level must reach it, however it was rounded.
REACHING = 1 - 1e-12

# Neighbours on a broad peak come within TIE of each other, so only rounding may make them level.
_ROUNDING = 3e-14


def by_blocks(operation: np.ufunc, values: Floats) -> Floats:
    return np.asarray(operation.reduceat(values, np.arange(0, len(values), BLOCK)))


def runs(chosen: Flags) -> tuple[Indices, Indices]:
    """The first and last index of each unbroken stretch."""
    changes = np.flatnonzero(np.diff(chosen, prepend=False, append=False))
    return changes[::2], changes[1::2] - 1


def heaviest_hypothesis(at: Floats, log_heights: Floats, labels: Sequence[str]) -> Maximum:
    best = np.flatnonzero(log_heights >= log_heights.max() - TIE)
    value, label = float(at[best[0]]), labels[best[0]]
    if len(best) == 1:
        return Maximum("atom", value, label=label)
    return Maximum("tied", value, ties=tuple(at[best].tolist()), label=label)


def heaviest_value(at: Floats, log_heights: Floats) -> Maximum:
    """Three or more level neighbours are a plateau, whose middle is rounded down to one of them."""
    top = float(log_heights.max())
    firsts, lasts = runs(log_heights >= top - TIE)
    best = np.zeros(len(at), dtype=bool)
    best[firsts] = True
    wide = firsts < lasts
    for first, last in zip(firsts[wide].tolist(), lasts[wide].tolist(), strict=True):
        peak = log_heights[first : last + 1]
        best[first : last + 1] = peak >= peak.max() - _ROUNDING * max(1.0, abs(top))
    firsts, lasts = runs(best)
    widest = (lasts - firsts).argmax()
    if lasts[widest] - firsts[widest] >= 2:
        first, last = float(at[firsts[widest]]), float(at[lasts[widest]])
        middle = at[at.searchsorted((first + last) / 2, "right") - 1]
        return Maximum("plateau", float(middle), range=(first, last))
    ties = tuple(at[best].tolist())
    return Maximum("tied", ties[0], ties=ties) if len(ties) > 1 else Maximum("atom", ties[0])


def heaviest_set(weights: Floats, level: float) -> Flags:
    """Heaviest first, until they hold the level. Equal weights enter from the middle."""
    needed = level * weights.sum() * REACHING
    lightest = _lightest_needed(weights, needed)
    chosen = weights > lightest * (1 + _ROUNDING)
    equal = np.flatnonzero((weights >= lightest * (1 - _ROUNDING)) & ~chosen)
    count = int(np.clip(np.ceil((needed - weights.sum(where=chosen)) / lightest), 1, len(equal)))
    start = (len(equal) - count) // 2
    chosen[equal[start : start + count]] = True
    return chosen


def _lightest_needed(weights: Floats, needed: float) -> float:
    """Blocks of neighbours bracket the answer, so that few of a million weights need sorting."""
    sums, lows, highs = (by_blocks(each, weights) for each in (np.add, np.minimum, np.maximum))

    def cut(heights: Floats) -> float:
        order = np.argsort(-heights)
        return float(heights[order[sums[order[:-1]].cumsum().searchsorted(needed)]])

    inside = lows > cut(highs)
    undecided = ~inside & (highs >= cut(lows))
    candidates = np.sort(weights[np.repeat(undecided, BLOCK)[: len(weights)]])[::-1]
    place = candidates.cumsum().searchsorted(needed - sums[inside].sum())
    return float(candidates[min(place, np.count_nonzero(candidates) - 1)])
