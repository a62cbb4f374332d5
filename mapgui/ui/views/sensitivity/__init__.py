"""How much the answer owes to the prior."""

from mapgui.ui.views.sensitivity.view import SensitivityView

__all__ = ["SensitivityView"]
