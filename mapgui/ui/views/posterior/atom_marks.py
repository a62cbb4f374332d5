"""Probabilities of separate values as marks: bars while they can be told apart, and then their outline."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from mapgui.arrays import Flags, Floats
from mapgui.compute.distribution import Atoms, Interval
from mapgui.model.document import Role
from mapgui.ui.plot.marks import Area, Bars, Colour, Line, Mark
from mapgui.ui.views.base import CURVE_DASHES

MOST_SIDE_BY_SIDE = 32
# A bar's width and its distance from the middle of its value's slot, as shares of the slot.
BAR_WIDTH = 0.25
SHIFTS: Mapping[Role, float] = {"prior": -0.28, "likelihood": 0.0, "posterior": 0.28}

_MOST_BARS = 150
_COLUMNS = np.linspace(0, 1, 500)


def _near(at: Floats, shown: Interval) -> slice:
    first, stop = at.searchsorted(shown)
    return slice(max(first - 1, 0), stop + 1)


def slot_width(at: Floats, shown: Interval) -> float:
    """The room that each value has, which is at least a column of the plot."""
    x, width = at[_near(at, shown)], shown[1] - shown[0]
    gap = 0 if len(x) > len(_COLUMNS) else np.diff(x).min() if len(x) > 1 else min(width / 3, 1.0)
    return max(float(gap), width / len(_COLUMNS))


@dataclass(frozen=True)
class Sight:
    """The atoms in a stretch. Where they are too many, each column of the plot keeps only its highest."""

    x: Floats
    y: Floats
    slot: float

    @classmethod
    def of(cls, atoms: Atoms, shown: Interval) -> "Sight":
        near = _near(atoms.at, shown)
        x, y = atoms.at[near], atoms.probability[near]
        if len(x) > len(_COLUMNS):
            starts = np.unique(np.append(0, x[:-1].searchsorted(shown[0] + (shown[1] - shown[0]) * _COLUMNS)))
            x, y = x[starts], np.maximum.reduceat(y, starts)
        return cls(x, y, slot_width(atoms.at, shown))

    @property
    def side_by_side(self) -> bool:
        return len(self.x) <= MOST_SIDE_BY_SIDE + 2

    def top(self, shown: Interval) -> float:
        return float(
            self.y[(self.x >= shown[0] - self.slot) & (self.x <= shown[1] + self.slot)].max(initial=0)
        )

    def within(self, region: tuple[Interval, ...]) -> Flags:
        lows, highs = np.array(region).reshape(-1, 2).T
        return np.asarray(lows.searchsorted(self.x, "right") > highs.searchsorted(self.x))

    def beside_others(self, role: Role, label: str) -> Iterator[Mark]:
        """The prior or the likelihood, or the posterior among few values."""
        dash = CURVE_DASHES[role]
        if self.side_by_side:
            yield Bars(self.x + SHIFTS[role] * self.slot, self.y, BAR_WIDTH * self.slot, role, label, dash)
        else:
            yield self._outline(role, label, 2.0)

    def filled(
        self, label: str, stressed: Flags, stress_label: str, colour: Colour = "posterior"
    ) -> Iterator[Mark]:
        """The posterior, with some of its values picked out."""
        both = f"{label}\n{stress_label * bool(stressed.any())}".strip()
        if len(self.x) <= _MOST_BARS:
            width = 0.8 * self.slot
            if stressed[self.y.argmax()]:
                label, stress_label = "", both
            yield Bars(self.x[~stressed], self.y[~stressed], width, "posterior", label, opacity=0.3)
            yield Bars(self.x[stressed], self.y[stressed], width, colour, stress_label, opacity=0.75)
            return
        if stressed.any():
            first, last = np.flatnonzero(stressed)[[0, -1]]
            some = slice(first, last + 1)
            yield Area(self.x[some], (self.y * stressed)[some], colour, opacity=0.2)
        yield self._outline("posterior", both, 3.0)

    def _outline(self, role: Role, label: str, width: float) -> Line:
        return Line(self.x, self.y, role, label, CURVE_DASHES[role], width)
