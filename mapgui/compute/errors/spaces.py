"""The best way to a design's outcomes: a sufficient statistic, else enumeration, else simulation."""

import math
from contextlib import suppress
from functools import lru_cache

import numpy as np
from scipy import special

from mapgui.arrays import Floats
from mapgui.compute.errors.design import Design
from mapgui.compute.errors.finite import Finite, Simulated
from mapgui.compute.errors.rules import Space
from mapgui.compute.errors.sufficient import statistic
from mapgui.compute.solution import DoesNotApplyError
from mapgui.families import Family
from mapgui.families.tails import MAX_SUMMED_TERMS
from mapgui.progress import checkpoint

SEED = 1

# Outcomes × hypotheses.
_MOST_ENUMERATED = 1_000_000
_NEGLIGIBLE = 1e-15
_DRAWS, _FEWEST_DRAWS_EACH = 40_000, 40
# Densities evaluated in a simulation: what it aims not to exceed, and what it must not.
_USUAL_WORK, _MOST_WORK = 40_000_000, 400_000_000
_BLOCK = 2**16
_LOG_LIMIT = 745.0


@lru_cache(maxsize=4)
def space_of(design: Design) -> Space:
    return find_space(design, 1.0)


@lru_cache(maxsize=2)
def draft_space_of(design: Design) -> Space:
    """For the frames of a drag: a small simulation, in place of outcomes too many to weigh in time."""
    space = space_of(design)
    if space.cost > 2 * _DRAWS and not space.title:
        with suppress(DoesNotApplyError), np.errstate(all="ignore"):
            return simulated(design, 1 / len(design.hypotheses))
    return space


def find_space(design: Design, effort: float) -> Space:
    """`effort` scales the number of draws, should it come to a simulation."""
    with np.errstate(all="ignore"):
        _require_summable(design)
        if line := statistic(design):
            return line
        if design.size == 1:
            return Finite(np.log(design.args[0]), design.hypotheses, design.observed, design.outcomes)
        enumerated = _enumerated(design)
        return simulated(design, effort) if enumerated is None else Finite(enumerated, design.hypotheses)


def _require_summable(design: Design) -> None:
    """These families' tails have no closed form."""
    family = design.family
    summed = family and family.name in ("hypergeometric", "beta_binomial")
    if family and summed and np.max(family.support(*design.args)[1]) > MAX_SUMMED_TERMS:
        raise DoesNotApplyError(
            f"The overall error can be added up for counts of at most {MAX_SUMMED_TERMS:,}."
        )


def _enumerated(design: Design) -> Floats | None:
    """The log probability of every data set, order aside; None if there are too many."""
    hypotheses = len(design.hypotheses)
    joint = np.zeros((hypotheses, 1))
    for kind in range(len(design.counts)):
        checkpoint()
        own = _outcomes_of_one_kind(
            design.only(kind) if design.family else design, _MOST_ENUMERATED // joint.size
        )
        if own is None:
            return None
        joint = (joint[:, :, None] + own[:, None, :]).reshape(hypotheses, -1)
    return joint[:, joint.max(axis=0) > -np.inf]


def _outcomes_of_one_kind(design: Design, most: int) -> Floats | None:
    single: Floats | None
    if design.family is None:
        single = np.log(design.args[0])
    elif design.family.name in ("uniform", "discrete_uniform"):
        single = _level_stretches(design)
    elif line := statistic(design):
        return _categories(line.family, line.columns, most)
    else:
        single = _categories(design.family, list(design.args), most)
    if single is None:
        return None
    data_sets = special.comb(design.size + single.shape[1] - 1, design.size)
    return _tallies(single, design.size) if data_sets <= most else None


def _categories(family: Family, args: list[Floats], most: int) -> Floats | None:
    """The log probability of each outcome of one observation, if there are few."""
    if not family.discrete:
        return None
    low, high = family.quantile(_NEGLIGIBLE, *args).min(), family.quantile(1 - _NEGLIGIBLE, *args).max()
    return family.log_density(np.arange(low, high + 1), *args) if high - low < most else None


def _level_stretches(design: Design) -> Floats:
    """Between their ends uniform densities are level, so only the stretch that a value falls in matters."""
    low, high = design.args
    high = high + (design.family is not None and design.family.discrete)
    edges = np.union1d(low, high)
    return np.log(((edges[:-1] >= low) & (edges[1:] <= high)) * np.diff(edges) / (high - low))


def _tallies(single: Floats, count: int) -> Floats:
    """The log probability of each way in which so many observations can fall into the categories."""
    finished = []
    logs, left = np.full((len(single), 1), special.gammaln(count + 1)), np.array([count])
    for index, category in enumerate(single.T):
        checkpoint()
        is_last = index == single.shape[1] - 1
        parents = np.repeat(np.arange(len(left)), 1 if is_last else left + 1)
        taken = left if is_last else np.arange(len(parents)) - parents.searchsorted(parents)
        logs = logs[:, parents] + np.where(taken, category[:, None] * taken, 0) - special.gammaln(taken + 1)
        left = left[parents] - taken
        finished.append(logs[:, left == 0])
        logs, left = logs[:, left > 0], left[left > 0]
    return np.hstack(finished)


def simulated(design: Design, effort: float) -> Simulated:
    hypotheses = len(design.hypotheses)
    work = hypotheses**2 * (design.size if design.family else len(design.outcomes))
    if work * _FEWEST_DRAWS_EACH > _MOST_WORK:
        most = _MOST_WORK // _FEWEST_DRAWS_EACH // hypotheses**2
        raise DoesNotApplyError(
            f"This overall error must be simulated, which can be done for at most {most:,} observations; "
            f"there are {design.size:,}."
        )
    each = max(int(effort * min(_DRAWS / hypotheses, _USUAL_WORK / work)), _FEWEST_DRAWS_EACH)
    rng, step = np.random.default_rng(SEED), math.ceil(_BLOCK * hypotheses / work)
    blocks = []
    for truth in range(hypotheses):
        for start in range(0, each, step):
            checkpoint((truth + start / each) / hypotheses)
            blocks.append(_drawn(design, truth, min(step, each - start), rng))
    return Simulated(np.hstack(blocks), design.hypotheses)


def _drawn(design: Design, truth: int, draws: int, rng: np.random.Generator) -> Floats:
    """The log likelihoods of so many data sets."""
    if design.family is None:
        tallies = rng.multinomial(design.size, design.args[0][truth], draws)
        return np.asarray(special.xlogy(tallies, design.args[0][:, None, :]).sum(axis=-1))
    repeats = design.counts.astype(int) if len(design.counts) > 1 else 1
    args = [np.repeat(each, repeats, axis=1) for each in design.args]
    x = design.family.sample(rng, (draws, design.size), *(each[truth] for each in args))
    heights = design.family.log_density(x, *(each[:, None, :] for each in args))
    # A draw can round onto a pole, or just out of its own support.
    floor = np.where(np.arange(len(heights)) == truth, -_LOG_LIMIT, -np.inf)
    return np.asarray(np.clip(heights, floor[:, None, None], _LOG_LIMIT).sum(axis=-1))
