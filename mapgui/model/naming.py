"""Names in a document: finding a free one, and renaming an unknown wherever it is used."""

from collections.abc import Collection
from typing import TypeVar

from mapgui.model.document import Document, Likelihood, Prior
from mapgui.model.errors import ModelError
from mapgui.model.expression import CONSTANTS, Name
from mapgui.model.rewriting import parsed, substituted, written

Source = TypeVar("Source")


def free_name(document: Document, name: str, taken: Collection[str] = ()) -> str:
    while name in (*document.data.columns, *document.parameter_names, *taken):
        name += "_"
    return name


def refuse_taken_name(document: Document, name: str) -> None:
    if not name:
        raise ModelError("A name must not be empty.")
    users = {
        "a column of the data": [
            *document.data.columns,
            *(n for batch in document.earlier for n in batch.data.columns),
        ],
        "an unknown or a constant": [*document.parameter_names],
        "a derived quantity": [derived.name for derived in document.derived],
    }
    for user, names in users.items():
        if name in names:
            raise ModelError(f"'{name}' is already the name of {user}.")


def with_unknown_renamed(document: Document, index: int, name: str) -> Document:
    old, name = document.unknowns[index].name, name.strip()
    if name == old:
        return document
    refuse_taken_name(document, name)
    if name in CONSTANTS and _renamed(document, name, old) != document:
        raise ModelError(
            f"An expression in this document uses '{name}' as a number, so the unknown needs another name."
        )
    return _renamed(document, old, name)


def _renamed(document: Document, old: str, new: str) -> Document:
    def name(text: str) -> str:
        return new if text == old else text

    def expression(source: Source) -> Source | str:
        tree = parsed(source) if isinstance(source, str) else None
        return written(substituted(tree, {old: Name(new)})) if tree and old in tree.names else source

    def likelihood(part: Likelihood) -> Likelihood:
        return part.but(args={key: expression(source) for key, source in part.args.items()})

    def prior(parts: Prior) -> Prior:
        return tuple(
            part.but(args={key: expression(source) for key, source in part.args.items()}) for part in parts
        )

    view, simulation, loss = document.view, document.simulation, document.loss
    return document.but(
        unknowns=tuple(each.but(name=name(each.name), prior=prior(each.prior)) for each in document.unknowns),
        likelihood=likelihood(document.likelihood),
        earlier=tuple(batch.but(likelihood=likelihood(batch.likelihood)) for batch in document.earlier),
        loss=loss and loss.but(expression=expression(loss.expression)),
        questions=tuple(map(expression, document.questions)),
        derived=tuple(each.but(expression=expression(each.expression)) for each in document.derived),
        group_priors={label: prior(parts) for label, parts in document.group_priors.items()},
        other_priors=tuple(
            each.but(unknown=name(each.unknown), prior=prior(each.prior)) for each in document.other_priors
        ),
        simulation=simulation
        and simulation.but(truth={name(key): value for key, value in simulation.truth.items()}),
        view=view.but(
            quantity=name(view.quantity),
            pins=tuple(pin.but(quantity=name(pin.quantity)) for pin in view.pins),
        ),
    )
