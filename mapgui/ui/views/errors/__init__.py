"""How likely a decision is to be wrong."""

from mapgui.ui.views.errors.view import ErrorsView

__all__ = ["ErrorsView"]
