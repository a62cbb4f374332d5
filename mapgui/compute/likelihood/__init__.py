"""The log likelihood as a function of the unknowns. All work that depends only on the data is done once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from types import MappingProxyType

import numpy as np
from scipy import special

from mapgui.arrays import Floats
from mapgui.compute.likelihood.landmarks import Mark, formula_marks, row_hints, sharp_marks, thinned
from mapgui.compute.likelihood.reduction import reduce, row_by_row
from mapgui.compute.likelihood.sample import Sample
from mapgui.compute.likelihood.terms import Direct, Reduction, RowSum, Values, value_of
from mapgui.compute.observations import Observations, observations
from mapgui.families import FAMILIES
from mapgui.model.algebra import hoist, with_precise_logs
from mapgui.model.caching import remembered
from mapgui.model.checking.likelihood import arguments, located
from mapgui.model.document import Batch, fingerprint

__all__ = ["LogLikelihood", "log_likelihood"]


@dataclass(frozen=True)
class _Part:
    reduction: Reduction
    marks: Sequence[Mark] = ()


class LogLikelihood:
    """Summed over rows, with its constants; -inf where an argument is invalid, and never NaN."""

    def __init__(self, parts: Sequence[_Part], key: bytes) -> None:
        self.key = key
        self.terms = tuple(term for part in parts for term in part.reduction.terms)
        self.constant = float(sum(part.reduction.constant for part in parts))
        # The number of terms that are evaluated for each point.
        self.cost = sum(term.cost for term in self.terms)
        self.marks = [mark for part in parts for mark in part.marks]
        self._landmarks = lru_cache(maxsize=16)(self._find_landmarks)

    def __call__(self, values: Values) -> Floats:
        return np.asarray(self.relative(values) + (self.constant if self.constant > -np.inf else 0.0))

    def relative(self, values: Values) -> Floats:
        """Less `constant`. With a great many rows, this keeps more digits of the peak's shape."""
        total = np.zeros(np.broadcast(*values.values()).shape)
        if self.constant == -np.inf:
            return total - np.inf
        with np.errstate(all="ignore"):
            for term in self.terms:
                total += term(values)
        return np.fmax(total, -np.inf, out=total)

    def landmarks(
        self, name: str, low: float, high: float, others: Mapping[str, float] = MappingProxyType({})
    ) -> tuple[Floats, Floats]:
        """Ascending values of one parameter: exact cliffs, kinks and poles; and where peaks may be.

        Those that depend on another parameter are found only if `others` gives its value.
        """
        return self._landmarks(name, low, high, tuple((key, float(value)) for key, value in others.items()))

    def _find_landmarks(
        self, name: str, low: float, high: float, others: tuple[tuple[str, float], ...]
    ) -> tuple[Floats, Floats]:
        sharp, hints = [np.empty(0)], [np.empty(0)]
        with np.errstate(all="ignore"):
            for mark in self.marks:
                places = mark.places(name, low, high, dict(others)) + 0.0
                if mark.kind == "hint":
                    hints.append(thinned(places))
                else:
                    sharp.append(places)
        return np.unique(np.concatenate(sharp)), np.unique(np.concatenate(hints))


@remembered
def log_likelihood(batches: Sequence[Batch], parameter_names: Sequence[str]) -> LogLikelihood:
    """Of checked batches. All but the last are earlier data, and a refusal says so."""
    parts = []
    for index, batch in enumerate(batches):
        with located(f"earlier/{index}/" * (index < len(batches) - 1)):
            parts += _parts(batch, tuple(parameter_names))
    return LogLikelihood(parts, fingerprint(batches, parameter_names))


@remembered
def _parts(batch: Batch, unknowns: tuple[str, ...]) -> list[_Part]:
    rows, likelihood = observations(batch, unknowns), batch.likelihood
    if not len(rows.low):
        return []
    if likelihood.family == "table":
        return [_table(likelihood.probabilities, rows)]
    columns: dict[str, Floats] = {}
    args = tuple(hoist(each, unknowns, rows.columns, columns) for each in arguments(likelihood))
    with np.errstate(all="ignore"):
        if likelihood.family == "formula":
            formula = with_precise_logs(args[0])
            term = RowSum(lambda scope: value_of(formula, scope), columns, rows.weight)
            return [_Part(Reduction((term,)), list(formula_marks(args[0], columns)))]
        family = FAMILIES[likelihood.family]
        sample = Sample(family, args, unknowns, columns, rows.low, rows.high, rows.weight, rows.scatter)
        return [_with_marks(part, reduction or row_by_row(part)) for part, reduction in reduce(sample)]


def _with_marks(sample: Sample, reduction: Reduction) -> _Part:
    hints = [Mark("hint", *aim) for term in reduction.terms for aim in term.aims]
    if not all(term.aims for term in reduction.terms):
        hints += row_hints(sample)
    return _Part(reduction, [*sharp_marks(sample), *hints])


def _table(probabilities: Sequence[Sequence[float]], rows: Observations) -> _Part:
    """The values must hold one entry for each hypothesis, in order."""
    counts = np.bincount(rows.low.astype(int), rows.weight, len(probabilities[0]))
    heights = special.xlogy(counts, np.array(probabilities, dtype=float)).sum(axis=1)
    return _Part(Reduction((Direct(lambda _: heights),)))
