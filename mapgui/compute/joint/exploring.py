"""From a model's priors and data to the reliefs of its posterior and of its likelihood.

A relief is None where the density is zero everywhere.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.continuous import ContinuousPrior
from mapgui.compute.distribution import Distribution, Interval
from mapgui.compute.joint.axis import Axis
from mapgui.compute.joint.box import Limits
from mapgui.compute.joint.condensing import condensed
from mapgui.compute.joint.fences import sloped
from mapgui.compute.joint.frame import Frame
from mapgui.compute.joint.relief import Frames, Relief
from mapgui.compute.joint.rows import likelihood_surface
from mapgui.compute.joint.slicer import HOPELESS, Profiler, Surface
from mapgui.compute.joint.stand_in import GOOD_FIT, POOR_FIT, has_stand_in, stand_in
from mapgui.compute.joint.tilting import Priors, Tilt, Tilted
from mapgui.compute.likelihood import log_likelihood
from mapgui.model.caching import remembered
from mapgui.model.document import Batch
from mapgui.model.expression import Call
from mapgui.model.likelihood_checks import arguments

TOLERANCE, DRAFT_TOLERANCE = 1e-5, 3e-3
_LEVELS = np.array([0.001, 0.1, 0.25, 0.5, 0.75, 0.9, 0.999])
_MOST_HINTS = 24
# A wave has many narrow modes, of which the data give no hint.
_DENSE = np.linspace(-2, 2, 160)


def prior_relief(priors: Priors) -> Relief:
    first, second = priors
    return Relief(
        lambda x, y: first.log_density(x) + second.log_density(y), (_frame(first), _frame(second)), TOLERANCE
    )


@lru_cache(maxsize=4)
def _frame(prior: ContinuousPrior) -> Frame:
    outline, curve = prior.outline, prior.curve
    assert outline
    if not isinstance(curve, Distribution):
        return Frame(_plain_axis(outline.support), outline.sharp)
    quantiles = curve.quantile(_LEVELS)
    lower, median, upper = quantiles[2:5]
    # A vague prior's quartiles may lie hundreds of powers of ten from anything that data would suggest.
    sensible = 1e-30 < upper - lower < 1e30 and min(
        median - outline.support[0], outline.support[1] - median
    ) > 1e-4 * (upper - lower)
    axis = Axis.around(*outline.support, median, upper - lower) if sensible else _plain_axis(outline.support)
    hints = np.concatenate([quantiles, [peak.at for peak in curve.peaks[:8]]])
    return Frame(axis, outline.sharp, hints[np.abs(axis.position(hints)) < 64])


def _plain_axis(limits: Interval) -> Axis:
    low, high = limits
    if np.isfinite(high - low):
        return Axis.around(low, high, (low + high) / 2, high - low)
    ends = [abs(end) for end in limits if np.isfinite(end)]
    return Axis.around(low, high, 0.0, max([1.0, *ends]))


def _with_landmarks(batches: Sequence[Batch], names: Sequence[str], frames: Frames) -> Frames:
    likelihood, found = log_likelihood(batches, names), []
    for name, frame in zip(names, frames, strict=True):
        sharp, hints = likelihood.landmarks(name, frame.axis.low, frame.axis.high)
        if len(hints) > _MOST_HINTS:
            hints = hints[np.linspace(0, len(hints) - 1, _MOST_HINTS).round().astype(int)]
        if any(map(_is_periodic, batches)):
            hints = np.append(hints, frame.axis.value(_DENSE))
        found.append(
            replace(frame, sharp=np.union1d(frame.sharp, sharp), hints=np.union1d(frame.hints, hints))
        )
    return found[0], found[1]


def _is_periodic(batch: Batch) -> bool:
    nodes = (node for argument in arguments(batch.likelihood) for node in argument.walk())
    return any(isinstance(node, Call) and node.operation in ("sin", "cos", "tan") for node in nodes)


def _explore(
    batches: Sequence[Batch], names: Sequence[str], limits: Limits, prior: Relief, recent: Relief | None
) -> Relief | None:
    """A draft follows a `recent` relief, and takes condensed rows on trust."""
    choices = [] if has_stand_in(batches, names, limits) else condensed(batches, names)
    rough = None
    for few in list(choices):
        relief = _explore_rows(few.batches, names, limits, prior, recent, few.offset)
        miss = 0.0 if recent or not relief else few.miss_on(relief)
        if relief and (miss <= GOOD_FIT or (miss <= POOR_FIT and _has_no_estimates(relief))):
            return relief
        rough = replace(relief, miss=miss) if relief and miss <= POOR_FIT else None
        # Later answers, and drafts above all, start from the finer one.
        del choices[:-1]
    if rough and not stand_in(batches, names, limits, replace(prior, frames=rough.frames), draft=False):
        return rough
    return _explore_rows(batches, names, limits, prior, recent, 0.0)


def _has_no_estimates(relief: Relief) -> bool:
    return relief.peak[0].value is None if relief.slicer_type is Profiler else not relief.proper


def _explore_rows(
    batches: Sequence[Batch],
    names: Sequence[str],
    limits: Limits,
    prior: Relief,
    recent: Relief | None,
    offset: float,
) -> Relief | None:
    frames = _with_landmarks(batches, names, prior.frames)
    patches = stand_in(batches, names, limits, replace(prior, frames=frames), draft=recent is not None)
    exact = sloped(likelihood_surface(batches, names), log_likelihood(batches, names), names)

    def times_prior(likelihood: Surface) -> Surface:
        def surface(x: Floats, y: Floats) -> Floats:
            # Where one factor is infinite and the other zero, or at a pole itself, there is no mass.
            heights = likelihood(x, y) + prior.surface(x, y) + offset
            return np.where(heights < np.inf, heights, -np.inf)

        return surface

    relief = replace(prior, surface=times_prior(patches or exact), frames=frames)
    if patches:
        x, y = (patches.framed(index, own, frames[index].sharp) for index, own in enumerate(prior.frames))
        keen = times_prior(partial(patches, keen=True)) if patches.is_creased else None
        relief = replace(relief, frames=(x, y), miss=0.0 if recent else patches.error, keen=keen)
    if recent and (followed := relief.following(recent, DRAFT_TOLERANCE)):
        return followed
    explored = relief.explored()
    if not explored or prior.slicer_type is Profiler:
        return explored
    if patches and _levels_off(times_prior(exact), prior.surface, explored.frames):
        return replace(explored, endless=True)
    return explored.checked()


def _levels_off(surface: Surface, log_prior: Surface, frames: Frames) -> bool:
    """Whether the mass is infinite toward an end of either unknown, with the other at its centre."""
    centre = np.array([[frame.axis.centre] for frame in frames])
    for index, frame in enumerate(frames):
        for end in np.clip(frame.axis.reach, -60, 60):
            points = centre.repeat(3, axis=1)
            points[index], log_slope = frame.axis.value_and_log_slope(end * np.array([0, 0.6, 0.8]))
            if np.diff(log_prior(*points) + log_slope)[1] > -1e-3:
                top, near, far = surface(*points) + log_slope
                if far > max(near - 1e-3, top - HOPELESS):
                    return True
    return False


@remembered
def _recent(key: bytes) -> deque[tuple[Relief, Priors]]:
    """The last posterior of a likelihood whose slices were cut."""
    return deque(maxlen=1)


def explore_posterior(
    batches: Sequence[Batch], names: Sequence[str], limits: Limits, priors: Priors, *, draft: bool
) -> Relief | None:
    """A draft reweights the last posterior of the same likelihood, or else starts from where that was."""
    recent, last = _recent(log_likelihood(batches, names).key), None
    if draft and recent:
        last, old = recent[0]
        if tilted := Tilted.of(last, Tilt(old, priors), DRAFT_TOLERANCE):
            return tilted
    relief = _explore(batches, names, limits, prior_relief(priors), last)
    if relief:
        recent.append((relief, priors))
    return relief


@remembered
def explore_likelihood(batch: Batch, names: Sequence[str], limits: Limits) -> Relief | None:
    if not log_likelihood((batch,), names).cost:
        return None
    frames = Frame(_plain_axis(limits[0])), Frame(_plain_axis(limits[1]))
    level = Relief(lambda x, y: np.zeros(()), frames, TOLERANCE, Profiler)
    return _explore((batch,), names, limits, level, None)
