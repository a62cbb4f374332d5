from pathlib import Path

import pytest

from mapgui.compute.observations import observations
from mapgui.model.checking import check
from mapgui.model.errors import ModelError
from mapgui.model.presets import (
    PRESETS,
    data_roles,
    jeffreys_prior,
    recognise,
    starting_document,
    with_data,
    with_preset,
)
from mapgui.model.storage import decode, encode, read
from mapgui.model.table import Table

CASES = Path(__file__).parents[1] / "cases"


def case(name):
    return read(CASES / f"{name}.mapgui")


def key_of(document):
    preset = recognise(document).preset
    return preset and preset.key


def assert_usable(document):
    check(document)
    observations(document.batch, document.parameter_names)


@pytest.mark.parametrize("key", PRESETS)
def test_each_example_is_valid_and_recognised_after_saving(key):
    example = PRESETS[key].example
    assert_usable(example)
    assert key_of(decode(encode(example))) == key
    for index in PRESETS[key].jeffreys:
        check(example.with_unknown(index, prior=jeffreys_prior(example, index)))


@pytest.mark.parametrize(
    ("name", "key"),
    {
        "one-urn-flat": "proportion", "one-no-data": "proportion", "groups-three-arms": "proportion",
        "one-exposure": "rate", "one-vague-gamma": "rate", "one-t-prior": "mean", "one-lasso": "mean",
        "one-tiny-units": "measurements", "one-formula-prior": "spread", "one-censored": "lifetime",
        "one-late-for-a-date": "limit", "one-two-modes": "outliers", "listed-three-coins": "coin",
        "listed-screening": "test", "listed-detector": "signal", "listed-recapture": "recapture",
        "listed-serial-numbers": "serial", "two-normal": "mean_sd", "two-weibull-censored": "weibull",
        "two-bioassay": "dose", "two-eight-schools": "studies", "one-misread-coin": None,
        "one-shifted-exponential": None, "listed-unequal-spread": None, "one-refused-unknown-name": None,
    }.items(),
)  # fmt: skip
def test_reference_cases_are_recognised(name, key):
    assert key_of(case(name)) == key


def test_a_stored_preset_cannot_overrule_the_model():
    assert key_of(starting_document().but(preset="rate")) == "proportion"
    assert key_of(starting_document().but(preset="custom")) is None


def test_order_of_terms_and_of_unknowns_does_not_matter():
    line = PRESETS["line"].example
    turned = line.but(
        unknowns=line.unknowns[::-1], likelihood=line.likelihood.but(args={"sd": 2, "mean": "log(x)*b + a"})
    )
    reading = recognise(turned)
    assert (key_of(turned), reading.unknowns) == ("line", ("a", "b"))
    assert reading.bindings == {"value": "y", "covariate": "log(x)", "sd": 2}


def test_an_untouched_example_gives_way_even_to_a_preset_that_could_read_it():
    assert with_preset(PRESETS["mean"].example, "measurements").document == PRESETS["measurements"].example


def test_the_bound_roles_choose_the_form():
    urn, table = starting_document(), Table({"sex": ["F", "M"], "in": [3, 4], "of all": [5, 9]})
    assert [role.key for role in data_roles(urn) if role.required] == ["value"]
    single = with_data(urn, table, {"value": 'sex == "F"', "frequency": "in"})
    assert (single.likelihood.family, single.likelihood.weight) == ("bernoulli", "in")
    counted = with_data(single, table, {"value": "in", "trials": "`of all`", "group": "sex"})
    assert counted.likelihood.args == {"n": "`of all`", "p": "p"}
    assert (counted.likelihood.group, counted.likelihood.weight) == ("sex", None)
    assert counted.unknowns[0].prior == urn.unknowns[0].prior
    with pytest.raises(ModelError, match="Standard error"):
        with_data(PRESETS["measurements"].example, table, {"value": "in"})


def test_a_custom_model_takes_other_columns():
    table = Table({"yes": [3], "asked": [9]})
    document = with_data(case("one-misread-coin"), table, {"value": "yes", "trials": "asked"})
    assert document.likelihood.args == {"n": "asked", "p": "0.8*p + 0.2*(1 - p)"}


def test_another_preset_keeps_data_that_fit_and_says_when_they_do_not():
    mine = case("one-censored")
    weibull, note = with_preset(mine, "weibull")
    assert (weibull.data, weibull.likelihood.observed_upper) == (mine.data, mine.likelihood.observed_upper)
    assert not note
    urn, note = with_preset(mine, "proportion")
    assert urn.data == starting_document().data
    assert "do not fit" in note


def test_counts_of_trials_are_never_taken_for_measurements():
    mine = starting_document().but(data=Table({"k": [3], "n": [8]}))
    assert with_preset(mine, "coin").document.data == mine.data
    assert with_preset(mine, "outliers").note


@pytest.mark.parametrize(
    "name", ["one-two-modes", "one-censored", "one-tiny-units", "groups-goals", "two-bioassay"]
)
def test_every_change_of_preset_gives_a_valid_document(name):
    for key in PRESETS:
        changed = with_preset(case(name), key).document
        assert key_of(changed) == key
        assert_usable(changed)


def test_jeffreys_prior_uses_the_unknowns_own_name():
    assert jeffreys_prior(case("one-late-for-a-date"), 0)[0].args == {"density": "1 / theta"}
    assert jeffreys_prior(case("one-misread-coin"), 0) is None
    assert jeffreys_prior(starting_document(), 0)[0].args == {"alpha": 0.5, "beta": 0.5}
