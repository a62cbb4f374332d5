"""The same data under each of the document's named priors."""

from collections.abc import Iterator
from dataclasses import dataclass

from mapgui.compute.conjugate import prior_name
from mapgui.compute.report import Report, solve
from mapgui.compute.wording import Wording
from mapgui.model.caching import remembered
from mapgui.model.document import FORMAT, Batch, Derived, Document, NamedPrior, Prior, Unknown, replaced
from mapgui.model.errors import ModelError, require

PRESENT = "Present prior"
MOST_RIVALS = 6


@dataclass(frozen=True)
class Rival:
    name: str
    report: Report

    @property
    def wording(self) -> Wording:
        return Wording(self.report.quantity, self.report.solution, self.report.document)


def rivals(report: Report) -> Iterator[Rival]:
    """The present prior first."""
    document = report.document
    yield Rival(PRESENT, report)
    for other in document.other_priors:
        unknowns = with_rival_in_use(document, other).unknowns
        try:
            solved = _solved(document.batch, document.earlier, unknowns, document.derived)
        except ModelError as error:
            raise ModelError(f"With the prior '{other.name}': {error}", "other_priors") from None
        yield Rival(other.name, solved.showing(solved.document.but(view=document.view, level=document.level)))


@remembered
def _solved(
    batch: Batch, earlier: tuple[Batch, ...], unknowns: tuple[Unknown, ...], derived: tuple[Derived, ...]
) -> Report:
    """Remembered, since a drag of the present prior leaves its rivals alone."""
    fields = {name: getattr(batch, name) for name in batch.__struct_fields__}
    return solve(Document(format=FORMAT, unknowns=unknowns, earlier=earlier, derived=derived, **fields))


def with_rival_in_use(document: Document, rival: NamedPrior) -> Document:
    index = [unknown.name for unknown in document.unknowns].index(rival.unknown)
    return document.but(
        unknowns=replaced(document.unknowns, index, document.unknowns[index].but(prior=rival.prior))
    )


def with_rival(document: Document, unknown: Unknown, prior: Prior, name: str = "") -> Document:
    """Without a name, it is called after its family."""
    others = document.other_priors
    if any((other.unknown, other.prior) == (unknown.name, prior) for other in others):
        raise ModelError("That prior is in the comparison already.")
    require(
        len(others) < MOST_RIVALS,
        "The number of priors kept",
        f"be at most {MOST_RIVALS}",
        len(others) + 1,
        "",
    )
    name = name.strip() or f"{unknown.name}: " * (len(document.unknowns) > 1) + prior_name(
        unknown.but(prior=prior)
    )
    while any(other.name == name for other in others):
        name += "′"
    return document.but(other_priors=(*others, NamedPrior(name, unknown.name, prior)))
