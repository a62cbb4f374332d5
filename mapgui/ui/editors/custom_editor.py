"""A custom model: any family, any expressions, and the unknowns themselves."""

from collections.abc import Callable
from functools import partial

from mapgui.families import FAMILIES
from mapgui.model.custom import (
    with_argument,
    with_kind,
    with_likelihood_family,
    with_second_unknown,
    without_unknown,
)
from mapgui.model.document import Document
from mapgui.model.knobs.prior import argument_label
from mapgui.model.naming import with_unknown_renamed
from mapgui.model.parsing import parse
from mapgui.model.presets import CUSTOM, Change
from mapgui.model.rewriting import number_text
from mapgui.ui.controller import Controller
from mapgui.ui.editors.controls import Options, family_options
from mapgui.ui.editors.limits import add_limits
from mapgui.ui.editors.panel import Panel, Run, T, Write

_KINDS: Options = [("continuous", "any number"), ("integer", "a whole number"), ("listed", "one of a list")]
_ROW_FIELDS = {
    "observed_upper": ("Upper bound", "Upper end of a censored value"),
    "weight": ("Weight", "How many times a row counts"),
}


class _StayingCustom(Panel):
    """An edit that happens to arrive at a preset must not take this editor away from under the user."""

    def commit(self, run: Run, name: str, write: Write[T], value: T, merge: object = None) -> None:
        super().commit(
            run, name, lambda document, value: write(document.but(preset=CUSTOM), value), value, merge
        )


class CustomEditor(_StayingCustom):
    def shape(self, document: Document) -> object:
        return len(document.unknowns)

    def build(self, document: Document) -> None:
        family = self.choice(
            "Likelihood family",
            "likelihood/family",
            _families,
            lambda d: d.likelihood.family,
            with_likelihood_family,
        )
        self.add_row("Family", family)
        self.add_notice()
        self.add(_Arguments(self.controller))
        for index in range(len(document.unknowns)):
            self.box.addSpacing(6)
            self.add(UnknownEditor(self.controller, index, in_full=True))
        likelihood = document.likelihood
        more = self.toggle(
            "More options…",
            opened=any(
                each is not None for each in (likelihood.observed_upper, likelihood.weight, likelihood.group)
            ),
        )
        if len(document.unknowns) == 1:
            other = self.action("Add an unknown", self._custom(with_second_unknown))
            self.on_refresh(lambda document: other.setEnabled(document.unknowns[0].kind == "continuous"))
        else:
            other = self.action(
                "Remove unknown 2",
                self._custom(lambda d: without_unknown(d, len(d.unknowns) - 1)),
                "Remove an unknown",
            )
        self.add_row(other, more)
        self.add_swap(lambda _: more.isChecked(), lambda opened: _Rows(self.controller) if opened else None)

    @staticmethod
    def _custom(write: Callable[[Document], Document]) -> Callable[[Document], Document]:
        return lambda document: write(document.but(preset=CUSTOM))


def _families(document: Document) -> Options:
    with_table = document.unknowns[0].kind == "listed" or document.likelihood.family == "table"
    return [
        *family_options(),
        None,
        ("formula", "A formula"),
        *[("table", "A table of outcomes")] * with_table,
    ]


class _Arguments(_StayingCustom):
    def shape(self, document: Document) -> object:
        return _argument_labels(document), document.likelihood.family == "formula"

    def build(self, document: Document) -> None:
        if document.likelihood.family != "formula" or document.likelihood.observed is not None:
            field = self.text_field(
                "Observed",
                "likelihood/observed",
                partial(_source, "observed"),
                partial(_with_source, "observed"),
            )
            self.add_row("Observed", field)
        for name, label in _argument_labels(document).items():
            field = self.text_field(
                f"Likelihood {name}",
                f"likelihood/args/{name}",
                partial(_argument, name),
                partial(_with_argument, name),
            )
            self.add_row(label, field)


def _argument_labels(document: Document) -> dict[str, str]:
    """A name that the family does not have is shown too, so that it can be emptied."""
    likelihood = document.likelihood
    family = FAMILIES.get(likelihood.family)
    labels = {argument.name: argument_label(argument) for argument in family.arguments} if family else {}
    labels |= {"log_density": "Log density"} if likelihood.family == "formula" else {}
    return labels | {name: name for name in likelihood.args if name not in labels}


def _shown(source: str | float | None) -> str:
    return source if isinstance(source, str) else "" if source is None else number_text(source)


def _readable(text: str, what: str) -> str:
    if text.strip():
        parse(text, what)
    return text.strip()


def _argument(name: str, document: Document) -> str:
    return _shown(document.likelihood.args.get(name))


def _with_argument(name: str, document: Document, text: str) -> Document:
    return with_argument(document, name, _readable(text, f"The likelihood's {name}"))


def _source(key: str, document: Document) -> str:
    return _shown(getattr(document.likelihood, key))


def _with_source(key: str, document: Document, text: str) -> Document:
    return document.but(
        likelihood=document.likelihood.but(**{key: _readable(text, "The expression") or None})
    )


class _Rows(_StayingCustom):
    def build(self, document: Document) -> None:
        for key, (label, name) in _ROW_FIELDS.items():
            field = self.text_field(
                name, f"likelihood/{key}", partial(_source, key), partial(_with_source, key)
            )
            field.setPlaceholderText(name.lower())
            self.add_row(label, field)
        self.add_row(
            "Groups",
            self.choice(
                "Group column", "likelihood/group", _columns, lambda d: d.likelihood.group or "", _with_group
            ),
        )


def _columns(document: Document) -> Options:
    names = dict.fromkeys([*document.data.columns, *filter(None, [document.likelihood.group])])
    return [("", "no groups"), *((name, f"by {name}") for name in names)]


def _with_group(document: Document, column: str) -> Change:
    changed = document.but(likelihood=document.likelihood.but(group=column or None), group_priors={})
    return Change(
        changed, "The groups' own priors went with them. Undo brings them back." * bool(document.group_priors)
    )


class UnknownEditor(Panel):
    """Its name and meaning; `in_full`, also its kind and limits."""

    def __init__(self, controller: Controller, index: int, *, in_full: bool) -> None:
        super().__init__(controller)
        self._index, self._in_full = index, in_full

    def shape(self, document: Document) -> object:
        return document.unknowns[self._index].kind == "continuous"

    def build(self, document: Document) -> None:
        index, path = self._index, f"unknowns/{self._index}"
        title = f"Unknown {index + 1}" if len(document.unknowns) > 1 else "Unknown"
        name = self.text_field(
            f"{title} name",
            f"{path}/name",
            lambda d: d.unknowns[index].name,
            lambda d, text: with_unknown_renamed(d, index, text),
        )
        label = self.text_field(
            f"{title} meaning",
            "",
            lambda d: d.unknowns[index].label,
            lambda d, text: d.with_unknown(index, label=text),
        )
        self.add_row(title, name)
        self.add_row("It stands for", label)
        if not self._in_full:
            return
        if len(document.unknowns) == 1 or document.unknowns[index].kind != "continuous":
            kind = self.choice(
                f"{title} kind",
                f"{path}/kind",
                lambda _: _KINDS,
                lambda d: d.unknowns[index].kind,
                lambda d, kind: with_kind(d.but(preset=CUSTOM), index, kind),
            )
            self.add_row("It is", kind)
        # A whole number's range is edited beside its prior.
        if document.unknowns[index].kind == "continuous":
            add_limits(
                self,
                title,
                path,
                lambda d: d.unknowns[index],
                lambda d, limit: d.with_unknown(index, **limit),
            )
