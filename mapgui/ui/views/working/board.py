"""Typesets lines of working: powers raised, fractions stacked, each term in its curve's colour."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSizePolicy

from mapgui.compute.working.notation import Fraction, Line, Term, spoken
from mapgui.ui.panels import Panel
from mapgui.ui.plot.canvas import Label, elided, text_size, wrapped
from mapgui.ui.style import Style

# The formulas' size, relative to plain text: the largest that fits.
_SIZES = (1.7, 1.5, 1.3, 1.15, 1.0, 0.85, 0.7, 0.55)
_POWER = 0.72
_LEFT = Qt.AlignmentFlag.AlignLeft


@dataclass
class _Setting:
    style: Style
    size: float
    labels: list[Label] = field(default_factory=list)
    rules: list[QLineF] = field(default_factory=list)

    @property
    def height(self) -> float:
        return self.size * self.style.line * 1.12

    def width(self, parts: Sequence[Term | Fraction | str]) -> float:
        return _Setting(self.style, self.size).put(parts, 0, 0)

    def put(self, parts: Sequence[Term | Fraction | str], left: float, middle: float) -> float:
        """Returns the right edge."""
        for part in parts:
            if isinstance(part, Fraction):
                left = self._fraction(part, left, middle)
                continue
            term = Term(part) if isinstance(part, str) else part
            left = self._text(term, term.text, left, middle, self.size)
            if term.power:
                left = (
                    self._text(term, term.power, left, middle - 0.3 * self.height, self.size * _POWER)
                    + self.height / 8
                )
        return left

    def _text(self, term: Term, text: str, left: float, middle: float, size: float) -> float:
        extent = text_size(self.style, text, size=size)
        box = QRectF(QPointF(left, middle - extent.height() / 2), extent)
        self.labels.append(Label(text, box, term.role or "text", size=size, align=_LEFT))
        return box.right()

    def _fraction(self, fraction: Fraction, left: float, middle: float) -> float:
        widths = self.width(fraction.above), self.width(fraction.below)
        span = max(widths) + self.height / 3
        for run, width, side in zip((fraction.above, fraction.below), widths, (-1, 1), strict=True):
            self.put(run, left + (span - width) / 2, middle + side * self.height / 2)
        self.rules.append(QLineF(left, middle, left + span, middle))
        return left + span


class Board(Panel):
    def __init__(self) -> None:
        super().__init__("Working")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.lines: Sequence[Line] = ()
        self._setting = _Setting(self.look, 1)
        self._set_for: object = None

    def show_lines(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self.setAccessibleDescription("\n".join(map(spoken, lines)))
        self.update()

    @property
    def labels(self) -> Sequence[Label]:
        return self._laid_out().labels

    def paint_frame(self, painter: QPainter) -> None:
        pen = painter.pen()
        pen.setColor(self.look.colour("text"))
        pen.setWidthF(1.2 * self.look.scale)
        painter.setPen(pen)
        painter.drawLines(self._laid_out().rules)

    def _laid_out(self) -> _Setting:
        state = (self.lines, self.look, self.size())
        if state != self._set_for:
            self._set_for, self._setting = state, self._lay_out()
        return self._setting

    def _lay_out(self) -> _Setting:
        style, line_height = self.look, self.look.line
        widest = max((text_size(style, line.heading, bold=True).width() for line in self.lines), default=0)
        margin = min(widest, self.width() / 4) + 1.2 * line_height
        room = self.width() - margin
        remarks = [wrapped(style, line.remark, room, 2) for line in self.lines]
        for size in _SIZES:
            setting = _Setting(style, size)
            formulas = [setting.height * _rows(line) for line in self.lines]
            spare = self.height() - sum(formulas) - line_height * sum(map(len, remarks))
            if spare >= len(self.lines) * line_height / 4 and all(
                setting.width(line.formula) <= room for line in self.lines
            ):
                break
        gap, top = min(max(spare, 0) / max(len(self.lines), 1), 2.2 * line_height), 0.0
        for line, height, remark in zip(self.lines, formulas, remarks, strict=True):
            top += gap / 2
            box = QRectF(0, top, margin - line_height / 2, height or line_height)
            setting.labels.append(
                Label(elided(style, line.heading, box.width(), bold=True), box, "text", True, align=_LEFT)
            )
            setting.put(line.formula, margin, top + height / 2)
            top += height
            for text in remark:
                setting.labels.append(
                    Label(text, QRectF(margin, top, room, line_height), "muted", align=_LEFT)
                )
                top += line_height
            top += gap / 2
        return setting


def _rows(line: Line) -> float:
    if any(isinstance(part, Fraction) for part in line.formula):
        return 2
    return 1.15 * bool(line.formula)
