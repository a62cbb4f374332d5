"""Many urns: how MAP, ML, mean and median fare when the whole experiment is repeated."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.losses.kinds import charge
from mapgui.compute.report import Report, solve
from mapgui.compute.simulate import observed_afresh
from mapgui.compute.solution import DoesNotApplyError, Values
from mapgui.compute.wording import NAMES, Key, Wording
from mapgui.model.document import Document, Loss, fingerprint
from mapgui.model.numbers import show
from mapgui.model.parsing import parse
from mapgui.model.table import Table
from mapgui.progress import checkpoint

# Among the truths, the place of a listed hypothesis. No parameter can have this name.
PLACE = ""
# An average is unsteady when one urn of many makes up this share of it.
_DOMINANT = 0.3


@dataclass(frozen=True)
class Plan:
    """`truth` fixes each unknown's value, or a listed hypothesis's PLACE; if empty, the prior gives it."""

    name: str
    count: int = 1000
    seed: int = 1
    truth: Mapping[str, float] | None = None

    def key(self, document: Document) -> bytes:
        return fingerprint(
            self, document.unknowns, document.batch, document.earlier, document.derived, document.sample_size
        )


@dataclass(frozen=True)
class Average:
    mean: float
    standard_error: float
    # Urns in which the estimate did not exist; the mean is then NaN.
    missing: int = 0
    unsteady: bool = False

    @classmethod
    def of(cls, losses: Floats) -> "Average":
        count = len(losses)
        with np.errstate(all="ignore"):
            error = float(losses.std(ddof=1)) / math.sqrt(count) if count > 1 else math.nan
            total = np.abs(losses).sum()
            unsteady = np.count_nonzero(losses) >= 100 and np.abs(losses).max() > _DOMINANT * total
            return cls(float(losses.mean()), error, int(np.isnan(losses).sum()), bool(unsteady))

    @property
    def text(self) -> str:
        """To the second digit of the standard error."""
        if self.missing:
            return f"none in {self.missing:,}"
        if not 0 < self.standard_error < math.inf:
            return show(self.mean, 3)
        size, error = (math.floor(math.log10(abs(each) or 1)) for each in (self.mean, self.standard_error))
        digits = min(max(size - error + 2, 1), 8)
        return f"{show(self.mean, digits, pad=True)} ± {show(self.standard_error, 2, pad=True)}"


@dataclass(frozen=True)
class Urns:
    """The urns done so far. Any loss can be scored afterwards."""

    plan: Plan
    truths: Values
    # NaN where an estimate does not exist.
    estimates: Mapping[Key, Floats]
    # The hypotheses that MAP and ML picked.
    places: Mapping[Key, Floats]

    @property
    def count(self) -> int:
        return len(self.truths[self.plan.name])

    def losses(self, loss: Loss) -> dict[Key, Floats]:
        if loss.costs:
            costs, truths = np.array(loss.costs, dtype=float), self.truths[PLACE].astype(int)
            return {
                key: np.where(np.isnan(places), np.nan, costs[np.nan_to_num(places).astype(int), truths])
                for key, places in self.places.items()
            }
        return {
            key: np.where(np.isnan(guesses), np.nan, charge(loss, guesses, self.truths, self.plan.name))
            for key, guesses in self.estimates.items()
        }

    def verdict(self, loss: Loss, keys: list[Key]) -> str:
        losses = self.losses(loss)
        averages = {key: Average.of(losses[key]) for key in keys}
        ranked = sorted(
            (key for key in keys if not averages[key].missing), key=lambda key: averages[key].mean
        )
        short = f" of {self.plan.count:,}" * (self.count < self.plan.count)
        parts = [f"{self.count:,}{short} urns, seed {self.plan.seed}."]
        if ranked:
            # All saw the same urns, so a difference is far surer than the two error bars suggest.
            gaps = {key: Average.of(losses[key] - losses[ranked[0]]) for key in ranked[1:]}
            close = [NAMES[key] for key, gap in gaps.items() if not gap.mean > 2 * gap.standard_error]
            rivals = (
                f"urn by urn, {' and '.join(close)} cannot be told from it"
                if close
                else "urn by urn, its lead is clear"
            )
            parts.append(f"{NAMES[ranked[0]]} has the least average loss; {rivals}.")
        if absent := [NAMES[key] for key in keys if key not in ranked]:
            parts.append(f"In some urns there is no {' or '.join(absent)}, or its loss is undefined.")
        if any(each.unsteady for each in averages.values()):
            parts.append(
                "One urn makes up much of the total: the true average may be far higher, or infinite."
            )
        elif self.plan.truth and "ml" in ranked[1:]:
            parts.append("Move the truth away from what the prior expects to see where ML does better.")
        return " ".join(parts)


def many_urns(document: Document, plan: Plan) -> Iterator[Urns]:
    """After each urn, all of them so far. Raises DoesNotApplyError with the reason."""
    rng = np.random.default_rng(plan.seed)
    truths = _truths(document, plan, rng)
    document = document.but(view=document.view.but(quantity=plan.name))
    found = np.full((len(NAMES) + 2, plan.count), np.nan)
    solved: dict[bytes, list[float]] = {}
    for urn in range(plan.count):
        checkpoint()
        truth = {name: float(truths[name][urn]) for name in document.parameter_names}
        fresh = observed_afresh(document, truth, rng)
        if len(columns := fresh.data.columns) == 1:
            # Their order tells nothing, so the same values in any order are one data set.
            fresh = fresh.but(
                data=Table({name: column[column.argsort()] for name, column in columns.items()})
            )
        if (key := fingerprint(fresh.batch)) not in solved:
            solved[key] = _estimates(solve(fresh))
        found[:, urn] = solved[key]
        *estimates, by_map, by_ml = found[:, : urn + 1]
        yield Urns(
            plan,
            {name: values[: urn + 1] for name, values in truths.items()},
            dict(zip(NAMES, estimates, strict=True)),
            {"map": by_map, "ml": by_ml},
        )


def _estimates(report: Report) -> list[float]:
    """The four estimates, then the places of the hypotheses that MAP and ML pick."""
    quantity = report.quantity
    places = {each.label: place for place, each in enumerate(report.document.unknowns[0].hypotheses)}
    picks = (quantity.posterior.maximum if quantity.posterior else None, quantity.ml)
    values = Wording(quantity, report.solution, report.document).values.values()
    return [
        *(math.nan if value is None else value for value in values),
        *(places.get(pick.label or "", math.nan) if pick else math.nan for pick in picks),
    ]


def _truths(document: Document, plan: Plan, rng: np.random.Generator) -> dict[str, Floats]:
    if plan.truth:
        truths = {name: np.full(plan.count, value) for name, value in plan.truth.items()}
    else:
        truths = _from_prior(document, plan.count, rng)
    if hypotheses := document.unknowns[0].hypotheses:
        rows = np.array(
            [[each.value, *map(each.constants.get, document.parameter_names[1:])] for each in hypotheses]
        )
        truths |= dict(zip(document.parameter_names, rows[truths[PLACE].astype(int)].T, strict=True))
    return truths | {
        each.name: parse(each.expression)(truths) + np.zeros(plan.count)
        for each in document.derived
        if each.name == plan.name
    }


def _from_prior(document: Document, count: int, rng: np.random.Generator) -> dict[str, Floats]:
    prior = solve(document.without_data()).solution
    if prior.problem:
        raise DoesNotApplyError(
            "The prior is improper, so no truth can be drawn from it. Fix the truth at a value instead."
        )
    if document.unknowns[0].hypotheses:
        weights = prior.nodes().weights
        return {PLACE: rng.choice(len(weights), count, p=weights).astype(float)}
    return dict(prior.sample(rng, count))
