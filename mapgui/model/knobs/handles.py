"""The two handles on a one-component prior's curve."""

from contextlib import suppress
from typing import NamedTuple

from mapgui.model.document import Document
from mapgui.model.errors import ModelError
from mapgui.model.priors import (
    Place,
    Shape,
    arguments_of,
    component_shape,
    fit_shape,
    free_arguments,
    named,
    shape_of,
)

# How many times the width may be narrowed by a fifth, to let the centre come close to an end.
_NARROWINGS = 12


class Handles(NamedTuple):
    """Positions on the unknown's axis."""

    centre: float
    width: float


def prior_handles(document: Document, index: int = 0) -> Handles | None:
    """None unless the prior on the plot is one continuous family, with no earlier data in it."""
    unknown = document.unknowns[index]
    if len(unknown.prior) != 1 or document.earlier or not (known := arguments_of(unknown.prior[0])):
        return None
    shape = component_shape(unknown.prior[0], unknown)
    if shape is None or known[0].discrete:
        return None
    above = shape.centre + shape.width
    return Handles(shape.centre, above if above <= unknown.bounds[1] else shape.centre - shape.width)


def move_centre(document: Document, position: float, index: int = 0) -> Document:
    """Keeps the width if it can. Pass the document as it was when the drag began; it is returned if the
    family cannot have its centre there."""
    width = _shape(document, index).width
    for step in range(_NARROWINGS):
        with suppress(ModelError):
            return _reshaped(document, index, Shape(position, width * 0.8**step))
    return document


def move_width(document: Document, position: float, index: int = 0) -> Document:
    """Keeps the centre, except in a family whose one argument sets both."""
    known, shape = arguments_of(document.unknowns[index].prior[0]), _shape(document, index)
    wanted = Shape(shape.centre, abs(position - shape.centre))
    if known and free_arguments(known[0]) == 1:
        start = float(known[0].support(*known[1])[0])
        factor = (position - start) / (shape.centre + shape.width - start)
        wanted = Shape(start + (shape.centre - start) * factor, shape.width * factor)
    with suppress(ModelError):
        return _reshaped(document, index, wanted)
    return document


def _shape(document: Document, index: int) -> Shape:
    known = arguments_of(document.unknowns[index].prior[0])
    assert known, "only a prior that has handles can be moved"
    return shape_of(*known)


def _reshaped(document: Document, index: int, shape: Shape) -> Document:
    known = arguments_of(document.unknowns[index].prior[0])
    assert known
    return Place(index).with_component(document, 0, args=named(known[0], fit_shape(*known, shape)))
