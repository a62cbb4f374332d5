import numpy as np
import openpyxl
import pytest
from driving import case, control, settle, show, type_into
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QLabel, QLineEdit, QPushButton, QTableView
from scipy import stats

from mapgui.compute.observations import observations
from mapgui.model.document import Component
from mapgui.model.presets import PRESETS, recognise
from mapgui.ui.data.importing import import_file, import_text


class Preview:
    def __init__(self, window, text=None, path=None):
        self.window, self.controller = window, window.page.controller
        self.dialog = (
            import_file(window, self.controller, path) if path else import_text(window, self.controller, text)
        )

    def control(self, kind, name):
        self.dialog.worker.finish()
        QApplication.processEvents()
        return control(self.dialog, kind, name)

    def choose(self, name, text):
        choice = self.control(QComboBox, name)
        assert choice.findText(text) >= 0
        choice.setCurrentIndex(choice.findText(text))

    def chosen(self, name):
        return self.control(QComboBox, name).currentText()

    def click(self, text):
        QTest.mouseClick(self.control(QPushButton, text), Qt.MouseButton.LeftButton)

    @property
    def words(self):
        self.control(QPushButton, "Import")
        return " ".join(label.text() for label in self.dialog.findChildren(QLabel) if label.isVisible())

    def finish(self):
        self.click("Import")
        settle(self.window)
        assert self.controller.undo_stack.count() == 1
        assert self.controller.error is None
        return self.controller.document


def used(document):
    return observations(document.batch, document.parameter_names)


def test_a_plain_column_needs_one_click_and_is_one_undo_step(window):
    before = window.page.controller.document
    preview = Preview(window, "0\n1\n1\n0\n1\n")
    assert "5 rows used: sum 3, mean 0.6" in preview.words
    document = preview.finish()
    assert preview.controller.report.posterior.mean == pytest.approx(4 / 7)
    assert "red" not in document.unknowns[0].label + document.labels.success
    preview.controller.undo_stack.undo()
    assert preview.controller.document == before


@pytest.mark.parametrize(
    ("text", "model", "tally"),
    [
        ("conc\n<0.5\n0.75\n2\n<0.5\n", "Skewed amounts", "4 rows used: sum 3.75, mean 0.9375. Censored: 2"),
        (
            "time,status\n6,1\n9,0\n13,1\n20,1\n",
            "A waiting time",
            "4 rows used: sum 48, mean 12. Censored: 1",
        ),
        ("x,group\n1e308,a\n1.5e308,a\n1e308,b\n", "A mean", "sum too large to show, mean 1.1667e308"),
        ("ok\nyes\nno\nunsure\nYes.\nyes\n", "A proportion", "All of 'no', 'unsure' count as failures"),
        ("conc\nND\n0.75\nND\nnd\n2.5\nND\n", "Skewed amounts", "Give the limit for 'ND'"),
        ("conc\n0.75\nND (<0.5)\n2.5\nND (<0.25)\n", "Skewed amounts", "sum 4, mean 1. Censored: 2"),
    ],
)
def test_the_preview_suggests_a_model_and_sums_the_values_as_written(window, text, model, tally):
    preview = Preview(window, text)
    assert preview.chosen("Model").startswith(model)
    assert tally in preview.words


def test_non_detects_are_fitted_as_scipy_fits_them(window):
    preview = Preview(window, "conc\n<0.5\n<0.5\n<1\n0.75\n2\n1.25\n6.5\n")
    preview.finish()
    spread, _, median = stats.lognorm.fit(
        stats.CensoredData([0.75, 2, 1.25, 6.5], left=[0.5, 0.5, 1]), floc=0
    )
    found = preview.controller.report.to_dict()["joint"]["ml"]
    assert found == pytest.approx({"typical": median, "spread": spread}, abs=1e-3)


def test_a_non_detect_with_no_number_must_be_given_its_limit(window):
    preview = Preview(window, "conc,lod\nND,0.5\n0.75,0.5\n<LOQ,0.5\n2,0.1\nnd,0.1\n6.5,0.1\n")
    assert not preview.control(QPushButton, "Import").isEnabled()
    assert preview.control(QTableView, "As read").model().index(2, 0).data() == "<LOQ"
    preview.choose("The limit for 'ND'", "lod")
    assert "Give the limit for '<LOQ'" in preview.words
    type_into(preview.control(QLineEdit, "The limit for '<LOQ', as a number"), "0.7")
    seen = used(preview.finish())
    assert list(seen.high) == [0.5, 0.75, 0.7, 2, 0.1, 6.5]
    assert list(seen.low <= 0) == [True, False] * 3


def test_other_words_among_the_values_are_asked_about(window):
    preview = Preview(window, "time\n4\n6*\n7\nlost\n9*\n12\n5\n")
    preview.choose("'6*' is", "above a limit")
    assert "'lost' in 'time' is no number. Say what it means" in preview.words
    assert not preview.control(QPushButton, "Import").isEnabled()
    preview.choose("'lost' is", "missing")
    seen = used(preview.finish())
    assert list(seen.low) == [4, 6, 7, 9, 12, 5]
    assert list(seen.high) == [4, np.inf, 7, np.inf, 12, 5]


def test_a_column_of_limits_must_have_one_for_each_non_detect(window):
    preview = Preview(window, "conc,lod\n1.5,0.5\nND,\n2.5,0.25\n")
    preview.choose("The limit for 'ND'", "lod")
    assert "'lod' has no limit for 'ND' in row 3 of the file." in preview.words


def test_columns_side_by_side_can_be_compared_as_groups(window):
    preview = Preview(window, "old,new\n1.5,4\n2.5,6\n,8\n")
    preview.choose("Layout", "a group in each column")
    preview.finish()
    groups = preview.controller.report.groups
    assert {label: each.posterior.mean for label, each in groups.items()} == pytest.approx(
        {"old": 2, "new": 6}
    )


def test_cancel_changes_nothing(window):
    preview = Preview(window, "x\n" + "1.5\n" * 300_000)
    QTest.mouseClick(control(preview.dialog, QPushButton, "Cancel"), Qt.MouseButton.LeftButton)
    assert not preview.dialog.worker.busy
    assert not preview.controller.modified


def test_an_ambiguous_file_is_asked_about(window):
    show(window, PRESETS["lifetime"].example)
    preview = Preview(window, "t\n1,234\n2,500\n")
    assert "ambiguous" in preview.words
    assert not preview.control(QPushButton, "Import").isEnabled()
    preview.click("The number 1234")
    assert list(used(preview.finish()).low) == [1234, 2500]


def test_the_user_picks_the_success_and_keeps_their_prior(window):
    show(window, "one-urn-informed")
    preview = Preview(window, "p,how it went\n1,fail\n2,pass\n3,fail\n4,\n")
    assert (preview.chosen("Outcome"), preview.chosen("A success is")) == ("how it went", "pass")
    preview.choose("A success is", "fail")
    assert "3 rows used: sum 2, mean 0.66667. Left out: 1 missing a value" in preview.words
    rows = preview.control(QTableView, "As read").model()
    assert rows.index(3, 2).data() == "missing a value"
    document = preview.finish()
    assert document.unknowns[0].prior == case("one-urn-informed").unknowns[0].prior
    assert (document.labels.success, document.labels.failure) == ("fail", "pass")


def test_an_example_prior_and_sd_give_way_to_data_on_another_scale(window):
    show(window, PRESETS["mean"].example)
    preview = Preview(window, "mass\n0.011\n0.012\n0.016\n")
    assert "The prior for mu is flat" in preview.words
    preview.finish()
    assert preview.controller.report.posterior.mean == pytest.approx(0.013)
    assert preview.controller.report.posterior.sd == pytest.approx(np.sqrt(7e-6 / 3), rel=0.01)


def test_a_typed_sd_is_used_and_half_typed_text_blocks_the_import(window):
    prior = (Component("normal", {"mean": 3, "sd": 1}),)
    show(window, PRESETS["mean"].example.with_unknown(0, prior=prior))
    preview = Preview(window, "2\n3\n4.5\n")
    preview.choose("Known sd", "one number:")
    type_into(preview.control(QLineEdit, "Known sd, as a number"), "2x")
    assert not preview.control(QPushButton, "Import").isEnabled()
    type_into(preview.control(QLineEdit, "Known sd, as a number"), "20")
    assert "these rows suggest 1.26" in preview.words
    document = preview.finish()
    assert (document.likelihood.args["sd"], document.unknowns[0].prior) == (20, prior)


def test_cells_below_a_limit_are_censored_rows(window):
    show(window, PRESETS["lifetime"].example)
    rows = used(Preview(window, "week,level\n3,<0.006\n5,0.02\n9,>1\n").finish())
    assert (list(rows.low), list(rows.high)) == ([-np.inf, 0.02, 1], [0.006, 0.02, np.inf])


def test_the_user_says_what_a_flag_means(window):
    preview = Preview(window, "2 6 1\n2 7 0\n1 9 1\n1 15 1\n")
    preview.choose("Model", "A waiting time or lifetime")
    preview.choose("Time", "column 2")
    preview.choose("Censoring flag", "column 3")
    assert (preview.chosen("Censored if it is"), preview.chosen("The truth is then")) == (
        "0",
        "at least the value",
    )
    preview.choose("Censored if it is", "1")
    preview.choose("The truth is then", "at most the value")
    assert list(used(preview.finish()).low) == [-np.inf, 7, -np.inf, -np.inf]


def test_a_filter_decides_the_rows_and_the_sd_within_groups(window):
    preview = Preview(window, "what;group;value\nyield;a;29,9\nload; a;1,0\nload;a;3\nload;b;11\nload;b;13\n")
    assert preview.chosen("Group") == "group"
    type_into(preview.control(QLineEdit, "Use only rows where"), "wat == 1")
    assert "wat" in preview.words
    menu = preview.control(QPushButton, "Pick").menu()
    type_into(preview.control(QLineEdit, "Use only rows where"), "value > 0")
    menu.aboutToShow.emit()
    menu.actions()[0].menu().actions()[0].trigger()
    assert "4 rows used: sum 28, mean 7. Left out: 1 filtered out" in preview.words
    document = preview.finish()
    assert (document.row_filter, document.likelihood.args["sd"]) == ('value > 0 and what == "load"', 1.41)


@pytest.mark.parametrize(
    ("model", "text", "bindings"),
    [
        ("proportion", "id,admit,reject,total\n1,5,3,8\n2,1,1,2\n", {"value": "admit", "trials": "total"}),
        ("rate", "person-years,cases\n10.5,3\n8,0\n", {"value": "cases", "exposure": "`person-years`"}),
        ("measurements", "lab,se,g\nA,0.1,9.8\nB,0.2,9.7\n", {"value": "g", "error": "se"}),
        ("proportion", "goals;frequency\n0;5\n1;9\n", {"value": "goals", "frequency": "frequency"}),
        ("line", "age,height\n3,95\n5,110\n9,130\n", {"value": "height", "covariate": "age"}),
        ("dose", "Temp,Damage\n66,0\n70,1\n57,1\n75,0\n", {"value": "Damage", "covariate": "Temp"}),
        ("test", "result\npositive\nnegative\n", {"value": "result"}),
    ],
)
def test_roles_are_guessed(window, model, text, bindings):
    show(window, PRESETS[model].example)
    reading = recognise(Preview(window, text).finish())
    assert reading.preset.key == model
    assert {key: source for key, source in reading.bindings.items() if isinstance(source, str)} == bindings


def test_a_custom_model_takes_data_too(window):
    custom = case("one-misread-coin")
    show(window, custom)
    document = Preview(window, "tosses,heads\n20,13\n").finish()
    assert document.likelihood.args == {**custom.likelihood.args, "n": "tosses"}
    assert document.likelihood.observed == "heads"


def test_rows_that_do_not_fit_are_named(window):
    preview = Preview(window, "k,n\n3,10\n11,10\n")
    assert "row 2 must be at most 10" in preview.words
    assert not preview.control(QPushButton, "Import").isEnabled()


def test_sheet_range_and_direction_can_be_changed(window, tmp_path):
    book = openpyxl.Workbook()
    for value in 1, 0, 1:
        book.active.append([value])
    for row in ["t", 4, 5, 6], ["u", 7, 8, 9]:
        (book["Lives"] if "Lives" in book else book.create_sheet("Lives")).append(row)
    book.save(tmp_path / "both.xlsx")
    preview = Preview(window, path=tmp_path / "both.xlsx")
    assert "3 rows used: sum 2" in preview.words
    preview.choose("Sheet", "Lives")
    preview.choose("Layout", "rows")
    preview.choose("Model", "A waiting time or lifetime")
    type_into(preview.control(QLineEdit, "Range"), "A2:C2\r")
    assert "2 rows used: sum 15" in preview.words
    assert preview.finish().title == "both"


def test_an_unreadable_file_gets_its_reason(window, tmp_path):
    assert "'gone.csv' cannot be read" in Preview(window, path=tmp_path / "gone.csv").words
