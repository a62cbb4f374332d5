"""Names that are used twice, or that an expression uses and nothing defines."""

from collections.abc import Collection, Iterable

from mapgui.model.errors import ModelError, refuse_unknown_name
from mapgui.model.expression import CONSTANTS, Text
from mapgui.model.parsing import parse


def refuse_repeats(names: Iterable[str], what: str, field: str) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise ModelError(f"The {what} '{name}' is used twice; each must be different.", field)
        seen.add(name)


def check_expression(source: str, names: Collection[str], what: str, field: str) -> None:
    expression = parse(source, what, field)
    for name in expression.names:
        if name not in CONSTANTS:
            refuse_unknown_name(name, names, f"{what}: the name", field)
    if any(isinstance(node, Text) for node in expression.walk()):
        raise ModelError(f"{what} must compare numbers, not quoted text; it is '{source}'.", field)
