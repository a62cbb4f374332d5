"""The normal curve that has the posterior's peak and its curvature there."""

import numpy as np

from mapgui.compute.distribution import Distribution
from mapgui.compute.solution import DoesNotApplyError

# Shares of the interquartile range. At a smooth peak, both give the same curvature.
_STEPS = np.array([2e-3, 1e-3])


def normal_approximation(posterior: Distribution) -> tuple[float, float]:
    """Its mean and sd."""
    best = posterior.maximum
    if best.kind != "interior" or best.value is None:
        raise DoesNotApplyError(
            "A normal approximation needs a single smooth peak inside the range, and this posterior has none."
        )
    low, high = posterior.central(0.5)
    steps = (best.value + _STEPS * (high - low)) - best.value
    before, top, after = (posterior.log_density(best.value + side * steps) for side in (-1, 0, 1))
    coarse, fine = (2 * top - before - after) / steps**2
    if not (fine > 0 and abs(coarse - fine) < 0.1 * fine):
        raise DoesNotApplyError(
            "The posterior's peak is a corner, or is flat, so no normal curve matches it."
        )
    return best.value, float(((4 * fine - coarse) / 3) ** -0.5)
