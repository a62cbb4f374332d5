"""Typed text cut into cells, telling a decimal comma from a comma between values."""

import re

from mapgui.model.errors import ModelError

_CELL = re.compile(r'"(?:[^"]|"")*"|[^\s;]+')
PLUS_OR_MINUS = re.compile(r"±|\+/?-(?=\s*[0-9.])")
_BETWEEN = re.compile(rf'("(?:[^"]|"")*")|{PLUS_OR_MINUS.pattern}|\bof\b(?=\s+[0-9])|,(?![0-9])|(?<![0-9]),')
_SIGN_AND_GAP = re.compile(r"([<>≤≥]=?)\s+")
_INNER_COMMA = re.compile(r"[0-9],[0-9]")
_THOUSANDS = re.compile(r"[^0-9.,]*[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?\+?")
_POINT = re.compile(r"(?<!\.)\.[0-9]")

Line = tuple[int, list[str]]


def split_lines(text: str, width: int, *, whole: bool) -> list[Line]:
    """The cells of each line that has any, with the line's number.

    `width` is how many cells make a row, and `whole` says that no cell can have decimals.
    """
    lines = [(number, _cells(line)) for number, line in enumerate(text.splitlines(), 1)]
    lines = [(number, cells) for number, cells in lines if cells]
    if width > 1:
        return [(number, cells if len(cells) >= width else _at_commas(cells)) for number, cells in lines]
    cells = [cell for _, line in lines for cell in line]
    return [(number, _at_commas(line)) for number, line in lines] if _commas_separate(cells, whole) else lines


def label_text(label: str) -> str:
    """A label as it must be typed to come back as one cell."""
    plain = label != "?" and re.fullmatch(r'[^\s;,"±+<>≤≥]+', label) and label != "of"
    return label if plain else '"' + label.replace('"', '""') + '"'


def read_label(cell: str) -> str:
    quoted = len(cell) > 1 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if quoted else "" if cell == "?" else cell


def _cells(line: str) -> list[str]:
    return _CELL.findall(_BETWEEN.sub(lambda found: found[1] or " ", _SIGN_AND_GAP.sub(r"\1", line)))


def _has_comma(cell: str) -> bool:
    return not cell.startswith('"') and bool(_INNER_COMMA.search(cell))


def _at_commas(cells: list[str]) -> list[str]:
    return [piece for cell in cells for piece in (cell.split(",") if _has_comma(cell) else [cell])]


def _commas_separate(cells: list[str], whole: bool) -> bool:
    """For a list of single values. Refuses a list that has two readings."""
    with_comma = [cell for cell in cells if _has_comma(cell)]
    if grouped := next((cell for cell in with_comma if _THOUSANDS.fullmatch(cell)), None):
        raise ModelError(
            f"The commas in '{grouped}' can be read in more than one way. Write decimals with a point, "
            "thousands with no comma, and a space between values.",
            "data",
        )
    lists = [cell for cell in with_comma if cell.count(",") > 1 or _POINT.search(cell)]
    if whole or len(lists) == len(with_comma):
        return True
    if len(cells) == 1 or lists or any(_POINT.search(cell) for cell in cells):
        cell = next(cell for cell in with_comma if cell not in lists)
        one, two = cell.replace(",", "."), cell.replace(",", ", ")
        raise ModelError(
            f"'{cell}' could be one value or two. Write {one} for one, or {two} for two.", "data"
        )
    return False
