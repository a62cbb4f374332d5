"""The Bayes table: prior × likelihood = product, and each product's share of their sum."""

from collections.abc import Iterator, Sequence

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QHBoxLayout, QLayout, QScrollBar, QWidget

from mapgui.compute.discrete import DiscreteSolution
from mapgui.compute.discrete.bayes_table import BayesTable, Row
from mapgui.compute.report import Report
from mapgui.compute.solution import PROBLEMS, DoesNotApplyError
from mapgui.model.numbers import show_from_log
from mapgui.ui.controller import Controller
from mapgui.ui.panels import Caption, Cell, Sheet
from mapgui.ui.plot.marks import Axis, Bars, Figure, Heights, Mark
from mapgui.ui.plot.widget import Plot
from mapgui.ui.style import Style
from mapgui.ui.views.base import View

_MOST_DRAWN = 8
_HEADINGS = (
    Cell("Prior", "prior", bold=True),
    Cell("× Likelihood", "likelihood", bold=True),
    Cell("= Product", bold=True),
    Cell("Posterior", "posterior", bold=True),
    Cell("Highest", "muted"),
)


class TableView(View[BayesTable]):
    """Only the rows in sight are worked out and painted."""

    follows_quantity = False

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._table: BayesTable | None = None
        self.sheet, self.sentence = Sheet("Bayes table"), Caption(2)
        self.plot = Plot(controller, "The products as areas")
        self.scroll_bar = QScrollBar()
        self.scroll_bar.setAccessibleName("Rows of the Bayes table")
        self.scroll_bar.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.scroll_bar.valueChanged.connect(self._show_rows)
        self._rows = QWidget()
        row = QHBoxLayout(self._rows)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.sheet, 1, Qt.AlignmentFlag.AlignTop)
        row.addWidget(self.control(self.scroll_bar))
        # The rows follow the room that there is, and not the other way round.
        self.column.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.column.addWidget(self._rows)
        self.column.addWidget(self.plot, 1)
        self.column.addWidget(self.sentence)
        self._scrolls = True

    def prepare(self, report: Report, dragging: bool) -> BayesTable:
        if not isinstance(report.solution, DiscreteSolution):
            raise DoesNotApplyError("A Bayes table needs listed hypotheses, or a whole number.")
        return BayesTable(report.solution)

    def present(self, prepared: BayesTable) -> None:
        last, self._table = self._table, prepared
        figure = _areas(prepared) if prepared.size <= _MOST_DRAWN and prepared.map_rows else None
        self.plot.setVisible(figure is not None)
        if figure:
            self.plot.show_figure(figure)
        self.sentence.show_text(_sentence(prepared))
        self._fit()
        if prepared.map_rows and (last is None or last.map_rows != prepared.map_rows):
            best, bar = prepared.map_rows[0], self.scroll_bar
            if not bar.value() <= best < bar.value() + bar.pageStep():
                bar.setValue(best - bar.pageStep() // 2)

    def minimumSizeHint(self) -> QSize:
        return QSize()

    def strip_down(self, *, details: bool) -> None:
        super().strip_down(details=details)
        self._scrolls = False

    def set_look(self, style: Style) -> None:
        super().set_look(style)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        lines = event.angleDelta().y() / 120 * QApplication.wheelScrollLines()
        self.scroll_bar.setValue(self.scroll_bar.value() - round(lines))

    def _fit(self) -> None:
        if self._table is None:
            return
        room = self.height() - self.sentence.sizeHint().height() - 2 * self.column.spacing()
        room -= 0 if self.plot.isHidden() else self.plot.minimumHeight()
        count = max(int(room / self.sheet.row_height) - 2, 1)
        self.scroll_bar.setPageStep(count)
        self.scroll_bar.setMaximum(max(self._table.size - count, 0))
        self.scroll_bar.setVisible(self._scrolls and self._table.size > count)
        self._show_rows()

    def _show_rows(self) -> None:
        if (table := self._table) is None:
            return
        first = self.scroll_bar.value()
        indices = range(first, min(first + self.scroll_bar.pageStep(), table.size))
        name = "Hypothesis" if table.candidates.labels else table.candidates.name
        rows = [_cells(table, index, row) for index, row in zip(indices, table.rows(indices), strict=True)]
        self.sheet.show_rows([name, *_HEADINGS], [*rows, _totals(table, len(rows))])


def _cells(table: BayesTable, index: int, row: Row) -> Sequence[Cell]:
    is_map, is_ml = index in table.map_rows, index in table.ml_rows
    prior, likelihood, product, posterior = (show_from_log(each, pad=True) for each in row)
    return (
        Cell(table.candidates.label(index), bold=is_map),
        Cell(prior),
        Cell(likelihood, "likelihood" if is_ml else "text", is_ml),
        Cell(product, bold=is_map),
        Cell(posterior, "posterior" if is_map else "text", is_map),
        Cell(
            ", ".join(["MAP"] * is_map + ["ML"] * is_ml), "posterior" if is_map else "likelihood", bold=True
        ),
    )


def _totals(table: BayesTable, in_sight: int) -> Sequence[Cell]:
    proper = table.solution.log_prior_total is not None
    texts = (
        "Sum" if in_sight == table.size else "Sum of all",
        "1" if proper else "∞" if table.solution.prior else "0",
        "",
        "P(data) = " * proper + show_from_log(table.log_total),
        "1" if table.map_rows else "",
        "",
    )
    return [Cell(text, "muted", bold=True) for text in texts]


def _sentence(table: BayesTable) -> str:
    if problem := table.solution.problem:
        return PROBLEMS[problem]
    best = table.map_rows[0]
    (row,), total = table.rows(range(best, best + 1)), show_from_log(table.log_total)
    return (
        f"Each posterior is a product divided by the sum of them all. For {table.candidates.label(best)}: "
        f"{show_from_log(row.product)} ÷ {total} = {show_from_log(row.posterior)}. "
        "The sum is the same for every row, so the largest product is the MAP."
    )


def _areas(table: BayesTable) -> Figure:
    rows = np.array(table.rows(range(table.size)))
    widths, heights = np.exp(rows[:, 0] - rows[:, 0].max()), np.exp(rows[:, 1] - rows[:, 1].max())
    widths /= widths.sum()
    middles = widths.cumsum() - widths / 2

    def marks() -> Iterator[Mark]:
        for index in range(table.size):
            label = f"{table.candidates.label(index)} {show_from_log(rows[index, 3], 3)}"
            one = slice(index, index + 1)
            yield Bars(middles[one], heights[one], widths[one], index, label, opacity=0.55)
        yield Heights(0, 1.25)

    return Figure(
        Axis(
            "Width is the prior and height the likelihood, so each share of the area is a posterior",
            (-0.01, 1.01),
        ),
        list(marks()),
        description="The products as areas",
        zoom="none",
    )
