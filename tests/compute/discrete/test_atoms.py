import numpy as np
import pytest
from scipy import stats

from mapgui.compute.discrete import AtomDistribution


def atoms(weights, start=1):
    with np.errstate(divide="ignore"):
        return AtomDistribution(np.arange(start, start + len(weights), dtype=float), np.log(weights))


def test_it_agrees_with_scipy_even_when_every_weight_underflows():
    reference, at = stats.binom(5000, 0.3), np.arange(5001.0)
    found = AtomDistribution(at, reference.logpmf(at) - 9000)
    levels = np.array([1e-6, 0.025, 0.5, 0.975])
    assert found.log_total == pytest.approx(-9000, abs=1e-9)
    assert (found.mean, found.sd) == pytest.approx((reference.mean(), reference.std()), rel=1e-10)
    assert found.quantile(levels).tolist() == reference.ppf(levels).tolist()
    assert found.cdf(np.array([-1, 1480.5, 9999])) == pytest.approx([0, reference.cdf(1480), 1], rel=1e-10)
    assert found.expect(np.square) == pytest.approx(reference.moment(2), rel=1e-10)


def test_a_cdf_that_equals_the_level_reaches_it():
    assert atoms(np.full(10, 0.1)).quantile(np.array([0.3, 0.5, 0.7, 1])).tolist() == [3, 5, 7, 10]


@pytest.mark.parametrize(
    ("weights", "kind", "value", "ties", "span"),
    [
        ([1, 3, 2], "atom", 2, (), None),
        ([1, 3, 3, 2], "tied", 2, (2, 3), None),
        ([3, 1, 3 * (1 + 1e-10)], "tied", 1, (1, 3), None),
        ([3, 1, 3 * (1 + 1e-8)], "atom", 3, (), None),
        ([1 - 1e-11, 1, 1 - 1e-11], "atom", 2, (), None),
        ([0, 2, 2, 2, 2, 2, 1], "plateau", 4, (), (2, 6)),
    ],
)
def test_kinds_of_maximum(weights, kind, value, ties, span):
    best = atoms(np.array(weights, dtype=float)).maximum
    assert (best.kind, best.value, best.ties, best.range) == (kind, value, ties, span)


def test_a_level_stretch_enters_the_region_from_its_middle():
    assert atoms(np.ones(100)).highest_density(0.9) == ((6, 95),)


@pytest.mark.parametrize("seed", range(8))
def test_the_region_is_the_heaviest_first(seed):
    rng, at = np.random.default_rng(seed), np.arange(20_000.0)
    weights = sum(stats.norm.pdf(at, rng.uniform(0, 2e4), rng.uniform(5, 4000)) for _ in range(3))
    level, order = rng.uniform(0.05, 0.999), np.argsort(-weights)
    expected = order[: np.searchsorted(weights[order].cumsum(), level * weights.sum()) + 1]
    region = atoms(weights, 0).highest_density(level)
    assert np.concatenate([np.arange(a, b + 1) for a, b in region]).tolist() == sorted(expected)


def test_merging_adds_the_weights_of_equal_positions():
    merged = AtomDistribution.merging(np.array([4.0, 1, 0, 1]), np.log([0.35, 0.2, 0.15, 0.3]))
    assert merged.atoms.at.tolist() == [0, 1, 4]
    assert merged.atoms.probability == pytest.approx([0.15, 0.5, 0.35])
    assert merged.maximum.value == 1
