"""The step's curves, the trace, and the controls that play through the data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from mapgui.compute.report import Report, solve
from mapgui.compute.stepping import Steps, posterior_as_prior, step_shown, steps_of, with_step
from mapgui.compute.stepping.trace import Stop, counts_traced, steady_frame, trace
from mapgui.compute.wording import Wording
from mapgui.families import COUNT
from mapgui.model.document import Document, fingerprint
from mapgui.model.knobs import Knob, prior_knobs
from mapgui.ui.controller import Controller
from mapgui.ui.editors.knob_list import KnobList
from mapgui.ui.fields import button
from mapgui.ui.gradual import Gradual
from mapgui.ui.panels import Caption
from mapgui.ui.plot.marks import Figure
from mapgui.ui.plot.widget import Plot
from mapgui.ui.views.base import View
from mapgui.ui.views.posterior import PosteriorView, posterior_figure
from mapgui.ui.views.steps.trace import Trace

_PLAY_MS, _SLOWEST_MS = 12_000, 700


@dataclass(frozen=True)
class _Step:
    steps: Steps
    story: str
    figure: Figure
    trace: Trace
    # Of everything that the trace depends on.
    key: bytes
    has_posterior: bool


class StepsView(View[_Step]):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._step: _Step | None = None
        self._stops: Sequence[Stop] = ()
        self._played_to: Document | None = None
        self._session = object()
        self._work = Gradual[list[Stop]](self)
        self._work.changed.connect(self._show_trace)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._play_on)

        self.play_button = button("Play", self.next_part, "primary")
        self.play_button.setMinimumWidth(64)
        self.sliders = KnobList(controller, self._step_knobs, horizontal=True).follow()
        self.prior_button = button("Use this posterior as the prior", self._use_as_prior)
        self.heading = Caption(colour="text", bold=True)
        self.plot = Plot(controller, "The posterior at this step")
        self.trace_plot = Plot(controller, "The estimates, step by step")
        controls = QWidget()
        row = QHBoxLayout(controls)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(12)
        row.addWidget(self.play_button)
        row.addWidget(self.sliders, 1)
        row.addWidget(self.prior_button)
        self.column.addWidget(self.control(controls))
        self.column.addWidget(self.heading)
        self.column.addWidget(self.plot, 6)
        self.column.addWidget(self.trace_plot, 5)

    def prepare(self, report: Report, dragging: bool) -> _Step:
        document = report.document
        steps = steps_of(document)
        count = step_shown(document, steps.total)
        step = report if count == steps.total else solve(steps.first(count), draft=dragging)
        wording = Wording(step.quantity, step.solution, step.document)
        figure = posterior_figure(step, wording, self.controller, PosteriorView.stages)
        if step is not report and (steady := steady_frame(step.quantity, report.quantity)):
            figure = replace(figure, x=replace(figure.x, range=steady))
        seen = (
            document.view.quantity,
            document.view.interval,
            document.level,
            document.derived,
            document.draws,
        )
        return _Step(
            steps,
            steps.story(count, step.document),
            figure,
            Trace(document, step.quantity.name, steps.total, Stop.of(count, step), self._go_to),
            fingerprint(document.unknowns, document.batch, document.earlier, seen),
            step.solution.problem is None,
        )

    def present(self, prepared: _Step) -> None:
        self._step = prepared
        steps, count = prepared.steps, prepared.trace.now.count
        self.sliders.refresh(self.controller.document)
        self.heading.show_text(prepared.story)
        self.plot.show_figure(prepared.figure)
        # One group's step is no step of the whole document.
        divisible = steps.rest is not None and self.controller.document.likelihood.group is None
        self.prior_button.setEnabled(
            prepared.has_posterior and count > 0 and (divisible or count == steps.total)
        )
        self._work.ask(prepared.key, trace(steps), dragging=self.controller.dragging)
        self._show_trace()

    def knobs(self, document: Document) -> Sequence[Knob]:
        return [*self._step_knobs(document), *prior_knobs(document)]

    def next_part(self) -> None:
        """Plays or pauses. From the last step, playing starts again at the prior."""
        if self._timer.isActive() or not self._step:
            self._pause()
            return
        total = self._step.steps.total
        self._session, self._played_to = object(), self.controller.document
        self._timer.start(min(_PLAY_MS // len(counts_traced(total)), _SLOWEST_MS))
        self.play_button.setText("Pause")
        if step_shown(self.controller.document, total) == total:
            self._play_to(0)

    def finish(self) -> None:
        self._work.finish()

    def close_down(self) -> None:
        self._timer.stop()
        self._work.close()

    def hideEvent(self, event: QHideEvent) -> None:
        self._pause()

    def _step_knobs(self, document: Document) -> list[Knob]:
        if not self._step:
            return []
        total = self._step.steps.total
        write, count = partial(with_step, total=total), step_shown(document, total)
        return [Knob("view/step", "Observations", "step", count, write, COUNT, (0, total), fixed=True)]

    def _go_to(self, count: float, merge: object = None) -> None:
        if self._step:
            moved = with_step(self.controller.document, count, self._step.steps.total)
            self.controller.edit(moved, "Step through the data", merge)

    def _play_to(self, count: int) -> None:
        self._go_to(count, self._session)
        self._played_to = self.controller.document

    def _play_on(self) -> None:
        if self.controller.worker.busy or not self._step or not self._played_to:
            return
        total = self._step.steps.total
        count = step_shown(self.controller.document, total)
        following = next((each for each in counts_traced(total) if each > count), total)
        # A step taken by hand, or an undo, takes over from the player.
        interrupted = count != step_shown(self._played_to, total)
        if not interrupted:
            self._play_to(following)
        if interrupted or following == total:
            self._pause()

    def _pause(self) -> None:
        self._timer.stop()
        self.play_button.setText("Play")

    def _use_as_prior(self) -> None:
        self._pause()
        controller, step = self.controller, self._step
        # The step in sight must be of the present document.
        if step and not (controller.worker.busy or controller.error):
            count = step.trace.now.count
            moved = (
                step.steps.as_prior(count)
                if count < step.steps.total
                else posterior_as_prior(controller.document)
            )
            controller.edit(moved, "Use the posterior as the prior")

    def _show_trace(self) -> None:
        if self._step:
            self._stops = self._work.result or self._stops
            self.trace_plot.show_figure(self._step.trace.figure(self._stops, current=bool(self._work.result)))
