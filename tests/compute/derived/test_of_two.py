import math

import numpy as np
import pytest
from driving import case
from scipy import integrate, optimize, special, stats

import mapgui
from mapgui.model.document import Component, Derived, Document, Likelihood, Unknown
from mapgui.model.table import Table

STANDARD = (Component("normal", {"mean": 0, "sd": 1}),)
PAIR = Document(
    format=1,
    unknowns=(Unknown("a", prior=STANDARD), Unknown("b", prior=STANDARD)),
    likelihood=Likelihood("normal", "y", {"mean": "a + b", "sd": 0.01}),
)
RIDGE = PAIR.but(data=Table({"y": [1.0]}))
RATES = PAIR.but(
    unknowns=tuple(
        Unknown(name, prior=(Component("gamma", {"shape": shape, "rate": 1}),), lower=0)
        for name, shape in (("a", 3), ("b", 2))
    )
)


def pair(first, second):
    return PAIR.but(unknowns=(Unknown("a", prior=first), Unknown("b", prior=second)))


def normals(*parts):
    return tuple(Component("normal", {"mean": mean, "sd": sd}, weight=weight) for weight, mean, sd in parts)


def uniform(high):
    return (Component("uniform", {"low": 0, "high": high}),)


# b is the sd of five standard normals, so the ratio is a noncentral t.
MEAN_AND_SD = pair(normals((1, 1.5, 1)), (Component("formula", {"density": "b^3 * exp(-2 * b^2)"}, lower=0),))


def derive(document, expression):
    return mapgui.solve(document.but(derived=(Derived("g", expression),))).quantities["g"]


@pytest.mark.parametrize(
    ("document", "expression", "reference", "mode"),
    [
        (PAIR, "a + 2 * b", stats.norm(0, math.sqrt(5)), 0),
        (PAIR, "a + b / 1000", stats.norm(0, math.hypot(1, 0.001)), 0),
        (PAIR, "sqrt(a^2 + b^2)", stats.rayleigh(), 1),
        (PAIR, "a^2 + b^2", stats.chi2(2), 0),
        (PAIR, "max(a, b)", stats.skewnorm(1), 0.506054),
        (PAIR, "where(a > 0.3, b, -b)", stats.norm(), 0),
        (PAIR, "abs(a - b)", stats.halfnorm(0, math.sqrt(2)), 0),
        (PAIR, "exp(a + b)", stats.lognorm(math.sqrt(2)), math.exp(-2)),
        (MEAN_AND_SD, "a / b", stats.nct(4, 1.5), 1.28665),
        (pair(uniform(1), uniform(1)), "a + b", stats.triang(0.5, 0, 2), 1),
        (RIDGE, "a + b", stats.norm(2 / 2.0001, (0.5 + 1e4) ** -0.5), 2 / 2.0001),
        (RIDGE, "a - b", stats.norm(0, math.sqrt(2)), 0),
        (RATES, "a / b", stats.betaprime(3, 2), 2 / 3),
        (RATES, "a / (a + b)", stats.beta(3, 2), 2 / 3),
    ],
)
def test_known_distributions(document, expression, reference, mode):
    found = derive(document, expression).posterior
    levels, spread = np.array([0.025, 0.25, 0.5, 0.75, 0.975]), reference.ppf(0.75) - reference.ppf(0.25)
    assert found.quantile(levels) == pytest.approx(reference.ppf(levels), abs=1e-3 * spread)
    for value, expected in ((found.mean, reference.mean()), (found.sd, reference.std())):
        assert value == (pytest.approx(expected, abs=1e-3 * spread) if np.isfinite(expected) else None)
    assert found.maximum.value == pytest.approx(mode, abs=1e-3 * spread)
    ((low, high),) = found.highest_density(0.9)
    assert reference.cdf(high) - reference.cdf(low) == pytest.approx(0.9, abs=2e-4)


@pytest.mark.parametrize("ratio", ["-a / b", "b / a"])
def test_a_pole(ratio):
    found, levels = derive(PAIR, ratio).posterior, np.array([0.025, 0.1, 0.25, 0.5, 0.9, 0.975])
    assert found.cdf(stats.cauchy.ppf(levels)) == pytest.approx(levels, abs=5e-5)
    assert found.quantile(levels) == pytest.approx(stats.cauchy.ppf(levels), abs=2e-3)
    assert (found.mean, found.sd) == (None, None)


def assert_agrees(found, cdf, density):
    """Quantiles and the MAP, to a thousandth of the interquartile range."""
    levels = np.array([0.025, 0.25, 0.5, 0.75, 0.975])
    points = found.quantile(levels)
    spread, mode = points[3] - points[1], found.maximum.value
    errors = [(cdf(y) - level) / density(y) for y, level in zip(points, levels, strict=True)]
    assert np.abs(errors).max() < 1e-3 * spread
    near = (mode - spread / 10, mode + spread / 10)
    best = optimize.minimize_scalar(lambda y: -density(y), bounds=near, options={"xatol": 1e-7}).x
    assert mode == pytest.approx(best, abs=1e-3 * spread)
    assert density(best) >= max(map(density, found.quantile(np.arange(0.05, 1, 0.1)))) * (1 - 1e-6)


TWO_MODES = [(0.3, -3, 0.5), (0.7, 2, 0.5)]


@pytest.mark.parametrize(
    ("mean", "sign", "parts"),
    [
        (1, "/", [(1, 0.7, 1)]),
        (3, "/", [(1, 0.5, 1)]),
        (4, "/", TWO_MODES),
        (1, "*", [(1, 0.7, 1)]),
        (5, "*", [(1, 6, 1)]),
        (4, "*", TWO_MODES),
    ],
)
def test_ratios_and_products_of_normals(mean, parts, sign):
    def over_b(given):
        def integrand(b):
            factor = b if sign == "/" else 1 / b
            return sum(w * bell((b - m) / s) / s for w, m, s in parts) * given(factor)

        edges = np.geomspace(1e-9, 14, 12)
        return integrate.quad(integrand, -14, 14, points=[0, *edges[:-1], *-edges[:-1]], limit=300)[0]

    def bell(z):
        return math.exp(-z * z / 2) / math.sqrt(2 * math.pi)

    assert_agrees(
        derive(pair(normals((1, mean, 1)), normals(*parts)), f"a {sign} b").posterior,
        lambda y: over_b(lambda factor: special.ndtr(np.sign(factor) * (y * factor - mean))),
        lambda y: over_b(lambda factor: abs(factor) * bell(y * factor - mean)),
    )


def test_survival_against_a_change_of_variables():
    document = case("two-weibull-censored")
    times, failed = (np.asarray(document.data.columns[name])[:, None] for name in ("t", "failed"))
    shape = np.linspace(0.02, 5, 500)

    def unscaled(y):
        life = 1e5 / (-np.log(y)) ** (1 / shape)
        log_rows = failed * np.log(shape / life * (times / life) ** (shape - 1)) - (times / life) ** shape
        log_prior = np.log(shape / life) - shape - (np.log(life) - 11.5) ** 2 / 2
        return np.sum(np.exp(log_rows.sum(axis=0) + log_prior + 140) * life / (shape * y * -np.log(y)))

    total = integrate.quad(unscaled, 0.001, 0.999)[0]
    assert_agrees(
        mapgui.solve(document).quantities["survival"].posterior,
        lambda y: integrate.quad(unscaled, 0.001, y)[0] / total,
        lambda y: unscaled(y) / total,
    )


def test_moments_with_a_long_tail():
    found = derive(PAIR, "log(abs(a * b))").posterior
    expected, spread = (-np.euler_gamma - math.log(2), math.pi / 2), np.ptp(found.central(0.5))
    assert (found.mean, found.sd) == pytest.approx(expected, abs=1e-3 * spread)
    heavy = (Component("student_t", {"df": 2.5, "location": 0, "scale": 1}),)
    assert derive(pair(heavy, STANDARD), "a + b").posterior.sd == pytest.approx(math.sqrt(6), abs=2e-3)


def test_a_level_top_is_a_plateau():
    found = derive(pair(uniform(1), uniform(3)), "a + b").posterior.maximum
    assert (found.kind, found.range) == ("plateau", pytest.approx((1, 3), abs=0.03))


def test_what_cannot_be_followed_says_so():
    assert not derive(PAIR, "sin(a + b / 3) + a").cautions
    assert "may be misplaced" in derive(PAIR, "sin(1000 * a + b)").cautions[0]


def test_a_constant_part_is_an_atom():
    found = derive(PAIR, "max(a - b, 0)").posterior
    assert found.atoms.at.tolist() == [0]
    assert found.atoms.probability == pytest.approx([0.5], abs=1e-4)
    assert found.quantile(0.75) == pytest.approx(stats.norm.ppf(0.75) * math.sqrt(2), abs=1e-3)
    assert found.highest_density(0.95) == (pytest.approx((0, stats.norm.ppf(0.95) * math.sqrt(2)), abs=2e-3),)


def test_the_dose_that_kills_half():
    found = derive(case("two-bioassay"), "-a / b")
    a, b = np.meshgrid(np.linspace(-5, 12, 700), np.linspace(-5, 70, 700))
    doses, deaths = np.array([-0.86, -0.3, -0.05, 0.73]), np.array([0, 1, 3, 5])
    logits = a[..., None] + b[..., None] * doses
    weights = np.exp((deaths * logits - 5 * np.logaddexp(0, logits)).sum(axis=-1))
    expected = np.quantile(-a / b, [0.025, 0.5, 0.975], weights=weights, method="inverted_cdf")
    assert found.posterior.quantile(np.array([0.025, 0.5, 0.975])) == pytest.approx(expected, abs=1e-4)
    assert found.ml.value == pytest.approx(-0.8465802 / 7.7488171, abs=1e-5)
    assert (found.posterior.mean, found.prior) == (None, None)


def test_one_name_uses_the_marginal():
    assert derive(PAIR, "exp(b)").posterior.mean == pytest.approx(math.exp(0.5))


def test_what_is_undefined_is_refused():
    with pytest.raises(mapgui.ModelError, match=r"undefined or infinite with posterior probability 0\.5"):
        mapgui.solve(PAIR.but(derived=(Derived("g", "log(a + b)"),))).to_dict()
