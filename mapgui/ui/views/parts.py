"""A view's sub-pages, chosen by a row of buttons and remembered in the document."""

from collections.abc import Collection, Mapping
from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QWidget

from mapgui.model.document import Document
from mapgui.ui.controller import Controller
from mapgui.ui.fields import button


class Parts(QWidget):
    """`titles` is by key, the default first. Further controls may be added to `row`.

    In `prepare`, read `chosen(document)`; in `present`, call `show_choice`; in `next_part`, call `turn`.
    """

    def __init__(self, controller: Controller, view: str, titles: Mapping[str, str]) -> None:
        super().__init__()
        self._controller, self._view = controller, view
        self.buttons = {
            key: button(title, partial(self.choose, key), "part") for key, title in titles.items()
        }
        self.row = QHBoxLayout(self)
        self.row.setContentsMargins(0, 0, 0, 0)
        self.row.setSpacing(4)
        for each in self.buttons.values():
            each.setCheckable(True)
            self.row.addWidget(each)
        self.row.addStretch()

    def chosen(self, document: Document, default: str = "") -> str:
        key = document.view.parts.get(self._view, default)
        return key if key in self.buttons else next(iter(self.buttons))

    def choose(self, key: str) -> None:
        self._controller.look_at(parts={**self._controller.document.view.parts, self._view: key})
        self.show_choice(key)

    def offer(self, keys: Collection[str]) -> None:
        """Hides the parts that do not apply."""
        for key, each in self.buttons.items():
            each.setVisible(key in keys)

    def show_choice(self, key: str) -> None:
        for name, each in self.buttons.items():
            each.setChecked(name == key)

    def turn(self) -> None:
        """From the part in sight, which is not the chosen one if that does not apply."""
        keys = [key for key, each in self.buttons.items() if not each.isHidden()]
        shown = next((place for place, key in enumerate(keys) if self.buttons[key].isChecked()), -1)
        self.choose(keys[(shown + 1) % len(keys)])
