"""From typed text to an Expression, through an allow-list over Python's `ast`."""

import ast
import re
from difflib import get_close_matches
from functools import lru_cache, reduce

from mapgui.model.errors import ModelError
from mapgui.model.expression import FUNCTIONS, Call, Expression, Name, Number, Text

MAX_CHARACTERS = 1000
MAX_LEVELS = 50

_WORDS = ("and", "or", "not")
_IDENTIFIER = r"[^\W\d]\w*"
_TOKEN = re.compile(
    rf"""\s*(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
    |(?P<word>{_IDENTIFIER})
    |`(?P<backticked>(?:[^`]|``)+)`
    |"(?P<double>(?:[^"]|"")*)"|'(?P<single>[^']*)'
    |(?P<sign>\*\*|[=!<>]=|[-+*/^(),<>−×≤≥≠])
    |(?P<other>\S))""",
    re.VERBOSE,
)
_SIGNS = {"^": "**", "−": "-", "×": "*", "≤": "<=", "≥": ">=", "≠": "!="}
_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^",
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
    ast.And: "and", ast.Or: "or", ast.Not: "not", ast.USub: "negative",
}  # fmt: skip
_TOO_DEEP = f"it may be nested at most {MAX_LEVELS} levels deep"


class _UnreadableError(Exception):
    """Carries the reason, which `parse` completes with the field."""


def parse(source: str | float, what: str = "The expression", field: str = "") -> Expression:
    """`what` and `field` name the input in a refusal."""
    if not isinstance(source, str):
        return Number(float(source))
    if len(source) > MAX_CHARACTERS:
        raise ModelError(
            f"{what} may have at most {MAX_CHARACTERS:,} characters; it has {len(source):,}.", field
        )
    if not source.strip():
        raise ModelError(f"{what} is empty.", field)
    try:
        return _parse(source)
    except _UnreadableError as reason:
        shown = " ".join(source.split())
        shown = shown if len(shown) <= 80 else shown[:79] + "…"
        raise ModelError(f"{what} '{shown}' cannot be read: {reason}.", field) from None


def quote_name(name: str) -> str:
    """A column's or an unknown's name as an expression must spell it."""
    plain = re.fullmatch(_IDENTIFIER, name) and name not in _WORDS
    return name if plain else "`" + name.replace("`", "``") + "`"


def quote_text(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


@lru_cache(maxsize=512)
def _parse(source: str) -> Expression:
    python, leaves = _with_placeholders(source)
    try:
        tree = ast.parse(python, mode="eval").body
    except SyntaxError:
        balanced = python.count("(") == python.count(")")
        raise _UnreadableError(
            "a value or an operator is missing (write 2*x, not 2x)"
            if balanced
            else "its brackets do not match"
        ) from None
    except (RecursionError, MemoryError):
        raise _UnreadableError(_TOO_DEEP) from None
    return _numeric(_convert(tree, leaves, 0))


def _with_placeholders(source: str) -> tuple[str, dict[str, Expression]]:
    """Python never sees the user's names: it reserves `lambda`, and turns `µ` into `μ`."""
    leaves: dict[str, Expression] = {}
    pieces = []
    brackets = 0
    for token in _TOKEN.finditer(source):
        kind = str(token.lastgroup)
        text = token[kind]
        brackets += (token["sign"] == "(") - (token["sign"] == ")")
        if brackets > MAX_LEVELS:
            raise _UnreadableError(_TOO_DEEP)
        if kind == "sign" or (kind == "word" and text in _WORDS):
            pieces.append(_SIGNS.get(text, text))
        else:
            pieces.append(f"_{len(leaves)}")
            leaves[pieces[-1]] = _leaf(kind, text)
    return " ".join(pieces), leaves


def _leaf(kind: str, text: str) -> Expression:
    if kind == "other":
        raise _UnreadableError(
            "write == to test for equality" if text == "=" else f"'{text}' has no meaning here"
        )
    if kind == "number":
        return Number(float(text))
    if kind in ("double", "single"):
        return Text(text.replace('""', '"') if kind == "double" else text)
    return Name(text.replace("``", "`"))


def _convert(node: ast.expr, leaves: dict[str, Expression], level: int) -> Expression:
    if level > MAX_LEVELS:
        raise _UnreadableError(_TOO_DEEP)

    def below(*children: ast.expr) -> tuple[Expression, ...]:
        return tuple(_convert(child, leaves, level + 1) for child in children)

    match node:
        case ast.Name(id=placeholder):
            return leaves[placeholder]
        case ast.UnaryOp(op=ast.UAdd(), operand=operand):
            return below(operand)[0]
        case ast.UnaryOp(op=op, operand=operand):
            return _call(_OPERATORS[type(op)], *below(operand))
        case ast.BinOp(left=left, op=op, right=right):
            return _call(_OPERATORS[type(op)], *below(left, right))
        case ast.BoolOp(op=op, values=values):
            return reduce(lambda a, b: _call(_OPERATORS[type(op)], a, b), below(*values))
        case ast.Compare(left=left, ops=ops, comparators=others) if all(type(op) in _OPERATORS for op in ops):
            sides = below(left, *others)
            tests = [_compare(_OPERATORS[type(op)], *sides[i : i + 2]) for i, op in enumerate(ops)]
            return reduce(lambda a, b: _call("and", a, b), tests)
        case ast.Call(func=ast.Name(id=placeholder), args=args, keywords=[]):
            return _function(leaves[placeholder], below(*args))
    comma = "a comma only separates a function's arguments; write decimals as 0.5"
    raise _UnreadableError(
        comma if isinstance(node, ast.Tuple) and node.elts else "a value or an operator is missing"
    )


def _numeric(operand: Expression) -> Expression:
    if isinstance(operand, Text):
        raise _UnreadableError("quoted text can only be compared with a column, using == or !=")
    return operand


def _call(operation: str, *operands: Expression) -> Expression:
    return Call(operation, tuple(map(_numeric, operands)))


def _compare(operation: str, left: Expression, right: Expression) -> Expression:
    if operation in ("==", "!=") and {type(left), type(right)} == {Name, Text}:
        return Call(operation, (left, right) if isinstance(left, Name) else (right, left))
    return _call(operation, left, right)


def _function(callee: Expression, operands: tuple[Expression, ...]) -> Expression:
    if not isinstance(callee, Name):
        raise _UnreadableError("an operator is missing before a bracket (write 2*(x), not 2(x))")
    if callee.name not in FUNCTIONS:
        near = get_close_matches(callee.name.lower().replace("ln", "log"), FUNCTIONS, n=1)
        raise _UnreadableError(
            f"there is no function '{callee.name}'" + (f" (try '{near[0]}')" if near else "")
        )
    needed = FUNCTIONS[callee.name].operands
    if len(operands) < 2 if needed is None else len(operands) != needed:
        count = {None: "2 or more arguments", 1: "1 argument"}.get(needed, f"{needed} arguments")
        raise _UnreadableError(f"{callee.name} takes {count}, not {len(operands)}")
    return _call(callee.name, *operands)
