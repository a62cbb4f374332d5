"""An expression of one unknown, taken apart into stretches where it is monotone, constant or undefined."""

import math
from itertools import pairwise

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.derived.careful import carefully
from mapgui.compute.derived.cuts import Ground, Survey, delicate, is_smooth
from mapgui.compute.derived.inverse import Branch, Inverse
from mapgui.compute.derived.sampled import RESOLUTION
from mapgui.compute.derived.slopes import slope
from mapgui.compute.distribution import Interval
from mapgui.lazy import cached_property
from mapgui.model.expression import Expression

_CLOSING_IN = 2 * RESOLUTION * 10.0 ** np.arange(0, 11, 0.5)
_ACROSS = np.linspace(0, 1, 33)[1:-1]


class Branches:
    """Raises TooWavyError."""

    def __init__(self, expression: Expression, name: str, ground: Ground | None) -> None:
        """With no ground, there is no density to carry."""
        self._expression, self._slope, self._name = expression, slope(expression, name), name
        self.monotone: list[Branch] = []
        self.constant: list[tuple[Interval, float]] = []
        self.undefined: list[Interval] = []
        # Where the values have only outgrown the floats, as exp(x) does above 710.
        self.overflowing: list[Interval] = []
        if not ground:
            self.kinks = np.empty(0)
            return
        survey = Survey(delicate(expression), name, ground)
        # Jumps and poles too, but no smooth turns.
        self.kinks = np.empty(0) if is_smooth(expression) else survey.cuts
        survey.cut_at(self._slope)
        edges, (low, high) = survey.edges, ground.support
        with np.errstate(all="ignore"):
            near = edges[:, None] * (1 + np.append(_CLOSING_IN, -_CLOSING_IN))
            across = edges[:-1, None] * (1 - _ACROSS) + edges[1:, None] * _ACROSS
            points = np.unique(np.concatenate([survey.points, near.ravel(), across.ravel()]))
            edges[0] = low if np.isinf(low) and edges[0] < -1e290 else edges[0]
            edges[-1] = high if np.isinf(high) and edges[-1] > 1e290 else edges[-1]
            for span in pairwise(edges.tolist()):
                self._add(span, points[points.searchsorted(span[0], "right") : points.searchsorted(span[1])])

    def function(self, x: Floats) -> Floats:
        y = carefully(self._expression, {self._name: x})
        return y if y.shape == x.shape else np.broadcast_to(y, x.shape)

    def slope(self, x: Floats) -> Floats:
        return carefully(self._slope, {self._name: x})

    @cached_property
    def inverse(self) -> Inverse:
        return Inverse(self.monotone, self.function, self.slope)

    def _add(self, span: Interval, x: Floats) -> None:
        if len(x) < 2:
            return
        y = self.function(x)
        finite = np.isfinite(y)
        if finite.sum() < 2:
            self.undefined.append(span)
            return
        first, last = np.flatnonzero(finite)[[0, -1]].tolist()
        for lost, part in ((y[:first], (span[0], x.item(first))), (y[last + 1 :], (x.item(last), span[1]))):
            if len(lost):
                (self.undefined if np.isnan(lost).any() else self.overflowing).append(part)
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
        steepness = np.abs(self.slope(x)) + np.zeros(len(x))
        usable = (steepness > 1e-290) & (steepness < 1e290)
        if usable.sum() >= 4:
            self.monotone.append(Branch(span, x[usable], y[usable], steepness[usable], image))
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
