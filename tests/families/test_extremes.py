"""Densities and tails against mpmath, where the textbook formulas cancel or underflow."""

import mpmath as mp
import numpy as np
import pytest
from scipy import stats

from mapgui.families import FAMILIES

lg = mp.loggamma


def choose(n, k):
    return lg(n + 1) - lg(k + 1) - lg(n - k + 1)


def log_beta(a, b):
    return lg(a) + lg(b) - lg(a + b)


LOG_DENSITIES = {
    "binomial": lambda k, n, p: choose(n, k) + k * mp.log(p) + (n - k) * mp.log(1 - p),
    "poisson": lambda k, rate: k * mp.log(rate) - rate - lg(k + 1),
    "negative_binomial": lambda k, r, p: choose(k + r - 1, k) + r * mp.log(p) + k * mp.log(1 - p),
    "beta_binomial": lambda k, n, a, b: choose(n, k) + log_beta(a + k, b + n - k) - log_beta(a, b),
    "hypergeometric": lambda k, total, marked, n: (
        choose(marked, k) + choose(total - marked, n - k) - choose(total, n)
    ),
    "gamma": lambda x, a, b: a * mp.log(b * x) - mp.log(x) - b * x - lg(a),
    "inverse_gamma": lambda x, a, s: a * mp.log(s / x) - mp.log(x) - s / x - lg(a),
    "beta": lambda x, a, b: (a - 1) * mp.log(x) + (b - 1) * mp.log(1 - x) - log_beta(a, b),
    "student_t": lambda x, v, m, s: (
        -log_beta(v / 2, 0.5) - mp.log(v * s * s) / 2 - (v + 1) / 2 * mp.log1p(((x - m) / s) ** 2 / v)
    ),
    "normal": lambda x, m, s: mp.log(mp.npdf(x, m, s)),
    "weibull": lambda x, k, s: mp.log(k / x) + k * mp.log(x / s) - (x / s) ** k,
}


@pytest.fixture(autouse=True)
def _precise_and_quiet():
    with mp.workdps(45), np.errstate(all="ignore"):
        yield


def exact(name, *numbers):
    return LOG_DENSITIES[name](*map(mp.mpf, numbers))


@pytest.mark.parametrize(
    ("name", "x", "args"),
    [
        ("binomial", 700_010_000, (1e9, 0.7)),
        ("binomial", 0, (1e9, 1e-9)),
        ("poisson", 1e12, (1e12 + 2e6,)),
        ("negative_binomial", 4, (1e12, 1 - 3e-12)),
        ("beta_binomial", 3e8, (1e9, 0.5, 2)),
        ("beta_binomial", 3, (10, 1e14, 2e14)),
        ("hypergeometric", 4, (1e12, 2e6, 1e6)),
        ("gamma", 1e-200, (1e-3, 1e-3)),
        ("gamma", 1.00003, (1e9, 1e9)),
        ("inverse_gamma", 1.00003, (1e9, 1e9)),
        ("beta", 0.70001, (7e8, 3e8)),
        ("beta", 1e-9, (0.5, 1e9)),
        ("student_t", 2, (1e15, 0, 1)),
        ("student_t", 1e200, (0.1, 0, 1)),
    ],
)
def test_log_density(name, x, args):
    assert FAMILIES[name].log_density(x, *args) == pytest.approx(float(exact(name, x, *args)), abs=1e-9)


@pytest.mark.parametrize(
    ("name", "low", "high", "args"),
    [
        ("normal", 60, 62, (0, 1)),
        ("normal", 1, 2, (0, 1e30)),
        ("gamma", 2000, 2060, (3, 1)),
        ("gamma", 1e-200, 2e-200, (3, 1)),
        ("gamma", 1e9 - 4e5, 1e9 - 2e5, (1e9, 1)),
        ("gamma", 1e9 + 2e6, 1e9 + 2.01e6, (1e9, 1)),
        ("beta", 0.1, 0.101, (2000, 1000)),
        ("beta", 0.99, 0.991, (2000, 1000)),
        ("student_t", 50, 51, (1e12, 0, 1)),
        ("student_t", 1e200, 2e200, (3, 0, 1)),
        ("weibull", 1e-200, 2e-200, (3, 1)),
        ("poisson", 900, 905, (2,)),
        ("poisson", 0, 5, (5000,)),
        ("binomial", 2, 9, (1e6, 0.5)),
        ("hypergeometric", 990, 995, (1e5, 1000, 1000)),
    ],
)
def test_the_chance_of_a_far_interval(name, low, high, args):
    family, top = FAMILIES[name], exact(name, high, *args)
    if family.discrete:
        mass = mp.fsum(mp.exp(exact(name, k, *args) - top) for k in range(low, high + 1))
    else:
        width = mp.mpf(high) - low
        pieces = mp.linspace(0, 1, 5)
        mass = width * mp.quad(
            lambda u: mp.exp(exact(name, low + u * width, *args) - top), pieces, maxdegree=4
        )
    assert family.log_between(low, high, *args) == pytest.approx(float(top + mp.log(mass)), rel=1e-10)


@pytest.mark.parametrize(
    ("name", "x", "args", "density"),
    [
        ("binomial", 0, (5, 0), 1),
        ("binomial", 5, (5, 1), 1),
        ("binomial", 4, (5, 1), 0),
        ("binomial", 0, (0, 0.3), 1),
        ("poisson", 0, (0,), 1),
        ("poisson", 1, (0,), 0),
        ("geometric", 1, (1,), 1),
        ("negative_binomial", 0, (2, 1), 1),
        ("hypergeometric", 3, (5, 3, 5), 1),
        ("beta", 0, (0.5, 500), np.inf),
        ("beta", 0, (1, 500), 500),
        ("gamma", 0, (1, 2), 2),
        ("weibull", 0, (1, 2), 0.5),
        ("triangular", 0, (0, 0, 1), 2),
    ],
)
def test_edges(name, x, args, density):
    assert np.exp(FAMILIES[name].log_density(x, *args)) == pytest.approx(density)


@pytest.mark.parametrize("size", [1e14, 1e17, 1e25, 1e40, 1e120])
def test_a_beta_binomial_with_huge_shapes_is_binomial(size):
    x = np.array([0.0, 250, 300, 391])
    with np.errstate(all="ignore"):
        heights = FAMILIES["beta_binomial"].log_density(x, 1000.0, 0.3 * size, 0.7 * size)
    np.testing.assert_allclose(heights, stats.binom.logpmf(x, 1000, 0.3), atol=1e-7)
