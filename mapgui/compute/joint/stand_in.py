"""With many rows, patches replace the log likelihood wherever the posterior has mass.

A sample of the rows shows roughly where that is. The patches are kept, so a change of prior visits no rows.
"""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.joint.box import Box
from mapgui.compute.joint.creases import Creases, creases
from mapgui.compute.joint.exact import CHEAP, likelihood_surface
from mapgui.compute.joint.frame import Frame
from mapgui.compute.joint.patch import FALL, Patch
from mapgui.compute.joint.relief import Frames, Limits, Relief
from mapgui.compute.joint.rows import sampled
from mapgui.compute.joint.slicer import Surface
from mapgui.compute.joint.slices import product_rule
from mapgui.compute.likelihood import log_likelihood
from mapgui.compute.observations import observations
from mapgui.model.caching import remembered
from mapgui.model.document import Batch
from mapgui.progress import checkpoint

# How many rows a sample takes, and how many it counts for. Rare events need the later ones.
_SAMPLES = ((60, 60), (400, 400), (600, 5000))
GOOD_FIT = 6e-5
# Past this many terms, a fit that misses by up to `POOR_FIT` is better than minutes of waiting.
_COSTLY, POOR_FIT = 5000, 0.1
_ATTEMPTS = 8
# A patch of low degree is a quarter of the work, and is enough unless the rows are few or kinked.
_LOW_DEGREE, _HIGH_DEGREE = 8, 16
_MOST_PATCHES = 6


@dataclass(frozen=True)
class StandIn:
    patches: tuple[Patch, ...]
    # The rougher ones that led to it, narrowest first. They serve drafts whose mass has left it.
    wider: tuple["StandIn", ...] = ()

    def __call__(self, x: Floats, y: Floats, *, keen: bool = False) -> Floats:
        heights, known = self.patches[0](x, y, keen=keen)
        for patch in self.patches[1:]:
            others, inside = patch(x, y, keen=keen)
            heights = np.where(known, heights, np.where(inside, others, np.maximum(heights, others)))
            known = known | inside
        return heights

    @property
    def error(self) -> float:
        return max(patch.error for patch in self.patches)

    @property
    def is_creased(self) -> bool:
        return any(patch.creases for patch in self.patches)

    def framed(self, index: int, frame: Frame, sharp: Floats) -> Frame:
        """With hints of where the patches are, and those of the rows' sharp values that they keep."""
        centres = [np.mean(patch.box.spans[index]) for patch in self.patches]
        kept = np.zeros(len(sharp), dtype=bool)
        for patch in self.patches:
            low, high = patch.box.spans[index]
            kept |= (sharp > low) & (sharp < high) & bool(patch.creases and patch.creases.is_exact)
        return replace(
            frame, hints=np.union1d(frame.hints, centres), sharp=np.union1d(frame.sharp, sharp[kept])
        )

    def suits(self, log_prior: Surface) -> bool:
        looks = [patch.look(log_prior) for patch in self.patches]
        top = max(height for height, _, _ in looks)
        return all(closed or height < top - 2 * FALL for height, closed, _ in looks)

    def suiting_wider(self, log_prior: Surface) -> "StandIn | None":
        return next((each for each in self.wider if each.suits(log_prior)), None)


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
    if likelihood.cost <= CHEAP:
        return None
    kept = _kept(likelihood.key, limits)
    suiting = [each for each in list(kept) if each.suits(prior.surface)]
    found = min(suiting, key=lambda each: each.error, default=None)
    if draft and not found and kept and (wider := kept[-1].suiting_wider(prior.surface)):
        return wider
    # Where the last full answer found no patch, a frame of a drag has no time to look again.
    if not found and (kept or not draft) and (found := _build(batches, names, limits, prior)):
        kept.append(found)
    allowed = POOR_FIT if draft or likelihood.cost > _COSTLY else GOOD_FIT
    return found if found and found.error <= allowed else None


def _build(batches: Sequence[Batch], names: Sequence[str], limits: Limits, prior: Relief) -> StandIn | None:
    boxes: list[Box] = []
    rows = log_likelihood(batches, names).cost
    for size, worth in (each for each in _SAMPLES if each[1] < rows):
        sketch = _sketch(batches, names, prior, size, worth)
        boxes = _boxes(sketch, prior.frames) or boxes
        if boxes and max(Patch(sketch, box, limits, _HIGH_DEGREE).error for box in boxes) < POOR_FIT:
            break
    surface = likelihood_surface(batches, names)
    attempts = [
        _fitted(
            _reporting(surface, index, len(boxes)),
            box,
            limits,
            prior.surface,
            partial(creases, batches, names),
        )
        for index, box in enumerate(boxes)
    ]
    patches = [each[-1] for each in attempts]
    tops = [patch.look(prior.surface)[0] for patch in patches]
    # A heap that the sample took seriously may be nothing in the light of every row.
    serious = (
        not top + 10 * patch.error < max(tops) - 10 * FALL for patch, top in zip(patches, tops, strict=True)
    )
    wider = [StandIn((patch,)) for each in attempts if len(attempts) == 1 for patch in each[-2::-1]]
    found = StandIn(tuple(compress(patches, serious)), tuple(wider))
    return found if found.patches and found.suits(prior.surface) else None


def _reporting(surface: Surface, index: int, count: int) -> Surface:
    """Most patches are right by the third attempt; each takes half of what is left of the bar."""
    attempts = 0

    def watched(x: Floats, y: Floats) -> Floats:
        nonlocal attempts
        x, y = np.broadcast_arrays(x, y)
        lines = []
        for line in range(len(x)):
            checkpoint((index + 1 - (1 - 0.5 * line / len(x)) * 0.5**attempts) / count)
            lines.append(surface(x[line], y[line]))
        attempts += 1
        return np.array(lines)

    return watched


def _fitted(
    surface: Surface,
    box: Box,
    limits: Limits,
    log_prior: Surface,
    creases_in: Callable[[Box], Creases | None],
) -> list[Patch]:
    """Attempts, best last. The box moves to hold the posterior and shrinks to fit; then the degree rises."""
    harder, attempts = False, []
    for _ in range(_ATTEMPTS):
        degree, rough = (_HIGH_DEGREE, creases_in(box.within(limits))) if harder else (_LOW_DEGREE, None)
        attempts.append(patch := Patch(surface, box, limits, degree, rough))
        _, closed, box = patch.look(log_prior)
        fits = closed and box.area > 0.5 * patch.box.area
        if not np.isfinite(patch.error) or (closed and patch.error <= GOOD_FIT) or (fits and harder):
            break
        harder |= fits
    return attempts


def _sketch(batches: Sequence[Batch], names: Sequence[str], prior: Relief, size: int, worth: int) -> Surface:
    """The posterior as a sample of the rows sees it, flattened to be as unsure as `worth` rows would be."""
    surface = likelihood_surface([sampled(batch, names, size) for batch in batches], names)
    heat = max(len(observations(batch, names).rows) for batch in batches) / worth
    across, up = (frame.axis.position for frame in prior.frames)
    # A plateau toward an end would hold all the mass, however low. Fewer rows can follow it for themselves.
    taming = 2 * (log_likelihood(batches, names).cost > _COSTLY)

    def sketch(x: Floats, y: Floats) -> Floats:
        heights = (surface(x, y) + prior.surface(x, y)) / heat
        return heights - taming * (np.hypot(1, across(x)) + np.hypot(1, up(y))) if taming else heights

    return sketch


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
