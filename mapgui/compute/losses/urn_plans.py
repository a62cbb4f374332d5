"""How a document's view settings say that its urns are to be drawn."""

import math
from functools import partial

from mapgui.compute.framing import hull
from mapgui.compute.losses.choosing import Scale
from mapgui.compute.losses.urns import PLACE, Plan
from mapgui.compute.report import Report
from mapgui.families import Domain
from mapgui.model.document import Document, Unknown
from mapgui.model.errors import require
from mapgui.model.knobs import Knob
from mapgui.model.numbers import rounded, show

COUNT = "loss.urns"
COUNTS = (100, 1000, 10_000)
_SEED, _SOURCE = "loss.seed", "loss.truth"
_PRIOR, _FIXED = "prior", "fixed"


def urn_count(document: Document) -> int:
    count = document.view.setting(COUNT, 1000.0)
    return int(count) if count in COUNTS else 1000


def with_next_seed(document: Document) -> Document:
    return document.with_setting(_SEED, _seed(document) + 1.0)


def truth_options(document: Document) -> list[tuple[str, str]]:
    listed = [(f"is {each.label}", f"always {each.label}") for each in document.unknowns[0].hypotheses]
    return [(_PRIOR, "drawn from the prior"), *(listed or [(_FIXED, "fixed at a value")])]


def truth_choice(document: Document) -> str:
    choice = document.view.setting(_SOURCE, _PRIOR)
    return choice if choice in dict(truth_options(document)) else _PRIOR


def with_truth_choice(document: Document, choice: str) -> Document:
    return document.with_setting(_SOURCE, choice)


def truth_knobs(document: Document, report: Report) -> list[Knob]:
    """One for each unknown whose true value is fixed. It starts at the posterior's median in this report."""
    if truth_choice(document) != _FIXED:
        return []
    return [
        _truth_knob(document, each, report) for each in document.unknowns if each.name in report.quantities
    ]


def plan_of(report: Report, name: str) -> Plan:
    document = report.document
    truth = {each.label.removeprefix("True "): each.value for each in truth_knobs(document, report)}
    place = [key for key, _ in truth_options(document)].index(truth_choice(document)) - 1
    if document.unknowns[0].hypotheses and place >= 0:
        truth = {PLACE: float(place)}
    return Plan(name, urn_count(document), _seed(document), truth)


def _seed(document: Document) -> int:
    seed = document.view.setting(_SEED, 1.0)
    return int(seed) if 0 <= seed < math.inf else 1


def _truth_knob(document: Document, unknown: Unknown, report: Report) -> Knob:
    quantity, key = report.quantities[unknown.name], f"{_SOURCE}.{unknown.name}"
    (low, high), whole = unknown.bounds, unknown.kind == "integer"
    rule = f"a {'whole ' * whole}number from {show(low)} to {show(high)}"
    domain, scale = Domain(rule, low, high, whole, includes_lower=low > -math.inf), Scale.of(quantity)
    usual = quantity.posterior.median if quantity.posterior else 0.0
    usual = usual if whole else min(max(rounded(usual, scale.spread, 2), low), high)
    value = document.view.setting(key, usual)
    value = value if domain.holds(value) else usual
    width = scale.span[1] - scale.span[0]
    span = (low, high) if high - low < 50 * width else hull(scale.span, (value - width, value + width))
    return Knob(
        f"view/{key}", f"True {unknown.name}", "loss", value, partial(_write, key, domain), domain, span
    )


def _write(key: str, domain: Domain, document: Document, value: float) -> Document:
    require(bool(domain.holds(value)), "The truth", f"be {domain.rule}", value, "")
    return document.with_setting(key, value)
