"""Checks of the loss."""

import math

from mapgui.model.checking.names import check_expression
from mapgui.model.document import Loss
from mapgui.model.errors import ModelError, require

LOSS_KEYS = {
    "squared": (), "absolute": (), "zero_one": ("tolerance",), "pinball": ("under", "over"),
    "linex": ("asymmetry",), "formula": ("expression",), "matrix": ("costs",),
}  # fmt: skip


def check_loss(loss: Loss, names: tuple[str, ...], hypotheses: int) -> None:
    for key in loss.__struct_fields__[1:]:
        if (getattr(loss, key) is not None) != (key in LOSS_KEYS[loss.kind]):
            verb = "needs the" if key in LOSS_KEYS[loss.kind] else "has no"
            raise ModelError(f"The {loss.kind} loss {verb} key '{key}'.", f"loss/{key}")
    if loss.tolerance is not None:
        require(
            0 <= loss.tolerance < math.inf, "Loss tolerance", "be 0 or more", loss.tolerance, "loss/tolerance"
        )
    for key, cost in (("under", loss.under), ("over", loss.over)):
        if cost is not None:
            require(0 < cost < math.inf, f"Loss cost '{key}'", "be above 0", cost, f"loss/{key}")
    if loss.asymmetry is not None:
        require(
            0 < abs(loss.asymmetry) < math.inf,
            "Loss asymmetry",
            "be other than 0",
            loss.asymmetry,
            "loss/asymmetry",
        )
    if loss.expression is not None:
        require(
            "guess" not in names,
            "With a formula loss, an unknown's name",
            "be another",
            "guess",
            "loss/expression",
        )
        check_expression(loss.expression, ("guess", *names), "The loss", "loss/expression")
    if loss.costs is not None:
        _check_costs(loss.costs, hypotheses)


def _check_costs(costs: tuple[tuple[float, ...], ...], hypotheses: int) -> None:
    if not hypotheses:
        raise ModelError("The matrix loss needs an unknown with listed hypotheses.", "loss/kind")
    rule = f"be {hypotheses}, one for each hypothesis"
    require(len(costs) == hypotheses, "The number of rows of loss costs", rule, len(costs), "loss/costs")
    for row, line in enumerate(costs):
        require(
            len(line) == hypotheses,
            f"The length of row {row + 1} of loss costs",
            rule,
            len(line),
            f"loss/costs/{row}",
        )
        for column, cost in enumerate(line):
            what = f"The cost in row {row + 1}, column {column + 1}"
            require(math.isfinite(cost), what, "be finite", cost, f"loss/costs/{row}/{column}")
