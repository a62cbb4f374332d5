"""A table of the CDF of many short lines, and the density that it shows once their ripples are taken out."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from mapgui.arrays import Floats
from mapgui.compute.continuous.maxima import Top
from mapgui.lazy import cached_property

_STEP = 0.01
_SCORES = np.arange(-560, 561) * _STEP
# Of the kernels that part the log density into bands, in normal scores.
_WIDTHS = (0.015, 0.03, 0.06, 0.12)
# A band is only ripple where it moves the CDF by less than this, in normal scores.
_RIPPLE = 3e-4
# Peaks are sought within these scores, and must stand this far above their surroundings in logs.
_PEAKS_WITHIN, _PROMINENCE = 3.3, 0.01
# So many lines at a time stay in the processor's cache.
_BLOCK = 1000


@dataclass(frozen=True)
class Ogive:
    """Ascending knots, and the normal score of the CDF at each. Callers hold `np.errstate(all="ignore")`."""

    knots: Floats
    scores: Floats

    @classmethod
    def of(cls, values: Floats, mass: Floats, *, draft: bool) -> "Ogive":
        """A line's mass lies between its least and greatest values, as a ratio of linear functions.

        That is right to the third order, and exact beside a simple pole.
        """
        low, middle, high = values
        lean = np.fmin(np.fmax((high - middle) / (middle - low), 1e-100), 1e100)
        # Without the scatter, the knots would bunch wherever a whole row of lines has one median.
        shares = np.arange(len(mass)) * 0.618034 % 1
        some = low * (1 - (part := shares / (shares + lean * (1 - shares)))) + high * part
        knots = _knots(some, mass, 3 if draft else 10)
        knots = np.union1d(knots, [np.nextafter(low.min(), -np.inf), high.max()])
        first, stop = knots.searchsorted(low, "right"), knots.searchsorted(high)
        below = np.bincount(stop, mass, len(knots)).cumsum()
        for start in range(0, len(mass), _BLOCK):
            own = slice(start, start + _BLOCK)
            counts = np.maximum(stop[own] - first[own], 0)
            knot = np.arange(counts.sum()) + (first[own] - counts.cumsum() + counts).repeat(counts)
            at = knots[knot]
            past, short = (
                (at - low[own].repeat(counts)) * lean[own].repeat(counts),
                high[own].repeat(counts) - at,
            )
            below += np.bincount(knot, mass[own].repeat(counts) * past / (past + short), len(knots))
        return cls(knots, special.ndtri(np.maximum.accumulate(below / below[-1]).clip(1e-16, 1 - 1e-16)))

    @cached_property
    def _straightened(self) -> tuple[float, float, Floats]:
        """An origin, a unit, and the knots as inverse sinhs in those: a heavy tail is nearly straight so."""
        origin = float(np.clip(0, *self.knots[[0, -1]]))
        unit = float(np.ptp(np.interp([-1, 1], self.scores, self.knots))) + 1e-200 * np.ptp(self.knots) or 1.0
        return origin, unit, np.arcsinh((self.knots - origin) / unit)

    def cdf(self, x: Floats) -> Floats:
        origin, unit, knots = self._straightened
        return np.asarray(
            special.ndtr(np.interp(np.arcsinh((x - origin) / unit), knots, self.scores, -np.inf, np.inf))
        )

    def quantile(self, level: Floats) -> Floats:
        origin, unit, knots = self._straightened
        return np.asarray(origin + unit * np.sinh(np.interp(special.ndtri(level), self.scores, knots)))

    @cached_property
    def _between(self) -> Floats:
        """The log of the mean density between each knot and the next."""
        return np.asarray(
            np.log(np.diff(special.ndtr(self.scores)).clip(1e-300)) - np.log(np.diff(self.knots))
        )

    @cached_property
    def _by_score(self) -> Floats:
        """The log density at each of the even scores."""
        edges = np.append(_SCORES, _SCORES[-1] + _STEP) - _STEP / 2
        widths = np.diff(np.interp(edges, self.scores, self.knots))
        widths = np.maximum(widths, np.spacing(np.abs(np.interp(_SCORES, self.scores, self.knots))))
        return _without_ripples(np.log(np.diff(special.ndtr(edges))) - np.log(widths))

    @cached_property
    def heights(self) -> tuple[Floats, Floats]:
        """Ascending points, and the log density there."""
        smooth = np.interp((self.scores[1:] + self.scores[:-1]) / 2, _SCORES, self._by_score)
        # A gap takes up no scores, so only the knots can show it.
        heights = np.where(self._between < smooth - 0.5, self._between, smooth)
        return self.knots[1:] / 2 + self.knots[:-1] / 2, heights

    def tops(self, low: float, high: float) -> Iterator[Top]:
        """Given the ends of the support."""
        within = np.abs(_SCORES) < _PEAKS_WITHIN
        scores, heights = _SCORES[within], self._by_score[within]
        for node, first, last in _summits(heights, _PROMINENCE + 5e-4 / special.ndtr(-np.abs(scores))):
            height, (start, stop) = (
                heights.item(node),
                np.interp(scores[[first, last]], self.scores, self.knots),
            )
            start, stop = low if first == 0 else start, high if last == len(heights) - 1 else stop
            if (
                np.ptp(special.ndtr(scores[[first, last]])) > 0.5
                and np.std(heights[first : last + 1]) < _PROMINENCE / 5
            ):
                yield Top("plateau", float(start + stop) / 2, height, (float(start), float(stop)))
            elif first == 0 or last == len(heights) - 1:
                inward = heights if first == 0 else heights[::-1]
                steep = inward[:50].mean() - inward[100:150].mean() > 0.2
                yield Top(
                    "unbounded" if steep else "boundary",
                    low if first == 0 else high,
                    math.inf if steep else height,
                )
            else:
                left, _, right = heights[node - 1 : node + 2]
                score = scores[node] + _STEP * (right - left) / (2 * height - left - right) / 2
                yield Top("interior", float(np.interp(score, self.scores, self.knots)), height)


def _knots(some: Floats, mass: Floats, parts: int) -> Floats:
    """At about even scores; and at even steps, which see into valleys."""
    order = np.argsort(some)
    held = mass[order].cumsum()
    scores = special.ndtri((held - mass[order] / 2) / held[-1]).clip(-9, 9)
    few = np.interp(_SCORES[::10], scores, some[order])
    knots = np.interp(np.arange(parts * len(few)) / parts, np.arange(len(few)), few)
    low, high = np.interp([-3, 3], scores, some[order])
    even = np.linspace(low, high, 20 * parts)
    return np.concatenate([knots, even, np.nextafter(knots[-1:], -np.inf)])


def _blurred(y: Floats, width: float) -> Floats:
    """With a Gaussian kernel, corrected so that it leaves a cubic as it is."""
    x = np.arange(-(reach := round(5.5 * width / _STEP)), reach + 1) * _STEP / width
    kernel = (3 - x**2) * np.exp(-(x**2) / 2)
    return np.convolve(np.pad(y, reach, "edge"), kernel / kernel.sum(), "valid")


def _without_ripples(y: Floats) -> Floats:
    """Fine detail is kept only around the places where it is too strong to be a ripple."""
    kept, finer = np.zeros(len(y)), y
    for width in _WIDTHS:
        coarser = _blurred(y, width)
        band = finer - coarser
        strength = (
            np.convolve(band**2, np.hanning(round(10 * width / _STEP) | 1), "same") * _STEP / (5 * width)
        )
        ripple = np.maximum(
            (_RIPPLE / width) ** 2 * np.exp(np.minimum(_SCORES**2, 8)),
            30 * np.median(strength[np.abs(_SCORES) < 2.5]),
        )
        kept += band * (1 - 1 / (1 + (strength / ripple) ** 2))
        finer = coarser
    return kept + finer


def _summits(heights: Floats, drops: Floats) -> Iterator[tuple[int, int, int]]:
    """Each prominent node, and the first and last of the run about it that is nearly as high."""
    rises = np.diff(heights, prepend=-np.inf, append=-np.inf) > 0
    for node in np.flatnonzero(rises[:-1] & ~rises[1:]).tolist():
        lower = np.concatenate([[-1], np.flatnonzero(heights < heights[node] - drops), [len(heights)]])
        place = lower.searchsorted(node)
        first, last = int(lower[place - 1]) + 1, int(lower[place]) - 1
        if first + heights[first : last + 1].argmax() == node:
            yield node, first, last
