"""A typed loss, which may have any number of valleys, kinks and jumps."""

import math
from functools import cached_property

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.distribution import Distribution, Interval
from mapgui.compute.likelihood.roots import bracket, invert
from mapgui.compute.losses.kinds import GUESS
from mapgui.compute.losses.risk import LEVELS, Decision, Risk, infinite, spread
from mapgui.compute.losses.search import Height, descend, lowest_between, valleys
from mapgui.compute.solution import Nodes, Values
from mapgui.model.expression import Expression, switches
from mapgui.progress import checkpoint

_FAR = 10.0 ** np.concatenate((np.arange(-1, 3, 0.25), np.arange(3, 16.0)))
_ANY_SIZE = 10.0 ** np.arange(-12, 12.5, 0.5)
_MOST_ATOMS = 300
_MOST_CELLS_AT_ONCE = 200_000
_NEARBY_CORNERS = 4

_UNDEFINED = Decision(None, math.nan, "This loss is undefined at some of the values that the truth may have.")
_ENDLESS = Decision(
    None, math.nan, "No guess is best: the expected loss keeps falling as the guess moves away."
)


def _zeros(switch: Expression, name: str, known: Values, within: Interval) -> Floats:
    """Values of `name` at which the switch flips: a row for each entry of `known`, padded with NaN."""
    count = len(next(iter(known.values())))

    def searched(row: int) -> Floats:
        scope = {key: values[row] for key, values in known.items()}
        return bracket(lambda x: switch({**scope, name: x}), *within)

    with np.errstate(all="ignore"):
        if (branches := invert(switch, 0.0, name, known)) is not None:
            return np.column_stack([np.broadcast_to(branch, count) for branch in branches])
        rows = [searched(row) for row in range(count)]
    width = max(map(len, rows))
    return np.array([np.pad(row, (0, width - len(row)), constant_values=np.nan) for row in rows])


class FormulaRisk(Risk):
    """Summed over weighted points: listed hypotheses, integers, or the nodes of two unknowns."""

    def __init__(self, posterior: Distribution, formula: Expression, nodes: Nodes, note: str = "") -> None:
        super().__init__(posterior)
        self._formula, self._note = formula, note
        possible = nodes.weights > 0
        self._values = {name: values[possible] for name, values in nodes.values.items()}
        self._weights = nodes.weights[possible]
        self._resampled = len(self._weights) > 10 * _MOST_ATOMS

    def at(self, guess: float) -> float:
        return float(self._weighted(np.array([guess]), self._values, self._weights)[0])

    def along(self, guesses: Floats) -> Floats:
        return self._weighted(guesses, *self._few_nodes)

    @cached_property
    def corners(self) -> Floats:
        return self._corners_of(self._heaviest) if len(self._weights) else np.empty(0)

    @cached_property
    def _heaviest(self) -> Values:
        kept = np.argsort(-self._weights, kind="stable")[:_MOST_ATOMS]
        return {name: values[kept] for name, values in self._values.items()}

    @cached_property
    def _few_nodes(self) -> tuple[Values, Floats]:
        """Evenly resampled, if there are too many to sum for every guess of a scan."""
        if not self._resampled:
            return self._values, self._weights
        totals = np.cumsum(self._weights)
        levels = (np.arange(5 * _MOST_ATOMS) + 0.5) / (5 * _MOST_ATOMS)
        kept = totals.searchsorted(levels * totals[-1])
        return {name: values[kept] for name, values in self._values.items()}, np.full(
            len(kept), totals[-1] / len(kept)
        )

    def _corners_of(self, truths: Values) -> Floats:
        found = [
            _zeros(switch, GUESS, truths, (-math.inf, math.inf)).ravel()
            for switch in switches(self._formula)
            if GUESS in switch.names
        ]
        every = np.concatenate([*found, *truths.values()])
        return np.unique(every[np.isfinite(every)])

    def _weighted(self, guesses: Floats, values: Values, weights: Floats) -> Floats:
        sums = []
        for some in np.array_split(guesses, len(guesses) * len(weights) // _MOST_CELLS_AT_ONCE + 1):
            checkpoint()
            charged = self._formula({**values, GUESS: some[:, None]})
            sums.append(np.broadcast_to(charged, (len(some), len(weights))) @ weights)
        return np.concatenate(sums)

    @cached_property
    def _guesses(self) -> Floats:
        """Wherever the best guess may be. That is not only near the truth: it may be log(truth)."""
        posterior, corners = self.posterior, self.corners
        bulk, far = posterior.quantile(LEVELS[::2]), spread(posterior) * _FAR
        grid = np.concatenate((
            bulk, np.linspace(*posterior.central(0.999), 40), posterior.median - far, posterior.median + far,
            _ANY_SIZE, -_ANY_SIZE, [0.0], corners, (corners[1:] + corners[:-1]) / 2,
        ))  # fmt: skip
        grid = np.unique(grid[np.isfinite(grid)])
        # Guesses that differ only by rounding would look like a valley.
        return grid[np.append(True, np.diff(grid) > 1e-7 * far[0]) | np.isin(grid, corners)]

    def _minimise(self) -> Decision:
        def height(guess: float) -> float:
            checkpoint()
            expected = self.cost(guess)
            return math.inf if math.isnan(expected) else expected

        grid, posterior = self._guesses, self.posterior
        floors = sorted({descend(height, grid, start) for start in self._starts(height)})
        found = [
            self._settled(height, lowest_between(height, *grid[floor - 1 : floor + 2], spread(posterior)))
            for floor in floors
            if 0 < floor < len(grid) - 1 and height(grid[floor]) < math.inf
        ]
        outermost = min(height(grid[0]), height(grid[-1]))
        least = min([outermost, *map(height, found)])
        if least == math.inf:
            defined = not math.isnan(self.at(posterior.median))
            return infinite("the loss outgrows the posterior's tail") if defined else _UNDEFINED
        if least == outermost:
            # Level all the way out is no reason to go all the way out.
            found = [each for each in (posterior.median, *posterior.support) if math.isfinite(each)]
        action = next((each for each in found if height(each) <= least + 1e-12 * abs(least)), None)
        return _ENDLESS if action is None else Decision(float(action), height(action), self._note)

    def _starts(self, height: Height) -> list[int]:
        grid = self._guesses
        rough = self.along(grid)
        starts = valleys(np.where(np.isnan(rough), np.inf, rough)).tolist()
        if all(height(grid[start]) == math.inf for start in starts):
            # A scan cannot see a divergence, which may spare other guesses.
            return list(8 * valleys(np.array([height(guess) for guess in grid[::8]])))
        if self._resampled:
            starts.append(grid.searchsorted(self.posterior.maximum.value or 0.0))
        return list(starts)

    def _settled(self, height: Height, guess: float) -> float:
        """With more atoms than the scan has corners for, the lowest point among the corners nearby."""
        if self.posterior.has_density or len(self._weights) <= _MOST_ATOMS:
            return guess
        corners = self._corners_of(self._values)
        while True:
            place = corners.searchsorted(guess)
            near = corners[max(place - _NEARBY_CORNERS, 0) : place + _NEARBY_CORNERS]
            better = min(guess, *near, *(near[1:] + near[:-1]) / 2, key=height)
            if better == guess:
                return guess
            guess = better


class DensityFormulaRisk(FormulaRisk):
    """Integrated over one continuous unknown, whose point masses are the weighted points."""

    def __init__(self, posterior: Distribution, formula: Expression, name: str) -> None:
        super().__init__(posterior, formula, Nodes({name: posterior.atoms.at}, posterior.atoms.probability))
        self._name = name
        self._switches = [switch for switch in switches(formula) if name in switch.names]

    def at(self, guess: float) -> float:
        breaks = self._breaks(np.array([guess]))[0]
        return self.posterior.expect(
            lambda truth: self._formula({self._name: truth, GUESS: guess}) + np.zeros(truth.shape),
            np.unique(breaks[np.isfinite(breaks)]).tolist(),
        )

    def along(self, guesses: Floats) -> Floats:
        """The loss in the middle of each cell, by its mass. Each guess cuts the cells at its own breaks."""
        edges, totals = self._cells
        breaks = np.clip(np.nan_to_num(self._breaks(guesses), nan=edges[0]), edges[0], edges[-1])
        edges, totals = (
            np.sort(np.hstack((np.broadcast_to(shared, (len(guesses), len(shared))), own)), kind="stable")
            for shared, own in ((edges, breaks), (totals, self._density_cdf(breaks)))
        )
        masses = np.diff(totals)
        charged = self._formula({self._name: (edges[:, 1:] + edges[:, :-1]) / 2, GUESS: guesses[:, None]})
        with np.errstate(all="ignore"):
            smooth = np.where(masses > 1e-15, charged * masses, 0).sum(axis=1)
            return np.asarray(smooth + super().along(guesses))

    @cached_property
    def _cells(self) -> tuple[Floats, Floats]:
        edges = np.unique(self.posterior.quantile(LEVELS))
        edges = edges[np.isfinite(edges)]
        # Quantiles alone would leave the gap between two peaks as one cell.
        edges = np.union1d(edges, np.linspace(*self.posterior.central(0.9999), 100))
        return edges, self._density_cdf(edges)

    def _density_cdf(self, x: Floats) -> Floats:
        atoms = self.posterior.atoms
        passed = np.append(0.0, np.cumsum(atoms.probability))[atoms.at.searchsorted(x, "right")]
        return np.asarray(self.posterior.cdf(x) - passed) if x.size else x

    def _breaks(self, guesses: Floats) -> Floats:
        found = [
            _zeros(each, self._name, {GUESS: guesses}, self.posterior.support) for each in self._switches
        ]
        return np.hstack([np.empty((len(guesses), 0)), *found])
