"""The engine on its own, with no document."""

from math import exp, inf, isnan, log, pi

import numpy as np
import pytest
from reference.one_unknown import assert_matches
from scipy import stats

from mapgui.compute.continuous import Outline, tabulate
from mapgui.progress import Cancelled, Progress, watching

LINE, HALF_LINE = (-inf, inf), (0, inf)


def density_of(exact, **known):
    return tabulate(Outline(exact.logpdf, tuple(map(float, exact.support())), **known))


@pytest.mark.parametrize(
    "exact",
    [
        stats.norm(1e6, 1e-2),
        stats.norm(-3e-19, 1e-21),
        stats.norm(1e12, 1e11),
        stats.t(2.1, 5),
        stats.lognorm(2),
        stats.gamma(0.3, 7),
        stats.invgamma(2.5),
        stats.triang(0.123),
        stats.dgamma(0.5, 0.3),
        stats.dgamma(1, 0.3),
    ],
    ids=lambda exact: f"{exact.dist.name}{exact.args}",
)
def test_it_needs_no_hints(exact):
    density = density_of(exact)
    assert_matches(density, exact)
    assert density.log_area == pytest.approx(0, abs=1e-7)
    x = exact.ppf([0.001, 0.3, 0.9])
    np.testing.assert_allclose(density.cdf(x), exact.cdf(x), atol=1e-7)
    assert density.accurate


def test_it_finds_a_cliff_that_it_was_not_told_of():
    density = tabulate(Outline(lambda x: np.where(x > 0.37, -x, -inf), LINE))
    assert_matches(density, stats.expon(0.37))
    assert (density.maximum.kind, density.maximum.value) == ("boundary", pytest.approx(0.37, abs=1e-13))


@pytest.mark.parametrize(
    ("df", "has_mean", "has_sd"), [(0.1, 0, 0), (1, 0, 0), (1.001, 1, 0), (2, 1, 0), (2.001, 1, 1)]
)
def test_which_moments_exist(df, has_mean, has_sd):
    density = density_of(stats.t(df, 3))
    assert density.mean == (pytest.approx(3, abs=1e-6) if has_mean else None)
    assert density.sd == (pytest.approx(stats.t(df).std(), rel=1e-7) if has_sd else None)
    assert density.central(0.95) == pytest.approx(stats.t(df, 3).interval(0.95), rel=1e-7)


def test_an_area_that_floats_cannot_decide_is_not_called_accurate():
    assert not tabulate(Outline(lambda x: -np.log(x) - 2 * np.log(np.log(x)), (2, inf))).accurate
    assert not density_of(stats.lognorm(20)).accurate


def test_no_area_and_infinite_area():
    assert tabulate(Outline(lambda x: np.full(x.shape, -inf), LINE)) is None
    assert tabulate(Outline(lambda x: -np.log1p(abs(x)), LINE)).log_area == inf


def test_log_density_is_right_far_in_the_tails():
    x = np.array([-1.0, 0, 1e-200, 1, 1e5, inf])
    np.testing.assert_allclose(
        density_of(stats.gamma(0.5)).log_density(x), [*stats.gamma(0.5).logpdf(x[:-1]), -inf]
    )


def test_a_costly_noisy_function_is_called_sparingly_and_never_again():
    rng, calls = np.random.default_rng(0), []

    def noisy(x):
        calls.append(x.size)
        return -x * x / 2 + rng.normal(0, 1e-6, x.size)

    density = tabulate(Outline(noisy, LINE, hints=np.array([-3.0, 0.2, 3]), tolerance=1e-5), costly=True)
    spent = sum(calls)
    assert (density.maximum.kind, density.maximum.value) == ("interior", pytest.approx(0, abs=1e-4))
    x = np.linspace(-5, 5, 21)
    np.testing.assert_allclose(density.log_density(x), stats.norm.logpdf(x), atol=1e-4)
    assert density.expect(abs, [0]) == pytest.approx((2 / pi) ** 0.5, abs=1e-5)
    assert sum(calls) == spent < 700


@pytest.mark.parametrize(
    ("exact", "function", "breaks", "expected"),
    [
        (stats.norm(), lambda x: np.exp(12 * x), (), exp(72)),
        (stats.norm(), abs, (), (2 / pi) ** 0.5),
        (stats.norm(), lambda x: x > 9, (9,), stats.norm.sf(9)),
        (stats.norm(), lambda x: 2.0, (), 2),
        (stats.expon(), np.log, (), -np.euler_gamma),
        (stats.expon(), lambda x: 1 / x, (), inf),
        (stats.expon(), lambda x: -np.exp(1.01 * x), (), -inf),
        (stats.expon(), lambda x: np.exp(0.9 * x), (), 10),
        (stats.uniform(), lambda x: 1 / (1 - x), (), inf),
        (stats.uniform(), lambda x: np.log1p(x), (), 2 * log(2) - 1),
        (stats.t(2), np.square, (), inf),
        (stats.t(2.05), np.square, (), 41),
        (stats.t(30), np.exp, (), inf),
        (stats.pareto(5), lambda x: np.maximum(x - 1e5, 0), (1e5,), 1e-20 / 4),
        (stats.beta(5, 0.05), lambda x: 1 - x, (), 0.05 / 5.05),
        (stats.beta(0.01, 5), np.square, (), stats.beta(0.01, 5).moment(2)),
        (stats.cauchy(), abs, (0,), inf),
    ],
)
def test_expectations(exact, function, breaks, expected):
    assert density_of(exact).expect(function, breaks) == pytest.approx(expected, rel=1e-7, abs=0)


def test_an_expectation_without_a_value_is_nan():
    assert isnan(density_of(stats.cauchy()).expect(lambda x: x))
    assert isnan(density_of(stats.norm(3, 2)).expect(np.sqrt))


def test_nodes_respect_breaks():
    x, weights = density_of(stats.beta(0.01, 2)).nodes([0.3, 5])
    assert (weights.sum(), weights @ (x <= 0.3)) == pytest.approx((1, stats.beta(0.01, 2).cdf(0.3)), abs=1e-9)


def test_quantiles_keep_their_shape_and_reach_the_ends():
    density = density_of(stats.expon())
    assert density.quantile([[0, 1]]).tolist() == [[0, inf]]
    levels = np.random.default_rng(0).random(40_000)
    np.testing.assert_allclose(density.quantile(levels), stats.expon.ppf(levels), atol=1e-7)


def test_it_can_be_cancelled():
    with watching(Progress(cancelled=True)), pytest.raises(Cancelled):
        density_of(stats.norm())


def test_a_break_just_beside_the_centre_does_no_harm():
    x, weights = density_of(stats.norm()).nodes([1e-17, 0.0])
    assert weights @ abs(x) == pytest.approx((2 / pi) ** 0.5, abs=1e-10)


def test_the_expectation_of_a_function_with_rounding_noise():
    normal = density_of(stats.norm())
    chance = normal.expect(lambda x: np.where(x > 0, normal.cdf(-12.7 * x), 1 - normal.cdf(-12.7 * x)))
    assert chance == pytest.approx(np.arctan(1 / 12.7) / pi, abs=1e-8)
