from pathlib import Path

import numpy as np
import pytest

import mapgui
from mapgui.model.document import Derived

URN = mapgui.load(Path(__file__).parents[2] / "cases" / "ask-other-scales.mapgui")


@pytest.mark.parametrize("formula", ["p / (1 - p)", "p * (1 - p)", "log(p)", "abs(p - 0.6)", "sin(9 * p)"])
def test_a_drag_shows_what_its_release_will(formula):
    document = URN.but(derived=(Derived("g", formula),))
    draft, final = (mapgui.solve(document, draft=rough).to_dict()["derived"]["g"] for rough in (True, False))
    near = 2e-3 * final["sd"]
    assert draft["map"] == pytest.approx(final["map"], abs=near)
    assert draft["median"] == pytest.approx(final["median"], abs=near)
    assert draft["central"] == pytest.approx(final["central"], abs=near)
    assert np.ravel(draft["highest_density"]) == pytest.approx(np.ravel(final["highest_density"]), abs=near)
