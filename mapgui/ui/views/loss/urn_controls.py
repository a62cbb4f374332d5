"""Where the truth comes from, how many urns are drawn, and the means to stop or draw again."""

from PySide6.QtWidgets import QProgressBar

from mapgui.compute.losses import urn_plans
from mapgui.compute.losses.urns import Urns
from mapgui.model.document import Document
from mapgui.ui.controller import Controller
from mapgui.ui.editors.panel import Panel
from mapgui.ui.fields import button, plain_label
from mapgui.ui.gradual import Gradual


class UrnControls(Panel):
    def __init__(self, controller: Controller, work: Gradual[Urns]) -> None:
        super().__init__(controller, horizontal=True)
        self._work = work
        self._bar = QProgressBar(textVisible=False, maximum=1000)
        self._bar.setAccessibleName("Urns drawn")
        self._bar.setFixedHeight(8)
        policy = self._bar.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self._bar.setSizePolicy(policy)
        self._button = button("Draw again", self._stop_or_draw)
        work.changed.connect(self._show_progress)

    def build(self, document: Document) -> None:
        counts = [(str(count), f"{count:,} urns") for count in urn_plans.COUNTS]
        truth = self.choice(
            "The truth", "", urn_plans.truth_options, urn_plans.truth_choice, urn_plans.with_truth_choice
        )
        count = self.choice(
            "Number of urns",
            "",
            lambda _: counts,
            lambda present: str(urn_plans.urn_count(present)),
            lambda before, key: before.with_setting(urn_plans.COUNT, float(key)),
        )
        truth.setMinimumWidth(190)
        count.setMinimumWidth(120)
        for widget in (plain_label("The truth is"), truth, count, self._button):
            self.add(widget)
        self.add(self._bar, 1)

    def _stop_or_draw(self) -> None:
        if self._work.running:
            self._work.stop()
            self._work.changed.emit()
        else:
            self.controller.edit(urn_plans.with_next_seed(self.controller.document), "Draw the urns again")

    def _show_progress(self) -> None:
        urns = self._work.result
        self._button.setText("Stop" if self._work.running else "Draw again")
        self._bar.setVisible(self._work.running)
        self._bar.setValue(1000 * urns.count // urns.plan.count if urns else 0)
