import json
import math
import os
import random
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from driving import CASES, case
from effort import FUZZ

import mapgui
from mapgui import ModelError
from mapgui.model import storage
from mapgui.model.custom import with_kind
from mapgui.model.document import Summary
from mapgui.model.table import Table

URN = json.loads((CASES / "one-urn-flat.mapgui").read_text())


def test_every_case_comes_back_the_same():
    for file in CASES.glob("*.mapgui"):
        document = storage.read(file)
        assert storage.decode(storage.encode(document)) == document


def test_awkward_data_come_back_the_same():
    data = Table(
        {
            "k": [math.inf, None, -0.0, 1e22, 0.1 + 0.2, 10.0],
            'a "b".0,': ["1.0,", None, "µ", "inf", "=1", "x"],
        }
    )
    back = storage.decode(storage.encode(case("one-urn-flat").but(data=data))).data
    np.testing.assert_array_equal(back.columns["k"], data.columns["k"])
    assert back.columns['a "b".0,'].tolist() == ["1.0,", "", "µ", "inf", "=1", "x"]


def test_a_byte_order_mark_is_harmless():
    assert storage.decode(json.dumps(URN).encode("utf-8-sig")) == case("one-urn-flat")


def unknown(**changes):
    return {"unknowns": [URN["unknowns"][0] | changes]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2, "novelty": 1}, "format 2.*newer"),
        ({"levl": 0.9}, "levl"),
        ({"level": "high"}, "'level' must be a number; it is \"high\""),
        ({"level": 95}, "level must be between 0 and 1; it is 95"),
        ({"data": {"k": [1, 2], "n": [3]}}, "'k' has 2, 'n' has 1"),
        ({"data": {"k": [[1]], "n": [3]}}, "'k'.*row 1"),
        ({"unknowns": URN["unknowns"] * 3}, "one or two unknowns"),
        ({"questions": ["q > 0"]}, "'q'"),
        ({"loss": {"kind": "pinball", "under": 1}}, "over"),
        ({"loss": {"kind": "squared", "tolerance": 1}}, "tolerance"),
        (unknown(kind="real"), "real"),
        (unknown(lower=2), "below its upper limit, 1; it is 2"),
        (unknown(prior=[{"family": "betta"}]), "Did you mean 'beta'"),
        (unknown(prior=[{"family": "beta", "args": {"alpha": 1, "b": 1}}]), "'b'"),
        (
            unknown(prior=[{"family": "normal", "args": {"mean": 0, "sd": -0.1}}]),
            "Prior sd must be above 0; it is -0.1",
        ),
        (unknown(prior=[{"family": "flat", "weight": 0}]), "all 0"),
        (unknown(prior=[{"family": "polyline", "args": {"x": [1, 0], "y": [1, 1]}}]), "point 2"),
    ],
)
def test_refusal_names_the_field_and_value(tmp_path, change, message):
    file = tmp_path / "bad.mapgui"
    file.write_text(json.dumps(URN | change))
    with pytest.raises(ModelError, match=message):
        mapgui.load(file)


@pytest.mark.parametrize(
    "content", [b"", b'{"format": 1, "unkn', b"\xff\xfe{", b"[" * 100_000, b"[1]"], ids=len
)
def test_damaged_file_is_refused(content):
    with pytest.raises(ModelError):
        storage.decode(content)


def test_oversized_file_is_refused_unread(tmp_path):
    file = tmp_path / "huge.mapgui"
    file.touch()
    os.truncate(file, storage.MAX_FILE_BYTES + 10**6)
    with pytest.raises(ModelError, match="200 MB"):
        mapgui.load(file)


def mutated(value, rng):
    if isinstance(value, dict | list) and value and rng.random() < 0.88:
        key = rng.choice(list(value)) if isinstance(value, dict) else rng.randrange(len(value))
        value[key] = mutated(value[key], rng)
        return value
    return rng.choice(
        [
            None,
            True,
            -1,
            0,
            0.5,
            3,
            10**30,
            1e300,
            1e-300,
            "",
            "p",
            "x",
            "flat",
            "listed",
            [],
            [1],
            {},
            {"a": 1},
        ]
    )


def test_mutated_documents_are_solved_or_refused():
    rng, solved = random.Random(1), 0
    files = sorted(CASES.glob("*.mapgui"))
    for _ in range(600 * FUZZ):
        content = json.dumps(mutated(json.loads(rng.choice(files).read_text()), rng))
        print(content)
        with suppress(ModelError):
            json.dumps(mapgui.solve(storage.decode(content.encode())).to_dict(), allow_nan=False)
            solved += 1
    assert solved > 20


def test_a_document_that_would_not_open_again_is_not_saved(tmp_path):
    with pytest.raises(ModelError, match="level"):
        mapgui.save(case("one-urn-flat").but(level=math.nan), tmp_path / "urn.mapgui")
    assert not list(tmp_path.iterdir())


def test_saving_keeps_a_link_and_the_permissions(tmp_path):
    file, link = tmp_path / "urn.mapgui", tmp_path / "link.mapgui"
    file.touch(0o600)
    link.symlink_to(file)
    mapgui.save(case("one-urn-flat"), link)
    assert link.is_symlink()
    assert (file.stat().st_mode & 0o777, mapgui.load(file)) == (0o600, case("one-urn-flat"))


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")
@pytest.mark.parametrize(
    "mishap",
    [
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))",
        "import os; os.fsync = lambda _: os.kill(os.getpid(), 9)",
    ],
    ids=["full disk", "kill"],
)
def test_a_failed_save_leaves_the_old_file_whole(tmp_path, mishap):
    file = tmp_path / "urn.mapgui"
    mapgui.save(case("one-urn-flat"), file)
    before = file.read_bytes()
    script = f"import mapgui, sys; file = sys.argv[1]; new = mapgui.load(file).but(title='new'); {mishap}; "
    script += "mapgui.save(new, file)"
    assert subprocess.run([sys.executable, "-c", script, file], capture_output=True).returncode
    assert file.read_bytes() == before


def test_long_columns_come_back_the_same_wherever_their_commas_fall():
    rng = np.random.default_rng(1)
    texts = ['a","b,c', ",", "],[", "\\", "plain", ""]
    data = Table({"x": rng.normal(size=120_000), "note": [texts[i] for i in rng.integers(6, size=120_000)]})
    document = case("one-urn-flat")
    document = document.but(data=data, earlier=(document.batch.but(data=data),))
    assert storage.decode(storage.encode(document)) == document


def test_a_count_past_64_bits_is_refused_by_name():
    document = case("two-normal").without_data().but(summary=Summary(10**30, 1.0, 1.0))
    with pytest.raises(ModelError, match="at most 1e18"):
        mapgui.solve(storage.decode(storage.encode(document)))


def test_a_vast_range_made_whole_keeps_its_limits_as_floats():
    document = with_kind(case("one-formula-prior").with_unknown(0, upper=1e300), 0, "integer").document
    assert isinstance(document.unknowns[0].upper, float)
    with suppress(ModelError):
        mapgui.solve(document)
