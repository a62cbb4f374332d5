"""The figure of the estimates against the number of observations."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.stepping.trace import MOST_STEPS, Stop
from mapgui.compute.wording import NAMES, Key, chance, percent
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
from mapgui.ui.views.base import ESTIMATE_LOOKS

_DASHES: dict[Key, Dash] = {"map": "solid", "ml": "dotted", "mean": "dashed", "median": "solid"}
_MOST_HYPOTHESES = 5
_FAINT = 0.22


@dataclass(frozen=True)
class _Series:
    name: str
    read: Callable[[Stop], float | None]
    colour: Colour
    symbol: Symbol = "circle"
    dash: Dash = "solid"
    width: float = 2.4

    def values(self, stops: Sequence[Stop]) -> Floats:
        return np.array([self.read(stop) for stop in stops], dtype=float)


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
        now, end = self.now, self._place(self.total)
        if current:
            stops = sorted({each.count: each for each in (*stops, now)}.values(), key=lambda each: each.count)
        past = [stop for stop in stops if stop.count <= now.count] if current else []
        series, here = self._series(stops), np.array([self._place(now.count)])
        marks: list[Mark] = [
            *self._band(stops, "", 0.06),
            *self._band(past, percent(self.document.level), 0.1),
        ]
        for each in reversed(series):
            ahead = stops[max(len(past) - 1, 0) :]
            marks += [
                Line(self._places(ahead), each.values(ahead), each.colour, "", each.dash, each.width, _FAINT),
                Line(self._places(past), each.values(past), each.colour, each.name, each.dash, each.width),
                Points(here, each.values([now]), each.colour, "", each.symbol),
            ]
        marks += [
            Rule(here[0], "accent"),
            Handle(here[0], None, "accent", "Drag through the data", lambda x, _: self.go_to(self._count(x))),
            self._heights([*stops, now], series),
        ]

        def readout(x: float, _: float) -> list[tuple[str, Colour]]:
            stop = min([now, *stops] if current else [now], key=lambda each: abs(self._place(each.count) - x))
            return [(f"n = {stop.count:,}", "text"), *self._said(stop, series)]

        return Figure(
            Axis("", (-0.015 * end, 1.03 * end), scale="log" if self._logarithmic else "whole"),
            marks,
            Axis(
                f"{'Probability' if now.probabilities else self.name} against the number of observations, n"
            ),
            f"After {now.count:,}: " + ", ".join(text for text, _ in self._said(now, series)),
            readout,
            zoom="none",
        )

    @property
    def _logarithmic(self) -> bool:
        return self.total > MOST_STEPS

    def _place(self, count: int) -> float:
        return math.log10(max(count, 1)) if self._logarithmic else count

    def _places(self, stops: Sequence[Stop]) -> Floats:
        return np.array([self._place(stop.count) for stop in stops], dtype=float)

    def _count(self, place: float) -> float:
        return 10 ** min(place, 16) if self._logarithmic else place

    def _series(self, stops: Sequence[Stop]) -> list[_Series]:
        if not self.now.probabilities:
            return [_estimate_series(key) for key in NAMES]
        known = [
            stop.probabilities
            for stop in (*stops, self.now)
            if len(stop.probabilities) == len(self.now.probabilities)
        ]
        leading = sorted(np.argsort(-np.max(known, axis=0), kind="stable")[:_MOST_HYPOTHESES].tolist())
        return [
            _hypothesis_series(self.document.unknowns[0].hypotheses[place].label, place) for place in leading
        ]

    def _said(self, stop: Stop, series: Sequence[_Series]) -> Iterator[tuple[str, Colour]]:
        for each in series:
            if (value := each.read(stop)) is not None:
                yield f"{each.name} {chance(value) if stop.probabilities else show(value, 5)}", each.colour

    def _band(self, stops: Sequence[Stop], label: str, opacity: float) -> Iterator[Area]:
        stops = [stop for stop in stops if not math.isnan(sum(stop.interval))]
        if len(stops) > 1:
            low, high = np.array([stop.interval for stop in stops]).T
            yield Area(self._places(stops), high, "posterior", label, low, opacity)

    def _heights(self, stops: Sequence[Stop], series: Sequence[_Series]) -> Heights:
        """A vague prior's first wild steps run off the plot, rather than flatten all the rest."""
        if self.now.probabilities:
            return Heights(-0.04, 1.04)
        rows = np.array(
            [*(each.values(stops) for each in series), *np.transpose([each.interval for each in stops])]
        )
        known = rows[np.isfinite(rows)]
        if not len(known):
            return Heights(0.0, 1.0)
        low, high = np.quantile(known, [0.1, 0.9])
        reach = 3 * (high - low) or math.inf
        low, high = max(known.min(), low - reach), min(known.max(), high + reach)
        return Heights(low - 0.06 * (high - low), high + 0.06 * (high - low))


def _estimate_series(key: Key) -> _Series:
    width = {"map": 2.8, "ml": 2.2}.get(key, 1.2)
    return _Series(NAMES[key], lambda stop: stop.estimates[key], *ESTIMATE_LOOKS[key], _DASHES[key], width)


def _hypothesis_series(label: str, place: int) -> _Series:
    return _Series(
        label, lambda stop: stop.probabilities[place] if place < len(stop.probabilities) else None, place
    )
