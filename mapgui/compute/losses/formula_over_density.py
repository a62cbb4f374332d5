"""A typed loss over a continuous posterior, of one unknown or of two."""

import math
from dataclasses import replace

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.distribution import Distribution
from mapgui.compute.losses.formula import FormulaRisk
from mapgui.compute.losses.kinds import GUESS
from mapgui.compute.losses.risk import LEVELS, Decision, spread
from mapgui.compute.losses.switching import switch_points
from mapgui.compute.solution import Nodes
from mapgui.model.expression import Expression, switches
from mapgui.progress import checkpoint

_OUTWARD = np.geomspace(1, 1e6, 700)
_ROUGH = "This loss names both unknowns and is not smooth or has a long tail: trust two or three digits."
_TOP_HEAVY = Decision(
    None, math.nan, "The far tails outweigh all the rest, so the expected loss may be infinite."
)
_OVERFLOWING = Decision(None, math.nan, "This loss grows too large to compute where it still matters.")


class JointFormulaRisk(FormulaRisk):
    """Over the nodes of two unknowns, which know nothing of the loss's kinks or growth."""

    def _minimise(self) -> Decision:
        best, weights = super()._minimise(), self._nodes.weights
        if best.action is None:
            return best
        terms = np.abs(self._formula({**self._nodes.values, GUESS: best.action}) * weights)
        lightest = np.argsort(weights)
        in_tails = terms[lightest[np.cumsum(weights[lightest]) < 1e-9]].sum()
        if in_tails > 0.1 * terms.sum():
            return _TOP_HEAVY
        return (
            replace(best, note=_ROUGH) if switches(self._formula) or in_tails > 1e-5 * terms.sum() else best
        )


class DensityFormulaRisk(FormulaRisk):
    """Integrated over one continuous unknown, whose point masses are the weighted points."""

    def __init__(self, posterior: Distribution, formula: Expression, name: str, draft: bool) -> None:
        atoms = posterior.atoms
        super().__init__(posterior, formula, Nodes({name: atoms.at}, atoms.probability), draft)
        self._name = name
        edges = posterior.quantile(LEVELS[::2])
        # Quantiles alone would leave the gap between two peaks as one cell.
        self._edges = np.union1d(edges[np.isfinite(edges)], np.linspace(*posterior.central(0.9999), 80))
        self._totals = self._density_cdf(self._edges)
        self._possible = ((self._edges[1:] + self._edges[:-1]) / 2)[np.diff(self._totals) > 1e-15]

    def at(self, guess: float) -> float:
        def charged(truth: Floats) -> Floats:
            return self._formula({self._name: truth, GUESS: guess}) + np.zeros(truth.shape)

        checkpoint()
        if np.isnan(charged(self._possible)).any():
            return math.nan
        breaks = self._breaks(np.array([guess]))[0]
        return self.posterior.expect(charged, sorted(set(breaks[np.isfinite(breaks)].tolist())))

    def along(self, guesses: Floats) -> Floats:
        """The loss in the middle of each cell, by its mass. Each guess cuts the cells at its own breaks."""
        edges, totals = self._edges[None, :], self._totals[None, :]
        breaks = np.fmin(np.fmax(self._breaks(guesses), edges[0, 0]), edges[0, -1])
        if breaks.size:
            edges, totals = (
                np.sort(np.hstack((shared.repeat(len(guesses), axis=0), own)), kind="stable")
                for shared, own in ((edges, breaks), (totals, self._density_cdf(breaks)))
            )
        masses = np.diff(totals)
        charged = self._formula({self._name: (edges[:, 1:] + edges[:, :-1]) / 2, GUESS: guesses[:, None]})
        with np.errstate(all="ignore"):
            return np.asarray(
                np.where(masses > 1e-15, charged * masses, 0).sum(axis=1) + super().along(guesses)
            )

    def rough_costs(self, guesses: Floats) -> Floats:
        """A scan's error is much the same for every guess, so it is measured from the best."""
        costs = self.along(np.append(guesses, self.best.action or 0.0))
        return np.asarray(self.best.expected_loss + np.maximum(costs[:-1] - costs[-1], 0))

    def _scanned_best(self, grid: Floats) -> Decision | None:
        """From scans alone, if they find a smooth valley. One integral shows whether it is finite."""
        for _ in range(2):
            heights = self.along(grid)
            floor = int(np.where(np.isnan(heights), np.inf, heights).argmin())
            if not 0 < floor < len(grid) - 1:
                return None
            low, high = grid[floor - 1], grid[floor + 1]
            grid = np.linspace(low, high, 21)
        left, least, right = heights[floor - 1 : floor + 2]
        action = float(low + (high - low) * (0.5 + (left - right) / (left - 2 * least + right) / 4))
        found = low <= action <= high < low + spread(self.posterior) and math.isfinite(self.cost(action))
        return Decision(action, self.cost(action)) if found else None

    def _minimise(self) -> Decision:
        best = None
        if self._draft and not self._count:
            best = self._scanned_best(self._edges[::4]) or self._scanned_best(self._wide_grid)
        best = best or super()._minimise()
        return (
            _OVERFLOWING
            if best.action is not None and self._overflows(best.action, best.expected_loss)
            else best
        )

    def _overflows(self, guess: float, expected: float) -> bool:
        """Whether the loss passes the largest float at a truth whose density still makes it count."""
        scale = spread(self.posterior)
        truths = self.posterior.median + scale * np.outer([-1, 1], _OUTWARD)
        sizes = np.abs(self._formula({self._name: truths, GUESS: guess}) + np.zeros(truths.shape))
        last = np.isfinite(sizes[:, :-1]) & np.isinf(sizes[:, 1:])
        if not last.any():
            return False
        terms = np.log(sizes[:, :-1][last] * scale) + self.posterior.log_density(truths[:, :-1][last])
        return bool(((sizes[:, :-1][last] > 1e100) & (terms > np.log(1e-12 * abs(expected)))).any())

    def _density_cdf(self, x: Floats) -> Floats:
        atoms = self.posterior.atoms
        passed = np.append(0.0, np.cumsum(atoms.probability))[atoms.at.searchsorted(x, "right")]
        return np.asarray(self.posterior.cdf(x) - passed)

    def _breaks(self, guesses: Floats) -> Floats:
        return switch_points(self._formula, self._name, {GUESS: guesses}, self._edges)
