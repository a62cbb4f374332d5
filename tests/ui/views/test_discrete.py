import numpy as np
import pytest
from driving import case, drag, layout_faults, settle, show
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from mapgui import solve
from mapgui.model.document import Component, Derived, Hypothesis, Likelihood
from mapgui.model.table import Table
from mapgui.ui import edits
from mapgui.ui.plot.marks import Bars, Line, Marker, Points


def marks(plot, kind):
    return [mark for mark in plot.picture.marks if isinstance(mark, kind)]


def heights(plot, role):
    return np.concatenate([mark.y for mark in marks(plot, Bars) if mark.colour == role])


def rows(view):
    return [[cell.text for cell in row] for row in view.sheet.rows]


def serial_numbers(upper, seen):
    return case("listed-serial-numbers").with_unknown(0, upper=upper).but(data=Table({"x": seen}))


def test_each_hypothesis_has_three_bars(window):
    view = show(window, "listed-three-coins")
    assert heights(view.plot, "prior") == pytest.approx([0.4, 0.4, 0.2])
    assert heights(view.plot, "likelihood") == pytest.approx([0.25, 0.3, 0.45])
    assert heights(view.plot, "posterior") == pytest.approx(np.array([20, 24, 18]) / 62)
    assert [(each.name, each.value, round(each.x)) for each in marks(view.plot, Marker)][:2] == [
        ("MAP", "B", 1),
        ("ML", "C", 2),
    ]
    assert not layout_faults(view)


def test_tags_have_no_mean_or_median(window):
    assert [each.name for each in marks(show(window, "listed-screening").plot, Marker)] == ["MAP", "ML"]


def test_dragging_a_prior_bar_changes_the_map_in_one_undo_step(window):
    document = case("listed-three-coins")
    document = document.with_unknown(0, hypotheses=document.unknowns[0].hypotheses[::-1])
    view = show(window, document)
    handle = view.plot.picture.handles[2]
    drag(view.plot, (handle.x, handle.y), (handle.x, 0.3), (handle.x, 0.5))
    settle(window)
    assert heights(view.plot, "prior") == pytest.approx([0.25, 0.25, 0.5], abs=0.003)
    assert marks(view.plot, Marker)[0].value == "C"
    window.page.controller.undo_stack.undo()
    assert window.page.controller.document.unknowns == document.unknowns


@pytest.mark.parametrize("mean", ["p", "p == 0"])
def test_the_prior_of_many_hypotheses_follows_the_hand(window, mean):
    listed = tuple(Hypothesis(f"H{index}", 1, 79 - index) for index in range(80))
    document = case("listed-three-coins").but(likelihood=Likelihood("normal", "x", {"mean": mean, "sd": 99}))
    view = show(window, document.with_unknown(0, hypotheses=listed))
    handle = view.plot.picture.handles[2]
    drag(view.plot, (handle.x, handle.y), (handle.x, 0.015))
    settle(window)
    prior = next(each for each in marks(view.plot, Line) if each.colour == "prior")
    assert (prior.x[prior.y.argmax()], prior.y.max()) == pytest.approx((handle.x, 0.015), rel=0.02)


def test_a_million_values_are_exact_again_on_release(window):
    view = show(window, serial_numbers(10**6, [400_000]))
    handle, controller = view.plot.picture.handles[5], window.page.controller
    drag(view.plot, (handle.x, handle.y), (handle.x, 1e-6))
    settle(window)
    exact = solve(controller.document).posterior
    assert (controller.report.posterior.mean, controller.report.posterior.median) == (
        exact.mean,
        exact.median,
    )


@pytest.mark.parametrize("upper", [12, 5000])
def test_an_integer_prior_follows_the_hand(window, upper):
    view = show(window, serial_numbers(upper, [upper // 3]).with_unknown(0, prior=(Component("flat"),)))
    handle = view.plot.picture.handles[4]
    drag(view.plot, (handle.x, handle.y), (handle.x, 2 / upper))
    settle(window)
    prior = window.page.controller.report.quantity.prior
    assert prior.maximum.value == round(handle.x)
    assert prior.atoms.probability.max() == pytest.approx(2 / upper, rel=0.03)


def test_a_million_values_are_an_outline_until_zoomed_into_bars(window):
    view = show(window, serial_numbers(10**6, [400_000]))
    posterior = window.page.controller.report.posterior.atoms.probability
    outline = next(each for each in marks(view.plot, Line) if each.colour == "posterior")
    assert (len(outline.x) < 600, outline.y.max()) == (True, posterior.max())
    view.plot.zoom_to((399_994.5, 400_005.5))
    assert heights(view.plot, "posterior")[1:-1] == pytest.approx(posterior[399_994:400_005])
    assert not layout_faults(view)


def test_a_derived_quantity_has_bars_too(window):
    document = case("listed-three-coins").but(derived=(Derived("odds", "p / (1 - p)"),))
    view = show(window, document.but(view=document.view.but(quantity="odds")))
    assert heights(view.plot, "posterior") == pytest.approx(np.array([20, 24, 18]) / 62)
    assert not view.plot.picture.handles


def test_pinned_bars_stay_as_crosses(window):
    view = show(window, "listed-three-coins")
    edits.pin(window)
    settle(window)
    pinned = next(each for each in marks(view.plot, Points) if each.colour == "prior")
    assert (pinned.x.round().tolist(), pinned.y.tolist()) == ([0, 1, 2], [0.4, 0.4, 0.2])


def test_the_bayes_table(window):
    view = show(window, "listed-three-coins", "table")
    assert rows(view)[2:] == [
        ["B", "0.4000", "0.6000", "0.2400", "0.3871", "MAP"],
        ["C", "0.2000", "0.9000", "0.1800", "0.2903", "ML"],
        ["Sum", "1", "", "P(data) = 0.62", "1", ""],
    ]
    assert not layout_faults(view)


def test_the_table_writes_out_likelihoods_below_the_smallest_float(window):
    mantissa, power = rows(show(window, "listed-underflow", "table"))[-1][3].split()[-1].split("e")
    assert np.log(float(mantissa)) + int(power) * np.log(10) == pytest.approx(-2716.8075146, abs=1e-3)


def test_a_million_rows_open_at_the_map_and_scroll_to_the_end(window):
    view = show(window, serial_numbers(10**6, [400_000]), "table")
    assert [row[0] for row in rows(view) if "MAP" in row[-1]] == ["400000"]
    QTest.keyClick(view.scroll_bar, Qt.Key.Key_End)
    assert [row[0] for row in rows(view)[-2:]] == ["1000000", "Sum of all"]
    assert not layout_faults(view)


def test_the_table_of_impossible_data_says_why_there_is_no_posterior(window):
    view = show(window, serial_numbers(5, [9]), "table")
    assert rows(view)[-1][3] == "P(data) = 0"
    assert "cannot happen" in view.sentence.text
