"""One continuous unknown, and the engine that tabulates any log density. docs/method.md describes it."""

from mapgui.compute.continuous.atoms import with_atoms
from mapgui.compute.continuous.outline import Outline
from mapgui.compute.continuous.prior import ContinuousPrior, continuous_prior
from mapgui.compute.continuous.solution import ContinuousSolution, solve_continuous
from mapgui.compute.continuous.tabulated import Density, Tabulated, tabulate

__all__ = [
    "ContinuousPrior",
    "ContinuousSolution",
    "Density",
    "Outline",
    "Tabulated",
    "continuous_prior",
    "solve_continuous",
    "tabulate",
    "with_atoms",
]
