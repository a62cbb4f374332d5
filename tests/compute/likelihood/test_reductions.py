"""However a likelihood is reduced, it is the weighted sum of its rows' log densities."""

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

from mapgui.compute.likelihood import log_likelihood
from mapgui.families import FAMILIES
from mapgui.model.document import Batch, Likelihood, Summary
from mapgui.model.parsing import parse
from mapgui.model.table import Table

ROWS = 60
RNG = np.random.default_rng(3)
DATA = {
    "real": RNG.normal(1, 2, ROWS),
    "size": RNG.gamma(3, 1, ROWS) + 1,
    "share": RNG.beta(2, 3, ROWS),
    "count": RNG.integers(0, 6, ROWS) * 1.0,
    "n": RNG.integers(5, 9, ROWS) * 1.0,
    "hit": RNG.integers(0, 2, ROWS) * 1.0,
    "t": RNG.uniform(0.5, 2, ROWS),
    "dose": RNG.integers(-2, 3, ROWS) * 1.0,
    "w": RNG.uniform(0.1, 3, ROWS),
    "arm": RNG.choice(["A", "B"], ROWS),
}
GRID = {"a": np.array([-1, 0, 0.2, 0.9, 1, 3, 25])[:, None], "b": np.array([-0.5, 0, 0.4, 2, 9])}
# Family, observed, arguments, and the most terms that a point may cost.
MODELS = [
    ("bernoulli", "hit", ["a"], 1),
    ("bernoulli", "1", ["a"], 1),
    ("bernoulli", "0", ["1 - a"], 1),
    ("bernoulli", "hit", ["a * t"], ROWS),
    ("binomial", "count", ["n", "0.8*a + 0.2*(1 - a)"], 1),
    ("binomial", "0", ["0", "a"], 1),
    ("binomial", "0", ["hit", "a * t"], ROWS),
    ("binomial", "count", ["n", "logistic(a / 9 + b * dose / 3)"], 5),
    ("binomial", "count", ["n", "1 / (1 + exp(a / 9 - b * dose / 3))"], 5),
    ("binomial", "count", ["a", "b"], 6),
    ("geometric", "count + 1", ["a"], 1),
    ("negative_binomial", "count", ["t", "a"], 1),
    ("poisson", "count", ["a * t"], 1),
    ("poisson", "0", ["t / a"], 1),
    ("poisson", "count * hit", ["a * hit"], 1),
    ("poisson", "count", ["exp(a / 9 + b * dose)"], 30),
    ("poisson", "count", ["t * exp(a / 9 + b * dose)"], ROWS),
    ("poisson", "count * hit", ["exp(b * dose) * a"], 30),
    ("exponential", "size", ["exp(a / 9 + b * dose)", "0.5"], ROWS),
    ("weibull", "size", ["1.7", "exp(a / 9 + b * dose)"], ROWS),
    ("poisson", "count", ["a * t + b"], ROWS),
    ("exponential", "size", ["1 / (a * t)", "0.5"], 1),
    ("exponential", "size", ["b", "a"], 1),
    ("gamma", "size", ["t", "a"], 1),
    ("gamma", "size", ["a", "b"], 1),
    ("inverse_gamma", "size", ["2", "a * t"], 1),
    ("inverse_gamma", "size", ["a", "b"], 1),
    ("pareto", "size", ["a", "1"], 1),
    ("pareto", "size", ["b", "a"], 1),
    ("weibull", "size", ["1.7", "a * t"], 1),
    ("weibull", "size", ["t", "a"], ROWS),
    ("weibull", "size", ["b", "a"], ROWS + 1),
    ("half_normal", "size", ["sqrt(a * t)"], 1),
    ("beta", "share", ["a", "b"], 1),
    ("laplace", "real", ["dose", "a"], 1),
    ("laplace", "real", ["a", "b"], 2),
    ("laplace", "count", ["a", "2"], 2),
    ("uniform", "size", ["b", "a"], 1),
    ("uniform", "size", ["0", "a * t"], ROWS),
    ("discrete_uniform", "count", ["b", "a"], 1),
    ("normal", "real", ["a", "t"], 1),
    ("normal", "real", ["dose", "sqrt(a)"], 1),
    ("normal", "real", ["a", "b"], 2),
    ("normal", "3", ["a", "b"], 2),
    ("normal", "real", ["a + b * dose - t", "2"], 1),
    ("normal", "real", ["b * (dose - a)", "a * t"], 2),
    ("normal", "real", ["a * dose + b * dose", "1"], 1),
    ("normal", "real", ["where(arm == 'A', a, b)", "1"], 1),
    ("normal", "real", ["a", "sqrt(t^2 + b^2)"], ROWS),
    ("lognormal", "size", ["a + b", "b"], 2),
    ("student_t", "count", ["4", "a", "b"], 6),
    ("triangular", "share", ["0", "b", "a"], ROWS),
]


def build(family, observed, args, data=DATA, **keys):
    named = FAMILIES[family].named(*args)
    return log_likelihood([Batch(Likelihood(family, observed, named, **keys), Table(data))], ("a", "b"))


def plain_sum(family, observed, args, upper):
    family = FAMILIES[family]
    scope = {**Table(DATA).columns, **{name: values[..., None] for name, values in GRID.items()}}
    low, high, values = parse(observed)(scope), parse(upper)(scope), [parse(each)(scope) for each in args]
    with np.errstate(all="ignore"):
        rows = np.where(low == high, family.log_density(low, *values), family.log_between(low, high, *values))
        total = (np.where(family.valid(*values), rows, -np.inf) * DATA["w"]).sum(axis=-1)
    return np.broadcast_to(total, (7, 5))


@pytest.mark.parametrize(("family", "observed", "args", "cost"), MODELS, ids=str)
def test_reduced_equals_unreduced(family, observed, args, cost):
    reduced = build(family, observed, args, weight="w")
    expected = plain_sum(family, observed, args, observed)
    assert np.isfinite(expected).any()
    assert_allclose(reduced(GRID), expected, rtol=1e-10, atol=1e-10)
    assert reduced.cost <= cost


@pytest.mark.parametrize(("family", "observed", "args", "cost"), MODELS, ids=str)
def test_reduced_equals_unreduced_with_censoring(family, observed, args, cost):
    upper = f"where(dose == 2, inf, {observed} + (dose == 1))"
    reduced = build(family, observed, args, weight="w", observed_upper=upper)
    assert_allclose(reduced(GRID), plain_sum(family, observed, args, upper), rtol=1e-10, atol=1e-10)


def test_censored_lifetimes_cost_one_term():
    ll = build("exponential", "size", ["1 / a", 0], observed_upper="where(hit, size, inf)")
    assert ll.cost == 1
    assert ll({"a": 4.0}) == pytest.approx(-DATA["hit"].sum() * np.log(4) - DATA["size"].sum() / 4)


def test_a_censored_count_includes_both_ends():
    ll = build(
        "poisson", "low", ["a"], {"low": [-np.inf, 1.5, 4], "high": [1, 3, np.inf]}, observed_upper="high"
    )
    counts = stats.poisson(2.5)
    assert ll({"a": 2.5}) == pytest.approx(np.log(counts.cdf(1) * counts.pmf([2, 3]).sum() * counts.sf(3)))


def test_a_summary_equals_its_rows():
    x = DATA["real"]
    likelihood = Likelihood("normal", "real", {"mean": "a", "sd": "2 * b"})
    summary = Batch(likelihood, summary=Summary(ROWS, x.mean(), x.std(ddof=1)))
    assert_allclose(
        log_likelihood([summary], "ab")(GRID), build("normal", "real", ["a", "2 * b"])(GRID), rtol=1e-13
    )


def test_batches_multiply():
    first = Batch(Likelihood("poisson", "k", {"rate": "a"}), Table({"k": [3]}))
    second = Batch(Likelihood("exponential", "t", {"rate": "a"}), Table({"t": [2]}))
    expected = stats.poisson.logpmf(3, 1.5) + stats.expon.logpdf(2, scale=1 / 1.5)
    assert log_likelihood([first, second], ["a"])({"a": 1.5}) == pytest.approx(expected)


def test_no_data_is_a_level_likelihood():
    ll = build("binomial", "k", ["n", "a"], {})
    assert ll.cost == 0
    assert ll(GRID).tolist() == np.zeros((7, 5)).tolist()


def test_a_count_with_no_exposure_is_impossible():
    assert build("poisson", "k", ["a * t"], {"k": [1, 2], "t": [0, 1]})({"a": 2.0}) == -np.inf


def test_a_table_counts_its_outcomes():
    table = Likelihood(
        "table", "x", outcomes=("no", "yes", 3), probabilities=((0.5, 0.5, 0), (0.1, 0.2, 0.7))
    )
    ll = log_likelihood([Batch(table, Table({"x": ["yes", "no", "yes", None]}))], ["h"])
    assert_allclose(np.exp(ll({"h": np.arange(2.0)})), [0.125, 0.004])


def test_a_formula_takes_zero_times_log_zero_as_zero():
    formula = Likelihood("formula", args={"log_density": "k * log(a) + (n - k) * log(1 - a)"})
    ll = log_likelihood([Batch(formula, Table({"k": [0, 0], "n": [3, 4]}))], ["a"])
    assert_allclose(ll({"a": np.array([-1, 0, 0.5, 1])}), [-np.inf, 0, 7 * np.log(0.5), -np.inf])


@pytest.mark.parametrize("p", ["logistic(a * x)", "1 / (1 + exp(-a * x))", "exp(a * x) / (1 + exp(a * x))"])
def test_a_logistic_chance_keeps_its_digits_far_out(p):
    ll = build("bernoulli", "y", [p], {"x": [-1, 1, 2], "y": [0, 1, 1]})
    slopes = np.array([-2000.0, 50, 500])
    assert_allclose(
        ll({"a": slopes}), 2 * special.log_expit(slopes) + special.log_expit(2 * slopes), rtol=1e-13
    )


def test_a_billion_trials_are_smooth_about_the_peak():
    p = 0.7 + np.linspace(-5e-5, 5e-5, 9)
    k, n = 700_000_000, 10**9
    with mpmath.workdps(40):
        exact = [mpmath.log(mpmath.binomial(n, k) * x**k * (1 - x) ** (n - k)) for x in map(mpmath.mpf, p)]
    assert_allclose(
        build("binomial", "k", [n, "a"], {"k": [k]})({"a": p}), np.array(exact, float), rtol=0, atol=1e-10
    )


def test_normal_data_far_from_zero_keep_their_digits():
    x = 1e9 + 1e-3 * DATA["real"]
    means = x.mean() + np.array([-1e-3, 0, 2e-4])
    expected = stats.norm.logpdf(x - means[:, None], 0, 2e-3).sum(axis=1)
    assert_allclose(build("normal", "x", ["a", "b"], {"x": x})({"a": means, "b": 2e-3}), expected, rtol=1e-13)


def test_many_rows_and_points_are_summed_in_blocks():
    x = np.random.default_rng(4).standard_cauchy(20_000)
    at = np.array([-1.0, 0.3, 5])
    expected = stats.cauchy.logpdf(x, at[:, None]).sum(axis=1)
    assert_allclose(build("cauchy", "x", ["a", 1], {"x": x})({"a": at}), expected, rtol=1e-13)
