"""An unknown that is a whole number, with up to a million values."""

import math
from dataclasses import replace
from functools import lru_cache, partial
from weakref import WeakValueDictionary

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.discrete.atoms import AtomCurve, AtomDistribution
from mapgui.compute.discrete.priors import Part, log_prior, mixed, whole_within
from mapgui.compute.discrete.sketch import sketches
from mapgui.compute.discrete.solution import (
    Candidates,
    DiscreteSolution,
    likelihoods,
    product,
    refuse_infinite,
)
from mapgui.compute.discrete.unbounded import (
    LARGEST,
    MAX_VALUES,
    Window,
    find_window,
    highest,
    log_sum,
    search_likelihood,
)
from mapgui.compute.distribution import Interval
from mapgui.compute.framing import hull
from mapgui.compute.likelihood import LogLikelihood
from mapgui.model.document import Document, Unknown
from mapgui.model.errors import ModelError
from mapgui.model.numbers import show
from mapgui.progress import checkpoint

_BLOCK = 2**15
_FEWEST_SKETCHED = 50_000


def solve_integer(document: Document, draft: bool) -> DiscreteSolution:
    unknown = document.unknowns[0]
    name, domain = unknown.name, _domain(unknown)
    earlier, present = likelihoods(document)
    bounded = math.isfinite(domain[1] - domain[0])
    parts, window = Part.all_of(unknown), Window(domain)
    if not bounded:
        window = find_window(parts, earlier, present, _searched(present, name, domain))
        _refuse_too_wide(window.span, name, domain)
        window = replace(window, span=_rounded(window.span, domain))
    candidates, likelihood = _candidates(name, window.span), _likelihood(present, name, window.span, bounded)
    if bounded:
        ml = likelihood.maximum if likelihood else None
    else:
        low, high = hull(*(part.support for part in parts))
        candidates = replace(candidates, cut=(low < window.span[0], window.span[1] < high))
        ml = highest(*_searched(present, name, domain), domain)
    before = [_likelihood(earlier, name, window.span, False)] if earlier.terms or earlier.constant else []
    factors = [curve for curve in before if curve]
    answer = partial(DiscreteSolution, candidates, likelihood, present.constant, ml)
    if len(factors) < len(before):
        return answer(None, None, None)
    summable = window.proper_prior and window.holds_prior
    worth_sketching = (
        draft and summable and not window.improper_posterior and len(candidates.at) >= _FEWEST_SKETCHED
    )
    if worth_sketching and likelihood and (sketched := sketches(parts, factors, likelihood)):
        return answer(*sketched, sketched[0].log_total)
    heights, total = (
        (log_prior(parts, candidates.at), None)
        if window.holds_prior
        else _wide_prior(parts, earlier, candidates, window)
    )
    prior = candidates.curve(sum((curve.log_heights for curve in factors), heights), summable=summable)
    total = prior.log_total if isinstance(prior, AtomDistribution) else total
    if window.improper_posterior:
        return answer(prior, None, total, improper=True)
    return answer(prior, product(prior, likelihood), total)


def _wide_prior(
    parts: list[Part], earlier: LogLikelihood, candidates: Candidates, window: Window
) -> tuple[Floats, float | None]:
    """Its log heights in a window that it spills out of, normalised if possible, and its log total."""
    totals = [log_sum(part.log_heights, [part]) for part in parts if len(parts) > 1]

    def own(at: Floats) -> Floats:
        return mixed(parts, [part.log_heights(at) for part in parts], totals)

    def whole(at: Floats) -> Floats:
        return own(at) + earlier.relative({candidates.name: at})

    if not window.proper_prior:
        return own(candidates.at), None
    return own(candidates.at) - log_sum(whole, parts, candidates.at), 0.0


def _domain(unknown: Unknown) -> Interval:
    low, high = whole_within(unknown.bounds)
    span = f"from {show(unknown.bounds[0], 15)} to {show(unknown.bounds[1], 15)}"
    if low > high:
        raise ModelError(f"'{unknown.name}' is a whole number, but there is none {span}.", "unknowns/0/lower")
    if MAX_VALUES <= high - low < math.inf:
        raise ModelError(
            f"'{unknown.name}' may have at most {MAX_VALUES:,} values; {span} there are "
            f"{high - low + 1:,.15g}. Narrow the limits, or make it continuous.",
            "unknowns/0/upper",
        )
    for end, key in ((low, "lower"), (high, "upper")):
        if LARGEST < abs(end) < math.inf:
            raise ModelError(
                f"The {key} limit of a whole number must be within ±{show(LARGEST)}; it is {show(end)}.",
                f"unknowns/0/{key}",
            )
    return low, high


def _refuse_too_wide(span: Interval, name: str, domain: Interval) -> None:
    if span[1] - span[0] >= MAX_VALUES:
        key = "upper" if domain[1] == math.inf else "lower"
        raise ModelError(
            f"'{name}' has no {key} limit, and its prior or posterior spreads over more than {MAX_VALUES:,} "
            f"values, the most that can be added up. Set the {key} limit, or make it continuous.",
            f"unknowns/0/{key}",
        )


def _rounded(span: Interval, domain: Interval) -> Interval:
    """A little wider, so that a small change of prior finds the likelihood already worked out."""
    step = 2 ** max(int(span[1] - span[0]).bit_length() - 2, 0)
    low, high = whole_within((span[0] // step * step, -(-span[1] // step) * step), domain)
    return (low, high) if high - low < MAX_VALUES else span


# A log likelihood is one object for each `key`, so it can stand in these caches as itself.
_searched = lru_cache(maxsize=8)(search_likelihood)


@lru_cache(maxsize=2)
def _candidates(name: str, span: Interval) -> Candidates:
    return Candidates(name, {name: np.arange(span[0], span[1] + 1)})


# A curve may be large, so beyond the last few, only those that a report still holds are kept: one a group.
_in_use: WeakValueDictionary[object, AtomCurve] = WeakValueDictionary()


@lru_cache(maxsize=4)
def _likelihood(likelihood: LogLikelihood, name: str, span: Interval, bounded: bool) -> AtomCurve | None:
    if curve := _in_use.get(key := (likelihood, name, span, bounded)):
        return curve
    candidates = _candidates(name, span)
    at, heights = candidates.at, np.empty(len(candidates.at))
    step = max(16, _BLOCK // max(likelihood.cost, 1))
    for start in range(0, len(at), step):
        checkpoint(start / len(at))
        heights[start : start + step] = likelihood.relative({name: at[start : start + step]})
    refuse_infinite(heights, name, at)
    if curve := candidates.curve(heights, summable=bounded):
        _in_use[key] = curve
    return curve
