"""Thick smooth lines, fast. Qt fills separate segments several times faster than it strokes a path."""

import numpy as np
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QPaintEngine, QPainter, QPen

from pyqtgraph.Qt.internals import PrimitiveArray  # isort: skip

from mapgui.arrays import Floats
from mapgui.ui.plot.canvas import distances_along, polygon

# Longer lines than this are noise, where Qt's own dashes will do.
_MOST_DASHES = 5000


class Stroke:
    def __init__(self, pen: QPen, x: Floats, y: Floats) -> None:
        self._pen, self._x, self._y = pen, x, y
        self._solid = QPen(pen)
        self._solid.setStyle(Qt.PenStyle.SolidLine)
        if pen.style() == Qt.PenStyle.SolidLine and pen.color().alpha() == 255:
            # Overlapping ends close the joints.
            self._solid.setCapStyle(Qt.PenCapStyle.SquareCap)
        self._lines = _segments(pen, x, y)

    def paint(self, painter: QPainter) -> None:
        """SVG and PDF get one real path."""
        if self._lines is not None and painter.paintEngine().type() == QPaintEngine.Type.Raster:
            painter.setPen(self._solid)
            painter.drawLines(*self._lines.drawargs())
        else:
            painter.setPen(self._pen)
            painter.drawPolyline(polygon(self._x, self._y))


def _segments(pen: QPen, x: Floats, y: Floats) -> PrimitiveArray | None:
    """The line's own segments, or its dashes."""
    if pen.style() == Qt.PenStyle.SolidLine:
        columns = x[:-1], y[:-1], x[1:], y[1:]
    else:
        dash, gap = (length * pen.widthF() for length in pen.dashPattern())
        distance = distances_along(x, y)
        if not distance[-1] < _MOST_DASHES * (dash + gap):
            return None
        starts = np.arange(0, distance[-1], dash + gap)
        x1, y1, x2, y2 = (np.interp(at, distance, each) for at in (starts, starts + dash) for each in (x, y))
        columns = x1, y1, x2, y2
    if not len(columns[0]):
        return None
    lines = PrimitiveArray(QLineF, 4)
    lines.resize(len(columns[0]))
    lines.ndarray().T[:] = columns
    return lines
