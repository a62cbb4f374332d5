"""The families of distributions, by the names that documents use."""

from collections.abc import Mapping

from mapgui.families import bounded, counts, half_line, real_line
from mapgui.families.domain import COUNT, INTEGER, NON_NEGATIVE, POSITIVE, PROBABILITY, REAL, Domain
from mapgui.families.family import Argument, Family

FAMILIES: Mapping[str, Family] = {
    family.name: family for family in (*real_line.ALL, *half_line.ALL, *bounded.ALL, *counts.ALL)
}

__all__ = [
    "COUNT",
    "FAMILIES",
    "INTEGER",
    "NON_NEGATIVE",
    "POSITIVE",
    "PROBABILITY",
    "REAL",
    "Argument",
    "Domain",
    "Family",
]
