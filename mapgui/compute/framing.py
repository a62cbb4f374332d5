"""Which stretch of an axis matters, and a curve's points across it."""

import math
from collections.abc import Iterable, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from mapgui.arrays import Flags, Floats
from mapgui.compute.distribution import Curve, Distribution, Interval
from mapgui.compute.solution import Quantity

_LEVELS = np.array([0.0005, 0.025, 0.25, 0.75, 0.975, 0.9995])
# The main curve's bulk keeps at least this share of the frame; what would squeeze it further is left out.
_LEAST_SHARE = 1 / 7
# The other curves' far tails would only squeeze the main one.
_SIDE_TAILS = 1.0
_MARGIN = 0.02
_EVEN_POINTS = np.linspace(0, 1, 400)
_BETWEEN_LANDMARKS = np.linspace(0, 1, 24, endpoint=False)
_MOST_LANDMARKS = 60
# A likelihood stays the same curve, across the same stretch, while the prior is dragged.
_LAST_TRACES: WeakKeyDictionary[Curve, tuple[Interval, Floats, Floats]] = WeakKeyDictionary()


def bulk(curve: Curve, tails: float = 5) -> Interval | None:
    """Where the curve is worth seeing. A heavy tail is cut short, from so many interquartile ranges out."""
    if not isinstance(curve, Distribution):
        value = curve.maximum.value
        return None if value is None else (value, value)
    least, low, first, third, high, most = curve.quantile(_LEVELS).tolist()
    reach = tails * (third - first) or high - low or most - least
    low, high = (
        max(least, min(first - reach, max(low, first - 3 * reach))),
        min(most, max(third + reach, min(high, third + 3 * reach))),
    )
    return (low, high) if math.isfinite(high - low) else None


def hull(*spans: Interval) -> Interval:
    return min(low for low, _ in spans), max(high for _, high in spans)


def frame(
    main: Interval, extras: Iterable[Interval | None] = (), limits: Interval = (-math.inf, math.inf)
) -> Interval:
    """The main stretch, widened to each extra one in turn while it stays large enough to read."""
    shown = main
    widest = (main[1] - main[0]) / _LEAST_SHARE or math.inf
    for extra in extras:
        wider = hull(shown, extra or shown)
        if wider[1] - wider[0] <= widest:
            shown = wider
    low, high = shown
    width = high - low or abs(low) or 1.0
    low, high = (low, high) if high > low else (low - width / 2, high + width / 2)
    # An end of the domain that is near is worth showing; nothing beyond it is.
    low = limits[0] if low - limits[0] < 0.3 * width else low - 0.06 * width
    high = limits[1] if limits[1] - high < 0.3 * width else high + 0.06 * width
    return low - _MARGIN * (high - low), high + _MARGIN * (high - low)


def frame_quantity(quantity: Quantity, region: Sequence[Interval] = ()) -> Interval:
    """The posterior; then, if there is room, its interval and estimates, the likelihood and the prior."""
    posterior = quantity.posterior
    curves = [curve for curve in (posterior, quantity.likelihood, quantity.prior) if curve]
    spans = [span for curve in curves if (span := bulk(curve, 5 if curve is curves[0] else _SIDE_TAILS))]
    limits = hull(*(curve.support for curve in curves)) if curves else (0.0, 1.0)
    if not spans:
        ends = [end for end in limits if math.isfinite(end)] or [0.0]
        return frame((ends[0], ends[-1]), (), limits)
    if posterior is None:
        return frame(hull(*spans), (), limits)
    best = posterior.maximum
    points = [
        best.value,
        *best.ties,
        posterior.mean,
        quantity.ml.value if quantity.ml else None,
        *posterior.atoms.at[:20],
    ]
    wanted = [*region, *((point, point) for point in points if point is not None)]
    return frame(
        spans[0], [*wanted, *spans[1:], limits if math.isfinite(limits[1] - limits[0]) else None], limits
    )


def grid(curve: Curve, shown: Interval) -> Floats:
    """Enough points to draw the curve smoothly, with both sides of every cliff."""
    low, high = max(shown[0], curve.support[0]), min(shown[1], curve.support[1])
    if not low < high:
        return np.empty(0)
    marks = curve.landmarks
    marks = marks[marks.searchsorted(low, "right") : marks.searchsorted(high)]
    edges = np.concatenate(([low], marks[:: len(marks) // _MOST_LANDMARKS + 1], [high]))
    widths = edges[1:] - edges[:-1]
    # Even points already cover wide stretches, and a stretch far below a pixel needs only its ends.
    narrow = (widths < (high - low) / 12) & (widths > (high - low) / 4000)
    between = edges[:-1][narrow, None] + widths[narrow, None] * _BETWEEN_LANDMARKS
    nudge = np.maximum((high - low) * 1e-9, np.spacing(np.abs(edges)))
    x = np.concatenate(
        (
            low + (high - low) * _EVEN_POINTS,
            between.ravel(),
            edges,
            edges[1:] - nudge[1:],
            edges[:-1] + nudge[:-1],
        )
    )
    x.sort()
    return np.asarray(np.clip(x, low, high))


def trace(curve: Curve, shown: Interval, peak: float | None = None) -> tuple[Floats, Floats]:
    """Points of the curve. With `peak`, it is scaled to that height: for a curve whose area is not 1."""
    with np.errstate(all="ignore"):
        x, log_y = _log_trace(curve, shown)
        if peak is not None:
            top = log_y[_clear_of_poles(x, log_y)].max(initial=-np.inf)
            log_y = log_y - top + math.log(peak) if math.isfinite(top) else log_y
        return x, np.exp(log_y)


def _log_trace(curve: Curve, shown: Interval) -> tuple[Floats, Floats]:
    last = _LAST_TRACES.get(curve)
    if not last or last[0] != shown:
        x = grid(curve, shown) if curve.has_density else np.empty(0)
        x.flags.writeable = False
        last = _LAST_TRACES[curve] = shown, x, curve.log_density(x) if len(x) else x
    return last[1:]


def ceiling(x: Floats, y: Floats) -> float:
    """The height that a plot needs for these points. An infinite peak is left to run off the top."""
    return float(y[_clear_of_poles(x, y) & np.isfinite(y)].max(initial=0.0))


def _clear_of_poles(x: Floats, y: Floats) -> Flags:
    clear = np.ones(len(x), dtype=bool)
    for pole in x[y == np.inf][:20].tolist():
        reach = (x[-1] - x[0]) / 100
        clear[x.searchsorted(pole - reach) : x.searchsorted(pole + reach, "right")] = False
    return clear
