"""Every x at which a function takes each of some values, on all its monotone branches at once."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mapgui.arrays import Flags, Floats, Indices
from mapgui.compute.derived.cuts import Function
from mapgui.compute.derived.sampled import RESOLUTION
from mapgui.compute.distribution import Interval
from mapgui.lazy import cached_property

_MOST_STEPS = 60


@dataclass(frozen=True)
class Branch:
    """A table of a monotone stretch. Its values `y` ascend, so `x` descends if the function falls."""

    span: Interval
    x: Floats
    y: Floats
    steepness: Floats
    # The limits of the values.
    image: Interval

    @property
    def rises(self) -> bool:
        return bool(self.x[-1] > self.x[0])

    def holds_clearly(self, x: Floats) -> Flags:
        """Within the table, and so far from the ends that rounding does not blur the values."""
        low, high = (np.abs(x - end) >= RESOLUTION * abs(end) for end in self.span)
        first, last = sorted(self.x[[0, -1]].tolist())
        return np.asarray(low & high & (x >= first) & (x <= last))

    @cached_property
    def clear(self) -> Floats:
        """Enough of the table's values to show the function's own features."""
        y = self.y[self.holds_clearly(self.x)]
        return np.append(y[::4], y[-1:])


class Preimages(NamedTuple):
    """For each x: which of the values it leads to, and on which branch."""

    x: Floats
    row: Indices
    branch: Indices


class Inverse:
    """A value between a branch's table and its limit gives the table's end."""

    def __init__(self, branches: Sequence[Branch], function: Function, slope: Function) -> None:
        self._branches, self._function, self._slope = branches, function, slope
        self._x, self._y, steepness = np.hstack([(each.x, each.y, each.steepness) for each in branches])
        self._starts = np.cumsum([0, *(len(each.x) for each in branches)]).tolist()
        self._spans = np.array([each.span for each in branches]).T
        with np.errstate(all="ignore"):
            chords = np.abs(np.diff(self._y) / np.diff(self._x))
            # Within these limits, a cubic through two neighbours with their slopes is monotone.
            self._bends = np.fmin(chords / (steepness[:-1], steepness[1:]), 3) - 1
        # Where one branch takes over from another, their common end belongs to the upper one.
        lows = {each.image[0] for each in branches}
        self._limits = [
            (low, np.nextafter(high, -np.inf) if high in lows else high)
            for low, high in (each.image for each in branches)
        ]
        # Toward an infinite limit, nothing is known past the table's end.
        self.reach = np.array(
            [np.where(np.isinf(each.image), each.y[[0, -1]], each.image) for each in branches]
        ).T
        self._recent: deque[tuple[object, Preimages]] = deque(maxlen=12)

    def __call__(self, y: Floats, *, draft: bool = False) -> Preimages:
        """Recent answers are kept, since the density and the CDF are often wanted at the same values.

        A draft is read off the tables.
        """
        key = y.tobytes(), draft
        found = next((answer for asked, answer in tuple(self._recent) if asked == key), None)
        if found is None:
            with np.errstate(all="ignore"):
                found = self._preimages(y, 0 if draft else _MOST_STEPS)
            self._recent.append((key, found))
        return found

    def _preimages(self, y: Floats, steps: int) -> Preimages:
        rows = [((y >= low) & (y <= high)).nonzero()[0] for low, high in self._limits]
        places = [
            each.y[1:-1].searchsorted(y[inside]) + start
            for each, inside, start in zip(self._branches, rows, self._starts, strict=False)
        ]
        row, branch = np.concatenate(rows), np.arange(len(rows)).repeat([len(each) for each in rows])
        return Preimages(self._solved(y[row], np.concatenate(places), branch, steps), row, branch)

    def _solved(self, y: Floats, place: Indices, branch: Indices, steps: int) -> Floats:
        """Newton's method, kept between a place in the tables and the next."""
        short, enough, below, above = self._x[place], self._x[place + 1], self._y[place], self._y[place + 1]
        y = np.minimum(np.maximum(y, below), above)
        share = (y - below) / (above - below)
        first, second = self._bends.take(place, axis=1)
        share += share * (1 - share) * (first - share * (first + second))
        found: Floats = short * (1 - share) + enough * share
        (low, high), moving, x = self._spans.take(branch, axis=1), np.arange(len(y)), found
        for taken in range(steps):
            values = self._function(x)
            excess = values - y
            if taken > 2:
                # Down an exponential, steps are quick only in logs.
                excess = np.where(values / y > 2, values * np.log(values / y), excess)
            step = np.where(np.abs(excess) > 1e-15 * np.abs(y), excess / self._slope(x), 0.0)
            short, enough = np.where(excess < 0, x, short), np.where(excess > 0, x, enough)
            x = x - step
            x = np.where(np.sign(x - short) * np.sign(x - enough) <= 0, x, (short + enough) / 2)
            found[moving] = x
            # Convergence is quadratic, so after a step this small the next would be lost in rounding.
            size = np.abs(x)
            scale = np.minimum(np.minimum(x - low, high - x), size)
            going = (~(np.abs(step) <= np.maximum(1e-6 * scale, 4e-16 * size))).nonzero()[0]
            if not len(going):
                break
            moving, x, y, short, enough, low, high = (
                each[going] for each in (moving, x, y, short, enough, low, high)
            )
        return found
