"""The rules that the view compares, the user's own among them, and their figures in words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mapgui.compute.errors import Experiment, Performance, Rule
from mapgui.compute.wording import chance
from mapgui.model.document import Document
from mapgui.model.numbers import rounded, show, telling_digits
from mapgui.ui.panels import Card, Cell
from mapgui.ui.plot.marks import Colour, Symbol
from mapgui.ui.views.base import ESTIMATE_LOOKS

TITLES = {"map": "MAP rule", "ml": "ML rule", "min_cost": "Least-cost rule", "own": "Your rule"}
LOOKS: dict[str, tuple[Colour, Symbol]] = {
    "map": ESTIMATE_LOOKS["map"],
    "ml": ESTIMATE_LOOKS["ml"],
    "min_cost": ("prior", "star"),
    "own": ("accent", "cross"),
}

_CUTS, _CHOICES, _AXIS = "errors.cuts", "errors.choices", "errors.axis"
_MOST_IN_A_ROW = 3
_CARD_LETTERS = 38


@dataclass(frozen=True)
class Rows:
    heading: Sequence[str | Cell]
    body: Sequence[Sequence[str | Cell]]


def choice_setting(part: str) -> str:
    """The costs have their own choice of rule, so that they open on the least-cost one."""
    return "errors.rule_for_costs" if part == "costs" else "errors.rule"


def observations(count: int) -> str:
    return f"{count:,} observation{'s' * (count != 1)}"


class Comparison:
    def __init__(self, experiment: Experiment, document: Document, part: str) -> None:
        self.experiment, self.space = experiment, experiment.space
        self.hypotheses = experiment.design.hypotheses
        self._setting = choice_setting(part)
        # A rule that was drawn along one axis means nothing along another.
        self._axis = f"{self.space.title}; {experiment.design.size}; {document.likelihood.family}"
        self.rules: dict[str, Performance] = {
            str(name): each for name, each in experiment.performances().items()
        }
        if own := self._own_rule(document):
            self.rules["own"] = experiment.judge(own)
        wanted = document.view.setting(self._setting, "min_cost" if part == "costs" else "map")
        self.key = wanted if wanted in self.rules else "map"
        self.chosen = self.rules[self.key]

    def _own_rule(self, document: Document) -> Rule | None:
        none: tuple[float, ...] = ()
        cuts, choices = (np.array(document.view.setting(key, none)) for key in (_CUTS, _CHOICES))
        fits = document.view.setting(_AXIS, "") == self._axis and len(choices) == len(cuts) + 1
        if fits and np.isin(choices, range(len(self.hypotheses))).all() and (np.diff(cuts) >= 0).all():
            return Rule(np.floor(cuts) + 0.5 if self.space.whole else cuts, choices.astype(np.intp))
        return None

    def with_own_rule(self, document: Document, rule: Rule) -> Document:
        return (
            document.with_setting(_CUTS, tuple(rule.cuts.tolist()))
            .with_setting(_CHOICES, tuple(rule.choices.astype(float).tolist()))
            .with_setting(_AXIS, self._axis)
            .with_setting(self._setting, "own")
        )

    def probability(self, value: float, *, overall: bool = False) -> str:
        """A simulation shows no more decimals than it knows, and it knows the overall error best."""
        if (error := self.rules["map"].standard_error) is None:
            return chance(value)
        return f"{value:.{max(int(np.ceil(-np.log10(error))) - (not overall), 2)}f}"

    def overall(self, performance: Performance) -> str:
        error = performance.standard_error
        noise = "" if error is None else f" ± {show(error, 1)}"
        return self.probability(performance.overall, overall=True) + noise

    def position(self, x: float) -> str:
        low, high = self.space.bulk
        if self.space.whole:
            return show(x, 15)
        return show(rounded(x, high - low, 5), telling_digits([x], (high - low) / 10, 3))

    def outcome(self, x: float) -> str:
        return self.space.labels[round(x)] if self.space.labels else self.position(x)

    @property
    def method(self) -> str:
        draws = self.space.draws
        return f"Simulated from {draws:,} data sets, ± the standard error." if draws else ""

    def cards(self) -> list[Card]:
        """The second and third of the three errors."""
        given, names, (colour, _) = self.chosen.given, self.hypotheses, LOOKS[self.key]
        if sum(len(f"0.0123 if {name}, ") for name in names) <= _CARD_LETTERS:
            value = ", ".join(
                f"{self.probability(each)} if {name}" for each, name in zip(given, names, strict=True)
            )
            note = TITLES[self.key]
        else:
            value = f"at worst {self.probability(given.max())}, if {names[given.argmax()]}"
            note = f"{TITLES[self.key]}; at best {self.probability(given.min())}"
        size = observations(self.experiment.design.size)
        return [
            Card("Error given each truth", value, note, colour, width=1.45),
            Card(
                "Overall error, before data",
                self.overall(self.chosen),
                f"{size}, simulated" if self.space.draws else f"with {size}",
                colour,
                width=1.12,
            ),
        ]

    def rows(self) -> Rows:
        few = len(self.hypotheses) <= _MOST_IN_A_ROW
        heading = ["", *([f"Error if {name}" for name in self.hypotheses] if few else ["Worst error"])]
        heading += ["Overall error", *["Expected cost"] * (self.experiment.costs is not None)]
        body = []
        for key, each in self.rules.items():
            texts = [*map(self.probability, each.given if few else [each.given.max()]), self.overall(each)]
            texts += [] if each.expected_cost is None else [show(each.expected_cost, 3)]
            chosen = key == self.key
            body.append(
                [Cell(TITLES[key], LOOKS[key][0], bold=True), *(Cell(text, bold=chosen) for text in texts)]
            )
        return Rows(heading, body)

    @property
    def verdict(self) -> str:
        excess = self.chosen.overall - self.rules["map"].overall
        if self.key == "map":
            return "No rule errs less overall than the MAP rule."
        if excess <= 1e-9 * self.chosen.overall:
            return f"{_subject(self.key)} errs just as often as the MAP rule; none errs less."
        return f"{_subject(self.key)}'s overall error is {show(excess, 3)} above the MAP rule's."


def _subject(key: str) -> str:
    return {"ml": "The ML rule", "min_cost": "The least-cost rule"}.get(key, TITLES[key])
