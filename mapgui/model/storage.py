"""Documents to and from `.mapgui` files."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import msgspec
import numpy as np

from mapgui.files import write_atomically
from mapgui.model.checking import check, check_count_of_unknowns
from mapgui.model.document import FORMAT, NO_DATA, Document
from mapgui.model.errors import ModelError
from mapgui.model.table import Cells, Column, Table, is_text
from mapgui.progress import checkpoint

SUFFIX = ".mapgui"
MAX_FILE_BYTES = 200_000_000

# JSON has no infinity, and msgspec would write it as null, which means "missing".
_INFINITIES = {"inf": np.inf, "-inf": -np.inf}
_CELLS_AT_A_TIME = 50_000
_TYPE_WORDS = {
    "float": "a number", "int": "a whole number", "str": "text", "bool": "true or false",
    "array": "a list", "object": "an object", "null": "null",
}  # fmt: skip


class _Versioned(msgspec.Struct):
    format: int


def load(path: str | os.PathLike[str]) -> Document:
    """Read a document and check it."""
    document = read(path)
    check(document)
    return document


def read(path: str | os.PathLike[str]) -> Document:
    """Read a document that may still have mistakes in its model, which an editor can show."""
    try:
        _refuse_size(Path(path).stat().st_size)
        content = Path(path).read_bytes()
    except OSError as error:
        raise ModelError(f"Cannot read '{path}': {error.strerror}.") from None
    return decode(content)


def save(document: Document, path: str | os.PathLike[str]) -> None:
    """Write a document. If that fails, with OSError or ModelError, the old file is left whole."""
    write_atomically(path, encode(document))


def decode(content: bytes) -> Document:
    try:
        text = content.decode("utf-8-sig")
        version = msgspec.json.decode(text, type=_Versioned).format
        if version != FORMAT:
            advice = "It needs a newer mapgui." if version > FORMAT else "No such format exists."
            raise ModelError(
                f"The document has format {version}, but this mapgui reads format {FORMAT}. {advice}"
            )
        document = msgspec.json.decode(text, type=Document, dec_hook=_decode_table)
    except msgspec.ValidationError as error:
        raise _reworded(error, text) from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ModelError(f"The file is damaged, or is not a mapgui document (UTF-8 JSON): {error}.") from None
    check_count_of_unknowns(document)
    return document


def encode(document: Document) -> bytes:
    """One line for each key, so that people can read and compare documents."""
    _refuse_unreadable(document)
    keys = msgspec.to_builtins(document, builtin_types=[msgspec.Raw], enc_hook=_encode_value)
    lines = [
        b'  "%b": %b'
        % (
            key.encode(),
            _spaced(value) if key not in ("data", "earlier", "rows_off") else msgspec.json.encode(value),
        )
        for key, value in keys.items()
    ]
    content = b"{\n" + b",\n".join(lines) + b"\n}\n"
    _refuse_size(len(content))
    return content


def _spaced(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=0)


def _refuse_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise ModelError(
            f"A document may be at most {MAX_FILE_BYTES // 10**6} MB; this one is {size / 1e6:,.1f} MB."
        )


def _refuse_unreadable(document: Document) -> None:
    """Constructors do not validate, and a file that will not open again is lost work."""
    without_data = msgspec.json.encode(
        document.but(rows_off=()), enc_hook=lambda value: {} if isinstance(value, Table) else float(value)
    )
    decode(without_data)


def _encode_value(value: Table | np.generic) -> object:
    return value.item() if isinstance(value, np.generic) else _encode_table(value)


# Unsaved work is written after every edit, and most edits leave the data alone.
@lru_cache(maxsize=2)
def _encode_table(table: Table) -> dict[str, msgspec.Raw]:
    return {
        name: msgspec.Raw(b"[%b]" % b",".join(_encode_column(column)))
        for name, column in table.columns.items()
    }


def _encode_column(column: Column) -> Iterator[bytes]:
    """In pieces, so that the window's thread gets its turn."""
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


def _decode_table(_: type, columns: object) -> Table:
    if columns is None:
        return NO_DATA
    if not isinstance(columns, dict):
        raise TypeError("Expected `object`")
    return Table({name: _decode_column(name, cells) for name, cells in columns.items()})


def _decode_column(name: str, cells: object) -> Cells:
    if not isinstance(cells, list):
        raise ModelError(f"Data column '{name}' must be a list; it is {_shown(cells)}.")
    kinds = set(map(type, cells))
    if kinds & {list, dict}:
        row = next(row for row, cell in enumerate(cells) if isinstance(cell, list | dict))
        raise ModelError(
            f"Data column '{name}' must hold numbers or text; row {row + 1} is {_shown(cells[row])}."
        )
    if str in kinds and all(cell in _INFINITIES for cell in cells if isinstance(cell, str)):
        return [_INFINITIES.get(cell, cell) for cell in cells]
    if str in kinds:
        return cells
    try:
        return np.array(cells, dtype=float)
    except OverflowError:
        raise ModelError(f"Data column '{name}' holds a number too large to compute with.") from None


def _reworded(error: msgspec.ValidationError, text: str) -> ModelError:
    """msgspec's complaint in the user's terms, with the value that it leaves out."""
    if isinstance(error.__cause__, ModelError):
        return error.__cause__
    reason, _, place = str(error).partition(" - at `$")
    path = re.findall(r"\w+|\.\.\.", place)
    field = "/".join(path).removesuffix("/...")
    where = f"'{field}'" if field else "The document"
    if key := re.fullmatch(r"Object contains unknown field `(.*)`", reason, re.DOTALL):
        return ModelError(f"{where} has a key '{key[1]}' that mapgui does not know.", field)
    if key := re.fullmatch(r"Object missing required field `(.*)`", reason):
        return ModelError(f"{where} needs the key '{key[1]}'.", field)
    if expected := re.match(r"Expected `(.*?)`", reason):
        kinds = " or ".join(_TYPE_WORDS.get(kind, kind) for kind in expected[1].split(" | "))
        verb = "its values must each be" if "..." in path else "must be"
        return ModelError(
            f"{where}{':' * ('...' in path)} {verb} {kinds}; it is {_value_at(text, path)}.", field
        )
    return ModelError(f"{where}: {reason.replace('Invalid enum value', 'mapgui does not know')}.", field)


def _value_at(text: str, path: list[str]) -> str:
    try:
        value = msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        return "something else"
    for key in path[: path.index("...")] if "..." in path else path:
        value = value[int(key) if isinstance(value, list) else key]
    return _shown(value)


def _shown(value: object) -> str:
    text = _spaced(value).decode()
    return text if len(text) <= 80 else text[:79] + "…"
