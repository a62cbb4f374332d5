"""Drags over separate values and counts: CPU time from an edit to a painted window, beside a bare repaint."""

import time
from statistics import median

import harness
import numpy as np
from driving import case, settle, show

from mapgui.model.document import Component, Hypothesis, Likelihood
from mapgui.model.table import Table
from mapgui.ui.plot.marks import Handle

# To and fro, so that every step changes something.
STEPS = np.linspace(0, 0.5, 30) + np.arange(30) % 2 / 2


def milliseconds(window, step):
    controller, times = window.page.controller, []
    controller.begin_gesture()
    for share in STEPS.tolist():
        began = time.perf_counter()
        step(share)
        settle(window)
        times.append(time.perf_counter() - began)
    controller.end_gesture()
    assert controller.message is None, controller.message
    return 1e3 * median(times)


def report(window, name, step):
    moving = milliseconds(window, step)
    bare = milliseconds(window, lambda _: window.page.stage.update())
    print(f"{name:52} {moving:6.1f} ms a frame; a bare repaint {bare:4.1f} ms")


def drag_handle(window, name, document, view, part="regions"):
    shown = show(window, document.but(view=document.view.but(parts={"errors": part})), view)
    picture = next(
        part for part in shown.painted_parts() if part.isVisible() and hasattr(part, "picture")
    ).picture
    handle = next(mark for mark in picture.marks if isinstance(mark, Handle))
    reach = (picture.canvas.x_range[1] - picture.canvas.x_range[0]) / 4
    report(
        window, name, lambda share: handle.move(handle.x - share * reach, (handle.y or 0) * (1 - share / 2))
    )


def slide_prior(window, name, document, view, changes):
    show(window, document, view)
    controller = window.page.controller
    report(
        window, name, lambda share: controller.edit(controller.document.with_unknown(0, **changes(share)), "")
    )


def main():
    window = harness.start()
    detector, serial = case("listed-detector"), case("listed-serial-numbers")
    simulated = detector.but(
        likelihood=Likelihood("cauchy", "x", {"location": "mu", "scale": 9}), sample_size=5
    )
    fifty = detector.but(loss=None).with_unknown(
        0, hypotheses=tuple(Hypothesis(f"H{i}", 1, 5 * i) for i in range(50))
    )
    documents = {
        "detector": detector,
        "fifty tosses": case("listed-fifty-tosses"),
        "unequal spreads, 20 observations": case("listed-unequal-spread").but(sample_size=20),
        "simulated": simulated,
        "50 hypotheses": fifty,
    }
    for name, document in documents.items():
        drag_handle(window, f"threshold: {name}", document, "errors")
    documents |= {
        "simulated, 50 hypotheses": fifty.but(likelihood=simulated.likelihood, sample_size=5),
        "more data": detector.but(view=detector.view.but(parts={"errors": "sizes"})),
    }
    for name, document in documents.items():
        first, *rest = document.unknowns[0].hypotheses
        slide_prior(
            window, f"prior, errors: {name}", document, "errors",
            lambda share, first=first, rest=rest: {"hypotheses": (first.but(weight=0.2 + share), *rest)},
        )  # fmt: skip
    drag_handle(window, "threshold: detector, two sums", detector, "errors", "sums")
    drag_handle(window, "tolerance: serial numbers", serial, "errors")
    drag_handle(window, "prior bar: three coins", case("listed-three-coins"), "posterior")
    drag_handle(window, "prior bar: 2,000 values", serial, "posterior")
    drag_handle(window, "prior bar: 50 hypotheses", fifty, "posterior")
    million = serial.with_unknown(0, upper=10**6).but(data=Table({"x": [3e5]}))
    drag_handle(window, "prior bar: 1,000,000 values", million, "posterior")
    drag_handle(window, "tolerance: 1,000,000 values", million, "errors")
    for view in ("posterior", "table", "errors", "ask", "loss", "working", "predictions"):
        slide_prior(
            window, f"mixed prior, {view}: 1,000,000 values", million, view,
            lambda share: {"prior": (Component("poisson", {"rate": 4e5 + 1e5 * share}), Component("flat"))},
        )  # fmt: skip
    for trials in (10, 10**3, 10**4, 10**6):
        slide_prior(
            window, f"prior, predictions: {trials:,} trials",
            case("one-urn-informed").with_setting("predictions.n", float(trials)), "predictions",
            lambda share: {"prior": (Component("beta", {"alpha": 2 + 5 * share, "beta": 5}),)},
        )  # fmt: skip
    for count in (10**4, 10**5, 10**6):
        for shape, seen in (("wide", [0.3 * count]), ("narrow", [0.3 * count] * 50_000)):
            document = serial.with_unknown(0, upper=count).but(data=Table({"x": seen}))
            slide_prior(
                window, f"prior, bars: {count:,} values, {shape} posterior", document, "posterior",
                lambda share, n=count: {"prior": (Component("normal", {"mean": n * share, "sd": n / 3}),)},
            )  # fmt: skip
    harness.discard_and_close(window)


if __name__ == "__main__":
    main()
