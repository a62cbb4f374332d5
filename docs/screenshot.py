"""Draws the README's picture of the window."""

import os
import tempfile
from pathlib import Path


def main() -> None:
    from PySide6.QtCore import QSettings
    from PySide6.QtWidgets import QApplication

    from mapgui.bundled import lesson_files
    from mapgui.model.storage import load
    from mapgui.ui.app import set_up
    from mapgui.ui.window import MainWindow

    app = QApplication([])
    set_up(app)
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        window = MainWindow()
        page = window.add_page(load(lesson_files()[1]).but(notes=""))
        window.showNormal()
        window.resize(1280, 720)
        app.processEvents()
        page.controller.worker.finish()
        app.processEvents()
        window.grab().save(str(Path(__file__).parent / "images" / "window.png"))
        window.close()


if __name__ == "__main__":
    os.environ.update(QT_QPA_PLATFORM="offscreen", QT_SCALE_FACTOR="2")
    main()
