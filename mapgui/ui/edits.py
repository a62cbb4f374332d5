"""Menu commands that change the present document, or open a tool that does."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from mapgui.compute.framing import frame_quantity
from mapgui.compute.report import Report
from mapgui.compute.sketching import sketch_of
from mapgui.compute.solution import DoesNotApplyError
from mapgui.ui.controller import Controller
from mapgui.ui.views.posterior.pinning import pin_of
from mapgui.ui.waiting import current_report, wait_for

if TYPE_CHECKING:
    from mapgui.ui.window import MainWindow

_MOST_PINS = 6


def pin(window: "MainWindow") -> None:
    controller = window.page.controller
    made = pin_of(current_report(window, controller).focus)
    view = controller.document.view
    pins = (*(other for other in view.pins if other != made), made)[-_MOST_PINS:]
    controller.edit(controller.document.but(view=view.but(pins=pins, name="posterior")), "Pin the curves")


def unpin(window: "MainWindow") -> None:
    controller = window.page.controller
    controller.edit(
        controller.document.but(view=controller.document.view.but(pins=())), "Remove the pinned curves"
    )


def adopt_posterior(window: "MainWindow") -> None:
    from mapgui.compute.stepping import posterior_as_prior

    controller = window.page.controller
    document = current_report(window, controller).document
    controller.edit(
        wait_for(window, "Working…", lambda: posterior_as_prior(document)), "Use the posterior as the prior"
    )


def start_drawing(window: "MainWindow") -> None:
    controller = window.page.controller
    report: Report = current_report(window, controller).focus
    document, quantity = controller.document, report.quantity
    index = next((i for i, each in enumerate(document.unknowns) if each.name == quantity.name), None)
    if index is None or document.unknowns[index].kind != "continuous" or not quantity.prior:
        raise DoesNotApplyError("Only the prior of a continuous unknown can be drawn.")
    if document.earlier or document.group_priors:
        raise DoesNotApplyError(
            "A prior cannot be drawn while it includes earlier data, or groups have their own."
        )
    sketch = sketch_of(quantity.prior, frame_quantity(quantity), document.unknowns[index].bounds)
    drawn = document.with_unknown(index, prior=(sketch,))
    controller.edit(drawn.but(view=drawn.view.but(name="posterior")), "Draw the prior")
    window.banner.tell("Drag across the plot to draw the prior.", briefly=True)


def show_table(window: "MainWindow") -> None:
    from mapgui.ui.data.table import DataTable

    _show_tool(window, DataTable)


def show_simulator(window: "MainWindow") -> None:
    from mapgui.ui.data.simulate import SimulateDialog

    _show_tool(window, SimulateDialog)


def _show_tool(window: "MainWindow", kind: Callable[[Controller, QWidget], QWidget]) -> None:
    """One of each for a document; it closes with the document."""
    page = window.page
    tool = next((child for child in page.children() if type(child) is kind), None)
    if not isinstance(tool, QWidget):
        tool = kind(page.controller, page)
    tool.show()
    tool.raise_()
    tool.activateWindow()
