import numpy as np
import pytest

from mapgui.compute.conjugate import Step, conjugate_update, prior_name
from mapgui.compute.simulate import observed_afresh
from mapgui.compute.solution import DoesNotApplyError
from mapgui.model.document import Component, Document, Likelihood, Unknown
from mapgui.model.table import Table

DATA = Table({"k": [3, 4], "n": [4, 6], "t": [1, 2], "hit": [1, 0]})
FLAT, BETA = Component("flat"), Component("beta", {"alpha": 5, "beta": 5})
GAMMA, INVERSE = (
    Component("gamma", {"shape": 2, "rate": 1}),
    Component("inverse_gamma", {"shape": 2, "scale": 1}),
)
NORMAL = Component("normal", {"mean": 0, "sd": 2})
URN = Likelihood("binomial", "k", {"n": "n", "p": "a"})
LIFE = Likelihood("exponential", "t", {"rate": "1 / a"}, "where(hit, t, inf)")


def model(prior, likelihood):
    return Document(format=1, unknowns=(Unknown("a", prior=(prior,)),), likelihood=likelihood, data=DATA)


@pytest.mark.parametrize(
    ("prior", "likelihood", "name"),
    [
        (BETA, URN, "Beta(12, 8)"),
        (FLAT, URN.but(weight=2), "Beta(15, 7)"),
        (Component("uniform", {"low": 0, "high": 1}), Likelihood("geometric", "k", {"p": "a"}), "Beta(3, 6)"),
        (GAMMA, Likelihood("poisson", "k", {"rate": "a * t"}), "Gamma(9, 4)"),
        (GAMMA, LIFE.but(args={"rate": "a"}), "Gamma(3, 4)"),
        (INVERSE, LIFE, "Inverse gamma(3, 4)"),
        (INVERSE, Likelihood("normal", "k", {"mean": 0, "sd": "sqrt(a)"}), "Inverse gamma(3, 13.5)"),
        (NORMAL, Likelihood("normal", "k", {"mean": "a", "sd": "t"}), "Normal(2.6667, 0.8165)"),
        (
            Component("pareto", {"shape": 1, "minimum": 2}),
            Likelihood("uniform", "k", {"low": 0, "high": "a"}),
            "Pareto(3, 4)",
        ),
        (BETA.but(upper=0.9), URN, None),
        (NORMAL, URN, None),
        (BETA, URN.but(args={"n": "n", "p": "a / 2"}), None),
        (BETA, URN.but(observed_upper="k + 1"), None),
        (FLAT, LIFE, None),
    ],
)
def test_the_posterior_is_named_only_where_the_name_is_true(prior, likelihood, name):
    update = conjugate_update(model(prior, likelihood))
    assert (update and update.posterior_name) == name


def test_earlier_data_join_the_prior():
    once = model(BETA, URN)
    update = conjugate_update(once.but(earlier=(once.batch,)))
    assert (update.prior_name, update.posterior_name) == ("Beta(12, 8)", "Beta(19, 11)")
    assert update.steps[0] == Step("alpha", 12, 7, 19)


def test_any_prior_has_a_name():
    assert prior_name(Unknown("a", prior=(NORMAL,), lower=0, upper=1)) == "Normal(0, 2), cut to [0, 1]"
    assert prior_name(Unknown("a", prior=(FLAT,), lower=0)) == "flat"
    assert prior_name(Unknown("a", prior=(BETA, BETA))) == "mixture of 2"


def test_fresh_data_keep_the_design_and_follow_the_truth():
    fresh = observed_afresh(model(FLAT, URN.but(weight=5000)), {"a": 0.2}, np.random.default_rng(1))
    successes, failures = conjugate_update(fresh).statistics.values()
    assert successes + failures == 50_000
    assert successes == pytest.approx(10_000, abs=300)


@pytest.mark.parametrize(("likelihood", "reason"), [(LIFE, "Censored"), (URN, "p must be between 0 and 1")])
def test_data_that_cannot_be_drawn_give_the_reason(likelihood, reason):
    with pytest.raises(DoesNotApplyError, match=reason):
        observed_afresh(model(FLAT, likelihood), {"a": 2.0}, np.random.default_rng(1))
