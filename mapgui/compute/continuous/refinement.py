"""Cutting panels until polynomials fit the mass, the moments and every peak that matters."""

import math
from dataclasses import dataclass, replace

import numpy as np

from mapgui.arrays import Flags, Floats, Indices
from mapgui.compute.continuous import polynomials
from mapgui.compute.continuous.ends import End, find_ends
from mapgui.compute.continuous.mesh import Mesh
from mapgui.compute.continuous.outline import EPSILON, HUGE, ROUNDING, Outline
from mapgui.compute.continuous.panels import MOST_SHARP_EDGES, lay_out
from mapgui.compute.continuous.summits import Profile, beside, trace
from mapgui.progress import checkpoint

_PRECISION = 2e-9
_MOST_PANELS = 12_000
_MOST_ROUNDS = 60
_MOST_HIDDEN_POLES = 8
_QUARTERS = [8, 12, 16]


@dataclass(frozen=True)
class Survey:
    outline: Outline
    ends: list[End]
    mesh: Mesh
    profile: Profile
    # The highest order, up to 2, whose moment is finite; -1 if not even the area is.
    order: int
    # False if the cutting was given up.
    complete: bool

    @property
    def empty(self) -> bool:
        return self.mesh.log_unit <= -HUGE


def survey(outline: Outline) -> Survey:
    found = _refined(outline)
    poles = _hidden_poles(found)
    return _refined(replace(outline, sharp=np.union1d(outline.sharp, poles))) if poles else found


def _hidden_poles(found: Survey) -> list[float]:
    """The highest float of each peak that was still rising when the panels ran out of digits."""
    x, outline, poles = found.profile.x, found.outline, []
    for _, top, _ in found.profile.summits[:_MOST_HIDDEN_POLES]:
        unit = math.ulp(x[top])
        if 2 < top < x.size - 3 and x[top + 3] - x[top - 3] < 256 * unit:
            floats = x[top] + unit * np.arange(-256, 257)
            low, high = outline.support
            if low < floats[0] and floats[-1] < high and not outline.has_sharp(floats[0], floats[-1]):
                poles.append(float(floats[outline.heights(floats).argmax()]))
    return poles


def _refined(outline: Outline) -> Survey:
    ends = find_ends(outline)
    panels, anchors = lay_out(outline, ends)
    mesh = Mesh.sample(outline, panels)
    order = _highest_moment(mesh, ends)
    precision = max(_PRECISION, outline.tolerance)
    for _ in range(_MOST_ROUNDS):
        checkpoint()
        rough = _rough_in_mass(mesh, order, precision)
        if outline.sharp.size > MOST_SHARP_EDGES and order >= 0:
            rough &= ~_kinks_cancel(mesh, outline)
        finer = _cut(mesh, rough, outline, anchors)
        if finer is mesh:
            profile = trace(mesh, ends, outline, proper=order >= 0)
            finer = _cut(mesh, _rough_at_summits(mesh, profile, outline, precision), outline, anchors)
            if finer is mesh:
                return Survey(outline, ends, mesh, profile, order, profile.complete)
        mesh = finer
        if mesh.log_scale.size > _MOST_PANELS:
            break
    profile = trace(mesh, ends, outline, proper=order >= 0)
    return Survey(outline, ends, mesh, profile, order, complete=False)


def _highest_moment(mesh: Mesh, ends: list[End]) -> int:
    if mesh.log_unit > HUGE / 2:
        return -1
    for order in range(3):
        for end in ends:
            if not end.converges(order) and (end.steady or share_beyond(mesh, end, order, 1e35) > 1e-6):
                return order - 1
    return 2


def share_beyond(mesh: Mesh, end: End, order: int, far: float) -> float:
    """Where no power law has settled, only the nodes can tell whether the mass has died away."""
    distance = abs(mesh.x - end.origin)
    weights = mesh.weights * distance**order
    return float(weights[distance > far if end.is_tail else distance < 1 / far].sum() / weights.sum())


def _rough_in_mass(mesh: Mesh, order: int, precision: float) -> Flags:
    # An infinite area lies in the mapped panels, and only the even ones have a shape worth fitting.
    if order < 0:
        scales = _even_scales(mesh)
        return _exceeds(mesh.errors * scales, (mesh.shape @ polynomials.WEIGHTS) * scales, precision)
    rough = _exceeds(mesh.errors * mesh.scales, mesh.masses, precision)
    if order > 0:
        weighted = mesh.scales[:, None] * mesh.shape * mesh.distances(mesh.x.flat[mesh.heaviest]) ** order
        errors = polynomials.last_coefficients(weighted @ polynomials.TO_CHEBYSHEV)
        rough |= errors > 4 * precision * (abs(weighted) @ polynomials.WEIGHTS).sum()
    return rough


def _kinks_cancel(mesh: Mesh, outline: Outline) -> Flags:
    """The errors of hundreds of slight kinks mostly cancel, so each may be larger than a smooth panel's."""
    slight: Flags = mesh.errors * mesh.scales < 6e-8 * np.sqrt(mesh.masses * mesh.masses.sum())
    return slight & outline.has_sharp(mesh.x[:, 0], mesh.x[:, -1])


def _even_scales(mesh: Mesh) -> Floats:
    log_scale = np.where(mesh.panels.table[3], -np.inf, mesh.log_scale)
    return np.asarray(np.exp(log_scale - log_scale.max()))


def _exceeds(errors: Floats, masses: Floats, precision: float) -> Flags:
    """Panels in the tails are held to their own mass, down to a floor, for the sake of extreme quantiles."""
    return np.asarray(errors > precision * np.maximum(masses, precision ** (1 / 3) * masses.sum()))


def _rough_at_summits(mesh: Mesh, profile: Profile, outline: Outline, precision: float) -> Flags:
    count = mesh.log_scale.size
    rough = np.zeros(count, dtype=bool)
    flat_x, many_sharp = mesh.x.ravel(), outline.sharp.size > MOST_SHARP_EDGES
    for first, top, last in profile.summits:
        # A run that reaches an end needs no closer look.
        if any(
            abs(profile.x[node] - flat_x[node]) > 16 * EPSILON * abs(flat_x[node]) for node in (first, last)
        ):
            continue
        for panel, place in {pair for node in {first, top, last} for pair in beside(node, count)}:
            rough[panel] |= mesh.errors[panel] > 8 * precision * mesh.shape[panel, place] > 0
            rough[panel] |= many_sharp and outline.has_sharp(mesh.x[panel, 0], mesh.x[panel, -1])
    return rough


def onto_sharp(points: Floats, x: Floats, sharp: Floats) -> Floats:
    """Moves each row of points onto sharp points, if that row of nodes spans any."""
    if not sharp.size:
        return points
    start, stop = sharp.searchsorted(x[:, :1], "right"), sharp.searchsorted(x[:, -1:])
    nearest = np.minimum(np.maximum(sharp.searchsorted(points), start), stop - 1)
    return np.where(start < stop, sharp[nearest], points)


def _cut(mesh: Mesh, rough: Flags, outline: Outline, anchors: Floats) -> Mesh:
    """Into quarters and closely around the roughest node or, if it has any, at a panel's sharp points."""
    rows = rough.nonzero()[0]
    if not rows.size:
        return mesh
    rows = rows[outline.has_sharp(mesh.x[rows, 0], mesh.x[rows, -1]) | ~_is_noise(mesh, rows, outline)]
    if not rows.size:
        return mesh
    roughest = abs(mesh.shape[rows] @ polynomials.TO_ROUGHNESS).argmax(axis=1)
    # A panel that merely needs a few more terms gains nothing from slivers.
    reach = np.where(mesh.errors[rows] > 1e-5, 1, polynomials.SIZE)
    places = np.column_stack([np.tile(_QUARTERS, (rows.size, 1)), roughest - reach, roughest + reach])
    points = mesh.x[rows[:, None], np.minimum(np.maximum(places, 0), polynomials.DEGREE)]
    points = onto_sharp(points, mesh.x[rows], outline.sharp)
    return mesh.cut(points.ravel(), outline, anchors)


def _is_noise(mesh: Mesh, rows: Indices, outline: Outline) -> Flags:
    """Coefficients that have stopped falling, at a size that rounding explains, would not shrink if cut."""
    errors, x = mesh.errors[rows], mesh.x[rows]
    jitter = (EPSILON * abs(x) * mesh.shape[rows] / mesh.panels.stretch(x, rows)).max(axis=1)
    rounding = ROUNDING * abs(mesh.log_scale[rows]) + 4 * jitter + outline.tolerance
    return np.asarray(
        polynomials.has_stalled(mesh.chebyshev[rows]) & (errors < np.minimum(rounding + 1e-8, 1e-2))
    )
