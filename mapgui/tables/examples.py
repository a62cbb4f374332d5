"""A preset's example prior and wording are about its example's data, so they give way when real data come."""

import numpy as np

from mapgui.model.document import Document, Labels, Unknown
from mapgui.model.parsing import parse
from mapgui.model.presets import recognise, starting_document
from mapgui.model.presets.filling import neutral_prior


def without_example(document: Document, before: Document, file_name: str) -> tuple[Document, list[str]]:
    """`document` has the new data, and `before` is the one that was open. Also says what changed."""
    reading, old = recognise(document), recognise(before)
    notes = []
    if before.title in ("", starting_document().title):
        document = document.but(title=file_name)
    if before.earlier:
        kept = document.earlier == before.earlier
        notes.append(
            f"The earlier data {'stay in the prior' if kept else 'belong to the old model, and go'}."
        )
    if reading.preset is None:
        return document, notes
    owned = {(each.name, each.kind): each for each in _own_unknowns(before)}
    unknowns = []
    for index, unknown in enumerate(document.unknowns):
        own = owned.get((unknown.name, unknown.kind))
        if own is None:
            own, note = _neutral(document, index)
            notes += [note] * bool(note)
        example = reading.preset.example
        if own.label == example.unknowns[0].label and example.labels not in (Labels(), document.labels):
            own = own.but(label=_share_of(document.labels))
        unknowns.append(own)
    document = document.but(unknowns=tuple(unknowns))
    if old.preset is not reading.preset:
        lost = [each.name for each in _own_unknowns(before) if each.name not in document.parameter_names]
        notes += [f"Your prior for {name} has no place in this model; Undo brings it back." for name in lost]
    return document, notes


def _own_unknowns(document: Document) -> list[Unknown]:
    """Those whose prior is not simply their preset's. One that earlier data have built on is no longer so."""
    if document.earlier:
        return list(document.unknowns)
    reading = recognise(document)
    examples = (
        dict(zip(reading.unknowns, reading.preset.example.unknowns, strict=True)) if reading.preset else {}
    )
    return [
        each
        for each in document.unknowns
        if each.name not in examples
        or each.but(name="", label="") != examples[each.name].but(name="", label="")
    ]


def _share_of(labels: Labels) -> str:
    return "the chance of a success" if labels == Labels() else f"the chance of '{labels.success}'"


def _neutral(document: Document, index: int) -> tuple[Unknown, str]:
    unknown = document.unknowns[index]
    if unknown.kind == "listed":
        return unknown, "The hypotheses are the example's; change them to your own."
    if unknown.kind == "integer":
        upper = max(unknown.bounds[1], _largest_population(document))
        return unknown.but(upper=upper), f"The prior for {unknown.name} is flat up to {upper:,.0f}."
    prior = neutral_prior(document, index)
    kind = "flat" if prior[0].family == "flat" else "Jeffreys'"
    limits = (("above", prior[0].lower), ("below", prior[0].upper))
    kind += "".join(f", {side} {limit:g}" for side, limit in limits if limit is not None)
    return unknown.but(prior=prior), f"The prior for {unknown.name} is {kind}." * (prior != unknown.prior)


def _largest_population(document: Document) -> float:
    """Well above what the data suggest: ten times the highest serial number, or as if one was recaptured."""
    largest = {}
    for key, source in recognise(document).bindings.items():
        if key in ("value", "marked", "drawn"):
            values = np.atleast_1d(parse(source)(document.data.columns))
            largest[key] = float(values[np.isfinite(values)].max(initial=1))
    return max(10 * largest["value"], largest.get("marked", 0) * largest.get("drawn", 0))
