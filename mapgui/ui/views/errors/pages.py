"""What each part of the view shows, as plain values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mapgui.compute.discrete import DiscreteSolution
from mapgui.compute.errors import Experiment, conditional_error
from mapgui.compute.report import Report
from mapgui.compute.solution import DoesNotApplyError
from mapgui.compute.wording import chance
from mapgui.ui.controller import Controller
from mapgui.ui.panels import Card
from mapgui.ui.plot.marks import Figure
from mapgui.ui.views.errors.comparison import Comparison, Rows
from mapgui.ui.views.errors.confusion import Confusion
from mapgui.ui.views.errors.controls import costs_of
from mapgui.ui.views.errors.missing import Missing
from mapgui.ui.views.errors.regions import Regions
from mapgui.ui.views.errors.sums import by_hypothesis, by_observation

PARTS = {
    "regions": "Decisions",
    "sums": "Two sums",
    "confusion": "Confusion",
    "costs": "Costs",
    "sizes": "More data",
}
_MOST_BESIDE_A_PLOT = 4


@dataclass(frozen=True)
class Page:
    sentence: str
    part: str = ""
    cards: Sequence[Card] = ()
    figures: Sequence[Figure] = ()
    confusions: Sequence[Confusion] = ()
    sums: Sequence[Rows] = ()
    rules: Rows | None = None
    # One of these two, or neither, says which inputs apply.
    comparison: Comparison | None = None
    missing: Missing | None = None


def page_of(report: Report, controller: Controller, part: str, dragging: bool) -> Page:
    document, solution = report.document, report.solution
    if not isinstance(solution, DiscreteSolution) or report.quantity.name != solution.candidates.name:
        return _missing_page(report, controller, "")
    part = "regions" if part == "costs" and not solution.candidates.labels else part
    try:
        experiment = replace(Experiment.of(document, solution), draft=dragging)
        if part == "costs":
            experiment = replace(experiment, costs=costs_of(document))
        comparison = Comparison(experiment, document, part)
    except DoesNotApplyError as reason:
        return _missing_page(report, controller, str(reason))
    page = Page("", part, [_conditional(report), *comparison.cards()], comparison=comparison)
    page = _filled(page, comparison, controller)
    notes = [page.sentence, comparison.method]
    if document.likelihood.observed_upper:
        notes.append("New observations are taken to be exact, not censored.")
    return replace(page, sentence=" ".join(filter(None, notes)))


def _filled(page: Page, comparison: Comparison, controller: Controller) -> Page:
    if page.part == "sizes":
        return replace(page, sentence="More data never raise the MAP rule's overall error.")
    if page.part == "sums":
        has_room = comparison.space.title and len(comparison.hypotheses) <= _MOST_BESIDE_A_PLOT
        meaning = comparison.space.title or "a whole data set"
        sentence = "Σ P(x) · P(error|x) and Σ P(H) · P(error|H) count the same mistakes, in another order."
        return replace(
            page,
            figures=[Regions(comparison, controller).figure] if has_room else [],
            sums=[by_observation(comparison), by_hypothesis(comparison)],
            sentence=sentence + f" Here x is: {meaning}." * (meaning != "x"),
        )
    if page.part == "costs":
        page = replace(page, cards=())
    if page.part == "confusion" or not comparison.space.title:
        sentence = "Each row is one truth, and shows how often the rule then makes each decision."
        return replace(
            page,
            confusions=[Confusion.of(comparison, key) for key in comparison.rules],
            rules=None if page.part == "confusion" else comparison.rows(),
            sentence=f"{sentence} {comparison.verdict}",
        )
    regions = Regions(comparison, controller)
    return replace(
        page,
        figures=[regions.figure],
        rules=comparison.rows(),
        sentence=f"{comparison.verdict} {regions.hint}",
    )


def _conditional(report: Report) -> Card:
    posterior = report.quantity.posterior
    if posterior is None:
        return Card("Error given these data", "none", "there is no posterior", "posterior")
    return Card(
        "Error given these data", chance(conditional_error(posterior)), "1 − P(MAP | data)", "posterior"
    )


def _missing_page(report: Report, controller: Controller, reason: str) -> Page:
    posterior, exact = report.posterior, _conditional(report)
    if not report.quantity.is_numeric:
        return Page(reason, cards=[exact])
    missing = Missing(report, controller)
    if posterior.heaviest:
        sentence = f"The MAP is exactly right with probability {chance(posterior.heaviest)}."
    else:
        sentence = (
            f"{missing.name} is continuous, so every estimate is wrong with probability 1, even the MAP."
        )
        exact = replace(exact, title="Any estimate is wrong", note="with this probability")
    return Page(
        f"{sentence} So ask how likely it is to miss by more than a tolerance: drag a circle. {reason}",
        cards=[replace(exact, width=1.15), *missing.cards()],
        figures=[missing.posterior_figure, missing.chance_figure],
        missing=missing,
    )
