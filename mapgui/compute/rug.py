"""The observations, where they lie on the same axis as an unknown."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.distribution import Interval
from mapgui.compute.observations import observations
from mapgui.model.caching import remembered
from mapgui.model.document import Batch, Document
from mapgui.model.expression import Call, Expression, Name, Number
from mapgui.model.knobs.knob import round_step
from mapgui.model.parsing import parse

_IN_THE_DATAS_UNITS = ("mean", "location", "low", "high", "peak", "start", "minimum")
_BINS = 60


@dataclass(frozen=True)
class SortedData:
    values: Floats
    # Weight before each value, and the total last, so that a histogram costs the same for any number of rows.
    running_weight: Floats
    # Whether some rows are missing here because they are known only within limits.
    censored: bool

    def within(self, shown: Interval) -> Floats:
        return self.values[self.values.searchsorted(shown[0]) : self.values.searchsorted(shown[1], "right")]

    def histogram(self, shown: Interval) -> tuple[Floats, Floats]:
        """Bin edges, and each bin's weight."""
        edges = np.linspace(*shown, _BINS + 1)
        return edges, np.diff(self.running_weight[self.values.searchsorted(edges)])

    def density(self, shown: Interval, *, whole: bool) -> tuple[Floats, float, Floats]:
        """The centres, width and heights of the bins in sight, of a histogram with area 1."""
        first, third = self.values[[len(self.values) // 4, 3 * len(self.values) // 4]]
        width = (2 * (third - first) or self.values[-1] - self.values[0]) / len(self.values) ** (1 / 3)
        width = round_step(min(max(width / 1.5, (shown[1] - shown[0]) / _BINS), (shown[1] - shown[0]) / 12))
        width = 1.0 if whole and shown[1] - shown[0] <= _BINS else width
        edges = np.arange(np.floor(shown[0] / width), shown[1] / width + 2) * width - 0.5 * whole
        weights = np.diff(self.running_weight[self.values.searchsorted(edges)])
        return edges[:-1] + width / 2, width, weights / self.running_weight[-1] / width


def data_on_axis(document: Document, name: str) -> SortedData | None:
    likelihood, unknown = document.likelihood, Name(name)
    by_family: dict[str, dict[str, Expression]] = {
        "poisson": {"rate": unknown},
        "exponential": {"rate": Call("/", (Number(1), unknown))},
        "weibull": {"scale": unknown},
    }
    shared = {**dict.fromkeys(_IN_THE_DATAS_UNITS, unknown), **by_family.get(likelihood.family, {})}
    if document.data.rows and any(
        shared.get(key) == parse(source) for key, source in likelihood.args.items()
    ):
        return sorted_data(document.batch, document.parameter_names)
    return None


@remembered
def sorted_data(batch: Batch, parameter_names: Sequence[str]) -> SortedData:
    used = observations(batch, parameter_names)
    exact = used.low == used.high
    order = used.low[exact].argsort()
    return SortedData(
        used.low[exact][order], np.append(0, used.weight[exact][order].cumsum()), not exact.all()
    )
