from itertools import combinations

import numpy as np
import pytest
from driving import case, estimates, layout_faults, settle, show
from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSlider

from mapgui.model.document import Component, NamedPrior
from mapgui.ui.plot.marks import Line
from mapgui.ui.presenting.presenter import Presenter
from mapgui.ui.style import DARK, THEMES


@pytest.fixture
def presenter(window, qtbot):
    QTest.keyClick(window, Qt.Key.Key_F5)
    found = window.findChild(Presenter)
    qtbot.waitUntil(found.isActiveWindow)
    settle(window)
    return found


def press(presenter, keys):
    QTest.keySequence(presenter, keys)
    settle(presenter.main)


def on_screen(presenter):
    picture = presenter.slide.stage.view.plot.picture
    drawn = {mark.colour for mark in picture.marks if isinstance(mark, Line)}
    curves = [role for role in ("prior", "likelihood", "posterior") if role in drawn]
    return curves + ["estimates"] * any(label.text.startswith("MAP") for label in picture.labels)


def test_a_clicker_reveals_in_turn_and_goes_on_to_the_next_document(window, presenter):
    press(presenter, "S")
    show(window, "one-lasso")
    window.tabs.setCurrentIndex(0)
    settle(window)
    seen = []
    for _ in range(4):
        seen.append(on_screen(presenter))
        press(presenter, "PgDown")
    every = ["prior", "likelihood", "posterior", "estimates"]
    assert seen == [every[:count] for count in (1, 2, 3, 4)]
    assert (window.tabs.currentIndex(), on_screen(presenter)) == (1, ["prior"])
    press(presenter, "PgUp")
    assert (window.tabs.currentIndex(), on_screen(presenter)) == (0, every)


def test_single_keys_run_the_lesson(window, presenter):
    def counts():
        columns = window.page.controller.document.data.columns
        return columns["k"][0], columns["n"][0]

    for key, after in (("S", (8, 11)), ("F", (8, 12)), ("U", (8, 11)), ("R", (7, 10))):
        press(presenter, key)
        assert counts() == after
    press(presenter, "D")
    assert counts()[1] == 11
    press(presenter, "P")
    assert len(window.page.controller.document.view.pins) == 1
    press(presenter, "V")
    assert window.page.tabs.currentIndex() == 1
    press(presenter, "?")
    assert presenter.key_list.isVisible()


def test_g_goes_through_the_groups_and_the_title_names_the_one_in_sight(window, presenter):
    show(window, "groups-three-arms", "posterior")
    titles = []
    for _ in range(4):
        titles.append(presenter.slide.title.text.rpartition("Group ")[2])
        press(presenter, "G")
    labels = list(window.page.controller.report.groups)
    assert titles == [*labels, labels[0]]


def test_g_goes_to_the_other_unknown(window, presenter):
    show(window, "two-normal", "posterior")
    press(presenter, "G")
    report = window.page.controller.report
    assert report.quantity.name == report.document.unknowns[1].name


def test_n_turns_from_the_part_in_sight(window, presenter):
    document = case("one-urn-informed")
    kept = NamedPrior("Flat", "p", (Component("flat"),))
    show(window, document.but(other_priors=(kept,)), "sensitivity")
    press(presenter, "N")
    assert window.page.controller.document.view.parts["sensitivity"] == "normal"


def test_escape_leaves_and_the_window_carries_on(window, presenter):
    assert presenter.isFullScreen()
    press(presenter, "S")
    QTest.keyClick(presenter, Qt.Key.Key_Escape)
    assert estimates(window)["ML"] == pytest.approx(8 / 11, abs=1e-6)


@pytest.mark.parametrize("size", [(1024, 768), (1280, 720), (1920, 1080), (3840, 2160)])
def test_text_is_large_and_nothing_is_clipped(window, presenter, size):
    presenter.showNormal()
    presenter.resize(*size)
    QApplication.processEvents()
    press(presenter, "A")
    view = presenter.slide.stage.view
    assert view.look.font().pixelSize() >= size[1] / 36
    assert layout_faults(view) == []
    assert len(presenter.slide.findChildren(QSlider)) == 4
    assert presenter.slide.minimumSizeHint().width() <= size[0]
    before = view.look.scale
    press(presenter, "+")
    assert presenter.slide.stage.view.look.scale > before


def test_unplugging_the_projector_brings_it_back(window, presenter):
    presenter.showNormal()
    presenter.move(5000, 0)
    QGuiApplication.instance().screenRemoved.emit(presenter.screen())
    assert presenter.geometry() == QGuiApplication.primaryScreen().geometry()


def test_the_theme_reaches_window_and_plot(window):
    QSettings().setValue("theme", "Dark")
    window.follow_theme()
    assert window.page.stage.view.plot.grab().toImage().pixelColor(2, 2) == QColor(DARK.paper)
    assert window.palette().window().color() == QColor(DARK.panel)


def linear_light(colour):
    channels = np.array(QColor(colour).getRgbF()[:3])
    return np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)


@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_text_contrast_is_at_least_four_and_a_half(theme):
    for ink in (theme.text, theme.muted, theme.accent, theme.error, *theme.series):
        for ground in (theme.paper, theme.panel):
            low, high = sorted(linear_light(each) @ [0.2126, 0.7152, 0.0722] + 0.05 for each in (ink, ground))
            assert high / low >= 4.5, (ink, ground)


# Machado, Oliveira and Fernandes (2009), at full severity.
PROTANOPIA = [
    [0.152286, 1.052583, -0.204868],
    [0.114503, 0.786281, 0.099216],
    [-0.003882, -0.048116, 1.051998],
]
DEUTERANOPIA = [
    [0.367322, 0.860646, -0.227968],
    [0.280085, 0.672501, 0.047413],
    [-0.011820, 0.042940, 0.968881],
]


@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
@pytest.mark.parametrize("vision", [PROTANOPIA, DEUTERANOPIA], ids=["protanopia", "deuteranopia"])
def test_the_three_curves_differ_for_colour_blind_viewers(theme, vision):
    seen = [
        np.clip(vision @ linear_light(ink), 0, 1) ** (1 / 2.2)
        for ink in (theme.prior, theme.likelihood, theme.posterior)
    ]
    assert min(np.linalg.norm(first - second) for first, second in combinations(seen, 2)) > 0.2
