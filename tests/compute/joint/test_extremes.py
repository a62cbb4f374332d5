"""Two unknowns where the likelihood has no peak, or its peak lies at an end; and the drafts of a drag."""

import numpy as np
import pytest
from driving import case
from scipy import optimize, special, stats

import mapgui
from mapgui.compute.joint import solve_joint
from mapgui.model.document import Component, Document, Likelihood, Unknown
from mapgui.model.presets import PRESETS
from mapgui.model.table import Table

FLAT = (Component("flat"),)
WIDE = (Component("half_cauchy", {"scale": 5}),)
DOSES = np.random.default_rng(3).normal(size=3000)


def model(priors, family, data, lower=(None, None), **args):
    unknowns = tuple(Unknown(n, prior=p, lower=low) for n, p, low in zip("ab", priors, lower, strict=True))
    return Document(format=1, unknowns=unknowns, likelihood=Likelihood(family, "y", args), data=Table(data))


def responses(prior, y):
    return solve_joint(
        model((prior, prior), "bernoulli", {"x": DOSES, "y": 1.0 * y}, p="logistic(a + b * x)")
    )


def test_many_separated_rows_have_no_ml():
    solution = responses(FLAT, DOSES > 0.3)
    assert (solution.problem, solution.joint_ml) == ("improper-posterior", {"a": None, "b": None})


@pytest.mark.parametrize("blur", [0, 0.01])
def test_many_rows_that_are_all_but_separated(blur):
    y = DOSES + blur * np.random.default_rng(4).logistic(size=len(DOSES)) > 0.3
    solution = responses((Component("normal", {"mean": 0, "sd": 30}),), y)
    b, level = np.linspace(20, 260, 81), np.linspace(-3, 3, 41)[:, None]
    near, a = np.abs(DOSES - 0.3) < 1, level - 0.3 * b
    heights = special.log_expit((a[..., None] + b[:, None] * DOSES[near]) * (2 * y[near] - 1)).sum(axis=2)
    heights += stats.norm.logpdf(a, 0, 30) + stats.norm.logpdf(b, 0, 30)
    assert solution.log_evidence == pytest.approx(special.logsumexp(heights) + np.log(3 * 0.15), abs=1e-4)
    for name, values in (("a", a), ("b", b)):
        posterior = solution.quantities[name].posterior
        assert posterior.mean == pytest.approx(
            (special.softmax(heights) * values).sum(), abs=1e-3 * posterior.sd
        )


def test_separation_is_seen_where_heights_overflow_to_either_side():
    x = np.array([2.0, 9, 15, 22, 31, 47])
    solution = solve_joint(
        model((FLAT, FLAT), "bernoulli", {"x": x, "y": 1.0 * (x > 20)}, p="1 - exp(-exp(a + b * x))")
    )
    assert (solution.problem, solution.joint_ml) == ("improper-posterior", {"a": None, "b": None})


def test_a_likelihood_that_levels_off_toward_an_end_is_highest_there():
    data = {"x": [2.0, 9, 15, 22, 31, 47], "y": [0.0, 0, 0, 1, 1, 1]}
    solution = solve_joint(model((WIDE, WIDE), "bernoulli", data, (0, 0), p="logistic((x - a) / b)"))
    assert solution.joint_ml["b"] == 0
    assert 15 < solution.joint_ml["a"] < 22


def test_beta_binomial_counts_with_no_extra_spread():
    y = np.array([391.0, 404, 402, 384])
    solution = solve_joint(
        model((WIDE, WIDE), "beta_binomial", {"y": y}, (0, 0), n=1000, alpha="a", beta="b")
    )
    total, odds = np.exp(np.linspace(-6, 19, 101)), np.linspace(-4, 4, 801)[:, None]
    a, b = total * special.expit(odds), total * special.expit(-odds)
    heights = sum(stats.betabinom.logpmf(each, 1000, a, b) for each in y) + np.log(a * b)
    heights += stats.halfcauchy.logpdf(a, 0, 5) + stats.halfcauchy.logpdf(b, 0, 5)
    assert solution.log_evidence == pytest.approx(special.logsumexp(heights) + np.log(0.25 * 0.01), abs=1e-4)
    assert solution.joint_ml == {"a": None, "b": None}


def test_rounding_makes_no_ml():
    counts = {"y": [4.0, 5, 7, 2, 4, 9]}
    document = model((WIDE, WIDE), "negative_binomial", counts, (0, 0), successes="b", p="b / (a + b)")
    assert solve_joint(document).joint_ml["b"] is None


def test_a_best_value_that_drifts_as_the_other_nears_its_end_is_none():
    document = model((FLAT, WIDE), "negative_binomial", {"y": [4.0, 5, 7, 2]}, (0, 0), successes="b", p="a")
    assert solve_joint(document.with_unknown(0, upper=1)).joint_ml == {"a": 1, "b": None}


def test_ripples_on_a_level_top_are_no_ties():
    scale_free = (Component("formula", {"density": "1 / b"}),)
    solution = solve_joint(
        model((FLAT, scale_free), "cauchy", {"y": [1.0, 4]}, (None, 0), location="a", scale="b")
    )
    best = solution.quantities["b"].posterior.maximum
    assert (best.value, best.ties) == (pytest.approx(0, abs=1e-3), ())


@pytest.mark.parametrize("name", ["two-bioassay", "two-eight-schools", "two-weibull-censored"])
def test_a_draft_finds_the_joint_map(name):
    before = solve_joint(document := case(name)).quantities[document.unknowns[0].name].posterior
    moved = document.with_unknown(0, prior=(Component("normal", {"mean": before.mean, "sd": 3 * before.sd}),))
    draft, full = solve_joint(moved, draft=True), solve_joint(moved)
    assert [each.kind for each in draft.peak] == [each.kind for each in full.peak]
    for key, each in full.quantities.items():
        assert draft.joint_map[key] == pytest.approx(full.joint_map[key], abs=2e-3 * each.posterior.sd)


@pytest.mark.parametrize(
    "prior",
    [
        lambda t: Component("normal", {"mean": 3 * t, "sd": 0.2}),
        lambda t: Component("normal", {"mean": 0.5, "sd": 0.01**t}),
        lambda t: Component("normal", {"mean": 0.5, "sd": 0.01 * 100**t}),
    ],
    ids=["moved", "narrowed", "widened"],
)
def test_every_frame_of_a_drag_is_nearly_right(prior):
    x, y = np.array([1.0, 2, 4, 5, 7]), np.array([0.9, 2.4, 3.1, 5.6, 6.2])
    document = model((FLAT, FLAT), "normal", {"x": x, "y": y}, mean="a + b * x", sd=1)
    for step, t in enumerate(np.linspace(0, 1, 16)):
        draft = solve_joint(document.with_unknown(1, prior=(prior(t),)), draft=step > 0)
        mean, sd = prior(t).args.values()
        variance = 1 / (5 * x.var() + sd**-2)
        b = variance * ((x - x.mean()) @ y + mean / sd**2)
        exact = {
            "a": (y.mean() - b * x.mean(), (0.2 + variance * x.mean() ** 2) ** 0.5),
            "b": (b, variance**0.5),
        }
        nodes = draft.nodes()
        for name, (centre, spread) in exact.items():
            posterior = draft.quantities[name].posterior
            found = posterior.mean, draft.joint_map[name], nodes.weights @ nodes.values[name], posterior.sd
            assert found == pytest.approx((centre, centre, centre, spread), abs=5e-3 * spread)


def test_a_profile_of_infinite_area_is_still_a_curve():
    document = case("two-weibull-censored")
    profile = solve_joint(document).quantities["life"].likelihood
    t, failed = document.data.columns["t"], document.data.columns["failed"] == 1

    def best(life):
        def cost(shape):
            lifetimes = stats.weibull_min(shape, scale=life)
            return -np.where(failed, lifetimes.logpdf(t), lifetimes.logsf(t)).sum()

        return -optimize.minimize_scalar(cost, bounds=(0.05, 5)).fun

    lives = np.array([8e4, 1.3e5, 3e5, 1e6])
    assert np.diff(profile.log_density(lives)) == pytest.approx(np.diff([*map(best, lives)]), abs=1e-3)


def test_data_past_all_reach_of_the_prior_are_refused_with_the_cause():
    document = PRESETS["studies"].example
    document = document.but(data=document.data.with_columns({"y": [1.2, 4.8, 1e30, -0.6, 3.5, 6.1]}))
    with pytest.raises(mapgui.ModelError, match="mistyped number"):
        mapgui.solve(document).to_dict()


@pytest.mark.parametrize("rows", [700, 2500])
def test_many_rows_leave_no_spike_at_the_pole_of_a_reciprocal_prior(rows):
    x = 3 + np.random.default_rng(rows).standard_cauchy(rows)
    document = PRESETS["cauchy"].example.but(data=Table({"x": x})).with_unknown(0, prior=FLAT)
    document = document.with_unknown(1, prior=(Component("formula", {"density": "1 / scale"}),))
    best = mapgui.solve(document).quantities["scale"].posterior.maximum
    assert (best.kind, best.value) == ("interior", pytest.approx(stats.cauchy.fit(x)[1], rel=5e-3))
