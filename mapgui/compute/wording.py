"""A quantity's estimates in words and digits, for the window, the command line and exported reports."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from mapgui.compute.distribution import Curve, Distribution, Interval, Maximum, Peak
from mapgui.compute.solution import PROBLEMS, Quantity, Solution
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
_NEAR_A_LIMIT = 0.99
# Prior and data conflict when their central intervals of this level do not meet.
_CONFLICT = 0.98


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


def _goes_past(likelihood: Curve, limit: float, end: float) -> bool:
    """Whether a fair part of the likelihood lies between the limit and that end of its own support."""
    if not isinstance(likelihood, Distribution):
        return likelihood.support[0] < limit < likelihood.support[1]
    below = float(likelihood.cdf(limit))
    return (below if end < limit else 1 - below) > 0.02


class Wording:
    def __init__(
        self, quantity: Quantity, solution: Solution, document: Document, least_digits: int = 4
    ) -> None:
        self._quantity, self._solution, self._document = quantity, solution, document
        self._posterior = posterior = quantity.posterior
        self.values = values_of(quantity, posterior)
        low, high = posterior.central(0.5) if posterior else (0.0, 0.0)
        self._spread = high - low
        self._least_digits = least_digits

    @cached_property
    def digits(self) -> int:
        return self.digits_from(self._least_digits)

    def digits_from(self, least: int) -> int:
        return telling_digits(map(self._tidy, self.values.values()), self._spread, least)

    def number(self, value: float, digits: int | None = None) -> str:
        curve = self._posterior or self._quantity.prior
        whole = curve and not curve.has_density and value == round(value)
        return show(self._tidy(value) or 0.0, 15 if whole else digits or self.digits, pad=not whole)

    def _tidy(self, value: float | None) -> float | None:
        """Rounding noise about zero would read as a finding."""
        accuracy = 1e-9 if len(self._document.unknowns) == 1 else 2e-5
        straddles = self._posterior and self._posterior.support[0] < 0 < self._posterior.support[1]
        return 0.0 if value and straddles and abs(value) < accuracy * self._spread else value

    @cached_property
    def estimates(self) -> tuple[Estimate, ...]:
        posterior, (_, _, mean, median) = self._posterior, self.values.values()
        ml = self._maximum("ml", self._quantity.ml, "likelihood")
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
        if key == "map" and maximum.kind == "atom" and self._posterior:
            note = f"probability {chance(self._posterior.heaviest)}"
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
        tied = [each.label for each in self._document.unknowns[0].hypotheses if each.value in maximum.ties]
        return " or ".join(tied) if len(tied) == len(maximum.ties) == 2 else f"{maximum.label} and others"

    def _span(self, span: Interval) -> str:
        digits = telling_digits(span, self._spread, self._least_digits - 1)
        return " to ".join(
            dict.fromkeys(self.number(end, digits) if np.isfinite(end) else show(end) for end in span)
        )

    @cached_property
    def region(self) -> tuple[Interval, ...]:
        return (
            region_of(self._posterior, self._document)
            if self._posterior and self._quantity.is_numeric
            else ()
        )

    @property
    def region_title(self) -> str:
        kind = "central interval" if self._document.view.interval == "central" else "highest density"
        return f"{percent(self._document.level)} {kind}"

    @property
    def region_text(self) -> str:
        unknown = self._document.unknowns[0]
        if unknown.hypotheses and unknown.name == self._quantity.name:
            inside = (
                each
                for each in unknown.hypotheses
                if any(low <= each.value <= high for low, high in self.region)
            )
            return ", ".join(each.label for each in inside if each.weight)
        return ", ".join(map(self._span, self.region[:6])) + ", …" * (len(self.region) > 6) or "none"

    @property
    def sd_text(self) -> str:
        sd = self._posterior.sd if self._posterior else None
        return f"sd {show(sd, self._least_digits - 1)}" if sd is not None else "no sd exists"

    @cached_property
    def other_peaks(self) -> tuple[Peak, ...]:
        """Peaks of the density that are not the MAP, and are high enough to matter."""
        posterior = self._posterior
        if not (posterior and posterior.has_density and posterior.peaks):
            return ()
        best, top = posterior.maximum, posterior.peaks[0].log_density
        if len(posterior.atoms.at):
            return posterior.peaks[:1]
        notable = [
            peak for peak in posterior.peaks if peak.log_density > top - _NOTABLE_DROP or top == np.inf
        ]
        return tuple(notable[max(len(best.ties), 1) :][:3])

    @property
    def sentence(self) -> str:
        """What is going on, in a first-year student's words."""
        if self._solution.problem or not self._posterior:
            return PROBLEMS[self._solution.problem] if self._solution.problem else ""
        parts = [
            *dict.fromkeys((*self._solution.cautions, *self._quantity.cautions)),
            self.doubt or self._about_peak(self._posterior) or self._about_prior(self._posterior),
        ]
        if self._posterior.mean is None and self._quantity.is_numeric:
            parts.append("The tail is so heavy that there is no mean.")
        return " ".join(parts)

    @cached_property
    def doubt(self) -> str | None:
        """Why the prior deserves a second look, if it does."""
        prior, likelihood, posterior = self._quantity.prior, self._quantity.likelihood, self._posterior
        if not (posterior and isinstance(prior, Distribution) and likelihood and self._quantity.is_numeric):
            return None
        if self._document.unknowns[0].kind == "listed":
            return None
        low, high = posterior.central(_NEAR_A_LIMIT)
        for limit, inner, outer in zip(prior.support, (low, high), likelihood.support, strict=True):
            if (
                limit != outer
                and abs(limit - inner) < self._spread / 20
                and _goes_past(likelihood, limit, outer)
            ):
                return (
                    f"The answer rests on the prior's limit at {show(limit, 6)}: the data would go past it."
                )
        if isinstance(likelihood, Distribution):
            believed, observed = prior.central(_CONFLICT), likelihood.central(_CONFLICT)
            if believed[1] < observed[0] or observed[1] < believed[0]:
                return "Prior and data conflict: each all but rules out what the other favours. Check both."
        return None

    def _brief(self, value: float) -> str:
        return self.number(value, self.digits_from(3))

    def _about_peak(self, posterior: Distribution) -> str | None:
        best, others = posterior.maximum, self.other_peaks
        if best.kind == "tied":
            count = "Two" if len(best.ties) == 2 else len(best.ties)
            return f"{count} equally high peaks, so there is no single MAP."
        if best.kind == "plateau":
            return "The posterior is level at its top, so there is no single MAP."
        if best.value is None:
            return "The posterior never stops rising, so there is no MAP."
        if best.kind == "atom" and others:
            mass = chance(posterior.heaviest)
            return (
                f"Formally the MAP is the point mass at {self._brief(best.value)}, with probability {mass}; "
                f"the density beside it peaks at {self._brief(others[0].at)}."
            )
        if best.kind == "unbounded":
            at = self._brief(best.value)
            return f"The density is infinite at {at}, so the MAP is there however little lies near it."
        if others:
            at = self._brief(others[0].at)
            return f"There is a lesser peak at {at}: one number cannot sum up this posterior."
        if best.kind == "boundary":
            at = self._brief(best.value)
            return f"The posterior is highest at an edge, {at}, so its slope there need not be zero."
        return None

    def _about_prior(self, posterior: Distribution) -> str:
        prior, likelihood, ml = self._quantity.prior, self._quantity.likelihood, self._quantity.ml
        best = posterior.maximum
        if ml and ml.kind == "plateau" and likelihood and ml.range == likelihood.support:
            return "The data favour no value over another, so the posterior is the prior."
        if not ml or ml.value is None or best.value is None:
            return "The likelihood has no peak, so there is no ML; the prior is what gives a MAP."
        agree = best.label == ml.label and abs(best.value - ml.value) <= 2e-6 * self._spread
        if self._quantity.name not in self._solution.quantities:
            return "On another scale the MAP moves, since density is stretched; ML stays at the same place."
        if len(self._document.unknowns) == 2:
            return "The other unknown is averaged out here, so this peak need not be the joint MAP."
        flat = prior and prior.maximum.kind in ("plateau", "tied")
        if agree:
            level = flat and (prior and prior.maximum.kind == "plateau")
            return "The prior is flat, so MAP equals ML." if level else "Here MAP equals ML."
        if best.label is not None:
            return f"The data favour {ml.label}, but the prior outweighs them: the MAP is {best.label}."
        peak = prior.maximum.value if prior and not flat else None
        start = f"The prior pulls the estimate from {self._brief(ml.value)} (ML)"
        if peak is not None and (peak - ml.value) * (best.value - ml.value) > 0:
            return f"{start} toward its own peak at {self._brief(peak)}."
        return f"{start} to {self._brief(best.value)} (MAP)."
