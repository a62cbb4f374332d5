import math

import pytest

from mapgui import ModelError
from mapgui.model.numbers import read_number, show, telling_digits


@pytest.mark.parametrize(
    ("text", "value"),
    [("0,5", 0.5), ("0,435", 0.435), (" 1e-3 ", 0.001), ("1/3", 1 / 3), ("−2", -2), ("95%", 0.95),
     ("1,000,000", 1e6), ("1 000", 1000), ("1,234.5", 1234.5), ("inf", math.inf)],
)  # fmt: skip
def test_numbers_as_people_type_them(text, value):
    assert read_number(text) == value


@pytest.mark.parametrize("text", ["", "-", "1e", "nan", "1/0", "1,000", "1_0", "1 2", "1.2.3"])
def test_unclear_numbers_are_refused(text):
    with pytest.raises(ModelError):
        read_number(text)


def test_shown_numbers():
    assert [show(0.7, pad=True), show(123456.7), show(1.6034e-19), show(-0.0)] == [
        "0.7000",
        "123457",
        "1.603e-19",
        "0",
    ]


def test_digits_tell_values_apart_but_ignore_rounding_noise():
    assert telling_digits([0.61111, 0.61114], spread=0.1) == 5
    assert telling_digits([0.7, 0.7 + 1e-15], spread=0.1) == 4
    assert telling_digits([1e9 + 0.5], spread=0.01) >= 12
