"""The top of a plain round hill by Newton's method, which is far quicker than one climb inside another."""

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.distribution import Maximum
from mapgui.compute.joint.frame import WIDTHS_PER_SCALE
from mapgui.compute.joint.slicer import Slicer, Surface

_STENCIL = np.array([-1.0, 0.0, 1.0])
# In widths of the peak: the stencil's spacing, and a step short enough to be the last.
_SPACING, _LAST_STEP = 2e-3, 2e-3
_ROUNDS = 7
# In scales of the inner axis: how far beside a line to look.
_ASIDE = 1e-5
# Per width squared. A sharper bend is a kink, and a gentler one may be a level ridge.
_GENTLEST, _SHARPEST = 1e-2, 30


def smooth_summit(slicer: Slicer) -> tuple[Maximum, Maximum] | None:
    """Near the ridge that the slicer has found, or on an inner end or kink. None if it is no plain hill."""
    (at, crest, log_widths), axis = slicer.ridge, slicer.inner.axis
    width = slicer.outer.scale / WIDTHS_PER_SCALE
    lines = np.append([axis.low, axis.high], slicer.inner.sharp[:3])
    lines = lines[np.isfinite(lines)]
    heights = slicer.surface(at, np.vstack([crest, np.repeat(lines[:, None], len(at), axis=1)]))
    if not _is_one_hill(heights.max(axis=0)):
        return None
    # A crest that lies a hair from a line is on it.
    heights[1:] += 1e-9
    line, best = divmod(int(heights.argmax()), len(at))
    thickness = np.exp(log_widths[best] + axis.value_and_log_slope(axis.position(crest[best]))[1])
    near = at.searchsorted(at[best] + np.array([-width, width])).clip(1, len(at) - 1) - [1, 0]
    lean = np.diff(crest[near])[0] / np.diff(at[near])[0]
    if line and (summit := _on_line(slicer, at[best], lines[line - 1], width)):
        return summit
    widths = np.array([[width, lean * width], [0, thickness]])
    if found := _newton(slicer.surface, np.array([at[best], crest[best]]), widths):
        return Maximum("interior", found[0]), Maximum("interior", found[1])
    if not lines.size:
        return None
    # A thin ridge may peak where it crosses a line between two slices.
    y = lines[np.abs(lines - crest[best]).argmin()]
    return _on_line(slicer, at[best], y, min(width, thickness / abs(lean)), heights.max())


def _on_line(
    slicer: Slicer, x: float, y: float, width: float, least: float = -np.inf
) -> tuple[Maximum, Maximum] | None:
    """The best point of a line, if it is at least so high and the surface falls to both sides of it."""
    found, axis = _newton(slicer.surface, np.array([x, y]), np.diag([width, 0.0])), slicer.inner.axis
    if not found:
        return None
    near = y + _ASIDE * axis.scale * _STENCIL
    heights = slicer.surface(np.array(found[0]), near)
    below, top, above = np.where((near >= axis.low) & (near <= axis.high), heights, -np.inf)
    second = Maximum("boundary" if min(below, above) < top - 0.1 else "interior", float(y))
    return (Maximum("interior", found[0]), second) if max(below, above, least) < top else None


def _is_one_hill(heights: Floats) -> bool:
    """Whether those that come near the top are neighbours, and short of both ends."""
    high = np.flatnonzero(heights > heights.max(initial=-np.inf) - 1)
    return bool(high.size and high[0] > 0 and high[-1] < len(heights) - 1 and np.ptp(high) < high.size)


def _newton(surface: Surface, point: Floats, widths: Floats) -> tuple[float, float] | None:
    """`widths` has a row along the ridge and one across it, which is 0 to stay on a line."""
    along, across = _SPACING * widths
    offsets = along[:, None, None] * _STENCIL[:, None] + across[:, None, None] * _STENCIL
    for _ in range(_ROUNDS):
        heights = surface(*(point[:, None, None] + offsets))
        heights = (heights - heights[1, 1]) / _SPACING**2
        lines = np.array([heights[:, 1], heights[1]])
        slope, bend = lines @ _STENCIL / 2, [0, not across.any()] - lines.sum(axis=1)
        twist = _STENCIL @ heights @ _STENCIL / 4
        determinant = bend.prod() - twist**2
        if not (bend[0] > 0 and bend.max() < _SHARPEST and determinant > _GENTLEST):
            return None
        step = (bend[::-1] * slope + twist * slope[::-1]) / determinant
        point = point + step[0] * along + step[1] * across
        if np.abs(step).max() * _SPACING < _LAST_STEP:
            return float(point[0]), float(point[1])
    return None
