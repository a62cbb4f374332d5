"""A log density over a rectangle, as a shaded map and as contour lines."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from contourpy import FillType, LineType, SerialContourGenerator, ZInterp

from mapgui.arrays import Floats
from mapgui.compute.distribution import Interval
from mapgui.compute.joint.climbing import Goal
from mapgui.compute.joint.relief import Relief
from mapgui.compute.joint.slicer import Surface
from mapgui.compute.joint.tilting import Tilted

Window = tuple[Interval, Interval]

_COLUMNS, _ROWS = 64, 36
_AROUND_MODE = np.linspace(-4, 4, 24)
_PIXELS = (96, 96)
# Far enough below any contour for lines to end at a cliff, and near enough for them to be drawn at it.
_DEPTH = 30.0


@dataclass(frozen=True)
class Terrain:
    """Heights in upright columns, each with its own values of y, so that a thin ridge is followed."""

    window: Window
    x: Floats
    y: Floats
    heights: Floats

    @classmethod
    def even(
        cls, surface: Surface, window: Window, count: int = _COLUMNS, relief: Relief | None = None
    ) -> "Terrain":
        x, y = (_steps(span, count, relief, index) for index, span in enumerate(window))
        return cls(window, x, np.broadcast_to(y, (len(x), len(y))), surface(x[:, None], y))

    @classmethod
    def of(cls, relief: Relief, window: Window, *, rough: bool = False) -> "Terrain":
        if isinstance(relief, Tilted):
            old = _rough_terrain(relief.origin, window)
            return replace(old, heights=old.heights + relief.tilt(old.x[:, None], old.y))
        slicer, axis = relief.guided_slicer(), relief.frames[1].axis
        fineness = 1 if rough or slicer.rough else 2
        x = _steps(window[0], fineness * _COLUMNS, relief, 0)
        # A crest that is found only roughly shears the columns, and notches the contours.
        summits = slicer.summits(x, Goal(0.01, 30), per_position=True)
        best = summits.highest
        high = summits.height >= summits.height.max(initial=-np.inf) - 8
        crest, log_slope = axis.value_and_log_slope(best.at)
        if not high.any() or high.sum() > len(np.unique(summits.row[high])) or relief.frames[1].sharp.size:
            return cls.even(relief.surface, window, fineness * _COLUMNS, relief)
        low, top = _inside(window[1], relief, 1)
        crest = np.clip(np.interp(x, x[best.row], crest), low - (top - low), top + (top - low))
        # Widths are found only roughly, and the lines would show every wobble.
        width = 2 * np.median((best.width * np.exp(log_slope))[best.height >= best.height.max() - 8])
        # Every column has its crest in the same row, even if that takes it out of the window.
        first, last = np.arcsinh((low - crest.max()) / width), np.arcsinh((top - crest.min()) / width)
        steps = np.linspace(first, last, fineness * (_ROWS + 2 * int(last - first)))
        y = np.clip(
            crest[:, None] + width * np.sinh(steps), *_inside((2 * low - top, 2 * top - low), relief, 1)
        )
        return cls(window, x, y, relief.surface(x[:, None], y))

    @property
    def top(self) -> float:
        low, high = self.window[1]
        return float(
            self.heights[np.isfinite(self.heights) & (self.y >= low) & (self.y <= high)].max(initial=-np.inf)
        )

    def enclosing(self, shares: Floats, log_total: float) -> Floats:
        """Roughly, the heights above which these shares of a total lie; NaN unless nearly all is in sight."""
        areas = np.gradient(self.x)[:, None] * np.gradient(self.y, axis=1)
        highest_first = np.argsort(-self.heights, axis=None)
        heights = self.heights.ravel()[highest_first]
        held = np.cumsum(np.exp(heights - log_total) * areas.ravel()[highest_first])
        return np.interp(shares, held, heights) if held[-1] > 0.97 else np.nan * shares

    def contour(self, height: float) -> tuple[Floats, Floats]:
        """Its lines, with a NaN between each two."""
        if not np.isfinite(height):
            return np.empty(0), np.empty(0)
        relative = np.clip(self.heights - height, -_DEPTH, _DEPTH)
        x = np.broadcast_to(self.x[:, None], self.y.shape)
        # `contour_generator` would spend longer looking for masked values than this does on the lines.
        generator = SerialContourGenerator(
            x,
            self.y,
            relative,
            np.zeros(x.shape, dtype=bool),
            corner_mask=False,
            line_type=LineType.ChunkCombinedNan,
            fill_type=FillType.OuterOffset,
            quad_as_tri=False,
            z_interp=ZInterp.Linear,
        )
        points = np.vstack(
            [np.empty((0, 2)), *(chunk for chunk in generator.lines(0)[0] if chunk is not None)]
        )
        (across, up), (low, high) = points.T, self.window[1]
        seen = np.convolve((up >= low) & (up <= high), np.ones(3))[1:-1] > 0 if len(up) else up < 0
        return np.where(seen, across, np.nan), np.clip(up, low, high)

    def shade(self, full: float) -> Floats:
        """The density as a share of that at height `full`, at most 1, on even rows that run upward."""
        rows, columns = _PIXELS
        x, y = (
            low + (high - low) * (np.arange(count) + 0.5) / count
            for (low, high), count in zip(self.window, (columns, rows), strict=True)
        )
        relative = np.clip(np.nan_to_num(self.heights - full, nan=-_DEPTH), -_DEPTH, _DEPTH)
        # Blending columns point by point, before they are cut into even rows, keeps a ridge unbroken.
        place = np.interp(x, self.x, np.arange(len(self.x)))
        left = np.minimum(place.astype(int), len(self.x) - 2)
        part = (place - left)[:, None]
        ups, heights = (each[left] * (1 - part) + each[left + 1] * part for each in (self.y, relative))
        image = np.array(
            [np.interp(y, *column, -_DEPTH, -_DEPTH) for column in zip(ups, heights, strict=True)]
        )
        image[(x < self.x[0]) | (x > self.x[-1])] = -_DEPTH
        return np.asarray(np.exp(np.minimum(image.T, 0)))


@lru_cache(maxsize=2)
def _rough_terrain(relief: Relief, window: Window) -> Terrain:
    return Terrain.of(relief, window, rough=True)


def _inside(span: Interval, relief: Relief | None, index: int) -> Interval:
    """The part of a span that is within the unknown's support, and a hair short of its ends."""
    low, high = span
    if relief:
        low, high = max(low, relief.frames[index].axis.low), min(high, relief.frames[index].axis.high)
    return (low + 1e-4 * (high - low), high - 1e-4 * (high - low)) if low < high else span


def _steps(span: Interval, count: int, relief: Relief | None, index: int) -> Floats:
    """Even steps, with more near the peaks and on both sides of cliffs."""
    low, high = _inside(span, relief, index)
    if relief is None:
        return np.linspace(low, high, count)
    frame = relief.frames[index]
    scale = max(2 * frame.axis.scale, (high - low) / 8)
    centre = min(max(frame.axis.centre, low), high)
    first, last = np.arcsinh((low - centre) / scale), np.arcsinh((high - centre) / scale)
    steps = centre + scale * np.sinh(np.linspace(first, last, count))
    around = (frame.modes[:, None] + frame.widths[:, None] * _AROUND_MODE).ravel()
    breaks = np.append(frame.axis.value(frame.breaks)[:30], around if len(frame.modes) > 1 else [])
    return np.union1d(np.clip(steps, low, high), breaks[(breaks > low) & (breaks < high)])
