"""Gathers the licence texts of what the bundle carries, from the very copies that it was built with."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from contents import ROOT, Entry, is_system_library

_LICENCE_FILE = re.compile(r"licen[cs]e|copying", re.IGNORECASE)
# Qt's wheels hold no texts, so resources/licences does. Setuptools only installs.
_COVERED = {"pyside6-essentials", "shiboken6", "setuptools"}


def gather(files: list[Entry], folder: Path) -> list[Entry]:
    """Write one text for each project into the folder. They join those that the About box shows."""
    folder.mkdir(parents=True, exist_ok=True)
    entries = []
    for name, sources in (_python() | dict(_distributions()) | dict(_system_packages(files))).items():
        if not sources:
            sys.exit(f"The licence of {name} was not found.")
        text = "\n\n".join(source.read_text(encoding="utf-8", errors="replace") for source in sources)
        (folder / f"{name}.txt").write_text(text, encoding="utf-8")
        entries.append((f"mapgui/resources/licences/{name}.txt", str(folder / f"{name}.txt"), "DATA"))
    return entries


def _python() -> dict[str, list[Path]]:
    places = (Path(sysconfig.get_path("stdlib"), "LICENSE.txt"), Path(sys.base_prefix, "LICENSE.txt"))
    return {"Python": [place for place in places if place.exists()][:1]}


def _distributions() -> Iterator[tuple[str, list[Path]]]:
    pinned = re.findall(r"^[\w-]+", (ROOT / "packaging/pins/app.txt").read_text(), re.MULTILINE)
    # PyInstaller's launcher is in the bundle too.
    for name in sorted({*pinned, "pyinstaller"} - _COVERED):
        files = [file for file in metadata.files(name) or () if file.parts[0].endswith(".dist-info")]
        files.sort(key=lambda file: len(file.parts))
        yield name, [Path(file.locate()) for file in files if _LICENCE_FILE.search(str(file))]


def _system_packages(files: list[Entry]) -> Iterator[tuple[str, list[Path]]]:
    names = [f"*/{Path(entry[1]).resolve().name}" for entry in files if is_system_library(entry)]
    if not names:
        return
    if not shutil.which("dpkg-query"):
        sys.exit("Build the Linux bundle on Debian or Ubuntu, where its libraries' licences can be found.")
    owners = subprocess.check_output(["dpkg-query", "--search", *names], text=True)
    for package in sorted({line.partition(":")[0] for line in owners.splitlines()}):
        notice = Path("/usr/share/doc", package, "copyright")
        # Debian's notices refer to the common licences and do not repeat them.
        cited = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", notice.read_text(errors="replace"))
        yield package, [notice, *filter(Path.exists, map(Path, sorted(set(cited))))]
