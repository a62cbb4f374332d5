import shutil
import sys
from pathlib import Path

import pytest


@pytest.fixture
def start(script, tmp_path, monkeypatch):
    """start.py in a project of its own, noting in `steps` what it would have installed."""
    module = script("start")
    shutil.copytree(module.HERE / "pins", tmp_path / "packaging/pins")
    (tmp_path / "pyproject.toml").touch()
    module.ROOT, module.HERE = tmp_path, tmp_path / "packaging"
    module.SCRIPTS, module.RECEIPT = Path(sys.executable).parent, tmp_path / "installed.txt"
    module.steps = []
    module.create_environment = lambda: module.steps.append("create")
    module.pip_install = lambda options: note(module, options)
    return module


def note(start, options):
    start.steps.append("mapgui" if "--editable" in options else Path(options[-1]).stem)
    return 0


def steps(start, *groups):
    start.steps.clear()
    start.prepare_environment(list(groups))
    return start.steps


def test_each_thing_is_installed_once_and_developers_tools_only_on_demand(start):
    assert steps(start, "app") == ["create", "app", "mapgui"]
    assert steps(start, "app") == []
    assert steps(start, "app", "dev") == ["dev"]
    assert steps(start, "app") == steps(start, "app", "dev") == []


def test_changed_pins_are_installed_and_so_are_pins_changed_back(start):
    steps(start, "app")
    pins = start.HERE / "pins/app.txt"
    for text in ("numpy==1", pins.read_text()):
        pins.write_text(text)
        assert steps(start, "app") == ["app"]


def test_an_interrupted_install_starts_afresh(start, monkeypatch):
    def interrupt(options):
        raise KeyboardInterrupt

    steps(start, "app")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(start, "pip_install", interrupt)
        steps(start, "app", "dev")
    assert steps(start, "app") == ["create", "app", "mapgui"]


def test_a_failed_download_leaves_the_app_working(start, monkeypatch):
    steps(start, "app")
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="installation failed"):
        patch.setattr(start, "pip_install", lambda options: 1)
        steps(start, "app", "dev")
    assert steps(start, "app") == []
    assert steps(start, "app", "dev") == ["dev"]


def test_another_python_gets_a_new_environment(start, monkeypatch):
    steps(start, "app")
    monkeypatch.setattr(sys, "base_prefix", "elsewhere")
    assert steps(start, "app") == ["create", "app", "mapgui"]
