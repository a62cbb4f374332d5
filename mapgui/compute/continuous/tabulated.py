"""`tabulate`: any log density as a Distribution or, if its area is infinite, as a plain Curve."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from mapgui.arrays import Floats, Numbers
from mapgui.compute.continuous.cumulative import Cumulative
from mapgui.compute.continuous.ends import REACH, End
from mapgui.compute.continuous.maxima import Top, find_tops, highest
from mapgui.compute.continuous.mesh import Mesh
from mapgui.compute.continuous.outline import HUGE, Outline
from mapgui.compute.continuous.polynomials import SIZE, TO_CHEBYSHEV, WEIGHTS, last_coefficients
from mapgui.compute.continuous.refinement import Survey, share_beyond, survey
from mapgui.compute.continuous.regions import LevelSets, merged
from mapgui.compute.continuous.summits import DEPTH, turning_point
from mapgui.compute.distribution import Curve, Distribution, Interval, Maximum, Peak

_NEGLIGIBLE = 1e-18
# How far the log height has fallen, at the hints on either side of a peak.
_FALLS = np.array([2.5, 11.0, 26.0, 60.0])
_MOST_HINTS = 400
# Up to this many quantiles are quicker one by one.
_FEW = 6
_LOG_LARGEST = 709.8


def tabulate(outline: Outline, *, costly: bool = False) -> "Tabulated | None":
    """A Density if the area is finite, and None if it is 0. A `costly` function is not called again."""
    with np.errstate(all="ignore"):
        found = survey(outline)
        if found.mesh.log_unit <= -HUGE:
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
        points = np.unique(np.concatenate([edges, [top.at for top in self.tops]]))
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
        points = points[abs(points) < 1e100]
        return np.sort(points)[:: points.size // _MOST_HINTS + 1]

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
        mesh = found.mesh
        caps = [
            (end, self._mass_beyond(end)) for end in found.ends if end.converges() and end.decay() < math.inf
        ]
        self._area = float(mesh.masses.sum()) + sum(mass for _, mass in caps)
        self._caps = [(end, mass / self._area) for end, mass in caps if mass]
        self.log_area = mesh.log_unit + math.log(self._area)

    def _mass_beyond(self, end: End) -> float:
        height = self._mesh.height_on_edge(end) - self._mesh.log_unit
        return math.exp(min(height + math.log(end.distance), 600)) / end.decay()

    @cached_property
    def accurate(self) -> bool:
        mesh = self._mesh
        # Beyond an edge where no power law has settled, the mass and the moments are guesses.
        order = min(self.survey.order + 1, 2)
        guessed = sum(
            100 * share_beyond(mesh, end, order * end.is_tail, REACH / 10)
            for end in self.survey.ends
            if not end.steady and mesh.scales.item(mesh.panels.node_at(end) // SIZE) > 1e-280
        )
        doubt = float(mesh.errors @ mesh.scales) / self._area / 10 + guessed
        return doubt < max(1e-6, 10 * self._outline.tolerance)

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
        if self.survey.order < 1:
            return None, None
        mesh = self._mesh
        centre = mesh.x.item(mesh.heaviest)
        weights, distances = self._weights(mesh).ravel(), mesh.distances(centre).ravel()
        shift = float(weights @ distances) + self._moment_of_caps(centre, 1)
        if self.survey.order < 2:
            return centre + shift, None
        distances -= shift
        variance = float((weights * distances) @ distances) + self._moment_of_caps(centre + shift, 2)
        return centre + shift, math.sqrt(variance)

    def _moment_of_caps(self, centre: float, order: int) -> float:
        return sum(
            share * (end.edge - centre) ** order * end.decay() / end.decay(order)
            if end.is_tail
            else share * (end.at - centre) ** order
            for end, share in self._caps
            if end.converges(order)
        )

    def _weights(self, mesh: Mesh) -> Floats:
        return mesh.weights * (math.exp(mesh.log_unit - self._mesh.log_unit) / self._area)

    @cached_property
    def _whole(self) -> Mesh:
        """With the mass beyond the ends' edges."""
        mesh = self._mesh
        with np.errstate(all="ignore"):
            for end, share in self._caps:
                if share > 1e-14:
                    mesh = mesh.capped(end)
        return mesh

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
        return self._cumulative.inverse_of_one(level) if 0 < level < 1 else self.support[level > 0]

    def highest_density(self, level: float) -> tuple[Interval, ...]:
        with np.errstate(all="ignore"):
            noise = self._outline.noise(self._mesh.log_unit)
            intervals = self._level_sets.holding(level, noise)
        return merged((self._to_end(low, 1), self._to_end(high, -1)) for low, high in intervals)

    def _to_end(self, x: float, side: int) -> float:
        """A region that reaches the last panel before an end reaches the end."""
        for end in self.survey.ends:
            if end.side == side and not end.is_tail and abs(x - end.at) <= end.distance:
                return end.at if end.unbounded or x == end.edge else x
        return x

    @cached_property
    def _level_sets(self) -> LevelSets:
        mesh, profile = self._mesh, self.survey.profile
        turns = [top.spot for top in self.tops if top.spot]
        for before, after in pairwise(profile.summits):
            valley = before.last + int(profile.heights[before.last : after.first].argmin())
            if spot := turning_point(mesh, valley, -1):
                turns.append(spot)
        if self._whole is not mesh:
            left = self._whole.panels.left
            turns = [
                spot._replace(panel=int(left.searchsorted(mesh.panels.left[spot.panel], side="right")) - 1)
                for spot in turns
            ]
        return LevelSets(self._whole, turns, self._cumulative.within)

    def _cut_at(self, breaks: Sequence[float]) -> Mesh:
        points = np.asarray(breaks, dtype=float)
        points = points[np.isfinite(points)]
        return self._mesh.cut(points, self._outline, self.survey.anchors) if points.size else self._mesh

    def nodes(self, breaks: Sequence[float] = ()) -> tuple[Floats, Floats]:
        with np.errstate(all="ignore"):
            mesh = self._cut_at(breaks)
            weights = self._weights(mesh).ravel()
        for end, share in self._caps:
            weights[mesh.panels.node_at(end)] += share
        kept = weights > _NEGLIGIBLE
        return mesh.x.ravel()[kept], weights[kept] / weights[kept].sum()

    def expect(self, function: Callable[[Floats], Floats], breaks: Sequence[float] = ()) -> float:
        with np.errstate(all="ignore"):
            mesh = self._cut_at(breaks)
            weights = self._weights(mesh)
            values = np.broadcast_to(function(mesh.x.ravel()), mesh.x.size).reshape(-1, SIZE)
            terms = np.where(weights > 0, weights * values, 0)
            if np.isnan(terms[weights > _NEGLIGIBLE]).any():
                return math.nan
            size = float(abs(terms).sum())
            beyond = sum(share * values.item(mesh.panels.node_at(end)) for end, share in self._caps)
            rim = sum(abs(terms.item(mesh.panels.node_at(end))) for end in self.survey.ends if end.is_tail)
            error = last_coefficients((terms / WEIGHTS) @ TO_CHEBYSHEV).sum() + 1e3 * (abs(beyond) + rim)
            if error <= max(3e-8, 10 * self._outline.tolerance) * size < math.inf:
                return float(terms.sum())
            typical = float(np.median(abs(function(self.quantile(np.linspace(0.05, 0.95, 7))))))
            return self._expect_afresh(function, breaks, typical if 0 < typical < math.inf else size)

    def _expect_afresh(
        self, function: Callable[[Floats], Floats], breaks: Sequence[float], unit: float
    ) -> float:
        """With f = unit × sinh(a), tabulate the density × exp(a) and × exp(-a): both are as smooth as f."""
        unit = unit if 0 < unit < math.inf else 1.0
        sharp = np.union1d(self._outline.sharp, [point for point in breaks if math.isfinite(point)])
        hints = self._mesh.panels.left[self._mesh.masses > 1e-12 * self._area]
        bulk = self._mesh.heights.item(self._mesh.heaviest) - self.log_area

        def area(sign: int) -> float:
            def log_product(x: Floats) -> Floats:
                heights = self._outline.heights(x) - self.log_area
                lift = sign * np.arcsinh(function(x) / unit)
                # Where the density has fallen by more than floats span, an overflow says nothing.
                return np.where(np.isinf(lift) & (heights < bulk - _LOG_LARGEST), -np.inf, heights + lift)

            product = tabulate(replace(self._outline, log_density=log_product, sharp=sharp, hints=hints))
            return float(np.exp(product.log_area)) if product else 0.0

        return unit * (area(1) - area(-1)) / 2
