"""A document's questions as the window changes them: one is chosen, and may be typed or dragged."""

from mapgui.compute.distribution import Interval
from mapgui.model.document import Document, replaced
from mapgui.model.numbers import rounded
from mapgui.model.parsing import quote_name
from mapgui.model.rewriting import number_text

_CHOSEN, _DRAGGED = "ask.question", "ask.dragged"


def chosen_question(document: Document) -> int:
    """One past the last, while a new one is awaited."""
    chosen = document.view.parts.get(_CHOSEN, "")
    return min(int(chosen[:9]) if chosen.isdecimal() else 0, len(document.questions))


def choosing(document: Document, index: int) -> Document:
    """Like the choice of a view's part, this is saved but is no undo step."""
    return document.but(view=document.view.but(parts={**document.view.parts, _CHOSEN: str(index)}))


def chosen_text(document: Document) -> str:
    return (*document.questions, "")[chosen_question(document)]


def with_question(document: Document, text: str) -> Document:
    """In place of the chosen one. No text removes it."""
    index, questions = chosen_question(document), document.questions
    if text.strip():
        return document.but(questions=replaced(questions, index, text))
    rest = questions[:index] + questions[index + 1 :]
    return choosing(document.but(questions=rest), len(rest))


def without_question(document: Document) -> Document:
    rest = with_question(document, "")
    return choosing(rest, max(min(chosen_question(document), len(rest.questions) - 1), 0))


def range_question(name: str, ends: Interval, support: Interval, width: float, *, whole: bool) -> str:
    """A drag past an end of the support asks about that whole side."""
    low, high = sorted(float(round(end)) if whole else rounded(end, width) for end in ends)
    subject, sign = quote_name(name), "<=" if whole else "<"
    if high >= support[1] and low > support[0]:
        return f"{subject} {sign.replace('<', '>')} {number_text(low)}"
    if low <= support[0] and high < support[1]:
        return f"{subject} {sign} {number_text(high)}"
    return f"{number_text(low)} {sign} {subject} {sign} {number_text(high)}"


def with_dragged(document: Document, text: str) -> Document:
    """A dragged range takes the place of the last one that was dragged, and never of a typed question."""
    last, questions = document.view.setting(_DRAGGED, ""), document.questions
    index = questions.index(last) if last in questions else len(questions)
    return with_question(choosing(document, index), text).with_setting(_DRAGGED, text)
