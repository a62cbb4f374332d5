"""The Start menu entry and file type on Windows."""

import contextlib
import ctypes
import os
import subprocess
import sys
import winreg
from pathlib import Path

from PySide6.QtCore import QFile

from mapgui.ui.desktop.icons import write_icon

assert sys.platform == "win32"

_CLASSES = r"Software\Classes"
_DOCUMENT = "mapgui.document"
_ASSOCIATIONS_CHANGED = 0x08000000


def entry() -> Path:
    return Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/mapgui.lnk")


def add(command: list[str], icon: Path) -> None:
    write_icon(icon, _icon_file(), 256)
    program = subprocess.list2cmdline(command)
    for key, value in (
        (".mapgui", _DOCUMENT),
        (_DOCUMENT, "mapgui document"),
        (rf"{_DOCUMENT}\DefaultIcon", str(_icon_file())),
        (rf"{_DOCUMENT}\shell\open\command", f'{program} "%1"'),
    ):
        winreg.SetValue(winreg.HKEY_CURRENT_USER, rf"{_CLASSES}\{key}", winreg.REG_SZ, value)
    entry().unlink(missing_ok=True)
    if not QFile.link(command[0], str(entry())):
        raise OSError(0, "The Start menu entry could not be written")
    _refresh()


def remove() -> None:
    # Windows deletes only keys that have no children.
    children = (r"\shell\open\command", r"\shell\open", r"\shell", r"\DefaultIcon", "")
    for key in (".mapgui", *(_DOCUMENT + child for child in children)):
        with contextlib.suppress(FileNotFoundError):
            winreg.DeleteKey(winreg.HKEY_CURRENT_USER, rf"{_CLASSES}\{key}")
    entry().unlink(missing_ok=True)
    _icon_file().unlink(missing_ok=True)
    _refresh()


def _icon_file() -> Path:
    return Path(os.environ["LOCALAPPDATA"], "mapgui", "mapgui.ico")


def _refresh() -> None:
    ctypes.windll.shell32.SHChangeNotify(_ASSOCIATIONS_CHANGED, 0, None, None)
