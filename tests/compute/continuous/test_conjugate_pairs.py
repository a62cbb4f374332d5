"""The numerical route against the textbook's formulas."""

import numpy as np
import pytest
from reference.one_unknown import BINOMIAL, FLAT, POSITIVE, UNIT, assert_matches, part, rows, solved
from scipy import special, stats

SEEDS = range(25)


def sized(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


@pytest.mark.parametrize("seed", SEEDS)
def test_beta_and_binomial(seed):
    rng = np.random.default_rng(seed)
    alpha, beta, n = sized(rng, 0.05, 1e4), sized(rng, 0.05, 1e4), round(sized(rng, 1, 1e9))
    k = int(rng.choice([0, n, rng.integers(n + 1), rng.integers(n + 1)]))
    solution = solved(part("beta", alpha=alpha, beta=beta), BINOMIAL, {"k": [k], "n": [n]}, UNIT)
    assert_matches(solution.posterior, stats.beta(alpha + k, beta + (n - k)))
    assert solution.log_evidence == pytest.approx(
        stats.betabinom.logpmf(k, n, alpha, beta), abs=1e-7 + 1e-14 * n
    )
    assert solution.ml.value == pytest.approx(k / n, abs=1e-7 / n**0.5)
    assert not solution.cautions


@pytest.mark.parametrize("seed", SEEDS)
def test_gamma_and_poisson(seed):
    rng = np.random.default_rng(seed)
    unit = sized(rng, 1e-19, 1e12)
    shape, rate, counts = (
        sized(rng, 0.1, 1e3),
        sized(rng, 1e-2, 1e2) / unit,
        rng.poisson(sized(rng, 0.1, 1e6), 5),
    )
    likelihood = rows("poisson", rate=f"t / {unit!r}")
    solution = solved(part("gamma", shape=shape, rate=rate), likelihood, {"x": counts}, POSITIVE)
    exact = stats.gamma(shape + counts.sum(), scale=1 / (rate + 5 / unit))
    assert_matches(solution.posterior, exact)
    mode = max(exact.mean() - exact.var() / exact.mean(), 0)
    assert solution.posterior.maximum.value == pytest.approx(mode, rel=0, abs=1e-6 * exact.std())


@pytest.mark.parametrize("seed", SEEDS)
def test_normal_and_normal(seed):
    rng = np.random.default_rng(seed)
    sd = sized(rng, 1e-19, 1e12)
    centre, width = sd * rng.choice([0, 1e3, 1e9]), sd * sized(rng, 1e-2, 1e6)
    x = centre + rng.choice([0, 60]) * width + sd * rng.normal(size=4)
    solution = solved(part("normal", mean=centre, sd=width), rows("normal", mean="t", sd=sd), {"x": x})
    precision = 1 / width**2 + 4 / sd**2
    exact = stats.norm(centre + (x - centre).sum() / sd**2 / precision, precision**-0.5)
    assert_matches(solution.posterior, exact)
    within = {"rtol": 1e-13, "atol": 1e-6 * exact.std()}
    np.testing.assert_allclose(solution.posterior.maximum.value, exact.mean(), **within)
    np.testing.assert_allclose(solution.posterior.highest_density(0.9), [exact.interval(0.9)], **within)


def test_a_narrow_posterior_far_from_zero_keeps_its_sd():
    solution = solved(FLAT, rows("normal", mean="t", sd=1e-3), {"x": [1e9]})
    assert_matches(solution.posterior, stats.norm(1e9, 1e-3))
    assert (solution.posterior.maximum.kind, solution.ml.kind, solution.cautions) == (
        "interior",
        "interior",
        (),
    )


def test_pareto_and_uniform():
    solution = solved(
        part("pareto", shape=1.5, minimum=2), rows("uniform", low=0, high="t"), {"x": [7]}, POSITIVE
    )
    assert_matches(solution.posterior, stats.pareto(2.5, scale=7))


@pytest.mark.parametrize(("alpha", "beta"), [(0.01, 0.01), (0.001, 0.002), (3, 0.05), (1e9, 0.5)])
def test_mass_beyond_the_last_float_is_counted(alpha, beta):
    solution = solved(part("beta", alpha=alpha, beta=beta), BINOMIAL, None, UNIT)
    assert_matches(solution.posterior, stats.beta(alpha, beta))
    # With a shape of 1e9, one float's step beside 1 moves the log density by 1e-7.
    assert solution.log_evidence == pytest.approx(0, abs=1e-6 if alpha == 1e9 else 1e-7)
    assert not solution.cautions


def test_a_vague_gamma_prior_with_no_data():
    posterior = solved(part("gamma", shape=0.001, rate=0.001), None, None, POSITIVE).posterior
    exact, levels = stats.gamma(0.001, scale=1000), [0.6, 0.75, 0.975, 0.9999]
    np.testing.assert_allclose(posterior.quantile(levels), exact.ppf(levels), rtol=1e-6)
    assert (posterior.mean, posterior.sd) == pytest.approx((1, 1000**0.5))
    assert posterior.highest_density(0.95) == ((0, pytest.approx(exact.ppf(0.95), rel=1e-6, abs=0)),)


@pytest.mark.parametrize("seed", range(10))
def test_a_flat_prior_makes_map_equal_ml(seed):
    rng = np.random.default_rng(seed)
    family = rng.choice(["cauchy", "logistic", "gumbel", "laplace"])
    solution = solved(
        FLAT, rows(family, location="t", scale=2), {"x": rng.normal(5, 3, rng.choice([3, 9, 301]))}
    )
    assert solution.posterior.maximum.kind == solution.ml.kind == "interior"
    assert solution.posterior.maximum.value == pytest.approx(solution.ml.value, abs=1e-8)


@pytest.mark.parametrize("seed", range(10))
def test_data_at_once_or_in_two_steps_give_one_posterior(seed):
    rng = np.random.default_rng(seed)
    x, likelihood = rng.standard_t(3, rng.choice([6, 80])), rows("student_t", df=3, location="t", scale=1)
    prior = [part("laplace", location=1, scale=2), part("point", at=0.1)]
    first, second = np.split(x, 2)
    at_once, before = solved(prior, likelihood, {"x": x}), solved(prior, likelihood, {"x": first})
    after = solved(
        prior, likelihood, {"x": second}, earlier=[{"likelihood": likelihood, "data": {"x": first}}]
    )
    levels = np.linspace(0.01, 0.99, 9)
    np.testing.assert_allclose(
        after.posterior.quantile(levels), at_once.posterior.quantile(levels), atol=1e-7
    )
    np.testing.assert_allclose(after.prior.quantile(levels), before.posterior.quantile(levels), atol=1e-7)
    assert before.log_evidence + after.log_evidence == pytest.approx(at_once.log_evidence, abs=1e-7)
    assert after.ml == solved(prior, likelihood, {"x": second}).ml


def test_a_mixture_is_weighed_by_each_component_s_evidence():
    prior = [
        part("beta", 2, alpha=6, beta=14),
        part("flat", 0),
        part("point", 1, at=0.5),
        part("beta", 1, alpha=9, beta=2),
    ]
    solution = solved(prior, BINOMIAL, {"k": [7], "n": [10]}, UNIT)
    joint = [
        2 * stats.betabinom.pmf(7, 10, 6, 14),
        0,
        special.comb(10, 7) / 1024,
        stats.betabinom.pmf(7, 10, 9, 2),
    ]
    assert solution.log_evidence == pytest.approx(np.log(np.sum(joint) / 4))
    assert solution.posterior.atoms.probability == pytest.approx([joint[2] / np.sum(joint)])


def test_many_rows_far_from_zero_give_the_sd_that_they_give_near_it():
    x = 1e9 + 1e-2 * np.random.default_rng(0).logistic(size=200)
    far, near = (solved(FLAT, rows("logistic", location="t", scale=1e-2), {"x": x - at}) for at in (0, 1e9))
    assert far.posterior.sd == pytest.approx(near.posterior.sd, rel=1e-6, abs=0)
    assert not far.cautions


def test_rounding_in_a_huge_log_likelihood_does_not_split_the_region():
    data = {"x": np.linspace(1, 100, 40), "w": np.full(40, 1e8)}
    solution = solved(FLAT, rows("logistic", location="t", scale=1) | {"weight": "w"}, data)
    assert len(solution.posterior.highest_density(0.95)) == 1
