"""Repeated experiments, against risks that are known exactly."""

from collections import deque

import numpy as np
import pytest
from driving import case
from scipy import stats

from mapgui.compute.losses import urns as module
from mapgui.compute.losses.urns import PLACE, Average, Plan, many_urns
from mapgui.compute.solution import DoesNotApplyError
from mapgui.model.document import Loss
from mapgui.progress import Cancelled, Progress, watching

SQUARED = Loss("squared")


def run(document, name="p", count=2000, **plan):
    return deque(many_urns(document, Plan(name, count, **plan)), maxlen=1)[0]


def agrees(losses, exact):
    average = Average.of(losses)
    return abs(average.mean - exact) < 3.5 * average.standard_error < 0.4 * exact


def test_truth_from_the_prior_gives_the_bayes_risk():
    urns = run(case("one-urn-informed"))
    losses = urns.losses(SQUARED)
    # Under Beta(5, 5), E[p (1 - p)] is 25/110.
    assert agrees(losses["mean"], 25 / 110 / 20)
    assert agrees(losses["ml"], 25 / 110 / 10)
    assert not urns.verdict(SQUARED, list(losses)).count("ML has")


def test_ml_does_better_where_the_prior_is_wrong():
    urns = run(case("one-urn-informed"), truth={"p": 0.95})
    losses, k = urns.losses(SQUARED), np.arange(11)
    assert agrees(losses["ml"], 0.95 * 0.05 / 10)
    assert agrees(losses["map"], stats.binom.pmf(k, 10, 0.95) @ ((k + 4) / 18 - 0.95) ** 2)
    assert "ML has the least average loss; urn by urn, its lead is clear" in urns.verdict(
        SQUARED, list(losses)
    )


def test_a_seed_gives_the_same_urns_and_each_data_set_is_solved_once(monkeypatch):
    solved, solve = [], module.solve
    monkeypatch.setattr(module, "solve", lambda document: solved.append(document) or solve(document))
    first = run(case("one-urn-flat"), count=300)
    assert len(solved) == 1 + 11
    again, other = (run(case("one-urn-flat"), count=300, seed=seed) for seed in (1, 2))
    assert (first.estimates["map"] == again.estimates["map"]).all()
    assert (first.estimates["map"] != other.estimates["map"]).any()


def test_a_cost_table_scores_the_hypotheses_picked():
    document = case("listed-screening")
    losses = run(document, "state", truth={PLACE: 1}).losses(document.loss)
    assert (losses["map"] == 1000).all()
    assert agrees(losses["ml"], 0.07 * 1000)


def test_an_improper_prior_needs_a_fixed_truth():
    document = case("one-shifted-exponential")
    name = document.unknowns[0].name
    document = document.with_unknown(0, prior=(document.unknowns[0].prior[0].but(family="flat", args={}),))
    with pytest.raises(DoesNotApplyError, match="improper"):
        run(document, name)
    assert run(document, name, count=5, truth={name: 1.0}).count == 5


def test_it_can_be_cancelled():
    progress = Progress()
    with watching(progress), pytest.raises(Cancelled):
        for urns in many_urns(case("one-urn-flat"), Plan("p")):
            progress.cancelled = urns.count == 3


def test_an_average_is_honest():
    assert Average.of(np.array([1.0, np.nan, np.nan])).text == "none in 2"
    assert Average.of(np.array([1.0, 2.0, 3.0, 4.0])).text == "2.50 ± 0.65"
    assert Average.of(np.append(np.ones(200), 500)).unsteady
