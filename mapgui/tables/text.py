"""Text, from a file or pasted, as a grid."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import chardet

from mapgui.model.errors import ModelError
from mapgui.progress import checkpoint
from mapgui.tables.grid import Grid, Rectangle, Row, is_comment, refuse_too_many_rows
from mapgui.tables.options import ONE_COLUMN, WHITESPACE, Options
from mapgui.tables.separators import find_separator

_BLOCK_CHARACTERS = 1 << 16
_LINES_IN_A_CELL = 100
# No text holds this, so it can be the separator of a single column.
_UNUSED = "\ud800"
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t]*(?=\n)', re.IGNORECASE)
_SPACED_CELL = re.compile(r'"([^"]*)"|([^ \t]+)')
_MARKUP = re.compile(r"\s*<(!doctype|\?xml|html|table|meta)\b", re.IGNORECASE)
_CODED_LIST = re.compile(r"\s*(?:[\w.]+ *(?:=|<-) *)?(?:c\(|(?:np\.)?array\(\[|\[)([^()\[\]{}]*)[\])]+;?\s*")
_R_POSITION = re.compile(r"^ *\[[0-9]+\] ", re.MULTILINE)


class Text:
    sheets: tuple[str, ...] = ()

    def __init__(self, content: bytes | str) -> None:
        if isinstance(content, bytes):
            refuse_too_many_rows(content.count(b"\n"))
        self._content = content

    def grid(self, options: Options) -> Grid:
        text, encoding = self._decoded(options.encoding)
        text = text.removeprefix("\ufeff")
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        refuse_too_many_rows(text.count("\n"))
        if _MARKUP.match(text):
            raise ModelError(
                "This is a web page or XML, not a table. Open it in a spreadsheet and save it as xlsx or CSV."
            )
        separator = options.separator
        if separator in (None, ONE_COLUMN) and (values := _printed_list(text)):
            text, separator = "\n".join(values), ONE_COLUMN
        if declared := _DECLARED_SEPARATOR.match(text):
            text, separator = text[declared.end() :], declared[1] if separator is None else separator
        if separator is None:
            separator = find_separator(next(_pieces(text.lstrip("\n")), ""), options.decimal)
        return Grid(
            lambda: _blocks(text, separator), replace(options, encoding=encoding, separator=separator)
        )

    def _decoded(self, encoding: str | None) -> tuple[str, str | None]:
        content = self._content
        if isinstance(content, str):
            return content, None
        encoding = encoding or chardet.detect(content, max_bytes=len(content) + 1)["encoding"]
        if encoding is None:
            raise ModelError("The file is neither text nor a workbook (xlsx, xls or ods).", "encoding")
        try:
            return content.decode(encoding), encoding
        except (LookupError, ValueError) as error:
            raise ModelError(
                f"The file cannot be read in the encoding {encoding}: {error}.", "encoding"
            ) from None


def _printed_list(text: str) -> list[str]:
    """The values in [1.5, 2], c(1.5, 2) or R's "[1] 1.5 2"; none for any other text."""
    if coded := _CODED_LIST.fullmatch(text):
        return [value.strip(" \n'") for value in coded[1].split("," if "," in coded[1] else None)]
    return _R_POSITION.sub("", text).split() if text.lstrip().startswith("[1] ") and '"' not in text else []


def _pieces(text: str) -> Iterator[str]:
    """Whole lines, without the last line end, and not cut inside quotes."""
    start = 0
    while start < len(text):
        end = _end_of_line(text, start + _BLOCK_CHARACTERS)
        quotes = text.count('"', start, end)
        for _ in range(_LINES_IN_A_CELL):
            if quotes % 2 == 0:
                break
            end, previous = _end_of_line(text, end + 1), end
            quotes += text.count('"', previous, end)
        yield text[start:end]
        start = end + 1


def _end_of_line(text: str, position: int) -> int:
    end = text.find("\n", position)
    return end if end >= 0 else len(text) - text.endswith("\n")


def _blocks(text: str, separator: str) -> Iterator[Iterable[Row]]:
    line, done = 1, 0
    for piece in _pieces(text):
        checkpoint(0.5 * done / len(text))
        lines = range(line, line + piece.count("\n") + 1)
        if piece.strip(separator + " \n"):
            yield _rectangle(piece, lines, separator) or (
                row for row in _rows(piece.split("\n"), line, separator) if not row.is_blank
            )
        line, done = lines.stop, done + len(piece)


def _rectangle(piece: str, lines: range, separator: str) -> Rectangle | None:
    """Splits a regular piece in one call; None if any of its lines needs a closer look."""
    separator = separator or _UNUSED
    if '"' in piece:
        parts = piece.split('"')
        inside = "".join(parts[1::2])
        if len(parts) % 2 == 0 or separator in inside or "\n" in inside or "" in parts[2:-1:2]:
            return None
        piece = "".join(parts)
    if "\0" in piece or re.search(rf"\n[ \t{re.escape(separator)}]*(?:\n|[#`%/=_]|---)", f"\n{piece}\n"):
        return None
    if separator != WHITESPACE:
        cells = piece.replace("\n", f"{separator}\n{separator}").split(separator)
    elif piece.isascii():
        cells = piece.replace("\n", " \0 ").split()
    else:
        return None
    step, uneven = divmod(len(cells) + 1, len(lines))
    if uneven or not set(cells[step - 1 :: step]) <= {"\n", "\0"}:
        return None
    return Rectangle(lines, [cells[index::step] for index in range(step - 1)])


def _rows(lines: list[str], first: int, separator: str) -> Iterator[Row]:
    index = 0
    while index < len(lines):
        line, taken = lines[index], 1
        if separator == WHITESPACE:
            cells = [inside or bare for inside, bare in _SPACED_CELL.findall(line)]
        elif '"' in line and not is_comment(line):
            cells, taken = _quoted_row(lines[index : index + _LINES_IN_A_CELL], first + index, separator)
        else:
            cells = [line] if separator == ONE_COLUMN else line.split(separator)
        yield Row(first + index, cells)
        index += taken


def _quoted_row(lines: list[str], number: int, separator: str) -> tuple[list[str], int]:
    """The cells of the row that starts here, and how many lines it takes."""
    # Strictness would refuse a padded "a" , but only it notices a quote that swallows the rows below.
    strict = lines[0].count('"') % 2 == 1
    reader = csv.reader(
        (line + "\n" for line in lines), delimiter=separator or _UNUSED, skipinitialspace=True, strict=strict
    )
    try:
        return [cell.replace("\n", " ") for cell in next(reader)], reader.line_num
    except csv.Error:
        raise ModelError(f'Row {number} opens a quote (") that is not closed where its cell ends.') from None
