"""The numbers in a document that a hand can move: by slider, by button or by a handle on the plot."""

from mapgui.model.knobs.data import add_draw, count_knobs, counts_draws, data_knobs, draw_order, has_totals
from mapgui.model.knobs.handles import Handles, move_centre, move_width, prior_handles
from mapgui.model.knobs.knob import Knob, Ladder, make_knob
from mapgui.model.knobs.prior import component_knobs, prior_knobs

__all__ = [
    "Handles", "Knob", "Ladder", "add_draw", "component_knobs", "count_knobs", "counts_draws",
    "data_knobs", "draw_order", "has_totals", "make_knob", "move_centre", "move_width", "prior_handles",
    "prior_knobs",
]  # fmt: skip
