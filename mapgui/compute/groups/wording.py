"""A comparison of groups in words."""

import math
from collections.abc import Sequence

from mapgui.compute.distribution import Distribution, Interval
from mapgui.compute.groups.contrast import Summary
from mapgui.compute.groups.ranking import Ranking
from mapgui.compute.wording import chance, percent, region_of
from mapgui.model.document import Document
from mapgui.model.numbers import show, telling_digits

# The integrals are right to about a hundredth of this.
_FAINTEST = 1e-7
_SURE = 1e-5
_MOST_SPANS = 2


def chance_text(probability: float) -> str:
    if probability < _FAINTEST:
        return f"under {show(_FAINTEST)}"
    return f"over {1 - _FAINTEST}" if probability > 1 - _FAINTEST else chance(probability)


def shortfall_text(ranking: Ranking, index: int) -> str:
    shortfall, worst = float(ranking.shortfall[index]), float(ranking.shortfall.max())
    if math.isfinite(worst) and shortfall < _FAINTEST * worst:
        return f"under {show(_FAINTEST * worst, 1)}"
    return show(shortfall, 3)


def summary_texts(median: float, low: float, high: float, least: int = 3) -> tuple[str, str]:
    return _texts(median, [(low, high)], least)


def contrast_texts(summary: Summary, title: str, level: float, least: int = 3) -> tuple[str, str, str]:
    """The median, a note with the interval, and a caution if they could not be found accurately."""
    median, interval = summary_texts(summary.median, summary.low, summary.high, least)
    caution = (
        f"The {title.lower()} could not be found to full accuracy: the chances that go with its median and "
        f"interval may be off by {summary.error:.1g}."
    )
    return median, f"central {percent(level)}: {interval}", "" if summary.error < _SURE else caution


def _texts(median: float, region: Sequence[Interval], least: int) -> tuple[str, str]:
    """A median and some intervals, to digits that tell them apart."""
    low, high = region[0][0], region[-1][1]
    digits = telling_digits((low, median, high), high - low, least)

    def text(value: float) -> str:
        return show(0.0 if abs(value) < 1e-8 * (high - low) and low < 0 < high else value, digits)

    spans = [text(first) if first == last else f"{text(first)} to {text(last)}" for first, last in region]
    return text(median), ", ".join(spans[:_MOST_SPANS]) + ", …" * (len(spans) > _MOST_SPANS)


def described(posterior: Distribution, document: Document) -> tuple[str, str]:
    """The median, and the interval of the kind that the document's view asks for."""
    return _texts(posterior.median, region_of(posterior, document), 3)


def spoken(label: str, word: str = "group") -> str:
    """In a sentence, a bare number would read as a value."""
    return label if any(map(str.isalpha, label)) else f"{word} {label}"


def verdict(ranking: Ranking, labels: list[str], name: str) -> str:
    if len(labels) == 1:
        return "There is only one group, so there is nothing to compare it with."
    best = int(ranking.highest.argmax())
    if ranking.highest[best] - ranking.highest.min() < _FAINTEST:
        return f"Every group is equally likely to have the highest {name}. {ranking.caution}".strip()
    cost = (
        f"Choose it, and you fall short of the best by {shortfall_text(ranking, best)} on average."
        if math.isfinite(ranking.shortfall[best])
        else "The tails are too heavy for an average shortfall."
    )
    return (
        f"The likeliest to have the highest {name} is {spoken(labels[best])}, with probability "
        f"{chance_text(float(ranking.highest[best]))}. {cost} {ranking.caution}"
    ).strip()
