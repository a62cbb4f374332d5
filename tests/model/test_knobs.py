from itertools import pairwise

import pytest
from scipy import stats

from mapgui.families import FAMILIES
from mapgui.model.checking import check
from mapgui.model.document import Component, Unknown
from mapgui.model.errors import ModelError
from mapgui.model.knobs import (
    Ladder,
    add_draw,
    data_knobs,
    move_centre,
    move_width,
    prior_handles,
    prior_knobs,
)
from mapgui.model.presets import PRESETS, starting_document
from mapgui.model.priors import component_shape, with_family, with_quantile_level

CONTINUOUS = [name for name, family in FAMILIES.items() if not family.discrete]


def with_prior(document, family, entry="parameters", **args):
    return document.with_unknown(0, prior=(Component(family, args, entry=entry),))


def prior_args(document):
    return document.unknowns[0].prior[0].args


@pytest.mark.parametrize("key", PRESETS)
def test_every_stop_of_every_slider_is_written_and_read_back(key):
    document = PRESETS[key].example
    for knobs in (prior_knobs, data_knobs):
        for index, knob in enumerate(knobs(document)):
            stops = Ladder.of(knob).stops
            assert knob.value in stops
            assert all(low < high for low, high in pairwise(stops))
            assert len(stops) > 40 or knob.domain.whole
            for stop in stops[::9]:
                assert knobs(knob.write(document, stop))[index].value == stop


def test_sliders_follow_tiny_and_huge_scales():
    for mean, sd in ((1.6e-19, 1e-21), (1e9, 3)):
        stops = Ladder.of(
            prior_knobs(with_prior(PRESETS["mean"].example, "normal", mean=mean, sd=sd))[0]
        ).stops
        assert len(stops) > 40
        assert stops[0] == pytest.approx(mean - 4 * sd, abs=sd / 4)


def test_entry_by_quantiles_and_by_mean_and_sd():
    document = with_prior(starting_document(), "beta", "quantiles", alpha=2, beta=2)
    document = with_quantile_level(with_quantile_level(document, 0, 0.5), 1, 0.9)
    document = prior_knobs(document)[0].write(document, 0.3)
    document = prior_knobs(document)[1].write(document, 0.5)
    assert stats.beta(*prior_args(document).values()).ppf([0.5, 0.9]) == pytest.approx([0.3, 0.5])
    document = with_prior(document, "beta", "mean_sd", alpha=2, beta=2)
    assert prior_args(prior_knobs(document)[1].write(document, 0.1)) == pytest.approx(
        {"alpha": 12, "beta": 12}
    )
    with pytest.raises(ModelError, match=r"0\.6"):
        prior_knobs(document)[1].write(document, 0.6)


def test_draws_keep_their_order():
    document = add_draw(add_draw(starting_document(), False), True)
    assert [knob.value for knob in data_knobs(document)] == [8, 12]
    assert (document.draws[-2:], document.draws.count("1"), len(document.draws)) == ("01", 8, 12)
    assert data_knobs(document)[0].write(document, 3).draws == ""


@pytest.mark.parametrize("family", CONTINUOUS)
def test_another_family_keeps_centre_and_width(family):
    unknown = Unknown("p", lower=0, upper=1)
    shape = component_shape(
        with_family(Component("normal", {"mean": 0.4, "sd": 0.1}), family, unknown), unknown
    )
    assert shape.centre == pytest.approx(0.4, abs=0.005)
    if family not in ("half_normal", "half_cauchy", "exponential"):
        assert shape.width == pytest.approx(0.1, abs=0.005)


@pytest.mark.parametrize("family", [*FAMILIES, "flat", "point", "formula", "polyline"])
@pytest.mark.parametrize("start", [Component("flat"), Component("normal", {"mean": -300, "sd": 2})])
def test_another_family_is_always_valid(family, start):
    document = PRESETS["mean"].example
    component = with_family(start, family, document.unknowns[0])
    assert component.family == family
    check(document.with_unknown(0, prior=(component,)))


@pytest.mark.parametrize("family", CONTINUOUS)
def test_handles_go_where_they_are_put(family):
    urn = starting_document()
    start = with_family(Component("normal", {"mean": 0.3, "sd": 0.1}), family, urn.unknowns[0])
    document = urn.with_unknown(0, prior=(start,))
    assert prior_handles(move_centre(document, 0.2)).centre == pytest.approx(0.2, abs=0.005)
    assert prior_handles(move_width(document, 0.45)).width == pytest.approx(0.45, abs=0.01)


def test_handles_stay_put_where_the_family_cannot_follow():
    urn = starting_document()
    assert move_centre(urn, 1.2) == move_width(urn, 0.5) == urn
    assert prior_handles(move_centre(urn, 0.97)).centre == pytest.approx(0.97, abs=0.005)
    assert prior_handles(with_prior(urn, "flat")) is None
