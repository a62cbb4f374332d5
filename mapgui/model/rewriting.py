"""Expressions changed by the program: trees back to text, and names replaced."""

import math
from collections.abc import Mapping

from mapgui.model.errors import ModelError
from mapgui.model.expression import Call, Expression, Name, Number, Text
from mapgui.model.parsing import parse, quote_name, quote_text

_COMPARISON, _SIGN, _POWER, _ATOM = 4, 7, 8, 9
_BINDING = {
    "or": 1, "and": 2, "not": 3, **dict.fromkeys(("==", "!=", "<", "<=", ">", ">="), _COMPARISON),
    "+": 5, "-": 5, "*": 6, "/": 6, "negative": _SIGN, "^": _POWER,
}  # fmt: skip


def written(expression: Expression) -> str:
    """Text that parses to the same tree."""
    match expression:
        case Number(value):
            return number_text(value)
        case Name(name):
            return quote_name(name)
        case Text(text):
            return quote_text(text)
        case Call("negative" | "not" as operation, (operand,)):
            return ("-" if operation == "negative" else "not ") + _bracketed(operand, _BINDING[operation])
        case Call("^", (base, exponent)):
            return f"{_bracketed(base, _ATOM)}^{_bracketed(exponent, _SIGN)}"
        case Call(operation, (left, right)) if operation in _BINDING:
            binding = _BINDING[operation]
            first = _bracketed(left, binding + (binding == _COMPARISON))
            return f"{first} {operation} {_bracketed(right, binding + 1)}"
    assert isinstance(expression, Call)
    return f"{expression.operation}({', '.join(map(written, expression.operands))})"


def number_text(value: float) -> str:
    """The shortest text that reads back as exactly this number."""
    return repr(float(value)).removesuffix(".0")


def _bracketed(expression: Expression, least: int) -> str:
    text = written(expression)
    if isinstance(expression, Call):
        binding = _BINDING.get(expression.operation, _ATOM)
    else:
        binding = _SIGN if text.startswith("-") else _ATOM
    return text if binding >= least else f"({text})"


def substituted(expression: Expression, replacements: Mapping[str, Expression]) -> Expression:
    if isinstance(expression, Call):
        return Call(
            expression.operation, tuple(substituted(each, replacements) for each in expression.operands)
        )
    return replacements.get(expression.name, expression) if isinstance(expression, Name) else expression


def plain_number(expression: Expression | None) -> float | None:
    """The value of a finite number with or without a sign; None for anything else."""
    match expression:
        case Number(value) if math.isfinite(value):
            return value
        case Call("negative", (Number(value),)) if math.isfinite(value):
            return -value
    return None


def as_argument(expression: Expression) -> float | str:
    number = plain_number(expression)
    return written(expression) if number is None else number


def parsed(source: str | float | None) -> Expression | None:
    """None where there is no expression, or an unreadable one, which checking reports."""
    try:
        return None if source is None else parse(source)
    except ModelError:
        return None


def names_in(*sources: str | float | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for tree in map(parsed, sources) if tree for name in tree.names))
