"""A typed question's answer: its probability before and after the data, and the Bayes factor between them."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from mapgui.compute.derived.careful import COMPARISONS
from mapgui.compute.derived.cuts import TooWavyError
from mapgui.compute.derived.quantity import IGNORED_MASS, WAVY, rough_cautions, unknowns_in
from mapgui.compute.questions.conditions import CONNECTIVES, Chance, chance_of
from mapgui.compute.solution import Solution
from mapgui.compute.summary import Json, plain
from mapgui.compute.wording import chance
from mapgui.lazy import cached_property
from mapgui.model.document import Document
from mapgui.model.errors import ModelError
from mapgui.model.expression import Call, Expression
from mapgui.model.numbers import show, show_from_log
from mapgui.model.parsing import parse
from mapgui.model.rewriting import substituted

# The slices of two unknowns leave out their far tails.
_FAINTEST_OF_TWO = 1e-6
_STRENGTHS = ((3, "hardly"), (10, "moderately"), (100, "strongly"), (math.inf, "very strongly"))


def condition_of(document: Document, index: int) -> Expression:
    """In terms of the unknowns alone."""
    text = document.questions[index]
    condition = parse(text)
    if not (isinstance(condition, Call) and condition.operation in COMPARISONS + CONNECTIVES):
        raise ModelError(
            f"Question {index + 1} must be a condition, with <, > or == in it; it is '{text}'.",
            f"questions/{index}",
        )
    return substituted(condition, {each.name: parse(each.expression) for each in document.derived})


@dataclass(frozen=True)
class Answer:
    """`before` solves the document without its data. Asking for the posterior may raise ModelError."""

    text: str
    index: int
    condition: Expression
    solution: Solution
    before: Callable[[], Solution]

    @cached_property
    def unknowns(self) -> list[str]:
        return unknowns_in(self.condition, self.solution)

    @cached_property
    def posterior(self) -> Chance | None:
        try:
            found = chance_of(self.condition, self.solution)
        except TooWavyError:
            raise self._refusal(WAVY) from None
        if found and found.undefined > IGNORED_MASS:
            share = show(found.undefined, 3)
            raise self._refusal(f"is undefined, or too close to call, with posterior probability {share}")
        return found

    @cached_property
    def prior(self) -> Chance | None:
        """None if the prior is improper, or has mass where the condition is undefined."""
        with suppress(TooWavyError):
            both = len(self.unknowns) > 1
            found = chance_of(self.condition, self.before() if both else self.solution, prior=not both)
            return found if found and found.undefined <= IGNORED_MASS else None
        return None

    @property
    def cautions(self) -> tuple[str, ...]:
        return rough_cautions(f"Question {self.index + 1}", self.posterior.error if self.posterior else 0.0)

    def _refusal(self, reason: str) -> ModelError:
        return ModelError(f"Question {self.index + 1}, '{self.text}', {reason}.", f"questions/{self.index}")

    def _is_faint(self, side: Chance | None) -> bool:
        return bool(side and len(self.unknowns) > 1 and abs(side.log_odds) > -math.log(_FAINTEST_OF_TWO))

    @property
    def log_bayes_factor(self) -> float | None:
        """Posterior odds over prior odds; None where the prior left no doubt, or gave no odds."""
        prior, posterior = self.prior, self.posterior
        if not (prior and posterior and math.isfinite(prior.log_odds)):
            return None
        return (
            None
            if self._is_faint(prior) or self._is_faint(posterior)
            else posterior.log_odds - prior.log_odds
        )

    def shown(self, side: Chance | None) -> str:
        if side is None:
            return "none"
        if self._is_faint(side):
            return f"under {show(_FAINTEST_OF_TWO)}" if side.log_odds < 0 else f"over {1 - _FAINTEST_OF_TWO}"
        if -math.inf < side.log_false < -14:
            return f"1 − {show_from_log(side.log_false, 2)}"
        return show_from_log(side.log_true, 3) if side.log_true < -14 else chance(side.probability)

    @property
    def factor_text(self) -> str:
        return "none" if self.log_bayes_factor is None else show_from_log(self.log_bayes_factor, 3)

    @property
    def sentence(self) -> str:
        """The Bayes factor in a first-year student's words."""
        factor, prior = self.log_bayes_factor, self.prior
        if prior is None:
            return "There is no Bayes factor: the prior is improper, or this is undefined under it."
        if self._is_faint(prior) or self._is_faint(self.posterior):
            return "This is too near to certain, one way or the other, for a Bayes factor to be measured."
        if factor is None:
            if prior.log_true < prior.log_false and "==" in self.text:
                return "A density gives a single value no probability. To test one, give it a point mass."
            side = "true" if prior.log_odds > 0 else "false"
            return f"The prior is sure that this is {side}, and no data can change that."
        if math.isinf(factor):
            return f"The data {'prove this' if factor > 0 else 'rule this out'}."
        if abs(factor) < 0.005:
            return "The data are as likely if this is true as if it is false, so they change nothing."
        sides = ("true", "false") if factor > 0 else ("false", "true")
        strength = next(word for limit, word in _STRENGTHS if abs(factor) < math.log(limit))
        return (
            f"The data are {show_from_log(abs(factor), 3)} times as likely if this is {sides[0]} as if it is "
            f"{sides[1]}, so they {strength} {'support it' if factor > 0 else 'count against it'}."
        )

    def to_dict(self) -> dict[str, Json]:
        factor = self.log_bayes_factor
        return {
            "condition": self.text,
            "probability": self.posterior and self.posterior.probability,
            "prior_probability": self.prior and self.prior.probability,
            "bayes_factor": None if factor is None or factor > 709 else math.exp(factor),
            "log_bayes_factor": plain(factor),
        }
