import datetime
import random
import struct
import zipfile

import openpyxl
import pytest
from effort import FUZZ
from numpy import nan
from numpy.testing import assert_array_equal

from mapgui import ModelError
from mapgui.tables import AmbiguousError, read_table


def xlsx(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def ods(path, rows):
    space = "urn:oasis:names:tc:opendocument:xmlns"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr(
            "META-INF/manifest.xml", f'<manifest:manifest xmlns:manifest="{space}:manifest:1.0"/>'
        )
        archive.writestr(
            "content.xml",
            f'<office:document-content xmlns:office="{space}:office:1.0" xmlns:table="{space}:table:1.0">'
            f'<office:body><office:spreadsheet><table:table table:name="S">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return path


def ods_row(value, across=1, down=1):
    content = "" if value is None else f'office:value-type="float" office:value="{value}"'
    return (
        f'<table:table-row table:number-rows-repeated="{down}">'
        f'<table:table-cell table:number-columns-repeated="{across}" {content}/></table:table-row>'
    )


def xls(path, values):
    """The least that makes an Excel 97 file: a column of numbers, in a compound file's one stream."""

    def record(kind, content=b""):
        return struct.pack("<HH", kind, len(content)) + content

    def entry(name, kind, child, start, size):
        encoded = (name + "\0").encode("utf-16-le")
        return struct.pack("<64sHBBiii36xiQ", encoded, len(encoded), kind, 1, -1, -1, child, start, size)

    begin = [record(0x809, struct.pack("<HH12x", 0x600, kind)) for kind in (5, 16)]
    numbers = b"".join(record(0x203, struct.pack("<HHHd", row, 0, 0, x)) for row, x in enumerate(values))
    book = begin[0] + record(0x85, struct.pack("<IHBB1s", 37, 0, 1, 0, b"S")) + record(0x0A)
    stream = (book + begin[1] + numbers + record(0x0A)).ljust(4096, b"\0")
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10xii4xiiiiii", 62, 3, 0xFFFE, 9, 6, 1, 1, 4096, -2, 0, -2, 0, 0
    )
    chain = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    directory = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 4096)
    path.write_bytes(
        header.ljust(512, b"\xff") + chain.ljust(512, b"\xff") + directory.ljust(512, b"\0") + stream
    )
    return path


def test_a_report_behind_a_cover_sheet(tmp_path):
    day = datetime.date(2024, 3, 1)
    rows = [[None, day, 1.234, True], [None, day, "#DIV/0!", False], [None, day, "0,5", True]]
    report = [[], [None, "Trial of 2024"], [], [None, "day", "mass", "ok"], *rows, [None, "Total", 1.734]]
    path = xlsx(tmp_path / "report.csv", Cover=[["Version", 2], ["See the next sheet"]], Data=report)
    reading = read_table(path)
    assert (reading.options.sheet, reading.options.header, list(reading.lines)) == ("Data", 4, [5, 6, 7])
    assert list(reading.columns["day"]) == ["2024-03-01"] * 3
    assert_array_equal(reading.columns["mass"], [1.234, nan, 0.5])
    assert_array_equal(reading.columns["ok"], [1, 0, 1])
    assert reading.remarks == {"mass": {1: "#DIV/0!"}}
    assert_array_equal(read_table(path, sheet="Data", cells="C4:C5").columns["mass"], [1.234])
    with pytest.raises(ModelError, match="no sheet 'data'; it has 'Cover', 'Data'"):
        read_table(path, sheet="data")


def test_stored_numbers_do_not_settle_typed_ones(tmp_path):
    path = xlsx(tmp_path / "typed.xlsx", S=[["x"], [0.5], [2.125], ["1,234"]])
    with pytest.raises(AmbiguousError, match="1,234"):
        read_table(path)
    assert_array_equal(read_table(path, decimal=",").columns["x"], [0.5, 2.125, 1.234])


def test_ods_and_xls(tmp_path):
    for path in (
        ods(tmp_path / "a.ods", ods_row(1.5) + ods_row(2, down=2)),
        xls(tmp_path / "a.xls", [1.5, 2, 2]),
    ):
        assert_array_equal(read_table(path).columns["value"], [1.5, 2, 2])


@pytest.mark.parametrize("corner", ["XFD1048576", "Z1000000"])
def test_far_apart_cells_are_refused_but_far_formatting_is_not(tmp_path, corner):
    path = xlsx(tmp_path / "far.xlsx", S=[[1], [2]])
    book = openpyxl.load_workbook(path)
    book.active[corner].number_format = "0.0"
    book.save(path)
    assert_array_equal(read_table(path).columns["value"], [1, 2])
    book.active[corner] = 3
    book.save(path)
    with pytest.raises(ModelError, match="at most 20 million cells"):
        read_table(path)


@pytest.mark.parametrize("across", [90, 16_000])
def test_repeats_in_ods_are_refused(tmp_path, across):
    with pytest.raises(ModelError, match="at most 20 million cells"):
        read_table(ods(tmp_path / "repeats.ods", ods_row(1, across, down=1_000_000)))


def test_a_zip_bomb_is_refused(tmp_path):
    path = xlsx(tmp_path / "bomb.xlsx", S=[[1]])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/padding.xml", bytes(210_000_000))
    with pytest.raises(ModelError, match="may unpack to 200 MB"):
        read_table(path)


def test_damaged_workbooks_give_a_table_or_a_message(tmp_path):
    rng = random.Random(2)
    whole = xlsx(tmp_path / "whole.xlsx", S=[["x"], [1], [2]]).read_bytes()
    refused = 0
    for _ in range(150 * FUZZ):
        at = rng.randrange(4, len(whole))
        (tmp_path / "damaged.xlsx").write_bytes(
            whole[:at] + rng.randbytes(2) + whole[at + rng.choice([2, 9999]) :]
        )
        try:
            assert read_table(tmp_path / "damaged.xlsx").columns
        except ModelError:
            refused += 1
    assert refused > 50
