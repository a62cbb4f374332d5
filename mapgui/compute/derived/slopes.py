"""The derivative of an expression, as another expression."""

import math
from functools import lru_cache, reduce

from scipy import special

from mapgui.model.algebra import ONE, Applied
from mapgui.model.expression import Call, Expression, Number
from mapgui.model.parsing import parse
from mapgui.model.rewriting import substituted

ZERO = Number(0.0)

_OF_U = {
    "negative": "-1",
    "exp": "exp(u)",
    "expm1": "exp(u)",
    "log": "1 / u",
    "log1p": "1 / (1 + u)",
    "log2": f"{1 / math.log(2)} / u",
    "log10": f"{1 / math.log(10)} / u",
    "sqrt": "0.5 / sqrt(u)",
    "abs": "where(u < 0, -1, 1)",
    "sin": "cos(u)",
    "cos": "-sin(u)",
    "tan": "1 / cos(u)^2",
    "atan": "1 / (1 + u^2)",
    "tanh": "4 * logistic(2 * u) * logistic(-2 * u)",
    "logistic": "logistic(u) * logistic(-u)",
    "logit": "1 / (u * (1 - u))",
    "normal_cdf": f"exp(-u^2 / 2) / {math.sqrt(2 * math.pi)}",
}


@lru_cache(maxsize=256)
def slope(expression: Expression, name: str) -> Expression:
    """Valid between the expression's jumps and kinks."""
    if name not in expression.names:
        return ZERO
    if not isinstance(expression, Call):
        return ONE
    operation, operands = expression.operation, expression.operands
    u, v = operands[0], operands[-1]
    du, dv = slope(u, name), slope(v, name)
    match operation:
        case "+" | "-":
            return du if dv == ZERO else Call(operation, (du, dv))
        case "*":
            return _plus(_times(du, v), _times(dv, u))
        case "/":
            return Call("/", (Call("-", (du, _times(dv, expression))), v))
        case "^":
            by_base = _times(du, _times(v, Call("^", (u, Call("-", (v, ONE))))))
            return _plus(by_base, _times(dv, _times(expression, Call("log", (u,)))))
        case "where":
            return Call("where", (u, slope(operands[1], name), dv))
        case "min" | "max":
            chosen = [(Call("==", (each, expression)), slope(each, name)) for each in operands]
            return reduce(lambda rest, pair: Call("where", (*pair, rest)), chosen[1:], du)
        case "lgamma":
            return _times(du, Applied(special.digamma, (u,)))
    return _times(du, substituted(parse(_OF_U[operation]), {"u": u})) if operation in _OF_U else ZERO


def _plus(first: Expression, second: Expression) -> Expression:
    return second if first == ZERO else first if second == ZERO else Call("+", (first, second))


def _times(first: Expression, second: Expression) -> Expression:
    return ZERO if first == ZERO else second if first == ONE else Call("*", (first, second))
