"""The figure for a continuous quantity."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mapgui.compute.distribution import Interval
from mapgui.compute.framing import frame_quantity
from mapgui.compute.report import Report
from mapgui.compute.wording import Wording, percent
from mapgui.ui.controller import Controller
from mapgui.ui.plot.marks import Axis, Colour, Figure, Mark, Points
from mapgui.ui.views.posterior.curves import ROLES, Curves
from mapgui.ui.views.posterior.estimates import describe_estimates, estimate_markers
from mapgui.ui.views.posterior.handles import prior_handle_marks, prior_stroke
from mapgui.ui.views.posterior.overlays import ghosts, observed, truth


def density_figure(report: Report, wording: Wording, controller: Controller, revealed: int) -> Figure:
    document, quantity = report.document, report.quantity
    curves, markers = Curves.of(report), estimate_markers(wording)
    behind: list[Mark] = [*ghosts(report), *truth(report)]
    observations = observed(report)
    peaks = list(_other_peaks(report, wording))
    handles = prior_handle_marks(report, controller)
    if revealed <= len(ROLES):
        # Unseen markers keep the band's room, so that the curves stay put when they appear.
        markers, peaks = [replace(marker, hidden=True) for marker in markers], []

    def marks(shown: Interval) -> list[Mark]:
        traces = curves.traces(shown)
        room = curves.heights(traces)
        shading = curves.shading(
            traces, wording.region if revealed > len(ROLES) else (), percent(document.level)
        )
        return [
            *behind,
            *shading,
            *(observations(shown, room.high) if revealed > 1 else ()),
            *peaks,
            *curves.marks(traces, shown, ROLES[:revealed]),
            *markers,
            *handles(*traces.get("prior", (np.empty(0), np.empty(0)))),
            room,
        ]

    def readout(x: float, _: float) -> list[tuple[str, Colour]]:
        return [(f"{quantity.name} = {wording.number(x)}", "text"), *curves.readout(x)]

    # A drag holds the axis still, so a new frame would go unused.
    framed = None if controller.dragging else frame_quantity(quantity, wording.region)
    return Figure(
        Axis(document.title_of(quantity.name), framed),
        marks,
        description=describe_estimates(wording),
        readout=readout,
        stroke=prior_stroke(report, controller),
        subject=(quantity.name, document.likelihood.family, document.view.group),
    )


def _other_peaks(report: Report, wording: Wording) -> Iterator[Points]:
    """The peaks that the MAP's marker does not point at."""
    posterior = report.quantity.posterior
    if posterior is None:
        return
    ties = posterior.maximum.ties[1:4] if not len(posterior.atoms.at) else ()
    named = [(at, posterior.peaks[0].log_density, "Equal peak") for at in ties]
    named += [
        (peak.at, peak.log_density, "Density peak" if len(posterior.atoms.at) else "Lesser peak")
        for peak in wording.other_peaks
    ]
    for at, log_height, name in named:
        label = f"{name} {wording.number(at, wording.digits_from(3))}"
        yield Points(np.array([at]), np.exp([log_height]), "posterior", label, "diamond", 11)
