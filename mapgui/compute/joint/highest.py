"""The highest point of a surface, as the highest point of its profile: one climb inside another."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mapgui.arrays import Floats, Indices
from mapgui.compute.distribution import Maximum
from mapgui.compute.joint.climbing import RULED_OUT, Goal, Heights, climb
from mapgui.compute.joint.frame import Frame
from mapgui.compute.joint.marginal import MOST_MODES
from mapgui.compute.joint.slicer import Slicer, Surface
from mapgui.numerics import close_in

NO_MAXIMUM = Maximum("none", None)
_RUNGS = np.array([0.15, 0.4, 0.9, 1.6, 2.5, 4, 7, 12, 18])
_PRECISION, _ROUGH_PRECISION = 5e-10, 1e-3
_FAR = 7
_ONLY_ROW = np.zeros((1, 1), dtype=np.intp)


def lookouts(frame: Frame) -> Floats:
    """Ascending positions from which to seek the highest point."""
    axis = frame.axis
    limits = np.clip(np.array(axis.reach)[np.isfinite([axis.low, axis.high])], -60, 60)
    return np.unique(np.concatenate([axis.ladder(_RUNGS, ends=False), limits, frame.breaks]))


def highest_point(slicer: Slicer, outer: Frame, miss: float) -> tuple[Maximum, Maximum]:
    """Separate peaks within `miss` of each other are tied. Both frames must be centred."""
    inner, precision = slicer.inner, _ROUGH_PRECISION if slicer.rough else _PRECISION
    goal = Goal(precision, 0.01 + miss)

    def profile(_row: Indices, positions: Floats) -> Floats:
        best = slicer.summits(outer.axis.value(positions.ravel()), goal, per_position=False).highest
        heights = np.full(positions.size, -np.inf)
        heights[best.row] = best.height
        return heights.reshape(positions.shape)

    def inner_maximum(position: float) -> Maximum:
        at = outer.axis.value(np.array([position]))
        return _maximum(
            slicer.heights(at, per_position=False), inner, slicer.starts(at, goal)[0], precision, miss
        )[0]

    first, tops = _maximum(profile, outer, outer.axis.position(outer.modes), precision, miss)
    if not tops.size:
        return NO_MAXIMUM, NO_MAXIMUM
    if first.value is not None:
        position = float(outer.axis.position(np.array(first.value)))
        return first, inner_maximum(
            position if first.kind == "plateau" else tops[np.abs(tops - position).argmin()]
        )
    # The other unknown has a best value only if it is the same wherever this one is best.
    seconds = [inner_maximum(position) for position in (tops[0], tops[np.abs(tops).argmin()], 0.9 * tops[-1])]
    values = np.array([each.value for each in seconds], dtype=float)
    return first, seconds[0] if np.ptp(values) < 1e-4 * inner.axis.scale else NO_MAXIMUM


def settled(inner: Maximum, slicer: Slicer, outer: Maximum) -> Maximum:
    """No maximum, if the inner unknown's best value drifts on as the outer one nears its end."""
    ends = slicer.outer.low, slicer.outer.high
    if inner.kind != "interior" or outer.value not in ends:
        return inner
    nearing = np.clip(slicer.outer.reach[ends.index(outer.value)], -60, 60) * np.array([0.6, 0.9])
    best = slicer.summits(slicer.outer.value(nearing), Goal(1e-7), per_position=False)
    # Of several summits, which is highest may change without any of them moving.
    gaps = np.abs(best.at[best.row == 0, None] - best.highest.at[1:])
    return NO_MAXIMUM if gaps.size and gaps.min() > 1e-2 else inner


def is_rounding(surface: Surface, first: Maximum, second: Maximum) -> bool:
    """Whether a far peak is one tooth of the saw that rounding makes of a surface rising for ever."""
    x, y = first.value, second.value
    if x is None or y is None or max(abs(x), abs(y)) < 1e9:
        return False
    shares = np.geomspace(0.03, 1, 60)
    heights = surface(x * shares, np.array(y)) if abs(x) > abs(y) else surface(np.array(x), y * shares)
    rises = np.diff(heights)
    return bool(np.diff(rises[np.abs(rises) > 1e-10] > 0).sum() > 12 and np.ptp(heights[:20]) < 10)


def _maximum(
    function: Heights, frame: Frame, known: Floats, precision: float, miss: float
) -> tuple[Maximum, Floats]:
    """The maximum of one function, and the positions that reach its height."""
    axis = frame.axis
    points = np.union1d(lookouts(frame), known)
    heights = function(_ONLY_ROW, points[None, :])
    goal = Goal(precision, 1.0)
    summits = climb(function, points[None, :], heights, goal, MOST_MODES)
    if not (summits.height > RULED_OUT).any():
        return NO_MAXIMUM, np.empty(0)
    if precision == _ROUGH_PRECISION and abs(summits.at[0]) < 3:
        return Maximum("interior", _snapped(frame, summits.at[0])), summits.at[:1]
    points, order = np.unique(np.concatenate([summits.at, points]), return_index=True)
    tops = np.where(summits.height > summits.height[0] - miss, summits.height[0], summits.height)
    heights = np.concatenate([tops, heights[0]])[order]
    level = float(heights.max() - 4 * goal.enough(heights.max()))
    tied = heights >= level
    runs = np.flatnonzero(np.diff(tied, prepend=False, append=False)).reshape(-1, 2)

    def line(positions: Floats) -> Floats:
        return function(_ONLY_ROW, np.clip(positions, *axis.reach)[None, :]).ravel()

    found = [_describe(line, frame, points, heights, slice(*run), level) for run in runs]
    values = np.array([each.value for each in found if each.value is not None])
    values = values[np.diff(values, prepend=-np.inf) > 1e-3 * axis.scale].tolist()
    if len(values) > 1:
        return Maximum("tied", values[0], ties=tuple(values)), points[tied]
    return next((each for each in found if each.value is not None), found[0]), points[tied]


def _describe(
    line: Callable[[Floats], Floats], frame: Frame, points: Floats, heights: Floats, run: slice, level: float
) -> Maximum:
    """The kind of maximum at a run of neighbouring points that are all as high as any."""
    axis = frame.axis
    best = points[run][heights[run].argmax()]
    values = axis.value(points[run])
    at_low, at_high = run.start == 0, run.stop == len(points)
    for end, reached in ((axis.low, at_low), (axis.high, at_high)):
        if math.isinf(end) and reached:
            return NO_MAXIMUM
        if np.abs(values - end).max() < (1e-2 if reached else 1e-9) * axis.scale:
            rising = level > line(np.clip(np.array([best]), -10, 10))[0] + 0.01
            return Maximum("unbounded" if rising else "boundary", end)
    step = 2e-3 + 10 * math.sqrt(heights.max() - level)
    near = line(best + np.array([-step, step, -1e-7, 1e-7]))
    if near[:2].max() >= level:
        # Far out, rounding ends a level stretch that would go on for ever.
        if (math.isinf(axis.low) and points[run.start] <= -_FAR) or (
            math.isinf(axis.high) and points[run.stop - 1] >= _FAR
        ):
            return NO_MAXIMUM
        low = axis.low if at_low else _edge(line, frame, points[run.start], points[run.start - 1], level)
        high = axis.high if at_high else _edge(line, frame, points[run.stop - 1], points[run.stop], level)
        if at_low != at_high:
            # A true plateau stops at a kink or a cliff. This may only rise to its end too gently to tell.
            beyond = axis.position(np.array([high if at_low else low])) + (1e-4 if at_low else -1e-4)
            if line(beyond)[0] > level - 1e-9:
                return Maximum("boundary", low if at_low else high)
        return Maximum("plateau", (low + high) / 2, range=(low, high))
    found = Maximum("interior", _snapped(frame, best))
    return replace(found, kind="boundary") if near[2:].min() < level - 0.01 else found


def _edge(
    line: Callable[[Floats], Floats], frame: Frame, inside: float, outside: float, level: float
) -> float:
    found, _ = close_in(
        lambda tries: line(tries[0])[None] >= level, np.array([inside]), np.array([outside]), 1e-8, 16
    )
    return _snapped(frame, found[0])


def _snapped(frame: Frame, position: float) -> float:
    """The value there, or the kink or cliff that it cannot be told from."""
    value = float(frame.axis.value(np.array(position)))
    near = frame.sharp[np.abs(frame.sharp - value) < 1e-7 * frame.axis.scale]
    return float(near[0]) if near.size else value
