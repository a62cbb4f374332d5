"""The plot on screen: it frames a figure, holds still during a drag, and zooms, pans and reads out."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QGraphicsView, QSizePolicy

import pyqtgraph as pg  # isort: skip

from mapgui.compute.distribution import Interval
from mapgui.ui.controller import Controller
from mapgui.ui.guarding import guarded
from mapgui.ui.plot.canvas import Label
from mapgui.ui.plot.marks import Axis, Colour, Figure, Handle, Heights
from mapgui.ui.plot.picture import Picture, fitted_heights
from mapgui.ui.style import Style

_CURSORS = {
    "across": Qt.CursorShape.SizeHorCursor,
    "up": Qt.CursorShape.SizeVerCursor,
    "both": Qt.CursorShape.SizeAllCursor,
}
# Key -> (pan, zoom), in widths of the plot.
_KEYS: dict[int, tuple[float, float]] = {
    Qt.Key.Key_Left: (-0.1, 1), Qt.Key.Key_Right: (0.1, 1),
    Qt.Key.Key_Up: (0, 0.8), Qt.Key.Key_Plus: (0, 0.8), Qt.Key.Key_Equal: (0, 0.8),
    Qt.Key.Key_Down: (0, 1.25), Qt.Key.Key_Minus: (0, 1.25),
}  # fmt: skip
_BLANK = Figure(Axis(shown=False), ())


def _usable(shown: Interval) -> Interval:
    """Wide enough for floats to tell the pixels apart, and narrow enough not to overflow."""
    low, high = max(float(shown[0]), -1e306), min(float(shown[1]), 1e306)
    least = max(2e-14 * max(abs(low), abs(high)), 1e-300)
    if high - low >= least:
        return low, high
    half = least / 2 if high > low else max(abs(low) / 10, 1e-300) if low else 1.0
    return low - half, low + half


class Plot(QGraphicsView):
    """pyqtgraph's ViewBox takes the wheel and the mouse; the picture is painted behind it in one pass."""

    zoom_changed = Signal()

    def __init__(self, controller: Controller, name: str) -> None:
        """The name is read out by screen readers, and the plot's zoom is saved under it."""
        super().__init__()
        self._controller = controller
        self.look = Style()
        self.shows_handles = True
        self.figure = _BLANK
        self._outdated = True
        self._picture: Picture | None = None
        self._x_range: Interval = (0.0, 1.0)
        self._y_range: Interval | None = None
        self._pointer: QPointF | None = None
        self._dragged: Callable[[float, float], None] | None = None

        self.setScene(pg.GraphicsScene(parent=self))
        self._box = pg.ViewBox(enableMenu=False, defaultPadding=0)
        self._box.disableAutoRange()
        self._box.sigRangeChangedManually.connect(self._follow_box)
        self.scene().addItem(self._box)
        self.setAccessibleName(name)
        self.setFrameShape(QGraphicsView.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumSize(120, 90)
        self.setMouseTracking(True)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.viewport().setAutoFillBackground(False)

    def show_figure(self, figure: Figure) -> None:
        new_subject = self.figure is not _BLANK and figure.subject != self.figure.subject
        self.figure = figure
        self._box.setMouseEnabled(figure.zoom != "none", figure.zoom == "both")
        self.setAccessibleDescription(figure.description)
        if not self._controller.dragging or self._y_range is None:
            self._reframe()
        self._redraw()
        if new_subject and self.zoomed:
            self.reset_zoom()

    def set_look(self, style: Style) -> None:
        self.look = style
        self._redraw()

    @property
    def zoomed(self) -> bool:
        return bool(self._zoom)

    def reset_zoom(self) -> None:
        self._remember(())

    def zoom_to(self, x: Interval, y: Interval | None = None) -> None:
        self._remember((_usable(x), _usable(y)) if y and self.figure.zoom == "both" else (_usable(x),))

    @property
    def picture(self) -> Picture:
        bounds = QRectF(0, 0, self.width(), self.height())
        if self._outdated or self._picture is None or self._picture.canvas.bounds != bounds:
            figure = self.figure
            marks = figure.marks(self._x_range) if callable(figure.marks) else figure.marks
            self._y_range = self._y_range or _usable(figure.y.range or fitted_heights(marks, self._x_range))
            needed = [mark.needed for mark in marks if isinstance(mark, Heights) and mark.needed]
            self._y_range = _usable((self._y_range[0], max([self._y_range[1], *needed])))
            self._picture = Picture(
                figure,
                marks,
                self.look,
                bounds,
                (self._x_range, self._y_range),
                self._picture,
                dragging=self._controller.dragging,
            )
            self._outdated = False
        return self._picture

    @property
    def labels(self) -> Sequence[Label]:
        return self.picture.labels

    @guarded
    def drawBackground(self, painter: QPainter, rect: object) -> None:
        painter.fillRect(self.sceneRect(), self.look.colour("paper"))
        self.picture.paint(painter, handles=self.shows_handles)
        if self._pointer and (lines := self.readout(self._pointer)):
            self.picture.paint_readout(painter, self._pointer, lines)

    def readout(self, pixel: QPointF) -> Sequence[tuple[str, Colour]]:
        if handle := self.picture.handle_at(pixel):
            return [(handle.tip, handle.colour)]
        canvas = self.picture.canvas
        return (
            self.figure.readout(*canvas.value_at(pixel))
            if self.figure.readout and canvas.area.contains(pixel)
            else ()
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setSceneRect(0, 0, self.width(), self.height())
        super().resizeEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Wheel, QEvent.Type.MouseButtonPress):
            self._align_box()
        elif event.type() == QEvent.Type.Leave:
            self._point_at(None)
        return super().viewportEvent(event)

    @guarded
    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._point_at(None)
        handle = self.picture.handle_at(event.position())
        on_canvas = self.picture.canvas.area.contains(event.position())
        if event.button() != Qt.MouseButton.LeftButton or not (handle or (self.figure.stroke and on_canvas)):
            super().mousePressEvent(event)
            return
        self._controller.begin_gesture()
        if handle:
            self._dragged = self._grab(handle, event.position())
        elif stroke := self.figure.stroke:
            points: list[tuple[float, float]] = []

            def extend(x: float, y: float) -> None:
                points.append((x, y))
                stroke(points)

            self._dragged = extend
            extend(*self.picture.canvas.value_at(event.position()))

    @guarded
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragged:
            self._dragged(*self.picture.canvas.value_at(event.position()))
        elif event.buttons():
            super().mouseMoveEvent(event)
        else:
            self._point_at(event.position())

    @guarded
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._dragged:
            self._dragged = None
            self._controller.end_gesture()
        else:
            super().mouseReleaseEvent(event)

    @guarded
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.zoomed:
            self.reset_zoom()
        else:
            self.mousePressEvent(event)

    @guarded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Home:
            self.reset_zoom()
        elif event.key() in _KEYS and self.figure.zoom != "none":
            (low, high), (pan, zoom) = self._x_range, _KEYS[event.key()]
            centre, half = (low + high) / 2 + pan * (high - low), zoom * (high - low) / 2
            self.zoom_to((centre - half, centre + half), self._y_range)
        else:
            event.ignore()

    def _grab(self, handle: Handle, pixel: QPointF) -> Callable[[float, float], None]:
        """The handle keeps its offset from the pointer, so that it does not jump when taken."""
        grabbed_x, grabbed_y = self.picture.canvas.value_at(pixel)
        shift_x, shift_y = handle.x - grabbed_x, 0 if handle.y is None else handle.y - grabbed_y
        return lambda x, y: handle.move(x + shift_x, y + shift_y)

    def _point_at(self, pixel: QPointF | None) -> None:
        self._pointer = pixel
        handle = self.picture.handle_at(pixel) if pixel else None
        idle = Qt.CursorShape.CrossCursor if self.figure.stroke else Qt.CursorShape.ArrowCursor
        self.viewport().setCursor(_CURSORS[handle.direction] if handle else idle)
        self.viewport().update()

    @guarded
    def _align_box(self) -> None:
        canvas = self.picture.canvas
        self._box.setGeometry(canvas.area)
        self._box.setRange(xRange=canvas.x_range, yRange=canvas.y_range, padding=0)
        self._box.updateMatrix()

    def _follow_box(self) -> None:
        x, y = self._box.viewRange()
        self.zoom_to(tuple(x), tuple(y))

    @property
    def _zoom(self) -> tuple[Interval, ...]:
        return self._controller.document.view.zooms.get(self.accessibleName(), ())

    def _remember(self, zoom: tuple[Interval, ...]) -> None:
        self._controller.remember_zoom(self.accessibleName(), zoom)
        self._reframe()
        self._redraw()
        self.zoom_changed.emit()

    def _reframe(self) -> None:
        zoom = self._zoom
        self._x_range = _usable(zoom[0] if zoom else self.figure.x.range or self._x_range)
        self._y_range = _usable(zoom[1]) if len(zoom) > 1 else None

    def _redraw(self) -> None:
        self._outdated = True
        self.viewport().update()
