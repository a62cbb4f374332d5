"""The area under a surveyed curve, its moments, and expectations."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.continuous.ends import REACH, End
from mapgui.compute.continuous.mesh import Mesh
from mapgui.compute.continuous.outline import Outline
from mapgui.compute.continuous.polynomials import SIZE, TO_CHEBYSHEV, WEIGHTS, last_coefficients
from mapgui.compute.continuous.refinement import Survey, share_beyond, survey

Function = Callable[[Floats], Floats]

_NEGLIGIBLE = 1e-18
_LOG_LARGEST = 709.8


class Mass:
    """Of a curve whose area is finite and above 0."""

    def __init__(self, found: Survey) -> None:
        self._found, self._mesh = found, found.mesh
        beyond = [
            (end, self._beyond(end)) for end in found.ends if end.converges() and end.decay() < math.inf
        ]
        self._area = float(found.mesh.masses.sum()) + sum(mass for _, mass in beyond)
        # The share that lies beyond each end's edge.
        self._caps = [(end, mass / self._area) for end, mass in beyond if mass]
        self.log_area = found.mesh.log_unit + math.log(self._area)

    def _beyond(self, end: End) -> float:
        height = self._mesh.height_on_edge(end) - self._mesh.log_unit
        return math.exp(min(height + math.log(end.distance), 600)) / end.decay()

    def doubt(self) -> float:
        """The share of the mass, or of a moment, that may be wrong."""
        mesh, order = self._mesh, min(self._found.order + 1, 2)
        # Beyond an edge where no power law has settled, both are guesses.
        guessed = sum(
            100 * share_beyond(mesh, end, order * end.is_tail, REACH / 10)
            for end in self._found.ends
            if not end.steady and mesh.scales.item(mesh.panels.node_at(end) // SIZE) > 1e-280
        )
        errors = mesh.errors * mesh.scales
        return math.sqrt(errors @ errors) / self._area / 2 + guessed + self._cut_short(order)

    def _cut_short(self, order: int) -> float:
        """The share of a moment at the brink, where rounding in a formula has ended a tail far out."""
        mesh = self._mesh
        brinks = []
        if mesh.heights.item(0) == -math.inf or mesh.heights.item(-1) == -math.inf:
            possible = np.isfinite(mesh.heights).ravel().nonzero()[0]
            brinks = [node for node in possible[[0, -1]] if 0 < node < mesh.x.size - 1]
        share = 0.0
        for node in brinks:
            x = mesh.x.item(node)
            if abs(x) > 1e6 and not self._found.outline.has_sharp(x - abs(x) / 2, x + abs(x) / 2):
                distances = abs(mesh.distances(mesh.x.item(mesh.heaviest)))
                brink = math.exp(mesh.heights.item(node) - mesh.log_unit) * distances.flat[node]
                share += brink * distances.flat[node] ** order / (mesh.weights * distances**order).sum()
        return share

    def whole_mesh(self) -> Mesh:
        """With panels for the mass beyond the ends' edges."""
        mesh = self._mesh
        for end, share in self._caps:
            if share > 1e-14:
                with np.errstate(all="ignore"):
                    mesh = mesh.capped(end)
        return mesh

    def mean_and_sd(self) -> tuple[float | None, float | None]:
        if self._found.order < 1:
            return None, None
        centre = self._mesh.x.item(self._mesh.heaviest)
        weights, distances = self._mesh.weights.ravel(), self._mesh.distances(centre).ravel()
        shift = float(weights @ distances) / self._area + self._moment_of_caps(centre, 1)
        if self._found.order < 2:
            return centre + shift, None
        distances -= shift
        within = float((weights * distances) @ distances) / self._area
        return centre + shift, math.sqrt(within + self._moment_of_caps(centre + shift, 2))

    def _moment_of_caps(self, centre: float, order: int) -> float:
        return sum(
            share * (end.edge - centre) ** order * end.decay() / end.decay(order)
            if end.is_tail
            else share * (end.at - centre) ** order
            for end, share in self._caps
            if end.converges(order)
        )

    def _rule(self, breaks: Sequence[float]) -> tuple[Mesh, Floats]:
        """The mesh cut at the breaks, and the share of the whole mass at each of its nodes."""
        points = np.array([point for point in breaks if math.isfinite(point)], dtype=float)
        mesh = self._mesh.cut(points, self._found.outline) if points.size else self._mesh
        return mesh, mesh.weights * math.exp(mesh.log_unit - self.log_area)

    def nodes(self, breaks: Sequence[float]) -> tuple[Floats, Floats]:
        mesh, weights = self._rule(breaks)
        for end, share in self._caps:
            weights.flat[mesh.panels.node_at(end)] += share
        kept = weights > _NEGLIGIBLE
        return mesh.x[kept], weights[kept] / weights[kept].sum()

    def expect(self, function: Function, breaks: Sequence[float]) -> float:
        mesh, weights = self._rule(breaks)
        values = (np.zeros(mesh.x.size) + function(mesh.x.ravel())).reshape(-1, SIZE)
        terms = np.where(weights > 0, weights * values, 0)
        if np.isnan(terms[weights > _NEGLIGIBLE]).any():
            return math.nan
        left_out = sum(abs(share * values.item(mesh.panels.node_at(end))) for end, share in self._caps)
        error = last_coefficients((terms / WEIGHTS) @ TO_CHEBYSHEV).sum() + 1e3 * left_out
        if error <= max(3e-8, 10 * self._found.outline.tolerance) * abs(terms).sum() < math.inf:
            return float(terms.sum())
        sharp = np.union1d(self._found.outline.sharp, [point for point in breaks if math.isfinite(point)])
        signs = np.sign(values[weights > 0])
        for sign in (1, -1):
            if -sign not in signs:
                return sign * self._afresh(lambda x: np.log(abs(1.0 * function(x))), sharp)
        # With f = unit × sinh(a), the products with exp(a) and exp(-a) are positive, and as smooth as f.
        counted = np.isfinite(values) & (values != 0) & (weights > 0)
        unit = float(np.quantile(abs(values[counted]), 0.9, weights=weights[counted], method="inverted_cdf"))
        above = self._afresh(lambda x: np.arcsinh(function(x) / unit), sharp)
        below = self._afresh(lambda x: -np.arcsinh(function(x) / unit), sharp)
        return unit * (above - below) / 2

    def _afresh(self, log_factor: Function, sharp: Floats) -> float:
        """The expectation of a positive function, on panels fitted to its product with the density."""
        own, mesh = self._found.outline, self._mesh
        vanished = mesh.heights.item(mesh.heaviest) - _LOG_LARGEST

        def log_product(x: Floats) -> Floats:
            heights, lift = own.heights(x), log_factor(x)
            # Where the density has fallen by more than floats span, an overflow says nothing.
            return np.where(np.isinf(lift) & (heights < vanished), -np.inf, heights + lift)

        hints = mesh.panels.left[mesh.masses > 1e-12 * self._area]
        product = survey(Outline(log_product, own.support, sharp, hints, max(own.tolerance, 1e-9)))
        if product.empty or product.order < 0:
            return 0.0 if product.empty else math.inf
        return float(np.exp(Mass(product).log_area - self.log_area))
