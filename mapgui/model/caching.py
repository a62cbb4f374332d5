"""Remembering work that depends only on parts of a document."""

from collections import OrderedDict
from collections.abc import Callable, Iterable
from functools import wraps
from threading import Lock
from typing import Any, ParamSpec, TypeVar

from mapgui.model.document import Batch, fingerprint
from mapgui.model.table import MAX_ROWS, Table

P = ParamSpec("P")
R = TypeVar("R")

# Enough for three results in each of fifty groups.
_MOST_RESULTS = 160
# Results may be as large as their data, so large data leave room for only a few, or for one table's groups.
_FEWEST_RESULTS = 3

_LOCK = Lock()
_MEMORIES: list[OrderedDict[bytes, Any]] = []


def remembered(function: Callable[P, R]) -> Callable[P, R]:
    """Keeps the latest results by the fingerprint of the arguments. Safe to call from several threads."""
    results: OrderedDict[bytes, tuple[R, int]] = OrderedDict()
    _MEMORIES.append(results)

    @wraps(function)
    def recall(*args: P.args, **kwargs: P.kwargs) -> R:
        key = fingerprint(args, kwargs)
        with _LOCK:
            if key in results:
                results.move_to_end(key)
                return results[key][0]
        result = function(*args, **kwargs)
        with _LOCK:
            results[key] = result, _rows(args)
            while len(results) > _MOST_RESULTS or (
                len(results) > _FEWEST_RESULTS and sum(rows for _, rows in results.values()) > MAX_ROWS
            ):
                results.popitem(last=False)
        return result

    return recall


def forget_all_but(tables: Iterable[Table]) -> None:
    """Frees the work on documents that have been closed."""
    wanted = [table.fingerprint.encode() for table in tables if table.rows]
    with _LOCK:
        for results in _MEMORIES:
            for key in [key for key in results if not any(each in key for each in wanted)]:
                del results[key]


def _rows(part: object) -> int:
    if isinstance(part, Batch):
        return part.data.rows
    return sum(map(_rows, part)) if isinstance(part, tuple | list) else 0
