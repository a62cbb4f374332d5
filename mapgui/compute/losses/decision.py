"""The risk that suits a loss, and the report's `decision`."""

import math
from collections.abc import Sequence

import numpy as np

from mapgui.arrays import Floats, Numbers
from mapgui.compute.losses.formula import FormulaRisk
from mapgui.compute.losses.formula_over_density import DensityFormulaRisk, JointFormulaRisk
from mapgui.compute.losses.kinds import charge, subject
from mapgui.compute.losses.linex import LinexRisk
from mapgui.compute.losses.matrix import cheapest, expected_costs
from mapgui.compute.losses.risk import PinballRisk, Risk, SquaredRisk
from mapgui.compute.losses.zero_one import ZeroOneRisk
from mapgui.compute.solution import PROBLEMS, Quantity, Solution
from mapgui.compute.summary import Json, plain
from mapgui.model.document import Document, Loss
from mapgui.model.expression import Expression
from mapgui.model.parsing import parse


class Risks:
    """Of guessing one quantity, which must have a posterior. The latest risk of each kind is kept.

    A `draft`, for the frames of a drag, finds best guesses and costs to fewer digits.
    """

    def __init__(
        self, document: Document, solution: Solution, quantity: Quantity, *, draft: bool = False
    ) -> None:
        assert quantity.posterior
        self.quantity, self.posterior, self.draft = quantity, quantity.posterior, draft
        self._document, self._solution = document, solution
        self._latest: dict[str, tuple[Loss, Risk]] = {}

    def under(self, loss: Loss) -> Risk:
        """Any loss but a matrix."""
        if loss.kind not in self._latest or self._latest[loss.kind][0] != loss:
            self._latest[loss.kind] = loss, self._risk(loss)
        return self._latest[loss.kind][1]

    def costs(self, loss: Loss, guesses: Sequence[float | None]) -> list[float]:
        """NaN for a guess that does not exist."""
        risk, known = self.under(loss), [guess for guess in guesses if guess is not None]
        rough = self.draft and self.posterior.has_density and risk.best.action is not None
        found = iter(risk.rough_costs(np.array(known)).tolist() if rough else map(risk.cost, known))
        return [math.nan if guess is None else next(found) for guess in guesses]

    def shape(self, loss: Loss, guess: float, truths: Floats) -> tuple[Floats, Floats]:
        """Truths, and what the guess costs at each. Any second unknown is held at its median."""
        name, values = self.quantity.name, dict[str, Numbers]()
        if self._others(parse(loss.expression or 0)):
            if self._document.unknowns[0].hypotheses:
                listed = self._solution.nodes().values
                return listed[name], charge(loss, guess, listed, name)
            values = {
                key: each.posterior.median
                for key, each in self._solution.quantities.items()
                if each.posterior
            }
        return truths, charge(loss, guess, {**values, name: truths}, name)

    def _others(self, formula: Expression) -> set[str]:
        return set(self._document.parameter_names).intersection(formula.names) - {self.quantity.name}

    def _risk(self, loss: Loss) -> Risk:
        if loss.expression is not None:
            return self._formula_risk(parse(loss.expression))
        if loss.tolerance is not None:
            return ZeroOneRisk(self.posterior, loss.tolerance, self.draft)
        if loss.asymmetry is not None:
            return LinexRisk(self.posterior, loss.asymmetry, self._document, self.quantity.name, self.draft)
        if loss.kind == "squared":
            return SquaredRisk(self.posterior)
        return PinballRisk(self.posterior, loss.under or 1.0, loss.over or 1.0)

    def _formula_risk(self, formula: Expression) -> Risk:
        posterior, name = self.posterior, self.quantity.name
        if posterior.has_density and not self._others(formula):
            return DensityFormulaRisk(posterior, formula, name, self.draft)
        kind = JointFormulaRisk if posterior.has_density else FormulaRisk
        return kind(posterior, formula, self._solution.nodes(), self.draft)


def decision_section(document: Document, solution: Solution) -> dict[str, Json]:
    """For a document that has a loss."""
    loss, unknown = document.loss, document.unknowns[0]
    assert loss
    if solution.problem:
        return {"action": None, "expected_loss": None, "note": PROBLEMS[solution.problem]}
    if loss.kind == "matrix":
        costs = expected_costs(loss, solution)
        chosen = cheapest(costs)
        return {"action": unknown.hypotheses[chosen].label, "expected_loss": float(costs[chosen])}
    name = subject(document, loss, unknown.name)
    best = Risks(document, solution, solution.quantities[name]).under(loss).best
    section: dict[str, Json] = {
        "about": name,
        "action": plain(best.action),
        "expected_loss": plain(best.expected_loss),
        "infinite": math.isinf(best.expected_loss),
    }
    labels = [each.label for each in unknown.hypotheses if each.value == best.action]
    if len(labels) == 1:
        section["label"] = labels[0]
    return section | ({"note": best.note} if best.note else {})
