"""Names and working for the textbook conjugate pairs. No estimate is computed from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from mapgui.compute.likelihood import log_likelihood
from mapgui.compute.likelihood.terms import Chance, Rate, Span, Squares, Term
from mapgui.families import FAMILIES, Family
from mapgui.model.algebra import ONE, exponent
from mapgui.model.document import Component, Document, Unknown
from mapgui.model.expression import Name, Number
from mapgui.model.numbers import show

Pair = tuple[float, float]

# What the data change in each family, in terms in which they add (or, for a minimum, take the larger).
_UPDATED = {
    "beta": ("alpha", "beta"),
    "gamma": ("shape", "rate"),
    "inverse_gamma": ("shape", "scale"),
    "normal": ("precision", "precision × mean"),
    "pareto": ("shape", "minimum"),
}
_STATISTICS = {
    "beta": ("successes", "failures"),
    "gamma": ("count", "exposure"),
    "inverse_gamma": ("count", "total"),
    "normal": ("precision", "precision × mean"),
    "pareto": ("observations", "largest"),
}
# The flat prior, as a limiting member of each family.
_FLAT = {
    "beta": (1.0, 1.0),
    "gamma": (1.0, 0.0),
    "inverse_gamma": (-1.0, 0.0),
    "normal": (0.0, 0.0),
    "pareto": (-1.0, 0.0),
}


@dataclass(frozen=True)
class Step:
    """A line of working: `posterior` is prior + data or, for a Pareto's minimum, the larger of the two."""

    name: str
    prior: float
    data: float
    posterior: float


@dataclass(frozen=True)
class Update:
    """The prior includes any earlier data; the statistics are the present data's."""

    prior_name: str
    posterior_name: str
    family: Family
    args: tuple[float, ...]
    statistics: Mapping[str, float]
    steps: tuple[Step, ...]


def prior_name(unknown: Unknown) -> str:
    """Such as "Beta(5, 5)", "Normal(0.5, 0.1), cut to [0, 1]", "mixture of 2" or "flat"."""
    if unknown.kind == "listed":
        return f"{len(unknown.hypotheses)} hypotheses" if len(unknown.hypotheses) > 1 else "1 hypothesis"
    components = [each for each in unknown.prior if each.weight]
    if len(components) != 1:
        return f"mixture of {len(components)}"
    component = components[0]
    if component.family == "point":
        return f"all at {show(_numbers(component)['at'], 6)}"
    family = FAMILIES.get(component.family)
    if family:
        args = family.ordered(_numbers(component))
        name, (first, last) = family.describe(*args), family.support(*args)
    else:
        names = {"polyline": "drawn", "formula": f"∝ {component.args.get('density')}"}
        name, (first, last) = names.get(component.family, component.family), unknown.bounds
    lower, upper = _limits(unknown, component)
    if lower <= first and last <= upper:
        return name
    lower, upper = max(lower, float(first)), min(upper, float(last))
    ends = f"{'[' if lower > -inf else '('}{show(lower, 6)}, {show(upper, 6)}{']' if upper < inf else ')'}"
    return f"{name}, cut to {ends}"


def conjugate_update(document: Document) -> Update | None:
    """Of a checked document. None with no data, or where the posterior is no member of a family."""
    unknown = document.unknowns[0]
    components = [each for each in unknown.prior if each.weight]
    if len(document.unknowns) != 1 or unknown.kind != "continuous" or len(components) != 1:
        return None
    likelihoods = [log_likelihood((batch,), (unknown.name,)) for batch in (*document.earlier, document.batch)]
    if any(each.constant == -inf for each in likelihoods):
        return None
    found = [[_evidence(term, unknown.name) for term in each.terms] for each in likelihoods]
    kinds = {evidence and evidence[0] for batch in found for evidence in batch}
    if len(kinds) != 1 or (kind := kinds.pop()) is None or (start := _member(components[0], kind)) is None:
        return None
    *earlier, present = [[evidence[1] for evidence in batch if evidence] for batch in found]
    before = _joined(kind, [start, *(pair for batch in earlier for pair in batch)])
    data = _joined(kind, present)
    after = _joined(kind, [before, data])
    family, limits = FAMILIES[kind], _limits(unknown, components[0])
    args = _whole_member(family, after, limits)
    if args is None:
        return None
    name = prior_name(unknown)
    if any(earlier):
        updated = _whole_member(family, before, limits)
        name = family.describe(*updated) if updated else f"{name}, with earlier data"
    steps = tuple(map(Step, _UPDATED[kind], before, data, after))
    return Update(
        name, family.describe(*args), family, args, dict(zip(_STATISTICS[kind], data, strict=True)), steps
    )


def _numbers(component: Component) -> dict[str, float]:
    return {name: value for name, value in component.args.items() if isinstance(value, int | float)}


def _limits(unknown: Unknown, component: Component) -> Pair:
    return max(unknown.bounds[0], component.bounds[0]), min(unknown.bounds[1], component.bounds[1])


def _evidence(term: Term, name: str) -> tuple[str, Pair] | None:
    """The family that a term is conjugate to, and what it adds."""
    match term:
        case Chance(p, successes, failures) if p == Name(name):
            return "beta", (successes, failures)
        case Rate(factor, power, count, exposure):
            kind = {1.0: "gamma", -1.0: "inverse_gamma"}.get(power * (exponent(factor, name) or 0))
            # name^2 is positive on both sides of 0, so it does not keep the unknown above 0.
            return (kind, (count, exposure)) if kind and (exponent(factor, name) or 0) % 2 else None
        case Squares((mean,), sd, (centre,), ((root,),), (rest,)) if mean == Name(name) and sd == ONE:
            return "normal", (root * root, root * (root * centre + rest))
        case Span(Number(0.0), high, count, _, most, 0.0) if high == Name(name):
            return "pareto", (count, most)
    return None


def _member(component: Component, kind: str) -> Pair | None:
    """The prior in the terms of `_UPDATED`, if it belongs to that family."""
    args = _numbers(component)
    if component.family == "flat":
        return _FLAT[kind]
    if component.family == "uniform" or (component.family == "beta" and set(args.values()) == {1}):
        whole = FAMILIES[kind].outcomes
        covers = args.get("low", 0) <= whole.lower and args.get("high", 1) >= whole.upper
        return _FLAT[kind] if covers else None
    if component.family == "exponential" and kind == "gamma" and args.get("start", 0) <= 0:
        return 1.0, args["rate"]
    if component.family != kind:
        return None
    first, second = FAMILIES[kind].ordered(args)
    return (1 / second / second, first / second / second) if kind == "normal" else (first, second)


def _joined(kind: str, pairs: Sequence[Pair]) -> Pair:
    seconds = [second for _, second in pairs]
    return sum(first for first, _ in pairs), max(seconds, default=0.0) if kind == "pareto" else sum(seconds)


def _whole_member(family: Family, pair: Pair, limits: Pair) -> Pair | None:
    """The arguments, unless the distribution is improper or the limits cut it."""
    with np.errstate(all="ignore"):
        precision = np.float64(pair[0])
        args = (float(pair[1] / precision), float(precision**-0.5)) if family.name == "normal" else pair
    first, last = family.support(*args)
    return args if family.valid(*args) and limits[0] <= first and last <= limits[1] else None
