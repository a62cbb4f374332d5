"""A virtual X screen to look at and to click on."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

WIDTH, HEIGHT = 1280, 720
PATIENCE_SECONDS = 90


@dataclass(frozen=True)
class Screen:
    display: str
    framebuffer: Path

    def xdotool(self, *words: object) -> str:
        command = ["env", f"DISPLAY={self.display}", "xdotool", *map(str, words)]
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()

    def window(self, title: str) -> str:
        """The id of a visible window whose title matches, or nothing."""
        return self.xdotool("search", "--onlyvisible", "--limit", 1, "--name", title)

    def press(self, window: str, keys: str) -> None:
        # There is no window manager to hand out the focus.
        self.xdotool("windowfocus", "--sync", window, "sleep", 0.3, "key", keys)

    def drag(self, start: list[int], distance: int) -> None:
        x, y = start
        self.xdotool("mousemove", x, y, "mousedown", 1)
        for step in range(1, 11):
            self.xdotool("mousemove", x + distance * step // 10, y, "sleep", 0.02)
        self.xdotool("mouseup", 1)

    def picture(self, left: int, top: int, width: int, height: int) -> NDArray[np.uint32]:
        # The file is a header followed by the pixels.
        pixels = np.frombuffer(self.framebuffer.read_bytes()[-4 * WIDTH * HEIGHT :], np.uint32)
        return pixels.reshape(HEIGHT, WIDTH)[top : top + height, left : left + width]


@contextmanager
def virtual_screen(folder: Path) -> Iterator[Screen]:
    size = f"{WIDTH}x{HEIGHT}x24"
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", size, "-fbdir", str(folder), "-noreset"]
    with running(command) as server:
        number = server.stdout.readline().strip() if server.stdout else ""
        yield Screen(f":{number or sys.exit('Xvfb did not start.')}", folder / "Xvfb_screen0")


@contextmanager
def running(command: list[str], env: dict[str, str] | None = None) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def wait_for(what: str, happened: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not happened():
        if time.monotonic() > deadline:
            sys.exit(f"Gave up waiting until {what}.")
        time.sleep(0.1)
    print(f"ok: {what}", flush=True)
