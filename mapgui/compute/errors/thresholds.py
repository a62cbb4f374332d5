"""Finding every place along a line where the best decision changes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mapgui.arrays import Flags, Floats, Indices
from mapgui.compute.errors.rules import Criterion, Rule
from mapgui.progress import checkpoint

# Bits gained in each round of closing in: many while that costs less than a round's overhead, else few.
_MANY_BITS, _FEW_BITS, _FLOAT_BITS = 7, 3, 54
_CHEAP_CELLS = 32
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

    def _between(self, low: Floats, high: Floats, parts: int) -> Floats:
        points = low[:, None] + (high - low)[:, None] * (np.arange(parts + 1) / parts)
        points[:, -1] = high
        return np.round(points) if self.whole else points

    def _with_near_misses(self, x: Floats, heights: Floats) -> tuple[Floats, Floats]:
        """Looks closer where a decision almost wins, as it may win between two points."""
        for _ in range(_CLOSER_LOOKS):
            behind = self.criterion.shortfalls(heights)
            # Two points on each side, since one may lie too near to tell anything.
            sides = np.array([behind[:, :-4], behind[:, 1:-3], behind[:, 3:-1], behind[:, 4:]])
            middle = behind[:, 2:-2]
            nearest = (middle > 1e-12) & (middle <= sides.min(axis=0)) & (2 * middle < sides.max(axis=0))
            places = np.flatnonzero(nearest.any(axis=0))[:_MOST_NEAR_MISSES]
            new = np.setdiff1d(self._between(x[places], x[places + 4], 64), x)
            if not len(new):
                break
            at = x.searchsorted(new)
            x, heights = np.insert(x, at, new), np.insert(heights, at, self.log_likelihoods(new), axis=1)
        return x, heights

    def _first_change(
        self, low: Floats, high: Floats, left: Indices, right: Indices
    ) -> tuple[Floats, Floats, Indices]:
        """Closes in on where each bracket's left decision ends; also gives the decision that follows."""
        rows = np.arange(len(low))
        best = self.criterion.best(self.log_likelihoods(np.append(low, high)), whole=self.whole)
        bits = _MANY_BITS if len(low) * len(best) <= _CHEAP_CELLS else _FEW_BITS
        # Between two clear winners, forgiving a near tie would only shift the threshold.
        lenient = np.repeat((best.sum(axis=0).reshape(2, -1).max(axis=0) > 1) | self.whole, 2**bits + 1)
        for _ in range(0, _FLOAT_BITS, bits):
            checkpoint()
            if self.whole and (high - low <= 1).all():
                break
            points = self._between(low, high, 2**bits)
            heights = self.log_likelihoods(points.ravel())
            choices = self.criterion.decide(heights, whole=self.whole, lenient=lenient).reshape(points.shape)
            choices[:, 0], choices[:, -1] = left, right
            first = (choices != left[:, None]).argmax(axis=1)
            low, high, right = points[rows, first - 1], points[rows, first], choices[rows, first]
        return low, high, right
