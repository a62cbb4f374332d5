"""What became of the rows, in a sentence or two: the user's check that the data were read as meant."""

from mapgui.compute.observations import Observations, observations
from mapgui.model.document import Document
from mapgui.model.numbers import show


def tally(document: Document) -> str:
    """The document must have passed checking."""
    if not document.data.rows:
        return "No data yet, so the posterior is the prior." * (document.summary is None)
    used = observations(document.batch, document.parameter_names)
    count = len(used.rows)
    sentences = [f"{count:,} row{'s' * (count != 1)} used{_sums(document, used)}."]
    if used.left_out:
        sentences.append(
            f"Left out: {', '.join(f'{rows:,} {reason}' for reason, rows in used.left_out.items())}."
        )
    return " ".join(sentences)


def _sums(document: Document, used: Observations) -> str:
    if document.likelihood.family == "table" or document.likelihood.observed is None:
        return ""
    exact = used.low == used.high
    censored = len(exact) - int(exact.sum())
    clause = f", {censored:,} censored" if censored else ""
    if not exact.any():
        return clause
    weights = used.weight[exact]
    total = float(weights @ used.low[exact])
    whose = "; the others have" if censored else ":"
    weighted = "weighted " * bool((weights != 1).any())
    return f"{clause}{whose} {weighted}sum {show(total, 6)}, mean {show(total / weights.sum(), 5)}"
