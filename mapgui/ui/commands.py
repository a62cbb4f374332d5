"""One table of everything in the menus, the toolbar and the shortcuts."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence

from mapgui.model.presets import starting_document
from mapgui.ui.files import filing
from mapgui.ui.style import THEMES

if TYPE_CHECKING:
    from mapgui.ui.window import MainWindow

Run = Callable[["MainWindow"], object]
Key = QKeySequence.StandardKey


@dataclass(frozen=True)
class Command:
    # Also its caption on a button.
    name: str
    text: str
    run: Run
    keys: str | Key = ""
    role: QAction.MenuRole = QAction.MenuRole.NoRole


@dataclass(frozen=True)
class Choice:
    text: str
    run: Callable[[], object]
    checked: bool | None = None


@dataclass(frozen=True)
class Submenu:
    text: str
    choices: Callable[["MainWindow"], Iterable[Choice]]


def _lazily(name: str) -> Run:
    """A function of the window, in a module that is imported on first use to keep the launch quick."""
    return lambda window: resolve_name(f"mapgui.ui.{name}")(window)


def _recent_files(window: "MainWindow") -> list[Choice]:
    return [
        Choice(f"{path.name}  —  {path.parent}", partial(filing.open_path, window, path))
        for path in filing.recent_files()
    ]


def _themes(window: "MainWindow") -> list[Choice]:
    def choose(name: str) -> None:
        QSettings().setValue("theme", name)
        window.follow_theme()

    names = ["Same as the system", *THEMES]
    return [
        Choice(name, partial(choose, name), name == QSettings().value("theme", names[0])) for name in names
    ]


def _menu_entry(window: "MainWindow") -> list[Choice]:
    from mapgui.ui.desktop import integration

    return [
        Choice("Add mapgui, and open .mapgui files with it", lambda: window.banner.tell(integration.add())),
        Choice("Remove mapgui", lambda: window.banner.tell(integration.remove())),
    ]


def _displays(window: "MainWindow") -> list[Choice]:
    from mapgui.ui.presenting.presenter import present

    return [
        Choice(
            f"{screen.name() or 'Display'}, {screen.size().width()} × {screen.size().height()}",
            partial(present, window, screen),
        )
        for screen in QGuiApplication.screens()
    ]


MENUS: dict[str, tuple[Command | Submenu | None, ...]] = {
    "&File": (
        Command("New", "&New", lambda window: window.add_page(starting_document()), Key.New),
        Command("Lessons", "&Lessons…", _lazily("gallery:show_gallery"), "Ctrl+L"),
        Command("Open", "&Open…", filing.ask_and_open, Key.Open),
        Submenu("Open &recent", _recent_files),
        None,
        Command("Save", "&Save", filing.save, Key.Save),
        Command("Save as", "Save &as…", partial(filing.save, ask=True), "Ctrl+Shift+S"),
        None,
        Command("Close", "&Close", lambda window: window.close_page(window.page), Key.Close),
        Command("Quit", "&Quit", lambda window: window.close(), "Ctrl+Q", QAction.MenuRole.QuitRole),
    ),
    "&Edit": (
        Command("Undo", "&Undo", lambda window: window.history.undo(), Key.Undo),
        Command("Redo", "&Redo", lambda window: window.history.redo(), Key.Redo),
        None,
        Command("Posterior as prior", "Use this &posterior as the prior", _lazily("edits:adopt_posterior")),
        Command("Draw prior", "&Draw the prior with the mouse", _lazily("edits:start_drawing")),
    ),
    "&Data": (
        Command("Table…", "&Table…", _lazily("edits:show_table"), "Ctrl+T"),
        Command("Import…", "&Import a file…", filing.ask_and_import, "Ctrl+I"),
        Command(
            "Paste",
            "&Paste from a spreadsheet",
            lambda window: window.take_in(QGuiApplication.clipboard().mimeData()),
            Key.Paste,
        ),
        Command("Simulate…", "&Simulate…", _lazily("edits:show_simulator")),
    ),
    "&View": (
        Command("Next view", "&Next view", lambda window: window.page.turn_view(1), "Ctrl+]"),
        Command("Previous view", "Pre&vious view", lambda window: window.page.turn_view(-1), "Ctrl+["),
        Command("Reset zoom", "Reset &zoom", lambda window: window.page.stage.reset_zoom(), "Ctrl+0"),
        None,
        Command("Pin curves", "P&in the curves", _lazily("edits:pin"), "Ctrl+K"),
        Command("Unpin", "&Remove the pinned curves", _lazily("edits:unpin"), "Ctrl+Shift+K"),
        None,
        Submenu("&Theme", _themes),
        Command("Present", "&Present", _lazily("presenting.presenter:present"), "F5"),
        Submenu("Present &on", _displays),
    ),
    "E&xport": (
        Command("Figure", "&Figure as PNG, SVG or PDF…", _lazily("export.commands:export_figure"), "Ctrl+E"),
        Command("Report", "&Report as HTML…", _lazily("export.commands:export_report")),
        Command("Estimates", "&Estimates as CSV…", _lazily("export.commands:export_estimates")),
        Command("Curves", "&Curve points as CSV…", _lazily("export.commands:export_curves")),
        None,
        Command("Copy figure", "Copy the f&igure", _lazily("export.commands:copy_figure"), "Ctrl+Shift+C"),
        Command("Copy estimates", "Copy the e&stimates", _lazily("export.commands:copy_estimates")),
        Command("Copy curves", "Copy the curve &points", _lazily("export.commands:copy_curves")),
    ),
    "&Help": (
        Command("Help", "&Manual", _lazily("desktop.help:show_help"), "F1"),
        Command("Log", "Show the &log file", _lazily("desktop.logs:show_log")),
        Submenu("&Applications menu", _menu_entry),
        None,
        Command(
            "About", "&About mapgui", _lazily("desktop.about:show_about"), role=QAction.MenuRole.AboutRole
        ),
    ),
}
# Names of commands or of menus; None is a separator.
TOOLBAR = ("Lessons", "Open", "Save", None, "Undo", "Redo", None, "Pin curves", "Copy figure", "Export")
DATA_BUTTONS = ("Table…", "Import…", "Simulate…")
