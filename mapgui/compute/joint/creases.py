"""The few rows whose kinks or jumps cross a patch. Without them, the likelihood is smooth there."""

from collections.abc import Sequence

import numpy as np

from mapgui.arrays import Flags, Floats
from mapgui.compute.joint.box import Box
from mapgui.compute.joint.exact import likelihood_surface
from mapgui.compute.joint.rows import reweighted
from mapgui.compute.joint.slicer import Surface
from mapgui.compute.likelihood import log_likelihood
from mapgui.compute.observations import observations
from mapgui.model.document import Batch

_LATTICE = np.linspace(-1, 1, 3)
# So few rows are quicker than a table; and so many would take too long to make one.
_FEW_ROWS, _MOST_ROWS = 30, 20_000
_MOST_TERMS, _MOST_STEPS = 1.5e8, 320
# A table's misses are of either sign, and an integral takes in hundreds of its cells.
_CANCELLING = 20
_WORST_TABLE = 3e-4


class Creases:
    """Their log likelihood, from a fine table where that is quicker and good enough."""

    def __init__(self, exact: Surface, rows: int, box: Box) -> None:
        self.exact, self._box, self.error = exact, box, 0.0
        self._table: Floats | None = None
        if rows > _FEW_ROWS:
            self._tabulate(min(int((_MOST_TERMS / rows) ** 0.5), _MOST_STEPS))

    def _tabulate(self, steps: int) -> None:
        from scipy import ndimage

        shares = np.linspace(-1, 1, steps)
        self._table = ndimage.spline_filter(self.exact(*self._box.points(shares[:, None], shares)))
        p, q = np.random.default_rng(0).uniform(-0.7, 0.7, (2, 200))
        self.error = float(np.std(self(p, q) - self(p, q, keen=True))) / _CANCELLING
        if not self.error < _WORST_TABLE:
            self._table, self.error = None, 0.0

    @property
    def is_exact(self) -> bool:
        return self._table is None

    def __call__(self, p: Floats, q: Floats, *, keen: bool = False) -> Floats:
        """At shares of the box. A table rounds off the kinks, so a peak on one needs `keen` heights."""
        if keen or self._table is None:
            return self.exact(*self._box.points(p, q))
        from scipy import ndimage

        places = (np.array([p.ravel(), q.ravel()]) + 1) * (len(self._table) - 1) / 2
        return ndimage.map_coordinates(self._table, places, mode="mirror", prefilter=False).reshape(p.shape)


def creases(batches: Sequence[Batch], names: Sequence[str], box: Box) -> Creases | None:
    x, y = (each.reshape(-1, 1) for each in np.broadcast_arrays(*box.points(_LATTICE[:, None], _LATTICE)))
    few = []
    for batch in batches:
        rows, crossing = observations(batch, names), _crossing(batch, names, x, y)
        if crossing.any():
            few.append(reweighted(batch, rows.rows[crossing], rows.weight[crossing]))
    count = sum(batch.data.rows for batch in few)
    return Creases(likelihood_surface(few, names), count, box) if 0 < count <= _MOST_ROWS else None


def _crossing(batch: Batch, names: Sequence[str], x: Floats, y: Floats) -> Flags:
    """The rows that have a kink with some of these points to either side of it."""
    crossing = np.zeros(len(observations(batch, names).rows), dtype=bool)
    for mark in log_likelihood((batch,), names).marks:
        if mark.kind == "kink":
            sides = mark.expression({**mark.columns, names[0]: x, names[1]: y}) > mark.target
            if sides.shape[1:] == crossing.shape:
                crossing |= (sides != sides[0]).any(axis=0)
    return crossing
