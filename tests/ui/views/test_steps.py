"""The Step by step view, through its controls."""

import pytest
from driving import case, control, drag, estimates, layout_faults, settle, show, type_into
from PySide6.QtWidgets import QLineEdit, QPushButton, QSlider

from mapgui.ui.plot.marks import Line
from mapgui.ui.views.steps import view as module


@pytest.fixture
def view(window):
    view = show(window, case("one-urn-informed").but(draws="0001111111"), "steps")
    view.finish()
    return view


def traced(view, name):
    return next(
        mark.y for mark in view.trace_plot.picture.marks if isinstance(mark, Line) and mark.label == name
    )


def test_the_trace_shows_the_prior_wash_out(view):
    successes = [0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7]
    assert traced(view, "MAP") == pytest.approx([(4 + k) / (8 + n) for n, k in enumerate(successes)])
    assert traced(view, "ML")[1:] == pytest.approx([k / n for n, k in enumerate(successes) if n])


def test_scrubbing_by_slider_and_on_the_trace(window, view):
    control(view, QSlider, "step Observations").setValue(3)
    assert estimates(window)["MAP"] == pytest.approx(4 / 11, abs=1e-6)
    assert view.heading.text.startswith("After 3 of 10 observations, in the order entered")
    drag(view.trace_plot, (3, 0.5), (5.2, 0.5))
    assert estimates(window)["ML"] == pytest.approx(0.4)
    assert window.page.controller.document.data == case("one-urn-informed").data


def test_playing_starts_at_the_prior_and_is_one_undo_step(window, view, qtbot, monkeypatch):
    monkeypatch.setattr(module, "_SLOWEST_MS", 1)
    control(view, QSlider, "step Observations").setValue(10)
    control(view, QPushButton, "Play").click()
    window.page.controller.worker.finish()
    assert view.heading.text.startswith("Before any data")
    qtbot.waitUntil(lambda: view.play_button.text() == "Play")
    assert estimates(window)["ML"] == pytest.approx(0.7)
    assert window.page.controller.undo_stack.count() <= 1


def test_the_posterior_in_sight_becomes_the_prior_and_the_rest_stay_data(window, view):
    type_into(control(view, QLineEdit, "step Observations"), "4")
    settle(window)
    control(view, QPushButton, "Use this posterior as the prior").click()
    after = estimates(window)
    assert (after["Mean"], after["ML"]) == pytest.approx((0.6, 1))
    assert view.heading.text.startswith("After 6 of 6")
    control(view, QPushButton, "Use this posterior as the prior").click()
    settle(window)
    assert "no data to step through" in window.page.stage.reason.text()
    assert window.page.controller.report.posterior.mean == pytest.approx(0.6)


def test_the_trace_of_an_older_model_is_only_a_ghost(window, view):
    controller = window.page.controller
    controller.begin_gesture()
    controller.edit(case("one-urn-flat").but(view=controller.document.view), "Flatten")
    controller.worker.finish()
    assert traced(view, "MAP") == pytest.approx([0.7])
    controller.end_gesture()
    settle(window)
    view.finish()
    assert traced(view, "MAP")[-1] == pytest.approx(0.7)


@pytest.mark.parametrize(
    "name", ["one-billion", "one-shifted-exponential", "listed-screening", "listed-serial-numbers"]
)
def test_the_projector_s_knob_reaches_both_ends(window, name):
    view = show(window, name, "steps")
    controller = window.page.controller
    knob = view.knobs(controller.document)[0]
    for count, start in ((0, "Before any"), (knob.span[1], f"After {knob.span[1]:,} of")):
        controller.edit(knob.write(controller.document, count), "Step")
        settle(window)
        view.finish()
        assert view.heading.text.startswith(start)
        assert not layout_faults(view)


def test_every_group_keeps_its_data_when_the_posterior_becomes_the_prior(window):
    view = show(window, "groups-three-arms", "steps")
    controller = window.page.controller
    before = {label: group.posterior.mean for label, group in controller.report.groups.items()}
    control(view, QSlider, "step Observations").setValue(1)
    settle(window)
    assert not view.prior_button.isEnabled()
    control(view, QSlider, "step Observations").setValue(1000)
    settle(window)
    view.prior_button.click()
    settle(window)
    assert controller.document.earlier
    assert {
        label: group.posterior.mean for label, group in controller.report.groups.items()
    } == pytest.approx(before)
