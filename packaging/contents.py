"""What goes into the bundle. Qt's parts are let in by name, which keeps out those under the GPL alone."""

import re
import subprocess
import sys
from pathlib import Path, PurePath

ROOT = Path(__file__).resolve().parent.parent

# PyInstaller's description of a file: its place in the bundle, its source, and its kind.
Entry = tuple[str, str, str]

UNUSED_MODULES = [
    # mapgui never uses the network.
    "PySide6.QtNetwork", "ssl", "_ssl", "_hashlib",
    # Optional imports of our libraries. Readline is under the GPL.
    "IPython", "OpenGL", "PIL", "matplotlib", "pandas", "readline", "scipy.stats", "sqlite3",
    "pyqtgraph.examples", "pyqtgraph.opengl", "tkinter", "yaml",
    # Developers' tools.
    "hypothesis", "mpmath", "mypy", "pydoc_data", "pygments", "pytest", "rich", "setuptools",
]  # fmt: skip

_QT_MODULES = {
    "Core", "DBus", "Gui", "OpenGL", "OpenGLWidgets", "Svg", "Test", "Widgets",
    "WaylandClient", "WlShellIntegration", "XcbQpa",
}  # fmt: skip
_QT_PLUGINS = {
    "qcocoa", "qoffscreen", "qwayland", "qwindows", "qxcb",
    "qjpeg", "qico", "qsvg", "qsvgicon",
    "composeplatforminputcontextplugin", "ibusplatforminputcontextplugin", "qxdgdesktopportal",
    "adwaita", "bradient", "xdg-shell",
}  # fmt: skip
# On every Linux system, and tied to the rest of it.
_BASE_LIBRARY = re.compile(r"(ld-linux.*|lib(c|dl|gcc_s|m|pthread|resolv|rt|stdc\+\+|util))\.so")


def own_modules() -> list[str]:
    """All of them, since views and commands are imported by name."""
    paths = (path.relative_to(ROOT).with_suffix("") for path in (ROOT / "mapgui").rglob("*.py"))
    return [".".join(path.parts).removesuffix(".__init__") for path in paths if path.name != "__main__"]


def choose(found: list[Entry]) -> list[Entry]:
    kept = [entry for entry in found if is_wanted(entry[0])]
    if sys.platform != "linux":
        return kept
    # PyInstaller took system libraries for the parts just dropped, and left out some that Qt needs to start.
    own = [entry for entry in kept if not is_system_library(entry)]
    return own + _system_libraries(own)


def is_wanted(place: str) -> bool:
    path = PurePath(place)
    if path.parts[0] == "PySide6" and "plugins" in path.parts:
        return path.stem.removeprefix("lib") in _QT_PLUGINS
    if path.parts[0] == "PySide6" and ("translations" in path.parts or path.name == "opengl32sw.dll"):
        return False
    module = re.search(r"(?:^|[/\\])(?:lib)?Qt6?([A-Z]\w*)(?:\.so|\.dll|\.framework|\.abi3|\.pyd|$)", place)
    return not module or module[1] in _QT_MODULES


def is_system_library(entry: Entry) -> bool:
    place, source, kind = entry
    from_system = source.startswith(("/lib", "/usr/lib")) and "-packages/" not in source
    return kind == "BINARY" and from_system and not PurePath(place).name.startswith("libpython")


def _system_libraries(entries: list[Entry]) -> list[Entry]:
    """Everything that these files load, however indirectly, beyond the base system."""
    binaries = [source for _, source, kind in entries if kind in ("BINARY", "EXTENSION")]
    listing = subprocess.run(["ldd", *binaries], capture_output=True, text=True, check=False).stdout
    held = {PurePath(place).name for place, _, _ in entries}
    needed = {
        name: source
        for name, source in re.findall(r"^\s+(\S+) => (not found|/.*(?= \(0x))", listing, re.MULTILINE)
        if name not in held and not _BASE_LIBRARY.match(name)
    }
    if absent := [name for name, source in needed.items() if source == "not found"]:
        sys.exit(f"The bundle needs libraries that this machine lacks: {', '.join(absent)}.")
    return [(name, source, "BINARY") for name, source in sorted(needed.items())]
