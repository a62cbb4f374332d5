"""The Linux libraries that Qt needs and its wheels leave out.

Only the standard library is imported here: packaging/start.py runs this file before anything is installed.
"""

import ctypes
import shutil
import sys

# Each library, with the Debian package that holds it.
FOR_DRAWING = {
    "libdbus-1.so.3": "libdbus-1-3",
    "libEGL.so.1": "libegl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgthread-2.0.so.0": "libglib2.0-0",
    "libX11.so.6": "libx11-6",
    "libxkbcommon.so.0": "libxkbcommon0",
}
FOR_X11 = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
FOR_WAYLAND = {"libwayland-cursor.so.0": "libwayland-cursor0"}
LIBRARIES = FOR_DRAWING | FOR_X11 | FOR_WAYLAND


def missing(libraries: dict[str, str] = LIBRARIES) -> list[str]:
    return [name for name in libraries if not _loads(name)] if sys.platform == "linux" else []


def install_command(names: list[str]) -> str | None:
    """The shell line that installs these libraries, if the package manager is one that we know."""
    if shutil.which("apt-get"):
        packages = " ".join(sorted({LIBRARIES[name] for name in names}))
        return f"sudo apt-get update; sudo apt-get install -y {packages}"
    for manager in ("dnf", "zypper"):
        if shutil.which(manager):
            return f"sudo {manager} install -y " + " ".join(f"'{name}()(64bit)'" for name in names)
    return None


def advice(names: list[str]) -> str:
    if command := install_command(names):
        return f"Qt needs system libraries that are missing. Install them with: {command}"
    return f"Qt needs system libraries that are missing. Install the packages that hold {', '.join(names)}."


def _loads(name: str) -> bool:
    try:
        ctypes.CDLL(name)
    except OSError:
        return False
    return True
