"""The widgets of the view. Each part shows some of them."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from mapgui.compute.report import Report
from mapgui.model.document import Document
from mapgui.model.errors import require
from mapgui.model.knobs import Knob
from mapgui.ui.controller import Controller
from mapgui.ui.editors.controls import Choice
from mapgui.ui.fields import NumberField, plain_label
from mapgui.ui.panels import Caption, Cards, Sheet
from mapgui.ui.plot.widget import Plot
from mapgui.ui.views.base import View
from mapgui.ui.views.errors.comparison import TITLES, Comparison, choice_setting
from mapgui.ui.views.errors.confusion import ConfusionMatrix
from mapgui.ui.views.errors.controls import CostEditor, sample_size_knobs, with_sample_size
from mapgui.ui.views.errors.missing import tolerance_setting
from mapgui.ui.views.errors.pages import PARTS, Page, page_of
from mapgui.ui.views.errors.sizes import SizePlot
from mapgui.ui.views.parts import Parts

W = TypeVar("W", bound=QWidget)
T = TypeVar("T")

_PROJECTED_CARDS = 3
_SUM_TITLES = ("Summed over observations x", "Summed over true hypotheses H")


def _row(*widgets: QWidget, spacing: int = 18) -> QWidget:
    holder = QWidget()
    row = QHBoxLayout(holder)
    row.setContentsMargins(0, 0, 0, 0)
    row.setSpacing(spacing)
    for widget in widgets:
        row.addWidget(widget)
    return holder


class _Sums(QWidget):
    """The two tables side by side, and the plot in the room that they leave."""

    def __init__(self, sheets: Sequence[Sheet], plot: Plot) -> None:
        super().__init__()
        self._sheets, self._plot = sheets, plot
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 8, 0, 0)
        self._grid.setHorizontalSpacing(48)
        self._grid.setRowStretch(2, 1)
        for column, (sheet, share) in enumerate(zip(sheets, (7, 5), strict=True)):
            title = Caption(colour="text", bold=True)
            title.show_text(sheet.accessibleName())
            self._grid.addWidget(title, 0, column)
            self._grid.setColumnStretch(column, share)
        self._grid.addWidget(sheets[1], 1, 1, Qt.AlignmentFlag.AlignTop)
        self._long: bool | None = None
        self.arrange()

    def arrange(self) -> None:
        first, second = self._sheets
        long = len(first.rows) > len(second.rows) + 1
        if long != self._long:
            self._long = long
            self._grid.addWidget(first, 1, 0, 1 + long, 1, Qt.AlignmentFlag.AlignTop)
            self._grid.addWidget(self._plot, 2, int(long), 1, 2 - long)


def _fill(widgets: Sequence[W], contents: Sequence[T], show: Callable[[W, T], None]) -> None:
    """Widgets that get nothing are hidden."""
    for index, widget in enumerate(widgets):
        widget.setVisible(index < len(contents))
    for widget, content in zip(widgets, contents, strict=False):
        show(widget, content)


class ErrorsView(View[Page]):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._page, self._roomy = Page(""), True
        self.parts = Parts(controller, "errors", PARTS)
        self.rule = Choice("Rule shown", self._choose_rule)
        self.rule.setMinimumContentsLength(11)
        self.sample_size = self._field("Sample size", self._set_size, self._set_size)
        self.tolerance = self._field("Tolerance", self._set_tolerance)
        self.parts.row.addWidget(self.rule)
        self.parts.row.addWidget(_row(plain_label(" Sample size"), self.sample_size, spacing=6))
        self._tolerance_row = _row(plain_label("Tolerance"), self.tolerance, spacing=6)
        self.costs = CostEditor(controller)
        self.cards, self.sheet, self.sentence = Cards("Three errors"), Sheet("The rules"), Caption(2)
        self.plot = Plot(controller, "Where a decision is wrong")
        self.second_plot = Plot(controller, "The chance of missing")
        self.size_plot = SizePlot(controller)
        self.matrices = [ConfusionMatrix() for _ in TITLES]
        self.sums = [Sheet(title) for title in _SUM_TITLES]
        self.sums_plot = Plot(controller, "The errors that are summed")
        self._sums = _Sums(self.sums, self.sums_plot)

        controls = QWidget()
        rows = QVBoxLayout(controls)
        rows.setContentsMargins(0, 0, 0, 2)
        rows.addWidget(self.parts)
        rows.addWidget(self._tolerance_row, 0, Qt.AlignmentFlag.AlignLeft)
        rows.addWidget(self.costs)
        self.column.addWidget(self.control(controls))
        self.column.addWidget(self.cards)
        middle = _row(self.plot, self.second_plot, self.size_plot, *self.matrices, self._sums)
        # It takes the room that there is, and never widens the window while parts change places.
        middle.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.column.addWidget(middle, 1)
        self.column.addWidget(self.sheet)
        self.column.addWidget(self.detail(self.sentence))
        self.costs.follow()

    def prepare(self, report: Report, dragging: bool) -> Page:
        return page_of(report, self.controller, self.parts.chosen(report.document), dragging)

    def present(self, prepared: Page) -> None:
        self._page = page = prepared
        self._show_controls(page)
        # On a projector the table of rules stands for the cards, which leaves the plot its height.
        cards = page.cards if self._roomy else () if page.rules else page.cards[:_PROJECTED_CARDS]
        _fill([self.cards], [cards] if cards else [], Cards.show_cards)
        _fill([self.plot, self.second_plot], [] if page.sums else page.figures, Plot.show_figure)
        _fill([self.sums_plot], page.figures if page.sums and self._roomy else [], Plot.show_figure)
        _fill(self.matrices, page.confusions, ConfusionMatrix.show_confusion)
        self._sums.setVisible(bool(page.sums))
        for sheets, contents in ((self.sums, page.sums), ([self.sheet], [page.rules] if page.rules else [])):
            _fill(sheets, contents, lambda sheet, rows: sheet.show_rows(rows.heading, rows.body))
        self._sums.arrange()
        self.sentence.show_text(page.sentence)
        self.size_plot.setVisible(page.part == "sizes")
        if page.comparison and page.part == "sizes":
            self.size_plot.show_sizes(page.comparison)

    def knobs(self, document: Document) -> Sequence[Knob]:
        return [*sample_size_knobs(document), *super().knobs(document)]

    def strip_down(self, *, details: bool) -> None:
        super().strip_down(details=details)
        self._roomy = details

    def next_part(self) -> None:
        self.parts.turn()

    def finish(self) -> None:
        self.size_plot.work.finish()

    def close_down(self) -> None:
        self.size_plot.work.close()

    def _field(
        self, name: str, accept: Callable[[float], None], blank: Callable[[], None] | None = None
    ) -> NumberField:
        field = NumberField(name, accept, blank)
        field.setMaximumWidth(84)
        field.invalid.connect(self.controller.set_invalid)
        return field

    def _show_controls(self, page: Page) -> None:
        self.parts.setVisible(page.comparison is not None)
        self._tolerance_row.setVisible(page.missing is not None)
        self.costs.setVisible(page.part == "costs")
        if page.missing:
            self.tolerance.show_number(page.missing.tolerance)
        if page.comparison:
            self._show_comparison(page.comparison, page.part)

    def _show_comparison(self, comparison: Comparison, part: str) -> None:
        design, document = comparison.experiment.design, self.controller.document
        self.parts.show_choice(part)
        self.parts.buttons["costs"].setVisible(bool(document.unknowns[0].hypotheses))
        self.rule.show_choice([(key, TITLES[key]) for key in comparison.rules], comparison.key)
        self.sample_size.setEnabled(not design.follows_rows)
        self.sample_size.setPlaceholderText(f"{design.size}")
        self.sample_size.show_number(None if design.follows_rows else document.sample_size)

    def _choose_rule(self, key: str) -> None:
        document = self.controller.document.with_setting(choice_setting(self._page.part), key)
        self.controller.edit(document, "Show another rule")

    def _set_size(self, size: float | None = None) -> None:
        document = with_sample_size(self.controller.document, size)
        self.controller.edit(document, "Change the sample size", self.sample_size.session)

    def _set_tolerance(self, tolerance: float) -> None:
        require(0 <= tolerance < float("inf"), "The tolerance", "be 0 or more, and finite", tolerance, "")
        if missing := self._page.missing:
            document = self.controller.document.with_setting(tolerance_setting(missing.name), tolerance)
            self.controller.edit(document, "Change the tolerance", self.tolerance.session)
