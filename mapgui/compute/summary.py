"""A quantity's estimates as plain JSON values."""

import math
from typing import Any

import numpy as np

from mapgui.compute.distribution import Atoms, Maximum
from mapgui.compute.solution import Quantity

Json = Any

_MOST_ATOMS = 2000


def plain(value: float | None) -> float | None:
    """JSON has neither infinity nor NumPy's floats."""
    return float(value) if value is not None and math.isfinite(value) else None


def summarise(quantity: Quantity, level: float) -> dict[str, Json]:
    posterior = quantity.posterior
    summary: dict[str, Json] = {"ml": _maximum(quantity.ml)}
    if posterior is None:
        return summary
    summary |= {
        "map": _maximum(posterior.maximum),
        "mean": plain(posterior.mean),
        "sd": plain(posterior.sd),
        "median": plain(posterior.median),
        "central": [plain(end) for end in posterior.central(level)],
        "highest_density": [[plain(low), plain(high)] for low, high in posterior.highest_density(level)],
    }
    if posterior.has_density:
        summary["peaks"] = [
            {"at": plain(peak.at), "log_density": plain(peak.log_density)} for peak in posterior.peaks
        ]
    return summary | {"atoms": _atoms(posterior.atoms)}


def _atoms(atoms: Atoms) -> list[Json]:
    """A million integers would drown the report, so only the heaviest are listed."""
    listed = np.arange(len(atoms.at))
    if len(listed) > _MOST_ATOMS:
        listed = np.sort(np.argpartition(-atoms.probability, _MOST_ATOMS)[:_MOST_ATOMS])
    pairs = zip(atoms.at[listed].tolist(), atoms.probability[listed].tolist(), strict=True)
    return [{"at": at, "probability": probability} for at, probability in pairs]


def _maximum(maximum: Maximum | None) -> dict[str, Json]:
    if maximum is None:
        return {"value": None, "kind": "none"}
    entry: dict[str, Json] = {"value": plain(maximum.value), "kind": maximum.kind}
    if maximum.ties:
        entry["ties"] = [plain(tie) for tie in maximum.ties]
    if maximum.range:
        entry["range"] = [plain(end) for end in maximum.range]
    if maximum.label is not None:
        entry["label"] = maximum.label
    return entry
