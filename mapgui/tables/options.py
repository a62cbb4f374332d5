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


class AmbiguousError(ModelError):
    """The file can be read in several ways. `answers` gives the options that choose each."""

    def __init__(self, question: str, answers: Mapping[str, Options]) -> None:
        given = [
            {key: value for key, value in vars(each).items() if value is not None}
            for each in answers.values()
        ]
        ways = [
            ", ".join(f"{key}={value!r}" for key, value in arguments.items()) + f" for {answer}"
            for answer, arguments in zip(answers, given, strict=True)
        ]
        super().__init__(f"{question} Pass {', or '.join(ways)}.", next(iter(given[0])))
        self.question = question
        self.answers = answers
