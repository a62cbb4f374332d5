"""The Export menu."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLocale, QSettings
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QSpinBox

from mapgui.compute.report import Report
from mapgui.compute.spreadsheet import Row, curve_rows, delimited, estimate_rows
from mapgui.files import write_atomically
from mapgui.ui.export import SIDES
from mapgui.ui.export.figures import FORMATS, Runner, Size, encoded, image, posed
from mapgui.ui.export.html_report import html_report
from mapgui.ui.files.filing import ask_for_path
from mapgui.ui.views import chosen_view
from mapgui.ui.waiting import current_report, wait_for

if TYPE_CHECKING:
    from mapgui.ui.window import MainWindow

Rows = Callable[[Report], Iterable[Row]]


def _report(window: "MainWindow") -> Report:
    """With the document as it is now, since zooming does not solve again."""
    controller = window.page.controller
    return current_report(window, controller).showing(controller.document)


def _runner(window: "MainWindow") -> Runner:
    return partial(wait_for, window, "Exporting…")


def _screen_size(window: "MainWindow") -> Size:
    """Twice the view's size on screen, which is sharp in print and on a slide."""
    return 2 * window.page.stage.width(), 2 * window.page.stage.height()


def _write(window: "MainWindow", path: Path, content: bytes) -> None:
    try:
        wait_for(window, "Exporting…", partial(write_atomically, path, content))
    except OSError as error:
        window.report_error(error, f"{path.name} was not written.")
    else:
        QSettings().setValue("folder", str(path.parent))
        window.banner.tell(f"Wrote {path.name}.", briefly=True)


def _ask_for_size(window: "MainWindow") -> Size | None:
    dialog = QDialog(window)
    dialog.setWindowTitle("Size of the figure")
    form = QFormLayout(dialog)
    width, height = (
        QSpinBox(minimum=SIDES[0], maximum=SIDES[1], value=side, suffix=" px")
        for side in _screen_size(window)
    )
    form.addRow("&Width", width)
    form.addRow("&Height", height)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    form.addRow(buttons)
    size = (width.value(), height.value()) if dialog.exec() else None
    dialog.deleteLater()
    return size


def export_figure(window: "MainWindow") -> None:
    report = _report(window)
    with posed(report, chosen_view(report.document), window.look, _runner(window)) as paper:
        if (size := _ask_for_size(window)) and (path := ask_for_path(window, "Export the figure", FORMATS)):
            _write(window, path, encoded(paper, size, path.suffix.lower()))


def copy_figure(window: "MainWindow") -> None:
    report = _report(window)
    with posed(report, chosen_view(report.document), window.look, _runner(window)) as paper:
        QGuiApplication.clipboard().setImage(image(paper, _screen_size(window)))
    window.banner.tell("The figure is on the clipboard.", briefly=True)


def export_report(window: "MainWindow") -> None:
    report = _report(window)
    if path := ask_for_path(window, "Export a report", {".html": "Web page"}):
        _write(window, path, html_report(report, _runner(window)))


def _export_rows(rows: Rows, window: "MainWindow") -> None:
    report = _report(window)
    if path := ask_for_path(window, "Export a table", {".csv": "Comma-separated values"}):
        # Excel reads UTF-8 only behind a byte-order mark.
        _write(window, path, _runner(window)(lambda: delimited(rows(report)).encode("utf-8-sig")))


def _copy_rows(rows: Rows, window: "MainWindow") -> None:
    # A spreadsheet reads pasted numbers with the system's decimal mark.
    report, mark = _report(window), QLocale().decimalPoint()
    QGuiApplication.clipboard().setText(_runner(window)(lambda: delimited(rows(report), "\t", mark)))
    window.banner.tell("Copied: paste it into a spreadsheet.", briefly=True)


export_estimates = partial(_export_rows, estimate_rows)
export_curves = partial(_export_rows, lambda report: curve_rows(report.focus))
copy_estimates = partial(_copy_rows, estimate_rows)
copy_curves = partial(_copy_rows, lambda report: curve_rows(report.focus))
