"""Every lesson opens, tells the truth, and fits a projector."""

import re
from functools import reduce

import pytest
from driving import layout_faults, settle, show
from PySide6.QtWidgets import QApplication

import mapgui
from mapgui.bundled import lesson_files
from mapgui.model.presets import recognise
from mapgui.ui.gallery import Gallery
from mapgui.ui.presenting.presenter import Presenter
from mapgui.ui.views import chosen_view

LESSONS = {file.stem[3:]: mapgui.load(file) for file in lesson_files()}


def at(path):
    def look_up(document):
        return reduce(
            lambda part, key: part[int(key) if key.isdigit() else key],
            path.split("/"),
            mapgui.solve(document).to_dict(),
        )

    return look_up


def own(path):
    return lambda document: at(f"unknowns/{document.unknowns[0].name}/{path}")(document)


def odds(document):
    return MAP(document) / (1 - MAP(document))


def ml_if_all_failed(document):
    return ML(document.but(likelihood=document.likelihood.but(observed_upper=None)))


MAP, ML, MEAN, MEDIAN = own("map/value"), own("ml/value"), own("mean"), own("median")
# What each note's "Notice" quotes, in order: every number with a decimal point.
QUOTED = {
    "urn-flat": [MAP, MEAN],
    "urn-informed": [ML, MAP],
    "three-of-three": [MEAN],
    "washing-out": [MAP, ML],
    "four-estimates": [MAP, MEDIAN, MEAN],
    "two-peaks": [MAP, MEAN],
    "conflict-light": [MAP],
    "conflict-heavy": [MAP],
    "ridge": [MAP],
    "lasso": [MEAN],
    "cliff": [MAP, MEAN],
    "fair-coin": [own("atoms/0/probability")],
    "three-coins": [own("probabilities/0")],
    "screening": [own("probabilities/1")],
    "detector": [
        at("error/rules/map/thresholds/0"),
        at("error/rules/map/overall"),
        at("error/rules/ml/overall"),
    ],
    "serial-numbers": [lambda document: 1 - at("error/conditional")(document)],
    "censored": [ML, ml_if_all_failed],
    "change-of-scale": [MAP, odds, at("derived/odds/map/value")],
    "ab-test": [at("groups/B/probability_highest")],
    "mean-and-sd": [at("joint/map/sigma"), at("unknowns/sigma/map/value")],
    "straight-line": [at("joint/ml/b"), at("joint/map/b")],
    "pooled-studies": [at("unknowns/tau/median")],
}
# Whole numbers and words that the notes state.
STATED = [
    ("three-of-three", MAP, 1), ("lasso", MAP, 0),
    ("serial-numbers", MAP, 60), ("serial-numbers", MEDIAN, 75),
    ("three-coins", own("map/label"), "fair"), ("three-coins", own("ml/label"), "two-headed"),
    ("screening", own("map/label"), "healthy"), ("screening", at("decision/action"), "ill"),
    ("pooled-studies", at("joint/map/tau"), 0),
]  # fmt: skip


@pytest.mark.parametrize("name", LESSONS)
def test_the_figures_in_the_note_are_right(name):
    lesson = LESSONS[name]
    _question, _try, notice = lesson.notes.splitlines()
    quoted = re.findall(r"\d+\.\d+", notice)
    computed = [
        f"{figure(lesson):.{len(text.partition('.')[2])}f}"
        for figure, text in zip(QUOTED[name], quoted, strict=True)
    ]
    assert computed == quoted
    assert recognise(lesson).preset


@pytest.mark.parametrize(("name", "figure", "stated"), STATED)
def test_what_the_note_states_is_right(name, figure, stated):
    assert figure(LESSONS[name]) == pytest.approx(stated, abs=1e-6)


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_fits_the_window_and_every_projector(window, name):
    view = show(window, LESSONS[name])
    assert LESSONS[name].view.name in ("", chosen_view(LESSONS[name]).name)
    assert (view.isVisible(), window.page.controller.message, layout_faults(view, whole=True)) == (
        True,
        None,
        [],
    )
    presenter = Presenter(window)
    presenter.show()
    for size in [(1024, 768), (1280, 720), (1920, 1080), (3840, 2160)]:
        presenter.resize(*size)
        QApplication.processEvents()
        presenter.reveal_all()
        settle(window)
        view = presenter.slide.stage.view
        view.finish()
        assert (size, view.isVisible(), layout_faults(view, whole=True)) == (size, True, [])
        assert (
            presenter.slide.minimumSizeHint().boundedTo(presenter.size()) == presenter.slide.minimumSizeHint()
        )


def test_the_gallery_draws_thumbnails_and_opens_copies(window, qtbot):
    window.menus.actions["Lessons"].trigger()
    gallery = window.findChild(Gallery)
    assert gallery.list.count() >= 20
    qtbot.waitUntil(lambda: gallery.drawn >= 2, timeout=30_000)
    first, second = (gallery.list.item(row).icon().pixmap(240, 150).toImage() for row in (0, 1))
    assert first != second
    gallery.list.item(2).setSelected(True)
    gallery.open_button.click()
    assert [page.name for page in window.pages] == ["The urn, with no belief", "Three of three"]
    assert window.page.controller.path is None
    assert window.page.notes.isVisible()
