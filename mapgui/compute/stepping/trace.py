"""The estimates against the number of observations."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mapgui.compute.distribution import Interval
from mapgui.compute.framing import frame_quantity, hull
from mapgui.compute.report import Report, solve
from mapgui.compute.solution import Quantity
from mapgui.compute.stepping.steps import Steps
from mapgui.compute.wording import Wording
from mapgui.model.errors import ModelError
from mapgui.progress import checkpoint

# Beyond this many observations, the steps of a trace grow by a constant factor.
MOST_STEPS = 100
# The estimates would only jump between so few, so their probabilities are followed.
_FEW_HYPOTHESES = 6
_LEAST_SHARE = 0.1
_last_frame = lru_cache(maxsize=1)(frame_quantity)


@dataclass(frozen=True)
class Stop:
    """What is known after `count` observations."""

    count: int
    # MAP, ML, mean and median; or the probabilities of the hypotheses. NaN for none.
    values: tuple[float, ...]
    interval: Interval = (math.nan, math.nan)
    of_hypotheses: bool = False

    @classmethod
    def of(cls, count: int, report: Report) -> "Stop":
        quantity, solution = report.quantity, report.solution
        unknown = report.document.unknowns[0]
        few = 0 < len(unknown.hypotheses) <= _FEW_HYPOTHESES and quantity.name == unknown.name
        if few or not quantity.is_numeric:
            none = [math.nan] * len(unknown.hypotheses)
            return cls(
                count, tuple(none if solution.problem else solution.nodes().weights), of_hypotheses=True
            )
        wording = Wording(quantity, solution, report.document)
        # With no data every value is an ML, so none is worth a point.
        estimates = wording.values if count else wording.values | {"ml": None}
        values = tuple(math.nan if value is None else value for value in estimates.values())
        region = wording.region
        return cls(count, values, (region[0][0], region[-1][1])) if region else cls(count, values)


def trace(steps: Steps) -> Iterator[list[Stop]]:
    """Ever more of the stops, by ascending count: first a few across the whole range, then those between."""
    counts = counts_traced(steps.total)
    stops: list[Stop] = []
    coarse_first = sorted(range(len(counts)), key=lambda place: -math.gcd(len(counts) - 1 - place, 32))
    for place in coarse_first:
        checkpoint()
        # Too few observations may leave more candidates than can be summed; the trace starts later then.
        with suppress(ModelError):
            stop = Stop.of(counts[place], solve(steps.first(counts[place])))
            stops = sorted([*stops, stop], key=lambda each: each.count)
        yield stops


def steady_frame(step: Quantity, last: Quantity) -> Interval | None:
    """The last step's frame, if an earlier density fits in it: then the axis holds still as the data play."""
    if not (step.posterior and last.posterior and last.posterior.has_density):
        return None
    frame, (low, high) = _last_frame(last), step.posterior.central(0.9)
    readable = high - low > _LEAST_SHARE * (frame[1] - frame[0])
    return frame if readable and hull(frame, (low, high)) == frame else None


def counts_traced(total: int) -> list[int]:
    if total <= MOST_STEPS:
        return list(range(total + 1))
    return sorted({total, *(round(count) for count in np.geomspace(1, total, MOST_STEPS)[:-1].tolist())})
