"""A named number in a document, and the round values at which its slider stops."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mapgui.families import REAL, Domain
from mapgui.model.document import Document
from mapgui.model.numbers import show, telling_digits

Write = Callable[[Document, float], Document]
Span = tuple[float, float]

_DECADE = (1, 1.1, 1.2, 1.4, 1.6, 1.8, 2, 2.2, 2.5, 2.8, 3, 3.5, 4, 4.5, 5, 5.5, 6, 7, 8, 9)
_MOST_STEPS = 100
_FEWEST_COUNTS = 40
# A linear slider keeps its ends until the span that its knob wants is this many times wider or narrower.
_SLACK = 6
_LARGEST = 1e300
_TYPED_DIGITS = 10


@dataclass(frozen=True)
class Knob:
    # The path in the document, as in ModelError.field.
    field: str
    label: str
    # "prior", "data", ...: the first word of the slider's accessible name.
    group: str
    value: float
    # Raises ModelError for a value that cannot be written.
    write: Write
    domain: Domain = REAL
    # The ends of a linear slider; None for a logarithmic one.
    span: Span | None = None
    # The ends are limits, such as 0 and n for k, and not only a good place to start.
    fixed: bool = False
    # Used by a drag in place of `write`, where other numbers must give way to this one.
    slide: Write | None = None

    @property
    def text(self) -> str:
        """A number short enough to have been typed, in full; a computed one, to the digits that matter."""
        if float(f"{self.value:.{_TYPED_DIGITS}g}") == self.value:
            return show(self.value, _TYPED_DIGITS)
        width = self.span[1] - self.span[0] if self.span else 0
        return show(self.value, telling_digits([self.value], width / _MOST_STEPS, least=5))


def make_knob(
    field: str, label: str, group: str, value: float, write: Write, domain: Domain, scale: float = 0
) -> Knob:
    """With the slider that suits the domain. `scale` is the size of a change that matters, if known."""
    low, high = domain.lower, domain.upper
    fixed = math.isfinite(high - low)
    span: Span | None
    if fixed:
        span = low, high
    elif domain.whole and low >= 0 and not scale:
        span = low, max(_FEWEST_COUNTS, 4 * value)
    elif low == 0 and not scale:
        span = None
    else:
        reach = 4 * (scale if 0 < scale < math.inf else abs(value) / 2 or 1)
        span = max(low, value - reach), min(high, value + reach)
    return Knob(field, label, group, value, write, domain, span, fixed)


def round_step(least: float) -> float:
    """The smallest of 1, 2 or 5 times a power of ten that is at least this."""
    power = math.floor(math.log10(least))
    steps = (float(f"{digit}e{power}") for digit in (1, 2, 5, 10))
    return next(step for step in steps if step >= least * (1 - 1e-9))


@dataclass(frozen=True)
class Ladder:
    """A slider's stops, ascending, and the span that they were made for."""

    stops: tuple[float, ...]
    span: Span | None

    @classmethod
    def of(cls, knob: Knob) -> "Ladder":
        rounded = _linear(knob, *knob.span) if knob.span else _logarithmic(knob.value)
        # The present value stays within reach, round or not.
        stops = np.unique(rounded if knob.fixed else [*rounded, knob.value])
        allowed = stops[knob.domain.holds(stops)].tolist()
        return cls(tuple(allowed or [knob.value]), knob.span)

    def nearest(self, value: float) -> int:
        above = min(bisect_left(self.stops, value), len(self.stops) - 1)
        below = max(above - 1, 0)
        return below if value - self.stops[below] < self.stops[above] - value else above

    def suits(self, knob: Knob, *, dragging: bool) -> bool:
        """Ends that moved at every change would make the slider impossible to aim."""
        if knob.fixed or (knob.span is None) != (self.span is None):
            return knob.span == self.span
        low, high = self.stops[0], self.stops[-1]
        if dragging:
            return low <= knob.value <= high
        if knob.span is None:
            return low < knob.value < high
        has_room = (low < knob.value or low == knob.value == knob.span[0]) and knob.value < high
        wanted = knob.span[1] - knob.span[0]
        return has_room and wanted / _SLACK <= high - low <= wanted * _SLACK


def _logarithmic(value: float) -> list[float]:
    decade = math.floor(math.log10(value)) if 1 / _LARGEST < value < _LARGEST else 0
    stops = [float(f"{step}e{power}") for power in range(decade - 1, decade + 2) for step in _DECADE]
    return [*stops, float(f"1e{decade + 2}")]


def _linear(knob: Knob, low: float, high: float) -> list[float]:
    if not 1 / _LARGEST < high - low < _LARGEST:
        return []
    step = max(round_step((high - low) / _MOST_STEPS), knob.domain.whole)
    multiples = range(math.floor(low / step), math.ceil(high / step) + 1)
    stops = [float(f"{multiple * step:.15g}") for multiple in multiples]
    return [min(max(stop, low), high) for stop in stops] if knob.fixed else stops
