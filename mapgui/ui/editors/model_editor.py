"""The Model section: the preset, its formula, and folded away the names and notes."""

from functools import partial

from mapgui.model.captions import formula_line
from mapgui.model.document import Document
from mapgui.model.presets import CUSTOM, preset_key, with_preset
from mapgui.ui.editors.controls import preset_options
from mapgui.ui.editors.panel import Panel

_OPTIONS = [*preset_options(), None, (CUSTOM, "Custom")]


class ModelEditor(Panel):
    def watched(self, document: Document) -> object:
        unknowns = [
            (each.name, each.label, each.kind, each.bounds, [one.label for one in each.hypotheses])
            for each in document.unknowns
        ]
        words = document.title, document.notes, document.labels
        return document.likelihood, document.preset, unknowns, words, list(document.data.columns)

    def build(self, document: Document) -> None:
        words = self.toggle("Names and notes")
        words.setProperty("role", "quiet")
        self.add_heading("Model", "heading", words)
        self.add(self.choice("Model", "", lambda _: _OPTIONS, preset_key, with_preset))
        self.add_hint(lambda document: formula_line(document.likelihood))
        self.add_notice()
        self.add_swap(
            lambda _: words.isChecked(), lambda opened: _WordsEditor(self.controller) if opened else None
        )
        self.add_swap(lambda document: preset_key(document) == CUSTOM, self._custom_editor)

    def _custom_editor(self, custom: bool) -> Panel | None:
        if not custom:
            return None
        from mapgui.ui.editors.custom_editor import CustomEditor

        return CustomEditor(self.controller)


class _WordsEditor(Panel):
    def shape(self, document: Document) -> object:
        return preset_key(document) == CUSTOM, len(document.unknowns), document.likelihood.family

    def build(self, document: Document) -> None:
        from mapgui.ui.editors.custom_editor import UnknownEditor

        self.add_row(
            "Title", self.text_field("Title", "title", lambda d: d.title, lambda d, text: d.but(title=text))
        )
        notes = self.add(
            self.text_box("Notes", "notes", lambda d: d.notes, lambda d, text: d.but(notes=text))
        )
        notes.setPlaceholderText("Notes")
        if preset_key(document) != CUSTOM:
            for index in range(len(document.unknowns)):
                self.add(UnknownEditor(self.controller, index, in_full=False))
        if document.likelihood.family in ("binomial", "bernoulli"):
            for key, title in (("success", "A success"), ("failure", "A failure"), ("trials", "The trials")):
                name = f"Word for {title.lower()}"
                self.add_row(title, self.text_field(name, "", partial(_word, key), partial(_with_word, key)))


def _word(key: str, document: Document) -> str:
    return str(getattr(document.labels, key))


def _with_word(key: str, document: Document, word: str) -> Document:
    return document.but(labels=document.labels.but(**{key: word.strip() or key}))
