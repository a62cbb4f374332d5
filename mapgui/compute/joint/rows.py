"""Batches of fewer rows, which stand for more."""

from collections.abc import Sequence

import numpy as np

from mapgui.arrays import Floats, Indices
from mapgui.compute.observations import observations
from mapgui.model.caching import remembered
from mapgui.model.document import Batch
from mapgui.model.parsing import quote_name
from mapgui.model.table import Table

_WEIGHT = "rows that it stands for"
_MOST_CONDENSED = 600


@remembered
def sampled(batch: Batch, names: Sequence[str], size: int) -> Batch:
    """One row for each stretch of the sorted observations, with its weight. Stretches shorten outward."""
    rows = observations(batch, names)
    count = len(rows.rows)
    # A few rows of very unequal weights, as condensed ones are, have no fair sample.
    if count <= size or (count <= _MOST_CONDENSED and rows.weight.max() > 100 * rows.weight.min()):
        return batch
    rng = np.random.default_rng(0)
    order = np.lexsort((rng.random(count), rows.low))
    ends = np.unique(np.round(count * np.sin(np.linspace(0, np.pi / 2, size + 1)) ** 2).astype(int))
    chosen = rows.rows[order[(ends[:-1] + ends[1:]) // 2]]
    return reweighted(batch, chosen, np.add.reduceat(rows.weight[order], ends[:-1]))


def reweighted(batch: Batch, rows: Indices, weights: Floats) -> Batch:
    """Only these rows of its data, with these weights."""
    columns = {name: column[rows] for name, column in batch.data.columns.items()}
    return Batch(batch.likelihood.but(weight=quote_name(_WEIGHT)), Table(columns | {_WEIGHT: weights}))
