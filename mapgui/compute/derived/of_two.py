"""The distribution of a function of both unknowns, from the cells of their joint posterior."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy import special

from mapgui.arrays import Floats, Numbers
from mapgui.compute.derived.cells import cells_of
from mapgui.compute.derived.cuts import Function, Survey, delicate
from mapgui.compute.derived.moments import finite_moments
from mapgui.compute.derived.sampled import SampledDistribution, Samples
from mapgui.compute.distribution import Atoms, Interval, Maximum
from mapgui.compute.joint import JointSolution
from mapgui.lazy import cached_property
from mapgui.model.expression import Expression, Number
from mapgui.model.rewriting import substituted

# The CDF is tabulated at these normal scores. The density comes from fewer, which averages out the cells.
_SCORES = np.linspace(-5, 5, 2001)
_DENSITY_SCORES = np.linspace(-3.625, 3.625, 30)
_LIGHTEST_ATOM = 1e-7
# So many pieces at a time stay in the processor's cache.
_BLOCK = 1500
_MOST_LEAN, _MOST_MERGED_LEAN = 0.04, 0.08


class OfTwo(SampledDistribution):
    def __init__(self, solution: JointSolution, expression: Expression) -> None:
        self._solution, self._expression = solution, expression
        with np.errstate(all="ignore"):
            (values, masses, widths, leans), smooth = _pieces(solution, expression)
        finite = np.isfinite(values)
        self.undefined_mass = float(masses[~finite].sum())
        level = np.flatnonzero((widths == 0) & finite)
        at, place = np.unique(values[level], return_inverse=True)
        at = at[np.bincount(place, masses[level]) > _LIGHTEST_ATOM]
        on_atom = np.isin(values, at)
        heavy = np.bincount(at.searchsorted(values[on_atom]), masses[on_atom], len(at))
        self._atoms = Atoms(at, heavy.astype(float))
        slab = finite & ~on_atom
        self._share = float(masses[slab].sum())
        self._knots, self._below = np.empty((2, 0))
        if self.has_density:
            # No slope gives a greater lean, as beside a pole. Those pieces count as points.
            widths, leans = (np.where(np.abs(leans) <= 0.25, each, 0)[slab] for each in (widths, leans))
            scores = _SCORES[:: 8 if solution.draft else 1]
            self._knots, self._below = _tabulated(scores, values[slab], widths, leans, masses[slab])
        # The solution's own rule reaches farther into the tails, but only smooth functions suit it.
        self._rule = None if smooth and not solution.draft else (values, masses)

    @property
    def atoms(self) -> Atoms:
        return self._atoms

    @property
    def has_density(self) -> bool:
        return self._share > _LIGHTEST_ATOM

    @cached_property
    def support(self) -> Interval:
        """As far as the cells reach, which is all but 1e-9 of the probability."""
        known = np.concatenate([self._knots, self._atoms.at])
        return float(known.min()), float(known.max())

    @cached_property
    def landmarks(self) -> Floats:
        return np.union1d(self._knots[:: len(self._knots) // 20 + 1], self._knots[-1:])

    def slab_below(self, x: Floats) -> Floats:
        return np.asarray(self._share * np.interp(x, self._knots, self._below))

    def quantile(self, level: Numbers) -> Floats:
        if len(self._atoms.at):
            return super().quantile(level)
        return np.asarray(np.interp(level, self._below, self._knots))

    @cached_property
    def _height_by_score(self) -> Function:
        levels = special.ndtr(_DENSITY_SCORES[:, None] + np.linspace(-0.08, 0.08, 17))
        widths = np.diff(np.interp(levels, self._below, self._knots).mean(axis=1))
        scores = (_DENSITY_SCORES[1:] + _DENSITY_SCORES[:-1]) / 2
        slopes = np.maximum(widths, 1e-300) / np.diff(_DENSITY_SCORES)
        heights = math.log(self._share / math.sqrt(2 * math.pi)) - scores**2 / 2 - np.log(slopes)
        return _akima(scores, heights)

    def log_density(self, x: Floats) -> Floats:
        if not self.has_density:
            return np.full(np.shape(x), -np.inf)
        scores = special.ndtri(np.interp(x, self._knots, self._below)).clip(-8, 8)
        return np.where(
            (x >= self._knots[0]) & (x <= self._knots[-1]), self._height_by_score(scores), -np.inf
        )

    @cached_property
    def maximum(self) -> Maximum:
        """A peak is not known finely enough to be told from a median that is very near it."""
        found, (low, high) = super().maximum, self.central(0.5)
        if found.kind == "interior" and abs((found.value or 0.0) - self.median) < 3e-3 * (high - low):
            return Maximum("interior", self.median)
        return found

    @cached_property
    def samples(self) -> Samples:
        at = self._knots[1:-1]
        return Samples(at, self.log_density(at), self._knots[[0, -1]])

    def nodes(self, breaks: Sequence[float] = ()) -> tuple[Floats, Floats]:
        if not self.has_density:
            return self._atoms.at, self._atoms.probability
        # The outermost stretches may be endless, so their mass is put at their inner ends.
        edges = np.union1d(self._knots[1:-1], np.clip(breaks, *self._knots[[1, -2]]))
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
        count = min(self._moments_along_lines()) if self.has_density else 2
        values, masses = self._rule or self._at_nodes()
        values, masses = values[np.isfinite(values)], masses[np.isfinite(values)]
        with np.errstate(all="ignore"):
            mean = float(masses @ values)
            sd = math.sqrt(masses @ np.square(values - mean))
        return mean if count and math.isfinite(mean) else None, sd if count > 1 and math.isfinite(
            sd
        ) else None

    def _at_nodes(self) -> tuple[Floats, Floats]:
        nodes = self._solution.nodes()
        return self._expression(nodes.values), nodes.weights

    def _moments_along_lines(self) -> Iterator[int]:
        """Each unknown in turn runs through its whole range, while the other is held at typical values."""
        solution, expression = self._solution, self._expression
        for name, other in (solution.names, solution.names[::-1]):
            marginal, across = solution.quantities[name].posterior, solution.quantities[other].posterior
            assert marginal and across
            for held in across.quantile(np.array([0.03, 0.47, 0.97])).tolist():
                line = substituted(expression, {other: Number(held)})
                poles = Survey(delicate(line), name, marginal).cuts.tolist()

                def along(x: Floats, line: Expression = line, name: str = name) -> Floats:
                    return line({name: x})

                yield finite_moments(marginal, marginal.log_density, along, poles)


def _pieces(solution: JointSolution, expression: Expression) -> tuple[Floats, bool]:
    """Rows of values, masses, widths and leans; and whether the expression is smooth throughout."""
    cells = cells_of(solution)
    if not (solution.draft or cells.merged.crossed(expression).any()):
        _, masses, _, leans = merged = cells.merged.spreads(expression)
        if masses[np.abs(leans) > _MOST_MERGED_LEAN].sum() < 1e-4:
            return merged.reshape(4, -1), True
    crossed, whole = cells.crossed(expression), cells.spreads(expression)
    _, masses, widths, leans = whole
    bent = ~(np.abs(leans) <= _MOST_LEAN) & (widths != 0) & (masses > 1e-8) & ~crossed
    # No spread can stand for a jump, so those cells are filled with points, which have no width.
    grains = cells.grains(crossed)
    points = [expression(grains.values) + 0.0, grains.weights, *np.full((2, len(grains.weights)), np.nan)]
    parts = cells.divided(bent).spreads(expression).reshape(4, -1)
    return np.hstack([whole[:, ~(bent | crossed)], parts, np.array(points)]), not crossed.any()


def _tabulated(
    scores: Floats, values: Floats, widths: Floats, leans: Floats, mass: Floats
) -> tuple[Floats, Floats]:
    """Knots at about the scores, and the CDF there. Each mass is spread with a slope that gives its lean."""
    # Without the scatter, the knots would bunch wherever a whole row of cells has one value.
    some = values[::3] + widths[::3] * (np.arange(len(values[::3])) * 0.618034 % 1 - 0.5)
    order = np.argsort(some)
    held = mass[::3][order].cumsum()
    rough = np.interp(special.ndtr(scores), held / held[-1], some[order]).clip(values.min(), values.max())
    knots = np.unique(np.concatenate([[values.min()], rough, [values.max()]]))
    low = values - (0.5 + leans) * widths
    low, high = low.clip(knots[0]), (low + widths).clip(None, knots[-1])
    first, stop = knots.searchsorted(low, "right"), knots.searchsorted(high)
    below = np.bincount(stop, mass, len(knots)).cumsum()
    spans, slopes = high - low, 4 * leans
    for start in range(0, len(low), _BLOCK):
        counts = np.maximum(stop[start : start + _BLOCK] - first[start : start + _BLOCK], 0)
        piece = start + np.repeat(np.arange(len(counts)), counts)
        knot = first[piece] + np.arange(len(piece)) - np.repeat(counts.cumsum() - counts, counts)
        part = (knots[knot] - low[piece]) / spans[piece]
        below += np.bincount(knot, mass[piece] * part * (1 + slopes[piece] * (part - 1)), len(knots))
    below[0] = 0.0
    return knots, np.maximum.accumulate(below / below[-1]).clip(0, 1)


def _akima(x: Floats, y: Floats) -> Function:
    """Akima's spline, straight beyond the ends. Importing SciPy's takes longer than solving the model."""
    step, rises = x[1] - x[0], np.diff(y)
    padded = np.pad(rises, 2, "edge")
    changes = np.abs(np.diff(padded)) + 1e-12
    slopes = (changes[2:] * padded[1:-2] + changes[:-2] * padded[2:-1]) / (changes[2:] + changes[:-2])

    def spline(at: Floats) -> Floats:
        place = (at - x[0]) / step
        left = np.nan_to_num(place).clip(0, len(rises) - 1).astype(int)
        share, rise = (place - left).clip(0, 1), rises[left]
        bulge = (1 - share) * (slopes[left] - rise) - share * (slopes[left + 1] - rise)
        return np.asarray(y[left] + (place - left) * rise + share * (1 - share) * bulge)

    return spline
