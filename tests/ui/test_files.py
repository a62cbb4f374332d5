"""Work is never lost."""

import csv
import gc
import io
import subprocess
import sys
import threading
import weakref
from pathlib import Path

import numpy as np
import pytest
from driving import CASES, case, control, estimates, settle, show, type_into
from PySide6.QtCore import QEvent, QMimeData, QTimer, QUrl
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit, QMessageBox

import mapgui
from mapgui.compute.report import solve
from mapgui.model.presets import PRESETS
from mapgui.model.table import Table
from mapgui.progress import checkpoint
from mapgui.ui import controller as controller_module
from mapgui.ui.files import filing


@pytest.fixture
def choose(monkeypatch):
    """Answers the system's file dialog."""

    def answer(path):
        for dialog in ("getSaveFileName", "getOpenFileName"):
            monkeypatch.setattr(QFileDialog, dialog, lambda *_: (str(path), ""))

    return answer


def press(window, name):
    window.menus.actions[name].trigger()


def edit(window):
    type_into(control(window, QLineEdit, "prior α"), "5")


def when_asked(respond):
    timer = QTimer(QApplication.instance(), interval=5)

    def look():
        if type(dialog := QApplication.activeModalWidget()) in (QDialog, QMessageBox):
            timer.stop()
            respond(dialog)

    timer.timeout.connect(look)
    timer.start()


def test_a_saved_document_reopens_as_it_was_seen(window, choose, tmp_path):
    edit(window)
    window.page.stage.view.plot.zoom_to((0.5, 0.9))
    before = estimates(window)
    assert window.isWindowModified()
    choose(tmp_path / "urn")
    press(window, "Save")
    assert not window.isWindowModified()
    press(window, "Close")
    choose(tmp_path / "urn.mapgui")
    press(window, "Open")
    assert estimates(window) == before
    assert window.page.stage.view.plot.picture.canvas.x_range == (0.5, 0.9)
    assert filing.recent_files() == [tmp_path / "urn.mapgui"]


def test_a_failed_save_says_why_and_stays_modified(window, choose, tmp_path):
    edit(window)
    choose(tmp_path / "absent" / "urn.mapgui")
    press(window, "Save")
    assert "urn.mapgui was not saved. No such file" in window.banner.text.text()
    assert window.isWindowModified()


@pytest.mark.parametrize(
    ("answer", "stays", "saved"), [("Cancel", True, False), ("Discard", False, False), ("Save", False, True)]
)
def test_closing_unsaved_work_asks(window, choose, tmp_path, answer, stays, saved):
    edit(window)
    page = window.page
    choose(tmp_path / "urn.mapgui")
    when_asked(lambda box: box.button(QMessageBox.StandardButton[answer]).click())
    press(window, "Close")
    assert (window.page is page, (tmp_path / "urn.mapgui").exists()) == (stays, saved)


def test_a_damaged_file_is_refused_and_left_alone(window, choose, tmp_path):
    file = tmp_path / "cut.mapgui"
    file.write_text('{"format": 1, "unkn')
    choose(file)
    press(window, "Open")
    assert "damaged" in window.banner.text.text()
    assert (len(window.pages), file.read_text()) == (1, '{"format": 1, "unkn')


def test_dropped_documents_open_in_tabs_with_their_own_history(window):
    edit(window)
    dropped = QMimeData()
    dropped.setUrls(
        [QUrl.fromLocalFile(CASES / f"{name}.mapgui") for name in ("one-lasso", "one-exposure", "one-lasso")]
    )
    window.take_in(dropped)
    assert [page.name for page in window.pages[1:]] == ["one-lasso", "one-exposure"]
    assert not window.menus.actions["Undo"].isEnabled()
    window.tabs.setCurrentIndex(0)
    assert window.menus.actions["Undo"].isEnabled()


def test_slow_work_shows_progress_and_can_be_cancelled(window, qtbot, monkeypatch):
    def endless(*_, **__):
        while not threading.Event().wait(0.002):
            checkpoint(0.5)

    monkeypatch.setattr(controller_module, "solve", endless)
    edit(window)
    veil = window.page.stage.veil
    qtbot.waitUntil(veil.cancel_button.isVisible)
    veil.cancel_button.click()
    assert veil.isVisible()
    assert "Stopped" in veil.text.text()
    monkeypatch.setattr(controller_module, "solve", solve)
    press(window, "Undo")
    assert estimates(window)["MAP"] == 0.7
    assert not veil.isVisible()


def test_an_unexpected_error_is_logged_and_shown_and_the_document_survives(window, monkeypatch, caplog):
    monkeypatch.setattr(controller_module, "solve", lambda *_, **__: 1 / 0)
    edit(window)
    settle(window)
    assert "ZeroDivisionError" in window.page.stage.veil.text.text()
    assert caplog.records[-1].exc_info[0] is ZeroDivisionError
    assert window.page.controller.document.unknowns[0].prior[0].args["alpha"] == 5
    caplog.clear()


def test_estimates_and_curves_export_for_a_spreadsheet(window, choose, tmp_path):
    document = case("one-urn-informed").with_unknown(0, name="=p")
    show(window, document.but(likelihood=document.likelihood.but(args={"n": "n", "p": "`=p`"})))
    choose(tmp_path / "estimates.csv")
    press(window, "Estimates")
    with (tmp_path / "estimates.csv").open(encoding="utf-8-sig") as file:
        first = next(csv.DictReader(file))
    assert (first["quantity"], first["estimate"], float(first["value"])) == (
        "'=p",
        "MAP",
        pytest.approx(11 / 18),
    )
    press(window, "Copy curves")
    rows = list(csv.reader(io.StringIO(QGuiApplication.clipboard().text()), delimiter="\t"))
    assert rows[0] == ["'=p", "prior", "likelihood", "posterior"]
    assert max(float(row[1].replace(",", ".")) for row in rows[1:]) == pytest.approx(630 / 256, rel=1e-4)


def test_the_figure_goes_to_a_file_and_to_the_clipboard(window, choose, tmp_path):
    choose(tmp_path / "urn.png")
    when_asked(QDialog.accept)
    press(window, "Figure")
    press(window, "Copy figure")
    saved = QImage(str(tmp_path / "urn.png"))
    assert saved.width() == 2 * window.page.stage.width()
    assert saved == QGuiApplication.clipboard().image()
    QGuiApplication.clipboard().clear()


def test_a_stale_plot_is_not_exported(window):
    type_into(control(window, QLineEdit, "prior α"), "-1")
    press(window, "Copy estimates")
    assert "must be above 0" in window.banner.text.text()


def run_app(script, home, *arguments):
    """The real program, with `script` run once its window is up."""
    program = f"""
import os, sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QLineEdit
sys.path.insert(0, {str(Path(__file__).parents[1])!r})
from driving import *
from mapgui.cli import main
from mapgui.ui.files import recovery
recovery.recovery_folder = lambda: Path({str(home)!r})
run = QApplication.exec
def start(app):
    window = next(each for each in app.topLevelWidgets() if each.inherits("QMainWindow"))
    QTimer.singleShot(0, lambda: exec({script!r}, globals() | {{"window": window}}))
    return run()
QApplication.exec = start
sys.exit(main(sys.argv[1:]))
"""
    return subprocess.run(
        [sys.executable, "-c", program, *arguments], capture_output=True, text=True, timeout=120
    )


def test_the_process_exits_cleanly_and_starts_lean(tmp_path):
    done = run_app("print(estimates(window)['MAP'], *sys.modules); window.close()", tmp_path)
    best, *modules = done.stdout.split()
    assert (done.returncode, best) == (0, "0.7")
    assert "Traceback" not in done.stderr
    assert not {"scipy.stats", "scipy.optimize", "chardet", "mapgui.ui.views.loss"} & set(modules)


def test_unsaved_work_survives_a_kill(tmp_path):
    file, copies = tmp_path / "urn.mapgui", tmp_path / "unsaved"
    mapgui.save(case("one-urn-flat"), file)
    edit_and_die = """
type_into(control(window, QLineEdit, "prior α"), "5")
while not list(recovery.recovery_folder().glob("*.mapgui")): QTest.qWait(20)
os.kill(os.getpid(), 9)
"""
    assert run_app(edit_and_die, copies, file).returncode
    assert mapgui.load(file) == case("one-urn-flat")
    done = run_app(
        "print(window.isWindowModified()); window.menus.actions['Save'].trigger(); window.close()", copies
    )
    assert (done.returncode, done.stdout.strip()) == (0, "True")
    assert mapgui.load(file).unknowns[0].prior[0].args["alpha"] == 5
    assert not list(copies.iterdir())


def test_an_error_while_painting_is_shown_and_the_process_lives(tmp_path):
    script = """
import dataclasses, math
settle(window)
plot = window.page.stage.view.plot
plot.show_figure(dataclasses.replace(plot.figure, marks=lambda _, log=math.log10: log(0)))
plot.grab()
print(window.banner.text.text())
window.close()
"""
    done = run_app(script, tmp_path)
    assert (done.returncode, "ValueError" in done.stdout) == (0, True)


def test_closing_a_document_frees_its_data(window):
    data = Table({"x": np.random.default_rng(0).normal(size=500)})
    column = weakref.ref(data.columns["x"])
    show(window, PRESETS["outliers"].example.but(data=data))
    del data
    window.close_page(window.page)
    settle(window)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    assert column() is None
