"""The three curves on a log scale, where they add, and their slopes."""

from dataclasses import dataclass

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.distribution import Curve, Interval
from mapgui.compute.framing import grid
from mapgui.model.document import Role

# Slopes are taken across this share of the plot: far below a pixel, far above rounding error.
_STEP = 1e-5


@dataclass(frozen=True)
class LogCurves:
    x: Floats
    # Prior and likelihood are shifted to a top of 0, and the posterior is exactly their sum. NaN where zero.
    heights: dict[Role, Floats]
    slopes: dict[Role, Floats]


def log_curves(prior: Curve, likelihood: Curve, shown: Interval) -> LogCurves:
    step = _STEP * (shown[1] - shown[0])
    x = np.union1d(grid(prior, shown), grid(likelihood, shown))
    heights: dict[Role, Floats] = {}
    slopes: dict[Role, Floats] = {}
    curves: dict[Role, Curve] = {"prior": prior, "likelihood": likelihood}
    with np.errstate(all="ignore"):
        for role, curve in curves.items():
            values = curve.log_density(np.concatenate((x - step, x, x + step)))
            before, at, after = np.where(np.isfinite(values), values, np.nan).reshape(3, -1)
            # An infinite peak would push the whole curve out of sight, so the top is taken beside it.
            inner = np.fmin(np.fmin(before, after), at)[~np.isnan(before + after)]
            heights[role] = at - np.fmax.reduce(inner, initial=-np.inf)
            slopes[role] = (after - before) / (2 * step)
    for curves_by_role in (heights, slopes):
        curves_by_role["posterior"] = curves_by_role["prior"] + curves_by_role["likelihood"]
    return LogCurves(x, heights, slopes)
