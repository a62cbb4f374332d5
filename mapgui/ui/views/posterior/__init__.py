"""Prior, likelihood and posterior, with the four estimates."""

from mapgui.ui.views.posterior.view import PosteriorView

__all__ = ["PosteriorView"]
