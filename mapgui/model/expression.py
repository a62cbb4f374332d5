"""Users' expressions as trees of allowed operations, evaluated on arrays. Nothing is ever executed."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy import special

from mapgui.arrays import Floats, Numbers
from mapgui.lazy import cached_property
from mapgui.model.table import Column

Scope = Mapping[str, Column | float]
CONSTANTS = {"pi": np.pi, "inf": np.inf}


@dataclass(frozen=True)
class Operation:
    apply: Callable[..., Numbers]
    # None stands for two or more.
    operands: int | None = 1


def _as_number(test: np.ufunc, operands: int = 2) -> Operation:
    return Operation(lambda *values: test(*values).astype(float), operands)


OPERATORS = {
    "+": Operation(np.add, 2),
    "-": Operation(np.subtract, 2),
    "*": Operation(np.multiply, 2),
    "/": Operation(np.divide, 2),
    "^": Operation(np.power, 2),
    "negative": Operation(np.negative),
    "==": _as_number(np.equal),
    "!=": _as_number(np.not_equal),
    "<": _as_number(np.less),
    "<=": _as_number(np.less_equal),
    ">": _as_number(np.greater),
    ">=": _as_number(np.greater_equal),
    "and": _as_number(np.logical_and),
    "or": _as_number(np.logical_or),
    "not": _as_number(np.logical_not, 1),
}
FUNCTIONS = {
    "exp": Operation(np.exp),
    "expm1": Operation(np.expm1),
    "log": Operation(np.log),
    "log1p": Operation(np.log1p),
    "log2": Operation(np.log2),
    "log10": Operation(np.log10),
    "sqrt": Operation(np.sqrt),
    "abs": Operation(np.abs),
    "sin": Operation(np.sin),
    "cos": Operation(np.cos),
    "tan": Operation(np.tan),
    "atan": Operation(np.arctan),
    "tanh": Operation(np.tanh),
    "logistic": Operation(special.expit),
    "logit": Operation(special.logit),
    "lgamma": Operation(special.gammaln),
    "normal_cdf": Operation(special.ndtr),
    "min": Operation(lambda *values: reduce(np.minimum, values), None),
    "max": Operation(lambda *values: reduce(np.maximum, values), None),
    "where": Operation(np.where, 3),
}
_OPERATIONS = OPERATORS | FUNCTIONS


class Expression:
    """A node of the tree. Equal trees compare equal, however they were typed."""

    def __call__(self, scope: Scope) -> Floats:
        """Broadcasts the scope's arrays. A condition gives 1 or 0, and an undefined value NaN."""
        with np.errstate(all="ignore"):
            return np.asarray(self.evaluate(scope), dtype=float)

    def evaluate(self, scope: Scope) -> Column | float | str:
        raise NotImplementedError

    def walk(self) -> Iterator["Expression"]:
        yield self

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Every name, in order of appearance. `pi` and `inf` count, since a user's own name wins."""
        return tuple(dict.fromkeys(node.name for node in self.walk() if isinstance(node, Name)))


@dataclass(frozen=True)
class Number(Expression):
    value: float

    def evaluate(self, scope: Scope) -> float:
        return self.value


@dataclass(frozen=True)
class Text(Expression):
    """Stands only beside == or !=, to test a column of labels."""

    value: str

    def evaluate(self, scope: Scope) -> str:
        return self.value


@dataclass(frozen=True)
class Name(Expression):
    name: str

    def evaluate(self, scope: Scope) -> Column | float:
        return scope[self.name] if self.name in scope else CONSTANTS[self.name]


@dataclass(frozen=True)
class Call(Expression):
    operation: str
    operands: tuple[Expression, ...]

    def evaluate(self, scope: Scope) -> Numbers:
        return _OPERATIONS[self.operation].apply(*[operand.evaluate(scope) for operand in self.operands])

    def walk(self) -> Iterator[Expression]:
        yield self
        for operand in self.operands:
            yield from operand.walk()


def is_whole_power(node: Expression) -> bool:
    """Such as x^2, which is smooth even where x is 0."""
    match node:
        case Call("^", (_, Number(power))):
            return power in range(100)
    return False


def switches(expression: Expression) -> list[Expression]:
    """Expressions whose zeros are the places where this one may jump or kink."""
    found: list[Expression] = []
    for node in expression.walk():
        if not isinstance(node, Call):
            continue
        if node.operation == "abs":
            found.append(node.operands[0])
        elif node.operation in ("<", "<=", ">", ">=", "min", "max"):
            found += [
                Call("-", (first, second))
                for index, first in enumerate(node.operands)
                for second in node.operands[index + 1 :]
            ]
    return found
