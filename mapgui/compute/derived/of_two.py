"""The distribution of a function of both unknowns, from short lines across their joint posterior."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from mapgui.arrays import Floats, Numbers
from mapgui.compute.continuous.maxima import Top
from mapgui.compute.derived.careful import carefully
from mapgui.compute.derived.cuts import Ground, Survey, TooWavyError, delicate
from mapgui.compute.derived.moments import finite_moments
from mapgui.compute.derived.ogive import Ogive
from mapgui.compute.derived.patches import SIMPSON, lines_of
from mapgui.compute.derived.quantity import (
    IGNORED_MASS,
    WAVY,
    DerivedQuantity,
    carried,
    rough_cautions,
    values_of,
)
from mapgui.compute.derived.sampled import SampledDistribution, Samples
from mapgui.compute.distribution import Atoms, Curve, Interval, Maximum
from mapgui.compute.joint import JointSolution
from mapgui.compute.solution import Solution
from mapgui.lazy import cached_property
from mapgui.model.document import Derived
from mapgui.model.errors import ModelError
from mapgui.model.expression import Expression, Number, switches
from mapgui.model.numbers import show
from mapgui.model.rewriting import substituted

_LIGHTEST_ATOM = 1e-7
_TYPICAL = np.array([0.47, 0.03, 0.97])


class OfBoth(DerivedQuantity):
    likelihood = None

    def __init__(
        self, derived: Derived, field: str, solution: Solution, before: Callable[[], Solution]
    ) -> None:
        super().__init__(derived, field)
        self._solution, self._before = solution, before

    def _distribution(self, solution: Solution) -> "_Swept | None":
        assert isinstance(solution, JointSolution)
        if not all(each.posterior for each in solution.quantities.values()):
            return None
        try:
            found = _Swept(solution, self._expression)
        except TooWavyError:
            raise self._refusal(WAVY) from None
        if found.undefined_mass > IGNORED_MASS:
            raise self._refusal(
                f"is undefined or infinite with posterior probability {show(found.undefined_mass, 3)}"
            )
        return found

    @cached_property
    def prior(self) -> Curve | None:
        with suppress(ModelError):
            return self._distribution(self._before())
        return None

    @cached_property
    def posterior(self) -> "_Swept | None":
        return self._distribution(self._solution)

    @property
    def cautions(self) -> tuple[str, ...]:
        return rough_cautions(f"'{self.name}'", self.posterior.error if self.posterior else 0.0)

    @cached_property
    def ml(self) -> Maximum | None:
        peaks = {name: each.ml for name, each in self._solution.quantities.items() if each.ml}
        if not peaks:
            return None
        if any(peak.value is None or peak.range for peak in peaks.values()):
            return Maximum("none", None)
        values = values_of(
            self._expression, {name: np.array(peak.ties or [peak.value]) for name, peak in peaks.items()}
        )
        return carried(next(iter(peaks.values())).kind, values.tolist())


class _Swept(SampledDistribution):
    tolerance = 1e-3

    def __init__(self, solution: JointSolution, expression: Expression) -> None:
        self._solution, self._expression = solution, expression
        with np.errstate(all="ignore"):
            lines = lines_of(
                solution, lambda values: carefully(expression, values) + 0.0, delicate(expression)
            )
            low, middle, high = lines.values
            values = np.where(np.isfinite(high - low), lines.values, middle)
        finite = np.isfinite(middle)
        self.error, self.undefined_mass = lines.error, float(lines.mass[~finite].sum())
        self._is_smooth = lines.is_smooth
        self._values, self._mass = values.compress(finite, 1), lines.mass[finite]
        # Where a smooth formula seems level, floats have only run out of digits.
        at = lines.flats[np.isfinite(lines.flats) & bool(switches(expression) or np.all(middle == middle[0]))]
        self._slab = ~np.isin(self._values[1], at)
        places = at.searchsorted(self._values[1, ~self._slab])
        self._atoms = Atoms(at, np.bincount(places, self._mass[~self._slab], len(at)).astype(float))
        self._share = float(self._mass[self._slab].sum())

    @cached_property
    def _ogive(self) -> Ogive:
        with np.errstate(all="ignore"):
            return Ogive.of(
                self._values.compress(self._slab, 1), self._mass[self._slab], draft=self._solution.draft
            )

    @property
    def atoms(self) -> Atoms:
        return self._atoms

    @property
    def has_density(self) -> bool:
        return self._share > _LIGHTEST_ATOM

    @cached_property
    def support(self) -> Interval:
        """As far as the lines reach: all but 1e-9 of the probability. An end all but at 0 is 0."""
        ends = np.array([self._values.min(), self._values.max()])
        if self.has_density and np.sign(ends).prod() > 0:
            nearer = np.abs(ends).argmin()
            ends[nearer] *= abs(ends[nearer]) > 1e-5 * np.ptp(self._ogive.quantile(np.array([0.25, 0.75])))
        return float(ends[0]), float(ends[1])

    @cached_property
    def landmarks(self) -> Floats:
        knots = self._ogive.knots[1:] if self.has_density else np.empty(0)
        return np.union1d(knots[:: len(knots) // 20 + 1], knots[-1:])

    def slab_below(self, x: Floats) -> Floats:
        return self._share * self._ogive.cdf(x)

    def quantile(self, level: Numbers) -> Floats:
        if len(self._atoms.at):
            return super().quantile(level)
        return self._ogive.quantile(np.asarray(level)).clip(*self.support)

    def log_density(self, x: Floats) -> Floats:
        if not self.has_density:
            return np.full(np.shape(x), -np.inf)
        at, heights, (low, high) = self.samples.at, self.samples.heights, self.samples.sharp
        return np.where((x >= low) & (x <= high), np.interp(x, at, heights), -np.inf)

    @cached_property
    def samples(self) -> Samples:
        at, heights = self._ogive.heights
        ends = self._ogive.knots[[0, -1]] if len(self._atoms.at) else np.array(self.support)
        return Samples(at, heights + math.log(self._share), ends)

    @cached_property
    def tops(self) -> list[Top]:
        found = self._ogive.tops(*self.samples.sharp.tolist()) if self.has_density else ()
        return sorted(found, key=lambda top: -top.height)

    def highest_density(self, level: float) -> tuple[Interval, ...]:
        """Gaps and pieces too slight to be told from ripples are left out."""
        ends = np.ravel(super().highest_density(level)).clip(*self.support)
        apart = ends[2::2] - ends[1:-1:2] > (1e-3 * np.ptp(self.central(0.9)) if self.has_density else 0)
        ends = ends[np.concatenate([[True], apart.repeat(2), [True]])]
        masses = self.cdf(ends[1::2]) - self.cdf(np.nextafter(ends[::2], -np.inf))
        kept = ends.reshape(-1, 2)[masses >= 2e-4 * masses.max()]
        return tuple((low, high) for low, high in kept.tolist())

    def nodes(self, breaks: Sequence[float] = ()) -> tuple[Floats, Floats]:
        if not self.has_density:
            return self._atoms.at, self._atoms.probability
        # The outermost stretches may be endless, so their mass is put at their inner ends.
        knots = self._ogive.knots
        edges = np.union1d(knots[1:-1], np.clip(breaks, *knots[[1, -2]]))
        at = np.concatenate([self._atoms.at, edges[:1], (edges[1:] + edges[:-1]) / 2, edges[-1:]])
        masses = np.diff(self.slab_below(edges), prepend=0, append=self._share)
        return at, np.concatenate([self._atoms.probability, masses])

    def expect(self, function: Callable[[Floats], Floats], breaks: Sequence[float] = ()) -> float:
        at, masses = self.nodes(breaks)
        with np.errstate(all="ignore"):
            return float(np.sum(function(at) * masses, where=masses > 0))

    @property
    def mean(self) -> float | None:
        return self._moments[0]

    @property
    def sd(self) -> float | None:
        return self._moments[1]

    @cached_property
    def _moments(self) -> tuple[float | None, float | None]:
        first, second = self._solution.names
        count = (
            min(self._moments_along(first, second), self._moments_along(second, first))
            if self.has_density
            else 2
        )
        if not count:
            return None, None
        values, masses = self._values.ravel(), np.outer(SIMPSON, self._mass).ravel()
        with np.errstate(all="ignore"):
            parts = masses * np.abs(values - self.median) ** count
            is_heavy = parts[masses < 1e-11].sum() > 1e-4 * parts.sum()
            if is_heavy and self._is_smooth and not self._solution.draft:
                # The solution's own rule knows no kinks, but reaches farther into a heavy tail.
                nodes = self._solution.nodes()
                values, masses = np.nan_to_num(carefully(self._expression, nodes.values)), nodes.weights
            # A dot product this long would wake BLAS's threads, which then spin beside the window.
            mean = float((masses * values).sum())
            sd = math.sqrt((masses * np.square(values - mean)).sum()) if count > 1 else math.nan
        return (mean if math.isfinite(mean) else None), (sd if math.isfinite(sd) else None)

    def _moments_along(self, name: str, other: str) -> int:
        """How many exist as one unknown runs through its whole range, with the other at typical values."""
        marginal, across = (self._solution.quantities[each].posterior for each in (name, other))
        assert marginal and across
        held = across.quantile(_TYPICAL[: 1 if self._solution.draft else None])
        parts = (
            substituted(part, {other: Number(x)})
            for part in delicate(self._expression)
            for x in held.tolist()
        )
        poles = Survey(dict.fromkeys(parts), name, Ground.of(marginal, self._expression)).cuts.tolist()

        def largest(x: Floats) -> Floats:
            return np.asarray(np.fmax.reduce(np.abs(self._expression({name: x, other: held[:, None]}))))

        return finite_moments(marginal, largest, poles)
