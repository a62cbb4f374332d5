"""Checks that pip, given a wheel or the git address, installs a mapgui that works outside the checkout."""

import site
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

from contents import ROOT
from smoke import DOCUMENT, expect

_LIST_FILES = "from mapgui.bundled import RESOURCES; print(*RESOURCES.parent.rglob('*'), sep='\\n')"
_PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


def check(source: str, folder: Path) -> None:
    venv.create(folder)
    scripts, packages = (
        Path(sysconfig.get_path(name, "venv", {"base": folder})) for name in ("scripts", "purelib")
    )
    python = next(scripts.glob("python.exe"), scripts / "python")
    subprocess.check_call([*_PIP, "--python", python, "install", "--no-deps", source])
    # Borrowed to save a download. Folders named like this do not bring in the checkout's editable install.
    (packages / "libraries.pth").write_text("\n".join(site.getsitepackages()), encoding="utf-8")

    def output(*command: str | Path) -> str:
        return subprocess.check_output(command, cwd=folder, text=True, errors="replace")

    expect(
        f"{source} gives a mapgui that solves", "Beta(12, 8)" in output(scripts / "mapgui", "solve", DOCUMENT)
    )
    output(scripts / "mapgui", "figure", DOCUMENT, "-o", "urn.png")
    expect("it draws", (folder / "urn.png").stat().st_size)
    held = {
        Path(line).relative_to(packages / "mapgui") for line in output(python, "-c", _LIST_FILES).splitlines()
    }
    tracked = output(
        "git", "-C", ROOT, "ls-tree", "-rz", "--name-only", "HEAD", "docs", "resources", "mapgui"
    )
    lacking = {Path(name.removeprefix("mapgui/")) for name in tracked.split("\0") if name} - held
    expect(f"it holds every module, example, font and page {[*map(str, lacking)] or ''}", not lacking)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, address = Path(name).resolve(), f"git+{ROOT.as_uri()}"
        subprocess.check_call([*_PIP, "wheel", "--no-deps", "--wheel-dir", folder, address])
        check(str(next(folder.glob("*.whl"))), folder / "from wheel")
        check(address, folder / "from git")


if __name__ == "__main__":
    main()
