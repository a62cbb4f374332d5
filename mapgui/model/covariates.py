"""The columns along which a model draws a curve."""

from mapgui.families import FAMILIES
from mapgui.model.document import Document
from mapgui.model.presets import columns_in
from mapgui.model.rewriting import names_in

_CENTRES = ("mean", "log_mean", "location", "p")


def covariates(document: Document) -> tuple[str, ...]:
    """Those that meet an unknown in an argument that moves the likelihood's centre."""
    likelihood, unknowns = document.likelihood, {each.name for each in document.unknowns}
    family = FAMILIES.get(likelihood.family)
    if (
        not family
        or document.unknowns[0].kind == "listed"
        or unknowns & set(names_in(likelihood.args.get("n")))
    ):
        return ()
    centres = [name for name in family.names if name in _CENTRES] or family.names
    sources = [source for name in centres if unknowns & set(names_in(source := likelihood.args.get(name)))]
    return tuple(dict.fromkeys(columns_in(document, *sources)))
