"""Exports for the command line, which need no display."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from mapgui.compute.report import solve
from mapgui.compute.solution import DoesNotApplyError
from mapgui.files import write_atomically
from mapgui.model.document import Document
from mapgui.model.errors import ModelError, refuse_unknown_name, require
from mapgui.ui.export.figures import FORMATS, Size, encoded, posed
from mapgui.ui.export.html_report import html_report
from mapgui.ui.style import Style
from mapgui.ui.theme import load_look
from mapgui.ui.tuning import share_process
from mapgui.ui.views import chosen_view, offered_views


def write_figure(document: Document, path: Path, view: str | None, size: Size) -> None:
    _check_ending(path, FORMATS)
    entries = {entry.name: entry for entry in offered_views(document)}
    titled = {entry.title.lower(): name for name, entry in entries.items()}
    name = titled.get(view.lower(), view.lower()) if view else chosen_view(document).name
    refuse_unknown_name(name, entries, "For this document, the view", "")
    report = solve(document)
    with _application(), posed(report, entries[name], Style()) as paper:
        write_atomically(path, encoded(paper, size, path.suffix.lower()))


def write_report(document: Document, path: Path) -> None:
    _check_ending(path, (".html", ".htm"))
    report = solve(document)
    with _application():
        write_atomically(path, html_report(report))


def _check_ending(path: Path, endings: Collection[str]) -> None:
    require(
        path.suffix.lower() in endings, "The output's name", f"end in {' or '.join(endings)}", path.name, ""
    )


@contextmanager
def _application() -> Iterator[None]:
    app = QApplication.instance()
    if app is None:
        app = QApplication(["mapgui"])
        load_look()
        share_process(app)
    try:
        yield
    except DoesNotApplyError as reason:
        raise ModelError(str(reason)) from None
    finally:
        app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
