"""What the sidebar adds to one step of a drag, beside moving a bare slider and field. Nothing is solved."""

import time
from statistics import median

import numpy as np
from PySide6.QtWidgets import QApplication, QLineEdit, QSlider

from mapgui.model.knobs import Ladder, data_knobs, prior_knobs
from mapgui.model.presets import PRESETS
from mapgui.model.table import Table
from mapgui.ui.controller import Controller
from mapgui.ui.editors.sidebar import Sidebar
from mapgui.ui.style import LIGHT
from mapgui.ui.theme import apply_theme, load_look


def milliseconds(step, values):
    times = []
    for value in values:
        began = time.thread_time()
        step(value)
        times.append(time.thread_time() - began)
    return 1e3 * median(times)


def measure(name, document, knobs):
    controller = Controller(document)
    began = time.thread_time()
    sidebar = Sidebar(controller)
    sidebar.show()
    built = 1e3 * (time.thread_time() - began)
    knob = knobs(document)[0]

    def show(changed):
        controller.document = changed
        controller.changed.emit()

    controller.begin_gesture()
    step = milliseconds(show, [knob.write(document, stop) for stop in Ladder.of(knob).stops] * 5)
    print(f"{name:38} step {step:.3f} ms, built in {built:.0f} ms")
    controller.close()


def main():
    load_look()
    apply_theme(LIGHT)
    slider, field = QSlider(), QLineEdit()
    bare = milliseconds(lambda value: (slider.setValue(value), field.setText(str(value))), range(99))
    print(f"{'a bare slider and field':38} step {bare:.3f} ms")
    outliers = PRESETS["outliers"].example
    for key in ("proportion", "test", "weibull"):
        measure(f"{key}, prior", PRESETS[key].example, prior_knobs)
    measure("proportion, data", PRESETS["proportion"].example, data_knobs)
    for rows in (300, 1_000_000):
        document = outliers.but(data=Table({"x": np.random.default_rng(1).normal(size=rows)}))
        measure(f"{rows:,} rows, prior", document, prior_knobs)
        measure(f"{rows:,} rows, known scale", document, data_knobs)


if __name__ == "__main__":
    app = QApplication([])
    main()
