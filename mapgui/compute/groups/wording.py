"""A comparison of groups in words."""

import math

from mapgui.compute.distribution import Distribution
from mapgui.compute.groups.ranking import Ranking
from mapgui.compute.wording import chance
from mapgui.model.numbers import show, telling_digits

# The integrals are right to about a hundredth of this.
_FAINTEST = 1e-7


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
    """A median and an interval, to digits that tell them apart."""
    digits = telling_digits((low, median, high), high - low, least)
    tidy = [
        0.0 if abs(value) < 1e-8 * (high - low) and low < 0 < high else value for value in (median, low, high)
    ]
    middle, first, last = (show(value, digits) for value in tidy)
    return middle, f"{first} to {last}"


def described(posterior: Distribution, level: float) -> tuple[str, str]:
    return summary_texts(posterior.median, *posterior.central(level))


def verdict(ranking: Ranking, labels: list[str], name: str) -> str:
    if len(labels) == 1:
        return "There is only one group, so there is nothing to compare it with."
    best = int(ranking.highest.argmax())
    if ranking.highest[best] - ranking.highest.min() < _FAINTEST:
        return f"Every group is equally likely to have the highest {name}. {ranking.caution}".strip()
    return (
        f"{labels[best]} is the likeliest to have the highest {name}, with probability "
        f"{chance_text(float(ranking.highest[best]))}. Choose it, and you fall short of the best by "
        f"{shortfall_text(ranking, best)} on average. {ranking.caution}"
    ).strip()
