import itertools
import math

import mpmath
import numpy as np
import pytest
from driving import case
from scipy import integrate, stats

import mapgui
from mapgui.compute.groups.contrast import Contrast
from mapgui.compute.groups.ranking import rank
from mapgui.compute.groups.wording import contrast_texts
from mapgui.model.document import Component, Derived, Document, Likelihood, Unknown
from mapgui.model.table import Table

ARMS = case("groups-three-arms")


def arms(labels, k, n, **changes):
    return ARMS.but(data=Table({"arm": labels, "k": k, "n": n}), **changes)


def beta(alpha, beta, weight=1.0):
    return Component("beta", {"alpha": alpha, "beta": beta}, weight)


def belief(family, *more, kind="continuous", **args):
    unknown = Unknown("x", kind, (Component(family, args), *more), lower=0 if kind == "integer" else None)
    likelihood = Likelihood("normal", "y", {"mean": "x", "sd": 1})
    return mapgui.solve(Document(format=1, unknowns=(unknown,), likelihood=likelihood)).posterior


def test_own_priors():
    mixture = beta(19.191639, 57.777932, 0.493397), beta(3.527875, 9.373598, 0.306603), beta(1, 1, 0.2)
    document = arms(["one", "two"], [1, 14], [6, 24], group_priors={"one": mixture, "two": (beta(0.5, 1),)})
    report = mapgui.solve(document).to_dict()
    assert report["groups"]["two"]["probability_highest"] == pytest.approx(0.9913233, abs=5e-8)
    assert set(report) == {"problem", "log_evidence", "cautions", "groups"}
    assert report["log_evidence"] == pytest.approx(
        sum(each["log_evidence"] for each in report["groups"].values())
    )


def test_fifty_groups():
    rng = np.random.default_rng(1)
    n = rng.integers(5, 3000, 50)
    k = rng.binomial(n, 0.3)
    report = mapgui.solve(arms(np.arange(50.0), k, n))
    found = report.ranking("p")
    x = np.linspace(0, 1, 20001)[1:-1, None]
    each = stats.beta(k + 0.5, n - k + 0.5)
    everyone = each.cdf(x).prod(axis=1, keepdims=True)
    expected = np.trapezoid(each.pdf(x) * everyone / np.maximum(each.cdf(x), 1e-300), x, axis=0)
    assert found.highest == pytest.approx(expected, abs=1e-8)
    draft = rank(list(report.posteriors("p").values()), draft=True)
    assert (draft.highest, draft.caution) == (pytest.approx(expected, abs=1e-5), "")
    assert found.shortfall == pytest.approx(
        1 - x[0, 0] - np.trapezoid(everyone, x, axis=0) - each.mean(), abs=1e-8
    )


def test_rows_are_dealt_out_with_earlier_data():
    earlier = arms(["B", "old"], [5, 1], [10, 1]).batch
    labels = ["A", "B", "A", "", "C", "A"]
    document = arms(
        labels, [1, 2, 3, 4, 5, 6], [10] * 6, rows_off=(5,), row_filter="k != 5", earlier=(earlier,)
    )
    means = {label: each.posterior.mean for label, each in mapgui.solve(document).groups.items()}
    assert means == pytest.approx({"B": 7.5 / 21, "old": 1.5 / 2, "A": 4.5 / 21})


def test_numeric_labels_are_in_order():
    assert list(mapgui.solve(arms([10, 2, 0.5], [1, 2, 3], [5, 5, 5])).groups) == ["0.5", "2", "10"]


def test_a_change_of_one_prior_solves_one_group():
    first = mapgui.solve(ARMS)
    second = mapgui.solve(ARMS.but(group_priors={"B": (beta(2, 2),)}), reusing=first)
    same = [second.groups[label].solution is first.groups[label].solution for label in "ABC"]
    assert same == [True, False, True]
    assert second.groups["B"].document.data is first.groups["B"].document.data


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        (arms(["A", "B", "A", "B"], [1, 2, 3, 11], [10] * 4), "row 4"),
        (arms(np.arange(51.0), [1] * 51, [2] * 51), "at most 50 groups; column 'arm' has 51"),
        (ARMS.but(group_priors={"b": (beta(1, 1),)}), "The group 'b' is not known"),
        (ARMS.but(earlier=(ARMS.batch,), likelihood=ARMS.likelihood.but(group=None)), "need a group column"),
    ],
)
def test_refusals(document, reason):
    with pytest.raises(mapgui.ModelError, match=reason):
        mapgui.solve(document)


def test_a_group_without_a_posterior_spoils_only_the_comparison():
    narrow = {"B": (Component("point", {"at": 0}),)}
    report = mapgui.solve(ARMS.but(group_priors=narrow)).to_dict()
    assert report["problem"] == report["groups"]["B"]["problem"] == "impossible-data"
    assert report["groups"]["A"]["probability_highest"] is None
    assert report["groups"]["A"]["unknowns"]["p"]["mean"] == pytest.approx(80.5 / 1501)


@pytest.mark.parametrize(("first", "second"), [(0.5, 0.5), (0.05, 0.2), (3, 1e6)])
def test_poles_and_spikes(first, second):
    found = rank([belief("beta", alpha=alpha, beta=1) for alpha in (first, second)])
    assert found.highest == pytest.approx(np.array([first, second]) / (first + second), abs=1e-9)
    top = (first + second) / (first + second + 1)
    assert found.shortfall == pytest.approx([top - each / (each + 1) for each in (first, second)], abs=1e-9)


def test_heavy_tails():
    shapes = 1.2, 1.5
    found = rank([belief("pareto", shape=shape, minimum=1) for shape in shapes])
    least = sum(shapes) / (sum(shapes) - 1)
    assert found.shortfall == pytest.approx([3 - least, 6 - least], rel=1e-7)
    wild = rank([belief("half_cauchy", scale=1), belief("half_normal", scale=1)])
    assert np.isinf(wild.shortfall).tolist() == [False, True]


def test_one_tail_far_heavier_than_the_other():
    quantity = mapgui.solve(case("one-censored")).quantity
    assert np.diff(rank([quantity.posterior, quantity.prior]).shortfall) == pytest.approx(79.5 - 50, abs=1e-6)


def test_a_ratio_whose_denominator_has_both_signs():
    contrast = Contrast(belief("normal", mean=-2, sd=1e-6), belief("normal", mean=1, sd=1), is_ratio=True)
    expected = stats.norm.cdf(1, 1) - stats.norm.cdf(0, 1), 1 - stats.norm.cdf(0, 1) + stats.norm.cdf(-2, 1)
    assert contrast.cdf(np.array([-2.0, 1])) == pytest.approx(expected, abs=1e-8)


def test_ties_between_point_masses_are_shared():
    spiked = belief("uniform", Component("point", {"at": 0.5}), low=0, high=1)
    found = rank([spiked, spiked, belief("point", at=0.5)])
    sure = 1 / 16 + 2 * (1 / 8) / 2 + (1 / 4) / 3
    assert found.highest == pytest.approx([(1 - sure) / 2, (1 - sure) / 2, sure], abs=1e-9)


def test_whole_numbers():
    chances = 0.3, 0.5, 0.55
    found = rank([belief("binomial", kind="integer", n=4, p=p) for p in chances])
    values = np.array(list(itertools.product(range(5), repeat=3)))
    weights, top = stats.binom.pmf(values, 4, chances).prod(axis=1), values.max(axis=1, keepdims=True)
    assert found.highest == pytest.approx(
        weights @ ((values == top) / (values == top).sum(axis=1, keepdims=True))
    )
    assert found.shortfall == pytest.approx(weights @ (top - values))


def test_two_unknowns_compare_the_first():
    document = case("two-normal")
    (name, column), *_ = document.data.columns.items()
    table = Table({name: np.append(column, column), "side": ["left"] * len(column) + ["right"] * len(column)})
    report = mapgui.solve(
        document.but(data=table, likelihood=document.likelihood.but(group="side"))
    ).to_dict()
    assert report["groups"]["left"]["probability_highest"] == pytest.approx(0.5)
    assert "joint" in report["groups"]["right"]


@pytest.mark.parametrize(
    ("first", "second", "is_ratio", "reference"),
    [
        (
            belief("normal", mean=1, sd=3),
            belief("normal", mean=0, sd=0.01),
            False,
            stats.norm(1, math.hypot(3, 0.01)),
        ),
        (
            belief("normal", mean=1, sd=0.01),
            belief("normal", mean=0, sd=3),
            False,
            stats.norm(1, math.hypot(3, 0.01)),
        ),
        (belief("exponential", rate=1), belief("exponential", rate=1), False, stats.laplace()),
        (
            belief("gamma", shape=5.4, rate=2),
            belief("gamma", shape=0.5, rate=2),
            True,
            stats.betaprime(5.4, 0.5),
        ),
        (belief("gamma", shape=2, rate=1), belief("gamma", shape=900, rate=1), True, stats.betaprime(2, 900)),
        (belief("normal", mean=0, sd=1), belief("normal", mean=0, sd=1), True, stats.cauchy()),
        (
            belief("poisson", kind="integer", rate=4),
            belief("poisson", kind="integer", rate=2),
            False,
            stats.skellam(4, 2),
        ),
    ],
)
def test_differences_and_ratios(first, second, is_ratio, reference):
    contrast = Contrast(first, second, is_ratio)
    assert contrast.summary(0.95)[:3:2] == pytest.approx(reference.interval(0.95), rel=1e-7)
    if not contrast.exact:
        x, y = contrast.trace(reference.interval(0.8))
        assert integrate.trapezoid(y, x) == pytest.approx(np.ptp(reference.cdf(x)), abs=0.01)


@pytest.mark.parametrize(("shape", "draft", "within"), [(0.1, False, 1e-6), (0.5, True, 1e-2)])
def test_a_ratio_beside_singular_ends(shape, draft, within):
    first, second = (belief("gamma", shape=shape, rate=rate) for rate in (1, 10))
    expected = stats.betaprime(shape, shape, scale=10).interval(0.95)
    found = Contrast(first, second, is_ratio=True, draft=draft).summary(0.95)[:3:2]
    assert found == pytest.approx(expected, rel=within, abs=0)


@pytest.mark.parametrize("shapes", [(0.01, 0.01), (0.01, 0.03), (0.001, 0.004, 0.3)])
def test_mass_closer_to_an_end_than_floats_can_tell(shapes):
    shares = np.array(shapes) / sum(shapes)
    at_zero = rank([belief("beta", alpha=shape, beta=1) for shape in shapes])
    at_one = rank([belief("beta", alpha=1, beta=shape) for shape in shapes[:2]])
    assert at_zero.highest == pytest.approx(shares, abs=1e-8)
    assert at_one.highest == pytest.approx(shares[1::-1] / shares[:2].sum(), abs=1e-8)
    assert at_zero.caution == at_one.caution == ""


def test_a_point_mass_beats_all_that_is_pressed_against_it():
    spiked = belief("beta", Component("point", {"at": 1}), alpha=1, beta=0.01)
    found = rank([spiked, belief("beta", alpha=1, beta=0.03)])
    assert found.highest == pytest.approx([7 / 8, 1 / 8], abs=1e-8)


@pytest.mark.parametrize("level", [0.2, 0.5, 0.95])
def test_a_difference_smaller_than_floats_can_tell(level):
    def beyond(value, near, far):
        """P(U - V > value), where U and V are powers of uniform numbers."""
        value = mpmath.mpf(value)
        cuts = sorted({0, value**far / 2, value**far, min(1.1 * value**far, 1), (1 - value) ** far})
        return mpmath.quad(lambda u: max(1 - (u ** (1 / far) + value) ** near, 0), cuts)

    low, _, high, error = Contrast(*(belief("beta", alpha=1, beta=b) for b in (0.01, 0.012))).summary(level)
    tails = [float(beyond(-low, 0.01, 0.012)), float(beyond(high, 0.012, 0.01))]
    assert tails == pytest.approx([(1 - level) / 2] * 2, abs=1e-6)
    assert error < 1e-5


def test_a_difference_that_is_out_of_reach_says_so():
    pair = belief("beta", alpha=0.01, beta=0.02), belief("beta", alpha=0.03, beta=0.01)
    assert "could not be found" in contrast_texts(Contrast(*pair).summary(0.5), "Difference", 0.5)[2]


@pytest.mark.parametrize("shapes", [(0.5, 0.5), (0.1, 0.1), (0.1, 3.1)])
def test_a_draft_ratio_of_singular_betas(shapes):
    pair = belief("beta", alpha=0.2, beta=0.2), belief("beta", alpha=shapes[0], beta=shapes[1])
    draft, final = (Contrast(*pair, True, draft).summary(0.95)[:3] for draft in (True, False))
    assert draft == pytest.approx(final, rel=0.01, abs=0)


@pytest.mark.parametrize("scales", [(1, 1), (1e-6, 1e3), (1e3, 1e-6)])
def test_a_difference_of_heavy_tails(scales):
    pair = [
        belief("cauchy", location=place, scale=scale) for place, scale in zip((3, 1), scales, strict=True)
    ]
    expected = stats.cauchy(2, sum(scales))
    assert Contrast(*pair).summary(0.999)[:3] == pytest.approx(expected.ppf([0.0005, 0.5, 0.9995]), rel=1e-6)
    assert rank(pair).highest[1] == pytest.approx(expected.cdf(0), abs=1e-9)


def test_a_difference_with_point_masses():
    first = belief("normal", Component("point", {"at": 0.3}), mean=0, sd=1)
    second = belief("normal", Component("point", {"at": 0.1}), mean=1, sd=2)
    parts = stats.norm(-1, 5**0.5), stats.norm(-0.1, 1), stats.norm(-0.7, 2)
    for pair, sign in (((first, second), 1), ((second, first), -1)):
        found = sign * np.array(Contrast(*pair).summary(0.4)[:3:2])[::sign]
        assert sum(part.cdf(found[0]) for part in parts) / 4 == pytest.approx(0.3, abs=1e-8)
        assert found[1] == pytest.approx(0.2)


def test_a_difference_of_too_many_whole_numbers_to_pair():
    pair = [belief("poisson", kind="integer", rate=rate) for rate in (90_000, 50_000)]
    contrast = Contrast(*pair)
    assert not contrast.exact
    assert contrast.summary(0.95)[:3] == tuple(stats.skellam(90_000, 50_000).ppf([0.025, 0.5, 0.975]))


def test_even_a_faint_tail_without_a_mean_makes_a_shortfall_infinite():
    faint = belief("normal", Component("half_cauchy", {"scale": 1}, 1e-13), mean=0, sd=1)
    assert np.isinf(rank([faint, belief("normal", mean=9, sd=1)]).shortfall).tolist() == [False, True]


def test_a_heavy_tail_on_one_side_only():
    lopsided = belief("normal", Component("half_cauchy", {"scale": 1}), mean=0, sd=1)
    assert np.isinf(rank([lopsided, belief("cauchy", location=0, scale=1)]).shortfall).all()
    assert np.isinf(rank([lopsided, belief("point", at=3)]).shortfall).tolist() == [False, True]


def test_shortfalls_in_odds():
    odds = (Derived("odds", "p / (1 - p)"),)
    found = mapgui.solve(arms(["A", "B"], [0, 3], [5, 9], derived=odds)).ranking("odds")
    first, second = stats.betaprime(0.5, 5.5), stats.betaprime(3.5, 6.5)
    expected = integrate.quad(lambda x: second.cdf(x) * first.sf(x), 0, np.inf)[0]
    assert found.shortfall == pytest.approx([expected + second.mean() - first.mean(), expected], abs=1e-7)
    endless = arms(["A", "B"], [5, 9], [5, 9], derived=odds).with_unknown(0, prior=(beta(0.01, 0.01),))
    assert np.isinf(mapgui.solve(endless).ranking("odds").shortfall).all()
