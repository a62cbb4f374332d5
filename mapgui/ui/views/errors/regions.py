"""The prior-weighted densities, with a rule's decision regions, thresholds and errors."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.distribution import Interval
from mapgui.compute.errors import Rule
from mapgui.compute.errors.line import MOST_SEPARATE
from mapgui.compute.framing import frame
from mapgui.compute.wording import chance
from mapgui.model.numbers import rounded
from mapgui.ui.controller import Controller
from mapgui.ui.plot.marks import (
    Area,
    Axis,
    Bars,
    Colour,
    Dash,
    Figure,
    Handle,
    Heights,
    Line,
    Mark,
    Marker,
    Span,
)
from mapgui.ui.plot.marks import Rule as Upright
from mapgui.ui.views.errors.comparison import LOOKS, TITLES, Comparison

_DASHES: tuple[Dash, ...] = ("solid", "dashed", "dotted")
_MOST_NAMED, _MOST_MARKERS, _MOST_REGIONS, _MOST_BARS = 8, 6, 64, 260
_MOST_LINES = 36
_HEADROOM = 1.28


class Regions:
    def __init__(self, comparison: Comparison, controller: Controller) -> None:
        self._comparison, self._controller = comparison, controller
        self._space, self._rule, self._names = comparison.space, comparison.chosen.rule, comparison.hypotheses
        low, high = self._space.bulk
        self.flips = self._space.whole and high - low < MOST_SEPARATE * 0.8

    @property
    def figure(self) -> Figure:
        space, comparison = self._space, self._comparison
        ticks = [(float(at), label) for at, label in enumerate(space.labels)] or None
        return Figure(
            Axis(space.title, self._frame(), ticks, "whole" if space.whole else "linear"),
            self._marks,
            Axis(f"Prior × {'probability' if space.whole else 'density'}"),
            f"{TITLES[comparison.key]}: overall error {comparison.overall(comparison.chosen)}",
            self._readout,
            self._flip if self.flips else None,
            (space.title, comparison.experiment.design.size),
        )

    @property
    def hint(self) -> str:
        if self.flips:
            return "Solid bars are errors. Click an outcome to change its decision."
        return "Shaded areas are errors." + " Drag a threshold." * bool(len(self._rule.cuts))

    def _frame(self) -> Interval:
        low, high = self._space.bulk
        if self.flips:
            return low - 0.6, high + 0.6
        cuts = np.concatenate([each.rule.cuts[:_MOST_MARKERS] for each in self._comparison.rules.values()])
        near = cuts[abs(cuts - (low + high) / 2) < high - low]
        return frame((low, high), [(cut, cut) for cut in near.tolist()])

    def _marks(self, shown: Interval) -> list[Mark]:
        with np.errstate(all="ignore"):
            profile = self._space.profile(shown, self._rule.cuts[:_MOST_REGIONS])
            heights = np.nan_to_num(
                self._comparison.experiment.prior[:, None] * profile.heights, posinf=1e300
            )
        as_bars = profile.separate and heights.size <= _MOST_BARS
        outline = heights.max(axis=0) if as_bars or len(heights) <= _MOST_NAMED else heights.sum(axis=0)
        drawn = self._bars(profile.x, heights) if as_bars else self._curves(profile.x, heights)
        return [
            *self._regions(shown),
            *drawn,
            *self._thresholds(shown),
            Heights(0, _HEADROOM * self._top(profile.x, outline, shown) or 1.0),
        ]

    def _top(self, x: Floats, y: Floats, shown: Interval) -> float:
        """An infinite peak at an end is left to run off the top."""
        with np.errstate(all="ignore"):
            poles = [end for end in self._space.ends if np.isinf(self._space.heights_at(end)).any()]
        clear = (abs(x[:, None] - poles) > (shown[1] - shown[0]) / 100).all(axis=1)
        return float(y[clear].max(initial=0))

    def _regions(self, shown: Interval) -> Iterator[Span]:
        regions = [
            (min(high, shown[1]) - max(low, shown[0]), low, high, choice)
            for (low, high), choice in zip(
                pairwise(self._rule.edges[:_MOST_REGIONS].tolist()), self._rule.choices.tolist(), strict=False
            )
        ]
        for width, low, high, choice in regions:
            named = width > (shown[1] - shown[0]) / 9
            if width > 0:
                yield Span(
                    max(low, shown[0]), min(high, shown[1]), choice, f"Decide {self._names[choice]}" * named
                )

    def _label(self, hypothesis: int) -> str:
        return self._names[hypothesis] * (len(self._names) <= _MOST_NAMED)

    def _bars(self, x: Floats, heights: Floats) -> Iterator[Bars]:
        width, decisions = 0.8 / len(heights), self._rule.decide(x)
        for index, y in enumerate(heights):
            at, wrong = x - 0.4 + (index + 0.5) * width, decisions != index
            # The name goes with the tallest bar.
            label, tallest = self._label(index), y == y.max(initial=0)
            yield Bars(at[wrong], y[wrong], 0.9 * width, index, label * (not tallest[~wrong].any()))
            yield Bars(
                at[~wrong], y[~wrong], 0.9 * width, index, label * bool(tallest[~wrong].any()), "dashed"
            )

    def _curves(self, x: Floats, heights: Floats) -> Iterator[Mark]:
        errors = heights * (self._rule.decide(x) != np.arange(len(heights))[:, None])
        if len(heights) > _MOST_NAMED:
            yield Area(x, errors.sum(axis=0), "error", "Errors", opacity=0.3)
            yield Line(x, heights.sum(axis=0), "text", "All hypotheses together", width=1.0)
            return
        for index, y in enumerate(errors):
            yield Area(x, y, index, opacity=0.45)
        for index, y in enumerate(heights):
            yield Line(x, y, index, self._label(index), _DASHES[index % len(_DASHES)])

    def _thresholds(self, shown: Interval) -> Iterator[Mark]:
        if self._space.labels:
            return
        comparison = self._comparison
        seen = {
            key: np.flatnonzero((each.rule.cuts >= shown[0]) & (each.rule.cuts <= shown[1]))[:_MOST_REGIONS]
            for key, each in comparison.rules.items()
        }
        # The room for the user's own rule is counted from the start, so that labels stay when a drag begins.
        count = sum(len(each) for key, each in seen.items() if key != "own") + len(seen[comparison.key])
        for key in seen if count <= _MOST_MARKERS else ():
            for cut in comparison.rules[key].rule.cuts[seen[key][:_MOST_MARKERS]].tolist():
                yield Marker(
                    cut,
                    TITLES[key].removesuffix(" rule" * (key != "own")),
                    comparison.position(cut),
                    *LOOKS[key],
                )
        colour = LOOKS[comparison.key][0]
        for index in seen[comparison.key].tolist():
            cut = float(self._rule.cuts[index])
            if _MOST_MARKERS < count <= _MOST_LINES:
                yield Upright(cut, colour, dash="solid")
            yield Handle(
                cut, None, colour, "Drag the threshold", partial(self._move, index, shown[1] - shown[0])
            )

    def _move(self, index: int, width: float, x: float, _: float) -> None:
        to = np.floor(x) + 0.5 if self._space.whole else rounded(x, width, 4)
        self._keep(self._rule.moved(index, to), "Move a threshold")

    def _flip(self, stroke: Sequence[tuple[float, float]]) -> None:
        if len(stroke) == 1 and (outcome := self._outcome_at(stroke[0][0])) is not None:
            self._keep(self._rule.flipped(outcome[0], len(self._names)), "Change a decision")

    def _keep(self, rule: Rule, undo_text: str) -> None:
        self._controller.edit(self._comparison.with_own_rule(self._controller.document, rule), undo_text)

    def _outcome_at(self, x: float) -> tuple[float, Floats] | None:
        """The nearest outcome and the posterior that it would give; None if it cannot happen."""
        x = float(round(x)) if self._space.whole else x
        with np.errstate(all="ignore"):
            joint = self._comparison.experiment.prior * self._space.heights_at(x)
            return (x, joint / joint.sum()) if 0 < joint.sum() < np.inf else None

    def _readout(self, x: float, _: float) -> list[tuple[str, Colour]]:
        if (outcome := self._outcome_at(x)) is None:
            return []
        x, posterior = outcome
        decision = int(self._rule.decide(np.array([x]))[0])
        return [
            (f"At {self._comparison.outcome(x)}: decide {self._names[decision]}", decision),
            (f"Chance that this is wrong {chance(float(np.delete(posterior, decision).sum()))}", "text"),
        ]
