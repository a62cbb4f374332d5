"""Maximum a posteriori estimation. Importing this package never imports Qt."""

import gc
from typing import TYPE_CHECKING

# Imports make little garbage, yet collecting among them would take a tenth of the launch.
_collecting = gc.isenabled()
gc.disable()
try:
    from mapgui.compute.report import solve
    from mapgui.model.errors import ModelError
    from mapgui.model.storage import load, save
finally:
    if not gc.get_freeze_count():
        # This files them all as old, or the first solve would pay for looking through them.
        gc.freeze()
        gc.unfreeze()
    if _collecting:
        gc.enable()

if TYPE_CHECKING:
    from mapgui.tables import read_table

__version__ = "0.1.0"
__all__ = ["ModelError", "load", "read_table", "save", "solve"]


def __getattr__(name: str) -> object:
    """The readers of data files are slow to import, and most runs need none."""
    if name != "read_table":
        raise AttributeError(f"module 'mapgui' has no attribute '{name}'")
    from mapgui.tables import read_table

    return read_table
