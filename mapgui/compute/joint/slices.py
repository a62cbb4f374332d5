"""The posterior as slices: values of one unknown, each with the conditional distribution of the other."""

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.joint.marginal import Marginal
from mapgui.compute.joint.panels import NODE_WEIGHTS, NODES
from mapgui.numerics import gauss_rule

# The ends and middles of the steps in which a panel's mass is added up.
_STEPS = 32
_SHARES = np.linspace(0, 1, 2 * _STEPS + 1)


def _rule(order: int, pieces: int) -> tuple[Floats, Floats]:
    """Gauss's rule on each of so many equal pieces of a panel."""
    nodes, weights = gauss_rule(order)
    return ((np.arange(pieces)[:, None] + nodes) / pieces).ravel(), np.tile(weights, pieces)


def _outer_rule(marginal: Marginal, pieces: int) -> tuple[Floats, Floats]:
    """Ascending values and their weights."""
    _, positions, weights = marginal.whole.nodes(*_rule(16, pieces))
    kept = weights > 1e-18
    positions = np.clip(positions[kept], marginal.tails[0].position, marginal.tails[1].position)
    return marginal.axis.value(positions), weights[kept] / weights[kept].sum()


def product_rule(marginal: Marginal) -> tuple[Floats, Floats, Floats]:
    """Outer values, inner values and weights."""
    at, outer_weights = _outer_rule(marginal, 1)
    axis = marginal.slicer.inner.axis
    panels, positions, weights = marginal.slicer.cut(at, exact=True).panels.nodes(*gauss_rule(14))
    weights *= outer_weights[panels.row, None]
    kept = weights > 1e-20
    outer = np.broadcast_to(at[panels.row, None], kept.shape)
    return outer[kept], axis.value(np.clip(positions[kept], *axis.reach)), weights[kept] / weights[kept].sum()


def rough_rule(marginal: Marginal) -> tuple[Floats, Floats, Floats]:
    """Like `product_rule`, to about three digits, from the slices that have already been cut."""
    (at, row, inner, log_shares), panels = marginal.cloud, marginal.panels[marginal.panels.filled]
    masses = np.exp(panels.heights - marginal.log_total) * NODE_WEIGHTS * (panels.high - panels.low)[:, None]
    nearest = np.interp(marginal.axis.value(panels.positions(NODES)), at, np.arange(len(at))).round()
    weights = np.bincount(nearest.astype(int).ravel(), masses.ravel(), len(at))[row] * np.exp(log_shares)
    kept = weights > 1e-10
    return at[row[kept]], inner[kept], weights[kept] / weights[kept].sum()


def conditional_quantiles(marginal: Marginal, at: Floats, levels: Floats) -> Floats:
    """A row for each value, and a column for each level. A slice without mass lies at the axis's centre."""
    panels, mass = marginal.slicer.cut(at, exact=True).panels.ordered().heavier_than(1e-13)
    heights = panels.heights_at(_SHARES)
    heights = np.maximum(heights - heights.max(axis=1, keepdims=True), -600)
    density = np.exp(heights)
    steps = density[:, :-1:2] + 4 * density[:, 1::2] + density[:, 2::2]
    steps *= (mass / steps.sum(axis=1))[:, None]
    # The slices lie end to end, each with a mass of 1.
    ends = np.append(0, np.cumsum(steps))
    rows, first, count = np.unique(panels.row, return_index=True, return_counts=True)
    first, last = _STEPS * first[:, None], _STEPS * (first + count)[:, None]
    wanted = ends[first] + levels * (ends[last] - ends[first])
    found = np.clip(ends.searchsorted(wanted) - 1, first, last - 1)
    panel, step = np.divmod(found, _STEPS)
    share = ((wanted - ends[found]) / steps[panel, step]).clip(0, 1)
    part = _within_step(share, *(heights[panel, 2 * step + each] for each in range(3)))
    positions, axis = np.zeros((len(at), len(levels))), marginal.slicer.inner.axis
    positions[rows] = panels.low[panel] + (panels.high - panels.low)[panel] * (step + part) / _STEPS
    return axis.value(np.clip(positions, *axis.reach))


def _within_step(share: Floats, first: Floats, middle: Floats, last: Floats) -> Floats:
    """How far into a step this share of its mass lies, where the log density is nearly straight."""
    rise = np.where(last == first, 1e-100, last - first)
    part = (np.log1p(share * np.expm1(rise)) / rise).clip(0, 1)
    bulge = (middle - (first + last) / 2).clip(-0.5, 0.5)
    return np.asarray(part + 2 / 3 * bulge * part * (1 - part) * (1 - 2 * part))


def enclosing_heights(marginal: Marginal, shares: Floats) -> Floats:
    """The log heights of the surface above which it holds these shares of its mass."""
    at, outer_weights = _outer_rule(marginal, 3)
    at, outer_weights = at[outer_weights > 1e-5], outer_weights[outer_weights > 1e-5]
    rule = _rule(3, 24)
    panels, positions, weights = marginal.slicer.cut(at).panels.nodes(*rule, lightest=1e-4)
    log_slope = marginal.slicer.inner.axis.value_and_log_slope(positions)[1]
    heights = (panels.heights_at(rule[0]) - log_slope).ravel()
    highest_first = np.argsort(-heights)
    held = np.cumsum((weights * outer_weights[panels.row, None]).ravel()[highest_first])
    return np.interp(shares, held, heights[highest_first]) if held.size else np.nan * shares
