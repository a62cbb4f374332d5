"""The manual's samples run, and its reference keeps up with the code."""

import re
from pathlib import Path

import pytest

import mapgui
from mapgui.families import FAMILIES
from mapgui.model import document
from mapgui.tables import Options

DOCS = Path(__file__).parents[1] / "docs"


def page(name):
    return (DOCS / f"{name}.md").read_text(encoding="utf-8")


def sample(name, language):
    return re.search(rf"```{language}\n(.*?)```", page(name), re.DOTALL)[1]


def test_the_python_sample_solves_the_sample_document(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("faults.mapgui").write_text(sample("format", "json"))
    Path("scores.csv").write_text("name;score\na;1,5\nb;<0,5\nc;2\n")
    names = {}
    exec(sample("scripting", "python"), names)
    # Gamma(2 + 12, 1 + 7)
    assert names["report"]["unknowns"]["rate"]["map"]["value"] == pytest.approx(13 / 8)
    assert mapgui.load("copy.mapgui") == names["document"]
    assert list(names["reading"].columns["score"]) == [1.5, 0.5, 2]


def test_every_key_family_and_argument_is_documented():
    parts = ("Document", "Unknown", "Component", "Hypothesis", "Likelihood", "Loss", "ViewState", "Summary")
    keys = {key for part in parts for key in getattr(document, part).__struct_fields__}
    for names, text in (
        (keys, page("format") + page("losses")),
        (FAMILIES, page("families")),
        (vars(Options()), page("scripting")),
    ):
        assert [name for name in names if f"`{name}`" not in text] == []
