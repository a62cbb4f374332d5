import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from driving import CASES, case
from PySide6.QtGui import QImage

import mapgui
from mapgui.cli import main

URN = str(CASES / "one-urn-informed.mapgui")


def test_solve_prints_the_estimates(capsys):
    assert main(["solve", URN]) == 0
    printed = capsys.readouterr().out
    assert all(text in printed for text in ("Beta(12, 8)", "0.611111", "0.700000", "0.603397"))


def test_json_is_the_report(capsys):
    assert main(["solve", URN, "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == mapgui.solve(mapgui.load(URN)).to_dict()


def test_every_case_prints(capsys):
    for file in CASES.glob("*.mapgui"):
        assert main(["solve", str(file)]) == ("refused" in file.name)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["solve", "absent.mapgui"], "absent.mapgui"),
        (["solve", str(CASES / "one-refused-k-above-n.mapgui")], "11"),
        (["figure", URN, "-o", "urn.jpg"], "urn.jpg"),
        (["figure", URN, "-o", "urn.png", "--size", "9x9"], "9x9"),
        (["figure", URN, "-o", "urn.png", "--view", "los"], "'loss'"),
        (["figure", URN, "-o", "absent/urn.png"], "No such file"),
    ],
)
def test_bad_input_gets_one_line(application, capsys, arguments, cause):
    assert main(arguments) == 1
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert cause in printed.err


def test_solving_never_imports_qt():
    script = "import mapgui, sys; mapgui.solve(mapgui.load(sys.argv[1])).to_dict(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script, URN], text=True).split()
    assert "mapgui.compute.report" in modules
    assert not {"PySide6", "pyqtgraph", "scipy.stats"} & set(modules)


def test_figure_needs_no_display(tmp_path, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    out = tmp_path / "urn.png"
    subprocess.run(
        [sys.executable, "-m", "mapgui", "figure", URN, "-o", out, "--size", "800x500"], check=True
    )
    picture = QImage(str(out))
    assert picture.size().toTuple() == (800, 500)
    assert len({picture.pixel(x, 250) for x in range(800)}) > 10


def test_vector_figures_are_vectors_and_keep_text_as_text(application, tmp_path):
    file = tmp_path / "urn.mapgui"
    mapgui.save(case("one-urn-informed").with_unknown(0, label="dose<LOD & <b>{more}"), file)
    for suffix in ("svg", "pdf"):
        assert main(["figure", str(file), "-o", str(tmp_path / f"urn.{suffix}")]) == 0
    drawing = ElementTree.parse(tmp_path / "urn.svg").getroot()
    assert {"p, dose<LOD & <b>{more}", "MAP 0.611"} <= {text.strip() for text in drawing.itertext()}
    assert drawing.find(".//{*}image") is None
    pdf = (tmp_path / "urn.pdf").read_bytes()
    assert pdf.startswith(b"%PDF")
    assert b"/Subtype /Image" not in pdf


def test_html_report_is_one_harmless_file(application, tmp_path):
    file, out = tmp_path / "urn.mapgui", tmp_path / "urn.html"
    mapgui.save(case("one-urn-informed").but(title="<script>x</script>", notes="<img src=y>"), file)
    assert main(["report", str(file), "-o", str(out)]) == 0
    page = out.read_text(encoding="utf-8")
    assert "<script" not in page
    assert page.count("<img") == page.count('src="data:image/svg+xml') >= 1
    assert all(text in page for text in ("&lt;script&gt;", "Beta(12, 8)", "0.611111", "Method"))
