"""A log density over a rectangle, as a shaded map and as contour lines."""

from dataclasses import dataclass

import numpy as np
from contourpy import LineType, contour_generator

from mapgui.arrays import Floats
from mapgui.compute.distribution import Interval
from mapgui.compute.joint.climbing import Goal
from mapgui.compute.joint.relief import Relief
from mapgui.compute.joint.slicer import Surface

Window = tuple[Interval, Interval]

_COLUMNS, _ROWS = 72, 44
_PIXELS = (120, 160)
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
    def even(cls, surface: Surface, window: Window, frames_of: Relief | None = None) -> "Terrain":
        x, y = (_steps(span, _COLUMNS, frames_of, axis) for axis, span in enumerate(window))
        return cls(window, x, np.broadcast_to(y, (len(x), len(y))), surface(x[:, None], y))

    @classmethod
    def of(cls, relief: Relief, window: Window) -> "Terrain":
        x, axis = _steps(window[0], _COLUMNS, relief, 0), relief.frames[1].axis
        summits = relief.slicer(0).summits(x, Goal(1.0, 30), per_position=True)
        best = summits.highest
        high = summits.height > summits.height.max(initial=-np.inf) - 8
        crest, log_slope = axis.value_and_log_slope(best.at)
        if not high.any() or high.sum() > len(np.unique(summits.row[high])) or relief.frames[1].sharp.size:
            return cls.even(relief.surface, window, relief)
        low, top = _inside(window[1], relief, 1)
        crest = np.clip(np.interp(x, x[best.row], crest), low - (top - low), top + (top - low))
        # Widths are found only roughly, and the lines would show every wobble.
        width = 2 * np.median((best.width * np.exp(log_slope))[best.height > best.height.max() - 8])
        first, last = np.arcsinh((low - crest) / width), np.arcsinh((top - crest) / width)
        rows = _ROWS + 2 * int((last - first).max())
        y = np.clip(crest[:, None] + width * np.sinh(np.linspace(first, last, rows, axis=1)), low, top)
        return cls(window, x, y, relief.surface(x[:, None], y))

    @property
    def top(self) -> float:
        return float(self.heights[np.isfinite(self.heights)].max(initial=-np.inf))

    def contour(self, height: float) -> tuple[Floats, Floats]:
        """Its lines, with a NaN between each two."""
        if not np.isfinite(height):
            return np.empty(0), np.empty(0)
        relative = np.clip(self.heights - height, -_DEPTH, _DEPTH)
        x = np.broadcast_to(self.x[:, None], self.y.shape)
        generator = contour_generator(x, self.y, relative, line_type=LineType.ChunkCombinedNan)
        points = np.vstack(
            [np.empty((0, 2)), *(chunk for chunk in generator.lines(0)[0] if chunk is not None)]
        )
        return points[:, 0], points[:, 1]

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
        return np.exp(np.minimum(image.T, 0))


def _inside(span: Interval, relief: Relief | None, index: int) -> Interval:
    """The part of a span that is within the unknown's support, and a hair short of its ends."""
    if relief is None:
        return span
    axis = relief.frames[index].axis
    low, high = max(span[0], axis.low), min(span[1], axis.high)
    return (low + 1e-4 * (high - low), high - 1e-4 * (high - low)) if low < high else span


def _steps(span: Interval, count: int, relief: Relief | None, index: int) -> Floats:
    """Even steps, with more near the peak and on both sides of cliffs."""
    low, high = _inside(span, relief, index)
    if relief is None:
        return np.linspace(low, high, count)
    frame = relief.frames[index]
    scale = max(2 * frame.axis.scale, (high - low) / 8)
    centre = min(max(frame.axis.centre, low), high)
    steps = centre + scale * np.sinh(
        np.linspace(*np.arcsinh((np.array([low, high]) - centre) / scale), count)
    )
    breaks = frame.axis.value(frame.breaks)
    return np.union1d(np.clip(steps, low, high), breaks[(breaks > low) & (breaks < high)][:30])
