"""Documents to and from `.mapgui` files."""

import codecs
import os
import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from mapgui.files import write_atomically
from mapgui.model.checking import check, check_count_of_unknowns
from mapgui.model.document import FORMAT, Batch, Document
from mapgui.model.errors import ModelError
from mapgui.model.stored_tables import StoredColumns, decode_table, encode_table, excerpt, spaced
from mapgui.model.table import Table

SUFFIX = ".mapgui"
MAX_FILE_BYTES = 200_000_000

_TYPE_WORDS = {
    "float": "a number", "int": "a whole number", "str": "text", "bool": "true or false",
    "array": "a list", "object": "an object", "null": "null",
}  # fmt: skip


# The same keys, but with each column left as JSON.
_STORED_DATA: Any = ("data", StoredColumns | None, None)
_STORED_BATCH: Any = msgspec.defstruct("Batch", [_STORED_DATA], bases=(Batch,))
_STORED_DOCUMENT = msgspec.defstruct(
    "Document", [_STORED_DATA, ("earlier", list[_STORED_BATCH], [])], bases=(Document,), kw_only=True
)
PartT = TypeVar("PartT", Batch, Document)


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
    text = content.removeprefix(codecs.BOM_UTF8)
    try:
        stored = _parsed(text)
        earlier = tuple(_with_table(batch, Batch) for batch in stored.earlier)
        document = _with_table(stored, Document, earlier=earlier)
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
    pieces: list[bytes] = []
    for key, value in keys.items():
        write = msgspec.json.encode if key in ("earlier", "rows_off") else spaced
        text = encode_table(document.data) if key == "data" else write(value)
        pieces += [b",\n" if pieces else b"{\n", b'  "%b": ' % key.encode(), text]
    # Of the ways to copy much text, only joining lets the window's thread run meanwhile.
    content = b"".join([*pieces, b"\n}\n"])
    _refuse_size(len(content))
    return content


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
    return value.item() if isinstance(value, np.generic) else msgspec.Raw(encode_table(value))


def _parsed(text: bytes) -> Any:
    """In one pass, since each holds up the window. Another format is refused before any of its keys."""
    try:
        stored: Any = msgspec.json.decode(text, type=_STORED_DOCUMENT)
    except msgspec.ValidationError:
        _refuse_other_format(msgspec.json.decode(text, type=_Versioned).format)
        raise
    _refuse_other_format(stored.format)
    return stored


def _refuse_other_format(version: int) -> None:
    if version != FORMAT:
        advice = "It needs a newer mapgui." if version > FORMAT else "No such format exists."
        raise ModelError(
            f"The document has format {version}, but this mapgui reads format {FORMAT}. {advice}"
        )


def _with_table(stored: Any, kind: type[PartT], **more: Any) -> PartT:
    return kind(**msgspec.structs.asdict(stored) | more).but(data=decode_table(stored.data))


def _reworded(error: msgspec.ValidationError, text: bytes) -> ModelError:
    """msgspec's complaint in the user's terms, with the value that it leaves out."""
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


def _value_at(text: bytes, path: list[str]) -> str:
    try:
        value = msgspec.json.decode(text)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return "something else"
    for key in path[: path.index("...")] if "..." in path else path:
        value = value[int(key) if isinstance(value, list) else key]
    return excerpt(value)
