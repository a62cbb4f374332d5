"""A typed density, evaluated in logs so that exp(-x^2 / 2) is still there 60 sd out."""

import numpy as np

from mapgui.arrays import Floats, Numbers
from mapgui.compute.likelihood.landmarks import formula_marks
from mapgui.model.algebra import log_of
from mapgui.model.expression import Call, Expression, Scope

_LOG_SMALLEST, _LOG_LARGEST = -700, 700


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
        case Call("exp" | "logistic" | "normal_cdf", _):
            return 1.0, log_of(expression)(scope)
    value = expression(scope)
    sign, size = np.where(value < 0, -1.0, 1.0), np.log(abs(value))
    match expression:
        case Call("+", (first, second)) if not np.all((size > _LOG_SMALLEST) & (size < _LOG_LARGEST)):
            (first_sign, first_size), (second_sign, second_size) = (
                signed_log(each, scope) for each in (first, second)
            )
            size = np.where(first_sign == second_sign, np.logaddexp(first_size, second_size), size)
    return sign, size


def _filled(expression: Expression, scope: Scope) -> Floats:
    return np.array(np.broadcast_arrays(*signed_log(expression, scope), *scope.values())[:2], dtype=float)


def formula_landmarks(expression: Expression, name: str, low: float, high: float) -> tuple[Floats, Floats]:
    """Its sharp points, and where its peaks may be."""
    sharp, hints = [np.empty(0)], [np.empty(0)]
    for mark in formula_marks(expression, {}):
        (hints if mark.kind == "hint" else sharp).append(mark.places(name, low, high, {}) + 0.0)
    return np.unique(np.concatenate(sharp)), np.concatenate(hints)
