"""Two unknowns: the joint posterior, its marginals and its highest point."""

from mapgui.compute.joint.solution import JointSolution
from mapgui.model.document import Document

__all__ = ["JointSolution", "solve_joint"]


def solve_joint(document: Document, *, draft: bool = False) -> JointSolution:
    """Of a checked document. A `draft` is quicker and rougher, for the frames of a drag."""
    return JointSolution(document, draft=draft)
