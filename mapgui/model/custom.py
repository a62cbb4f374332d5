"""Edits of a custom model: another family of likelihood, another kind of unknown, a second unknown."""

import math

import numpy as np

from mapgui.families import FAMILIES
from mapgui.model.document import Component, Document, Hypothesis, Likelihood, Unknown
from mapgui.model.errors import ModelError
from mapgui.model.hypotheses import without
from mapgui.model.naming import free_name
from mapgui.model.parsing import quote_name
from mapgui.model.presets import Change, columns_in
from mapgui.model.priors import Shape, component_shape
from mapgui.model.rewriting import as_argument, names_in, parsed

# The argument that an unknown most often stands for, first.
_USUALLY_UNKNOWN = (
    "p",
    "mean",
    "location",
    "log_mean",
    "rate",
    "high",
    "population",
    "scale",
    "alpha",
    "shape",
)
_SAME_JOB = {"mean": "location", "location": "mean", "sd": "scale", "scale": "sd"}
_FLAT = (Component("flat"),)


def with_likelihood_family(document: Document, name: str) -> Document:
    """Keeps the arguments that the two families share, and sees that the unknown has a place."""
    old, unknown = document.likelihood, document.unknowns[0]
    if document.summary and name != "normal":
        raise ModelError("Data given as n, mean and sd need the normal family. Enter them as a list first.")
    observed = old.observed or quote_name(
        next(iter(columns_in(document, *old.args.values())), free_name(document, "x"))
    )
    kept = Likelihood(name, observed, weight=old.weight, group=old.group)
    if name == "formula":
        term = observed if observed.isidentifier() else f"({observed})"
        density = f"-({term} - {quote_name(unknown.name)})^2 / 2"
        return document.but(likelihood=kept.but(observed=None, args={"log_density": density}))
    if name == "table":
        return document.but(
            likelihood=kept.but(outcomes=(0, 1), probabilities=((0.5, 0.5),) * len(unknown.hypotheses))
        )
    args = {
        argument.name: old.args.get(
            argument.name, old.args.get(_SAME_JOB.get(argument.name, ""), argument.typical)
        )
        for argument in FAMILIES[name].arguments
        if argument.default is None or argument.name in old.args
    }
    for each in document.unknowns:
        vacant = (key for key in (*_USUALLY_UNKNOWN, *args) if key in args and not names_in(args[key]))
        if each.name not in names_in(*args.values()) and (key := next(vacant, None)):
            args[key] = quote_name(each.name)
    return document.but(likelihood=kept.but(args=args, observed_upper=old.observed_upper))


def with_argument(document: Document, name: str, text: str) -> Document:
    args, tree = dict(document.likelihood.args), parsed(text)
    number = as_argument(tree) if tree else text
    args[name] = text.strip() if isinstance(number, str) else number
    if not text.strip():
        del args[name]
    return document.but(likelihood=document.likelihood.but(args=args))


def with_kind(document: Document, index: int, kind: str) -> Change:
    unknown = document.unknowns[index]
    if kind == "listed":
        listed = unknown.but(
            kind=kind, prior=(), lower=None, upper=None, hypotheses=_three_hypotheses(unknown)
        )
        changed = document.but(unknowns=(listed,), group_priors={}, other_priors=())
        return Change(changed, "Three hypotheses took the prior's place. Undo brings it back.")
    note = ""
    if unknown.kind == "listed":
        values = [each.value for each in unknown.hypotheses] or [0.0]
        unknown = unknown.but(
            hypotheses=(), prior=_FLAT, lower=min(values), upper=max(*values, min(values) + 1)
        )
        document = document.but(loss=None) if document.loss and document.loss.kind == "matrix" else document
        note = "A flat prior took the hypotheses' place. Undo brings them back."
    low, high = unknown.lower, unknown.upper
    if kind == "integer":
        low = float(
            np.floor(low if low is not None and math.isfinite(low) else min(0, unknown.bounds[1] - 100))
        )
        high = float(np.ceil(high)) if high is not None and math.isfinite(high) else low + 100
    changed = document.with_unknown(
        index, kind=kind, hypotheses=(), prior=unknown.prior, lower=low, upper=high
    )
    return Change(changed, note)


def with_second_unknown(document: Document) -> Document:
    """It takes a name that the likelihood already uses but nothing defines, if there is one."""
    undefined = [
        name
        for name in columns_in(document, *document.likelihood.args.values())
        if name not in document.data.columns
    ]
    name = undefined[0] if undefined and document.data.rows else free_name(document, "b", undefined)
    added = Unknown(name, prior=(Component("normal", {"mean": 0, "sd": 1}),))
    return document.but(unknowns=(*document.unknowns, added))


def without_unknown(document: Document, index: int) -> Document:
    name = document.unknowns[index].name
    return document.but(
        unknowns=without(document.unknowns, index),
        other_priors=tuple(rival for rival in document.other_priors if rival.unknown != name),
    )


def _three_hypotheses(unknown: Unknown) -> tuple[Hypothesis, ...]:
    shape = (component_shape(unknown.prior[0], unknown) if unknown.prior else None) or Shape(2, 1)
    places = 0 if unknown.kind == "integer" else -math.floor(math.log10(shape.width))
    low, high = unknown.bounds
    values = (min(max(round(shape.centre + side * shape.width, places), low), high) for side in (-1, 0, 1))
    return tuple(
        Hypothesis(label, 1, value) for label, value in zip(("low", "middle", "high"), values, strict=True)
    )
