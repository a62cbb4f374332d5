"""Open, Save and Close, and the list of recent files."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox

from mapgui.model import storage
from mapgui.model.errors import ModelError
from mapgui.ui.files.recovery import abandoned
from mapgui.ui.page import Page
from mapgui.ui.waiting import wait_for

if TYPE_CHECKING:
    from mapgui.ui.window import MainWindow

_DOCUMENTS = f"mapgui documents (*{storage.SUFFIX})"
_DATA_PATTERNS = "*.csv *.tsv *.txt *.dat *.xlsx *.xlsm *.xls *.ods"
_DATA = f"Data ({_DATA_PATTERNS});;All files (*)"
_RECENT_FILES = 10


def recent_files() -> list[Path]:
    names = QSettings().value("recent", [], list)
    return [Path(name) for name in names] if isinstance(names, list) else []


def _remember(path: Path) -> None:
    paths = [path, *(other for other in recent_files() if other != path)]
    settings = QSettings()
    settings.setValue("recent", [str(each) for each in paths[:_RECENT_FILES]])
    settings.setValue("folder", str(path.parent))


def _folder() -> Path:
    return Path(str(QSettings().value("folder", str(Path.home()))))


def ask_and_open(window: "MainWindow") -> None:
    kinds = f"Documents and data (*{storage.SUFFIX} {_DATA_PATTERNS});;{_DOCUMENTS};;{_DATA}"
    name, _ = QFileDialog.getOpenFileName(window, "Open", str(_folder()), kinds)
    if name:
        open_path(window, Path(name))


def ask_and_import(window: "MainWindow") -> None:
    name, _ = QFileDialog.getOpenFileName(window, "Import data", str(_folder()), _DATA)
    if name:
        open_path(window, Path(name))


def open_path(window: "MainWindow", path: Path) -> None:
    """A document opens in a tab; anything else is data for the present document."""
    path = path.resolve()
    if path.suffix.lower() not in (storage.SUFFIX, ".json"):
        from mapgui.ui.data.importing import import_file

        QSettings().setValue("folder", str(path.parent))
        import_file(window, window.ensure_page().controller, path)
        return
    if page := next((page for page in window.pages if page.controller.path == path), None):
        window.show_page(page)
        return
    try:
        document = wait_for(window, f"Opening {path.name}…", partial(storage.read, path))
    except ModelError as error:
        window.report_error(error, f"{path.name} was not opened.")
        return
    window.add_page(document, path)
    _remember(path)


def recover(window: "MainWindow") -> None:
    count = 0
    for slot in abandoned():
        try:
            document = wait_for(window, "Recovering unsaved work…", partial(storage.read, slot.file))
        except ModelError as error:
            window.report_error(error, f"Unsaved work in {slot.file} was not recovered.")
            continue
        window.add_page(document, slot.origin, recovered_from=slot)
        count += 1
    if count:
        window.banner.tell(
            "mapgui did not close properly last time. Your unsaved work is back: save it to keep it."
        )


def ask_for_path(window: "MainWindow", title: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` maps a suffix to its description. The path that comes back has one of these suffixes."""
    filters = {f"{text} (*{suffix})": suffix for suffix, text in kinds.items()}
    page = window.page
    folder = page.controller.path.parent if page.controller.path else _folder()
    stem = "".join(letter if letter.isalnum() or letter in " -_," else " " for letter in page.name)
    start = folder / (" ".join(stem.split())[:80] + next(iter(kinds)))
    name, chosen = QFileDialog.getSaveFileName(window, title, str(start), ";;".join(filters))
    if not name:
        return None
    if Path(name).suffix.lower() in kinds:
        return Path(name).resolve()
    # The dialog asked about overwriting another name than this.
    path = Path(name + filters.get(chosen, next(iter(kinds)))).resolve()
    buttons = QMessageBox.StandardButton
    if (
        path.exists()
        and _ask(window, f"{path.name} exists. Replace it?", buttons.Yes | buttons.No, buttons.No)
        != buttons.Yes
    ):
        return None
    return path


def save(window: "MainWindow", *, ask: bool = False) -> bool:
    page = window.page
    controller, document = page.controller, page.controller.document
    path = (
        controller.path
        if controller.path and not ask
        else ask_for_path(window, "Save", {storage.SUFFIX: "mapgui documents"})
    )
    if path is None:
        return False
    try:
        wait_for(window, f"Saving {path.name}…", partial(storage.save, document, path))
    except (ModelError, OSError) as error:
        window.report_error(error, f"{path.name} was not saved.")
        return False
    controller.mark_saved(document, path)
    _remember(path)
    return True


def may_close(window: "MainWindow", page: Page) -> bool:
    if not page.controller.modified:
        return True
    window.show_page(page)
    buttons = QMessageBox.StandardButton
    answer = _ask(
        window,
        f"Save the changes to “{page.name}”?",
        buttons.Save | buttons.Discard | buttons.Cancel,
        buttons.Save,
    )
    return answer == buttons.Discard or (answer == buttons.Save and save(window))


def _ask(
    window: "MainWindow", text: str, buttons: QMessageBox.StandardButton, default: QMessageBox.StandardButton
) -> int:
    box = QMessageBox(QMessageBox.Icon.Question, "mapgui", text, buttons, window)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(default)
    answer = box.exec()
    box.deleteLater()
    return answer
