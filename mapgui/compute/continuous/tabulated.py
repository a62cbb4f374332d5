"""`tabulate`: any log density as a Distribution or, if its area is infinite, as a plain Curve."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from mapgui.arrays import Floats, Numbers
from mapgui.compute.continuous.cumulative import Cumulative
from mapgui.compute.continuous.mass import Mass
from mapgui.compute.continuous.maxima import Top, find_tops, highest
from mapgui.compute.continuous.mesh import Mesh
from mapgui.compute.continuous.outline import HUGE, LIMIT, Outline
from mapgui.compute.continuous.panels import MOST_SHARP_EDGES
from mapgui.compute.continuous.polynomials import NODES, SIZE
from mapgui.compute.continuous.refinement import Survey, survey
from mapgui.compute.continuous.regions import LevelSets, merged
from mapgui.compute.continuous.summits import DEPTH, turning_point
from mapgui.compute.distribution import Curve, Distribution, Interval, Maximum, Peak
from mapgui.lazy import cached_property

# How far the log height has fallen, at the hints on either side of a peak.
_FALLS = np.array([2.5, 11.0, 26.0, 60.0])
_MOST_HINTS = 400
# Up to this many quantiles are quicker one by one.
_FEW = 6


def tabulate(outline: Outline, *, costly: bool = False) -> "Tabulated | None":
    """A Density if the area is finite, and None if it is 0. A `costly` function is not called again."""
    with np.errstate(all="ignore"):
        found = survey(outline)
        if found.empty:
            return None
        if costly:
            found = replace(found, outline=replace(outline, log_density=found.mesh.interpolate))
        return Density(found) if found.order >= 0 else Tabulated(found)


class Tabulated(Curve):
    log_area = math.inf

    def __init__(self, found: Survey) -> None:
        self.survey = found
        self._outline, self._mesh = found.outline, found.mesh

    @cached_property
    def support(self) -> Interval:
        x = self.survey.profile.x
        filled = (self._mesh.log_scale > -HUGE).nonzero()[0]
        low, high = self._mesh.panels.left[filled[0]], self._mesh.panels.right[filled[-1]]
        # Only a sharp point ends the support; elsewhere the heights have merely underflowed.
        sharp = self._outline.sharp
        return float(low if low in sharp else x[0]), float(high if high in sharp else x[-1])

    @cached_property
    def landmarks(self) -> Floats:
        edges = self._mesh.panels.table[:2].ravel()
        for end in self.survey.ends:
            edges = np.where(edges == end.edge, end.at, edges)
        points: Floats = np.unique(np.concatenate([edges, [top.at for top in self.tops]]))
        low, high = self.support
        return points[np.isfinite(points) & (points >= low) & (points <= high)]

    @cached_property
    def tops(self) -> list[Top]:
        with np.errstate(all="ignore"):
            return find_tops(self._mesh, self.survey.profile, self._outline)

    @cached_property
    def maximum(self) -> Maximum:
        return highest(self.tops, self._outline)

    @cached_property
    def accurate(self) -> bool:
        return self.survey.complete

    @property
    def sharp(self) -> Floats:
        return self._outline.sharp

    @cached_property
    def hints(self) -> Floats:
        """A few points on the flanks of each peak, to begin the panels of a product with this curve."""
        mesh = self._mesh
        heights = mesh.heights.ravel()
        tops = [heights.item(summit.top) for summit in self.survey.profile.summits]
        reference = heights[mesh.heaviest] if self.survey.order >= 0 else max(tops, default=0.0)
        with np.errstate(all="ignore"):
            bands = _FALLS.searchsorted(reference - heights)
        points = mesh.x.ravel()[(bands[1:] != bands[:-1]).nonzero()[0]]
        # Even a low peak may come to the fore under another curve.
        x, distinct = mesh.x[:, 1:].ravel(), mesh.heights[:, 1:].ravel()
        above = distinct[1:-1] - 1e-6 > np.maximum(distinct[:-2], distinct[2:])
        given = x[1:-1][above & (distinct[1:-1] < reference - DEPTH)]
        points = np.concatenate([points, given, [top.at for top in self.tops if top.kind == "interior"]])
        points = np.sort(points[abs(points) < LIMIT])[:: points.size // _MOST_HINTS + 1]
        if self.sharp.size > MOST_SHARP_EDGES and self.survey.order >= 0:
            # The kinks that mattered here are likely to matter again.
            return np.append(points, mesh.panels.left[mesh.masses > 1e-10 * mesh.masses.sum()])
        return points

    def log_density(self, x: Floats) -> Floats:
        x = np.asarray(x, dtype=float)
        with np.errstate(all="ignore"):
            heights = self._outline.anywhere(x)
        for end in self.survey.ends:
            if end.unbounded and not end.is_tail:
                heights[x == end.at] = np.inf
        return heights


class Density(Tabulated, Distribution):
    """Scaled to area 1; `log_area` is that of the function as it was given."""

    def __init__(self, found: Survey) -> None:
        super().__init__(found)
        self._mass = Mass(found)
        self.log_area = self._mass.log_area
        # The quartiles and the interval's ends are asked for again and again.
        self._quantiles: dict[float, float] = {}

    @cached_property
    def accurate(self) -> bool:
        return self._mass.doubt() < max(1e-6, 10 * self._outline.tolerance)

    def log_density(self, x: Floats) -> Floats:
        return super().log_density(x) - self.log_area

    @cached_property
    def peaks(self) -> tuple[Peak, ...]:
        return tuple(Peak(top.at, top.height - self.log_area) for top in self.tops if math.isfinite(top.at))

    @property
    def mean(self) -> float | None:
        return self._moments[0]

    @property
    def sd(self) -> float | None:
        return self._moments[1]

    @cached_property
    def _moments(self) -> tuple[float | None, float | None]:
        return self._mass.mean_and_sd()

    @cached_property
    def _whole(self) -> Mesh:
        return self._mass.whole_mesh()

    @cached_property
    def _cumulative(self) -> Cumulative:
        return Cumulative(self._whole)

    def cdf(self, x: Numbers) -> Floats:
        x = np.asarray(x, dtype=float)
        with np.errstate(all="ignore"):
            return self._cumulative.at(x.ravel()).reshape(x.shape)

    def quantile(self, level: Numbers) -> Floats:
        level = np.asarray(level, dtype=float)
        if level.size <= _FEW:
            x = np.array([self._one_quantile(each) for each in level.ravel().tolist()])
        else:
            with np.errstate(all="ignore"):
                x = self._cumulative.inverse(level.ravel())
            x[level.ravel() <= 0], x[level.ravel() >= 1] = self.support
        return x.reshape(level.shape)

    def _one_quantile(self, level: float) -> float:
        if level not in self._quantiles:
            self._quantiles[level] = self._find_quantile(level)
        return self._quantiles[level]

    def _find_quantile(self, level: float) -> float:
        if not 0 < level < 1:
            return self.support[level > 0]
        # Between peaks far apart the CDF is level to the last digit. If they balance, take the valley.
        for node in self._valleys:
            panel, place = divmod(node, SIZE)
            below, _ = self._cumulative.within(self._in_whole(panel), NODES[place])
            if abs(below - level) < 1e-9 and self._mesh.heights.item(node) > -math.inf:
                with np.errstate(all="ignore"):
                    x = self._outline.lowest_between(*self._mesh.x.take([node - 2, node + 2], mode="clip"))
                if abs(self.cdf(x) - level) < 1e-9:
                    return x
        return self._cumulative.inverse_of_one(level)

    @cached_property
    def _valleys(self) -> list[int]:
        heights, summits = self.survey.profile.heights, self.survey.profile.summits
        return [a.last + int(heights[a.last : b.first].argmin()) for a, b in pairwise(summits)]

    def _in_whole(self, panel: int) -> int:
        if self._whole is self._mesh:
            return panel
        return int(self._whole.panels.left.searchsorted(self._mesh.panels.left[panel], side="right")) - 1

    def highest_density(self, level: float) -> tuple[Interval, ...]:
        with np.errstate(all="ignore"):
            noise = self._outline.noise(self._mesh.log_unit)
            intervals = self._level_sets.holding(level, noise)
        region = merged((self._to_end(low, 1), self._to_end(high, -1)) for low, high in intervals)
        # So small a level that the heights cannot tell its region from the peak itself.
        return region or tuple((peak.at, peak.at) for peak in self.peaks[:1])

    def _to_end(self, x: float, side: int) -> float:
        """A region that reaches the last panel before an end reaches the end."""
        for end in self.survey.ends:
            if end.side == side and not end.is_tail and abs(x - end.at) <= end.distance:
                return end.at if end.unbounded or x == end.edge else x
        return x

    @cached_property
    def _level_sets(self) -> LevelSets:
        spots = [top.spot for top in self.tops] + [
            turning_point(self._mesh, node, -1) for node in self._valleys
        ]
        turns = [spot._replace(panel=self._in_whole(spot.panel)) for spot in spots if spot]
        return LevelSets(self._whole, turns, self._cumulative.within)

    def nodes(self, breaks: Sequence[float] = ()) -> tuple[Floats, Floats]:
        with np.errstate(all="ignore"):
            return self._mass.nodes(breaks)

    def expect(self, function: Callable[[Floats], Floats], breaks: Sequence[float] = ()) -> float:
        with np.errstate(all="ignore"):
            return self._mass.expect(function, breaks)
