"""The full-screen window, and the keys that drive a class."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QCloseEvent, QGuiApplication, QKeySequence, QResizeEvent, QScreen, QShortcut
from PySide6.QtWidgets import QStackedLayout, QVBoxLayout, QWidget

from mapgui.compute.solution import DoesNotApplyError
from mapgui.model.errors import ModelError
from mapgui.model.knobs import add_draw, counts_draws
from mapgui.ui import edits
from mapgui.ui.controller import Controller
from mapgui.ui.panels import Cell, Sheet
from mapgui.ui.presenting.slide import Slide
from mapgui.ui.style import TEXT_PIXELS, Style

if TYPE_CHECKING:
    from mapgui.ui.window import MainWindow

# Text starts at 1/36 of the screen's height, the least that the back row can read.
_LINES_ON_SCREEN = 36
_KEY_LIST_LINES = 25
_TEXT_STEP, _MOST_TEXT_STEPS = 1.1, 4


def present(window: "MainWindow", screen: QScreen | None = None) -> None:
    """On the given display, else the one last chosen, else the window's own."""
    if screen:
        QSettings().setValue("display", screen.name())
    remembered = (each for each in QGuiApplication.screens() if each.name() == QSettings().value("display"))
    open_already = (each for each in window.findChildren(Presenter) if each.isVisible())
    (next(open_already, None) or Presenter(window)).show_on(screen or next(remembered, window.screen()))


class Presenter(QWidget):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window, Qt.WindowType.Window)
        self.main = window
        self.slide: Slide | None = None
        self._text_steps = 0
        self.setWindowTitle("mapgui")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setProperty("role", "paper")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._stack = QStackedLayout(self)
        self._stack.setSizeConstraint(QStackedLayout.SizeConstraint.SetNoConstraint)
        self.key_list = Sheet("Keys")
        self.key_list.show_rows(["To", "Press"], [[key.does, Cell(key.named, bold=True)] for key in KEYS])
        self._key_page = QWidget()
        QVBoxLayout(self._key_page).addWidget(self.key_list)
        self._stack.addWidget(self._key_page)
        for key in KEYS:
            for sequence in key.sequences:
                QShortcut(QKeySequence(sequence), self).activated.connect(partial(self._press, key))
        window.look_changed.connect(self._restyle)
        window.page_changed.connect(self._follow_page)
        app = QGuiApplication.instance()
        if isinstance(app, QGuiApplication):
            app.screenRemoved.connect(self._leave_screen)

    @property
    def controller(self) -> Controller:
        return self.main.page.controller

    @property
    def look(self) -> Style:
        pixels = math.ceil(self.height() * _TEXT_STEP**self._text_steps / _LINES_ON_SCREEN)
        return Style(self.main.look.theme, pixels / TEXT_PIXELS)

    def show_on(self, screen: QScreen) -> None:
        self.setScreen(screen)
        self.setGeometry(screen.geometry())
        self._screen = screen
        self.showFullScreen()
        self.activateWindow()

    def advance(self, step: int) -> None:
        tabs = self.main.tabs
        if self.slide and not self.slide.reveal(step) and 0 <= tabs.currentIndex() + step < tabs.count():
            tabs.setCurrentIndex(tabs.currentIndex() + step)
            if step < 0:
                self.reveal_all()

    def reveal_all(self) -> None:
        if self.slide:
            self.slide.reveal(self.slide.stage.view.stages - self.slide.stage.view.revealed)

    def next_part(self) -> None:
        if self.slide:
            self.slide.stage.view.next_part()

    def next_subject(self) -> None:
        if self.slide:
            self.slide.turn_subject()

    def resize_text(self, step: int) -> None:
        self._text_steps = min(max(self._text_steps + step, 0), _MOST_TEXT_STEPS)
        self._restyle()

    def add_draw(self, success: bool) -> None:
        document = self.controller.document
        if not counts_draws(document):
            raise DoesNotApplyError(
                "These data are not a count of successes. Press D to draw an observation."
            )
        self.controller.edit(
            add_draw(document, success),
            f"Add {document.labels.success if success else document.labels.failure}",
        )

    def simulate(self) -> None:
        from mapgui.compute.drawing import draw_more

        self.controller.edit(draw_more(self.controller.document, 1), "Draw an observation")

    def reset(self) -> None:
        self.controller.edit(self.controller.opened, "Reset the lesson")

    def next_display(self) -> None:
        screens = QGuiApplication.screens()
        present(self.main, screens[(screens.index(self._screen) + 1) % len(screens)])

    def toggle_keys(self) -> None:
        listing = self._stack.currentWidget() is self._key_page
        self._stack.setCurrentWidget(self.slide if listing and self.slide else self._key_page)

    def escape(self) -> None:
        self.toggle_keys() if self._stack.currentWidget() is self._key_page else self.close()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._restyle()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._put_away()

    def _press(self, key: "_Key") -> None:
        if self.slide:
            self.slide.tell("")
        try:
            key.run(self)
        except (ModelError, DoesNotApplyError) as reason:
            if self.slide:
                self.slide.tell(str(reason))

    def _put_away(self) -> None:
        if self.slide:
            self._stack.removeWidget(self.slide)
            self.slide.close_down()
            self.slide = None

    def _show_page(self, revealed: int) -> None:
        self._put_away()
        look = self.look
        self.slide = Slide(self.main.page, look, self.width(), revealed)
        self.key_list.set_look(Style(look.theme, self.height() / (1.8 * len(KEYS) + 2) / TEXT_PIXELS))
        margin = max(round(self.width() / 2 - _KEY_LIST_LINES / 2 * self.key_list.look.line), 0)
        self._key_page.setContentsMargins(margin, 0, margin, 0)
        self._stack.addWidget(self.slide)
        self._stack.setCurrentWidget(self.slide)
        self.setFocus()

    def _restyle(self) -> None:
        self._show_page(self.slide.stage.view.revealed if self.slide else 1)

    def _follow_page(self) -> None:
        if self.slide and self.slide.page is not self.main.page:
            self._show_page(1)

    def _leave_screen(self, removed: QScreen) -> None:
        if self.slide and removed is self._screen:
            self.show_on(QGuiApplication.primaryScreen())


@dataclass(frozen=True)
class _Key:
    does: str
    named: str
    sequences: tuple[str, ...]
    run: Callable[[Presenter], object]


KEYS = (
    _Key("Reveal more, then the next document", "Page Down", ("PgDown",), lambda it: it.advance(1)),
    _Key("Go back", "Page Up", ("PgUp",), lambda it: it.advance(-1)),
    _Key("Reveal all", "A", ("A",), Presenter.reveal_all),
    _Key("Add a success", "S", ("S",), lambda it: it.add_draw(True)),
    _Key("Add a failure", "F", ("F",), lambda it: it.add_draw(False)),
    _Key("Draw a simulated observation", "D", ("D",), Presenter.simulate),
    _Key("Undo", "U", ("U", "Ctrl+Z"), lambda it: it.main.history.undo()),
    _Key("Pin the curves", "P", ("P",), lambda it: edits.pin(it.main)),
    _Key("Remove the pinned curves", "Shift+P", ("Shift+P",), lambda it: edits.unpin(it.main)),
    _Key(
        "Use this posterior as the prior", "Shift+U", ("Shift+U",), lambda it: edits.adopt_posterior(it.main)
    ),
    _Key("Show the next view", "V", ("V",), lambda it: it.main.page.turn_view(1)),
    _Key("Show the previous view", "Shift+V", ("Shift+V",), lambda it: it.main.page.turn_view(-1)),
    _Key("Show the next part of this view", "N", ("N",), Presenter.next_part),
    _Key("Show the next group or unknown", "G", ("G",), Presenter.next_subject),
    _Key("Reset the lesson", "R", ("R",), Presenter.reset),
    _Key("Make the text larger", "+", ("+", "="), lambda it: it.resize_text(1)),
    _Key("Make the text smaller", "−", ("-",), lambda it: it.resize_text(-1)),
    _Key("Move to the next display", "M", ("M",), Presenter.next_display),
    _Key("Show or hide this list", "?", ("?",), Presenter.toggle_keys),
    _Key("Leave", "Esc", ("Esc",), Presenter.escape),
)
