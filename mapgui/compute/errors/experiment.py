"""Deciding among a few hypotheses: the rules, and how often each one errs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.discrete import DiscreteSolution
from mapgui.compute.errors.design import Design, design_of
from mapgui.compute.errors.rules import Criterion, Rule, Space
from mapgui.compute.errors.spaces import draft_space_of, find_space, space_of
from mapgui.compute.solution import PROBLEMS, DoesNotApplyError
from mapgui.lazy import cached_property
from mapgui.model.document import Document
from mapgui.progress import checkpoint

MAX_HYPOTHESES = 50

RuleName = Literal["map", "ml", "min_cost"]
Costs = tuple[tuple[float, ...], ...]

_SWEEP_POINTS = 20
_SWEEP_EFFORT = 0.15


@dataclass(frozen=True)
class Performance:
    rule: Rule
    # P(decision | truth), with a row for each truth.
    confusion: Floats
    # The probability of error under each true hypothesis, and their average under the prior.
    given: Floats
    overall: float
    expected_cost: float | None
    standard_error: float | None


@dataclass(frozen=True)
class Experiment:
    design: Design
    log_prior: tuple[float, ...]
    costs: Costs | None
    draft: bool = field(default=False, compare=False)

    @classmethod
    def of(cls, document: Document, solution: DiscreteSolution) -> "Experiment":
        """Raises DoesNotApplyError with the reason why there is no overall error."""
        candidates, prior = solution.candidates, solution.prior
        count = len(candidates.at)
        if count > MAX_HYPOTHESES or not (
            candidates.labels or np.isfinite(document.unknowns[0].bounds).all()
        ):
            raise DoesNotApplyError(f"The overall error is worked out for up to {MAX_HYPOTHESES} values.")
        if prior is None:
            raise DoesNotApplyError(PROBLEMS["impossible-data"])
        values = {name: each.tolist() for name, each in candidates.values.items()}
        with np.errstate(all="ignore"):
            design = design_of(
                document.batch, values, tuple(map(candidates.label, range(count))), document.sample_size
            )
        log_prior = candidates.in_order(prior.log_heights) - prior.log_top
        return cls(design, tuple(log_prior.tolist()), document.loss.costs if document.loss else None)

    @cached_property
    def prior(self) -> Floats:
        weights = np.exp(self.log_prior)
        return np.asarray(weights / weights.sum())

    @property
    def space(self) -> Space:
        """The first call may simulate, and may raise DoesNotApplyError."""
        return (draft_space_of if self.draft else space_of)(self.design)

    @property
    def criteria(self) -> dict[RuleName, Criterion]:
        criteria: dict[RuleName, Criterion] = {
            "map": Criterion(self.log_prior),
            "ml": Criterion((0.0,) * len(self.log_prior)),
        }
        if self.costs is not None:
            criteria["min_cost"] = Criterion(self.log_prior, self.costs)
        return criteria

    def performances(self) -> Mapping[RuleName, Performance]:
        return _performances(self, self.space)

    def judge(self, rule: Rule, space: Space | None = None) -> Performance:
        space = space or self.space
        confusion = _confusion(space, rule)
        # Adding up the wrong decisions keeps the digits that 1 - P(right) would lose.
        given = np.minimum(confusion.sum(axis=1, where=~np.eye(len(confusion), dtype=bool)), 1)
        cost = None
        if self.costs is not None:
            cost = float(self.prior @ (confusion * np.transpose(self.costs)).sum(axis=1))
        noise = space.standard_error(rule, self.prior, given)
        return Performance(rule, confusion, given, float(self.prior @ given), cost, noise)

    def against_size(self) -> dict[int, Mapping[RuleName, Performance]]:
        """At sample sizes on both sides of the present one, as far as they can be worked out."""
        found = {}
        spaces = _resized_spaces(self.design)
        for done, (size, space) in enumerate(spaces.items()):
            checkpoint(done / len(spaces))
            found[size] = _performances(self, space)
        return found


@lru_cache(maxsize=4)
def _performances(experiment: Experiment, space: Space) -> Mapping[RuleName, Performance]:
    return {
        name: experiment.judge(_best_rule(space, each), space) for name, each in experiment.criteria.items()
    }


@lru_cache(maxsize=16)
def _best_rule(space: Space, criterion: Criterion) -> Rule:
    with np.errstate(all="ignore"):
        return space.best_rule(criterion)


@lru_cache(maxsize=16)
def _confusion(space: Space, rule: Rule) -> Floats:
    with np.errstate(all="ignore"):
        return space.confusion(rule)


@lru_cache(maxsize=1)
def _resized_spaces(design: Design) -> dict[int, Space]:
    """Rows that differ are repeated whole, so those sizes are multiples of the present one."""
    unit = design.size if len(design.counts) > 1 else 1
    most = max(2 * design.size // unit, _SWEEP_POINTS if unit == 1 else 8)
    sizes = {design.size, *(unit * round(each) for each in np.linspace(1, most, _SWEEP_POINTS))}
    spaces = {}
    for size in sorted(sizes):
        checkpoint()
        try:
            spaces[size] = (
                space_of(design) if size == design.size else find_space(design.resized(size), _SWEEP_EFFORT)
            )
        except DoesNotApplyError:
            break
    return spaces
