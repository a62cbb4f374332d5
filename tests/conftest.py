import os
import tempfile

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Settings, logs and unsaved work stay out of the user's own folders, in child processes too.
_home = tempfile.TemporaryDirectory()
for _kind in ("CONFIG", "DATA", "STATE"):
    os.environ[f"XDG_{_kind}_HOME"] = _home.name

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


def pytest_unconfigure():
    _home.cleanup()


@pytest.fixture(scope="session")
def application(qapp):
    from PySide6.QtCore import QSettings

    from mapgui.ui.app import set_up

    set_up(qapp)
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, _home.name)
    return qapp


@pytest.fixture
def window(application, qtbot, caplog, monkeypatch, tmp_path):
    """The real window on the urn. A test fails if the window logs an unexpected error."""
    from driving import settle
    from PySide6.QtCore import QEvent, QSettings

    from mapgui.ui.app import open_window
    from mapgui.ui.files import filing, recovery

    monkeypatch.setattr(recovery, "recovery_folder", lambda: tmp_path / "unsaved")
    # So that a busy machine does not change the order of events; test_random_actions.py runs without this.
    monkeypatch.setattr("mapgui.ui.controller._PATIENCE", 1.0)
    QSettings().clear()
    window = open_window()
    window.activateWindow()
    settle(window)
    yield window
    monkeypatch.setattr(filing, "may_close", lambda *_: True)
    window.close()
    window.deleteLater()
    application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    unexpected = [record for record in caplog.get_records("call") if record.name == "mapgui"]
    assert not unexpected, unexpected[0].exc_info
