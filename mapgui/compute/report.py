"""`solve`, and the report whose sections are computed when first asked for."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from typing import TYPE_CHECKING, TypeVar, cast

from mapgui.compute.continuous import solve_continuous
from mapgui.compute.distribution import Distribution
from mapgui.compute.solution import PROBLEMS, DoesNotApplyError, Quantity, Solution
from mapgui.compute.summary import Json, plain, summarise
from mapgui.lazy import cached_property
from mapgui.model.checking import check
from mapgui.model.document import Document, fingerprint

if TYPE_CHECKING:
    from mapgui.compute.groups.ranking import Ranking
    from mapgui.compute.questions.answers import Answer

T = TypeVar("T")

_MOST_KEPT = 32


def solve(document: Document, *, reusing: "Report | None" = None, draft: bool = False) -> "Report":
    """Raises ModelError.

    `reusing` saves work when only the level, the loss or the view has changed. With two unknowns, a whole
    number or a derived quantity, a `draft` is quicker and rougher, for the frames of a drag.
    """
    check(document)
    has_drafts = (
        len(document.unknowns) == 2 or document.unknowns[0].kind == "integer" or bool(document.derived)
    )
    report = _solved(document, reusing, draft and has_drafts)
    if not draft:
        # Asking finds every posterior. A drag leaves out those of groups that are not in sight.
        _ = [each.solution.problem for each in (*report.groups.values(), report)]
    return report


def _solved(document: Document, last: "Report | None", draft: bool) -> "Report":
    unchanged = last and (draft or not last.draft) and _model_key(last.document) == _model_key(document)
    kept = last.kept if last and unchanged else {}
    if any(batch.likelihood.group is not None for batch in (*document.earlier, document.batch)):
        from mapgui.compute.groups.splitting import GroupedSolution, split

        old = last.groups if last else {}
        if groups := {label: _solved(own, old.get(label), draft) for label, own in split(document).items()}:
            solution = GroupedSolution({label: each.solution for label, each in groups.items()})
            return Report(document, solution, any(each.draft for each in groups.values()), groups, kept)
    if last and unchanged:
        return Report(document, last.solution, last.draft, kept=kept)
    return Report(document, _solution(document, draft), draft)


def _solution(document: Document, draft: bool) -> Solution:
    # Most documents need only the last solver, and every import adds to the launch.
    if len(document.unknowns) == 2:
        from mapgui.compute.joint import solve_joint

        return solve_joint(document, draft=draft)
    if document.unknowns[0].kind != "continuous":
        from mapgui.compute.discrete import solve_discrete

        return solve_discrete(document, draft=draft)
    return solve_continuous(document)


def _model_key(document: Document) -> bytes:
    return fingerprint(document.unknowns, document.batch, document.earlier, document.group_priors)


@dataclass(frozen=True)
class Report:
    document: Document
    solution: Solution
    draft: bool = False
    # By label. With groups, this report has no quantities of its own.
    groups: Mapping[str, "Report"] = field(default_factory=dict)
    # Work that later reports of the same model take over.
    kept: dict[object, object] = field(default_factory=dict, repr=False)

    def keep(self, key: object, make: Callable[[], T]) -> T:
        """The key names whatever the result depends on, besides the solution."""
        found = self.kept.pop(key) if key in self.kept else make()
        self.kept[key] = found
        for oldest in list(self.kept)[:-_MOST_KEPT]:
            self.kept.pop(oldest, None)
        return cast("T", found)

    @cached_property
    def _before(self) -> Callable[[], Solution]:
        return self.keep(
            "before", lambda: cache(partial(_solution, self.document.without_data(), self.draft))
        )

    @cached_property
    def quantities(self) -> Mapping[str, Quantity]:
        """The unknowns, then the derived quantities."""
        found = dict(self.solution.quantities)
        for index, each in enumerate(self.document.derived if found else ()):
            from mapgui.compute.derived.quantity import derived_quantity

            field = f"derived/{index}/expression"
            make = partial(derived_quantity, each, field, self.solution, self._before, draft=self.draft)
            found[each.name] = self.keep((index, each), make)
        return found

    @cached_property
    def answers(self) -> list["Answer"]:
        """One for each question."""
        from mapgui.compute.questions.answers import Answer, condition_of

        found = []
        for index, text in enumerate(self.document.questions):
            condition = condition_of(self.document, index)
            make = partial(Answer, text, index, condition, self.solution, self._before)
            found.append(self.keep((index, text, condition), make))
        return found

    @property
    def cautions(self) -> tuple[str, ...]:
        """Of the solution, the derived quantities and the questions."""
        if self.groups:
            return tuple(
                f"Group {label}: {text}" for label, each in self.groups.items() for text in each.cautions
            )
        parts: list[Solution | Quantity | Answer] = [self.solution, *self.quantities.values()]
        parts += self.answers if self.document.questions else []
        return tuple(dict.fromkeys(text for part in parts for text in part.cautions))

    def posteriors(self, name: str) -> dict[str, Distribution]:
        """Of one quantity in every group."""
        found = {}
        for label, each in self.groups.items():
            if not (posterior := each.quantities[name].posterior):
                raise DoesNotApplyError(
                    f"Group {label}: {PROBLEMS[each.solution.problem or 'impossible-data']}"
                )
            found[label] = posterior
        return found

    def ranking(self, name: str) -> "Ranking":
        """How the groups compare in one quantity."""
        from mapgui.compute.groups.ranking import rank

        if not self.focus.quantities[name].is_numeric:
            raise DoesNotApplyError("These hypotheses have no values to compare, so no group is highest.")
        return self.keep((name, self.document.derived), lambda: rank(list(self.posteriors(name).values())))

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
        quantities = self.focus.quantities
        return quantities.get(self.document.view.quantity) or next(iter(quantities.values()))

    @property
    def posterior(self) -> Distribution:
        """Of the chosen quantity."""
        self.require_posterior()
        if self.quantity.posterior is None:
            raise DoesNotApplyError(f"The posterior of {self.quantity.name} is too extreme to be computed.")
        return self.quantity.posterior

    def require_posterior(self) -> None:
        if self.solution.problem:
            raise DoesNotApplyError(PROBLEMS[self.solution.problem])

    def to_dict(self) -> dict[str, Json]:
        """Plain JSON values, as docs/format.md describes. Raises ModelError for what is undefined."""
        solution = self.solution
        report = {"problem": solution.problem, "log_evidence": plain(solution.log_evidence)}
        return (
            report
            | {"cautions": list(self.cautions)}
            | dict(self._of_groups() if self.groups else self._sections())
        )

    def _of_groups(self) -> Iterator[tuple[str, Json]]:
        name = self.document.unknowns[0].name
        highest = shortfall = [None] * len(self.groups)
        with suppress(DoesNotApplyError):
            ranking = self.ranking(name)
            highest, shortfall = ranking.highest.tolist(), ranking.shortfall.tolist()
            yield "cautions", [*self.cautions, *filter(None, [ranking.caution])]
        entries = zip(self.groups.items(), highest, shortfall, strict=True)
        yield (
            "groups",
            {
                label: each.to_dict() | {"probability_highest": chance, "expected_shortfall": plain(lost)}
                for (label, each), chance, lost in entries
            },
        )

    def _sections(self) -> Iterator[tuple[str, Json]]:
        document, solution = self.document, self.solution
        summaries = {name: summarise(each, document.level) for name, each in self.quantities.items()}
        if document.unknowns[0].kind == "listed" and not solution.problem:
            summaries[document.unknowns[0].name]["probabilities"] = solution.nodes().weights.tolist()
        yield "unknowns", {each.name: summaries[each.name] for each in document.unknowns}
        if document.derived:
            yield "derived", {each.name: summaries[each.name] for each in document.derived}
        if document.questions:
            yield "questions", [answer.to_dict() for answer in self.answers]
        if len(document.unknowns) == 2:
            from mapgui.compute.joint import JointSolution

            assert isinstance(solution, JointSolution)
            yield "joint", {"map": dict(solution.joint_map), "ml": dict(solution.joint_ml)}
        if document.loss and not solution.problem:
            from mapgui.compute.losses import decision_section

            yield "decision", decision_section(document, solution)
        if document.unknowns[0].kind != "continuous" and not solution.problem:
            from mapgui.compute.errors import error_section

            yield "error", error_section(document, solution)
