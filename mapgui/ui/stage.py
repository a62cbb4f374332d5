"""Shows the document's chosen view, and says when that view is out of date or does not apply."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QProgressBar, QStackedLayout, QWidget

from mapgui.compute.report import Report
from mapgui.compute.solution import DoesNotApplyError
from mapgui.ui.controller import Controller, as_message
from mapgui.ui.fields import button, mark_invalid, plain_label
from mapgui.ui.plot.widget import Plot
from mapgui.ui.style import Style
from mapgui.ui.views import chosen_view
from mapgui.ui.views.base import View

# Work that ends sooner than this needs no notice, which would only flicker.
_NOTICE_DELAY_MS = 200


def prepare_view(view: View[Any], report: Report, dragging: bool) -> object:
    """What the view shows, or the DoesNotApplyError that says why it cannot."""
    try:
        return view.prepare(report if view.compares_groups else report.focus, dragging)
    except DoesNotApplyError as reason:
        return reason


class Stage(QWidget):
    """A controller feeds one stage at a time: the one that last called `take_over`."""

    view_changed = Signal()

    def __init__(
        self, controller: Controller, style: Style, adapt: Callable[[View[Any]], None] | None = None
    ) -> None:
        super().__init__()
        self.controller = controller
        self._style, self._adapt = style, adapt
        self._views: dict[str, View[Any]] = {}
        self._active = False
        self._slow = False
        self._stack = QStackedLayout(self)
        self.reason = plain_label(role="hint", wrap=True)
        self.reason.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.reason.setMargin(48)
        self._stack.addWidget(self.reason)
        self.veil = _Veil(self, controller.cancel)
        self._reset = button("Reset zoom", self.reset_zoom)
        self._reset.setParent(self)
        self._reset.hide()
        self._timer = QTimer(self, interval=_NOTICE_DELAY_MS)
        self._timer.timeout.connect(self._still_busy)
        controller.changed.connect(self._follow_document)
        controller.solved.connect(self._show_answer)
        controller.state_changed.connect(self._show_state)
        self.view = self._view_for_document()
        self.set_look(style)

    def take_over(self) -> None:
        self._active = True
        self._switch_to(self._view_for_document())
        self.controller.refresh()

    def step_aside(self) -> None:
        self._active = False

    def close_down(self) -> None:
        self.step_aside()
        self._timer.stop()
        for view in self._views.values():
            view.close_down()

    def set_look(self, style: Style) -> None:
        self._style = self.veil.look = style
        for view in self._views.values():
            view.set_look(style)

    def reset_zoom(self) -> None:
        for plot in self.view.findChildren(Plot):
            plot.reset_zoom()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.veil.setGeometry(self.rect())
        self._show_zoom()

    def _view_for_document(self) -> View[Any]:
        entry = chosen_view(self.controller.document)
        if entry.name not in self._views:
            view = self._views[entry.name] = entry.create(self.controller)
            view.set_look(self._style)
            if self._adapt:
                self._adapt(view)
            for plot in view.findChildren(Plot):
                plot.zoom_changed.connect(self._show_zoom)
            self._stack.addWidget(view)
        return self._views[entry.name]

    def _follow_document(self) -> None:
        if self._active and (view := self._view_for_document()) is not self.view:
            self._switch_to(view)

    def _switch_to(self, view: View[Any]) -> None:
        self.view = view
        # Whatever it last showed may be of another model.
        self.reason.clear()
        self._stack.setCurrentWidget(self.reason)
        self.controller.set_preparation(lambda report, dragging: prepare_view(view, report, dragging))
        self.view_changed.emit()

    def _show_answer(self) -> None:
        prepared, error = self.controller.prepared, self.controller.error
        if self._active and error and self.view.mends(error):
            self._stack.setCurrentWidget(self.view)
        if not self._active or error or prepared is None:
            return
        self._slow = False
        self._timer.stop()
        if isinstance(prepared, DoesNotApplyError):
            self._explain(prepared)
            return
        try:
            self.view.present(prepared)
        except Exception as error:
            # A half-updated view must not pass for the answer.
            self._explain(error)
            return
        if self._stack.currentWidget() is not self.view:
            self._stack.setCurrentWidget(self.view)
            self._show_zoom()

    def _explain(self, error: Exception) -> None:
        self.reason.setText(str(as_message(error)))
        self._stack.setCurrentWidget(self.reason)

    def _still_busy(self) -> None:
        self._slow = True
        self._show_state()

    def _show_state(self) -> None:
        worker = self.controller.worker
        if not (worker.busy and self._active):
            self._slow = False
            self._timer.stop()
        elif not self._timer.isActive():
            self._timer.start()
        if self._slow:
            self.veil.show_progress(worker.fraction)
        else:
            self.veil.show_message(self.controller.message)

    def _show_zoom(self) -> None:
        plot = next((each for each in self.view.findChildren(Plot) if each.zoomed and each.isVisible()), None)
        self._reset.setVisible(plot is not None)
        if plot:
            self._reset.adjustSize()
            corner = plot.mapTo(self, plot.picture.canvas.area.topRight().toPoint())
            self._reset.move(corner.x() - self._reset.width(), corner.y())
            self._reset.raise_()


class _Veil(QWidget):
    """Dims the view, so that a stale plot never looks current. Its fields stay usable through the veil."""

    def __init__(self, stage: QWidget, cancel: Callable[[], None]) -> None:
        super().__init__(stage)
        self.look = Style()
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._notice = QFrame(stage)
        self._notice.setProperty("role", "notice")
        self.text = plain_label(wrap=True)
        self._bar = QProgressBar(textVisible=False)
        self.cancel_button = button("Cancel", cancel)
        row = QHBoxLayout(self._notice)
        row.setContentsMargins(14, 10, 14, 10)
        row.addWidget(self.text, 1)
        row.addWidget(self._bar, 3)
        row.addWidget(self.cancel_button)
        self.hide()
        self._notice.hide()

    def show_message(self, message: str | None) -> None:
        if message or not self.isHidden():
            self._show(message, working=False)

    def show_progress(self, fraction: float | None) -> None:
        self._bar.setRange(0, 0 if fraction is None else 100)
        self._bar.setValue(round(100 * (fraction or 0)))
        self._show("Working…", working=True)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.look.colour("paper", 0.72))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_notice()

    def _show(self, message: str | None, *, working: bool) -> None:
        self.text.setText(message or "")
        self._bar.setVisible(working)
        self.cancel_button.setVisible(working)
        mark_invalid(self._notice, None if working else message)
        self._place_notice()
        for widget in (self, self._notice):
            widget.setVisible(bool(message))
            widget.raise_()

    def _place_notice(self) -> None:
        width = min(round(36 * self.look.line), self.width())
        height = self._notice.heightForWidth(width)
        self._notice.setGeometry(
            (self.width() - width) // 2, max((self.height() - height) // 3, 0), width, height
        )
