"""Prior, likelihood and posterior, with the four estimates."""

from mapgui.ui.views.posterior.view import PosteriorView, posterior_figure

__all__ = ["PosteriorView", "posterior_figure"]
