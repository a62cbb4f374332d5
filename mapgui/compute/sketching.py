"""A prior drawn by hand: a polyline that each stroke reshapes."""

from collections.abc import Sequence

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.distribution import Curve, Interval
from mapgui.compute.framing import ceiling, trace
from mapgui.model.document import Component
from mapgui.model.numbers import rounded

_POINTS = 61


def sketch_of(prior: Curve, shown: Interval, domain: Interval) -> Component:
    """The prior's shape over the stretch in sight, as a start."""
    x = np.linspace(max(shown[0], domain[0]), min(shown[1], domain[1]), _POINTS)
    known_x, known_y = trace(prior, shown, 1.0)
    if not ceiling(known_x, known_y):
        return _polyline(x, np.ones(_POINTS))
    return _polyline(x, np.interp(x, known_x, np.minimum(known_y, 1), left=0, right=0))


def redrawn(
    sketch: Component, prior: Curve, stroke: Sequence[tuple[float, float]], domain: Interval
) -> Component:
    """The stroke is in the plot's units, where `prior`, the sketch's own curve, has area 1."""
    x, y = np.asarray(sketch.args["x"]), np.asarray(sketch.args["y"])
    middles = (x[1:] + x[:-1]) / 2
    heights = np.exp(prior.log_density(middles))
    y = y * heights.max() / np.interp(middles[heights.argmax()], x, y)
    spacing = (x[-1] - x[0]) / (2 * _POINTS)
    drawn = np.array(stroke)
    drawn_x, drawn_y = np.clip(drawn[:, 0], *domain), np.maximum(drawn[:, 1], 0)
    # Where the hand went back over its line, the later point wins.
    _, latest = np.unique(np.round(drawn_x[::-1] / spacing), return_index=True)
    kept = (x < drawn_x.min() - spacing) | (x > drawn_x.max() + spacing)
    x, y = np.append(x[kept], drawn_x[::-1][latest]), np.append(y[kept], drawn_y[::-1][latest])
    order = x.argsort(kind="stable")
    return sketch.but(args=_polyline(x[order], y[order]).args) if y.any() and len(x) > 1 else sketch


def _polyline(x: Floats, y: Floats) -> Component:
    width, top = x[-1] - x[0], max(y)
    return Component(
        "polyline",
        {"x": tuple(rounded(at, width, 4) for at in x), "y": tuple(rounded(at, top, 4) for at in y)},
    )
