"""Refuses an oversized xlsx or ods file unopened.

The workbook library lays out every cell between two values before it can be asked how many there are, and
ends the process if memory runs out.
"""

import io
import re
import zipfile
from collections.abc import Iterator

from mapgui.model.errors import ModelError
from mapgui.progress import checkpoint
from mapgui.tables.grid import MAX_BYTES, MAX_CELLS, column_number, too_many_cells

_MAX_UNPACKED = 1_000_000_000
_MAX_PACKING = 100
_PIECE_BYTES = 1 << 18
# Smaller sheets are looked through whatever size they declare.
_TRUSTED_BYTES = 5_000_000
_DIMENSION = re.compile(rb'<dimension ref="[A-Z0-9]+:([A-Z]{1,3})([0-9]{1,9})"')
_XLSX_CELL = re.compile(rb'<c r="([A-Z]{1,3})([0-9]{1,9})"[^>/]*><[vfi]')
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(\s[^>]*)?>")
_REPEATS = re.compile(rb'-repeated="([0-9]{1,18})"')


def refuse_oversized(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
        if unpacked > min(_MAX_UNPACKED, max(MAX_BYTES, _MAX_PACKING * len(content))):
            raise ModelError(
                f"A workbook may unpack to {MAX_BYTES // 10**6} MB, or to {_MAX_PACKING} times its size up "
                f"to {_MAX_UNPACKED // 10**9} GB; this one unpacks to {unpacked // 10**6:,} MB."
            )
        for part in archive.infolist():
            if re.fullmatch(r"content\.xml|xl/worksheets/[^/]+\.xml", part.filename):
                spans = _ods_spans if part.filename == "content.xml" else _xlsx_spans
                for span in spans(archive, part):
                    if span > MAX_CELLS:
                        raise too_many_cells(span)


def _pieces(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[bytes]:
    """Each ends between two tags."""
    with archive.open(part) as file:
        rest = b""
        while more := file.read(_PIECE_BYTES):
            checkpoint()
            piece, bracket, rest = (rest + more).rpartition(b"</")
            rest = (bracket + rest)[-_PIECE_BYTES:]
            yield piece


def _xlsx_spans(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[int]:
    """The cells covered so far. A sheet's declared size may be too large, since formatting counts there."""
    columns: set[int] = set()
    rows: list[int] = []
    for piece in _pieces(archive, part):
        if part.file_size > _TRUSTED_BYTES and (declared := _DIMENSION.search(piece)):
            span = column_number(declared[1].decode()) * int(declared[2])
            # Cells take some 20 bytes each, so a part this large really has them.
            if span <= MAX_CELLS or part.file_size > 20 * span:
                yield span
                return
        if found := _XLSX_CELL.findall(piece):
            columns.update(column_number(letters.decode()) for letters in {cell[0] for cell in found})
            rows += [int(found[0][1]), int(found[-1][1])]
            yield (max(columns) - min(columns) + 1) * (max(rows) - min(rows) + 1)


def _ods_spans(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[int]:
    row = column = width = 0
    for piece in _pieces(archive, part):
        for tag, attributes in _ODS_TAG.findall(piece):
            count = int(repeats[1]) if (repeats := _REPEATS.search(attributes)) else 1
            if tag == b"table":
                row = width = 0
            elif tag == b"table-row":
                row, column = row + count, 0
            else:
                column += count
                if b"value" in attributes:
                    width = max(width, column)
                    yield row * width
