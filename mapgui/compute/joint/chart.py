"""What the joint plot draws: which rectangle matters, and the shading and contours across it."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.distribution import Distribution, Interval
from mapgui.compute.framing import bulk, frame, hull
from mapgui.compute.joint.relief import Relief
from mapgui.compute.joint.slices import enclosing_heights
from mapgui.compute.joint.solution import JointSolution
from mapgui.compute.joint.terrain import Terrain, Window
from mapgui.compute.solution import Quantity

SHARES = np.array([0.5, 0.95])
Contours = list[tuple[Floats, Floats]]

# A map loses more to a small posterior than a line plot does, since it shrinks both ways.
_WIDEST = 2.2
_QUANTILES = (np.arange(100) + 0.5) / 100


@dataclass(frozen=True)
class Chart:
    """Each list of contours has one entry for each of SHARES, or none."""

    shade: Floats | None
    posterior: Contours
    prior: Contours
    likelihood: Contours


def window(solution: JointSolution) -> Window:
    first, second = (_span(solution, index, each) for index, each in enumerate(solution.quantities.values()))
    return first, second


def _span(solution: JointSolution, index: int, quantity: Quantity) -> Interval:
    """The posterior and its peak; then, if there is room, ML and the prior."""
    points = [each[quantity.name] for each in (solution.joint_map, solution.joint_ml)]
    spans = [None if point is None else (point, point) for point in points]
    prior = quantity.prior.central(0.98) if isinstance(quantity.prior, Distribution) else None
    main = quantity.posterior and _main_span(quantity.posterior)
    if not main:
        axis = (solution.likelihood or solution.start).frames[index].axis
        main = max(axis.centre - 2 * axis.scale, axis.low), min(axis.centre + 2 * axis.scale, axis.high)
        return frame(main, [prior], solution.limits[index])
    margin = 0.2 * (main[1] - main[0])
    shown = main
    for extra in (*(span and (span[0] - margin, span[1] + margin) for span in spans), prior):
        wider = hull(shown, extra or shown)
        shown = wider if wider[1] - wider[0] <= _WIDEST * (main[1] - main[0]) else shown
    low, high = solution.limits[index]
    return frame((max(shown[0], low), min(shown[1], high)), (), (low, high))


def _main_span(posterior: Distribution) -> Interval | None:
    """Room for the outer contour, short of a heavy tail."""
    whole, (low, high) = bulk(posterior), hull(*posterior.highest_density(0.994))
    return whole and (max(low, whole[0]), min(high, whole[1]))


def chart(solution: JointSolution, shown: Window) -> Chart:
    with np.errstate(all="ignore"):
        likelihood = _likelihood_contours(solution.likelihood, shown) if solution.likelihood else []
        prior = _prior_contours(solution, shown)
        if solution.problem or not solution.posterior:
            return Chart(None, [], prior, likelihood)
        terrain, heights = _with_levels(solution.posterior, shown, solution.draft)
        # An infinite peak would leave the rest of the map blank.
        shade = terrain.shade(min(terrain.top, heights[0] + 1.2))
        return Chart(shade, [terrain.contour(height) for height in heights], prior, likelihood)


def _with_levels(relief: Relief, shown: Window, draft: bool) -> tuple[Terrain, Floats]:
    """With the heights of its contours."""
    terrain = Terrain.of(relief, shown)
    if draft:
        # A drag may take the mass out of the window, which stays put.
        x, y = (each.axis.value(np.array([-2.2, 2.2])).tolist() for each in relief.frames)
        for span in (shown, ((x[0], x[1]), (y[0], y[1]))):
            land = terrain if span is shown else Terrain.of(relief, span)
            if np.isfinite(heights := land.enclosing(SHARES, relief.log_total)).all():
                return terrain, heights
    return terrain, enclosing_heights(relief.marginals[0], SHARES)


@lru_cache(maxsize=4)
def _likelihood_contours(likelihood: Relief, shown: Window) -> Contours:
    """Where it is a half and a twentieth of its peak: for a normal shape, the 50% and 95% contours."""
    terrain = Terrain.of(likelihood, shown)
    x, y = (each.value for each in likelihood.peak)
    peak = math.nan if x is None or y is None else float(likelihood.surface(np.array(x), np.array(y)))
    top = max(peak, terrain.top) if math.isfinite(peak) else terrain.top
    return [terrain.contour(top + math.log(1 - share)) for share in SHARES]


@lru_cache(maxsize=4)
def _typical_heights(prior: Distribution) -> Floats:
    return prior.log_density(prior.quantile(_QUANTILES))


def _prior_contours(solution: JointSolution, shown: Window) -> Contours:
    """None for an improper prior, which has no shares to enclose."""
    if earlier := solution.earlier:
        if earlier.problem or not earlier.posterior:
            return []
        terrain, heights = _with_levels(earlier.posterior, shown, solution.draft)
        return [terrain.contour(height) for height in heights]
    priors = [each.prior for each in solution.quantities.values() if isinstance(each.prior, Distribution)]
    if len(priors) < 2:
        return []
    first, second = map(_typical_heights, priors)
    # The nudge puts a level prior's contour around its edge.
    heights = np.quantile(first[:, None] + second, 1 - SHARES) - 1e-9
    # A contour along an end of the domain would only trace the axis.
    x, y = (
        (max(span[0], low), min(span[1], high))
        for span, (low, high) in zip(shown, solution.limits, strict=True)
    )
    terrain = Terrain.even(solution.start.surface, (x, y))
    return [terrain.contour(height) for height in heights]
