"""The presets, as data: their likelihoods, Jeffreys' priors and examples."""

from collections.abc import Mapping
from math import inf

from mapgui.families.domain import BINARY, COUNT, NON_NEGATIVE, POSITIVE, POSITIVE_COUNT
from mapgui.model.document import FORMAT, Component, Document, Hypothesis, Labels, Likelihood, Prior, Unknown
from mapgui.model.presets.forms import UPPER, Form, Preset, Role, form
from mapgui.model.table import Cells, Table

VALUE = Role("value", "Value", "x")
SUCCESSES = Role("value", "Successes", "k", COUNT)
OUTCOME = Role("value", "Outcome", "x", BINARY)
EVENTS = Role("value", "Count", "y", COUNT)
TIME = Role("value", "Time", "t", NON_NEGATIVE)
SERIAL = Role("value", "Serial number", "x", POSITIVE_COUNT)
ESTIMATE = Role("value", "Estimate", "y")
DOSE = Role("covariate", "Dose", "dose")
TRIALS = Role("trials", "Trials", "n", COUNT)
EXPOSURE = Role("exposure", "Exposure", "t", POSITIVE)
SIZE = Role("size", "Sample size", "n", POSITIVE_COUNT)
ERROR = Role("error", "Standard error", "se", POSITIVE)
SD = Role("sd", "Known sd", "sd", POSITIVE, default=1)
CENTRE = Role("centre", "Known mean", "mean", default=0)
SCALE = Role("scale", "Scatter", "scale", POSITIVE, default=1)

_TRIALS = (
    form("binomial", SUCCESSES, TRIALS, n="trials", p="first", totals="trials"),
    form("bernoulli", OUTCOME, p="first"),
)
_KNOWN_SD = (
    form("normal", VALUE, SD, mean="first", sd="sd"),
    form(
        "normal", Role("value", "Mean", "mean"), SIZE, SD, mean="first", sd="sd / sqrt(size)", totals="mean"
    ),
)


def _prior(family: str, **args: float | str) -> Prior:
    return (Component(family, dict(args)),)


_FLAT = _prior("flat")
_RECIPROCAL = _prior("formula", density="1 / first")


def _unknown(name: str, label: str, prior: Prior, lower: float | None = None) -> Unknown:
    return Unknown(name, prior=prior, label=label, lower=lower)


def _listed(name: str, label: str, *hypotheses: tuple[str, float, float]) -> Unknown:
    return Unknown(name, "listed", hypotheses=tuple(Hypothesis(*each) for each in hypotheses), label=label)


def _preset(
    key: str,
    title: str,
    forms: tuple[Form, ...],
    unknowns: tuple[Unknown, ...],
    data: Mapping[str, Cells | float],
    jeffreys: tuple[Prior, ...] = (),
    second_within: tuple[float | None, float | None] | None = None,
    **more: object,
) -> Preset:
    """`data` gives the example's column, or its one number, for each role of the first form.

    `second_within` limits the second unknown's neutral prior, where its far values would give the first
    unknown a spike at 0 and no mean.
    """
    roles = {role.key: role for role in (*forms[0].all_roles, UPPER)}
    columns = {roles[key].column: cells for key, cells in data.items() if not isinstance(cells, int | float)}
    numbers = {key: cells for key, cells in data.items() if isinstance(cells, int | float)}
    bindings = {key: numbers.get(key, roles[key].column) for key in data}
    likelihood = forms[0].filled(Likelihood(""), [unknown.name for unknown in unknowns], bindings)
    example = Document(format=FORMAT, unknowns=unknowns, likelihood=likelihood, data=Table(columns))
    neutral = (
        {1: (jeffreys[1][0].but(lower=second_within[0], upper=second_within[1]),)} if second_within else {}
    )
    return Preset(key, title, forms, example.but(**more), dict(enumerate(jeffreys)), neutral)


_ONE_UNKNOWN = (
    _preset(
        "proportion", "A proportion: successes in trials", _TRIALS,
        (_unknown("p", "the share of red balls", _prior("beta", alpha=1, beta=1), 0).but(upper=1),),
        {"value": [7], "trials": [10]}, (_prior("beta", alpha=0.5, beta=0.5),),
        labels=Labels("red", "black", "drawn"),
    ),
    _preset(
        "rate", "A rate, from counts and exposure",
        (
            form("poisson", EVENTS, EXPOSURE, rate="first * exposure", totals="exposure"),
            form("poisson", EVENTS, rate="first"),
        ),
        (_unknown("rate", "events per unit of exposure", _prior("gamma", shape=3, rate=2), 0),),
        {"value": [12], "exposure": [4]}, (_prior("formula", density="1 / sqrt(first)"),),
    ),
    _preset(
        "mean", "A mean, with known sd", _KNOWN_SD[::-1],
        (_unknown("mu", "the true mean", _prior("normal", mean=100, sd=10)),),
        {"value": [115], "size": [4], "sd": 15}, (_FLAT,),
    ),
    _preset(
        "measurements", "Measurements, each with its error",
        (form("normal", VALUE, ERROR, mean="first", sd="error"),),
        (_unknown("mu", "the true value", _prior("normal", mean=9.5, sd=0.3)),),
        {"value": [9.9, 9.6, 10.2], "error": [0.2, 0.3, 0.5]}, (_FLAT,),
    ),
    _preset(
        "spread", "A spread, about a known mean",
        (form("normal", VALUE, CENTRE, mean="centre", sd="first"),),
        (_unknown("sigma", "the standard deviation", _prior("lognormal", log_mean=0, log_sd=0.5), 0),),
        {"value": [-2.1, 0.6, 1.8, -0.9, 2.7, -1.4, 0.2, -3, 1.1], "centre": 0}, (_RECIPROCAL,),
    ),
    _preset(
        "lifetime", "A waiting time or lifetime",
        (form("exponential", TIME, rate="1 / first"), form("exponential", TIME, rate="first")),
        (_unknown("life", "the mean lifetime", _prior("inverse_gamma", shape=8, scale=160), 0),),
        {"value": [3, 8, 12, 17, 21, 26, 33, 47, 58, 85]}, (_RECIPROCAL,),
    ),
    _preset(
        "limit", "An upper limit",
        (form("uniform", Role("value", "Value", "x", NON_NEGATIVE), low="0", high="first"),),
        (_unknown("limit", "the largest possible value", _prior("gamma", shape=12, rate=1), 0),),
        {"value": [2.3, 6.8, 4.1]}, (_RECIPROCAL,),
    ),
    _preset(
        "outliers", "A location, with outliers",
        (
            form(
                "student_t", VALUE, SCALE, Role("df", "Tails, df", "df", POSITIVE, default=3),
                df="df", location="first", scale="scale",
            ),
            form("cauchy", VALUE, SCALE, location="first", scale="scale"),
        ),
        (_unknown("mu", "the centre", _prior("normal", mean=4, sd=1.5)),),
        {"value": [4.6, 5.1, 5.4, 5.9, 14], "scale": 1, "df": 3}, (_FLAT,),
    ),
)  # fmt: skip

_DISCRETE = (
    _preset(
        "coin", "Which coin?", _TRIALS,
        (_listed("p", "the chance of heads", ("fair", 0.8, 0.5), ("bent", 0.15, 0.7), ("trick", 0.05, 0.9)),),
        {"value": [7], "trials": [10]}, labels=Labels("heads", "tails", "tosses"),
    ),
    _preset(
        "test", "A diagnostic test", (form("table", Role("value", "Result", "result")),),
        (_listed("state", "the patient's state", ("healthy", 0.99, 0), ("ill", 0.01, 1)),),
        {"value": ["positive"]},
        likelihood=Likelihood(
            "table", "result", outcomes=("negative", "positive"), probabilities=((0.95, 0.05), (0.1, 0.9))
        ),
    ),
    _preset(
        "signal", "A signal in noise", _KNOWN_SD,
        (_listed("signal", "the level that was sent", ("absent", 0.8, 0), ("present", 0.2, 2)),),
        {"value": [1.4], "sd": 1},
    ),
    _preset(
        "recapture", "A population's size, by recapture",
        (
            form(
                "hypergeometric", Role("value", "Marked again", "k", COUNT),
                Role("marked", "Marked first", "marked", COUNT, default=30),
                Role("drawn", "Caught later", "caught", COUNT, default=25),
                population="first", marked="marked", drawn="drawn", totals="row",
            ),
        ),
        (Unknown("N", "integer", _FLAT, label="the population's size", lower=1, upper=500),),
        {"value": [7], "marked": 30, "drawn": 25},
    ),
    _preset(
        "serial", "A population's size, by serial numbers",
        (form("discrete_uniform", SERIAL, low="1", high="first"),),
        (Unknown("N", "integer", _FLAT, label="how many were made", lower=1, upper=300),),
        {"value": [19, 42, 56, 73]},
    ),
)  # fmt: skip

_TWO_UNKNOWNS = (
    _preset(
        "mean_sd", "A mean and an sd, both unknown",
        (form("normal", VALUE, mean="first", sd="second", totals="mean_sd"),),
        (
            _unknown("mu", "the true mean", _prior("normal", mean=10, sd=3)),
            _unknown("sigma", "the standard deviation", _prior("lognormal", log_mean=0.5, log_sd=0.7), 0),
        ),
        {"value": [11.2, 13.5, 9.8, 12.1, 14.4, 11.7]}, (_FLAT, _RECIPROCAL),
    ),
    _preset(
        "skewed", "Skewed amounts, with non-detects",
        (form("lognormal", Role("value", "Amount", "x", POSITIVE), log_mean="log(first)", log_sd="second"),),
        (
            _unknown("typical", "the median amount", _prior("lognormal", log_mean=0, log_sd=1), 0),
            _unknown("spread", "the sd of the logs", _prior("half_normal", scale=2), 0),
        ),
        {
            "value": [-inf, -inf, 0.6, 0.8, 1.1, 1.3, 1.9, 2.8, 5.2],
            "upper": [0.5, 0.5, 0.6, 0.8, 1.1, 1.3, 1.9, 2.8, 5.2],
        },
        (_RECIPROCAL, _RECIPROCAL), second_within=(None, 5),
    ),
    _preset(
        "weibull", "Weibull lifetimes, some unfinished",
        (form("weibull", TIME, shape="second", scale="first"),),
        (
            _unknown("life", "the typical lifetime", _prior("lognormal", log_mean=4, log_sd=0.8), 0),
            _unknown("shape", "how wear speeds up", _prior("gamma", shape=2, rate=1), 0),
        ),
        {"value": [14, 27, 35, 42, 51, 58, 60, 60], "upper": [14, 27, 35, 42, 51, 58, inf, inf]},
        (_RECIPROCAL, _RECIPROCAL), second_within=(0.2, None),
    ),
    _preset(
        "line", "A straight line",
        (
            form(
                "normal", Role("value", "Response", "y"), Role("covariate", "Predictor", "x"), SD,
                mean="first + second * covariate", sd="sd",
            ),
        ),
        (
            _unknown("a", "the intercept", _prior("normal", mean=0, sd=3)),
            _unknown("b", "the slope", _prior("normal", mean=0, sd=0.5)),
        ),
        {"covariate": [1, 2, 3, 4, 5, 6], "value": [1.4, 3.1, 2.6, 4.5, 4.2, 6.1], "sd": 1}, (_FLAT, _FLAT),
    ),
    _preset(
        "dose", "Dose and response",
        (
            form(
                "binomial", Role("value", "Responses", "k", COUNT), DOSE, TRIALS,
                n="trials", p="logistic(first + second * covariate)",
            ),
            form("bernoulli", OUTCOME, DOSE, p="logistic(first + second * covariate)"),
        ),
        (
            _unknown("a", "the log odds at dose 0", _prior("normal", mean=0, sd=3)),
            _unknown("b", "the log odds gained per unit of dose", _prior("normal", mean=0, sd=2)),
        ),
        {"covariate": [0, 1, 2, 3, 4], "value": [1, 2, 4, 8, 9], "trials": [10] * 5},
    ),
    _preset(
        "studies", "Pooled studies, with a spread between",
        (form("normal", ESTIMATE, ERROR, mean="first", sd="sqrt(error^2 + second^2)"),),
        (
            _unknown("mu", "the average effect", _prior("normal", mean=0, sd=5)),
            _unknown("tau", "the spread between studies", _prior("half_normal", scale=3), 0),
        ),
        {"value": [1.2, 4.8, 2.9, -0.6, 3.5, 6.1], "error": [1.1, 1.4, 0.8, 1.6, 1, 2]},
    ),
    _preset(
        "cauchy", "Cauchy location and scale", (form("cauchy", VALUE, location="first", scale="second"),),
        (
            _unknown("location", "the centre", _prior("normal", mean=0, sd=5)),
            _unknown("scale", "the half width", _prior("lognormal", log_mean=0, log_sd=1), 0),
        ),
        {"value": [-6.3, 0.4, 1.1, 1.5, 2.2, 3.4, 17]}, (_FLAT, _RECIPROCAL),
    ),
)  # fmt: skip

SHELVES = (_ONE_UNKNOWN, _DISCRETE, _TWO_UNKNOWNS)
PRESETS = {preset.key: preset for shelf in SHELVES for preset in shelf}
