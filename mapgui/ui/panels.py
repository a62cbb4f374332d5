"""Text beside a plot: cards, sentences and small tables. They are painted, so a drag moves no widget."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from mapgui.ui.fields import set_plain_tooltip
from mapgui.ui.guarding import guarded
from mapgui.ui.plot.canvas import Label, draw_symbol, elided, text_size, wrapped
from mapgui.ui.plot.marks import Colour, Symbol
from mapgui.ui.style import Style

_LEFT, _RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight


class Panel(QWidget):
    """As high as its text needs, in any style."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.look = Style()
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def set_look(self, style: Style) -> None:
        self.look = style
        self.updateGeometry()
        self.update()

    @property
    def labels(self) -> Sequence[Label]:
        raise NotImplementedError

    def paint_frame(self, painter: QPainter) -> None:
        """Whatever is not text."""

    @guarded
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint_frame(painter)
            for label in self.labels:
                label.paint(painter, self.look)

    def _describe(self, text: str) -> None:
        """For screen readers, and in full where the panel must cut it short."""
        if text != self.accessibleDescription():
            self.setAccessibleDescription(text)
            set_plain_tooltip(self, text)
        self.update()


class Caption(Panel):
    """A sentence or two, wrapped into a fixed number of lines."""

    def __init__(
        self, lines: int = 1, colour: Colour = "muted", *, size: float = 1.0, bold: bool = False
    ) -> None:
        super().__init__("Note")
        self._lines, self._colour, self._size, self._bold = lines, colour, size, bold
        self.text = ""

    def show_text(self, text: str) -> None:
        self.text = text
        self._describe(text)

    def sizeHint(self) -> QSize:
        return QSize(0, round(self._lines * self._size * self.look.line) + 2)

    @property
    def labels(self) -> Sequence[Label]:
        width, height = self.width(), self._size * self.look.line
        lines = wrapped(self.look, self.text, width, self._lines, bold=self._bold, size=self._size)
        return [
            Label(line, QRectF(0, row * height, width, height), self._colour, self._bold, self._size, _LEFT)
            for row, line in enumerate(lines)
        ]


@dataclass(frozen=True)
class Card:
    title: str
    value: str
    note: str = ""
    colour: Colour = "text"
    symbol: Symbol | None = None
    # Its share of the row.
    width: float = 1.0


class Cards(Panel):
    """A row of headline numbers."""

    def __init__(self, name: str = "Estimates") -> None:
        super().__init__(name)
        self.cards: Sequence[Card] = ()

    def show_cards(self, cards: Sequence[Card]) -> None:
        self.cards = cards
        self._describe(
            "\n".join(f"{card.title}: {card.value} ({card.note})".removesuffix(" ()") for card in cards)
        )

    def sizeHint(self) -> QSize:
        return QSize(0, round(4.6 * self.look.line))

    def _boxes(self) -> list[QRectF]:
        gap, left, boxes = 6 * self.look.scale, 0.5, []
        unit = (self.width() - 1 - gap * (len(self.cards) - 1)) / (
            sum(card.width for card in self.cards) or 1
        )
        for card in self.cards:
            boxes.append(QRectF(left, 0.5, unit * card.width, self.height() - 1))
            left += unit * card.width + gap
        return boxes

    def paint_frame(self, painter: QPainter) -> None:
        style = self.look
        for card, box in zip(self.cards, self._boxes(), strict=True):
            painter.setPen(style.colour("border"))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(box, 7 * style.scale, 7 * style.scale)
            if card.symbol:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(style.colour(card.colour))
                draw_symbol(
                    painter, card.symbol, box.topLeft() + QPointF(0.92, 0.95) * style.line, 10 * style.scale
                )

    @property
    def labels(self) -> Sequence[Label]:
        style, line, labels = self.look, self.look.line, []
        for card, box in zip(self.cards, self._boxes(), strict=True):
            left, width, indent = (
                box.left() + 0.6 * line,
                box.width() - 1.0 * line,
                0.95 * line * bool(card.symbol),
            )
            size = max(1.0, min(1.55, 0.97 * width / (text_size(style, card.value).width() or 1)))
            title = elided(style, card.title, width - indent, bold=True)
            value, note = elided(style, card.value, width, size=size), elided(style, card.note, width)
            labels += [
                Label(
                    title,
                    QRectF(left + indent, 0.45 * line, width - indent, line),
                    card.colour,
                    True,
                    align=_LEFT,
                ),
                Label(value, QRectF(left, 1.5 * line, width, 1.6 * line), "text", size=size, align=_LEFT),
                Label(note, QRectF(left, 3.15 * line, width, line), "muted", align=_LEFT),
            ]
        return labels


@dataclass(frozen=True)
class Cell:
    text: str
    colour: Colour = "text"
    bold: bool = False


class Sheet(Panel):
    """A small table. The first row is its heading and the first column is text; the rest align right."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.rows: list[list[Cell]] = []

    def show_rows(self, heading: Sequence[str | Cell], rows: Sequence[Sequence[str | Cell]]) -> None:
        count = len(self.rows)
        self.rows = [[Cell(cell, "muted") if isinstance(cell, str) else cell for cell in heading]]
        self.rows += [[Cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
        if count != len(self.rows):
            self.updateGeometry()
        self._describe("\n".join("\t".join(cell.text for cell in row) for row in self.rows))

    @property
    def row_height(self) -> float:
        return 1.35 * self.look.line

    def sizeHint(self) -> QSize:
        return QSize(0, round(len(self.rows) * self.row_height) + 2)

    def paint_frame(self, painter: QPainter) -> None:
        painter.setPen(self.look.colour("border"))
        under_heading = round(self.row_height) + 0.5
        painter.drawLine(QLineF(0, under_heading, self.width(), under_heading))

    @property
    def labels(self) -> Sequence[Label]:
        style, gap, labels = self.look, 0.6 * self.look.line, []
        columns = list(zip(*self.rows, strict=True))
        needs = [
            max(text_size(style, cell.text, bold=cell.bold).width() for cell in cells) + gap
            for cells in columns
        ]
        if needs:
            # Numbers stay whole for as long as the first column can give way.
            needs[0] = max(min(needs[0], self.width() - sum(needs[1:])), min(needs[0], 4 * style.line))
        spare, left = (self.width() - sum(needs)) / max(len(needs), 1), 0.0
        for index, (cells, need) in enumerate(zip(columns, needs, strict=True)):
            width = need + spare if spare > 0 else need * self.width() / sum(needs)
            for row, cell in enumerate(cells):
                box = QRectF(
                    left + gap / 2 * bool(index), row * self.row_height, width - gap / 2, self.row_height
                )
                text = elided(style, cell.text, box.width(), bold=cell.bold)
                labels.append(
                    Label(
                        text,
                        box.adjusted(0, 1, -0.1, -1),
                        cell.colour,
                        cell.bold,
                        align=_RIGHT if index else _LEFT,
                    )
                )
            left += width
        return labels
