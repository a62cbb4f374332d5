"""The posterior one observation at a time, above the trace of its estimates."""

from mapgui.ui.views.steps.view import StepsView

__all__ = ["StepsView"]
