"""Two unknowns at once: the posterior as a map, with its marginals along the edges."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter

from mapgui.arrays import Floats
from mapgui.compute.distribution import Distribution, Interval
from mapgui.compute.framing import ceiling, trace
from mapgui.compute.joint import JointSolution
from mapgui.compute.joint.chart import SHARES, Chart, Contours, chart, window
from mapgui.compute.joint.terrain import Window
from mapgui.compute.joint.wording import JointWording, Spot
from mapgui.compute.report import Report
from mapgui.compute.solution import DoesNotApplyError
from mapgui.compute.wording import percent
from mapgui.model.document import Role
from mapgui.ui.controller import Controller
from mapgui.ui.panels import Caption, Card, Cards, Panel
from mapgui.ui.plot.axes import ticks
from mapgui.ui.plot.canvas import Label, draw_symbol, elided, text_size
from mapgui.ui.plot.marks import Area, Axis, Colour, Figure, Line, Mark, Points, Shade, Symbol
from mapgui.ui.plot.widget import Plot
from mapgui.ui.views.base import CURVE_DASHES, ESTIMATE_LOOKS, View

_NAME = "The joint posterior"
# The upright axis is named above a marginal of the other unknown, so the names need their directions.
_ARROWS = ("{} →", "↑ {}")
# The marginals' strips, to the right and on top, as shares of the map's width and height.
_STRIPS = (0.2, 0.24)
_GAP = 0.1
_DARKEST = 0.5
_SIZES = {"map": 22, "ml": 9, "mean": 12, "median": 7}
_MARGINAL_LOOK: tuple[Colour, Symbol] = ("posterior", "star")


@dataclass(frozen=True)
class _Shown:
    figure: Figure
    key: Sequence[Spot]
    cards: Sequence[Card]
    sentence: str


class JointView(View[_Shown]):
    follows_quantity = False
    # Prior, likelihood, posterior, estimates.
    stages = 4

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.plot = Plot(controller, _NAME)
        self.plot.zoom_changed.connect(controller.refresh)
        self.key = _Key()
        self.cards = Cards()
        self.sentence = Caption()
        self.column.addWidget(self.key)
        self.column.addWidget(self.plot, 1)
        self.column.addWidget(self.detail(self.cards))
        self.column.addWidget(self.detail(self.sentence))
        self._window: Window | None = None

    def prepare(self, report: Report, dragging: bool) -> _Shown:
        solution, document = report.solution, report.document
        if not isinstance(solution, JointSolution):
            raise DoesNotApplyError("The joint plot needs a model with two unknowns; this one has one.")
        if len(zoom := document.view.zooms.get(_NAME, ())) == 2:
            self._window = _without_strip(zoom[0], 0), _without_strip(zoom[1], 1)
        elif not (dragging and self._window):
            self._window = window(solution)
        shown, wording = self._window, JointWording(solution, document)
        x, y = (
            Axis(
                _ARROWS[index].format(document.title_of(name)),
                _with_strip(span, index),
                ticks(Axis(), span, 8),
            )
            for index, (name, span) in enumerate(zip(solution.names, shown, strict=True))
        )
        drawn = chart(solution, shown)
        marks = [*_map(drawn, shown, self.revealed)]
        if self.revealed > 2:
            marks += _marginals(solution, wording, shown, estimates=self.revealed > 3)
        if self.revealed > 3:
            marks += _estimates(wording.spots, shown)

        def readout(*point: float) -> list[tuple[str, Colour]]:
            return [(line, "text") for line in wording.at(point)] if _within(point, shown) else []

        subject = solution.names, document.likelihood.family
        figure = Figure(x, marks, y, wording.description, readout, subject=subject, zoom="both")
        cards = [Card(spot.name, spot.text, spot.note, *_look(spot)) for spot in wording.spots]
        return _Shown(figure, wording.spots * (self.revealed > 3), cards, wording.sentence)

    def present(self, prepared: _Shown) -> None:
        self.plot.show_figure(prepared.figure)
        self.key.show_spots(prepared.key)
        self.cards.show_cards(prepared.cards)
        self.sentence.show_text(prepared.sentence)


def _with_strip(span: Interval, index: int) -> Interval:
    return span[0], span[1] + _STRIPS[index] * (span[1] - span[0])


def _without_strip(span: Interval, index: int) -> Interval:
    return span[0], span[0] + (span[1] - span[0]) / (1 + _STRIPS[index])


def _within(point: Sequence[float | None], shown: Window) -> bool:
    return all(at is not None and low <= at <= high for at, (low, high) in zip(point, shown, strict=True))


def _map(drawn: Chart, shown: Window, revealed: int) -> Iterator[Mark]:
    if drawn.shade is not None and revealed > 2:
        yield from _shading(_DARKEST * drawn.shade**0.7, shown)
    (left, right), (bottom, top) = shown
    yield Line(np.array([left, right, right]), np.array([top, top, bottom]), "border", width=1.0)
    yield from _contours(drawn.prior, "prior")
    if revealed > 1:
        yield from _contours(drawn.likelihood, "likelihood")
    if revealed > 2:
        inner, outer = (percent(share) for share in SHARES)
        for line, label, width in zip(
            drawn.posterior, (inner, f"Posterior {outer}"), (1.6, 2.6), strict=False
        ):
            yield Line(*line, "posterior", label, width=width)


def _shading(strength: Floats, shown: Window) -> Iterator[Shade]:
    """Only the part that shows, since a smooth image costs by the pixel."""
    columns, rows = (np.flatnonzero(strength.max(axis=axis) > 1 / 128) for axis in (0, 1))
    if columns.size:
        x, y = (
            np.linspace(*span, count + 1) for span, count in zip(shown, strength.shape[::-1], strict=True)
        )
        part = strength[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] - 1 / 256
        yield Shade(part, (x[columns[0]], x[columns[-1] + 1]), (y[rows[0]], y[rows[-1] + 1]), "posterior")


def _contours(contours: Contours, role: Role) -> Iterator[Line]:
    """The outermost one in sight carries the name."""
    seen = [line for line in contours if np.isfinite(line[0]).any()]
    for line in seen:
        yield Line(*line, role, role.capitalize() if line is seen[-1] else "", CURVE_DASHES[role], 1.6)


def _marginals(
    solution: JointSolution, wording: JointWording, shown: Window, *, estimates: bool
) -> Iterator[Mark]:
    for index, quantity in enumerate(solution.quantities.values()):
        if quantity.posterior:
            yield from _marginal(
                quantity.posterior, wording.marginal_label(index) if estimates else "", shown, index
            )


def _marginal(posterior: Distribution, label: str, shown: Window, index: int) -> Iterator[Mark]:
    """The first unknown's stands on top of the map, and the second's lies to its right."""
    edge, end = shown[1 - index][1], _with_strip(shown[1 - index], 1 - index)[1]
    base, room = edge + _GAP * (end - edge), (1 - 2 * _GAP) * (end - edge)
    along, density = trace(posterior, shown[index])
    if not (tallest := ceiling(along, density)):
        return

    def placed(at: Floats, heights: Floats) -> tuple[Floats, Floats]:
        out = base + room * np.minimum(heights / tallest, 1)
        return (out, at) if index else (at, out)

    outline = placed(np.concatenate([along[:1], along, along[-1:]]), np.pad(density, 1))
    yield Area(*outline, "posterior", base=outline[1][0] if index else base)
    yield Line(*outline, "posterior")
    peak = posterior.maximum.value
    if label and peak is not None and along[0] <= peak <= along[-1]:
        top = placed(np.array([peak]), np.array([np.interp(peak, along, np.minimum(density, tallest))]))
        yield Points(*top, _MARGINAL_LOOK[0], label, _MARGINAL_LOOK[1], 15)


def _look(spot: Spot) -> tuple[Colour, Symbol]:
    return ESTIMATE_LOOKS[spot.key] if spot.on_map else _MARGINAL_LOOK


def _estimates(spots: Sequence[Spot], shown: Window) -> Iterator[Points]:
    """They crowd too closely for labels, so the key names them. Smaller ones lie on top."""
    seen = [spot for spot in spots if spot.on_map and _within(spot.point, shown)]
    for halo in (True, False):
        for spot in sorted(seen, key=lambda spot: -_SIZES[spot.key]):
            x, y = np.array(spot.point, dtype=float)[:, None]
            colour, symbol = _look(spot)
            yield Points(x, y, "paper" if halo else colour, symbol=symbol, size=_SIZES[spot.key] + 3 * halo)


class _Key(Panel):
    """One line that names the symbols, with the joint MAP's value."""

    def __init__(self) -> None:
        super().__init__("Key")
        self._entries: list[tuple[str, Colour, Symbol]] = []

    def show_spots(self, spots: Sequence[Spot]) -> None:
        self._entries = [
            (f"{spot.name} {spot.text}" if spot is spots[0] else spot.name, *_look(spot)) for spot in spots
        ]
        self._describe(", ".join(f"{symbol}: {text}" for text, _, symbol in self._entries))

    def sizeHint(self) -> QSize:
        return QSize(0, round(1.3 * self.look.line))

    @property
    def labels(self) -> Sequence[Label]:
        """Set from the right, so that only the first moves as its value changes."""
        labels, right, line = [], float(self.width()), self.look.line
        for text, colour, _ in reversed(self._entries):
            text = elided(self.look, text, right - line, bold=True)
            width = text_size(self.look, text, bold=True).width()
            labels.append(Label(text, QRectF(right - width, 0, width, self.height()), colour, bold=True))
            right -= width + 2 * line
        return labels[::-1]

    def paint_frame(self, painter: QPainter) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        for label, (_, colour, symbol) in zip(self.labels, self._entries, strict=True):
            painter.setBrush(self.look.colour(colour))
            centre = QPointF(label.box.left() - 0.6 * self.look.line, label.box.center().y())
            draw_symbol(
                painter, symbol, centre, (10 if symbol in ("circle", "square") else 13) * self.look.scale
            )
