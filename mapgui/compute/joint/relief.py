"""A log density of two unknowns, explored: where its mass is, its highest point and its two marginals."""

from dataclasses import dataclass, replace

import numpy as np

from mapgui.arrays import Floats, Indices
from mapgui.compute.distribution import Interval, Maximum
from mapgui.compute.joint.climbing import RULED_OUT, Goal, climb
from mapgui.compute.joint.frame import NEGLIGIBLE, Frame
from mapgui.compute.joint.highest import NO_MAXIMUM, highest_point, is_rounding, lookouts, settled
from mapgui.compute.joint.marginal import MOST_MODES, Marginal
from mapgui.compute.joint.newton import smooth_summit
from mapgui.compute.joint.slicer import HOPELESS, NO_RIDGE, ROUGHLY, Profiler, Slicer, Surface
from mapgui.lazy import cached_property

Frames = tuple[Frame, Frame]
Limits = tuple[Interval, Interval]

TOLERANCE, DRAFT_TOLERANCE = 1e-5, 3e-3


@dataclass(frozen=True, eq=False)
class Relief:
    """Each marginal is integrated on its own, so that each checks the other.

    With a `Profiler` for a slicer, the marginals are profiles. Callers hold `np.errstate(all="ignore")`.
    """

    surface: Surface
    frames: Frames
    tolerance: float
    slicer_type: type[Slicer] = Slicer
    # How far the surface's heights may be from the true ones, if it is a stand-in.
    miss: float = 0.0
    guides: tuple[Floats, Floats] = (NO_RIDGE, NO_RIDGE)
    # The surface with all its kinks, if it has them rounded off.
    keen: Surface | None = None
    # Whether it is known to have infinite mass where a stand-in does not reach.
    endless: bool = False

    def located(self, recent: "Relief | None") -> "Relief | None":
        """As a draft that follows a `recent` relief, if it can; else explored in full."""
        if recent and (followed := self._following(recent)):
            return followed
        explored = self.explored()
        return explored._checked() if explored and self.slicer_type is Slicer else explored

    def explored(self) -> "Relief | None":
        """With each frame centred on its marginal's peak; None if the surface is nowhere finite."""
        x, y = self.frames
        for _ in range(3):
            scales = x.axis.scale, y.axis.scale
            found_x = _centred(replace(self, frames=(x, y), tolerance=1e-2).slicer(0), x)
            x = found_x or x
            found_y = _centred(replace(self, frames=(x, y), tolerance=1e-2).slicer(1), y)
            y = found_y or y
            if not (found_x or found_y):
                return None
            # An axis that was far too coarse may have hidden the peak's true width.
            if found_x and x.axis.scale > 1e-9 * scales[0] and y.axis.scale > 1e-9 * scales[1]:
                break
        return replace(self, frames=(x, y))

    def _checked(self) -> "Relief":
        """If the two orders disagree or one jumps, peaks were missed; the marginals show where to look."""
        enough = 30 * self.tolerance
        if not self.proper or (self.error < enough and not any(each.jumps for each in self.marginals)):
            return self
        x, y = (
            replace(each.frame, survey=np.union1d(each.survey, each.frame.hints)) for each in self.marginals
        )
        again = replace(self, frames=(x, y))
        return again if again.proper and again.error < max(self.error, enough) else self

    def _following(self, last: "Relief") -> "Relief | None":
        """With the frames centred where a like surface has its mass; None if that does not suit this one."""
        if not last.proper:
            return None
        x, y = (
            frame.centred_at(*marginal.heaps)
            for frame, marginal in zip(self.frames, last.marginals, strict=True)
        )
        x, y = replace(x, survey=last.frames[0].survey), replace(y, survey=last.frames[1].survey)
        moved = replace(self, frames=(x, y), tolerance=DRAFT_TOLERANCE, guides=last.ridges)
        return moved if moved.proper and moved.error < 10 * DRAFT_TOLERANCE else None

    def slicer(self, outer: int) -> Slicer:
        surface = self.surface
        oriented: Surface = (lambda y, x: surface(x, y)) if outer else surface
        own, other = self.frames[outer], self.frames[1 - outer]
        return self.slicer_type(oriented, own.axis, other, self.tolerance, self.guides[outer])

    def guided_slicer(self) -> Slicer:
        """Along the first unknown, knowing what its marginal has found. Profiles are seldom needed at all."""
        return (self if self.slicer_type is Profiler else replace(self, guides=self.ridges)).slicer(0)

    @property
    def ridges(self) -> tuple[Floats, Floats]:
        return self.marginals[0].slicer.ridge, self.marginals[1].slicer.ridge

    @cached_property
    def marginals(self) -> tuple[Marginal, Marginal]:
        return Marginal(self.slicer(0), self.frames[0]), Marginal(self.slicer(1), self.frames[1])

    @cached_property
    def peak(self) -> tuple[Maximum, Maximum]:
        if summit := self._plain_summit():
            return summit
        slicer = self.guided_slicer()
        if self.keen and not slicer.rough:
            slicer.surface = self.keen
        first, second = highest_point(slicer, self.frames[0], self.miss)
        if is_rounding(self.surface, first, second):
            return NO_MAXIMUM, NO_MAXIMUM
        return settled(first, self.slicer(1), second), settled(second, self.slicer(0), first)

    def _plain_summit(self) -> tuple[Maximum, Maximum] | None:
        x, y = self.frames
        slicer = self.guided_slicer()
        if len(x.modes) != 1 or len(y.modes) != 1 or (self.keen and not slicer.rough):
            return None
        if slicer.rough:
            return smooth_summit(slicer)
        # The slices of a marginal seek mass, and would pass over a pole or a spike between two kinks.
        slicer.summits(x.axis.value(lookouts(x)), Goal(0.1, 1.0), per_position=False)
        return None if x.breaks.size or y.breaks.size else smooth_summit(slicer)

    @property
    def proper(self) -> bool:
        return not self.endless and all(each.proper for each in self.marginals)

    @property
    def log_total(self) -> float:
        return min(self.marginals, key=lambda each: each.error).log_total

    @property
    def error(self) -> float:
        """An estimate of the share of the mass that may be misplaced."""
        first, second = self.marginals
        return max(first.error, second.error, abs(first.log_total - second.log_total), self.miss / 4)


def _centred(slicer: Slicer, frame: Frame) -> Frame | None:
    axis = frame.axis

    def log_density(positions: Floats) -> Floats:
        """NaN where rounding has taken over."""
        cuts = slicer.cut(axis.value(positions))
        lost = np.isfinite(cuts.blur) & (cuts.blur > 1e-3) & (np.abs(cuts.log_mass) < 1e11)
        return np.where(lost, np.nan, cuts.log_mass)

    scanned = log_density(frame.scan)
    # A profile has no mass to go by, which serves only to keep the centre off a boundary.
    by_mass = not (
        isinstance(slicer, Profiler) and np.fmax.reduce(scanned) > np.fmax(scanned[0], scanned[-1]) + 1e-3
    )

    def lift(positions: Floats) -> Floats:
        """The slight lean settles a level stretch on its point nearest the centre."""
        return by_mass * axis.value_and_log_slope(positions)[1] - 1e-4 * np.abs(positions)

    def function(_row: Indices, positions: Floats) -> Floats:
        return np.fmax(log_density(positions.ravel()).reshape(positions.shape), -np.inf) + lift(positions)

    heights = scanned + lift(frame.scan)
    # What is still rising at an end of the scan, or beside a NaN, has no peak to centre on.
    summits = climb(
        function, frame.scan[None, :], heights[None, :], Goal(ROUGHLY, HOPELESS), MOST_MODES, ends=False
    )
    summits = summits[summits.height > max(RULED_OUT, np.fmax.reduce(heights) - HOPELESS)]
    if not summits.row.size:
        return None if (scanned <= RULED_OUT).all() else frame
    summits = summits[summits.height >= summits.height[0] - NEGLIGIBLE]
    # Stretching the axis raises bumps of its own; a true mode has a valley between it and the first.
    between = (frame.scan - summits.at[:, None]) * (frame.scan - summits.at[0]) < 0
    slopes = (
        np.where(between, scanned, np.inf).min(axis=1) > summits.height - lift(summits.at)
    ) & between.any(axis=1)
    modes, log_slope = axis.value_and_log_slope(summits.at[~slopes])
    return frame.centred_at(modes, summits.width[~slopes] * np.exp(log_slope))
