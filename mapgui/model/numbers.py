"""Numbers as people type and read them."""

import math
import re
from collections.abc import Iterable
from itertools import pairwise

from mapgui.model.errors import ModelError

_DECIMAL = re.compile(r"[+-]?(?:(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:e[+-]?[0-9]+)?|inf(?:inity)?)")
_GROUPED = re.compile(
    r"[+-]?[1-9][0-9]{0,2}(?:(?:,[0-9]{3}){2,}|(?:,[0-9]{3})+\.[0-9]*|(?: [0-9]{3})+(?:\.[0-9]*)?)"
)
_COMMA_EITHER_WAY = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")
_MOST_DIGITS = 15


def read_number(text: str) -> float:
    """Takes `0.5`, `0,5`, `1e-3`, `1/3`, `95%` and `inf`; refuses `1,000`, which has two readings."""
    typed = " ".join(text.split())
    if not typed:
        raise ModelError("Type a number.")
    plain = typed.lower().replace("−", "-").replace("∞", "inf")
    if plain.endswith("%"):
        return _read_decimal(plain[:-1], typed) / 100
    above, bar, below = plain.partition("/")
    if not bar:
        return _read_decimal(above, typed)
    numerator, denominator = _read_decimal(above, typed), _read_decimal(below, typed)
    if denominator == 0 or math.isinf(denominator):
        raise ModelError(f"'{typed}' divides by {show(denominator)}.")
    return numerator / denominator


def _read_decimal(text: str, typed: str) -> float:
    text = text.strip()
    if _COMMA_EITHER_WAY.fullmatch(text):
        raise ModelError(
            f"'{text}' could be {text.replace(',', '')} or {text.replace(',', '.')}; type one of those."
        )
    if _GROUPED.fullmatch(text):
        return float(text.replace(",", "").replace(" ", ""))
    if not _DECIMAL.fullmatch(text):
        raise ModelError(f"'{typed}' is not a number.")
    return float(text.replace(",", "."))


def show(value: float, digits: int = 4, *, pad: bool = False) -> str:
    """To so many significant digits, but in full up to 10^10. `pad` keeps trailing zeros."""
    if not math.isfinite(value):
        return "undefined" if math.isnan(value) else "∞" if value > 0 else "-∞"
    if value == 0:
        return "0"
    if 10 ** (digits - 1) <= abs(value) < 1e10:
        return f"{value:.0f}"
    mantissa, _, exponent = format(value, f"{'#' * pad}.{digits}g").partition("e")
    return mantissa.rstrip(".") + (f"e{int(exponent)}" if exponent else "")


def telling_digits(values: Iterable[float | None], spread: float, least: int = 4) -> int:
    """Enough digits to show the spread, and to tell apart values that differ by more than their accuracy."""
    known = sorted(value for value in values if value is not None and math.isfinite(value))
    size = max(map(abs, known), default=0.0)
    digits = least
    if size and 0 < spread < math.inf:
        digits = min(max(least, math.ceil(math.log10(size) - math.log10(spread)) + 2), _MOST_DIGITS)
    distinct = [(a, b) for a, b in pairwise(known) if b - a > max(2e-6 * spread, 1e-13 * size)]
    while digits < _MOST_DIGITS and any(show(a, digits) == show(b, digits) for a, b in distinct):
        digits += 1
    return digits


def rounded(value: float, scale: float, digits: int = 3) -> float:
    """A dragged value without the digits that no hand could mean: it keeps so many digits of the scale."""
    return (
        round(float(value), digits - 1 - math.floor(math.log10(scale)))
        if 0 < scale < math.inf
        else float(value)
    )


def show_from_log(log_value: float, digits: int = 4, *, pad: bool = False) -> str:
    """A number given by its natural log, which may lie far beyond the range of floats."""
    if not 700 < abs(log_value) < math.inf:
        return show(math.exp(log_value), digits, pad=pad)
    power, fraction = divmod(log_value / math.log(10), 1)
    # The exponent uses up the log's digits.
    digits = min(digits, _MOST_DIGITS - len(f"{abs(power):.0f}"))
    if digits < 1:
        return f"10^({show(power)})"
    mantissa, _, carry = f"{10**fraction:.{digits - 1}e}".partition("e")
    return f"{mantissa}e{int(power) + int(carry)}"
