"""`solve`, and the report whose sections are computed when first asked for."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from mapgui.compute.distribution import Distribution
from mapgui.compute.solution import PROBLEMS, DoesNotApplyError, Quantity, Solution
from mapgui.compute.summary import Json, summarise
from mapgui.model.checking import check
from mapgui.model.document import Document, fingerprint


def solve(document: Document, *, reusing: "Report | None" = None) -> "Report":
    """Raises ModelError. `reusing` saves work when only the level, the loss or the view has changed."""
    check(document)
    if reusing and _model_key(reusing.document) == _model_key(document):
        return Report(document, reusing.solution)
    return Report(document, _solution(document))


def _solution(document: Document) -> Solution:
    if document.unknowns[0].kind != "continuous":
        from mapgui.compute.discrete import solve_discrete

        return solve_discrete(document)
    from mapgui.compute.continuous import solve_continuous

    return solve_continuous(document)


def _model_key(document: Document) -> bytes:
    return fingerprint(document.unknowns, document.batch, document.earlier, document.group_priors)


@dataclass(frozen=True)
class Report:
    document: Document
    solution: Solution

    @cached_property
    def quantities(self) -> Mapping[str, Quantity]:
        return self.solution.quantities

    @cached_property
    def groups(self) -> Mapping[str, "Report"]:
        return {}

    def showing(self, document: Document) -> "Report":
        """The same answer, for a document that differs only in how it is viewed."""
        return solve(document, reusing=self)

    @property
    def focus(self) -> "Report":
        """With groups, the report of the one that the document's view has chosen."""
        return self.groups.get(self.document.view.group) or next(iter(self.groups.values()), self)

    @property
    def quantity(self) -> Quantity:
        """The one that the document's view has chosen."""
        return self.quantities.get(self.document.view.quantity) or next(iter(self.quantities.values()))

    @property
    def posterior(self) -> Distribution:
        """Of the chosen quantity."""
        self.require_posterior()
        assert self.quantity.posterior
        return self.quantity.posterior

    def require_posterior(self) -> None:
        if self.solution.problem:
            raise DoesNotApplyError(PROBLEMS[self.solution.problem])

    def to_dict(self) -> dict[str, Json]:
        solution, level = self.solution, self.document.level
        return {
            "problem": solution.problem,
            "log_evidence": solution.log_evidence,
            "unknowns": {name: summarise(each, level) for name, each in solution.quantities.items()},
            "cautions": list(solution.cautions),
        }
