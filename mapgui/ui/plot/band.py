"""The band above a plot, where the estimates' labels spread out so that they never overlap."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from mapgui.ui.plot.canvas import Canvas, Label, elided, text_size
from mapgui.ui.plot.marks import Marker
from mapgui.ui.plot.strokes import Stroke
from mapgui.ui.style import Style

_SIZE = 1.08
_GAP = 18
_SYMBOL = 11
_LEADER = 20


def spread(wanted: Sequence[float], widths: Sequence[float], low: float, high: float) -> list[float]:
    """The centres nearest to the ascending wanted ones at which boxes stay apart and within limits."""
    offsets = [end - width / 2 for end, width in zip(accumulate(widths), widths, strict=True)]
    # Less the offsets, the centres need only ascend: pool neighbours that do not.
    pools: list[list[float]] = []
    for centre, offset in zip(wanted, offsets, strict=True):
        pool = [centre - offset]
        while pools and sum(pools[-1]) / len(pools[-1]) > sum(pool) / len(pool):
            pool = pools.pop() + pool
        pools.append(pool)
    starts = [min(max(sum(pool) / len(pool), low), high - sum(widths)) for pool in pools for _ in pool]
    return [start + offset for start, offset in zip(starts, offsets, strict=True)]


class Band:
    def __init__(self, style: Style, width: float, markers: Sequence[Marker]) -> None:
        self._style = style
        self._markers = sorted(markers, key=lambda marker: marker.x)
        self._texts = [f"{marker.name} {marker.value}".strip() for marker in self._markers]
        # Room is kept for an arrow, in case the marker is out of sight.
        if sum(self._width(f"{text} →") for text in self._texts) > width:
            room = width / len(markers) - self._width(" →")
            stacked = (f"{marker.name}\n{marker.value}".strip() for marker in self._markers)
            self._texts = [elided(style, text, room, bold=True, size=_SIZE) for text in stacked]
        self._text_height = max(
            (text_size(style, text, bold=True, size=_SIZE).height() for text in self._texts), default=0
        )
        self.height = self._text_height + (_SYMBOL + _LEADER + 6) * style.scale if markers else 0.0
        if any(marker.hidden for marker in markers):
            self._markers, self._texts = [], []
        self.labels: list[Label] = []
        self.lines: list[float] = []

    def place(self, canvas: Canvas) -> None:
        area, gap = canvas.area, _GAP * self._style.scale
        self.lines = [float(canvas.across(marker.x)) for marker in self._markers]
        texts = [
            f"← {text}" if across < area.left() - 1 else f"{text} →" if across > area.right() + 1 else text
            for text, across in zip(self._texts, self.lines, strict=True)
        ]
        widths = [self._width(text) for text in texts]
        centres = spread(self.lines, widths, canvas.bounds.left() - gap / 2, canvas.bounds.right() + gap / 2)
        top = area.top() - self.height + 2 * self._style.scale
        self.labels = [
            Label(
                text,
                QRectF(centre - (width - gap) / 2, top, width - gap, self._text_height),
                marker.colour,
                True,
                _SIZE,
            )
            for marker, text, centre, width in zip(self._markers, texts, centres, widths, strict=True)
        ]

    def paint(self, painter: QPainter, canvas: Canvas) -> None:
        area, scale = canvas.area, self._style.scale
        for marker, label, across in zip(self._markers, self.labels, self.lines, strict=True):
            symbol = QPointF(label.box.center().x(), label.box.bottom() + (_SYMBOL / 2 + 3) * scale)
            if area.left() - 1 <= across <= area.right() + 1:
                width = 1.8 if marker.colour == "posterior" else 1.1
                x = np.array([symbol.x(), symbol.x(), across, across])
                y = np.array([symbol.y(), symbol.y() + (_SYMBOL / 2 + 2) * scale, area.top(), area.bottom()])
                Stroke(canvas.pen(marker.colour, width), x, y).paint(painter)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self._style.colour(marker.colour))
            canvas.draw_symbol(painter, marker.symbol, symbol, _SYMBOL)

    def _width(self, text: str) -> float:
        return text_size(self._style, text, bold=True, size=_SIZE).width() + _GAP * self._style.scale
