"""A posterior by brute force (Gauss's rule on bisected intervals), and a report checked against it."""

import warnings
from math import inf

import numpy as np
from scipy import special

import mapgui
from mapgui.model.storage import decode

_NODES, _WEIGHTS = special.roots_legendre(10)
_POWERS = 10.0 ** np.concatenate([np.arange(-290, -40, 5), np.arange(-40, 126, 0.5)])


class Slow:
    def __init__(self, model, more_knots):
        self.model = model
        self._total_weight = sum(piece.component["weight"] for piece in model.pieces)
        knots = self._within([*more_knots, *(knot for piece in model.pieces for knot in piece.knots)])
        self.knots = self._around_peaks(self.log_posterior, np.union1d(knots, self.scouts()))
        self.right, self.x, log_masses = self._integrate()
        points = [piece for piece in model.pieces if not piece.log_density]
        self.atoms = np.array([piece.knots[0] for piece in points])
        log_atoms = [self._log_weight(piece) for piece in points] + model.log_likelihood(self.atoms)
        self.log_evidence = special.logsumexp([*log_masses.ravel(), *log_atoms, -inf])
        self.masses, self.atom_masses = (np.exp(each - self.log_evidence) for each in (log_masses, log_atoms))

    def _log_weight(self, piece):
        log_area = piece.log_area if piece.log_area < inf else 0
        return np.log(piece.component["weight"] / self._total_weight) - log_area

    def log_posterior(self, t):
        logs = [
            piece.log_density(t) + self._log_weight(piece) for piece in self.model.pieces if piece.log_density
        ]
        log_prior = np.logaddexp.reduce(np.fmax([np.full(t.shape, -inf), *logs], -inf))
        return np.fmax(log_prior + self.model.log_likelihood(t), -inf)

    def _within(self, points):
        low, high = self.model.domain
        points = np.array(points, dtype=float)
        return np.unique(points[(points > max(low, -1e126)) & (points < min(high, 1e126))])

    def scouts(self):
        low, high = self.model.domain
        starts_at_zero = low == 0 or any(0 in piece.knots for piece in self.model.pieces)
        powers = _POWERS if starts_at_zero else _POWERS[_POWERS > 1e-20]
        # Thousands of rows leave no mass far out, and every point is costly.
        powers = powers[::12] if self.model.rows > 1000 else powers
        near_one = 1 - 10.0 ** -np.arange(0.5, 15.6, 0.5) if high == 1 else []
        return self._within([*powers, *-powers, 0, *near_one, *self.model.knots, self.model.truth])

    def _around_peaks(self, function, knots):
        for _ in range(8):
            heights = function(knots)
            peaks = 1 + ((heights[1:-1] > heights[:-2]) & (heights[1:-1] >= heights[2:])).nonzero()[0]
            peaks = [
                i
                for i in peaks[np.argsort(-heights[peaks])][:20]
                if heights[i] > min(heights[i - 1 : i + 2]) + 1
            ]
            if not peaks or self.model.rows > 1000:
                break
            knots = np.unique(
                [*knots, *(x for i in peaks for x in np.linspace(knots[i - 1], knots[i + 1], 12))]
            )
        heights = np.concatenate([[-inf], function(knots), [-inf]])
        peaks = ((heights[1:-1] > heights[:-2] + 1e-9) & (heights[1:-1] >= heights[2:])).nonzero()[0]
        steps = self.model.unit * 3.0 ** np.arange(-4, 20)
        flanks = knots[peaks[np.argsort(-heights[peaks + 1])][:6], None] + np.concatenate([steps, -steps])
        return self._within([*knots, *flanks.ravel()])

    def _gauss(self, left, right):
        half = (right - left)[:, None] / 2
        # Rounding must not put a node on a cliff, which would lend it the other side's height.
        inside = np.nextafter(left, inf)[:, None], np.nextafter(right, -inf)[:, None]
        x = np.clip(left[:, None] + half * (1 + _NODES), *inside)
        heights = self.log_posterior(x.ravel()).reshape(x.shape)
        no_inside = inside[0][:, 0] == right
        heights[no_inside] = np.minimum(heights[no_inside], self.log_posterior(right[no_inside])[:, None])
        return x, heights + np.log(half * _WEIGHTS)

    def _integrate(self):
        left, right = self.knots[:-1], self.knots[1:]
        heights = np.nan_to_num(self.log_posterior(self.knots), posinf=-inf, neginf=-inf)
        if self.model.rows >= 100:
            reach = np.maximum(heights[1:], heights[:-1]) + np.log(right - left)
            lever = 2 * np.log1p(abs(left - left[reach.argmax()]) / (right - left)[reach.argmax()])
            left, right = (each[reach + lever > reach.max() - 80] for each in (left, right))
        done, log_total = [], -inf
        coarse = special.logsumexp(self._gauss(left, right)[1], axis=1) if left.size else left
        for depth in range(50):
            middle = (left + right) / 2
            left, right = np.concatenate([left, middle]), np.concatenate([middle, right])
            x, logs = self._gauss(left, right)
            halves = np.logaddexp.reduce(logs, axis=1)
            fine = np.logaddexp(*halves.reshape(2, -1))
            share = fine - np.logaddexp.reduce(fine, initial=log_total)
            noise = 1e-9 + 1e-15 * abs(fine) + 1e-15 * abs(middle) / (right - left)[: middle.size]
            error = abs(fine - coarse)
            again = np.tile((error > noise) & (np.log(np.minimum(error, 1)) + share > -27), 2)
            again &= (depth < 49 and left.size < 4000) & (right - left > 16 * np.spacing(abs(left)))
            done.append((right[~again], x[~again], logs[~again]))
            log_total = np.logaddexp.reduce(halves[~again], initial=log_total)
            left, right, coarse = left[again], right[again], halves[again]
            if not left.size:
                break
        return map(np.concatenate, zip(*done, strict=True))

    def cdf(self, knot):
        return self.masses[self.right <= knot].sum() + self.atom_masses[self.atoms <= knot].sum()

    def moment(self, order, centre=0.0):
        """None if it is infinite, and NaN if the range of floats cannot tell."""
        beside_zero = np.array([1e-250, 1e-200])
        log_masses = self.log_posterior(beside_zero) + np.log(beside_zero)
        if log_masses[0] > max(log_masses[1] - 1e-3, -1e10):
            return None
        terms = self.masses * (self.x - centre) ** order
        far = abs(terms[(abs(self.x) > 1e100) | (abs(self.x) < 1e-250)]).sum() / (abs(terms).sum() or 1)
        if far > 1e-10:
            return None if far > 0.05 else np.nan
        return terms.sum() + self.atom_masses @ (self.atoms - centre) ** order


def verdict(model):
    """One of right, wrong, cautioned and refused, with the reasons."""
    try:
        report = mapgui.solve(decode(model.text.encode()))
        answer = report.to_dict()
    except mapgui.ModelError as error:
        return "refused", [str(error)]
    if report.solution.cautions:
        return "cautioned", list(report.solution.cautions)
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        faults = list(_faults(model, answer, report.quantity.posterior))
    return "wrong" if faults else "right", faults


def _faults(model, answer, posterior):
    summary = answer["unknowns"]["t"]
    ml = summary["ml"]["value"]
    if answer["problem"]:
        slow = Slow(model, [ml or 0])
        problem = (
            "impossible-data"
            if slow.log_evidence == -inf
            else slow.moment(0) is None and "improper-posterior"
        )
        if answer["problem"] != problem:
            yield f"problem {answer['problem']}, not {problem}"
        return
    spread = float(np.diff(posterior.quantile([0.25, 0.75]))[0]) or abs(model.truth) or 1e-300

    # The reference adds up logs as large as the evidence, and so has only this many digits itself.
    rounding = 1e-15 * abs(answer["log_evidence"] or 0)

    def slack(x):
        return max((1e-6 + 4 * rounding) * spread, 1e-13 * abs(x))

    tail = (1 - model.level) / 2
    quantiles = dict(zip((tail, 1 - tail, 0.5), (*summary["central"], summary["median"]), strict=True))
    points = [*quantiles.values(), *np.ravel(summary["highest_density"])]
    knots = [x + step * slack(x) for x in points for step in (-1, 0, 1)]
    knots += [x + side * spread * 2.0**k for x in points[:3] for side in (-1, 1) for k in range(-2, 30, 2)]
    slow = Slow(model, [*knots, *(peak["at"] for peak in summary.get("peaks", ())), ml or 0])
    if slow.moment(0) is None:
        yield "the posterior is improper"
        return
    for level, x in quantiles.items():
        if not slow.cdf(x - slack(x)) - 1e-9 <= level <= slow.cdf(x + slack(x)) + 1e-9:
            yield f"the {level:.3g} quantile {x} has {slow.cdf(x)} below it"
    yield from _moment_faults(slow, summary, slack)
    evidence = answer["log_evidence"]
    if (evidence is None) != (model.pieces[0].log_area == inf) or (
        evidence is not None and abs(evidence - slow.log_evidence) > 1e-6 + 1e-11 * abs(evidence)
    ):
        yield f"log evidence {evidence}, not {slow.log_evidence}"
    if not slow.atoms.size:
        yield from _maximum_faults("MAP", summary["map"], slow.log_posterior, slow.knots, slack)
        yield from _region_faults(slow, summary["highest_density"], slack)
    if model.rows:
        around = slow._within([ml + abs(ml) * step for step in (-1e-3, 1e-3)] if ml else [])
        yield from _maximum_faults(
            "ML", summary["ml"], model.log_likelihood, np.union1d(slow.knots, around), slack
        )


def _moment_faults(slow, summary, slack):
    median = summary["median"]
    shift = slow.moment(1, median)
    variance = None if shift is None else slow.moment(2, median + shift)
    wanted = {"mean": None if shift is None else median + shift, "sd": variance and variance**0.5}
    for name, want in wanted.items():
        got = summary[name]
        if want is not None and np.isnan(want):
            continue
        if (got is None) != (want is None) or (
            want and abs(got - want) > slack(want) + 1e-7 * (wanted["sd"] or 0)
        ):
            yield f"{name} {got}, not {want}"


def _maximum_faults(name, maximum, function, knots, slack):
    """No point, near or far, may be higher by more than rounding."""
    kind, at = maximum["kind"], maximum["value"]
    heights = function(knots)
    if at is None or kind == "unbounded" or 0 in maximum.get("ties", ()):
        finite = heights[np.isfinite(heights)]
        rim = max(finite[0], finite[-1]) if at is None else -inf
        rising = (
            at is not None
            and np.diff(
                function(at + np.sign(0.5 - at) * np.array([1e-15, 1e-14] if at else [1e-250, 1e-200]))
            )
            < 0
        )
        if not (rising or rim >= finite.max() - 1e-9):
            yield f"{name} is not {kind}"
        return
    steps = slack(at) * 2.0 ** np.arange(1, 24)
    near = np.concatenate([at - steps, at + steps])
    near = near[(near > knots[0]) & (near < knots[-1])]
    own = function(np.clip(at + slack(at) * np.array([-1, -1e-3, 0, 1e-3, 1]), knots[0], knots[-1])).max()
    points, heights = np.concatenate([knots, near]), np.concatenate([heights, function(near)])
    if heights.max() > own + 2e-9 + 1e-12 * abs(own):
        yield f"{name} {maximum} is {heights.max() - own:.3g} lower than at {points[heights.argmax()]}"


def _region_faults(slow, region, slack):
    least, most = (
        sum(
            max(slow.cdf(high + side * slack(high)) - slow.cdf(low - side * slack(low)), 0)
            for low, high in region
        )
        for side in (-1, 1)
    )
    if not least - 1e-8 <= slow.model.level <= most + 1e-8:
        yield f"the region {region} holds {least} to {most}"
    # Beside a pole that the data all but rule out, the region has a part too short for floats.
    x = slow.knots[abs(slow.knots) > slack(0)]
    within = np.any([(x >= low + slack(low)) & (x <= high - slack(high)) for low, high in region], axis=0)
    without = np.all([(x <= low - slack(low)) | (x >= high + slack(high)) for low, high in region], axis=0)
    heights = slow.log_posterior(x)
    lowest = heights[within].min(initial=inf)
    if heights[without].max(initial=-inf) > lowest + 1e-8 + 1e-12 * abs(lowest):
        yield f"the region {region} leaves out {x[without][heights[without].argmax()]}"
