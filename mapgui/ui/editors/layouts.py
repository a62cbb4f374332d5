"""Replacing a layout's controls without a flicker, and without losing the keyboard's place."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QWidget


def tab_stops(layout: QLayout) -> Iterator[QWidget]:
    """In the order in which they are laid out."""
    for item in filter(None, map(layout.itemAt, range(layout.count()))):
        widget = item.widget()
        if widget and widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
            yield widget
        elif inner := widget.layout() if widget else item.layout():
            yield from tab_stops(inner)


def control_name(widget: QWidget) -> tuple[type, str]:
    return type(widget), widget.accessibleName() or str(widget.property("text"))


def show_at_once(panel: QWidget) -> None:
    """Qt would take a round of events for each level of nesting: a flicker, and too late for the focus."""
    for child in panel.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
        if not child.testAttribute(Qt.WidgetAttribute.WA_WState_ExplicitShowHide):
            child.show()
    widget: QWidget | None = panel
    while widget and (layout := widget.layout()):
        layout.activate()
        widget = widget.parentWidget()


def empty(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            # One of these may be in the middle of handling the very click that replaces it.
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            empty(inner)
            inner.deleteLater()
