import math

import numpy as np
import pytest
from scipy import special, stats

from mapgui.compute.discrete import solve_discrete
from mapgui.compute.distribution import Distribution
from mapgui.model.document import Batch, Component, Document, Hypothesis, Likelihood, Unknown
from mapgui.model.errors import ModelError
from mapgui.model.table import Table

SERIAL = Likelihood("discrete_uniform", "x", {"low": 1, "high": "N"})
THINNED = Likelihood("binomial", "x", {"n": "N", "p": 0.3})
FLAT = Component("flat")


def integer(prior, likelihood=SERIAL, x=(), lower=1, upper=None, **more):
    unknown = Unknown("N", "integer", tuple(prior), lower=lower, upper=upper)
    return Document(format=1, unknowns=(unknown,), likelihood=likelihood, data=Table({"x": list(x)}), **more)


def listed(hypotheses, likelihood, x=()):
    unknown = Unknown("h", "listed", hypotheses=tuple(Hypothesis(*each) for each in hypotheses))
    return Document(format=1, unknowns=(unknown,), likelihood=likelihood, data=Table({"x": list(x)}))


def test_hypotheses_keep_their_order_and_may_share_a_value():
    hypotheses = [("c", 1, 5, {"s": 1}), ("a", 1, 0, {"s": 1}), ("b", 1.2, 0, {"s": 2})]
    solution = solve_discrete(listed(hypotheses, Likelihood("normal", "x", {"mean": "h", "sd": "s"}), [3]))
    products = np.array([1, 1, 1.2]) / 3.2 * stats.norm.pdf(3, [5, 0, 0], [1, 1, 2])
    assert solution.nodes().weights == pytest.approx(products / products.sum())
    assert solution.nodes().values["s"].tolist() == [1, 1, 2]
    assert solution.log_evidence == pytest.approx(math.log(products.sum()))
    assert solution.posterior.maximum.label == "b"


@pytest.mark.parametrize(("p", "is_numeric"), [("h/2", True), ("where(h == 1, 0.9, 0.2)", False)])
def test_values_that_are_only_compared_are_tags(p, is_numeric):
    document = listed([("a", 1, 0), ("b", 1, 1)], Likelihood("bernoulli", "x", {"p": p}))
    assert solve_discrete(document).quantities["h"].is_numeric == is_numeric


def test_each_component_is_cut_and_renormalised_before_it_is_weighted():
    prior = [
        Component("poisson", {"rate": 4}, 2, upper=6),
        Component("normal", {"mean": 15, "sd": 4}),
        Component("point", {"at": 9}, 0.5),
        Component("polyline", {"x": (2, 6), "y": (0, 1)}, 0.5),
    ]
    at = np.arange(1, 21)
    parts = [
        stats.poisson.pmf(at, 4) * (at <= 6),
        stats.norm.pdf(at, 15, 4),
        at == 9,
        (at - 2) * (at > 2) * (at < 7),
    ]
    expected = sum(each.weight / 4 * part / part.sum() for each, part in zip(prior, parts, strict=True))
    assert solve_discrete(integer(prior, upper=20)).prior.atoms.probability == pytest.approx(expected)


def test_earlier_data_move_the_prior_but_not_ml():
    earlier = (Batch(SERIAL, Table({"x": [70]})),)
    both, first = (solve_discrete(integer([FLAT], x=x, upper=200)) for x in ([70, 30], [70]))
    solution = solve_discrete(integer([FLAT], x=[30], upper=200, earlier=earlier))
    assert (solution.ml.value, solution.posterior.maximum.value) == (30, 70)
    assert solution.probabilities == pytest.approx(both.probabilities)
    assert solution.log_evidence == pytest.approx(both.log_evidence - first.log_evidence)


@pytest.mark.parametrize("seen", [3, 40, 5000])
def test_without_an_upper_limit_the_data_may_lead_far_beyond_the_prior(seen):
    """The unseen part of a thinned Poisson count is Poisson too."""
    solution = solve_discrete(integer([Component("poisson", {"rate": 50})], THINNED, [seen], lower=0))
    assert (solution.posterior.mean, solution.posterior.sd) == pytest.approx((seen + 35, 35**0.5), rel=1e-10)
    assert solution.log_evidence == pytest.approx(stats.poisson.logpmf(seen, 15), rel=1e-10)
    assert solution.ml.value == math.ceil(seen / 0.3 - 1 - 1e-9)


@pytest.mark.parametrize("seen", [7, 30_000_000])
def test_an_improper_prior_may_give_a_proper_posterior(seen):
    solution = solve_discrete(integer([FLAT], THINNED, [seen], lower=0))
    assert solution.posterior.mean == pytest.approx(seen + stats.nbinom.mean(seen + 1, 0.3), rel=1e-10)
    assert solution.log_evidence is None
    assert not isinstance(solution.prior, Distribution)


def test_a_power_tail_is_summed_where_it_is_light_enough():
    solution = solve_discrete(integer([FLAT], x=range(10, 100, 10)))
    assert solution.posterior.mean == pytest.approx(special.zeta(8, 90) / special.zeta(9, 90), rel=1e-10)


def test_a_formula_prior_holds_where_its_value_underflows():
    solution = solve_discrete(
        integer([Component("formula", {"density": "N * exp(-N)"})], x=[900], upper=2000)
    )
    assert solution.posterior.mean == pytest.approx(900 + 1 / (math.e - 1))


def test_both_ends_may_be_open():
    noisy = Likelihood("normal", "x", {"mean": "N", "sd": 20})
    solution = solve_discrete(
        integer([Component("normal", {"mean": -400, "sd": 20})], noisy, [-1000.2], None)
    )
    assert (solution.posterior.mean, solution.ml.value) == (pytest.approx(-700.1), -1000)


def test_ml_may_be_level_or_rise_for_ever():
    prior = [Component("poisson", {"rate": 80})]
    none_marked = Likelihood("hypergeometric", "x", {"population": "N", "marked": 10, "drawn": 10})
    assert solve_discrete(integer(prior, none_marked, [0])).ml.kind == "none"
    level = solve_discrete(integer(prior)).ml
    assert (level.kind, level.value, level.range) == ("plateau", None, (1, math.inf))


def test_problems_are_answers():
    assert solve_discrete(integer([FLAT], x=[30])).problem == "improper-posterior"
    assert solve_discrete(integer([FLAT], x=[30], upper=20)).problem == "impossible-data"
    ruled_out = solve_discrete(integer([FLAT.but(upper=20)], x=[30]))
    assert (ruled_out.problem, ruled_out.ml.value, ruled_out.log_evidence) == ("impossible-data", 30, None)


def test_a_million_values():
    solution = solve_discrete(integer([FLAT], x=[400_000, 5], upper=1_000_000))
    at = np.arange(400_000, 1_000_001.0)
    assert solution.posterior.mean == pytest.approx((1 / at).sum() / (at**-2).sum(), rel=1e-12)


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (integer([FLAT], upper=10**9), "at most 1,000,000 values"),
        (integer([FLAT], x=[30, 60, 90]), "no upper limit"),
        (integer([Component("cauchy", {"location": 5, "scale": 1})]), "no upper limit"),
        (integer([FLAT], lower=0.2, upper=0.8), "none from 0.2 to 0.8"),
        (integer([Component("formula", {"density": "1/N"})], lower=0, upper=9), "at N = 0 it is infinite"),
        (integer([Component("formula", {"density": "5-N"})], upper=9), "at N = 6 it is negative"),
        (integer([Component("point", {"at": 2.5})], upper=9), "no probability to any whole number"),
        (integer([FLAT, Component("point", {"at": 2})]), "must stand alone"),
    ],
)
def test_refusals(document, message):
    with pytest.raises(ModelError, match=message):
        solve_discrete(document)


@pytest.mark.parametrize(
    ("prior", "weight", "total"),
    [
        (Component("formula", {"density": "1 / N^2"}), lambda n: n**-2, special.zeta(2)),
        (Component("pareto", {"shape": 0.2, "minimum": 1}), lambda n: n**-1.2, special.zeta(1.2)),
        (Component("geometric", {"p": 1e-7}), stats.geom(1e-7).pmf, 1),
        (Component("discrete_uniform", {"low": 1, "high": 1e9}), lambda n: 1, 1e9),
    ],
)
@pytest.mark.parametrize("mixed", [False, True])
def test_a_prior_may_be_too_wide_to_list_if_the_posterior_is_not(prior, weight, total, mixed):
    n = np.arange(1.0, 400)
    solution = solve_discrete(integer([prior, Component("point", {"at": 20})][: 1 + mixed], THINNED, [7]))
    products = (weight(n) / total + mixed * (n == 20)) / (1 + mixed) * stats.binom.pmf(7, n, 0.3)
    assert solution.log_evidence == pytest.approx(math.log(products.sum()), abs=3e-7)
    assert solution.posterior.mean == pytest.approx(n @ products / products.sum(), rel=1e-7)


@pytest.mark.parametrize("x", [[], [300_000], [300_000] * 50_000])
@pytest.mark.parametrize(
    "prior",
    [
        [Component("normal", {"mean": 4e5, "sd": 3e5})],
        [Component("poisson", {"rate": 3.1e5})],
        [Component("formula", {"density": "1 / N"})],
        [Component("cauchy", {"location": 3.2e5, "scale": 30}), Component("point", {"at": 654_321}), FLAT],
    ],
)
def test_a_draft_is_near_the_answer_and_has_all_the_atoms(prior, x):
    document = integer(prior, x=x, upper=10**6)
    exact, draft = solve_discrete(document), solve_discrete(document, draft=True)
    right, rough = exact.posterior, draft.posterior
    assert type(rough) is not type(right)
    assert rough.maximum == right.maximum
    assert (rough.heaviest, rough.mean, rough.sd) == pytest.approx(
        (right.heaviest, right.mean, right.sd), rel=2e-3
    )
    assert draft.log_evidence == pytest.approx(exact.log_evidence, abs=2e-3)
    assert rough.central(0.9) == pytest.approx(right.central(0.9), abs=right.sd / 100)
    held = sum(right.cdf(high) - right.cdf(low - 1) for low, high in rough.highest_density(0.9))
    assert held == pytest.approx(0.9, abs=0.01 + right.heaviest * (right.sd < 100))
    assert np.allclose(rough.atoms.probability, right.atoms.probability, rtol=2e-3, atol=0)
