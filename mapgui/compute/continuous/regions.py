"""Highest-density regions, from the level at which the polynomials enclose the right mass."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.continuous.mesh import Mesh
from mapgui.compute.continuous.polynomials import NODES, SIZE, root, value_and_slope
from mapgui.compute.continuous.summits import TIE, Spot
from mapgui.compute.distribution import Interval


class _Region(NamedTuple):
    # Where it starts and stops, in turn, as a panel and a u.
    crossings: list[tuple[int, float]]
    mass: float
    # How fast the mass grows as the log height falls.
    growth: float


class LevelSets:
    """`mass_below` takes a panel and a u, and gives the CDF and its slope in u."""

    def __init__(
        self, mesh: Mesh, turns: Iterable[Spot], mass_below: Callable[[int, float], tuple[float, float]]
    ) -> None:
        self._mesh, self._mass_below = mesh, mass_below
        self._base = float(mesh.heights.flat[mesh.heaviest])
        # A place is 4 × panel + u. With the turning points among them, each gap holds at most one crossing.
        places = (np.arange(0.0, 4 * mesh.log_scale.size, 4)[:, None] + NODES).ravel()
        heights = mesh.heights.ravel()
        place_parts: list[Floats | list[float]] = [[-2.0]]
        height_parts: list[Floats | list[float]] = [[-math.inf]]
        done = 0
        for spot in sorted(turns):
            index = int(places.searchsorted(4 * spot.panel + spot.u))
            place_parts += [places[done:index], [4 * spot.panel + spot.u]]
            height_parts += [heights[done:index], [spot.height]]
            done = index
        self._places = np.concatenate([*place_parts, places[done:], [places[-1] + 2]])
        self._heights = np.concatenate([*height_parts, heights[done:], [-math.inf]]) - self._base

    def holding(self, mass: float, noise: float) -> list[Interval]:
        guess, is_level = self._guess(mass, noise)
        if is_level and (intervals := self._filled(guess, mass, noise)):
            return intervals

        top, allowed = float(self._heights.max()), 1e-7 * min(mass, 1 - mass) + 1e-15
        height, region = guess, _Region([], 0, 0)

        # Near a smooth peak, the mass grows with the square root of the depth.
        def surplus(root_depth: float) -> tuple[float, float]:
            nonlocal height, region
            height = top - root_depth**2
            region = self._above(height)
            excess = region.mass - mass
            return excess * (abs(excess) > allowed), 2 * root_depth * region.growth

        root(surplus, 0, math.sqrt(top - guess + 50), math.sqrt(top - guess), last_step=0)
        if abs(region.mass - mass) > 1e-7 + noise and (intervals := self._filled(height, mass, noise)):
            return intervals
        return self._intervals(region)

    def _guess(self, mass: float, noise: float) -> tuple[float, bool]:
        """The height at which the nodes' own weights reach the mass, and whether its panel is level."""
        mesh = self._mesh
        # A stable sort is quickest on long rising and falling runs.
        order = mesh.heights.ravel().argsort(kind="stable")[::-1]
        running = mesh.weights.ravel()[order].cumsum()
        panel, place = divmod(int(order[running.searchsorted(mass * running[-1])]), SIZE)
        row = mesh.heights[panel].tolist()
        return row[place] - self._base, max(row) - min(row) < TIE + noise

    def _above(self, height: float) -> _Region:
        inside = self._heights > height
        crossings, mass, growth, sign = [], 0.0, 0.0, -1
        for gap in (inside[1:] != inside[:-1]).nonzero()[0].tolist():
            panel, u, steepness = self._crossing(gap, height, entering=sign < 0)
            below, density = self._mass_below(panel, u)
            crossings.append((panel, u))
            mass, growth, sign = mass + sign * below, growth + density / steepness, -sign
        return _Region(crossings, mass, growth)

    def _crossing(self, gap: int, height: float, *, entering: bool) -> tuple[int, float, float]:
        """Its panel, its u, and how steeply the log height changes there."""
        outer, inner = (gap, gap + 1) if entering else (gap + 1, gap)
        panel = round(self._places.item(inner) / 4)
        u_in, u_out = self._places.item(inner) - 4 * panel, self._places.item(outer) - 4 * panel
        high, low = self._heights.item(inner), self._heights.item(outer)
        if abs(u_out) > 1.5 or u_in == u_out:
            return panel, u_in, math.inf
        start = u_in + (u_out - u_in) * (high - height) / (high - low) if high < math.inf else u_out
        level, tilt = self._mesh.height_line(panel)
        level = level - self._base - height
        if not math.exp(min(-level - tilt * start, 0)) > 100 * self._mesh.errors.item(panel) + 1e-13:
            return panel, start, (high - low) / abs(u_in - u_out)
        powers, steepness = self._mesh.powers[panel].tolist(), math.inf

        def excess(u: float) -> tuple[float, float]:
            nonlocal steepness
            shape, slope = value_and_slope(powers, u)
            if shape <= 0:
                return -math.inf, 0.0
            steepness = slope / shape + tilt
            return math.log(shape) + level + tilt * u, steepness

        u = root(excess, u_out, u_in, start)
        return panel, u, abs(steepness) or math.inf

    def _intervals(self, region: _Region) -> list[Interval]:
        panels = self._mesh.panels
        points = [
            panels.table.item(int(u > 0), panel) if abs(u) == 1 else panels.point(panel, u)
            for panel, u in region.crossings
        ]
        return list(zip(points[::2], points[1::2], strict=True))

    def _filled(self, height: float, mass: float, noise: float) -> list[Interval]:
        """What is higher, and the middles of the level stretches at this height. Empty if those cannot do."""
        higher, with_level = (self._above(height + side * (TIE + noise)) for side in (1, -1))
        if not higher.mass <= mass <= with_level.mass or higher.mass == with_level.mass:
            return []
        share = (mass - higher.mass) / (with_level.mass - higher.mass)
        intervals = self._intervals(higher)
        points = sorted(x for interval in intervals + self._intervals(with_level) for x in interval)
        stretches = list(zip(points[::2], points[1::2], strict=True))
        widest = max(high - low for low, high in stretches)
        for low, high in stretches:
            if high - low > 1e-6 * widest:
                trim = (1 - share) * (high - low) / 2
                intervals.append((low + trim, high - trim))
        return intervals


def merged(intervals: Iterable[Interval]) -> tuple[Interval, ...]:
    """Ascending, with those that touch made one."""
    kept: list[Interval] = []
    for low, high in sorted(intervals):
        if kept and low <= kept[-1][1]:
            kept[-1] = kept[-1][0], max(high, kept[-1][1])
        else:
            kept.append((low, high))
    return tuple(kept)
