"""What each kind of loss charges for a guess, and what it is called."""

from collections.abc import Mapping

import numpy as np

from mapgui.arrays import Floats, Numbers
from mapgui.model.document import Document, Loss
from mapgui.model.numbers import show
from mapgui.model.parsing import parse

GUESS = "guess"
TITLES = {
    "squared": "Squared",
    "absolute": "Absolute",
    "zero_one": "0-1",
    "pinball": "Pinball",
    "linex": "LINEX",
    "formula": "Formula",
    "matrix": "Cost table",
}


def title(loss: Loss) -> str:
    """With its parameters: "Pinball 3:1"."""
    if loss.tolerance:
        return f"0-1 ±{show(loss.tolerance, 3)}"
    if loss.under and loss.over:
        return f"Pinball {show(loss.under, 3)}:{show(loss.over, 3)}"
    return TITLES[loss.kind] + (f" {show(loss.asymmetry, 3)}" if loss.asymmetry else "")


def subject(document: Document, loss: Loss, chosen: str) -> str:
    """The quantity that is being guessed: the chosen one, unless a formula speaks of another."""
    if loss.kind not in ("formula", "matrix"):
        return chosen
    unknowns = [unknown.name for unknown in document.unknowns]
    named = [name for name in unknowns if name in parse(loss.expression or 0).names] or unknowns
    return chosen if chosen in named else named[0]


def charge(loss: Loss, guess: Numbers, truth: Mapping[str, Numbers], name: str) -> Floats:
    """The loss of guessing `name`, for any kind but a matrix."""
    if loss.expression is not None:
        charged = parse(loss.expression)({**truth, GUESS: guess})
        return charged + np.zeros(np.broadcast(guess, truth[name]).shape)
    miss = np.subtract(guess, truth[name], dtype=float)
    with np.errstate(all="ignore"):
        if loss.tolerance is not None:
            return np.asarray(np.abs(miss) > reach(guess, loss.tolerance), dtype=float)
        if loss.asymmetry is not None:
            return linex(loss.asymmetry * miss)
        if loss.kind == "squared":
            return np.asarray(miss**2)
        return np.maximum((loss.over or 1.0) * miss, -(loss.under or 1.0) * miss)


def reach(guess: Numbers, tolerance: float) -> Floats:
    """The tolerance, and a rounding error more: 0.8 is within 0.1 of 0.7, though not in floats."""
    return np.asarray(tolerance + 4 * np.spacing(np.abs(guess) + tolerance))


def linex(z: Numbers) -> Floats:
    """exp(z) - z - 1, with all its digits near 0."""
    with np.errstate(all="ignore"):
        series = np.square(z) / 2 * (1 + z / 3 * (1 + z / 4 * (1 + z / 5)))
        return np.where(np.abs(z) < 1e-3, series, np.expm1(z) - z)
