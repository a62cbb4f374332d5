"""The numbers under the plots: two guesses as cards, or every estimate under every loss."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from mapgui.compute.losses.appraisal import Appraisal, compared_losses, cost_text, share_below
from mapgui.compute.losses.kinds import title
from mapgui.model.document import Loss
from mapgui.model.numbers import show, telling_digits
from mapgui.ui.panels import Card, Cell
from mapgui.ui.views.base import ESTIMATE_LOOKS

# The best guess is gold.
BEST = 4


@dataclass(frozen=True)
class Rows:
    heading: Sequence[str | Cell] = ()
    body: Sequence[Sequence[str | Cell]] = ()


def loss_headings(losses: Sequence[Loss], shown: Loss) -> list[Cell]:
    return [Cell(title(loss), "text" if loss == shown else "muted", loss == shown) for loss in losses]


def guess_cards(appraisal: Appraisal) -> list[Card]:
    best, cost, wording = appraisal.best, appraisal.cost, appraisal.wording
    action = "none" if best.action is None else wording.number(best.action)
    same = [
        each.name
        for each in wording.estimates
        if each.value is not None and wording.number(each.value) == action
    ]
    cards = [
        Card("Best guess", action, " = ".join(["", *same]).strip() or _hint(appraisal), BEST, "star"),
        Card(
            "Its expected loss",
            cost_text(best.expected_loss),
            "the least there is" * bool(best.action is not None),
            BEST,
        ),
        Card("Your guess", show(appraisal.guess, 12), "drag it", "accent", "circle"),
    ]
    extra = max(cost - best.expected_loss, 0.0)
    more = f"{show(extra, 3)} more" if extra > 1e-9 * abs(cost) else "as good as any"
    return [
        *cards,
        Card("Your expected loss", cost_text(cost), more if math.isfinite(extra) else "", "accent"),
    ]


def _hint(appraisal: Appraisal) -> str:
    """What the best guess is, where it is none of the four estimates."""
    loss = appraisal.loss
    if appraisal.best.action is None:
        return ""
    if loss.under and loss.over:
        return f"= {share_below(loss.under, loss.over)} point"
    if loss.asymmetry:
        return f"{'below' if loss.asymmetry > 0 else 'above'} the mean"
    return "→ MAP as tolerance → 0" if loss.tolerance else ""


def score_rows(appraisal: Appraisal) -> Rows:
    """In each column, the best of the four estimates is bold."""
    losses, wording = compared_losses(appraisal.document, appraisal.scale), appraisal.wording
    estimates = wording.estimates
    guesses = [*(each.value for each in estimates), appraisal.guess]
    *scores, own = zip(*(appraisal.risks.costs(loss, guesses) for loss in losses), strict=True)
    columns = [[cost for cost in column if math.isfinite(cost)] for column in zip(*scores, strict=True)]
    least = [min(column, default=math.nan) for column in columns]
    digits = [min(telling_digits(column, abs(low)), 6) for column, low in zip(columns, least, strict=True)]
    missing = "…" if appraisal.risks.draft else "none"

    def cells(costs: Sequence[float], *, ranked: bool = False) -> list[Cell]:
        return [
            Cell(
                missing if math.isnan(cost) else cost_text(cost, count),
                bold=ranked and cost <= low + 1e-9 * abs(low),
            )
            for cost, low, count in zip(costs, least, digits, strict=True)
        ]

    body: list[list[str | Cell]] = [
        [Cell(each.name, ESTIMATE_LOOKS[each.key][0], True), each.text, *cells(costs, ranked=True)]
        for each, costs in zip(estimates, scores, strict=True)
    ]
    best = [appraisal.risks.under(loss).best.expected_loss for loss in losses]
    body += [
        [Cell("Your guess", "accent", True), show(appraisal.guess, 12), *cells(own)],
        [Cell("Best guess", BEST, True), "", *cells(best)],
    ]
    return Rows(["Expected loss", appraisal.scale.name, *loss_headings(losses, appraisal.loss)], body)
