import re
from base64 import b64decode

import pytest
from driving import case, layout_faults
from PySide6.QtCore import QPoint

import mapgui
from mapgui.ui.export.figures import encoded, posed
from mapgui.ui.export.html_report import html_report
from mapgui.ui.plot.widget import Plot
from mapgui.ui.style import Style
from mapgui.ui.views import VIEWS
from mapgui.ui.views.base import View

SUITED = {
    "groups": "groups-three-arms",
    "joint": "two-bioassay",
    "fit": "two-bioassay",
    "table": "listed-three-coins",
}


@pytest.mark.parametrize("entry", VIEWS, ids=lambda entry: entry.name)
def test_every_view_exports_whole_and_as_vectors(application, entry):
    report = mapgui.solve(case(SUITED.get(entry.name, "ask-other-scales")))
    with posed(report, entry, Style()) as paper:
        drawing = encoded(paper, (1600, 1000), ".svg")
        assert layout_faults(paper.findChild(View)) == []
    assert drawing.count(b"<text") > 5
    assert drawing.count(b"<image") == (entry.name == "joint")


def test_a_report_draws_each_group_and_says_which_is_which(application):
    report = mapgui.solve(case("groups-three-arms"))
    drawings = re.findall(rb'alt="Posterior of [^>]*base64,([^"]*)', html_report(report))
    named = [re.search(r">Group ([^<]*)<", b64decode(each).decode())[1].strip() for each in drawings]
    assert named == list(report.groups)


def test_an_svg_clips_each_plot_where_it_stands(application):
    """Qt's own reader ignores clipping, which browsers obey."""
    entry = next(entry for entry in VIEWS if entry.name == "loss")
    with posed(mapgui.solve(case("loss-squared")), entry, Style()) as paper:
        drawing = encoded(paper, (1920, 1200), ".svg").decode()
        plots = [plot for plot in paper.findChildren(Plot) if plot.isVisible()]
        edges = [2 * (plot.mapTo(paper, QPoint()).x() + plot.picture.canvas.area.left()) for plot in plots]
    starts = [float(x) for x in re.findall(r'<clipPath[^>]*>\s*<path[^>]* d="M([\d.]+),', drawing)]
    assert len(edges) == 2
    assert all(pytest.approx(edge, abs=1) in starts for edge in edges)
