from driving import control, settle, show, type_into
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLabel, QLineEdit, QPushButton

from mapgui.model.document import Simulation
from mapgui.model.presets import PRESETS
from mapgui.ui.data.simulate import SimulateDialog


def simulator(window):
    dialog = SimulateDialog(window.page.controller, window.page)
    dialog.show()
    return dialog, window.page.controller


def click(dialog, text):
    QTest.mouseClick(control(dialog, QPushButton, text), Qt.MouseButton.LeftButton)


def test_draws_are_undoable_and_come_again(window):
    dialog, controller = simulator(window)
    assert not controller.modified
    type_into(control(dialog, QLineEdit, "True p"), "0,25")
    type_into(control(dialog, QLineEdit, "Seed"), "42")
    click(dialog, "Clear the data")
    click(dialog, "Draw 100")
    drawn = controller.document
    assert (drawn.simulation, drawn.data.columns["n"][0]) == (Simulation({"p": 0.25}, 42), 100)
    settle(window)
    assert abs(controller.report.posterior.mean - 0.25) < 0.15
    controller.undo_stack.undo()
    assert controller.document.data.columns["n"][0] == 0
    for _ in range(10):
        click(dialog, "Draw 10")
    assert controller.document == drawn
    click(dialog, "Hide the truth")
    assert controller.document.simulation is None


def test_an_impossible_truth_stops_the_drawing(window):
    dialog, _ = simulator(window)
    type_into(control(dialog, QLineEdit, "True p"), "2")
    assert not control(dialog, QPushButton, "Draw 1").isEnabled()
    assert any("at most 1" in label.text() for label in dialog.findChildren(QLabel))


def test_it_follows_a_change_of_model(window):
    show(window, PRESETS["lifetime"].example)
    dialog, controller = simulator(window)
    controller.edit(PRESETS["test"].example, "Change the model")
    settle(window)
    truth = control(dialog, QComboBox, "True state")
    truth.setCurrentIndex(truth.findText("ill"))
    click(dialog, "Draw 100")
    assert list(controller.document.data.columns["result"]).count("positive") > 75
