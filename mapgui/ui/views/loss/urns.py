"""The part of the view that repeats the experiment many times."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from PySide6.QtWidgets import QVBoxLayout, QWidget

from mapgui.compute.losses.kinds import title
from mapgui.compute.losses.urns import Average, Plan, Urns, many_urns
from mapgui.compute.wording import NAMES, Key
from mapgui.model.document import Document, Loss
from mapgui.ui.controller import Controller
from mapgui.ui.gradual import Gradual
from mapgui.ui.panels import Caption, Cell, Sheet
from mapgui.ui.plot.marks import Axis, Bars, Figure, Heights, Line, Mark
from mapgui.ui.plot.widget import Plot
from mapgui.ui.views.base import ESTIMATE_LOOKS
from mapgui.ui.views.loss.scores import loss_headings


@dataclass(frozen=True)
class Contest:
    """What to run, and the losses to score it by."""

    document: Document
    plan: Plan
    loss: Loss
    compared: list[Loss]
    keys: list[Key]


class UrnsPart(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._contest: Contest | None = None
        self.work = Gradual[Urns](self)
        self.work.changed.connect(self._show)
        self.plot = Plot(controller, "Average loss over many urns")
        self.sheet = Sheet("Average losses")
        self.sentence = Caption(2)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.plot, 1)
        column.addWidget(self.sheet)
        column.addWidget(self.sentence)

    def run(self, contest: Contest) -> None:
        self._contest = contest
        document, plan = contest.document, contest.plan
        self.work.ask(plan.key(document), many_urns(document, plan), dragging=self._controller.dragging)
        self.work.changed.emit()

    def _show(self) -> None:
        if not (contest := self._contest):
            return
        urns = self.work.result
        averages = [_averages(urns, loss, contest.keys) for loss in (contest.loss, *contest.compared)]
        self.plot.show_figure(_figure(contest, averages[0]))
        self.sheet.show_rows(
            ["Average loss", *loss_headings(contest.compared, contest.loss)],
            [
                [Cell(NAMES[key], ESTIMATE_LOOKS[key][0], True), *(_cell(each, key) for each in averages[1:])]
                for key in contest.keys
            ],
        )
        waiting = "Drawing urns…" if self.work.running else "Stopped before the first urn."
        self.sentence.show_text(
            self.work.reason or (urns.verdict(contest.loss, contest.keys) if urns else waiting)
        )


def _averages(urns: Urns | None, loss: Loss, keys: list[Key]) -> dict[Key, Average]:
    losses = urns.losses(loss) if urns else {}
    return {key: Average.of(losses[key]) for key in keys if key in losses}


def _cell(averages: Mapping[Key, Average], key: Key) -> Cell:
    if key not in averages:
        return Cell("")
    least = min((each.mean for each in averages.values() if not each.missing), default=math.nan)
    return Cell(averages[key].text, bold=averages[key].mean == least)


def _figure(contest: Contest, averages: Mapping[Key, Average]) -> Figure:
    marks: list[Mark] = []
    ends = [0.0]
    for place, (key, average) in enumerate(averages.items()):
        colour = ESTIMATE_LOOKS[key][0]
        if math.isfinite(average.mean + average.standard_error):
            low, high = average.mean - average.standard_error, average.mean + average.standard_error
            whisker = place + 0.05 * np.array([-1, 1, 0, 0, -1, 1])
            marks += [
                Bars(np.array([place]), np.array([average.mean]), 0.56, colour, opacity=0.5),
                Line(whisker, np.array([high, high, high, low, low, low]), "text", width=1.6),
            ]
            ends += [low, high]
    names = [NAMES[key] + (f"\n{averages[key].text}" if averages else "") for key in contest.keys]
    return Figure(
        # A blank title keeps room for the ticks' second line.
        Axis(" ", (-0.55, len(names) - 0.45), list(enumerate(names))),
        [*marks, Heights(1.05 * min(ends), 1.05 * max(ends) or 1.0)],
        Axis(f"{title(contest.loss)} loss: average ± standard error"),
        ", ".join(f"{NAMES[key]} {average.text}" for key, average in averages.items()),
        zoom="none",
    )
