import numpy as np
import pytest

from mapgui.numerics import close_in, gauss_rule


def test_gauss_rule_is_exact_up_to_twice_its_order():
    nodes, weights = gauss_rule(6)
    assert [weights @ nodes**power for power in range(12)] == pytest.approx(1 / np.arange(1, 13), rel=1e-14)


@pytest.mark.parametrize("parts", [2, 3, 64])
@pytest.mark.parametrize("side", [1, -1])
def test_closing_in_finds_the_last_float_at_any_scale(parts, side):
    ends = np.array([0.0, 0.3, -7e-200, 5e250, -1.0])
    start = np.full(len(ends), -side * 1e308)
    inside, outside = close_in(lambda x: side * x <= side * ends[:, None], start, -start, parts=parts)
    assert inside.tolist() == ends.tolist()
    assert outside.tolist() == np.nextafter(ends, side * np.inf).tolist()


def test_closing_in_stops_when_near_enough():
    inside, outside = close_in(lambda x: x * x < 2, np.array([1.0]), np.array([2.0]), enough=1e-3)
    assert inside[0] < 2**0.5 < outside[0]
    assert 1e-6 < outside[0] - inside[0] <= 1e-3
