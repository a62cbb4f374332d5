import math
from contextlib import suppress

import numpy as np
import pytest
from effort import FUZZ
from hypothesis import given, settings
from hypothesis import strategies as st

import mapgui
from mapgui import ModelError
from mapgui.model.expression import Text
from mapgui.model.parsing import parse, quote_name, quote_text
from mapgui.model.presets import PRESETS


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-x^2", -9), ("2^-1", 0.5), ("2^3^2", 512), ("1/2", 0.5), ("007", 7), ("1e-3 * .5", 0.0005),
        ("1 < x <= 3", 1), ("1 < x < 3", 0), ("not x > 5 and x != 2", 1), ("(x > 1) + (x > 2)", 2),
        ("where(x == 3, pi, inf)", math.pi), ("max(1, x, 2) - min(4, x)", 0), ("logit(logistic(x))", 3),
        ("lgamma(x + 2)", math.log(24)), ("9^9^9", math.inf), ("−x × 2", -6),
    ],
)  # fmt: skip
def test_value(text, value):
    assert parse(text)({"x": 3.0}) == pytest.approx(value)


@pytest.mark.parametrize(
    "name", ["pi", "lambda", "µ", "exp", "None", "_0", "Damage Incident", "a`b", "and", "2"]
)
def test_a_users_name_wins(name):
    assert parse(f"exp({quote_name(name)} * 0) + {quote_name(name)}")({name: 4.0}) == 5


def test_text_is_compared_with_a_column():
    column = np.array(['say "a"', "b"], dtype=object)
    assert parse("g == " + quote_text('say "a"'))({"g": column}).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("__import__('os')", "text|function"), ("x.real", "'.'"), ("x[0]", r"'\['"),
        ("2x", r"2\*x"), ("(x", "brackets"),
        ("x = 1", "=="), ("0,5", "0.5"), ("ln(x)", "'log'"), ("where(x, 1)", "3 arguments"), ("", "empty"),
        ("'a' + 1", "quoted"), ("x" * 1001, "1,000"),
        ("(" * 51 + "x" + ")" * 51, "50 levels"), ("-" * 900 + "x", "50 levels"),
    ],
    ids=lambda text: text[:20],
)  # fmt: skip
def test_refusal_names_the_cause(text, reason):
    with pytest.raises(ModelError, match=reason):
        parse(text)


MEASURED = PRESETS["spread"].example
PIECES = [*"x1.,()+-*/^<>=!`'\" e\n\0é[", "and", "not", "max", "where", "inf", "**", "==", " in ", " if "]


@settings(max_examples=400 * FUZZ)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
def test_any_text_is_a_number_or_a_refusal(text):
    with suppress(ModelError):
        assert mapgui.solve(MEASURED.but(row_filter=text)).solution.problem is None
    with suppress(ModelError):
        expression = parse(text)
        # Whether a name may be compared with text depends on the data, which the filter above has.
        if not any(isinstance(node, Text) for node in expression.walk()):
            assert expression(dict.fromkeys(expression.names, 2.0)).dtype == float
