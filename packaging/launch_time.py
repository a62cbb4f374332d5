"""Times the Linux bundle's launch beside that of the source, in turns, up to the first plot on screen."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from bundle import DIST
from screen import Screen, running, virtual_screen
from smoke import DOCUMENT, is_drawn, locate

ROUNDS = 7
COMMANDS = {"source": [sys.executable, "-m", "mapgui"], "bundle": [str(DIST / "mapgui/mapgui")]}


def seconds_to_plot(command: list[str], screen: Screen, plot: list[int]) -> float:
    while is_drawn(screen, plot):
        time.sleep(0.05)
    with tempfile.TemporaryDirectory() as home:
        began = time.perf_counter()
        with running([*command, str(DOCUMENT)], {"DISPLAY": screen.display, "HOME": home}) as app:
            while app.poll() is None and not is_drawn(screen, plot):
                time.sleep(0.02)
            return time.perf_counter() - began if app.poll() is None else sys.exit(f"{command} failed.")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, virtual_screen(Path(folder)) as screen:
        plot = locate(DOCUMENT, screen)["plot"]
        rounds = [[seconds_to_plot(each, screen, plot) for each in COMMANDS.values()] for _ in range(ROUNDS)]
    source, bundle = map(statistics.median, zip(*rounds, strict=True))
    print(f"source {source:.2f} s, bundle {bundle:.2f} s: {bundle / source:.2f} times as long")


if __name__ == "__main__":
    main()
