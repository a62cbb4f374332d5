"""The figure for listed hypotheses, whole numbers, and quantities derived from them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mapgui.compute.discrete import AtomCurve, AtomDistribution, DiscreteSolution
from mapgui.compute.discrete.reshaping import reshaped, reweighted
from mapgui.compute.distribution import Atoms, Curve, Distribution, Interval
from mapgui.compute.framing import bulk, frame, frame_quantity, hull
from mapgui.compute.report import Report
from mapgui.compute.solution import Quantity
from mapgui.compute.wording import Wording, chance, percent
from mapgui.lazy import cached_property
from mapgui.model.document import Hypothesis, Role
from mapgui.model.numbers import show
from mapgui.ui.controller import Controller
from mapgui.ui.plot.marks import Axis, Colour, Figure, Handle, Heights, Mark, Marker, Points
from mapgui.ui.views.posterior.atom_marks import MOST_SIDE_BY_SIDE, SHIFTS, Sight, slot_width
from mapgui.ui.views.posterior.curves import ROLES
from mapgui.ui.views.posterior.estimates import describe_estimates, estimate_markers
from mapgui.ui.views.posterior.overlays import ghosts, truth

_HEADROOM, _TALLEST = 1.2, 2.2
# The other curves may widen the frame to this many times the posterior's bulk.
_WIDEST = 3
_MOST_TICKS = 12
_HANDLES_AMONG_MANY = 9


@dataclass(frozen=True)
class _Places:
    """Where things stand along the axis. Hypotheses get equal slots, and other values stand at themselves."""

    report: Report

    @cached_property
    def rows(self) -> list[int]:
        """The hypothesis in each slot: ascending if their values mean something. Empty without slots."""
        solution = self.report.solution
        if (
            not isinstance(solution, DiscreteSolution)
            or self.report.quantity.name != solution.candidates.name
        ):
            return []
        listed, count = solution.candidates, len(solution.candidates.labels)
        if listed.is_numeric and count > MOST_SIDE_BY_SIDE and len(np.unique(listed.at)) == count:
            return []
        return sorted(range(count), key=lambda row: listed.at[row] * listed.is_numeric)

    @property
    def hypotheses(self) -> list[Hypothesis]:
        return [self.report.document.unknowns[0].hypotheses[row] for row in self.rows]

    def atoms(self, ascending: Atoms) -> Atoms:
        if not (self.rows and isinstance(solution := self.report.solution, DiscreteSolution)):
            return ascending
        in_slots = solution.candidates.in_order(ascending.probability)[self.rows]
        return Atoms(np.arange(len(self.rows), dtype=float), in_slots)

    def of(self, value: float, label: str | None = None) -> float:
        listed = self.hypotheses
        found = (
            slot for slot, each in enumerate(listed) if label in (None, each.label) and each.value == value
        )
        if (slot := next(found, None)) is not None or not listed:
            return value if slot is None else slot
        return float(np.interp(value, [each.value for each in listed], np.arange(len(listed))))

    def axis(self, curve: AtomCurve | None) -> Axis:
        quantity, document = self.report.quantity, self.report.document
        title = document.title_of(quantity.name)
        if self.rows:
            ticks = [
                (float(slot), each.label + f" ({show(each.value)})" * _needs_value(each, quantity.is_numeric))
                for slot, each in enumerate(self.hypotheses)
            ]
            return Axis(title, (-0.55, len(ticks) - 0.45), ticks[:: (len(ticks) - 1) // _MOST_TICKS + 1])
        few = curve is not None and len(curve.at) <= MOST_SIDE_BY_SIDE
        low, high = curve.at[[0, -1]].tolist() if curve and few else _frame(quantity)
        margin = 0.6 * slot_width(curve.at, (low, high if high > low else low + 3)) if curve else 0
        whole = document.unknowns[0].kind == "integer" and quantity.name == document.unknowns[0].name
        return Axis(title, (low - margin, high + margin), scale="whole" if whole else "linear")


def _frame(quantity: Quantity) -> Interval:
    """Tighter than a density's frame, so that bars stay apart for longer."""
    posterior = quantity.posterior
    if not (isinstance(posterior, AtomCurve) and (shown := bulk(posterior))):
        return frame_quantity(quantity)
    width = max(shown[1] - shown[0], MOST_SIDE_BY_SIDE / 3 * slot_width(posterior.at, shown))
    for curve in filter(None, (quantity.likelihood, quantity.prior)):
        wider = hull(shown, bulk(curve) or shown)
        shown = wider if wider[1] - wider[0] <= _WIDEST * width else shown
    spare = max(width - (shown[1] - shown[0]), 0) / 2
    first, last = posterior.at[[0, -1]].tolist()
    peaks = (posterior.maximum.value, quantity.ml.value if quantity.ml else None)
    points = [(at, at) for at in peaks if at is not None]
    return frame((max(shown[0] - spare, first), min(shown[1] + spare, last)), points, (first, last))


def _needs_value(hypothesis: Hypothesis, is_numeric: bool) -> bool:
    return is_numeric and show(hypothesis.value) not in hypothesis.label


def bars_figure(report: Report, wording: Wording, controller: Controller, revealed: int) -> Figure:
    document, quantity, places = report.document, report.quantity, _Places(report)
    found = zip(ROLES, (quantity.prior, quantity.likelihood, quantity.posterior), strict=True)
    curves = {role: curve for role, curve in found if isinstance(curve, AtomCurve)}
    markers = [replace(each, hidden=revealed <= len(ROLES)) for each in _markers(wording, places)]
    behind = [*_ghosts(report, places), *(replace(each, at=places.of(each.at)) for each in truth(report))]
    region = wording.region if revealed > len(ROLES) and not places.rows else ()

    def marks(shown: Interval) -> list[Mark]:
        sights = {
            role: Sight.of(places.atoms(curve.atoms_to_draw(shown)), shown) for role, curve in curves.items()
        }
        sights = _scaled(sights, curves, shown)
        drawn: list[Mark] = []
        for role, sight in sights.items():
            label = _label(role, curves[role], with_earlier=bool(document.earlier))
            if role not in ROLES[:revealed]:
                continue
            if role != "posterior" or sight.side_by_side:
                drawn += sight.beside_others(role, label)
            else:
                drawn[:0] = sight.filled(label, sight.within(region), f"{percent(document.level)} shaded")
        tops = {role: sight.top(shown) for role, sight in sights.items()}
        top = min(max(tops.values(), default=0.0), _TALLEST * tops.get("posterior", 0) or np.inf)
        handles = _handles(report, controller, places, sights["prior"]) if "prior" in sights else ()
        return [*behind, *drawn, *markers, *handles, Heights(0, _HEADROOM * top or 1.0)]

    def readout(x: float, _: float) -> Iterator[tuple[str, Colour]]:
        for count, (role, curve) in enumerate(curves.items()):
            each = places.atoms(curve.atoms_to_draw((x, x)))
            after = int(each.at[:-1].searchsorted(x))
            near = after - int(after > 0 and x - each.at[after - 1] < each.at[after] - x)
            if not count:
                name = f"{quantity.name} = {wording.number(each.at[near])}"
                yield places.hypotheses[near].label if places.rows else name, "text"
            if isinstance(curve, Distribution):
                yield f"{role.capitalize()} {chance(float(each.probability[near]))}", role

    return Figure(
        places.axis(next(iter(curves.values()), None)),
        marks,
        Axis("Probability", shown=any(isinstance(curve, Distribution) for curve in curves.values())),
        describe_estimates(wording),
        lambda x, y: list(readout(x, y)),
        subject=(quantity.name, document.likelihood.family, document.view.group, len(places.rows)),
    )


def _label(role: Role, curve: Curve, *, with_earlier: bool) -> str:
    if not isinstance(curve, Distribution):
        return f"{role.capitalize()}\nnot to scale"
    notes = {"prior": "\nwith earlier data" * with_earlier, "likelihood": "\nscaled to sum to 1"}
    return role.capitalize() + notes.get(role, "")


def _scaled(sights: dict[Role, Sight], curves: dict[Role, AtomCurve], shown: Interval) -> dict[Role, Sight]:
    """A curve with no finite sum is drawn as high as the posterior, or half as high if it is the prior."""
    peak = (sights["posterior"].top(shown) if "posterior" in sights else 0.0) or 1.0
    return {
        role: sight
        if isinstance(curves[role], Distribution)
        else replace(sight, y=sight.y / (sight.top(shown) or 1) * peak / (2 if role == "prior" else 1))
        for role, sight in sights.items()
    }


def _markers(wording: Wording, places: _Places) -> Iterator[Marker]:
    """In slots, each stands on the bar that it is about."""
    estimates = [each for each in wording.estimates if each.value is not None]
    for marker, estimate in zip(estimate_markers(wording), estimates, strict=True):
        if places.rows:
            shift = SHIFTS["likelihood" if estimate.key == "ml" else "posterior"]
            shift *= len(places.rows) <= MOST_SIDE_BY_SIDE + 2
            slot = places.of(marker.x, estimate.label)
            # A mean between two values stands in the gap, and not on a bar of something else.
            marker = replace(marker, x=slot // 1 + (0.5 if slot % 1 else shift))
        yield replace(marker, value=estimate.text) if estimate.label else marker


def _ghosts(report: Report, places: _Places) -> Iterator[Mark]:
    for line in ghosts(report):
        if len(line.x) > MOST_SIDE_BY_SIDE and not places.rows:
            yield line
        elif len(line.x) and len(places.rows) in (0, len(line.x)):
            pinned = places.atoms(Atoms(line.x, line.y))
            sight = Sight.of(pinned, (pinned.at[0] - 1, pinned.at[-1] + 2))
            role = next(role for role in ROLES if role == line.colour)
            yield Points(sight.x + SHIFTS[role] * sight.slot, sight.y, role, line.label, "cross", opacity=0.6)


def _handles(report: Report, controller: Controller, places: _Places, sight: Sight) -> list[Handle]:
    """None if the bars in sight are not the document's own prior."""
    unknown, prior = report.document.unknowns[0], report.quantity.prior
    own = report.quantity.name == unknown.name and not (
        report.document.earlier or controller.document.group_priors
    )
    if not (own and isinstance(prior, AtomDistribution) and len(prior.at) > 1):
        return []
    every = 1 if sight.side_by_side else len(sight.x) // _HANDLES_AMONG_MANY
    shift = SHIFTS["prior"] * sight.slot * sight.side_by_side
    tip = "Drag to change the prior" + "; zoom in for single bars" * (every > 1)

    def reweighed(at: float, y: float) -> tuple[Hypothesis, ...]:
        """Neighbours follow only where their values make them alike."""
        rows = places.rows or np.argsort([each.value for each in unknown.hypotheses])
        slot = int(at if places.rows else prior.at.searchsorted(at))
        return reweighted(unknown.hypotheses, np.argsort(rows), slot, 1 if places.rows else every, y)

    def handle(at: float, height: float) -> Handle:
        def move(_: float, y: float) -> None:
            if unknown.hypotheses:
                changed = unknown.but(hypotheses=reweighed(at, y))
            else:
                changed = unknown.but(prior=reshaped(prior, at, max(round(every * sight.slot), 1), y))
            controller.edit(controller.document.but(unknowns=(changed,)), "Drag the prior")

        return Handle(at + shift, height, "prior", tip, move, "up")

    some = slice(every // 2, None, every)
    return list(map(handle, sight.x[some].tolist(), sight.y[some].tolist()))
