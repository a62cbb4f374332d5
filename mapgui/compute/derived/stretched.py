"""A curve of one unknown, redrawn on the scale of a formula."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from mapgui.arrays import Flags, Floats
from mapgui.compute.derived.branches import Branches
from mapgui.compute.derived.caps import Cap, caps_of
from mapgui.compute.derived.cuts import Ground, points_between
from mapgui.compute.derived.inverse import Preimages
from mapgui.compute.derived.sampled import RESOLUTION, SampledCurve, Samples
from mapgui.compute.distribution import Curve, Distribution, Interval
from mapgui.compute.framing import hull
from mapgui.lazy import cached_property
from mapgui.model.expression import Expression

# This far down in logs, a tail has nothing to show, and is slow to invert.
_HOPELESS = 1e4

_branches = lru_cache(maxsize=32)(Branches)


class Stretched(SampledCurve):
    """A density on another scale: each branch adds its own, divided by the slope."""

    def __init__(self, base: Curve, expression: Expression, name: str, *, draft: bool = False) -> None:
        self._base, self.draft = base, draft
        self.branches = _branches(expression, name, Ground.of(base, expression) if base.has_density else None)

    @property
    def has_density(self) -> bool:
        return bool(self.branches.monotone)

    @cached_property
    def support(self) -> Interval:
        spans = [branch.image for branch in self.branches.monotone] + [
            (at, at) for at in self.atoms.at.tolist()
        ]
        return hull(*spans) if spans else (0.0, 0.0)

    @cached_property
    def _images(self) -> Floats:
        return np.array([branch.image for branch in self.branches.monotone])

    @cached_property
    def _sharp(self) -> Floats:
        return np.unique(self._images)

    @cached_property
    def landmarks(self) -> Floats:
        marks = np.concatenate([self.branches.function(self._base.landmarks), self._sharp])
        return np.unique(marks[np.isfinite(marks)])

    @cached_property
    def _caps(self) -> list[Cap]:
        return list(caps_of(self._base, self.branches)) if isinstance(self._base, Distribution) else []

    def _in_caps(self, y: Floats, found: Preimages) -> Iterator[tuple[Cap, Flags, Floats]]:
        """For each cap, which of the preimages lie in it, and their values."""
        for cap in self._caps:
            inside = (found.branch == cap.branch) & cap.holds(y[found.row])
            yield cap, inside, y[found.row[inside]]

    @cached_property
    def samples(self) -> Samples:
        tables = [branch.clear for branch in self.branches.monotone]
        own = self.branches.function(self._base_points())
        at = np.unique(np.concatenate([*tables, own[np.isfinite(own)], *(cap.points for cap in self._caps)]))
        sharp = self._sharp[np.isfinite(self._sharp)]
        with np.errstate(all="ignore"):
            at = np.union1d(at, np.outer(sharp[sharp != 0], [1 - 2 * RESOLUTION, 1 + 2 * RESOLUTION]))
            at = at[(at > self._sharp[0]) & (at < self._sharp[-1])]
            for point in sharp:
                at = at[np.abs(at - point) > RESOLUTION * abs(point)]
        heights = self.log_density(at)
        return Samples(at[heights < np.inf], heights[heights < np.inf], self._sharp)

    def _base_points(self) -> Floats:
        """They show the base's own features, and both sides of each cliff."""
        marks = self._base.landmarks
        if not self.draft:
            heights = self._base.log_density(marks)
            marks = marks[~((heights > -np.inf) & (heights < np.median(heights) - _HOPELESS))]
        x = np.concatenate(
            [points_between(marks), marks * (1 - 2 * RESOLUTION), marks * (1 + 2 * RESOLUTION)]
        )
        return x[np.any([branch.holds_clearly(x) for branch in self.branches.monotone], axis=0)]

    def log_density(self, x: Floats) -> Floats:
        y = np.ravel(x)
        heights = np.full(y.shape, -np.inf)
        if self.has_density:
            with np.errstate(all="ignore"):
                self._raise(heights, y)
        return heights.reshape(np.shape(x))

    def _raise(self, heights: Floats, y: Floats) -> None:
        found = self.branches.inverse(y, draft=self.draft)
        own, (lowest, highest) = (
            self._stretched(found.x),
            self.branches.inverse.reach.take(found.branch, axis=1),
        )
        own[(y[found.row] < lowest) | (y[found.row] > highest)] = -np.inf
        for cap, inside, values in self._in_caps(y, found):
            own[inside] = cap.log_density(values)
        np.logaddexp.at(heights, found.row, own)
        # A plot must know that the height at a turn or a pole is infinite, and not merely large.
        if (y == self._sharp[:, None]).any():
            heights[(y == self._poles[:, None]).any(axis=0)] = np.inf

    def _stretched(self, x: Floats) -> Floats:
        return np.fmax(self._base.log_density(x) - np.log(np.abs(self.branches.slope(x))), -np.inf)

    @cached_property
    def _poles(self) -> Floats:
        """The branches' ends toward which the height is still climbing."""
        near = np.concatenate([branch.x[[0, 3, -1, -4]] for branch in self.branches.monotone])
        heights = self._stretched(near)
        return np.asarray(self._images.ravel()[heights[::2] - heights[1::2] > 0.01])


class Relabelled(Stretched):
    """A likelihood is no density, so it is not stretched: a value is as likely as the best way to it."""

    @cached_property
    def _caps(self) -> list[Cap]:
        return []

    def _raise(self, heights: Floats, y: Floats) -> None:
        found = self.branches.inverse(y)
        np.maximum.at(heights, found.row, self._base.log_density(found.x))
