"""Random documents with two unknowns, checked against scipy.stats summed over a stretched grid."""

import json
from dataclasses import dataclass

import numpy as np
from scipy import integrate, interpolate, optimize, special, stats

import mapgui
from mapgui.model.storage import decode

STEPS = np.linspace(-4.2, 4.2, 71)
LEVELS = [0.025, 0.25, 0.5, 0.75, 0.975]


@dataclass(frozen=True)
class Pair:
    title: str
    text: str
    log_density: object
    truth: np.ndarray
    # Which of the two are positive, and so are gridded by their logs.
    positive: tuple


def _rows(rng, kind, count, unit):
    """The likelihood's key, the data, the truth, and the log likelihood of each row."""
    x = unit * (rng.normal(size=count) + rng.choice([0, 5, 2000]))
    both = {"location": "a", "scale": "b"}
    if kind in ("cauchy", "logistic", "gumbel"):
        family = getattr(stats, kind + "_r" * (kind == "gumbel"))
        y = family.rvs(x[0], unit, count, random_state=rng)
        return (kind, both), {"y": y}, (x[0], unit), lambda a, b: family.logpdf(y, a, b)
    if kind == "gamma":
        y = rng.gamma(shape := rng.uniform(0.5, 9), unit, count)
        args = {"shape": "a", "rate": "b"}
        return (kind, args), {"y": y}, (shape, 1 / unit), lambda a, b: stats.gamma.logpdf(y, a, scale=1 / b)
    if kind in ("weibull", "lognormal"):
        y, seen = unit * rng.weibull(shape := rng.uniform(0.7, 4), count), np.arange(count) % 4 > 0
        family = stats.weibull_min if kind == "weibull" else stats.lognorm
        args = {"scale": "a", "shape": "b"} if kind == "weibull" else {"log_mean": "log(a)", "log_sd": "b"}
        return (
            (kind, args),
            {"y": y, "seen": 1.0 * seen},
            (unit, shape if kind == "weibull" else 1 / shape),
            lambda a, b: np.concatenate(
                [family.logpdf(y[seen], b, 0, a), family.logsf(y[~seen], b, 0, a)], -1
            ),
        )
    truth = (-x.mean() / unit / 2, 0.5 / unit)
    line = truth[0] + truth[1] * x
    if kind == "poisson":
        y = rng.poisson(np.exp(line))
        args = {"rate": "exp(a + b * x)"}
        return (kind, args), {"y": y, "x": x}, truth, lambda a, b: stats.poisson.logpmf(y, np.exp(a + b * x))
    y, args = rng.binomial(8, special.expit(line)), {"n": 8, "p": "logistic(a + b * x)"}
    return (
        (kind, args),
        {"y": y, "x": x},
        truth,
        lambda a, b: stats.binom.logpmf(y, 8, special.expit(a + b * x)),
    )


def _prior(rng, name, truth, size, *, positive, may_be_vague):
    width = float(np.exp(rng.uniform(-2, 1)))
    if may_be_vague and rng.random() < 0.5:
        if positive:
            return {"family": "formula", "args": {"density": f"1 / {name}"}}, lambda t: -np.log(t)
        return {"family": "flat"}, np.zeros_like
    if not positive:
        args = {"df": 4, "location": truth + size * width * rng.normal(), "scale": size * width}
        return {"family": "student_t", "args": args}, stats.t(*args.values()).logpdf
    shape, centre = 1.5 + width**-2, truth * np.exp(width * rng.normal() / 2)
    args = {"shape": shape, "rate": shape / centre}
    return {"family": "gamma", "args": args}, stats.gamma(shape, scale=centre / shape).logpdf


def random_pair(seed, most_rows):
    rng = np.random.default_rng(seed)
    kind = rng.choice(
        ["cauchy", "logistic", "gumbel", "gamma", "weibull", "lognormal", "poisson", "binomial"]
    )
    count = int(min(rng.choice([12, 30, 90, 150, 400, 700, 2000]), most_rows))
    unit = 10 ** rng.uniform(-12, 12) if rng.random() < 0.6 else 1.0
    (family, args), data, truth, log_rows = _rows(rng, kind, count, unit)
    positive = (kind in ("gamma", "weibull", "lognormal"), "x" not in data)
    sizes = (1 + abs(truth[0]), truth[1]) if "x" in data else (unit, unit)
    # With a reciprocal prior on the scale, these have a true spike at 0, which is off the reference's grid.
    vague = ("seen" not in data or count >= 400, kind != "gamma")
    priors = [
        _prior(rng, name, *each, positive=sign, may_be_vague=may)
        for name, *each, sign, may in zip("ab", map(float, truth), sizes, positive, vague, strict=True)
    ]
    likelihood = {"family": family, "observed": "y", "args": args}
    document = {
        "format": 1,
        "unknowns": [
            {"name": name, "prior": [prior], **({"lower": 0} if sign else {})}
            for name, (prior, _), sign in zip("ab", priors, positive, strict=True)
        ],
        "likelihood": likelihood | ({"observed_upper": "where(seen == 1, y, inf)"} if "seen" in data else {}),
        "data": {name: column.tolist() for name, column in data.items()},
    }

    def log_density(a, b):
        total = log_rows(a[..., None], b[..., None]).sum(axis=-1) + priors[0][1](a) + priors[1][1](b)
        return np.fmax(total, -1e200)

    title = f"{kind}, {count} rows in units of {unit:.0e}, priors {[prior['family'] for prior, _ in priors]}"
    return Pair(title, json.dumps(document), log_density, np.array(truth), positive)


def _summit(height, start, basis):
    """The highest point, and directions along which the surface falls by a half in each unit squared."""
    around = np.array([(i, j) for i in (-1, 0, 1) for j in (-1, 0, 1)])
    for _ in range(4):
        options = {"xatol": 1e-6, "fatol": 1e-9, "initial_simplex": [[0, 0], [0.3, 0], [0, 0.3]]}
        found = optimize.minimize(
            lambda u, at=start, by=basis: -height(at + by @ u), [0, 0], method="Nelder-Mead", options=options
        )
        start = start + basis @ found.x
        h = height(start + 0.02 * around @ basis.T).reshape(3, 3)
        twist = (h[0, 0] + h[2, 2] - h[0, 2] - h[2, 0]) / 4
        bends = -np.array([[np.diff(h[:, 1], 2)[0], twist], [twist, np.diff(h[1], 2)[0]]]) / 0.02**2
        basis = basis @ np.linalg.inv(np.linalg.cholesky(bends)).T
    return start, basis


def reference(pair):
    """For each unknown: its quantiles, its marginal MAP and its joint MAP."""
    positive = np.array(pair.positive)

    def values(u):
        return np.where(positive, np.exp(np.where(positive, u, 0)), u)

    def height(u):
        return pair.log_density(*np.moveaxis(values(u), -1, 0)[..., None])[..., 0]

    start = np.where(positive, np.log(abs(pair.truth)), pair.truth)
    is_line = not positive.any()
    unit = pair.truth[1]
    basis = np.array([[1, pair.truth[0]], [0, unit]]) if is_line else np.diag([1 if positive[0] else unit, 1])
    top, basis = _summit(height, start, basis)
    for index in (0, 1):
        # Turned so that only the first direction moves this unknown.
        along, across = (basis @ np.linalg.qr(basis[index, :, None], "complete")[0]).T
        along, across[index] = along * np.sign(along[index]), 0
        grid = top + 2 * np.sinh(STEPS)[:, None, None] * along + 2 * np.sinh(STEPS)[:, None] * across
        heights = np.array([height(line) for line in grid]) + (grid * positive).sum(axis=-1)
        marginal = special.logsumexp(heights, axis=1, b=np.cosh(STEPS))
        near = marginal > marginal.max() - 60
        steps = np.linspace(*STEPS[near][[0, -1]], 200_001)
        fine = interpolate.make_interp_spline(STEPS[near], marginal[near] - marginal.max(), 7)(steps)
        u = top + 2 * np.sinh(steps)[:, None] * along
        at, cdf = (
            values(u)[:, index],
            integrate.cumulative_trapezoid(np.exp(fine) * np.cosh(steps), initial=0),
        )
        peak = at[(fine - positive[index] * u[:, index]).argmax()]
        yield np.interp(LEVELS, cdf / cdf[-1], at), peak, values(top)[index]


def verdict(pair):
    """ "right", "cautioned", "refused" or "wrong", and the details."""
    try:
        report = mapgui.solve(decode(pair.text.encode())).to_dict()
    except mapgui.ModelError as error:
        return "refused", [str(error)]
    if report["problem"] or report["cautions"]:
        return ("wrong", [report["problem"]]) if report["problem"] else ("cautioned", report["cautions"])
    with np.errstate(all="ignore"):
        expected = list(reference(pair))
    faults = []
    for name, (quantiles, peak, top) in zip("ab", expected, strict=True):
        found, spread = report["unknowns"][name], quantiles[3] - quantiles[1]
        pairs = {
            "quantiles": ([found["central"][0], found["median"], found["central"][1]], quantiles[::2], 1e-3),
            "MAP": (found["map"]["value"], peak, 1e-3),
            "joint MAP": (report["joint"]["map"][name], top, 1e-4),
        }
        for what, (ours, theirs, allowed) in pairs.items():
            if not (miss := np.max(abs(np.array(ours, dtype=float) - theirs)) / spread) < allowed:
                faults.append(f"{what} of {name} off by {miss:.1e} interquartile ranges")
    return "wrong" if faults else "right", faults
