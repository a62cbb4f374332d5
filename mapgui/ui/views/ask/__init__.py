"""Questions, the weights of a mixture's components, and other scales."""

from mapgui.ui.views.ask.view import AskView

__all__ = ["AskView"]
