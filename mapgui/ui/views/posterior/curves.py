"""The three curves of a continuous quantity, as marks for whatever stretch is in sight."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.conjugate import conjugate_update, prior_name
from mapgui.compute.distribution import Curve, Distribution, Interval
from mapgui.compute.framing import ceiling, trace
from mapgui.compute.report import Report
from mapgui.compute.wording import chance
from mapgui.model.document import Role
from mapgui.model.numbers import show
from mapgui.ui.plot.marks import Area, Colour, Heights, Line, Mark, Stem
from mapgui.ui.views.base import CURVE_DASHES

ROLES: tuple[Role, ...] = ("prior", "likelihood", "posterior")
Traces = dict[Role, tuple[Floats, Floats]]

_HEADROOM = 1.22
# Another curve may stretch the plot to this many times the posterior's height, and then runs off the top.
_TALLEST = 2.2
_IMPROPER_PRIOR_HEIGHT = 0.3
_WIDTHS = {"prior": 2.0, "likelihood": 2.0, "posterior": 3.0}
# Thin dots along the posterior would only muddy its colour.
_COVERING = 3.8
_MOST_STEMS = 12
_LONGEST_NAME = 30


@dataclass(frozen=True)
class Curves:
    by_role: dict[Role, Curve]
    labels: dict[Role, str]

    @classmethod
    def of(cls, report: Report) -> "Curves":
        quantity, document = report.quantity, report.document
        found = zip(ROLES, (quantity.prior, quantity.likelihood, quantity.posterior), strict=True)
        by_role = {role: curve for role, curve in found if curve}
        unknown = next((each for each in document.unknowns if each.name == quantity.name), None)
        update = conjugate_update(document) if unknown and len(document.unknowns) == 1 else None
        prior = (
            update.prior_name
            if update
            else "with earlier data"
            if document.earlier
            else prior_name(unknown)
            if unknown
            else ""
        )
        scaled = "scaled to the posterior's peak" if quantity.posterior else "not to scale"
        notes: dict[Role, str] = {
            "prior": ("a formula" if len(prior) > _LONGEST_NAME and prior.startswith("∝") else prior)
            + ("" if isinstance(quantity.prior, Distribution) else ", not to scale"),
            "likelihood": "scaled to area 1" if isinstance(quantity.likelihood, Distribution) else scaled,
            "posterior": update.posterior_name if update else "",
        }
        names = {role: role.capitalize() for role in ROLES}
        if len(document.unknowns) == 2:
            names["likelihood"] = "Profile likelihood"
        return cls(
            by_role,
            {role: f"{names[role]}\n{note.lstrip(', ')}".strip() for role, note in notes.items()},
        )

    def traces(self, shown: Interval) -> Traces:
        found = {
            role: trace(curve, shown)
            for role, curve in self.by_role.items()
            if isinstance(curve, Distribution)
        }
        peak = next((top for role in reversed(found) if (top := ceiling(*found[role]))), 1.0)
        for role, curve in self.by_role.items():
            if role not in found:
                x, y = trace(curve, shown, peak)
                found[role] = x, y * (_improper_prior_scale(x, y, peak) if role == "prior" else 1)
        return found

    def heights(self, traces: Traces) -> Heights:
        """An improper prior has no height of its own, so it asks for no room."""
        proper = isinstance(self.by_role.get("prior"), Distribution) or len(traces) == 1
        tops = {role: ceiling(*points) for role, points in traces.items() if proper or role != "prior"}
        highest = max(tops.values(), default=0.0)
        top = min(highest, _TALLEST * (tops.get("posterior") or highest))
        return Heights(0.0, _HEADROOM * top or 1.0, tops.get("posterior"))

    def marks(self, traces: Traces, shown: Interval, roles: tuple[Role, ...] = ROLES) -> Iterator[Mark]:
        # The likelihood's dots go on top, or under a flat prior the posterior would hide them.
        for role in sorted(roles, key=lambda role: role == "likelihood"):
            if role not in self.by_role:
                continue
            curve, dash = self.by_role[role], CURVE_DASHES[role]
            x, y = _grounded(curve, *traces[role], shown)
            alike = role == "likelihood" and "posterior" in roles and _coincide(traces)
            yield Line(x, y, role, self.labels[role], dash, _COVERING if alike else _WIDTHS[role])
            atoms = curve.atoms
            for index in np.argsort(-atoms.probability)[:_MOST_STEMS]:
                mass = float(atoms.probability[index])
                yield Stem(
                    float(atoms.at[index]), mass, role, f"{role.capitalize()} mass {chance(mass)}", dash
                )

    def shading(
        self, traces: Traces, region: tuple[Interval, ...], label: str, colour: Colour = "posterior"
    ) -> Iterator[Area]:
        """Under the posterior. The widest piece carries the label."""
        if "posterior" not in traces or not len(traces["posterior"][0]):
            return
        x, y = traces["posterior"]
        pieces = [(max(low, x[0]), min(high, x[-1])) for low, high in region]
        widest = max(pieces, key=lambda piece: piece[1] - piece[0], default=None)
        for low, high in pieces:
            if low < high:
                under = np.concatenate(([low], x[(x > low) & (x < high)], [high]))
                heights = np.interp(under, x, np.minimum(y, 1e300))
                yield Area(under, heights, colour, label if (low, high) == widest else "")

    def readout(self, x: float) -> Iterator[tuple[str, Colour]]:
        at = np.array([x])
        for role, curve in self.by_role.items():
            if isinstance(curve, Distribution) and curve.has_density:
                yield f"{role.capitalize()} {show(float(np.exp(curve.log_density(at)[0])), 3)}", role
        posterior = self.by_role.get("posterior")
        if isinstance(posterior, Distribution):
            yield f"Chance of this or less {chance(float(posterior.cdf(x)))}", "posterior"


def _improper_prior_scale(x: Floats, y: Floats, peak: float) -> float:
    """By its height a third of the way along, since scaling by a pole would flatten it onto the axis."""
    usual = float(np.interp((2 * x[0] + x[-1]) / 3, x, y)) if len(x) else peak
    return _IMPROPER_PRIOR_HEIGHT * peak / min(max(usual, peak / 50), peak)


def _coincide(traces: Traces) -> bool:
    (x, y), other = traces["likelihood"], traces.get("posterior")
    if other is None or not (len(x) and len(other[0])):
        return False
    gaps = abs(np.minimum(y, 1e300) - np.interp(x, other[0], np.minimum(other[1], 1e300)))
    return bool(gaps.max() < 0.01 * ceiling(x, y))


def _grounded(curve: Curve, x: Floats, y: Floats, shown: Interval) -> tuple[Floats, Floats]:
    """A curve that ends in mid-air drops to the axis there."""
    if not len(x):
        return x, y
    low, high = curve.support
    before = [low] * int(low > shown[0] and y[0] < np.inf)
    after = [high] * int(high < shown[1] and y[-1] < np.inf)
    return np.concatenate((before, x, after)), np.concatenate(([0.0] * len(before), y, [0.0] * len(after)))
