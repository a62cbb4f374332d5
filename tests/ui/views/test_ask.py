import numpy as np
import pytest
from driving import case, control, drag, layout_faults, settle, show, type_into
from PySide6.QtWidgets import QComboBox, QLineEdit, QPushButton
from scipy import stats

from mapgui.model.document import Derived
from mapgui.ui.plot.marks import Area, Span

POSTERIOR = stats.beta(12, 8)


def press(window, text):
    control(window.page.stage.view, QPushButton, text).click()
    settle(window)


def fill(window, name, text):
    type_into(control(window.page.stage.view, QLineEdit, name), text)
    settle(window)


def choose(window, name, start):
    choice = control(window.page.stage.view, QComboBox, name)
    choice.setCurrentIndex(
        next(row for row in range(choice.count()) if choice.itemText(row).startswith(start))
    )
    settle(window)


def rows(view):
    return [[cell.text for cell in row] for row in view.page.sheet.rows]


def marks(view, kind):
    figure = view.page.plots[0].figure
    return [mark for mark in figure.marks(figure.x.range) if isinstance(mark, kind)]


def test_a_typed_question_is_answered_and_shaded(window):
    view = show(window, "one-urn-informed", "ask")
    fill(window, "Question", "p > 0.5")
    assert [card.value for card in view.page.cards.cards] == ["0.5", "0.82", "4.57"]
    assert "4.57 times as likely if this is true" in view.page.sentence.text
    assert [(area.colour, area.x[0], area.x[-1]) for area in marks(view, Area)] == [
        ("prior", 0.5, 1),
        ("posterior", 0.5, 1),
    ]
    assert not layout_faults(view)
    window.page.controller.undo_stack.undo()
    assert window.page.controller.document.questions == ()


def test_questions_are_added_chosen_and_removed(window):
    view = show(window, "ask-other-scales", "ask")
    press(window, "Ask another")
    fill(window, "Question", "odds > 3")
    assert rows(view)[3][::2] == ["odds > 3", f"{POSTERIOR.sf(0.75):.3g}"]
    assert view.page.plots[0].figure.x.label.startswith("odds")
    choose(window, "Question shown", "Question 2")
    press(window, "Remove")
    assert window.page.controller.document.questions == ("p > 0.5", "odds > 3")


def test_a_half_typed_question_gives_its_reason(window):
    show(window, "one-urn-informed", "ask")
    fill(window, "Question", "p + 1")
    assert "must be a condition" in window.page.controller.message
    fill(window, "Question", "p < 1/4")
    assert window.page.controller.message is None


def test_a_dragged_range_is_one_question_and_one_undo_step(window):
    view = show(window, case("one-urn-informed").but(questions=("p < 0.1",)), "ask")
    controller = window.page.controller
    drag(view.page.plots[0], (0.7, 0.1), (0.6, 0.1), (0.4, 0.1))
    settle(window)
    low, _, high = controller.document.questions[1].split(" < ")
    assert (float(low), float(high)) == pytest.approx((0.4, 0.7), abs=0.005)
    assert rows(view)[2][2] == f"{POSTERIOR.cdf(float(high)) - POSTERIOR.cdf(float(low)):.3g}"
    assert controller.undo_stack.count() == 1
    drag(view.page.plots[0], (0.8, 0.1), (1.01, 0.1))
    typed, dragged = controller.document.questions
    assert (typed, dragged[:6]) in {("p < 0.1", "p > 0."), ("p < 0.1", "p >= 0")}


def test_whole_numbers_are_dragged_whole(window):
    view = show(window, "listed-serial-numbers", "ask")
    low, high = view.page.plots[0].figure.x.range
    drag(view.page.plots[0], (0.6 * low + 0.4 * high, 0.001), (0.3 * low + 0.7 * high, 0.001))
    settle(window)
    first, _, last = window.page.controller.document.questions[0].split(" <= ")
    assert [(span.low, span.high) for span in marks(view, Span)] == [(int(first) - 0.5, int(last) + 0.5)]


def test_components_show_their_evidence(window):
    view = show(window, "one-spike-and-slab", "ask")
    press(window, "Prior's components")
    assert rows(view)[1][1:] == ["0.5", f"{stats.binom.pmf(5, 20, 0.5):.3g}", "0.28"]
    assert not layout_faults(view)


def test_a_question_of_both_unknowns_shades_its_probability(window):
    view = show(window, case("two-bioassay").but(questions=("b > 8 * a",)), "ask")
    (area,) = marks(view, Area)
    assert np.trapezoid(area.y, area.x) == pytest.approx(float(view.page.cards.cards[1].value), abs=3e-3)


def test_the_map_moves_with_the_scale(window):
    view = show(window, "one-urn-informed", "ask")
    press(window, "Other scales")
    choose(window, "Add a scale", "odds")
    assert [row[1:5] for row in rows(view)[2:]] == [
        ["1.571", "2.333", "1.500", "1.521"],
        ["1.222", "2.333", "1.714", "1.521"],
    ]
    assert view.page.sentence.text.endswith("ML and the median stay put.")
    assert not layout_faults(view)
    assert rows(view)[0][5] == "95% highest density"
    window.page.controller.look_at(interval="central")
    settle(window)
    assert rows(view)[3][5] == "{:.3g} to {:.3g}".format(*stats.betaprime(12, 8).interval(0.95))
    fill(window, "Formula of the scale", "100 * p")
    assert view.page.sentence.text == "The MAP, ML, the mean and the median stay put."
    fill(window, "Formula of the scale", "log(p - 0.5)")
    assert "undefined" in window.page.controller.message
    assert control(view, QLineEdit, "Formula of the scale").property("invalid")


def test_questions_follow_a_scale_that_is_renamed_or_removed(window):
    show(window, case("ask-other-scales").but(questions=("log_odds > 1",)), "ask")
    controller = window.page.controller
    controller.look_at(quantity="log_odds")
    press(window, "Other scales")
    fill(window, "Name of the scale", "z")
    assert (controller.document.questions, controller.document.view.quantity) == (("z > 1",), "z")
    press(window, "Remove")
    assert controller.document.questions == ("logit(p) > 1",)
    assert controller.document.derived == (Derived("odds", "p / (1 - p)"),)


def test_a_faulty_formula_in_a_file_can_be_mended(window):
    show(window, case("one-urn-informed").but(derived=(Derived("a", "p"), Derived("b", "p / q"))), "ask")
    fill(window, "Formula of the scale", "p / 2")
    assert [each.expression for each in window.page.controller.document.derived] == ["p", "p / 2"]
    assert window.page.controller.message is None


@pytest.mark.parametrize("view", ["posterior", "loss"])
def test_other_views_take_a_derived_quantity(window, view):
    show(window, "ask-other-scales", view)
    window.page.controller.look_at(quantity="odds")
    settle(window)
    assert any("1.71" in card.value for card in window.page.stage.view.cards.cards)
