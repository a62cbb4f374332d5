"""The pictures and the table of the Sensitivity view."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from mapgui.arrays import Floats, Numbers
from mapgui.compute.distribution import Curve, Interval
from mapgui.compute.framing import bulk, ceiling, frame, hull, trace
from mapgui.compute.report import Report
from mapgui.compute.sensitivity.approximation import normal_approximation
from mapgui.compute.sensitivity.rivals import Rival
from mapgui.compute.sensitivity.sweep import Point, Sweep
from mapgui.compute.solution import DoesNotApplyError
from mapgui.compute.wording import NAMES, Wording, percent
from mapgui.families import FAMILIES
from mapgui.model.numbers import show, show_from_log
from mapgui.ui.panels import Cell
from mapgui.ui.plot.marks import Area, Axis, Dash, Figure, Heights, Line, Mark, Rule, Stem
from mapgui.ui.views.base import ESTIMATE_LINES, ESTIMATE_LOOKS
from mapgui.ui.views.posterior.estimates import estimate_markers

_DASHES: tuple[Dash, ...] = ("solid", "dashed", "dotted")
_MOST_POINTS = 400
# The first rival must not take the likelihood's colour, nor the second the prior's.
_COLOURS = (0, 3, 4, 6, 7, 5, 1)


def _points(curve: Curve, shown: Interval) -> tuple[Floats, Floats]:
    if curve.has_density:
        return trace(curve, shown)
    at, probability = curve.atoms.at, curve.atoms.probability
    first, last = at.searchsorted(shown)
    seen = slice(first, last + 1, (last - first) // _MOST_POINTS + 1)
    return at[seen], probability[seen]


def rivals_figure(rivals: Sequence[Rival]) -> Figure:
    report = rivals[0].report
    posteriors = [
        (place, rival.name, curve)
        for place, rival in enumerate(rivals)
        if (curve := rival.report.quantity.posterior)
    ]
    spans = [span for _, _, curve in posteriors if (span := bulk(curve))] or [(0.0, 1.0)]

    def marks(shown: Interval) -> list[Mark]:
        drawn: list[Mark] = []
        tops = [0.0]
        for place, name, curve in reversed(posteriors):
            colour, dash, (x, y) = _COLOURS[place % len(_COLOURS)], _DASHES[place % 3], _points(curve, shown)
            label = f"Posterior from\n{name if place else 'the present prior'}"
            drawn.append(Line(x, y, colour, label, dash, 2 + (place == 0)))
            masses = (
                zip(curve.atoms.at.tolist(), curve.atoms.probability.tolist(), strict=True)
                if curve.has_density
                else ()
            )
            drawn += [Stem(at, mass, colour, dash=dash) for at, mass in masses]
            tops.append(ceiling(x, y))
        return [*drawn, Heights(0, 1.12 * max(tops) or 1)]

    name = report.quantity.name
    shown = frame(
        hull(*spans), (), hull(*(curve.support for _, _, curve in posteriors)) if posteriors else spans[0]
    )
    description = "; ".join(f"{rival.name}: MAP {rival.wording.estimates[0].text}" for rival in rivals)
    return Figure(
        Axis(report.document.title_of(name), shown),
        marks,
        description=description,
        subject=name,
    )


def rivals_table(rivals: Sequence[Rival]) -> tuple[list[str], list[list[str | Cell]]]:
    rows: list[list[str | Cell]] = []
    for place, rival in enumerate(rivals):
        wording, evidence = rival.wording, rival.report.solution.log_evidence
        best, _, *others = wording.estimates
        rows.append(
            [
                Cell(rival.name, _COLOURS[place % len(_COLOURS)], bold=True),
                *(each.text for each in (best, *others)),
                wording.region_text,
                "none" if evidence is None else show_from_log(evidence, 3),
            ]
        )
    return [
        "Prior",
        "MAP",
        "Mean",
        "Median",
        f"{percent(rivals[0].report.document.level)} interval",
        "Evidence",
    ], rows


def sweep_figure(sweep: Sweep, points: Sequence[Point], name: str, *, current: bool) -> Figure:
    def placed(values: Numbers) -> Floats:
        return np.log10(values) if sweep.logarithmic else np.asarray(values, dtype=float)

    def traced(seen: Sequence[Point], y: Floats, *, glides: bool = False) -> tuple[Floats, Floats]:
        """Among separate values an estimate jumps: a slope would pass through values that it cannot take."""
        x = placed(np.array([point.at for point in seen]))
        if glides or sweep.document.unknowns[0].kind == "continuous" or not seen:
            return x, y
        return np.r_[x[0], np.repeat((x[1:] + x[:-1]) / 2, 2), x[-1]], np.repeat(y, 2)

    def marks() -> Iterator[Mark]:
        if bounded := [point for point in points if math.isfinite(sum(point.interval))]:
            (x, low), (_, high) = (traced(bounded, end) for end in np.array([p.interval for p in bounded]).T)
            yield Area(x, high, "posterior", percent(sweep.document.level), low, 0.1 if current else 0.03)
        yield Rule(float(placed(sweep.now)), "prior", "Now")
        for key in reversed(NAMES):
            estimates = np.array([point.estimates.get(key) for point in points], dtype=float)
            x, y = traced(points, estimates, glides=key == "mean")
            colour, opacity = ESTIMATE_LOOKS[key][0], 1.0 if current else 0.2
            yield Line(x, y, colour, NAMES[key] * current, *ESTIMATE_LINES[key], opacity)

    first, last = placed(sweep.values[[0, -1]])
    maps = [value for point in points if (value := point.estimates.get("map")) is not None]
    return Figure(
        Axis(
            sweep.title, (first, last + (last - first) / 100), scale="log" if sweep.logarithmic else "linear"
        ),
        list(marks()),
        Axis(name),
        f"The MAP runs from {show(maps[0], 6)} to {show(maps[-1], 6)}" if maps and current else "",
        zoom="none",
    )


def approximation_figure(report: Report) -> tuple[Figure, str]:
    """With the sentence that goes under it."""
    posterior, name, level = report.posterior, report.quantity.name, report.document.level
    wording, normal = Wording(report.quantity, report.solution, report.document), FAMILIES["normal"]
    try:
        args = mean, sd = normal_approximation(posterior)
    except DoesNotApplyError as reason:
        args, sentence = None, str(reason)
    else:
        ends = normal.quantile(np.array([1 - level, 1 + level]) / 2, mean, sd), posterior.central(level)
        near, exact = (
            " to ".join(wording.number(end, wording.digits_from(3)) for end in pair) for pair in ends
        )
        sentence = (
            "The normal curve bends as the log posterior does at the MAP. "
            f"Its {percent(level)} interval is {near}; "
            f"the posterior's, with equal tails, is {exact}."
        )

    def marks(shown: Interval) -> list[Mark]:
        x, y = _points(posterior, shown)
        drawn: list[Mark] = [Line(x, y, "posterior", "Posterior", width=3), *estimate_markers(wording)[:1]]
        if not args:
            return [*drawn, Heights(0, 1.12 * ceiling(x, y) or 1)]
        x = np.union1d(x, np.linspace(*shown, _MOST_POINTS))
        label = f"Normal approximation\nmean {wording.number(args[0])}, sd {show(args[1], 3)}"
        return [Line(x, np.exp(normal.log_density(x, *args)), "accent", label, "dashed"), *drawn]

    main = bulk(posterior) or (0.0, 1.0)
    shown = frame(main, [(args[0] - 3 * args[1], args[0] + 3 * args[1])] if args else ())
    return Figure(
        Axis(report.document.title_of(name), shown), marks, description=sentence, subject=name
    ), sentence
