"""A report as headed lists of plain text, for the command line and the HTML report."""

from collections.abc import Iterator
from dataclasses import dataclass

from mapgui.compute.commentary import sentence
from mapgui.compute.conjugate import conjugate_update, prior_name
from mapgui.compute.errors import error_section
from mapgui.compute.groups.contrast import Contrast, chosen_pair
from mapgui.compute.groups.wording import chance_text, contrast_texts, shortfall_text, verdict
from mapgui.compute.joint import JointSolution
from mapgui.compute.joint.wording import JointWording
from mapgui.compute.losses import decision_section
from mapgui.compute.losses.kinds import TITLES
from mapgui.compute.questions.components import explanation, mixed_unknown, rivals
from mapgui.compute.report import Report
from mapgui.compute.solution import DoesNotApplyError
from mapgui.compute.summary import Json
from mapgui.compute.tally import tally
from mapgui.compute.wording import Wording, chance
from mapgui.model.captions import formula_line
from mapgui.model.document import Document
from mapgui.model.numbers import show, show_from_log

_DIGITS = 6
_MOST_LISTED = 50
_RULES = {"map": "MAP", "ml": "ML", "min_cost": "Least-cost"}
_RULE_REMARKS = ("expected_cost", "standard_error")

Row = tuple[str, str, str]


@dataclass(frozen=True)
class Section:
    title: str
    # Name, value and remark.
    rows: list[Row]
    note: str = ""


def digest(report: Report) -> list[Section]:
    sections = [Section("Model", list(_model(report.document))), *_comparison(report)]
    for label, each in (report.groups or {"": report}).items():
        prefix = f"Group {label}: " * bool(report.groups)
        parts = [*_joint(each), *_estimates(each), *(() if each.solution.problem else _consequences(each))]
        sections += [Section(prefix + part.title, part.rows, part.note) for part in parts]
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
    likelihood = document.likelihood
    about_rows = {
        "Value lies from": likelihood.observed_upper
        and f"{likelihood.observed} to {likelihood.observed_upper}",
        "Row weight": likelihood.weight,
        "Rows where": document.row_filter,
    }
    yield from (
        (name, str(source).replace("`", ""), "") for name, source in about_rows.items() if source is not None
    )
    for unknown in document.unknowns:
        yield (
            f"Prior of {unknown.name}",
            prior_name(unknown) + ", with earlier data" * bool(document.earlier),
            "",
        )
        for part in unknown.prior if len(unknown.prior) > 1 else ():
            yield (
                "  Component",
                prior_name(unknown.but(prior=(part.but(weight=1),))),
                f"weight {show(part.weight, 6)}",
            )
    for label, prior in document.group_priors.items():
        yield f"Prior in group {label}", prior_name(document.unknowns[0].but(prior=prior)), ""
    summary = document.summary
    told = summary and f"n {summary.n}, mean {show(summary.mean, 12)}, sd {show(summary.sd, 12)}"
    yield "Data", told or tally(document), ""


def _comparison(report: Report) -> Iterator[Section]:
    if not report.groups:
        return
    name, labels = report.document.unknowns[0].name, list(report.groups)
    try:
        ranking = report.ranking(name)
    except DoesNotApplyError as reason:
        yield Section("Groups", [], str(reason))
        return
    rows = [
        (
            label,
            chance_text(float(ranking.highest[index])),
            f"expected shortfall {shortfall_text(ranking, index)}",
        )
        for index, label in enumerate(labels)
    ]
    yield Section(f"Probability of having the highest {name}", rows, verdict(ranking, labels, name))
    if len(labels) > 1:
        first, second = chosen_pair(report)
        yield Section(f"{name} in {first} against {second}", list(_contrasts(report, name, first, second)))


def _contrasts(report: Report, name: str, first: str, second: str) -> Iterator[Row]:
    posteriors, level = report.posteriors(name), report.document.level
    for title in ("Difference", "Ratio"):
        try:
            contrast = Contrast(posteriors[first], posteriors[second], is_ratio=title == "Ratio")
        except DoesNotApplyError as reason:
            yield title, "none", str(reason)
            continue
        median, note, caution = contrast_texts(contrast.summary(level), title, level, _DIGITS)
        yield f"{title}, median", median, f"{note}. {caution}" if caution else note


def _joint(report: Report) -> Iterator[Section]:
    if isinstance(report.solution, JointSolution):
        wording = JointWording(report.solution, report.document)
        rows = [(spot.name, spot.text, spot.note) for spot in wording.spots]
        yield Section(" and ".join(report.solution.names) + " together", rows, wording.sentence)


def _estimates(report: Report) -> Iterator[Section]:
    document, solution = report.document, report.solution
    update = conjugate_update(document) if len(document.unknowns) == 1 and not solution.problem else None
    for name, quantity in report.quantities.items():
        wording, posterior = Wording(quantity, solution, document, _DIGITS), quantity.posterior
        rows = (
            [("Posterior", update.posterior_name, "")] if update and name == document.unknowns[0].name else []
        )
        rows += [(each.name, each.text, each.note) for each in wording.estimates]
        if wording.region:
            rows.append((wording.region_title, wording.region_text, wording.sd_text))
        if posterior and posterior.has_density and len(posterior.atoms.at) <= _MOST_LISTED:
            atoms = zip(posterior.atoms.at, posterior.atoms.probability, strict=True)
            rows += [(f"Point mass at {show(at, 12)}", chance(mass), "") for at, mass in atoms]
        yield Section(document.title_of(name), rows, sentence(wording))


def _consequences(report: Report) -> Iterator[Section]:
    """Of a report that has a posterior."""
    document, solution = report.document, report.solution
    if document.unknowns[0].hypotheses:
        yield _hypotheses(report)
    if mixed_unknown(document) is not None and solution.log_evidence is not None:
        yield _components(report)
    for answer in report.answers:
        rows = [
            ("Before the data", answer.shown(answer.prior), ""),
            ("After the data", answer.shown(answer.posterior), ""),
            ("Bayes factor", answer.factor_text, ""),
        ]
        yield Section(f"Probability that {answer.text}", rows, answer.sentence)
    if document.loss:
        yield _decision(decision_section(document, solution), document.loss.kind)
    if document.unknowns[0].kind != "continuous":
        yield _errors(error_section(document, solution))
    if solution.log_evidence is not None:
        yield Section("Evidence", [("log P(data)", show(solution.log_evidence, _DIGITS + 2), "")])


def _hypotheses(report: Report) -> Section:
    listed, probabilities = report.document.unknowns[0].hypotheses, report.solution.nodes().weights
    likeliest = sorted((-probabilities).argsort(kind="stable")[:_MOST_LISTED])
    rows = [(listed[index].label, show(probabilities[index], _DIGITS), "") for index in likeliest]
    cut = f"These are the {len(rows)} likeliest of {len(listed):,}." * (len(rows) < len(listed))
    return Section("Posterior probabilities", rows, cut)


def _components(report: Report) -> Section:
    weighed = rivals(report)
    rows = [
        (
            each.name,
            show_from_log(each.log_posterior, _DIGITS),
            f"from {show_from_log(each.log_prior)}; P(data) {show_from_log(each.log_evidence)}",
        )
        for each in weighed
    ]
    return Section("Weights of the prior's components, after the data", rows, explanation(weighed))


def _number(value: float | None) -> str:
    return "none" if value is None else show(value, _DIGITS)


def _decision(entry: Json, kind: str) -> Section:
    action = entry.get("label", entry["action"])
    title = f"Best guess of {entry['about']}" if "about" in entry else "Best decision"
    rows = [
        ("Loss", TITLES[kind], ""),
        (title, action if isinstance(action, str) else _number(action), ""),
        ("Expected loss", "∞" if entry.get("infinite") else _number(entry["expected_loss"]), ""),
    ]
    return Section("Decision", rows, entry.get("note", ""))


def _errors(entry: Json) -> Section:
    rows = [("MAP, given these data", _number(entry["conditional"]), "")]
    for name, rule in entry.get("rules", {}).items():
        remarks = [f"{key.replace('_', ' ')} {_number(rule[key])}" for key in _RULE_REMARKS if key in rule]
        if cuts := rule.get("thresholds"):
            remarks.append(f"changes at {', '.join(map(_number, cuts[:_MOST_LISTED]))}")
        rows.append((f"{_RULES[name]} rule, overall", _number(rule["overall"]), "; ".join(remarks)))
    note = entry.get("why_no_rules") or (
        f"Overall errors are {entry['method']}, for a fresh sample of size {entry['sample_size']:,}."
        if "rules" in entry
        else ""
    )
    return Section("Probability of a wrong decision", rows, note)
