"""The data one observation at a time, and a posterior as the next prior."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from mapgui.compute.observations import observations
from mapgui.compute.solution import DoesNotApplyError
from mapgui.model.caching import remembered
from mapgui.model.document import Batch, Document
from mapgui.model.knobs import count_knobs, counts_draws
from mapgui.model.parsing import quote_name
from mapgui.model.table import Table

_STEP = "steps.n"
Counts = NDArray[np.int64]

_SEED = 1
_SHUFFLED = "in a shuffled order"
_TIMES_SEEN = "times seen"
# More rows than this are records with weights, not a table of frequencies.
_MOST_FREQUENCIES = 1000
_MOST_STEPS = 10**15
_MOST_OBSERVATIONS = 2**53


@dataclass(frozen=True)
class Steps:
    total: int
    # The document with only so many observations.
    first: Callable[[int], Document]
    # The document without them; None where two parts cannot stand exactly for the whole.
    rest: Callable[[int], Document] | None
    # Completes "After 4 of 10 observations, …".
    order: str

    def story(self, count: int, seen: Document) -> str:
        """`seen` is the document of the first `count` observations."""
        if not count:
            return "Before any data, the posterior is the prior"
        story = f"After {count:,} of {self.total:,} observation{'s' * (self.total > 1)}, {self.order}"
        if not counts_draws(seen):
            return story
        successes = _counts(seen)[0]
        return (
            f"{story}: {successes:,} × {seen.labels.success}, {count - successes:,} × {seen.labels.failure}"
        )

    def as_prior(self, count: int) -> Document:
        """The posterior after `count` observations becomes the prior, and the rest stay as data."""
        assert self.rest
        return _after(self.first(count), self.rest(count))


def posterior_as_prior(document: Document) -> Document:
    """The data move into `earlier`, so the prior is exactly the old posterior and nothing counts twice."""
    if not _has_data(document):
        return document
    # Counts stay as 0 of 0, ready for the next draw.
    emptied = _draws_between(document, 0, 0) if counts_draws(document) else document.without_data()
    return _after(document, emptied)


def _after(seen: Document, rest: Document) -> Document:
    # With the same seed, a simulation would go on to draw the very data that are now in the prior.
    simulation = rest.simulation and rest.simulation.but(seed=abs(rest.simulation.seed) + 1)
    return _at_last_step(rest.but(earlier=(*seen.earlier, seen.batch), simulation=simulation))


def step_shown(document: Document, total: int) -> int:
    step = document.view.setting(_STEP, float(total))
    return int(step) if 0 <= step < total else total


def with_step(document: Document, step: float, total: int) -> Document:
    """The last step is not stored, so that it follows the data as they grow."""
    return (
        document.with_setting(_STEP, float(max(round(step), 0)))
        if step < total - 0.5
        else _at_last_step(document)
    )


def steps_of(document: Document) -> Steps:
    """The document must have been solved. Raises DoesNotApplyError if it has no data."""
    steps = (
        _count_steps(document) if counts_draws(document) else _summary_steps(document) or _row_steps(document)
    )
    if not steps.total:
        raise DoesNotApplyError(
            "There are no data to step through yet. Add some, and watch the prior wash out."
        )
    if steps.total > _MOST_STEPS:
        raise DoesNotApplyError(f"At most {_MOST_STEPS:.0e} observations can be stepped through.")
    return steps


def _count_steps(document: Document) -> Steps:
    successes, trials = _counts(document)
    order = "in the order entered" if _order_known(document, successes, trials) else _SHUFFLED
    # A beta-binomial's draws share one hidden chance, so its two parts would not be independent.
    rest = (
        partial(_draws_between, document, stop=trials) if document.likelihood.family == "binomial" else None
    )
    return Steps(trials, partial(_draws_between, document, 0), rest, order)


def _summary_steps(document: Document) -> Steps | None:
    if not (summary := document.summary):
        return None

    def first(count: int) -> Document:
        return document.but(summary=summary.but(n=count)) if count else document.without_data()

    return Steps(summary.n, first, None, "as if they had the mean and sd of them all")


def _row_steps(document: Document) -> Steps:
    used = observations(document.batch, document.parameter_names)
    weight = used.weight
    countable = len(weight) <= _MOST_FREQUENCIES and weight.sum() < _MOST_OBSERVATIONS
    if not (countable and (weight > 1).any() and (weight % 1 == 0).all()):
        return Steps(
            len(weight), partial(_first_rows, document), partial(_later_rows, document), "row by row"
        )
    counts = weight.astype(np.int64)

    def seen(times: Counts) -> Document:
        column = np.zeros(document.data.rows)
        column[used.rows] = times
        likelihood = document.likelihood.but(weight=quote_name(_TIMES_SEEN))
        return document.but(data=document.data.with_columns({_TIMES_SEEN: column}), likelihood=likelihood)

    return Steps(
        int(counts.sum()),
        lambda count: seen(_shuffled_first(counts, count)),
        lambda count: seen(counts - _shuffled_first(counts, count)),
        _SHUFFLED,
    )


def _at_last_step(document: Document) -> Document:
    settings = {key: value for key, value in document.view.settings.items() if key != _STEP}
    return document.but(view=document.view.but(settings=settings))


def _has_data(document: Document) -> bool:
    if document.summary:
        return document.summary.n > 0
    return _counts(document)[1] > 0 if counts_draws(document) else document.data.rows > 0


def _first_rows(document: Document, count: int) -> Document:
    return document.without_data().but(data=_head(document.batch, document.parameter_names, count))


@remembered
def _head(batch: Batch, parameter_names: Sequence[str], count: int) -> Table:
    rows = observations(batch, parameter_names).rows[:count]
    return Table({name: column[rows] for name, column in batch.data.columns.items()})


def _later_rows(document: Document, count: int) -> Document:
    """Rows that are not in use stay, as they are the user's."""
    gone = observations(document.batch, document.parameter_names).rows[:count]
    kept = np.delete(np.arange(document.data.rows), gone)
    return document.but(
        data=Table({name: column[kept] for name, column in document.data.columns.items()}),
        rows_off=tuple(row - int(gone.searchsorted(row)) for row in document.rows_off),
    )


def _counts(document: Document) -> tuple[int, int]:
    successes, trials = count_knobs(document)
    return int(successes.value), int(trials.value)


def _order_known(document: Document, successes: int, trials: int) -> bool:
    return (document.draws.count("1"), len(document.draws)) == (successes, trials)


def _draws_between(document: Document, start: int, stop: int) -> Document:
    successes_knob, trials_knob = count_knobs(document)
    successes, trials = int(successes_knob.value), int(trials_knob.value)
    draws = document.draws[start:stop] if _order_known(document, successes, trials) else ""
    counts = np.array([successes, trials - successes])
    seen = draws.count("1") if draws else (_shuffled_first(counts, stop) - _shuffled_first(counts, start))[0]
    return trials_knob.write(successes_knob.write(document, float(seen)), float(stop - start)).but(
        draws=draws
    )


def _shuffled_first(counts: Counts, wanted: int) -> Counts:
    """How many of each kind are among the first `wanted`, in one fixed random order of them all.

    Tossing a coin for each item puts it in the earlier or the later part; only the part in which `wanted`
    falls is divided again. So a billion draws take thirty rounds.
    """
    rng, taken = np.random.default_rng(_SEED), np.zeros_like(counts)
    while 0 < wanted < counts.sum():
        earlier = rng.binomial(counts, 0.5)
        if wanted < earlier.sum():
            counts = earlier
        else:
            taken, counts, wanted = taken + earlier, counts - earlier, wanted - int(earlier.sum())
    return taken + counts if wanted else taken
