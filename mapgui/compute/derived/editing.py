"""Changes to a document's questions and derived quantities, and the scales worth offering."""

from collections.abc import Iterator

from mapgui.model.document import Derived, Document, replaced
from mapgui.model.naming import free_name, refuse_taken_name
from mapgui.model.parsing import parse, quote_name
from mapgui.model.rewriting import names_in, parsed, substituted, written


def offered_scales(document: Document) -> list[Derived]:
    """Those that suit the unknowns' domains and their parts in the likelihood, and are not there yet."""
    present = {parsed(each.expression) for each in document.derived}
    scales = [
        *_of_both(document),
        *(each for index in range(len(document.unknowns)) for each in _of_one(document, index)),
    ]
    return [
        Derived(free_name(document, name, document.quantity_names), expression)
        for name, expression in scales
        if parse(expression) not in present
    ]


def _of_one(document: Document, index: int) -> Iterator[tuple[str, str]]:
    unknown, likelihood = document.unknowns[index], document.likelihood
    x, (lower, upper), plain = quote_name(unknown.name), unknown.bounds, unknown.name
    if unknown.kind != "continuous":
        yield f"{plain}_squared", f"{x}^2"
        return
    if (lower, upper) == (0, 1):
        yield from (("odds", f"{x} / (1 - {x})"), ("log_odds", f"logit({x})"), ("one_in", f"1 / {x}"))
        return
    roles = [role for role, source in likelihood.args.items() if plain in names_in(source)]
    if lower >= 0 and roles == ["rate"] and likelihood.family in ("exponential", "poisson"):
        yield from (("half_life", f"log(2) / {x}"), ("mean_wait", f"1 / {x}"))
    elif lower >= 0 and roles == ["sd"]:
        yield from (("variance", f"{x}^2"), ("precision", f"1 / {x}^2"))
    elif lower >= 0:
        yield f"one_over_{plain}", f"1 / {x}"
    else:
        yield from ((f"exp_{plain}", f"exp({x})"), (f"{plain}_squared", f"{x}^2"))
    if lower >= 0:
        yield f"log_{plain}", f"log({x})"


def _of_both(document: Document) -> Iterator[tuple[str, str]]:
    if len(document.unknowns) < 2:
        return
    first, second = (quote_name(each.name) for each in document.unknowns)
    if all(each.bounds[0] < 0 for each in document.unknowns):
        is_dose = document.likelihood.family in ("binomial", "bernoulli")
        yield "halfway" if is_dose else "crossing", f"-{first} / {second}"
    yield "ratio", f"{first} / {second}"


def with_scale(document: Document, scale: Derived) -> Document:
    return document.but(derived=(*document.derived, scale), view=document.view.but(quantity=scale.name))


def own_scale(document: Document) -> Derived:
    """A start for one that the user will type."""
    name = free_name(document, "new", document.quantity_names)
    return Derived(name, f"2 * {quote_name(document.unknowns[0].name)}")


def with_formula(document: Document, index: int, text: str) -> Document:
    return document.but(
        derived=replaced(document.derived, index, document.derived[index].but(expression=text))
    )


def with_scale_renamed(document: Document, index: int, name: str) -> Document:
    old, name = document.derived[index], name.strip()
    if name == old.name:
        return document
    refuse_taken_name(document, name)
    renamed = _questions_with(document, old.name, quote_name(name))
    return renamed.but(derived=replaced(document.derived, index, old.but(name=name)))


def without_scale(document: Document, index: int) -> Document:
    """Questions about it keep their meaning."""
    old = document.derived[index]
    spelled = _questions_with(document, old.name, old.expression) if parsed(old.expression) else document
    return spelled.but(derived=document.derived[:index] + document.derived[index + 1 :])


def _questions_with(document: Document, name: str, source: str) -> Document:
    return document.but(
        questions=tuple(
            written(substituted(parse(text), {name: parse(source)})) if name in names_in(text) else text
            for text in document.questions
        )
    )
