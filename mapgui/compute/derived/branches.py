"""An expression of one unknown, taken apart into stretches where it is monotone, constant or undefined."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.derived.cuts import Function, Survey, delicate
from mapgui.compute.derived.sampled import RESOLUTION
from mapgui.compute.derived.slopes import slope
from mapgui.compute.distribution import Curve, Interval
from mapgui.model.expression import Expression

_CLOSING_IN = 2 * RESOLUTION * 10.0 ** np.arange(0, 11, 0.5)
_MOST_STEPS = 60


@dataclass(frozen=True)
class Branch:
    """A monotone stretch. Its values `y` ascend, so `x` descends if the expression falls."""

    function: Function
    slope: Function
    span: Interval
    x: Floats
    y: Floats
    # The limits of the values.
    image: Interval

    @property
    def rises(self) -> bool:
        return bool(self.x[-1] > self.x[0])

    def inverse(self, y: Floats) -> Floats:
        """Newton's method, kept within a bracket. A value beyond the table gives the table's end."""
        y = np.minimum(np.maximum(y, self.y[0]), self.y[-1])
        place = np.maximum(self.y.searchsorted(y), 1)
        short, enough = self.x[place - 1], self.x[place]
        share = (y - self.y[place - 1]) / (self.y[place] - self.y[place - 1])
        found: Floats = short * (1 - share) + enough * share
        moving, x = np.arange(len(y)), found
        for _ in range(_MOST_STEPS):
            excess = self.function(x) - y
            step = np.where(np.abs(excess) > 1e-15 * np.abs(y), excess / self.slope(x), 0.0)
            short, enough = np.where(excess < 0, x, short), np.where(excess > 0, x, enough)
            inside = np.sign(x - step - short) * np.sign(x - step - enough) <= 0
            x = np.where(inside, x - step, (short + enough) / 2)
            found[moving] = x
            # Convergence is quadratic, so after a step this small the next would be lost in rounding.
            scale = np.minimum(np.minimum(np.abs(x - self.span[0]), np.abs(x - self.span[1])), np.abs(x))
            going = (~(np.abs(step) <= np.maximum(1e-7 * scale, 4e-16 * np.abs(x)))).nonzero()[0]
            if not len(going):
                break
            moving = moving[going]
            x, y, short, enough = x[going], y[going], short[going], enough[going]
        return found

    @cached_property
    def clear(self) -> Floats:
        """The table's values that rounding has not blurred."""
        low, high = (np.abs(self.x - end) >= RESOLUTION * abs(end) for end in self.span)
        return np.asarray(self.y[low & high])


class Branches:
    """Raises TooWavyError."""

    def __init__(self, expression: Expression, name: str, curve: Curve) -> None:
        self._expression, self._slope, self._name = expression, slope(expression, name), name
        self.monotone: list[Branch] = []
        self.constant: list[tuple[Interval, float]] = []
        self.undefined: list[Interval] = []
        if not curve.has_density:
            self.cuts = np.empty(0)
            return
        survey = Survey(delicate(expression), name, curve, self._slope)
        self.cuts, edges, marks = survey.cuts, survey.edges, curve.landmarks[:200]
        with np.errstate(all="ignore"):
            near = np.abs(edges)[:, None] * _CLOSING_IN
            sides = np.abs(marks) * _CLOSING_IN[0]
            extra = [
                (edges[:, None] - near).ravel(),
                (edges[:, None] + near).ravel(),
                marks - sides,
                marks + sides,
            ]
            points = np.unique(np.concatenate([survey.points, *extra]))
            low, high = curve.support
            edges[0] = low if np.isinf(low) and edges[0] < -1e290 else edges[0]
            edges[-1] = high if np.isinf(high) and edges[-1] > 1e290 else edges[-1]
            for span in pairwise(edges.tolist()):
                self._add(span, points[points.searchsorted(span[0], "right") : points.searchsorted(span[1])])

    def function(self, x: Floats) -> Floats:
        return np.broadcast_to(self._expression({self._name: x}), np.shape(x))

    def slope(self, x: Floats) -> Floats:
        return self._slope({self._name: x})

    def _add(self, span: Interval, x: Floats) -> None:
        if len(x) < 2:
            return
        y = self.function(x)
        finite = np.isfinite(y)
        if finite.sum() < 2:
            self.undefined.append(span)
            return
        first, last = np.flatnonzero(finite)[[0, -1]].tolist()
        if first:
            self.undefined.append((span[0], float(x[first])))
        if last + 1 < len(x):
            self.undefined.append((float(x[last]), span[1]))
        x, y = x[finite], y[finite]
        if y.min() == y.max():
            self.constant.append((span, float(y[0])))
            return
        order = slice(None, None, 1 if y[-1] > y[0] else -1)
        x, y, ends = x[order], y[order], span if y[-1] > y[0] else (span[1], span[0])
        # Of values that rounding has made equal, the innermost stands for all.
        start = int((y > y[0]).argmax()) - 1
        kept = y[start:] > np.maximum.accumulate(np.append(-np.inf, y[start:-1]))
        image = self._limit(ends[0], y[:3], -np.inf), self._limit(ends[1], y[:-4:-1], np.inf)
        x, y = x[start:][kept], y[start:][kept]
        slopes = np.abs(self.slope(x))
        usable = np.broadcast_to((slopes > 1e-290) & (slopes < 1e290), x.shape)
        if usable.sum() >= 4:
            self.monotone.append(Branch(self.function, self.slope, span, x[usable], y[usable], image))
        else:
            self.constant.append((span, float(np.median(y))))

    def _limit(self, end: float, nearest: Floats, beyond: float) -> float:
        """What the values tend to at an end. `nearest` are the last few of them, the outermost first."""
        last, exact = float(nearest[0]), float(self.function(np.array(end)))
        outward = math.copysign(1, beyond)
        step = outward * (last - float(nearest[-1]))
        # Rounding may miss a pole, as that of tan; and a formula may give nothing at its pole.
        if exact == beyond or (
            step > outward * last / 4 > 0 and (abs(last) > 1e9 or not math.isfinite(exact))
        ):
            return beyond
        continues = 0 <= outward * (exact - last) <= 4 * (step + math.ulp(last))
        return exact if continues else last
