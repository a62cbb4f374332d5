"""The one exception that bad input raises, and the usual ways to word it."""

from collections.abc import Collection
from difflib import get_close_matches


class ModelError(ValueError):
    """Input that cannot be used. The message names the field, the rule and the value.

    `field` is a path into the document, such as "unknowns/0/prior/0/args/sd", for an editor to mark.
    """

    def __init__(self, message: str, field: str = "") -> None:
        super().__init__(message)
        self.field = field


def require(holds: bool, what: str, rule: str, value: object, field: str) -> None:
    if not holds:
        shown = f"{value:.12g}" if isinstance(value, int | float) else repr(value)
        raise ModelError(f"{what} must {rule}; it is {shown}.", field)


def refuse_unknown_name(name: str, known: Collection[str], what: str, field: str) -> None:
    if name not in known:
        near = get_close_matches(name, list(known), n=1)
        advice = f"Did you mean '{near[0]}'?" if near else f"The choices are: {', '.join(known) or 'none'}."
        raise ModelError(f"{what} '{name}' is not known. {advice}", field)
