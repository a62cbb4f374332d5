import itertools
import math

import numpy as np
import pytest
from scipy import stats

from mapgui.compute.discrete import solve_discrete
from mapgui.compute.errors import Experiment, Rule, error_section, spaces, terms_by_observation
from mapgui.families import FAMILIES
from mapgui.model.document import Document, Hypothesis, Likelihood, Loss, Unknown
from mapgui.model.table import Table
from mapgui.progress import Cancelled, Progress, watching


def listed(family, args, weights=None, size=None, **more):
    """`args` holds a tuple of the family's arguments for each hypothesis."""
    names = FAMILIES[family].names
    hypotheses = tuple(
        Hypothesis(f"H{i}", weights[i] if weights else 1, i, dict(zip(names, map(float, each), strict=True)))
        for i, each in enumerate(args)
    )
    likelihood = Likelihood(family, "x", {name: name for name in names})
    unknown = Unknown("h", "listed", hypotheses=hypotheses)
    return Document(format=1, unknowns=(unknown,), likelihood=likelihood, sample_size=size, **more)


def with_rows(document, args, **columns):
    return document.but(likelihood=document.likelihood.but(args=args), data=Table(columns))


def section(document):
    return error_section(document, solve_discrete(document))


def map_rule(document):
    return section(document)["rules"]["map"]


def experiment_of(document):
    return Experiment.of(document, solve_discrete(document))


def random_arguments(family, rng):
    """Near the typical ones, with some arguments shared so that sufficient statistics arise."""
    shared = rng.random(len(family.arguments)) < 0.4
    while True:
        args = [
            each.typical if same else each.typical * math.exp(rng.normal(0, 0.5)) + rng.normal(0, 0.2)
            for each, same in zip(family.arguments, shared, strict=True)
        ]
        args = [round(x) if each.domain.whole else x for each, x in zip(family.arguments, args, strict=True)]
        if family.valid(*args):
            yield args


@pytest.mark.parametrize("size", [1, 3])
@pytest.mark.parametrize("family", FAMILIES)
def test_no_rule_beats_the_map_rule_and_the_two_sums_agree(family, size):
    rng = np.random.default_rng([size, *family.encode()])
    for count in (2, 4):
        args = list(itertools.islice(random_arguments(FAMILIES[family], rng), count))
        costs = Loss("matrix", costs=tuple(map(tuple, rng.normal(2, 2, (count, count)).tolist())))
        experiment = experiment_of(
            listed(family, args, rng.uniform(0.1, 1, count).tolist(), size, loss=costs)
        )
        known = experiment.performances()
        best, space = known["map"], experiment.space
        cuts = np.sort(rng.uniform(*space.bulk, 3))
        rivals = [Rule(np.floor(cuts) + 0.5 if space.whole else cuts, rng.integers(count, size=4))]
        for index, cut in enumerate(best.rule.cuts[:3]):
            rivals += [best.rule.moved(index, cut + step * (1 if space.whole else 0.01)) for step in (-1, 1)]
        noise = 3 * (best.standard_error or 1e-12)
        for each in [*known.values(), *map(experiment.judge, rivals)]:
            assert each.overall >= best.overall - noise
            assert each.expected_cost >= known["min_cost"].expected_cost - 10 * noise
            assert each.confusion.sum(axis=1) == pytest.approx(1, abs=1e-10)
        for each in (best, experiment.judge(rivals[0])):
            terms = terms_by_observation(experiment, each.rule, 8)
            assert len(terms) <= 8
            assert sum(term.probability for term in terms) == pytest.approx(1, abs=1e-9)
            assert sum(term.product for term in terms) == pytest.approx(each.overall, rel=1e-8, abs=1e-13)


@pytest.mark.parametrize(
    ("family", "args", "weights", "thresholds"),
    [
        ("normal", [(0, 1), (1, 1)], None, [0.5]),
        ("normal", [(0, 1e-9), (4e-9, 1e-9)], None, [2e-9]),
        ("normal", [(1e9, 1), (1e9 + 4, 1)], None, [1e9 + 2]),
        ("normal", [(0, 1), (1000, 1)], None, [500]),
        ("normal", [(0, 1), (1e-3, 1), (2e-3, 1)], None, [5e-4, 1.5e-3]),
        ("normal", [(0, 1), (0, 1)], None, []),
        ("cauchy", [(0, 1), (2, 1)], None, [1]),
        ("cauchy", [(0, 1), (4, 1)], [2, 1], [8 - 31**0.5, 8 + 31**0.5]),
        ("laplace", [(0, 1), (1, 1)], [math.e, 1], []),
        ("uniform", [(0, 4), (1, 2)], None, [1, 2]),
        ("uniform", [(0, 2), (1, 3)], None, [2]),
        ("exponential", [(1, 0), (1, 3)], None, [3]),
        ("gamma", [(0.5, 1), (1.5, 1)], [1e-20, 1], [0.5e-20]),
    ],
)
def test_thresholds(family, args, weights, thresholds):
    assert map_rule(listed(family, args, weights))["thresholds"] == pytest.approx(thresholds, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("mean", "sd", "odds"), [(5, 1.1, 1), (0.3, 2, 2 * math.exp(0.015) - 1e-7), (1, 1e4, 1)]
)
def test_a_distant_threshold_and_a_sliver_are_found(mean, sd, odds):
    roots = np.roots([(1 - sd**-2) / 2, mean / sd**2, math.log(odds / sd) - mean**2 / sd**2 / 2])
    found = map_rule(listed("normal", [(0, 1), (mean, sd)], [1, odds]))
    assert found["thresholds"] == pytest.approx(sorted(roots), rel=1e-7)


def test_a_tiny_error_keeps_its_digits():
    found = map_rule(listed("normal", [(0, 1), (2, 1)], size=400))
    assert found["overall"] == pytest.approx(stats.norm.sf(20), rel=1e-9, abs=0)
    sure = listed("normal", [(0, 1), (2, 1)], data=Table({"x": [-30]}))
    assert section(sure)["conditional"] == pytest.approx(math.exp(-62), rel=1e-9, abs=0)


@pytest.mark.parametrize("size", [10, 10**6])
def test_ties_go_to_the_first_listed(size):
    gap = size**-0.5 / 2
    found = map_rule(listed("bernoulli", [(0.5 + gap,), (0.5 - gap,)], size=size))
    expected = stats.binom.cdf(size / 2 - 1, size, 0.5 + gap), stats.binom.sf(size / 2 - 1, size, 0.5 - gap)
    assert found["given"] == pytest.approx(expected, rel=1e-9)


SUFFICIENT = [
    ("binomial", [(4, 0.3), (4, 0.5)]), ("poisson", [(2,), (3,), (4,)]), ("geometric", [(0.3,), (0.5,)]),
    ("negative_binomial", [(2.5, 0.3), (2.5, 0.4)]), ("normal", [(0, 2), (1, 2), (3, 2)]),
    ("normal", [(1, 1), (1, 2)]), ("normal", [(0, 1), (1, 1.5)]), ("lognormal", [(0, 1), (1, 1)]),
    ("lognormal", [(0, 1), (0.2, 0.6)]), ("half_normal", [(1,), (2,)]), ("laplace", [(1, 1), (1, 2)]),
    ("exponential", [(1, 2), (2, 2)]), ("exponential", [(1, 0), (1, 0.2)]), ("gamma", [(2, 1), (2, 1.5)]),
    ("inverse_gamma", [(3, 1), (3, 1.4)]), ("weibull", [(2, 1), (2, 1.3)]), ("pareto", [(2, 1), (3, 1)]),
    ("pareto", [(2, 1), (2, 1.1)]), ("uniform", [(0, 1), (0, 1.2)]), ("uniform", [(0, 1), (0.1, 1.2)]),
    ("discrete_uniform", [(1, 10), (1, 12), (1, 15)]), ("discrete_uniform", [(1, 10), (2, 12)]),
    ("binomial", [(4, 0.3), (6, 0.3)]), ("hypergeometric", [(20, 5, 6), (30, 5, 6)]),
]  # fmt: skip


def assert_exact_and_like_a_simulation(document):
    experiment = experiment_of(document)
    with np.errstate(all="ignore"):
        drawn = spaces.simulated(experiment.design, 0.5)
        rough = experiment.judge(drawn.best_rule(experiment.criteria["map"]), drawn)
    assert not experiment.space.draws
    assert experiment.performances()["map"].overall == pytest.approx(
        rough.overall, abs=4 * rough.standard_error
    )
    assert rough.standard_error < 0.003


@pytest.mark.parametrize(("family", "args"), SUFFICIENT)
def test_many_observations_are_exact(family, args):
    assert_exact_and_like_a_simulation(listed(family, args, [1.4, 1, 1][: len(args)], 5))


@pytest.mark.parametrize(
    ("family", "hypotheses", "args"),
    [
        ("normal", [(0, 1), (0.4, 1), (1, 1)], {"mean": "3 + mean*t", "sd": "sqrt(t)"}),
        ("poisson", [(1,), (1.5,)], {"rate": "rate*t"}),
        ("poisson", [(1,), (1.5,)], {"rate": "rate + t"}),
        ("exponential", [(1, 0), (2, 0)], {"rate": "rate*t"}),
        ("bernoulli", [(0.1,), (0.8,)], {"p": "logistic(p*t)"}),
    ],
)
def test_the_same_rows_afresh(family, hypotheses, args):
    document = with_rows(listed(family, hypotheses, size=99), args, x=[1, 0, 1, 1], t=[1, 2, 2, 4])
    assert section(document)["sample_size"] == 4
    assert_exact_and_like_a_simulation(document)


@pytest.mark.parametrize(("size", "mean", "sd"), [(2, 1, 3), (7, 0.5, 1.2), (400, 0.1, 1.01)])
def test_unequal_spreads_against_the_noncentral_chi_squared(size, mean, sd):
    centre = mean / (1 - sd**2)
    first = stats.ncx2(size, size * centre**2)
    second = stats.ncx2(size, size * (mean - centre) ** 2 / sd**2, scale=sd**2)
    cut = size * (2 * math.log(sd) + mean**2 / (sd**2 - 1)) / (1 - sd**-2)
    found = map_rule(listed("normal", [(0, 1), (mean, sd)], size=size))
    assert found["given"] == pytest.approx([first.sf(cut), second.cdf(cut)], rel=1e-8)


def test_a_table_is_enumerated():
    table, prior = np.array([[0.5, 0.3, 0.2], [0.2, 0.2, 0.6], [0, 0.9, 0.1]]), np.array([0.5, 0.3, 0.2])
    likelihood = Likelihood(
        "table", "x", outcomes=("a", "b", "c"), probabilities=tuple(map(tuple, table.tolist()))
    )
    document = listed("poisson", [(1,)] * 3, prior.tolist(), 4).but(likelihood=likelihood)
    right = sum((prior * table[:, seen].prod(axis=1)).max() for seen in itertools.product(range(3), repeat=4))
    assert map_rule(document)["overall"] == pytest.approx(1 - right, rel=1e-12)


def test_a_simulation_is_labelled_seeded_and_within_its_standard_error():
    def lesser(y, x):
        return (
            min(1 / ((1 + x**2) * (1 + y**2)), 1 / ((1 + (x - 2) ** 2) * (1 + (y - 2) ** 2))) / math.pi**2 / 2
        )

    angles = (np.arange(300) + 0.5) / 300 * math.pi - math.pi / 2
    truth = sum(
        lesser(math.tan(a), math.tan(b)) / (math.cos(a) * math.cos(b)) ** 2 for a in angles for b in angles
    )
    document = listed("cauchy", [(0, 1), (2, 1)], size=2)
    found = section(document)
    assert found["method"] == "simulated"
    assert 0 < (error := found["rules"]["map"]["standard_error"]) < 0.002
    assert found["rules"]["map"]["overall"] == pytest.approx(truth * (math.pi / 300) ** 2, abs=4 * error)
    spaces.space_of.cache_clear()
    assert section(document) == found


def test_a_simulation_can_be_cancelled():
    experiment = experiment_of(listed("cauchy", [(0, 1), (2, 1)], size=77))
    with watching(Progress(cancelled=True)), pytest.raises(Cancelled):
        experiment.performances()


def test_more_observations_never_raise_the_error():
    curve = experiment_of(listed("poisson", [(2,), (3,)], [3, 1], 30)).against_size()
    errors = [each["map"].overall for each in curve.values()]
    assert 30 in curve
    assert errors == sorted(errors, reverse=True)


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        (listed("poisson", [(rate,) for rate in range(1, 52)]), "up to 50"),
        (listed("normal", [(0, 1), (0, -1)]), "under 'H1': the likelihood's sd must be above 0"),
        (with_rows(listed("poisson", [(1,), (2,)]), {"rate": "rate*t"}), "column 't'"),
        (listed("cauchy", [(0, 1), (1, 1)], size=10**8), "at most 2,500,000 observations"),
    ],
)
def test_where_there_is_no_overall_error_the_report_says_why(document, reason):
    found = section(document)
    assert reason in found["why_no_rules"]
    assert "rules" not in found
    assert found["conditional"] is not None
