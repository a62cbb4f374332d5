"""Two unknowns: solving, dragging a prior in the window, and many rows, beside SciPy's nested quadrature."""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import harness
import numpy as np
from driving import settle, show
from scipy import integrate, special

import mapgui
from mapgui.model.document import Component, Document, Likelihood, Unknown
from mapgui.model.presets import PRESETS
from mapgui.model.table import Table

CASES = sorted((Path(__file__).parents[1] / "cases").glob("two-*.mapgui"))
FRAMES = 40
ALONE = """import sys, time, mapgui
document = mapgui.load(sys.argv[1])
began = time.perf_counter()
mapgui.solve(document).to_dict()
print(1e3 * (time.perf_counter() - began))"""


def timed(work, *args):
    began = time.perf_counter()
    work(*args)
    return 1e3 * (time.perf_counter() - began)


def answer(document):
    return mapgui.solve(document).to_dict()


def first_in_a_process(case):
    return median(float(subprocess.check_output([sys.executable, "-c", ALONE, case])) for _ in range(3))


def scipy_mean(document):
    """One mean, in a box that mapgui has found: far less than the report holds."""
    solution = mapgui.solve(document).solution
    (x, first), (y, second) = (
        (name, each.posterior.central(1 - 1e-6)) for name, each in solution.quantities.items()
    )

    def moment(points):
        return points[:, 0] * np.exp(solution.log_posterior({x: points[:, 0], y: points[:, 1]}))

    return timed(lambda: integrate.cubature(moment, *zip(first, second, strict=True), rtol=1e-5))


def many_rows(rows):
    rng = np.random.default_rng(rows)
    x = rng.uniform(1990, 2020, rows)
    models = {
        "logistic": (
            Likelihood("bernoulli", "y", {"p": "logistic(a + b * x)"}),
            rng.random(rows) < special.expit(0.1 * (x - 2005)),
        ),
        "separated": (Likelihood("bernoulli", "y", {"p": "logistic(a + b * x)"}), x > 2003),
        "Cauchy": (Likelihood("cauchy", "y", {"location": "a", "scale": "b"}), 3 + rng.standard_cauchy(rows)),
        "cloglog": (Likelihood("bernoulli", "y", {"p": "1 - exp(-exp(a + b * x))"}), x > 2003),
        "Laplace line": (
            Likelihood("laplace", "y", {"location": "a + b * x", "scale": 1}),
            rng.laplace(0.1 * (x - 2005)),
        ),
        "line": (Likelihood("normal", "y", {"mean": "a + b * x", "sd": 1}), rng.normal(0.1 * (x - 2005))),
    }
    unknowns = tuple(
        Unknown(name=name, prior=(Component(family="normal", args={"mean": 0, "sd": sd}),))
        for name, sd in (("a", 500), ("b", 3))
    )
    for name, (likelihood, y) in models.items():
        yield (
            f"{name}, {rows:,} rows",
            Document(format=1, unknowns=unknowns, likelihood=likelihood, data=Table({"x": x, "y": 1.0 * y})),
        )


def narrowed(document, factor):
    """With the second unknown's prior changed as a slider would."""
    prior = document.unknowns[1].prior[0]
    if prior.family in ("flat", "formula"):
        return document.with_unknown(
            1, prior=(Component(family="normal", args={"mean": 0, "sd": 20 * factor}),)
        )
    name, value = list(prior.args.items())[-1]
    return document.with_unknown(1, prior=(prior.but(args={**prior.args, name: value * factor}),))


def drag(window, document):
    """The median time from an edit to its picture."""
    show(window, narrowed(document, 1), "joint")
    controller = window.page.controller
    shown = controller.document

    def frame(changed):
        controller.edit(changed, "Drag")
        settle(window)

    controller.begin_gesture()
    times = [timed(frame, narrowed(shown, 0.98**step)) for step in range(1, FRAMES)]
    controller.end_gesture()
    settle(window)
    return median(times)


def main():
    window = harness.start()
    window.resize(1280, 720)
    answer(next(many_rows(5))[1])
    documents = [(case.stem, mapgui.load(case)) for case in CASES]
    documents += [(key, each.example) for key, each in PRESETS.items() if len(each.example.unknowns) == 2]
    for case in CASES:
        print(f"{case.stem:26}{first_in_a_process(case):8.0f} ms as the first in a process")
    print(f"{'ms':26}{'first':>8}{'new prior':>11}{'drag frame':>12}{'SciPy, one mean':>17}")
    for name, document in [*documents, *many_rows(10), *many_rows(100_000)]:
        first = timed(answer, document)
        again = median(timed(answer, narrowed(document, factor)) for factor in (0.9, 0.8, 0.7))
        baseline = f"{scipy_mean(document):17.0f}" if name.startswith("two-") else ""
        print(f"{name:26}{first:8.0f}{again:11.0f}{drag(window, document):12.0f}{baseline}")
    harness.discard_and_close(window)


if __name__ == "__main__":
    main()
