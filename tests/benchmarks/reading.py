"""Times the reading of a million rows beside numpy.loadtxt: python tests/benchmarks/reading.py"""

import json
import re
import subprocess
import sys
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path

import numpy as np

from mapgui.progress import watching
from mapgui.tables import read_table

ROWS = 1_000_000


def samples():
    rng = np.random.default_rng(1)
    counts = list(map(str, rng.integers(0, 100, ROWS).tolist()))
    sizes = [f"{x:.4f}" for x in rng.normal(size=ROWS).tolist()]
    times = [f"{x:.6g}" for x in rng.gamma(2, size=ROWS).tolist()]
    labels = rng.choice(["control", "treated", "placebo"], ROWS).tolist()

    def csv(*columns):
        return "a,b,c\n" + "\n".join(map(",".join, zip(*columns, strict=True))) + "\n"

    def sometimes(cells, instead):
        return [instead if odd else cell for cell, odd in zip(cells, rng.random(ROWS) < 0.05, strict=True)]

    yield "plain", csv(counts, sizes, times)
    yield "decimal commas", csv(counts, sizes, times).replace(",", ";").replace(".", ",")
    yield "missing cells", csv(sometimes(counts, ""), sometimes(sizes, "NA"), sometimes(times, ""))
    yield "text column", csv(labels, sizes, times)
    yield "quoted text", csv([f'"{label}"' for label in labels], sizes, times)
    yield "censored cells", csv(counts, sizes, sometimes(times, "<0.01"))
    yield "percentages", csv(counts, [f"{size}%" for size in sizes], times)
    yield "spaces", csv(counts, sizes, times).replace(",", "  ")


def cpu_seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


class Stopwatch:
    """Stands in for a Progress, and notes when each checkpoint asks whether to stop."""

    deadline, gate = np.inf, nullcontext()

    def __init__(self):
        self.times = [time.process_time()]

    @property
    def cancelled(self):
        self.times.append(time.process_time())
        return False


def longest_wait(work):
    """The longest stretch between checkpoints: how long Cancel or the window can be kept waiting."""
    with watching(stopwatch := Stopwatch()):
        work()
    return np.diff([*stopwatch.times, time.process_time()]).max()


def peak_megabytes():
    status = Path("/proc/self/status")
    return int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) / 1000 if status.exists() else np.nan


def measure(path, plain):
    seconds = min(cpu_seconds(lambda: read_table(path)) for _ in range(2))
    baseline = min(cpu_seconds(lambda: np.loadtxt(plain, delimiter=",", skiprows=1)) for _ in range(2))
    print(json.dumps([seconds, baseline, longest_wait(lambda: read_table(path)), peak_megabytes()]))


def main():
    print(f"{'':16}{'CPU s':>7}{'loadtxt':>9}{'ratio':>7}{'longest wait ms':>17}{'peak MB':>9}")
    with tempfile.TemporaryDirectory() as folder:
        for name, text in samples():
            Path(folder, name).write_text(text)
            command = [sys.executable, __file__, Path(folder, name), Path(folder, "plain")]
            seconds, baseline, wait, peak = json.loads(subprocess.check_output(command))
            times = f"{seconds:7.2f}{baseline:9.2f}{seconds / baseline:7.1f}"
            print(f"{name:16}{times}{1000 * wait:17.0f}{peak:9.0f}")


if __name__ == "__main__":
    measure(*sys.argv[1:]) if sys.argv[1:] else main()
