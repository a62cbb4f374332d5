"""What a plot shows, in data coordinates. These hold no Qt objects, so a worker can build them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from mapgui.arrays import Floats, Numbers
from mapgui.compute.distribution import Interval
from mapgui.ui.style import Ink

Dash = Literal["solid", "dashed", "dotted"]
Symbol = Literal["diamond", "circle", "triangle", "square", "star", "cross"]
# A named ink, or a place in the theme's series.
Colour = Ink | int


@dataclass(frozen=True)
class Line:
    """A NaN leaves a gap. The label is set beside the line, wherever there is room."""

    x: Floats
    y: Floats
    colour: Colour
    label: str = ""
    dash: Dash = "solid"
    width: float = 2.0
    opacity: float = 1.0


@dataclass(frozen=True)
class Area:
    x: Floats
    y: Floats
    colour: Colour
    label: str = ""
    base: Numbers = 0.0
    opacity: float = 0.14


@dataclass(frozen=True)
class Bars:
    """Centred on x, and `width` wide in data units. Dashed or dotted bars are paler, with that outline."""

    x: Floats
    y: Floats
    width: Numbers
    colour: Colour
    label: str = ""
    dash: Dash = "solid"
    opacity: float = 1.0


@dataclass(frozen=True)
class Points:
    x: Floats
    y: Floats
    colour: Colour
    label: str = ""
    symbol: Symbol = "circle"
    size: float = 10.0
    opacity: float = 1.0


@dataclass(frozen=True)
class Stem:
    """A point mass. It has no density, so its height is its probability's share of the plot's height."""

    x: float
    probability: float
    colour: Colour
    label: str = ""
    dash: Dash = "solid"


@dataclass(frozen=True)
class Rule:
    """A line right across the plot."""

    at: float
    colour: Colour
    label: str = ""
    dash: Dash = "dashed"
    upright: bool = True


@dataclass(frozen=True)
class Span:
    """A shaded stretch of the x axis, at full height."""

    low: float
    high: float
    colour: Colour
    label: str = ""
    opacity: float = 0.08


@dataclass(frozen=True)
class Rug:
    x: Floats
    colour: Colour


@dataclass(frozen=True)
class Shade:
    """A map whose opacity is `strength[row, column]`, from 0 to 1; rows run up the y axis."""

    strength: Floats
    x: Interval
    y: Interval
    colour: Colour


@dataclass(frozen=True)
class Marker:
    """An estimate: a line up from the axis to a label above the plot. These labels never overlap."""

    x: float
    name: str
    value: str
    colour: Colour
    symbol: Symbol
    # Not drawn, but its room is kept.
    hidden: bool = False


@dataclass(frozen=True)
class Handle:
    """Something to drag, which calls `move(x, y)` as it goes. With y None, it is as tall as the plot."""

    x: float
    y: float | None
    colour: Colour
    tip: str
    move: Callable[[float, float], None]
    direction: Literal["across", "up", "both"] = "across"


@dataclass(frozen=True)
class Heights:
    """The y range for the visible stretch, where fitting all the marks would not do."""

    low: float
    high: float
    # A drag holds the range still, unless that would put this height out of sight.
    needed: float | None = None


Mark = Line | Area | Bars | Points | Stem | Rule | Span | Rug | Shade | Marker | Handle | Heights


@dataclass(frozen=True)
class Axis:
    label: str = ""
    # What the plot frames until the user zooms. None keeps the x range, or fits y to the marks.
    range: Interval | None = None
    ticks: Sequence[tuple[float, str]] | None = None
    # "log" means that the marks' coordinates are log10 of the values.
    scale: Literal["linear", "whole", "log"] = "linear"
    shown: bool = True


@dataclass(frozen=True)
class Figure:
    """`marks` may be a function of the visible x range, so that curves stay smooth at any zoom."""

    x: Axis
    marks: Sequence[Mark] | Callable[[Interval], Sequence[Mark]]
    y: Axis = Axis(shown=False)
    # What a screen reader says.
    description: str = ""
    # Lines of text for the point under the mouse.
    readout: Callable[[float, float], Sequence[tuple[str, Colour]]] | None = None
    # Takes over dragging on the background: it gets the points so far. A click is a stroke of one point.
    stroke: Callable[[Sequence[tuple[float, float]]], None] | None = None
    # The user's zoom is forgotten when this changes.
    subject: object = None
    zoom: Literal["x", "both", "none"] = "x"
