"""An expression's values, worked out again as sums of terms wherever floats overflow, vanish or cancel."""

from collections.abc import Callable
from functools import lru_cache, reduce

import numpy as np
from scipy import special

from mapgui.arrays import Flags, Floats
from mapgui.compute.derived.sums import APART, LARGEST, Sum, chosen
from mapgui.model.algebra import Applied
from mapgui.model.expression import FUNCTIONS, OPERATORS, Call, Expression, Scope
from mapgui.model.parsing import parse
from mapgui.model.rewriting import substituted

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")

_FEW_DIGITS, _PAST_FLOATS = 1e-8, 690.0
_OPERATIONS = OPERATORS | FUNCTIONS
_SATURATING = ("exp", "expm1", "logistic", "tanh", "normal_cdf")
_MAGNIFYING = ("log", "log2", "log10", "log1p", "logit", "sqrt", "^")
_ARITHMETIC: dict[str, Callable[..., Sum]] = {
    "+": Sum.__add__,
    "-": Sum.__sub__,
    "*": Sum.__mul__,
    "/": Sum.__truediv__,
    "negative": Sum.__neg__,
    "exp": Sum.exp,
    "log": Sum.log,
    "where": lambda condition, first, second: chosen(condition.sign != 0, first, second),
    "abs": lambda u: Sum(u.factors * u.sign, u.powers),
    "min": lambda *each: reduce(lambda u, v: chosen((u - v).sign <= 0, u, v), each),
    "max": lambda *each: reduce(lambda u, v: chosen((u - v).sign >= 0, u, v), each),
}
_SPELLED_OUT = {
    "expm1": "exp(u) - 1",
    "log1p": "log(1 + u)",
    "log2": "log(u) / log(2)",
    "log10": "log(u) / log(10)",
    "sqrt": "u^0.5",
    "logistic": "1 / (1 + exp(-u))",
    "logit": "log(u) - log(1 - u)",
    "tanh": "2 / (1 + exp(-2 * u)) - 1",
}
_NEAR_ZERO = {
    "sin": (0, 1, 0, -1 / 6),
    "cos": (1, 0, -1 / 2),
    "tan": (0, 1, 0, 1 / 3),
    "atan": (0, 1, 0, -1 / 3),
}


def carefully(expression: Expression, scope: Scope, least: float = 0.0) -> Floats:
    """What is not 0 comes out at `least` this large. A comparison that is too close to call is NaN."""
    if not _is_fragile(expression):
        return expression(scope)
    with np.errstate(all="ignore"):
        found, doubts = _watched(expression, scope)
        if least:
            doubts = doubts | (found == 0)
        if not doubts.any():
            return found
        values, doubts = np.array(found), np.broadcast_to(doubts, found.shape)
        names = (name for name in expression.names if name in scope)
        there = {name: np.broadcast_to(scope[name], doubts.shape)[doubts] for name in names}
        exact = _summed(expression, there, np.zeros(doubts.sum()))
        values[doubts] = np.where(exact.rounded == 0, exact.sign * least, exact.rounded)
    return values


@lru_cache(maxsize=256)
def _is_fragile(expression: Expression) -> bool:
    """Whether a later step may need the digits that an earlier one has lost."""
    calls = [node for node in expression.walk() if isinstance(node, Call) and node.names]
    return any(
        node.operation in _SATURATING
        or (node.operation == "^" and node.operands[1].names)
        or calls[0].operation in ("-", *COMPARISONS)
        for node in calls[1:]
    )


def _watched(expression: Expression, scope: Scope) -> tuple[Floats, Flags]:
    """The values as floats, and where they are in doubt."""
    if not (isinstance(expression, Call) and expression.names):
        return expression(scope), np.asarray(False)
    operation = expression.operation
    operands, doubts = zip(*(_watched(each, scope) for each in expression.operands), strict=True)
    values, doubt = np.asarray(_OPERATIONS[operation].apply(*operands)), reduce(np.logical_or, doubts)
    if not any(isinstance(each, Call) and each.names for each in expression.operands):
        return values, doubt
    first, last = np.abs(operands[0]), np.abs(operands[-1])
    if operation in ("+", "-", *COMPARISONS):
        gap = operands[0] - operands[1] if operation in COMPARISONS else values
        return values, doubt | (np.abs(gap) <= _FEW_DIGITS * first) | np.isnan(gap)
    if operation in ("*", "/"):
        # Beside a factor of ordinary size, what is too large or too small stays so.
        sizes = np.log(first), np.log(last) * (1 if operation == "*" else -1)
        return values, doubt | (sizes[0] * sizes[1] < -_PAST_FLOATS * 50)
    if operation in _MAGNIFYING:
        size = np.abs(np.log(first))
        return values, doubt | (size < _FEW_DIGITS) | (size > _PAST_FLOATS)
    return values, doubt


def _summed(expression: Expression, scope: Scope, zeros: Floats) -> Sum:
    if isinstance(expression, Applied):
        return Sum.of(
            expression.function(*(_summed(each, scope, zeros).rounded for each in expression.operands))
        )
    if not isinstance(expression, Call):
        return Sum.of(expression(scope) + zeros)
    operation = expression.operation
    if operation in _SPELLED_OUT:
        return _summed(
            substituted(parse(_SPELLED_OUT[operation]), {"u": expression.operands[0]}), scope, zeros
        )
    operands = [_summed(each, scope, zeros) for each in expression.operands]
    if operation in _ARITHMETIC:
        return _ARITHMETIC[operation](*operands)
    u, v, apply = operands[0], operands[-1], _OPERATIONS[operation].apply
    if operation == "^":
        return _power(u, v)
    if operation in COMPARISONS:
        side = np.where(np.isinf(u.factors[0]) & (u.factors[0] == v.factors[0]), 0.0, (u - v).sign)
        undecided = np.isnan(side) | ((side == 0) & u.is_beyond_floats)
        return Sum.of(np.where(undecided, np.nan, apply(side, 0.0)))
    if operation == "normal_cdf":
        tail = Sum.of(special.log_ndtr(-np.abs(u.rounded))).exp()
        return chosen(u.sign > 0, Sum.of(zeros + 1) - tail, tail)
    if operation == "atan" and (steep := np.abs(u.rounded) > 1 / APART).any():
        limit = Sum.of(u.sign * np.pi / 2)
        return chosen(steep, limit - Sum.of(zeros + 1) / u, u.series(np.arctan, _NEAR_ZERO[operation]))
    if operation in _NEAR_ZERO:
        return u.series(lambda x: np.asarray(apply(x)), _NEAR_ZERO[operation])
    return Sum.of(apply(*(each.rounded for each in operands)))


def _power(u: Sum, v: Sum) -> Sum:
    plain = u.rounded**v.rounded
    exact = u.is_short & (u.powers[0] == 0) & (np.abs(np.log(np.abs(plain))) < np.log(LARGEST))
    exact = (exact & (np.abs(plain - 1) > APART)) | (u.sign == 0) | (v.sign == 0)
    if exact.all():
        return Sum.of(plain)
    size = (v * _ARITHMETIC["abs"](u).log()).exp()
    return chosen(exact, Sum.of(plain), size * Sum.of(u.sign**v.rounded))
