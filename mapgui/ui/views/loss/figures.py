"""The loss of one guess against the truth, and the expected loss of every guess."""

import math
from collections.abc import Iterator

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.discrete.atoms import AtomCurve
from mapgui.compute.distribution import Distribution, Interval
from mapgui.compute.framing import ceiling, trace
from mapgui.compute.losses.appraisal import Appraisal, cost_text
from mapgui.compute.losses.kinds import title
from mapgui.model.numbers import rounded, show
from mapgui.ui.controller import Controller
from mapgui.ui.plot.marks import Area, Axis, Bars, Colour, Figure, Handle, Heights, Line, Mark, Points, Rule
from mapgui.ui.views.loss.scores import BEST
from mapgui.ui.views.posterior.estimates import estimate_markers

_MOST_BARS = 120
_POSTERIOR_HEIGHT = 0.55
# A steep loss runs off the top rather than flatten its own valley.
_DEEPEST_VALLEY = 8.0


def shape_figure(appraisal: Appraisal, controller: Controller) -> Figure:
    loss, guess, name = appraisal.loss, appraisal.guess, appraisal.scale.name
    posterior = appraisal.risks.posterior

    def marks(shown: Interval) -> list[Mark]:
        corners = guess + np.array([-1, 1]) * (loss.tolerance or 0.0)
        truths = appraisal.points(shown, corners)
        x, y = appraisal.risks.shape(loss, guess, truths)
        heights = _heights(y, float(np.nanmedian(y[np.isfinite(y)])) if np.isfinite(y).any() else 0.0)
        return [
            *_posterior_marks(posterior, shown, heights),
            Line(x, y, "text", "Loss", width=2.4) if x is truths else Points(x, y, "text", "Loss"),
            *_guess_marks(appraisal, controller, shown, "", None),
            heights,
        ]

    return Figure(
        Axis(f"if the true {name} is this", appraisal.span),
        marks,
        Axis("What your guess loses"),
        f"The loss of guessing {show(guess)}, against the truth",
        subject=name,
    )


def risk_figure(appraisal: Appraisal, controller: Controller) -> Figure:
    risk, best, wording = appraisal.risk, appraisal.best, appraisal.wording
    name = appraisal.scale.name

    def marks(shown: Interval) -> list[Mark]:
        x = appraisal.guesses(shown)
        y = risk.along(x) if best.expected_loss != math.inf else np.full(len(x), np.inf)
        near = np.interp(appraisal.risks.posterior.central(0.8), x, y)
        heights = _heights(y, float(near.max()))
        return [
            Line(x, y, "text", width=2.6)
            if np.isfinite(y).any()
            else _out_of_reach(shown, best.expected_loss),
            *estimate_markers(wording),
            *_best_marks(appraisal),
            *_guess_marks(appraisal, controller, shown, "Your guess", appraisal.cost),
            heights,
        ]

    def readout(x: float, _: float) -> list[tuple[str, Colour]]:
        return [(f"Guess {wording.number(x)}", "text")]

    action = "none" if best.action is None else wording.number(best.action, max(wording.digits, 6))
    least = cost_text(best.expected_loss, 6)
    return Figure(
        Axis(f"{title(appraisal.loss)} loss to expect, for each guess of {name}", appraisal.span),
        marks,
        Axis(shown=best.expected_loss != math.inf),
        f"{title(appraisal.loss)} loss: best guess {action}, expected loss {least}",
        readout,
        subject=name,
    )


def _out_of_reach(shown: Interval, cost: float) -> Rule:
    return Rule(0.9, "error", f"The expected loss is {cost_text(cost)}", upright=False)


def _heights(y: Floats, typical: float) -> Heights:
    finite = y[np.isfinite(y)]
    if not len(finite):
        return Heights(0.0, 1.0)
    low, high = float(finite.min()), float(finite.max())
    if typical > low:
        high = min(high, low + _DEEPEST_VALLEY * (typical - low))
    relief = high - low or abs(high) or 1.0
    return Heights(0.0 if 0 <= low <= relief else low - 0.2 * relief, low + 1.1 * relief)


def _best_marks(appraisal: Appraisal) -> Iterator[Mark]:
    best = appraisal.best
    if best.action is not None:
        label = f"Best {appraisal.wording.number(best.action, appraisal.wording.digits_from(3))}"
        yield Points(np.array([best.action]), np.array([best.expected_loss]), BEST, label, "star", 20)


def _guess_marks(
    appraisal: Appraisal, controller: Controller, shown: Interval, label: str, cost: float | None
) -> Iterator[Mark]:
    scale, guess = appraisal.scale, appraisal.guess

    def move(x: float, _: float) -> None:
        x, width = min(max(x, shown[0]), shown[1]), shown[1] - shown[0]
        atoms = appraisal.risks.posterior.atoms.at
        # A hand cannot hit an atom exactly, and under 0-1 loss nothing else counts.
        nearest = float(atoms[np.abs(atoms - x).argmin()]) if len(atoms) else math.inf
        value = nearest if abs(nearest - x) < width / 100 else rounded(x, width)
        controller.edit(scale.with_guess(controller.document, value), "Move your guess")

    yield Rule(guess, "accent")
    if cost is not None and math.isfinite(cost):
        yield Points(np.array([guess]), np.array([cost]), "accent", label, size=11)
    yield Handle(min(max(guess, shown[0]), shown[1]), None, "accent", "Drag your guess", move)


def _posterior_marks(posterior: Distribution, shown: Interval, heights: Heights) -> Iterator[Mark]:
    """Not to scale: it shows which losses weigh most."""
    room = _POSTERIOR_HEIGHT * (heights.high - heights.low)
    x, y = trace(posterior, shown)
    if len(x):
        y = heights.low + room * np.minimum(y / (ceiling(x, y) or 1), 2)
        yield Area(x, y, "posterior", "Posterior", heights.low, 0.2)
    atoms = posterior.atoms_to_draw(shown) if isinstance(posterior, AtomCurve) else posterior.atoms
    seen = slice(*atoms.at.searchsorted(shown))
    x, y = atoms.at[seen], atoms.probability[seen]
    if len(x) > _MOST_BARS:
        step, least = (x[-1] - x[0]) / _MOST_BARS, np.diff(x).min()
        targets = np.arange(x[0], x[-1], least * math.ceil(step / least) if least else step or 1.0)
        kept = np.unique(x.searchsorted(targets - least / 2))
        x, y = x[kept], y[kept]
    if len(x):
        y = heights.low + room * y / (1.0 if posterior.has_density else y.max() or 1.0)
        width = min((shown[1] - shown[0]) / 40, 0.8 * np.diff(x).min(initial=np.inf) or np.inf)
        yield Bars(x, y, width, "posterior", "" if posterior.has_density else "Posterior", opacity=0.45)
