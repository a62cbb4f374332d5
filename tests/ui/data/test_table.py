import pytest
from driving import control, settle, show, type_into
from numpy import nan
from numpy.testing import assert_array_equal
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QInputDialog, QLabel, QLineEdit, QPushButton, QTableView

from mapgui.model.presets import PRESETS, with_data
from mapgui.model.table import Table
from mapgui.ui.data.table import DataTable

CTRL = Qt.KeyboardModifier.ControlModifier


class Sheet:
    def __init__(self, window):
        data = Table({"k": [1, 2, nan], "n": [4, 5, 6], "who": ["a", "=b", "c"]})
        show(window, with_data(PRESETS["proportion"].example, data, {"value": "k", "trials": "n"}))
        self.window, self.controller = window, window.page.controller
        self.table = DataTable(self.controller, window.page)
        self.table.show()
        self.table.activateWindow()
        QTest.qWaitForWindowActive(self.table)
        self.view = control(self.table, QTableView, "Data")

    def select(self, row, column):
        place = self.view.visualRect(self.view.model().index(row, column)).center()
        QTest.mouseClick(self.view.viewport(), Qt.MouseButton.LeftButton, pos=place)

    def type(self, row, column, text):
        self.select(row, column)
        QTest.keyClick(self.view, Qt.Key.Key_F2)
        type_into(self.view.focusWidget(), text + "\r")
        QApplication.processEvents()

    def paste(self, row, column, text):
        self.select(row, column)
        QApplication.clipboard().setText(text)
        QTest.keyClick(self.view, Qt.Key.Key_V, CTRL)

    def click(self, text):
        menu = control(self.table, QPushButton, "Edit").menu()
        next(action for action in menu.actions() if action.text() == text).trigger()

    def column(self, name):
        return self.controller.document.data.columns[name]

    @property
    def words(self):
        settle(self.window)
        return " ".join(label.text() for label in self.table.findChildren(QLabel) if label.isVisible())

    @property
    def mean(self):
        settle(self.window)
        return self.controller.report.posterior.mean


@pytest.fixture
def sheet(window):
    return Sheet(window)


def test_the_answer_follows_an_edit_and_its_undo(sheet):
    assert sheet.view.model().index(2, 3).data() == "missing a value"
    sheet.type(2, 0, "6")
    assert sheet.mean == pytest.approx(10 / 17)
    assert "3 rows used: sum 9" in sheet.words
    QTest.keyClick(sheet.view, Qt.Key.Key_Z, CTRL)
    assert sheet.mean == pytest.approx(4 / 11)
    assert sheet.view.model().index(2, 0).data() == ""


def test_typing_in_the_last_row_adds_one(sheet):
    sheet.type(3, 1, "2,5")
    assert_array_equal(sheet.column("n"), [4, 5, 6, 2.5])
    assert sheet.view.model().rowCount() == 5


@pytest.mark.parametrize(
    ("text", "cause"), [("many", "holds numbers"), ("1,234", "ambiguous"), ("<3", "censored")]
)
def test_a_bad_cell_is_refused_with_the_cause(sheet, text, cause):
    sheet.type(0, 0, text)
    assert cause in sheet.words
    assert sheet.controller.undo_stack.count() == 0


@pytest.mark.parametrize("text", ["0\t7\r\n\t8\r\n3\t9\r\n", "k,n\n0,7\n,8\n3,9", "0 7\nNA 8\n3 9"])
def test_a_paste_overwrites_and_extends_in_one_step(sheet, text):
    sheet.paste(1, 0, text)
    assert_array_equal([sheet.column("k"), sheet.column("n")], [[1, 0, nan, 3], [4, 7, 8, 9]])
    assert sheet.controller.undo_stack.count() == 1


def test_copied_text_stays_text(sheet):
    QTest.keyClick(sheet.view, Qt.Key.Key_A, CTRL)
    QTest.keyClick(sheet.view, Qt.Key.Key_C, CTRL)
    assert QApplication.clipboard().text().splitlines() == [
        "k\tn\twho",
        "1.0\t4.0\ta",
        "2.0\t5.0\t'=b",
        "\t6.0\tc",
    ]


def test_a_row_stays_off_as_rows_come_and_go(sheet):
    sheet.select(1, 3)
    QTest.keyClick(sheet.view, Qt.Key.Key_Space)
    assert sheet.mean == pytest.approx(2 / 6)
    assert "1 switched off" in sheet.words
    sheet.select(0, 0)
    sheet.click("Insert a row")
    assert sheet.controller.document.rows_off == (2,)
    sheet.select(1, 0)
    sheet.click("Delete rows")
    assert sheet.controller.document.rows_off == (1,)
    assert list(sheet.column("who")) == ["", "=b", "c"]
    sheet.select(1, 0)
    sheet.click("Switch rows off or on")
    assert sheet.controller.document.rows_off == ()


def test_columns_come_and_go_but_not_those_in_use(sheet):
    sheet.click("Add a column…")
    question = sheet.table.findChild(QInputDialog)
    type_into(question.findChild(QLineEdit), "site\r")
    sheet.table.activateWindow()
    sheet.type(0, 3, "north")
    assert list(sheet.column("site")) == ["north", "", ""]
    for column in 2, 0:
        sheet.select(0, column)
        sheet.click("Delete columns")
    assert list(sheet.controller.document.data.columns) == ["k", "n", "site"]
    assert "'k' cannot be deleted" in sheet.words


def test_cells_are_cleared_and_rows_filtered(sheet):
    sheet.select(1, 2)
    QTest.keyClick(sheet.view, Qt.Key.Key_Delete)
    assert list(sheet.column("who")) == ["a", "", "c"]
    type_into(control(sheet.table, QLineEdit, "Use only rows where"), "n > 4")
    assert sheet.mean == pytest.approx(3 / 7)
    assert sheet.view.model().index(0, 3).data() == "filtered out"
