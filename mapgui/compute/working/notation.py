"""Formulas as plain values, for a view to typeset."""

from dataclasses import dataclass

from mapgui.model.document import Role


@dataclass(frozen=True)
class Term:
    text: str
    # Which curve it belongs to, which gives its colour.
    role: Role | None = None
    power: str = ""


Run = tuple[Term | str, ...]


@dataclass(frozen=True)
class Fraction:
    above: Run
    below: Run


@dataclass(frozen=True)
class Line:
    heading: str
    formula: tuple[Term | Fraction | str, ...] = ()
    remark: str = ""


def spoken(line: Line) -> str:
    """On one line, for screen readers."""

    def said(part: Term | Fraction | str) -> str:
        if isinstance(part, Fraction):
            return f"({''.join(map(said, part.above))}) / ({''.join(map(said, part.below))})"
        return part if isinstance(part, str) else part.text + f"^{part.power} " * bool(part.power)

    return " ".join(f"{line.heading}: {''.join(map(said, line.formula))} {line.remark}".split())
