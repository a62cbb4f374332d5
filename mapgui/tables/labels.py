"""Labels as people keep them in a sheet: written once for a block of rows, or with varying capitals."""

import unicodedata
from collections import Counter
from collections.abc import Iterator

import numpy as np

from mapgui.model.table import Column, is_text
from mapgui.tables.cells import OPPOSITES, quoted

_MOST_LABELS = 1_000


def mend_labels(columns: dict[str, Column]) -> tuple[dict[str, Column], list[str]]:
    """The columns, and a note on each change."""
    mended, notes = dict(columns), []
    for place, (name, column) in enumerate(columns.items()):
        if not is_text(column) or len(set(column[: 2 * _MOST_LABELS].tolist())) > _MOST_LABELS:
            continue
        counts = Counter(column.tolist())
        if place == 0 and len(columns) > 1 and column[0] and _heads_blocks(counts):
            mended[name] = column[np.maximum.accumulate(np.where(column != "", np.arange(len(column)), 0))]
            notes.append(f"In '{name}', each label also stands for the empty cells below it.")
        for rare, usual in _variants(counts):
            if is_same := _is_word(usual):
                mended[name] = np.where(mended[name] == rare, usual, mended[name])
            verdict = "is read as" if is_same else "is another label than"
            notes.append(f"In '{name}', {quoted(rare)} {verdict} {quoted(usual)}.")
    return mended, notes


def _heads_blocks(counts: Counter[str]) -> bool:
    """As merged cells and pivot tables leave them."""
    labels = len(counts) - 1
    return 2 <= labels <= counts[""] and counts.total() == labels + counts[""]


def _variants(counts: Counter[str]) -> Iterator[tuple[str, str]]:
    """Each label that differs only in capitals, width or a full stop from a commoner one, and that one."""
    usual: dict[str, str] = {}
    for label, _ in counts.most_common(_MOST_LABELS):
        if usual.setdefault(_folded(label), label) != label and _folded(label):
            yield label, usual[_folded(label)]


def _folded(label: str) -> str:
    return unicodedata.normalize("NFKC", label).lower().removesuffix(".")


def _is_word(label: str) -> bool:
    """Capitals matter in codes, such as the genotypes Aa and aa, but not in Yes or Control."""
    word = _folded(label)
    return len(set(word)) > 2 or any(word in pair for pair in OPPOSITES if pair[0] == "y" or len(word) > 1)
