"""Every kind of maximum, for MAP and for ML."""

from math import inf, pi

import numpy as np
import pytest
from reference.one_unknown import BINOMIAL, FLAT, POSITIVE, UNIT, part, rows, solved, typed
from scipy import optimize, stats

from mapgui.compute.distribution import Maximum

WIDE = part("normal", mean=0, sd=10)
CENSORED = {"observed_upper": "inf"}


@pytest.mark.parametrize(
    ("prior", "limits", "expected"),
    [
        (part("laplace", location=1e9, scale=1e-3), None, Maximum("interior", 1e9)),
        (part("triangular", low=0, peak=0.3, high=1), None, Maximum("interior", 0.3)),
        (part("triangular", low=1, peak=1, high=2), None, Maximum("boundary", 1)),
        (part("half_normal", scale=2), None, Maximum("boundary", 0)),
        (part("normal", limits={"upper": 3}, mean=3, sd=1), None, Maximum("boundary", 3)),
        (part("normal", limits={"lower": 60}, mean=0, sd=1), None, Maximum("boundary", 60)),
        (part("beta", alpha=2, beta=0.999), None, Maximum("unbounded", 1)),
        (part("formula", density="abs(t - 0.3)^-0.5"), UNIT, Maximum("unbounded", 0.3)),
        (part("formula", density="-log(t)"), UNIT, Maximum("unbounded", 0)),
        (
            part("formula", density="1 / sqrt(100 - t^2)"),
            {"lower": -10, "upper": 10},
            Maximum("tied", -10, (-10, 10)),
        ),
        (part("formula", density="t^2"), {"lower": -1, "upper": 1}, Maximum("tied", -1, (-1, 1))),
        (part("formula", density="where(t > 2, exp(-t), 0.01)"), POSITIVE, Maximum("boundary", 2)),
        (part("uniform", low=2, high=4), None, Maximum("plateau", 3, range=(2, 4))),
        (part("polyline", x=[0, 1, 2, 5], y=[0, 1, 1, 0]), None, Maximum("plateau", 1.5, range=(1, 2))),
        (part("polyline", x=[0, 1, 1, 5], y=[1, 1, 3, 0]), None, Maximum("boundary", 1)),
        ([WIDE, part("point", 1e-30, at=4)], None, Maximum("atom", 4)),
        ([part("point", at=4), part("point", at=2)], None, Maximum("tied", 2, (2, 4))),
        ([WIDE, part("gamma", 1e-3, shape=0.5, rate=1)], None, Maximum("unbounded", 0)),
    ],
)
def test_the_map_with_no_data(prior, limits, expected):
    solution = solved(prior, None, None, limits)
    assert (solution.posterior.maximum, solution.cautions) == (expected, ())
    assert solution.prior.maximum == expected


@pytest.mark.parametrize(
    ("likelihood", "data", "limits", "expected"),
    [
        (rows("normal", mean="t", sd=1), None, None, Maximum("plateau", None, range=(-inf, inf))),
        (rows("normal", mean="t", sd=1), {"x": [-2]}, POSITIVE, Maximum("boundary", 0)),
        (rows("normal", mean=1, sd="t"), {"x": [1]}, POSITIVE, Maximum("unbounded", 0)),
        (
            rows("laplace", location="t", scale=1),
            {"x": [1, 2, 4, 9]},
            None,
            Maximum("plateau", 3, range=(2, 4)),
        ),
        (rows("laplace", location="t", scale=1), {"x": [1, 2, 9]}, None, Maximum("interior", 2)),
        (
            rows("uniform", low="t - 1", high="t + 1"),
            {"x": [3, 4]},
            None,
            Maximum("plateau", 3.5, range=(3, 4)),
        ),
        (rows("exponential", rate="1 / t") | CENSORED, {"x": [3, 4]}, POSITIVE, Maximum("none", None)),
        (rows("exponential", rate="t") | CENSORED, {"x": [3, 4]}, POSITIVE, Maximum("boundary", 0)),
        (rows("normal", mean="t", sd=1) | CENSORED, {"x": [3]}, None, Maximum("none", None)),
        (
            rows("exponential", rate=1, start="t") | CENSORED,
            {"x": [3]},
            None,
            Maximum("plateau", None, range=(3, inf)),
        ),
        (
            rows("bernoulli", p="logistic(t * d)"),
            {"x": [0, 0, 1], "d": [-2, -1, 1]},
            None,
            Maximum("none", None),
        ),
        (rows("bernoulli", p="1 - exp(-t)"), {"x": [1, 1]}, POSITIVE, Maximum("none", None)),
        (rows("bernoulli", p="t / (1 + t)"), {"x": [1, 1]}, POSITIVE, Maximum("none", None)),
        (rows("bernoulli", p="t / 100"), {"x": [1, 1]}, None, Maximum("boundary", 100)),
        (rows("gamma", shape="t", rate="t"), {"x": [1]}, POSITIVE, Maximum("none", None)),
        (typed("x * t"), {"x": [1e-3]}, None, Maximum("none", None)),
    ],
)
def test_the_ml(likelihood, data, limits, expected):
    solution = solved(WIDE, likelihood, data, limits)
    assert (solution.ml, solution.cautions) == (expected, ())


@pytest.mark.parametrize("density", ["exp(-(t - 3)^4)", "exp(-(t - 3)^20)"])
def test_a_smooth_top_that_floats_see_as_level_is_no_plateau(density):
    maximum = solved(part("formula", density=density)).posterior.maximum
    assert (maximum.kind, maximum.value) == ("interior", pytest.approx(3, abs=1e-6))


def test_a_wide_censoring_interval_has_its_ml_in_the_middle():
    ml = solved(WIDE, rows("normal", mean="t", sd=1) | {"observed_upper": "x + 40"}, {"x": [1]}).ml
    assert (ml.kind, ml.value) == ("interior", pytest.approx(21, abs=1e-5))


def test_a_spike_too_light_to_move_the_mean_is_still_the_map():
    posterior = solved([WIDE, part("normal", 1e-9, mean=7, sd=1e-12)]).posterior
    assert posterior.maximum.value == pytest.approx(7, abs=1e-12)
    assert [peak.at for peak in posterior.peaks] == pytest.approx([7, 0], abs=1e-6)


def test_narrow_peaks_far_apart_share_the_mass():
    solution = solved(FLAT, rows("cauchy", location="t", scale=1e-3), {"x": [-1e6, 3e6]})
    assert solution.posterior.maximum.ties == pytest.approx((-1e6, 3e6), abs=1e-7)
    assert solution.posterior.cdf(1e6) == pytest.approx(0.5, abs=1e-7)
    assert len(solution.posterior.highest_density(0.9)) == 2


@pytest.mark.parametrize("count", [1000, 100_000, 100_001])
def test_the_ml_of_many_laplace_rows_is_their_median(count):
    x = np.random.default_rng(count).laplace(3, 1, count)
    solution = solved(WIDE, rows("laplace", location="t", scale=1), {"x": x})
    middle = tuple(np.sort(x)[[count // 2 - 1, count // 2]])
    assert (solution.ml.value, solution.ml.range) == (np.median(x), None if count % 2 else middle)
    assert not solution.cautions


def test_a_periodic_likelihood_ties_within_limits():
    ml = solved(WIDE, typed("20 * cos(t - x)"), {"x": [1]}, {"lower": -50, "upper": 50}).ml
    assert (ml.kind, ml.ties) == ("tied", pytest.approx(tuple(1 + 2 * pi * np.arange(-8, 8))))


def test_a_periodic_likelihood_with_no_limits():
    solution = solved(WIDE, typed("20 * cos(t - x)"), {"x": [1]})
    t = np.linspace(-80, 80, 32_001)
    weights = np.exp(20 * np.cos(t - 1) - t**2 / 200)
    assert solution.posterior.sd == pytest.approx(np.sqrt(np.cov(t, aweights=weights, ddof=0)), abs=1e-6)
    assert solution.ml.kind == "tied"
    assert np.cos(np.array(solution.ml.ties) - 1) == pytest.approx(1)
    assert solved(FLAT, typed("20 * cos(t - x)"), {"x": [1]}).problem == "improper-posterior"


def test_a_frequency_among_hundreds_of_false_peaks():
    rng = np.random.default_rng(1)
    times = rng.uniform(0, 100, 60)
    data = {"x": np.sin(17.3 * times) + rng.normal(0, 0.3, 60), "time": times}
    solution = solved(FLAT, rows("normal", mean="sin(t * time)", sd=0.3), data, {"lower": 0, "upper": 30})
    best = optimize.minimize_scalar(
        lambda t: ((data["x"] - np.sin(t * times)) ** 2).sum(), (17.29, 17.3, 17.31)
    ).x
    assert (solution.ml.value, solution.posterior.maximum.value) == pytest.approx((best, best), abs=1e-7)


def test_a_costly_likelihood_is_followed_to_wherever_the_prior_goes():
    x = np.random.default_rng(2).standard_t(4, 2000)
    for centre in (0, 3, -40, 1e4):
        solution = solved(
            part("normal", mean=centre, sd=0.01), rows("student_t", df=4, location="t", scale=1), {"x": x}
        )

        def slope(t, centre=centre):
            return (5 * (x - t) / (4 + (x - t) ** 2)).sum() - (t - centre) / 1e-4

        mode = optimize.brentq(slope, centre - 1, centre + 1, xtol=1e-13)
        assert solution.posterior.maximum.value == pytest.approx(mode, abs=1e-8)
    t = np.array([-1e6, -30, -2, 0, 0.5, 9, 1e40])
    exact = stats.t.logpdf(x[:, None] - t, 4).sum(axis=0)
    heights = solution.likelihood.log_density(t)
    np.testing.assert_allclose(heights - heights[3], exact - exact[3], rtol=1e-3)


def test_the_curves_outlive_a_problem():
    impossible = solved(
        part("uniform", low=0, high=1), rows("uniform", low=0, high="t"), {"x": [1.5]}, POSITIVE
    )
    assert (impossible.posterior, impossible.ml, impossible.prior.mean) == (
        None,
        Maximum("boundary", 1.5),
        pytest.approx(0.5),
    )
    improper = solved(part("formula", density="1 / (t * (1 - t))"), BINOMIAL, {"k": [5], "n": [5]}, UNIT)
    assert (improper.problem, improper.log_evidence) == ("improper-posterior", None)
    assert (improper.prior.maximum.ties, improper.likelihood.mean) == ((0, 1), pytest.approx(6 / 7))
    never = solved(FLAT, rows("uniform", low="t", high="t + 1"), {"x": [0, 5]})
    assert (never.problem, never.ml, never.likelihood) == ("impossible-data", None, None)


def test_the_median_of_two_equal_peaks_far_apart_is_between_them():
    posterior = solved(WIDE, rows("normal", mean="t^2", sd=1e-3), {"x": [4]}).posterior
    assert posterior.median == pytest.approx(0, abs=1e-6)


def test_a_pole_at_every_row():
    x = np.random.default_rng(0).normal(size=30)
    solution = solved(FLAT, typed("-log(abs(x - t)) / 2 - abs(x - t)"), {"x": x})
    assert solution.ml.ties == solution.posterior.maximum.ties == tuple(np.sort(x))


@pytest.mark.parametrize("seed", range(4))
def test_errors_far_narrower_than_the_scatter_put_a_peak_at_every_row(seed):
    x = np.random.default_rng(seed).normal(size=120)
    solution = solved(FLAT, rows("cauchy", location="t", scale=1e-5), {"x": x})
    heights = stats.cauchy.logpdf(x[:, None], np.append(x, solution.ml.value), 1e-5).sum(axis=0)
    assert heights[-1] >= heights.max() - 1e-9


@pytest.mark.parametrize("count", [60, 61, 2000])
def test_a_costly_likelihood_keeps_its_kinks(count):
    x, offsets = np.random.default_rng(count).normal(size=(2, count))
    ml = solved(WIDE, rows("laplace", location="t + d", scale=1), {"x": x, "d": offsets}).ml
    assert (ml.kind, ml.value) == ("interior" if count % 2 else "plateau", np.median(x - offsets))
