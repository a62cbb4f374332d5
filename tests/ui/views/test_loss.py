"""The Loss view, through its controls."""

import re

import pytest
from driving import case, control, drag, layout_faults, settle, show, type_into
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLineEdit, QPushButton, QSlider
from scipy import stats

from mapgui.model.document import Component
from mapgui.model.knobs import add_draw

POSTERIOR = stats.beta(12, 8)


@pytest.fixture
def view(window):
    return show(window, "one-urn-informed", "loss")


def press(window, text):
    control(window.page.stage, QPushButton, text).click()
    settle(window)


def enter(window, name, text):
    type_into(control(window.page.stage, QLineEdit, name), text)
    settle(window)


def best(view):
    return float(re.search(r"best guess ([^,]+)", view.risk_plot.accessibleDescription())[1])


def cards(view):
    return {card.title: card.value for card in view.cards.cards}


def table(sheet):
    return {row[0].text: [cell.text for cell in row[1:]] for row in sheet.rows}


def test_each_loss_lands_on_its_estimate(window, view):
    assert best(view) == pytest.approx(0.6)
    assert view.cards.cards[0].note == "= Mean"
    press(window, "Absolute")
    assert best(view) == pytest.approx(POSTERIOR.median(), abs=1e-6)
    press(window, "0-1")
    gaps = []
    for tolerance in ("0.3", "0.1", "0.001"):
        enter(window, "loss Tolerance", tolerance)
        gaps.append(abs(best(view) - 11 / 18))
    assert gaps[0] > gaps[1] > 1e-5 > gaps[2]


def test_a_loss_that_is_set_aside_keeps_its_parameters(window, view):
    press(window, "Pinball")
    enter(window, "loss Too low", "9")
    press(window, "LINEX")
    press(window, "Pinball")
    assert best(view) == pytest.approx(POSTERIOR.ppf(0.9), abs=1e-6)


def test_the_guess_moves_by_hand_and_by_key(window, view):
    drag(view.risk_plot, (float(cards(view)["Your guess"]), 0.03), (0.6, 0.03), (0.8, 0.03))
    settle(window)
    guess = float(cards(view)["Your guess"])
    assert guess == pytest.approx(0.8, abs=0.005)
    assert float(cards(view)["Your expected loss"]) == pytest.approx(
        POSTERIOR.var() + (guess - 0.6) ** 2, rel=1e-3
    )
    assert window.page.controller.undo_stack.count() == 1
    QTest.keyClick(control(view, QSlider, "loss Your guess"), Qt.Key.Key_Left)
    settle(window)
    assert 0.75 < float(cards(view)["Your guess"]) < guess


def test_a_typed_formula_and_a_mistake_in_it(window, view):
    press(window, "Formula")
    enter(window, "Loss formula", "(guess - p)^2 / p")
    assert best(view) == pytest.approx(11 / 19, abs=1e-6)
    enter(window, "Loss formula", "guess - q")
    assert "'q' is not known" in window.page.stage.veil.text.text()
    assert window.page.controller.error is None
    enter(window, "Loss formula", "abs(guess - p)")
    assert best(view) == pytest.approx(POSTERIOR.median(), abs=1e-6)


def test_the_scores_put_each_loss_s_own_estimate_first(window, view):
    press(window, "Scores")
    winners = [[row[0].text for row in view.sheet.rows[1:] if row[column].bold] for column in (2, 3, 4)]
    assert winners == [["Mean"], ["Median"], ["MAP"]]
    assert float(table(view.sheet)["ML"][1]) == pytest.approx(POSTERIOR.var() + 0.01, rel=1e-3)


def test_an_infinite_loss_is_called_infinite(window):
    view = show(window, "one-no-mean", "loss")
    assert (cards(view)["Best guess"], cards(view)["Its expected loss"]) == ("none", "infinite")
    press(window, "Scores")
    assert table(view.sheet)["Median"][1:3] == ["infinite", "infinite"]


def test_a_cost_table_survives_a_look_at_another_loss(window):
    view = show(window, "listed-screening", "loss")
    press(window, "Squared")
    press(window, "Cost table")
    assert window.page.controller.document.loss == case("listed-screening").loss
    assert "cheaper to decide infected" in view.sentence.text


def test_many_urns_from_the_prior_and_at_a_fixed_truth(window, view):
    press(window, "Many urns")
    view.finish()
    mean, error = map(float, table(view.urns.sheet)["ML"][0].split("±"))
    assert abs(mean - 25 / 1100) < 3 * error
    control(view, QComboBox, "The truth").setCurrentIndex(1)
    settle(window)
    enter(window, "loss True p", "0.95")
    view.finish()
    assert "1,000 urns, seed 1. ML has the least" in view.urns.sentence.text
    press(window, "Draw again")
    view.finish()
    assert "seed 2" in view.urns.sentence.text


def test_urns_of_an_older_model_are_not_shown_and_a_run_can_be_stopped(window, view):
    press(window, "Many urns")
    view.finish()
    controller = window.page.controller
    controller.begin_gesture()
    controller.edit(add_draw(controller.document, success=True), "Draw")
    controller.worker.finish()
    assert table(view.urns.sheet)["ML"][0] == ""
    control(view, QPushButton, "Stop").click()
    controller.end_gesture()
    settle(window)
    view.finish()
    assert view.urns.sentence.text == "Stopped before the first urn."


def test_urns_say_why_they_cannot_be_drawn(window):
    document = case("one-lasso").with_unknown(0, prior=(Component("flat"),))
    view = show(window, document, "loss")
    press(window, "Many urns")
    view.finish()
    assert "The prior is improper" in view.urns.sentence.text


@pytest.mark.parametrize(
    "name", ["one-spike-and-slab", "listed-three-coins", "listed-screening", "listed-recapture"]
)
def test_a_presenter_s_key_visits_every_loss_and_part(window, name):
    view = show(window, name, "loss")
    seen = set()
    for _ in range(9):
        document = window.page.controller.document
        seen |= {view.parts.chosen(document), document.loss and document.loss.kind}
        assert not layout_faults(view)
        view.next_part()
        settle(window)
    assert seen >= {"scores", "urns", "squared", "absolute", "zero_one", "pinball", "linex"}
