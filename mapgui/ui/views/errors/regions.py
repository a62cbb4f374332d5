"""The prior-weighted densities, with a rule's decision regions, thresholds and errors."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.distribution import Interval
from mapgui.compute.errors import Rule
from mapgui.compute.errors.line import MOST_SEPARATE
from mapgui.compute.errors.rules import Profile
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
_MOST_NAMED, _MOST_MARKERS, _MOST_HANDLES, _MOST_REGIONS = 8, 6, 12, 64
# Hypotheses whose bars stand side by side, and bars so few that each says what it is and how high.
_MOST_SIDE_BY_SIDE, _MOST_LABELLED = 4, 9
_LETTERS_ACROSS = 75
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
        if len(self._rule.cuts) > _MOST_HANDLES:
            return "Each stripe is one decision. Drag a threshold, or zoom in for the others."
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
        together = len(heights) > (_MOST_SIDE_BY_SIDE if profile.separate else _MOST_NAMED)
        draw = self._bars if profile.separate else self._curves
        drawn = self._totals(profile, heights) if together else draw(profile.x, heights)
        top = self._top(profile.x, heights.sum(axis=0) if together else heights.max(axis=0), shown) or 1.0
        top *= _HEADROOM + 0.2 * (profile.separate and heights.size <= _MOST_LABELLED)
        return [*self._regions(shown, top), *drawn, *self._thresholds(shown), Heights(0, top)]

    def _top(self, x: Floats, y: Floats, shown: Interval) -> float:
        """An infinite peak at an end is left to run off the top."""
        with np.errstate(all="ignore"):
            poles = [end for end in self._space.ends if np.isinf(self._space.heights_at(end)).any()]
        clear = (abs(x[:, None] - poles) > (shown[1] - shown[0]) / 100).all(axis=1)
        return float(y[clear].max(initial=0))

    def _regions(self, shown: Interval, top: float) -> Iterator[Mark]:
        """Where they are too many for colours and names, they are stripes."""
        edges, choices = np.clip(self._rule.edges[:_MOST_REGIONS], *shown), self._rule.choices
        seen = np.flatnonzero(edges[1:] > edges[:-1])
        if len(seen) > _MOST_HANDLES:
            x = np.column_stack((edges[seen[::2]], edges[seen[::2] + 1])).repeat(2)
            yield Area(x, np.resize([0, 2 * top, 2 * top, 0], len(x)), "muted", opacity=0.1)
            return
        for low, high, choice in zip(edges[seen], edges[seen + 1], choices[seen].tolist(), strict=True):
            room, name = _LETTERS_ACROSS * (high - low) / (shown[1] - shown[0]), self._names[choice]
            yield Span(
                low, high, choice, next(each for each in (f"Decide {name}", name, "") if len(each) <= room)
            )

    def _errors(self, x: Floats, heights: Floats) -> Floats:
        return np.asarray(heights * (self._rule.decide(x) != np.arange(len(heights))[:, None]))

    def _totals(self, profile: Profile, heights: Floats) -> list[Mark]:
        """For hypotheses too many to tell apart."""
        x, total, errors = profile.x, heights.sum(axis=0), self._errors(profile.x, heights).sum(axis=0)
        if profile.separate:
            return [
                Bars(x, total, 0.7, "muted", "All hypotheses", "dashed"),
                Bars(x, errors, 0.7, "error", "Errors"),
            ]
        return [
            Area(x, errors, "error", "Errors", opacity=0.3),
            Line(x, total, "text", "All hypotheses", width=1.0),
        ]

    def _bars(self, x: Floats, heights: Floats) -> Iterator[Bars]:
        labelled = heights.size <= _MOST_LABELLED
        width, decisions = (0.7 if labelled else 0.8) / len(heights), self._rule.decide(x)
        for index, y in enumerate(heights):
            at, wrong = x + (index - (len(heights) - 1) / 2) * width, decisions != index
            groups = (
                np.eye(len(x), dtype=bool) if labelled else [each for each in (wrong, ~wrong) if each.any()]
            )
            for group in groups:
                # Otherwise the name goes with the tallest bar.
                label = self._names[index] * bool(group[y.argmax()])
                if labelled:
                    label = f"{self._names[index]}\n{chance(float(y[group][0]))}"
                dash: Dash = "solid" if wrong[group][0] else "dashed"
                yield Bars(at[group], y[group], 0.9 * width, index, label, dash)

    def _curves(self, x: Floats, heights: Floats) -> Iterator[Mark]:
        for index, y in enumerate(self._errors(x, heights)):
            yield Area(x, y, index, opacity=0.45)
        for index, y in enumerate(heights):
            yield Line(x, y, index, self._names[index], _DASHES[index % len(_DASHES)])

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
                yield Marker(cut, TITLES[key], comparison.position(cut), *LOOKS[key])
        if self.flips and count > _MOST_MARKERS:
            return
        colour, own = LOOKS[comparison.key][0], seen[comparison.key]
        for index in own[:: (len(own) - 1) // _MOST_HANDLES + 1 or 1].tolist():
            cut = float(self._rule.cuts[index])
            if count > _MOST_MARKERS and len(own) < _MOST_HANDLES:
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
