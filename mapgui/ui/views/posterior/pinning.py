"""The present curves, as points to keep in the document."""

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.framing import frame_quantity
from mapgui.compute.report import Report
from mapgui.compute.wording import Wording
from mapgui.model.document import Pin, PinnedCurve, Role
from mapgui.model.numbers import rounded
from mapgui.ui.views.posterior.curves import ROLES, Curves

_MOST_POINTS = 500


def pin_of(report: Report) -> Pin:
    quantity, curves = report.quantity, Curves.of(report)
    low, high = frame_quantity(quantity)
    # The frame will move, so keep some of each side.
    traces = curves.traces((low - (high - low) / 4, high + (high - low) / 4))
    for role, curve in curves.by_role.items():
        if not curve.has_density:
            seen = (curve.atoms.at >= low) & (curve.atoms.at <= high)
            traces[role] = curve.atoms.at[seen], curve.atoms.probability[seen]
    name = curves.labels.get("posterior", "").partition("\n")[2]
    label = name or f"MAP {Wording(quantity, report.solution, report.document, 3).estimates[0].text}"
    kept = tuple(_kept(role, *traces[role], high - low) for role in ROLES if role in traces)
    return Pin(f"Pinned: {label}", quantity.name, kept)


def _kept(role: Role, x: Floats, y: Floats, width: float) -> PinnedCurve:
    every = len(x) // _MOST_POINTS + 1
    heights = np.minimum(y[::every], 1e300)
    return PinnedCurve(
        role,
        tuple(rounded(at, width, 7) for at in x[::every]),
        tuple(float(f"{height:.5g}") for height in heights),
    )
