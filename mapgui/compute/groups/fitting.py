"""Panels on which several CDFs are all polynomials, so that one can be integrated against another."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import chebyshev

from mapgui.arrays import Floats, Indices
from mapgui.compute.distribution import Distribution
from mapgui.compute.inverting import LARGEST
from mapgui.numerics import gauss_rule, spread_between
from mapgui.progress import checkpoint

TOLERANCE, DRAFT_TOLERANCE = 1e-10, 1e-5
_LEVELS = np.array([TOLERANCE, 1e-3, 0.25, 0.75, 1 - 1e-3, 1 - TOLERANCE])
_RUNGS = 6.0 ** -np.arange(1, 21)
_NOISE = 1e-13
_MOST_PANELS, _MOST_ROUNDS = 3000, 40

_ORDER = 16
_NODES = chebyshev.chebpts2(_ORDER + 1)
_SHARES = (_NODES + 1) / 2
_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_NODES, _ORDER))
_GAUSS, WEIGHTS = gauss_rule(_ORDER + 4)
_VALUES = (chebyshev.chebvander(2 * _GAUSS - 1, _ORDER) @ _COEFFICIENTS).T
_SLOPES, _SLOPES_AT_NODES = (
    2 * (chebyshev.chebvander(at, _ORDER - 1) @ chebyshev.chebder(_COEFFICIENTS)).T
    for at in (2 * _GAUSS - 1, _NODES)
)


@dataclass(frozen=True)
class Fit:
    """For each curve and panel, its values and slopes at the nodes that go with WEIGHTS."""

    values: Floats
    # For a panel of width 1.
    slopes: Floats
    widths: Floats
    # The row of edges that each panel came from, and how far its integrals may be off.
    rows: Indices
    errors: Floats


def telling_quantiles(distribution: Distribution) -> Floats:
    """Six of them: the farthest that matter, two in the tails, and the quartiles."""
    return distribution.quantile(_LEVELS).clip(-LARGEST, LARGEST)


def rungs(distribution: Distribution, quantiles: Floats) -> Floats:
    """The ends of the support that the mass reaches, with a ladder of points toward any that is a pole."""
    width, found = quantiles[-1] - quantiles[0], [np.empty(0)]
    for end, near, side in zip(distribution.support, quantiles[[1, -2]], (1, -1), strict=True):
        if abs(near - end) < width:
            found.append(end + side * width * np.append(_RUNGS[: 20 * (abs(near - end) < 1e-5 * width)], 0))
    return np.concatenate(found)


def _on_nodes(values: Floats, shifts: Floats) -> Floats:
    """Beside a pole, it matters that each node was rounded to a float, by this share of its panel."""
    found, shifts = values, np.where(abs(shifts).max(axis=1, keepdims=True) < 2e-3, shifts, 0)
    for _ in range(4 * (abs(shifts).max(initial=0) > 1e-9)):
        found = values - (found - found[..., :1]) @ _SLOPES_AT_NODES * shifts
    return found


def fits(
    curves: Callable[[Floats, Indices], Floats], edges: Floats, tolerance: float, scale: float = np.inf
) -> Iterator[Fit]:
    """Divides the stretches between each row's ascending edges. `curves` gets each panel's nodes and row.

    With a `scale`, the areas under the curves are made accurate too.
    """
    rows, places = (edges[:, 1:] > edges[:, :-1]).nonzero()
    low, high = edges[rows, places], edges[rows, places + 1]
    for remaining in reversed(range(_MOST_ROUNDS)):
        checkpoint()
        widths = high - low
        x = low[:, None] + widths[:, None] * _SHARES
        x[:, -1] = high
        found = _on_nodes(curves(x, rows), (x - low[:, None]) / widths[:, None] - _SHARES)
        misfits, rises = abs(found @ _COEFFICIENTS[-3:].T).max(axis=2), abs(found[..., -1] - found[..., 0])
        # A curve's misfit matters only as far as the others move in that panel.
        roughness, others = misfits.max(axis=0), rises.sum(axis=0) - rises
        errors = (misfits * others).max(axis=0)
        rough = (errors + roughness * widths / scale > tolerance) & (roughness > _NOISE)
        divisible = widths > 16 * np.spacing(abs(high))
        errors = np.where(divisible, errors, (rises * others).max(axis=0))
        rough &= divisible & (remaining > 0) & (len(low) < _MOST_PANELS)
        done = found[:, ~rough]
        yield Fit(
            done @ _VALUES, (done - done[..., :1]) @ _SLOPES, widths[~rough], rows[~rough], errors[~rough]
        )
        if not rough.any():
            return
        finer = spread_between(low[rough], high[rough], 4)
        low, high, rows = finer[:, :-1].ravel(), finer[:, 1:].ravel(), rows[rough].repeat(4)
