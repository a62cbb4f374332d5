"""A small log file that a user can send with a bug report, since it holds none of their data."""

import contextlib
import logging
import sys
import traceback
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt, QUrl, qVersion
from PySide6.QtGui import QDesktopServices, QTextCursor
from PySide6.QtWidgets import QDialog, QWidget

from mapgui import __version__
from mapgui.ui.desktop.dialogs import show_dialog, text_pane
from mapgui.ui.fields import button, plain_label

MOST_BYTES = 200_000


class _WithoutData(logging.Formatter):
    """Says where an error arose and its type. Arguments and errors' messages may quote data, so they go."""

    def format(self, record: logging.LogRecord) -> str:
        lines = [f"{self.formatTime(record)} {record.levelname} {record.msg}\n"]
        error = record.exc_info[1] if record.exc_info else None
        cause = traceback.TracebackException.from_exception(error) if error else None
        while error and cause:
            lines += [*cause.stack.format(), f"{type(error).__name__}\n"]
            error, cause = error.__cause__ or error.__context__, cause.__cause__ or cause.__context__
        return "".join(lines).rstrip()


def log_path() -> Path:
    state = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericStateLocation)
    return Path(state, "mapgui", "mapgui.log")


def start_logging() -> Path:
    """Send the "mapgui" logger to the log file. A home that cannot be written to leaves it on stderr."""
    path = log_path()
    logger = logging.getLogger("mapgui")
    for earlier in logger.handlers[:]:
        logger.removeHandler(earlier)
        earlier.close()
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(path, maxBytes=MOST_BYTES, backupCount=1, encoding="utf-8")
        handler.setFormatter(_WithoutData())
        logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.info(f"mapgui {__version__}, Python {sys.version.split()[0]}, Qt {qVersion()}, {sys.platform}")
    return path


def show_log(parent: QWidget | None) -> QDialog:
    path = log_path()
    where = plain_label(str(path), wrap=True)
    where.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    hint = plain_label("Send this with a report of a fault. It holds none of your data.", "hint")
    pane = text_pane("Log")
    try:
        pane.setPlainText(path.read_text(encoding="utf-8", errors="replace"))
    except OSError as error:
        pane.setPlainText(f"There is no log to show: {error.strerror}.")
    pane.moveCursor(QTextCursor.MoveOperation.End)
    folder = button("Open its folder", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(path.parent)))
    return show_dialog(parent, "Log", [hint, where, pane], [folder])
