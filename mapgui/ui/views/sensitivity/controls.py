"""Keeping, using and removing rival priors."""

from functools import partial

from PySide6.QtWidgets import QLineEdit

from mapgui.compute.sensitivity.rivals import with_rival, with_rival_in_use
from mapgui.model.document import Component, Document, NamedPrior, Prior, Unknown
from mapgui.model.presets import jeffreys_prior
from mapgui.ui.editors.controls import Choice
from mapgui.ui.editors.panel import Panel


def _index(document: Document) -> int:
    """Of the unknown in sight."""
    return next(
        (index for index, each in enumerate(document.unknowns) if each.name == document.view.quantity), 0
    )


def _unknown(document: Document) -> Unknown:
    return document.unknowns[_index(document)]


class RivalControls(Panel):
    def shape(self, document: Document) -> object:
        return [other.name for other in document.other_priors], jeffreys_prior(document, _index(document))

    def build(self, document: Document) -> None:
        """The controls keep their places as priors come and go."""
        self._name = self.add(QLineEdit(placeholderText="A name, if you like"), 1)
        self._name.setAccessibleName("Name for this prior")
        keep = self.add(self.action("Keep this prior", self._keep, "Keep the prior for comparison"))
        self._name.returnPressed.connect(keep.click)
        self.add(self.action("Add flat", partial(self._add_usual, "Flat", (Component("flat"),))))
        if jeffreys := jeffreys_prior(document, _index(document)):
            self.add(self.action("Add Jeffreys'", partial(self._add_usual, "Jeffreys'", jeffreys)))
        self.box.addSpacing(12)
        self._kept = self.add(Choice("Kept prior", lambda _: None), 1)
        use = self.add(self.action("Use", self._use, "Use a kept prior"))
        remove = self.add(self.action("Remove", self._remove, "Remove a kept prior"))
        names = [other.name for other in document.other_priors]
        shown = names or ["None kept yet"]
        self._kept.show_choice([(name, name) for name in shown], shown[-1])
        for control in self._kept, use, remove:
            control.setEnabled(bool(names))

    def _keep(self, document: Document) -> Document:
        return with_rival(document, _unknown(document), _unknown(document).prior, self._name.text())

    def _add_usual(self, name: str, prior: Prior, document: Document) -> Document:
        unknown = _unknown(document)
        return with_rival(document, unknown, prior, f"{unknown.name}: " * (len(document.unknowns) > 1) + name)

    def _use(self, document: Document) -> Document:
        return with_rival_in_use(document, self._chosen(document))

    def _chosen(self, document: Document) -> NamedPrior:
        return document.other_priors[self._kept.currentIndex()]

    def _remove(self, document: Document) -> Document:
        return document.but(
            other_priors=tuple(each for each in document.other_priors if each is not self._chosen(document))
        )
