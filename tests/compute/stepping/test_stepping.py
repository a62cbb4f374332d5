"""Stepping through data, and posteriors as priors."""

from collections import deque

import numpy as np
import pytest
from driving import case
from scipy import stats

from mapgui import solve
from mapgui.compute.drawing import draw_more
from mapgui.compute.solution import DoesNotApplyError
from mapgui.compute.stepping import posterior_as_prior, steps_of
from mapgui.compute.stepping.trace import MOST_STEPS, trace
from mapgui.model.document import Component, Document, Likelihood, Summary, Unknown
from mapgui.model.knobs import add_draw
from mapgui.model.table import Table

MEASURED = Document(
    format=1,
    unknowns=(Unknown("mu", prior=(Component("normal", {"mean": 0, "sd": 1}),)),),
    likelihood=Likelihood("normal", "x", {"mean": "mu", "sd": 1}),
    data=Table({"x": [4, None, 100, 2, 6]}),
    rows_off=(2,),
)


def successes(steps, counts):
    return [steps.first(count).data.columns["k"][0] for count in counts]


def quartiles(document):
    return np.ravel(
        [each.posterior.quantile(np.array([0.25, 0.5, 0.75])) for each in solve(document).quantities.values()]
    )


def whole_trace(document):
    return deque(trace(steps_of(document)), maxlen=1)[0]


def test_counts_step_in_the_order_entered():
    steps = steps_of(case("one-urn-flat").but(draws="0011101111"))
    assert successes(steps, range(11)) == [0, 0, 0, 1, 2, 3, 3, 4, 5, 6, 7]
    assert (
        steps.story(4, steps.first(4))
        == "After 4 of 10 observations, in the order entered: 2 × success, 2 × failure"
    )


def test_counts_without_an_order_step_in_one_shuffled_order():
    steps = steps_of(case("one-urn-flat").but(draws="11"))
    assert sorted(np.diff(successes(steps, range(11)))) == [0] * 3 + [1] * 7
    assert "shuffled" in steps.order


def test_a_billion_draws_step_like_a_random_order():
    steps = steps_of(case("one-billion"))
    (k,), n = successes(steps, [steps.total]), steps.total
    for count in (1000, 10**6, n // 2):
        before, after = successes(steps, [count, count + 1])
        assert after - before in (0, 1)
        assert abs(before - count * k / n) < 4 * stats.binom.std(count, k / n)


def test_the_trace_is_the_conjugate_one_and_skips_rows_left_out():
    stops = whole_trace(MEASURED)
    assert [stop.values[0] for stop in stops] == pytest.approx([0, 2, 2, 3], abs=1e-7)
    assert [stop.values[1] for stop in stops[1:]] == pytest.approx([4, 3, 4])
    assert stops[-1].interval == pytest.approx(stats.norm.interval(0.95, 3, 0.5))


def test_a_step_made_the_prior_keeps_the_rows_that_are_not_in_use():
    moved = steps_of(MEASURED).as_prior(2)
    assert (moved.data, moved.rows_off) == (Table({"x": [None, 100, 6]}), (1,))
    assert solve(moved).posterior.mean == pytest.approx(3)


def test_a_table_of_frequencies_steps_by_single_observations():
    table = MEASURED.but(
        likelihood=MEASURED.likelihood.but(weight="f"), data=Table({"x": [1, 5], "f": [30, 10]}), rows_off=()
    )
    steps = steps_of(table)
    assert steps.total == 40
    assert solve(steps.first(20)).posterior.sd == pytest.approx(21**-0.5)
    assert quartiles(steps.as_prior(13)) == pytest.approx(quartiles(table))


def test_a_summary_steps_by_its_size():
    steps = steps_of(MEASURED.without_data().but(summary=Summary(9, 2.0, 1.5)))
    assert solve(steps.first(3)).posterior.mean == pytest.approx(1.5)


def test_a_long_trace_has_a_bounded_number_of_stops():
    counts = [stop.count for stop in whole_trace(case("one-billion"))]
    assert len(counts) <= MOST_STEPS
    assert counts[:2] == [1, 2] and counts[-1] == 10**9


def test_without_data_there_is_nothing_to_do():
    empty = MEASURED.without_data()
    assert posterior_as_prior(empty) is empty
    with pytest.raises(DoesNotApplyError, match="no data"):
        steps_of(empty)


@pytest.mark.parametrize(
    "name",
    [
        "one-urn-normal-prior", "one-two-modes", "one-spike-and-slab", "one-censored", "one-exposure",
        "listed-three-coins", "listed-screening", "listed-serial-numbers", "listed-recapture", "two-normal",
    ],
)  # fmt: skip
def test_a_posterior_becomes_the_prior_and_nothing_counts_twice(name):
    document = case(name)
    steps, moved = steps_of(document), posterior_as_prior(document)
    assert posterior_as_prior(moved) is moved
    for same in (moved, moved.without_data(), steps.as_prior(max(steps.total // 2, 1))):
        assert quartiles(same) == pytest.approx(quartiles(document), rel=1e-6, abs=1e-9)


def test_draws_go_on_after_the_posterior_has_become_the_prior():
    document = add_draw(posterior_as_prior(case("one-urn-informed")), success=True)
    report = solve(document)
    assert report.posterior.mean == pytest.approx(13 / 21)
    assert report.quantity.ml.value == 1


def test_a_simulation_does_not_draw_the_data_in_the_prior_again():
    first = draw_more(MEASURED.without_data(), 3)
    assert draw_more(posterior_as_prior(first), 3).data != first.data
