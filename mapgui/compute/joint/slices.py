"""The posterior as slices: values of one unknown, each with the conditional distribution of the other."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.polynomial import legendre

from mapgui.arrays import Floats, Indices
from mapgui.compute.joint.marginal import Marginal
from mapgui.compute.joint.panels import Panels, log_totals
from mapgui.compute.solution import Values

_GRID = 1024
_STEPS = np.linspace(0, 1, 257)


@dataclass(frozen=True)
class Slices:
    """Row by row, `grid` holds ascending values of the inner unknown, and `cdf` its CDF given `at`."""

    outer: str
    inner: str
    at: Floats
    weights: Floats
    grid: Floats
    cdf: Floats

    @property
    def values(self) -> Values:
        return {self.outer: self.at[:, None], self.inner: self.grid}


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


def outer_rule(marginal: Marginal, breaks: Floats, pieces: int) -> tuple[Floats, Floats]:
    """Ascending values and their weights."""
    panels = marginal.whole.cut_at(marginal.axis.position(breaks))
    _, positions, weights = _gauss(panels, 16, 1, pieces)
    kept = weights > 1e-18
    positions = np.clip(positions[kept], marginal.tails[0].position, marginal.tails[1].position)
    return marginal.axis.value(positions), weights[kept] / weights[kept].sum()


def product_rule(marginal: Marginal) -> tuple[Floats, Floats, Floats]:
    """Outer values, inner values and weights."""
    at, outer_weights = outer_rule(marginal, np.empty(0), 1)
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
    """A row for each value. A slice without mass lies at the inner axis's centre."""
    (row, fine, cdf), axis = _fine_cdfs(marginal, at), marginal.slicer.inner.axis
    positions = np.zeros((len(at), len(levels)))
    for each, part in _by_row(row):
        positions[each] = np.interp(levels, cdf[part].ravel(), fine[part].ravel())
    return axis.value(np.clip(positions, *axis.reach))


def conditional_cdfs(marginal: Marginal, at: Floats) -> tuple[Floats, Floats]:
    """A grid and a CDF for each value, spaced to even out the error of straight lines between points."""
    (row, fine, cdf), axis = _fine_cdfs(marginal, at), marginal.slicer.inner.axis
    positions, levels = np.zeros((len(at), _GRID)), np.tile(np.linspace(0, 1, _GRID), (len(at), 1))
    for each, part in _by_row(row):
        own = cdf[part].ravel() / cdf[part][-1, -1]
        effort = np.cumsum(np.cbrt(np.diff(own, prepend=0).clip(0) + 1e-13))
        wanted = np.linspace(effort[0], effort[-1], _GRID)
        positions[each], levels[each] = (
            np.interp(wanted, effort, fine[part].ravel()),
            np.interp(wanted, effort, own),
        )
    return axis.value(np.clip(positions, *axis.reach)), levels


def _by_row(row: Indices) -> Iterator[tuple[int, slice]]:
    rows, starts, counts = np.unique(row, return_index=True, return_counts=True)
    return zip(rows.tolist(), map(slice, starts, starts + counts), strict=True)


def enclosing_heights(marginal: Marginal, shares: Floats) -> Floats:
    """The log heights of the surface above which it holds these shares of its mass."""
    at, outer_weights = outer_rule(marginal, np.empty(0), 3)
    at, outer_weights = at[outer_weights > 1e-5], outer_weights[outer_weights > 1e-5]
    panels, positions, weights = _gauss(marginal.slicer.cut(at).panels, 3, len(at), pieces=24, lightest=1e-4)
    log_slope = marginal.slicer.inner.axis.value_and_log_slope(positions)[1]
    heights = (panels.heights_at(_rule(3, 24)[0]) - log_slope).ravel()
    highest_first = np.argsort(-heights)
    held = np.cumsum((weights * outer_weights[panels.row, None]).ravel()[highest_first])
    return np.interp(shares, held, heights[highest_first]) if held.size else np.nan * shares
