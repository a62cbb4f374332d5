"""The data: read-only NumPy columns that undo steps share and caches recognise by a fingerprint."""

import hashlib
from collections.abc import Mapping, Sequence
from types import MappingProxyType

import msgspec
import numpy as np

from mapgui.arrays import Floats, Texts
from mapgui.model.errors import ModelError

MAX_ROWS = 5_000_000

Column = Floats | Texts
Cells = Column | Sequence[float | str | None]


def is_text(column: Column) -> bool:
    return column.dtype == object


class Table:
    """Columns of equal length: floats with NaN where missing, or text with "" where missing."""

    def __init__(self, columns: Mapping[str, Cells] = MappingProxyType({})) -> None:
        self.columns: Mapping[str, Column] = MappingProxyType(
            {name: _read_only_column(cells) for name, cells in columns.items()}
        )
        self.rows = _common_length(self.columns)
        digest = hashlib.sha256()
        for name, column in self.columns.items():
            digest.update(msgspec.json.encode([name, self.rows, is_text(column)]))
            digest.update(msgspec.json.encode(column.tolist()) if is_text(column) else column.data)
        self.fingerprint = digest.hexdigest()

    def with_columns(self, changed: Mapping[str, Cells]) -> "Table":
        return Table({**self.columns, **changed})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __repr__(self) -> str:
        return f"Table({self.rows} rows of {list(self.columns)})"


def _read_only_column(cells: Cells) -> Column:
    column: Column
    if isinstance(cells, np.ndarray):
        kind = object if cells.dtype.kind in "OUT" else float
        # A writeable array is still its owner's to change, so it is copied.
        column = np.array(cells, dtype=kind, order="C", copy=cells.flags.writeable or None)
    elif str in set(map(type, cells)):
        column = np.array([_as_text(cell) for cell in cells], dtype=object)
    else:
        column = np.array(cells, dtype=float)
    column.flags.writeable = False
    return column


def _as_text(cell: float | str | None) -> str:
    return cell if isinstance(cell, str) else "" if cell is None else f"{cell:.15g}"


def _common_length(columns: Mapping[str, Column]) -> int:
    rows = max(map(len, columns.values()), default=0)
    if rows > MAX_ROWS:
        raise ModelError(f"The data may have at most {MAX_ROWS:,} rows; they have {rows:,}.", "data")
    if any(len(column) != rows for column in columns.values()):
        lengths = ", ".join(f"'{name}' has {len(column)}" for name, column in columns.items())
        raise ModelError(f"Data columns must be equally long; {lengths}.", "data")
    return rows
