"""Where a likelihood has cliffs, kinks and poles, and where its peaks may be."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from mapgui.arrays import Floats, Indices, Numbers
from mapgui.compute.likelihood.rates import RATES
from mapgui.compute.likelihood.reduction import TRIALS
from mapgui.compute.likelihood.roots import bracket, invert
from mapgui.compute.likelihood.sample import Columns, Sample, selected
from mapgui.families import REAL, Argument
from mapgui.model.expression import Call, Expression, Name, Number, is_whole_power, switches

Kind = Literal["floor", "ceiling", "kink", "hint"]

_CENTRES = ("mean", "log_mean", "location")
_QUANTILES, _GAPS, _CROWDS = 33, 12, 4
_MOST_HINTS = _QUANTILES + 2 * _GAPS + _CROWDS
_MOST_BRACKETED_ROWS = 128


@dataclass(frozen=True)
class Mark:
    """The places where an expression meets its target, in any row.

    The likelihood is zero where the expression is under a floor or over a ceiling.
    """

    kind: Kind
    expression: Expression
    target: Numbers = 0.0
    columns: Columns = field(default_factory=dict)

    def places(self, name: str, low: float, high: float, others: Mapping[str, float]) -> Floats:
        names = self.expression.names
        if name not in names or not all(
            each == name or each in others or each in self.columns for each in names
        ):
            return np.empty(0)
        columns = {each: self.columns[each] for each in names if each in self.columns}
        target = self.target
        if not columns and self.kind in ("floor", "ceiling"):
            target = np.max(target) if self.kind == "floor" else np.min(target)
        side = -1 if self.kind == "ceiling" else 1
        known = {each: value for each, value in others.items() if each != name}

        def gap(at: Floats, rows: Indices | slice = slice(None)) -> Floats:
            wanted = np.asarray(target)[rows] if np.ndim(target) else target
            return side * (self.expression({**known, **selected(columns, rows), name: at}) - wanted)

        branches = invert(self.expression, target, name, {**known, **columns})
        if branches is None:
            keys = np.atleast_1d(target if np.ndim(target) else next(iter(columns.values()), 0.0))
            rows = np.argsort(keys)[
                np.linspace(0, len(keys) - 1, min(len(keys), _MOST_BRACKETED_ROWS), dtype=int)
            ]
            return bracket(lambda at: gap(at, rows), low, high)
        found = [
            np.where((at >= low) & (at <= high) & np.isfinite(at), at, np.nan).ravel() for at in branches
        ]
        if self.kind in ("floor", "ceiling"):
            found = [
                _binding(at, gap(at + (step := 1e-6 * abs(at) + 1e-100)) > gap(at - step)) for at in found
            ]
            found = [_on_possible_side(at, lambda near: gap(near[..., None]).min(axis=-1)) for at in found]
        return np.concatenate([at[~np.isnan(at)] for at in found])


def _binding(cliffs: Floats, rising: object) -> Floats:
    """Of the cliffs that face one way, only the innermost is seen."""
    cliffs, facing = np.broadcast_arrays(cliffs, np.asarray(rising))
    innermost = [
        np.fmax.reduce(cliffs[facing], initial=np.nan),
        np.fmin.reduce(cliffs[~facing], initial=np.nan),
    ]
    return np.array([at for at in innermost if not np.isnan(at)])


def _on_possible_side(cliffs: Floats, gap: Callable[[Floats], Floats]) -> Floats:
    """Rounding may put a cliff a few floats beyond the last possible value."""
    if not (gap(cliffs) < 0).any():
        return cliffs
    near = cliffs + np.array([0, 1, -1, 2, -2, 4, -4, 16, -16])[:, None] * np.spacing(cliffs)
    moved: Floats = near[(gap(near) >= 0).argmax(axis=0), np.arange(len(cliffs))]
    return moved


def breaks_in(expression: Expression, columns: Columns) -> Iterator[Mark]:
    """Where the expression itself jumps, kinks or ceases to exist."""
    for switch in switches(expression):
        yield Mark("kink", switch, 0.0, columns)
    for node in expression.walk():
        match node:
            case Call("/", (_, inner)) | Call("log" | "log2" | "log10" | "sqrt", (inner,)):
                yield Mark("kink", inner, 0.0, columns)
            case Call("^", (inner, _)) if not is_whole_power(node):
                yield Mark("kink", inner, 0.0, columns)
            case Call("logit", (inner,)):
                yield from (Mark("kink", inner, end, columns) for end in (0.0, 1.0))
            case Call("log1p", (inner,)):
                yield Mark("kink", inner, -1.0, columns)


def formula_marks(formula: Expression, columns: Columns) -> Iterator[Mark]:
    """A typed log density tends to peak where a difference, such as x - mu, is 0."""
    yield from breaks_in(formula, columns)
    for node in formula.walk():
        if isinstance(node, Call) and node.operation in ("-", "+") and _is_simple(node):
            yield Mark("hint", node, 0.0, columns)


def _is_simple(difference: Call) -> bool:
    first, second = difference.operands
    return set(first.names).isdisjoint(second.names) and any(
        isinstance(each, Name | Number) for each in (first, second)
    )


def sharp_marks(sample: Sample) -> Iterator[Mark]:
    family, columns = sample.family, sample.columns
    for argument, expression in zip(family.arguments, sample.args, strict=True):
        yield from breaks_in(expression, columns)
        if np.isfinite(argument.domain.lower):
            yield Mark("floor", expression, argument.domain.lower, columns)
        if np.isfinite(argument.domain.upper):
            yield Mark("ceiling", expression, argument.domain.upper, columns)
    for order in family.orders:
        yield Mark(
            "floor", Call("-", (sample.argument(order.larger), sample.argument(order.smaller))), 0.0, columns
        )
    censored = sample.where(~sample.exact)
    # An end or a kink that is an argument passes through as it is. The hypergeometric's ends are not.
    ends: tuple[object, ...] = (
        family.ends(*sample.args) if family.ends and family.name != "hypergeometric" else ()
    )
    limits: list[tuple[Kind, Floats, Floats]] = [
        ("ceiling", sample.high, censored.low),
        ("floor", sample.low, censored.high),
    ]
    for end, (kind, limit, kinks_at) in zip(ends, limits, strict=False):
        if isinstance(end, Expression):
            yield Mark(kind, end, limit, columns)
            yield Mark("kink", end, kinks_at, censored.columns)
    kinks: tuple[object, ...] = family.kinks(*sample.args)
    for kink in kinks:
        if isinstance(kink, Expression):
            yield Mark("kink", kink, sample.low, columns)
            yield Mark("kink", kink, censored.high, censored.columns)


def row_hints(sample: Sample) -> Iterator[Mark]:
    """Where each row alone would put the peak."""
    low, high = sample.low, sample.high
    x = np.where(np.isinf(low), high, np.where(np.isinf(high), low, low / 2 + high / 2))
    x = np.log(x) if sample.family.name == "lognormal" else x
    for argument, expression in zip(sample.family.arguments, sample.args, strict=True):
        if argument.name in sample.free:
            yield Mark("hint", expression, _best_for_rows(sample, argument, x), sample.columns)


def _best_for_rows(sample: Sample, argument: Argument, x: Floats) -> Numbers:
    family = sample.family
    if argument.domain is REAL or argument.domain.whole or argument.name == "minimum":
        return x
    finite = x[np.isfinite(x)]
    middle = float(np.median(finite)) if len(finite) else 0.0
    guesses = [
        value if each.name not in sample.free else middle if each.name in _CENTRES else each.typical
        for each, value in zip(family.arguments, sample.values_with(np.nan), strict=True)
    ]
    if argument.name == "p":
        successes, failures = TRIALS[family.name](x, *guesses)
        # Half a trial each way keeps the hint off 0 and 1, which a logistic never reaches.
        return (successes + 0.5) / (successes + failures + 1)
    if argument.name in ("sd", "log_sd", "scale"):
        return abs(x - next((at for name, at in family.named(*guesses).items() if name in _CENTRES), 0.0))
    if statistics := RATES.get((family.name, argument.name)):
        count, exposure, _ = statistics(x, *guesses)
        return np.maximum(count, 0.5) / exposure
    return argument.typical


def thinned(hints: Floats) -> Floats:
    """A few dozen: evenly spaced ranks, both sides of the widest gaps, and the tightest crowds."""
    hints = np.sort(hints)
    if np.count_nonzero(np.diff(hints)) < _MOST_HINTS:
        return np.unique(hints)
    ranks = np.linspace(0, len(hints) - 1, _QUANTILES, dtype=int)
    gaps = np.argpartition(np.diff(hints), -_GAPS)[-_GAPS:]
    stride = max(1, len(hints) // 256)
    crowds = np.argsort(np.diff(hints[::stride]))[:_CROWDS] * stride + stride // 2
    return np.unique(hints[np.concatenate([ranks, gaps, gaps + 1, crowds])])
