"""Maximum a posteriori estimation. Importing this package never imports Qt."""

from importlib import import_module
from typing import TYPE_CHECKING

from mapgui.model.errors import ModelError

if TYPE_CHECKING:
    from mapgui.compute.report import solve
    from mapgui.model.storage import load, save
    from mapgui.tables import read_table

__version__ = "0.1.0"
__all__ = ["ModelError", "load", "read_table", "save", "solve"]

_HOMES = {"load": "model.storage", "save": "model.storage", "solve": "compute.report", "read_table": "tables"}


def __getattr__(name: str) -> object:
    """Each function is imported on first use, so that nobody waits for parts that they do not need."""
    if name not in _HOMES:
        raise AttributeError(f"module 'mapgui' has no attribute '{name}'")
    globals()[name] = function = getattr(import_module(f"mapgui.{_HOMES[name]}"), name)
    return function
