"""A derived quantity: its prior, likelihood, posterior and ML, whatever kind of model it belongs to."""

import math
from collections.abc import Callable

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.derived.careful import carefully
from mapgui.compute.distribution import Interval, Maximum, MaximumKind
from mapgui.compute.solution import Quantity, Solution, Values
from mapgui.model.algebra import as_logistic
from mapgui.model.document import Derived
from mapgui.model.errors import ModelError
from mapgui.model.expression import Call, Expression
from mapgui.model.numbers import show
from mapgui.model.parsing import parse

# A normal posterior far above 0 still has a little mass below it, which need not rule out its logarithm.
IGNORED_MASS = 1e-9
_NOTABLE_ERROR = 4e-4
WAVY = "changes direction too often to be followed across the posterior"


def derived_quantity(
    derived: Derived, field: str, solution: Solution, before: Callable[[], Solution], *, draft: bool
) -> Quantity:
    """`before` solves the document without its data. Asking for the posterior may raise ModelError."""
    # Each kind of model has its own method, and every import adds to the first answer's time.
    name, *others = unknowns_in(parse(derived.expression), solution)
    if others:
        from mapgui.compute.derived.of_two import OfBoth

        return OfBoth(derived, field, solution, before)
    from mapgui.compute.derived.of_discrete import OfDiscrete
    from mapgui.compute.derived.of_one import OfOne
    from mapgui.compute.discrete import DiscreteSolution

    if isinstance(solution, DiscreteSolution):
        return OfDiscrete(derived, field, solution)
    return OfOne(derived, field, solution.quantities[name], draft=draft)


def unknowns_in(expression: Expression, solution: Solution) -> list[str]:
    """An expression that names none is taken to be of the first."""
    return [name for name in solution.quantities if name in expression.names] or list(solution.quantities)[:1]


def undefined_where(name: str, span: Interval, mass: float) -> str:
    place = f"at {name} = {show(span[0], 6)}"
    if span[0] < span[1]:
        place = f"for {name} from {show(span[0], 6)} to {show(span[1], 6)}"
    return f"is undefined or infinite {place}, which has posterior probability {show(mass, 3)}"


def rough_cautions(subject: str, error: float) -> tuple[str, ...]:
    if error < _NOTABLE_ERROR:
        return ()
    return (
        f"{subject} is hard to follow: about {show(100 * error, 1)}% of its probability may be misplaced.",
    )


class DerivedQuantity(Quantity):
    def __init__(self, derived: Derived, field: str) -> None:
        self.name, self._source, self._field = derived.name, derived.expression, field
        self._expression = _with_logistics(parse(derived.expression))

    def _refusal(self, reason: str) -> ModelError:
        return ModelError(f"Derived '{self.name}' = {self._source} {reason}.", self._field)


def _with_logistics(expression: Expression) -> Expression:
    """Spelled with exponentials, a logistic curve needs careful arithmetic, which is ten times slower."""
    found = as_logistic(expression) or expression
    return (
        Call(found.operation, tuple(map(_with_logistics, found.operands)))
        if isinstance(found, Call)
        else found
    )


def values_of(expression: Expression, scope: Values) -> Floats:
    return np.broadcast_to(carefully(expression, scope) + 0.0, np.broadcast(*scope.values()).shape)


def carried(kind: MaximumKind, values: list[float]) -> Maximum:
    """The unknown's ML on the new scale, given the values there."""
    found = sorted({value for value in values if math.isfinite(value)})
    if not found:
        return Maximum("none", None)
    if len(found) > 1:
        return Maximum("tied", found[0], tuple(found))
    return Maximum("interior" if kind in ("tied", "plateau") else kind, found[0])
