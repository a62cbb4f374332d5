"""Polynomials through Chebyshev nodes on [-1, 1]. Each matrix acts on rows of values at the nodes."""

from collections.abc import Callable, Sequence

import numpy as np

from mapgui.arrays import Floats, Indices

DEGREE = 24
SIZE = DEGREE + 1
_ORDERS = np.arange(SIZE)

# The ends are nodes too, so that nothing steep can hide between a panel's last node and its edge.
NODES: Floats = np.sin(np.pi * (_ORDERS / DEGREE - 0.5))
NODE_LIST: list[float] = NODES.tolist()

_FROM_CHEBYSHEV = np.cos(np.outer(_ORDERS, np.pi * (1 - _ORDERS / DEGREE)))
_HALVED_ENDS = np.where(_ORDERS % DEGREE, 1.0, 0.5)
TO_CHEBYSHEV: Floats = (_FROM_CHEBYSHEV * np.outer(_HALVED_ENDS, _HALVED_ENDS) * 2 / DEGREE).T.copy()
# What the highest orders contribute at each node: largest beside a kink, a cliff or a spike.
TO_ROUGHNESS: Floats = TO_CHEBYSHEV[:, 16:] @ _FROM_CHEBYSHEV[16:]


def _chebyshev_in_powers() -> Floats:
    rows = np.eye(SIZE)
    for order in range(2, SIZE):
        rows[order] = 2 * np.roll(rows[order - 1], 1) - rows[order - 2]
    return rows


def _differentiation() -> Floats:
    weights = _HALVED_ENDS * (-1.0) ** _ORDERS
    matrix = weights / weights[:, None] / (NODES[:, None] - NODES + np.eye(SIZE))
    return np.asarray(matrix - np.diag(matrix.sum(axis=1))).T


def _integration() -> Floats:
    """Row k holds the integral of the kth Chebyshev polynomial from -1 to each node."""
    angles = np.pi * (1 - _ORDERS / DEGREE)
    above, below = _ORDERS[:, None] + 1, _ORDERS[:, None] - 1
    primitive = np.cos(above * angles) / above - np.cos(below * angles) / np.where(below, below, np.inf)
    return np.asarray(primitive - primitive[:, :1]) / 2


# Chebyshev coefficients become those of powers, highest first. In this order of steps no digits are lost.
CHEBYSHEV_TO_POWERS: Floats = _chebyshev_in_powers()[:, ::-1].copy()
TO_SLOPES = _differentiation()
TO_INTEGRALS: Floats = TO_CHEBYSHEV @ _integration()
WEIGHTS: Floats = TO_INTEGRALS[:, -1].copy()


def last_coefficients(chebyshev: Floats) -> Floats:
    """For each row, an estimate of how far its polynomial is from the function."""
    return np.asarray(abs(chebyshev[:, -3:]).max(axis=1))


def evaluate(powers: Floats, u: Floats) -> Floats:
    """Each row's polynomial at that row's point."""
    return np.asarray(np.einsum("ij,ij->i", powers, np.vander(u, powers.shape[1])))


def straight_between(log_heights: Floats, rows: Indices, u: Floats) -> Floats:
    """Straight lines from node to node, for rows that no polynomial fits. Beside -inf they are -inf."""
    node = np.minimum(NODES.searchsorted(u, side="right"), DEGREE)
    share = (u - NODES[node - 1]) / (NODES[node] - NODES[node - 1])
    before, after = log_heights[rows, node - 1], log_heights[rows, node]
    return np.where(share == 0, before, np.where(share == 1, after, before * (1 - share) + after * share))


def value_and_slope(powers: Sequence[float], u: float) -> tuple[float, float]:
    """For one point, plain floats are ten times as fast as arrays."""
    value = slope = 0.0
    for coefficient in powers:
        slope = slope * u + value
        value = value * u + coefficient
    return value, slope


def root(function: Callable[[float], tuple[float, float]], below: float, above: float, start: float) -> float:
    """Newton's method on a value and its slope, kept between points where the value is below and above 0."""
    x, stride = start, abs(above - below)
    for _ in range(100):
        value, slope = function(x)
        if value == 0:
            break
        below, above = (x, above) if value < 0 else (below, x)
        step = value / slope if slope else np.inf
        if abs(step) <= stride / 2 and (x - step - below) * (x - step - above) <= 0:
            x, stride = x - step, abs(step)
            if stride < 1e-8:
                break
        else:
            x, stride = (below + above) / 2, abs(above - below)
            if stride < 1e-15:
                break
    return x
