"""Which character stands between the cells of a text file, and whether a comma is part of a number."""

import re
from collections import Counter

import clevercsv

from mapgui.tables.cells import as_number, is_number, quoted
from mapgui.tables.grid import HEAD_ROWS, is_comment
from mapgui.tables.options import ONE_COLUMN, WHITESPACE, AmbiguousError, Options

_SAMPLE_LINES = 40
_SAMPLE_WIDTH = 2_000
_QUOTED = re.compile(r'"[^"]*"')


def find_separator(start: str, decimal: str | None) -> str:
    """`start` is the beginning of the text, in whole lines."""
    lines = [_QUOTED.sub("q", line[:_SAMPLE_WIDTH]).strip(" ") for line in start.split("\n")[:HEAD_ROWS]]
    lines = [line for line in lines if line.strip() and not is_comment(line)]
    # Titles and prose come first, and seldom end a cell with a digit.
    numbered = [line for line in lines if re.search(r"[0-9]\s*([,;|\t]|$)|^\s*[-+.]?[0-9]", line)]
    sample = (numbered if 4 * len(numbered) >= len(lines) else lines)[-_SAMPLE_LINES:]
    if not sample:
        return ONE_COLUMN
    common = [each for each in "\t;|," if 2 * sum(each in line for line in sample) >= len(sample)]
    if common not in ([], [","]):
        return _likeliest(common, sample)
    if 5 * sum(map(is_number, sample)) >= 3 * len(sample):
        first = next(index for index, line in enumerate(lines) if is_number(line))
        return _among_numbers(list(filter(is_number, lines)), lines[first - 1] if first else "", decimal)
    if _is_spaced(sample, lines) and _commas_are_in_numbers(sample, None):
        return WHITESPACE
    return "," if common else ONE_COLUMN


def _likeliest(candidates: list[str], sample: list[str]) -> str:
    if any(_commas_are_in_numbers(sample, each) for each in candidates if each != ","):
        candidates = [each for each in candidates if each != ","]
    if len(candidates) == 1:
        return candidates[0]
    dialect = clevercsv.Detector().detect("\n".join(sample).replace("\0", ""), delimiters=candidates)
    return dialect.delimiter if dialect and dialect.delimiter in candidates else candidates[0]


def _commas_are_in_numbers(sample: list[str], separator: str | None) -> bool:
    cells = [cell for line in sample for cell in line.split(separator) if "," in cell]
    return 5 * sum(map(is_number, cells)) >= 4 * len(cells)


def _is_spaced(sample: list[str], lines: list[str]) -> bool:
    """Whether spaces divide cells, and not just the words of a label or a number from its unit."""
    rows = [line.split() for line in sample]
    if 2 * sum(sum(map(is_number, row)) > 1 for row in rows) >= len(rows):
        return True
    width, count = Counter(map(len, rows)).most_common(1)[0]
    if width == 1 or 2 * count <= len(rows):
        return False
    return (
        any(is_number(cell) for row in rows if len(row) == width for cell in row)
        or (len(lines) > 2 and all(len(line.split()) == width for line in lines))
        or (len(lines) == 1 and 2 * len(set(rows[0])) <= width)
    )


def _among_numbers(lines: list[str], above: str, decimal: str | None) -> str:
    """Each line reads as one number, but 1,5 and 1 500 may each be two. `above` is the line over them."""
    for separator in "\t;":
        if separator in above.strip():
            return separator
    widths = {len(line.split(WHITESPACE)) for line in lines}
    if min(widths) > 1 and all(is_number(cell) for line in lines for cell in line.split()):
        padded = any(re.search(r" 0[0-9]{2}", line) for line in lines)
        return ONE_COLUMN if padded or len(above.split()) == 1 else WHITESPACE
    commas = {line.count(",") for line in lines}
    if re.search(r",\S", above) and max(commas) <= above.count(","):
        return ","
    if 0 in commas or decimal == "," or (above and "," not in above):
        return ONE_COLUMN
    padded = any(re.search(r",0[0-9]", line) for line in lines)
    if padded or len(commas) > 1 or all(line.lstrip("-").startswith("0,") for line in lines):
        return ONE_COLUMN
    return _one_number_or_two(lines, decimal)


def _one_number_or_two(lines: list[str], decimal: str | None) -> str:
    if crowded := [line for line in lines if line.count(",") > 1 or "." in line]:
        raise AmbiguousError(
            f"{quoted(crowded[0])} is ambiguous: its comma may be a separator, or part of one number.",
            {"one number": Options(separator=ONE_COLUMN), "several numbers": Options(separator=",")},
        )
    thousands = all((number := as_number(line)) and number.doubt for line in lines)
    if decimal == ".":
        return ONE_COLUMN if thousands else ","
    whole, _, fraction = lines[0].partition(",")
    answers = {f"the number {whole}.{fraction}": Options(decimal=",")}
    if thousands:
        answers[f"the number {whole}{fraction}"] = Options(decimal=".")
    answers[f"two columns, {whole} and {fraction}"] = Options(separator=",")
    raise AmbiguousError(
        f"The comma in {quoted(lines[0])} is ambiguous: nothing in the file shows if it is a decimal mark.",
        answers,
    )
