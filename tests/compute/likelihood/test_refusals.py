import pytest

from mapgui.compute.observations import observations
from mapgui.model.checking.likelihood import check_likelihood
from mapgui.model.document import Batch, Likelihood, Summary
from mapgui.model.errors import ModelError
from mapgui.model.table import Table

DATA = Table({"k": [3, 11], "n": [5, 10], "t": [2, -1.5], "gap": [None, 1], "word": ["1", "n/a"]})
COUNTS = Likelihood("poisson", "k", {"rate": "a"})
TABLE = Likelihood("table", "word", outcomes=(1, "no"), probabilities=((0.5, 0.5), (0.1, 0.9)))


def checked(batch):
    check_likelihood(batch, ("a",), ("well", "ill"), "")
    return observations(batch, ("a",))


@pytest.mark.parametrize(
    ("likelihood", "field", "words"),
    [
        (COUNTS.but(family="poison"), "family", "Did you mean 'poisson'"),
        (COUNTS.but(args={"rat": "a"}), "args/rat", "Did you mean 'rate'"),
        (COUNTS.but(args={}), "args/rate", "needs the argument 'rate'"),
        (COUNTS.but(args={"rate": -1}), "args/rate", "0 or more; it is -1"),
        (COUNTS.but(args={"rate": "a * t"}), "args/rate", "row 2 .* times -1.5"),
        (COUNTS.but(args={"rate": "a + log(t)"}), "args/rate", "row 2 is undefined, where t is -1.5"),
        (COUNTS.but(args={"rate": "a + (k == 'x')"}), "args/rate", "compares 'k', a number"),
        (COUNTS.but(observed="k - a"), "observed", "'a' is an unknown"),
        (COUNTS.but(observed="k / 2"), "observed", "row 1 must be a whole number, 0 or more; it is 1.5"),
        (COUNTS.but(observed="word"), "observed", "'n/a' in row 2"),
        (COUNTS.but(observed_upper="n"), "observed_upper", "row 2 .* 11; it is 10"),
        (COUNTS.but(observed="-inf", observed_upper="t"), "observed", "row 2 must be possible"),
        (COUNTS.but(weight="t"), "weight", "row 2 must be 0 or more; it is -1.5"),
        (COUNTS.but(group="arm"), "group", "'arm' is not known"),
        (COUNTS.but(outcomes=("x",)), "outcomes", "has no key"),
        (Likelihood("binomial", "k", {"n": "n", "p": "a"}), "observed", "row 2 must be at most 10; it is 11"),
        (Likelihood("exponential", "t", {"rate": "a"}), "observed", "row 2 must be at least 0; it is -1.5"),
        (Likelihood("weibull", "k - 3", {"shape": "a", "scale": 1}), "observed", "row 1 must be above 0"),
        (Likelihood("normal", "k", {"mean": "a", "sd": "t"}), "args/sd", "row 2 must be above 0; it is -1.5"),
        (
            Likelihood("triangular", "k", {"low": "k", "peak": "a", "high": "n"}),
            "args/low",
            "row 2 must be below",
        ),
        (TABLE, "observed", "row 2 must be one of the outcomes .* 'n/a'"),
        (TABLE.but(outcomes=(1, "1")), "outcomes/1", "differ from outcome 1"),
        (TABLE.but(probabilities=((0.5, 0.5), (0.1, 0.8))), "probabilities/1", "'ill' .* it is 0.9"),
    ],
)
def test_a_refusal_names_field_value_and_row(likelihood, field, words):
    with pytest.raises(ModelError, match=words) as refusal:
        checked(Batch(likelihood, DATA))
    assert refusal.value.field == f"likelihood/{field}"


@pytest.mark.parametrize(
    ("batch", "field"),
    [(Batch(COUNTS, DATA, rows_off=(2,)), "rows_off"), (Batch(COUNTS, summary=Summary(3, 1, 1)), "summary")],
)
def test_a_batch_is_checked_beyond_its_likelihood(batch, field):
    with pytest.raises(ModelError) as refusal:
        checked(batch)
    assert refusal.value.field == field


@pytest.mark.parametrize(
    ("batch", "row", "reason"),
    [
        (Batch(COUNTS.but(observed="t"), DATA, rows_off=(1,)), 0, "switched off"),
        (Batch(COUNTS, DATA, row_filter="word != 'n/a'"), 0, "filtered out"),
        (Batch(COUNTS.but(weight="k - 3"), DATA), 1, "of weight 0"),
        (Batch(COUNTS.but(group="gap"), DATA), 1, "missing a value"),
    ],
)
def test_rows_left_out_are_counted(batch, row, reason):
    kept = checked(batch)
    assert (kept.rows.tolist(), kept.left_out) == ([row], {reason: 1})
