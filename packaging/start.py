"""Sets mapgui up in .venv on first use, then runs it. Needs only Python 3.11 or later.

start.py [ARGUMENTS]      the app, or its command line: FILE, solve FILE, --version...
start.py test [ARGUMENTS] the tests; the arguments are pytest's
start.py check            lint, format, types and import rules
start.py bundle           build the double-click app and its archive in dist/
start.py smoke            unpack that archive elsewhere and use it
start.py run TOOL ...     any tool of the environment: python, ruff, pip...
"""

from __future__ import annotations  # So that an old Python gets as far as saying that it is too old.

import compileall
import hashlib
import importlib.util
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if sys.platform == "win32" else "bin")
# A line for each thing that has been installed whole. Without the file, the environment is made afresh.
RECEIPT = VENV / "installed.txt"

TASKS = {
    "test": [["pytest"]],
    "check": [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]],
    "bundle": [["python", str(HERE / "bundle.py")]],
    "smoke": [["python", str(HERE / "smoke.py")]],
}


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"mapgui needs Python 3.11 or later; this is {sys.version.split()[0]}.")
    task, *rest = arguments or [""]
    if task in ("-h", "--help") or (task == "run" and not rest):
        print(__doc__)
        return 0
    for_developers = task in TASKS or task == "run"
    prepare_environment(["app", "dev"] if for_developers else ["app"])
    # The app gives this advice itself, and only when it needs the library.
    if (advice := prepare_system()) and for_developers:
        say(advice)
    if task in TASKS:
        # Every check runs, so that one failure does not hide the next.
        return max(abs(run_tool([*command, *rest], ROOT)) for command in TASKS[task])
    command = rest if task == "run" else ["python", "-P", "-m", "mapgui", *arguments]
    if os.name == "posix":
        # In our place, so that signals reach it.
        os.execv(find_tool(command[0]), [find_tool(command[0]), *command[1:]])
    return run_tool(command)


def prepare_environment(groups: list[str]) -> None:
    installed = RECEIPT.read_text(encoding="utf-8").splitlines() if RECEIPT.exists() else []
    # An environment works only where, and with the Python that, it was made.
    origin = receipt_line("origin", f"{ROOT} {sys.base_prefix} {sys.version}".encode(errors="replace"))
    if origin not in installed or not shutil.which("python", path=SCRIPTS):
        create_environment()
        installed = [origin]
    pins = {group: HERE / "pins" / f"{group}.txt" for group in groups}
    steps = [(group, file, ["--requirement", str(file)]) for group, file in pins.items()]
    steps.append(("mapgui", ROOT / "pyproject.toml", ["--no-build-isolation", "--editable", str(ROOT)]))
    for name, source, options in steps:
        if (line := receipt_line(name, source.read_bytes())) in installed:
            continue
        say(f"Installing {source.relative_to(ROOT)} into .venv. This is done once, and may take a while.")
        RECEIPT.unlink(missing_ok=True)
        status = pip_install(options)
        if status == 0:
            installed = [*(each for each in installed if each.split()[0] != name), line]
        # When pip gives up by itself, as it does offline, what was there still works.
        if status in (0, 1):
            RECEIPT.write_text("\n".join(installed), encoding="utf-8")
        if status:
            sys.exit("The installation failed; pip's reason is above. Start again to try again.")
        # Where Python may not keep bytecode by itself, every launch would compile mapgui again.
        compileall.compile_dir(ROOT / "mapgui", quiet=2)


def receipt_line(name: str, content: bytes) -> str:
    return f"{name} {hashlib.sha256(content).hexdigest()}"


def create_environment() -> None:
    # Debian and Ubuntu split this part off Python. Where it stays missing, venv prints the line to run.
    if not importlib.util.find_spec("ensurepip") and shutil.which("apt-get"):
        administer(f"sudo apt-get update; sudo apt-get install -y python3.{sys.version_info.minor}-venv")
    RECEIPT.unlink(missing_ok=True)
    if subprocess.call([sys.executable, "-m", "venv", "--clear", VENV], stdout=sys.stderr):
        sys.exit(f"Python could not make its environment in {VENV}; the reason is above.")


def pip_install(options: list[str]) -> int:
    pip = [find_tool("python"), "-m", "pip", "--disable-pip-version-check"]
    return subprocess.call([*pip, "install", "--no-deps", *options], stdout=sys.stderr)


def prepare_system() -> str:
    """Install Qt's system libraries if we may. Returns advice on those that stay missing."""
    # Run as a file, since its package needs the environment.
    libraries = runpy.run_path(str(ROOT / "mapgui/ui/desktop/libraries.py"))
    if (names := libraries["missing"]()) and (command := libraries["install_command"](names)):
        administer(command)
        names = libraries["missing"]()
    return str(libraries["advice"](names)) if names else ""


def administer(command: str) -> None:
    """Run a line that uses sudo, if that needs no password."""
    if sys.platform != "win32" and os.geteuid() == 0:
        command = command.replace("sudo ", "")
    elif not shutil.which("sudo") or subprocess.call(["sudo", "-n", "true"], stderr=subprocess.DEVNULL):
        return
    say(f"Running: {command}")
    subprocess.call(command, shell=True, stdout=sys.stderr)


def find_tool(name: str) -> str:
    return shutil.which(name, path=SCRIPTS) or sys.exit(f"There is no tool called {name} in {SCRIPTS}.")


def run_tool(command: list[str], folder: Path | None = None) -> int:
    return subprocess.call([find_tool(command[0]), *command[1:]], cwd=folder)


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
