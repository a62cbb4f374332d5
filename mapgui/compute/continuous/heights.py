"""Polynomials through log heights, which keep their digits where a density has long since vanished."""

import numpy as np

from mapgui.arrays import Floats, Indices
from mapgui.compute.continuous import polynomials
from mapgui.compute.continuous.outline import EPSILON, HUGE
from mapgui.compute.continuous.polynomials import NODES


class HeightFit:
    """Of a row of log heights for each panel."""

    def __init__(self, heights: Floats) -> None:
        self._heights = heights
        self.tops: Floats = heights.max(axis=1)
        self.chebyshev = (heights - self.tops[:, None]) @ polynomials.TO_CHEBYSHEV
        self._powers = self.chebyshev @ polynomials.CHEBYSHEV_TO_POWERS
        errors = polynomials.last_coefficients(self.chebyshev) + EPSILON * abs(self.chebyshev[:, 0])
        self.errors = np.where(self.tops == -np.inf, 0, np.fmin(errors, HUGE))
        # Elsewhere a polynomial would swing, and straight lines join the nodes.
        self.smooth = (self.errors < 0.01 + abs(np.diff(heights)).min(axis=1) / 100) & np.isfinite(self.tops)

    def at(self, panel: Indices, u: Floats) -> Floats:
        heights: Floats = polynomials.evaluate(self._powers, panel, u) + self.tops[panel]
        rough = ~self.smooth[panel]
        if rough.any():
            heights[rough] = self._straight(panel[rough], u[rough])
        return heights

    def _straight(self, panel: Indices, u: Floats) -> Floats:
        node = polynomials.node_after(u)
        share = (u - NODES[node - 1]) / (NODES[node] - NODES[node - 1])
        before, after = self._heights[panel, node - 1], self._heights[panel, node]
        between = before * (1 - share) + after * share
        return np.where(share == 0, before, np.where(share == 1, after, between))
