"""The CDF of a mesh, and its inverse."""

import numpy as np

from mapgui.arrays import Floats, Indices
from mapgui.compute.continuous import polynomials
from mapgui.compute.continuous.mesh import Mesh
from mapgui.compute.continuous.polynomials import DEGREE, NODE_LIST, NODES, SIZE, root, value_and_slope

# A CDF that equals the level must reach it, however it was rounded.
REACHING = 1 - 1e-13
_RAISED_ORDERS = np.arange(SIZE, 0, -1.0)
_AT_MINUS_ONE = (-1.0) ** _RAISED_ORDERS
_CHUNK = 16_384


class Cumulative:
    def __init__(self, mesh: Mesh) -> None:
        self._panels = mesh.panels
        running = mesh.masses.cumsum()
        shares = (mesh.scales / running[-1])[:, None]
        before = (running - mesh.masses) / running[-1]
        self._at_nodes = np.maximum.accumulate(
            (before[:, None] + shares * (mesh.shape @ polynomials.TO_INTEGRALS)).ravel()
        )
        self._densities = shares * mesh.powers
        raised = self._densities / _RAISED_ORDERS
        self._powers = np.concatenate([raised, (before - raised @ _AT_MINUS_ONE)[:, None]], axis=1)

    def within(self, panel: int, u: float) -> tuple[float, float]:
        """The CDF and its slope in u."""
        return value_and_slope(self._powers[panel].tolist(), u)

    def at(self, x: Floats) -> Floats:
        panel, u = self._panels.locate(x)
        mass = np.minimum(np.maximum(polynomials.evaluate(self._powers, panel, u), 0), 1)
        return np.where(x <= self._panels.left[0], 0.0, np.where(x >= self._panels.right[-1], 1.0, mass))

    def inverse(self, levels: Floats) -> Floats:
        nodes = self._at_nodes.searchsorted(np.maximum(levels * REACHING, 1e-300))
        parts = range(0, levels.size, _CHUNK)
        return np.concatenate(
            [self._inverse_of_many(levels[i : i + _CHUNK], nodes[i : i + _CHUNK]) for i in parts]
        )

    def inverse_of_one(self, level: float) -> float:
        node = int(self._at_nodes.searchsorted(level * REACHING))
        panel, place = divmod(min(node, self._at_nodes.size - 1), SIZE)
        place = max(place, 1)
        short, enough = self._at_nodes[panel * SIZE + place - 1 : panel * SIZE + place + 1].tolist()
        low, high = NODE_LIST[place - 1 : place + 1]
        if level >= enough or enough == short:
            return self._panels.point(panel, high)
        powers = self._powers[panel].tolist()
        powers[-1] -= level
        start = low + (high - low) * max(level - short, 0) / (enough - short)
        return self._panels.point(panel, root(lambda u: value_and_slope(powers, u), low, high, start))

    def _inverse_of_many(self, levels: Floats, nodes: Indices) -> Floats:
        panel, place = np.divmod(np.minimum(nodes, self._at_nodes.size - 1), SIZE)
        place = np.maximum(place, 1)
        short, enough = self._at_nodes[panel * SIZE + place - 1], self._at_nodes[panel * SIZE + place]
        low, high = NODES[place - 1], NODES[place]
        u = low + (high - low) * np.fmax(np.fmin((levels - short) / (enough - short), 1), 0)
        moving = np.arange(levels.size)
        for _ in range(DEGREE):
            rows, now = panel[moving], u[moving]
            excess = polynomials.evaluate(self._powers, rows, now) - levels[moving]
            step = excess / polynomials.evaluate(self._densities, rows, now)
            low, high = np.where(excess < 0, now, low), np.where(excess < 0, high, now)
            converging = (now - step >= low) & (now - step <= high)
            u[moving] = np.where(converging, now - step, (low + high) / 2)
            unsettled = abs(u[moving] - now) > 1e-7
            moving, low, high = moving[unsettled], low[unsettled], high[unsettled]
            if not moving.size:
                break
        return self._panels.points(panel, u)
