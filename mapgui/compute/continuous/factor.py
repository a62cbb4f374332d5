"""A likelihood as a factor of a posterior, with all that depends on the data alone worked out once."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.continuous.outline import LIMIT, Outline
from mapgui.compute.continuous.stand_in import StandIn
from mapgui.compute.continuous.tabulated import Tabulated, tabulate
from mapgui.compute.distribution import Interval
from mapgui.compute.likelihood import log_likelihood
from mapgui.lazy import cached_property
from mapgui.model.caching import remembered
from mapgui.model.document import Batch
from mapgui.model.errors import ModelError
from mapgui.model.numbers import show

# Up to this many terms, the likelihood is as quick as its stand-in.
_CHEAP = 24
# So few rows are quicker to add up each time than a stand-in of so many points is to sharpen.
_FEW_ROWS, _FEW_POINTS = 300, 1500
_DRAFT_TOLERANCE = 1e-4
# Limits on sharpening, for one curve.
_MOST_ROUNDS = 60
_MOST_TERMS = 1e9
_MOST_POINTS = 100_000


class Factor:
    """Its log heights leave out `constant`."""

    def __init__(self, batches: Sequence[Batch], name: str, domain: Interval) -> None:
        likelihood = log_likelihood(batches, (name,))
        self.constant = likelihood.constant if likelihood.constant > -np.inf else 0.0
        self.cost = likelihood.cost
        self.exact = Outline(
            lambda x: likelihood.relative({name: x}), domain, *likelihood.landmarks(name, *domain)
        )
        if self.exact.hints.size and (nearest := abs(self.exact.hints).min()) > LIMIT:
            raise ModelError(
                f"The data put {name} near {show(nearest)}, but it may be at most 1e100. Use other units.",
                "data",
            )
        with np.errstate(all="ignore"):
            self._stand_in = StandIn.begin(self.exact) if self.cost > _CHEAP else None

    def log_density(self, x: Floats) -> Floats:
        return (self._stand_in or self.exact.log_density)(x)

    @cached_property
    def curve(self) -> Tabulated | None:
        """None if it is zero everywhere."""
        outline = replace(self.exact, log_density=self.log_density)
        return tabulate_with(outline, [self], draft=self._stand_in is not None)

    def times(self, outline: Outline) -> Outline:
        sharp, hints = (
            (self.curve.sharp, self.curve.hints) if self.curve else (self.exact.sharp, self.exact.hints)
        )
        return outline.times(self.log_density, sharp, hints)

    def sharpen_for(self, curve: Tabulated) -> int:
        """The number of points that it evaluated anew."""
        before = self._stand_in
        if not before:
            return 0
        with np.errstate(all="ignore"):
            wanting = before.wanting(curve.survey)
            if not wanting.any():
                return 0
            after = before.sharpened(wanting)
        self._stand_in = None if self.cost < _FEW_ROWS and after.x.size > _FEW_POINTS else after
        return after.x.size - before.x.size


def tabulate_with(outline: Outline, factors: Sequence[Factor], *, draft: bool = False) -> Tabulated | None:
    """Tabulates a product of these factors again and again, until their stand-ins are sharp enough for it.

    While they are still changing, a draft of the product is enough to show where.
    """
    points = terms = 0
    for _ in range(_MOST_ROUNDS):
        curve = tabulate(replace(outline, tolerance=_DRAFT_TOLERANCE) if draft else outline)
        if not curve:
            return None
        spent = [factor.sharpen_for(curve) for factor in factors]
        if not draft and not any(spent):
            return curve
        draft = any(spent)
        points += sum(spent)
        terms += sum(count * factor.cost for count, factor in zip(spent, factors, strict=True))
        if points > _MOST_POINTS / (1 if curve.survey.complete else 10) or terms > _MOST_TERMS:
            break
    if curve := tabulate(outline):
        curve.survey = replace(curve.survey, complete=False)
        curve.accurate = False
    return curve


@remembered
def factor_of(batches: Sequence[Batch], name: str, domain: Interval) -> Factor:
    return Factor(batches, name, domain)
