"""The sentence under a plot: what is going on, and why the prior may deserve a second look."""

from mapgui.compute.distribution import Curve, Distribution
from mapgui.compute.solution import PROBLEMS
from mapgui.compute.wording import Wording, chance
from mapgui.model.numbers import show

_NEAR_A_LIMIT = 0.99
# Prior and data conflict when their central intervals of this level do not meet.
_CONFLICT = 0.98


def sentence(wording: Wording) -> str:
    """What is going on, in a first-year student's words."""
    if wording.solution.problem or not wording.posterior:
        return PROBLEMS[wording.solution.problem] if wording.solution.problem else ""
    parts = [
        *dict.fromkeys((*wording.solution.cautions, *wording.quantity.cautions)),
        doubt(wording) or _about_peak(wording, wording.posterior) or _about_prior(wording, wording.posterior),
    ]
    if wording.posterior.mean is None and wording.quantity.is_numeric:
        parts.append("The tail is so heavy that there is no mean.")
    return " ".join(parts)


def doubt(wording: Wording) -> str | None:
    """Why the prior deserves a second look, if it does."""
    prior, likelihood, posterior = wording.quantity.prior, wording.quantity.likelihood, wording.posterior
    if not (posterior and isinstance(prior, Distribution) and likelihood and wording.quantity.is_numeric):
        return None
    if wording.document.unknowns[0].kind == "listed":
        return None
    low, high = posterior.central(_NEAR_A_LIMIT)
    for limit, inner, outer in zip(prior.support, (low, high), likelihood.support, strict=True):
        if (
            limit != outer
            and abs(limit - inner) < wording.spread / 20
            and _goes_past(likelihood, limit, outer)
        ):
            return f"The answer rests on the prior's limit at {show(limit, 6)}: the data would go past it."
    if isinstance(likelihood, Distribution):
        believed, observed = prior.central(_CONFLICT), likelihood.central(_CONFLICT)
        if believed[1] < observed[0] or observed[1] < believed[0]:
            return "Prior and data conflict: each all but rules out what the other favours. Check both."
    return None


def _brief(wording: Wording, value: float) -> str:
    return wording.number(value, wording.digits_from(3))


def _about_peak(wording: Wording, posterior: Distribution) -> str | None:
    best, others = posterior.maximum, wording.other_peaks
    if best.kind == "tied":
        count = "Two" if len(best.ties) == 2 else len(best.ties)
        return f"{count} equally high peaks, so there is no single MAP."
    if best.kind == "plateau":
        return "The posterior is level at its top, so there is no single MAP."
    if best.value is None:
        return "The posterior never stops rising, so there is no MAP."
    if best.kind == "atom" and others:
        mass = chance(posterior.heaviest)
        return (
            f"Formally the MAP is the point mass at {_brief(wording, best.value)}, with probability {mass}; "
            f"the density beside it peaks at {_brief(wording, others[0].at)}."
        )
    if best.kind == "unbounded":
        at = _brief(wording, best.value)
        return f"The density is infinite at {at}, so the MAP is there however little lies near it."
    if others:
        at = _brief(wording, others[0].at)
        return f"There is a lesser peak at {at}: one number cannot sum up this posterior."
    if best.kind == "boundary":
        at = _brief(wording, best.value)
        return f"The posterior is highest at an edge, {at}, so its slope there need not be zero."
    return None


def _about_prior(wording: Wording, posterior: Distribution) -> str:
    prior, likelihood, ml = wording.quantity.prior, wording.quantity.likelihood, wording.quantity.ml
    best = posterior.maximum
    if ml and ml.kind == "plateau" and likelihood and ml.range == likelihood.support:
        return "The data favour no value over another, so the posterior is the prior."
    if not ml or ml.value is None or best.value is None:
        return "The likelihood has no peak, so there is no ML; the prior is what gives a MAP."
    agree = best.label == ml.label and abs(best.value - ml.value) <= 2e-6 * wording.spread
    if wording.quantity.name not in wording.solution.quantities:
        return "On another scale the MAP moves, since density is stretched; ML stays at the same place."
    if len(wording.document.unknowns) == 2:
        return "The other unknown is averaged out here, so this peak need not be the joint MAP."
    flat = prior and prior.maximum.kind in ("plateau", "tied")
    if agree:
        level = flat and (prior and prior.maximum.kind == "plateau")
        return "The prior is flat, so MAP equals ML." if level else "Here MAP equals ML."
    if best.label is not None:
        return f"The data favour {ml.label}, but the prior outweighs them: the MAP is {best.label}."
    peak = prior.maximum.value if prior and not flat else None
    start = f"The prior pulls the estimate from {_brief(wording, ml.value)} (ML)"
    if peak is not None and (peak - ml.value) * (best.value - ml.value) > 0:
        return f"{start} toward its own peak at {_brief(wording, peak)}."
    return f"{start} to {_brief(wording, best.value)} (MAP)."


def _goes_past(likelihood: Curve, limit: float, end: float) -> bool:
    """Whether a fair part of the likelihood lies between the limit and that end of its own support."""
    if not isinstance(likelihood, Distribution):
        return likelihood.support[0] < limit < likelihood.support[1]
    below = float(likelihood.cdf(limit))
    return (below if end < limit else 1 - below) > 0.02
