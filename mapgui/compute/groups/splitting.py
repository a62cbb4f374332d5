"""A document with a group column, as one group-free document for each label."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mapgui.compute.observations import observations
from mapgui.compute.solution import DoesNotApplyError, Nodes, Problem, Quantity, Solution, Values
from mapgui.model.caching import remembered
from mapgui.model.checking.likelihood import located, outcome_label
from mapgui.model.document import Batch, Document
from mapgui.model.errors import ModelError, refuse_unknown_name
from mapgui.model.table import Table, is_text
from mapgui.progress import checkpoint

MAX_GROUPS = 50

_NOT_POOLED = "Each group has its own posterior; choose one of them."


def split(document: Document) -> dict[str, Document]:
    """Of a checked document. A label none of whose rows is in use makes no group."""
    names = document.parameter_names
    earlier = []
    for index, batch in enumerate(document.earlier):
        with located(f"earlier/{index}/"):
            earlier.append(_split_batch(batch, names))
    present = _split_batch(document.batch, names)
    labels = list(dict.fromkeys(label for parts in (*earlier, present) for label in parts))
    _refuse_too_many(len(labels), document.likelihood.group)
    if (
        labels
        and not present
        and (document.summary or (document.data.rows and not document.likelihood.group))
    ):
        raise ModelError(
            "The earlier data are in groups, so the present data need a group column too.", "likelihood/group"
        )
    if present:
        for label in document.group_priors.keys() - labels:
            known = [*labels, *_every_label(document.batch)]
            refuse_unknown_name(label, dict.fromkeys(known), "The group", f"group_priors/{label}")
    return {label: _own_document(document, label, earlier, present) for label in labels}


def _own_document(
    document: Document, label: str, earlier: Sequence[Mapping[str, Batch]], present: Mapping[str, Batch]
) -> Document:
    # Earlier data that have no groups are part of the prior that all share.
    batches = (
        parts.get(label) if parts else batch for batch, parts in zip(document.earlier, earlier, strict=True)
    )
    own = document.without_data().but(
        likelihood=document.likelihood.but(group=None), earlier=tuple(filter(None, batches)), group_priors={}
    )
    if label in present:
        own = own.but(data=present[label].data)
    return own.with_unknown(0, prior=document.group_priors[label]) if label in document.group_priors else own


@remembered
def _split_batch(batch: Batch, names: Sequence[str]) -> dict[str, Batch]:
    """Rows are checked before they are dealt out, so that a refusal numbers them as the user does."""
    group = batch.likelihood.group
    if group is None or not batch.data.rows:
        return {}
    columns = observations(batch, names).columns
    cells = columns[group].tolist()
    distinct = list(dict.fromkeys(cells))
    _refuse_too_many(len(distinct), group)
    places = {
        cell: place for place, cell in enumerate(distinct if is_text(columns[group]) else sorted(distinct))
    }
    codes = np.fromiter(map(places.__getitem__, cells), np.int8, len(cells))
    likelihood, parts = batch.likelihood.but(group=None), {}
    for cell, place in places.items():
        checkpoint(place / len(places))
        rows, label = np.flatnonzero(codes == place), outcome_label(cell)
        if label in parts:
            raise ModelError(
                f"Two groups in column '{group}' both read as {label}; give them shorter numbers.",
                "likelihood/group",
            )
        parts[label] = Batch(likelihood, Table({name: column[rows] for name, column in columns.items()}))
    return parts


@remembered
def _every_label(batch: Batch) -> list[str]:
    column = batch.data.columns[batch.likelihood.group or ""]
    return [outcome_label(cell) for cell in dict.fromkeys(column.tolist()) if cell == cell != ""]


def _refuse_too_many(count: int, column: str | None) -> None:
    if count > MAX_GROUPS:
        raise ModelError(
            f"There may be at most {MAX_GROUPS} groups; column '{column}' has {count:,} different labels.",
            "likelihood/group",
        )


@dataclass(frozen=True)
class GroupedSolution(Solution):
    """What holds of all the groups together. It has no quantities, since nothing is pooled."""

    parts: Mapping[str, Solution]

    @property
    def problem(self) -> Problem | None:
        return next((part.problem for part in self.parts.values() if part.problem), None)

    @property
    def log_evidence(self) -> float | None:
        known = [part.log_evidence for part in self.parts.values() if part.log_evidence is not None]
        return sum(known) if len(known) == len(self.parts) else None

    @property
    def cautions(self) -> tuple[str, ...]:
        return tuple(f"Group {label}: {text}" for label, part in self.parts.items() for text in part.cautions)

    @property
    def quantities(self) -> Mapping[str, Quantity]:
        return {}

    def nodes(self) -> Nodes:
        raise DoesNotApplyError(_NOT_POOLED)

    def sample(self, rng: np.random.Generator, size: int) -> Values:
        raise DoesNotApplyError(_NOT_POOLED)
