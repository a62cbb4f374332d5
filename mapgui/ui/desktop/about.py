"""The About box: the version, and the licence of everything that mapgui carries."""

import platform

import numpy
import scipy
from PySide6.QtCore import qVersion
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QDialog, QLabel, QWidget

from mapgui import __version__
from mapgui.bundled import RESOURCES
from mapgui.ui.desktop.dialogs import contents_list, show_dialog, side_by_side, text_pane
from mapgui.ui.desktop.integration import ICON


def show_about(parent: QWidget | None) -> QDialog:
    icon = QLabel()
    icon.setPixmap(QIcon(str(ICON)).pixmap(96))
    summary = QLabel(
        f"<h2>mapgui {__version__}</h2>"
        "See maximum a posteriori estimation happen. Free under the MIT licence; it never uses the network."
        f"<p>Made with Python {platform.python_version()}, Qt {qVersion()} (under the LGPL), "
        f"NumPy {numpy.__version__}, SciPy {scipy.__version__} and pyqtgraph.</p>",
        wordWrap=True,
        indent=8,
    )
    return show_dialog(parent, "About mapgui", [side_by_side(icon, summary), _licences()])


def _licences() -> QWidget:
    files = sorted(
        (RESOURCES / "licences").glob("*.txt"), key=lambda file: (file.stem != "mapgui", file.stem.lower())
    )
    names, text = contents_list("Licences", [file.stem for file in files]), text_pane("Licence text")
    names.currentRowChanged.connect(lambda row: text.setPlainText(files[row].read_text(encoding="utf-8")))
    names.setCurrentRow(0)
    return side_by_side(names, text)
