"""The groups' posteriors together, and any two compared."""

from mapgui.ui.views.groups.view import GroupsView

__all__ = ["GroupsView"]
