"""The overall error against the sample size."""

from collections.abc import Iterator, Mapping

import numpy as np

from mapgui.compute.errors import Performance, RuleName
from mapgui.compute.wording import chance
from mapgui.ui.controller import Controller
from mapgui.ui.gradual import Gradual
from mapgui.ui.plot.marks import Area, Axis, Colour, Dash, Figure, Heights, Line, Mark, Points, Rule
from mapgui.ui.plot.widget import Plot
from mapgui.ui.views.errors.comparison import LOOKS, TITLES, Comparison, observations

Sweep = Mapping[int, Mapping[RuleName, Performance]]

_FEWEST_SIZES = 5
_DASHES: dict[RuleName, Dash] = {"map": "solid", "ml": "dotted", "min_cost": "dashed"}
_FAINT = 0.18


class SizePlot(Plot):
    """The present size's errors show at once. Until the rest are worked out, the last curves stay, faint."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "Overall error against sample size")
        self.work = Gradual[Sweep](self)
        self.work.changed.connect(self._show)
        self._last: Sweep = {}
        self._now: Sweep = {}

    def show_sizes(self, comparison: Comparison) -> None:
        experiment = comparison.experiment
        self._now = {experiment.design.size: experiment.performances()}
        results = (each.against_size() for each in [experiment])
        self.work.ask(experiment, results, dragging=self._controller.dragging)
        self._show()

    def _show(self) -> None:
        self._last = self.work.result or self._last
        (present,) = self._now
        note = self.work.reason or "working…" * (self.work.result is None)
        self.show_figure(_figure(self.work.result or self._now, present, self._last if note else {}, note))


def _until_negligible(sweep: Sweep, present: int) -> Sweep:
    """A long stretch along the axis would squeeze the part worth seeing."""
    worst = {size: max(each.overall for each in rules.values()) for size, rules in sweep.items()}
    seen = [size for size, error in worst.items() if error > max(worst.values()) / 200]
    last = max(present, _FEWEST_SIZES, *seen)
    return {size: rules for size, rules in sweep.items() if size <= 1.2 * last}


def _curves(sweep: Sweep, *, faint: bool = False) -> Iterator[Mark]:
    sizes = np.array(list(sweep), dtype=float)
    for name in reversed(list(next(iter(sweep.values()), ()))):
        errors = np.array([each[name].overall for each in sweep.values()])
        spread = 2 * np.array([each[name].standard_error or 0.0 for each in sweep.values()])
        (colour, symbol), title = LOOKS[name], TITLES[name] * (not faint)
        yield Line(sizes, errors, colour, title, _DASHES[name], opacity=_FAINT if faint else 1.0)
        if not faint:
            yield Points(
                sizes, errors, colour, title * (len(sizes) == 1), symbol, 7 if sizes[1:].any() else 11
            )
        if spread.any() and not faint:
            yield Area(sizes, errors + spread, colour, base=np.maximum(errors - spread, 0))


def _figure(sweep: Sweep, present: int, last: Sweep, note: str) -> Figure:
    sweep, last = _until_negligible(sweep, present), last and _until_negligible(last, present)
    sizes = np.array(list(sweep), dtype=float)
    top = max(each.overall for rules in (*sweep.values(), *last.values()) for each in rules.values())
    marks = [Rule(present, "muted", f"Now: {present:,}"), *_curves(last, faint=True), *_curves(sweep)]
    simulated = any(each["map"].standard_error for each in sweep.values())

    def readout(x: float, _: float) -> list[tuple[str, Colour]]:
        size = int(sizes[abs(sizes - x).argmin()])
        lines = [
            (f"{TITLES[name]} {chance(each.overall)}", LOOKS[name][0]) for name, each in sweep[size].items()
        ]
        return [(observations(size), "text"), *lines]

    return Figure(
        Axis(
            "Number of observations" + f" ({note})" * bool(note),
            (0, 1.03 * max([*sweep, *last])),
            scale="whole",
        ),
        [*marks, Heights(0, 1.15 * top or 1.0)],
        Axis("Overall error" + ", simulated (± 2 standard errors)" * simulated),
        "; ".join(f"{size}: {chance(each['map'].overall)}" for size, each in sweep.items()),
        readout,
    )
