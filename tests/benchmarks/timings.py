"""Every view and kind of edit, and every interface, on a usual input and one ten times as large.

The data are fresh on each run unless --seed is given. A frame runs from the edit to the painted window.
A stall is the longest time for which the window's thread could not answer.
"""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path

import harness
import numpy as np
from driving import control, settle, show
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QPushButton, QSlider

import mapgui
from mapgui.model.document import Component, Derived
from mapgui.model.presets import PRESETS, starting_document
from mapgui.model.table import Table
from mapgui.ui.data.importing import import_file
from mapgui.ui.files import filing
from mapgui.ui.presenting.presenter import Presenter
from mapgui.ui.views import offered_views

FOLDER = Path(harness.HOME.name)
MOVES = 30
LAUNCH = """
import os, runpy, sys
from PySide6.QtWidgets import QApplication
QApplication.exec = lambda app: (app.processEvents(), os._exit(0))
runpy.run_module("mapgui", run_name="__main__")
"""


def models(rng, rows):
    def with_data(preset, **columns):
        return PRESETS[preset].example.but(data=Table(columns))

    x = rng.uniform(0, 10, rows)
    urn = starting_document().but(data=Table({"k": [rng.binomial(rows, 0.7)], "n": [rows]}))
    arms = urn.but(likelihood=urn.likelihood.but(group="arm"))
    return {
        "urn": urn.but(questions=("p > 0.7",), derived=(Derived("odds", "p / (1 - p)"),)),
        "outliers": with_data("outliers", x=5 + rng.standard_t(3, rows)),
        "signal": with_data("signal", x=rng.normal(1, 1, rows)),
        "five groups": arms.but(
            data=Table({"arm": list("ABCDE") * (rows // 5), "k": rng.binomial(3, 0.3, rows), "n": [3] * rows})
        ),
        "line": with_data("line", x=x, y=1 + 0.5 * x + rng.normal(0, 1, rows)),
    }


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def watched(window, work):
    """The time until the answer is on screen, and the longest stall on the way, in ms."""
    beats, timer = [time.perf_counter()], QTimer(interval=1)
    timer.timeout.connect(lambda: beats.append(time.perf_counter()))
    timer.start()
    work()
    while window.page.controller.worker.busy:
        QApplication.processEvents()
        time.sleep(0.001)
    QApplication.processEvents()
    timer.stop()
    beats.append(time.perf_counter())
    assert not window.page.controller.message, window.page.controller.message
    return f"{1e3 * (beats[-1] - beats[0]):6.0f} ({1e3 * np.diff(beats).max():3.0f})"


def drag(window, parent, word):
    """The median frame in ms, or NaN if there is no such slider."""
    sliders = [
        each
        for each in parent.findChildren(QSlider)
        if each.isVisible() and each.accessibleName().startswith(word)
    ]
    if not sliders:
        return np.nan
    slider, start = sliders[0], sliders[0].value()
    way = 1 if start < slider.maximum() / 2 else -1
    slider.setSliderDown(True)
    frames = [
        seconds(lambda move=move: (slider.setValue(start + way * (1 + move % 15)), settle(window)))
        for move in range(MOVES)
    ]
    slider.setValue(start)
    slider.setSliderDown(False)
    settle(window)
    return 1e3 * statistics.median(frames)


def repaint(window, widget):
    return 1e3 * statistics.median(seconds(lambda: (widget.update(), settle(window))) for _ in range(MOVES))


def examples():
    return {
        key: each.example.but(
            questions=(f"{(name := each.example.unknowns[0].name)} > 0.7",),
            derived=(Derived("squared", f"{name}^2"),),
        )
        for key, each in PRESETS.items()
    }


def time_views(window, documents):
    for name, document in documents.items():
        show(window, document)
        page = window.page
        for entry in offered_views(document):
            first = watched(window, lambda entry=entry, page=page: page.controller.look_at(name=entry.name))
            parts = getattr(page.stage.view, "parts", None)
            shown = [key for key, each in parts.buttons.items() if each.isVisible()] if parts else [""]
            # Many urns is a long simulation by design, and has no frame to time.
            for part in [key for key in shown if key != "urns"]:
                if part:
                    first = watched(window, lambda parts=parts, part=part: parts.choose(part))
                page.stage.view.finish()
                settle(window)
                if page.stage.view.isVisible():
                    frames = (
                        drag(window, page.sidebar, "prior"),
                        drag(window, page.sidebar, "data"),
                        repaint(window, page.stage),
                    )
                    yield (
                        f"{name}: {entry.name} {part}",
                        first + "".join(f" {frame:5.1f}" for frame in frames),
                    )
        page.controller.stored = page.controller.document
        window.close_page(page)


def time_tasks(window, document):
    file, sheet = FOLDER / f"{document.data.rows}.mapgui", FOLDER / "data.csv"
    mapgui.save(document, file)
    np.savetxt(sheet, document.data.columns["x"], "%.6f", header="x", comments="")

    def export(name, suffix):
        QFileDialog.getSaveFileName = lambda *_: (str(FOLDER / f"out{suffix}"), "")
        window.menus.actions[name].trigger()

    def edit(**changes):
        window.page.controller.edit(window.page.controller.document.but(**changes), "")

    def take_in():
        dialog = import_file(window, window.page.controller, sheet)
        while dialog.worker.busy:
            QApplication.processEvents()
            time.sleep(0.001)
        control(dialog, QPushButton, "Import").click()

    def command(*arguments):
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)

    for name, work in {
        "open": lambda: filing.open_path(window, file),
        "switch a row off": lambda: edit(rows_off=(0,)),
        "change the model": lambda: edit(
            likelihood=document.likelihood.but(family="logistic", args={"location": "mu", "scale": 1})
        ),
        "save": lambda: export("Save as", ".mapgui"),
        "copy the figure": lambda: export("Copy figure", ""),
        "export curves": lambda: export("Curves", ".csv"),
        "export a report": lambda: export("Report", ".html"),
        "import": take_in,
    }.items():
        yield f"window: {name}", watched(window, work)
    fresh = document.but(data=Table({"x": document.data.columns["x"] + 0.1}))
    for name, work in {
        "baseline: python, importing scipy.special": lambda: command("-c", "import scipy.special"),
        "baseline: python, importing pyqtgraph too": lambda: command("-c", "import scipy.special, pyqtgraph"),
        "launch, to the painted urn": lambda: command("-c", LAUNCH),
        "command line: solve": lambda: command("-m", "mapgui", "solve", file),
        "command line: figure": lambda: command("-m", "mapgui", "figure", file, "-o", FOLDER / "out.png"),
        "command line: report": lambda: command("-m", "mapgui", "report", file, "-o", FOLDER / "out.html"),
        "baseline: numpy.loadtxt": lambda: np.loadtxt(sheet, skiprows=1),
        "Python: read_table": lambda: mapgui.read_table(sheet),
        "Python: load": lambda: mapgui.load(file),
        "Python: save": lambda: mapgui.save(fresh, file),
        "Python: first solve": lambda: mapgui.solve(fresh).to_dict(),
        "Python: solve with a new prior": lambda: mapgui.solve(
            fresh.with_unknown(0, prior=(Component("normal", {"mean": 0, "sd": 3}),))
        ).to_dict(),
    }.items():
        yield name, f"{1e3 * seconds(work):6.1f}"
    window.page.controller.stored = window.page.controller.document


def time_presenting(window):
    show(window, starting_document())
    presenter = Presenter(window)
    presenter.show()
    for size in ((1920, 1080), (3840, 2160)):
        presenter.resize(*size)
        QApplication.processEvents()
        presenter.reveal_all()
        settle(window)
        frame, bare = drag(window, presenter, "prior"), repaint(window, presenter)
        print(f"presenting at {size[0]}x{size[1]}: {frame:.1f} ms a frame; a bare repaint {bare:.1f} ms")
    presenter.close()


def table(heading, rows):
    print(f"\n{heading}")
    for name, figures in rows:
        print(f"{name:44} {figures}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int)
    parser.add_argument("--rows", type=int, default=10_000)
    parser.add_argument("--only", choices=["views", "presets", "tasks", "presenting"])
    options = parser.parse_args()
    rng, window, sizes = (
        np.random.default_rng(options.seed),
        harness.start(),
        (options.rows, 10 * options.rows),
    )
    columns = "ms: first shown (stall), prior frame, data frame, bare repaint"
    for rows in sizes if options.only in (None, "views") else ():
        table(f"{rows:,} rows, {columns}", time_views(window, models(rng, rows)))
    if options.only in (None, "presets"):
        table(f"Each preset's example, {columns}", time_views(window, examples()))
    for rows in sizes if options.only in (None, "tasks") else ():
        table(f"{rows:,} rows, ms (stall)", time_tasks(window, models(rng, rows)["outliers"]))
    if options.only in (None, "presenting"):
        time_presenting(window)
    harness.discard_and_close(window)


if __name__ == "__main__":
    main()
