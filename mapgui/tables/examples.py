"""A preset's example prior and wording are about its example's data, so they give way when real data come."""

import numpy as np

from mapgui.model.document import Component, Document, Labels, Unknown
from mapgui.model.parsing import parse
from mapgui.model.presets import jeffreys_prior, recognise, starting_document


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
    for index, unknown in enumerate(document.unknowns):
        example = reading.preset.example.unknowns[reading.unknowns.index(unknown.name)]
        own = next(
            (
                each
                for each in _own_unknowns(before)
                if (each.name, each.kind) == (unknown.name, unknown.kind)
            ),
            None,
        )
        if own is None:
            own, note = _neutral(document, index)
            notes += [note] * bool(note)
        if own.label == example.label and example.label.endswith("red balls"):
            own = own.but(label=_share_of(document.labels))
        document = document.but(
            unknowns=tuple(own if each is unknown else each for each in document.unknowns)
        )
    if old.preset is not reading.preset:
        lost = [each.name for each in _own_unknowns(before) if each.name not in document.parameter_names]
        notes += [f"Your prior for {name} has no place in this model; Undo brings it back." for name in lost]
    return document, notes


def _own_unknowns(document: Document) -> list[Unknown]:
    """Those whose prior is not simply their preset's."""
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
    # Between 0 and 1 there is no scale to get wrong, and the example's prior is flat.
    if unknown.bounds == (0, 1):
        return unknown, ""
    prior = jeffreys_prior(document, index) or (Component("flat"),)
    kind = "flat" if prior[0].family == "flat" else "Jeffreys'"
    return unknown.but(prior=prior), f"The prior for {unknown.name} starts neutral ({kind})."


def _largest_population(document: Document) -> float:
    """Well above what the data suggest: ten times the highest serial number, or as if one was recaptured."""
    largest = {}
    for key, source in recognise(document).bindings.items():
        if key in ("value", "marked", "drawn"):
            values = np.atleast_1d(parse(source)(document.data.columns))
            largest[key] = float(values[np.isfinite(values)].max(initial=1))
    return max(10 * largest["value"], largest.get("marked", 0) * largest.get("drawn", 0))
