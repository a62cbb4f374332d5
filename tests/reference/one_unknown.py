"""Short ways to write and solve a document with one continuous unknown, t."""

import json

import numpy as np

import mapgui
from mapgui.model.storage import decode

UNIT = {"lower": 0, "upper": 1}
POSITIVE = {"lower": 0}
FLAT = {"family": "flat"}
BINOMIAL = {"family": "binomial", "observed": "k", "args": {"n": "n", "p": "t"}}
LEVELS = np.array([1e-4, 0.025, 0.25, 0.5, 0.75, 0.975, 1 - 1e-4])


def part(family, weight=1, limits=None, **args):
    return {"family": family, "args": args, "weight": weight, **(limits or {})}


def rows(family, **args):
    return {"family": family, "observed": "x", "args": args}


def typed(log_density):
    return {"family": "formula", "args": {"log_density": log_density}}


def solved(prior, likelihood=None, data=None, limits=None, **more):
    unknown = {"name": "t", **(limits or {}), "prior": prior if isinstance(prior, list) else [prior]}
    likelihood = likelihood or rows("normal", mean="t", sd=1)
    document = {"format": 1, "unknowns": [unknown], "likelihood": likelihood, "data": data or {}, **more}
    return mapgui.solve(decode(json.dumps(document, default=np.ndarray.tolist).encode())).solution


def assert_matches(distribution, exact):
    """To a millionth of the interquartile range, or 1e-13 of the value."""
    within = {"atol": 1e-6 * (exact.ppf(0.75) - exact.ppf(0.25)), "rtol": 1e-13}
    for levels in (LEVELS, LEVELS[1:-1]):
        np.testing.assert_allclose(distribution.quantile(levels), exact.ppf(levels), **within)
    np.testing.assert_allclose([distribution.mean, distribution.sd], [exact.mean(), exact.std()], **within)
