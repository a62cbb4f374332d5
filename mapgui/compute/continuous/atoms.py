"""A distribution with point masses, beside a density or alone."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from mapgui.arrays import Floats, Numbers
from mapgui.compute.continuous.cumulative import REACHING
from mapgui.compute.continuous.regions import merged
from mapgui.compute.continuous.summits import TIE
from mapgui.compute.continuous.tabulated import Density
from mapgui.compute.distribution import Atoms, Distribution, Interval, Maximum, Peak
from mapgui.lazy import cached_property


def with_atoms(density: Density | None, at: Floats, log_masses: Floats) -> tuple[Distribution | None, float]:
    """The distribution and its log area, given ascending atoms weighed on the density's own scale."""
    possible = log_masses > -np.inf
    if not possible.any():
        return density, density.log_area if density else -math.inf
    log_slab = density.log_area if density else -math.inf
    log_area = float(np.logaddexp.reduce(log_masses, initial=log_slab))
    return WithAtoms(density, log_slab - log_area, at[possible], log_masses[possible] - log_area), log_area


class WithAtoms(Distribution):
    def __init__(self, density: Density | None, log_share: float, at: Floats, log_masses: Floats) -> None:
        self._density, self._log_share, self._share = density, log_share, math.exp(log_share)
        self._at, self._log_masses, self._masses = at, log_masses, np.exp(log_masses)
        self._running = np.concatenate([[0.0], self._masses.cumsum()])

    @property
    def atoms(self) -> Atoms:
        return Atoms(self._at, self._masses)

    @property
    def has_density(self) -> bool:
        return self._density is not None

    @property
    def support(self) -> Interval:
        low, high = self._density.support if self._density else (math.inf, -math.inf)
        return min(low, float(self._at[0])), max(high, float(self._at[-1]))

    @cached_property
    def landmarks(self) -> Floats:
        return np.union1d(self._at, self._density.landmarks) if self._density else self._at

    @cached_property
    def maximum(self) -> Maximum:
        ties = tuple(self._at[self._log_masses >= self._log_masses.max() - TIE].tolist())
        return Maximum("tied", ties[0], ties) if len(ties) > 1 else Maximum("atom", ties[0])

    @cached_property
    def peaks(self) -> tuple[Peak, ...]:
        peaks = self._density.peaks if self._density else ()
        return tuple(Peak(peak.at, peak.log_density + self._log_share) for peak in peaks)

    def log_density(self, x: Floats) -> Floats:
        if self._density:
            return self._density.log_density(x) + self._log_share
        return np.full(np.shape(x), -np.inf)

    @cached_property
    def mean(self) -> float | None:
        slab = self._density.mean if self._density else 0.0
        return None if slab is None else float(self._masses @ self._at) + self._share * slab

    @cached_property
    def sd(self) -> float | None:
        mean, sd = (self._density.mean, self._density.sd) if self._density else (0.0, 0.0)
        if mean is None or sd is None or self.mean is None:
            return None
        slab = self._share * (sd**2 + (mean - self.mean) ** 2)
        return math.sqrt(self._masses @ (self._at - self.mean) ** 2 + slab)

    def _slab_below(self, x: Numbers) -> Floats:
        return self._share * self._density.cdf(x) if self._density else np.zeros(np.shape(x))

    def cdf(self, x: Numbers) -> Floats:
        passed = self._at.searchsorted(x, side="right")
        return np.asarray(np.minimum(self._slab_below(x) + self._running[passed], 1.0))

    @cached_property
    def _after_atoms(self) -> Floats:
        return self.cdf(self._at)

    def quantile(self, level: Numbers) -> Floats:
        level = np.asarray(level, dtype=float)
        passed = self._after_atoms.searchsorted(level * REACHING)
        if not self._density or not self._share:
            return np.asarray(self._at[np.minimum(passed, self._at.size - 1)])
        rest = level - self._running[passed]
        limits = np.concatenate([[-np.inf], self._at, [np.inf]])
        within = self._density.quantile(np.clip(rest / self._share, 0, 1))
        within = np.where(rest > self._share + 1e-13, np.inf, within)
        return np.minimum(np.clip(within, limits[passed], limits[passed + 1]), self.support[1])

    def highest_density(self, level: float) -> tuple[Interval, ...]:
        order = (-self._masses).argsort(kind="stable")
        held = self._masses[order].cumsum()
        count = int(held.searchsorted(level * REACHING)) + 1
        intervals = [(at, at) for at in self._at[order[:count]].tolist()]
        if self._density and count > order.size:
            intervals += self._density.highest_density(min((level - held[-1]) / self._share, REACHING))
        return merged(intervals)

    def nodes(self, breaks: Sequence[float] = ()) -> tuple[Floats, Floats]:
        if not self._density:
            return self._at, self._masses
        x, weights = self._density.nodes(breaks)
        return np.concatenate([self._at, x]), np.concatenate([self._masses, self._share * weights])

    def expect(self, function: Callable[[Floats], Floats], breaks: Sequence[float] = ()) -> float:
        slab = self._density.expect(function, breaks) if self._density else 0.0
        with np.errstate(all="ignore"):
            # A divergent part stays so, however slight its share.
            return float((self._masses * function(self._at)).sum()) + slab * (self._share or math.isinf(slab))
