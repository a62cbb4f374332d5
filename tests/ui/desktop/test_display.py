import socket
import sys

import pytest

from mapgui.ui.desktop import libraries
from mapgui.ui.desktop.display import display_problem

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Other systems always have a display.")


@pytest.fixture(autouse=True)
def no_display(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)


def test_no_display_is_one_line():
    assert display_problem().startswith("There is no display")
    assert "\n" not in display_problem()


def test_a_display_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setenv("DISPLAY", "nonsense")
    assert "DISPLAY is nonsense" in display_problem()


@pytest.mark.parametrize("platform", ["offscreen", "xcb;offscreen:configfile=screens.json"])
def test_offscreen_needs_no_display(monkeypatch, platform):
    monkeypatch.setenv("QT_QPA_PLATFORM", platform)
    assert display_problem() is None


def test_wayland_alone_is_enough(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    assert display_problem()
    with socket.socket(socket.AF_UNIX) as compositor:
        compositor.bind("wayland-0")
        assert display_problem() is None


@pytest.mark.parametrize(
    ("manager", "ending"),
    [
        ("apt-get", "sudo apt-get install -y libxcb-cursor0"),
        ("dnf", "sudo dnf install -y 'libxcb-cursor.so.0()(64bit)'"),
        ("pacman", "the packages that hold libxcb-cursor.so.0."),
    ],
)
def test_a_missing_library_comes_with_the_line_that_installs_it(monkeypatch, manager, ending):
    monkeypatch.setenv("DISPLAY", "nonsense")
    monkeypatch.setattr(libraries, "_loads", lambda name: name != "libxcb-cursor.so.0")
    monkeypatch.setattr(libraries.shutil, "which", lambda name: name == manager)
    assert display_problem().endswith(ending)
