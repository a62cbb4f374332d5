"""A batch made ready for arithmetic: all that does not depend on the unknowns is worked out once."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mapgui.arrays import Flags, Floats, Indices, Numbers
from mapgui.families import Family
from mapgui.model.algebra import uses
from mapgui.model.expression import Expression

Columns = Mapping[str, Floats]


@dataclass(frozen=True)
class Sample:
    """Rows under one family. The arguments are expressions of the unknowns and of `columns`."""

    family: Family
    args: tuple[Expression, ...]
    unknowns: tuple[str, ...]
    columns: Columns
    low: Floats
    high: Floats
    weight: Floats
    scatter: float = 0.0

    @property
    def exact(self) -> Flags:
        return np.equal(self.low, self.high)

    @property
    def free(self) -> tuple[str, ...]:
        """The names of the arguments that depend on an unknown."""
        return tuple(
            name for name, each in self.family.named(*self.args).items() if uses(each, self.unknowns)
        )

    def argument(self, name: str) -> Expression:
        return self.args[self.family.names.index(name)]

    def values_with(self, free: Numbers) -> list[Numbers]:
        """The arguments' values, with this in place of any that depends on an unknown."""
        return [free if uses(each, self.unknowns) else each(self.columns) for each in self.args]

    def where(self, rows: Flags) -> Self:
        if rows.all():
            return self
        columns = selected(self.columns, rows)
        return replace(
            self, columns=columns, low=self.low[rows], high=self.high[rows], weight=self.weight[rows]
        )

    def total(self, values: Numbers) -> float:
        """The weighted sum over the rows."""
        return float(np.sum(self.weight * values))

    def log_rows(self, *args: Numbers) -> Floats:
        """Each row's log likelihood at these values of the arguments."""
        exact, heights = self.exact, self.family.log_density(self.low, *args)
        return (
            heights
            if exact.all()
            else np.where(exact, heights, self.family.log_between(self.low, self.high, *args))
        )


def selected(columns: Columns, rows: Flags | Indices | slice) -> dict[str, Floats]:
    return {name: column[rows] for name, column in columns.items()}


def distinct(columns: Columns, size: int) -> tuple[Indices, Indices]:
    """One row of each kind, and the kind of every row."""
    keys = [column for column in columns.values() if column.min() < column.max()]
    if not keys:
        return np.zeros(1, dtype=np.intp), np.zeros(size, dtype=np.intp)
    if size > 1000 and any(np.diff(np.sort(key)).astype(bool).mean() > 0.9 for key in keys):
        # Too few repeats to pay for sorting the rows.
        return np.arange(size), np.arange(size)
    order = np.lexsort(keys)
    starts = np.append(True, np.any([key[order[1:]] != key[order[:-1]] for key in keys], axis=0))
    kinds = np.empty(size, dtype=np.intp)
    kinds[order] = np.cumsum(starts) - 1
    return order[starts], kinds
