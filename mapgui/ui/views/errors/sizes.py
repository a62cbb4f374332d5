"""The overall error against the sample size."""

from collections.abc import Iterator, Mapping

import numpy as np

from mapgui.compute.errors import Performance, RuleName
from mapgui.compute.wording import chance
from mapgui.ui.plot.marks import Area, Axis, Colour, Dash, Figure, Heights, Line, Mark, Points, Rule
from mapgui.ui.views.errors.comparison import LOOKS, TITLES, observations

Sweep = Mapping[int, Mapping[RuleName, Performance]]

_FEWEST_SIZES = 5
_DASHES: dict[RuleName, Dash] = {"map": "solid", "ml": "dotted", "min_cost": "dashed"}


def _until_negligible(sweep: Sweep, present: int) -> Sweep:
    """A long stretch along the axis would squeeze the part worth seeing."""
    worst = {size: max(each.overall for each in rules.values()) for size, rules in sweep.items()}
    seen = [size for size, error in worst.items() if error > max(worst.values()) / 200]
    last = max(present, _FEWEST_SIZES, *seen)
    return {size: rules for size, rules in sweep.items() if size <= 1.2 * last}


def _is_simulated(sweep: Sweep) -> bool:
    return any(each["map"].standard_error for each in sweep.values())


def size_figure(sweep: Sweep, present: int) -> Figure:
    sweep = _until_negligible(sweep, present)
    sizes = np.array(list(sweep), dtype=float)

    def marks() -> Iterator[Mark]:
        yield Rule(present, "muted", f"Now {present:,}")
        for name in reversed(list(sweep[present])):
            errors = np.array([each[name].overall for each in sweep.values()])
            spread = 2 * np.array([each[name].standard_error or 0.0 for each in sweep.values()])
            colour, symbol = LOOKS[name]
            if spread.any():
                yield Area(sizes, errors + spread, colour, base=np.maximum(errors - spread, 0))
            yield Line(sizes, errors, colour, TITLES[name], _DASHES[name])
            yield Points(sizes, errors, colour, symbol=symbol, size=7)
        yield Heights(
            0, 1.15 * max(each.overall for rules in sweep.values() for each in rules.values()) or 1.0
        )

    def readout(x: float, _: float) -> list[tuple[str, Colour]]:
        size = int(sizes[abs(sizes - x).argmin()])
        lines = [
            (f"{TITLES[name]} {chance(each.overall)}", LOOKS[name][0]) for name, each in sweep[size].items()
        ]
        return [(observations(size), "text"), *lines]

    return Figure(
        Axis("Number of observations", (0, 1.03 * sizes[-1]), scale="whole"),
        list(marks()),
        Axis("Overall error" + ", simulated (± 2 standard errors)" * _is_simulated(sweep)),
        "; ".join(f"{size}: {chance(each['map'].overall)}" for size, each in sweep.items()),
        readout,
    )
