"""For the frames of a drag: a distribution over very many integers, summed up from a few thousand of them."""

from collections.abc import Callable, Sequence

import numpy as np

from mapgui.arrays import Floats, Indices, Numbers
from mapgui.compute.discrete.atoms import AtomCurve, AtomDistribution
from mapgui.compute.discrete.heaviest import heaviest_value, runs
from mapgui.compute.discrete.priors import Part, mixed
from mapgui.compute.distribution import Atoms, Interval, Maximum
from mapgui.lazy import cached_property

_EVEN = np.linspace(0, 1, 1000)
_SPLITS = np.arange(1, 8) / 8
_ROUNDS = 4
# A gap is split if the step across it, times its width, is more than this share of the whole sum.
_ROUGH = 1e-4


def spans_of(at: Floats) -> Floats:
    """How many whole numbers each of these stands for."""
    return np.diff(np.concatenate(([at[0] - 0.5], (at[1:] + at[:-1]) / 2, [at[-1] + 0.5])))


def _telling_points(
    at: Floats, seeds: Floats, log_heights: Callable[[Floats], Floats]
) -> tuple[Floats, Floats]:
    """Some of `at`, lying closer wherever the curve is steep or highest, and the log heights there."""
    points = np.union1d(np.round(at[0] + (at[-1] - at[0]) * _EVEN), np.clip(seeds, at[0], at[-1]))
    heights = log_heights(points)
    for _ in range(_ROUNDS):
        gaps, top = np.diff(points), int(heights.argmax())
        with np.errstate(invalid="ignore"):
            linear = np.exp(heights - heights[top])
        split = abs(np.diff(linear)) * gaps > _ROUGH * (linear[1:] * gaps).sum()
        split[max(top - 1, 0) : top + 1] = True
        split &= gaps > 1
        if not split.any():
            break
        new = np.unique(np.round(points[:-1][split, None] + gaps[split, None] * _SPLITS))
        points, order = np.unique(np.append(points, new), return_index=True)
        heights = np.append(heights, log_heights(new))[order]
    return points, heights


class Sketch(AtomDistribution):
    """Its summaries come from the telling points. All the atoms are worked out only if they are asked for."""

    def __init__(self, at: Floats, seeds: Floats, exact: Callable[[Floats], Floats]) -> None:
        """`exact` gives the log heights at any of `at`."""
        self.at, self.labels, self._exact = at, (), exact
        self._points, self._heights = _telling_points(at, seeds, exact)
        # Each point holds the weight of the whole numbers that it stands for.
        self.lumped = AtomDistribution(self._points, self._heights + np.log(spans_of(self._points)))
        self.is_blank = self.lumped.log_top == -np.inf

    @cached_property
    def log_heights(self) -> Floats:
        return self._exact(self.at)

    @cached_property
    def log_total(self) -> float:
        return self.lumped.log_total

    @property
    def heaviest(self) -> float:
        return float(np.exp(self._heights.max() - self.log_total))

    def log_heights_of(self, rows: Indices) -> Floats:
        return self._exact(self.at[rows])

    def atoms_to_draw(self, shown: Interval) -> Atoms:
        low, high = np.clip([shown[0] - 1, shown[1] + 1], self.at[0], self.at[-1])
        inside = self._points[self._points.searchsorted(low) : self._points.searchsorted(high)]
        at = np.union1d(inside, np.round(low + (high - low) * _EVEN))
        return Atoms(at, np.exp(self._exact(at) - self.log_total))

    @cached_property
    def support(self) -> Interval:
        return self.lumped.support

    @cached_property
    def maximum(self) -> Maximum:
        return heaviest_value(self._points, self._heights)

    @cached_property
    def mean(self) -> float | None:
        return self.lumped.mean

    @cached_property
    def sd(self) -> float | None:
        return self.lumped.sd

    @cached_property
    def _steps(self) -> tuple[Floats, Floats]:
        """The ends of the stretch that each point stands for, and the CDF there."""
        spans, probability = spans_of(self._points), self.lumped.atoms.probability
        return self.at[0] - 1 + np.append(0, spans.cumsum()), np.append(0, probability.cumsum())

    def cdf(self, x: Numbers) -> Floats:
        return np.asarray(np.interp(np.floor(x), *self._steps))

    def quantile(self, level: Numbers) -> Floats:
        return np.asarray(np.clip(np.ceil(np.interp(level, *self._steps[::-1])), *self.support))

    def nodes(self, breaks: Sequence[float] = ()) -> tuple[Floats, Floats]:
        return self.lumped.nodes()

    def highest_density(self, level: float) -> tuple[Interval, ...]:
        """A level stretch enters from its middle."""
        order = np.lexsort((abs(self._points - self.median), -self._heights))
        count = self.lumped.atoms.probability[order].cumsum()[:-1].searchsorted(level) + 1
        chosen = np.zeros(len(order), dtype=bool)
        chosen[order[:count]] = True
        firsts, lasts = runs(chosen)
        return tuple(zip(self._points[firsts].tolist(), self._points[lasts].tolist(), strict=True))


def sketches(
    parts: Sequence[Part], earlier: Sequence[AtomCurve], likelihood: AtomCurve
) -> tuple[Sketch, Sketch] | None:
    """The prior and the posterior; None if the points miss all of a curve's probability."""
    at = likelihood.at
    owns = [Sketch(at, part.landmarks, part.log_heights) for part in parts] if len(parts) > 1 else []
    if any(own.is_blank for own in owns):
        return None

    def sketch(*factors: AtomCurve) -> Sketch:
        def exact(points: Floats) -> Floats:
            prior = mixed(
                parts, [part.log_heights(points) for part in parts], (own.log_total for own in owns)
            )
            rows = (points - at[0]).astype(np.intp)
            return sum((each.log_heights_of(rows) for each in factors), prior)

        peaks = [[each.maximum.value, *each.maximum.ties[:100], *each.support] for each in factors]
        return Sketch(at, np.concatenate([*(part.landmarks for part in parts), *peaks]), exact)

    prior, posterior = sketch(*earlier), sketch(*earlier, likelihood)
    return None if posterior.is_blank or prior.is_blank else (prior, posterior)
