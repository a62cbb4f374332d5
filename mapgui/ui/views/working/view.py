"""The theorem, the conjugate update and the log plot, one at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mapgui.compute.conjugate import conjugate_update
from mapgui.compute.distribution import Interval
from mapgui.compute.framing import frame_quantity
from mapgui.compute.report import Report
from mapgui.compute.wording import Wording
from mapgui.compute.working.conjugacy import conjugate_working
from mapgui.compute.working.logs import LogCurves, log_curves
from mapgui.compute.working.notation import Line as WorkedLine
from mapgui.compute.working.theorem import theorem
from mapgui.ui.controller import Controller
from mapgui.ui.panels import Caption
from mapgui.ui.plot.marks import Axis, Figure, Heights, Line, Mark, Rule
from mapgui.ui.plot.widget import Plot
from mapgui.ui.views.base import CURVE_DASHES, View
from mapgui.ui.views.parts import Parts
from mapgui.ui.views.posterior.estimates import describe_estimates, estimate_markers
from mapgui.ui.views.working.board import Board

_PARTS = {"theorem": "Bayes' theorem", "update": "The update", "logs": "Logs", "slopes": "Slopes"}
_CAPTIONS = {
    "logs": "Logs add, up to a constant. So the MAP is ML with a penalty of −log prior.",
    "slopes": "Slopes add too. ML is where the likelihood is level; "
    "a MAP off the edges is where the two pulls cancel.",
}
# How far below the posterior's top the log plot reaches.
_DEPTH = 7.0


@dataclass(frozen=True)
class _Shown:
    offered: Sequence[str]
    part: str
    lines: Sequence[WorkedLine] = ()
    figure: Figure | None = None


class WorkingView(View[_Shown]):
    follows_quantity = False

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.parts = Parts(controller, "working", _PARTS)
        self.board, self.plot, self.caption = (
            Board(),
            Plot(controller, "The curves on a log scale"),
            Caption(2),
        )
        self.column.addWidget(self.control(self.parts))
        self.column.addWidget(self.board, 1)
        self.column.addWidget(self.plot, 1)
        self.column.addWidget(self.caption)

    def prepare(self, report: Report, dragging: bool) -> _Shown:
        report.require_posterior()
        document, update = report.document, conjugate_update(report.document)
        posterior = next(iter(report.solution.quantities.values())).posterior
        smooth = len(document.unknowns) == 1 and posterior is not None and posterior.has_density
        offered = ["theorem", *["update"] * bool(update), *["logs", "slopes"] * smooth]
        part = self.parts.chosen(document)
        if part == "update" and update:
            return _Shown(offered, part, conjugate_working(report, update))
        if part in _CAPTIONS and smooth:
            return _Shown(offered, part, figure=_log_figure(report, slopes=part == "slopes"))
        return _Shown(offered, "theorem", theorem(report))

    def present(self, prepared: _Shown) -> None:
        self.parts.offer(prepared.offered)
        self.parts.show_choice(prepared.part)
        self.board.setVisible(not prepared.figure)
        for widget in (self.plot, self.caption):
            widget.setVisible(bool(prepared.figure))
        self.board.show_lines(prepared.lines)
        if prepared.figure:
            self.plot.show_figure(prepared.figure)
            self.caption.show_text(_CAPTIONS[prepared.part])

    def next_part(self) -> None:
        self.parts.turn()


def _log_figure(report: Report, *, slopes: bool) -> Figure:
    quantity = next(iter(report.solution.quantities.values()))
    prior, likelihood, posterior = quantity.prior, quantity.likelihood, quantity.posterior
    assert prior and likelihood and posterior
    wording = Wording(quantity, report.solution, report.document)
    markers = [marker for marker in estimate_markers(wording) if marker.name in ("MAP", "ML")]
    bulk = posterior.central(0.99)

    def marks(shown: Interval) -> list[Mark]:
        curves = log_curves(prior, likelihood, shown)
        lines = [
            Line(
                curves.x,
                y,
                role,
                f"{'Slope of log' if slopes else 'Log'} {role}",
                CURVE_DASHES[role],
                2 + (role == "posterior"),
            )
            for role, y in (curves.slopes if slopes else curves.heights).items()
        ]
        if slopes:
            return [
                Rule(0, "muted", dash="solid", upright=False),
                *lines,
                *markers,
                _slope_heights(curves, bulk),
            ]
        top = float(np.fmax.reduce(np.minimum(curves.heights["posterior"], 0), initial=-1e300))
        return [*lines, *markers, Heights(1.3 * top - _DEPTH, 0.1 * (_DEPTH - top))]

    return Figure(
        Axis(report.document.title_of(quantity.name), frame_quantity(quantity)),
        marks,
        Axis("slope" if slopes else "log height"),
        describe_estimates(wording),
        subject=quantity.name,
    )


def _slope_heights(curves: LogCurves, bulk: Interval) -> Heights:
    """Room for the slopes across the posterior's bulk, short of any that soar at an edge."""
    near = np.linspace(bulk[0], bulk[1], 11)[1:-1]
    sampled = (
        [np.interp(near, curves.x, slope) for slope in curves.slopes.values()] if len(curves.x) else [0.0]
    )
    reach = 1.6 * float(np.fmax.reduce(np.abs(sampled), axis=None, initial=0.0)) or 1.0
    return Heights(-reach, reach)
