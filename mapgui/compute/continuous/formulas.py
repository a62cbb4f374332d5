"""A typed density, evaluated in logs so that exp(-x^2 / 2) is still there 60 sd out."""

import numpy as np

from mapgui.arrays import Floats, Numbers
from mapgui.compute.likelihood.landmarks import formula_marks
from mapgui.families.tails import log_one_minus_exp
from mapgui.model.algebra import log_of
from mapgui.model.expression import Call, Expression, Number, Scope

_LOG_RANGE = 700
_EXPONENTIALS = ("exp", "logistic", "normal_cdf")


def signed_log(expression: Expression, scope: Scope) -> tuple[Numbers, Numbers]:
    """The sign, and the log of the size."""
    match expression:
        case Call("*" | "/" as operation, (first, second)):
            (sign, size), (other_sign, other_size) = signed_log(first, scope), signed_log(second, scope)
            return sign * other_sign, size + other_size if operation == "*" else size - other_size
        case Call("^", (base, exponent)):
            (sign, size), power = signed_log(base, scope), exponent(scope)
            return sign**power, np.where(power == 0, 0.0, power * size)
        case Call("sqrt", (inner,)):
            sign, size = signed_log(inner, scope)
            return np.sqrt(sign), size / 2
        case Call("where", (condition, first, second)):
            chosen = condition(scope) != 0
            sign, size = np.where(chosen, _filled(first, scope), _filled(second, scope))
            return sign, size
        case Call(operation, _) if operation in _EXPONENTIALS:
            return 1.0, log_of(expression)(scope)
        case Call("log", (Call("+", (Number(1.0), small) | (small, Number(1.0))),)):
            return signed_log(Call("log1p", (small,)), scope)
    return _of_sum(expression, scope)


def _of_sum(expression: Expression, scope: Scope) -> tuple[Numbers, Numbers]:
    """Terms are added in logs where they leave the range of floats, or cancel as in exp(x) - 1."""
    value = expression(scope)
    sign, size = np.where(value < 0, -1.0, 1.0), np.log(abs(value))
    if not (isinstance(expression, Call) and expression.operation in ("+", "-")):
        return sign, size
    curved = any(isinstance(each, Call) and each.operation in _EXPONENTIALS for each in expression.operands)
    in_logs = curved | (abs(size) > _LOG_RANGE)
    if not in_logs.any():
        return sign, size
    first_sign, first = signed_log(expression.operands[0], scope)
    second_sign, second = signed_log(expression.operands[1], scope)
    second_sign = second_sign * (1.0 if expression.operation == "+" else -1.0)
    apart = np.maximum(first, second) + log_one_minus_exp(-np.abs(first - second))
    precise = np.where(first_sign == second_sign, np.logaddexp(first, second), apart)
    in_logs &= ~np.isnan(precise + first_sign + second_sign)
    return np.where(in_logs, np.where(first > second, first_sign, second_sign), sign), np.where(
        in_logs, precise, size
    )


def _filled(expression: Expression, scope: Scope) -> Floats:
    return np.array(np.broadcast_arrays(*signed_log(expression, scope), *scope.values())[:2], dtype=float)


def formula_landmarks(expression: Expression, name: str, low: float, high: float) -> tuple[Floats, Floats]:
    """Its sharp points, and where its peaks may be."""
    sharp, hints = [np.empty(0)], [np.empty(0)]
    for mark in formula_marks(expression, {}):
        (hints if mark.kind == "hint" else sharp).append(mark.places(name, low, high, {}) + 0.0)
    return np.unique(np.concatenate(sharp)), np.concatenate(hints)
