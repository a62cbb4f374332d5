import math

import numpy as np
import pytest
from driving import case
from scipy import special, stats

import mapgui
from mapgui.compute.questions.components import explanation, rivals
from mapgui.model.document import Component, Document, Likelihood, Unknown
from mapgui.model.table import Table

POSTERIOR, PRIOR = stats.beta(12, 8), stats.beta(5, 5)
STANDARD = (Component("normal", {"mean": 0, "sd": 1}),)
LINE = Document(
    format=1,
    unknowns=(Unknown("x", prior=STANDARD),),
    likelihood=Likelihood("normal", "y", {"mean": "x", "sd": 1}),
)
PAIR = LINE.but(
    unknowns=(Unknown("a", prior=STANDARD), Unknown("b", prior=STANDARD)),
    likelihood=Likelihood("normal", "y", {"mean": "a + b", "sd": 1}),
)


def ask(document, text):
    document = case(document) if isinstance(document, str) else document
    return mapgui.solve(document.but(questions=(text,))).answers[0]


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("p > 0.5", [(0.5, 1)]),
        ("0.2 < p <= 0.4", [(0.2, 0.4)]),
        ("not abs(p - 0.5) < 0.1", [(0, 0.4), (0.6, 1)]),
        ("p / (1 - p) > 3 or p < 0.1", [(0, 0.1), (0.75, 1)]),
        ("(p - 0.61)^2 < 1e-14", [(0.61 - 1e-7, 0.61 + 1e-7)]),
        ("1 / (p - 0.5) > 10", [(0.5, 0.6)]),
        ("p > 0.5 and log(p - 0.5) < log(0.25)", [(0.5, 0.75)]),
        ("sin(4 * pi * p) > 0", [(0, 0.25), (0.5, 0.75)]),
    ],
)
def test_conditions_of_one_unknown(text, spans):
    found = ask("one-urn-informed", text).to_dict()
    before, after = (np.diff(each.cdf(spans)).sum() for each in (PRIOR, POSTERIOR))
    assert (found["prior_probability"], found["probability"]) == pytest.approx((before, after), rel=1e-8)
    assert found["bayes_factor"] == pytest.approx(after / (1 - after) * (1 - before) / before, rel=1e-7)


@pytest.mark.parametrize("edge", [5, 9, 30, 300])
def test_far_tails_keep_their_digits(edge):
    assert ask(LINE, f"x > {edge}").posterior.log_true == pytest.approx(stats.norm.logsf(edge), abs=1e-8)
    assert ask(LINE, f"x > -{edge}").posterior.log_false == pytest.approx(stats.norm.logsf(edge), abs=1e-8)


@pytest.mark.parametrize("sd", [1e-70, 1e70])
def test_thresholds_of_extreme_size(sd):
    document = LINE.with_unknown(0, prior=(Component("normal", {"mean": 0, "sd": sd}),))
    assert ask(document, f"x > {sd}").posterior.probability == pytest.approx(stats.norm.sf(1))


WIDE = LINE.with_unknown(0, prior=(Component("normal", {"mean": 0, "sd": 100}),))
HEAVY = LINE.with_unknown(0, prior=(Component("cauchy", {"location": 0, "scale": 100}),))
COUNTS = LINE.with_unknown(0, kind="integer", lower=0, prior=(Component("geometric", {"p": 0.01}),))


@pytest.mark.parametrize("document", [WIDE, HEAVY, COUNTS])
@pytest.mark.parametrize(
    "text",
    [
        "0 < logistic(x) < 1",
        "exp(-1000 * x^2) > 0",
        "0 < exp(x) < inf",
        "1 - exp(-x) < 1",
        "1 - 0.5^x < 1",
        "-1 < tanh(x) < 1",
        "normal_cdf(x) != 1",
        "exp(x) / (1 + exp(x)) < 1",
        "atan(exp(x)) < pi / 2",
        "log(1 + exp(x)) > x",
        "logistic(x) > 1 - exp(-x)",
    ],
)
def test_what_always_holds_though_floats_saturate(document, text):
    assert ask(document, text).posterior.probability == 1


@pytest.mark.parametrize(
    "text",
    [
        "logit(logistic(x)) > 50",
        "log(1 - logistic(x)) < -50",
        "tanh(x) > tanh(50)",
        "exp(20 * x) > exp(1000)",
    ],
)
def test_an_edge_where_floats_have_saturated(text):
    assert ask(WIDE, text).posterior.probability == pytest.approx(stats.norm.sf(0.5), rel=1e-9)


@pytest.mark.parametrize("text", ["2^x == 2^40", "x^2 + 1e9 == 1000001600", "x / 100 + 1e6 == 1000000.4"])
def test_whole_numbers_still_tie(text):
    assert ask(COUNTS, text).posterior.probability == pytest.approx(stats.geom.pmf(40, 0.01))


def test_what_is_too_close_to_call_is_refused():
    with pytest.raises(mapgui.ModelError, match="too close to call"):
        ask(WIDE, "exp(exp(10 * x)) > exp(exp(10 * x) / 2)").to_dict()


def test_edges_within_a_narrow_second_peak():
    document = LINE.with_unknown(0, prior=(*STANDARD, Component("normal", {"mean": 1000, "sd": 0.01})))
    found = ask(document, "(x - 1000) * (x - 1000.01) * (x - 1000.02) > 0").posterior.probability
    assert found == pytest.approx((stats.norm.cdf(1) - 0.5 + stats.norm.sf(2)) / 2)


def test_tails_against_an_end():
    assert ask("one-urn-informed", "p < 1e-20").posterior.log_true == pytest.approx(POSTERIOR.logcdf(1e-20))
    assert ask("one-urn-informed", "p > 0.999").posterior.log_true == pytest.approx(POSTERIOR.logsf(0.999))


def test_a_point_mass_tests_a_sharp_hypothesis():
    answer = ask("one-spike-and-slab", "p == 0.5")
    factor = 0.5**20 * special.beta(10, 10) / special.beta(15, 25)
    assert answer.to_dict()["bayes_factor"] == pytest.approx(factor)
    assert answer.sentence.startswith("The data are 2.57 times as likely if this is false")
    at_least, above = (
        ask("one-spike-and-slab", f"p {sign} 0.5").posterior.probability for sign in (">=", ">")
    )
    assert at_least - above == pytest.approx(factor / (1 + factor))


def test_a_density_gives_a_single_value_nothing():
    answer = ask("one-urn-informed", "p == 0.5")
    assert (answer.posterior.probability, answer.log_bayes_factor) == (0, None)
    assert "point mass" in answer.sentence


def test_an_improper_prior_gives_no_bayes_factor():
    flat = LINE.with_unknown(0, prior=(Component("flat"),)).but(data=Table({"y": [1.0]}))
    found = ask(flat, "x > 0").to_dict()
    assert found["probability"] == pytest.approx(stats.norm.cdf(1))
    assert (found["prior_probability"], found["bayes_factor"]) == (None, None)


def test_whole_numbers():
    counts = LINE.with_unknown(0, kind="integer", lower=0, prior=(Component("poisson", {"rate": 3}),))
    assert ask(counts, "x >= 2 and x != 4").posterior.probability == pytest.approx(
        stats.poisson.sf(1, 3) - stats.poisson.pmf(4, 3)
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a > b + 1", stats.norm.sf(1 / math.sqrt(2))),
        ("a^2 + b^2 < 1", stats.chi2.cdf(1, 2)),
        ("a > 0.3 and b < 1", stats.norm.sf(0.3) * stats.norm.cdf(1)),
        ("-a / b > 1", 0.25),
        ("a > b / 1000 + 1", stats.norm.sf(1 / math.hypot(1, 0.001))),
    ],
)
def test_conditions_of_both_unknowns(text, expected):
    assert ask(PAIR, text).posterior.probability == pytest.approx(expected, abs=5e-5)


def test_both_unknowns_before_and_after_data():
    found = ask(PAIR.but(data=Table({"y": [3.0]})), "a + b > 1").to_dict()
    expected = stats.norm.sf(1, 0, math.sqrt(2)), stats.norm.sf(1, 2, math.sqrt(2 / 3))
    assert (found["prior_probability"], found["probability"]) == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize(
    ("text", "reason"),
    [("x + 1", "must be a condition"), ("log(x) < 0", "too close to call, with posterior probability 0.5")],
)
def test_refusals(text, reason):
    with pytest.raises(mapgui.ModelError, match=reason):
        mapgui.solve(LINE.but(questions=(text,))).to_dict()


def test_components_are_weighed_by_their_evidence():
    document = case("one-spike-and-slab")
    evidence = np.array([stats.binom.pmf(5, 20, 0.5), stats.betabinom.pmf(5, 20, 10, 10)])
    found = rivals(mapgui.solve(document))
    assert np.exp([each.log_evidence for each in found]) == pytest.approx(evidence)
    assert np.exp([each.log_posterior for each in found]) == pytest.approx(evidence / evidence.sum())
    assert "2.57 times as likely under “Beta(10, 10)”" in explanation(found)
    again = rivals(mapgui.solve(document.but(earlier=(document.batch,))))
    assert [each.log_prior for each in again] == pytest.approx([each.log_posterior for each in found])
