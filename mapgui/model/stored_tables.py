"""A table's columns to and from JSON, in pieces, so that the window's thread gets its turn."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import msgspec
import numpy as np

from mapgui.model.errors import ModelError
from mapgui.model.table import Cells, Column, Table, is_text
from mapgui.progress import checkpoint

StoredColumns = dict[str, msgspec.Raw]

# JSON has no infinity, and msgspec would write it as null, which means "missing".
_INFINITIES = {"inf": np.inf, "-inf": -np.inf}
_CELLS_AT_A_TIME = 50_000
_BYTES_AT_A_TIME = 40_000


# Unsaved work is written after every edit, and most edits leave the data alone.
@lru_cache(maxsize=2)
def encode_table(table: Table) -> bytes:
    pieces = [b"{"]
    for index, (name, column) in enumerate(table.columns.items()):
        pieces += [
            b"," * bool(index),
            msgspec.json.encode(name),
            b":[",
            b",".join(_encoded_pieces(column)),
            b"]",
        ]
    return b"".join([*pieces, b"}"])


def decode_table(columns: StoredColumns | None) -> Table:
    return Table({name: _decode_column(name, bytes(stored)) for name, stored in (columns or {}).items()})


def spaced(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=0)


def excerpt(value: object) -> str:
    text = spaced(value).decode()
    return text if len(text) <= 80 else text[:79] + "…"


def _encoded_pieces(column: Column) -> Iterator[bytes]:
    for start in range(0, len(column), _CELLS_AT_A_TIME):
        checkpoint()
        piece = column[start : start + _CELLS_AT_A_TIME]
        if is_text(piece):
            yield msgspec.json.encode([cell or None for cell in piece])[1:-1]
            continue
        cells = piece.tolist()
        for index in np.flatnonzero(np.isinf(piece)):
            cells[index] = str(cells[index])
        yield (msgspec.json.encode(cells)[1:-1] + b",").replace(b".0,", b",")[:-1]


def _decoded_pieces(stored: bytes) -> Iterator[list[Any]]:
    """Of a well-formed list."""
    start, size, last = 1, _BYTES_AT_A_TIME, len(stored) - 1
    while start <= last:
        checkpoint()
        end = stored.find(b",", start + size) % len(stored)
        try:
            yield msgspec.json.decode(b"[%b]" % stored[start:end])
            start = end + 1
        except msgspec.DecodeError:
            if end == last:
                raise
            # That comma was inside a cell.
            size += size // 8


def _decode_column(name: str, stored: bytes) -> Cells:
    try:
        if not stored.startswith(b"["):
            value = excerpt(msgspec.json.decode(stored))
            raise ModelError(f"Data column '{name}' must be a list; it is {value}.")
        pieces = list(_decoded_pieces(stored))
        kinds = {kind for piece in pieces for kind in set(map(type, piece))}
        if kinds.isdisjoint({list, dict, str}):
            return np.concatenate([np.array(piece, dtype=float) for piece in pieces])
    except (OverflowError, msgspec.ValidationError):
        raise ModelError(f"Data column '{name}' holds a number too large to compute with.") from None
    cells = [cell for piece in pieces for cell in piece]
    if kinds & {list, dict}:
        row = next(row for row, cell in enumerate(cells) if isinstance(cell, list | dict))
        raise ModelError(
            f"Data column '{name}' must hold numbers or text; row {row + 1} is {excerpt(cells[row])}."
        )
    if all(cell in _INFINITIES for cell in cells if isinstance(cell, str)):
        return [_INFINITIES.get(cell, cell) for cell in cells]
    return cells
