"""One observation, or one statistic, whose family is the same under every hypothesis."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from mapgui.arrays import Flags, Floats
from mapgui.compute.distribution import Interval
from mapgui.compute.errors.rules import Criterion, Profile, Rule, Space, open_ended
from mapgui.compute.errors.thresholds import Search
from mapgui.compute.solution import DoesNotApplyError
from mapgui.families import Family
from mapgui.lazy import cached_property
from mapgui.numerics import gauss_rule

MOST_SEPARATE = 64

_SCORES = np.linspace(-7, 7, 57)
_DOUBLINGS: Floats = np.exp2(np.arange(-28.0, 61.0))
_EXTREMES: Floats = np.append(np.logspace(-300, -12, 49), np.logspace(20, 146, 22))
_MOST_WHOLE, _LARGEST_WHOLE = 2048, 2.0**52
# In units of the widest hypothesis's spread, from the nearest centre; and of the narrowest's, from an end.
_REMOTE, _TOUCHING = 1e4, 1e-7
_GAUSS_NODES, _GAUSS_WEIGHTS = gauss_rule(10)
# A slice whose density needs the last Legendre polynomials this much is too rough for the Gauss rule.
_LAST_COEFFICIENTS = (
    np.polynomial.legendre.legvander(2 * _GAUSS_NODES - 1, 9)[:, -2:] * _GAUSS_WEIGHTS[:, None]
)
_ROUGH = 5e-11


class Line(Space):
    def __init__(self, title: str, family: Family, args: Sequence[Floats]) -> None:
        """Each argument has a value for each hypothesis, or one that all share."""
        self.title, self.family, self.whole = title, family, family.discrete
        self.columns = [each[:, None] for each in np.broadcast_arrays(*args)]

    def log_likelihoods(self, x: Floats) -> Floats:
        return self.family.log_density(x, *self.columns)

    @cached_property
    def _supports(self) -> Floats:
        """A row of two ends for each hypothesis."""
        return np.hstack(np.broadcast_arrays(*self.family.support(*self.columns), self.columns[0])[:2])

    @cached_property
    def _limits(self) -> Floats:
        return np.unique(self._supports[np.isfinite(self._supports)])

    @cached_property
    def _shapes(self) -> Floats:
        """A row of points for each hypothesis, at about the normal scores of its distribution."""
        if not self.whole:
            return self.family.quantile(special.ndtr(_SCORES), *self.columns)
        mean, sd = self.family.moments(*self.columns)
        return np.clip(np.round(mean + sd * _SCORES), self._supports[:, :1], self._supports[:, 1:])

    def _at_score(self, score: float) -> Floats:
        return self._shapes[:, _SCORES.searchsorted(score)]

    @cached_property
    def _spreads(self) -> Interval:
        """The least and the greatest."""
        spreads = np.maximum(self._at_score(1) - self._at_score(-1), 1.0 if self.whole else 1e-300)
        return float(spreads.min()), float(spreads.max())

    @cached_property
    def _grid(self) -> Floats:
        """Between neighbours, every hypothesis's density is smooth and changes by a modest factor."""
        centres, (least, most) = self._at_score(0), self._spreads
        low, high = self._shapes.min(), self._shapes.max()
        if self.whole and not abs(centres).max() + 10 * most < _LARGEST_WHOLE:
            raise DoesNotApplyError("These counts reach past 4e15, where floats skip whole numbers.")
        # With many hypotheses, each one's tail is resolved by the others' points.
        anchors = centres if len(centres) <= 4 else np.array([centres.min(), centres.max()])
        steps = np.unique(np.concatenate([scale * _DOUBLINGS[30:] for scale in (least, most)]))
        kinks = [np.ravel(each) for each in self.family.kinks(*self.columns)]
        points = [_snapped(self._shapes), self._limits, *kinks, _around(anchors, steps)]
        points.append(_around(self._limits, least * _DOUBLINGS[: 34 if len(self._limits) <= 8 else 1]))
        if self.whole:
            points.append(np.linspace(low - 8, high + 8, int(min(high - low + 17, _MOST_WHOLE))))
            points.append(_around(self._limits, np.ones(1)))
        return self._within(np.concatenate([each.ravel() for each in points]))

    def _within(self, x: Floats) -> Floats:
        x = np.round(x[abs(x) < _LARGEST_WHOLE]) if self.whole else x[np.isfinite(x)]
        return np.unique(x[(x >= self._supports.min()) & (x <= self._supports.max())])

    def _touching(self, x: Floats) -> Flags:
        """So near an end that the density may be infinite, or floats too coarse."""
        reach = np.maximum(_TOUCHING * self._spreads[0], 1e-9 * abs(self._limits))
        return np.asarray((abs(x[:, None] - self._limits) <= reach).any(axis=1))

    def _distant(self, x: Floats) -> Flags:
        centres, reach = self._at_score(0), _REMOTE * self._spreads[1]
        return np.asarray((x < centres.min() - reach) | (x > centres.max() + reach))

    @cached_property
    def _probes(self) -> tuple[Floats, Floats, Flags]:
        x = self._grid
        if self.whole:
            return x, self.log_likelihoods(x), self._distant(x)
        # What is decided at an end itself, a single point, changes no probability.
        extremes = _around(np.zeros(1), _EXTREMES if 0 in self._limits else _EXTREMES[_EXTREMES > 1])
        x = np.setdiff1d(self._within(np.append(x, extremes)), self._limits)
        return x, self.log_likelihoods(x), self._distant(x) | self._touching(x)

    def best_rule(self, criterion: Criterion) -> Rule:
        return Search(criterion, self.log_likelihoods, self.whole).rule(*self._probes)

    def masses(self, edges: Floats) -> Floats:
        return self._between(edges[:-1], edges[1:])

    def _between(self, low: Floats, high: Floats) -> Floats:
        return np.exp(self.family.log_between(low, high, *self.columns))

    def cells(self, cuts: Floats) -> tuple[Floats, Floats]:
        """From densities, not CDFs, wherever that can be done: so these check `masses`."""
        if self.whole:
            edges = np.union1d(open_ended(cuts), _around(self._grid, np.array([0.5])))
            middles, widths = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
            masses, by_cdf = np.exp(self.log_likelihoods(middles)), widths != 1
        else:
            near_cuts = _around(cuts[:16], self._spreads[0] * _DOUBLINGS[18:31])
            edges = np.unique(np.concatenate((open_ended(cuts), self._grid, near_cuts)))
            middles, widths = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
            nodes = (edges[:-1, None] + widths[:, None] * _GAUSS_NODES).ravel()
            densities = np.exp(self.log_likelihoods(nodes)).reshape(-1, len(middles), len(_GAUSS_NODES))
            masses = np.einsum("hcn,n,c->hc", densities, _GAUSS_WEIGHTS, widths)
            roughness = abs(np.einsum("hcn,nk->hck", densities, _LAST_COEFFICIENTS)).sum(axis=(0, 2)) * widths
            by_cdf = ~(roughness < _ROUGH) | self._touching(middles)
        masses[:, by_cdf] = self._between(edges[:-1][by_cdf], edges[1:][by_cdf])
        return edges, masses

    @cached_property
    def bulk(self) -> Interval:
        """A heavy tail is cut short."""
        first, third = self._at_score(-0.75), self._at_score(0.75)
        reach = 4 * (third - first) + 2 * self.whole
        low = np.maximum(self._at_score(-3.25) - self.whole, first - reach).min()
        high = np.minimum(self._at_score(3.25) + 2 * self.whole, third + reach).max()
        least, most = self.ends
        if self.whole and most - least <= MOST_SEPARATE / 3:
            return least, most
        return float(max(low, least)), float(min(high, most))

    @property
    def ends(self) -> Interval:
        return float(self._supports.min()), float(self._supports.max())

    def heights_at(self, x: float) -> Floats:
        return np.exp(self.log_likelihoods(np.array([x])))[:, 0]

    def profile(self, shown: Interval, cuts: Floats) -> Profile:
        low, high = shown
        if self.whole and high - low <= MOST_SEPARATE:
            x = self._within(np.arange(np.floor(low), high + 1))
            return Profile(x, np.exp(self.log_likelihoods(x)), separate=True)
        nudge = np.array([0.5 if self.whole else 1e-9 * (high - low)])
        shapes = self._shapes[:, 12:-12] if len(self._shapes) <= 8 else self._at_score(0)
        x = np.concatenate(
            (np.linspace(low, high, 240), shapes.ravel(), _around(np.append(cuts, self._limits), nudge))
        )
        x = np.unique(np.round(x) if self.whole else x)
        x = x[(x >= low) & (x <= high)]
        return Profile(x, np.exp(self.log_likelihoods(x)))


def _snapped(shapes: Floats) -> Floats:
    """Rounded to a power of two below their own spacing, so that overlapping hypotheses share points."""
    gaps = np.diff(shapes, prepend=-np.inf, append=np.inf)
    steps = np.exp2(np.floor(np.log2(np.minimum(gaps[:, 1:], gaps[:, :-1]))))
    return np.where(steps > 0, np.round(shapes / steps) * steps, shapes)


def _around(anchors: Floats, steps: Floats) -> Floats:
    return (anchors[:, None] + np.append(-steps, steps)).ravel()
