import numpy as np
import pytest
from driving import CASES, case, control, show, type_into
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QComboBox, QLabel, QLineEdit, QPlainTextEdit, QSlider, QTableView

from mapgui.model.document import Component, Loss, Summary
from mapgui.model.presets import PRESETS, starting_document, with_data
from mapgui.model.storage import decode, encode, read
from mapgui.model.table import Table


def example(key):
    return PRESETS[key].example


def one_case_of_each_shape():
    def shape(document):
        unknowns = [(each.kind, len(each.prior)) for each in document.unknowns]
        return str((document.likelihood.family, unknowns, bool(document.likelihood.group)))

    return sorted({shape(read(path)): path.stem for path in sorted(CASES.glob("*.mapgui"))}.values())


@pytest.mark.parametrize("name", one_case_of_each_shape())
def test_every_kind_of_case_opens_unchanged_and_can_be_edited(qtbot, open_sidebar, name):
    document = case(name)
    user = open_sidebar(document)
    assert user.document is document
    assert user.sidebar.widget().width() <= 320
    assert all(slider.accessibleName().startswith(("prior ", "data ")) for slider in user.visible(QSlider))
    for slider in user.visible(QSlider)[-1:]:
        qtbot.keyClick(slider, Qt.Key.Key_Right if slider.value() < slider.maximum() else Qt.Key.Key_Left)
    user.choose("Model", "Custom")
    user.type("Unknown name" if len(document.unknowns) == 1 else "Unknown 1 name", "z")
    assert user.document.unknowns[0].name == "z"
    assert user.document.data.rows == document.data.rows
    assert decode(encode(user.document)) == user.document
    user.controller.undo_stack.setIndex(0)
    assert user.document == document


def test_a_prior_that_replaces_a_flat_one_hardly_narrows_the_posterior(open_sidebar):
    document = example("mean")
    user = open_sidebar(document.with_unknown(0, prior=(Component("flat"),)))
    before = user.controller.report.posterior.sd
    user.choose("Prior family", "Normal")
    user.settle()
    assert user.prior[0].family == "normal"
    assert user.controller.report.posterior.sd == pytest.approx(before, rel=0.01)


def test_the_urn_fits_without_scrolling_and_tabs_run_down_the_page(qtbot, open_sidebar):
    user = open_sidebar(example("outliers"))
    triggered = []
    action = QAction("&Import…", triggered=lambda: triggered.append(True))
    user.sidebar.add_data_actions([action])
    user.choose("Model", PRESETS["proportion"].title)
    user.click("Import…")
    assert triggered
    assert user.sidebar.verticalScrollBar().maximum() == 0
    user.find(QComboBox, "Model").setFocus()
    heights = []
    while not heights or QApplication.focusWidget().accessibleName() != "Interval's level":
        qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        focused = QApplication.focusWidget()
        heights.append(focused.mapTo(user.sidebar, QPoint(0, focused.height() // 2)).y() // 12)
        assert len(heights) < 30
    assert len(heights) > 15
    assert (np.diff(heights) >= -1).all()


def test_passing_through_other_presets_loses_nothing(qtbot, open_sidebar):
    mine = example("outliers").but(data=Table({"x": [-3, 4.5]}))
    user = open_sidebar(mine)
    model = user.find(QComboBox, "Model")
    qtbot.keyClick(model, Qt.Key.Key_Up)
    assert "do not fit" in user.words()
    qtbot.keyClick(model, Qt.Key.Key_Up)
    qtbot.keyClick(model, Qt.Key.Key_Up)
    assert (model.currentData(), user.document.data) == ("spread", mine.data)
    assert "do not fit" not in user.words()


def test_a_view_that_resets_its_zoom_does_not_end_the_passage_through_presets(qtbot, window):
    mine = example("outliers").but(data=Table({"x": [-3, 4.5]}))
    show(window, mine)
    controller = window.page.controller
    for _ in range(3):
        qtbot.keyClick(control(window, QComboBox, "Model"), Qt.Key.Key_Up)
        controller.remember_zoom("Posterior", ())
    assert controller.document.data == mine.data


def test_draws_by_button_and_by_letter(open_sidebar):
    user = open_sidebar(starting_document())
    user.click("+ black")
    user.click("+ red")
    assert user.columns == {"k": [8], "n": [12]}
    user.choose("Form of the data", "one by one")
    assert user.type("data values", "HHT").toPlainText() == "HHT"
    assert "3 rows used: sum 2, mean 0.66667." in user.words()
    user.choose("Form of the data", "k of n")
    assert (user.columns, user.document.draws) == ({"k": [2], "n": [3]}, "110")


def test_a_list_stays_a_list_at_one_row(open_sidebar):
    user = open_sidebar(case("one-exposure"))
    assert user.type("data values", "4 2\n5 3").toPlainText() == "4 2\n5 3"
    assert user.columns == {"y": [4, 5], "t": [2, 3]}


def test_a_bad_list_is_marked_and_undo_restores_the_text(open_sidebar):
    user = open_sidebar(case("one-censored"))
    box = user.field("data values")
    assert box.toPlainText() == "12  35  41  60+  60+  60+"
    assert "Censored: 3 (summed at the limit)" in user.words()
    assert "one value or two" in user.type("data values", "1,5").accessibleDescription()
    assert "row 2" in user.type("data values", "3 -1").accessibleDescription()
    user.controller.undo_stack.setIndex(0)
    user.settle()
    assert (box.toPlainText(), box.accessibleDescription()) == ("12  35  41  60+  60+  60+", "")


def test_many_rows_are_summarised(open_sidebar):
    table = Table({"t": [*range(1, 1001), None]})
    user = open_sidebar(example("lifetime").but(data=table, rows_off=(0,)))
    assert not user.visible(QPlainTextEdit)
    assert "999 rows used: sum 500499, mean 501. Left out: 1 switched off, 1 missing a value." in user.words()


def test_a_summary_is_on_sliders(open_sidebar):
    user = open_sidebar(example("mean_sd"))
    user.choose("Form of the data", "n, mean and sd")
    for name, text in (("Sample size, n", "20"), ("Mean", "11"), ("Sample sd", "2")):
        user.type(f"data {name}", text)
    assert user.document.summary == Summary(20, 11, 2)


def test_earlier_data_are_shown(open_sidebar):
    urn = starting_document()
    user = open_sidebar(urn.but(earlier=(urn.batch,)))
    assert "one earlier set of data" in user.words()
    user.click("Forget the earlier data")
    assert user.document == urn


def test_groups_and_a_groups_own_prior(open_sidebar):
    user = open_sidebar(starting_document())
    user.choose("Form of the data", "in groups")
    user.type("data values", "old 1 6\nnew 14 24")
    user.click("Give a group its own prior…")
    user.choose("Group to give its own prior", "new")
    [field for field in user.visible(QLineEdit) if field.accessibleName() == "prior α"][-1].textEdited.emit(
        "3"
    )
    assert user.document.group_priors == {"new": (Component("beta", {"alpha": 3, "beta": 1}),)}
    user.click("Use the shared prior")
    assert (user.document.group_priors, user.prior) == ({}, starting_document().unknowns[0].prior)


def test_a_first_proper_prior_starts_on_the_scale_of_the_groups(open_sidebar):
    data = Table({"t": [900, 1100, 1000, 2000, 2400, 2200], "lot": [*"aaabbb"]})
    lives = with_data(example("lifetime"), data, {"value": "t", "group": "lot"})
    user = open_sidebar(lives.with_unknown(0, prior=(Component("formula", {"density": "1 / life"}),)))
    user.choose("Prior family", "Lognormal")
    args = user.prior[0].args
    assert 900 < np.exp(args["log_mean"] + args["log_sd"] ** 2 / 2) < 4000


def test_prior_families_and_entries(open_sidebar):
    user = open_sidebar(case("one-urn-informed"))
    user.choose("Prior family", "Normal")
    assert user.prior[0].args == {"mean": 0.5, "sd": 0.15}
    user.choose("Prior family", "Jeffreys")
    assert "Jeffreys" in user.words()
    user.choose("Prior entry", "by mean and sd")
    assert user.type("prior sd", "0.7").property("invalid")
    user.type("prior sd", "0.1")
    assert user.prior[0].args == pytest.approx({"alpha": 12, "beta": 12})
    user.choose("Prior entry", "by quantiles")
    user.type("First quantile's level", "50")
    user.type("Second quantile's level", "90%")
    user.type("prior 50% below", "0.3")
    user.type("prior 90% below", "0.5")
    assert user.prior[0].args == pytest.approx({"alpha": 3.2637, "beta": 7.1851}, abs=1e-4)


def test_components_limits_formulas_and_points(open_sidebar):
    user = open_sidebar(starting_document())
    user.click("Limits…")
    user.type("Prior upper limit", "0.9")
    user.choose("Prior family", "Points joined up")
    user.type("Prior points", "0 1\n0,5 3\n1 0")
    assert user.prior == (Component("polyline", {"x": (0, 0.5, 1), "y": (1, 3, 0)}, upper=0.9),)
    user.choose("Prior family", "A formula")
    assert user.type("Prior density", "p *").property("invalid")
    user.type("Prior density", "p^2")
    user.click("Add component")
    user.type("prior Weight", "0.25")
    assert [part.weight for part in user.prior] == [0.25, 1]
    user.click("Remove component 2")
    assert user.prior == (Component("formula", {"density": "p^2"}, 0.25, upper=0.9),)


def test_a_custom_model_from_scratch(open_sidebar):
    user = open_sidebar(example("lifetime"))
    user.choose("Model", "Custom")
    user.choose("Likelihood family", "Gamma")
    assert "is not known" in user.type("Likelihood shape", "k").accessibleDescription()
    user.type("Likelihood rate", "k / life")
    user.click("Add an unknown")
    user.type("Unknown 2 name", "turns")
    user.type("Unknown 2 lower limit", "0")
    assert user.document.likelihood.args == {"shape": "turns", "rate": "turns / life"}
    assert "t ~ Gamma(turns, turns / life)" in user.words()
    assert user.document.data == example("lifetime").data


def test_a_half_typed_name_captures_nothing(open_sidebar):
    user = open_sidebar(example("line"))
    user.click("Names and notes")
    user.type("Unknown 1 name", "base")
    assert user.document.likelihood.args["mean"] == "base + b * x"


def test_the_kind_of_unknown(open_sidebar):
    user = open_sidebar(case("one-misread-coin"))
    user.choose("Unknown kind", "one of a list")
    assert [each.value for each in user.document.unknowns[0].hypotheses] == [0.2, 0.5, 0.8]
    user.type("Further constants", "slip")
    assert user.document.parameter_names == ("p", "slip")


def type_in_cell(user, name, row, column, text):
    grid = user.find(QTableView, name)
    index = grid.model().index(row, column)
    grid.setCurrentIndex(index)
    grid.edit(index)
    editor = next(each for each in grid.findChildren(QLineEdit) if each.isVisible())
    user.qtbot.keyClicks(editor, text)
    user.qtbot.keyClick(editor, Qt.Key.Key_Return)
    user.qtbot.wait(1)
    user.settle()
    return user.find(QTableView, name).model().index(row, column).data(Qt.ItemDataRole.ToolTipRole)


def test_hypotheses_keep_outcomes_and_costs_in_step(open_sidebar):
    user = open_sidebar(case("listed-screening"))
    user.click("Add hypothesis")
    grid = user.find(QTableView, "Hypotheses")
    grid.setCurrentIndex(grid.model().index(0, 0))
    user.click("Remove hypothesis")
    assert user.document.likelihood.probabilities == ((0.07, 0.93), (0.07, 0.93))
    assert user.document.loss == Loss("matrix", costs=((0, 1), (1, 0)))
    type_in_cell(user, "Outcome probabilities", 1, 0, "alarm")
    assert user.columns == {"x": ["alarm"]}


def test_errors_are_marked_on_their_cell(open_sidebar):
    user = open_sidebar(example("test"))
    assert "must be 1" in type_in_cell(user, "Outcome probabilities", 0, 1, "0.5")
    assert type_in_cell(user, "Outcome probabilities", 1, 1, "1/2") is None
    assert "not a number" in type_in_cell(user, "Hypotheses", 0, 1, "lots")
    assert "state, row 1" in user.controller.message
    assert "differ" in type_in_cell(user, "Hypotheses", 1, 0, "healthy")


def test_the_interval(open_sidebar):
    user = open_sidebar(starting_document())
    user.choose("Kind of interval", "Equal tails")
    user.type("Interval's level", "99.9")
    assert (user.document.view.interval, user.document.level) == ("central", 0.999)
    assert user.type("Interval's level", "100").property("invalid")


def test_users_words_stay_plain(open_sidebar):
    user = open_sidebar(starting_document())
    user.click("Names and notes")
    user.type("Word for a success", "<b>r&d")
    assert user.find(QLabel, "<b>r&d, k").textFormat() == Qt.TextFormat.PlainText
    user.click("+ <b>r&&d")
    assert user.columns["k"] == [8]


def test_undo_from_within_the_list_is_the_documents(qtbot, window):
    document = example("outliers")
    show(window, document)
    box = control(window, QPlainTextEdit, "data values")
    type_into(box, "1 2 3")
    assert window.page.controller.document.data.rows == 3
    qtbot.keyClick(box, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert window.page.controller.document.data == document.data
    assert box.toPlainText().startswith("4.6")
