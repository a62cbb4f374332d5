"""The main job, through the window's controls."""

import numpy as np
import pytest
from driving import CASES, case, control, drag, estimates, layout_faults, settle, show, type_into
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QSlider
from scipy import stats

from mapgui.model.document import Simulation
from mapgui.model.table import Table
from mapgui.ui.plot.marks import Area, Line, Marker, Rug, Rule, Stem

SOLVABLE = [file.stem for file in sorted(CASES.glob("*.mapgui")) if "refused" not in file.name]


def marks(window, kind):
    settle(window)
    return [mark for mark in window.page.stage.view.plot.picture.marks if isinstance(mark, kind)]


def posterior_line(window):
    return next(line for line in marks(window, Line) if line.label.startswith("Posterior"))


def slide_to(window, name, value):
    slider, field = control(window, QSlider, name), control(window, QLineEdit, name)
    slider.setSliderDown(True)
    while float(field.text()) < value:
        slider.setValue(slider.value() + 1)
    slider.setSliderDown(False)


def test_it_opens_on_the_urn(window):
    assert estimates(window) == {"MAP": 0.7, "ML": 0.7, "Mean": 0.666667, "Median": 0.676196}
    assert posterior_line(window).label == "Posterior\nBeta(8, 4)"
    assert window.page.stage.view.sentence.text == "The prior is flat, so MAP equals ML."


def test_dragging_the_prior_moves_curves_and_markers_and_undoes_in_one_step(window):
    slide_to(window, "prior α", 5)
    slide_to(window, "prior β", 5)
    shown = {marker.name: marker.x for marker in marks(window, Marker)}
    assert shown == pytest.approx(
        {"MAP": 11 / 18, "ML": 0.7, "Mean": 0.6, "Median": stats.beta(12, 8).median()}
    )
    line = posterior_line(window)
    assert line.label == "Posterior\nBeta(12, 8)"
    np.testing.assert_allclose(line.y, stats.beta(12, 8).pdf(line.x), atol=1e-7)
    QTest.keySequence(window, "Ctrl+Z")
    assert estimates(window)["Mean"] == 0.75
    window.menus.actions["Redo"].trigger()
    assert estimates(window)["Mean"] == 0.6


def test_one_change_is_solved_once(window):
    answers = []
    window.page.controller.solved.connect(lambda: answers.append(1))
    QTest.keyClick(control(window, QSlider, "prior α"), Qt.Key.Key_Right)
    settle(window)
    assert len(answers) == 1


def test_a_handle_moves_the_prior_while_the_axes_hold_still(window):
    plot = show(window, "one-t-prior").plot
    before, handle = plot.picture.canvas, plot.picture.handles[0]
    drag(plot, (handle.x, handle.y), (110, handle.y), (130, handle.y), release=False)
    settle(window)
    assert plot.picture.canvas.x_range == before.x_range
    # The height gives way only as far as it must to keep the posterior's peak in sight.
    assert plot.picture.canvas.y_range == (0, max(before.y_range[1], posterior_line(window).y.max()))
    QTest.mouseRelease(plot.viewport(), Qt.MouseButton.LeftButton)
    settle(window)
    assert window.page.controller.document.unknowns[0].prior[0].args["location"] == pytest.approx(
        130, abs=0.5
    )
    assert plot.picture.canvas.x_range != before.x_range
    assert window.page.controller.undo_stack.count() == 1


@pytest.mark.parametrize(("typed", "reason"), [("1e", "not a number"), ("-2", "must be above 0; it is -2")])
def test_bad_input_marks_its_field_and_dims_the_last_good_plot(window, typed, reason):
    field, veil = control(window, QLineEdit, "prior α"), window.page.stage.veil
    type_into(field, typed)
    assert estimates(window)["MAP"] == 0.7
    assert field.property("invalid")
    assert veil.isVisible()
    assert reason in veil.text.text()
    type_into(field, "0,5")
    assert estimates(window)["Mean"] == pytest.approx(7.5 / 11.5, abs=1e-6)
    assert not field.property("invalid")
    assert not veil.isVisible()


def test_zooming_keeps_the_curve_smooth_and_resets(window):
    plot = window.page.stage.view.plot
    home, at = plot.picture.canvas.x_range, plot.picture.canvas.point(0.7, 1)
    for _ in range(20):
        wheel = QWheelEvent(
            at, QPointF(plot.mapToGlobal(at)), QPoint(), QPoint(0, 120),
            Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False,
        )  # fmt: skip
        QApplication.sendEvent(plot.viewport(), wheel)
    low, high = plot.picture.canvas.x_range
    assert 0.69 < low < 0.7 < high < 0.71
    assert np.diff(posterior_line(window).x).max() < (high - low) / 200
    QTest.keyClick(plot, Qt.Key.Key_Right)
    assert plot.picture.canvas.x_range[0] > low
    QTest.keyClick(plot, Qt.Key.Key_Home)
    assert plot.picture.canvas.x_range == home
    assert not window.page.controller.modified


def test_hovering_reads_values(window):
    plot = window.page.stage.view.plot
    lines = [text for text, _ in plot.readout(plot.picture.canvas.point(0.25, 2))]
    assert lines[0] == "p = 0.2500"
    assert f"Posterior {stats.beta(8, 4).pdf(0.25):.3g}" in lines


def test_a_point_mass_is_a_stem_and_a_split_region_is_shaded_twice(window):
    show(window, "one-spike-and-slab")
    assert [(stem.x, round(stem.probability, 2)) for stem in marks(window, Stem)] == [(0.5, 0.5), (0.5, 0.28)]
    view = show(window, "one-tied-modes")
    assert len(marks(window, Area)) == 2
    assert view.sentence.text.startswith("Two equally high peaks")


@pytest.mark.parametrize(
    ("name", "words"), [("one-improper", "infinite area"), ("one-impossible", "cannot happen")]
)
def test_without_a_posterior_it_draws_what_exists_and_says_why(window, name, words):
    view = show(window, name)
    assert [line.colour for line in marks(window, Line)] == ["prior", "likelihood"]
    assert words in view.sentence.text


def test_observations_and_the_truth_are_marked(window):
    document = case("one-two-modes").but(simulation=Simulation({"mu": 3.0}))
    show(window, document)
    assert marks(window, Rug)[0].x.tolist() == [-4.1, -3.7, 3.2, 3.9, 4.4]
    assert marks(window, Rule)[0].at == 3
    crowd = Table({"x": np.linspace(-1, 1, 40_000) ** 3 / 100})
    show(window, case("one-lasso").but(data=crowd))
    assert "Observations" in [area.label for area in marks(window, Area)]


def test_pinned_curves_stay_as_ghosts(window):
    window.menus.actions["Pin curves"].trigger()
    slide_to(window, "prior α", 5)
    ghost = next(line for line in marks(window, Line) if line.label.startswith("Pinned"))
    assert ghost.label == "Pinned: Beta(8, 4)"
    np.testing.assert_allclose(ghost.y, stats.beta(8, 4).pdf(ghost.x), atol=1e-3)


def test_a_prior_can_be_drawn(window):
    window.menus.actions["Draw prior"].trigger()
    settle(window)
    drag(window.page.stage.view.plot, (0.4, 0.01), (0.7, 0.01), (1.0, 0.01))
    assert estimates(window)["MAP"] == pytest.approx(0.39, abs=0.015)


def test_every_case_opens_with_its_labels_apart(window):
    for name in SOLVABLE:
        view = show(window, name, "posterior")
        assert (name, window.page.controller.message, layout_faults(view)) == (name, None, [])
        assert window.size().toTuple() == (1280, 720)
        window.close_page(window.page)


def test_a_drag_that_ends_where_it_began_leaves_nothing_to_undo(window):
    show(window, "one-urn-informed")
    slider = next(each for each in window.page.findChildren(QSlider) if "prior" in each.accessibleName())
    stack = window.page.controller.undo_stack
    slider.setValue(start := slider.value() + 5)
    steps, before = stack.count(), estimates(window)
    slider.setSliderDown(True)
    slider.setValue(start + 9)
    slider.setValue(start)
    slider.setSliderDown(False)
    assert (stack.count(), estimates(window)) == (steps, before)


def test_an_improper_prior_with_a_pole_stands_clear_of_the_axis(window):
    show(window, "one-formula-prior")
    prior = next(line for line in marks(window, Line) if line.label.startswith("Prior"))
    posterior = posterior_line(window)
    assert 0.2 < np.interp(estimates(window)["MAP"], prior.x, prior.y) / posterior.y.max() < 0.8
