"""A smooth summit by Newton's method, which is quick enough for the frames of a drag."""

import math

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.distribution import Maximum
from mapgui.compute.joint.slicer import Slicer, Surface

_STENCIL = np.array([-1.0, 0.0, 1.0])
# In widths of the peak: the stencil's spacing, and a step short enough to be the last.
_SPACING, _LAST_STEP = 0.02, 0.04
_ROUNDS = 4


def smooth_summit(slicer: Slicer, width: float) -> tuple[Maximum, Maximum] | None:
    """Near the ridge that the slicer has found, or on an inner end. None if it is no plain round hill."""
    (at, crest, log_widths), axis = slicer.ridge, slicer.inner.axis
    ends = [end for end in (axis.low, axis.high) if math.isfinite(end)]
    heights = slicer.surface(at, np.array([crest, *(np.full(len(at), end) for end in ends)]))
    line, best = divmod(int(heights.argmax()), len(at))
    before, after = at.searchsorted(at[best] + np.array([-width, width]))
    if not (before > 0 and after < len(at)):
        return None
    if line:
        found = _newton(slicer.surface, np.array([at[best], ends[line - 1]]), np.diag([width, 0.0]))
    else:
        lean = (crest[after] - crest[before - 1]) / (at[after] - at[before - 1])
        thickness = np.exp(log_widths[best] + axis.value_and_log_slope(axis.position(crest[best]))[1])
        widths = np.array([[width, lean * width], [0, thickness]])
        found = _newton(slicer.surface, np.array([at[best], crest[best]]), widths)
    return found and (Maximum("interior", found[0]), Maximum("boundary" if line else "interior", found[1]))


def _newton(surface: Surface, point: Floats, widths: Floats) -> tuple[float, float] | None:
    """`widths` has a row along the ridge and one across it, which is 0 to stay on a line."""
    along, across = _SPACING * widths
    offsets = along[:, None, None] * _STENCIL[:, None] + across[:, None, None] * _STENCIL
    for _ in range(_ROUNDS):
        heights = surface(*(point[:, None, None] + offsets))
        lines = np.array([heights[:, 1], heights[1]])
        slope, bend = lines @ _STENCIL / 2, lines @ np.array([-1, 2, -1]) + [0, not across.any()]
        twist = _STENCIL @ heights @ _STENCIL / 4
        determinant = bend.prod() - twist**2
        if not (bend[0] > 0 and determinant > 1e-3 * _SPACING**4):
            return None
        step = (bend[::-1] * slope + twist * slope[::-1]) / determinant
        point = point + step[0] * along + step[1] * across
        if np.abs(step).max() * _SPACING < _LAST_STEP:
            return float(point[0]), float(point[1])
    return None
