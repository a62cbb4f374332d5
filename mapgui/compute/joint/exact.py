"""A prior times the likelihood of every row, with what the data tell of where to look."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.joint.fences import sloped
from mapgui.compute.joint.relief import Frames, Relief
from mapgui.compute.joint.slicer import Surface
from mapgui.compute.likelihood import log_likelihood
from mapgui.model.checking.likelihood import arguments
from mapgui.model.document import Batch
from mapgui.model.expression import Call

# Up to this many terms a point, the likelihood itself is quick enough.
CHEAP = 100
_MOST_HINTS = 24
# A wave has many narrow modes, of which the data give no hint.
_DENSE = np.linspace(-2, 2, 160)


def likelihood_surface(batches: Sequence[Batch], names: Sequence[str]) -> Surface:
    """Less the likelihood's constant."""
    likelihood = log_likelihood(batches, names)
    return lambda x, y: likelihood.relative({names[0]: x, names[1]: y})


def times_prior(likelihood: Surface, prior: Relief, offset: float) -> Surface:
    def surface(x: Floats, y: Floats) -> Floats:
        # Where one factor is infinite and the other zero, or at a pole itself, there is no mass.
        heights = likelihood(x, y) + prior.surface(x, y) + offset
        return np.where(heights < np.inf, heights, -np.inf)

    return surface


def exact_relief(
    batches: Sequence[Batch], names: Sequence[str], prior: Relief, offset: float = 0.0
) -> Relief:
    """Not yet explored."""
    likelihood = sloped(likelihood_surface(batches, names), log_likelihood(batches, names), names)
    frames = _with_landmarks(batches, names, prior.frames)
    return replace(prior, surface=times_prior(likelihood, prior, offset), frames=frames)


def _with_landmarks(batches: Sequence[Batch], names: Sequence[str], frames: Frames) -> Frames:
    likelihood, found = log_likelihood(batches, names), []
    for name, frame in zip(names, frames, strict=True):
        sharp, hints = likelihood.landmarks(name, frame.axis.low, frame.axis.high)
        if len(hints) > _MOST_HINTS:
            hints = hints[np.linspace(0, len(hints) - 1, _MOST_HINTS).round().astype(int)]
        if any(map(_is_periodic, batches)):
            hints = np.append(hints, frame.axis.value(_DENSE))
        found.append(
            replace(frame, sharp=np.union1d(frame.sharp, sharp), hints=np.union1d(frame.hints, hints))
        )
    return found[0], found[1]


def _is_periodic(batch: Batch) -> bool:
    nodes = (node for argument in arguments(batch.likelihood) for node in argument.walk())
    return any(isinstance(node, Call) and node.operation in ("sin", "cos", "tan") for node in nodes)
