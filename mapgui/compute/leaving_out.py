"""Why a single row is left out, for a table that shows a few rows of very many."""

import inspect
from collections.abc import Callable

from mapgui.compute.observations import SWITCHED_OFF, observations
from mapgui.model.checking import check
from mapgui.model.document import Document
from mapgui.model.errors import ModelError
from mapgui.model.table import Table

UNUSABLE = "does not fit the model"

# Single rows must not push whole tables out of the cache.
_observations = inspect.unwrap(observations)


def reasons_in(document: Document) -> Callable[[int], str]:
    """A function from a row to the reason, or to "" if the row is used."""
    off = frozenset(document.rows_off)
    try:
        check(document)
    except ModelError:
        return lambda row: SWITCHED_OFF * (row in off)

    def reason(row: int) -> str:
        if row in off:
            return SWITCHED_OFF
        alone = Table({name: column[row : row + 1] for name, column in document.data.columns.items()})
        try:
            used = _observations(document.batch.but(data=alone, rows_off=()), document.parameter_names)
        except ModelError:
            return UNUSABLE
        return str(next(iter(used.left_out), ""))

    return reason
