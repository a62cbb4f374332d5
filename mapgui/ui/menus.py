"""Builds the menus, toolbar and shortcuts from the table of commands."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from mapgui.ui.commands import DATA_BUTTONS, MENUS, TOOLBAR, Command, Submenu
from mapgui.ui.fields import button, without_mnemonic

if TYPE_CHECKING:
    from mapgui.ui.window import MainWindow


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self.actions: dict[str, QAction] = {}
        self._menus: dict[str, QMenu] = {}
        for title, entries in MENUS.items():
            menu = self._menus[title.replace("&", "")] = window.menuBar().addMenu(title)
            for entry in entries:
                if isinstance(entry, Command):
                    menu.addAction(self._action(entry))
                elif isinstance(entry, Submenu):
                    submenu = menu.addMenu(entry.text)
                    submenu.aboutToShow.connect(partial(self._fill, submenu, entry))
                else:
                    menu.addSeparator()
        self._follow_history()
        self.data_actions = [self.actions[name] for name in DATA_BUTTONS]
        window.addToolBar(self._toolbar())

    def _action(self, command: Command) -> QAction:
        action = self.actions[command.name] = QAction(command.text, self._window)
        action.setIconText(command.name)
        action.setMenuRole(command.role)
        if isinstance(command.keys, str):
            action.setShortcut(QKeySequence(command.keys))
        else:
            action.setShortcuts(command.keys)
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(command.text.replace("&", "") + f" ({keys})" * bool(keys))
        action.triggered.connect(partial(self._run, partial(command.run, self._window)))
        return action

    def _run(self, work: Callable[[], object], *_: object) -> None:
        try:
            work()
        except Exception as error:
            self._window.report_error(error)

    def _fill(self, menu: QMenu, submenu: Submenu) -> None:
        menu.clear()
        group = menu.findChild(QActionGroup) or QActionGroup(menu)
        for choice in submenu.choices(self._window):
            action = menu.addAction(without_mnemonic(choice.text))
            action.triggered.connect(partial(self._run, choice.run))
            if choice.checked is not None:
                action.setCheckable(True)
                action.setChecked(choice.checked)
                group.addAction(action)
        if menu.isEmpty():
            menu.addAction("None yet").setEnabled(False)

    def _follow_history(self) -> None:
        history = self._window.history
        for name, available, described in (
            ("Undo", history.canUndoChanged, history.undoTextChanged),
            ("Redo", history.canRedoChanged, history.redoTextChanged),
        ):
            action = self.actions[name]
            action.setEnabled(False)
            available.connect(action.setEnabled)
            described.connect(partial(_name_step, action, name))

    def _toolbar(self) -> QToolBar:
        toolbar = QToolBar("Toolbar", movable=False)
        for name in TOOLBAR:
            if name is None:
                toolbar.addSeparator()
            elif name in self._menus:
                opener = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
                opener.setText(name)
                opener.setMenu(self._menus[name])
                toolbar.addWidget(opener)
            else:
                toolbar.addAction(self.actions[name])
        spacer = QWidget()
        spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        toolbar.addWidget(spacer)
        toolbar.addWidget(button("Present  F5", self.actions["Present"].trigger, "primary"))
        return toolbar


def _name_step(action: QAction, verb: str, step: str) -> None:
    action.setText(f"&{verb} {without_mnemonic(step[:1].lower() + step[1:])}".strip())
