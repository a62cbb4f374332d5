import numpy as np
import pytest
from reference.one_unknown import FLAT, POSITIVE, UNIT, assert_matches, part, rows, solved
from scipy import special, stats

from mapgui import ModelError
from mapgui.compute.distribution import Distribution, Maximum


def test_each_component_is_renormalised_even_60_sd_out():
    prior = [part("normal", 1, mean=0, sd=1), part("uniform", 3, low=0, high=162)]
    solution = solved(prior, limits={"lower": 60, "upper": 160})
    assert solution.prior.cdf(110) == pytest.approx(0.25 + 0.75 / 2, abs=1e-9)
    alone = solved(prior[0], limits={"lower": 60})
    assert alone.prior.median == pytest.approx(stats.truncnorm(60, np.inf).median(), abs=1e-9)
    assert alone.log_evidence == pytest.approx(0, abs=1e-9)


def test_a_formula_is_still_there_60_sd_out():
    prior = part("formula", density="3 * exp(-t^2 / 2) / sqrt(2 * pi) + 0 * exp(-abs(t))")
    solution = solved(prior, rows("normal", mean="t", sd=0.1), {"x": [60]})
    assert_matches(solution.posterior, stats.norm(60 / 1.01, 101**-0.5))
    assert solution.log_evidence == pytest.approx(stats.norm.logpdf(60, 0, 1.01**0.5), abs=1e-7)


@pytest.mark.parametrize(
    ("density", "limits", "exact"),
    [
        ("exp(-((t - 5e6) / 1e-3)^2 / 2)", None, stats.norm(5e6, 1e-3)),
        ("t^3 * exp(-t * 1e19)", POSITIVE, stats.gamma(4, scale=1e-19)),
        ("(1 + t^2 / 3)^-2", None, stats.t(3)),
        ("t > 2 and t < 2.001", None, stats.uniform(2, 0.001)),
        ("max(0, 1 - abs(t - 7))", None, stats.triang(0.5, 6, 2)),
        ("sqrt(1 - t^2)", {"lower": -1, "upper": 1}, stats.semicircular()),
        ("1 / sqrt(t * (3 - t))", {"lower": 0, "upper": 3}, stats.arcsine(0, 3)),
        ("exp(-t) - exp(-2 * t)", POSITIVE, stats.exponweib(2, 1)),
        ("logistic(t) * (1 - logistic(t))", None, stats.logistic()),
        ("2", UNIT, stats.uniform()),
    ],
)
def test_formulas(density, limits, exact):
    solution = solved(part("formula", density=density), limits=limits)
    assert_matches(solution.posterior, exact)
    assert solution.log_evidence == pytest.approx(0, abs=1e-7)


@pytest.mark.parametrize(
    ("prior", "limits"),
    [
        (FLAT, POSITIVE),
        *(
            (part("formula", density=density), POSITIVE)
            for density in ("1 / t", "exp(t)", "1 / (1 + t)", "t^-2")
        ),
    ],
)
def test_an_improper_prior_is_a_plain_curve(prior, limits):
    solution = solved(prior, limits=limits)
    assert solution.problem == "improper-posterior"
    assert not isinstance(solution.prior, Distribution)
    assert np.isfinite(solution.prior.log_density(np.array([2.0]))).all()


def test_earlier_data_can_make_a_flat_prior_proper():
    likelihood = rows("normal", mean="t", sd=1)
    solution = solved(FLAT, likelihood, {"x": [3]}, earlier=[{"likelihood": likelihood, "data": {"x": [1]}}])
    assert solution.log_evidence == pytest.approx(stats.norm.logpdf(3, 1, 2**0.5))


@pytest.mark.parametrize(
    ("prior", "words", "field"),
    [
        (part("uniform", low=2, high=3), "no probability within the limits of t, 0 to 1", "0"),
        ([FLAT, part("point", at=2)], "Prior component 2 must lie within the limits", "1"),
        (part("polyline", x=[-1, 0, 1, 2], y=[1, 0, 0, 1]), "no probability", "0"),
        (part("formula", density="t - 0.5"), "it is negative", "0/args/density"),
        (part("formula", density="sqrt(t - 0.5)"), "it is undefined", "0/args/density"),
        (part("formula", density="0"), "no probability", "0/args/density"),
        ([FLAT, part("formula", density="1 / t")], "must stand alone", "1/args/density"),
        (part("normal", mean=0.5, sd=1e-20), "too narrow to tell from the single value 0.5", "0"),
        (part("gamma", shape=2, rate=1e140), "sizes from 1e-100 to 1e100", "0"),
        (part("lognormal", log_mean=-400, log_sd=1), "sizes from 1e-100 to 1e100", "0"),
        (part("poisson", rate=2), "whole numbers only", "0"),
    ],
)
def test_refusals(prior, words, field):
    with pytest.raises(ModelError, match=words) as refusal:
        solved(prior, limits=UNIT)
    assert refusal.value.field == f"unknowns/0/prior/{field}"


def test_point_masses_beside_a_density():
    posterior = solved(
        [part("uniform", 4, low=0, high=4), part("point", 5, at=1), part("point", 1, at=9)]
    ).posterior
    assert posterior.cdf([0.999999999, 1, 4, 9]) == pytest.approx([0.1, 0.6, 0.9, 1])
    assert posterior.quantile([0.05, 0.1, 0.6, 0.7, 0.9, 0.91]) == pytest.approx([0.5, 1, 1, 2, 4, 9])
    assert posterior.highest_density(0.5) == ((1, 1),)
    np.testing.assert_allclose(posterior.highest_density(0.7), [(1, 1), (1.5, 2.5), (9, 9)])
    square = 0.4 * 16 / 3 + 0.5 + 8.1
    assert (posterior.mean, posterior.sd) == pytest.approx((2.2, (square - 2.2**2) ** 0.5))
    assert posterior.expect(np.square) == pytest.approx(square)


@pytest.mark.parametrize(
    ("prior", "level", "region"),
    [
        (part("uniform", low=0, high=10), 0.8, [(1, 9)]),
        (part("polyline", x=[0, 1, 1, 5], y=[4, 4, 1, 1]), 0.75, [(0, 1), (2, 4)]),
        (part("polyline", x=[0, 1, 3, 4], y=[0, 1, 1, 0]), 1 / 3, [(1.5, 2.5)]),
        (part("polyline", x=[0, 1, 2], y=[1, 0, 1]), 0.75, [(0, 0.5), (1.5, 2)]),
        (part("normal", mean=0, sd=1), 1e-4, [stats.norm.interval(1e-4)]),
        (part("normal", mean=0, sd=1), 1 - 1e-6, [stats.norm.interval(1 - 1e-6)]),
    ],
)
def test_highest_density_regions(prior, level, region):
    np.testing.assert_allclose(solved(prior).posterior.highest_density(level), region, atol=1e-6)


def test_the_median_at_a_gap_is_the_smallest_value_that_reaches_a_half():
    assert solved(
        [part("uniform", low=0, high=1), part("uniform", low=5, high=8)]
    ).posterior.median == pytest.approx(1)


def test_a_heavy_tail_that_starts_at_a_cliff():
    prior = [part("cauchy", location=0.7, scale=665), part("uniform", low=-45.2, high=46.6)]
    solution, cauchy = solved(prior, limits=POSITIVE), stats.cauchy(0.7, 665)
    assert solution.posterior.cdf(900) == pytest.approx(1 - cauchy.sf(900) / cauchy.sf(0) / 2, abs=1e-9)
    assert not solution.cautions


def test_formulas_that_cancel_keep_their_ends():
    planck = solved(part("formula", density="t^3 / (exp(t) - 1)"), limits=POSITIVE).posterior
    assert planck.mean == pytest.approx(4 * special.zeta(5) / special.zeta(4))
    horseshoe = solved(part("formula", density="log(1 + 2 / t^2)")).posterior
    assert (horseshoe.mean, horseshoe.maximum.kind) == (None, "unbounded")


def test_a_tail_that_rounding_cuts_short_is_cautioned():
    assert solved(part("formula", density="log(2 + 1 / t^2) - log(2)"), limits={"lower": 1}).cautions


def test_chances_that_cancel_keep_their_ends():
    odds = rows("binomial", n=10, p="t / (1 + t)")
    assert solved(FLAT, odds, {"x": [9]}, POSITIVE).problem == "improper-posterior"
    posterior = solved(FLAT, odds, {"x": [7]}, POSITIVE).posterior
    assert (posterior.mean, posterior.sd) == (pytest.approx(stats.betaprime(8, 2).mean()), None)
    pooled = rows("binomial", n=10, p="1 - (1 - t)^5")
    assert solved(FLAT, pooled, {"x": [10]}, UNIT).ml == Maximum("boundary", 1)
    assert solved(part("formula", density="1 / t"), pooled, {"x": [1]}, UNIT).posterior.maximum == Maximum(
        "boundary", 0
    )
