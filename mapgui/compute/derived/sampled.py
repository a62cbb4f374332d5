"""Peaks, quantiles and regions from a table of heights, for curves whose ends are lost in rounding."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mapgui.arrays import Floats, Numbers
from mapgui.compute.continuous.cumulative import REACHING
from mapgui.compute.continuous.maxima import Top, highest
from mapgui.compute.continuous.outline import Outline
from mapgui.compute.continuous.regions import merged
from mapgui.compute.continuous.summits import DEPTH, TIE
from mapgui.compute.derived.narrowing import densest, reaching
from mapgui.compute.distribution import Curve, Distribution, Interval, Maximum, Peak
from mapgui.lazy import cached_property

# Nearer than this to a sharp point, in proportion to its size, rounding blurs a height.
RESOLUTION = 1e-11
_LEVEL = 1e-10
_MOST_TOPS, _MOST_ROUNDS = 40, 8
_ZOOM = np.arange(258) / 256
_USUAL_LEVELS = (0.025, 0.25, 0.5, 0.75, 0.975)
_CLIFF = 1e-5
_LEAST_POLE = 1e-3


@dataclass(frozen=True)
class Samples:
    """Ascending points that show every feature of a curve, and its log heights there."""

    at: Floats
    heights: Floats
    # Where the curve may end, jump or be infinite. The points crowd up to these without touching them.
    sharp: Floats


class SampledCurve(Curve):
    # How far its log heights may be off.
    tolerance = Outline.tolerance
    # For the frames of a drag: one closer look gives all the digits that a moving number shows.
    draft = False

    @property
    def _rounds(self) -> int:
        return 1 if self.draft else _MOST_ROUNDS

    @property
    @abstractmethod
    def samples(self) -> Samples: ...

    @cached_property
    def tops(self) -> list[Top]:
        """The density's local maxima, highest first."""
        if not self.has_density:
            return []
        heights = self.samples.heights
        with np.errstate(all="ignore"):
            steps = np.diff(heights, prepend=-np.inf, append=-np.inf)
            moving = np.flatnonzero(np.abs(steps) > _LEVEL)
            turns = np.flatnonzero((steps[moving[:-1]] > 0) & (steps[moving[1:]] < 0))
            turns = turns[np.argsort(-heights[moving[turns]], kind="stable")][:_MOST_TOPS]
            typical = self._typical_height() if len(turns) > 1 else -math.inf
            found = [
                self._top(first, last)
                for first, last in zip(moving[turns].tolist(), (moving[turns + 1] - 1).tolist(), strict=True)
                if heights[first] > typical - DEPTH
            ]
        return sorted({top.at: top for top in sorted(found, key=_height)}.values(), key=_height, reverse=True)

    def _typical_height(self) -> float:
        return float(self.samples.heights.max(initial=-np.inf))

    @cached_property
    def maximum(self) -> Maximum:
        if not self.tops:
            return Maximum("none", None)
        return highest(self.tops, Outline(self.log_density, self.support, tolerance=self.tolerance))

    def _top(self, first: int, last: int) -> Top:
        """Of a level run of samples that stands above its neighbours."""
        at, heights, sharp = self.samples.at, self.samples.heights, self.samples.sharp
        before = float(at[first - 1]) if first else -math.inf
        after = float(at[last + 1]) if last + 1 < len(at) else math.inf
        height = float(heights[first])
        walls = sharp[(sharp >= before) & (sharp <= after)].tolist()
        walls += [
            float(at[node]) for node, other in ((first, before), (last, after)) if _touch(at[node], other)
        ]
        is_wide = last - first > 8 and not _touch(at[first], at[last])
        if is_wide and walls and min(walls) <= at[first + 1] and max(walls) >= at[last - 1]:
            return Top("plateau", (min(walls) + max(walls)) / 2, height, (min(walls), max(walls)))
        if not walls:
            return self._zoomed(max(before, at[0]), min(after, at[-1]))
        if math.isinf(walls[0]):
            return Top("none", walls[0], height)
        if self._is_pole(walls[0], first):
            return Top("unbounded", walls[0], math.inf)
        sides = heights[max(first - 1, 0) : last + 2]
        is_cliff = math.isinf(after - before) or not height - sides.min() < _CLIFF
        return Top("boundary" if is_cliff else "interior", walls[0], height)

    def _is_pole(self, wall: float, node: int) -> bool:
        at, heights = self.samples.at, self.samples.heights
        ratios = (at - wall) / (at[node] - wall)
        farther = np.where(ratios >= 10, ratios, np.inf).argmin()
        return bool(heights[node] - heights[farther] > _LEAST_POLE * np.log(ratios[farther]))

    def _zoomed(self, low: float, high: float) -> Top:
        for _ in range(7):
            x = low + (high - low) * _ZOOM
            heights = self.log_density(x)
            best = min(max(int(heights[:-1].argmax()), 1), len(x) - 3)
            low, middle, high = x[best - 1 : best + 2].tolist()
            left, top, right, beyond = heights[best - 1 : best + 3].tolist()
            bend = 2 * top - left - right
            is_parabola = bend < 1e-6 and abs(2 * right - top - beyond - bend) < bend / 100
            if bend < TIE or is_parabola or self.draft:
                shift = (right - left) / bend / 4 if bend > abs(right - left) else 0.0
                return Top("interior", middle + shift * (high - low), top + shift * (right - left) / 2)
        return Top("boundary" if bend > _CLIFF else "interior", middle, top)


def _height(top: Top) -> float:
    return top.height


def _touch(x: float, y: float) -> bool:
    return abs(x - y) <= 30 * RESOLUTION * abs(x)


class SampledDistribution(SampledCurve, Distribution):
    @abstractmethod
    def slab_below(self, x: Floats) -> Floats:
        """The CDF, without the atoms."""

    def cdf(self, x: Numbers) -> Floats:
        x = np.asarray(x, dtype=float)
        slab = self.slab_below(x.ravel()).reshape(x.shape) if self.has_density else 0.0
        return np.asarray(np.minimum(slab + atoms_below(self, x), 1.0))

    def _typical_height(self) -> float:
        """Beside a pole, the highest sample says nothing about which other peaks matter."""
        masses = np.diff(self._slab_at_samples, prepend=0)
        return float(self.samples.heights[masses >= masses.max() / 100].min())

    @cached_property
    def _slab_at_samples(self) -> Floats:
        return np.maximum.accumulate(self.slab_below(self.samples.at))

    @cached_property
    def maximum(self) -> Maximum:
        at, masses = self.atoms.at, self.atoms.probability
        if not len(at):
            return super().maximum
        ties = tuple(at[masses >= masses.max() * (1 - TIE)].tolist())
        return Maximum("tied", ties[0], ties) if len(ties) > 1 else Maximum("atom", ties[0])

    @cached_property
    def peaks(self) -> tuple[Peak, ...]:
        return tuple(Peak(top.at, top.height) for top in self.tops if math.isfinite(top.at))

    @cached_property
    def _table(self) -> tuple[Floats, Floats]:
        marks = np.concatenate([self.atoms.at, self.samples.sharp if self.has_density else []])
        marks = marks[np.isfinite(marks)]
        at = np.append(marks, np.nextafter(marks, -np.inf))
        below = self.cdf(at)
        if self.has_density:
            at = np.append(at, self.samples.at)
            below = np.append(below, self._slab_at_samples + atoms_below(self, self.samples.at))
        order = at.argsort(kind="stable")
        return at[order], np.maximum.accumulate(below[order])

    @cached_property
    def _usual_quantiles(self) -> dict[float, float]:
        """Several cost no more than one, and a view asks for these one after another."""
        return dict(zip(_USUAL_LEVELS, self._quantiles(np.array(_USUAL_LEVELS)).tolist(), strict=True))

    def quantile(self, level: Numbers) -> Floats:
        levels = np.ravel(level)
        tidy = levels.round(15).tolist()
        if set(tidy).issubset(_USUAL_LEVELS):
            return np.reshape([self._usual_quantiles[each] for each in tidy], np.shape(level))
        return self._quantiles(levels).reshape(np.shape(level))

    def _quantiles(self, levels: Floats) -> Floats:
        found = reaching(self.cdf, *self._table, levels, self._rounds)
        return np.asarray(np.clip(found, *self.support))

    def highest_density(self, level: float) -> tuple[Interval, ...]:
        order = np.argsort(-self.atoms.probability, kind="stable")
        held = self.atoms.probability[order].cumsum()
        count = int(held.searchsorted(level * REACHING)) + 1
        intervals = [(at, at) for at in self.atoms.at[order[:count]].tolist()]
        if self.has_density and count > len(order):
            with np.errstate(all="ignore"):
                intervals += self._densest(level - self.atoms.probability.sum())
        return merged(intervals)

    def _densest(self, mass: float) -> Iterator[Interval]:
        at, heights, sharp = self.samples.at, self.samples.heights, self.samples.sharp
        below = self._slab_at_samples.copy()
        below[0], below[-1] = 0.0, 1 - self.atoms.probability.sum()
        level = at[np.abs(heights - _height_holding(heights, below, mass)) < TIE]

        def tilt(x: Floats) -> Numbers:
            """A level stretch enters from its middle."""
            if len(level) < 8:
                return 0.0
            return np.asarray(1e-5 * np.abs((x - level[0]) / (level[-1] - level[0]) - 0.5).clip(0, 0.5))

        def measure(x: Floats) -> Floats:
            return np.array([x, self.log_density(x) - tilt(x), self.slab_below(x)])

        found = densest(np.array([at, heights - tilt(at), below]), measure, mass, self._rounds).tolist()
        outermost = {at.item(0): sharp.item(0), at.item(-1): sharp.item(-1)}
        ends = [outermost[end] if end in outermost else self._snapped(end) for end in found]
        return zip(ends[::2], ends[1::2], strict=True)

    def _snapped(self, end: float) -> float:
        """An end that is next to a sharp point, and as good as on it."""
        at, sharp = self.samples.at, self.samples.sharp
        nearest = float(sharp[np.abs(sharp - end).argmin()])
        is_next = at.searchsorted(end) == at.searchsorted(nearest) or _touch(nearest, end)
        return nearest if is_next and math.isfinite(nearest) else end


def _height_holding(heights: Floats, below: Floats, mass: float) -> float:
    """That of the first cell to pass the mass, when whole cells are taken from the highest down."""
    floors = np.minimum(heights[:-1], heights[1:])
    order = np.argsort(-floors, kind="stable")
    return float(floors[order[np.diff(below)[order].cumsum()[:-1].searchsorted(mass)]])


def atoms_below(curve: Curve, x: Floats) -> Numbers:
    atoms = curve.atoms
    if not len(atoms.at):
        return 0.0
    return np.append(0.0, atoms.probability.cumsum())[atoms.at.searchsorted(x, "right")]
