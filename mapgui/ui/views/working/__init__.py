"""The working: Bayes' theorem with this document's numbers."""

from mapgui.ui.views.working.view import WorkingView

__all__ = ["WorkingView"]
