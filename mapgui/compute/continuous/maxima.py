"""Peaks, and the kind of the highest."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from mapgui.compute.continuous.mesh import Mesh
from mapgui.compute.continuous.outline import EPSILON, ROUNDING, Outline
from mapgui.compute.continuous.polynomials import DEGREE, SIZE
from mapgui.compute.continuous.summits import DEPTH, TIE, Profile, Spot, Summit, turning_point
from mapgui.compute.distribution import Interval, Maximum


@dataclass(frozen=True)
class Top:
    """A local maximum."""

    kind: Literal["interior", "boundary", "unbounded", "plateau", "none"]
    at: float
    height: float
    range: Interval | None = None
    spot: Spot | None = None


def find_tops(mesh: Mesh, profile: Profile, outline: Outline) -> list[Top]:
    """Highest first."""
    tops = [_describe(summit, mesh, profile, outline) for summit in profile.summits]
    if len(tops) < 2:
        return tops
    # Ties are judged more finely than the polynomials are.
    smooth = [index for index, top in enumerate(tops) if top.spot]
    if smooth:
        heights = outline.heights(np.array([tops[index].at for index in smooth])).tolist()
        for index, height in zip(smooth, heights, strict=True):
            tops[index] = replace(tops[index], height=height)
    floor = max((top.height for top in tops if top.height < math.inf), default=0.0) - DEPTH
    return sorted((top for top in tops if top.height >= floor), key=lambda top: -top.height)


def highest(tops: list[Top], outline: Outline) -> Maximum:
    best = tops[0].height
    floor = best - TIE - outline.noise(best) if best < math.inf else best
    winners = sorted((top for top in tops if top.height >= floor), key=lambda top: top.at)
    if any(top.kind == "none" for top in winners):
        return Maximum("none", None)
    for top in winners:
        if top.range:
            return Maximum("plateau", top.at if math.isfinite(top.at) else None, range=top.range)
    if len(winners) > 1:
        return Maximum("tied", winners[0].at, ties=tuple(top.at for top in winners))
    return Maximum(winners[0].kind, winners[0].at)


def _describe(summit: Summit, mesh: Mesh, profile: Profile, outline: Outline) -> Top:
    first, top, last = summit
    start, stop, height = float(profile.x[first]), float(profile.x[last]), float(profile.heights[top])
    if last - first >= DEGREE and height < math.inf and (level := _level_range(summit, profile, outline)):
        return Top("plateau", (level[0] + level[1]) / 2, height, level)
    if math.isinf(start) or math.isinf(stop):
        return Top("none", start if math.isinf(start) else stop, height)
    if height == math.inf:
        return Top("unbounded", _exactly(top, mesh, profile), height)
    walls = [node for node, side in ((first, -1), (last, 1)) if _is_cliff(node, side, profile, outline)]
    spot = _smooth_peak(summit, mesh)
    at = mesh.panels.point(spot.panel, spot.u) if spot else _exactly(top, mesh, profile)
    if walls:
        # A peak just inside must really be higher, and not only in its polynomial.
        floor = profile.heights[walls[0]] + ROUNDING * (1 + abs(height))
        if not (spot and last - first <= 2 and outline.heights(np.array([at]))[0] > floor):
            return Top("boundary", _exactly(walls[0], mesh, profile), height)
    elif last - first > 1 or (spot and spot.bend < 1e-3):
        middle = _middle_of_top(summit, profile, outline)
        if middle is not None:
            return Top("interior", middle, height)
    return Top("interior", at, spot.height if spot else height, spot=spot)


def _smooth_peak(summit: Summit, mesh: Mesh) -> Spot | None:
    # A run may cross a sliver of a panel, and the peak then lies before or after it.
    nodes = set(summit) if summit.last - summit.first > 1 else {summit.top}
    spots = filter(None, (turning_point(mesh, node) for node in nodes))
    spot = max(spots, key=lambda spot: spot.height, default=None)
    return spot if spot and abs(spot.u) < 1 - 1e-7 else None


def _middle_of_top(summit: Summit, profile: Profile, outline: Outline) -> float | None:
    """Of a smooth top too level to have a slope: halfway between the points where it starts to fall."""
    level = profile.heights[summit.top] - 50 * outline.noise(profile.heights[summit.top])
    lower = (profile.heights < level).nonzero()[0]
    after = int(lower.searchsorted(summit.top))
    if not 0 < after < lower.size:
        return None
    brackets = profile.x[lower[after - 1 : after + 1, None] + np.array([[0, 1], [0, -1]])]
    if np.isinf(brackets).any() or outline.has_sharp(*brackets[:, 0]):
        return None
    for _ in range(6):
        points = np.linspace(brackets[:, 0], brackets[:, 1], 33, axis=1)
        inside = np.maximum((outline.heights(points) >= level).argmax(axis=1), 1)
        brackets = np.take_along_axis(points, inside[:, None] + np.array([-1, 0]), axis=1)
    return float(brackets[:, 1].mean())


def _exactly(node: int, mesh: Mesh, profile: Profile) -> float:
    """A panel's outermost nodes stand for its edges."""
    panel, place = divmod(node, SIZE)
    x = float(profile.x[node])
    if place in (0, DEGREE) and x == mesh.x[panel, place]:
        return float(mesh.panels.table[place // DEGREE, panel])
    return x


def _is_cliff(node: int, side: int, profile: Profile, outline: Outline) -> bool:
    """Whether the curve ends or drops at once on this side of the node."""
    x, heights, beyond = profile.x, profile.heights, node + side
    if not 0 <= beyond < x.size:
        return True
    gap = abs(x[beyond] - x[node])
    if gap > 64 * EPSILON * abs(x[node]) + 1e-100:
        return False
    drop = heights[node] - heights[beyond]
    further = min(max(beyond + side * DEGREE // 2, 0), x.size - 1)
    slope = abs((heights[beyond] - heights[further]) / (x[beyond] - x[further]))
    return bool(drop == math.inf or drop > 1e-6 + 8 * outline.noise(heights[node]) + 100 * slope * gap)


def _level_range(summit: Summit, profile: Profile, outline: Outline) -> Interval | None:
    """A true plateau starts and stops at a sharp point, a cliff or an end; a smooth top only looks level."""
    x = profile.x
    start, stop = x[summit.first], x[summit.last]
    reach = x[max(summit.first - 1, 0)], x[min(summit.last + 1, x.size - 1)]
    sharp = outline.sharp[(outline.sharp >= reach[0]) & (outline.sharp <= reach[1])]
    margins = x[summit.first + SIZE // 4], x[summit.last - SIZE // 4]
    limits = []
    for node, side, own, margin in (
        (summit.first, -1, start, margins[0]),
        (summit.last, 1, stop, margins[1]),
    ):
        near = sharp[side * (sharp - margin) >= 0]
        if near.size:
            limits.append(float(near[abs(near - own).argmin()]))
        elif _is_cliff(node, side, profile, outline):
            limits.append(float(own))
    return (limits[0], limits[1]) if len(limits) == 2 and limits[0] < limits[1] else None
