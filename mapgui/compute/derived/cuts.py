"""Where an expression of one unknown jumps, kinks, turns or stops being defined, to the last float."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mapgui.arrays import Floats, Indices
from mapgui.compute.derived.careful import carefully
from mapgui.compute.derived.slopes import slope
from mapgui.compute.distribution import Curve, Distribution, Interval
from mapgui.model.algebra import ONE
from mapgui.model.expression import Call, Expression, is_whole_power, switches
from mapgui.numerics import close_in

Function = Callable[[Floats], Floats]

_SIZES = 10.0 ** np.concatenate([np.arange(-300, -20, 10), np.arange(-20, 20, 0.25), np.arange(20, 301, 10)])
# Uneven, so that no wave can keep step with them.
_AROUND = np.sinh((np.arange(-500, 500) + 0.8 * (np.arange(1000) ** 2 * math.sqrt(2) % 1)) / 80)
_BETWEEN = np.linspace(0, 1, 10, endpoint=False)
_MOST_LANDMARKS = 200
_FEW_CHANGES, _MOST_CHANGES = 40, 130
_FARTHEST, _VANISHING = 1e60, 1e-280
_BESIDE = np.array([[1 - 1e-9], [1 + 1e-9]])
_WAVES, _NEGLIGIBLE = ("sin", "cos", "tan"), 1e-11
_ZERO_AT_POLE = ("log", "log2", "log10", "sqrt", "logit", "lgamma")


class TooWavyError(Exception):
    """The expression changes direction more often than can be followed."""


def delicate(expression: Expression) -> list[Expression]:
    """Expressions at whose zeros this one may jump, kink or be infinite. The innermost come first."""
    found: dict[Expression, None] = {}
    for node in reversed(list(expression.walk())):
        if isinstance(node, Call):
            found |= dict.fromkeys([*_vanishing_at_poles(node), *reversed(switches(node))])
    return list(found)


def is_smooth(expression: Expression) -> bool:
    """A whole power is delicate only because its slope may touch zero."""
    calls = (node for node in expression.walk() if isinstance(node, Call) and not is_whole_power(node))
    return not switches(expression) and not any(list(_vanishing_at_poles(node)) for node in calls)


def _vanishing_at_poles(node: Call) -> Iterator[Expression]:
    first = node.operands[0]
    if node.operation == "/":
        yield node.operands[1]
    if node.operation in (*_ZERO_AT_POLE, "^"):
        yield first
    if node.operation in ("logit", "log1p"):
        yield Call("-" if node.operation == "logit" else "+", (ONE, first))
    if node.operation == "tan":
        yield Call("cos", (first,))


class Ground(NamedTuple):
    """Roughly where a curve lies: so roughly that the next frame of a drag can use the same survey."""

    support: Interval
    centre: float
    scale: float
    # A wave goes on for ever, so it is followed only as far as there is probability.
    reach: Interval | None = None
    # Where there are several peaks, one may be far narrower than the whole.
    marks: tuple[float, ...] = ()

    @classmethod
    def of(cls, curve: Curve, expression: Expression) -> "Ground":
        if isinstance(curve, Distribution):
            low, high = curve.central(0.5)
        else:
            low, high = (
                np.quantile(curve.landmarks, [0.25, 0.75]).tolist() if len(curve.landmarks) else (0, 0)
            )
        scale = 4.0 ** round(math.log(min(high - low or abs(low) or 1.0, 1e300), 4))
        ground = cls(curve.support, float(np.round((low / 2 + high / 2) / scale / 4)) * scale * 4, scale)
        if not isinstance(curve, Distribution):
            return ground
        if any(isinstance(node, Call) and node.operation in _WAVES for node in expression.walk()):
            ground = ground._replace(centre=curve.median, reach=curve.central(1 - 2 * _NEGLIGIBLE))
        return ground._replace(marks=tuple(curve.landmarks.tolist())) if len(curve.peaks) > 1 else ground

    @property
    def points(self) -> Floats:
        """Ascending and finite: of every size, near the support's ends, and dense about the centre."""
        low, high = self.support
        near = np.append(self.centre + self.scale * _AROUND, points_between(np.array(self.marks)))
        return _united(_of_every_size(low, high), near[(near >= low) & (near <= high) & np.isfinite(near)])


class Survey:
    """`cuts` are the zeros of some expressions across a curve's support, and `points` see all that these do.

    Raises TooWavyError.
    """

    def __init__(self, parts: Iterable[Expression], name: str, ground: Ground) -> None:
        self._name, self._reach = name, ground.reach
        self.points, self.cuts = ground.points, np.empty(0)
        with np.errstate(all="ignore"):
            for part in parts:
                # A dip through zero may fall between the points, but the turn at its bottom is found.
                self._add_zeros(slope(part, name), cut=False)
                self._add_zeros(part, cut=True)

    def cut_at(self, expression: Expression) -> None:
        """At the zeros of one more expression, whose own slope is not looked at."""
        with np.errstate(all="ignore"):
            self._add_zeros(expression, cut=True)

    @property
    def edges(self) -> Floats:
        """The cuts, and the ends of the stretch that was surveyed."""
        return np.unique(np.concatenate([self.points[[0, -1]], self.cuts]))

    def _add_zeros(self, expression: Expression, *, cut: bool) -> None:
        if self._name not in expression.names:
            return
        changes = _changes(expression, self._name, self.points)
        if len(changes) > _FEW_CHANGES:
            self._drop_far_tails()
            changes = _changes(expression, self._name, self.points)
        if len(changes) > _MOST_CHANGES:
            raise TooWavyError
        if len(changes):
            zeros = _zeros(expression, self._name, self.points[changes], self.points[changes + 1])
            zeros = self._genuine(expression, zeros)
            for end in self.points[[0, -1]]:
                # The float next to an end may hold much of the mass, and is no stretch of its own.
                zeros = np.where(np.nextafter(zeros, end) == end, end, zeros)
            zeros = zeros[(zeros >= self.points[0]) & (zeros <= self.points[-1])]
            self.points = _united(self.points, zeros)
            self.cuts = _united(self.cuts, zeros) if cut else self.cuts

    def _genuine(self, expression: Expression, zeros: Floats) -> Floats:
        """Without those where nothing crosses zero, and the expression only underflows or overflows."""
        beside = _values(expression, self._name, zeros * _BESIDE)
        crosses = np.sign(beside).prod(axis=0) == -1
        tiny, huge = np.abs(zeros) < 1 / _FARTHEST, np.abs(zeros) > _FARTHEST
        fades = (np.abs(beside) < _VANISHING).all(axis=0)
        return np.where(tiny & ~crosses, 0.0, zeros).compress(crosses | tiny | ~(huge | fades))

    def _drop_far_tails(self) -> None:
        if not self._reach:
            raise TooWavyError
        low, high = self._reach
        self.points, self.cuts = (x[(x >= low) & (x <= high)] for x in (self.points, self.cuts))


def points_between(marks: Floats) -> Floats:
    marks = marks[:: len(marks) // _MOST_LANDMARKS + 1]
    return np.asarray(marks[:-1, None] + np.diff(marks)[:, None] * _BETWEEN).ravel()


def _united(ascending: Floats, more: Floats) -> Floats:
    """As np.union1d, but quick where the first is long."""
    points = np.concatenate([ascending, more])
    points.sort(kind="stable")
    return points[np.append(True, points[1:] != points[:-1])] if len(points) else points


def _values(expression: Expression, name: str, x: Floats) -> Floats:
    return carefully(expression, {name: x}, least=math.ulp(0))


def _signs(expression: Expression, name: str, x: Floats) -> Floats:
    """Being undefined counts as a sign of its own."""
    return np.fmin(np.sign(_values(expression, name, x)), 2.0)


def _changes(expression: Expression, name: str, x: Floats) -> Indices:
    signs = _signs(expression, name, x)
    return np.flatnonzero(signs[1:] != signs[:-1])


def _zeros(expression: Expression, name: str, low: Floats, high: Floats) -> Floats:
    """In each bracket, of the two neighbouring floats at which the sign changes, the one nearer to a zero."""
    start = _signs(expression, name, low)[:, None]
    low, high = close_in(lambda x: _signs(expression, name, x) == start, low, high, parts=256)
    before, after = (np.abs(_values(expression, name, x)) for x in (low, high))
    return np.where((before < after) | np.isnan(after), low, high)


@lru_cache(maxsize=16)
def _of_every_size(low: float, high: float) -> Floats:
    points = np.unique(np.concatenate([_SIZES, -_SIZES, [0.0, low, high], low + _SIZES, high - _SIZES]))
    return np.asarray(points[(points >= low) & (points <= high) & np.isfinite(points)])
