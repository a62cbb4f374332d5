"""Two unknowns against closed forms, and against sums over dense grids of scipy.stats densities."""

import math
from dataclasses import dataclass

import numpy as np
import pytest
from scipy import optimize, special, stats

from mapgui.compute.joint import solve_joint
from mapgui.model.document import Batch, Component, Document, Likelihood, Summary, Unknown
from mapgui.model.errors import ModelError
from mapgui.model.table import Table
from mapgui.progress import Cancelled, Progress, watching

LEVELS = np.array([0.005, 0.025, 0.25, 0.5, 0.75, 0.975, 0.995])


def unknown(name, family="flat", lower=None, upper=None, **args):
    return Unknown(name=name, lower=lower, upper=upper, prior=(Component(family=family, args=args),))


def model(first, second, family, data, **args):
    likelihood = Likelihood(family, None if family == "formula" else "y", args)
    return Document(format=1, unknowns=(first, second), likelihood=likelihood, data=Table(data))


def mean_and_sd(y):
    spread = unknown("b", "formula", lower=0, density="1/b")
    return model(unknown("a"), spread, "normal", {"y": y}, mean="a", sd="b")


def line(x, y, first=None, second=None, family="normal", **args):
    args = args or {"mean": "a + b * x", "sd": 1}
    return model(first or unknown("a"), second or unknown("b"), family, {"x": x, "y": y}, **args)


def iqr(reference):
    return reference.ppf(0.75) - reference.ppf(0.25)


def assert_marginal(solution, name, reference, mode=None):
    posterior, within = solution.quantities[name].posterior, 1e-3 * iqr(reference)
    assert posterior.quantile(LEVELS) == pytest.approx(reference.ppf(LEVELS), abs=within, rel=0)
    for found, expected in ((posterior.mean, reference.mean()), (posterior.sd, reference.std())):
        assert found == (pytest.approx(expected, abs=within, rel=0) if np.isfinite(expected) else None)
    if mode is not None:
        assert posterior.maximum.value == pytest.approx(mode, abs=within, rel=0)


def assert_point(found, expected, references):
    for value, wanted, reference in zip(found.values(), expected, references, strict=True):
        assert value == pytest.approx(wanted, abs=1e-4 * iqr(reference), rel=0)


@dataclass
class Gridded:
    """A marginal from the masses of cells."""

    edges: np.ndarray
    masses: np.ndarray

    def ppf(self, levels):
        return np.interp(levels, np.append(0, np.cumsum(self.masses)), self.edges)

    def mean(self):
        return self.masses @ middles(self.edges)

    def std(self):
        return math.sqrt(self.masses @ (middles(self.edges) - self.mean()) ** 2)


def middles(edges):
    return (edges[1:] + edges[:-1]) / 2


def assert_agrees_with_grid(document, log_density, a, b, *, peak=True):
    solution = solve_joint(document)
    heights = log_density(middles(a)[:, None], middles(b))
    masses = heights + np.log(np.diff(a)[:, None] * np.diff(b))
    total = special.logsumexp(masses)
    references = [Gridded(edges, np.exp(masses - total).sum(axis=axis)) for edges, axis in ((a, 1), (b, 0))]
    assert solution.cautions == ()
    assert solution.log_evidence == pytest.approx(total, abs=2e-4)
    for name, reference in zip("ab", references, strict=True):
        assert_marginal(solution, name, reference)
    if peak:
        row, column = np.unravel_index(heights.argmax(), heights.shape)
        options = {"xatol": 1e-10, "fatol": 1e-13}
        start = [middles(a)[row], middles(b)[column]]
        best = optimize.minimize(lambda at: -log_density(*at), start, method="Nelder-Mead", options=options)
        assert_point(solution.joint_map, best.x, references)
    return solution


def stretched(centre, scale, reach, cells=900):
    return centre + scale * np.sinh(np.linspace(-reach, reach, cells + 1))


@pytest.mark.parametrize(("start", "step"), [(0, 1), (1990, 1), (1.7e9, 3600), (-3e-6, 1e-9)])
@pytest.mark.parametrize("prior_sd", [math.inf, 50.0])
def test_a_line_far_from_the_origin_is_a_thin_ridge(start, step, prior_sd):
    steps = np.arange(12.0)
    x, y = start + step * steps, 3 + 0.4 * steps + np.random.default_rng(1).normal(size=12)
    slope = unknown("b", "normal", mean=0, sd=0.2 / step) if prior_sd < math.inf else None
    solution = solve_joint(line(x, y, second=slope))
    variance = 1 / (np.var(x) * 12 + (step / 0.2) ** 2 * bool(slope))
    b = variance * (x - x.mean()) @ y
    a = y.mean() - b * x.mean()
    references = (
        stats.norm(a, math.sqrt(1 / 12 + variance * x.mean() ** 2)),
        stats.norm(b, math.sqrt(variance)),
    )
    for name, reference in zip("ab", references, strict=True):
        assert_marginal(solution, name, reference, reference.mean())
    assert_point(solution.joint_map, (a, b), references)
    assert_point(solution.joint_ml, np.polynomial.Polynomial.fit(x, y, 1).convert().coef, references)
    assert solution.cautions == ()


@pytest.mark.parametrize("rows", [2, 3, 4, 9, 5000])
@pytest.mark.parametrize(("centre", "scale"), [(0, 1), (3e-12, 1e-14), (-2e17, 1e15), (1e6, 1e-2)])
def test_mean_and_sd_have_heavy_tails_at_any_scale(rows, centre, scale):
    y = centre + scale * np.random.default_rng(rows).normal(size=rows)
    solution, squares = solve_joint(mean_and_sd(y)), rows * np.var(y)
    mean = stats.t(rows - 1, y.mean(), math.sqrt(squares / rows / (rows - 1)))
    sd = stats.gengamma((rows - 1) / 2, -2, scale=math.sqrt(squares / 2))
    assert_marginal(solution, "a", mean, y.mean())
    spread = solution.quantities["b"].posterior
    assert spread.quantile(LEVELS[:-1]) == pytest.approx(sd.ppf(LEVELS[:-1]), abs=1e-3 * iqr(sd), rel=0)
    assert spread.maximum.value == pytest.approx(math.sqrt(squares / rows), abs=1e-3 * iqr(sd), rel=0)
    expected = math.sqrt(squares / 2) * special.poch((rows - 1) / 2, -0.5)
    assert spread.mean == (pytest.approx(expected, abs=1e-3 * iqr(sd), rel=0) if rows > 2 else None)
    assert (spread.sd is None) == (rows <= 3)
    assert_point(solution.joint_map, (y.mean(), math.sqrt(squares / (rows + 1))), (mean, sd))
    assert_point(solution.joint_ml, (y.mean(), math.sqrt(squares / rows)), (mean, sd))
    assert (solution.log_evidence, solution.cautions) == (None, ())


def test_a_summary_stands_for_its_rows():
    y = np.array([4.1, 5.3, 3.8, 6.0, 4.9])
    document = mean_and_sd([]).but(summary=Summary(5, y.mean(), y.std(ddof=1)))
    assert_marginal(solve_joint(document), "a", stats.t(4, y.mean(), stats.sem(y)))


def test_a_funnel():
    first = unknown("a", "normal", mean=0, sd=3)
    document = model(first, unknown("b"), "normal", {"y": [0.0]}, mean="b", sd="exp(a / 2)")
    solution = solve_joint(document)
    assert_marginal(solution, "a", stats.norm(0, 3), 0)
    v = np.linspace(-30, 30, 4001)
    weights, neck = special.softmax(-(v**2) / 18), solution.quantities["b"].posterior
    for at in (1e-3, 0.1, 1, 30):
        assert neck.cdf(at) == pytest.approx(weights @ special.ndtr(at / np.exp(v / 2)), abs=2e-5)
    assert neck.sd == pytest.approx(math.exp(9 / 4), abs=1e-3)
    assert solution.joint_map == pytest.approx({"a": -4.5, "b": 0}, abs=1e-4)


@pytest.mark.parametrize("rows", [3, 6, 400])
def test_a_uniform_with_both_ends_unknown_has_cliffs(rows):
    y = np.random.default_rng(rows).uniform(20, 27, rows)
    solution = solve_joint(model(unknown("a"), unknown("b"), "uniform", {"y": y}, low="a", high="b"))
    top, width = solution.quantities["b"].posterior, np.ptp(y)
    reference = stats.pareto(rows - 2, y.min(), width)
    assert top.quantile(LEVELS[:-1]) == pytest.approx(reference.ppf(LEVELS[:-1]), abs=1e-3 * iqr(reference))
    assert top.mean == (pytest.approx(reference.mean(), abs=1e-3 * iqr(reference)) if rows > 3 else None)
    assert (top.maximum.kind, top.maximum.value) == ("boundary", pytest.approx(y.max(), abs=1e-9))
    assert solution.joint_map == solution.joint_ml == {"a": y.min(), "b": y.max()}


def test_a_line_with_uniform_errors_is_possible_only_in_a_sliver():
    x = 2000 + np.arange(12.0)
    y = 0.4 * x + np.random.default_rng(0).uniform(-1, 1, 12)
    solution = solve_joint(line(x, y, family="uniform", low="a + b * x - 1", high="a + b * x + 1"))
    b = np.linspace(0, 1, 100_001)
    room = np.maximum(2 - np.ptp(y - middles(b)[:, None] * x, axis=1), 0)
    assert_marginal(solution, "b", Gridded(b, room / room.sum()))


def test_a_banana_has_two_peaks_in_each_slice():
    first = unknown("a", "normal", mean=1, sd=0.7)
    solution = solve_joint(model(first, unknown("b"), "normal", {"y": [0.0]}, mean="b - a^2", sd=0.07))
    posterior = solution.quantities["b"].posterior
    assert (posterior.mean, posterior.sd) == pytest.approx(
        (1.49, math.sqrt(4 * 0.49 + 2 * 0.49**2 + 0.07**2)), abs=1e-4
    )


def laplace_line(rows):
    rng = np.random.default_rng(2)
    x = rng.uniform(-5, 5, rows)
    return x, x + rng.laplace(size=rows)


def test_median_regression_on_many_rows():
    x, y = laplace_line(1500)
    solution = solve_joint(line(x, y, family="laplace", location="a + b * x", scale=1))
    a, b = np.linspace(-0.2, 0.2, 4001), np.linspace(0.93, 1.07, 1401)
    heights = []
    for slope in middles(b):
        rest = np.sort(y - slope * x)
        below, sums = rest.searchsorted(middles(a)), np.append(0, rest.cumsum())
        heights.append(2 * sums[below] - sums[-1] - (2 * below - len(x)) * middles(a))
    masses = special.softmax(heights)
    references = Gridded(a, masses.sum(axis=0)), Gridded(b, masses.sum(axis=1))
    for name, reference in zip("ab", references, strict=True):
        assert_marginal(solution, name, reference)
    dual = optimize.linprog(-y, A_eq=[np.ones(len(x)), x], b_eq=[0, 0], bounds=(-1, 1))
    assert_point(solution.joint_map, -dual.eqlin.marginals, references)
    assert solution.cautions == ()


def test_a_fit_that_misses_says_so():
    hidden_kinks = "-sqrt((y - a - b * x)^2)"
    solution = solve_joint(line(*laplace_line(6000), family="formula", log_density=hidden_kinks))
    assert "may be misplaced" in solution.cautions[0]


def test_a_cliff_across_both_axes():
    first, second = (unknown(name, "normal", mean=0, sd=1) for name in "ab")
    document = model(first, second, "formula", {"y": [0.0]}, log_density="where(a + y < b, 0, -inf)")
    solution = solve_joint(document)
    assert_marginal(solution, "a", stats.skewnorm(-1))
    assert_marginal(solution, "b", stats.skewnorm(1))
    assert solution.log_evidence == pytest.approx(math.log(0.5), abs=1e-4)


@pytest.mark.parametrize("scale", [0.05, 1.0])
def test_the_lasso_rests_on_its_kink(scale):
    x, y = np.array([-2.0, -1, 0, 1, 3]), np.array([0.3, 1.2, 0.6, 1.5, 1.4])
    first, second = unknown("a", "normal", mean=0, sd=3), unknown("b", "laplace", location=0, scale=scale)

    def log_density(a, b):
        rows = sum(stats.norm.logpdf(each, a + b * at) for at, each in zip(x, y, strict=True))
        return rows + stats.norm.logpdf(a, 0, 3) + stats.laplace.logpdf(b, 0, scale)

    grids = stretched(1, 1, 2), stretched(0, min(scale, 0.3), 3.5)
    solution = assert_agrees_with_grid(line(x, y, first, second), log_density, *grids)
    assert (
        (solution.joint_map["b"] == 0)
        == (solution.quantities["b"].posterior.maximum.value == 0)
        == (scale < 1)
    )


def test_median_regression_has_kinks_at_every_angle():
    x, y = np.arange(7.0) - 3, np.array([0.2, 1.9, 1.1, 3.4, 9.0, 4.1, 5.6])
    first, second = unknown("a", "normal", mean=0, sd=10), unknown("b", "normal", mean=0, sd=3)

    def log_density(a, b):
        rows = sum(stats.laplace.logpdf(each, a + b * at) for at, each in zip(x, y, strict=True))
        return rows + stats.norm.logpdf(a, 0, 10) + stats.norm.logpdf(b, 0, 3)

    document = line(x, y, first, second, "laplace", location="a + b * x", scale=1)
    assert_agrees_with_grid(document, log_density, stretched(3, 0.6, 3), stretched(0.9, 0.3, 3))


def test_pooled_studies_peak_on_the_boundary():
    y, se = np.array([0.2, 0.5, 0.1, 0.4]), np.array([0.3, 0.4, 0.2, 0.5])
    first, second = unknown("a", "normal", mean=0, sd=2), unknown("b", "half_normal", lower=0, scale=1)
    document = model(first, second, "normal", {"y": y, "se": se}, mean="a", sd="sqrt(se^2 + b^2)")

    def log_density(a, b):
        rows = sum(stats.norm.logpdf(each, a, np.hypot(error, b)) for each, error in zip(y, se, strict=True))
        return rows + stats.norm.logpdf(a, 0, 2) + stats.halfnorm.logpdf(abs(b))

    grids = stretched(0.2, 0.2, 4.5), stretched(0, 0.2, 4, 1800)[900:]
    solution = assert_agrees_with_grid(document, log_density, *grids)
    assert solution.joint_map["b"] == solution.joint_ml["b"] == 0
    spread = solution.quantities["b"].posterior
    assert (spread.maximum.kind, spread.maximum.value, len(spread.peaks)) == ("boundary", 0, 1)


def test_a_change_point_among_many_rows():
    rng = np.random.default_rng(6)
    x = np.sort(rng.uniform(0, 10, 5200))
    y = 1.5 * (x > 4) + rng.normal(size=len(x))
    first, second = unknown("a", "uniform", low=0, high=10), unknown("b", "normal", mean=0, sd=1)
    solution = solve_joint(line(x, y, first, second, mean="where(x > a, b, 0)", sd=1))
    sums, precision = np.cumsum(y[::-1])[::-1][1:], np.arange(len(x), 1, -1)
    masses = special.softmax(sums**2 / precision / 2 + np.log(np.diff(x) / np.sqrt(precision)))
    fine = np.interp(np.arange(50 * len(masses) + 1) / 50, np.arange(len(x)), x)
    assert_marginal(solution, "a", Gridded(fine, masses.repeat(50) / 50))
    assert solution.quantities["b"].posterior.mean == pytest.approx(masses @ (sums / precision), abs=1e-5)


def test_a_ring_is_alike_in_both_orders_of_integration():
    first, second = (unknown(name, "normal", mean=0, sd=1) for name in "ab")
    document = model(first, second, "normal", {"y": [2.0]}, mean="a^2 + b^2", sd=0.1)

    def log_density(a, b):
        return stats.norm.logpdf(2, a * a + b * b, 0.1) + stats.norm.logpdf(a) + stats.norm.logpdf(b)

    assert_agrees_with_grid(document, log_density, *[np.linspace(-1.7, 1.7, 1201)] * 2, peak=False)


def test_two_modes_on_a_kink():
    y = np.array([2.1, 2.6, 1.9])
    first, second = unknown("a", "normal", mean=0.3, sd=1), unknown("b", "laplace", location=1, scale=0.3)

    def log_density(a, b):
        rows = sum(stats.norm.logpdf(each, a * a * b, 0.4) for each in y)
        return rows + stats.norm.logpdf(a, 0.3) + stats.laplace.logpdf(b, 1, 0.3)

    document = model(first, second, "normal", {"y": y}, mean="a^2 * b", sd=0.4)
    assert_agrees_with_grid(document, log_density, np.linspace(-6, 6, 1501), stretched(1, 0.3, 3.6))


def test_cauchy_humps_far_apart():
    y = np.array([-41.0, -40.7, -40.4, 31.9, 32.0, 32.6])
    first, second = (
        unknown("a", "normal", mean=5, sd=60),
        unknown("b", "lognormal", lower=0, log_mean=-1, log_sd=0.4),
    )

    def log_density(a, b):
        rows = sum(stats.cauchy.logpdf(each, a, b) for each in y)
        return rows + stats.norm.logpdf(a, 5, 60) + stats.lognorm.logpdf(b, 0.4, scale=math.exp(-1))

    a = np.union1d(*(stretched(centre, 0.3, 7, 1200) for centre in (-40.7, 32)))
    document = model(first, second, "cauchy", {"y": y}, location="a", scale="b")
    solution = assert_agrees_with_grid(document, log_density, a, np.geomspace(0.02, 12, 900))
    assert len(solution.quantities["a"].posterior.peaks) == 2


@pytest.mark.parametrize("rows", [40, 3000])
def test_a_mixture_has_a_mode_for_each_labelling(rows):
    y = np.random.default_rng(3).normal(np.resize([-4.0, 7.0], rows))
    density = "log(exp(-(y - a)^2 / 2) + exp(-(y - b)^2 / 2))"
    first, second = unknown("a", "normal", mean=0, sd=10), unknown("b", "normal", mean=0, sd=20)
    solution = solve_joint(model(first, second, "formula", {"y": y}, log_density=density))
    low, high, error = y[::2].mean(), y[1::2].mean(), 2 / rows
    one, other = (
        stats.norm.pdf(a, 0, math.sqrt(100 + error)) * stats.norm.pdf(b, 0, math.sqrt(400 + error))
        for a, b in ((low, high), (high, low))
    )
    assert solution.quantities["a"].posterior.cdf(1.0) == pytest.approx(one / (one + other), abs=1e-4)
    assert solution.quantities["b"].posterior.cdf(1.0) == pytest.approx(other / (one + other), abs=1e-4)
    assert solution.joint_map["a"] == pytest.approx(low / (1 + error / 100), abs=1e-4)
    assert solution.quantities["a"].ml.ties == pytest.approx((low, high), abs=1e-4)


def test_a_curved_ridge():
    first, second = (unknown(name, "lognormal", lower=0, log_mean=0, log_sd=1) for name in "ab")
    solution = solve_joint(
        model(first, second, "lognormal", {"y": [20.0]}, log_mean="log(a * b)", log_sd=0.002)
    )
    share = 1 / (2 + 0.002**2)
    assert_marginal(solution, "a", stats.lognorm(math.sqrt(1 - share), scale=20**share))
    assert solution.joint_ml == {"a": None, "b": None}


def test_without_data_the_posterior_is_the_prior():
    first, second = unknown("a", "cauchy", location=2, scale=3), unknown("b", "beta", 0, 1, alpha=0.5, beta=2)
    solution = solve_joint(model(first, second, "normal", {}, mean="a", sd="b"))
    assert_marginal(solution, "a", stats.cauchy(2, 3), 2)
    assert_marginal(solution, "b", stats.beta(0.5, 2), 0)
    assert solution.joint_map == pytest.approx({"a": 2, "b": 0}, abs=1e-4)
    assert (solution.joint_ml, solution.log_evidence) == ({"a": None, "b": 0.5}, 0)


def test_earlier_data_multiply_into_the_prior():
    x, y = np.arange(6.0), np.array([0.5, 1.1, 2.4, 2.9, 4.4, 4.8])
    earlier = line(x[:3], y[:3])
    solution = solve_joint(line(x[3:], y[3:]).but(earlier=(Batch(earlier.likelihood, earlier.data),)))
    assert_marginal(solution, "b", stats.norm(np.polyfit(x, y, 1)[0], 17.5**-0.5))
    assert solution.quantities["b"].prior.mean == pytest.approx(0.95, abs=1e-4)
    assert solution.joint_ml["b"] == pytest.approx(0.95, abs=1e-5)
    design, old = np.vander(x[3:], 2), np.vander(x[:3], 2)
    spread = np.eye(3) + design @ np.linalg.inv(old.T @ old) @ design.T
    expected = stats.multivariate_normal(design @ np.polyfit(x[:3], y[:3], 1), spread).logpdf(y[3:])
    assert solution.log_evidence == pytest.approx(expected, abs=1e-4)


_MANY = np.linspace(0, 10, 6000)
_HEAVY_LINK = "(1 + (a + b * x) / sqrt(1 + (a + b * x)^2)) / 2"
IMPROPER = {
    "no data": mean_and_sd([]),
    "one reading": mean_and_sd([3.0]),
    "equal readings": mean_and_sd([3.0, 3.0, 3.0]),
    "one point on a line": line([2000.0], [1.0]),
    "separated doses": line([1.0, 2, 3, 4], [0.0, 0, 1, 1], family="bernoulli", p="logistic(a + b * x)"),
    "two rows of a uniform": model(unknown("a"), unknown("b"), "uniform", {"y": [1, 2]}, low="a", high="b"),
    "a spread that may be 0": mean_and_sd([]).but(
        likelihood=Likelihood("normal", "y", {"mean": "a", "sd": "sqrt(1 + b^2)"}),
        data=Table({"y": [0, 5, 9, 14]}),
    ),
    "a likelihood that rises for ever": mean_and_sd([13.3, 14.9, 14.8, 14.8]).but(
        earlier=(Batch(Likelihood("formula", args={"log_density": "z - a"}), Table({"z": [14.0]})),)
    ),
    "a likelihood that overflows": model(
        unknown("a", "normal", mean=0, sd=1),
        unknown("b", "normal", mean=0, sd=1),
        "formula",
        {"y": [0.0]},
        log_density="y + exp(a)",
    ),
    "a heavy tail that rounding cuts short": line(
        np.arange(8.0), [0.0, 0, 0, 1, 0, 1, 1, 1], family="bernoulli", p=_HEAVY_LINK
    ),
    "a plateau beyond the reach of a patch": mean_and_sd([]).but(
        likelihood=Likelihood("poisson", "y", {"rate": "a + b * x"}),
        data=Table({"x": _MANY, "y": np.random.default_rng(0).poisson(8 + _MANY)}),
    ),
    "an unused unknown": model(unknown("a"), unknown("b"), "normal", {"y": [1, 2]}, mean="a", sd=1),
}


@pytest.mark.parametrize("name", IMPROPER)
def test_improper_posteriors_are_reported(name):
    solution = solve_joint(IMPROPER[name])
    assert solution.problem == "improper-posterior"
    assert solution.joint_map == {"a": None, "b": None}
    assert [each.posterior for each in solution.quantities.values()] == [None, None]


def test_separated_doses_have_a_map_but_no_ml():
    first, second = (unknown(name, "normal", mean=0, sd=3) for name in "ab")
    solution = solve_joint(IMPROPER["separated doses"].but(unknowns=(first, second)))
    assert solution.joint_ml == {"a": None, "b": None}
    assert solution.joint_map["b"] > 0


def test_impossible_data_are_reported():
    first, second = unknown("a", "uniform", low=0, high=1), unknown("b", "uniform", low=2, high=3)
    solution = solve_joint(model(first, second, "uniform", {"y": [1.5, 3.5]}, low="a", high="b"))
    assert solution.problem == "impossible-data"
    assert solution.joint_ml == {"a": 1.5, "b": 3.5}


def test_a_point_mass_is_refused():
    with pytest.raises(ModelError, match="point mass") as refusal:
        solve_joint(line([1.0], [1.0], second=unknown("b", "point", at=0)))
    assert refusal.value.field == "unknowns/1/prior/0/family"


def many_doses(rows, mean, sd):
    rng = np.random.default_rng(5)
    x = rng.uniform(1990, 2020, rows)
    y = 1.0 * (rng.random(rows) < special.expit(0.1 * (x - 2000)))
    return line(x, y, None, unknown("b", "normal", mean=mean, sd=sd), "bernoulli", p="logistic(a + b * x)")


@pytest.mark.parametrize(
    ("rows", "mean", "sd"), [(150, 0, 1), (2000, 0, 1), (2000, 0.09, 0.01), (2000, -0.3, 1e-3)]
)
def test_many_rows(rows, mean, sd):
    document = many_doses(rows, mean, sd)
    solution, (x, y) = solve_joint(document), document.data.columns.values()
    slope = solution.quantities["b"].posterior
    b = slope.median + slope.sd * np.linspace(-9, 9, 46)
    level = (
        solution.joint_map["a"]
        + solution.joint_map["b"] * 2003
        + 40 / math.sqrt(rows) * np.linspace(-1, 1, 46)
    )
    odds = level[:, None, None] + b[:, None] * (x - 2003)
    heights = special.log_expit(odds * (2 * y - 1)).sum(axis=2) + stats.norm.logpdf(b, mean, sd)
    weights = special.softmax(heights)
    for name, values in (("a", level[:, None] - 2003 * b), ("b", b)):
        centre = (weights * values).sum()
        spread = math.sqrt((weights * (values - centre) ** 2).sum())
        posterior = solution.quantities[name].posterior
        assert (posterior.mean, posterior.sd) == pytest.approx((centre, spread), abs=1e-3 * spread, rel=0)
    assert solution.cautions == ()


def test_long_work_can_be_cancelled():
    with watching(Progress(cancelled=True)), pytest.raises(Cancelled):
        solve_joint(many_doses(500, 0, 1))


def test_slices_nodes_and_draws_describe_the_same_posterior():
    x, y = np.arange(2000.0, 2008), np.array([0.5, 1.1, 2.4, 2.9, 4.4, 4.8, 6.5, 6.6])
    solution = solve_joint(line(x, y))
    reference = stats.norm(np.polyval(np.polyfit(x, y, 1), 2005), math.sqrt(1 / 8 + 1.5**2 / 42))
    nodes = solution.nodes()
    heights = nodes.values["a"] + 2005 * nodes.values["b"]
    assert nodes.weights @ heights**2 == pytest.approx(reference.moment(2), abs=1e-5)
    slopes, levels = np.linspace(0.4, 1.4, 90), np.linspace(0.01, 0.99, 50)
    given = stats.norm.ppf(levels, y.mean() - x.mean() * slopes[:, None], 8**-0.5)
    assert solution.conditional_quantiles("b", slopes, levels) == pytest.approx(given, abs=1e-4, rel=0)
    draws = solution.sample(np.random.default_rng(0), 20_000)
    assert stats.kstest(draws["a"] + 2005 * draws["b"], reference.cdf).pvalue > 0.01
