"""Which loss a document shows, and its parameters as knobs. A loss that is set aside keeps its parameters."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from mapgui.arrays import Flags, Numbers
from mapgui.compute.distribution import Interval
from mapgui.compute.framing import bulk, frame, hull
from mapgui.compute.losses.kinds import GUESS, TITLES
from mapgui.compute.losses.risk import spread, summed_atoms
from mapgui.compute.solution import Quantity
from mapgui.families import NON_NEGATIVE, POSITIVE, REAL, Domain
from mapgui.model.checking import check
from mapgui.model.checking.loss import LOSS_KEYS
from mapgui.model.document import Document, Loss
from mapgui.model.errors import require
from mapgui.model.knobs import Knob
from mapgui.model.knobs.knob import round_step
from mapgui.model.numbers import rounded
from mapgui.model.parsing import quote_name

# A cost table has a cell for every pair of hypotheses.
_MOST_HYPOTHESES = 50


class _NonZero(Domain):
    def holds(self, values: Numbers) -> Flags:
        return super().holds(values) & (values != 0)


_PARAMETERS = {
    "tolerance": ("Tolerance", NON_NEGATIVE),
    "under": ("Too low", POSITIVE),
    "over": ("Too high", POSITIVE),
    "asymmetry": ("Asymmetry", _NonZero("other than 0")),
}


@dataclass(frozen=True)
class Scale:
    """What it takes to give a loss parameters, and a guess a slider, that suit a posterior."""

    name: str = ""
    spread: float = 1.0
    span: Interval = (0.0, 1.0)
    # Off centre, so that there is something to improve on.
    first_guess: float = 0.0
    has_density: bool = True
    is_numeric: bool = True

    @classmethod
    def of(cls, quantity: Quantity) -> "Scale":
        posterior = quantity.posterior
        if posterior is None:
            return cls(quantity.name)
        width, low = spread(posterior), float(posterior.quantile(0.1))
        atoms = summed_atoms(posterior).at
        few = atoms if len(atoms) <= _MOST_HYPOTHESES else ()
        limits = posterior.support if posterior.has_density else (-math.inf, math.inf)
        span = frame(bulk(posterior) or (low, low), [(at, at) for at in few], limits)
        guess = rounded(low, width, 2) if posterior.has_density else low
        return cls(quantity.name, width, span, guess, posterior.has_density, quantity.is_numeric)

    def guess(self, document: Document) -> float:
        guess = document.view.setting(f"loss.guess.{self.name}", self.first_guess)
        return guess if math.isfinite(guess) else self.first_guess

    def with_guess(self, document: Document, guess: float) -> Document:
        require(math.isfinite(guess), "Your guess", "be a finite number", guess, "")
        return document.with_setting(f"loss.guess.{self.name}", guess)

    def guess_knob(self, document: Document) -> Knob:
        guess = self.guess(document)
        span = hull(self.span, (guess, guess))
        return Knob(f"view/guess/{self.name}", "Your guess", "loss", guess, self.with_guess, REAL, span)


def kinds_offered(document: Document) -> list[str]:
    has_table = bool(document.loss and document.loss.costs)
    listed = 0 < len(document.unknowns[0].hypotheses) <= _MOST_HYPOTHESES
    return [kind for kind in TITLES if kind != "matrix" or listed or has_table]


def shown_loss(document: Document, scale: Scale) -> Loss:
    """The document's own, or else the plainest that makes sense."""
    if document.loss:
        return document.loss
    plainest = (
        "squared" if scale.is_numeric else "matrix" if "matrix" in kinds_offered(document) else "zero_one"
    )
    return loss_of_kind(document, plainest, scale)


def loss_of_kind(document: Document, kind: str, scale: Scale) -> Loss:
    """With the parameters in use, or those last used, or ones that suit the scale."""
    if document.loss and document.loss.kind == kind:
        return document.loss
    view, blank = document.view, Loss("squared").but(kind=kind)
    if kind == "formula":
        truth = quote_name(document.unknowns[0].name)
        return blank.but(expression=view.setting("loss.expression", f"abs({GUESS} - {truth})^3"))
    if kind == "matrix":
        count = len(document.unknowns[0].hypotheses)
        kept = np.array(view.setting("loss.costs", (0.0,)))
        costs = kept.reshape(count, count) if kept.size == count**2 else 1 - np.eye(count)
        return blank.but(costs=tuple(map(tuple, costs.tolist())))
    usual = {
        "tolerance": round_step(scale.spread / 4) * scale.has_density,
        "under": 3.0,
        "over": 1.0,
        "asymmetry": round_step(0.7 / scale.spread),
    }
    kept_values = {key: view.setting(f"loss.{key}", usual[key]) for key in LOSS_KEYS[kind]}
    return blank.but(
        **{
            key: value if _PARAMETERS[key][1].holds(value) else usual[key]
            for key, value in kept_values.items()
        }
    )


def with_kind(document: Document, kind: str, scale: Scale) -> Document:
    loss = loss_of_kind(document, kind, scale)
    for key in LOSS_KEYS[document.loss.kind] if document.loss else ():
        value = getattr(document.loss, key)
        kept = tuple(np.ravel(value).astype(float).tolist()) if key == "costs" else value
        document = document.with_setting(f"loss.{key}", kept)
    return document.but(loss=loss)


def with_loss(document: Document, loss: Loss) -> Document:
    """Refuses a bad loss at once: in the document it would stop every view, with its field out of sight."""
    edited = document.but(loss=loss)
    check(edited)
    return edited


def loss_knobs(document: Document, scale: Scale) -> list[Knob]:
    loss = shown_loss(document, scale)

    def write(key: str, before: Document, value: float) -> Document:
        return with_loss(before, loss.but(**{key: value}))

    knobs = []
    for key in (key for key in LOSS_KEYS[loss.kind] if key in _PARAMETERS):
        (label, domain), value = _PARAMETERS[key], getattr(loss, key)
        usual = 2 * scale.spread if key == "tolerance" else 3 / scale.spread
        end = max(usual, 1.5 * abs(value))
        span = {"tolerance": (0.0, end), "asymmetry": (-end, end)}.get(key)
        knobs.append(Knob(f"loss/{key}", label, "loss", value, partial(write, key), domain, span))
    return knobs
