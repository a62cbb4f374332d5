import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QSlider,
    QWidget,
)

from mapgui.ui.controller import Controller
from mapgui.ui.editors.sidebar import Sidebar


class User:
    """Works a sidebar through its visible controls."""

    def __init__(self, qtbot, document):
        self.qtbot = qtbot
        self.controller = Controller(document)
        self.sidebar = Sidebar(self.controller)
        self.controller.refresh()
        self.sidebar.resize(320, 620)
        self.sidebar.show()
        self.sidebar.activateWindow()
        self.settle()

    @property
    def document(self):
        return self.controller.document

    @property
    def prior(self):
        return self.document.unknowns[0].prior

    @property
    def columns(self):
        return {name: column.tolist() for name, column in self.document.data.columns.items()}

    def settle(self):
        self.controller.worker.finish()
        QApplication.processEvents()

    def visible(self, kind):
        return [
            each for each in self.sidebar.findChildren(QWidget) if isinstance(each, kind) and each.isVisible()
        ]

    def find(self, kind, name):
        return next(
            each for each in self.visible(kind) if name in (each.accessibleName(), each.property("text"))
        )

    def field(self, name):
        return self.find(QLineEdit | QPlainTextEdit, name)

    def slider(self, name):
        return self.find(QSlider, name)

    def words(self):
        self.settle()
        return " ".join(label.text() for label in self.visible(QLabel))

    def type(self, name, text):
        field = self.field(name)
        field.setFocus()
        field.selectAll()
        if not text:
            self.qtbot.keyClick(field, Qt.Key.Key_Delete)
        for number, line in enumerate(text.split("\n")):
            if number:
                self.qtbot.keyClick(field, Qt.Key.Key_Return)
            self.qtbot.keyClicks(field, line)
        self.settle()
        return field

    def choose(self, name, text):
        choice = self.find(QComboBox, name)
        assert choice.findText(text) >= 0
        choice.setCurrentText(text)
        self.settle()

    def click(self, text):
        self.qtbot.mouseClick(self.find(QPushButton, text), Qt.MouseButton.LeftButton)
        self.settle()


@pytest.fixture
def open_sidebar(application, qtbot):
    users = []

    def opened(document):
        users.append(User(qtbot, document))
        return users[-1]

    yield opened
    for user in users:
        user.controller.close()
        user.sidebar.close()
        user.sidebar.deleteLater()
