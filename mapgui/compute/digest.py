"""A report as headed lists of plain text, for the command line and the HTML report."""

from collections.abc import Iterator
from dataclasses import dataclass

from mapgui.compute.conjugate import conjugate_update, prior_name
from mapgui.compute.report import Report
from mapgui.compute.tally import tally
from mapgui.compute.wording import Wording, chance
from mapgui.model.captions import formula_line
from mapgui.model.document import Document
from mapgui.model.numbers import show

_DIGITS = 6
_MOST_ATOMS = 50

Row = tuple[str, str, str]


@dataclass(frozen=True)
class Section:
    title: str
    # Name, value and remark.
    rows: list[Row]
    note: str = ""


def digest(report: Report) -> list[Section]:
    sections = [Section("Model", list(_model(report.document)))]
    for label, each in (report.groups or {"": report}).items():
        prefix = f"Group {label}: " * bool(report.groups)
        sections += [Section(prefix + part.title, part.rows, part.note) for part in _answers(each)]
    return sections


def as_text(report: Report) -> str:
    blocks = [report.document.title] * bool(report.document.title)
    for section in digest(report):
        names = max((len(name) for name, _, _ in section.rows), default=0)
        values = max((len(value) for _, value, remark in section.rows if remark), default=0)
        lines = [
            f"  {name:{names}}  {value:{values}}  {remark}".rstrip() for name, value, remark in section.rows
        ]
        blocks.append("\n".join([section.title, *lines, *[f"  {section.note}"] * bool(section.note)]))
    return "\n\n".join(blocks)


def _model(document: Document) -> Iterator[Row]:
    yield "Likelihood", formula_line(document.likelihood), ""
    for unknown in document.unknowns:
        yield (
            f"Prior of {unknown.name}",
            prior_name(unknown) + ", with earlier data" * bool(document.earlier),
            "",
        )
    summary = document.summary
    told = summary and f"n {summary.n}, mean {show(summary.mean, 12)}, sd {show(summary.sd, 12)}"
    yield "Data", told or tally(document), ""


def _answers(report: Report) -> Iterator[Section]:
    document, evidence = report.document, report.solution.log_evidence
    update = (
        conjugate_update(document) if len(document.unknowns) == 1 and not report.solution.problem else None
    )
    for name, quantity in report.quantities.items():
        wording = Wording(quantity, report.solution, document, _DIGITS)
        rows = (
            [("Posterior", update.posterior_name, "")] if update and name == document.unknowns[0].name else []
        )
        rows += [(each.name, each.text, each.note) for each in wording.estimates]
        if wording.region:
            rows.append((wording.region_title, wording.region_text, wording.sd_text))
        if (
            quantity.posterior
            and len(quantity.posterior.atoms.at) <= _MOST_ATOMS
            and quantity.posterior.has_density
        ):
            atoms = quantity.posterior.atoms
            rows += [
                (f"Point mass at {show(at, 12)}", chance(mass), "")
                for at, mass in zip(atoms.at, atoms.probability, strict=True)
            ]
        yield Section(document.title_of(name), rows, wording.sentence)
    if evidence is not None:
        yield Section("Evidence", [("log P(data)", show(evidence, _DIGITS + 2), "")])
