import numpy as np
import pytest
from numpy.testing import assert_allclose

from mapgui.compute.likelihood import log_likelihood
from mapgui.model.document import Batch, Likelihood
from mapgui.model.table import Table

DATA = Table({"x": [1.0, 4.0, 2.0], "t": [1.0, 8.0, 3.0]})


@pytest.mark.parametrize(
    ("family", "args", "sharp"),
    [
        ("uniform", {"low": 0, "high": "a"}, [0, 4]),
        ("uniform", {"low": 0, "high": "a * t"}, [0, 1]),
        ("uniform", {"low": "a - 2", "high": "a + 2"}, [2, 3]),
        ("uniform", {"low": 0, "high": "a^3 + a - 6"}, [1.634365293013543, 2]),
        ("exponential", {"rate": 1, "start": "log(a)"}, [0, np.e]),
        ("laplace", {"location": "2 * a", "scale": 1}, [0.5, 1, 2]),
        ("normal", {"mean": "max(a, t)", "sd": 1}, [1, 3, 8]),
        ("formula", {"log_density": "-abs(x - a)"}, [1, 2, 4]),
    ],
)
def test_cliffs_and_kinks_are_found_exactly(family, args, sharp):
    ll = log_likelihood([Batch(Likelihood(family, "x", args), DATA)], ["a"])
    found, _ = ll.landmarks("a", -np.inf, np.inf)
    assert_allclose(found, sharp, rtol=1e-14)
    assert np.isfinite(ll({"a": found[-1]}))


def test_hints_are_few_and_keep_an_isolated_cluster():
    x = np.random.default_rng(1).normal(size=20_000) + np.repeat([0, 500, 1000], [9000, 5, 10_995])
    ll = log_likelihood(
        [Batch(Likelihood("cauchy", "x", {"location": "a", "scale": 1}), Table({"x": x}))], ["a"]
    )
    _, hints = ll.landmarks("a", -np.inf, np.inf)
    assert len(hints) < 64
    assert abs(hints - 500).min() < 5
