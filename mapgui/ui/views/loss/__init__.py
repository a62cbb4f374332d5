"""Which guess each loss picks, and what any other guess costs."""

from mapgui.ui.views.loss.view import LossView

__all__ = ["LossView"]
