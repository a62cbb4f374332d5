"""What is known of one unknown before integrating over it: its axis, its kinks, and where its mass may be."""

from dataclasses import dataclass, field, replace

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.joint.axis import Axis
from mapgui.lazy import cached_property

# An axis is nearly linear within this many widths of the peak at its centre.
WIDTHS_PER_SCALE = 2.5
# A peak this far below the highest, in logs, holds no mass that matters.
NEGLIGIBLE = 40.0
_MOST_BREAKS = 40
_SCAN = np.array([0.5, 1, 1.6, 2.4, 3.5, 5, 7, 10, 14, 20, 30, 45, 64])


def _none() -> Floats:
    return np.empty(0)


@dataclass(frozen=True)
class Frame:
    """`sharp` holds cliffs, kinks and poles, and `hints` places worth a look until the `modes` are found."""

    axis: Axis
    sharp: Floats = field(default_factory=_none)
    hints: Floats = field(default_factory=_none)
    modes: Floats = field(default_factory=_none)
    widths: Floats = field(default_factory=_none)
    # Further values from which to climb in every slice, where the usual few have proved too few.
    survey: Floats = field(default_factory=_none)

    @cached_property
    def breaks(self) -> Floats:
        """The position of each sharp value, and one just to either side, where the heights may differ."""
        axis = self.axis
        sharp = self.sharp[(self.sharp > axis.low) & (self.sharp < axis.high)]
        at = axis.position(sharp)
        if len(at) > _MOST_BREAKS:
            # The outermost may be cliffs. Of the rest, the nearest matter, unless they are too dense to.
            nearest = 1 + np.argpartition(np.abs(at[1:-1]), _MOST_BREAKS - 2)[: _MOST_BREAKS - 2]
            kept = np.append([0, -1], nearest[: len(nearest) * (np.ptp(at[nearest]) > 0.5)])
            sharp, at = sharp[kept], at[kept]
        nudge = 1e-13 * (1 + np.abs(at)) + 4e-15 * np.abs(sharp) * np.exp(-axis.value_and_log_slope(at)[1])
        return np.concatenate([at - nudge, at, at + nudge])

    @cached_property
    def scan(self) -> Floats:
        """Ascending positions from which every mode can be climbed."""
        ends = np.clip(self.axis.reach, -_SCAN[-1], _SCAN[-1])
        known = [
            self.axis.ladder(_SCAN, ends=False),
            ends,
            ends + np.array([1, -1]),
            self.axis.position(self.hints),
            self.breaks,
        ]
        return np.unique(np.clip(np.concatenate(known), *ends))

    @cached_property
    def lookouts(self) -> Floats:
        """Positions that every slice must have among its edges: the modes, and the valleys between them."""
        modes = np.sort(self.axis.position(self.modes))
        return np.concatenate([modes, (modes[1:] + modes[:-1]) / 2]) if len(modes) > 1 else _none()

    @cached_property
    def starts(self) -> Floats:
        """Further positions from which to climb in every slice."""
        return self.axis.position(self.survey) if self.modes.size else self.scan

    def around_lesser_modes(self, steps: Floats) -> Floats:
        """Positions at so many widths from each mode but the one at the centre."""
        return self.axis.position((self.modes[1:, None] + self.widths[1:, None] * steps).ravel())

    def centred_at(self, modes: Floats, widths: Floats) -> "Frame":
        """On the first of the modes."""
        apart = np.abs(modes - modes[0]) > 2 * np.minimum(widths, widths[0])
        apart[0] = True
        axis = Axis.around(self.axis.low, self.axis.high, modes[0], WIDTHS_PER_SCALE * widths[0])
        return replace(self, axis=axis, modes=modes[apart], widths=widths[apart])
