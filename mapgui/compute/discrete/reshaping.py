"""Setting one bar of a discrete prior by hand. The others keep their proportions, and the sum stays 1."""

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.discrete.atoms import AtomDistribution
from mapgui.model.document import Component, Hypothesis, Prior

_MOST_CORNERS = 500
# A bar that held everything would leave the others no proportions to keep.
_MOST_SHARE = 0.999


def reweighted(hypotheses: tuple[Hypothesis, ...], row: int, probability: float) -> tuple[Hypothesis, ...]:
    others = np.array([each.weight for each in hypotheses], dtype=float)
    others[row] = 0
    if not others.any():
        others = (np.arange(len(others)) != row).astype(float)
    share = float(np.clip(round(probability, 3), 0, _MOST_SHARE))
    weights = others / others.sum() * (1 - share)
    weights[row] = share
    return tuple(each.but(weight=weight) for each, weight in zip(hypotheses, _tidy(weights), strict=True))


def reshaped(prior: AtomDistribution, at: float, reach: float, probability: float) -> Prior:
    """A polyline through the prior's integers. Those nearer to `at` than `reach` follow it in part."""
    x = np.union1d(_corners(prior), np.clip([at - reach, at, at + reach], prior.at[0], prior.at[-1]))
    pull = np.maximum(1 - abs(x - at) / reach, 0)
    kept = (1 - pull) * prior.atoms.probability[prior.at.searchsorted(x)]
    # How many integers each corner stands for.
    spans = np.diff(np.concatenate(([x[0] - 0.5], (x[1:] + x[:-1]) / 2, [x[-1] + 0.5])))
    kept = kept if kept.any() else 1 - pull
    height = np.clip(probability, 0, _MOST_SHARE / (pull @ spans))
    y = pull * height + kept * (1 - height * (pull @ spans)) / (kept @ spans)
    return (Component("polyline", {"x": tuple(x.tolist()), "y": _tidy(y)}),)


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
