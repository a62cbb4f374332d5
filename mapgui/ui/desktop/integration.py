"""Adds and removes the menu entry and the association of .mapgui files, for this user alone.

It needs no display and no root. macOS takes both from the .app itself.
"""

import sys
import sysconfig
from pathlib import Path

from mapgui.bundled import RESOURCES
from mapgui.model.errors import ModelError

if sys.platform == "win32":
    from mapgui.ui.desktop import windows as _desktop
else:
    from mapgui.ui.desktop import freedesktop as _desktop

ICON = RESOURCES / "icons" / "mapgui.svg"
SUPPORTED = sys.platform != "darwin"


def add() -> str:
    """Returns a sentence for the user, as does `remove`."""
    _require_support()
    _desktop.add(_command(), ICON)
    return "mapgui is in your applications menu, and .mapgui files open in it."


def remove() -> str:
    _require_support()
    _desktop.remove()
    return "mapgui is no longer in your applications menu."


def _require_support() -> None:
    if not SUPPORTED:
        raise ModelError("On macOS, drag mapgui.app into or out of Applications instead.")


def _command() -> list[str]:
    """What opens this copy of mapgui, with no console window."""
    program, frozen = Path(sys.executable), hasattr(sys, "frozen")
    if sys.platform == "win32":
        return [str(program.with_name("mapgui.exe") if frozen else _installed_script("mapgui-window.exe"))]
    # -P: a document's folder, where the desktop may start us, is no place to import code from.
    return [str(program)] if frozen else [str(program), "-P", "-m", "mapgui"]


def _installed_script(name: str) -> Path:
    schemes = sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user")
    for scheme in schemes:
        if (script := Path(sysconfig.get_path("scripts", scheme), name)).exists():
            return script
    raise ModelError(f"{name} was not found. Install mapgui with pip, then try again.")
