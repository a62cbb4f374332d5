"""The views, in the order of their tabs. Each is imported when it is first shown."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from mapgui.model.covariates import covariates
from mapgui.model.document import Document

if TYPE_CHECKING:
    from mapgui.ui.controller import Controller
    from mapgui.ui.views.base import View


@dataclass(frozen=True)
class ViewEntry:
    # Also the module that holds it.
    name: str
    title: str
    class_name: str
    # A tab that only a rare kind of model needs stays out of everyone else's way.
    offered: Callable[[Document], bool] = lambda document: True
    # Whether the HTML report has its figure even while another view is in sight.
    reported: Callable[[Document], bool] = lambda document: True

    def create(self, controller: "Controller") -> "View[Any]":
        view: View[Any] = getattr(import_module(f"{__name__}.{self.name}"), self.class_name)(controller)
        return view


VIEWS = (
    ViewEntry("groups", "Groups", "GroupsView", lambda document: document.likelihood.group is not None),
    ViewEntry("joint", "Joint", "JointView", lambda document: len(document.unknowns) == 2),
    ViewEntry("posterior", "Posterior", "PosteriorView"),
    ViewEntry(
        "fit", "Fit", "FitView", lambda document: document.data.rows > 1 and bool(covariates(document))
    ),
    ViewEntry(
        "table", "Bayes table", "TableView", lambda document: document.unknowns[0].kind != "continuous"
    ),
    ViewEntry("ask", "Ask", "AskView", reported=lambda document: bool(document.questions)),
    ViewEntry("loss", "Loss", "LossView", reported=lambda document: document.loss is not None),
    ViewEntry(
        "errors", "Errors", "ErrorsView", reported=lambda document: bool(document.unknowns[0].hypotheses)
    ),
    ViewEntry("working", "Working", "WorkingView", reported=lambda document: False),
    ViewEntry("steps", "Step by step", "StepsView", reported=lambda document: False),
    ViewEntry("predictions", "Predictions", "PredictionsView"),
    ViewEntry(
        "sensitivity", "Sensitivity", "SensitivityView", reported=lambda document: bool(document.other_priors)
    ),
)


def offered_views(document: Document) -> list[ViewEntry]:
    return [entry for entry in VIEWS if entry.offered(document)]


def chosen_view(document: Document) -> ViewEntry:
    offered = offered_views(document)
    return next((entry for entry in offered if entry.name == document.view.name), offered[0])
