"""The distribution of a function of one unknown. Probability is carried over branch by branch."""

import math
from collections.abc import Sequence

import numpy as np

from mapgui.arrays import Floats, Numbers
from mapgui.compute.derived.cuts import Function
from mapgui.compute.derived.moments import finite_moments
from mapgui.compute.derived.sampled import SampledDistribution, atoms_below
from mapgui.compute.derived.stretched import Stretched
from mapgui.compute.distribution import NO_ATOMS, Atoms, Distribution, Interval
from mapgui.lazy import cached_property

# A constant stretch that holds less is where floats run out, as for logistic(x) above 37.
_LIGHTEST_ATOM = 1e-14


class Transformed(Stretched, SampledDistribution):
    _base: Distribution

    def _base_slab(self, x: Floats) -> Floats:
        return self._base.cdf(x) - atoms_below(self._base, x)

    def _masses(self, spans: Sequence[Interval]) -> list[float]:
        return np.diff(self._base_slab(np.array(spans))).ravel().tolist() if spans else []

    @property
    def undefined(self) -> list[tuple[float, Interval]]:
        """The probability and the span of each stretch or atom where the expression is not finite."""
        at, masses = self._base.atoms.at, self._base.atoms.probability
        lost = ~np.isfinite(self.branches.function(at))
        spots = [(mass, (x, x)) for x, mass in zip(at[lost].tolist(), masses[lost].tolist(), strict=True)]
        return spots + list(zip(self._masses(self.branches.undefined), self.branches.undefined, strict=True))

    @property
    def overflowing(self) -> float:
        """The probability of a value too large for a float."""
        with np.errstate(all="ignore"):
            capped = sum(float(cap.beyond(np.copysign(np.array(1e308), cap.rate))) for cap in self._caps)
        return max(sum(self._masses(self.branches.overflowing)), capped)

    @cached_property
    def atoms(self) -> Atoms:
        own = self._base.atoms
        found = list(zip(self.branches.function(own.at).tolist(), own.probability.tolist(), strict=True))
        level = ((value, self._masses([span])[0]) for span, value in self.branches.constant)
        found = [each for each in found if math.isfinite(each[0])]
        found += [each for each in level if each[1] > _LIGHTEST_ATOM]
        if not found:
            return NO_ATOMS
        values, masses = np.array(found).T
        at, place = np.unique(values + 0.0, return_inverse=True)
        return Atoms(at, np.bincount(place, masses).astype(float))

    @cached_property
    def _slab_at_ends(self) -> Floats:
        """The base's CDF where each branch's values are lowest, and where they are highest."""
        ends = [branch.span[:: 1 if branch.rises else -1] for branch in self.branches.monotone]
        return self._base_slab(np.array(ends).T)

    def slab_below(self, x: Floats) -> Floats:
        (starts, stops), (lows, highs) = self._slab_at_ends, self._images.T
        at, row, branch = found = self.branches.inverse(x, draft=self.draft)
        masses, parts = np.abs(stops - starts), np.abs(self._base_slab(at) - starts[branch])
        with np.errstate(all="ignore"):
            for cap, inside, values in self._in_caps(x, found):
                parts[inside] = (
                    masses[cap.branch] - cap.beyond(values) if cap.rate > 0 else cap.beyond(values)
                )
        parts[(x[row] == lows[branch]) | (x[row] == highs[branch])] = 0
        return np.asarray(np.minimum(np.bincount(row, parts, len(x)) + (x[:, None] >= highs) @ masses, 1))

    def quantile(self, level: Numbers) -> Floats:
        branch, *others = self.branches.monotone or (None,)
        levels = np.asarray(level)
        capped = any((np.minimum(levels, 1 - levels) < cap.mass).any() for cap in self._caps)
        if not branch or others or len(self.atoms.at) or capped:
            return super().quantile(level)
        y = self.branches.function(self._base.quantile(levels if branch.rises else 1 - levels))
        low, high = branch.image
        lost = np.isnan(y) | (levels == 0) | (levels == 1)
        return np.where(lost, np.where(levels < 0.5, low, high), np.minimum(np.maximum(y, low), high))

    def sample(self, rng: np.random.Generator, size: int) -> Floats:
        return self.branches.function(self._base.sample(rng, size))

    def _breaks(self, breaks: Sequence[float]) -> list[float]:
        if not (self.has_density and len(breaks)):
            return [*self.branches.kinks]
        return [*self.branches.kinks, *self.branches.inverse(np.array(breaks, dtype=float)).x]

    def nodes(self, breaks: Sequence[float] = ()) -> tuple[Floats, Floats]:
        x, weights = self._base.nodes(self._breaks(breaks))
        y = self.branches.function(x)
        finite = np.isfinite(y)
        return y[finite], weights[finite] / weights[finite].sum()

    def expect(self, function: Function, breaks: Sequence[float] = ()) -> float:
        # A sum that stops at the last float cannot see by itself that it would go on growing.
        endless = [side * math.inf for side in (-1, 1) if self.sd is None and self._diverges(function, side)]
        return (
            sum(endless) if endless else self._expect(function, self.branches.function, self._breaks(breaks))
        )

    def _diverges(self, function: Function, side: int) -> bool:
        def part(x: Floats) -> Floats:
            return np.fmax(side * function(self.branches.function(x)), 0)

        return not finite_moments(self._base, part, self.branches.kinks.tolist())

    def _expect(self, function: Function, formula: Function, breaks: Sequence[float]) -> float:
        def composed(x: Floats) -> Floats:
            y = formula(x)
            return np.where(np.isnan(y), 0.0, function(y))

        return self._base.expect(composed, breaks)

    def _held(self, x: Floats) -> Floats:
        """The formula, held level within the caps."""
        y = self.branches.function(x)
        for cap in self._caps:
            y = np.where((x - cap.edge) * cap.side < 0, cap.start, y)
        return y

    def _expect_held(self, function: Function) -> float:
        return self._expect(function, self._held, [*self.branches.kinks, *(cap.edge for cap in self._caps)])

    @cached_property
    def _finite_moments(self) -> int:
        if not self.has_density or math.isfinite(self.support[1] - self.support[0]):
            return 2
        return finite_moments(self._base, self._held, self.branches.kinks.tolist())

    @cached_property
    def mean(self) -> float | None:
        mean = sum(cap.excess(1) for cap in self._caps) if self._finite_moments else math.nan
        if math.isfinite(mean):
            # From beside the median, a narrow quantity keeps its digits, yet is not all rounding noise.
            origin = self.median * (1 - 1e-6)
            mean += origin + self._expect_held(lambda y: y - origin)
        return mean if math.isfinite(mean) else None

    @cached_property
    def sd(self) -> float | None:
        if (mean := self.mean) is None or self._finite_moments < 2:
            return None
        # In these units, squares neither overflow nor vanish.
        unit = max(abs(end - mean) for end in self.central(0.5)) or 1.0
        variance = (
            sum(cap.excess(2) + 2 * (cap.start - mean) * cap.excess(1) for cap in self._caps) / unit / unit
        )
        if math.isfinite(variance):
            variance += self._expect_held(lambda y: np.square((y - mean) / unit))
        return unit * math.sqrt(max(variance, 0)) if math.isfinite(variance) else None
