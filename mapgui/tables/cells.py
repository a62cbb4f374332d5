"""What one cell holds: a number however it was typed, a mark for a missing value, or words."""

import re
import unicodedata
from functools import lru_cache
from math import inf
from typing import NamedTuple

# Ends a number that a workbook stored as one: its point says nothing about how others were typed.
STORED = "\r"
OTHER_MARK = {".": ",", ",": "."}

# Labels that come in pairs, with the one that usually counts as a success first.
OPPOSITES = (
    ("yes", "no"), ("y", "n"), ("true", "false"), ("t", "f"), ("heads", "tails"), ("head", "tail"),
    ("h", "t"), ("success", "failure"), ("s", "f"), ("pass", "fail"), ("passed", "failed"),
    ("win", "loss"), ("w", "l"), ("hit", "miss"), ("positive", "negative"), ("+", "-"),
    ("ja", "nein"), ("oui", "non"),
)  # fmt: skip

NOT_DETECTED = re.compile(
    r"\s*([<≤]=?\s*[a-z]{2,4}(?!>)|n[./]?d|b\.?d\.?l|blq|not detected|non-?detect|undetect\w+|below \w+)\b",
    re.IGNORECASE,
)

_NO_LABEL = {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL"}
_NO_NUMBER = re.compile(r"|n[./]?a\.?|[#<]n/?a>?|-?nan|null|none|missing|\\n|[.?–—]|-+", re.IGNORECASE)
_NAMED = {"true": 1.0, "false": 0.0, "wahr": 1.0, "falsch": 0.0, "vrai": 1.0, "faux": 0.0}
_SIGNS = str.maketrans({"−": "-", "–": "-", "‐": "-", "’": "'", "≤": "<", "≥": ">", "\0": None})
# 1.2×10^3, 1.2·10³, 10³ and Fortran's 1.2D+03.
_POWER_OF_TEN = re.compile(r"(?<=[0-9])(?: ?[×x*·] ?10\^|d(?=[-+][0-9]{2}))|(?P<alone>^10\^)", re.IGNORECASE)
_RAISED = re.compile("[⁺⁻]?[⁰¹²³⁴-⁹]+")
_NUMBER = re.compile(
    r"""(?:(?P<bound>[<>])=?\ *)? (?P<bracket>\()? (?:[$€£¥]\ ?)? (?P<sign>[-+])? [$€£¥]?
    (?:(?P<infinite>inf|infinity|∞) |
    (?P<digits>[.,]?[0-9](?:[0-9.,]|[ '][0-9])*) (?P<exponent>e[-+]?[0-9]{1,3})?)
    (?:\ ?(?P<percent>%)|\ ?[$€£¥])? (?(bracket)\)) (?P<after>[-+])?""",
    re.VERBOSE | re.IGNORECASE,
)
_EITHER_WAY = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}")
# Digits in threes, or in the Indian twos, and a fraction.
_WRITTEN_WITH = {
    mark: re.compile(
        rf"([0-9]*|[1-9][0-9]{{0,2}}(?:[ '{other}][0-9]{{2,3}})*[ '{other}][0-9]{{3}})(?:[{mark}]([0-9]*))?"
    )
    for mark, other in OTHER_MARK.items()
}


class Number(NamedTuple):
    value: float
    # -1 where the true value is at most this, 1 where it is at least this.
    side: int = 0
    # The decimal mark that the cell gives away, if any.
    shows: str = ""
    # The mark in a cell like 1,234, which may as well set off the thousands.
    doubt: str = ""
    percent: bool = False


@lru_cache(maxsize=4096)
def as_number(cell: str, decimal: str = "") -> Number | None:
    """`decimal` matters only to a cell like 1,234; without it the cell's own mark is taken for one."""
    if cell.endswith(STORED):
        return Number(float(cell))
    if len(cell) > 400:
        return None
    # Normalising alone would make 104 of 10⁴.
    text = unicodedata.normalize("NFKC", _RAISED.sub(r"^\g<0>", cell)).translate(_SIGNS).strip()
    text = _POWER_OF_TEN.sub(lambda power: "1e" if power["alone"] else "e", text)
    parts = _NUMBER.fullmatch(text)
    if parts is None:
        return Number(_NAMED[text.lower()]) if text.lower() in _NAMED else None
    minuses = [parts["sign"] == "-", bool(parts["bracket"]), parts["after"] == "-"]
    size = Number(inf) if parts["infinite"] else _unsigned(parts, decimal)
    if size is None or sum(minuses) > 1:
        return None
    # Survival tables write 12+ for "at least 12".
    side = -1 if parts["bound"] == "<" else int(parts["bound"] == ">" or parts["after"] == "+")
    return Number(-size.value if any(minuses) else size.value, side, size.shows, size.doubt, size.percent)


def _unsigned(parts: re.Match[str], decimal: str) -> Number | None:
    digits, percent = parts["digits"], bool(parts["percent"])
    either = _EITHER_WAY.fullmatch(digits)
    doubt = either[1] if either and not (parts["exponent"] or percent) else ""
    for mark in (doubt and decimal) or (either[1] if either else ".,"):
        if written := _WRITTEN_WITH[mark].fullmatch(digits):
            power = int((parts["exponent"] or "e0")[1:]) - 2 * percent
            value = float(f"0{''.join(filter(str.isdigit, written[1]))}.{written[2] or 0}e{power}")
            marked = "." in digits or "," in digits
            return Number(value, 0, mark if marked and not doubt else "", doubt, percent)
    return None


def is_number(cell: str) -> bool:
    return as_number(cell) is not None


def is_missing(cell: str) -> bool:
    """Whether this stands for no value among numbers. Na is sodium."""
    text = tidy(cell)
    return text != "Na" and _NO_NUMBER.fullmatch(text) is not None


def is_word(cell: str) -> bool:
    return not is_number(cell) and not is_missing(cell)


def as_label(cell: str) -> str:
    """Among labels, "none" and "-" mean something, so fewer marks stand for a missing value."""
    text = tidy(cell)
    return "" if text in _NO_LABEL else text


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.replace("\0", "").replace("\ufeff", "").strip())


def quoted(cell: str) -> str:
    """A cell as a message shows it."""
    text = tidy(cell)
    return f"'{text}'" if len(text) <= 40 else f"'{text[:39]}…'"
