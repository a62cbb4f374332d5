"""One component of a prior: its family, the terms in which it is entered, and its numbers."""

import math
from collections.abc import Callable
from functools import partial

from mapgui.families import FAMILIES
from mapgui.model.document import Component, Document
from mapgui.model.errors import ModelError
from mapgui.model.knobs import component_knobs
from mapgui.model.knobs.prior import argument_label, entry_of
from mapgui.model.numbers import read_number, show
from mapgui.model.parsing import parse
from mapgui.model.presets import jeffreys_prior
from mapgui.model.priors import (
    Place,
    Shape,
    arguments_of,
    free_arguments,
    mean_sd,
    quantile_levels,
    with_family,
    with_quantile_level,
)
from mapgui.model.rewriting import number_text
from mapgui.model.typed_cells import split_lines
from mapgui.ui.controller import Controller
from mapgui.ui.editors.controls import Options, family_options
from mapgui.ui.editors.knob_list import KnobList
from mapgui.ui.editors.limits import add_limits
from mapgui.ui.editors.panel import Panel

_GROUPS_CONSULTED = 10
# In interquartile ranges. It is ten sd, so such a prior weighs a hundredth as much as the data.
_WIDENING = 7.5
_JEFFREYS = "jeffreys"
_LONGEST_ENTRY = len("mean and sd")
_OTHERS = [("point", "A single value"), ("formula", "A formula"), ("polyline", "Points joined up")]


def posterior_shape(controller: Controller, name: str) -> Shape | None:
    """A start for a prior with no place of its own: where the data point, but too wide to sway the answer."""
    report = controller.report
    reports = [*report.groups.values()][:_GROUPS_CONSULTED] or [report] if report else []
    quantities = [each.quantities.get(name) for each in reports]
    middles = [each.posterior.central(0.5) for each in quantities if each and each.posterior]
    if not middles:
        return None
    low, high = min(low for low, _ in middles), max(high for _, high in middles)
    return Shape((low + high) / 2, _WIDENING * (high - low)) if 0 < high - low < math.inf else None


class _OfComponent(Panel):
    def __init__(self, controller: Controller, place: Place, part: int) -> None:
        super().__init__(controller)
        self.place, self.part, self.path = place, part, f"{place.field}/{part}"

    def component(self, document: Document) -> Component:
        return self.place.prior(document)[self.part]

    def changed(self, document: Document, **changes: object) -> Document:
        return self.place.with_component(document, self.part, **changes)


class ComponentEditor(_OfComponent):
    def __init__(
        self, controller: Controller, place: Place, part: int, shows_limits: Callable[[], bool]
    ) -> None:
        super().__init__(controller, place, part)
        self._shows_limits = shows_limits
        self._options: dict[object, Options] = {}

    def build(self, document: Document) -> None:
        place, part = self.place, self.part
        family = self.choice(
            "Prior family",
            f"{self.path}/family",
            self._families,
            lambda d: self.component(d).family,
            self._with_family,
        )
        entry = self.choice(
            "Prior entry", "", self._entries, lambda d: entry_of(self.component(d)), self._with_entry
        )
        self.on_refresh(lambda _: entry.setVisible(entry.count() > 1))
        if len(place.prior(document)) > 1:
            remove = self.action(
                "×",
                lambda d: place.without_component(d, part),
                "Remove a component of the prior",
            )
            remove.setAccessibleName(f"Remove component {part + 1}")
            remove.setFixedWidth(30)
            self.add_row(family, entry, remove)
        else:
            self.add_row(family, entry)
        self.add_notice()
        self.add_swap(self._extra, lambda extra: extra(self.controller, place, part) if extra else None)
        self.add(KnobList(self.controller, lambda document: component_knobs(document, place, part)))
        self.add_swap(
            self._limited, lambda limited: _Limits(self.controller, place, part) if limited else None
        )

    def _extra(self, document: Document) -> type[_OfComponent] | None:
        component = self.component(document)
        extras: dict[str, type[_OfComponent]] = {
            "formula": _Formula,
            "polyline": _Points,
            "quantiles": _Levels,
        }
        return extras.get(component.family) or extras.get(entry_of(component))

    def _limited(self, document: Document) -> bool:
        """Limits that are in force are never hidden."""
        return self._shows_limits() or self.component(document).bounds != (-math.inf, math.inf)

    def _families(self, document: Document) -> Options:
        """Discrete families are for whole numbers."""
        present = FAMILIES.get(self.component(document).family)
        discrete = document.unknowns[self.place.unknown].kind == "integer" or bool(
            present and present.discrete
        )
        jeffreys = jeffreys_prior(document, self.place.unknown) is not None
        if (discrete, jeffreys) not in self._options:
            families = family_options()
            neutral = [*[(_JEFFREYS, "Jeffreys")] * jeffreys, ("flat", "Flat")]
            self._options[discrete, jeffreys] = [
                *neutral,
                None,
                *(families if discrete else families[: families.index(None)]),
                None,
                *_OTHERS,
            ]
        return self._options[discrete, jeffreys]

    def _with_family(self, document: Document, name: str) -> Document:
        unknown = document.unknowns[self.place.unknown]
        jeffreys = jeffreys_prior(document, self.place.unknown) if name == _JEFFREYS else None
        new = (
            jeffreys[0]
            if jeffreys
            else with_family(
                self.component(document), name, unknown, posterior_shape(self.controller, unknown.name)
            )
        )
        return self.changed(document, family=new.family, args=new.args, entry=new.entry)

    def _entries(self, document: Document) -> Options:
        family = FAMILIES.get(self.component(document).family)
        entries = {"parameters": "parameters"}
        if family and not family.discrete and free_arguments(family) > 1:
            names = " and ".join(argument_label(argument).lower() for argument in family.arguments)
            entries["parameters"] = names if len(names) <= _LONGEST_ENTRY else "parameters"
            entries |= {} if family.name in ("normal", "cauchy") else {"mean_sd": "mean and sd"}
            entries["quantiles"] = "quantiles"
        # Beside a mixture's button for removing the component there is less room.
        by = "by " * (len(self.place.prior(document)) == 1)
        return [(key, by + title) for key, title in entries.items()]

    def _with_entry(self, document: Document, entry: str) -> Document:
        known = arguments_of(self.component(document))
        if entry == "mean_sd" and known and not math.isfinite(sum(mean_sd(*known))):
            raise ModelError(
                f"{known[0].describe(*known[1])} has no finite mean and sd; its tails are too heavy."
            )
        return self.changed(document, entry=entry)


class _Limits(_OfComponent):
    def build(self, document: Document) -> None:
        add_limits(self, "Prior", self.path, self.component, lambda d, limit: self.changed(d, **limit))


class _Levels(_OfComponent):
    def build(self, document: Document) -> None:
        first, second = (
            self.text_field(
                f"{word} quantile's level", "", partial(_level, index), partial(_with_level, index)
            )
            for index, word in enumerate(("First", "Second"))
        )
        self.add_row("Quantiles", first, "and", second)


def read_percentage(text: str) -> float:
    """`95`, `95%` and `0.95` are the same."""
    number = read_number(text)
    return float(f"{number / 100 if number >= 1 and '%' not in text else number:.15g}")


def _level(index: int, document: Document) -> str:
    return f"{show(100 * quantile_levels(document)[index], 10)}%"


def _with_level(index: int, document: Document, text: str) -> Document:
    return with_quantile_level(document, index, read_percentage(text))


class _Formula(_OfComponent):
    def build(self, document: Document) -> None:
        field = self.text_field(
            "Prior density",
            f"{self.path}/args",
            lambda d: str(self.component(d).args.get("density", "")),
            self._write,
        )
        self.add_row("Density ∝", field)

    def _write(self, document: Document, text: str) -> Document:
        parse(text, "The prior's density")
        return self.changed(document, args={"density": text.strip()})


class _Points(_OfComponent):
    def build(self, document: Document) -> None:
        self.add_hint(lambda _: "One point a line: value, height")
        self.add(self.text_box("Prior points", f"{self.path}/args", self._read, self._write))

    def _read(self, document: Document) -> str:
        x, y = (
            cells if isinstance(cells := self.component(document).args.get(key), tuple) else ()
            for key in "xy"
        )
        return "\n".join(
            f"{number_text(at)}  {number_text(height)}" for at, height in zip(x, y, strict=False)
        )

    def _write(self, document: Document, text: str) -> Document:
        lines = split_lines(text, 2, whole=False)
        for line, cells in lines:
            if len(cells) != 2:
                raise ModelError(f"Line {line} must have a value and a height; it has {len(cells)} entries.")
        x, y = (tuple(read_number(cells[column]) for _, cells in lines) for column in (0, 1))
        if not all(map(math.isfinite, x + y)):
            raise ModelError("The prior's points must be finite numbers.")
        return self.changed(document, args={"x": x, "y": y})
