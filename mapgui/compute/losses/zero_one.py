"""0-1 loss: the best guess is the middle of the window that holds the most probability."""

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.distribution import Distribution
from mapgui.compute.losses.kinds import reach
from mapgui.compute.losses.risk import LEVELS, Decision, Risk, spread, summed_atoms
from mapgui.lazy import cached_property
from mapgui.numerics import close_in

# Log densities this close are level, and probabilities this close are tied.
_LEVEL, _TIED = 1e-11, 1e-12
# Below this share of the spread, the window's two ends cannot be told apart.
_NARROWEST = 1e-7
_MANY = 300
_ALWAYS_WRONG = (
    "With no tolerance every guess is wrong with probability 1; the MAP is the limit as it shrinks."
)


class ZeroOneRisk(Risk):
    def __init__(self, posterior: Distribution, tolerance: float, draft: bool) -> None:
        super().__init__(posterior)
        self._tolerance, self._draft = tolerance, draft

    def along(self, guesses: Floats) -> Floats:
        if self.posterior.has_density and not self._tolerance:
            atoms = self.posterior.atoms
            return np.asarray(1 - (guesses[:, None] == atoms.at) @ atoms.probability)
        half = reach(guesses, self._tolerance)
        below, within = self.posterior.cdf(np.array([guesses - half, guesses + half]))
        return np.asarray(np.clip(below + (1 - within), 0, 1))

    @cached_property
    def corners(self) -> Floats:
        at = super().corners
        return np.union1d(at - self._tolerance, at + self._tolerance)

    def _minimise(self) -> Decision:
        posterior, tolerance = self.posterior, self._tolerance
        atoms = summed_atoms(posterior).at
        if not tolerance and not len(atoms):
            return Decision(posterior.maximum.value, 1.0, _ALWAYS_WRONG)
        sketched = self._draft and not posterior.has_density and len(atoms) > _MANY
        candidates = (
            np.append(posterior.maximum.value or atoms[0], atoms) if sketched else self._atom_windows()
        )
        if posterior.has_density and tolerance:
            # A window may also just keep hold of a point mass while it leans toward the density.
            candidates = np.concatenate(
                (candidates, self._density_windows(), atoms - tolerance, atoms + tolerance)
            )
        misses = self.along(candidates)
        first = int(np.argmax(misses <= misses.min() + _TIED * (1 - misses.min())))
        return Decision(float(candidates[first]), float(misses[first]))

    def _atom_windows(self) -> Floats:
        """The middle of each run of atoms that fits in a window; with no density, only of the heaviest."""
        atoms = self.posterior.atoms
        counts = atoms.probability > 1e-18 * atoms.probability.max(initial=0)
        at, before = atoms.at[counts], np.concatenate(([0.0], np.cumsum(atoms.probability[counts])))
        ends = at.searchsorted(at + reach(at, 2 * self._tolerance), "right")
        middles: Floats = (at + at[ends - 1]) / 2
        if self.posterior.has_density:
            return middles
        held = before[ends] - before[:-1]
        first = int(np.argmax(held >= held.max() - _TIED))
        return middles[first : first + 1]

    def _density_windows(self) -> Floats:
        """Every local optimum: where the density at the leading end drops below that at the trailing end."""
        posterior, tolerance = self.posterior, self._tolerance
        peaks = np.array([peak.at for peak in posterior.peaks])
        low, high = posterior.support
        if tolerance < _NARROWEST * spread(posterior) and len(peaks):
            return np.asarray(np.clip(peaks, low + tolerance, high - tolerance))
        quantiles = posterior.central(0.5) if self._draft else posterior.quantile(LEVELS)
        known = np.concatenate((quantiles, posterior.landmarks, peaks))
        known = known[np.isfinite(known)]
        grid = np.union1d(known - tolerance, known + tolerance)
        grid = np.union1d(grid, (grid[1:] + grid[:-1]) / 2)
        slopes = self._slope_signs(grid)
        slopes[[0, -1]] = 1, -1
        sloping = np.flatnonzero(slopes)
        turns = np.flatnonzero(np.diff(slopes[sloping]) < 0)
        rising, falling = sloping[turns], sloping[turns + 1]
        # The top may be level, so close in on both of its ends.
        signs = np.repeat([1.0, -1.0], len(turns))[:, None]
        ends = close_in(
            lambda guesses: self._slope_signs(guesses) == signs,
            grid[np.append(rising, falling)],
            grid[np.append(rising + 1, falling - 1)],
            2e-4 * spread(posterior) if self._draft else 1e-11 * min(spread(posterior), 1000 * tolerance),
        )
        return np.asarray(np.reshape(ends, (4, -1)).mean(axis=0))

    def _slope_signs(self, guesses: Floats) -> Floats:
        ends = np.array([guesses - self._tolerance, guesses + self._tolerance])
        trailing, leading = self.posterior.log_density(ends.ravel()).reshape(ends.shape)
        gain = leading - trailing
        return np.where(np.abs(gain) > _LEVEL, np.sign(gain), 0.0)
