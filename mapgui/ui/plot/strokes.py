"""Thick smooth lines, fast. Qt fills separate segments several times faster than it strokes a path."""

import numpy as np
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QPaintEngine, QPainter, QPen

from pyqtgraph.Qt.internals import PrimitiveArray  # isort: skip

from mapgui.arrays import Floats
from mapgui.ui.plot.canvas import polygon

# Longer lines than this are noise, where Qt's own dashes will do.
_MOST_DASHES = 5000


def stroke(painter: QPainter, pen: QPen, x: Floats, y: Floats) -> None:
    """SVG and PDF get one real path."""
    on_pixels = painter.paintEngine().type() == QPaintEngine.Type.Raster
    ends = _segments(pen, x, y) if on_pixels else None
    if ends is None:
        painter.setPen(pen)
        painter.drawPolyline(polygon(x, y))
        return
    solid = QPen(pen)
    solid.setStyle(Qt.PenStyle.SolidLine)
    if pen.style() == Qt.PenStyle.SolidLine and pen.color().alpha() == 255:
        # Overlapping ends close the joints.
        solid.setCapStyle(Qt.PenCapStyle.SquareCap)
    lines = PrimitiveArray(QLineF, 4)
    lines.resize(len(ends))
    lines.ndarray()[:] = ends
    painter.setPen(solid)
    painter.drawLines(*lines.drawargs())


def _segments(pen: QPen, x: Floats, y: Floats) -> Floats | None:
    """Rows of x1, y1, x2, y2: the line's own segments, or its dashes."""
    if pen.style() == Qt.PenStyle.SolidLine:
        return np.column_stack((x[:-1], y[:-1], x[1:], y[1:])) if len(x) > 1 else None
    dash, gap = (length * pen.widthF() for length in pen.dashPattern())
    distance = np.append(0, np.hypot(x[1:] - x[:-1], y[1:] - y[:-1]).cumsum())
    if not 0 < distance[-1] < _MOST_DASHES * (dash + gap):
        return None
    along = (np.arange(0, distance[-1], dash + gap)[:, None] + (0, dash)).ravel()
    return np.column_stack((np.interp(along, distance, x), np.interp(along, distance, y))).reshape(-1, 4)
