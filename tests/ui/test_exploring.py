"""The Working, Predictions and Sensitivity views, through their controls."""

import math

import numpy as np
import pytest
from driving import case, control, layout_faults, settle, show, type_into
from PySide6.QtWidgets import QComboBox, QLineEdit, QPushButton
from scipy import special, stats

from mapgui.model.document import Component, Likelihood
from mapgui.model.table import Table
from mapgui.ui.plot.marks import Bars, Line


def click(window, text):
    control(window.page, QPushButton, text).click()
    settle(window)
    window.page.stage.view.finish()


def lines(view):
    return {mark.label.split("\n")[0]: mark for mark in view.plot.picture.marks if isinstance(mark, Line)}


def test_the_theorem_has_the_documents_numbers(window):
    view = show(window, "one-urn-informed", "working")
    best = 11 / 18
    numbers = (
        stats.beta(12, 8).pdf(best),
        stats.binom(10, best).pmf(7),
        stats.beta(5, 5).pdf(best),
        stats.betabinom(10, 5, 5).pmf(7),
    )
    assert "{:.4g} = ({:.4g} × {:.4g}) / ({:.4g})".format(*numbers) in view.board.accessibleDescription()
    click(window, "The update")
    said = view.board.accessibleDescription()
    assert all(
        text in said
        for text in ("α = 5 + 7 = 12", "(11) / (p) − (7) / (1 − p) = 0", "= 0.6111", "4 successes among 8")
    )


@pytest.mark.parametrize(
    ("name", "step"),
    [
        ("one-exposure", "rate = (35) / (27) = 1.296"),
        ("one-censored", "life = (318) / (6) = 53.00"),
        ("one-three-of-three", "at an edge"),
    ],
)
def test_other_conjugate_pairs(window, name, step):
    view = show(window, name, "working")
    click(window, "The update")
    assert step in view.board.accessibleDescription()
    assert layout_faults(view) == []


@pytest.mark.parametrize(
    "name", ["listed-underflow", "listed-recapture", "two-normal", "one-spike-and-slab", "one-u-shaped"]
)
def test_the_theorem_suits_any_model(window, name):
    view = show(window, name, "working")
    assert len(view.board.lines) == 4
    assert layout_faults(view) == []


def test_logs_and_slopes_add(window):
    view = show(window, "one-urn-informed", "working")
    click(window, "Logs")
    line = lines(view)["Log posterior"]
    assert np.ptp((line.y - stats.beta(12, 8).logpdf(line.x))[np.isfinite(line.y)]) < 1e-8
    click(window, "Slopes")
    line = lines(view)["Slope of log posterior"]
    assert np.interp([0.5, 11 / 18], line.x, line.y) == pytest.approx([8, 0], abs=1e-3)


def test_predictions_follow_their_slider(window):
    view = show(window, "one-urn-informed", "predictions")
    type_into(control(view, QLineEdit, "prediction Next n"), "100")
    settle(window)
    after, plugged, _ = (card.value for card in view.cards.cards)
    assert after == "{:.0f} to {:.0f}".format(*stats.betabinom(100, 12, 8).ppf([0.025, 0.975]))
    assert plugged == "{:.0f} to {:.0f}".format(*stats.binom(100, 11 / 18).ppf([0.025, 0.975]))


def test_predictions_lie_over_the_datas_histogram(window):
    view = show(
        window,
        case("one-lasso").but(data=Table({"x": stats.norm.ppf(np.linspace(0.01, 0.99, 99))})),
        "predictions",
    )
    bars = next(mark for mark in view.plot.picture.marks if isinstance(mark, Bars))
    assert bars.y.sum() * (bars.x[1] - bars.x[0]) == pytest.approx(1)


def test_a_view_that_cannot_apply_says_why(window):
    show(
        window,
        case("one-lasso").but(likelihood=Likelihood("formula", args={"log_density": "-(x - mu)^2"})),
        "predictions",
    )
    assert window.page.stage.reason.isVisible()
    assert "formula" in window.page.stage.reason.text()


def test_sweeping_the_priors_weight_and_a_parameter(window):
    view = show(window, "one-urn-informed", "sensitivity")
    view.finish()
    line = lines(view)["MAP"]
    np.testing.assert_allclose(line.y, (7 + 4 * line.x) / (10 + 8 * line.x), atol=1e-7)
    control(view, QComboBox, "What to sweep").setCurrentIndex(0)
    settle(window)
    view.finish()
    line = lines(view)["Mean"]
    np.testing.assert_allclose(line.y, (7 + 10**line.x) / (15 + 10**line.x), atol=1e-7)


def test_among_hypotheses_the_swept_map_jumps(window):
    view = show(window, "listed-three-coins", "sensitivity")
    view.finish()
    line = lines(view)["MAP"]
    assert np.ptp(line.y) > 0
    assert not (np.diff(line.x) * np.diff(line.y)).any()


def test_rival_priors_stand_side_by_side(window):
    view = show(window, "one-urn-informed", "sensitivity")
    click(window, "Several priors")
    type_into(control(view, QLineEdit, "Name for this prior"), "<b>mine")
    for button in ("Keep this prior", "Add Jeffreys'", "Use"):
        click(window, button)
    rows = {row[0].text: (row[1].text, row[-1].text) for row in view.sheet.rows[1:]}
    jeffreys = ("0.7222", f"{math.comb(10, 7) * special.beta(7.5, 3.5) / math.pi:.3g}")
    assert rows == {"Present prior": jeffreys, "<b>mine": ("0.6111", "0.125"), "Jeffreys'": jeffreys}
    click(window, "Remove")
    assert [other.name for other in window.page.controller.document.other_priors] == ["<b>mine"]


def test_keeping_a_prior_moves_no_button(window):
    view = show(window, "one-urn-informed", "sensitivity")
    click(window, "Several priors")
    before = control(view, QPushButton, "Add flat").geometry()
    click(window, "Keep this prior")
    assert control(view, QPushButton, "Add flat").geometry() == before


def test_the_normal_approximation_and_where_there_is_none(window):
    view = show(window, "one-urn-informed", "sensitivity")
    click(window, "Normal approximation")
    line, best = lines(view)["Normal approximation"], 11 / 18
    np.testing.assert_allclose(
        line.y, stats.norm(best, math.sqrt(best * (1 - best) / 18)).pdf(line.x), atol=1e-5
    )
    view = show(window, "one-lasso", "sensitivity")
    click(window, "Normal approximation")
    assert "corner" in view.sentence.text


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (case("one-conflict"), "Prior and data conflict"),
        (case("one-uniform-prior-excludes-ml"), "rests on the prior's limit at 0.6"),
        (case("one-three-of-three"), "highest at an edge"),
        (
            case("one-urn-flat").with_unknown(0, prior=(Component("uniform", {"low": 0.05, "high": 0.999}),)),
            "prior is flat",
        ),
    ],
)
def test_the_sentence_raises_a_doubt_only_where_there_is_one(window, document, words):
    assert words in show(window, document).sentence.text
