import math

import numpy as np
import pytest
from driving import case
from scipy import optimize, special, stats

import mapgui
from mapgui.compute.derived.slopes import slope
from mapgui.model.document import Component, Derived, Document, Hypothesis, Likelihood, Unknown
from mapgui.model.expression import FUNCTIONS
from mapgui.model.parsing import parse
from mapgui.model.table import Table


def prior_only(family, *more, lower=None, upper=None, kind="continuous", **args):
    unknown = Unknown("x", kind, (Component(family, args), *more), lower=lower, upper=upper)
    return Document(
        format=1, unknowns=(unknown,), likelihood=Likelihood("normal", "y", {"mean": "x", "sd": 1})
    )


def normal(mean=0.0, sd=1.0):
    return prior_only("normal", mean=mean, sd=sd)


def beta(alpha, beta):
    return prior_only("beta", lower=0, upper=1, alpha=alpha, beta=beta)


def derive(document, expression):
    return mapgui.solve(document.but(derived=(Derived("g", expression),))).quantities["g"]


KNOWN = [
    (beta(12, 8), "x / (1 - x)", stats.betaprime(12, 8), 11 / 9, "interior"),
    (beta(0.5, 0.5), "x / (1 - x)", stats.betaprime(0.5, 0.5), 0, "unbounded"),
    (beta(3, 1), "x / (1 - x)", stats.betaprime(3, 1), 1, "interior"),
    (beta(3, 2), "x / (1 - x)", stats.betaprime(3, 2), 2 / 3, "interior"),
    (beta(1, 5), "x / (1 - x)", stats.betaprime(1, 5), 0, "boundary"),
    (beta(1, 1), "1 / x", stats.pareto(1), 1, "boundary"),
    (beta(1, 1), "-log(x)", stats.expon(), 0, "boundary"),
    (beta(1, 1), "logit(x)", stats.logistic(), 0, "interior"),
    (beta(1, 1), "tan(pi * (x - 0.5))", stats.cauchy(), 0, "interior"),
    (beta(1, 1), "3 - 2 * x", stats.uniform(1, 2), 2, "plateau"),
    (beta(1, 1), "sin(pi * x / 2)^2", stats.arcsine(), 0, "tied"),
    (beta(1, 1), "4 * x * (1 - x)", stats.beta(1, 0.5), 1, "unbounded"),
    (beta(4e8, 6e8), "x / (1 - x)", stats.betaprime(4e8, 6e8), (4e8 - 1) / (6e8 + 1), "interior"),
    (normal(), "x^2", stats.chi2(1), 0, "unbounded"),
    (normal(3, 1), "(x - 3)^2 + 5", stats.chi2(1, 5), 5, "unbounded"),
    (normal(), "abs(x)", stats.halfnorm(), 0, "boundary"),
    (normal(), "1 / x^2", stats.levy(), 1 / 3, "interior"),
    (normal(1, 0.5), "exp(x)", stats.lognorm(0.5, scale=math.e), math.exp(0.75), "interior"),
    (normal(0, 3), "exp(x)", stats.lognorm(3), math.exp(-9), "interior"),
    (normal(), "normal_cdf(x)", stats.uniform(), 0.5, "plateau"),
    (normal(1e-9, 1e-12), "1e9 * x", stats.norm(1, 1e-3), 1, "interior"),
    (
        prior_only("gamma", lower=0, shape=5, rate=2),
        "log(2) / x",
        stats.invgamma(5, scale=2 * math.log(2)),
        math.log(2) / 3,
        "interior",
    ),
    (prior_only("gamma", lower=0, shape=1, rate=1), "1 / x", stats.invgamma(1), 0.5, "interior"),
    (prior_only("gamma", lower=0, shape=2, rate=1), "1 / x", stats.invgamma(2), 1 / 3, "interior"),
    (
        prior_only("gamma", lower=0, shape=0.1, rate=1),
        "log(x)",
        stats.loggamma(0.1),
        math.log(0.1),
        "interior",
    ),
    (prior_only("cauchy", location=0, scale=1), "1 / x", stats.cauchy(), 0, "interior"),
    (prior_only("laplace", location=1, scale=1), "2 * x", stats.laplace(2, 2), 2, "interior"),
]


@pytest.mark.parametrize(("document", "expression", "reference", "mode", "kind"), KNOWN)
def test_known_distributions(document, expression, reference, mode, kind):
    found = derive(document, expression).posterior
    levels = np.array([0.001, 0.025, 0.3, 0.5, 0.8, 0.975])
    points, spread = reference.ppf(levels), reference.ppf(0.75) - reference.ppf(0.25)
    assert found.quantile(levels) == pytest.approx(points, rel=1e-7, abs=1e-7 * spread)
    assert found.cdf(points) == pytest.approx(levels, abs=1e-7)
    assert found.log_density(points[1:]) == pytest.approx(reference.logpdf(points[1:]), abs=1e-5)
    for value, expected in ((found.mean, reference.mean()), (found.sd, reference.std())):
        assert value == (pytest.approx(expected, rel=1e-6, abs=1e-8) if np.isfinite(expected) else None)
    assert found.maximum.kind == kind
    assert found.maximum.value == pytest.approx(mode, abs=1e-6 * spread)


@pytest.mark.parametrize(("document", "expression", "reference", "mode", "kind"), KNOWN)
def test_highest_density(document, expression, reference, mode, kind):
    found = derive(document, expression).posterior.highest_density(0.9)
    expected = {"plateau": [[0.05, 0.95]], "tied": [[0, 0.45], [0.55, 1]]}.get(kind)
    if kind == "interior":
        start = optimize.brentq(
            lambda low: np.diff(reference.logpdf(reference.ppf([low, low + 0.9])))[0],
            1e-14,
            0.1 - 1e-9,
            xtol=1e-18,
        )
        expected = [[start, start + 0.9]]
    expected = expected or [[0, 0.9] if mode < reference.median() else [0.1, 1]]
    assert reference.cdf(found) == pytest.approx(np.array(expected), abs=1e-6)


@pytest.mark.parametrize("name", sorted(FUNCTIONS))
def test_slopes_agree_with_differences(name):
    operands = {"min": "x, 1 - x, 0.45", "max": "0.55, x, 1 - x", "where": "x > 0.5, x^x, 2 / x"}
    expression, x = parse(f"{name}({operands.get(name, 'x * x')})"), np.array([0.2, 0.47, 0.7])
    expected = (expression({"x": x + 1e-6}) - expression({"x": x - 1e-6})) / 2e-6
    assert slope(expression, "x")({"x": x}) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("expression", ["logit(x)", "log(x / (1 - x))"])
@pytest.mark.parametrize(("a", "b"), [(0.1, 0.1), (5, 0.05), (0.01, 5), (10.5, 0.5)])
def test_mass_nearer_to_an_end_than_floats_reach(a, b, expression):
    found = derive(beta(a, b), expression).posterior
    levels = np.array([0.025, 0.4, 0.975])
    points = np.log(stats.beta.ppf(levels, a, b) / stats.beta.isf(levels, b, a))
    assert found.quantile(levels) == pytest.approx(points, rel=1e-6)
    heights = a * special.log_expit(points) + b * special.log_expit(-points) - special.betaln(a, b)
    assert found.log_density(points) == pytest.approx(heights, abs=1e-5)
    assert found.mean == pytest.approx(special.digamma(a) - special.digamma(b), abs=1e-6)
    assert found.sd**2 == pytest.approx(special.polygamma(1, [a, b]).sum(), rel=1e-6)


def test_a_tail_may_outgrow_the_floats():
    found = derive(prior_only("cauchy", location=0, scale=1), "exp(x)").posterior
    assert np.log(found.central(0.95)) == pytest.approx(stats.cauchy.interval(0.95))
    assert (found.mean, found.sd, found.quantile(0.9999)) == (None, None, math.inf)
    assert (found.maximum.kind, found.maximum.value) == ("unbounded", 0)


@pytest.mark.parametrize(("mean", "sd"), [(0, 10), (-400, 1), (400, 1)])
def test_a_variance_may_outgrow_the_floats(mean, sd):
    expected = mean + sd**2 / 2 + math.log(math.expm1(sd**2)) / 2
    assert math.log(derive(normal(mean, sd), "exp(x)").posterior.sd) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("expression", "steady"),
    [
        ("exp(x) / (1 + exp(x))", special.expit),
        ("log(1 + exp(x))", lambda x: np.logaddexp(0, x)),
        ("logit(logistic(x))", lambda x: x),
        ("exp(x) / (1 + exp(x))^2", lambda x: special.expit(x) * special.expit(-x)),
    ],
)
def test_steps_may_overflow_where_the_formula_does_not(expression, steady):
    found = derive(prior_only("student_t", df=2, location=0, scale=3), expression).posterior
    x = stats.t(2, scale=3)
    values, levels = steady(x.ppf(np.arange(0.5, 20_000) / 20_000)), np.array([0.025, 0.5, 0.9])
    assert [np.mean(values <= each) for each in found.quantile(levels)] == pytest.approx(levels, abs=1e-4)
    assert found.mean == pytest.approx(x.expect(steady), abs=1e-7)


def test_a_tail_past_the_last_float():
    assert derive(beta(0.5, 5.5), "x / (1 - x)").posterior.log_density(np.array([1e30])) < -400
    odds = derive(beta(5.5, 0.5), "x / (1 - x)").posterior
    assert odds.expect(lambda y: np.maximum(y - 3, 0), [3]) == math.inf
    assert odds.expect(lambda y: np.minimum(y, 3), [3]) == pytest.approx(
        stats.betaprime(5.5, 0.5).expect(lambda y: y, ub=3) + 3 * stats.betaprime.sf(3, 5.5, 0.5)
    )


def test_a_quantile_at_zero_between_turns():
    found = derive(normal(), "x^3 - x").posterior
    levels = np.array([0.499, 0.5, 0.5001])
    assert found.cdf(found.quantile(levels)) == pytest.approx(levels, abs=1e-8)


@pytest.mark.parametrize("expression", ["x^3 - x", "x^4 - x^2", "1 - (1 - x)^10"])
def test_a_region_that_ends_at_a_pole(expression):
    found = derive(prior_only("gamma", lower=0, shape=0.5, rate=2), expression).posterior
    values = parse(expression)({"x": stats.gamma(0.5, scale=0.5).ppf(np.arange(0.5, 20_000) / 20_000)})
    held = sum(np.mean((values >= low) & (values <= high)) for low, high in found.highest_density(0.95))
    assert held == pytest.approx(0.95, abs=3e-4)


def test_a_constant_stretch_is_an_atom():
    found = derive(normal(), "max(x - 1, 0)").posterior
    assert found.atoms.at.tolist() == [0]
    assert found.atoms.probability == pytest.approx([stats.norm.cdf(1)])
    assert found.mean == pytest.approx(stats.norm.pdf(1) - stats.norm.sf(1))
    assert found.central(0.95) == pytest.approx((0, stats.norm.ppf(0.975) - 1))
    assert found.highest_density(0.95) == (pytest.approx((0, stats.norm.ppf(0.95) - 1)),)


def test_a_step_function_has_no_density():
    found = derive(beta(2, 1), "where(x > 0.5, 10, -1)").posterior
    assert not found.has_density
    assert (found.maximum.value, found.median, found.central(0.9)) == (10, 10, (-1, 10))
    assert (found.mean, found.sd) == pytest.approx((7.25, 11 * math.sqrt(3) / 4))


def test_a_jump_leaves_a_gap():
    found = derive(beta(2, 1), "where(x > 0.5, x + 1, x)").posterior
    assert found.quantile(np.array([0.16, 0.36])) == pytest.approx([0.4, 1.6])
    assert np.array(found.highest_density(0.91)) == pytest.approx(np.array([[0.3, 0.5], [1.5, 2]]))


def test_a_cliff_in_the_density_is_a_boundary():
    narrow = Component("uniform", {"low": 1, "high": 2})
    found = derive(prior_only("uniform", narrow, low=0.5, high=8), "x^2").posterior
    assert (found.maximum.kind, found.maximum.value) == ("boundary", pytest.approx(1))


def test_a_kink_is_no_plateau():
    found = derive(case("one-lasso"), "exp(mu)").posterior.maximum
    assert (found.kind, found.value) == ("interior", pytest.approx(1))


def test_point_masses_are_carried_over():
    report = mapgui.solve(case("one-spike-and-slab").but(derived=(Derived("odds", "p / (1 - p)"),)))
    odds, p = report.quantities["odds"].posterior, report.quantities["p"].posterior
    assert odds.atoms.at.tolist() == [1]
    assert odds.atoms.probability == pytest.approx(p.atoms.probability)
    assert odds.median == pytest.approx(p.median / (1 - p.median))


def test_a_pole_within_the_support_leaves_no_mean():
    found = derive(normal(1, 1), "1 / x").posterior
    assert (found.mean, found.sd) == (None, None)
    assert found.cdf(0.0) == pytest.approx(stats.norm.cdf(-1))
    assert [peak.at for peak in found.peaks] == pytest.approx([0.5, -1])


def test_a_wave_on_the_whole_line():
    found = derive(normal(0, 3), "cos(x)").posterior
    assert found.mean == pytest.approx(math.exp(-4.5))
    assert found.maximum.ties == pytest.approx((-1, 1))


@pytest.mark.parametrize(
    ("document", "expression", "reason"),
    [
        (
            normal(1, 1),
            "log(x)",
            "undefined or infinite for x from -∞ to 0, which has posterior probability 0.159",
        ),
        (normal(), "sqrt(1 - x^2)", "undefined or infinite for x from"),
        (
            prior_only("poisson", kind="integer", lower=0, rate=1),
            "1 / x",
            "at x = 0, which has posterior probability 0.368",
        ),
        (prior_only("gamma", lower=0, shape=0.001, rate=0.001), "1 / x", "too large to hold"),
        (normal(710, 1), "exp(x)", "too large to hold"),
        (beta(2, 2), "sin(1e6 * x)", "too often"),
        (beta(2, 2), "1 / 0", "undefined or infinite"),
    ],
)
def test_refusals(document, expression, reason):
    with pytest.raises(mapgui.ModelError, match=reason) as refusal:
        mapgui.solve(document.but(derived=(Derived("g", expression),))).to_dict()
    assert refusal.value.field == "derived/0/expression"


def test_a_prior_may_be_undefined_where_the_posterior_is_not():
    found = derive(normal(0, 100).but(data=Table({"y": [50.0]})), "log(x)")
    assert found.prior is None
    assert found.ml.value == pytest.approx(math.log(50))
    assert found.posterior.median == pytest.approx(math.log(50 / 1.0001))


def test_the_likelihood_is_not_stretched():
    found = derive(case("one-urn-informed"), "p / (1 - p)")
    assert found.likelihood.maximum.value == pytest.approx(7 / 3) == found.ml.value
    assert found.prior.maximum.value == pytest.approx(4 / 6)


def test_of_whole_numbers():
    found = derive(
        prior_only("binomial", kind="integer", lower=0, upper=4, n=4, p=0.5), "abs(x - 2)"
    ).posterior
    assert found.atoms.at.tolist() == [0, 1, 2]
    assert found.atoms.probability == pytest.approx([6 / 16, 8 / 16, 2 / 16])


@pytest.mark.parametrize(
    ("family", "args", "expression", "mean", "sd"),
    [
        ("geometric", {"p": 0.3}, "2^x", None, None),
        ("geometric", {"p": 0.6}, "2^x", 6, None),
        ("geometric", {"p": 0.9}, "2^x", 2.25, math.sqrt(6 - 2.25**2)),
        ("geometric", {"p": 0.001}, "2 * x", 2000, 2000 * math.sqrt(0.999)),
        ("poisson", {"rate": 1e5}, "x / 2", 5e4, math.sqrt(1e5) / 2),
        ("poisson", {"rate": 4}, "2^x", math.exp(4), math.sqrt(math.exp(12) - math.exp(8))),
    ],
)
def test_moments_over_whole_numbers_without_end(family, args, expression, mean, sd):
    found = derive(prior_only(family, kind="integer", lower=0, **args), expression).posterior
    assert (found.mean, found.sd) == tuple(each and pytest.approx(each, rel=1e-8) for each in (mean, sd))


@pytest.mark.parametrize("expression", ["x^2", "-log(x)", "min(x, 450000)"])
def test_a_draft_of_a_million_whole_numbers(expression):
    document = prior_only("normal", kind="integer", lower=1, upper=10**6, mean=4e5, sd=1e5)
    document = document.but(derived=(Derived("g", expression),), questions=("x > 700000", "x == 412345"))
    draft, exact = (mapgui.solve(document, draft=each) for each in (True, False))
    rough, fine = (each.quantities["g"].posterior for each in (draft, exact))
    assert (rough.mean, rough.median, rough.maximum.value, rough.heaviest) == pytest.approx(
        (fine.mean, fine.median, fine.maximum.value, fine.heaviest), rel=5e-3
    )
    assert np.array(rough.highest_density(0.9)) == pytest.approx(
        np.array(fine.highest_density(0.9)), rel=1e-2
    )
    for first, second in zip(draft.answers, exact.answers, strict=True):
        assert first.posterior.probability == pytest.approx(second.posterior.probability, rel=1e-3)


def test_of_a_listed_hypothesis_and_its_constants():
    listed = (Hypothesis("b", 1, 2, {"gain": 5}), Hypothesis("a", 3, 0, {"gain": 7}))
    document = normal().but(unknowns=(Unknown("x", "listed", hypotheses=listed),), data=Table({"y": [1.5]}))
    found = derive(document, "gain + x / 2")
    assert found.ml.value == 6
    assert found.posterior.atoms.probability == pytest.approx(np.array([math.e, 3]) / (math.e + 3))
