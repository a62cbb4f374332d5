"""A confusion matrix, shaded by probability."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSizePolicy

from mapgui.arrays import Floats
from mapgui.ui.panels import Panel
from mapgui.ui.plot.canvas import Label, elided, text_size
from mapgui.ui.plot.marks import Colour
from mapgui.ui.views.errors.comparison import LOOKS, TITLES, Comparison

_DEEPEST, _FAINTEST = 0.5, 0.004
_MOST_WRITTEN = 10


@dataclass(frozen=True)
class Confusion:
    title: str
    colour: Colour
    names: Sequence[str]
    probabilities: Floats
    texts: Sequence[Sequence[str]]
    note: str

    @classmethod
    def of(cls, comparison: Comparison, key: str) -> "Confusion":
        performance, names = comparison.rules[key], comparison.hypotheses
        written = performance.confusion.tolist() if len(names) <= _MOST_WRITTEN else []
        texts = [[comparison.probability(min(each, 1)) for each in row] for row in written]
        note = f"Error {comparison.overall(performance)}"
        return cls(TITLES[key], LOOKS[key][0], names, performance.confusion, texts, note)


class ConfusionMatrix(Panel):
    def __init__(self) -> None:
        super().__init__("Confusion matrix")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.shown = Confusion("", "text", [""], np.zeros((1, 1)), [], "")

    def show_confusion(self, shown: Confusion) -> None:
        self.shown = shown
        rows = [f"If {name}: {', '.join(row)}" for name, row in zip(shown.names, shown.texts, strict=False)]
        self._describe("\n".join([shown.title, *rows, shown.note]))

    def _grid(self) -> QRectF:
        line, names = self.look.line, self.shown.names
        widest = max(text_size(self.look, name).width() for name in ("Truth", names[-1], max(names, key=len)))
        left = min(widest + 0.7 * line, self.width() / 3)
        side = min(self.width() - left - 1, self.height() - 5.4 * line, 7 * line * len(names))
        width = min(self.width() - left - 1, 7 * line * len(names))
        top = (self.height() - side - 5.4 * line) / 2 + 3.8 * line
        return QRectF(left + (self.width() - left - width) / 2, top, width, max(side, 1))

    def _cell(self, grid: QRectF, row: int, column: int) -> QRectF:
        width, height = grid.width() / len(self.shown.names), grid.height() / len(self.shown.names)
        return QRectF(grid.left() + column * width, grid.top() + row * height, width, height)

    def paint_frame(self, painter: QPainter) -> None:
        grid, probabilities = self._grid(), self.shown.probabilities
        for row, column in np.argwhere(probabilities > _FAINTEST).tolist():
            depth = _DEEPEST * min(probabilities[row, column], 1) ** 0.6
            ink: Colour = "posterior" if row == column else "error"
            painter.fillRect(self._cell(grid, row, column), self.look.colour(ink, depth))
        painter.setPen(self.look.colour("border"))
        painter.drawRect(grid)

    @property
    def labels(self) -> Sequence[Label]:
        grid, line, shown = self._grid(), self.look.line, self.shown

        def across(text: str, top: float, colour: Colour, *, bold: bool = False) -> Label:
            box = QRectF(grid.left(), top, grid.width(), line)
            return Label(elided(self.look, text, box.width(), bold=bold), box, colour, bold)

        return [
            across(shown.title, grid.top() - 3.7 * line, shown.colour, bold=True),
            across("Decision", grid.top() - 2.3 * line, "muted"),
            across(shown.note, grid.bottom() + 0.4 * line, shown.colour, bold=True),
            self._at_left("Truth", grid, grid.top() - 1.2 * line, "muted"),
            *self._cell_labels(grid),
        ]

    def _at_left(self, text: str, grid: QRectF, top: float, colour: Colour) -> Label:
        box = QRectF(0, top, grid.left() - self.look.line / 3, self.look.line)
        return Label(elided(self.look, text, box.width()), box, colour, align=Qt.AlignmentFlag.AlignRight)

    def _cell_labels(self, grid: QRectF) -> Iterator[Label]:
        """As much as there is room for."""
        style, line, names, first = self.look, self.look.line, self.shown.names, self._cell(grid, 0, 0)
        every = int(1.1 * line / first.height()) + 1
        for index in range(every // 2, len(names) - every // 2, every):
            yield self._at_left(
                names[index], grid, self._cell(grid, index, 0).center().y() - line / 2, "text"
            )
        for index, name in enumerate(names if first.width() > 1.5 * line else ()):
            box = QRectF(self._cell(grid, 0, index).left(), grid.top() - 1.2 * line, first.width(), line)
            yield Label(elided(style, name, box.width() - 2), box, "text")
        for row, texts in enumerate(self.shown.texts if first.height() >= line else ()):
            for column, text in enumerate(texts):
                if text_size(style, text).width() >= first.width():
                    text = f"{self.shown.probabilities[row, column]:.2f}"
                if text_size(style, text).width() < first.width():
                    yield Label(text, self._cell(grid, row, column), "text")
