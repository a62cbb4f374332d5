"""Frame times of drags in the Loss and Step by step views: python tests/benchmarks/losses.py

A frame is an edit, its answer and the painting. The baseline drags the prior in the Posterior view.
"""

import time
from functools import partial

import harness
import numpy as np
from driving import case, settle, show

from mapgui.model.document import Loss
from mapgui.model.knobs import prior_knobs
from mapgui.model.table import Table

FRAMES = 40
LOSSES = [
    Loss("squared"),
    Loss("zero_one", tolerance=0.1),
    Loss("pinball", under=3, over=1),
    Loss("linex", asymmetry=5),
    Loss("formula", expression="(guess - p)^2 / p"),
    Loss("formula", expression="where(guess < p, 3, 1) * abs(guess - p)"),
]


def frames(window, knob, low, high):
    """The median and the 95th percentile, in milliseconds."""
    controller, times = window.page.controller, []
    controller.begin_gesture()
    for value in np.linspace(low, high, FRAMES).tolist():
        start = time.perf_counter()
        controller.edit(knob.write(controller.document, value), "Drag")
        settle(window)
        times.append(time.perf_counter() - start)
    controller.end_gesture()
    settle(window)
    return "{:5.1f} {:5.1f}".format(*1000 * np.quantile(times, [0.5, 0.95]))


def main():
    window = harness.start()
    window.resize(1280, 720)
    timed = partial(frames, window)
    urn = case("one-urn-normal-prior")
    prior = prior_knobs(urn)[0]
    show(window, urn, "posterior")
    print(f"Baseline: prior {timed(prior, 0.2, 0.7)}")
    for part in ("guess", "scores"):
        for loss in LOSSES:
            view = show(window, urn.but(loss=loss, view=urn.view.but(parts={"loss": part})), "loss")
            own = [knob for knob in view.knobs(window.page.controller.document) if knob.group == "loss"]
            drags = [f"prior {timed(prior, 0.2, 0.7)}"]
            drags += [f"{knob.label} {timed(knob, knob.value, 1.8 * knob.value)}" for knob in own[::-1][:2]]
            print(f"{part:6} {(loss.expression or loss.kind)[:18]:18}", " | ".join(drags))
    for trials in (40, 1e9):
        view = show(window, urn.but(data=Table({"k": [0.7 * trials], "n": [trials]})), "steps")
        view.finish()
        step = view.knobs(urn)[0]
        print(f"Steps of {trials:,.0f}: step {timed(step, 1, trials)} | prior {timed(prior, 0.2, 0.7)}")
    harness.discard_and_close(window)


if __name__ == "__main__":
    main()
