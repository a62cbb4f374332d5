"""The reference cases: each expected file maps a path into the report to [value, tolerance]."""

import json
from functools import reduce

import pytest
from driving import CASES

import mapgui


def follow(part, key):
    return part[int(key)] if isinstance(part, list) else part[key]


def assert_close(got, want, tolerance, path):
    if isinstance(want, list):
        assert len(got) == len(want), path
        for got_item, want_item in zip(got, want, strict=True):
            assert_close(got_item, want_item, tolerance, path)
    elif want is None or isinstance(want, str):
        assert got == want, path
    else:
        assert got == pytest.approx(want, abs=tolerance, rel=0), path


@pytest.mark.parametrize("file", sorted(CASES.glob("*.mapgui")), ids=lambda file: file.stem)
def test_case_agrees_with_its_reference(file):
    expected = json.loads(file.with_suffix(".expected.json").read_text())
    if "refused" in expected:
        with pytest.raises(mapgui.ModelError, match=expected["refused"][0]):
            mapgui.solve(mapgui.load(file))
        return
    report = mapgui.solve(mapgui.load(file)).to_dict()
    assert json.loads(json.dumps(report, allow_nan=False)) == report
    for path, (want, tolerance) in ({"problem": [None, 0]} | expected).items():
        assert_close(reduce(follow, path.split("/"), report), want, tolerance, path)


def test_a_vanishing_level_gives_the_peak_as_its_region():
    report = mapgui.solve(mapgui.load(CASES / "one-urn-informed.mapgui").but(level=1e-11)).to_dict()
    assert report["unknowns"]["p"]["highest_density"] == [pytest.approx([11 / 18, 11 / 18], abs=1e-7)]
