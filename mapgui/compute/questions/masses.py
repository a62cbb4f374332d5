"""The probability of stretches of an axis, in logs, so that a far tail keeps its digits."""

import math

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.derived.sampled import atoms_below
from mapgui.compute.distribution import Distribution
from mapgui.numerics import gauss_rule

# Below this, a difference of two CDFs has lost digits that the density still has.
_SMALL = 1e-4
_HALVINGS = 0.5 ** np.concatenate([np.arange(1, 60), np.arange(60, 400, 2)])
_FARTHEST = 1e130


def log_masses(distribution: Distribution, edges: Floats, *, precise: bool) -> Floats:
    """Of the density alone, between neighbouring edges. Only `precise` takes care over the small ones."""
    masses = np.diff(distribution.cdf(edges) - atoms_below(distribution, edges)).clip(0)
    with np.errstate(all="ignore"):
        logs = np.log(masses)
        for index in np.flatnonzero((masses < _SMALL) & precise):
            found = log_sum(_terms(distribution, *edges[index : index + 2].tolist())[1])
            # Mass that is pressed against the last float is the CDF's to know.
            if not masses[index] - math.exp(found) > 1e-9:
                logs[index] = found
    return np.asarray(logs)


def _terms(distribution: Distribution, low: float, high: float) -> tuple[Floats, Floats]:
    """Nodes and their log masses. Panels shrink toward both ends, where a tail's mass lies."""
    marks = distribution.landmarks
    if math.isfinite(high - low):
        steps = (high - low) * _HALVINGS
    else:
        scale = float(np.ptp(distribution.quantile(np.array([0.25, 0.75])))) or 1.0
        steps = scale * np.concatenate([_HALVINGS[:59], [1.0], 1 / _HALVINGS])
    edges = np.unique(np.concatenate([[low, high], low + steps, high - steps, marks]))
    edges = edges[(edges >= max(low, -_FARTHEST)) & (edges <= min(high, _FARTHEST))]
    widths, (nodes, weights) = np.diff(edges)[:, None], gauss_rule(12)
    x = edges[:-1, None] + widths * nodes
    terms = distribution.log_density(x) + np.log(widths * weights)
    return x[terms < np.inf], terms[terms < np.inf]


def log_sum(logs: Floats) -> float:
    top = float(logs.max(initial=-np.inf))
    return top + math.log(np.exp(logs - top).sum()) if top > -math.inf else top
