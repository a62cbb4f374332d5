import math

import numpy as np
import pytest
from driving import case
from scipy import stats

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
    assert found.maximum.value == pytest.approx(mode, abs=1e-2 * spread)
    ((low, high),) = found.highest_density(0.9)
    assert reference.cdf(high) - reference.cdf(low) == pytest.approx(0.9, abs=2e-4)


@pytest.mark.parametrize("ratio", ["-a / b", "b / a"])
def test_a_pole(ratio):
    found, levels = derive(PAIR, ratio).posterior, np.array([0.025, 0.1, 0.25, 0.5, 0.9, 0.975])
    assert found.cdf(stats.cauchy.ppf(levels)) == pytest.approx(levels, abs=5e-5)
    assert found.quantile(levels) == pytest.approx(stats.cauchy.ppf(levels), abs=2e-3)
    assert (found.mean, found.sd) == (None, None)


def test_a_constant_part_is_an_atom():
    found = derive(PAIR, "max(a - b, 0)").posterior
    assert found.atoms.at.tolist() == [0]
    assert found.atoms.probability == pytest.approx([0.5], abs=1e-4)
    assert found.quantile(0.75) == pytest.approx(stats.norm.ppf(0.75) * math.sqrt(2), abs=1e-3)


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
