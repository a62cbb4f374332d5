"""Every family against scipy.stats, at ordinary arguments."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from mapgui.families import FAMILIES

REFERENCES = {
    "normal": stats.norm,
    "student_t": stats.t,
    "cauchy": stats.cauchy,
    "laplace": stats.laplace,
    "logistic": stats.logistic,
    "gumbel": stats.gumbel_r,
    "half_normal": lambda scale: stats.halfnorm(0, scale),
    "half_cauchy": lambda scale: stats.halfcauchy(0, scale),
    "lognormal": lambda log_mean, log_sd: stats.lognorm(log_sd, 0, np.exp(log_mean)),
    "gamma": lambda shape, rate: stats.gamma(shape, 0, 1 / rate),
    "inverse_gamma": lambda shape, scale: stats.invgamma(shape, 0, scale),
    "weibull": lambda shape, scale: stats.weibull_min(shape, 0, scale),
    "exponential": lambda rate, start: stats.expon(start, 1 / rate),
    "pareto": lambda shape, minimum: stats.pareto(shape, 0, minimum),
    "beta": stats.beta,
    "uniform": lambda low, high: stats.uniform(low, high - low),
    "triangular": lambda low, peak, high: stats.triang((peak - low) / (high - low), low, high - low),
    "bernoulli": stats.bernoulli,
    "binomial": stats.binom,
    "geometric": stats.geom,
    "negative_binomial": stats.nbinom,
    "beta_binomial": stats.betabinom,
    "poisson": stats.poisson,
    "hypergeometric": stats.hypergeom,
    "discrete_uniform": lambda low, high: stats.randint(low, high + 1),
}
LEVELS = np.array([0.001, 0.03, 0.21, 0.503, 0.77, 0.97, 0.999])

pytestmark = pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)


@pytest.fixture(autouse=True)
def _quiet_floats():
    with np.errstate(all="ignore"):
        yield


def random_arguments(family, count=4):
    rng = np.random.default_rng(1)
    found = []
    while len(found) < count:
        args = [
            (each.typical + rng.normal() * (each.domain.lower < 0)) * rng.lognormal(0, 0.8)
            for each in family.arguments
        ]
        args = [round(x) if each.domain.whole else x for each, x in zip(family.arguments, args, strict=True)]
        if family.valid(*args):
            found.append(args)
    return found


def test_density_tails_quantiles_and_moments(family):
    for args in random_arguments(family):
        reference = REFERENCES[family.name](*args)
        inside = reference.ppf(LEVELS)
        x = np.concatenate([inside, inside + 0.5, inside - 3, inside + 7])
        height = reference.logpmf(x) if family.discrete else reference.logpdf(x)
        assert_allclose(family.log_density(x, *args), height, rtol=1e-10, atol=1e-12)
        at = np.floor(x) if family.discrete else x
        assert_allclose(np.exp(family.log_cdf(x, *args)), reference.cdf(at), rtol=1e-9, atol=1e-15)
        assert_allclose(np.exp(family.log_sf(x, *args)), reference.sf(at), rtol=1e-9, atol=1e-14)
        assert_allclose(family.quantile(LEVELS, *args), inside, rtol=1e-9)
        assert_allclose(family.support(*args), reference.support())
        moments = [value if np.isfinite(value) else np.nan for value in (reference.mean(), reference.std())]
        assert_allclose(family.moments(*args), moments, rtol=1e-9)


def test_between_includes_its_ends_and_may_reach_past_the_support(family):
    for args in random_arguments(family):
        reference = REFERENCES[family.name](*args)
        low, high = reference.ppf([0.2, 0.9])
        before = reference.cdf(low - family.discrete)
        got = family.log_between(
            np.array([low, -np.inf, low, -np.inf]), np.array([high, high, np.inf, np.inf]), *args
        )
        assert_allclose(np.exp(got), [reference.cdf(high) - before, reference.cdf(high), 1 - before, 1])


def test_arguments_broadcast(family):
    settings = random_arguments(family)
    columns = np.array(settings, dtype=float).T[..., None]
    x = family.quantile(LEVELS, *settings[0])
    for method, at in ((family.log_density, x), (family.log_cdf, x), (family.quantile, LEVELS)):
        assert_allclose(
            method(at, *columns), [method(at, *args) for args in settings], rtol=1e-11, atol=1e-14
        )


def test_samples_follow_the_distribution(family):
    args = random_arguments(family)[0]
    draws = family.sample(np.random.default_rng(2), 20_000, *args)
    x = family.quantile(LEVELS, *args)
    assert_allclose((draws[:, None] <= x).mean(axis=0), REFERENCES[family.name](*args).cdf(x), atol=0.012)


def test_nothing_lies_at_infinity(family):
    ends = np.array([-np.inf, np.inf])
    for args in random_arguments(family):
        assert family.log_density(ends, *args).tolist() == [-np.inf, -np.inf]
        assert family.log_cdf(ends, *args).tolist() == [-np.inf, 0]


def test_a_bad_value_for_each_argument_is_named(family):
    typical = [each.typical for each in family.arguments]
    assert family.fault(*typical) is None
    for index, each in enumerate(family.arguments):
        outside = [np.nan, np.inf, each.domain.lower - 0.25, each.domain.upper + 0.25]
        for bad in outside + [each.typical + 0.5] * each.domain.whole:
            args = [*typical[:index], bad, *typical[index + 1 :]]
            name, complaint = family.fault(*args)
            assert name == each.name
            assert complaint.endswith("undefined" if np.isnan(bad) else f"it is {bad:g}")
            assert not family.valid(*args)
