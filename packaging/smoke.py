"""Unpacks the archive to an awkward path and uses it as a student would, with an emptied environment."""

import argparse
import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import bundle
from contents import ROOT
from screen import PATIENCE_SECONDS, Screen, running, virtual_screen, wait_for

# Seven red balls in ten draws under a Beta(5, 5) prior: the posterior is Beta(12, 8).
DOCUMENT = ROOT / "tests/cases/one-urn-informed.mapgui"
MAP = 11 / 18


@dataclass(frozen=True)
class Copy:
    """The unpacked program, in a folder that is also its home. With a root, it runs shut inside that."""

    program: Path
    home: Path
    root: Path | None

    def command(self, *arguments: str | Path, console: bool = False) -> list[str]:
        program = self.program.with_stem("mapgui-cli") if console and os.name == "nt" else self.program
        prefix = [shutil.which("chroot") or "/usr/sbin/chroot", str(self.root)] if self.root else []
        return [*prefix, *map(self._as_it_sees, (program, *arguments))]

    def environment(self, **more: str) -> dict[str, str]:
        # Windows cannot start a program without these.
        kept = {name: os.environ[name] for name in ("SYSTEMROOT", "TEMP") if name in os.environ}
        return {"HOME": self._as_it_sees(self.home), **kept, **more}

    def run(self, *arguments: str | Path, status: int = 0) -> str:
        command = self.command(*arguments, console=True)
        done = subprocess.run(command, env=self.environment(), capture_output=True, timeout=300, check=False)
        errors = done.stderr.decode(errors="replace")
        if done.returncode != status:
            sys.exit(f"{command} ended with status {done.returncode}:\n{errors}")
        return errors if status else done.stdout.decode(errors="replace")

    def map_of(self, document: Path) -> float:
        return float(json.loads(self.run("solve", document, "--json"))["unknowns"]["p"]["map"]["value"])

    def _as_it_sees(self, word: str | Path) -> str:
        return f"/{word.relative_to(self.root)}" if self.root and isinstance(word, Path) else str(word)


def expect(what: str, holds: object) -> None:
    print(f"ok: {what}" if holds else sys.exit(f"Not so: {what}."), flush=True)


def use_command_line(copy: Copy, document: Path) -> None:
    expect("it tells its version", copy.run("--version").startswith("mapgui "))
    expect("it finds the MAP", math.isclose(copy.map_of(document), MAP, rel_tol=1e-7))
    for task, name, mark in (
        ("figure", "a.png", b"PNG"),
        ("figure", "a.pdf", b"%PDF"),
        ("report", "a.html", b"<html"),
    ):
        copy.run(task, document, "-o", copy.home / name)
        expect(f"it writes a {task} as {name}", mark in (copy.home / name).read_bytes())
    expect("it carries the examples", any(copy.home.rglob("resources/examples/**/*.mapgui")))


def use_window(copy: Copy, document: Path, screen: Screen) -> None:
    places = locate(document, screen)
    before = document.read_bytes()
    with running(copy.command(document), copy.environment(DISPLAY=screen.display)) as app:
        wait_for("the document's window opens", lambda: screen.window("urn.*mapgui"))
        window = screen.window("urn.*mapgui")
        wait_for("the plot is drawn", lambda: is_drawn(screen, places["plot"]))
        time.sleep(1)
        picture = screen.picture(*places["plot"])
        screen.drag(places["handle"], distance=50)
        wait_for(
            "a drag changes the plot", lambda: np.mean(screen.picture(*places["plot"]) != picture) > 0.01
        )
        screen.press(window, "ctrl+s")
        wait_for("Ctrl+S saves", lambda: document.read_bytes() != before)
        expect("the saved prior has another MAP", abs(copy.map_of(document) - MAP) > 1e-3)
        screen.press(window, "F1")
        wait_for("F1 opens the manual", lambda: screen.window("mapgui Help"))
        screen.press(window, "ctrl+q")
        expect("Ctrl+Q quits with status 0", app.wait(PATIENCE_SECONDS) == 0)


def import_spreadsheet(copy: Copy, screen: Screen) -> None:
    """The libraries that read data load files of their own, which a bundle can easily lack."""
    data = copy.home / "données.csv"
    data.write_text("élève;durée\nZoé;1,5\nRenée;2,25\nAndré;3\n", encoding="cp1252")
    with running(copy.command(data), copy.environment(DISPLAY=screen.display)):
        wait_for("a data file opens for import", lambda: screen.window("Import"))
        time.sleep(3)


def is_drawn(screen: Screen, plot: list[int]) -> bool:
    """Smooth curves and text have many more shades than an empty window."""
    return len(np.unique(screen.picture(*plot)[::8])) > 100


def locate(document: Path, screen: Screen) -> dict[str, list[int]]:
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, str(ROOT / "packaging/locate.py"), str(document)]
        env = {"DISPLAY": screen.display, "HOME": home}
        return dict(json.loads(subprocess.check_output(command, env=env, timeout=PATIENCE_SECONDS)))


def use_on_linux(copy: Copy, document: Path) -> None:
    message = copy.run(status=1)
    expect("with no display it says so in one line", "no display" in message and message.count("\n") == 1)
    with virtual_screen(copy.home) as screen:
        use_window(copy, document, screen)
        import_spreadsheet(copy, screen)
    log = next(copy.home.rglob("mapgui.log")).read_text(encoding="utf-8")
    expect(f"the log holds no error:\n{log}".strip(), "ERROR" not in log)


def watch_window(copy: Copy, document: Path) -> None:
    """Where nothing can drag a slider for us."""
    with running(copy.command(document), copy.environment()) as app:
        time.sleep(15)
        expect("the window stays open", app.poll() is None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--root", type=Path, help="run inside this Linux root; see packaging/bare-root.sh")
    root = parser.parse_args().root
    if not bundle.ARCHIVE.exists():
        sys.exit("There is no archive yet. Build it with: python3 packaging/start.py bundle")
    with tempfile.TemporaryDirectory(prefix="Mes téléchargements ", dir=root) as folder:
        home = Path(folder)
        copy = Copy(bundle.unpack(home), home, root)
        document = Path(shutil.copy(DOCUMENT, home / "Zoë's urn.mapgui"))
        use_command_line(copy, document)
        (use_on_linux if sys.platform == "linux" else watch_window)(copy, document)


if __name__ == "__main__":
    main()
