"""Unknowns that take separate values: listed hypotheses and integers. Every integral is a sum."""

from mapgui.compute.discrete.atoms import AtomCurve, AtomDistribution
from mapgui.compute.discrete.integers import solve_integer
from mapgui.compute.discrete.listed import solve_listed
from mapgui.compute.discrete.solution import DiscreteSolution
from mapgui.model.document import Document

__all__ = ["AtomCurve", "AtomDistribution", "DiscreteSolution", "solve_discrete"]


def solve_discrete(document: Document, *, draft: bool = False) -> DiscreteSolution:
    """Of a checked document. A `draft` of very many integers has rougher summaries, and is far quicker."""
    listed = document.unknowns[0].kind == "listed"
    return solve_listed(document) if listed else solve_integer(document, draft)
