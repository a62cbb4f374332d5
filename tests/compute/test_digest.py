import pytest
from driving import case

import mapgui
from mapgui.compute.digest import digest


@pytest.mark.parametrize(
    ("name", "title", "row", "value"),
    [
        ("ask-other-scales", "Probability that p > 0.5", "After the data", "0.82"),
        ("ask-other-scales", "odds = p / (1 - p)", "MAP", "1.22222"),
        ("groups-three-arms", "Probability of having the highest p", "B", "0.893"),
        ("groups-goals", "Group away: rate", "Mean", "1.70000"),
        ("one-spike-and-slab", "Weights of the prior's components, after the data", "All at 0.5", "0.280222"),
        ("listed-detector", "Posterior probabilities", "smoke", "0.05"),
        ("listed-detector", "Decision", "Best decision", "smoke"),
        ("listed-detector", "Probability of a wrong decision", "ML rule, overall", "0.0912112"),
        ("two-bioassay", "a and b together", "Joint MAP", "0.847, 7.75"),
    ],
)
def test_sections(name, title, row, value):
    sections = {section.title: section.rows for section in digest(mapgui.solve(case(name)))}
    assert {each: text for each, text, _ in sections[title]}[row] == value
