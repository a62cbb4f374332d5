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
        return [other.name for other in document.other_priors], bool(
            jeffreys_prior(document, _index(document))
        )

    def build(self, document: Document) -> None:
        self._name = QLineEdit(placeholderText="A name, if you like")
        self._name.setAccessibleName("Name for this prior")
        keep = self.action("Keep this prior", self._keep, "Keep the prior for comparison")
        self._name.returnPressed.connect(keep.click)
        controls = [
            self._name,
            keep,
            self.action("Add flat", partial(self._add, "Flat", (Component("flat"),))),
        ]
        if jeffreys_prior(document, _index(document)):
            controls.append(self.action("Add Jeffreys'", self._add_jeffreys))
        if names := [other.name for other in document.other_priors]:
            self._kept = Choice("Kept prior", lambda _: None)
            self._kept.show_choice([(name, name) for name in names], names[-1])
            controls += [
                self._kept,
                self.action(
                    "Use",
                    lambda document: with_rival_in_use(document, self._chosen(document)),
                    "Use a kept prior",
                ),
                self.action("Remove", self._remove, "Remove a kept prior"),
            ]
        self.add_row(*controls)

    def _keep(self, document: Document) -> Document:
        return self._add(self._name.text(), _unknown(document).prior, document)

    def _add_jeffreys(self, document: Document) -> Document:
        return self._add("Jeffreys'", jeffreys_prior(document, _index(document)) or (), document)

    def _add(self, name: str, prior: Prior, document: Document) -> Document:
        return with_rival(document, _unknown(document), prior, name)

    def _chosen(self, document: Document) -> NamedPrior:
        return document.other_priors[self._kept.currentIndex()]

    def _remove(self, document: Document) -> Document:
        return document.but(
            other_priors=tuple(each for each in document.other_priors if each is not self._chosen(document))
        )
