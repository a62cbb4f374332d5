"""Taking expressions apart: what is known from what is unknown, and logs that keep their digits."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from mapgui.arrays import Floats, Numbers
from mapgui.families.tails import from_log_hazard, log_one_minus_exp
from mapgui.model.expression import Call, Expression, Name, Number, Scope

ONE = Number(1.0)
# A sum of products: each key uses only unknowns, and its value is the known numbers that it multiplies.
Linear = dict[Expression, Numbers]

_MOST_PRODUCTS = 8


@dataclass(frozen=True)
class Applied(Expression):
    """A function that users cannot type."""

    function: Callable[..., Numbers]
    operands: tuple[Expression, ...]

    def evaluate(self, scope: Scope) -> Numbers:
        return self.function(*[operand.evaluate(scope) for operand in self.operands])

    def walk(self) -> Iterator[Expression]:
        yield self
        for operand in self.operands:
            yield from operand.walk()


def uses(expression: Expression, names: Collection[str]) -> bool:
    return any(name in names for name in expression.names)


def hoist(
    expression: Expression, unknowns: Collection[str], data: Scope, hoisted: dict[str, Floats]
) -> Expression:
    """Works out each part that uses no unknown: to a number if all rows agree, else to a hoisted column."""
    if uses(expression, unknowns):
        if not isinstance(expression, Call):
            return expression
        return Call(
            expression.operation, tuple(hoist(each, unknowns, data, hoisted) for each in expression.operands)
        )
    values = expression(data)
    if (values == values.flat[0]).all() or not values.ndim:
        return Number(float(values.flat[0]))
    # Equal parts share a name, and it is one that no user would type.
    name = f"\0{expression!r}"
    hoisted[name] = values
    return Name(name)


def linear(expression: Expression, unknowns: Collection[str], data: Scope) -> Linear | None:
    """The expression as a sum of (unknown part) × (known part), or None if the two cannot be separated."""
    if not uses(expression, unknowns):
        return {ONE: expression(data)}
    if isinstance(expression, Call):
        parts = [part for each in expression.operands if (part := linear(each, unknowns, data))]
        combined = _combine(expression.operation, parts) if len(parts) == len(expression.operands) else None
        if combined and len(combined) <= _MOST_PRODUCTS:
            return combined
    return None if uses(expression, data) else {expression: 1.0}


def product(
    expression: Expression, unknowns: Collection[str], data: Scope
) -> tuple[Expression, Numbers] | None:
    """The expression as one (unknown part) × (known part)."""
    terms = linear(expression, unknowns, data)
    if terms and len(terms) == 1:
        return terms.popitem()
    return None if uses(expression, data) else (expression, 1.0)


def _combine(operation: str, parts: list[Linear]) -> Linear | None:
    first, last = parts[0], parts[-1]
    known = [part[ONE] if list(part) == [ONE] else None for part in parts]
    match operation:
        case "+" | "-":
            return _sum(first, _scaled(last, 1.0 if operation == "+" else -1.0))
        case "negative":
            return _scaled(first, -1.0)
        case "*" if _worth_expanding(first, last):
            return _sum(*({_times(f, h): g * k} for f, g in first.items() for h, k in last.items()))
        case "/" if len(last) == 1:
            ((h, k),) = last.items()
            return {f if h == ONE else Call("/", (f, h)): g / k for f, g in first.items()}
        case "where" if known[0] is not None:
            chosen = known[0] != 0
            return _sum(_kept(parts[1], chosen), _kept(last, ~np.asarray(chosen)))
        case "sqrt":
            return _raised(first, 0.5)
        case "^" if known[1] is not None and np.ndim(known[1]) == 0:
            return _raised(first, float(known[1]))
    return None


def _worth_expanding(first: Linear, second: Linear) -> bool:
    """Multiplying out (a - 1000) * (b - 1000) would lose digits, and separate nothing from the rows."""
    return min(len(first), len(second)) == 1 or any(np.ndim(g) for g in (*first.values(), *second.values()))


def _sum(*parts: Linear) -> Linear:
    total: Linear = {}
    for part in parts:
        for f, g in part.items():
            total[f] = total[f] + g if f in total else g
    return total


def _scaled(part: Linear, factor: float) -> Linear:
    return {f: g * factor for f, g in part.items()}


def _kept(part: Linear, rows: object) -> Linear:
    return {f: np.where(np.asarray(rows), g, 0.0) for f, g in part.items()}


def _times(first: Expression, second: Expression) -> Expression:
    return second if first == ONE else first if second == ONE else Call("*", (first, second))


def _raised(part: Linear, power: float) -> Linear | None:
    (f, g), *others = part.items()
    if others or not (power.is_integer() or np.all(g > 0)):
        return None
    return {Call("^", (f, Number(power))): np.power(g, power)}


def exponent(expression: Expression, name: str) -> float | None:
    """The k for which the expression is name^k."""
    match expression:
        case Number(1.0):
            return 0.0
        case Name(found) if found == name:
            return 1.0
        case Call("^", (base, Number(power))) if (inner := exponent(base, name)) is not None:
            return inner * power
        case Call("*" | "/" as operation, (first, second)):
            above, below = exponent(first, name), exponent(second, name)
            if above is not None and below is not None:
                return above + below if operation == "*" else above - below
    return None


def exponent_of(expression: Expression) -> Expression | None:
    """The log of exp(z), or of a multiple of that; None for anything else."""
    match expression:
        case Call("exp", (z,)):
            return z
        case Call("*", (Call("exp", (z,)), factor) | (factor, Call("exp", (z,)))):
            return Call("+", (z, log_of(factor)))
    return None


def log_of(expression: Expression) -> Expression:
    """Its log, rewritten so that it neither underflows nor rounds to 0."""
    match expression:
        case Call("exp", (z,)):
            return z
        case Call("logistic", (z,)):
            return Applied(_log_logistic, (z,))
        case Call("normal_cdf", (z,)):
            return Applied(special.log_ndtr, (z,))
        case Call("-", (Number(1.0), chance)):
            return log_of_complement(chance)
        case Call("+", (Number(1.0), Call("exp", (z,))) | (Call("exp", (z,)), Number(1.0))):
            return _negative(log_of(Call("logistic", (_negative(z),))))
    logistic = as_logistic(expression)
    return log_of(logistic) if logistic else Call("log", (expression,))


def log_of_complement(expression: Expression) -> Expression:
    """The log of 1 minus it."""
    match as_logistic(expression) or expression:
        case Call("logistic" | "normal_cdf" as curve, (z,)):
            return log_of(Call(curve, (_negative(z),)))
        case Call("-", (Number(1.0), chance)):
            return log_of(chance)
        case Call("exp", (Call("negative", (Call("exp", (z,)),)),)):
            return Applied(_log_of_failing, (z,))
        case Call("exp", (z,)):
            return Applied(log_one_minus_exp, (z,))
    return Call("log1p", (_negative(expression),))


def _log_of_failing(log_hazard: Numbers) -> Numbers:
    return from_log_hazard(log_hazard)[0]


def with_precise_logs(expression: Expression) -> Expression:
    """For a typed log density. As in any textbook, 0 · log(0) is 0."""
    match expression:
        case Call("*", (count, Call("log", (inner,))) | (Call("log", (inner,)), count)):
            return Applied(_times_log, (with_precise_logs(count), log_of(inner)))
        case Call("log", (inner,)):
            return log_of(inner)
        case Call(operation, operands):
            return Call(operation, tuple(map(with_precise_logs, operands)))
    return expression


def as_logistic(expression: Expression) -> Expression | None:
    """Recognises 1 / (1 + exp(-z)) and exp(z) / (1 + exp(z))."""
    match expression:
        case Call("/", (above, Call("+", (Number(1.0), below) | (below, Number(1.0))))):
            if isinstance(below, Call) and below.operation == "exp" and above in (ONE, below):
                z = below.operands[0]
                return Call("logistic", (_negative(z) if above == ONE else z,))
    return None


def _negative(expression: Expression) -> Expression:
    return Call("negative", (expression,))


def _log_logistic(z: Numbers) -> Numbers:
    return np.minimum(z, 0) - np.log1p(np.exp(-np.abs(z)))


def _times_log(count: Numbers, log: Numbers) -> Numbers:
    return np.where((count == 0) & (log == -np.inf), 0.0, count * log)
