"""Why a single row is left out, for a table that shows a few rows of very many."""

import inspect
from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache

from mapgui.compute.observations import SWITCHED_OFF, Observations, observations
from mapgui.model.checking import check
from mapgui.model.document import Batch, Document
from mapgui.model.errors import ModelError
from mapgui.model.table import Table

UNUSABLE = "does not fit the model"

_ROWS_AT_ONCE = 64

# Single rows must not push whole tables out of the cache.
_observations: Callable[[Batch, tuple[str, ...]], Observations] = inspect.unwrap(observations)


def reasons_in(document: Document) -> Callable[[int], str]:
    """A function from a row to the reason, or to "" if the row is used."""
    off, complete = sorted(document.rows_off), document.but(rows_off=())
    try:
        check(complete)
        is_checked = True
    except ModelError:
        is_checked = False

    @lru_cache(maxsize=256)
    def used_among(start: int, count: int) -> Observations | None:
        part = Table({name: cells[start : start + count] for name, cells in document.data.columns.items()})
        try:
            return _observations(complete.batch.but(data=part), document.parameter_names)
        except ModelError:
            return None

    def reason(row: int) -> str:
        if row in off[(place := bisect_left(off, row)) : place + 1]:
            return SWITCHED_OFF
        if not is_checked:
            return ""
        block = used_among(row - row % _ROWS_AT_ONCE, _ROWS_AT_ONCE)
        if block and row % _ROWS_AT_ONCE in block.rows:
            return ""
        used = block if block and len(block.left_out) == 1 else used_among(row, 1)
        return next(iter(used.left_out), "") if used else UNUSABLE

    return reason
