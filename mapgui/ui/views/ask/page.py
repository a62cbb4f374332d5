"""One or two plots over cards, a table and a sentence: the layout that the Ask and Groups views share."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from mapgui.ui.controller import Controller
from mapgui.ui.panels import Caption, Card, Cards, Cell, Sheet
from mapgui.ui.plot.marks import Figure
from mapgui.ui.plot.widget import Plot

Row = Sequence[str | Cell]


@dataclass(frozen=True)
class Contents:
    """What is empty is not in sight. The first row is the heading."""

    figures: Sequence[Figure]
    sentence: str
    cards: Sequence[Card] = ()
    rows: Sequence[Row] = ()


class Page(QWidget):
    def __init__(self, controller: Controller, plot_names: Sequence[str], table_name: str) -> None:
        super().__init__()
        self.plots = [Plot(controller, name) for name in plot_names]
        self.cards, self.sheet, self.sentence = Cards(table_name), Sheet(table_name), Caption(2)
        side_by_side = QHBoxLayout()
        side_by_side.setSpacing(18)
        for plot in self.plots:
            side_by_side.addWidget(plot, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(side_by_side, 1)
        for panel in (self.cards, self.sheet, self.sentence):
            column.addWidget(panel)

    def show_contents(self, contents: Contents) -> None:
        for index, plot in enumerate(self.plots):
            plot.setVisible(index < len(contents.figures))
        for plot, figure in zip(self.plots, contents.figures, strict=False):
            plot.show_figure(figure)
        self.cards.setVisible(bool(contents.cards))
        self.cards.show_cards(contents.cards)
        self.sheet.setVisible(bool(contents.rows))
        if contents.rows:
            self.sheet.show_rows(contents.rows[0], contents.rows[1:])
        self.sentence.show_text(contents.sentence)
