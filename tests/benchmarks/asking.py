"""Frame times of prior drags in the Ask and Groups views: python tests/benchmarks/asking.py

Each line gives the median and the 95th percentile in ms. The baseline drags the prior in the Posterior view.
"""

import harness
import numpy as np
from driving import case, show
from losses import frames

from mapgui.model.document import Component, Derived
from mapgui.model.knobs import prior_knobs
from mapgui.model.table import Table


def arms(groups, rows):
    rng = np.random.default_rng(groups)
    n = rng.integers(100, 3000, rows) * groups // rows + 1
    table = Table({"arm": np.arange(rows) % groups, "k": rng.binomial(n, 0.1), "n": n})
    return case("groups-three-arms").but(data=table)


def scenes():
    urn = case("ask-other-scales")
    yield "baseline", urn, "posterior", ""
    yield "odds", urn.but(view=urn.view.but(quantity="odds")), "posterior", ""
    yield "two questions", urn, "ask", "questions"
    yield "odds", urn, "ask", "scales"
    yield "not monotone", urn.but(derived=(Derived("g", "p * (1 - p)"),)), "ask", "scales"
    million = case("listed-serial-numbers").but(
        data=Table({"x": [3e5]}), questions=("N > 500000",), derived=(Derived("g", "N^2"),)
    )
    million = million.with_unknown(0, upper=10**6, prior=(Component("normal", {"mean": 4e5, "sd": 3e5}),))
    yield "a million integers", million, "ask", "questions"
    yield "a million integers", million, "ask", "scales"
    yield "mixture", case("one-beta-mixture"), "ask", "weights"
    yield "5 groups", arms(5, 5), "groups", "together"
    yield "5 groups, 100,000 rows", arms(5, 100_000), "groups", "together"
    yield "5 groups", arms(5, 5), "groups", "pair"
    yield "50 groups", arms(50, 50), "groups", "together"


def main():
    window = harness.start()
    window.resize(1280, 720)
    for name, document, view, part in scenes():
        show(window, document.but(view=document.view.but(parts={view: part})), view)
        print(f"{name:24} {view:10} {part:10}", frames(window, prior_knobs(document)[0], 2, 8), flush=True)
        assert window.page.controller.message is None, "a frame that fails is no measure"
    harness.discard_and_close(window)


if __name__ == "__main__":
    main()
