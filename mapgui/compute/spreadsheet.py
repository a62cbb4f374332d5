"""Estimates and curve points as rows for a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from mapgui.arrays import Floats
from mapgui.compute.distribution import Curve, Distribution
from mapgui.compute.framing import frame_quantity, grid
from mapgui.compute.report import Report
from mapgui.compute.solution import Quantity
from mapgui.compute.wording import NAMES, percent

Row = Sequence[str | float | None]

_FORMULA_STARTS = ("=", "+", "-", "@")


def delimited(rows: Iterable[Row], separator: str = ",", decimal_mark: str = ".") -> str:
    def cell(value: str | float | None) -> str:
        if not isinstance(value, str):
            return "" if value is None else repr(float(value)).replace(".", decimal_mark)
        # The apostrophe keeps a spreadsheet from running text as a formula.
        return "'" + value if value.lstrip().startswith(_FORMULA_STARTS) else value

    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(map(cell, row) for row in rows)
    return text.getvalue()


def estimate_rows(report: Report) -> Iterator[Row]:
    grouped = bool(report.groups)
    yield ["group"] * grouped + ["quantity", "estimate", "value", "remark"]
    for label, each in (report.groups or {"": report}).items():
        for name, quantity in each.quantities.items():
            for row in _estimates(quantity, report.document.level):
                yield [*[label] * grouped, name, *row]
        yield [*[label] * grouped, "", "log evidence", each.solution.log_evidence, each.solution.problem]
        yield from ([*[label] * grouped, "", "caution", None, text] for text in each.cautions)


def _estimates(quantity: Quantity, level: float) -> Iterator[Row]:
    posterior = quantity.posterior
    for name, maximum in (
        (NAMES["map"], posterior.maximum if posterior else None),
        (NAMES["ml"], quantity.ml),
    ):
        if maximum:
            yield from (
                [name, value, maximum.label or maximum.kind] for value in maximum.ties or [maximum.value]
            )
    if not (posterior and quantity.is_numeric):
        return
    for name, value in (("Mean", posterior.mean), ("Median", posterior.median), ("sd", posterior.sd)):
        yield name, value, "does not exist" * (value is None)
    for kind, spans in (
        ("central", [posterior.central(level)]),
        ("highest density", posterior.highest_density(level)),
    ):
        for low, high in spans:
            yield f"{percent(level)} {kind}, low", low, ""
            yield f"{percent(level)} {kind}, high", high, ""


def curve_rows(report: Report) -> Iterator[Row]:
    """Densities across the plot's frame or, for a discrete quantity, the probability of every value."""
    quantity = report.quantity
    named = {"prior": quantity.prior, "likelihood": quantity.likelihood, "posterior": quantity.posterior}
    curves = {role: curve for role, curve in named.items() if curve}
    yield [
        quantity.name,
        *(role + " (peak 1)" * (not isinstance(curve, Distribution)) for role, curve in curves.items()),
    ]
    shown = frame_quantity(quantity)
    x = np.unique(
        np.concatenate(
            [grid(curve, shown) if curve.has_density else curve.atoms.at for curve in curves.values()]
        )
    )
    yield from zip(x.tolist(), *(_heights(curve, x) for curve in curves.values()), strict=True)


def _heights(curve: Curve, x: Floats) -> list[float]:
    if not curve.has_density:
        return list(np.bincount(x.searchsorted(curve.atoms.at), curve.atoms.probability, len(x)))
    with np.errstate(all="ignore"):
        log_y = curve.log_density(x)
        top = 0.0 if isinstance(curve, Distribution) else log_y[np.isfinite(log_y)].max(initial=-1e308)
        return list(np.exp(log_y - top))
