"""Where the unknown has very many values: the chance of missing it by more than a tolerance."""

from collections.abc import Iterator

import numpy as np

from mapgui.compute.discrete import AtomCurve
from mapgui.compute.distribution import Distribution, Interval
from mapgui.compute.errors import chance_of_missing
from mapgui.compute.framing import bulk, ceiling, frame, trace
from mapgui.compute.report import Report
from mapgui.compute.wording import Wording, chance
from mapgui.model.document import Document
from mapgui.model.numbers import rounded, show
from mapgui.ui.controller import Controller
from mapgui.ui.panels import Card
from mapgui.ui.plot.marks import Area, Axis, Figure, Handle, Heights, Line, Mark, Rule, Span
from mapgui.ui.views.base import ESTIMATE_LINES, ESTIMATE_LOOKS
from mapgui.ui.views.posterior.atom_marks import Sight
from mapgui.ui.views.posterior.estimates import estimate_markers

_SHARES = np.linspace(0, 1, 120)
# More steps than this would only look ragged.
_MOST_STEPS = 15


def tolerance_setting(quantity: str) -> str:
    return f"errors.tolerance.{quantity}"


def _tolerance(document: Document, name: str, posterior: Distribution) -> float:
    """Until the user sets one, about half the width of the posterior's middle two thirds."""
    low, high = posterior.central(2 / 3)
    usual = rounded((high - low) / 2, (high - low) / 2, 1)
    return abs(document.view.setting(tolerance_setting(name), float(usual)))


class Missing:
    def __init__(self, report: Report, controller: Controller) -> None:
        self._controller, self._posterior, self.name = controller, report.posterior, report.quantity.name
        unknown = report.document.unknowns[0]
        self._is_whole = (unknown.kind, unknown.name) == ("integer", self.name)
        self._title = report.document.title_of(self.name)
        self._wording = Wording(report.quantity, report.solution, report.document)
        self._guesses = [(each, each.value) for each in self._wording.estimates if each.value is not None]
        self.tolerance = _tolerance(report.document, self.name, self._posterior)
        # The MAP, or the median where there is none.
        self._centre = next(value for each, value in self._guesses if each.key in ("map", "median"))
        self._bulk = bulk(self._posterior) or (self._centre, self._centre)
        self._frame = frame(self._bulk, [(self._centre - self.tolerance, self._centre + self.tolerance)])

    def cards(self) -> Iterator[Card]:
        for each, value in self._guesses:
            missing = chance(float(chance_of_missing(self._posterior, value, self.tolerance)))
            note = f"by more than {show(self.tolerance)}"
            yield Card(f"{each.name} misses", missing, note, *ESTIMATE_LOOKS[each.key])

    def _handle(self, at: float, origin: float) -> Handle:
        def move(x: float, _: float) -> None:
            distance = rounded(abs(x - origin), self._frame[1] - self._frame[0])
            document = self._controller.document.with_setting(tolerance_setting(self.name), distance)
            self._controller.edit(document, "Change the tolerance")

        return Handle(at, None, "accent", "Drag to change the tolerance", move)

    @property
    def posterior_figure(self) -> Figure:
        low, high = self._centre - self.tolerance, self._centre + self.tolerance
        marker = next(each for each in estimate_markers(self._wording) if each.x == self._centre)
        fixed: list[Mark] = [Span(low, high, "accent", "Near enough"), marker]
        fixed += [self._handle(end, self._centre) for end in (low, high)]
        return Figure(
            Axis(self._title, self._frame),
            lambda shown: [*fixed, *self._posterior_marks(shown, low, high)],
            description=f"The posterior, and a tolerance of {show(self.tolerance)}",
            subject=self.name,
        )

    def _posterior_marks(self, shown: Interval, low: float, high: float) -> Iterator[Mark]:
        if isinstance(self._posterior, AtomCurve):
            sight = Sight.of(self._posterior.atoms_to_draw(shown), shown)
            yield from sight.filled("Posterior", ~sight.within(((low, high),)), "", "error")
            return
        x, y = trace(self._posterior, shown)
        for first, last in ((-np.inf, low), (high, np.inf)) if len(x) else ():
            under = np.unique(np.clip(x, first, last))
            yield Area(under, np.interp(under, x, np.minimum(y, 1e300)), "error", "Miss", opacity=0.22)
        yield Line(x, y, "posterior", "Posterior", width=3)
        yield Heights(0, 1.2 * ceiling(x, y) or 1.0)

    @property
    def chance_figure(self) -> Figure:
        def marks(shown: Interval) -> Iterator[Mark]:
            tolerances = np.maximum(shown[0] + (shown[1] - shown[0]) * _SHARES, 0)
            if self._is_whole and shown[1] - shown[0] > _MOST_STEPS:
                tolerances = np.unique(np.round(tolerances))
            # Estimates that coincide share a line.
            for value in reversed(dict.fromkeys(value for _, value in self._guesses)):
                same = [each for each, at in self._guesses if at == value]
                missing, key = chance_of_missing(self._posterior, value, tolerances), same[0].key
                label = " = ".join(each.name for each in same)
                yield Line(tolerances, missing, ESTIMATE_LOOKS[key][0], label, *ESTIMATE_LINES[key])
            yield from (Rule(self.tolerance, "accent"), self._handle(self.tolerance, 0))

        reach = max((self._bulk[1] - self._bulk[0]) / 2, 1.15 * self.tolerance) or 1.0
        return Figure(
            Axis("Tolerance", (-0.02 * reach, reach)),
            lambda shown: list(marks(shown)),
            Axis("Chance of missing by more", (0, 1.05)),
            "The chance of missing, against the tolerance",
            subject=self.name,
        )
