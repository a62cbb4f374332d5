import numpy as np
import pytest
from driving import case
from scipy import stats

import mapgui
from mapgui.compute.predictions.next_row import next_row
from mapgui.compute.predictions.predictive import outcome_predictions, predictions
from mapgui.compute.solution import DoesNotApplyError
from mapgui.model.document import Component, Likelihood
from mapgui.model.table import Table

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def predicted(document, **inputs):
    for name, value in inputs.items():
        document = document.with_setting(f"predictions.{name}", float(value))
    return predictions(mapgui.solve(document), next_row(document))


def assert_same(mixture, reference, tolerance=1e-7):
    low, high = reference.ppf([0.025, 0.975])
    if mixture.family.discrete:
        y = np.arange(low, high + 1)
        np.testing.assert_allclose(mixture.heights(y), reference.pmf(y), atol=tolerance)
        assert mixture.central(0.95) == (low, high)
    else:
        y = np.linspace(low, high, 161)
        np.testing.assert_allclose(mixture.heights(y), reference.pdf(y), atol=10 * tolerance / (high - low))
        assert mixture.central(0.95) == pytest.approx((low, high), abs=max(tolerance, 1e-5) * (high - low))


@pytest.mark.parametrize("trials", [1, 10, 300])
def test_beta_binomial(trials):
    found = predicted(case("one-urn-informed"), n=trials)
    assert_same(found.posterior, stats.betabinom(trials, 12, 8))
    assert_same(found.prior, stats.betabinom(trials, 5, 5))
    assert_same(found.plug_in, stats.binom(trials, 11 / 18))


def test_single_trials_are_predicted_ten_at_a_time():
    single = case("one-urn-flat").but(
        likelihood=Likelihood("bernoulli", "x", {"p": "p"}), data=Table({"x": [1, 1, 0]})
    )
    assert_same(predicted(single).posterior, stats.betabinom(10, 3, 2))


def test_negative_binomial():
    found = predicted(case("one-exposure"), t=4)
    assert_same(found.posterior, stats.nbinom(36, 27 / 31))
    assert_same(found.prior, stats.nbinom(3, 5 / 9))


@pytest.mark.parametrize(("sd", "tolerance"), [(0.5, 1e-7), (20, 1e-7), (1e4, 1e-3)])
def test_normal_even_under_a_vague_prior(sd, tolerance):
    found = predicted(case("one-lasso").with_unknown(0, prior=(Component("normal", {"mean": 0, "sd": sd}),)))
    shrink = sd**2 / (1 + sd**2)
    assert_same(found.posterior, stats.norm(1.2 * shrink, np.sqrt(1 + shrink)))
    assert_same(found.prior, stats.norm(0, np.hypot(1, sd)), tolerance)


def test_two_unknowns_give_students_t_and_an_improper_prior_gives_nothing():
    x = case("two-normal").data.columns["x"]
    found = predicted(case("two-normal"))
    assert_same(found.posterior, stats.t(3, x.mean(), x.std(ddof=1) * np.sqrt(1 + 1 / 4)), 1e-3)
    assert found.prior is None


def test_a_table_of_outcomes():
    found = outcome_predictions(mapgui.solve(case("listed-screening")))
    assert found.prior[1] == pytest.approx(0.99852 * 0.01 + 0.00148 * 0.93)
    assert found.plug_in.tolist() == [0.99, 0.01]


def test_a_formula_cannot_predict():
    with pytest.raises(DoesNotApplyError, match="formula"):
        next_row(case("one-lasso").but(likelihood=Likelihood("formula", args={"log_density": "-(x - mu)^2"})))


def normal(mean, sd):
    return Component("normal", {"mean": mean, "sd": sd})


@pytest.mark.parametrize("draft", [False, True])
@pytest.mark.parametrize(
    ("prior", "noise", "parts"),
    [
        (
            (Component("point", {"at": 0}), normal(0, 500)),
            {"family": "normal"},
            [stats.norm(), stats.norm(0, np.hypot(1, 500))],
        ),
        (
            (normal(-900, 0.1), normal(700, 0.2)),
            {"family": "normal"},
            [stats.norm(-900, np.hypot(1, 0.1)), stats.norm(700, np.hypot(1, 0.2))],
        ),
        *(
            (
                (Component("cauchy", {"location": 0, "scale": scale}),),
                {"family": "cauchy", "args": {"location": "mu", "scale": 1}},
                [stats.cauchy(0, 1 + scale)],
            )
            for scale in (0.05, 1, 30)
        ),
    ],
)
def test_a_wide_prior_with_narrow_parts(prior, noise, parts, draft):
    document = case("one-lasso").with_unknown(0, prior=prior)
    document = document.but(likelihood=document.likelihood.but(**noise))
    found = predictions(mapgui.solve(document), next_row(document), draft=draft).prior
    ends = np.array(found.central(0.8))
    assert np.mean([part.cdf(ends) for part in parts], axis=0) == pytest.approx([0.1, 0.9], abs=1e-3)
    y = np.linspace(*parts[0].interval(0.9), 161)
    expected = np.mean([part.pdf(y) for part in parts], axis=0)
    np.testing.assert_allclose(found.heights(y), expected, atol=0.02 * expected.max())


@pytest.mark.parametrize("trials", [10, 100, 1000, 10**6])
def test_a_draft_is_close(trials):
    document = case("one-urn-informed").with_setting("predictions.n", float(trials))
    found = predictions(mapgui.solve(document), next_row(document), draft=True).posterior
    below = stats.betabinom(trials, 12, 8).pmf(np.arange(trials + 1)).cumsum()
    assert found.central(0.95) == pytest.approx(below.searchsorted([0.025, 0.975]), rel=1e-3)


def test_a_censored_observation_keeps_its_plain_name():
    document = case("one-lasso").without_data()
    censored = document.but(likelihood=document.likelihood.but(observed="where(flag == 1, -inf, x)"))
    assert next_row(censored).title == "the next x"
