from pathlib import Path

import numpy as np
import pytest

import mapgui
from mapgui.model.document import Component, Derived
from mapgui.model.presets import PRESETS

URN = mapgui.load(Path(__file__).parents[2] / "cases" / "ask-other-scales.mapgui")


@pytest.mark.parametrize("formula", ["p / (1 - p)", "p * (1 - p)", "log(p)", "abs(p - 0.6)", "sin(9 * p)"])
def test_a_drag_shows_what_its_release_will(formula):
    document = URN.but(derived=(Derived("g", formula),))
    draft, final = (mapgui.solve(document, draft=rough).to_dict()["derived"]["g"] for rough in (True, False))
    near = 2e-3 * final["sd"]
    assert draft["map"]["kind"] == final["map"]["kind"]
    assert draft["map"]["value"] == pytest.approx(final["map"]["value"], abs=near)
    assert draft["mean"] == pytest.approx(final["mean"], abs=near)
    assert draft["median"] == pytest.approx(final["median"], abs=near)
    assert draft["central"] == pytest.approx(final["central"], abs=near)
    assert np.ravel(draft["highest_density"]) == pytest.approx(np.ravel(final["highest_density"]), abs=near)


@pytest.mark.parametrize(("df", "formula"), [(1, "mu"), (2, "mu^2"), (30, "exp(mu)"), (5, "1 / mu")])
def test_a_drag_shows_no_mean_where_there_is_none(df, formula):
    prior = Component("student_t", {"df": df, "location": 3, "scale": 0.1})
    document = PRESETS["outliers"].example.without_data().with_unknown(0, prior=(prior,))
    report = mapgui.solve(document.but(derived=(Derived("g", formula),)), draft=True)
    assert report.quantities["g"].posterior.mean is None
