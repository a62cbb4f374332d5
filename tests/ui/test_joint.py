"""The joint plot and the fitted curve, through the window."""

import numpy as np
import pytest
from driving import CASES, case, layout_faults, settle, show
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QSlider
from scipy import special, stats

from mapgui.model.document import Component, Document, Likelihood, Unknown
from mapgui.model.table import Table
from mapgui.ui.plot.marks import Area, Line, Points, Shade
from mapgui.ui.presenting.presenter import Presenter

Y = np.array([1.4, 3.1, 2.6, 4.5, 4.2, 6.1])
FLAT = (Component(family="flat"),)


def normal(sd):
    return (Component(family="normal", args={"mean": 0, "sd": sd}),)


def line(x, y=Y, priors=(FLAT, FLAT)):
    unknowns = tuple(Unknown(name=name, prior=prior) for name, prior in zip("ab", priors, strict=True))
    likelihood = Likelihood("normal", "y", {"mean": "a + b * x", "sd": 1})
    return Document(format=1, unknowns=unknowns, likelihood=likelihood, data=Table({"x": x, "y": y}))


def marks(view, kind, colour=None):
    every = view.plot.picture.marks
    return [mark for mark in every if isinstance(mark, kind) and colour in (None, mark.colour)]


def held(contour, centre, precision):
    """The share of a normal distribution inside each point of a contour."""
    points = np.column_stack([contour.x, contour.y])[np.isfinite(contour.x)]
    # Its highest and lowest points may have been moved onto the map's edge.
    offsets = points[(points[:, 1] > points[:, 1].min()) & (points[:, 1] < points[:, 1].max())] - centre
    return stats.chi2(2).cdf(np.einsum("ij,jk,ik->i", offsets, precision, offsets))


@pytest.mark.parametrize("start", [-2, 2000])
def test_contours_hold_their_shares_even_on_a_thin_ridge(window, start):
    x = start + np.arange(6.0)
    spreads = np.array([0.6 * max(start, 2), 0.6])
    view = show(window, line(x, priors=map(normal, spreads)))
    design, prior = np.vander(x, 2, increasing=True), np.diag(spreads**-2)
    data = design.T @ design
    best, likeliest = np.linalg.solve(data + prior, design.T @ Y), np.linalg.solve(data, design.T @ Y)
    for colour, centre, precision in (("posterior", best, data + prior), ("likelihood", likeliest, data)):
        for contour, share in zip(marks(view, Line, colour)[:2], (0.5, 0.95), strict=True):
            assert held(contour, centre, precision) == pytest.approx(share, abs=0.015)
    assert held(marks(view, Line, "prior")[-1], 0, prior) == pytest.approx(0.95, abs=0.01)
    diamond = next(each for each in marks(view, Points, "posterior") if each.symbol == "diamond")
    assert [*diamond.x, *diamond.y] == pytest.approx(best, rel=1e-5)
    assert marks(view, Shade)


def test_it_says_which_map_is_which(window):
    view = show(window, "two-normal")
    cards = {card.title: card.value for card in view.cards.cards}
    assert (cards["Joint MAP"], cards["Marginal MAPs"]) == ("14.45, 0.595", "14.45, 0.665")
    assert "so it differs from the joint MAP" in view.sentence.text
    assert "Marginal\nMAP 0.665" in [label.text for label in view.plot.labels]
    assert view.key.labels[0].text == "Joint MAP 14.45, 0.595"


@pytest.mark.parametrize("name", [file.stem for file in sorted(CASES.glob("two-*.mapgui"))])
def test_nothing_overlaps_in_the_window_or_on_a_small_projector(window, name):
    assert layout_faults(show(window, name)) == []
    QTest.keyClick(window, Qt.Key.Key_F5)
    presenter = window.findChild(Presenter)
    presenter.showNormal()
    presenter.resize(1024, 768)
    view = presenter.slide.stage.view
    view.revealed = view.stages
    window.page.controller.refresh()
    settle(window)
    assert view.key.labels
    assert layout_faults(view) == []


def test_a_drag_holds_the_axes_and_is_refined_on_release(window):
    view = show(window, "two-eight-schools")
    controller, frame = window.page.controller, view.plot.picture.canvas
    slider = [
        each for each in window.findChildren(QSlider) if each.isVisible() and "prior" in each.accessibleName()
    ][-1]
    slider.setSliderDown(True)
    for _ in range(8):
        slider.setValue(slider.value() - 3)
        settle(window)
    rough, canvas = controller.report, view.plot.picture.canvas
    assert rough.draft
    assert (canvas.x_range, canvas.y_range) == (frame.x_range, frame.y_range)
    slider.setSliderDown(False)
    settle(window)
    assert not controller.report.draft
    for name, quantity in controller.report.quantities.items():
        posterior = quantity.posterior
        assert rough.quantities[name].posterior.median == pytest.approx(
            posterior.median, abs=0.01 * posterior.sd
        )


def test_zooming_draws_the_map_afresh(window):
    view = show(window, line(np.arange(6.0) - 2.5))
    view.plot.zoom_to((3.5, 4.1), (0.7, 1.01))
    settle(window)
    (shade,) = marks(view, Shade)
    assert (*shade.x, *shade.y) == pytest.approx((3.5, 4.0, 0.7, 0.95))


def test_an_improper_posterior_keeps_what_exists_and_says_why(window):
    view = show(window, line([2.0], [1.0]))
    assert "no posterior" in view.sentence.text
    assert marks(view, Line, "likelihood")
    assert not marks(view, Shade)


def test_the_band_of_a_line_is_the_textbook_one(window):
    x = 2000 + np.arange(6.0)
    view = show(window, line(x), "fit")
    (band,), (curve,), (points,) = (
        marks(view, Area),
        marks(view, Line, "posterior"),
        marks(view, Points, "text"),
    )
    expected, error = (
        np.polyval(np.polyfit(x, Y, 1), band.x),
        np.sqrt(1 / 6 + (band.x - x.mean()) ** 2 / 17.5),
    )
    assert curve.y == pytest.approx(expected, abs=1e-4)
    assert (band.y - expected) / error == pytest.approx(1.96, abs=0.04)
    assert (band.base - expected) / error == pytest.approx(-1.96, abs=0.04)
    assert list(points.y) == list(Y)
    assert layout_faults(view) == []


def test_doses_are_drawn_as_shares(window):
    view = show(window, "two-bioassay", "fit")
    (curve,), (points,) = marks(view, Line, "posterior"), marks(view, Points, "text")
    assert list(points.y) == [0, 0.2, 0.6, 1]
    assert curve.y == pytest.approx(special.expit(0.84658 + 7.74882 * curve.x), abs=1e-4)


def test_one_unknown_has_a_fit_too(window):
    x = np.arange(1.0, 7)
    likelihood = Likelihood("normal", "y", {"mean": "b * x", "sd": 1})
    view = show(window, line(x).but(unknowns=(Unknown(name="b", prior=FLAT),), likelihood=likelihood), "fit")
    (band,) = marks(view, Area)
    assert band.y / band.x == pytest.approx(stats.norm(x @ Y / 91, 91**-0.5).ppf(0.975), abs=2e-3)


def test_a_fit_without_data_says_why(window):
    show(window, case("two-bioassay").but(rows_off=(0, 1, 2, 3)), "fit")
    assert "no data" in window.page.stage.reason.text()
