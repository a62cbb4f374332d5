"""Finding every place along a line where the best decision changes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mapgui.arrays import Flags, Floats, Indices
from mapgui.compute.errors.rules import Criterion, Rule
from mapgui.progress import checkpoint

# Each round of closing in tries evenly spaced points: many while that costs less than its overhead, else few.
_MANY, _FEW = np.linspace(0, 1, 65), np.linspace(0, 1, 5)
_CHEAP_CELLS = 32
# It also tries these distances, as shares of the bracket, from where a straight line puts the threshold.
_ABOUT = np.array([-1e-2, -1e-5, -1e-9, -1e-14, 1e-14, 1e-9, 1e-5, 1e-2])
_FINEST = 2.0**-54
_CLOSER_LOOKS = 4
_MOST_NEAR_MISSES = 64


@dataclass(frozen=True)
class Search:
    criterion: Criterion
    # One row for each hypothesis, and one column for each point.
    log_likelihoods: Callable[[Floats], Floats]
    whole: bool

    def rule(self, x: Floats, heights: Floats, remote: Flags) -> Rule:
        """`x` resolves every hypothesis's shape, and `heights` are the log likelihoods there.

        At a `remote` point a tie may be mere rounding, so only a clear winner counts.
        """
        tied = self.criterion.best(heights, whole=self.whole).sum(axis=0) > 1
        # A tie at a single point of a continuous line is a threshold, which is better found from its sides.
        lone = ~(np.roll(tied, 1) | np.roll(tied, -1) | self.whole)
        trusted = (heights.max(axis=0) > -np.inf) & ~(tied & (remote | lone))
        x, heights = self._with_near_misses(x[trusted], heights[:, trusted])
        choices = self.criterion.decide(heights, whole=self.whole)
        changes = np.flatnonzero(choices[1:] != choices[:-1])
        low, high, left, right = x[changes], x[changes + 1], choices[changes], choices[changes + 1]
        cuts, beyond = [np.empty(0)], [choices[:0]]
        # Further hypotheses may each win a sliver between two points.
        for _ in range(len(heights)):
            if not len(low):
                break
            before, low, left = self._first_change(low, high, left, right)
            cuts.append((before + low) / 2)
            beyond.append(left)
            low, high, left, right = (each[left != right] for each in (low, high, left, right))
        order = np.argsort(np.concatenate(cuts), kind="stable")
        return Rule.tidy(np.concatenate(cuts)[order], np.append(choices[0], np.concatenate(beyond)[order]))

    def _between(self, low: Floats, high: Floats, shares: Floats) -> Floats:
        points: Floats = np.minimum(low[:, None] + (high - low)[:, None] * shares, high[:, None])
        points[:, -1] = high
        return np.round(points) if self.whole else points

    def _with_near_misses(self, x: Floats, heights: Floats) -> tuple[Floats, Floats]:
        """Looks closer where a decision almost wins, as it may win between two points."""
        for _ in range(_CLOSER_LOOKS):
            behind = self.criterion.shortfalls(heights)
            # Two points on each side, since one may lie too near to tell anything.
            middle = behind[:, 2:-2]
            rows, dips = np.nonzero(
                (middle > 1e-12) & (middle <= behind[:, 1:-3]) & (middle <= behind[:, 3:-1])
            )
            sides, middle = behind[rows, dips + np.array([[0], [1], [3], [4]])], middle[rows, dips]
            nearest = (middle <= sides.min(axis=0)) & (2 * middle < sides.max(axis=0))
            places = np.unique(dips[nearest])[:_MOST_NEAR_MISSES]
            new = np.setdiff1d(self._between(x[places], x[places + 4], _MANY), x)
            if not len(new):
                break
            at = x.searchsorted(new)
            x, heights = np.insert(x, at, new), np.insert(heights, at, self.log_likelihoods(new), axis=1)
        return x, heights

    def _first_change(
        self, low: Floats, high: Floats, left: Indices, right: Indices
    ) -> tuple[Floats, Floats, Indices]:
        """Closes in on where each bracket's left decision ends; also gives the decision that follows."""
        rows, finest = np.arange(len(low)), np.maximum((high - low) * _FINEST, self.whole)
        ends = self.log_likelihoods(np.append(low, high))
        even = np.tile(_MANY if len(low) * len(ends) <= _CHEAP_CELLS else _FEW, (len(low), 1))
        tied = self.criterion.best(ends, whole=self.whole).sum(axis=0).reshape(2, -1).max(axis=0) > 1
        # Between two clear winners, forgiving a near tie would only shift the threshold.
        lenient = np.repeat(tied | self.whole, even.shape[1] + len(_ABOUT))
        while (high - low > np.maximum(finest, np.spacing(np.maximum(abs(low), abs(high))))).any():
            checkpoint()
            behind = self.criterion.shortfalls(ends).reshape(len(ends), 2, -1)
            before, after = (behind[left, :, rows] - behind[right, :, rows]).T
            about = np.clip(np.nan_to_num(before / (before - after))[:, None] + _ABOUT, 0, 1)
            points = self._between(low, high, np.sort(np.hstack((even, about))))
            heights = self.log_likelihoods(points.ravel())
            choices = self.criterion.decide(heights, whole=self.whole, lenient=lenient).reshape(points.shape)
            choices = np.where(points == low[:, None], left[:, None], choices)
            choices = np.where(points == high[:, None], right[:, None], choices)
            first = (choices != left[:, None]).argmax(axis=1)
            low, high, right = points[rows, first - 1], points[rows, first], choices[rows, first]
            places = rows * points.shape[1] + first
            ends = heights[:, np.append(places - 1, places)]
        return low, high, right
