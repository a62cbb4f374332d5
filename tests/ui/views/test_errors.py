import math

import pytest
from driving import case, control, drag, layout_faults, settle, show, type_into
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit, QPushButton, QTableView
from scipy import stats

from mapgui.model.document import Hypothesis, Likelihood
from mapgui.ui.plot.marks import Bars, Line, Marker, Points
from mapgui.ui.style import Style
from mapgui.ui.views.errors.pages import PARTS

DETECTOR = case("listed-detector")
CAUCHY = DETECTOR.but(likelihood=Likelihood("cauchy", "x", {"location": "mu", "scale": 9}), sample_size=3)


def many(document, count):
    listed = tuple(Hypothesis(f"hypothesis {index}", 1, 5 * index) for index in range(count))
    return document.but(loss=None).with_unknown(0, hypotheses=listed)


def turn_to(window, title):
    view = window.page.stage.view
    QTest.mouseClick(control(view, QPushButton, title), Qt.MouseButton.LeftButton)
    settle(window)
    view.finish()


def cards(view):
    return {card.title: card.value for card in view.cards.cards}


def overall(window, rule):
    settle(window)
    heading, *rows = [[cell.text for cell in row] for row in window.page.stage.view.sheet.rows]
    return float(next(row for row in rows if row[0] == rule)[heading.index("Overall error")])


def thresholds(view):
    return {each.name: each.x for each in view.plot.picture.marks if isinstance(each, Marker)}


def test_the_three_errors_are_kept_apart(window):
    view = show(window, "listed-five-tosses", "errors")
    assert cards(view) == {
        "Error given these data": "0.322",
        "Error given each truth": "0.969 if fair, 0.00412 if biased",
        "Overall error, before data": "0.197",
    }


def test_dragging_the_threshold_raises_the_error(window):
    view = show(window, DETECTOR, "errors")
    drag(view.plot, (7.31, 0.05), (6, 0.05), (5, 0.05))
    settle(window)
    cut = thresholds(view)["Your rule"]
    assert cut == pytest.approx(5, abs=0.1)
    expected = 0.95 * stats.norm.sf(cut, 0, 3) + 0.05 * stats.norm.cdf(cut, 8, 3)
    assert overall(window, "Your rule") == pytest.approx(expected, abs=5e-5)
    assert "above the MAP rule's" in view.sentence.text
    window.page.controller.undo_stack.undo()
    settle(window)
    assert "Your rule" not in thresholds(view)


def test_clicking_an_outcome_flips_its_decision(window):
    view = show(window, "listed-screening", "errors")
    drag(view.plot, (1, 0.5))
    assert (overall(window, "MAP rule"), overall(window, "Your rule")) == (0.00148, 0.0101)
    drag(view.plot, (1, 0.7))
    assert overall(window, "Your rule") == 0.00148


@pytest.mark.parametrize("name", ["detector", "five-tosses", "fifty-tosses", "screening", "unequal-spread"])
def test_the_two_sums_agree_on_screen(window, name):
    view = show(window, f"listed-{name}", "errors")
    turn_to(window, "Two sums")
    first, second = ([float(row[-1].text) for row in sheet.rows[1:]] for sheet in view.sums)
    assert first[-1] == second[-1]
    assert (sum(first[:-1]), sum(second[:-1])) == pytest.approx((first[-1],) * 2, rel=0.005)


def test_the_confusion_matrix(window):
    view = show(window, "listed-screening", "errors")
    turn_to(window, "Confusion")
    assert "If infected: 0.07, 0.93" in view.matrices[1].accessibleDescription()


def test_editing_a_cost_moves_the_least_cost_threshold(window):
    view = show(window, DETECTOR.but(loss=None), "errors")
    turn_to(window, "Costs")
    grid = control(view, QTableView, "Costs")
    grid.edit(grid.model().index(0, 2))
    type_into(editor := grid.findChild(QLineEdit), "19")
    QTest.keyClick(editor, Qt.Key.Key_Return)
    settle(window)
    settle(window)
    assert window.page.controller.document.loss.costs == ((0, 19), (1, 0))
    assert thresholds(view)["Least-cost rule"] == pytest.approx(4)


def test_the_sample_size(window):
    view = show(window, DETECTOR, "errors")
    type_into(view.sample_size, "4")
    assert overall(window, "ML rule") == pytest.approx(stats.norm.sf(4 / 1.5), rel=0.002)
    turn_to(window, "More data")
    assert view.size_plot.accessibleDescription().startswith("1: 0.0275; 2: ")
    type_into(view.sample_size, "2.5")
    assert "must be a whole number" in window.page.controller.message


def test_the_curves_against_sample_size_fade_while_they_are_out_of_date(window):
    view = show(window, DETECTOR.but(loss=None), "errors")
    turn_to(window, "More data")
    controller = window.page.controller
    controller.begin_gesture()
    level = tuple(each.but(weight=1) for each in DETECTOR.unknowns[0].hypotheses)
    controller.edit(controller.document.with_unknown(0, hypotheses=level), "")
    controller.worker.finish()
    marks = view.size_plot.picture.marks
    assert {each.opacity < 0.5 for each in marks if isinstance(each, Line) and len(each.x) > 1} == {True}
    assert [each.y[0] for each in marks if isinstance(each, Points)] == pytest.approx(
        [stats.norm.sf(4 / 3)] * 2
    )
    controller.end_gesture()
    settle(window)
    view.finish()
    curve = [each for each in view.size_plot.picture.marks if isinstance(each, Line)][-1]
    assert (curve.opacity, curve.label) == (1, "MAP rule")
    assert curve.y == pytest.approx(stats.norm.sf(4 / 3 * curve.x**0.5))


def test_a_few_bars_each_say_what_they_are(window):
    marks = show(window, "listed-screening", "errors").plot.picture.marks
    assert [each.label.split() for each in marks if isinstance(each, Bars)] == [
        ["healthy", "0.989"], ["healthy", "0.00999"], ["infected", "0.000104"], ["infected", "0.00138"],
    ]  # fmt: skip


def test_a_drag_among_many_hypotheses_uses_a_smaller_simulation_until_release(window):
    view, controller = show(window, many(CAUCHY, 10), "errors"), window.page.controller
    controller.begin_gesture()
    controller.refresh()
    settle(window)
    assert "Simulated from 4,000" in view.sentence.text
    controller.end_gesture()
    settle(window)
    assert "Simulated from 40,000" in view.sentence.text


def test_a_simulation_says_so(window):
    view = show(window, CAUCHY, "errors")
    assert "±" in cards(view)["Overall error, before data"]
    assert "Simulated from 40,000" in view.sentence.text


def test_a_continuous_unknown_is_always_missed(window):
    view = show(window, "one-urn-flat", "errors")
    assert "wrong with probability 1" in view.sentence.text
    type_into(view.tolerance, "0.2")
    settle(window)
    posterior = stats.beta(8, 4)
    assert float(cards(view)["MAP misses"]) == pytest.approx(posterior.cdf(0.5) + posterior.sf(0.9), abs=5e-4)
    drag(view.plot, (0.5, 1), (0.6, 1))
    settle(window)
    assert float(view.tolerance.text()) == pytest.approx(0.1, abs=0.005)


def test_an_integer_just_at_the_tolerance_is_no_miss(window):
    view = show(window, "listed-serial-numbers", "errors")
    type_into(view.tolerance, "2")
    settle(window)
    near, every = (math.fsum(n**-4 for n in range(90, last + 1)) for last in (92, 2000))
    assert float(cards(view)["MAP misses"]) == pytest.approx(1 - near / every, abs=5e-4)


@pytest.mark.parametrize(
    "document", [DETECTOR, CAUCHY, many(CAUCHY, 3), many(DETECTOR, 1), many(DETECTOR, 50)]
)
def test_every_part_fits_the_window_and_the_projector(window, document):
    view = show(window, document, "errors")
    for projecting in (False, True):
        if projecting:
            view.set_look(Style(scale=1.64))
            view.strip_down(details=False)
        for _ in PARTS:
            view.next_part()
            settle(window)
            view.finish()
            settle(window)
            assert (window.page.controller.message, layout_faults(view)) == (None, [])
            assert window.height() <= 720
