"""Setting one bar of a discrete prior by hand. The others keep their proportions, and the sum stays 1."""

import numpy as np

from mapgui.arrays import Floats, Indices
from mapgui.compute.discrete.atoms import AtomDistribution
from mapgui.compute.discrete.sketch import spans_of
from mapgui.model.document import Component, Hypothesis, Prior

_MOST_CORNERS = 500
# A bar that held everything would leave the others no proportions to keep.
_MOST_SHARE = 0.999


def reweighted(
    hypotheses: tuple[Hypothesis, ...], slots: Indices, slot: int, reach: int, probability: float
) -> tuple[Hypothesis, ...]:
    """`slots` says where each hypothesis is drawn. Those nearer to `slot` than `reach` follow it in part."""
    weights = np.array([each.weight for each in hypotheses], dtype=float)
    weights = _pulled(weights, np.ones(len(slots)), abs(slots - slot) / reach, float(f"{probability:.3g}"))
    return tuple(each.but(weight=weight) for each, weight in zip(hypotheses, _tidy(weights), strict=True))


def reshaped(prior: AtomDistribution, at: float, reach: float, probability: float) -> Prior:
    """A polyline through the prior's integers. Those nearer to `at` than `reach` follow it in part."""
    x = np.union1d(_corners(prior), np.clip([at - reach, at, at + reach], prior.at[0], prior.at[-1]))
    heights = prior.atoms.probability[prior.at.searchsorted(x)]
    y = _pulled(heights, spans_of(x), abs(x - at) / reach, probability)
    return (Component("polyline", {"x": tuple(x.tolist()), "y": _tidy(y)}),)


def _pulled(heights: Floats, spans: Floats, distances: Floats, probability: float) -> Floats:
    """Each height stands for `spans` values; the one at distance 0 becomes the probability."""
    pull = np.maximum(1 - distances, 0)
    kept = (1 - pull) * heights
    kept = kept if kept.any() else 1 - pull
    height = np.clip(probability, 0, _MOST_SHARE / (pull @ spans))
    return np.asarray(pull * height + kept * (1 - height * (pull @ spans)) / (kept @ spans))


def _corners(prior: AtomDistribution) -> Floats:
    """Every integer if there are few; else enough to follow the prior's bulk and its ends."""
    if len(prior.at) <= _MOST_CORNERS:
        return prior.at
    shares = np.linspace(0, 1, _MOST_CORNERS // 5)
    low, high = prior.support
    even = np.round(low + (high - low) * shares)
    return np.clip(
        np.concatenate((prior.quantile(shares), even, [low - 1, high + 1])), prior.at[0], prior.at[-1]
    )


def _tidy(weights: Floats) -> tuple[float, ...]:
    return tuple(float(f"{weight:.4g}") for weight in weights)
