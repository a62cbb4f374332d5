"""Maximum a posteriori estimation. Importing this package never imports Qt."""

from mapgui.model.errors import ModelError

__version__ = "0.1.0"
__all__ = ["ModelError"]
