"""Bayes' rule as a sum over the values that a discrete unknown can take."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mapgui.arrays import Floats, Indices
from mapgui.compute.discrete.atoms import AtomCurve, AtomDistribution
from mapgui.compute.distribution import Maximum
from mapgui.compute.likelihood import LogLikelihood, log_likelihood
from mapgui.compute.solution import Nodes, Problem, Quantity, Solution, Values
from mapgui.lazy import cached_property
from mapgui.model.document import Document
from mapgui.model.errors import ModelError
from mapgui.model.numbers import show


def likelihoods(document: Document) -> tuple[LogLikelihood, LogLikelihood]:
    """Of the earlier data, and of the present data."""
    names = document.parameter_names
    earlier = log_likelihood((*document.earlier, document.without_data().batch), names)
    return earlier, log_likelihood((document.batch,), names)


def refuse_infinite(log_likelihoods: Floats, name: str, at: Floats) -> None:
    if log_likelihoods.max() == np.inf:
        place = show(at[log_likelihoods.argmax()], 12)
        raise ModelError(f"The likelihood must be finite; it is infinite at {name} = {place}.", "likelihood")


def product(prior: AtomCurve | None, likelihood: AtomCurve | None) -> AtomDistribution | None:
    """The posterior; None if it is zero throughout."""
    if not (prior and likelihood):
        return None
    posterior = AtomDistribution(prior.at, prior.log_heights + likelihood.log_heights, prior.labels)
    return posterior if posterior.log_top > -np.inf else None


@dataclass(frozen=True)
class Candidates:
    """The values that the unknown can take: ascending integers, or hypotheses in listed order."""

    name: str
    # The unknown's values, and those of any constants.
    values: Values
    labels: Sequence[str] = ()
    is_numeric: bool = True
    # Whether the unknown could go on below and above these values, with negligible probability.
    cut: tuple[bool, bool] = (False, False)

    @property
    def at(self) -> Floats:
        return self.values[self.name]

    def label(self, index: int) -> str:
        return self.labels[index] if self.labels else f"{self.at[index] + 0.0:.0f}"

    @cached_property
    def ascending(self) -> Indices | slice:
        return np.argsort(self.at, kind="stable") if self.labels else slice(None)

    def curve(self, log_heights: Floats, *, summable: bool = True) -> AtomCurve | None:
        """None if every height is zero."""
        labels = np.array(self.labels, dtype=object)[self.ascending].tolist()
        kind = AtomDistribution if summable else AtomCurve
        curve = kind(self.at[self.ascending], log_heights[self.ascending], labels)
        return curve if curve.log_top > -np.inf else None

    def in_order(self, ascending: Floats) -> Floats:
        """From the order of a curve's atoms back to this one."""
        return ascending if isinstance(self.ascending, slice) else ascending[np.argsort(self.ascending)]


@dataclass(frozen=True)
class DiscreteQuantity(Quantity):
    name: str
    prior: AtomCurve | None = None
    likelihood: AtomCurve | None = None
    posterior: AtomDistribution | None = None
    ml: Maximum | None = None
    is_numeric: bool = True


@dataclass(frozen=True)
class DiscreteSolution(Solution):
    """The likelihood's log heights leave out `log_constant`, which all values share."""

    candidates: Candidates
    likelihood: AtomCurve | None
    log_constant: float
    ml: Maximum | None
    prior: AtomCurve | None
    posterior: AtomDistribution | None
    # The log of the sum of the prior's heights, beyond the candidates too; None if there is no finite sum.
    log_prior_total: float | None
    improper: bool = False

    @property
    def problem(self) -> Problem | None:
        return None if self.posterior else "improper-posterior" if self.improper else "impossible-data"

    @property
    def log_evidence(self) -> float | None:
        if self.posterior is None or self.log_prior_total is None:
            return None
        return self.posterior.log_total - self.log_prior_total + self.log_constant

    @property
    def cautions(self) -> tuple[str, ...]:
        return ()

    @cached_property
    def quantities(self) -> Mapping[str, Quantity]:
        name, is_numeric = self.candidates.name, self.candidates.is_numeric
        return {
            name: DiscreteQuantity(name, self.prior, self.likelihood, self.posterior, self.ml, is_numeric)
        }

    @property
    def probabilities(self) -> Floats:
        """The posterior, in the order of the candidates."""
        assert self.posterior, "there is no posterior"
        return self.candidates.in_order(self.posterior.atoms.probability)

    def nodes(self) -> Nodes:
        """Every hypothesis in listed order, or the integers whose probability is above 0."""
        assert self.posterior, "there is no posterior"
        if self.candidates.labels:
            return Nodes(self.candidates.values, self.probabilities)
        at, probability = self.posterior.nodes()
        return Nodes({self.candidates.name: at}, probability)

    def sample(self, rng: np.random.Generator, size: int) -> Values:
        nodes = self.nodes()
        drawn = rng.choice(len(nodes.weights), size, p=nodes.weights)
        return {name: values[drawn] for name, values in nodes.values.items()}
