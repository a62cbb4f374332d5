"""For a model with a covariate: the curve that the unknowns draw through the data, and its band."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mapgui.arrays import Flags, Floats, Numbers
from mapgui.compute.distribution import Interval
from mapgui.compute.joint import JointSolution
from mapgui.compute.observations import observations
from mapgui.compute.report import Report
from mapgui.compute.solution import DoesNotApplyError, Values
from mapgui.families import FAMILIES
from mapgui.lazy import cached_property
from mapgui.model.caching import remembered
from mapgui.model.checking.likelihood import arguments
from mapgui.model.covariates import covariates
from mapgui.model.document import Batch
from mapgui.model.expression import Scope
from mapgui.model.table import is_text

_MOST_POINTS = 400
_GROUPS = 20
_DRAWS = 987
_AROUND = np.linspace(0.76, 1.26, 15)
_CHANCES = ("bernoulli", "binomial")


@dataclass(frozen=True)
class Scatter:
    """The rows as points. A `censored` one stands at the middle or the finite end of its range."""

    covariate: str
    x: Floats
    y: Floats
    censored: Flags
    span: Interval
    rows: int
    # Whether each point is the share of successes in a group of rows.
    pooled: bool
    # Every other column that the likelihood uses, at its typical value.
    held: Scope


@remembered
def _scatter(batch: Batch, names: tuple[str, ...], candidates: tuple[str, ...]) -> Scatter:
    rows = observations(batch, names)
    if not len(rows.rows):
        raise DoesNotApplyError("There are no data to fit a curve to yet. Add some rows.")
    numeric = [name for name in candidates if not is_text(rows.columns[name])]
    if not numeric:
        raise DoesNotApplyError("This model's covariate holds labels, so there is no curve to draw along it.")
    covariate = max(numeric, key=lambda name: len(np.unique(rows.columns[name][:1000])))
    x, low, high = rows.columns[covariate].astype(float), rows.low, rows.high
    y = np.where(np.isinf(low), high, np.where(np.isinf(high), low, low / 2 + high / 2))
    held = {
        name: column[np.argsort(column)[[len(column) // 2]]]
        for name, column in rows.columns.items()
        if name != covariate
    }
    span, order, family = (float(x.min()), float(x.max())), np.argsort(x), batch.likelihood.family
    if family in _CHANCES:
        trials = np.broadcast_to(
            arguments(batch.likelihood)[0](rows.columns) if family == "binomial" else 1.0, x.shape
        )
        if len(x) > 3 * _GROUPS:
            group = np.searchsorted(np.unique(x[order][:: len(x) // _GROUPS]), x, side="right") - 1
            at, successes, total = (
                np.bincount(group, rows.weight * each) for each in (x * trials, y, trials)
            )
            return Scatter(covariate, at / total, successes / total, total < 0, span, len(x), True, held)
        y = y / trials
    kept = order[np.unique(np.linspace(0, len(x) - 1, _MOST_POINTS).round().astype(int))]
    return Scatter(covariate, x[kept], y[kept], (low != high)[kept], span, len(x), False, held)


class Fit:
    """Raises DoesNotApplyError."""

    def __init__(self, report: Report) -> None:
        document = report.document
        self._report, self._likelihood = report, document.likelihood
        self.covariates = covariates(document)
        if not self.covariates:
            raise DoesNotApplyError(
                "This model has no covariate: no column moves the centre of its likelihood."
            )
        with np.errstate(all="ignore"):
            self.scatter = _scatter(document.batch, document.parameter_names, self.covariates)
        self.is_chance = self._likelihood.family in _CHANCES

    @cached_property
    def meaning(self) -> str:
        """What the curve's height is. The median serves where a mean may not exist."""
        heavy = ("cauchy", "student_t", "half_cauchy", "pareto", "inverse_gamma")
        return "chance" if self.is_chance else "median" if self._likelihood.family in heavy else "mean"

    def curve(self, x: Floats, values: Mapping[str, Numbers]) -> Floats:
        """NaN where the likelihood's arguments are invalid."""
        scope, family = (
            {**self.scatter.held, **values, self.scatter.covariate: x},
            FAMILIES[self._likelihood.family],
        )
        args = [each(scope) for each in arguments(self._likelihood)]
        with np.errstate(all="ignore"):
            if self.meaning == "mean":
                heights = family.moments(*args)[0]
            elif self.is_chance or "location" in family.names:
                heights = family.named(*args)["p" if self.is_chance else "location"]
            else:
                heights = family.quantile(0.5, *args)
            return np.where(family.valid(*args), heights, np.nan) + 0 * x

    @cached_property
    def estimates(self) -> tuple[dict[str, float] | None, dict[str, float] | None]:
        """The unknowns at the MAP and at the ML, where there is one."""
        solution = self._report.solution
        if isinstance(solution, JointSolution):
            found = [solution.joint_map, solution.joint_ml]
        else:
            ((name, quantity),) = solution.quantities.items()
            peaks = quantity.posterior and quantity.posterior.maximum, quantity.ml
            found = [{name: peak.value if peak else None} for peak in peaks]
        best, likeliest = (
            {name: value for name, value in each.items() if value is not None}
            if None not in each.values()
            else None
            for each in found
        )
        return best, likeliest

    @cached_property
    def draws(self) -> Values | None:
        """Equally likely values of the unknowns, spread evenly over the posterior."""
        solution = self._report.solution
        if solution.problem:
            return None
        levels = (np.arange(_DRAWS) + 0.5) / _DRAWS
        if isinstance(solution, JointSolution):
            # The golden ratio fills the square more evenly than chance would.
            return solution.at_levels(
                levels, (np.arange(_DRAWS) * (np.sqrt(5) - 1) / 2 + 0.5 / _DRAWS) % 1, slices=24
            )
        ((name, quantity),) = solution.quantities.items()
        assert quantity.posterior
        return {name: quantity.posterior.quantile(levels)}

    def band(self, x: Floats) -> tuple[Floats, Floats] | None:
        """The curve's central interval at each x, at the document's level."""
        if self.draws is None:
            return None
        heights = np.sort(self.curve(x[:, None], self.draws), axis=1)
        valid = (~np.isnan(heights)).sum(axis=1)
        # Averaging a few neighbouring ranks keeps the band's edges smooth.
        outside = ((1 - self._report.document.level) / 2 * valid[:, None] * _AROUND).astype(int)
        low, high = (
            np.take_along_axis(heights, ranks, axis=1).mean(axis=1)
            for ranks in (outside, valid[:, None] - 1 - outside)
        )
        return low, high
