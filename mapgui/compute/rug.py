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
from mapgui.model.parsing import parse

_IN_THE_DATAS_UNITS = ("mean", "location", "low", "high", "peak", "start", "minimum")
_BINS = 60


@dataclass(frozen=True)
class SortedData:
    values: Floats
    # Weight before each value, and the total last, so that a histogram costs the same for any number of rows.
    running_weight: Floats

    def within(self, shown: Interval) -> Floats:
        return self.values[self.values.searchsorted(shown[0]) : self.values.searchsorted(shown[1], "right")]

    def histogram(self, shown: Interval) -> tuple[Floats, Floats]:
        """Bin edges, and each bin's weight."""
        edges = np.linspace(*shown, _BINS + 1)
        return edges, np.diff(self.running_weight[self.values.searchsorted(edges)])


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
        return _sorted(document.batch, document.parameter_names)
    return None


@remembered
def _sorted(batch: Batch, parameter_names: Sequence[str]) -> SortedData:
    used = observations(batch, parameter_names)
    exact = used.low == used.high
    order = used.low[exact].argsort()
    return SortedData(used.low[exact][order], np.append(0, used.weight[exact][order].cumsum()))
