"""What the next observation may be: before the data, after them, and if the MAP were the truth."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from mapgui.compute.distribution import Interval
from mapgui.compute.framing import ceiling, frame, hull
from mapgui.compute.predictions.mixture import Mixture
from mapgui.compute.predictions.next_row import SETTING, Input, NextRow, next_row
from mapgui.compute.predictions.predictive import Predictions, outcome_predictions, predictions
from mapgui.compute.report import Report
from mapgui.compute.solution import DoesNotApplyError
from mapgui.compute.wording import chance, percent
from mapgui.model.checking.likelihood import outcome_label
from mapgui.model.document import Document
from mapgui.model.errors import require
from mapgui.model.knobs import Knob, make_knob
from mapgui.model.numbers import show, telling_digits
from mapgui.ui.controller import Controller
from mapgui.ui.editors.knob_list import KnobList
from mapgui.ui.panels import Caption, Card, Cards
from mapgui.ui.plot.marks import Area, Axis, Bars, Dash, Figure, Heights, Line, Mark, Points
from mapgui.ui.plot.widget import Plot
from mapgui.ui.style import Ink
from mapgui.ui.views.base import View

T = TypeVar("T")

_POINTS = 161
_MOST_BARS = 40
_FEWEST_IN_A_HISTOGRAM = 8
_LOOKS: dict[str, tuple[str, Ink, Dash]] = {
    "prior": ("Before the data", "prior", "dashed"),
    "plug_in": ("If the MAP were the truth", "accent", "dotted"),
    "posterior": ("After the data", "posterior", "solid"),
}
_LESSON = "Plugging in the MAP forgets that the unknown is still uncertain, so it usually promises too much."


@dataclass(frozen=True)
class _Shown:
    figure: Figure
    cards: Sequence[Card] = ()
    sentence: str = ""
    inputs: Sequence[Input] = ()


class PredictionsView(View[_Shown]):
    follows_quantity = False

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._inputs: Sequence[Input] = ()
        self.sliders = KnobList(controller, self._input_knobs, horizontal=True).follow()
        self.plot, self.cards, self.sentence = (
            Plot(controller, "Predictions"),
            Cards("Predicted intervals"),
            Caption(),
        )
        self.column.addWidget(self.control(self.sliders))
        self.column.addWidget(self.plot, 1)
        self.column.addWidget(self.cards)
        self.column.addWidget(self.detail(self.sentence))

    def prepare(self, report: Report, dragging: bool) -> _Shown:
        report.require_posterior()
        if report.document.likelihood.family == "table":
            return _outcomes(report)
        row = next_row(report.document)
        try:
            found = predictions(report, row, draft=dragging)
        except DoesNotApplyError as reason:
            # The sliders stay, since they may be the cure.
            return _Shown(Figure(Axis(shown=False), (), description=str(reason)), (), str(reason), row.inputs)
        with np.errstate(all="ignore"):
            return _numbers(report.document, row, found)

    def present(self, prepared: _Shown) -> None:
        self._inputs = prepared.inputs
        self.sliders.refresh(self.controller.document)
        self.plot.show_figure(prepared.figure)
        self.cards.show_cards(prepared.cards)
        self.sentence.show_text(prepared.sentence)

    def knobs(self, document: Document) -> Sequence[Knob]:
        return [*self._input_knobs(document), *super().knobs(document)]

    def _input_knobs(self, document: Document) -> list[Knob]:
        return [
            make_knob(
                f"view/{SETTING}{each.name}", f"Next {each.name}", "prediction",
                document.view.setting(SETTING + each.name, each.value),
                partial(_with_input, each), each.domain,
                (each.observed[1] - each.observed[0]) / 3 if each.observed and each.domain.lower < 0 else 0,
            )
            for each in self._inputs
        ]  # fmt: skip


def _with_input(column: Input, document: Document, value: float) -> Document:
    require(
        bool(column.domain.holds(value)), f"The next {column.name}", f"be {column.domain.rule}", value, ""
    )
    return document.with_setting(SETTING + column.name, float(value))


def _each(found: Predictions[T]) -> dict[str, T]:
    return {key: value for key in _LOOKS if (value := getattr(found, key)) is not None}


def _numbers(document: Document, row: NextRow, found: Predictions[Mixture]) -> _Shown:
    mixtures = _each(found)
    level, discrete = document.level, row.family.discrete
    spans = {key: mixture.central(level) for key, mixture in mixtures.items()}
    low, high = spans["posterior"]
    digits = telling_digits((low, high), high - low, 3)
    cards = [
        Card(title, " to ".join(show(end, digits) for end in spans[key]), f"{percent(level)} interval", ink)
        for key, (title, ink, _) in reversed(_LOOKS.items())
        if key in spans
    ]
    data, limits = row.comparable, hull(*(mixture.support for mixture in mixtures.values()))
    spare = (high - low) / 5
    main = max(low - spare, limits[0]), min(high + spare, limits[1])
    shown = frame(main, [(data.values[0], data.values[-1]) if data else None, spans.get("prior")], limits)
    sentence = _LESSON if found.plug_in else "There is no single MAP to plug in."
    if not found.prior:
        sentence += " This prior gives no prediction of its own."
    figure = Figure(
        Axis(
            row.title,
            (shown[0] - 0.5, shown[1] + 0.5) if discrete else shown,
            scale="whole" if discrete else "linear",
        ),
        partial(_marks, mixtures, row, (low, high), percent(level)),
        Axis("Probability", shown=discrete),
        "; ".join(f"{card.title}: {card.value}" for card in cards),
        subject=(row.family.name, row.title),
    )
    return _Shown(figure, cards, sentence, row.inputs)


def _marks(
    mixtures: dict[str, Mixture], row: NextRow, interval: Interval, level: str, shown: Interval
) -> list[Mark]:
    discrete, limits = row.family.discrete, hull(*(mixture.support for mixture in mixtures.values()))
    low, high = max(shown[0], limits[0]), min(shown[1], limits[1])
    if discrete:
        y = np.arange(math.ceil(low), math.floor(high) + 1, max(int((high - low) / _POINTS), 1), dtype=float)
    else:
        # Points lie closer toward an end of the support, where a skewed curve has its peak.
        even = np.linspace(0, 1, _POINTS)
        y = low + (high - low) * (even**2 if low == limits[0] and high < limits[1] else even)
    if low >= high or len(y) < 2:
        return []
    with np.errstate(all="ignore"):
        heights = {key: mixture.heights(y) for key, mixture in mixtures.items()}
    marks: list[Mark] = []
    as_bars = discrete and len(y) <= _MOST_BARS
    if as_bars:
        inside = (y >= interval[0]) & (y <= interval[1])
        after, label = heights["posterior"], f"{_LOOKS['posterior'][0]}\n{level}"
        marks.append(Bars(y[inside], after[inside], 0.7, "posterior", label, opacity=0.45))
        marks.append(Bars(y[~inside], after[~inside], 0.7, "posterior", opacity=0.15))
    elif len(under := np.unique(y.clip(*interval))) > 1:
        marks.append(Area(under, np.interp(under, y, heights["posterior"]), "posterior", level))
    for key, values in heights.items():
        title, ink, dash = _LOOKS[key]
        if not (as_bars and key == "posterior"):
            marks.append(Line(y, values, ink, title, dash, 3 if key == "posterior" else 2))
            marks += [Points(y, values, ink, size=7)] if as_bars else []
    observed = list(_histogram(row, shown))
    # Stars lie over the curves, and a histogram behind them.
    marks = marks + observed if observed and isinstance(observed[0], Points) else observed + marks
    tallest = max(ceiling(mark.x, mark.y) for mark in marks if isinstance(mark, Line | Bars))
    return [*marks, Heights(0, 1.12 * min(tallest, 2.2 * ceiling(y, heights["posterior"])) or 1)]


def _histogram(row: NextRow, shown: Interval) -> Iterator[Mark]:
    data = row.comparable
    if data and data.running_weight[-1] < _FEWEST_IN_A_HISTOGRAM:
        yield Points(data.values, np.zeros(len(data.values)), "likelihood", "Observed", "star", 16)
    elif data:
        centres, width, heights = data.density(shown, whole=row.family.discrete)
        yield Bars(centres, heights, width * 0.96, "likelihood", "Observed", opacity=0.3)


def _outcomes(report: Report) -> _Shown:
    names = [outcome_label(each) for each in report.document.likelihood.outcomes]
    chances, places = _each(outcome_predictions(report)), np.arange(len(names), dtype=float)
    width = 0.8 / len(chances)
    bars = [
        Bars(
            places - 0.4 + (order + 0.5) * width,
            values,
            0.92 * width,
            _LOOKS[key][1],
            _LOOKS[key][0],
            _LOOKS[key][2],
        )
        for order, (key, values) in enumerate(chances.items())
    ]
    best = int(chances["posterior"].argmax())
    cards = [
        Card(title, chance(float(chances[key][best])), f"chance of {names[best]}", ink)
        for key, (title, ink, _) in reversed(_LOOKS.items())
        if key in chances
    ]
    axis = Axis(
        f"the next {report.document.likelihood.observed}", (-0.5, len(names) - 0.5), list(enumerate(names))
    )
    description = "; ".join(f"{card.title}: {card.note} {card.value}" for card in cards)
    return _Shown(Figure(axis, bars, Axis("Probability"), description, zoom="none"), cards, _LESSON)
