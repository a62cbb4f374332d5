"""The runs of nodes that stand above their neighbours, and the exact turning points beside them."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mapgui.arrays import Floats, Indices
from mapgui.compute.continuous.ends import End
from mapgui.compute.continuous.mesh import Mesh
from mapgui.compute.continuous.outline import HUGE, ROUNDING, Outline
from mapgui.compute.continuous.polynomials import DEGREE, NODE_LIST, SIZE, root, value_and_slope

# Peaks this far below the highest, in logs, are of no interest.
DEPTH = 36.0
TIE = 1e-9
_MOST_SUMMITS, _MOST_ENDLESS = 2000, 60


class Summit(NamedTuple):
    """Flat indices of the first, the highest and the last node of a level run."""

    first: int
    top: int
    last: int


class Spot(NamedTuple):
    panel: int
    u: float
    height: float
    # The size of the log height's second derivative in u.
    bend: float


@dataclass(frozen=True)
class Profile:
    """The nodes in one row. The node on an end's edge stands for the end itself."""

    x: Floats
    heights: Floats
    summits: list[Summit]
    # False if there are more summits than were kept.
    complete: bool


def trace(mesh: Mesh, ends: list[End], outline: Outline, *, proper: bool) -> Profile:
    x = mesh.x.flatten()
    padded = np.concatenate([[-np.inf], mesh.heights.ravel(), [-np.inf]])
    heights = padded[1:-1]
    bulk = float(heights[mesh.heaviest]) if proper else -math.inf
    x[0], x[-1] = mesh.panels.left[0], mesh.panels.right[-1]
    for end in ends:
        node = mesh.panels.node_at(end)
        x[node] = end.at
        if end.unbounded:
            heights[node] = np.inf
    first, last = _runs(padded, outline.tolerance)
    if first.size > 1:
        first, last = _promising(padded, first, last, bulk)
    most = _MOST_ENDLESS if any(end.wild for end in ends) else _MOST_SUMMITS
    complete = first.size <= most
    if not complete:
        kept = _chosen(x[first], heights[first], most)
        first, last = first[kept], last[kept]
    runs = zip(first.tolist(), last.tolist(), strict=True)
    summits = [Summit(start, start + int(heights[start : stop + 1].argmax()), stop) for start, stop in runs]
    return Profile(x, heights, _without_ripples(summits, heights, outline), complete)


def _runs(padded: Floats, tolerance: float) -> tuple[Indices, Indices]:
    """Runs that follow a rise and precede a fall, where a step within rounding is neither."""
    steps, sizes = padded[1:] - padded[:-1], np.minimum(abs(padded), HUGE)
    moving = (abs(steps) > tolerance + ROUNDING * np.minimum(sizes[1:], sizes[:-1])).nonzero()[0]
    rising = steps[moving] > 0
    turns = (rising[:-1] > rising[1:]).nonzero()[0]
    return moving[turns], moving[turns + 1] - 1


def _promising(padded: Floats, first: Indices, last: Indices, bulk: float) -> tuple[Indices, Indices]:
    """Between nodes far apart, a narrow peak may be higher by several times the fall to the next node."""
    tops = padded[first + 1]
    falls = tops - np.array([padded[first], padded[last + 2]])
    hoped = tops + 4 * np.where(np.isfinite(falls), falls, 0).max(axis=0)
    kept = hoped >= max(bulk, tops[np.isfinite(tops)].max(initial=-np.inf)) - DEPTH
    return first[kept], last[kept]


def _chosen(x: Floats, heights: Floats, count: int) -> Indices:
    """Of too many summits, those nearest to 0, and the highest of any that are clearly higher."""
    nearest, highest = abs(x).argsort()[:count], heights.argsort()[-count:]
    return np.union1d(nearest, highest[heights[highest] > heights[nearest].max() + 1])


def _without_ripples(summits: list[Summit], heights: Floats, outline: Outline) -> list[Summit]:
    """Summits that no real valley parts are one."""
    kept = summits[:1]
    for summit in summits[1:]:
        before = kept[-1]
        low, high = sorted((before, summit), key=lambda each: heights[each.top])
        valley = heights[before.last : summit.first].min()
        slack = TIE + 8 * outline.noise(valley)
        if not heights[low.top] - valley < slack:
            kept.append(summit)
        elif heights[high.top] - valley < 2 * slack:
            kept[-1] = Summit(before.first, high.top, summit.last)
        else:
            kept[-1] = high
    return kept


def beside(node: int, count: int) -> list[tuple[int, int]]:
    """A node's panel and place in it; for a node on an edge, also those of its twin in the next panel."""
    panel, place = divmod(node, SIZE)
    if place == 0 and panel > 0:
        return [(panel, place), (panel - 1, DEGREE)]
    if place == DEGREE and panel < count - 1:
        return [(panel, place), (panel + 1, 0)]
    return [(panel, place)]


def turning_point(mesh: Mesh, node: int, direction: int = 1) -> Spot | None:
    """The smooth peak (or, with direction -1, valley) next to a node; None at a kink or a cliff."""
    for panel, place in beside(node, mesh.log_scale.size):
        level = abs(mesh.heights[panel, place] - mesh.heights.flat[node]) < 1e-3
        if level and mesh.errors[panel] < 1e-3 * mesh.shape[panel, place]:
            spot = _turn_within(mesh, panel, place, direction)
            if spot:
                return spot
    return None


def _turn_within(mesh: Mesh, panel: int, place: int, direction: int) -> Spot | None:
    powers = mesh.powers[panel].tolist()
    level, tilt = mesh.height_line(panel)
    # The slope of shape × exp(tilt × u), without that factor.
    slopes = [
        direction * (tilt * own + higher * (SIZE - index))
        for index, (higher, own) in enumerate(zip([0.0, *powers], powers, strict=False))
    ]
    before, after = NODE_LIST[max(place - 1, 0)], NODE_LIST[min(place + 1, DEGREE)]
    if not value_and_slope(slopes, before)[0] > 0 > value_and_slope(slopes, after)[0]:
        return None
    u = root(lambda u: value_and_slope(slopes, u), after, before, NODE_LIST[place])
    shape = value_and_slope(powers, u)[0]
    if shape <= 0:
        return None
    return Spot(panel, u, math.log(shape) + level + tilt * u, abs(value_and_slope(slopes, u)[1]) / shape)
