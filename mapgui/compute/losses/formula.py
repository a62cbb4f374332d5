"""A typed loss, which may have any number of valleys, kinks and jumps."""

import math

import numpy as np

from mapgui.arrays import Floats, Indices
from mapgui.compute.distribution import Distribution
from mapgui.compute.losses.kinds import GUESS
from mapgui.compute.losses.risk import LEVELS, Decision, Risk, infinite, spread
from mapgui.compute.losses.search import descend, lowest_between, valleys
from mapgui.compute.losses.switching import switch_points
from mapgui.compute.solution import Nodes, Values
from mapgui.lazy import cached_property
from mapgui.model.expression import Expression
from mapgui.progress import checkpoint

_FAR = 10.0 ** np.concatenate((np.arange(-1, 3, 0.25), np.arange(3, 16.0)))
_ANY_SIZE = 10.0 ** np.arange(-12, 13.0)
_MOST_CORNERED, _MOST_SCANNED = 100, 2000
_MOST_TERMS_AT_ONCE = 50_000
_NEARBY_CORNERS = 3
_MOST_PEAKS = 12

_UNDEFINED = Decision(None, math.nan, "This loss is undefined at some of the values that the truth may have.")
_ENDLESS = Decision(
    None, math.nan, "No guess is best: the expected loss keeps falling as the guess moves away."
)


class FormulaRisk(Risk):
    """Summed over weighted points: listed hypotheses, or integers."""

    def __init__(self, posterior: Distribution, formula: Expression, nodes: Nodes, draft: bool) -> None:
        super().__init__(posterior)
        self._formula, self._draft = formula, draft
        self._nodes = _some(nodes, np.flatnonzero(nodes.weights))
        self._count = len(self._nodes.weights)

    def at(self, guess: float) -> float:
        return float(self._summed(np.array([guess]), self._nodes)[0])

    def along(self, guesses: Floats) -> Floats:
        return self._summed(guesses, self._scanned_nodes)

    @cached_property
    def corners(self) -> Floats:
        if not self._count:
            return np.empty(0)
        heaviest = _some(self._nodes, np.argsort(-self._nodes.weights, kind="stable")[:_MOST_CORNERED])
        return self._corners_of(heaviest.values, self._wide_grid)

    def _corners_of(self, truths: Values, grid: Floats) -> Floats:
        every = np.concatenate([switch_points(self._formula, GUESS, truths, grid).ravel(), *truths.values()])
        return np.unique(every[np.isfinite(every)])

    @cached_property
    def _scanned_nodes(self) -> Nodes:
        """Evenly resampled, if there are too many to sum for every guess of a scan."""
        if self._count <= _MOST_SCANNED:
            return self._nodes
        kept = np.cumsum(self._nodes.weights).searchsorted((np.arange(_MOST_SCANNED) + 0.5) / _MOST_SCANNED)
        return Nodes(_some(self._nodes, kept).values, np.full(_MOST_SCANNED, 1 / _MOST_SCANNED))

    def _summed(self, guesses: Floats, nodes: Nodes) -> Floats:
        sums, count = [], len(nodes.weights)
        for some in np.array_split(
            guesses, min(len(guesses) * count // _MOST_TERMS_AT_ONCE + 1, len(guesses))
        ):
            checkpoint()
            charged = self._formula({**nodes.values, GUESS: some[:, None]})
            sums.append(np.einsum("ij,j", np.broadcast_to(charged, (len(some), count)), nodes.weights))
        return np.concatenate(sums)

    @cached_property
    def _wide_grid(self) -> Floats:
        """Wherever the best guess may be. That is not only near the truth: it may be log(truth)."""
        posterior, far = self.posterior, spread(self.posterior) * _FAR
        grid: Floats = np.concatenate((
            posterior.quantile(LEVELS[::3]), np.linspace(*posterior.central(0.999), 30),
            posterior.median - far, posterior.median + far, _ANY_SIZE, -_ANY_SIZE, [0.0],
            [peak.at for peak in posterior.peaks[:_MOST_PEAKS]],
        ))  # fmt: skip
        grid = np.unique(grid[np.isfinite(grid)])
        # Guesses that differ only by rounding would look like a valley.
        return np.extract(np.append(True, np.diff(grid) > 1e-6 * far[0]), grid)

    def _height(self, guess: float) -> float:
        """A guess whose expected loss is undefined is not allowed."""
        expected = self.cost(guess)
        return math.inf if math.isnan(expected) else expected

    def _minimise(self) -> Decision:
        height, posterior, corners = self._height, self.posterior, self.corners
        grid = np.union1d(self._wide_grid, np.append(corners, (corners[1:] + corners[:-1]) / 2))
        floors = sorted({descend(height, grid, start) for start in self._starts(grid)})
        floors = [floor for floor in floors if height(grid[floor]) < math.inf]
        if not floors:
            defined = not math.isnan(self.cost(posterior.median))
            return infinite("the loss grows too fast where the truth may be") if defined else _UNDEFINED
        found = [self._bottom(grid, floor) for floor in floors]
        least = min(map(height, found))
        # Of equal valleys, as a periodic loss has, one in the posterior's bulk goes first.
        found.sort(key=lambda guess: not 1e-9 < posterior.cdf(guess) < 1)
        if least >= min(height(grid[0]), height(grid[-1])):
            # Level all the way out is no reason to go all the way out.
            found = [each for each in (posterior.median, *posterior.support) if math.isfinite(each)]
            least = min(height(grid[0]), height(grid[-1]))
        action = next((each for each in found if height(each) <= least + 1e-12 * abs(least)), None)
        return _ENDLESS if action is None else Decision(float(action), height(action))

    def _starts(self, grid: Floats) -> list[int]:
        rough = self.along(grid)
        starts: list[int] = valleys(np.where(np.isnan(rough), np.inf, rough)).tolist()
        if all(self._height(grid[start]) == math.inf for start in starts):
            # A scan cannot see a divergence, which may spare other guesses. Far out, no integral can either.
            near = np.flatnonzero(np.abs(grid - self.posterior.median) < 30 * spread(self.posterior))[::10]
            return list(near[valleys(np.array([self._height(guess) for guess in grid[near]]))])
        # A scan may also miss a narrow valley: at a lesser peak, or at the mode of resampled nodes.
        peaks = [peak.at for peak in self.posterior.peaks[:_MOST_PEAKS]]
        if len(peaks) > 1:
            least = min(self._height(grid[start]) for start in starts)
            starts += [int(grid.searchsorted(at)) for at in peaks if self._height(at) < least]
        if self._count > _MOST_SCANNED:
            starts.append(int(grid.searchsorted(self.posterior.maximum.value or 0.0)))
        return starts

    def _bottom(self, grid: Floats, floor: int) -> float:
        if not 0 < floor < len(grid) - 1:
            return float(grid[floor])
        low, middle, high = grid[floor - 1 : floor + 2]
        guess = lowest_between(self._height, low, middle, high, spread(self.posterior), self._draft)
        if self.posterior.has_density or self._count <= _MOST_CORNERED:
            return guess
        # The grid had corners for the heaviest atoms only; walk down the others.
        corners = self._corners_of(self._nodes.values, guess + np.array([-2.0, 2.0]))
        while True:
            place = corners.searchsorted(guess)
            near = corners[max(place - _NEARBY_CORNERS, 0) : place + _NEARBY_CORNERS]
            better = float(min(guess, *near, *(near[1:] + near[:-1]) / 2, key=self._height))
            if better == guess:
                return guess
            guess = better


def _some(nodes: Nodes, kept: Indices) -> Nodes:
    return Nodes({name: values[kept] for name, values in nodes.values.items()}, nodes.weights[kept])
