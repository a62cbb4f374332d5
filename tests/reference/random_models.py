"""Random documents with one continuous unknown, each with its prior and likelihood written in scipy.stats."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from math import inf

import numpy as np
from scipy import special, stats


class _Laplace(type(stats.laplace)):
    """SciPy's own takes the log of a density that has underflowed."""

    def _logpdf(self, x):
        return -abs(x) - np.log(2)

    def _logsf(self, x):
        return np.where(x > 0, self._logpdf(x), np.log1p(-np.exp(-abs(x)) / 2))


_LAPLACE = _Laplace(name="laplace")
# Each gives a SciPy distribution and its arguments.
SCIPY = {
    "normal": lambda mean, sd: (stats.norm, mean, sd),
    "student_t": lambda df, location, scale: (stats.t, df, location, scale),
    "cauchy": lambda location, scale: (stats.cauchy, location, scale),
    "laplace": lambda location, scale: (_LAPLACE, location, scale),
    "logistic": lambda location, scale: (stats.logistic, location, scale),
    "gumbel": lambda location, scale: (stats.gumbel_r, location, scale),
    "half_normal": lambda scale: (stats.halfnorm, 0, scale),
    "half_cauchy": lambda scale: (stats.halfcauchy, 0, scale),
    "lognormal": lambda log_mean, log_sd: (stats.lognorm, log_sd, 0, np.exp(log_mean)),
    "gamma": lambda shape, rate: (stats.gamma, shape, 0, 1 / rate),
    "inverse_gamma": lambda shape, scale: (stats.invgamma, shape, 0, scale),
    "weibull": lambda shape, scale: (stats.weibull_min, shape, 0, scale),
    "exponential": lambda rate, start=0: (stats.expon, start, 1 / rate),
    "pareto": lambda shape, minimum: (stats.pareto, shape, 0, minimum),
    "beta": lambda alpha, beta: (stats.beta, alpha, beta),
    "uniform": lambda low, high: (stats.uniform, low, high - low),
    "triangular": lambda low, peak, high: (stats.triang, (peak - low) / (high - low), low, high - low),
    "bernoulli": lambda p: (stats.bernoulli, p),
    "geometric": lambda p: (stats.geom, p),
    "binomial": lambda n, p: (stats.binom, n, p),
    "negative_binomial": lambda successes, p: (stats.nbinom, successes, p),
    "poisson": lambda rate: (stats.poisson, rate),
}
LOCATIONS = ("normal", "student_t", "cauchy", "laplace", "logistic", "gumbel")


def call(method, x, family, args):
    distribution, *rest = SCIPY[family](**args)
    if method == "logpdf" and isinstance(distribution, stats.rv_discrete):
        method = "logpmf"
    return getattr(distribution, method)(x, *rest)


@dataclass(frozen=True)
class Piece:
    """A component of the prior. `log_area` is within its limits; a point mass has no density."""

    component: dict
    log_density: Callable | None
    log_area: float
    knots: list


@dataclass(frozen=True)
class Model:
    title: str
    text: str
    domain: tuple
    level: float
    pieces: list
    log_likelihood: Callable
    # Where the likelihood may have kinks, cliffs or peaks.
    knots: np.ndarray
    truth: float
    unit: float
    rows: int


def _between(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _location(rng, unit):
    truth = unit * rng.normal() * rng.choice([0, 1, 30, 1e4, 1e7])
    family = rng.choice([*LOCATIONS, "exponential"])
    if family == "exponential":
        return (-inf, inf), truth, unit, family, "start", {"rate": 1 / unit}
    name, others = ("mean", {"sd": unit}) if family == "normal" else ("location", {"scale": unit})
    return (-inf, inf), truth, unit, family, name, others | ({"df": 3.5} if family == "student_t" else {})


def _positive(rng, unit):
    shape = _between(rng, 0.3, 30)
    truth, family, name, others = [
        (unit, "normal", "sd", {"mean": 0}),
        (unit, "normal", "mean", {"sd": unit / shape}),
        (unit, "cauchy", "scale", {"location": 0}),
        (unit, "laplace", "scale", {"location": 0}),
        (unit, "half_normal", "scale", {}),
        (unit, "half_cauchy", "scale", {}),
        (unit, "exponential", "rate", {}),
        (unit, "gamma", "rate", {"shape": shape}),
        (unit, "inverse_gamma", "scale", {"shape": shape}),
        (unit, "weibull", "scale", {"shape": shape}),
        (unit, "uniform", "high", {"low": 0}),
        (unit, "pareto", "minimum", {"shape": shape}),
        (shape, "pareto", "shape", {"minimum": unit}),
        (shape, "weibull", "shape", {"scale": unit}),
        (shape, "gamma", "shape", {"rate": unit}),
        (shape, "beta", "alpha", {"beta": 3}),
        (shape / 10, "lognormal", "log_sd", {"log_mean": np.log(unit)}),
        (_between(rng, 0.01, 1e5), "poisson", "rate", {}),
    ][rng.integers(18)]
    return (0, inf), truth, truth, family, name, others


def _chance(rng, _):
    truth = float(special.expit(rng.normal(0, 3)))
    family, others = [
        ("bernoulli", {}),
        ("geometric", {}),
        ("binomial", {"n": round(_between(rng, 1, 1e6))}),
        ("negative_binomial", {"successes": 4}),
    ][rng.integers(4)]
    return (0, 1), truth, min(truth, 1 - truth), family, "p", others


def _family_prior(rng, domain, centre, width):
    shape, size = _between(rng, 0.1, 200), abs(centre) or width
    choices = [(family, {"location": centre, "scale": width}) for family in LOCATIONS[2:]]
    choices += [
        ("normal", {"mean": centre, "sd": width}),
        ("student_t", {"df": _between(rng, 0.5, 30), "location": centre, "scale": width}),
        ("uniform", {"low": centre - width, "high": centre + width}),
        ("triangular", {"low": centre - width, "peak": centre + 0.3 * width, "high": centre + width}),
        ("half_normal", {"scale": size}),
        ("half_cauchy", {"scale": size}),
        ("lognormal", {"log_mean": np.log(size), "log_sd": _between(rng, 0.01, 5)}),
        ("gamma", {"shape": shape, "rate": shape / size}),
        ("inverse_gamma", {"shape": shape, "scale": shape * size}),
        ("weibull", {"shape": _between(rng, 0.2, 8), "scale": size}),
        ("exponential", {"rate": 1 / size}),
        ("pareto", {"shape": _between(rng, 0.5, 8), "minimum": size / 3}),
    ]
    choices += [("beta", {"alpha": shape, "beta": _between(rng, 0.6, 200)})] * (8 if domain == (0, 1) else 0)
    family, args = choices[rng.integers(len(choices))]
    component, (low, high) = {"family": family, "args": args}, domain
    if rng.random() < 0.2:
        key = rng.choice(["lower", "upper"])
        component[key] = float(call("ppf", rng.uniform(0.01, 0.99), family, args))
        low, high = max(low, component.get("lower", low)), min(high, component.get("upper", high))
    below, above = (call(tail, np.array([low, high]), family, args) for tail in ("cdf", "sf"))
    area = below[1] - below[0] if below[0] < 0.5 else above[0] - above[1]
    if not area > 1e-6:
        return None
    knots = [low, high, *call("ppf", [0, 1e-9, 0.01, 0.2, 0.5, 0.8, 0.99, 1 - 1e-9, 1], family, args)]

    def log_density(t):
        return np.where((t >= low) & (t <= high), call("logpdf", t, family, args), -inf)

    return Piece(component, log_density, np.log(area), [*knots, args.get("peak", centre)])


def _piece(rng, domain, truth, spread, alone):
    width = spread * _between(rng, 1e-3, 1e3)
    centre = truth + rng.normal() * rng.choice([width, spread, 20 * spread])
    centre = centre if domain[0] < centre < domain[1] else truth
    draw = rng.random()
    if draw < 0.08 and alone:
        return Piece({"family": "flat"}, np.zeros_like, np.log(domain[1] - domain[0]), [])
    if draw < 0.14 and alone and domain[0] == 0:
        return Piece({"family": "formula", "args": {"density": "1/t"}}, lambda t: -np.log(t), inf, [])
    if draw < 0.1:
        return Piece({"family": "point", "args": {"at": centre}}, None, 0.0, [centre])
    if draw < 0.2:
        x = np.sort(rng.uniform(max(centre - width, domain[0]), min(centre + width, domain[1]), 6))
        y = rng.random(6) * [0, 1, 1, rng.integers(2), 1, 1]
        component = {"family": "polyline", "args": {"x": x.tolist(), "y": y.tolist()}}
        return Piece(
            component, lambda t: np.log(np.interp(t, x, y, 0, 0)), np.log(np.trapezoid(y, x)), list(x)
        )
    piece = _family_prior(rng, domain, centre, width)
    if piece and draw < 0.5 and list(piece.component) == ["family", "args"]:
        return _as_formula(piece)
    return piece or _piece(rng, domain, truth, spread, alone)


def _as_formula(piece):
    shapes = {"normal": "exp(-{z}^2 / 2)", "cauchy": "1 / (1 + {z}^2)", "laplace": "exp(-abs({z}))"}
    if piece.component["family"] not in shapes:
        return piece
    centre, width = map(float, piece.component["args"].values())
    density = shapes[piece.component["family"]].format(z=f"((t - {centre!r}) / {width!r})")
    return Piece(
        {"family": "formula", "args": {"density": density}}, piece.log_density, piece.log_area, piece.knots
    )


def _column(rng, kind, unit, rows):
    """A column may shift or scale the unknown, row by row."""
    if kind is _location and rng.random() < 0.25:
        return unit * rng.normal(size=rows), np.add, "t + d"
    if kind is _positive and rng.random() < 0.25:
        return rng.uniform(0.5, 2, rows), np.multiply, "t * d"
    return np.zeros(rows), np.add, "t"


def random_model(seed, most_rows):
    rng = np.random.default_rng(seed)
    unit = _between(rng, 1e-12, 1e12) if rng.random() < 0.6 else 1.0
    kind = rng.choice([_location, _positive, _chance], p=[0.4, 0.4, 0.2])
    domain, truth, spread, family, name, others = kind(rng, unit)
    sizes, chances = (
        [0, 1, 2, 3, 6, 20, 100, 1000, 10_000, 100_000],
        [50, 120, 120, 120, 220, 200, 120, 40, 7, 3],
    )
    rows = int(min(rng.choice(sizes, p=np.array(chances) / 1000), most_rows))
    column, operation, expression = _column(rng, kind, unit, rows)
    distribution, *rest = SCIPY[family](**others, **{name: operation(truth, column)})
    x = distribution.rvs(*rest, size=rows, random_state=rng).astype(float)
    if family in ("cauchy", "student_t") and kind is _location and rng.random() < 0.4:
        x[::2] += unit * _between(rng, 3, 1e5)
    weights = rng.choice([0.5, 1, 3], rows) if rng.random() < 0.15 else np.ones(rows)
    censored = np.zeros(rows, dtype=bool)
    if (
        family in ("normal", "cauchy", "logistic", "laplace", "exponential", "weibull")
        and rng.random() < 0.25
    ):
        censored = rng.random(rows) < rng.choice([0.3, 1.0], p=[0.8, 0.2])

    def log_likelihood(t):
        total = []
        for some in np.array_split(t, 1 + t.size * rows // 500_000):
            total.append(np.zeros(some.size))
            for method, chosen in (("logpdf", ~censored), ("logsf", censored)):
                if chosen.any():
                    args = {**others, name: operation(some[:, None], column[chosen])}
                    total[-1] += call(method, x[chosen], family, args) @ weights[chosen]
        return np.fmax(np.concatenate(total), -inf)

    count = rng.choice([1, 2, 3], p=[0.7, 0.2, 0.1])
    with np.errstate(all="ignore"):
        pieces = [_piece(rng, domain, truth, spread, count == 1) for _ in range(count)]
    for piece in pieces:
        piece.component["weight"] = _between(rng, 0.01, 1)
    level = float(rng.choice([0.5, 0.9, 0.95, 0.99]))
    bounds = {key: end for key, end in zip(("lower", "upper"), domain, strict=True) if abs(end) < inf}
    likelihood = {"family": family, "observed": "x", "args": {**others, name: expression}, "weight": "w"}
    document = {
        "format": 1,
        "level": level,
        "unknowns": [{"name": "t", **bounds, "prior": [piece.component for piece in pieces]}],
        "likelihood": likelihood | ({"observed_upper": "where(c == 1, inf, x)"} if censored.any() else {}),
        "data": {
            "x": x.tolist(),
            "d": column.tolist(),
            "w": weights.tolist(),
            "c": censored.astype(float).tolist(),
        },
    }
    priors = " + ".join(piece.component["family"] for piece in pieces)
    title = f"{family} {name} = {expression}, {rows} rows ({censored.sum()} censored), prior {priors}"
    knots = np.sort(x / column if operation is np.multiply else x - column)
    if family != "laplace":
        knots = knots[np.linspace(0, rows - 1, min(rows, 100), dtype=int)]
    elif rows > 1000:
        knots = knots[np.sort(abs(knots - truth).argsort()[:1000])]
    return Model(
        title, json.dumps(document), domain, level, pieces, log_likelihood, knots, truth, spread, rows
    )
