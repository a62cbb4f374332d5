"""The posterior as slices: values of one unknown, each with the conditional distribution of the other."""

from functools import cache

import numpy as np
from numpy.polynomial import legendre
from scipy import special

from mapgui.arrays import Floats, Indices
from mapgui.compute.joint.marginal import Marginal
from mapgui.compute.joint.panels import Panels, log_totals

_STEPS = np.linspace(0, 1, 257)
# Of many slices, one in so many is cut first; those between are cut only if they cannot be interpolated.
_STRIDE, _MANY = 6, 60
# How far an interpolated quantile may be off, in normal scores: in the bulk, and at most.
_SLIP, _MOST_SLIP = 3e-4, 0.02


@cache
def _rule(order: int, pieces: int) -> tuple[Floats, Floats]:
    """Gauss's rule on each of so many equal pieces of a panel."""
    nodes, weights = legendre.leggauss(order)
    return ((np.arange(pieces)[:, None] + (nodes + 1) / 2) / pieces).ravel(), np.tile(weights, pieces)


def _gauss(
    panels: Panels, order: int, rows: int, pieces: int = 1, lightest: float = 1e-15
) -> tuple[Panels, Floats, Floats]:
    """The panels that hold any mass, with their nodes' positions and their shares of each row's mass."""
    shares, weights = _rule(order, pieces)
    totals = log_totals(panels.row, panels.log_mass, rows)
    panels = panels[panels.log_mass - totals[panels.row] > np.log(lightest)]
    heights = panels.heights_at(shares)
    masses = np.exp(heights - heights.max(axis=1, keepdims=True)) * weights
    masses *= (np.exp(panels.log_mass - totals[panels.row]) / masses.sum(axis=1))[:, None]
    return panels, panels.positions(shares), masses


def _outer_rule(marginal: Marginal, pieces: int) -> tuple[Floats, Floats]:
    """Ascending values and their weights."""
    _, positions, weights = _gauss(marginal.whole, 16, 1, pieces)
    kept = weights > 1e-18
    positions = np.clip(positions[kept], marginal.tails[0].position, marginal.tails[1].position)
    return marginal.axis.value(positions), weights[kept] / weights[kept].sum()


def product_rule(marginal: Marginal) -> tuple[Floats, Floats, Floats]:
    """Outer values, inner values and weights."""
    at, outer_weights = _outer_rule(marginal, 1)
    axis = marginal.slicer.inner.axis
    panels, positions, weights = _gauss(marginal.slicer.cut(at, exact=True).panels, 14, len(at))
    weights *= outer_weights[panels.row, None]
    kept = weights > 1e-20
    outer = np.broadcast_to(at[panels.row, None], kept.shape)
    return outer[kept], axis.value(np.clip(positions[kept], *axis.reach)), weights[kept] / weights[kept].sum()


def _fine_cdfs(marginal: Marginal, at: Floats) -> tuple[Indices, Floats, Floats]:
    """For each panel with mass, in order: its slice, fine positions across it, and the CDF there."""
    panels = marginal.slicer.cut(at, exact=True).panels.ordered()
    mass = np.exp(panels.log_mass - log_totals(panels.row, panels.log_mass, len(at))[panels.row])
    panels, mass = panels[mass > 1e-12], mass[mass > 1e-12]
    heights = panels.heights_at(_STEPS)
    density = np.exp(heights - heights.max(axis=1, keepdims=True))
    within = np.cumsum(density, axis=1) - (density + density[:, :1]) / 2
    before = np.cumsum(mass) - mass
    before -= before[np.searchsorted(panels.row, panels.row)]
    return panels.row, panels.positions(_STEPS), before[:, None] + within * (mass / within[:, -1])[:, None]


def conditional_quantiles(marginal: Marginal, at: Floats, levels: Floats) -> Floats:
    """A row for each ascending value, and a column for each ascending level."""
    if len(at) < _MANY:
        return _cut_quantiles(marginal, at, levels)
    first = np.linspace(0, len(at) - 1, len(at) // _STRIDE).round().astype(int)
    known = _cut_quantiles(marginal, at[first], levels)
    table, scores = _interpolator(at[first], at, 6) @ known, special.ndtri(levels)
    checked = np.flatnonzero(np.abs(scores) < 4)[::3]
    finer, rougher = table[:, checked], _interpolator(at[first], at, 4) @ known[:, checked]
    slips = np.abs((finer - rougher) / np.gradient(finer, scores[checked], axis=1))
    rank = np.linspace(-1, 1, len(at))[:, None]
    allowed = np.minimum(_SLIP * np.exp(scores[checked] ** 2 / 4) * np.exp(6 * rank**4), _MOST_SLIP)
    doubtful = ~(slips <= allowed).all(axis=1)
    np.maximum.accumulate(table.clip(known.min(), known.max(), out=table), axis=1, out=table)
    if doubtful.any():
        table[doubtful] = _cut_quantiles(marginal, at[doubtful], levels)
    return np.asarray(table)


def _interpolator(known: Floats, at: Floats, order: int) -> Floats:
    """Lagrange's weights for the nearest known points. They follow a straight ridge exactly."""
    near = (known.searchsorted(at) - order // 2).clip(0, len(known) - order)[:, None] + np.arange(order)
    x = known[near]
    factors = (at[:, None, None] - x[:, None, :]) / (x[:, :, None] - x[:, None, :])
    weights = np.zeros((len(at), len(known)))
    np.put_along_axis(weights, near, factors.prod(axis=2, where=~np.eye(order, dtype=bool)), axis=1)
    return weights


def _cut_quantiles(marginal: Marginal, at: Floats, levels: Floats) -> Floats:
    """A slice without mass lies at the inner axis's centre."""
    (row, fine, cdf), axis = _fine_cdfs(marginal, at), marginal.slicer.inner.axis
    positions = np.zeros((len(at), len(levels)))
    for each, start, count in zip(*np.unique(row, return_index=True, return_counts=True), strict=True):
        own = slice(start, start + count)
        positions[each] = np.interp(levels, cdf[own].ravel(), fine[own].ravel())
    return axis.value(np.clip(positions, *axis.reach))


def enclosing_heights(marginal: Marginal, shares: Floats) -> Floats:
    """The log heights of the surface above which it holds these shares of its mass."""
    at, outer_weights = _outer_rule(marginal, 3)
    at, outer_weights = at[outer_weights > 1e-5], outer_weights[outer_weights > 1e-5]
    panels, positions, weights = _gauss(marginal.slicer.cut(at).panels, 3, len(at), pieces=24, lightest=1e-4)
    log_slope = marginal.slicer.inner.axis.value_and_log_slope(positions)[1]
    heights = (panels.heights_at(_rule(3, 24)[0]) - log_slope).ravel()
    highest_first = np.argsort(-heights)
    held = np.cumsum((weights * outer_weights[panels.row, None]).ravel()[highest_first])
    return np.interp(shares, held, heights[highest_first]) if held.size else np.nan * shares
