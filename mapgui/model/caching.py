"""Remembering work that depends only on parts of a document."""

from collections import OrderedDict
from collections.abc import Callable
from functools import wraps
from threading import Lock
from typing import ParamSpec, TypeVar

from mapgui.model.document import Batch, fingerprint
from mapgui.model.table import MAX_ROWS

P = ParamSpec("P")
R = TypeVar("R")

# Enough for three results in each of fifty groups.
_MOST_RESULTS = 160
# Results may be as large as their data, so large data leave room for only a few, or for one table's groups.
_FEWEST_RESULTS = 3


def remembered(function: Callable[P, R]) -> Callable[P, R]:
    """Keeps the latest results by the fingerprint of the arguments. Safe to call from several threads."""
    results: OrderedDict[bytes, tuple[R, int]] = OrderedDict()
    lock = Lock()

    @wraps(function)
    def recall(*args: P.args, **kwargs: P.kwargs) -> R:
        key = fingerprint(args, kwargs)
        with lock:
            if key in results:
                results.move_to_end(key)
                return results[key][0]
        result = function(*args, **kwargs)
        with lock:
            results[key] = result, _rows(args)
            while len(results) > _MOST_RESULTS or (
                len(results) > _FEWEST_RESULTS and sum(rows for _, rows in results.values()) > MAX_ROWS
            ):
                results.popitem(last=False)
        return result

    return recall


def _rows(part: object) -> int:
    if isinstance(part, Batch):
        return part.data.rows
    return sum(map(_rows, part)) if isinstance(part, tuple | list) else 0
