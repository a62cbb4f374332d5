import shutil
import subprocess
import sys
import time

import pytest

from mapgui.ui.desktop import integration

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It would change the user's own desktop.")


def needs(tool):
    return pytest.mark.skipif(not shutil.which(tool), reason=f"{tool} is not installed.")


@pytest.fixture(autouse=True)
def data_home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))
    return tmp_path / "share"


def test_removing_takes_away_all_that_was_added(data_home):
    integration.add()
    assert list(data_home.rglob("*.desktop"))
    integration.remove()
    integration.remove()
    assert not [file for file in data_home.rglob("*.*") if b"mapgui" in file.read_bytes()]


@needs("desktop-file-validate")
def test_the_entry_is_valid(data_home):
    integration.add()
    assert (
        subprocess.check_output(["desktop-file-validate", data_home / "applications/mapgui.desktop"]) == b""
    )


@needs("gio")
@needs("update-mime-database")
@needs("update-desktop-database")
@pytest.mark.parametrize("folder", ["Mes téléchargements", '100% "$HOME" `x` \\ it\'s'])
def test_the_desktop_opens_a_document_with_the_program(tmp_path, monkeypatch, folder):
    program, opened, document = tmp_path / folder / "mapgui", tmp_path / "opened", tmp_path / "my urn.mapgui"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\nprintf %s "$1" > {opened}.part && mv {opened}.part {opened}\n')
    program.chmod(0o755)
    document.write_text("{}")
    monkeypatch.setattr(sys, "executable", str(program))
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    integration.add()
    subprocess.check_call(["gio", "open", document])
    for _ in range(200):
        if not opened.exists():
            time.sleep(0.05)
    assert opened.read_text() == str(document)
