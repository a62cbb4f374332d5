"""Stretches of the axis, each mapped from [-1, 1] evenly or evenly in the log of a distance."""

import math
from dataclasses import dataclass
from typing import cast

import numpy as np

from mapgui.arrays import Floats, Indices
from mapgui.compute.continuous.ends import End
from mapgui.compute.continuous.outline import EPSILON, Outline
from mapgui.compute.continuous.polynomials import NODES, SIZE

# Panel edges toward an end, as multiples of the distance to the known points, or of their span.
_TOWARD_POINT = tuple(math.exp(-step) for step in (1, 3, 8, 20, 45, 100))
_TOWARD_INFINITY = tuple(math.expm1(step) for step in (0.7, 2, 5, 11, 24, 50, 110))
# With more sharp points than this, a panel is cut at them only once it proves to matter.
MOST_SHARP_EDGES = 400


def resolution(x: Floats) -> Floats:
    """The least width of a panel at these points."""
    return 16 * EPSILON * abs(x) + 1e-290


@dataclass(frozen=True)
class Panels:
    """Ascending. With t = middle + half × u, x is origin + sign × exp(t), or origin + t where sign is 0."""

    # Rows of left, right, origin, sign, middle and half.
    table: Floats

    @classmethod
    def between(cls, left: Floats, right: Floats, anchor: Floats) -> "Panels":
        """A panel that spans several times its distance from its anchor is mapped in logs."""
        half = (right - left) / 2
        start = left - anchor
        log_half = np.log((right - anchor) / start) / 2
        spread = abs(log_half)
        even = np.array([left, right, left, 0 * half, half, half])
        logs = np.array([left, right, anchor, np.sign(start), np.log(abs(start)) + log_half, log_half])
        return cls(np.where((spread > 0.5) & (spread < np.inf), logs, even))

    @property
    def left(self) -> Floats:
        return cast("Floats", self.table[0])

    @property
    def right(self) -> Floats:
        return cast("Floats", self.table[1])

    def row(self, panel: int) -> list[float]:
        return cast("list[float]", self.table[:, panel].tolist())

    def nodes(self) -> tuple[Floats, Floats]:
        """Each panel's nodes, and their exact offsets from its origin.

        The outermost nodes stand just inside, so that they take the panel's own side of a cliff.
        """
        table = self.table[:, :, None]
        offsets = table[4] + table[5] * NODES
        mapped = self.table[3].nonzero()[0]
        offsets[mapped] = table[3, mapped] * np.exp(offsets[mapped])
        margin = resolution(table[:2]) / 8
        x = np.maximum(table[2] + offsets, table[0] + margin[0])
        return np.minimum(x, table[1] - margin[1], out=x), offsets

    def stretch(self, x: Floats, panel: Indices | slice = slice(None)) -> Floats:
        """dx/du, at a row of points for each of the panels."""
        _, _, origin, sign, _, half = self.table[:, panel, None]
        return np.asarray(half * np.where(sign, x - origin, 1.0))

    def shifts(self, x: Floats, offsets: Floats, stretch: Floats) -> Floats:
        """How far, in u, rounding has moved each node. It tells in narrow panels far from 0."""
        return np.asarray((x - self.table[2, :, None] - offsets) / stretch)

    def points(self, panel: Indices, u: Floats) -> Floats:
        left, right, origin, sign, middle, half = self.table[:, panel]
        t = middle + half * u
        x: Floats = origin + np.where(sign, sign * np.exp(t), t)
        return x.clip(left, right)

    def point(self, panel: int, u: float) -> float:
        left, right, origin, sign, middle, half = self.row(panel)
        t = middle + half * u
        offset = sign * (math.exp(t) if t < 709 else math.inf) if sign else t
        return float(min(max(origin + offset, left), right))

    def locate(self, x: Floats) -> tuple[Indices, Floats]:
        """The panel and the u of each point, or of the nearest edge for a point in no panel."""
        panel = np.maximum(self.left.searchsorted(x, side="right") - 1, 0)
        left, right, origin, sign, middle, half = self.table[:, panel]
        offset = np.minimum(np.maximum(x, left), right) - origin
        u = (np.where(sign, np.log(sign * offset), offset) - middle) / half
        return panel, np.minimum(np.maximum(u, -1.0), 1.0)

    def node_at(self, end: End) -> int:
        """The flat index of the node on an end's edge."""
        if end.side > 0:
            return int(self.right.searchsorted(end.edge, side="right")) * SIZE
        return int(self.left.searchsorted(end.edge)) * SIZE - 1

    def replacing(self, replaced: Indices, pieces: "Panels") -> tuple["Panels", Indices]:
        """The new panels, and the place of each among these followed by the pieces."""
        table = np.concatenate([self.table, pieces.table], axis=1)
        table[0, replaced] = np.inf
        order = table[0].argsort()[: -replaced.size]
        return Panels(table[:, order]), order

    def cut(self, points: Floats, anchors: Floats | None) -> tuple[Indices, "Panels"]:
        """The panels that the points fall well inside, and the pieces that replace them.

        Without anchors, no piece is mapped unless its panel was, so none is harder to fit than that.
        """
        points = np.sort(points)
        owner = np.minimum(self.right.searchsorted(points), self.right.size - 1)
        before = np.maximum(self.left[owner], np.concatenate([[-np.inf], points[:-1]]))
        inside = np.minimum(points - before, self.right[owner] - points) > resolution(points)
        points, replaced = points[inside], np.unique(owner[inside])
        left = np.sort(np.concatenate([self.left[replaced], points]))
        right = np.sort(np.concatenate([self.right[replaced], points]))
        if anchors is not None:
            return replaced, Panels.between(left, right, _nearest(anchors, left, right))
        origin, sign = self.table[2:4, self.right.searchsorted(right)]
        return replaced, Panels.between(left, right, np.where(sign, origin, np.nan))


def _nearest(anchors: Floats, left: Floats, right: Floats) -> Floats:
    return anchors[(anchors[1:] + anchors[:-1]).searchsorted(left + right)]


def lay_out(outline: Outline, ends: list[End], rungs: slice = slice(None)) -> tuple[Panels, Floats]:
    """The first panels, which leave out what lies beyond each end's edge; and the anchors of their maps."""
    first, last = outline.support
    low = ends[0].edge if ends and ends[0].at == first else first
    high = ends[-1].edge if ends and ends[-1].at == last else last
    singular = [end for end in ends if not end.is_tail]
    stride = outline.sharp.size // 32 if outline.sharp.size > MOST_SHARP_EDGES else 1
    sharp = [*outline.sharp[::stride].tolist(), *outline.sharp[-1:].tolist()]
    firm = {x for x in (first, *sharp, last) if low <= x <= high} | {end.at for end in singular}
    hints = [x for x in outline.hints.tolist() if low < x < high]
    for end in singular:
        hints = [x for x in hints if abs(x - end.at) > 2 * end.distance]
    known = sorted(firm.union(hints)) or [0.0]
    hints += [x for end in ends for x in _ladder(end, known)[rungs]] + known
    firm.update(end.edge for end in ends)
    edges = np.array(_apart(sorted(firm.union(hints)), firm))
    anchors = {end.at for end in singular}
    if len(singular) < len(ends) or not anchors:
        anchors.add(edges.item(abs(edges - known[len(known) // 2]).argmin()))
    left, right = edges[:-1], edges[1:]
    if singular:
        starts = {min(end.at, end.edge) for end in singular}
        kept = [x not in starts for x in left.tolist()]
        left, right = left[kept], right[kept]
    anchor_array = np.array(sorted(anchors))
    return Panels.between(left, right, _nearest(anchor_array, left, right)), anchor_array


def _ladder(end: End, known: list[float]) -> list[float]:
    span = known[-1] - known[0] or abs(known[0]) or 1.0
    if end.is_tail:
        start = known[0] if end.side > 0 else known[-1]
        rungs = [start - end.side * span * step for step in _TOWARD_INFINITY]
        return [x for x in rungs if abs(x) < end.distance / 2]
    reached = [x for x in known if (x - end.at) * end.side > 0]
    gap = abs(reached[len(reached) // 2] - end.at) if reached else span
    return [end.at + end.side * gap * step for step in _TOWARD_POINT if gap * step > 2 * end.distance]


def _apart(edges: list[float], firm: set[float]) -> list[float]:
    """Of edges too close to hold a panel, one stays: a firm one, if there is one."""
    kept = edges[:1]
    for edge in edges[1:]:
        if edge - kept[-1] > 16 * EPSILON * abs(edge) + 1e-290:
            kept.append(edge)
        elif kept[-1] not in firm:
            kept[-1] = edge
    return kept if len(kept) > 1 else [edges[0], edges[-1]]
