"""From a model's priors and data to the reliefs of its posterior and of its likelihood.

A relief is None where the density is zero everywhere.
"""

from collections import deque
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from mapgui.compute.continuous import ContinuousPrior
from mapgui.compute.distribution import Distribution, Interval
from mapgui.compute.joint.axis import Axis
from mapgui.compute.joint.exact import CHEAP, exact_relief
from mapgui.compute.joint.frame import Frame
from mapgui.compute.joint.relief import DRAFT_TOLERANCE, TOLERANCE, Limits, Relief
from mapgui.compute.joint.slicer import Profiler
from mapgui.compute.joint.tilting import Priors, Tilt, Tilted
from mapgui.compute.likelihood import log_likelihood
from mapgui.model.caching import remembered
from mapgui.model.document import Batch

_LEVELS = np.array([0.001, 0.1, 0.25, 0.5, 0.75, 0.9, 0.999])


def prior_relief(priors: Priors) -> Relief:
    first, second = priors
    return Relief(
        lambda x, y: first.log_density(x) + second.log_density(y), (_frame(first), _frame(second)), TOLERANCE
    )


@lru_cache(maxsize=4)
def _frame(prior: ContinuousPrior) -> Frame:
    outline, curve = prior.outline, prior.curve
    assert outline
    if not isinstance(curve, Distribution):
        return Frame(_plain_axis(outline.support), outline.sharp)
    quantiles = curve.quantile(_LEVELS)
    lower, median, upper = quantiles[2:5]
    # A vague prior's quartiles may lie hundreds of powers of ten from anything that data would suggest.
    sensible = 1e-30 < upper - lower < 1e30 and min(
        median - outline.support[0], outline.support[1] - median
    ) > 1e-4 * (upper - lower)
    axis = Axis.around(*outline.support, median, upper - lower) if sensible else _plain_axis(outline.support)
    hints = np.concatenate([quantiles, [peak.at for peak in curve.peaks[:8]]])
    return Frame(axis, outline.sharp, hints[np.abs(axis.position(hints)) < 64])


def _plain_axis(limits: Interval) -> Axis:
    low, high = limits
    if np.isfinite(high - low):
        return Axis.around(low, high, (low + high) / 2, high - low)
    ends = [abs(end) for end in limits if np.isfinite(end)]
    return Axis.around(low, high, 0.0, max([1.0, *ends]))


def _explore(
    batches: Sequence[Batch], names: Sequence[str], limits: Limits, prior: Relief, recent: Relief | None
) -> Relief | None:
    if log_likelihood(batches, names).cost <= CHEAP:
        return exact_relief(batches, names, prior).located(recent)
    # Importing this would add a tenth to a first answer.
    from mapgui.compute.joint.many_rows import explore_many

    return explore_many(batches, names, limits, prior, recent)


@remembered
def _recent(key: bytes) -> deque[tuple[Relief, Priors]]:
    """The last posterior of a likelihood whose slices were cut."""
    return deque(maxlen=1)


def explore_posterior(
    batches: Sequence[Batch], names: Sequence[str], limits: Limits, priors: Priors, *, draft: bool
) -> Relief | None:
    """A draft reweights the last posterior of the same likelihood, or else starts from where that was."""
    recent, last = _recent(log_likelihood(batches, names).key), None
    if draft and recent:
        last, old = recent[0]
        if tilted := Tilted.of(last, Tilt(old, priors), DRAFT_TOLERANCE):
            return tilted
    relief = _explore(batches, names, limits, prior_relief(priors), last)
    if relief:
        recent.append((relief, priors))
    return relief


@remembered
def explore_likelihood(batch: Batch, names: Sequence[str], limits: Limits) -> Relief | None:
    if not log_likelihood((batch,), names).cost:
        return None
    frames = Frame(_plain_axis(limits[0])), Frame(_plain_axis(limits[1]))
    level = Relief(lambda x, y: np.zeros(()), frames, TOLERANCE, Profiler)
    return _explore((batch,), names, limits, level, None)
