"""`solve`, and the report whose sections are computed when first asked for."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from mapgui.compute.distribution import Distribution
from mapgui.compute.solution import PROBLEMS, DoesNotApplyError, Quantity, Solution
from mapgui.compute.summary import Json, plain, summarise
from mapgui.model.checking import check
from mapgui.model.document import Document, fingerprint


def solve(document: Document, *, reusing: "Report | None" = None, draft: bool = False) -> "Report":
    """Raises ModelError.

    `reusing` saves work when only the level, the loss or the view has changed. With two unknowns, a `draft` is
    quicker and rougher, for the frames of a drag.
    """
    check(document)
    draft = draft and len(document.unknowns) == 2
    if reusing and (draft or not reusing.draft) and _model_key(reusing.document) == _model_key(document):
        return Report(document, reusing.solution, reusing.draft)
    return Report(document, _solution(document, draft), draft)


def _solution(document: Document, draft: bool) -> Solution:
    # Most documents need only the last solver, and every import adds to the launch.
    if len(document.unknowns) == 2:
        from mapgui.compute.joint import solve_joint

        return solve_joint(document, draft=draft)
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
    draft: bool = False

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
        """Plain JSON values, as docs/format.md describes."""
        document, solution = self.document, self.solution
        report: dict[str, Json] = {
            "problem": solution.problem,
            "log_evidence": plain(solution.log_evidence),
            "unknowns": {name: summarise(each, document.level) for name, each in solution.quantities.items()},
        }
        if not solution.problem:
            report |= self._further_sections()
            if document.unknowns[0].kind == "listed":
                report["unknowns"][document.unknowns[0].name]["probabilities"] = (
                    solution.nodes().weights.tolist()
                )
        return report | {"cautions": list(solution.cautions)}

    def _further_sections(self) -> Iterator[tuple[str, Json]]:
        document, solution = self.document, self.solution
        if len(document.unknowns) == 2:
            from mapgui.compute.joint import JointSolution

            assert isinstance(solution, JointSolution)
            yield "joint", {"map": dict(solution.joint_map), "ml": dict(solution.joint_ml)}
        if document.loss:
            from mapgui.compute.losses import decision_section

            yield "decision", decision_section(document, solution)
        if document.unknowns[0].kind != "continuous":
            from mapgui.compute.errors import error_section

            yield "error", error_section(document, solution)
