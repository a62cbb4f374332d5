"""What the window's benchmarks share: an application that keeps out of the user's folders."""

import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
HOME = tempfile.TemporaryDirectory()
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.update({f"XDG_{kind}_HOME": HOME.name for kind in ("CONFIG", "DATA", "STATE")})


def start():
    from PySide6.QtWidgets import QApplication

    from mapgui.ui.app import open_window, set_up

    set_up(QApplication([]))
    window = open_window()
    window.activateWindow()
    return window


def discard_and_close(window):
    for page in window.pages:
        page.controller.stored = page.controller.document
    window.close()
