"""Many log densities at once, each as polynomials on panels that are split until its integral is right."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cache
from typing import Self

import numpy as np
from numpy.polynomial import chebyshev

from mapgui.arrays import Flags, Floats, Indices
from mapgui.compute.joint.climbing import RULED_OUT, Heights
from mapgui.numerics import gauss_rule

DEGREE = 12
MAX_ROUNDS = 30
# Stands for log 0, which would turn sums of products into NaN.
FLOOR = RULED_OUT
# A polynomial that misses by more than this may swing wildly, so straight lines join its points instead.
ROUGH = 0.05

NODES = (1 - np.cos(np.pi * np.arange(DEGREE + 1) / DEGREE)) / 2
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(2 * NODES - 1, DEGREE)).T
_GAUSS_NODES, _GAUSS_WEIGHTS = gauss_rule(24)
NODE_WEIGHTS = _TO_COEFFICIENTS @ (_GAUSS_WEIGHTS @ chebyshev.chebvander(2 * _GAUSS_NODES - 1, DEGREE))


@cache
def _interpolators(shares: tuple[float, ...]) -> tuple[Floats, Floats]:
    """Matrices from the heights at the nodes to those at shares of a panel: by polynomial, and by lines."""
    curved = _TO_COEFFICIENTS @ chebyshev.chebvander(2 * np.array(shares) - 1, DEGREE).T
    return curved, np.array([np.interp(shares, NODES, unit) for unit in np.eye(DEGREE + 1)])


def _interpolated(heights: Floats, smooth: Flags, shares: Floats) -> Floats:
    curved, straight = _interpolators(tuple(shares.tolist()))
    found = heights @ curved
    found[~smooth] = heights[~smooth] @ straight
    return found


@dataclass
class Panels:
    """Stretches of the rows' lines. One that is not `filled` is taken as straight between its ends."""

    row: Indices
    low: Floats
    high: Floats
    heights: Floats
    filled: Flags
    smooth: Flags
    log_mass: Floats
    log_error: Floats

    @classmethod
    def straight(cls, row: Indices, low: Floats, high: Floats, first: Floats, last: Floats) -> Self:
        first, last = np.maximum(first, FLOOR), np.maximum(last, FLOOR)
        bound = np.maximum(first, last) + np.log(high - low)
        fall = np.maximum(np.abs(last - first), 1e-300)
        heights = first[:, None] * (1 - NODES) + last[:, None] * NODES
        unset = np.zeros(len(row), dtype=bool)
        return cls(
            row, low, high, heights, unset, unset.copy(), bound + np.log(-np.expm1(-fall) / fall), bound
        )

    @classmethod
    def between(cls, row: Indices, edges: Floats, heights: Floats) -> Self:
        """From edges that ascend within each row."""
        first = np.flatnonzero((row[1:] == row[:-1]) & (edges[1:] > edges[:-1]))
        return cls.straight(row[first], edges[first], edges[first + 1], heights[first], heights[first + 1])

    def __getitem__(self, chosen: Flags | Indices) -> "Panels":
        return Panels(*(getattr(self, name)[chosen] for name in _FIELDS))

    def __add__(self, other: "Panels") -> "Panels":
        return Panels(*(np.concatenate([getattr(self, name), getattr(other, name)]) for name in _FIELDS))

    def ordered(self) -> "Panels":
        return self[np.lexsort((self.low, self.row))]

    def positions(self, shares: Floats) -> Floats:
        return self.low[:, None] + (self.high - self.low)[:, None] * shares

    def heights_at(self, shares: Floats) -> Floats:
        """At the same shares of every panel's width."""
        return _interpolated(self.heights, self.smooth, shares)

    def heavier_than(self, lightest: float) -> tuple["Panels", Floats]:
        """Those with more than this share of their row's mass, and their shares."""
        totals = log_totals(self.row, self.log_mass, self.row.max(initial=0) + 1)
        mass = np.exp(self.log_mass - totals[self.row])
        return self[mass > lightest], mass[mass > lightest]

    def nodes(
        self, shares: Floats, weights: Floats, lightest: float = 1e-15
    ) -> tuple["Panels", Floats, Floats]:
        """The panels that hold any mass, with a rule's positions in them and their shares of a row's mass."""
        panels, mass = self.heavier_than(lightest)
        heights = panels.heights_at(shares)
        masses = np.exp(heights - heights.max(axis=1, keepdims=True)) * weights
        return panels, panels.positions(shares), masses * (mass / masses.sum(axis=1))[:, None]

    def heights_in(self, panel: Indices, positions: Floats) -> Floats:
        """At one position in each of the given panels; straight on beyond a panel that is not smooth."""
        share = (positions - self.low[panel]) / (self.high[panel] - self.low[panel])
        terms = np.cos(np.arccos(np.clip(2 * share - 1, -1, 1))[:, None] * np.arange(DEGREE + 1))
        curved = np.einsum("ij,ij->i", (self.heights @ _TO_COEFFICIENTS)[panel], terms)
        node = np.clip(np.searchsorted(NODES, share) - 1, 0, DEGREE - 1)
        part = (share - NODES[node]) / (NODES[node + 1] - NODES[node])
        straight = self.heights[panel, node] * (1 - part) + self.heights[panel, node + 1] * part
        return np.asarray(np.where(self.smooth[panel], curved, straight))

    def fill(self, chosen: Indices, function: Heights) -> None:
        inside = self.positions(NODES[1:-1])[chosen]
        self.heights[chosen, 1:-1] = np.maximum(function(self.row[chosen, None], inside), FLOOR)
        self._fit(chosen)

    def raised(self, rise: Floats) -> "Panels":
        """By so much at each node."""
        heights = np.fmax(self.heights + rise, FLOOR)
        panels = Panels.straight(self.row, self.low, self.high, heights[:, 0], heights[:, -1])
        panels.heights[self.filled] = heights[self.filled]
        panels._fit(np.flatnonzero(self.filled))
        return panels

    def _fit(self, chosen: Indices) -> None:
        width, heights = self.high[chosen] - self.low[chosen], self.heights[chosen]
        top = heights.max(axis=1)
        relative = heights - top[:, None]
        miss = np.abs(relative @ _TO_COEFFICIENTS[:, -2:]).sum(axis=1)
        smooth = miss < ROUGH
        share = np.maximum(np.exp(_interpolated(relative, smooth, _GAUSS_NODES)) @ _GAUSS_WEIGHTS, 1e-4)
        # Even an exact polynomial defeats the quadrature once it falls steeply enough.
        miss += (relative.min(axis=1) / 120) ** 8
        self.filled[chosen], self.smooth[chosen] = True, smooth
        self.log_mass[chosen] = top + np.log(width * share)
        self.log_error[chosen] = top + np.log(width * np.minimum(miss, 1) * np.where(smooth, share, 1))

    def split(self) -> "Panels":
        """Cuts at nodes, whose heights are known: in halves if nearly right, else in four and at peaks."""
        heights, far_off = self.heights, self.log_error - self.log_mass > np.log(2e-3)
        cut = np.zeros(heights.shape, dtype=bool)
        cut[:, 1:-1] = (heights[:, 1:-1] > heights[:, :-2]) & (heights[:, 1:-1] > heights[:, 2:])
        cut[:, [DEGREE // 3, 2 * DEGREE // 3]] = True
        cut[:, DEGREE // 2] = True
        cut[~far_off] = np.arange(DEGREE + 1) == DEGREE // 2
        cliff = np.diff(heights < FLOOR / 2, axis=1)
        cut[cliff.any(axis=1)] = False
        cut[:, 1:] |= cliff
        cut[:, :-1] |= cliff
        cut[:, [0, -1]] = True
        edges = self.positions(NODES)
        edges[:, -1] = self.high
        parts = Panels.between(np.nonzero(cut)[0], edges[cut], heights[cut])
        parts.row = self.row[parts.row]
        return parts


_FIELDS = [field.name for field in fields(Panels)]


def log_totals(row: Indices, log_masses: Floats, rows: int) -> Floats:
    top = np.full(rows, FLOOR)
    np.maximum.at(top, row, log_masses)
    return np.asarray(top + np.log(np.bincount(row, np.exp(log_masses - top[row]), rows)))


def refine(
    panels: Panels,
    function: Heights,
    tolerance: Floats,
    *,
    most: int,
    wariness: float,
    leverage: Callable[[Floats], Floats] | None = None,
) -> Panels:
    """Fills and splits until no panel's error exceeds its row's tolerance, or `most` have been filled.

    A panel is left straight only if it is `wariness` times too light to matter. With `leverage`, the same
    holds for the first two moments.
    """
    for _ in range(MAX_ROUNDS):
        excess = _log_excess(panels, tolerance, leverage)
        wrong = panels.filled & (excess > 0) & (panels.high - panels.low > 1e-12 * np.abs(panels.low))
        if wrong.any():
            panels = panels[~wrong] + panels[wrong].split()
            excess = _log_excess(panels, tolerance, leverage)
        wanted = np.flatnonzero(~panels.filled & (excess > -np.log(wariness)))
        if wanted.size:
            panels.fill(wanted, function)
        most -= wanted.size
        if not wanted.size or most < 0:
            break
    return panels


def _log_excess(panels: Panels, tolerance: Floats, leverage: Callable[[Floats], Floats] | None) -> Floats:
    row, rows = panels.row, len(tolerance)
    share = -log_totals(row, panels.log_mass, rows)[row]
    if leverage:
        arm = leverage(np.where(panels.heights[:, 0] > panels.heights[:, -1], panels.low, panels.high))
        for tilt in (arm, 2 * arm):
            share = np.maximum(share, tilt - log_totals(row, panels.log_mass + tilt, rows)[row])
    excess: Floats = panels.log_error + share - np.log(tolerance)[row]
    return np.where(panels.log_error > FLOOR / 2, excess, -np.inf)
