import pytest
from numpy.testing import assert_allclose

from mapgui.families import FAMILIES
from mapgui.families.fitting import from_mean_sd, from_quantiles

CONTINUOUS = [name for name, family in FAMILIES.items() if not family.discrete]


def typical(family):
    return [each.typical for each in family.arguments]


def other_member(family):
    return [value if name == "df" else 1.7 * value for name, value in family.named(*typical(family)).items()]


def test_a_median_and_a_percentile_give_a_beta():
    assert_allclose(
        from_quantiles(FAMILIES["beta"], (0.5, 0.3), (0.9, 0.5), (1, 1)), (3.2637, 7.1851), atol=5e-5
    )


@pytest.mark.parametrize("name", CONTINUOUS)
def test_a_member_is_recovered_from_two_quantiles(name):
    family = FAMILIES[name]
    low, high = family.quantile([0.05, 0.8], *other_member(family))
    assert_allclose(
        from_quantiles(family, (0.05, low), (0.8, high), typical(family)), other_member(family), atol=1e-9
    )


@pytest.mark.parametrize("name", [name for name in CONTINUOUS if "cauchy" not in name])
def test_a_member_is_recovered_from_its_mean_and_sd(name):
    family = FAMILIES[name]
    mean, sd = map(float, family.moments(*other_member(family)))
    assert_allclose(from_mean_sd(family, mean, sd, typical(family)), other_member(family), atol=1e-9)


@pytest.mark.parametrize(
    ("name", "mean", "sd", "reason"),
    [
        ("beta", 0.5, 0.6, "must be below 0.5"),
        ("gamma", -1, 1, "must be above 0"),
        ("cauchy", 0, 1, "has no sd"),
        ("exponential", 2, 1, "is always 2"),
    ],
)
def test_a_wish_that_cannot_be_met_is_refused(name, mean, sd, reason):
    with pytest.raises(ValueError, match=reason):
        from_mean_sd(FAMILIES[name], mean, sd, typical(FAMILIES[name]))
