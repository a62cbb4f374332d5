"""What became of the rows, in a sentence or two: the user's check that the data were read as meant."""

import numpy as np

from mapgui.compute.observations import Observations, observations
from mapgui.model.document import Document
from mapgui.model.numbers import show


def tally(document: Document) -> str:
    """The document must have passed checking."""
    if not document.data.rows:
        return "No data yet, so the posterior is the prior." * (document.summary is None)
    used = observations(document.batch, document.parameter_names)
    count = len(used.rows)
    has_numbers = document.likelihood.family != "table" and document.likelihood.observed is not None
    sentences = [f"{count:,} row{'s' * (count != 1)} used{_sums(used) if has_numbers else ''}."]
    if censored := np.count_nonzero(used.low != used.high):
        sentences.append(f"Censored: {censored:,} (summed at the limit).")
    if used.left_out:
        reasons = ", ".join(f"{rows:,} {reason}" for reason, rows in used.left_out.items())
        sentences.append(f"Left out: {reasons}.")
    return " ".join(sentences)


def _sums(used: Observations) -> str:
    """Of the numbers as they are written, so that a spreadsheet gives the same."""
    values, weights = used.low, used.weight
    if not (is_finite := np.isfinite(values)).all():
        values = np.where(is_finite, values, used.high)
        values, weights = values[np.isfinite(values)], weights[np.isfinite(values)]
    if not len(values):
        return ""
    with np.errstate(all="ignore"):
        total = (weights * values).sum()
        mean = total / weights.sum() if np.isfinite(total) else (weights / weights.sum()) @ values
    weighted = "weighted " * bool((weights != 1).any())
    shown = show(total, 6) if np.isfinite(total) else "too large to show"
    return f": {weighted}sum {shown}, mean {show(mean, 5)}"
