import random

import numpy as np
import pytest
from effort import FUZZ
from numpy import inf, nan
from numpy.testing import assert_array_equal

from mapgui import ModelError
from mapgui.progress import Cancelled, Progress, watching
from mapgui.tables import AmbiguousError, Options, Text, read, read_table, read_text

XY = {"x": [1, 2, 4], "y": [0.5, 2.25, 7]}


def assert_columns(reading, expected):
    assert list(reading.columns) == list(expected)
    for name, values in expected.items():
        assert (reading.columns[name].dtype == object) == isinstance(values[0], str)
        assert_array_equal(reading.columns[name], values)


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1,0.5\n2,2.25\n4,7\n",
        "x;y\r\n1;0,5\r\n2;2,25\r\n4;7",
        "x\ty\r1\t0,5\r2\t2,25\r4\t7\r",
        "  x     y\n  1   0.5\n  2  2.25\n  4     7\n",
        "x y\n1 0,5\n2 2,25\n4 7\n",
        '"x","y"\n"1","0,5"\n"2","2,25"\n"4","7"\n',
        " x , y \n 1 , .5\n\n +2, 2.25e0\n   \n4., 7\n,\n,\n",
        "x,y,\n1,0.5,\n2,2.25,\n4,7,\n",
        "x,y\n1,0.5,\n2,2.25,\n4,7,\n",
        "sep=;\nx;y\n1;0.5\n2;2.25\n4;7\n",
        "Results, as of May 2024\n\nx,y\n1,0.5\n2,2.25\n4,7\n",
        "Results,\n,\nx,y\n1,0.5\n2,2.25\n4,7\n,\nSource: the lab,\n",
        "Run:,7\nOperator:,Ann\n\nx,y\n1,0.5\n2,2.25\n4,7\n",
        "# Two readings, 3 each, made\n  in a hurry (1987)\n\nx\ty\n1\t0.5\n# 9\t9\n2\t2.25\n4\t7\n",
        "# x y\n1 0.5\n2 2.25\n4 7\n",
        "Trial 3 of the second run\nx y\n1 0.5\n2 2.25\n4 7\nend of file\n",
        "Input,Output\nx,y\n1,0.5\n2,2.25\n4,7\n",
        "x,y\n(s),kg\n1,0.5\n2,2.25\n4,7\n",
        "x,y\n1,0.5\n2,2.25\n4,7\nTotal,9.75\nMean,3.25\n",
        "x,y\n1,0.5\n2,2.25\n4,7\n\n7,9.75\n",
        "x,y\n1,0.5\n2,2.25\nx,y\n4,7\n",
        "x,y\n1,0.5\n2,2.25,checked twice\n4,7\n",
        "```csv\nx,y\n1,0.5\n2,2.25\n4,7\n```\n",
        "| x | y |\n|---|--:|\n| 1 | 0.5 |\n| 2 | 2.25 |\n| 4 | 7 |\n",
        "\ufeffx,y\n１,50%\n2,$2.25\n4,7\n",
    ],
)
def test_untidy_text_reads_like_the_clean_file(text):
    assert_columns(read_text(text), XY)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[1.5, 2,\n 4]", {"value": [1.5, 2, 4]}),
        ("x <- c(1.5, 2, NA)", {"value": [1.5, 2, nan]}),
        ("[1] 1.5 2.0\n[3] 4.0\n", {"value": [1.5, 2, 4]}),
        ("x\n10⁴\n1.5×10⁻²\n2.5D+01\n12¹\n", {"x": [1e4, 0.015, 25, nan]}),
        ("x\n7%\n12,5 %\nNA\n-0,1%\n", {"x": [0.07, 0.125, nan, -0.001]}),
        ("ND\n1.5\nND\n2\n", {"value": [nan, 1.5, nan, 2]}),
        ("1 200\n12 050\n", {"value": [1200, 12050]}),
        (",0\n0,1.5\n1,2.5\n", {"column 1": [0, 1], "0": [1.5, 2.5]}),
        ("Points,3\nGain,2\nx,y\n1,0.5\n2,2.25\n4,7\n", XY),
        ("x\n4.1\n5.2\n9.3\n7.4\n\n6.5\n", {"x": [4.1, 5.2, 9.3, 7.4]}),
        ("x,,\n1,n,3\n2,,\n4,,\n", {"x": [1, 2, 4], "column 2": ["n", "", ""], "column 3": [3, nan, nan]}),
        ("g,x\nA,1\n,2\nB,4\n,8\n", {"g": ["A", "A", "B", "B"], "x": [1, 2, 4, 8]}),
        ("g,x\nA,1\n,2\nB,4\nA,8\n", {"g": ["A", "", "B", "A"], "x": [1, 2, 4, 8]}),
        (
            "ok,g\nYes,AA\nyes,Aa\nYes,aa\nNo,aa\n",
            {"ok": ["Yes"] * 3 + ["No"], "g": ["AA", "Aa", "aa", "aa"]},
        ),
    ],
)
def test_the_habits_of_other_programs_and_of_people(text, expected):
    assert_columns(read_text(text), expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,1\n1.5,2.2\n2.5,3.1\n3.5,4.0\n", "may only number the columns"),
        ("k\n1\n1\n0\n1\n1\n4\n", "Row 7 equals the sum"),
        ("day;x\n01.02;1.200\n02.02;950\n", "'1.200' in the column 'x' is ambiguous"),
    ],
)
def test_each_answer_to_a_doubt_settles_it(text, cause):
    with pytest.raises(AmbiguousError, match=cause) as raised:
        read_text(text)
    readings = [read(Text(text), answer) for answer in raised.value.answers.values()]
    assert len({sum(np.sum(column) for column in each.columns.values()) for each in readings}) == 2


def test_a_web_page_is_refused_and_a_code_for_missing_is_mentioned():
    with pytest.raises(ModelError, match="web page"):
        read_text("<html>\n<table><tr><td>1</td></tr></table>")
    assert "-999 is read as a number" in read_text("x\n1.5\n-999\n2\n").notes[0]


def test_columns_side_by_side_become_groups():
    reading = read_text("old,new\n1,<2\n3,lost\n7,\n,5\n", stacked=True)
    assert_columns(reading, {"group": ["old"] * 3 + ["new"] * 3, "value": [1, 3, 7, 2, nan, 5]})
    assert reading.censored["value"].tolist() == [0, 0, 0, -1, 0, 0]
    assert reading.remarks == {"value": {4: "lost"}}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0,435\n0,512\n", [0.435, 0.512]),
        ("0,435\n1,2\n3\n", [0.435, 1.2, 3]),
        ("1,05\n2,5\n", [1.05, 2.5]),
        ("value\n1,5\n2,297\n", [1.5, 2.297]),
        ("value\n1,234\n1,234,567\n12\n", [1234, 1234567, 12]),
        ("value\n1,234\n2,500.5\n", [1234, 2500.5]),
        ("value\n1.234\n2.500,5\n", [1234, 2500.5]),
        ("value\n1 234,5\n1\u202f000\n1'500\n1,00,000\n", [1234.5, 1000, 1500, 100000]),
        ("value\n0.5\n0,435\n", [0.5, 0.435]),
        ("1.234\n9.812\n", [1.234, 9.812]),
        ("−2.5\n(3)\n4-\n-1E-3\n", [-2.5, -3, -4, -0.001]),
        ("12.5%\n7 %\n", [0.125, 0.07]),
        ("TRUE\nfalse\nTrue\n", [1, 0, 1]),
        ("NA\n1\nn/a\n-\n2\n.\nNaN\n", [nan, 1, nan, nan, 2, nan, nan]),
        ("1\n2\nbroken\n3\n", [1, 2, nan, 3]),
        ("1\n2\n4\nTotal: 7\n", [1, 2, 4]),
        ("1\n2\n3\n\nMean\n2\n", [1, 2, 3]),
        ("value\nND\n0.5\n0.7\n", [nan, 0.5, 0.7]),
        ("1\ninf\n", [1, inf]),
        ("3.5, 4, 1, 12", [3.5, 4, 1, 12]),
        ("3 4 1 12\n", [3, 4, 1, 12]),
        ("1,5; 2,5; 4", [1.5, 2.5, 4]),
        ("7", [7]),
        ("heads\ntails\ntails\n", ["heads", "tails", "tails"]),
        ("H T T H H", ["H", "T", "T", "H", "H"]),
        ("value\nNew York\nRome\nNA\nnone\n", ["New York", "Rome", "", "none"]),
        ("value\n2024-03-01\n1.2.2024\n3/4/24\n", ["2024-03-01", "1.2.2024", "3/4/24"]),
    ],
)
def test_one_column(text, values):
    assert_columns(read_text(text), {"value": values})


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("k,n\n1,234\n2,500\n", {"k": [1, 2], "n": [234, 500]}),
        ("1,5;2,5\n3,5;4\n", {"column 1": [1.5, 3.5], "column 2": [2.5, 4]}),
        ("1,0.5\n2,0.25\n", {"column 1": [1, 2], "column 2": [0.5, 0.25]}),
        ("100 200\n300 400\n", {"column 1": [100, 300], "column 2": [200, 400]}),
        ("a,1\nb,spilt\nc,3\nd,4\n", {"column 1": list("abcd"), "column 2": [1, nan, 3, 4]}),
        ('"g";"k"\n"1";"a";5\n"2";"b";6\n', {"row": [1, 2], "g": ["a", "b"], "k": [5, 6]}),
        ("k n\nAnn 1 5\nBob 2 6\n", {"row": ["Ann", "Bob"], "k": [1, 2], "n": [5, 6]}),
        ("a,a,,a 2\n1,2,3,4\n", {"a": [1], "a 3": [2], "column 3": [3], "a 2": [4]}),
        ("site,2023,2024\na,1,2\nb,3,4\n", {"site": ["a", "b"], "2023": [1, 3], "2024": [2, 4]}),
        ("a;b\n1.500;0,5\n12;2\n", {"a": [1500, 12], "b": [0.5, 2]}),
        ('g,x\n"a, ""b""\nc",1\n5" nail,2\n', {"g": ['a, "b" c', '5" nail'], "x": [1, 2]}),
        ("g,x,y\na,1\nb,2,3\nc,4\n", {"g": list("abc"), "x": [1, 2, 4], "y": [nan, 3, nan]}),
        (
            "g,x\na,1\nb,2\nTotal ab,3\nc,5\nd,6\nTotal cd,11\nTotal,14\n",
            {"g": list("abcd"), "x": [1, 2, 5, 6]},
        ),
        ("g,x\nP,1\nK,2\nTotal N,9\nN,4\n", {"g": ["P", "K", "Total N", "N"], "x": [1, 2, 9, 4]}),
        ("g,x\na,1\nb,2\n,3\n", {"g": ["a", "b"], "x": [1, 2]}),
        ("g,x\nA,spilt\nB,1\nC,2\n", {"g": list("ABC"), "x": [nan, 1, 2]}),
        ("Results, May\ng,x\nB,1\nC,2\n", {"g": list("BC"), "x": [1, 2]}),
        ("a,b\nNA,NA\n1,2\n", {"a": [nan, 1], "b": [nan, 2]}),
        ("limit,x\nmin,1\nmax,2\n", {"limit": ["min", "max"], "x": [1, 2]}),
        ("x\tNa\n1\t2\n", {"x": [1], "Na": [2]}),
        ("m,s\n1,2\n3,4\n", {"m": [1, 3], "s": [2, 4]}),
        ("arm,won\na,yes\nb,no\na,no\n", {"arm": list("aba"), "won": ["yes", "no", "no"]}),
        ("heights\t170\t182\t165\n", {"heights": [170, 182, 165]}),
    ],
)
def test_tables(text, columns):
    assert_columns(read_text(text), columns)


@pytest.mark.parametrize(
    "text", ["x\n1,234\n2,500\n", "1,234\n2,500\n", 'g,x\na,"1,234"\nb,"2,500"\n', "g;x\na;1,234\nb;2,500\n"]
)
def test_thousands_or_decimals_is_asked(text):
    with pytest.raises(AmbiguousError, match=r"'1,234'.*ambiguous.*decimal=','.*1\.234.*decimal='\.'.*1234"):
        read_text(text)
    assert_array_equal([*read_text(text, decimal=",").columns.values()][-1], [1.234, 2.5])
    assert_array_equal([*read_text(text, decimal=".").columns.values()][-1], [1234, 2500])


@pytest.mark.parametrize(
    "text",
    [
        "1,5\n2,7\n",
        "Mass, kg\n1,5\n2,7\n",
        "g;x\na;1.250\n",
        "980\n1.250\n",
        "A\n1\n2\n\nB\n3\n4\n",
        "1,234.5\n2,500.5\n",
    ],
)
def test_each_answer_settles_the_question_differently(text):
    with pytest.raises(AmbiguousError) as asked:
        read_text(text)
    readings = {str(read(Text(text), options).columns) for options in asked.value.answers.values()}
    assert len(readings) == len(asked.value.answers) > 1


def test_evidence_at_the_end_of_a_long_file_counts():
    column = read_text("x\n" + "1,234\n" * 40_000 + "0,5\n").columns["x"]
    assert (column[0], column[-1], len(column)) == (1.234, 0.5, 40_001)


def test_censored_cells_keep_their_number_and_bounds():
    reading = read_text('c\n"<0.006"\n" 0.016"\n≥ 5\n12+\n')
    assert_array_equal(reading.columns["c"], [0.006, 0.016, 5, 12])
    assert_array_equal(reading.bounds("c"), [[-inf, 0.016, 5, 12], [0.006, 0.016, inf, inf]])


def test_what_is_not_read_is_reported():
    reading = read_text("Title\n\nt,d\n66,0\n80,NA\n31,Accident\n50,1\nTotal,1\n")
    assert reading.remarks == {"d": {2: "Accident"}}
    assert list(reading.lines) == [4, 5, 6, 7]
    assert "'Accident' in 'd' (row 6 of the file)" in reading.notes[-1]
    assert "Row 8" in reading.notes[1]


def test_a_last_value_that_happens_to_be_the_sum_is_kept_and_mentioned():
    reading = read_text("1\n1\n2\n4\n")
    assert_columns(reading, {"value": [1, 1, 2, 4]})
    assert "equals the sum" in reading.notes[0]


@pytest.mark.parametrize(
    ("text", "options", "columns"),
    [
        ("1;2\n3;4\n5;6\n", {"header": 1}, {"1": [3, 5], "2": [4, 6]}),
        ("a\nb\nc\n", {"header": 0}, {"value": list("abc")}),
        ("a,b,c\n1,2,3\n4,5,6\n7,8,9\n", {"cells": "B1:C3"}, {"b": [2, 5], "c": [3, 6]}),
        ("a,b,c\n1,2,3\n4,5,6\n", {"cells": "b:b"}, {"b": [2, 5]}),
        ("1 2 3\n4 5 6\n7\n", {"across": True}, {"value": [1, 2, 3, 4, 5, 6, 7]}),
        ("Title\nk,1,2\nn,5,6\n", {"across": True}, {"k": [1, 2], "n": [5, 6]}),
        ("a:b\n1:2\n", {"separator": ":"}, {"a": [1], "b": [2]}),
    ],
)
def test_options(text, options, columns):
    assert_columns(read_text(text, **options), columns)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", {}, "no data"),
        ("a,b,c\n", {}, "no rows below"),
        ("a,b\n1,2\n3,1,234\n5,6\n", {}, "Row 3 has 3 cells where the table has 2"),
        ("g,h,x\na,b,1\nBasel, Stadt,c,2\nd,e,3\n", {}, "Row 3 has 4 cells"),
        ("a b c\n1 2 3\n4   6\n7 8 9\n", {}, "Row 3 has 2 cells.*NA"),
        ('g,x\na,1\n"b,2\nc,3\n', {}, "Row 3 opens a quote"),
        ("g,x\na,1,5\nb,2\nc,3,25\n", {}, "Row 2 has more cells than the header.*decimal marks"),
        ("1\n", {"cells": "A1-B2"}, "range must be like"),
        ("1\n", {"decimal": ";"}, "decimal mark must be"),
        ("1\n", {"header": 9}, "Row 9 cannot be the header"),
    ],
)
def test_refusals_name_the_cause(text, options, cause):
    with pytest.raises(ModelError, match=cause):
        read_text(text, **options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    path = tmp_path / "towns.csv"
    path.write_text("Ort;Größe\nZürich;1,5\nMünchen;2\n", encoding=encoding)
    assert_columns(read_table(path), {"Ort": ["Zürich", "München"], "Größe": [1.5, 2]})


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ","), (" ", ".")])
def test_a_long_file_is_read_exactly(separator, mark):
    rng = np.random.default_rng(1)
    values = rng.normal(size=12_000) * 10.0 ** rng.integers(-20, 20, 12_000)
    values[rng.integers(0, 12_000, 300)] = nan
    rows = [f'"g{i % 3}"{separator}{value!r}'.replace(".", mark) for i, value in enumerate(values.tolist())]
    rows.insert(7_000, "")
    reading = read_text("\n".join([f"g{separator}x", *rows]))
    assert_columns(reading, {"g": ["g0", "g1", "g2"] * 4_000, "x": values})
    assert reading.lines[-1] == 12_002


def test_reading_can_be_cancelled():
    with watching(Progress(cancelled=True)), pytest.raises(Cancelled):
        read_text("1\n2\n")


def test_limits_are_named(tmp_path):
    path = tmp_path / "large.csv"
    with path.open("wb") as file:
        file.truncate(200_000_001)
    with pytest.raises(ModelError, match="at most 200 MB"):
        read_table(path)
    with pytest.raises(ModelError, match="at most 5 million rows"):
        read_text("1\n" * 5_001_000)
    with pytest.raises(ModelError, match=r"'absent\.csv' cannot be read"):
        read_table(tmp_path / "absent.csv")


def test_any_bytes_give_a_table_or_a_message():
    rng = random.Random(4)
    pieces = [*"0123456789", *",,;\t  \n\n\n\r\"'.-+<%#e|=()\0é−", "NA", "Total", "x", "1,234", "inf", "---"]
    pieces += ["[", "]", "[1] ", "10⁴", "×10^", "ND", "Yes", "yes", "\n0\n"]
    tables = 0
    for _ in range(3_000 * FUZZ):
        content = "".join(rng.choices(rng.sample(pieces, rng.randint(2, 20)), k=rng.randint(0, 50)))
        options = Options(
            separator=rng.choice([None] * 6 + [",", " ", ""]),
            header=rng.choice([None] * 6 + [0, 1, 2]),
            across=rng.choice([None] * 6 + [True]),
            stacked=rng.choice([None] * 9 + [True]),
            cells=rng.choice([None] * 9 + ["B2:C9"]),
        )
        try:
            reading = read(Text(rng.randbytes(40) if rng.random() < 0.02 else content), options)
        except ModelError:
            continue
        assert {len(column) for column in reading.columns.values()} == {len(reading.lines)}
        tables += 1
    assert tables > 1_000
