"""A function's values on panels, and the polynomials through them."""

import math
from dataclasses import dataclass

import numpy as np

from mapgui.arrays import Floats, Indices
from mapgui.compute.continuous import polynomials
from mapgui.compute.continuous.ends import End
from mapgui.compute.continuous.heights import HeightFit
from mapgui.compute.continuous.outline import EPSILON, HUGE, Outline
from mapgui.compute.continuous.panels import Panels
from mapgui.lazy import cached_property

# The panels beyond an end's edge, by how far the log of their mass has fallen.
_CAP_FALLS = np.array([0.0, 4.0, 14.0, 38.0])


@dataclass(frozen=True)
class Mesh:
    """Every array has a row for each panel."""

    panels: Panels
    x: Floats
    # Of each node from its panel's origin, with the digits that x has no room for.
    offsets: Floats
    heights: Floats
    # Density × dx/du is exp(log_scale) × shape, and each row of shape peaks near 1.
    log_scale: Floats
    shape: Floats

    @classmethod
    def sample(cls, outline: Outline, panels: Panels) -> "Mesh":
        x, offsets = panels.nodes()
        heights = outline.heights(x)
        stretch = panels.stretch(x)
        log_mass = np.minimum(heights, HUGE) + np.log(stretch)
        log_scale = np.fmax(log_mass.max(axis=1), -HUGE)
        shape = np.exp(log_mass - log_scale[:, None])
        shifts = panels.shifts(x, offsets, stretch)
        polynomials.undo_shifts(shape, shifts, np.exp(log_scale - log_scale.max()), least=0)
        return cls(panels, x, offsets, heights, log_scale, shape)

    def cut(self, points: Floats, outline: Outline, anchors: Floats | None = None) -> "Mesh":
        """Itself, if no point is well inside a panel."""
        replaced, pieces = self.panels.cut(points, anchors)
        if not replaced.size:
            return self
        return self._joined(Mesh.sample(outline, pieces), *self.panels.replacing(replaced, pieces))

    def capped(self, end: End) -> "Mesh":
        """With panels that continue an end's power law, even to points that floats cannot hold."""
        outward = 1 if end.is_tail else -1
        t = math.log(end.distance) + outward * _CAP_FALLS[:: -int(end.side)] / end.decay()
        sign = -outward * end.side
        edges = end.origin + sign * np.exp(t)
        edges[-1 if end.side > 0 else 0] = end.edge
        middle, half = (t[1:] + t[:-1]) / 2, np.diff(t) / 2
        table = np.array(np.broadcast_arrays(edges[:-1], edges[1:], end.origin, sign, middle, half))
        at_nodes = middle[:, None] + half[:, None] * polynomials.NODES
        heights = self.height_on_edge(end) + end.exponent * (at_nodes - math.log(end.distance))
        log_mass = heights + at_nodes + np.log(abs(half))[:, None]
        log_scale = log_mass.max(axis=1)
        offsets = sign * np.exp(at_nodes)
        shape = np.exp(log_mass - log_scale[:, None])
        cap = Mesh(Panels(table), end.origin + offsets, offsets, heights, log_scale, shape)
        place = self.panels.node_at(end) // polynomials.SIZE + (end.side < 0)
        count = self.log_scale.size
        order = np.concatenate([np.arange(place), count + np.arange(half.size), np.arange(place, count)])
        return self._joined(cap, Panels(np.concatenate([self.panels.table, table], axis=1)[:, order]), order)

    def height_on_edge(self, end: End) -> float:
        """Its node stands a few floats inside, which matters beside a pole."""
        node = self.panels.node_at(end)
        return self.heights.item(node) - end.exponent * math.log(
            abs(self.x.item(node) - end.origin) / end.distance
        )

    def _joined(self, more: "Mesh", panels: Panels, order: Indices) -> "Mesh":
        fields = ("x", "offsets", "heights", "log_scale", "shape")
        return Mesh(
            panels, *(np.concatenate([getattr(self, name), getattr(more, name)])[order] for name in fields)
        )

    @cached_property
    def chebyshev(self) -> Floats:
        return self.shape @ polynomials.TO_CHEBYSHEV

    @cached_property
    def powers(self) -> Floats:
        return self.chebyshev @ polynomials.CHEBYSHEV_TO_POWERS

    @cached_property
    def errors(self) -> Floats:
        """Of each row of `shape`."""
        return polynomials.last_coefficients(self.chebyshev)

    @cached_property
    def log_unit(self) -> float:
        return float(self.log_scale.max())

    @cached_property
    def scales(self) -> Floats:
        """Of each row of `shape`, in units of exp(log_unit)."""
        return np.exp(self.log_scale - self.log_unit)

    @cached_property
    def weights(self) -> Floats:
        return self.scales[:, None] * self.shape * polynomials.WEIGHTS

    @cached_property
    def masses(self) -> Floats:
        return self.scales * (self.shape @ polynomials.WEIGHTS)

    @cached_property
    def heaviest(self) -> int:
        """The flat index of a node amid the mass."""
        panel = int(self.masses.argmax())
        return panel * polynomials.SIZE + int(self.shape[panel].argmax())

    def distances(self, centre: float) -> Floats:
        return np.asarray((self.panels.table[2, :, None] - centre) + self.offsets)

    def height_line(self, panel: int) -> tuple[float, float]:
        """The a and b by which the log height in a panel is log(shape) + a + b × u."""
        _, _, _, sign, middle, half = self.panels.row(panel)
        level = self.log_scale.item(panel) - math.log(abs(half))
        return (level - middle, -half) if sign else (level, 0.0)

    @cached_property
    def _fit(self) -> HeightFit:
        return HeightFit(self.heights)

    def interpolate(self, x: Floats) -> Floats:
        """Log heights, from whichever polynomial has more digits left there."""
        panel, u = self.panels.locate(x)
        shape = polynomials.evaluate(self.powers, panel, u)
        _, _, _, sign, middle, half = self.panels.table[:, panel]
        heights = np.log(shape / abs(half)) + self.log_scale[panel] - abs(sign) * (middle + half * u)
        sharper = self.errors[panel] + EPSILON < shape * np.minimum(self._fit.errors[panel], 1e-3)
        return np.where(sharper, heights, self._fit.at(panel, u))
