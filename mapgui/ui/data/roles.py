"""The part of the import preview where the model is chosen and the columns get their roles."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFormLayout, QHBoxLayout, QMenu, QVBoxLayout, QWidget

from mapgui.model.checking.likelihood import outcome_label
from mapgui.model.presets import CUSTOM, Role, preset_key
from mapgui.tables.guessing import plan_for, with_source
from mapgui.tables.plan import AT_LEAST, AT_MOST, FLAG, SPREADS, Import, Level, Plan, narrowed
from mapgui.tables.words import ABOVE, BELOW, MISSING, Meaning, Word
from mapgui.ui.editors.controls import Choice, Options, preset_options
from mapgui.ui.fields import NumberField, TextField, button, plain_label, without_mnemonic

_NONE, _NUMBER, _COLUMN = "none", "number", "column "
_ALWAYS_COLUMNS = ("value", "covariate", "upper", "frequency", "group", FLAG.key)
_MOST_FLAGS = 6
_TITLES = {"upper": "Upper bound"}
_ABSENT = {"trials": "one in each row", "exposure": "1 in each row", "size": "1 in each row"}
_MEANINGS = {BELOW: "below a limit", ABOVE: "above a limit", MISSING: "missing"}


class RolesForm(QWidget):
    """Emits `changed` with a new plan, or with the reason why a half-typed number gives none."""

    changed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._data: Import
        self.plan: Plan | None = None
        self._chosen_roles: set[str] = set()
        self._model = Choice("Model", self._choose_model)
        self.setFocusProxy(self._model)
        self._filter = TextField("Use only rows where", lambda text: self._edit(row_filter=text))
        self._filter.setPlaceholderText("for example, x > 0")
        self._pick = button("Pick", lambda: None)
        self._menu = QMenu(self._pick)
        self._menu.aboutToShow.connect(self._offer_conditions)
        self._pick.setMenu(self._menu)
        self._rows = QWidget()
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        for part in (
            plain_label("Model", "heading"),
            self._model,
            plain_label("Columns", "likelihood"),
            self._rows,
        ):
            self._layout.addWidget(part)
        self._layout.addWidget(plain_label("Use only rows where"))
        self._layout.addWidget(_side_by_side(self._filter, self._pick, stretch=(1, 0)))
        self._layout.addStretch()
        self._layout.insertSpacing(2, 6)

    def show_plan(self, data: Import, plan: Plan) -> None:
        self._data, self.plan = data, plan
        own = [(CUSTOM, "This document's own model"), None] if preset_key(data.document) == CUSTOM else []
        self._model.show_choice([*own, *preset_options()], plan.model)
        self._filter.show_text(plan.row_filter)
        self._pick.setEnabled(any(data.levels.values()))
        self._rebuild(plan)

    def _rebuild(self, plan: Plan) -> None:
        focused = self._rows.focusWidget()
        name = focused.accessibleName() if focused and focused.hasFocus() else None
        old, self._rows = self._rows, QWidget()
        form = QFormLayout(self._rows, fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.setContentsMargins(0, 0, 0, 6)
        # A title may quote a long cell.
        widest = self.fontMetrics().horizontalAdvance("The truth is then  ")
        for role in self._data.roles(plan):
            for title, control in self._controls(plan, role):
                label = plain_label(
                    self.fontMetrics().elidedText(title, Qt.TextElideMode.ElideMiddle, widest)
                )
                form.addRow(label, control)
        self._layout.replaceWidget(old, self._rows)
        old.hide()
        old.deleteLater()
        self._rows.show()
        controls = [each for each in self._rows.findChildren(QWidget) if each.accessibleName()]
        for before, after in zip([self._model, *controls], [*controls, self._filter], strict=True):
            self.setTabOrder(before, after)
            if after.accessibleName() == name:
                after.setFocus(Qt.FocusReason.OtherFocusReason)

    def _controls(self, plan: Plan, role: Role) -> list[tuple[str, QWidget]]:
        data, title, column = self._data, _TITLES.get(role.key, role.title), plan.column(role.key)
        rows = [(title, self._source(plan, role, title))]
        if role.key == "value" and column and data.needs_success(plan):
            levels = data.levels[column] + [1.0] * (data.levels[column] == [0])
            rows.append(("A success is", self._level("A success is", levels, plan.success, "success")))
        if role.key == "value":
            rows += [row for word, meaning in data.meanings(plan) for row in self._meaning(word, meaning)]
        if role is FLAG and column and data.levels[column]:
            rows.append(
                (
                    "Censored if it is",
                    self._level("Censored if it is", data.levels[column], plan.flagged, "flagged"),
                )
            )
            sides = [(AT_LEAST, "at least the value"), (AT_MOST, "at most the value")]
            rows.append(
                (
                    "The truth is then",
                    _choice("The truth is then", sides, plan.side, lambda side: self._edit(side=side)),
                )
            )
        return rows

    def _source(self, plan: Plan, role: Role, title: str) -> QWidget:
        data, source = self._data, plan.sources.get(role.key)
        takes_labels = role.key == "group" or (role.key == "value" and data.takes_labels(plan))
        names = [
            name
            for name, levels in data.levels.items()
            if name == source
            or (0 < len(levels) <= _MOST_FLAGS if role is FLAG else takes_labels or name in data.numeric)
        ]
        options = [(_COLUMN + name, name) for name in names]
        if role.key not in _ALWAYS_COLUMNS:
            options.append((_NUMBER, "one number:"))
        if role.key in SPREADS:
            options.insert(0, (_NONE, "estimate from the data"))
        elif role is FLAG and plan.column("value") in data.reading.censored:
            options.insert(0, (_NONE, "as marked in the cells"))
        elif role.default is None and (source is None or not role.required):
            options.insert(0, (_NONE, "choose…" if role.required else _ABSENT.get(role.key, "none")))
        key = _NONE if source is None else _COLUMN + source if isinstance(source, str) else _NUMBER
        choice = _choice(title, options, key, partial(self._choose_source, role))
        if source is None or isinstance(source, str):
            return choice
        return self._with_number(choice, source, partial(self._type_number, role))

    def _meaning(self, word: Word, meaning: Meaning) -> Iterator[tuple[str, QWidget]]:
        def mean(side: int | None, limit: str | float | None, show: Callable[[Plan], None]) -> None:
            assert self.plan
            show(replace(self.plan, meanings={**self.plan.meanings, word.title: Meaning(side, limit)}))

        title, side, limit = f"{word.title} is", meaning.side, meaning.limit
        options = [("None", "choose…")] * (side is None) + [(str(k), text) for k, text in _MEANINGS.items()]
        yield title, _choice(title, options, str(side), lambda key: mean(int(key), limit, self._replan))
        if not side or word.numbers:
            return
        names = [name for name in self._data.numeric if name not in self._data.words]
        choice = _choice(
            f"The limit for {word.title}",
            [(_NUMBER, "one number:"), *((_COLUMN + name, name) for name in names)],
            _COLUMN + limit if isinstance(limit, str) else _NUMBER,
            lambda key: mean(side, None if key == _NUMBER else key.removeprefix(_COLUMN), self._replan),
        )
        if isinstance(limit, str):
            yield "The limit", choice
        else:
            yield "The limit", self._with_number(choice, limit, lambda typed: mean(side, typed, self._change))

    def _with_number(self, choice: Choice, value: float | None, take: Callable[[float], None]) -> QWidget:
        number = NumberField(f"{choice.accessibleName()}, as a number", take)
        number.show_number(value)
        number.invalid.connect(lambda _, reason: self.changed.emit(reason or self.plan))
        return _side_by_side(choice, number, stretch=(3, 2))

    def _level(self, name: str, levels: list[Level], chosen: Level | None, field: str) -> Choice:
        by_label = {outcome_label(level): level for level in levels}
        options = [(label, label) for label in by_label]
        key = "" if chosen is None else outcome_label(chosen)
        return _choice(name, options, key, lambda label: self._edit(**{field: by_label[label]}))

    def _choose_model(self, model: str) -> None:
        assert self.plan
        # Guesses that were made for another model are no guide.
        chosen = {key: source for key, source in self.plan.sources.items() if key in self._chosen_roles}
        self._replan(plan_for(self._data, model, replace(self.plan, sources=chosen)))

    def _choose_source(self, role: Role, key: str) -> None:
        assert self.plan
        self._chosen_roles.add(role.key)
        number = 1.0 if role.default is None else role.default
        source = None if key == _NONE else number if key == _NUMBER else key.removeprefix(_COLUMN)
        self._replan(with_source(self._data, self.plan, role.key, source))

    def _type_number(self, role: Role, number: float) -> None:
        assert self.plan
        self._edit(sources={**self.plan.sources, role.key: number})

    def _replan(self, plan: Plan) -> None:
        self.show_plan(self._data, plan)
        self.changed.emit(plan)

    def _change(self, plan: Plan) -> None:
        """For changes that leave the controls as they are."""
        self.plan = plan
        self.changed.emit(plan)

    def _edit(self, **changes: object) -> None:
        self._change(Plan(**{**vars(self.plan), **changes}))

    def _offer_conditions(self) -> None:
        self._menu.clear()
        for name, levels in self._data.levels.items():
            if levels:
                menu = self._menu.addMenu(without_mnemonic(name))
                for level in levels:
                    text = without_mnemonic(f"is {outcome_label(level)}")
                    menu.addAction(text, partial(self._add_condition, name, level))

    def _add_condition(self, column: str, level: Level) -> None:
        assert self.plan
        self._replan(replace(self.plan, row_filter=narrowed(self.plan.row_filter, column, level)))


def _choice(name: str, options: Options, key: str, choose: Callable[[str], None]) -> Choice:
    choice = Choice(name, choose)
    choice.show_choice(options, key)
    return choice


def _side_by_side(*widgets: QWidget, stretch: tuple[int, ...]) -> QWidget:
    row = QWidget()
    layout = QHBoxLayout(row)
    layout.setContentsMargins(0, 0, 0, 0)
    for widget, share in zip(widgets, stretch, strict=True):
        layout.addWidget(widget, share)
    return row
