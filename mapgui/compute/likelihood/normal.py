"""Normal rows reduced by least squares, when the mean is linear in parts that use only the unknowns."""

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.likelihood.sample import Sample
from mapgui.compute.likelihood.terms import Rate, Reduction, Squares, Term
from mapgui.families.kernels import LOG_ROOT_TWO_PI
from mapgui.model.algebra import ONE, linear, product, uses


def reduce_normal(sample: Sample) -> Reduction | None:
    if sample.family.name not in ("normal", "lognormal"):
        return None
    mean, sd = sample.args
    means, sds = linear(mean, sample.unknowns, sample.columns), product(sd, sample.unknowns, sample.columns)
    if not means or not sds or not np.all(sds[1] > 0):
        return None
    if len(means.keys() - {ONE}) > 1 and not uses(mean, sample.columns):
        means = {mean: 1.0}
    spread, errors = sds
    is_log = sample.family.name == "lognormal"
    y = np.log(sample.low) if is_log else sample.low
    constant = -sample.total(np.log(errors) + LOG_ROOT_TWO_PI + (y if is_log else 0))
    table = np.column_stack(
        np.broadcast_arrays(*(means[f] for f in means if f != ONE), y - means.get(ONE, 0.0))
    )
    fit = _least_squares(table[:, :-1], table[:, -1], np.sqrt(sample.weight) / errors)
    if fit is None:
        return None
    centre, triangle, squares = fit
    squares += float(np.sum(sample.scatter / errors / errors)) if sample.scatter else 0.0

    terms: list[Term] = []
    if factors := tuple(f for f in means if f != ONE):
        rows = tuple(map(tuple, triangle[:, :-1].tolist()))
        terms.append(Squares(factors, spread, tuple(centre.tolist()), rows, tuple(triangle[:, -1].tolist())))
    if spread == ONE:
        return Reduction(tuple(terms), constant - squares / 2)
    precision = Rate(spread, -2, sample.total(0.5), squares / 2)
    return Reduction((*terms, precision), constant + precision.at_reference)


def _least_squares(design: Floats, y: Floats, scales: Floats) -> tuple[Floats, Floats, float] | None:
    """The fit, the QR triangle with the fit's own rounding as its last column, and the least squares."""
    weighted = design * scales[:, None]
    sizes = np.abs(weighted).max(axis=0)
    if not (np.isfinite(sizes).all() and np.isfinite(y * scales).all()):
        return None
    sizes[sizes == 0] = 1
    centre = np.zeros(design.shape[1])
    # A second pass takes up the first one's rounding, so that data far from 0 keep their digits.
    for _ in range(2):
        centre += np.linalg.lstsq(weighted / sizes, (y - design @ centre) * scales)[0] / sizes
    residuals = y - design @ centre
    triangle = np.asarray(np.linalg.qr(np.column_stack([weighted, residuals * scales]), mode="r"))
    least = triangle[len(centre) :, -1]
    squares = float(least @ least)
    # A line through every point must not pass for one that misses them by a rounding error.
    if len(centre) and (abs(residuals) <= 2 * np.spacing(abs(design) @ abs(centre))).all():
        squares = 0.0
    elif least.any() and not 1e-290 < squares < 1e290:
        return None
    return centre, triangle[: len(centre)], squares
