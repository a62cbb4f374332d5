"""The chosen question, shaded under the prior and the posterior, with the answers to all of them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from mapgui.arrays import Flags, Floats
from mapgui.compute.derived.cuts import TooWavyError
from mapgui.compute.discrete import DiscreteSolution
from mapgui.compute.discrete.heaviest import runs
from mapgui.compute.distribution import Interval
from mapgui.compute.framing import frame, frame_quantity
from mapgui.compute.questions.answers import Answer
from mapgui.compute.questions.conditions import Region, shares_along, truths_at, turning_points
from mapgui.compute.questions.editing import chosen_question, range_question, with_dragged
from mapgui.compute.report import Report
from mapgui.compute.wording import Wording
from mapgui.model.document import Role
from mapgui.model.parsing import parse
from mapgui.ui.controller import Controller
from mapgui.ui.panels import Card, Cell
from mapgui.ui.plot.marks import Area, Axis, Figure, Handle, Mark, Marker, Span
from mapgui.ui.views.ask.page import Contents, Row
from mapgui.ui.views.posterior import posterior_figure
from mapgui.ui.views.posterior.curves import Curves
from mapgui.ui.views.posterior.handles import prior_handle_marks

_INVITATION = "Drag across the plot to ask about a range."
_ROLES: tuple[Role, ...] = ("prior", "posterior")
_MOST_ROWS, _MOST_SPANS = 5, 60


def looking_at(report: Report, **changes: str) -> Report:
    document = report.document
    return replace(report, document=document.but(view=document.view.but(**changes)))


def question_contents(report: Report, controller: Controller) -> Contents:
    report.require_posterior()
    index = chosen_question(report.document)
    answer = report.answers[index] if index < len(report.answers) else None
    if answer:
        report = looking_at(report, quantity=_subject(report, answer))
    draw = _density_figure if report.document.unknowns[0].kind == "continuous" else _bars_figure
    figure = draw(report, controller, answer)
    sentence = " ".join([*answer.cautions, answer.sentence]) if answer else _INVITATION
    if len(report.answers) > 1 or (report.answers and not answer):
        return Contents([figure], sentence, rows=list(_rows(report, index)))
    return Contents([figure], sentence, _cards(answer))


def _named(report: Report, answer: Answer) -> list[str]:
    return [name for name in parse(answer.text).names if name in report.quantities]


def _subject(report: Report, answer: Answer) -> str:
    """The one quantity that it names, or else an unknown: the chosen one, if that is among them."""
    named = _named(report, answer)
    fitting = named if len(named) == 1 else answer.unknowns
    return report.quantity.name if report.quantity.name in fitting else fitting[0]


def _cards(answer: Answer | None) -> list[Card]:
    """They keep their room while there is no question, so that the plot holds still under the first drag."""
    before, after, factor = _texts(answer) if answer else ("?", "?", "?")
    note = f"P({answer.text})" if answer else "the chance that it is true"
    return [
        Card("Before the data", before, note, "prior"),
        Card("After the data", after, note, "posterior"),
        Card("Bayes factor", factor, "odds after ÷ odds before"),
    ]


def _texts(answer: Answer) -> tuple[str, str, str]:
    return answer.shown(answer.prior), answer.shown(answer.posterior), answer.factor_text


def _rows(report: Report, chosen: int) -> Iterator[Row]:
    count = len(report.answers)
    first = max(min(chosen - _MOST_ROWS // 2, count - _MOST_ROWS), 0)
    title = "Question" if count <= _MOST_ROWS else f"Questions {first + 1} to {first + _MOST_ROWS} of {count}"
    yield title, Cell("Before the data", "prior"), Cell("After the data", "posterior"), "Bayes factor"
    for answer in report.answers[first : first + _MOST_ROWS]:
        yield [Cell(text, bold=answer.index == chosen) for text in (answer.text, *_texts(answer))]


def _density_figure(report: Report, controller: Controller, answer: Answer | None) -> Figure:
    quantity, every = report.quantity, Curves.of(report)
    curves = replace(every, by_role={role: each for role, each in every.by_role.items() if role in _ROLES})
    spans: tuple[Interval, ...] = ()
    alone = answer and _named(report, answer) == [quantity.name]
    shares = None
    if answer and not alone and len(answer.unknowns) > 1:
        shares = shares_along(answer.condition, quantity.name, report.solution)
    elif answer:
        with suppress(TooWavyError):
            condition = parse(answer.text) if alone else answer.condition
            spans = Region.of(condition, quantity.name, quantity.prior or report.posterior).spans
    # A drag holds the axis still, so a new frame would go unused.
    framed = None if controller.dragging else _framed(report, spans)
    handles = prior_handle_marks(report, controller)

    def marks(shown: Interval) -> list[Mark]:
        traces = curves.traces(shown)
        drawn: list[Mark] = []
        for role in traces if answer else ():
            assert answer
            label = f"{'Before' if role == 'prior' else 'After'} {answer.shown(getattr(answer, role))}"
            areas = list(curves.shading({"posterior": traces[role]}, spans[:_MOST_SPANS], label, role))
            if shares and role == "posterior" and len(x := traces[role][0]):
                # Of each height, the share that has the question true: so the area is its probability.
                areas = [Area(x, np.minimum(traces[role][1], 1e300) * np.interp(x, *shares), role, label)]
            drawn += (replace(area, opacity=0.1 if role == "prior" else 0.2) for area in areas)
        return [
            *drawn,
            *curves.marks(traces, shown, _ROLES),
            *handles(*traces.get("prior", (np.empty(0), np.empty(0)))),
            curves.heights(traces),
        ]

    return Figure(
        Axis(report.document.title_of(quantity.name), framed),
        marks,
        description=f"Shaded where {answer.text}" if answer else "Prior and posterior",
        readout=lambda x, _: list(curves.readout(x)),
        stroke=_stroke(report, controller),
        subject=(quantity.name, report.document.view.group),
    )


def _framed(report: Report, spans: Sequence[Interval]) -> Interval:
    """With room for the question's edges, if they are near."""
    low, high = framed = frame_quantity(report.quantity)
    beyond = [(end, end) for span in spans[:3] for end in span if np.isfinite(end) and not low <= end <= high]
    return frame(framed, beyond, report.posterior.support) if beyond else framed


def _bars_figure(report: Report, controller: Controller, answer: Answer | None) -> Figure:
    """The posterior view's bars, with a band behind those of which the question is true."""
    solution, quantity = report.solution, report.quantity
    assert isinstance(solution, DiscreteSolution)
    figure = posterior_figure(report, Wording(quantity, solution, report.document), controller, 3)
    candidates, bars, slots = solution.candidates, figure.marks, figure.x.ticks is not None
    assert callable(bars)
    bands: list[Span] = []
    if answer and quantity.name == candidates.name and not candidates.labels:
        at = turning_points(answer.condition, candidates.name, *candidates.at[[0, -1]])
        bands += _bands(
            at - at[0] if slots else at, truths_at(answer.condition, {candidates.name: at}) == 1, 1.0
        )
    elif answer and quantity.name == candidates.name:
        order = candidates.ascending if candidates.is_numeric else slice(None)
        holds = truths_at(answer.condition, candidates.values)[order] == 1
        bands += _bands(np.arange(len(holds), dtype=float) if slots else candidates.at[order], holds)
    elif answer and {*parse(answer.text).names} & {*report.quantities, *candidates.values} == {quantity.name}:
        at = (quantity.prior or report.posterior).atoms.at
        bands += _bands(at, truths_at(parse(answer.text), {quantity.name: at}) == 1)
    if answer and bands:
        bands[0] = replace(bands[0], label=answer.text)
    return replace(
        figure,
        marks=lambda shown: [
            *bands,
            *(each for each in bars(shown) if not isinstance(each, Marker | Handle)),
        ],
        stroke=None if slots else _stroke(report, controller),
    )


def _bands(at: Floats, holds: Flags, step: float | None = None) -> list[Span]:
    half = (step or float(np.diff(at).min(initial=1.0 if len(at) < 2 else np.inf))) / 2
    firsts, lasts = runs(holds)
    spans = zip(at[firsts[:_MOST_SPANS]].tolist(), at[lasts[:_MOST_SPANS]].tolist(), strict=True)
    return [Span(low - half, high + half, "accent", opacity=0.12) for low, high in spans]


def _stroke(report: Report, controller: Controller) -> Callable[[Sequence[tuple[float, float]]], None]:
    unknown, name = report.document.unknowns[0], report.quantity.name
    support = (report.quantity.prior or report.posterior).support
    whole = unknown.kind == "integer" and name == unknown.name

    def drag(points: Sequence[tuple[float, float]]) -> None:
        ends = points[0][0], points[-1][0]
        if ends[0] != ends[1]:
            width = min(float(np.ptp(frame_quantity(report.quantity))), 20 * abs(ends[1] - ends[0]))
            text = range_question(name, ends, support, width, whole=whole)
            controller.edit(with_dragged(controller.document, text), "Ask about a range")

    return drag
