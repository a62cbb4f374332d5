"""What the user may say about how a file is to be read."""

from collections.abc import Mapping
from dataclasses import dataclass

from mapgui.model.errors import ModelError

WHITESPACE = " "
ONE_COLUMN = ""


@dataclass(frozen=True)
class Options:
    """Whatever is None is worked out from the file. docs/data.md explains each."""

    sheet: str | int | None = None
    cells: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: int | None = None
    across: bool | None = None
    stacked: bool | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ModelError(f"The decimal mark must be '.' or ','; it is {self.decimal!r}.", "decimal")
        if self.separator is not None and (len(self.separator) > 1 or self.separator in ('"', "\n", "\r")):
            raise ModelError(
                f"The separator must be one character, and no quote or line end; it is {self.separator!r}.",
                "separator",
            )
        if self.header is not None and self.header < 0:
            raise ModelError(
                f"The header must be a row's number, or 0 for none; it is {self.header}.", "header"
            )

    @property
    def given(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if value is not None}

    def but(self, **changes: object) -> "Options":
        return Options(**{**vars(self), **changes})


class AmbiguousError(ModelError):
    """The file can be read in several ways. `answers` gives the options that choose each."""

    def __init__(self, question: str, answers: Mapping[str, Options]) -> None:
        ways = [
            ", ".join(f"{key}={value!r}" for key, value in options.given.items()) + f" for {answer}"
            for answer, options in answers.items()
        ]
        field = next(key for options in answers.values() for key in options.given)
        super().__init__(f"{question} Pass {', or '.join(ways)}.", field)
        self.question = question
        self.answers = answers
