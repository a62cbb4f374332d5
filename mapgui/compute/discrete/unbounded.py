"""Integers without an end: probes out to the largest whole float tell which stretch matters."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mapgui.arrays import Floats, Numbers
from mapgui.compute.discrete.atoms import AtomDistribution
from mapgui.compute.discrete.heaviest import TIE, heaviest_value, runs
from mapgui.compute.discrete.priors import Part, whole_within
from mapgui.compute.discrete.sketch import spans_of
from mapgui.compute.distribution import Interval, Maximum
from mapgui.compute.framing import hull
from mapgui.compute.likelihood import LogLikelihood

LARGEST = 2.0**52
MAX_VALUES = 1_000_000

_PER_DOUBLING = 16
_STEPS = np.unique(np.round(2 ** np.arange(-2, 52, 1 / _PER_DOUBLING)))
# Sums over these are right to about seven digits.
_FINE_STEPS = np.unique(np.round(2 ** np.arange(-2, 52, 1 / 1024)))
# A tail is dropped if it holds less than this share of the probability, and of the variance.
_NEGLIGIBLE = math.log(1e-13)
# How much of a likelihood, or of a curve with no finite sum, is drawn beyond the stretch that matters.
_SPARE = 2000
_VISIBLE_DROP = 8


@dataclass(frozen=True)
class Window:
    """The stretch that holds the posterior. An infinite end means that no stretch does."""

    span: Interval
    proper_prior: bool = True
    improper_posterior: bool = False
    # Whether it holds the prior too, and each of its components.
    holds_prior: bool = True


def _probes(domain: Interval, anchors: Iterable[float], hints: Sequence[Floats] = ()) -> Floats:
    """Every whole number near an anchor or a hint, and fewer and fewer further from the anchors."""
    ladders = [anchor + sign * _STEPS for anchor in set(anchors) if math.isfinite(anchor) for sign in (-1, 1)]
    near = [np.round(each) + step for each in hints for step in (-1, 0, 1)]
    at = np.unique(np.concatenate([*ladders, *near])).astype(float)
    return at[(at >= max(domain[0], -LARGEST)) & (at <= min(domain[1], LARGEST))]


def search_likelihood(likelihood: LogLikelihood, name: str, domain: Interval) -> tuple[Floats, Floats]:
    """Probes and their log likelihoods, with no whole number missing beside the highest."""
    at = _probes(domain, (0.0, *domain), likelihood.landmarks(name, *domain))
    heights = likelihood.relative({name: at})
    while True:
        best = int(heights.argmax())
        between = np.linspace(at[max(best - 1, 0)], at[min(best + 1, len(at) - 1)], 65)
        new = np.setdiff1d(np.round(between), at)
        if not len(new):
            return at, heights
        places = at.searchsorted(new)
        at, heights = np.insert(at, places, new), np.insert(heights, places, likelihood.relative({name: new}))


def highest(at: Floats, heights: Floats, domain: Interval) -> Maximum | None:
    """From `search_likelihood`. A top that reaches an open end is level only if it begins abruptly."""
    top = heights.max()
    if top == -np.inf:
        return None
    firsts, lasts = runs(heights >= top - TIE)
    open_below, open_above = (
        firsts[0] == 0 and domain[0] == -np.inf,
        lasts[-1] == len(at) - 1 and domain[1] == np.inf,
    )
    if not (open_below or open_above):
        best = heaviest_value(at, heights)
        return Maximum("plateau", math.floor(sum(best.range) / 2), range=best.range) if best.range else best
    first, last = (firsts[-1], lasts[-1]) if open_above else (firsts[0], lasts[0])
    if last - first < _PER_DOUBLING or np.ptp(heights[first : last + 1]) > 0:
        return Maximum("none", None)
    ends = (
        domain[0] if first == 0 else float(at[first]),
        domain[1] if last == len(at) - 1 else float(at[last]),
    )
    return Maximum("plateau", None, range=ends)


def find_window(
    parts: Sequence[Part], earlier: LogLikelihood, present: LogLikelihood, searched: tuple[Floats, Floats]
) -> Window:
    """`searched` is from `search_likelihood`, for the present data."""
    probed, heights = searched
    likely = probed[heights >= heights.max() - _VISIBLE_DROP]
    peak = float(probed[heights.argmax()])
    for holds_prior in (True, False):
        windows = [
            _window_of(part, earlier, present, probed, peak, len(parts) == 1, holds_prior) for part in parts
        ]
        low, high = hull(*(each.span for each in windows))
        first, last = np.clip(likely[[0, -1]], low - _SPARE, high + _SPARE).tolist()
        low, high = hull((low, high), (first, last))
        if high - low < MAX_VALUES:
            break
    return replace(windows[0], span=(low, high))


def log_sum(log_heights: Callable[[Floats], Floats], parts: Sequence[Part], also: Numbers = 0.0) -> float:
    """Over all the whole numbers, of a curve with these components that is too wide to add up one by one."""
    ladders = [part.centre + sign * _FINE_STEPS for part in parts for sign in (-1, 1)]
    ends = [part.landmarks + step for part in parts for step in (-1, 0, 1)]
    low, high = hull(*(part.support for part in parts))
    at = np.unique(
        np.clip(np.concatenate([*ladders, *ends, np.ravel(also)]), max(low, -LARGEST), min(high, LARGEST))
    )
    heights = log_heights(at)
    total = AtomDistribution(at, heights + np.log(spans_of(at))).log_total
    for end, sign in ((0, -1), (-1, 1)):
        if abs(at[end]) == LARGEST and heights[end] > -np.inf:
            # Beyond the largest whole float, a tail goes on falling as a power.
            power = (log_heights(np.array([sign * LARGEST / 2]))[0] - heights[end]) / math.log(2)
            total = np.logaddexp(total, heights[end] + math.log(LARGEST / (power - 1)))
    return float(total)


def _window_of(
    part: Part,
    earlier: LogLikelihood,
    present: LogLikelihood,
    probed: Floats,
    peak: float,
    alone: bool,
    holds_prior: bool,
) -> Window:
    name, support = part.unknown.name, part.support
    at = _probes(support, (part.centre, *support, peak), [probed, *earlier.landmarks(name, *support)])
    own = part.log_heights(at)
    if own.max() == -np.inf:
        raise part.without_probability()
    if not alone and _diverges(at, own, support):
        raise part.refusal("has no finite sum, so it must stand alone. Give it limits")
    prior = own + earlier.relative({name: at})
    curves = (own, prior, prior + present.relative({name: at}))
    diverging = [_diverges(at, curve, support) for curve in curves]
    # A component's own sum is needed only to weigh it against others.
    spans = [
        _reach(at, curve, support)
        for curve, diverges in list(zip(curves, diverging, strict=True))[alone if holds_prior else 2 :]
        if not diverges and curve.max() > -np.inf
    ]
    somewhere = at[own > -np.inf][abs(at[own > -np.inf] - part.centre).argmin()]
    span = hull(*spans) if spans else whole_within((somewhere - _SPARE, somewhere + _SPARE), support)
    return Window(span, not diverging[1], diverging[2], holds_prior)


def _diverges(at: Floats, log_heights: Floats, support: Interval) -> bool:
    """Whether an open end falls no faster than 1 / distance."""
    for end, sign in zip(support, (-1, 1), strict=True):
        far = np.flatnonzero(sign * at > LARGEST / 1000)
        if math.isinf(end) and len(far):
            inner, outer = (log_heights[far] + np.log(abs(at[far])))[[0, -1][::sign]]
            if outer > -np.inf and outer >= inner - 1e-6:
                return True
    return False


def _reach(at: Floats, log_heights: Floats, support: Interval) -> Interval:
    """Beyond this stretch the tails are negligible."""
    if len(at) == 1:
        return support
    log_mass = log_heights + np.log(np.gradient(at))
    log_spread = log_mass + 2 * np.log1p(abs(at - at[log_heights.argmax()]))
    matters = (log_mass >= log_mass.max() + _NEGLIGIBLE) | (log_spread >= log_spread.max() + _NEGLIGIBLE)
    first, last = np.flatnonzero(matters)[[0, -1]]
    return (
        float(at[first - 1]) if first else support[0],
        float(at[last + 1]) if last + 1 < len(at) else support[1],
    )
