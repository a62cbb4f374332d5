"""A model with two unknowns, solved."""

import math
from collections.abc import Mapping

import numpy as np
from scipy import special

from mapgui.arrays import Floats
from mapgui.compute.continuous import ContinuousPrior, continuous_prior
from mapgui.compute.distribution import Curve, Distribution, Maximum
from mapgui.compute.joint.exploring import explore_likelihood, explore_posterior, prior_relief
from mapgui.compute.joint.highest import NO_MAXIMUM
from mapgui.compute.joint.marginal import Marginal
from mapgui.compute.joint.relief import Relief
from mapgui.compute.joint.slices import conditional_quantiles, product_rule, rough_rule
from mapgui.compute.likelihood import log_likelihood
from mapgui.compute.solution import PROBLEMS, DoesNotApplyError, Nodes, Problem, Quantity, Solution, Values
from mapgui.lazy import cached_property
from mapgui.model.caching import remembered
from mapgui.model.document import Document, Unknown
from mapgui.model.errors import ModelError
from mapgui.model.numbers import show

# An error of this share of the mass could move an estimate by a thousandth of the interquartile range.
_NOTABLE_ERROR, _GROSS_ERROR = 4e-4, 0.1
# Draws are read from a table of quantiles at even steps of the normal score.
_SCORES = np.linspace(-5, 5, 401)


@remembered
def _prior(unknown: Unknown, field: str) -> ContinuousPrior:
    for index, component in enumerate(unknown.prior):
        if component.family == "point" and component.weight:
            raise ModelError(
                f"With two unknowns, the prior of '{unknown.name}' cannot have a point mass. Use a narrow "
                "normal in its place or, to fix the unknown, write its value into the likelihood.",
                f"{field}/{index}/family",
            )
    return continuous_prior(unknown, field)


def _has_finite_mass(relief: Relief) -> bool:
    if not (relief.proper and all(each.distribution for each in relief.marginals)):
        return False
    # A ridge that rises for ever may seem to end where it is lost, but then the two totals disagree.
    return relief.error < _GROSS_ERROR or any(each.kind != "none" for each in relief.peak)


class JointSolution(Solution):
    """A `draft` is a quicker and rougher answer, for the frames of a drag."""

    def __init__(self, document: Document, *, draft: bool = False) -> None:
        self._document, self.draft = document, draft
        first, second = document.unknowns
        self.names, self.limits = (first.name, second.name), (first.bounds, second.bounds)
        self.own_priors = _prior(first, "unknowns/0/prior"), _prior(second, "unknowns/1/prior")
        self._present = log_likelihood((document.batch,), self.names)
        self._batches = (*document.earlier, document.batch)
        self._all = log_likelihood(self._batches, self.names)
        with np.errstate(all="ignore"):
            self.start = prior_relief(self.own_priors)
            self._problem = self._find_problem()

    def _find_problem(self) -> Problem | None:
        if self.has_no_data and self._all.constant > -np.inf:
            return None if self._priors_are_proper else "improper-posterior"
        if self.posterior is None:
            return "impossible-data"
        return None if _has_finite_mass(self.posterior) else "improper-posterior"

    @cached_property
    def posterior(self) -> Relief | None:
        with np.errstate(all="ignore"):
            return explore_posterior(
                self._batches, self.names, self.limits, self.own_priors, draft=self.draft
            )

    @property
    def has_no_data(self) -> bool:
        return not self._all.cost

    @property
    def has_present_data(self) -> bool:
        return bool(self._present.cost)

    @property
    def _priors_are_proper(self) -> bool:
        return all(prior.proper for prior in self.own_priors)

    @property
    def problem(self) -> Problem | None:
        return self._problem

    @cached_property
    def earlier(self) -> "JointSolution | None":
        """The solution whose posterior is this one's prior, if there are earlier data."""
        return (
            JointSolution(self._document.without_data(), draft=self.draft) if self._document.earlier else None
        )

    @cached_property
    def likelihood(self) -> Relief | None:
        """Of the present data; None where there are none, or they are impossible."""
        with np.errstate(all="ignore"):
            return explore_likelihood(self._document.batch, self.names, self.limits)

    @cached_property
    def _log_total(self) -> float:
        with np.errstate(all="ignore"):
            return 0.0 if self.has_no_data else self._relief.log_total + self._all.constant

    @property
    def log_evidence(self) -> float | None:
        if self.problem or (self.earlier.problem if self.earlier else not self._priors_are_proper):
            return None
        return self._log_total - (self.earlier._log_total if self.earlier else 0.0)

    @cached_property
    def cautions(self) -> tuple[str, ...]:
        if self.problem or self.draft or self.has_no_data:
            return ()
        with np.errstate(all="ignore"):
            error = self._relief.error
        if error < _NOTABLE_ERROR:
            return ()
        if error > _GROSS_ERROR:
            return ("This posterior is too rough or too thin to integrate: its estimates may be far off.",)
        share = show(100 * error, 1)
        return (f"This posterior is hard to integrate: up to {share}% of its probability may be misplaced.",)

    @cached_property
    def quantities(self) -> Mapping[str, "_Unknown"]:
        return {name: _Unknown(self, index) for index, name in enumerate(self.names)}

    @cached_property
    def peak(self) -> tuple[Maximum, Maximum]:
        """Of the joint posterior."""
        with np.errstate(all="ignore"):
            return (NO_MAXIMUM, NO_MAXIMUM) if self.problem else self._relief.peak

    @property
    def joint_map(self) -> dict[str, float | None]:
        return {name: each.value for name, each in zip(self.names, self.peak, strict=True)}

    @property
    def joint_ml(self) -> dict[str, float | None]:
        return {name: each.ml.value if each.ml else None for name, each in self.quantities.items()}

    def log_prior(self, values: Values) -> Floats:
        """Earlier data included. It is normalised if it can be."""
        if self.earlier:
            return self.earlier.log_posterior(values)
        with np.errstate(all="ignore"):
            return self.start.surface(*(np.asarray(values[name], dtype=float) for name in self.names))

    def log_likelihood(self, values: Values) -> Floats:
        """Of the present data, with its constants."""
        return self._present(values)

    def log_posterior(self, values: Values) -> Floats:
        """Normalised, unless there is a problem."""
        with np.errstate(all="ignore"):
            prior = self.start.surface(*(np.asarray(values[name], dtype=float) for name in self.names))
            return np.fmax(prior + self._all(values) - (0.0 if self.problem else self._log_total), -np.inf)

    @property
    def _relief(self) -> Relief:
        if self.problem or not self.posterior:
            raise DoesNotApplyError(PROBLEMS[self.problem or "impossible-data"])
        return self.posterior

    def _marginal(self, name: str) -> Marginal:
        return self._relief.marginals[self.names.index(name)]

    def nodes(self) -> Nodes:
        return self._nodes

    @cached_property
    def _nodes(self) -> Nodes:
        with np.errstate(all="ignore"):
            *values, weights = (rough_rule if self.draft else product_rule)(self._marginal(self.names[0]))
        return Nodes(dict(zip(self.names, values, strict=True)), weights)

    def conditional_quantiles(self, outer: str, at: Floats, levels: Floats) -> Floats:
        """Of the other unknown, with a row for each ascending value of `outer`."""
        with np.errstate(all="ignore"):
            return conditional_quantiles(self._marginal(outer), at, levels)

    def at_levels(self, first: Floats, second: Floats, slices: int = 200) -> Values:
        """The first unknown's quantiles, and the second's given those. Even levels give the posterior."""
        from scipy import ndimage

        outer, inner = self.names
        posterior = self.quantities[outer].posterior
        if posterior is None:
            raise DoesNotApplyError(PROBLEMS[self.problem or "impossible-data"])
        known = posterior.quantile(special.ndtr(np.linspace(_SCORES[0], _SCORES[-1], slices)))
        at = np.clip(posterior.quantile(first), known[0], known[-1])
        table = self.conditional_quantiles(outer, known, special.ndtr(_SCORES))
        # Blending the slices to either side by value, not by level, follows a ridge however thin.
        rows = np.interp(at, known, np.arange(slices))
        columns = np.interp(special.ndtri(second), _SCORES, np.arange(len(_SCORES)))
        return {
            outer: at,
            inner: ndimage.map_coordinates(table, np.array([rows, columns]), order=1, mode="nearest"),
        }

    def sample(self, rng: np.random.Generator, size: int) -> Values:
        return self.at_levels(rng.random(size), rng.random(size))


class _Unknown(Quantity):
    """Its posterior is the marginal, its likelihood the profile, and its ML the joint one."""

    def __init__(self, solution: JointSolution, index: int) -> None:
        self._solution, self._index = solution, index
        self.name = solution.names[index]

    @cached_property
    def prior(self) -> Curve | None:
        earlier = self._solution.earlier
        return (
            earlier.quantities[self.name].posterior
            if earlier
            else self._solution.own_priors[self._index].curve
        )

    @cached_property
    def likelihood(self) -> Curve | None:
        relief = self._solution.likelihood
        with np.errstate(all="ignore"):
            profile = relief.marginals[self._index] if relief else None
            return profile.curve if profile else None

    @cached_property
    def posterior(self) -> Distribution | None:
        solution, prior = self._solution, self._solution.own_priors[self._index].curve
        if solution.problem:
            return None
        if solution.has_no_data and isinstance(prior, Distribution):
            return prior
        with np.errstate(all="ignore"):
            return solution.posterior.marginals[self._index].distribution if solution.posterior else None

    @cached_property
    def ml(self) -> Maximum | None:
        solution = self._solution
        if not solution.has_present_data:
            low, high = solution.limits[self._index]
            return Maximum(
                "plateau", (low + high) / 2 if math.isfinite(high - low) else None, range=(low, high)
            )
        with np.errstate(all="ignore"):
            return solution.likelihood.peak[self._index] if solution.likelihood else None
