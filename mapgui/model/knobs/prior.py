"""The numbers of a prior, in the terms in which the user chose to enter it."""

import math
from collections.abc import Iterator
from dataclasses import replace

from mapgui.families import FAMILIES, INTEGER, NON_NEGATIVE, POSITIVE, REAL, Argument, Family
from mapgui.families.fitting import Args
from mapgui.model.document import Component, Document, Unknown, replaced
from mapgui.model.knobs.knob import Knob, Write, make_knob
from mapgui.model.priors import (
    Place,
    arguments_of,
    fit_mean_sd,
    fit_quantiles,
    mean_sd,
    named,
    quantile,
    quantile_levels,
    shape_of,
)

_MOST_HYPOTHESES = 6


def prior_knobs(document: Document) -> list[Knob]:
    """Every prior's numbers, labelled so that they can be told apart in one row."""
    knobs = []
    for index, unknown in enumerate(document.unknowns):
        knobs += hypothesis_knobs(document, index)
        for part in range(len(unknown.prior)):
            owner = f"{unknown.name}: " * (len(document.unknowns) > 1)
            number = f" {part + 1}" * (len(unknown.prior) > 1)
            own = component_knobs(document, Place(index), part)
            knobs += (
                [replace(each, label=owner + each.label + number) for each in own] if owner or number else own
            )
    return knobs


def hypothesis_knobs(document: Document, index: int) -> list[Knob]:
    """The weights, if there are few enough for sliders."""
    hypotheses = document.unknowns[index].hypotheses
    if len(hypotheses) > _MOST_HYPOTHESES:
        return []

    def write(row: int) -> Write:
        def written(document: Document, weight: float) -> Document:
            listed = document.unknowns[index].hypotheses
            return document.with_unknown(
                index, hypotheses=replaced(listed, row, listed[row].but(weight=weight))
            )

        return written

    weights = [each.weight for each in hypotheses]
    return [
        _weight(f"unknowns/{index}/hypotheses/{row}/weight", each.label, each.weight, weights, write(row))
        for row, each in enumerate(hypotheses)
    ]


def component_knobs(document: Document, place: Place, part: int) -> list[Knob]:
    prior = place.prior(document)
    editing = _Editing(place, part, document.unknowns[place.unknown], prior[part])
    known, entry = editing.known, entry_of(prior[part])
    if known and entry == "mean_sd":
        knobs = list(editing.by_mean_sd(*known))
    elif known and entry == "quantiles":
        knobs = list(editing.by_quantiles(*known, quantile_levels(document)))
    else:
        knobs = list(editing.by_parameters())
    if len(prior) > 1:
        weights = [each.weight for each in prior]
        knobs.append(
            _weight(f"{editing.field}/weight", "Weight", weights[part], weights, editing.write_weight)
        )
    return knobs


def entry_of(component: Component) -> str:
    """The entry that was asked for, unless these arguments cannot be shown that way."""
    known = arguments_of(component) if component.entry != "parameters" else None
    usable = known and (component.entry == "quantiles" or math.isfinite(sum(mean_sd(*known))))
    return component.entry if usable else "parameters"


def argument_label(argument: Argument) -> str:
    if argument.name in ("alpha", "beta"):
        return argument.symbol
    return (
        argument.name
        if argument.name in ("n", "p", "sd", "df")
        else argument.name.replace("_", " ").capitalize()
    )


def _weight(field: str, label: str, value: float, weights: list[float], write: Write) -> Knob:
    shares = max(weights) <= 1
    return Knob(
        field, label, "prior", value, write, NON_NEGATIVE, (0, 1 if shares else 2 * max(weights)), shares
    )


class _Editing:
    def __init__(self, place: Place, part: int, unknown: Unknown, component: Component) -> None:
        self.place, self.part, self.unknown, self.component = place, part, unknown, component
        self.field = f"{place.field}/{part}"
        self.known = arguments_of(component)

    def write_weight(self, document: Document, weight: float) -> Document:
        return self.place.with_component(document, self.part, weight=weight)

    def by_parameters(self) -> Iterator[Knob]:
        args = self.component.args
        if self.component.family == "point" and isinstance(at := args.get("at", 0.0), int | float):
            yield self._position("args/at", "At", at, self._write_argument("at"), 0)
        family = FAMILIES.get(self.component.family)
        for argument in family.arguments if family else ():
            value = args.get(argument.name, argument.default)
            value = value if isinstance(value, int | float) else math.nan
            path, label, write = (
                f"args/{argument.name}",
                argument_label(argument),
                self._write_argument(argument.name),
            )
            if argument.name == "log_mean":
                yield make_knob(
                    f"{self.field}/{path}",
                    label,
                    "prior",
                    value,
                    write,
                    REAL,
                    self.known[1][1] if self.known else 1,
                )
            elif argument.domain.lower == -math.inf:
                yield self._position(
                    path, label, value, write, shape_of(*self.known).width if self.known else 0
                )
            else:
                yield make_knob(f"{self.field}/{path}", label, "prior", value, write, argument.domain)

    def by_mean_sd(self, family: Family, args: Args) -> Iterator[Knob]:
        mean, sd = map(_tidy, mean_sd(family, args))

        def write(document: Document, mean: float, sd: float) -> Document:
            return self._with_args(document, family, fit_mean_sd(family, args, mean, sd))

        yield self._position("mean", "Mean", mean, lambda document, value: write(document, value, sd), sd)
        yield make_knob(
            f"{self.field}/sd",
            "sd",
            "prior",
            sd,
            lambda document, value: write(document, mean, value),
            POSITIVE,
        )

    def by_quantiles(self, family: Family, args: Args, levels: tuple[float, float]) -> Iterator[Knob]:
        points = tuple((level, _tidy(quantile(family, args, level))) for level in levels)

        def write(index: int) -> Write:
            return lambda document, value: self._with_args(
                document,
                family,
                fit_quantiles(family, args, *replaced(points, index, (levels[index], value))),
            )

        for index, (level, value) in enumerate(points):
            width = (points[1][1] - points[0][1]) / 2
            yield self._position(f"quantile/{index}", f"{100 * level:g}% below", value, write(index), width)

    def _position(self, path: str, label: str, value: float, write: Write, width: float) -> Knob:
        """A place on the unknown's own axis."""
        low, high = self.unknown.bounds
        domain = INTEGER if self.unknown.kind == "integer" else REAL
        if low <= value <= high:
            domain = replace(domain, lower=low, upper=high, includes_lower=True)
        return make_knob(f"{self.field}/{path}", label, "prior", value, write, domain, width or math.inf)

    def _write_argument(self, name: str) -> Write:
        return lambda document, value: self.place.with_component(
            document, self.part, args={**self.place.prior(document)[self.part].args, name: value}
        )

    def _with_args(self, document: Document, family: Family, args: Args) -> Document:
        return self.place.with_component(document, self.part, args=named(family, args))


def _tidy(value: float) -> float:
    """Without the last digits, which a fit leaves ragged."""
    short = float(f"{value:.6g}")
    return short if math.isclose(short, value, rel_tol=1e-7) else float(f"{value:.12g}")
