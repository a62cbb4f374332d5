"""A posterior under slightly different priors, from the last one's slices. No row is visited."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.continuous import ContinuousPrior
from mapgui.compute.joint.frame import Frame
from mapgui.compute.joint.marginal import Marginal
from mapgui.compute.joint.panels import FLOOR, NODE_WEIGHTS, NODES, log_totals
from mapgui.compute.joint.relief import Relief
from mapgui.compute.joint.slicer import Slicer
from mapgui.compute.joint.sounding import Cloud
from mapgui.lazy import cached_property

Priors = tuple[ContinuousPrior, ContinuousPrior]

# The mean square of the ratio of new to old density. A shift by two standard deviations gives 55.
_MOST_STRAIN = 50.0
# In scales of an axis.
_FAR = 4


class Tilt(NamedTuple):
    """What a change of priors adds to the log density."""

    old: Priors
    new: Priors

    def __call__(self, x: Floats, y: Floats) -> Floats:
        return self.along(0, x) + self.along(1, y)

    def along(self, index: int, values: Floats) -> Floats:
        if self.new[index] is self.old[index]:
            return np.zeros(np.shape(values))
        change = self.new[index].log_density(values) - self.old[index].log_density(values)
        return np.where(change < np.inf, change, 0.0)


class _TiltedMarginal(Marginal):
    def __init__(self, old: Marginal, slicer: Slicer, tilt: Tilt, index: int) -> None:
        self.slicer, self.frame, self.axis, self.sounding = slicer, old.frame, old.axis, old.sounding
        at, row, inner, log_shares = old.cloud
        log_shares = log_shares + tilt.along(1 - index, inner)
        gains = np.fmax(log_totals(row, log_shares, len(at)), FLOOR)
        self.cloud = Cloud(at, row, inner, log_shares - gains[row])
        values = self.axis.value(np.append(self.sounding.edges, old.panels.positions(NODES)))
        rise = np.interp(values, at, gains) + tilt.along(index, values)
        at_edges, at_nodes = np.split(rise, [len(self.sounding.edges)])
        self.tails = self._tails(self.sounding.heights + at_edges)
        self.panels = old.panels.raised(at_nodes.reshape(old.panels.heights.shape))
        squares = 2 * (self.panels.heights - self.log_total) - (old.panels.heights - old.log_total)
        self.strain = float(np.exp(squares) @ NODE_WEIGHTS @ (self.panels.high - self.panels.low))


@dataclass(frozen=True, eq=False, kw_only=True)
class Tilted(Relief):
    origin: Relief
    tilt: Tilt

    @classmethod
    def of(cls, origin: Relief, tilt: Tilt, tolerance: float) -> Self | None:
        """None if the mass has moved too far for the slices that there are."""
        if not (origin.proper and all(map(_keeps_edges, origin.frames, tilt.old, tilt.new))):
            return None
        found = cls(
            lambda x, y: origin.surface(x, y) + tilt(x, y),
            origin.frames,
            tolerance,
            miss=origin.miss,
            guides=origin.ridges,
            origin=origin,
            tilt=tilt,
        )
        suits = found.proper and all(each.strain < _MOST_STRAIN for each in found.marginals)
        return found if suits and found.error < tolerance + 2 * origin.error else None

    @cached_property
    def marginals(self) -> tuple[_TiltedMarginal, _TiltedMarginal]:
        first, second = (
            _TiltedMarginal(old, self.slicer(index), self.tilt, index)
            for index, old in enumerate(self.origin.marginals)
        )
        return first, second


def _keeps_edges(frame: Frame, old: ContinuousPrior, new: ContinuousPrior) -> bool:
    """Whether the prior's ends, cliffs and kinks have stayed put, but for those far from the mass."""
    assert old.outline and new.outline
    before, after = ({*each.support, *each.sharp} for each in (old.outline, new.outline))
    return all(abs(edge - frame.axis.centre) > _FAR * frame.axis.scale for edge in before ^ after)
