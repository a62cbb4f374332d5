"""The Prior section: for each unknown its components or its hypotheses, and any group's own prior."""

from functools import partial

from mapgui.model.captions import prior_hint
from mapgui.model.checking.likelihood import outcome_label
from mapgui.model.document import Document, Unknown
from mapgui.model.priors import Place, with_added_component
from mapgui.ui.controller import Controller
from mapgui.ui.editors.component_editor import ComponentEditor, posterior_shape
from mapgui.ui.editors.controls import Options
from mapgui.ui.editors.limits import add_limits
from mapgui.ui.editors.panel import Panel

_MOST_GROUPS = 50


class PriorEditor(Panel):
    def watched(self, document: Document) -> object:
        parts = (
            document.unknowns,
            document.group_priors,
            document.likelihood,
            document.labels,
            document.view.settings,
        )
        return parts, document.preset, document.likelihood.group and document.data

    def shape(self, document: Document) -> object:
        several = len(document.unknowns) > 1
        return [(each.kind, several and each.name) for each in document.unknowns], document.likelihood.group

    def build(self, document: Document) -> None:
        for index, unknown in enumerate(document.unknowns):
            if index:
                self.box.addSpacing(6)
            self.add_heading(f"Prior for {unknown.name}" if len(document.unknowns) > 1 else "Prior", "prior")
            if unknown.kind == "listed":
                from mapgui.ui.editors.hypotheses_editor import HypothesesEditor

                self.add(HypothesesEditor(self.controller))
                continue
            if unknown.kind == "integer":
                add_limits(
                    self, "Range", f"unknowns/{index}", partial(_unknown, index), partial(_with_limit, index)
                )
            self.add(_Components(self.controller, Place(index)))
        if document.likelihood.group is not None and document.unknowns[0].kind != "listed":
            self.add(_GroupPriors(self.controller))


def _unknown(index: int, document: Document) -> Unknown:
    return document.unknowns[index]


def _with_limit(index: int, document: Document, limit: dict[str, float | None]) -> Document:
    return document.with_unknown(index, **limit)


class _Components(Panel):
    def __init__(self, controller: Controller, place: Place) -> None:
        super().__init__(controller)
        self._place = place

    def watched(self, document: Document) -> object:
        own = self._place.prior(document), document.unknowns[self._place.unknown]
        return own, document.likelihood, document.labels, document.view.settings, document.preset

    def shape(self, document: Document) -> object:
        return len(self._place.prior(document))

    def build(self, document: Document) -> None:
        place, prior = self._place, self._place.prior(document)
        limits = self.toggle(
            "Limits…", opened=any(part.lower is not None or part.upper is not None for part in prior)
        )
        for part in range(len(prior)):
            if part:
                self.box.addSpacing(6)
            self.add(ComponentEditor(self.controller, place, part, limits.isChecked))
        self.add_hint(lambda document: prior_hint(document, place))
        self.add_row(self.action("Add component", self._with_another, "Add a component to the prior"), limits)
        # A whole number's own range stands just above.
        if document.unknowns[place.unknown].kind == "integer" and len(prior) == 1:
            limits.hide()

    def _with_another(self, document: Document) -> Document:
        place, unknown = self._place, document.unknowns[self._place.unknown]
        fallback = posterior_shape(self.controller, unknown.name)
        return place.with_prior(document, with_added_component(place.prior(document), unknown, fallback))


class _GroupPriors(Panel):
    def shape(self, document: Document) -> object:
        return list(document.group_priors)

    def build(self, document: Document) -> None:
        for label in document.group_priors:
            share = self.action("Use the shared prior", partial(_without_own_prior, label))
            share.setProperty("role", "quiet")
            self.add_heading(f"Prior of {label}", "prior", share)
            self.add(_Components(self.controller, Place(0, label)))
        asking = self.add(self.toggle("Give a group its own prior…"))
        self.add_swap(
            lambda _: asking.isChecked(), lambda opened: _GroupChoice(self.controller) if opened else None
        )


class _GroupChoice(Panel):
    def watched(self, document: Document) -> object:
        return document.data

    def build(self, document: Document) -> None:
        self.add(
            self.choice("Group to give its own prior", "", _sharing_groups, lambda _: "", _with_own_prior)
        )


def _sharing_groups(document: Document) -> Options:
    column = document.data.columns.get(document.likelihood.group or "")
    cells = [] if column is None else list(dict.fromkeys(column.tolist()))[:_MOST_GROUPS]
    labels = (outcome_label(cell) for cell in cells if cell == cell != "")
    return [("", "Which group?"), *((label, label) for label in labels if label not in document.group_priors)]


def _with_own_prior(document: Document, label: str) -> Document:
    return Place(0, label).with_prior(document, document.unknowns[0].prior)


def _without_own_prior(label: str, document: Document) -> Document:
    return document.but(
        group_priors={key: prior for key, prior in document.group_priors.items() if key != label}
    )
