"""Changing the prior on the plot itself."""

from collections.abc import Callable, Sequence

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.report import Report
from mapgui.compute.sketching import redrawn
from mapgui.model.document import Document
from mapgui.model.knobs import move_centre, move_width, prior_handles
from mapgui.ui.controller import Controller
from mapgui.ui.plot.marks import Handle


def _editable_unknown(report: Report, controller: Controller) -> int | None:
    """None if the curve in sight may not be the document's own prior, as for a derived quantity."""
    shown = report.document
    names = [unknown.name for unknown in shown.unknowns]
    if report.quantity.name not in names or shown.earlier or controller.document.group_priors:
        return None
    return names.index(report.quantity.name)


def prior_handle_marks(report: Report, controller: Controller) -> Callable[[Floats, Floats], list[Handle]]:
    """Given the prior's points, the handles that sit on them."""
    index, document = _editable_unknown(report, controller), report.document
    places = None if index is None else prior_handles(document, index)

    def mover(move: Callable[[Document, float, int], Document], what: str) -> Callable[[float, float], None]:
        def moved(x: float, _: float) -> None:
            assert index is not None
            prior = move(document, x, index).unknowns[index].prior
            controller.edit(controller.document.with_unknown(index, prior=prior), f"Move the prior's {what}")

        return moved

    def marks(x: Floats, y: Floats) -> list[Handle]:
        if places is None or not len(x):
            return []
        return [
            Handle(
                at,
                float(np.interp(at, x, y)),
                "prior",
                f"Drag to change the prior's {what}",
                mover(move, what),
            )
            for at, move, what in (
                (places.centre, move_centre, "centre"),
                (places.width, move_width, "width"),
            )
        ]

    return marks


def prior_stroke(
    report: Report, controller: Controller
) -> Callable[[Sequence[tuple[float, float]]], None] | None:
    """A polyline prior is redrawn by dragging across the plot."""
    index, curve = _editable_unknown(report, controller), report.quantity.prior
    if index is None or curve is None:
        return None
    unknown = report.document.unknowns[index]
    if [component.family for component in unknown.prior] != ["polyline"]:
        return None

    def draw(stroke: Sequence[tuple[float, float]]) -> None:
        if len(stroke) > 1:
            prior = (redrawn(unknown.prior[0], curve, stroke, unknown.bounds),)
            controller.edit(controller.document.with_unknown(index, prior=prior), "Draw the prior")

    return draw
