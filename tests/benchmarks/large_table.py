"""The longest that the window goes without answering, for each kind of edit to a large table."""

import gc
import sys
import time

import harness  # isort: skip
import numpy as np
from driving import control, show
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QComboBox, QPushButton, QTableView

from mapgui.model.presets import PRESETS, with_data
from mapgui.model.table import Table
from mapgui.ui.data.table import DataTable


def clocks():
    return time.perf_counter(), time.thread_time()


def longest_pause(window, act):
    """Milliseconds on the clock, and of the window's own work, from the edit until its answer is shown."""
    beats, loop, done = [clocks()], QEventLoop(), []

    def beat():
        beats.append(clocks())
        if done and not window.page.controller.worker.busy and beats[-1][0] > done[0] + 0.3:
            loop.quit()

    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer, timeout=beat)
    timer.start()
    QTimer.singleShot(0, lambda: (act(), done.append(time.perf_counter())))
    loop.exec()
    timer.stop()
    return 1e3 * np.diff(beats, axis=0).max(axis=0)


def main(rows):
    window, random = harness.start(), np.random.default_rng(rows)
    sites = np.array(["north", "south"], dtype=object)[random.integers(2, size=rows)]
    table = Table({"x": random.normal(100, 15, rows), "site": sites, "day": random.random(rows)})
    show(window, with_data(PRESETS["mean"].example, table, {"value": "x", "sd": 15}))
    controller = window.page.controller
    sheet = DataTable(controller, window.page)
    sheet.show()
    view = control(sheet, QTableView, "Data")

    def choose(name, key):
        choice = control(window, QComboBox, name)
        return lambda: choice.setCurrentIndex(choice.findData(key))

    def on_all_rows(text):
        return lambda: (view.selectAll(), control(sheet, QPushButton, text).click())

    gc.freeze()
    edits = {
        "nothing": lambda: None,
        "another preset": choose("Model", "spread"),
        "totals": choose("Form of the data", "totals"),
        "rows of totals": choose("Form of the data", "rows"),
        "groups": choose("Form of the data", "groups"),
        "a number in a cell": lambda: view.model().setData(view.model().index(3, 0), "99"),
        "a label in a cell": lambda: view.model().setData(view.model().index(3, 1), "east"),
        "all rows off": on_all_rows("Switch rows off or on"),
    }
    for name, act in edits.items():
        pauses = []
        for _ in range(3):
            before = controller.undo_stack.index()
            edit = longest_pause(window, act)
            undo = longest_pause(window, lambda before=before: controller.undo_stack.setIndex(before))
            pauses.append((edit, undo))
        (edit, own), (undo, undo_own) = np.median(pauses, axis=0)
        print(f"{name:20} {edit:4.0f} ms ({own:.0f} its own work), undone in {undo:.0f} ({undo_own:.0f})")
    harness.discard_and_close(window)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
