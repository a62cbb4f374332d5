"""The figure of the estimates against the number of observations."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.stepping.trace import MOST_STEPS, Stop
from mapgui.compute.wording import NAMES, chance, percent
from mapgui.model.document import Document
from mapgui.model.numbers import show
from mapgui.ui.plot.marks import (
    Area,
    Axis,
    Colour,
    Dash,
    Figure,
    Handle,
    Heights,
    Line,
    Mark,
    Points,
    Rule,
    Symbol,
)
from mapgui.ui.views.base import ESTIMATE_LINES, ESTIMATE_LOOKS

_MOST_HYPOTHESES = 5
_FAINT = 0.22


@dataclass(frozen=True)
class _Look:
    name: str
    colour: Colour
    symbol: Symbol = "circle"
    dash: Dash = "solid"
    width: float = 2.4


_ESTIMATES = {
    place: _Look(name, *ESTIMATE_LOOKS[key], *ESTIMATE_LINES[key])
    for place, (key, name) in enumerate(NAMES.items())
}


@dataclass(frozen=True)
class Trace:
    """Everything in the figure but the stops, which arrive later."""

    document: Document
    name: str
    total: int
    now: Stop
    go_to: Callable[[float], None]

    def figure(self, stops: Sequence[Stop], *, current: bool) -> Figure:
        """What lies ahead of the present step is faint, and so is all of a trace that is being replaced."""
        now = self.now
        stops = [stop for stop in stops if len(stop.values) == len(now.values)]
        past = [*(stop for stop in stops if current and stop.count < now.count), now]
        faint = [now, *(stop for stop in stops if stop.count > now.count)] if current or not stops else stops
        looks, (here, end) = self._looks([*past, *faint]), self._places([now.count, self.total]).tolist()
        marks = [
            *self._lines(faint, looks, _FAINT),
            *self._lines(past, looks, 1.0),
            *(
                Points(np.array([here]), np.array([now.values[index]]), look.colour, "", look.symbol)
                for index, look in reversed(looks.items())
            ),
            Rule(here, "accent"),
            Handle(here, None, "accent", "Drag through the data", lambda x, _: self.go_to(self._count(x))),
            self._heights([*past, *faint]),
        ]

        def readout(x: float, _: float) -> list[tuple[str, Colour]]:
            stop = min(
                [*past, *faint] if current else past, key=lambda each: abs(each.count - self._count(x))
            )
            return [(f"n = {stop.count:,}", "text"), *_said(stop, looks)]

        return Figure(
            Axis("", (-0.015 * end, 1.03 * end), scale="log" if self.total > MOST_STEPS else "whole"),
            marks,
            Axis(
                f"{'Probability' if now.of_hypotheses else self.name} against the number of observations, n"
            ),
            f"After {now.count:,}: " + ", ".join(text for text, _ in _said(now, looks)),
            readout,
            zoom="none",
        )

    def _places(self, counts: Sequence[int]) -> Floats:
        return np.log10(np.maximum(counts, 1)) if self.total > MOST_STEPS else np.array(counts, dtype=float)

    def _count(self, place: float) -> float:
        return 10 ** min(place, 16) if self.total > MOST_STEPS else place

    def _looks(self, stops: Sequence[Stop]) -> dict[int, _Look]:
        """By place among a stop's values."""
        if not self.now.of_hypotheses:
            return _ESTIMATES
        highest = np.nan_to_num([stop.values for stop in stops]).max(axis=0)
        leading = sorted(np.argsort(-highest, kind="stable")[:_MOST_HYPOTHESES].tolist())
        return {place: _Look(self.document.unknowns[0].hypotheses[place].label, place) for place in leading}

    def _lines(self, stops: Sequence[Stop], looks: dict[int, _Look], opacity: float) -> Iterator[Mark]:
        x, named = self._places([stop.count for stop in stops]), opacity == 1
        low, high = np.array([stop.interval for stop in stops]).T
        known, label = ~np.isnan(low + high), percent(self.document.level) * named
        yield Area(x[known], high[known], "posterior", label, low[known], 0.05 + 0.1 * opacity)
        values = np.array([stop.values for stop in stops]).T
        for index, look in reversed(looks.items()):
            yield Line(x, values[index], look.colour, look.name * named, look.dash, look.width, opacity)

    def _heights(self, stops: Sequence[Stop]) -> Heights:
        """A vague prior's first wild steps run off the plot, rather than flatten all the rest."""
        every = np.array([(*stop.values, *stop.interval) for stop in stops])
        known = every[np.isfinite(every)]
        if self.now.of_hypotheses or not len(known):
            return Heights(-0.04, 1.04)
        low, high = np.quantile(known, [0.1, 0.9])
        reach = 3 * (high - low) or math.inf
        low, high = max(known.min(), low - reach), min(known.max(), high + reach)
        return Heights(low - 0.06 * (high - low), high + 0.06 * (high - low))


def _said(stop: Stop, looks: dict[int, _Look]) -> Iterator[tuple[str, Colour]]:
    for index, look in looks.items():
        if not math.isnan(value := stop.values[index]):
            yield f"{look.name} {chance(value) if stop.of_hypotheses else show(value, 5)}", look.colour
