"""Knobs as rows of a label, a slider and a number field."""

import math
from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QHBoxLayout, QSlider, QStyle, QStyleOptionSlider, QWidget

from mapgui.model.document import Document
from mapgui.model.errors import ModelError, require
from mapgui.model.knobs import Knob, Ladder
from mapgui.ui.controller import Controller
from mapgui.ui.editors.follower import LABEL_WIDTH, SPACING, Follower
from mapgui.ui.editors.panel import Run, error_marker
from mapgui.ui.fields import NumberField, plain_label, set_plain_tooltip

_COLOURS = {"prior": "prior", "data": "likelihood"}
_WIDEST_LABEL = 104
# In digits.
_NARROWEST_FIELD, _WIDEST_FIELD = 5, 11


class _Slider(QSlider):
    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A press on the groove brings the handle there and goes on as a drag."""
        option = QStyleOptionSlider()
        self.initStyleOption(option)
        handle = self.style().subControlRect(
            QStyle.ComplexControl.CC_Slider, option, QStyle.SubControl.SC_SliderHandle, self
        )
        x = round(event.position().x())
        if event.button() == Qt.MouseButton.LeftButton and not handle.left() <= x <= handle.right():
            self.setSliderDown(True)
            self.setValue(
                QStyle.sliderValueFromPosition(
                    0, self.maximum(), x - handle.width() // 2, self.width() - handle.width()
                )
            )
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self.setSliderDown(False)

    def hideEvent(self, event: QHideEvent) -> None:
        self.setSliderDown(False)
        super().hideEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class KnobRow(QWidget):
    def __init__(self, controller: Controller, knob: Knob) -> None:
        super().__init__()
        self._controller = controller
        self.knob = self._origin_knob = knob
        self._ladder: Ladder | None = None
        self._run = Run()
        self._showing = False
        name = f"{knob.group} {knob.label}"
        self.label = plain_label(knob.label)
        self.slider = _Slider(Qt.Orientation.Horizontal)
        self.slider.setPageStep(5)
        self.slider.setAccessibleName(name)
        self.slider.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.slider.setProperty("role", _COLOURS.get(knob.group, ""))
        self.field = NumberField(name, lambda value: self._write(value, merge=self.field.session))
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(SPACING)
        row.addWidget(self.label)
        row.addWidget(self.slider, 1)
        row.addWidget(self.field)
        self.mark = error_marker(controller, self.field, knob.field)
        self.slider.valueChanged.connect(self._slid)
        self.slider.sliderPressed.connect(controller.begin_gesture)
        self.slider.sliderReleased.connect(self._released)

    def show_knob(self, knob: Knob) -> None:
        old, self.knob = self.knob, knob
        if self._ladder is None or (knob.value, knob.span) != (old.value, old.span):
            self.field.show_text(knob.text)
            if not self.slider.isSliderDown():
                self._place_slider()

    def _place_slider(self) -> None:
        self._showing = True
        if not (self._ladder and self._ladder.suits(self.knob, dragging=self._controller.dragging)):
            self._ladder = Ladder.of(self.knob)
            self.slider.setMaximum(len(self._ladder.stops) - 1)
        self.slider.setValue(self._ladder.nearest(self.knob.value))
        self._showing = False

    def _write(self, value: float, *, sliding: bool = False, merge: object = None) -> None:
        require(math.isfinite(value), self.knob.label, "be a finite number", value, self.knob.field)
        present = self._controller.document
        if self._run.start(present) is present:
            self._origin_knob = self.knob
        knob = self._origin_knob
        write = knob.slide if sliding and knob.slide else knob.write
        self._controller.edit(
            write(self._run.start(present), value), f"Change {knob.group} {knob.label}", merge
        )
        self._run.result = self._controller.document

    def _slid(self, position: int) -> None:
        if self._showing or not self._ladder:
            return
        try:
            self._write(self._ladder.stops[position], sliding=True)
            self._controller.set_invalid(id(self), None)
        except ModelError as error:
            # The hand may go on past what the family can do; the slider springs back when it lets go.
            if self.slider.isSliderDown():
                self._controller.set_invalid(id(self), str(error))
            else:
                self._place_slider()

    def _released(self) -> None:
        self._controller.set_invalid(id(self), None)
        self._controller.end_gesture()
        self._run = Run()
        self._place_slider()


class KnobList(Follower):
    """`KnobList(controller, prior_knobs).follow()` stands alone; `horizontal` makes it a strip."""

    def __init__(
        self, controller: Controller, knobs: Callable[[Document], Sequence[Knob]], *, horizontal: bool = False
    ) -> None:
        super().__init__(controller, horizontal=horizontal)
        self.rows: list[KnobRow] = []
        self._read, self._horizontal = knobs, horizontal
        self._knobs: Sequence[Knob] = ()
        self._digits = 0
        if horizontal:
            self.box.setSpacing(4 * SPACING)

    def shape(self, document: Document) -> object:
        self._knobs = self._read(document)
        return [(knob.field, knob.label) for knob in self._knobs]

    def build(self, document: Document) -> None:
        self.rows = [self.add(KnobRow(self.controller, knob), self._horizontal) for knob in self._knobs]
        self._digits = 0
        for row in self.rows:
            self.on_error(row.mark)
        self.on_refresh(self._show)
        if not self._horizontal:
            self._align_labels()

    def _show(self, _: Document) -> None:
        for row, knob in zip(self.rows, self._knobs, strict=True):
            row.show_knob(knob)
        # A field that widened during a drag would move the slider under the hand.
        if not (self.controller.dragging and self._digits):
            self._fit_fields()

    def _fit_fields(self) -> None:
        longest = max((len(row.field.text()) for row in self.rows), default=0)
        digits = min(max(longest, _NARROWEST_FIELD), _WIDEST_FIELD)
        if digits != self._digits:
            self._digits = digits
            for row in self.rows:
                row.field.ensurePolished()
                row.field.setFixedWidth(row.field.fontMetrics().horizontalAdvance("0" * (digits + 2)) + 4)

    def _align_labels(self) -> None:
        metrics = self.fontMetrics()
        width = min(
            max([LABEL_WIDTH, *(metrics.horizontalAdvance(knob.label) + 2 for knob in self._knobs)]),
            _WIDEST_LABEL,
        )
        for row in self.rows:
            row.label.setFixedWidth(width)
            row.label.setText(metrics.elidedText(row.knob.label, Qt.TextElideMode.ElideMiddle, width))
            if row.label.text() != row.knob.label:
                set_plain_tooltip(row.label, row.knob.label)
