import pytest

from mapgui.model.document import Derived, Loss, Simulation
from mapgui.model.errors import ModelError
from mapgui.model.naming import with_unknown_renamed
from mapgui.model.parsing import parse
from mapgui.model.presets import PRESETS, jeffreys_prior
from mapgui.model.rewriting import written


@pytest.mark.parametrize(
    "text",
    [
        "a - (b - c)", "a / (b * c)", "(a + b) * c", "-a^b", "(-a)^b", "a^b^c", "(a^b)^c", "a^-b", "--a",
        "not (a and b) or c", "(a < b) == c", "0 < a < 1", "where(x > 1, 1e-19, inf)", "-(a * b)",
        '`odd ``name` == "it is ""so"""', "(not a) + 1", "max(a, b, 0.1)",
    ],
)  # fmt: skip
def test_written_text_parses_to_the_same_tree(text):
    assert parse(written(parse(text))) == parse(text)


def test_renaming_reaches_every_use_and_no_other_name():
    rate = PRESETS["rate"].example
    document = rate.with_unknown(0, prior=jeffreys_prior(rate, 0)).but(
        questions=("rate > 2",),
        derived=(Derived("rates", "1/rate"),),
        loss=Loss("formula", expression="abs(guess - rate)"),
        simulation=Simulation({"rate": 3}),
        earlier=(rate.batch,),
    )
    renamed = with_unknown_renamed(document, 0, "my λ")
    assert renamed.likelihood.args == renamed.earlier[0].likelihood.args == {"rate": "`my λ` * t"}
    assert renamed.unknowns[0].prior[0].args == {"density": "1 / sqrt(`my λ`)"}
    assert renamed.questions == ("`my λ` > 2",)
    assert renamed.derived == (Derived("rates", "1 / `my λ`"),)
    assert renamed.loss.expression == "abs(guess - `my λ`)"
    assert renamed.simulation.truth == {"my λ": 3}


@pytest.mark.parametrize(("name", "reason"), [("t", "a column"), ("", "empty"), ("pi", "as a number")])
def test_a_name_that_would_change_the_meaning_is_refused(name, reason):
    with pytest.raises(ModelError, match=reason):
        with_unknown_renamed(PRESETS["rate"].example.but(questions=("rate > pi",)), 0, name)
