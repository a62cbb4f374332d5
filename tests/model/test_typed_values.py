from math import inf, nan
from pathlib import Path

import numpy as np
import pytest

from mapgui.compute.observations import observations
from mapgui.model.data_entry import way_of, ways, with_way
from mapgui.model.document import Summary
from mapgui.model.errors import ModelError
from mapgui.model.presets import PRESETS, starting_document
from mapgui.model.storage import read
from mapgui.model.table import Table
from mapgui.model.typed_values import layout_of, read_values, write_values

CASES = sorted(
    path for path in (Path(__file__).parents[1] / "cases").glob("*.mapgui") if "refused" not in path.name
)


def used(document):
    return observations(document.batch, document.parameter_names)


def entered(document, way):
    return with_way(document, way, used(document).rows).document


def typed(document, text):
    document = PRESETS[document].example if isinstance(document, str) else document
    return read_values(document, layout_of(document), text)


def columns(document):
    return {name: column.tolist() for name, column in document.data.columns.items()}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1.5 2 3e2", [1.5, 2, 300]), ("1.5, 2, 3", [1.5, 2, 3]), ("1.5,2.5\n3.5", [1.5, 2.5, 3.5]),
        ("1,2,3", [1, 2, 3]), ("1,5 2,25 3", [1.5, 2.25, 3]), ("1,5; 2,5", [1.5, 2.5]),
        ("0,435\n0,5", [0.435, 0.5]), ("1,5, 2,5,", [1.5, 2.5]), ("-1,-2", [-1, -2]), ("1/4\t−2", [0.25, -2]),
        ("1 ? NA", [1, nan, nan]), ("", []),
    ],
)  # fmt: skip
def test_lists_as_people_type_them(text, values):
    np.testing.assert_equal(typed("outliers", text).data.columns["x"], values)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("1,5", "one value or two"), ("1,5 2.5", "one value or two"), ("1,5 2,5,3", "one value or two"),
        ("1,234 2,345", "more than one way"), ("1,200,300", "more than one way"),
        ("1\n2 abc", "Line 2: 'abc' is not a number"), ("5..3", "low to high"), ("1 " * 60_000, "at most"),
        ("9.8 ± 0.2", "±"),
    ],
    ids=lambda value: value[:12],
)  # fmt: skip
def test_lists_with_two_readings_or_none_are_refused(text, reason):
    with pytest.raises(ModelError, match=reason):
        typed("outliers", text)


def test_censored_values():
    rows = used(typed("lifetime", "12 60+ <0.5 > 7 3..4"))
    assert rows.low.tolist() == [12, 60, -inf, 7, 3]
    assert rows.high.tolist() == [12, inf, 0.5, inf, 4]
    assert typed("weibull", "1 2").likelihood.observed_upper is None


def test_strict_limits_on_whole_numbers_leave_out_the_limit():
    rows = used(typed("serial", "<3 >3 ≤3 3+ 4,5"))
    assert list(zip(rows.low, rows.high, strict=True)) == [
        (-inf, 2),
        (4, inf),
        (-inf, 3),
        (3, inf),
        (4, 4),
        (5, 5),
    ]


def test_outcomes_by_letter_word_or_digit():
    draws = entered(starting_document(), "values")
    assert columns(typed(draws, "HHT red Black rb 1,0 011")) == {"x": [1, 1, 0, 1, 0, 1, 0, 1, 0, 0, 1, 1]}
    with pytest.raises(ModelError, match="'HQ' is not an outcome"):
        typed(draws, "HQ")


def test_several_columns():
    both = {"x": [9.8, 9.9, 1.5, 7], "se": [0.2, 0.1, 0.25, 2]}
    assert columns(typed("measurements", "9.8 ± 0.2\n9.9+-0.1\n\n1,5 0,25\n7,2")) == both
    groups = entered(starting_document(), "groups")
    assert columns(typed(groups, 'old page 3 of 9\n"B 2", 4, 8')) == {
        "group": ["old page", "B 2"],
        "k": [3, 4],
        "n": [9, 8],
    }
    with pytest.raises(ModelError, match=r"Line 2 must have 2 entries \(x, y\); it has 1"):
        typed("line", "1 2\n3")


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_a_written_list_reads_back_as_the_same_observations(path):
    document = read(path)
    again = typed(document, write_values(document, layout_of(document)))
    for part in ("low", "high", "weight"):
        np.testing.assert_equal(getattr(used(again), part), getattr(used(document), part))
    assert all(columns(again)[name] == cells for name, cells in columns(document).items() if name != "failed")


def test_no_list_is_offered_that_would_lose_something():
    document = PRESETS["outliers"].example
    assert layout_of(document.but(rows_off=(1,))) is None
    assert layout_of(document.but(data=Table({"x": np.arange(5000.0)}))) is None
    assert layout_of(document.but(data=Table({"x": [1], "note": ["a b"]}))).columns == ("x", "note")


def test_draws_survive_the_passage_to_totals_and_back():
    totals = entered(typed(entered(starting_document(), "values"), "HTTH H"), "totals")
    assert (columns(totals), totals.draws) == ({"k": [3], "n": [5]}, "10011")
    assert columns(entered(totals, "values")) == {"x": [1, 0, 0, 1, 1]}


def test_values_become_their_summary_and_the_user_is_told():
    values = [1, 4, 2.5, 9]
    document = typed("mean_sd", " ".join(map(str, values)))
    summarised, note = with_way(document, "totals", used(document).rows)
    assert summarised.summary == Summary(4, np.mean(values), pytest.approx(np.std(values, ddof=1)))
    assert "4 rows were replaced" in note
    with pytest.raises(ModelError, match="Censored"):
        entered(typed("mean_sd", "1 2+"), "totals")


@pytest.mark.parametrize("key", PRESETS)
def test_every_way_leads_to_every_other(key):
    for first in ways(PRESETS[key].example):
        document = entered(PRESETS[key].example, first)
        assert way_of(document) == first
        for second in ways(document) if document.data.rows else ():
            changed = entered(document, second)
            assert way_of(changed) == second
            used(changed)


@pytest.mark.parametrize("upper", ["life > 0.5", 't == "a"'])
def test_a_faulty_upper_end_leaves_the_values_listed_plainly(upper):
    document = PRESETS["lifetime"].example
    document = document.but(likelihood=document.likelihood.but(observed_upper=upper))
    assert write_values(document, layout_of(document)).split()[:3] == ["3", "8", "12"]
