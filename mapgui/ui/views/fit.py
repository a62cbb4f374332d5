"""The data against their covariate, with the fitted curve and its band."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.distribution import Interval
from mapgui.compute.fitted import Fit
from mapgui.compute.report import Report
from mapgui.compute.solution import PROBLEMS
from mapgui.compute.wording import percent
from mapgui.model.numbers import show
from mapgui.ui.controller import Controller
from mapgui.ui.panels import Caption
from mapgui.ui.plot.marks import Area, Axis, Colour, Figure, Heights, Line, Mark, Points
from mapgui.ui.plot.picture import fitted_heights
from mapgui.ui.plot.widget import Plot
from mapgui.ui.views.base import CURVE_DASHES, View

_MARGIN = 0.06
_STEPS = 61


@dataclass(frozen=True)
class _Shown:
    figure: Figure
    sentence: str


class FitView(View[_Shown]):
    follows_quantity = False
    # The data, the ML curve, the MAP curve, the band.
    stages = 4

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.plot = Plot(controller, "The data and the fitted curve")
        self.sentence = Caption(2)
        self.column.addWidget(self.plot, 1)
        self.column.addWidget(self.detail(self.sentence))

    def prepare(self, report: Report, dragging: bool) -> _Shown:
        fit = Fit(report)
        return _Shown(_figure(report, fit, self.revealed), _sentence(report, fit))

    def present(self, prepared: _Shown) -> None:
        self.plot.show_figure(prepared.figure)
        self.sentence.show_text(prepared.sentence)


def _figure(report: Report, fit: Fit, revealed: int) -> Figure:
    document, scatter = report.document, fit.scatter
    low, high = scatter.span
    margin = _MARGIN * (high - low) or max(abs(low), 1.0) / 2
    frame = low - margin, high + margin
    observed = str(document.likelihood.observed)

    @lru_cache(maxsize=1)
    def marks(shown: Interval) -> list[Mark]:
        band, likeliest, best = _curves(fit, np.linspace(*shown, _STEPS), percent(document.level))
        points = list(_points(fit))
        # The range is that of the finished picture, so that nothing moves as it is revealed.
        floor = [Line(area.x, np.asarray(area.base), "posterior") for area in band]
        heights = fitted_heights([*band, *floor, *best, *points], shown)
        if fit.is_chance and heights[1] - heights[0] > 0.5:
            heights = -0.05, 1.05
        return [
            *band * (revealed > 3),
            *points,
            *best * (revealed > 2),
            *likeliest * (revealed > 1),
            Heights(*heights),
        ]

    def readout(x: float, _: float) -> list[tuple[str, Colour]]:
        lines: list[tuple[str, Colour]] = [(f"{scatter.covariate} = {show(x, 5)}", "text")]
        at, (best, likeliest) = np.array([x]), fit.estimates
        if best:
            lines.append((f"MAP {show(float(fit.curve(at, best)[0]))}", "posterior"))
        if likeliest:
            lines.append((f"ML {show(float(fit.curve(at, likeliest)[0]))}", "likelihood"))
        if band := fit.band(at):
            lines.append(
                (f"{percent(document.level)} band {show(band[0][0])} to {show(band[1][0])}", "posterior")
            )
        return lines

    marks(frame)
    return Figure(
        Axis(scatter.covariate, frame),
        marks,
        Axis(f"{observed}, as a share of the trials" if fit.is_chance else observed),
        description=f"{observed} against {scatter.covariate}. {_sentence(report, fit)}",
        readout=readout,
        subject=(scatter.covariate, observed),
    )


def _curves(fit: Fit, x: Floats, level: str) -> tuple[list[Area], list[Line], list[Line]]:
    """The band, the ML curve and the MAP curve; each is absent where there is none."""
    (best, likeliest), band, areas = fit.estimates, fit.band(x), []
    if band:
        known = np.isfinite(band[0] + band[1])
        areas.append(Area(x[known], band[1][known], "posterior", f"{level} band", band[0][known], 0.18))
    return (
        areas,
        [Line(x, fit.curve(x, likeliest), "likelihood", "ML", CURVE_DASHES["likelihood"])]
        if likeliest
        else [],
        [Line(x, fit.curve(x, best), "posterior", "MAP", width=3.0)] if best else [],
    )


def _points(fit: Fit) -> Iterator[Points]:
    scatter = fit.scatter
    size, opacity = (9.0, 0.85) if len(scatter.x) <= 60 else (5.0, 0.45)
    exact, censored = ~scatter.censored, scatter.censored
    yield Points(scatter.x[exact], scatter.y[exact], "text", size=size, opacity=opacity)
    yield Points(scatter.x[censored], scatter.y[censored], "muted", "Censored", "cross", size + 2, opacity)


def _sentence(report: Report, fit: Fit) -> str:
    scatter, solution = fit.scatter, report.solution
    if solution.problem:
        return PROBLEMS[solution.problem]
    parts = [
        *solution.cautions,
        f"At each {scatter.covariate}, the true {fit.meaning} lies in the band with probability "
        f"{percent(report.document.level)}; single observations scatter more widely.",
    ]
    if scatter.pooled:
        parts.append(f"Each point pools neighbouring rows, {scatter.rows:,} in all.")
    elif scatter.rows > len(scatter.x):
        parts.append(f"{len(scatter.x)} of the {scatter.rows:,} rows are drawn.")
    for name in fit.covariates:
        if name != scatter.covariate:
            value = np.asarray(scatter.held[name]).item()
            parts.append(f"The curve is for {name} = {value if isinstance(value, str) else show(value)}.")
    return " ".join(parts)
