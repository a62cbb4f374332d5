"""Polynomials through Chebyshev nodes on [-1, 1]. Each matrix acts on rows of values at the nodes."""

from collections.abc import Callable, Sequence

import numpy as np

from mapgui.arrays import Flags, Floats, Indices

DEGREE = 24
SIZE = DEGREE + 1
# Up to this many, a table of their powers is quicker than Horner's rule.
_FEW_POINTS = 200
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


def _integration() -> Floats:
    """Row k holds the integral of the kth Chebyshev polynomial from -1 to each node."""
    angles = np.pi * (1 - _ORDERS / DEGREE)
    above, below = _ORDERS[:, None] + 1, _ORDERS[:, None] - 1
    primitive = np.cos(above * angles) / above - np.cos(below * angles) / np.where(below, below, np.inf)
    return np.asarray(primitive - primitive[:, :1]) / 2


# Chebyshev coefficients become those of powers, highest first. In this order of steps no digits are lost.
CHEBYSHEV_TO_POWERS: Floats = _chebyshev_in_powers()[:, ::-1].copy()
TO_INTEGRALS: Floats = TO_CHEBYSHEV @ _integration()
WEIGHTS: Floats = TO_INTEGRALS[:, -1].copy()


def last_coefficients(chebyshev: Floats) -> Floats:
    """For each row, an estimate of how far its polynomial is from the function."""
    return np.asarray(abs(chebyshev[:, -3:]).max(axis=1))


def evaluate(powers: Floats, rows: Indices, u: Floats) -> Floats:
    """At each point, the polynomial of the row that goes with it."""
    if u.size <= _FEW_POINTS:
        return np.asarray(np.einsum("ij,ij->i", powers[rows], np.vander(u, powers.shape[1])))
    values = np.zeros(u.size)
    for column in powers.T:
        values *= u
        values += column.take(rows)
    return values


def undo_shifts(values: Floats, shifts: Floats, sizes: Floats, least: float = -np.inf) -> None:
    """Moves values that were taken slightly off the nodes onto them, in rows large enough to matter."""
    worst = np.maximum(abs(shifts[:, 0]), abs(shifts[:, -1]))
    rows = ((worst * sizes > 1e-9) & (worst < 5e-3)).nonzero()[0]
    if rows.size:
        basis = np.cos(np.arccos(np.clip(NODES + shifts[rows], -1, 1))[:, :, None] * _ORDERS)
        tops = values[rows].max(axis=1, keepdims=True)
        chebyshev = np.linalg.solve(basis, (values[rows] - tops)[:, :, None])[:, :, 0]
        values[rows] = np.maximum(chebyshev @ _FROM_CHEBYSHEV + tops, least)


def node_after(u: Floats) -> Indices:
    return np.minimum(NODES.searchsorted(u, side="right"), DEGREE)


def has_stalled(chebyshev: Floats) -> Flags:
    """Whether each row's coefficients have stopped falling, as they do at noise."""
    return np.asarray(last_coefficients(chebyshev) > abs(chebyshev[:, 10:16]).max(axis=1) / 10)


def value_and_slope(powers: Sequence[float], u: float) -> tuple[float, float]:
    """For one point, plain floats are ten times as fast as arrays."""
    value = slope = 0.0
    for coefficient in powers:
        slope = slope * u + value
        value = value * u + coefficient
    return value, slope


def root(
    function: Callable[[float], tuple[float, float]],
    below: float,
    above: float,
    start: float,
    last_step: float = 1e-6,
) -> float:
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
            # The next step would be about the square of this one.
            if stride < last_step:
                break
        else:
            x, stride = (below + above) / 2, abs(above - below)
            if stride < 1e-15:
                break
    return x
