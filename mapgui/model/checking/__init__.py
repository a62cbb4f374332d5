"""Everything that can be refused without looking at the rows of the data."""

from mapgui.families import FAMILIES
from mapgui.model.checking.likelihood import check_likelihood
from mapgui.model.checking.loss import check_loss
from mapgui.model.checking.names import check_expression, refuse_repeats
from mapgui.model.checking.unknowns import check_further_priors, check_unknowns
from mapgui.model.document import FORMAT, Document
from mapgui.model.errors import ModelError, require
from mapgui.model.parsing import parse


def check(document: Document) -> None:
    require(document.format == FORMAT, "The format", f"be {FORMAT}", document.format, "format")
    check_count_of_unknowns(document)
    check_unknowns(document.unknowns)
    names = document.parameter_names
    labels = tuple(hypothesis.label for hypothesis in document.unknowns[0].hypotheses)
    check_likelihood(document.batch, names, labels, "")
    for index, batch in enumerate(document.earlier):
        check_likelihood(batch, names, labels, f"earlier/{index}/")
    _check_whole_arguments(document)
    require(0 < document.level < 1, "The interval's level", "be between 0 and 1", document.level, "level")
    if document.sample_size is not None:
        require(
            document.sample_size >= 1, "The sample size", "be at least 1", document.sample_size, "sample_size"
        )
    if document.loss:
        check_loss(document.loss, names, len(labels))
    for index, question in enumerate(document.questions):
        check_expression(
            question, [*names, *document.quantity_names], f"Question {index + 1}", f"questions/{index}"
        )
    refuse_repeats([*names, *(each.name for each in document.derived)], "name", "derived")
    for index, derived in enumerate(document.derived):
        require(
            bool(derived.name.strip()),
            "A derived quantity's name",
            "not be empty",
            "",
            f"derived/{index}/name",
        )
        check_expression(
            derived.expression, names, f"Derived '{derived.name}'", f"derived/{index}/expression"
        )
    check_further_priors(document)


def check_count_of_unknowns(document: Document) -> None:
    """The one mistake that no editor could show."""
    if not 1 <= (count := len(document.unknowns)) <= 2:
        raise ModelError(f"A model may have one or two unknowns; this one has {count}.", "unknowns")


def _check_whole_arguments(document: Document) -> None:
    """A count that varied continuously would make the likelihood zero almost everywhere."""
    family = FAMILIES.get(document.likelihood.family)
    continuous = {unknown.name for unknown in document.unknowns if unknown.kind == "continuous"}
    for argument in family.arguments if family else ():
        source = document.likelihood.args.get(argument.name)
        if argument.domain.whole and source and (names := continuous.intersection(parse(source).names)):
            raise ModelError(
                f"Likelihood {argument.name} must be a whole number, so '{min(names)}' must be an integer.",
                f"likelihood/args/{argument.name}",
            )
