"""The logs of a typed chance and of its complement, with all their digits near 0 and near 1."""

from mapgui.model.algebra import ONE, log_of, log_of_complement
from mapgui.model.expression import Call, Expression, Number


def both_logs(chance: Expression) -> tuple[Expression, Expression]:
    chance = _recast(chance)
    return log_of(chance), log_of_complement(chance)


def _recast(chance: Expression) -> Expression:
    """Odds as a logistic, and the chance of no success in n tries as an exponential."""
    match chance:
        case Call("-", (Number(1.0), other)):
            return Call("-", (ONE, _recast(other)))
        case Call("/", (part, Call("+", terms))) if part in terms and not any(map(_is_exponential, terms)):
            rest = terms[1 - terms.index(part)]
            return Call("logistic", (Call("log", (Call("/", (part, rest)),)),))
        case Call("^", (Call("-", (Number(1.0), each)) as base, tries)):
            precise = Call("*", (tries, log_of(base)))
            return Call("exp", (Call("where", (Call("<", (each, ONE)), precise, log_of(chance))),))
    return chance


def _is_exponential(term: Expression) -> bool:
    return isinstance(term, Call) and term.operation == "exp"
