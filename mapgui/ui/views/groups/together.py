"""All the groups at once: their curves while there are few, and their intervals once there are many."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mapgui.compute.discrete import AtomCurve
from mapgui.compute.distribution import Distribution, Interval
from mapgui.compute.framing import bulk, ceiling, frame, hull, trace
from mapgui.compute.groups.ranking import Ranking, rank
from mapgui.compute.groups.wording import (
    chance_text,
    described,
    shortfall_text,
    spoken,
    summary_texts,
    verdict,
)
from mapgui.compute.report import Report
from mapgui.compute.wording import Wording, chance, percent
from mapgui.lazy import cached_property
from mapgui.ui.panels import Cell
from mapgui.ui.plot.marks import Area, Axis, Bars, Colour, Dash, Figure, Heights, Line, Mark, Points, Stem
from mapgui.ui.views.ask.page import Contents, Row
from mapgui.ui.views.posterior.atom_marks import Sight

# The table has room for this many groups at once, and these are the ones that get a colour and a label.
AT_ONCE = 6

_DASHES: tuple[Dash, ...] = ("solid", "dashed", "dotted")
_HEADROOM = 1.14
_MOST_STEMS = 3
_MOST_FILLED = 3


@dataclass(frozen=True)
class Standings:
    """`first` is the place, from the top, of the first group in the table."""

    report: Report
    first: int = 0
    draft: bool = False

    @cached_property
    def name(self) -> str:
        return self.report.quantity.name

    @cached_property
    def posteriors(self) -> list[Distribution]:
        return list(self.report.posteriors(self.name).values())

    @cached_property
    def ranking(self) -> Ranking:
        if self.draft and self.report.quantity.is_numeric:
            return rank(self.posteriors, draft=True)
        return self.report.ranking(self.name)

    @cached_property
    def labels(self) -> list[str]:
        return list(self.report.groups)

    @cached_property
    def order(self) -> list[int]:
        """Likeliest to be highest first; among those with no real chance, the least shortfall."""
        return list(np.lexsort((self.ranking.shortfall, -self.ranking.highest.round(7))).tolist())

    @cached_property
    def colours(self) -> dict[int, int]:
        """Of the groups in the table, in its order. Few groups keep their colours whatever their places."""
        if len(self.order) <= AT_ONCE:
            return {index: index for index in self.order}
        return {index: place for place, index in enumerate(self.order[self.first : self.first + AT_ONCE])}

    @property
    def contents(self) -> Contents:
        found = verdict(self.ranking, self.labels, self.name)
        sentence = " ".join([*self.report.solution.cautions[:1], found])
        figures = [self._curves(), *([self._intervals()] if len(self.order) > AT_ONCE else [])]
        return Contents(figures, sentence, rows=list(self._rows()))

    def _rows(self) -> Iterator[Row]:
        ranking, document, count = self.ranking, self.report.document, len(self.order)
        title = (
            f"{self.first + 1} to {self.first + len(self.colours)} of {count}" if count > AT_ONCE else "Group"
        )
        kind = Wording(self.report.quantity, self.report.focus.solution, document).region_title
        yield title, "Median", kind, "P(highest)", "Shortfall"
        for index, colour in self.colours.items():
            yield (
                Cell(self.labels[index], colour, bold=True),
                *described(self.posteriors[index], document),
                Cell(chance_text(float(ranking.highest[index])), bold=index == self.order[0]),
                shortfall_text(ranking, index),
            )

    def _frame(self, posteriors: Sequence[Distribution]) -> Interval:
        spans = [span for each in posteriors if (span := bulk(each))] or [(0.0, 1.0)]
        low, high = frame(hull(*spans), (), hull(*(each.support for each in posteriors)))
        margin = 0.0 if posteriors[0].has_density else _sight(posteriors[0], (low, high)).slot / 2
        return low - margin, high + margin

    def _curves(self) -> Figure:
        listed = {
            spoken(self.labels[index], "Group"): (self.posteriors[index], colour)
            for index, colour in self.colours.items()
        }

        def readout(x: float, _: float) -> list[tuple[str, Colour]]:
            return [
                (f"{label}: chance of this or less {chance(float(posterior.cdf(x)))}", colour)
                for label, (posterior, colour) in listed.items()
            ]

        # A drag holds the axis still, so a new frame would go unused.
        framed = None if self.draft else self._frame([each for each, _ in listed.values()])
        return Figure(
            Axis(self.report.document.title_of(self.name), framed),
            lambda shown: list(curve_marks(listed, shown)),
            description=f"The posteriors of {', '.join(listed)}",
            readout=readout,
            subject=(self.name, "together"),
        )

    def _intervals(self) -> Figure:
        """One upright line for each group, in the order of the table."""
        level, ranking = self.report.document.level, self.ranking
        levels = np.array([1 - level, 1, 1 + level]) / 2
        spans = np.array([self.posteriors[index].quantile(levels) for index in self.order])
        places = np.arange(1.0, len(spans) + 1)

        def marks(rows: list[int], colour: Colour, width: float) -> Iterator[Mark]:
            ends = np.column_stack([spans[rows][:, ::2], np.full(len(rows), np.nan)])
            yield Line(places[rows].repeat(3), ends.ravel(), colour, width=width)
            yield Points(places[rows], spans[rows, 1], colour, symbol="square", size=3 + 1.5 * width)

        def readout(x: float, _: float) -> list[tuple[str, Colour]]:
            row = min(max(round(x), 1), len(places)) - 1
            index, (low, middle, high) = self.order[row], spans[row].tolist()
            median, interval = summary_texts(middle, low, high)
            return [
                (self.labels[index], self.colours.get(index, "text")),
                (f"Median {median}, central {interval}", "text"),
                (f"P(highest) {chance_text(float(ranking.highest[index]))}", "text"),
            ]

        drawn = [
            *marks([row for row, index in enumerate(self.order) if index not in self.colours], "muted", 1.0)
        ]
        for index, colour in self.colours.items():
            drawn += marks([self.order.index(index)], colour, 2.5)
        return Figure(
            Axis("All groups, likeliest to be highest first", (0.0, len(places) + 1.0), scale="whole"),
            drawn,
            Axis(f"{self.name}: median, central {percent(level)}", frame((spans.min(), spans.max()))),
            f"The intervals of {len(places)} groups",
            readout,
            subject=(self.name, "intervals"),
        )


def _sight(posterior: Distribution, shown: Interval) -> Sight:
    return Sight.of(
        posterior.atoms_to_draw(shown) if isinstance(posterior, AtomCurve) else posterior.atoms, shown
    )


def curve_marks(listed: Mapping[str, tuple[Distribution, int]], shown: Interval) -> Iterator[Mark]:
    """Posteriors by label, each with its colour."""
    tops = [0.0]
    for place, (label, (posterior, colour)) in enumerate(sorted(listed.items(), key=lambda each: each[1][1])):
        dash = _DASHES[colour % len(_DASHES)]
        if posterior.has_density:
            (x, y), atoms = trace(posterior, shown), posterior.atoms
            tops.append(ceiling(x, y))
            # Far tails along the axis would only cost time to paint.
            seen = np.flatnonzero(y > 1e-4 * tops[-1])
            part = slice(max(seen[0] - 1, 0), seen[-1] + 2) if len(seen) else slice(0)
            if len(listed) <= _MOST_FILLED:
                yield Area(x[part], y[part], colour, opacity=0.07)
            yield Line(x[part], y[part], colour, label, dash, 2.5)
            for index in np.argsort(-atoms.probability)[:_MOST_STEMS]:
                yield Stem(float(atoms.at[index]), float(atoms.probability[index]), colour, dash=dash)
            continue
        sight = _sight(posterior, shown)
        tops.append(sight.top(shown))
        width = 0.8 * sight.slot / len(listed)
        if sight.side_by_side:
            yield Bars(sight.x + (place - (len(listed) - 1) / 2) * width, sight.y, 0.9 * width, colour, label)
        else:
            yield Line(sight.x, sight.y, colour, label, dash, 2.5)
    yield Heights(0.0, _HEADROOM * max(tops) or 1.0)
