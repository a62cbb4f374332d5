"""Two groups compared: their difference and their ratio."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mapgui.compute.distribution import Interval
from mapgui.compute.framing import frame
from mapgui.compute.groups.contrast import Contrast, chosen_pair
from mapgui.compute.groups.ranking import rank
from mapgui.compute.groups.wording import chance_text, contrast_texts, spoken
from mapgui.compute.report import Report
from mapgui.compute.solution import DoesNotApplyError
from mapgui.compute.wording import chance, percent
from mapgui.ui.panels import Card
from mapgui.ui.plot.marks import Area, Axis, Colour, Figure, Heights, Line, Mark, Marker, Rule, Stem
from mapgui.ui.views.ask.page import Contents
from mapgui.ui.views.base import ESTIMATE_LOOKS
from mapgui.ui.views.posterior.atom_marks import Sight

_HEADROOM = 1.14


def pair_contents(report: Report, *, draft: bool) -> Contents:
    name, level, labels = report.quantity.name, report.document.level, chosen_pair(report)
    # During a drag, the other groups are not even solved.
    two = replace(report, groups={label: report.groups[label] for label in labels})
    pair, (first, second) = list(two.posteriors(name).values()), map(spoken, labels)
    ranking = rank(pair, draft=draft)
    higher = chance_text(float(ranking.highest[0]))
    ties = " A tie counts half." * all(each.heaviest > 0 for each in pair)
    sentence = f"The probability that {name} is higher in {first} than in {second} is {higher}.{ties}"
    figures, cards = [], [Card(f"P({first} is higher)", higher, f"than {second}", width=0.8)]
    for title, sign in (("Difference", "−"), ("Ratio", "÷")):
        try:
            contrast = Contrast(pair[0], pair[1], is_ratio=title == "Ratio", draft=draft)
        except DoesNotApplyError as reason:
            sentence += f" {reason}"
            continue
        summary = contrast.summary(level)
        median, note, caution = contrast_texts(summary, title, level)
        sentence = f"{caution} {sentence}"
        marker = Marker(summary.median, "Median", median, *ESTIMATE_LOOKS["median"])
        heading = f"{title} in {name}: {first} {sign} {second}"
        figures.append(_figure(contrast, heading, marker, (summary.low, summary.high), level))
        cards.append(Card(f"{title}, median", median, note, width=1.4))
    return Contents(figures, f"{sentence} {ranking.caution}".strip(), cards)


def _figure(contrast: Contrast, title: str, median: Marker, interval: Interval, level: float) -> Figure:
    def marks(shown: Interval) -> list[Mark]:
        equal = Rule(contrast.neutral, "muted", "Equal")
        return [equal, *_curve(contrast, shown, interval, percent(level)), median]

    def readout(x: float, _: float) -> list[tuple[str, Colour]]:
        return [
            (
                f"Chance of this or less {chance(round(float(contrast.rough_cdf(np.array([x]))[0]), 3))}",
                "posterior",
            )
        ]

    return Figure(
        Axis(title, frame(contrast.bulk, [(contrast.neutral, contrast.neutral)])),
        marks,
        description=f"{title}. Median {median.value}",
        readout=readout,
        subject=title,
    )


def _curve(contrast: Contrast, shown: Interval, interval: Interval, label: str) -> Iterator[Mark]:
    if contrast.exact:
        sight = Sight.of(contrast.exact.atoms, shown)
        yield from sight.filled("", sight.within((interval,)), label)
        yield Heights(0.0, _HEADROOM * sight.top(shown) or 1.0)
        return
    x, y = contrast.trace(shown)
    if len(x):
        under = np.unique(x.clip(*interval))
        yield Area(under, np.interp(under, x, y), "posterior", label)
        yield Line(x, y, "posterior", width=3.0)
    for at, mass in sorted(contrast.point_masses, key=lambda each: -each[1])[:6]:
        yield Stem(at, mass, "posterior", f"Mass {chance(mass)}")
    yield Heights(0.0, _HEADROOM * float(y[(x >= shown[0]) & (x <= shown[1])].max(initial=0.0)) or 1.0)
