"""The relief of many rows, by way of condensed rows or of patches wherever those are good enough."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from mapgui.compute.joint.condensing import condensed
from mapgui.compute.joint.exact import exact_relief, times_prior
from mapgui.compute.joint.relief import Frames, Limits, Relief
from mapgui.compute.joint.slicer import HOPELESS, Profiler, Surface
from mapgui.compute.joint.stand_in import GOOD_FIT, POOR_FIT, has_stand_in, stand_in
from mapgui.model.document import Batch


def explore_many(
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
    exact = exact_relief(batches, names, prior, offset)
    patches = stand_in(batches, names, limits, replace(prior, frames=exact.frames), draft=recent is not None)
    if not patches:
        return exact.located(recent)
    x, y = (patches.framed(index, own, exact.frames[index].sharp) for index, own in enumerate(prior.frames))
    relief = replace(
        prior,
        surface=times_prior(patches, prior, offset),
        frames=(x, y),
        miss=0.0 if recent else patches.error,
        keen=times_prior(partial(patches, keen=True), prior, offset) if patches.is_creased else None,
    ).located(recent)
    if not relief or prior.slicer_type is Profiler or (recent and recent.proper):
        return relief
    return (
        replace(relief, endless=True) if _levels_off(exact.surface, prior.surface, relief.frames) else relief
    )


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
