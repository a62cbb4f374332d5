from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QSlider

from mapgui.model.knobs import prior_knobs
from mapgui.model.presets import starting_document
from mapgui.ui.editors.knob_list import KnobList

LEFT = Qt.MouseButton.LeftButton


def drag_until(qtbot, slider, arrived):
    qtbot.mousePress(slider, LEFT, pos=QPoint(8, slider.height() // 2))
    for x in range(8, slider.width()):
        qtbot.mouseMove(slider, QPoint(x, slider.height() // 2))
        if arrived():
            break
    qtbot.mouseRelease(slider, LEFT, pos=QPoint(x, slider.height() // 2))


def test_the_mouse_reaches_beta_5_5_in_two_undo_steps(qtbot, open_sidebar):
    user = open_sidebar(starting_document())
    drag_until(qtbot, user.slider("prior α"), lambda: user.prior[0].args["alpha"] == 5)
    drag_until(qtbot, user.slider("prior β"), lambda: user.prior[0].args["beta"] == 5)
    assert user.prior[0].args == {"alpha": 5, "beta": 5}
    assert user.field("prior α").text() == "5"
    assert "Like having seen 4 red among 8 before." in user.words()
    assert (user.controller.undo_stack.count(), user.controller.dragging) == (2, False)
    user.controller.undo_stack.undo()
    assert user.field("prior β").text() == "1"


def test_ends_hold_during_a_drag_and_then_make_room(open_sidebar):
    user = open_sidebar(starting_document())
    slider = user.slider("prior α")
    slider.setSliderDown(True)
    slider.setValue(slider.maximum())
    assert (slider.value(), user.prior[0].args["alpha"]) == (slider.maximum(), 100)
    slider.setSliderDown(False)
    assert slider.value() < slider.maximum()
    assert user.prior[0].args["alpha"] == 100


def test_successes_give_way_to_trials_and_come_back(open_sidebar):
    user = open_sidebar(starting_document())
    slider = user.slider("data Drawn, n")
    slider.setSliderDown(True)
    slider.setValue(4)
    assert user.columns == {"k": [4], "n": [4]}
    slider.setValue(20)
    slider.setSliderDown(False)
    assert user.columns == {"k": [7], "n": [20]}
    assert user.slider("data Red, k").maximum() == 20


def test_arrow_keys_move_a_slider_and_the_wheel_does_not(qtbot, open_sidebar):
    user = open_sidebar(starting_document())
    slider = user.slider("data Red, k")
    qtbot.keyClick(slider, Qt.Key.Key_Right)
    wheel = QWheelEvent(
        QPointF(5, 5), QPointF(5, 5), QPoint(), QPoint(0, 120), Qt.MouseButton.NoButton,
        Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False,
    )  # fmt: skip
    QApplication.sendEvent(slider, wheel)
    assert user.columns["k"] == [8]


def test_typing_is_left_alone_and_is_one_undo_step(open_sidebar):
    user = open_sidebar(starting_document())
    assert user.type("prior α", "2,50").text() == "2,50"
    assert user.prior[0].args["alpha"] == 2.5
    assert user.controller.undo_stack.count() == 1


def test_unreadable_and_invalid_numbers_mark_their_field(qtbot, open_sidebar):
    user = open_sidebar(starting_document())
    field = user.type("prior α", "1e")
    assert field.property("invalid")
    assert "not a number" in user.controller.message
    qtbot.keyClick(field, Qt.Key.Key_Escape)
    assert user.controller.message is None
    assert "must be above 0; it is -2" in user.type("prior β", "-2").accessibleDescription()
    assert not user.type("prior β", "2").property("invalid")
    assert "at most 10; it is 11" in user.type("data Red, k", "11").accessibleDescription()


def test_a_strip_stands_alone_and_stays_in_step(qtbot, open_sidebar):
    user = open_sidebar(starting_document())
    strip = KnobList(user.controller, prior_knobs, horizontal=True).follow()
    qtbot.addWidget(strip)
    strip.show()
    user.type("prior β", "3")
    assert [row.field.text() for row in strip.rows] == ["1", "3"]
    assert strip.rows[0].y() == strip.rows[1].y()
    qtbot.keyClick(strip.findChild(QSlider), Qt.Key.Key_Right)
    assert user.field("prior α").text() == "1.1"
