"""A table of costs, for choosing among listed hypotheses."""

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.solution import Solution
from mapgui.model.document import Loss


def expected_costs(loss: Loss, solution: Solution) -> Floats:
    """Of deciding for each hypothesis, in the order listed."""
    return np.asarray(np.array(loss.costs, dtype=float) @ solution.nodes().weights)


def cheapest(costs: Floats) -> int:
    """A tie goes to the first listed."""
    return int(np.argmax(costs <= costs.min() + 1e-12 * abs(costs.min())))
