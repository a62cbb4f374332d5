"""A few hundred rows that stand in for many, where the likelihood has no peak for a polynomial to follow.

That happens when a column separates the outcomes, or nearly. Then the rows at the ends of each outcome's
range matter one by one, and the others only in bulk.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

import numpy as np
from numpy.polynomial import chebyshev

from mapgui.arrays import Floats, Indices
from mapgui.compute.joint.climbing import Goal
from mapgui.compute.joint.exact import likelihood_surface
from mapgui.compute.joint.relief import Relief
from mapgui.compute.joint.rows import reweighted
from mapgui.compute.joint.slicer import Surface
from mapgui.compute.likelihood import log_likelihood
from mapgui.compute.observations import observations
from mapgui.model.caching import remembered
from mapgui.model.checking.likelihood import arguments
from mapgui.model.document import Batch
from mapgui.model.errors import ModelError
from mapgui.model.table import Column, is_text

_FEWEST_ROWS, _MOST_KINDS = 600, 4
# Each stretch of rows gives so many, and is so many times as long as the one before.
_ORDERS, _GROWTH = (4, 12), 2.5
_ALONG, _ACROSS = np.array([0.3, 0.8, 1.5, 3, 8]), np.array([-2.5, 0, 2.5])


@dataclass(frozen=True)
class Condensed:
    batches: Sequence[Batch]
    # What makes up for their likelihood having another constant.
    offset: float
    surface: Surface
    exact: Surface

    def miss_on(self, relief: Relief) -> float:
        """How far it is from all the rows, along the ridge and beside it. Low places count for less."""
        across, up = (frame.axis for frame in relief.frames)
        x = across.value(across.ladder(_ALONG, ends=False))
        crest = relief.slicer(0).summits(x, Goal(0.1), per_position=True).highest
        x, y = x[crest.row, None], up.value(crest.at[:, None] + crest.width[:, None] * _ACROSS)
        heights, misses = relief.surface(x, y), np.abs(self.surface(x, y) + self.offset - self.exact(x, y))
        shortfall = heights.max(initial=-np.inf) - heights
        return float(np.fmax.reduce(misses * np.exp(-shortfall / 3), None, initial=0)) if x.size else np.inf


@remembered
def condensed(batches: Sequence[Batch], names: Sequence[str]) -> list[Condensed]:
    """Coarsest first; none unless there are many rows, of a few kinds but for one column."""
    exact, found = log_likelihood(batches, names), []
    # The column may have to hold whole numbers.
    with suppress(ModelError):
        for order in _ORDERS * (exact.cost >= _FEWEST_ROWS):
            fewer = [_condensed(batch, names, order) for batch in batches]
            if 2 * (rough := log_likelihood(fewer, names)).cost > exact.cost:
                break
            surfaces = likelihood_surface(fewer, names), likelihood_surface(batches, names)
            found.append(Condensed(fewer, rough.constant - exact.constant, *surfaces))
    return found


def _condensed(batch: Batch, names: Sequence[str], order: int) -> Batch:
    rows = observations(batch, names)
    used = {name for each in arguments(batch.likelihood) for name in each.names}
    columns = {name: each for name, each in rows.columns.items() if name in used}
    varied = [name for name, each in columns.items() if len(np.unique(each)) > _MOST_KINDS]
    if len(varied) != 1 or is_text(columns[varied[0]]):
        return batch
    x = np.asarray(columns.pop(varied[0]), dtype=float)
    kind = _kinds([rows.low, rows.high, *columns.values()])
    if kind.max() >= _MOST_KINDS:
        return batch
    rules = [_graded(x[kind == each], rows.weight[kind == each], order) for each in range(kind.max() + 1)]
    chosen = rows.rows[np.unique(kind, return_index=True)[1]].repeat([len(rule[0]) for rule in rules])
    at, weights = np.hstack(rules)
    few = reweighted(batch, chosen, weights)
    return Batch(few.likelihood, few.data.with_columns({varied[0]: at}))


def _kinds(columns: Sequence[Column]) -> Indices:
    """A number for each row, from 0 up, which is the same for rows that are alike."""
    places = [np.unique(column, return_inverse=True)[1] for column in columns]
    return reduce(lambda kind, place: np.unique(kind * len(kind) + place, return_inverse=True)[1], places)


def _graded(values: Floats, weights: Floats, order: int) -> Floats:
    """Values and weights, in two rows, for stretches that lengthen from both ends toward the middle."""
    at, place = np.unique(values, return_inverse=True)
    weights = np.bincount(place, weights).astype(float)
    ends = (order * _GROWTH ** np.arange(20)).astype(int)
    ends = np.append(0, ends[ends < len(at) / 2])
    edges = np.union1d(ends, [len(at) // 2, *(len(at) - ends)])
    return np.hstack([_fewer(at[start:stop], weights[start:stop], order) for start, stop in pairwise(edges)])


def _fewer(at: Floats, weights: Floats, order: int) -> Floats:
    """So many points and weights with the same moments as these ascending ones, up to twice that order."""
    if len(at) <= order:
        return np.array([at, weights])
    shares = (at - at[0]) / (at[-1] - at[0])
    basis = np.linalg.qr(np.sqrt(weights)[:, None] * chebyshev.chebvander(2 * shares - 1, order - 1))[0]
    nodes, vectors = np.linalg.eigh(basis.T @ (shares[:, None] * basis))
    return np.array([at[0] + (at[-1] - at[0]) * nodes, weights.sum() * vectors[0] ** 2])
