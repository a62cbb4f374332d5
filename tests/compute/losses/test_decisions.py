"""Best guesses and expected losses, against closed forms and SciPy."""

import numpy as np
import pytest
from driving import case
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from mapgui import solve
from mapgui.compute.losses import Risks, decision_section
from mapgui.model.document import Component, Derived, Document, Likelihood, Loss, Unknown


def part(family, weight=1.0, **args):
    return Component(family, args, weight)


def believing(*prior, **limits):
    """A document without data, whose posterior is this prior."""
    return Document(
        format=1,
        unknowns=(Unknown("t", prior=prior, **limits),),
        likelihood=Likelihood("normal", "x", {"mean": "t", "sd": 1}),
    )


def decide(document, kind, **parameters):
    document = document.but(loss=Loss(kind, **parameters))
    return decision_section(document, solve(document).solution)


def answer(section):
    return section["action"], section["expected_loss"]


def near(*values, within=1e-7):
    return pytest.approx(values, abs=within)


GAMMA = believing(part("gamma", shape=3, rate=2), lower=0)
NORMAL = believing(part("normal", mean=3, sd=2))
CAUCHY = believing(part("cauchy", location=1, scale=1))
SPIKE_BESIDE_HILL = believing(part("normal", 0.2, mean=0, sd=0.01), part("normal", 0.8, mean=5, sd=1))
POINT_BESIDE_HILL = believing(part("point", 0.3, at=0), part("normal", 0.7, mean=1.5, sd=1))
POISSON = believing(part("poisson", rate=7.3), kind="integer", lower=0, upper=200)


def test_the_standard_losses_on_a_skewed_posterior():
    gamma = stats.gamma(3, scale=0.5)
    assert answer(decide(GAMMA, "squared")) == near(1.5, 0.75)
    median, upper = gamma.ppf([0.5, 0.9])
    assert answer(decide(GAMMA, "absolute")) == near(median, gamma.expect(lambda t: abs(t - median)))
    pinball = gamma.expect(lambda t: 9 * (t - upper), lb=upper) + gamma.expect(lambda t: upper - t, ub=upper)
    assert answer(decide(GAMMA, "pinball", under=9, over=1)) == near(upper, pinball)


@pytest.mark.parametrize("tolerance", [1e-12, 1e-8, 1e-5, 0.01, 0.5, 3, 30])
def test_zero_one_has_equal_densities_at_the_ends_of_its_window(tolerance):
    # ((g + t) / (g - t))^2 = exp(4t)
    assert decide(GAMMA, "zero_one", tolerance=tolerance)["action"] == pytest.approx(
        tolerance / np.tanh(tolerance), abs=1e-6
    )


def test_zero_one_leaves_the_higher_peak_for_the_heavier_one():
    narrow, wide = (decide(SPIKE_BESIDE_HILL, "zero_one", tolerance=each) for each in (0.02, 0.5))
    assert answer(narrow) == near(0, 1 - 0.2 * special.erf(2 / 2**0.5), within=1e-6)
    assert answer(wide) == near(5, 1 - 0.8 * special.erf(0.5 / 2**0.5))


def test_zero_one_at_an_edge_and_on_a_plateau():
    rising = believing(part("beta", alpha=4, beta=1), lower=0, upper=1)
    assert answer(decide(rising, "zero_one", tolerance=0.1)) == near(0.9, 0.8**4)
    assert answer(decide(rising, "zero_one", tolerance=3)) == near(0.5, 0)
    assert answer(decide(believing(part("uniform", low=2, high=6)), "zero_one", tolerance=1)) == near(4, 0.5)
    poles = believing(part("beta", alpha=0.5, beta=0.5), lower=0, upper=1)
    assert answer(decide(poles, "zero_one", tolerance=0.1)) == near(0.1, stats.beta.sf(0.2, 0.5, 0.5))


def test_a_tolerance_of_zero():
    always_wrong = decide(GAMMA, "zero_one", tolerance=0)
    assert answer(always_wrong) == near(1, 1)
    assert "probability 1" in always_wrong["note"]
    assert answer(decide(POINT_BESIDE_HILL, "zero_one", tolerance=0)) == near(0, 0.7)
    assert answer(decide(POISSON, "zero_one", tolerance=0)) == near(7, 1 - stats.poisson.pmf(7, 7.3))


def test_a_window_keeps_hold_of_a_point_mass_and_leans_toward_the_density():
    missed = 0.7 * (1 - np.diff(stats.norm.cdf([0, 0.6], 1.5))[0])
    assert answer(decide(POINT_BESIDE_HILL, "zero_one", tolerance=0.3)) == near(0.3, missed)
    assert answer(decide(POINT_BESIDE_HILL, "formula", expression="abs(guess - t) > 0.3")) == near(
        0.3, missed
    )


@pytest.mark.parametrize("c", [1e-7, 0.3, -2, 40, -300])
def test_linex_finds_its_mass_however_far_in_the_tail(c):
    assert answer(decide(NORMAL, "linex", asymmetry=c)) == pytest.approx((3 - 2 * c, 2 * c * c), rel=1e-7)


@pytest.mark.parametrize("c", [5, -1.999, 1e4])
def test_linex_on_an_exponential_tail(c):
    assert decide(GAMMA, "linex", asymmetry=c)["action"] == pytest.approx(3 * np.log1p(c / 2) / c, rel=1e-7)


@pytest.mark.parametrize(
    ("document", "kind", "parameters"),
    [
        (believing(part("student_t", df=2, location=0, scale=1)), "squared", {}),
        (CAUCHY, "absolute", {}),
        (CAUCHY, "pinball", {"under": 1, "over": 2}),
        (CAUCHY, "formula", {"expression": "(guess - t)^2"}),
        (CAUCHY, "formula", {"expression": "max(3 * (t - guess), guess - t)"}),
        (GAMMA, "linex", {"asymmetry": -2}),
        (believing(part("student_t", df=30, location=0, scale=1)), "linex", {"asymmetry": 0.001}),
        (believing(part("lognormal", log_mean=0, log_sd=0.1), lower=0), "linex", {"asymmetry": -0.01}),
        (believing(part("uniform", low=0, high=1)), "formula", {"expression": "((guess - t)^2 + 1) / t"}),
    ],
)
def test_an_infinite_expected_loss_has_no_action(document, kind, parameters):
    section = decide(document, kind, **parameters)
    assert answer(section) == (None, None)
    assert section["infinite"] and "infinite" in section["note"]


def test_a_bounded_loss_is_finite_on_any_tail():
    assert answer(decide(CAUCHY, "zero_one", tolerance=1)) == near(1, 0.5)
    assert answer(decide(CAUCHY, "formula", expression="log(1 + (guess - t)^2)")) == near(
        1, np.log(4), within=1e-6
    )


@pytest.mark.parametrize("document", [GAMMA, SPIKE_BESIDE_HILL, POINT_BESIDE_HILL, POISSON])
@pytest.mark.parametrize(
    ("expression", "kind", "parameters"),
    [
        ("(guess - t)^2", "squared", {}),
        ("abs(guess - t)", "absolute", {}),
        ("where(guess < t, 3 * (t - guess), guess - t)", "pinball", {"under": 3, "over": 1}),
        ("max(3 * (t - guess), guess - t)", "pinball", {"under": 3, "over": 1}),
        ("abs(guess - t) > 1", "zero_one", {"tolerance": 1}),
        ("exp(guess - t) - (guess - t) - 1", "linex", {"asymmetry": 1}),
    ],
)
def test_a_typed_loss_agrees_with_the_built_in_one(document, expression, kind, parameters):
    typed = decide(document, "formula", expression=expression)
    assert answer(typed) == near(*answer(decide(document, kind, **parameters)), within=1e-6)


def test_a_formula_may_ask_for_a_guess_far_from_the_truth():
    assert answer(decide(GAMMA, "formula", expression="(guess - log(t))^2")) == near(
        special.digamma(3) - np.log(2), float(special.polygamma(1, 3))
    )
    assert decide(NORMAL, "formula", expression="(guess - 1000 * t)^2")["action"] == pytest.approx(
        3000, abs=1e-3
    )
    assert decide(NORMAL, "formula", expression="1e6 + (guess - t)^2")["action"] == pytest.approx(3, abs=1e-6)


def test_a_formula_that_allows_only_some_guesses():
    chance = believing(part("beta", alpha=12, beta=8), lower=0, upper=1)
    score = decide(chance, "formula", expression="-t * log(guess) - (1 - t) * log(1 - guess)")
    assert answer(score) == near(0.6, stats.bernoulli.entropy(0.6))
    assert answer(decide(NORMAL, "formula", expression="(guess - t)^2 + 100 * (guess > 2)")) == near(2, 5)


def test_a_formula_with_a_switch_that_cannot_be_undone():
    gamma = stats.gamma(3, scale=0.5)
    section = decide(GAMMA, "formula", expression="abs(guess - t * exp(t / 4))")
    assert section["action"] == pytest.approx(gamma.median() * np.exp(gamma.median() / 4), abs=1e-6)


def test_a_narrow_window_that_cannot_be_undone():
    # Within a share s of a gamma's truth: (1 + s)^3 / (1 - s)^3 = exp(4 s g / (1 - s^2)).
    section = decide(GAMMA, "formula", expression="abs(guess - t) > 0.01 * t")
    assert section["action"] == pytest.approx(3 * np.log(1.01 / 0.99) * 0.9999 / 0.04, abs=1e-6)


def test_a_formula_without_a_minimum_says_so():
    for expression, word in (
        ("guess * t", "falling"),
        ("exp(-guess)", "falling"),
        ("(guess - sqrt(t))^2", "undefined"),
        ("exp(20 * (guess - t)) - 20 * (guess - t)", "too large"),
    ):
        section = decide(NORMAL, "formula", expression=expression)
        assert answer(section) == (None, None)
        assert word in section["note"] and not section["infinite"]


def test_a_narrow_valley_at_a_lesser_peak():
    spike = believing(part("normal", 0.999, mean=0, sd=1), part("normal", 0.001, mean=7, sd=1e-6))
    assert decide(spike, "formula", expression="-exp(-((guess - t) / 1e-4)^2)")["action"] == pytest.approx(7)


def test_many_integers():
    wide = believing(part("poisson", rate=40_000.5), kind="integer", lower=0, upper=100_000)
    median = stats.poisson.median(40_000.5)
    assert decide(wide, "formula", expression="abs(guess - t)")["action"] == median
    assert decide(wide, "formula", expression="guess != t")["action"] == 40_000
    built_in = decide(wide, "zero_one", tolerance=50)
    assert answer(decide(wide, "formula", expression="abs(guess - t) > 50")) == near(
        *answer(built_in), within=1e-10
    )
    assert decide(wide, "linex", asymmetry=1)["action"] == pytest.approx(40_000.5 * (1 - np.exp(-1)))


def test_listed_hypotheses():
    screening = case("listed-screening")
    assert answer(decision_section(screening, solve(screening).solution)) == (
        "infected",
        pytest.approx(8.788551),
    )
    exact_hit = decide(screening, "zero_one", tolerance=0)
    assert exact_hit["label"] == "healthy"
    assert answer(exact_hit) == near(0, 0.1211449)


def test_two_unknowns():
    document = case("two-normal")
    first, second = (each.name for each in document.unknowns)
    quantities = solve(document).quantities
    assert decide(document, "squared")["action"] == quantities[first].posterior.mean
    about_second = decide(document, "formula", expression=f"abs(guess - {second})")
    assert about_second["about"] == second
    assert about_second["action"] == pytest.approx(quantities[second].posterior.median, rel=1e-6)
    assert decide(document, "linex", asymmetry=1)["infinite"]
    total = quantities[first].posterior.mean + quantities[second].posterior.mean
    assert decide(document, "formula", expression=f"(guess - {first} - {second})^2")[
        "action"
    ] == pytest.approx(total)


def test_a_derived_quantity():
    report = solve(NORMAL.but(derived=(Derived("twice", "2 * t"),)))
    best = (
        Risks(report.document, report.solution, report.quantities["twice"])
        .under(Loss("linex", asymmetry=3))
        .best
    )
    assert best.action == pytest.approx(6 - 3 * 16 / 2)


LOSSES = st.one_of(
    st.sampled_from([Loss("squared"), Loss("absolute")]),
    st.builds(lambda each: Loss("zero_one", tolerance=each), st.floats(0, 4)),
    st.builds(lambda each: Loss("pinball", under=each, over=1), st.floats(0.01, 100)),
    st.builds(lambda each: Loss("linex", asymmetry=each), st.floats(0.05, 3)),
    st.builds(
        lambda form, size: Loss("formula", expression=form.format(size)),
        st.sampled_from(["min(abs(guess - t), {})", "abs(guess - t) > {}", "1 - exp(-(guess - t)^2 / {})"]),
        st.floats(0.05, 3),
    ),
)
PARTS = st.one_of(
    st.builds(part, st.just("normal"), st.floats(0.1, 1), mean=st.floats(-5, 5), sd=st.floats(0.03, 2)),
    st.builds(
        lambda low, width: part("uniform", low=low, high=low + width), st.floats(-5, 5), st.floats(0.1, 3)
    ),
    st.builds(part, st.just("point"), st.floats(0.02, 0.3), at=st.floats(-5, 5)),
)


@given(st.lists(PARTS, min_size=1, max_size=3), LOSSES)
def test_no_guess_beats_the_bayes_action(prior, loss):
    report = solve(believing(*prior))
    risk = Risks(report.document, report.solution, report.quantity).under(loss)
    best = risk.best
    assert risk.at(best.action) == pytest.approx(best.expected_loss, abs=1e-9)
    guesses = [
        *np.linspace(-8, 8, 41),
        *report.posterior.atoms.at,
        *best.action + np.array([-0.01, -1e-4, 1e-4, 0.01]),
    ]
    assert min(map(risk.at, guesses)) >= best.expected_loss - 1e-9


@pytest.mark.parametrize("document", [GAMMA, POINT_BESIDE_HILL, POISSON])
@pytest.mark.parametrize(
    "loss", [Loss("pinball", under=3, over=1), Loss("formula", expression="abs(guess - t) > 1")]
)
def test_the_drawn_curve_is_the_expected_loss(document, loss):
    report = solve(document)
    risk = Risks(document, report.solution, report.quantity).under(loss)
    guesses = np.linspace(-2.01, 12, 200)
    exact = np.array([risk.at(guess) for guess in guesses[::10]])
    assert risk.along(guesses)[::10] == pytest.approx(exact, abs=np.ptp(exact) / 300)


def test_a_formula_of_both_unknowns_owns_up_to_what_it_cannot_do():
    document = case("two-normal")
    assert "digits" in decide(document, "formula", expression="abs(guess - mu) / sigma")["note"]
    diverging = decide(document, "formula", expression="(guess - mu - sigma)^4")
    assert answer(diverging) == (None, None)
    assert "infinite" in diverging["note"]


@pytest.mark.parametrize(
    "loss",
    [
        Loss("absolute"),
        Loss("pinball", under=3, over=1),
        Loss("zero_one", tolerance=0.3),
        Loss("formula", expression="where(guess < t, 3, 1) * abs(guess - t)"),
        Loss("formula", expression="(guess + 9 - log(t))^2"),
        Loss("formula", expression="abs(guess - t) > 0.2"),
    ],
)
def test_a_draft_has_the_digits_that_a_drag_shows(loss):
    report, guesses = solve(GAMMA), [1.9, None, 0.4, 1.2]
    full, draft = (Risks(GAMMA, report.solution, report.quantity, draft=draft) for draft in (False, True))
    assert draft.under(loss).best.action == pytest.approx(full.under(loss).best.action, abs=3e-3)
    assert draft.costs(loss, guesses) == pytest.approx(full.costs(loss, guesses), rel=1e-3, nan_ok=True)


def test_a_draft_knows_an_infinite_loss():
    report, loss = solve(CAUCHY), Loss("formula", expression="(guess - t)^2")
    assert Risks(CAUCHY, report.solution, report.quantity, draft=True).costs(loss, [0.0]) == [np.inf]


def test_a_draft_of_two_unknowns_gives_linex_only_where_the_tails_do_not_count():
    loss = Loss("linex", asymmetry=1.0)
    found = {}
    for name in ("two-bioassay", "two-normal"):
        solution = solve(document := case(name)).solution
        quantity = solution.quantities[document.unknowns[0].name]
        found[name] = [
            Risks(document, solution, quantity, draft=draft).under(loss).best.expected_loss
            for draft in (False, True)
        ]
    assert found["two-bioassay"][1] == pytest.approx(found["two-bioassay"][0], rel=1e-3)
    assert found["two-normal"] == pytest.approx([np.inf, np.nan], nan_ok=True)
