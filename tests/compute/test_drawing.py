import numpy as np
import pytest
from driving import case
from scipy import stats

from mapgui import ModelError
from mapgui.compute.drawing import draw_more, drawn_so_far, without_draws
from mapgui.compute.solution import DoesNotApplyError
from mapgui.model.document import Labels, Likelihood, Simulation, Summary
from mapgui.model.presets import PRESETS, starting_document, with_data
from mapgui.model.table import Table


def example(key, seed=1, **truth):
    return PRESETS[key].example.but(simulation=Simulation(truth, seed))


@pytest.mark.parametrize("key", PRESETS)
def test_single_draws_add_up_to_a_draw_of_several(key):
    start = draw_more(PRESETS[key].example, 0)
    one_by_one = start
    for _ in range(7):
        one_by_one = draw_more(one_by_one, 1)
    assert one_by_one == draw_more(start, 7)
    assert drawn_so_far(one_by_one) == drawn_so_far(start) + 7


def test_a_count_grows_in_place_and_keeps_the_order():
    more = draw_more(without_draws(example("proportion", p=0.2)), 400)
    (k,), (n,) = more.data.columns.values()
    assert (n, len(more.draws), more.draws.count("1")) == (400, 400, k)
    assert stats.binomtest(int(k), 400, 0.2).pvalue > 0.001
    assert draw_more(without_draws(example("proportion", seed=2, p=0.2)), 400).draws != more.draws


def test_the_default_truth_is_a_round_number_near_the_estimate():
    assert draw_more(starting_document(), 1).simulation.truth == {"p": 0.7}


def test_rows_follow_the_model_and_repeat_its_doses():
    more = draw_more(example("line", a=2, b=-3), 600)
    x, y = more.data.columns["x"][6:], more.data.columns["y"][6:]
    assert list(x[:8]) == [1, 2, 3, 4, 5, 6, 1, 2]
    assert stats.kstest(y - (2 - 3 * x), "norm").pvalue > 0.001


def test_a_summary_grows_as_its_rows_would():
    rows = example("mean_sd", mu=3, sigma=2)
    values = rows.data.columns["x"]
    summary = rows.without_data().but(summary=Summary(len(values), values.mean(), values.std(ddof=1)))
    values, grown = draw_more(rows, 20).data.columns["x"], draw_more(summary, 20).summary
    assert (grown.n, grown.mean, grown.sd) == pytest.approx((26, values.mean(), values.std(ddof=1)))


def test_imported_labels_and_censoring_flags_are_filled_in():
    tosses = with_data(example("proportion", p=0), Table({"side": ["H", "T"]}), {"value": 'side == "H"'})
    assert list(draw_more(tosses.but(labels=Labels("H", "T")), 2).data.columns["side"]) == list("HTTT")
    table = Table({"t": [9, 4], "seen": [0, 1], "name": ["a", "b"]})
    lives = with_data(example("lifetime", life=5), table, {"value": "t", "upper": "where(seen == 0, inf, t)"})
    columns = draw_more(lives, 3).data.columns
    assert (list(columns["seen"]), list(columns["name"])) == ([0, 1, 1, 1, 1], ["a", "b", "", "", ""])
    assert np.all(draw_more(without_draws(lives), 3).data.columns["t"] > 0)


def test_what_cannot_be_drawn_says_why():
    with pytest.raises(ModelError, match="true p must be at most 1"):
        draw_more(example("proportion", p=2), 1)
    with pytest.raises(DoesNotApplyError, match="at this truth"):
        draw_more(example("spread", sigma=0), 1)
    formula = Likelihood("formula", args={"log_density": "k * log(p)"})
    with pytest.raises(DoesNotApplyError, match="formula"):
        draw_more(case("one-urn-flat").but(likelihood=formula, simulation=Simulation({"p": 0.5})), 1)
    with pytest.raises(DoesNotApplyError, match="filter"):
        draw_more(example("lifetime", life=50).but(row_filter="t < 10"), 20)
