import logging

import pytest
from PySide6.QtWidgets import QPlainTextEdit

from mapgui import __version__
from mapgui.ui.desktop import logs

logger = logging.getLogger("mapgui")


@pytest.fixture(autouse=True)
def log(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "log_path", lambda: tmp_path / "state/mapgui.log")
    monkeypatch.setattr(logger, "handlers", [])
    yield logs.log_path()
    for handler in logger.handlers:
        handler.close()


def read_cell(cell):
    try:
        return float(cell)
    except ValueError as error:
        raise KeyError(cell) from error


def test_it_says_where_an_error_arose_but_holds_no_data(log):
    logs.start_logging()
    cell = "Jane Doe"
    try:
        read_cell(cell)
    except KeyError:
        logger.exception("Could not read %s", cell)
    text = log.read_text()
    assert all(word in text for word in (__version__, "read_cell", "KeyError", "ValueError"))
    assert cell not in text


def test_it_stays_small(log):
    logs.start_logging()
    for _ in range(200):
        logger.error("x" * 10_000)
    assert sum(file.stat().st_size for file in log.parent.iterdir()) <= 2 * logs.MOST_BYTES


def test_the_dialog_shows_it(qtbot):
    logs.start_logging()
    logs.start_logging()
    logger.error("<b>once</b>")
    dialog = logs.show_log(None)
    assert dialog.findChild(QPlainTextEdit).toPlainText().count("<b>once</b>") == 1
    dialog.close()


def test_a_folder_that_cannot_be_made_stops_nothing(qtbot, log):
    log.parent.touch()
    assert logs.start_logging() == log
    dialog = logs.show_log(None)
    assert dialog.findChild(QPlainTextEdit).toPlainText().startswith("There is no log")
    dialog.close()
