"""The curves of a function of one unknown. Probability is carried over exactly, branch by branch."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from mapgui.arrays import Floats, Numbers
from mapgui.compute.derived.branches import Branch, Branches
from mapgui.compute.derived.moments import finite_moments
from mapgui.compute.derived.sampled import RESOLUTION, SampledCurve, SampledDistribution, Samples, atoms_below
from mapgui.compute.distribution import NO_ATOMS, Atoms, Curve, Distribution, Interval
from mapgui.compute.framing import hull
from mapgui.model.expression import Expression

# A constant stretch that holds less is where floats run out, as for logistic(x) above 37.
_LIGHTEST_ATOM = 1e-14


class Stretched(SampledCurve):
    """A density on another scale: each branch adds its own, divided by the slope."""

    def __init__(self, base: Curve, expression: Expression, name: str) -> None:
        self._base = base
        self.branches = Branches(expression, name, base)

    @property
    def has_density(self) -> bool:
        return bool(self.branches.monotone)

    @cached_property
    def support(self) -> Interval:
        spans = [branch.image for branch in self.branches.monotone] + [
            (at, at) for at in self.atoms.at.tolist()
        ]
        return hull(*spans) if spans else (0.0, 0.0)

    @cached_property
    def _sharp(self) -> Floats:
        return np.unique([branch.image for branch in self.branches.monotone])

    @cached_property
    def landmarks(self) -> Floats:
        marks = np.concatenate([self.branches.function(self._base.landmarks), self._sharp])
        return np.unique(marks[np.isfinite(marks)])

    @cached_property
    def samples(self) -> Samples:
        at = np.unique(np.concatenate([branch.clear for branch in self.branches.monotone]))
        sharp = self._sharp[np.isfinite(self._sharp)]
        with np.errstate(all="ignore"):
            at = np.union1d(at, np.outer(sharp[sharp != 0], [1 - 2 * RESOLUTION, 1 + 2 * RESOLUTION]))
            at = at[(at > self._sharp[0]) & (at < self._sharp[-1])]
            for point in sharp:
                at = at[np.abs(at - point) > RESOLUTION * abs(point)]
        heights = self.log_density(at)
        return Samples(at[heights < np.inf], heights[heights < np.inf], self._sharp)

    def log_density(self, x: Floats) -> Floats:
        y = np.ravel(x)
        heights = np.full(y.shape, -np.inf)
        with np.errstate(all="ignore"):
            for branch in self.branches.monotone:
                low, high = branch.image
                # Where one branch takes over from another, their common end belongs to one of them.
                closed = all(each.image[0] != high for each in self.branches.monotone)
                inside = np.flatnonzero((y >= low) & (y <= high if closed else y < high))
                heights[inside] = self._joined(heights[inside], branch, y[inside])
        return heights.reshape(np.shape(x))

    def _joined(self, heights: Floats, branch: Branch, y: Floats) -> Floats:
        x = branch.inverse(y)
        own = np.fmax(self._base.log_density(x) - np.log(np.abs(branch.slope(x))), -np.inf)
        # A plot must know that the height at a turn or a pole is infinite, and not merely large.
        if ((y == branch.image[0]) | (y == branch.image[1])).any():
            for end, near in zip(branch.image, (branch.x[:4:3], branch.x[:-5:-3]), strict=True):
                rise = -np.diff(self._base.log_density(near) - np.log(np.abs(branch.slope(near))))
                own[(y == end) & (rise > 0.01).any()] = np.inf
        return np.asarray(np.logaddexp(heights, own))


class Relabelled(Stretched):
    """A likelihood is no density, so it is not stretched: a value is as likely as the best way to it."""

    def _joined(self, heights: Floats, branch: Branch, y: Floats) -> Floats:
        return np.maximum(heights, self._base.log_density(branch.inverse(y)))


class Transformed(Stretched, SampledDistribution):
    _base: Distribution

    def __init__(self, base: Distribution, expression: Expression, name: str) -> None:
        super().__init__(base, expression, name)

    def _base_slab(self, x: Floats) -> Floats:
        return self._base.cdf(x) - atoms_below(self._base, x)

    def _mass(self, span: Interval) -> float:
        return float(np.diff(self._base_slab(np.array(span)))[0])

    @property
    def undefined(self) -> list[tuple[float, Interval]]:
        """The probability and the span of each stretch or atom where the expression is not finite."""
        at, masses = self._base.atoms.at, self._base.atoms.probability
        lost = ~np.isfinite(self.branches.function(at))
        spots = [(mass, (x, x)) for x, mass in zip(at[lost].tolist(), masses[lost].tolist(), strict=True)]
        return spots + [(self._mass(span), span) for span in self.branches.undefined]

    @cached_property
    def atoms(self) -> Atoms:
        own = self._base.atoms
        found = list(zip(self.branches.function(own.at).tolist(), own.probability.tolist(), strict=True))
        level = ((value, self._mass(span)) for span, value in self.branches.constant)
        found = [each for each in found if math.isfinite(each[0])]
        found += [each for each in level if each[1] > _LIGHTEST_ATOM]
        if not found:
            return NO_ATOMS
        values, masses = np.array(found).T
        at, place = np.unique(values + 0.0, return_inverse=True)
        return Atoms(at, np.bincount(place, masses).astype(float))

    @cached_property
    def _slab_at_ends(self) -> Floats:
        return self._base_slab(np.array([branch.span for branch in self.branches.monotone]))

    def slab_below(self, x: Floats) -> Floats:
        total = np.zeros(len(x))
        with np.errstate(all="ignore"):
            for branch, (start, stop) in zip(self.branches.monotone, self._slab_at_ends, strict=True):
                inside = np.flatnonzero((x > branch.image[0]) & (x < branch.image[1]))
                below = self._base_slab(branch.inverse(x[inside]))
                total[inside] += below - start if branch.rises else stop - below
                total[x >= branch.image[1]] += stop - start
        return total.clip(0, 1)

    def quantile(self, level: Numbers) -> Floats:
        branch, *others = self.branches.monotone or (None,)
        if not branch or others or len(self.atoms.at):
            return super().quantile(level)
        x = self._base.quantile(level if branch.rises else 1 - np.asarray(level))
        inside = self.branches.function(np.clip(x, *sorted(branch.x[[0, -1]])))
        low, high = branch.image
        return np.where(np.equal(level, 0), low, np.where(np.equal(level, 1), high, inside))

    def sample(self, rng: np.random.Generator, size: int) -> Floats:
        return self.branches.function(self._base.sample(rng, size))

    def _breaks(self, breaks: Sequence[float]) -> list[float]:
        y = np.array(breaks, dtype=float)
        with np.errstate(all="ignore"):
            found = [each.inverse(y[(y > each.y[0]) & (y < each.y[-1])]) for each in self.branches.monotone]
        return list(np.concatenate([self.branches.cuts, *found]).tolist())

    def nodes(self, breaks: Sequence[float] = ()) -> tuple[Floats, Floats]:
        x, weights = self._base.nodes(self._breaks(breaks))
        y = self.branches.function(x)
        finite = np.isfinite(y)
        return y[finite], weights[finite] / weights[finite].sum()

    def expect(self, function: Callable[[Floats], Floats], breaks: Sequence[float] = ()) -> float:
        def composed(x: Floats) -> Floats:
            y = self.branches.function(x)
            return np.where(np.isnan(y), 0.0, function(y))

        return self._base.expect(composed, self._breaks(breaks))

    @cached_property
    def _finite_moments(self) -> int:
        if not self.has_density:
            return 2
        cuts = self.branches.cuts.tolist()
        return finite_moments(self._base, self._base.log_density, self.branches.function, cuts)

    @cached_property
    def mean(self) -> float | None:
        mean = self.expect(lambda y: y) if self._finite_moments else math.nan
        return mean if math.isfinite(mean) else None

    @cached_property
    def sd(self) -> float | None:
        if (mean := self.mean) is None or self._finite_moments < 2:
            return None
        variance = self.expect(lambda y: np.square(y - mean))
        return math.sqrt(max(variance, 0)) if math.isfinite(variance) else None
