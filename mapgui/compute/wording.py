"""A quantity's estimates in words and digits, for the window, the command line and exported reports."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from mapgui.compute.distribution import Distribution, Interval, Maximum, Peak
from mapgui.compute.solution import Quantity, Solution
from mapgui.lazy import cached_property
from mapgui.model.document import Document
from mapgui.model.numbers import show, telling_digits

Key = Literal["map", "ml", "mean", "median"]
NAMES: dict[Key, str] = {"map": "MAP", "ml": "ML", "mean": "Mean", "median": "Median"}

_KINDS = {
    "boundary": "highest at an edge",
    "unbounded": "infinitely high there",
    "tied": "equally high peaks",
    "plateau": "equally high all along",
    "none": "it never stops rising",
}
# A lesser peak is worth a word if it reaches a thousandth of the highest.
_NOTABLE_DROP = np.log(1000)


@dataclass(frozen=True)
class Estimate:
    key: Key
    value: float | None
    text: str
    note: str
    # Of a listed hypothesis.
    label: str | None = None

    @property
    def name(self) -> str:
        return NAMES[self.key]


def percent(share: float) -> str:
    return f"{show(100 * share, 10)}%"


def chance(probability: float) -> str:
    """Three digits, and more near 1, so that only certainty reads as 1."""
    nines = int(-np.log10(1 - probability)) if 0.9 < probability < 1 else 0
    return show(probability, min(max(3, nines + 2), 15))


def values_of(quantity: Quantity, posterior: Distribution | None) -> dict[Key, float | None]:
    return {
        "map": posterior.maximum.value if posterior else None,
        "ml": quantity.ml.value if quantity.ml else None,
        "mean": posterior.mean if posterior and quantity.is_numeric else None,
        "median": posterior.median if posterior and quantity.is_numeric else None,
    }


def region_of(posterior: Distribution, document: Document) -> tuple[Interval, ...]:
    """The interval of the kind that the document's view asks for."""
    if document.view.interval == "central":
        return (posterior.central(document.level),)
    return posterior.highest_density(document.level)


class Wording:
    def __init__(
        self, quantity: Quantity, solution: Solution, document: Document, least_digits: int = 4
    ) -> None:
        self.quantity, self.solution, self.document = quantity, solution, document
        self.posterior = posterior = quantity.posterior
        self.values = values_of(quantity, posterior)
        low, high = posterior.central(0.5) if posterior else (0.0, 0.0)
        self.spread = high - low
        self._least_digits = least_digits

    @cached_property
    def digits(self) -> int:
        return self.digits_from(self._least_digits)

    def digits_from(self, least: int) -> int:
        return telling_digits(map(self._tidy, self.values.values()), self.spread, least)

    def number(self, value: float, digits: int | None = None) -> str:
        curve = self.posterior or self.quantity.prior
        whole = curve and not curve.has_density and value == round(value)
        return show(self._tidy(value) or 0.0, 15 if whole else digits or self.digits, pad=not whole)

    def _tidy(self, value: float | None) -> float | None:
        """Rounding noise about zero would read as a finding."""
        accuracy = 1e-9 if len(self.document.unknowns) == 1 else 2e-5
        straddles = self.posterior and self.posterior.support[0] < 0 < self.posterior.support[1]
        return 0.0 if value and straddles and abs(value) < accuracy * self.spread else value

    @cached_property
    def estimates(self) -> tuple[Estimate, ...]:
        posterior, (_, _, mean, median) = self.posterior, self.values.values()
        ml = self._maximum("ml", self.quantity.ml, "likelihood")
        if posterior is None:
            absent = [
                Estimate(key, None, "none", "there is no posterior") for key in ("map", "mean", "median")
            ]
            return absent[0], ml, *absent[1:]
        best = self._maximum("map", posterior.maximum, "posterior")
        if median is None:
            return best, ml
        return (
            best,
            ml,
            Estimate("mean", None, "none", "the tail is too heavy")
            if mean is None
            else Estimate("mean", mean, self.number(mean), "least squared error"),
            Estimate("median", median, self.number(median), "least absolute error"),
        )

    def _maximum(self, key: Key, maximum: Maximum | None, curve: str) -> Estimate:
        if maximum is None:
            return Estimate(key, None, "none", f"the {curve} is zero")
        note = _KINDS.get(maximum.kind, f"peak of the {curve}")
        if key == "map" and maximum.kind == "atom" and self.posterior:
            note = f"probability {chance(self.posterior.heaviest)}"
        if maximum.label is not None:
            text = self._tied_labels(maximum) if maximum.kind == "tied" else maximum.label
        elif maximum.kind == "plateau" and maximum.range:
            text = "any value" if np.isinf(maximum.range).all() else self._span(maximum.range)
        elif maximum.kind == "tied":
            text = ", ".join(map(self.number, maximum.ties[:4])) + ", …" * (len(maximum.ties) > 4)
        else:
            text = "none" if maximum.value is None else self.number(maximum.value)
        return Estimate(key, maximum.value, text, note, maximum.label)

    def _tied_labels(self, maximum: Maximum) -> str:
        tied = [each.label for each in self.document.unknowns[0].hypotheses if each.value in maximum.ties]
        return " or ".join(tied) if len(tied) == len(maximum.ties) == 2 else f"{maximum.label} and others"

    def _span(self, span: Interval) -> str:
        digits = telling_digits(span, self.spread, self._least_digits - 1)
        return " to ".join(
            dict.fromkeys(self.number(end, digits) if np.isfinite(end) else show(end) for end in span)
        )

    @cached_property
    def region(self) -> tuple[Interval, ...]:
        return region_of(self.posterior, self.document) if self.posterior and self.quantity.is_numeric else ()

    @property
    def region_title(self) -> str:
        kind = "central interval" if self.document.view.interval == "central" else "highest density"
        return f"{percent(self.document.level)} {kind}"

    @property
    def region_text(self) -> str:
        unknown = self.document.unknowns[0]
        if unknown.hypotheses and unknown.name == self.quantity.name:
            inside = (
                each
                for each in unknown.hypotheses
                if any(low <= each.value <= high for low, high in self.region)
            )
            return ", ".join(each.label for each in inside if each.weight)
        return ", ".join(map(self._span, self.region[:6])) + ", …" * (len(self.region) > 6) or "none"

    @property
    def sd_text(self) -> str:
        sd = self.posterior.sd if self.posterior else None
        return f"sd {show(sd, self._least_digits - 1)}" if sd is not None else "no sd exists"

    @cached_property
    def other_peaks(self) -> tuple[Peak, ...]:
        """Peaks of the density that are not the MAP, and are high enough to matter."""
        posterior = self.posterior
        if not (posterior and posterior.has_density and posterior.peaks):
            return ()
        best, top = posterior.maximum, posterior.peaks[0].log_density
        if len(posterior.atoms.at):
            return posterior.peaks[:1]
        notable = [
            peak for peak in posterior.peaks if peak.log_density > top - _NOTABLE_DROP or top == np.inf
        ]
        return tuple(notable[max(len(best.ties), 1) :][:3])
