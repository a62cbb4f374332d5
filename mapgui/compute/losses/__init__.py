"""Decisions: the expected loss of a guess, and the guess that makes it least."""

from mapgui.compute.losses.decision import Risks, decision_section
from mapgui.compute.losses.risk import Decision, Risk

__all__ = ["Decision", "Risk", "Risks", "decision_section"]
