"""The import preview: how a file was read, what its columns are for, and what will be used."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QDialog,
    QFrame,
    QHBoxLayout,
    QProgressBar,
    QScrollArea,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from mapgui.model.document import Document, Likelihood
from mapgui.model.errors import ModelError
from mapgui.model.presets import columns_in
from mapgui.tables import AmbiguousError, Options, Source, Text, open_file
from mapgui.tables.plan import Import, Plan
from mapgui.ui.controller import Controller, as_message
from mapgui.ui.data.attempt import Attempt, Found, attempt, find
from mapgui.ui.data.options import FileModel, OptionsBar
from mapgui.ui.data.roles import RolesForm
from mapgui.ui.data.rows import RowsModel, RowsView
from mapgui.ui.fields import button, plain_label, set_hint, set_plain_tooltip
from mapgui.ui.worker import Worker

_PATIENCE = 0.03
_MOST_NOTES = 4


def import_file(parent: QWidget, controller: Controller, path: str | Path) -> "ImportDialog":
    return ImportDialog(parent, controller, partial(open_file, path), Path(path))


def import_text(parent: QWidget, controller: Controller, text: str) -> "ImportDialog":
    return ImportDialog(parent, controller, partial(Text, text), None)


class ImportDialog(QDialog):
    def __init__(
        self, parent: QWidget, controller: Controller, source: Callable[[], Source], path: Path | None
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Import {path.name if path else 'pasted data'}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.worker = Worker(self)
        self._controller, self._source = controller, cache(source)
        self._name = path.stem if path else ""
        self._options = Options()
        self._data: Import | None = None
        # The last plan that the user had a hand in; it outlives a change in how the file is read.
        self._plan: Plan | None = None
        self._result: Document | None = None
        self._build()
        self.worker.busy_changed.connect(self._show_progress)
        self.finished.connect(lambda: self.worker.close())
        self._reread(self._options)
        self.resize(self.sizeHint().expandedTo(parent.window().size() * 0.86))
        self.open()

    def _build(self) -> None:
        self._bar = OptionsBar(self._reread)
        self._rows = RowsModel(self._controller.document.without_data().but(likelihood=Likelihood("")), self)
        self._file = FileModel(self)
        self._table = RowsView("As read", self._rows)
        self._tabs = QTabWidget()
        self._tabs.addTab(self._table, "As read")
        self._tabs.addTab(RowsView("Top of the file", self._file), "Top of the file")
        self._notes = plain_label(role="hint", wrap=True)
        self._form = RolesForm()
        self._form.changed.connect(self._replan)
        self._tally, self._error = (
            plain_label(role="heading", wrap=True),
            plain_label(role="error", wrap=True),
        )
        self._caution = plain_label(role="hint", wrap=True)
        self._answers = QHBoxLayout()
        self._asking: list[QWidget] = []
        self._progress = QProgressBar(textVisible=False)
        self._progress.setMaximumHeight(8)
        self._ticker = QTimer(self, interval=50)
        self._ticker.timeout.connect(self._show_progress)
        self._import = button("Import", self.accept, "primary")
        self._import.setDefault(True)
        self._lay_out()

    def _lay_out(self) -> None:
        left = QVBoxLayout()
        left.setSpacing(6)
        left.addWidget(self._bar)
        left.addWidget(self._tabs, 1)
        left.addWidget(self._notes)
        right = QScrollArea(widgetResizable=True)
        right.setFrameShape(QFrame.Shape.NoFrame)
        right.setFixedWidth(26 * self.fontMetrics().height() * 3 // 4)
        right.setWidget(self._form)
        top = QHBoxLayout()
        top.setSpacing(18)
        top.addLayout(left, 1)
        top.addWidget(right)
        words = QVBoxLayout()
        words.setSpacing(2)
        for part in self._progress, self._tally, self._error, self._caution:
            words.addWidget(part)
        bottom = QHBoxLayout()
        bottom.addLayout(words, 1)
        bottom.addLayout(self._answers)
        for each in button("Cancel", self.reject), self._import:
            bottom.addWidget(each, 0, Qt.AlignmentFlag.AlignBottom)
        whole = QVBoxLayout(self)
        whole.setSpacing(10)
        whole.addLayout(top, 1)
        whole.addLayout(bottom)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Enter in the range's field changes the reading, which the user must see before importing.
        if not self._bar.is_typing or event.key() == Qt.Key.Key_Escape:
            super().keyPressEvent(event)

    def accept(self) -> None:
        if self._result:
            self._controller.edit(self._result, f"Import {self._name or 'pasted data'}")
            super().accept()

    def _reread(self, options: Options) -> None:
        self._options, self._data = options, None
        self._say(tally="Reading…")
        self._form.setEnabled(False)
        source, arguments = self._source, (options, self._controller.document, self._name, self._plan)
        self.worker.submit(lambda: find(source(), *arguments), self._show_reading, self._fail, _PATIENCE)

    def _show_reading(self, found: Found) -> None:
        self._file.show(found.rows)
        failed = isinstance(found.outcome, ModelError)
        self._tabs.setTabEnabled(0, not failed)
        self._tabs.setCurrentIndex(failed)
        self._form.setVisible(not failed)
        if isinstance(found.outcome, ModelError):
            self._bar.show_options(self._options, self._options, found.sheets, found.rows)
            self._notes.hide()
            self._fail(found.outcome)
            return
        self._data, plan = found.outcome
        notes, self._rows.remarks = self._data.reading.notes, self._data.reading.remarks
        self._bar.show_options(self._options, self._data.reading.options, found.sheets, found.rows)
        more = [f"There are {len(notes) - _MOST_NOTES} more notes in this text's tooltip."] * (
            len(notes) > _MOST_NOTES
        )
        self._notes.setText(" ".join(notes[:_MOST_NOTES] + more))
        set_plain_tooltip(self._notes, "\n".join(notes[:40]) if more else "")
        self._notes.setVisible(bool(notes))
        self._form.setEnabled(True)
        self._form.show_plan(self._data, plan)
        if not self._options.given:
            self._form.setFocus()
        self._attempt(plan)

    def _replan(self, plan: Plan | str) -> None:
        if isinstance(plan, str):
            self.worker.cancel()
            self._say(error=plan)
        else:
            self._plan = plan
            self._attempt(plan)

    def _attempt(self, plan: Plan) -> None:
        if self._data:
            self._say(tally="Counting…")
            self.worker.submit(partial(attempt, self._data, plan), self._show_attempt, self._fail, _PATIENCE)

    def _show_attempt(self, tried: Attempt) -> None:
        self._rows.show(tried.document)
        self._table.fit_columns()
        for name in columns_in(tried.document, tried.document.likelihood.observed)[-1:]:
            self._table.scrollTo(self._rows.index(max(self._table.rowAt(0), 0), self._rows.names.index(name)))
        self._say(tried.tally, str(tried.error or ""), tried.note)
        if tried.error is None:
            self._result = tried.document
            self._import.setEnabled(True)

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, AmbiguousError):
            self._say(error=str(as_message(error)))
            return
        self._say(tally=error.question)
        for text, answer in error.answers.items():
            options = self._options.but(**answer.given)
            choose = button(text[0].upper() + text[1:], partial(self._reread, options), "primary")
            self._answers.addWidget(choose, 0, Qt.AlignmentFlag.AlignBottom)
            self._asking.append(choose)

    def _say(self, tally: str = "", error: str = "", caution: str = "") -> None:
        """Until the next good attempt there is nothing to import."""
        self._result = None
        self._import.setEnabled(False)
        for label, text in (self._tally, tally), (self._error, error), (self._caution, caution):
            set_hint(label, text)
        while self._asking:
            answer = self._asking.pop()
            answer.hide()
            answer.deleteLater()

    def _show_progress(self) -> None:
        fraction = self.worker.fraction
        self._progress.setVisible(self.worker.busy)
        self._progress.setRange(0, 0 if fraction is None else 100)
        self._progress.setValue(round(100 * (fraction or 0)))
        if self.worker.busy:
            self._ticker.start()
        else:
            self._ticker.stop()
