"""Builds the double-click app and its archive in dist/."""

import platform
import shutil
import subprocess
import sys
from pathlib import Path

from mapgui import __version__

from contents import ROOT

DIST = ROOT / "dist"
MOST_MEGABYTES = 90
_SYSTEM = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
_NAME = f"mapgui-{__version__}-{_SYSTEM}-{platform.machine().lower()}"
ARCHIVE = DIST / (f"{_NAME}.tar.xz" if sys.platform == "linux" else f"{_NAME}.zip")


def build() -> None:
    places = ["--distpath", str(DIST), "--workpath", str(ROOT / "build/bundle")]
    options = ["--noconfirm", "--clean", "--log-level", "WARN", *places]
    subprocess.check_call(
        [sys.executable, "-P", "-m", "PyInstaller", *options, ROOT / "packaging/mapgui.spec"]
    )


def pack() -> None:
    # tar and ditto keep the links and permissions that the program depends on.
    if sys.platform == "linux":
        options = ["--owner=0", "--group=0", "--use-compress-program", "xz -3 --threads=0"]
        subprocess.check_call(["tar", *options, "-cf", ARCHIVE, "-C", DIST, "mapgui"])
    elif sys.platform == "darwin":
        subprocess.check_call(["ditto", "-c", "-k", "--keepParent", DIST / "mapgui.app", ARCHIVE])
    else:
        shutil.make_archive(str(DIST / _NAME), "zip", DIST, "mapgui")


def unpack(folder: Path) -> Path:
    """Returns the windowed program."""
    if sys.platform == "linux":
        subprocess.check_call(["tar", "-xf", ARCHIVE, "-C", folder])
        return folder / "mapgui/mapgui"
    if sys.platform == "darwin":
        subprocess.check_call(["ditto", "-x", "-k", ARCHIVE, folder])
        return folder / "mapgui.app/Contents/MacOS/mapgui"
    shutil.unpack_archive(ARCHIVE, folder)
    return folder / "mapgui/mapgui.exe"


def main() -> None:
    build()
    pack()
    megabytes = ARCHIVE.stat().st_size / 1e6
    print(f"{ARCHIVE.relative_to(ROOT)}: {megabytes:.1f} MB")
    if megabytes > MOST_MEGABYTES:
        sys.exit(f"That is over the limit of {MOST_MEGABYTES} MB.")


if __name__ == "__main__":
    main()
