"""With many rows, patches replace the log likelihood wherever the posterior has mass.

A sample of the rows shows roughly where that is. The patches are kept, so a change of prior visits no rows.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from mapgui.arrays import Floats, Indices
from mapgui.compute.joint.patch import FALL, Box, Limits, Patch
from mapgui.compute.joint.relief import Frames, Relief
from mapgui.compute.joint.slicer import Surface
from mapgui.compute.joint.slices import product_rule
from mapgui.compute.likelihood import log_likelihood
from mapgui.compute.observations import observations
from mapgui.model.caching import remembered
from mapgui.model.document import Batch
from mapgui.model.parsing import quote_name
from mapgui.model.table import Table
from mapgui.progress import checkpoint

# Up to this many terms a point, the likelihood itself is quick enough.
_CHEAP = 100
# How many rows a sample takes, and how many it counts for. Rare events need the later ones.
_SAMPLES = ((60, 60), (400, 400), (600, 5000))
_WEIGHT = "rows that it stands for"
GOOD_FIT = 6e-5
# Past this many terms, a fit that misses by up to `POOR_FIT` is better than minutes of waiting.
_COSTLY, POOR_FIT = 5000, 0.1
_ATTEMPTS = 6
_MOST_PATCHES = 6


@dataclass(frozen=True)
class StandIn:
    patches: tuple[Patch, ...]

    def __call__(self, x: Floats, y: Floats) -> Floats:
        heights, known = self.patches[0](x, y)
        for patch in self.patches[1:]:
            others, inside = patch(x, y)
            heights = np.where(known, heights, np.where(inside, others, np.maximum(heights, others)))
            known = known | inside
        return heights

    @property
    def error(self) -> float:
        return max(patch.error for patch in self.patches)

    @property
    def hints(self) -> Floats:
        """Values of each unknown, in two rows, that lie on the patches."""
        return np.hstack([patch.box.points(np.zeros(1), np.zeros(1)) for patch in self.patches])

    def suits(self, log_prior: Surface) -> bool:
        looks = [patch.look(log_prior) for patch in self.patches]
        top = max(height for height, _, _ in looks)
        return all(closed or height < top - 2 * FALL for height, closed, _ in looks)


def likelihood_surface(batches: Sequence[Batch], names: Sequence[str]) -> Surface:
    """Less the likelihood's constant."""
    likelihood = log_likelihood(batches, names)
    return lambda x, y: likelihood.relative({names[0]: x, names[1]: y})


@remembered
def _kept(key: bytes, limits: Limits) -> deque[StandIn]:
    return deque(maxlen=8)


def has_stand_in(batches: Sequence[Batch], names: Sequence[str], limits: Limits) -> bool:
    return any(each.error <= GOOD_FIT for each in list(_kept(log_likelihood(batches, names).key, limits)))


def stand_in(
    batches: Sequence[Batch], names: Sequence[str], limits: Limits, prior: Relief, *, draft: bool
) -> StandIn | None:
    """None where the likelihood is cheap, or no polynomial follows it closely enough."""
    likelihood = log_likelihood(batches, names)
    if likelihood.cost <= _CHEAP:
        return None
    kept = _kept(likelihood.key, limits)
    suiting = [each for each in list(kept) if each.suits(prior.surface)]
    found = min(suiting, key=lambda each: each.error, default=None)
    # Where the last full answer found no patch, a frame of a drag has no time to look again.
    if not found and (kept or not draft) and (found := _build(batches, names, limits, prior)):
        kept.append(found)
    allowed = POOR_FIT if draft or likelihood.cost > _COSTLY else GOOD_FIT
    return found if found and found.error <= allowed else None


def _build(batches: Sequence[Batch], names: Sequence[str], limits: Limits, prior: Relief) -> StandIn | None:
    boxes: list[Box] = []
    rows = log_likelihood(batches, names).cost
    for size, worth in (each for each in _SAMPLES if each[1] < rows):
        sketch = _tempered(batches, names, prior.surface, size, worth)
        boxes = _boxes(sketch, prior.frames) or boxes
        if boxes and max(Patch(sketch, box, limits).error for box in boxes) < POOR_FIT:
            break
    surface = likelihood_surface(batches, names)
    patches = [
        _fitted(_reporting(surface, index, len(boxes)), box, limits, prior.surface)
        for index, box in enumerate(boxes)
    ]
    tops = [patch.look(prior.surface)[0] for patch in patches]
    # A heap that the sample took seriously may be nothing in the light of every row.
    serious = (
        not top + 10 * patch.error < max(tops) - 10 * FALL for patch, top in zip(patches, tops, strict=True)
    )
    found = StandIn(tuple(compress(patches, serious)))
    return found if found.patches and found.suits(prior.surface) else None


def _reporting(surface: Surface, index: int, count: int) -> Surface:
    """Most patches are right at the first or second attempt; each takes half of what is left of the bar."""
    attempts = 0

    def watched(x: Floats, y: Floats) -> Floats:
        nonlocal attempts
        x, y = np.broadcast_arrays(x, y)
        lines = []
        for line in range(len(x)):
            checkpoint((index + 1 - (1 - 0.6 * line / len(x)) * 0.4**attempts) / count)
            lines.append(surface(x[line], y[line]))
        attempts += 1
        return np.array(lines)

    return watched


def _fitted(surface: Surface, box: Box, limits: Limits, log_prior: Surface) -> Patch:
    """Moves the box until it holds the posterior, and shrinks it until the polynomial is right."""
    for _ in range(_ATTEMPTS):
        patch = Patch(surface, box, limits)
        _, closed, box = patch.look(log_prior)
        if not np.isfinite(patch.error) or (
            closed and (patch.error <= GOOD_FIT or box.area > 0.7 * patch.box.area)
        ):
            break
    return patch


def _tempered(
    batches: Sequence[Batch], names: Sequence[str], log_prior: Surface, size: int, worth: int
) -> Surface:
    """The posterior as a sample of the rows sees it, flattened to be as unsure as `worth` rows would be."""
    surface = likelihood_surface([_sample(batch, names, size) for batch in batches], names)
    heat = max(len(observations(batch, names).rows) for batch in batches) / worth
    return lambda x, y: (surface(x, y) + log_prior(x, y)) / heat


@remembered
def _sample(batch: Batch, names: Sequence[str], size: int) -> Batch:
    """One row for each stretch of the sorted observations, with its weight. Stretches shorten outward."""
    rows = observations(batch, names)
    count = len(rows.rows)
    # A few rows of very unequal weights, as condensed ones are, have no fair sample.
    if count <= size or (count <= _SAMPLES[-1][0] and rows.weight.max() > 100 * rows.weight.min()):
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


def _boxes(surface: Surface, frames: Frames) -> list[Box]:
    """One around each separate heap of the surface's mass."""
    relief = Relief(surface, frames, 1e-2).explored()
    if not (relief and relief.proper):
        return []
    x, y, weights = product_rule(relief.marginals[0])
    if not x.size:
        return []
    heights = surface(x, y)
    high = heights >= heights.max() - FALL - 4
    x, y, weights = x[high], y[high], weights[high]
    first, second = (
        np.abs(values[:, None] - np.append(each.axis.centre, each.frame.modes[1:])).argmin(axis=1)
        for values, each in zip((x, y), relief.marginals, strict=True)
    )
    heap = first * 100 + second
    heaps = [heap == each for each in np.unique(heap) if weights[heap == each].sum() > 1e-6]
    return [_box(x[each], y[each], weights[each]) for each in heaps] if len(heaps) <= _MOST_PATCHES else []


def _box(x: Floats, y: Floats, weights: Floats) -> Box:
    spread = np.cov(x, y, aweights=weights, bias=True)
    shear = float(spread[0, 1] / spread[0, 0])
    level = y - shear * (x - (x.min() + x.max()) / 2)
    return Box((x.min(), x.max()), (level.min(), level.max()), shear).part((-1.05, 1.05), (-1.05, 1.05))
