"""Finds out beforehand what would make Qt abort. Importing this does not import Qt."""

import ctypes
import os
import sys
from pathlib import Path

from mapgui.ui.desktop import libraries

_NO_DISPLAY = "There is no display to open a window on{}. “mapgui solve FILE” works without one."


def display_problem() -> str | None:
    """One line on why no window can open, or None. Call it before importing Qt."""
    if sys.platform != "linux":
        return None
    # Qt tries each of a list such as "wayland;xcb:option", and one that works is enough.
    chosen = os.environ.get("QT_QPA_PLATFORM") or "xcb;wayland"
    problems = []
    for platform in chosen.split(";"):
        problem = _problem(platform.partition(":")[0])
        if problem is None:
            return None
        problems.append(problem)
    return problems[0]


def _problem(platform: str) -> str | None:
    if platform == "xcb":
        return _x11_problem()
    if platform.startswith("wayland"):
        return _wayland_problem()
    return _lacking({})


def _x11_problem() -> str | None:
    if not (display := os.environ.get("DISPLAY")):
        return _NO_DISPLAY.format("")
    if problem := _lacking(libraries.FOR_X11):
        return problem
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # Left open: an X server resets when its last client leaves, and would turn Qt away meanwhile.
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    if xcb.xcb_connection_has_error(connection):
        return _NO_DISPLAY.format(f" (DISPLAY is {display}, which does not answer)")
    return None


def _wayland_problem() -> str | None:
    display = os.environ.get("WAYLAND_DISPLAY")
    if not display or not Path(os.environ.get("XDG_RUNTIME_DIR", ""), display).is_socket():
        return _NO_DISPLAY.format("")
    return _lacking(libraries.FOR_WAYLAND)


def _lacking(further: dict[str, str]) -> str | None:
    names = libraries.missing(libraries.FOR_DRAWING | further)
    return libraries.advice(names) if names else None
