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

STEP_SETTING = "steps.n"
Counts = NDArray[np.int64]

_SEED = 1
# More rows than this are records with weights, not a table of frequencies.
_MOST_FREQUENCIES = 1000
_MOST_OBSERVATIONS = 2**53


@dataclass(frozen=True)
class Steps:
    total: int
    # The document with only the observations from the first number up to, but without, the second.
    between: Callable[[int, int], Document]
    # Completes "After 4 of 10 observations, …".
    order: str
    # Whether the first observations and the rest are exactly the whole.
    divisible: bool = True

    def first(self, count: int) -> Document:
        return self.between(0, count)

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
        rest = self.between(count, self.total)
        return _at_last_step(rest.but(earlier=posterior_as_prior(self.first(count)).earlier))


def posterior_as_prior(document: Document) -> Document:
    """The data move into `earlier`, so the prior is exactly the old posterior and nothing counts twice."""
    if not _has_data(document):
        return document
    # Counts stay as 0 of 0, ready for the next draw.
    emptied = _draws_between(document, 0, 0) if counts_draws(document) else document.without_data()
    return _at_last_step(emptied.but(earlier=(*document.earlier, document.batch)))


def step_shown(document: Document, total: int) -> int:
    step = document.view.setting(STEP_SETTING, float(total))
    return int(step) if 0 <= step < total else total


def with_step(document: Document, step: float, total: int) -> Document:
    """The last step is not stored, so that it follows the data as they grow."""
    return (
        document.with_setting(STEP_SETTING, float(max(round(step), 0)))
        if step < total - 0.5
        else _at_last_step(document)
    )


def steps_of(document: Document) -> Steps:
    """The document must have been solved. Raises DoesNotApplyError if it has no data."""
    if not _has_data(document):
        raise DoesNotApplyError(
            "There are no data to step through yet. Add some, and watch the prior wash out."
        )
    if summary := document.summary:
        return Steps(
            summary.n,
            lambda start, stop: (
                document.but(summary=summary.but(n=stop - start)) if stop > start else document.without_data()
            ),
            "as if they had the mean and sd of them all",
            divisible=False,
        )
    if counts_draws(document):
        successes, trials = _counts(document)
        order = "in the order entered" if _order_known(document, successes, trials) else "in a shuffled order"
        return Steps(trials, partial(_draws_between, document), order)
    used = observations(document.batch, document.parameter_names)
    weight = used.weight
    countable = len(weight) <= _MOST_FREQUENCIES and weight.sum() < _MOST_OBSERVATIONS
    if countable and (weight > 1).any() and (weight % 1 == 0).all():
        return Steps(int(weight.sum()), partial(_frequencies_between, document), "in a shuffled order")
    return Steps(len(used.rows), partial(_rows_between, document), "row by row")


def _at_last_step(document: Document) -> Document:
    settings = {key: value for key, value in document.view.settings.items() if key != STEP_SETTING}
    return document.but(view=document.view.but(settings=settings))


def _has_data(document: Document) -> bool:
    if document.summary:
        return document.summary.n > 0
    return _counts(document)[1] > 0 if counts_draws(document) else document.data.rows > 0


def _rows_between(document: Document, start: int, stop: int) -> Document:
    return document.without_data().but(data=_some_rows(document.batch, document.parameter_names, start, stop))


@remembered
def _some_rows(batch: Batch, parameter_names: Sequence[str], start: int, stop: int) -> Table:
    rows = observations(batch, parameter_names).rows[start:stop]
    return Table({name: column[rows] for name, column in batch.data.columns.items()})


def _frequencies_between(document: Document, start: int, stop: int) -> Document:
    used = observations(document.batch, document.parameter_names)
    counts = used.weight.astype(np.int64)
    some, column = _rows_between(document, 0, len(counts)), "times seen"
    times = _shuffled_first(counts, stop) - _shuffled_first(counts, start)
    return some.but(
        data=some.data.with_columns({column: times}),
        likelihood=some.likelihood.but(weight=quote_name(column)),
    )


def _counts(document: Document) -> tuple[int, int]:
    successes, trials = count_knobs(document)
    return int(successes.value), int(trials.value)


def _order_known(document: Document, successes: int, trials: int) -> bool:
    return (document.draws.count("1"), len(document.draws)) == (successes, trials)


def _draws_between(document: Document, start: int, stop: int) -> Document:
    successes, trials = _counts(document)
    draws = document.draws[start:stop] if _order_known(document, successes, trials) else ""
    counts = np.array([successes, trials - successes])
    seen = draws.count("1") if draws else (_shuffled_first(counts, stop) - _shuffled_first(counts, start))[0]
    successes_knob, trials_knob = count_knobs(document)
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
