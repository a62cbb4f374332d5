"""Keeps an unexpected error inside one of Qt's event handlers from killing the process."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

P = ParamSpec("P")


def guarded(handler: Callable[P, None]) -> Callable[P, None]:
    """On Python 3.11, PySide crashes on some exceptions that leave an override, such as `math.log10(0)`'s."""

    @wraps(handler)
    def run(*args: P.args, **kwargs: P.kwargs) -> None:
        try:
            handler(*args, **kwargs)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)

    return run
