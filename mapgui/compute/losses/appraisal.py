"""The best guess and the user's own under the loss in sight, in numbers and in words."""

import math

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.distribution import Interval
from mapgui.compute.framing import hull
from mapgui.compute.losses.choosing import Scale, loss_of_kind, shown_loss
from mapgui.compute.losses.decision import Risks
from mapgui.compute.losses.kinds import subject
from mapgui.compute.report import Report
from mapgui.compute.solution import Quantity
from mapgui.compute.wording import Wording, percent
from mapgui.lazy import cached_property
from mapgui.model.document import Document, Loss
from mapgui.model.numbers import show

COMPARED_KINDS = ("squared", "absolute", "zero_one", "pinball", "linex")
_CURVE_POINTS = 160
_MOST_TEETH = 40


def guessed_quantity(report: Report) -> Quantity:
    document, chosen = report.document, report.quantity
    return report.quantities[subject(document, document.loss, chosen.name)] if document.loss else chosen


def compared_losses(document: Document, scale: Scale) -> list[Loss]:
    """The standard ones, and a formula if it is in use."""
    shown = shown_loss(document, scale)
    return [loss_of_kind(document, kind, scale) for kind in COMPARED_KINDS] + [shown] * (
        shown.kind == "formula"
    )


def cost_text(cost: float, digits: int = 4) -> str:
    return "infinite" if cost == math.inf else show(cost, digits, pad=cost != 1)


def share_below(under: float, over: float) -> str:
    """Of the best guess under pinball loss."""
    return percent(float(show(under / (under + over), 3)))


class Appraisal:
    """For any loss but a matrix."""

    def __init__(self, report: Report, risks: Risks, scale: Scale) -> None:
        self.document, self.risks, self.scale = report.document, risks, scale
        self.wording = Wording(risks.quantity, report.solution, report.document)
        self.loss = shown_loss(report.document, scale)
        self.risk = risks.under(self.loss)
        self.best = self.risk.best
        self.guess = scale.guess(report.document)
        (self.cost,) = risks.costs(self.loss, [self.guess])

    @cached_property
    def span(self) -> Interval:
        """The posterior's bulk, and the best guess wherever it is."""
        low, high = self.scale.span
        action = self.best.action
        if action is None or low < action < high:
            return low, high
        margin = (high - low) / 4 + min(abs(action - low), abs(action - high)) / 4
        return hull((low, high), (action - margin, action + margin))

    def points(self, shown: Interval, corners: Floats) -> Floats:
        """Across the stretch in sight, on each corner and just to either side of it."""
        corners = corners[(corners > shown[0]) & (corners < shown[1])]
        beside = corners[:, None] + (shown[1] - shown[0]) * np.array([-1e-6, 0, 1e-6])
        return np.union1d(np.linspace(*shown, _CURVE_POINTS), beside)

    def guesses(self, shown: Interval) -> Floats:
        """Where to draw the expected loss."""
        best = self.best.action or 0.0
        if self._is_whole and shown[1] - shown[0] > _MOST_TEETH:
            # Between integers it may be a comb, too fine to see.
            return best + np.union1d(np.round(np.linspace(*shown, 2 * _CURVE_POINTS) - best), [0.0])
        return self.points(shown, np.append(self.risk.corners, best))

    @property
    def _is_whole(self) -> bool:
        return any(each.name == self.scale.name and each.kind == "integer" for each in self.document.unknowns)

    @property
    def sentence(self) -> str:
        return self.best.note or self._lesson()

    def _lesson(self) -> str:
        loss, action = self.loss, self.best.action or 0.0
        if loss.kind == "squared":
            return "Squared loss is least at the mean. What is left there is the posterior's variance."
        if loss.kind == "absolute":
            return "Absolute loss is least at the median, where the truth is as likely above as below."
        if loss.tolerance == 0:
            return "Only an exact hit counts, so the best guess is the most probable value: the MAP."
        if loss.tolerance:
            return (
                f"The expected loss is the chance of missing by more than {show(loss.tolerance)}. "
                "Shrink the tolerance, and the best guess closes in on the MAP."
            )
        if loss.under and loss.over:
            share = share_below(loss.under, loss.over)
            return f"With these costs per unit, the best guess has {share} of the posterior below it."
        if loss.asymmetry:
            worse, side = ("high", "below") if loss.asymmetry > 0 else ("low", "above")
            return f"Guessing too {worse} costs exponentially more, so the best guess lies {side} the mean."
        return f"Your formula's expected loss is least at {self.wording.number(action)}."
