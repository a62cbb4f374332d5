"""The document: everything that the user said, immutable. docs/format.md explains each key."""

from math import inf
from typing import Literal, Self, TypeVar

import msgspec

from mapgui.model.errors import ModelError
from mapgui.model.table import Table

FORMAT = 1
NO_DATA = Table()

T = TypeVar("T")
Role = Literal["prior", "likelihood", "posterior"]
Setting = bool | float | str | tuple[float, ...]
SettingT = TypeVar("SettingT", bool, float, str, tuple[float, ...])


class Part(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    def but(self, **changes: object) -> Self:
        """A copy with these fields changed."""
        return msgspec.structs.replace(self, **changes)


class Bounded(Part, frozen=True, kw_only=True):
    lower: float | None = None
    upper: float | None = None

    @property
    def bounds(self) -> tuple[float, float]:
        return -inf if self.lower is None else self.lower, inf if self.upper is None else self.upper


class Component(Bounded, frozen=True):
    family: str
    args: dict[str, float | str | tuple[float, ...]] = {}
    weight: float = 1.0
    # Only how the editor shows the arguments; `args` alone decides the distribution.
    entry: Literal["parameters", "mean_sd", "quantiles"] = "parameters"


Prior = tuple[Component, ...]


class Hypothesis(Part, frozen=True):
    label: str
    weight: float
    value: float
    constants: dict[str, float] = {}


class Unknown(Bounded, frozen=True):
    name: str
    kind: Literal["continuous", "integer", "listed"] = "continuous"
    prior: Prior = ()
    hypotheses: tuple[Hypothesis, ...] = ()
    label: str = ""


class Likelihood(Part, frozen=True):
    family: str
    observed: str | None = None
    args: dict[str, float | str] = {}
    observed_upper: str | None = None
    weight: float | str | None = None
    group: str | None = None
    outcomes: tuple[str | float, ...] = ()
    probabilities: tuple[tuple[float, ...], ...] = ()


class Summary(Part, frozen=True):
    """Stands in for the rows of a normal likelihood; `sd` is the sample sd, with n - 1."""

    n: int
    mean: float
    sd: float


class Batch(Part, frozen=True):
    """Data, with the likelihood that explains them."""

    likelihood: Likelihood
    data: Table = NO_DATA
    rows_off: tuple[int, ...] = ()
    row_filter: str | None = None
    summary: Summary | None = None


class Loss(Part, frozen=True):
    kind: Literal["squared", "absolute", "zero_one", "pinball", "linex", "formula", "matrix"]
    tolerance: float | None = None
    under: float | None = None
    over: float | None = None
    asymmetry: float | None = None
    expression: str | None = None
    costs: tuple[tuple[float, ...], ...] | None = None


class Derived(Part, frozen=True):
    name: str
    expression: str


class NamedPrior(Part, frozen=True):
    """A rival prior for one unknown, to compare with the document's own."""

    name: str
    unknown: str
    prior: Prior


class Simulation(Part, frozen=True):
    truth: dict[str, float]
    seed: int = 1


class Labels(Part, frozen=True):
    """What the user calls the two outcomes of a trial, and the trials."""

    success: str = "success"
    failure: str = "failure"
    trials: str = "trials"


class PinnedCurve(Part, frozen=True):
    role: Role
    x: tuple[float, ...]
    y: tuple[float, ...]


class Pin(Part, frozen=True):
    label: str
    quantity: str
    curves: tuple[PinnedCurve, ...]


class ViewState(Part, frozen=True):
    """How the document is shown. Nothing here changes a number in the report."""

    name: str = ""
    quantity: str = ""
    group: str = ""
    # By view: its chosen sub-page.
    parts: dict[str, str] = {}
    # By plot: the x range, then the y range if that was zoomed too.
    zooms: dict[str, tuple[tuple[float, float], ...]] = {}
    interval: Literal["highest_density", "central"] = "highest_density"
    pins: tuple[Pin, ...] = ()
    settings: dict[str, Setting] = {}

    def setting(self, key: str, default: SettingT) -> SettingT:
        """The default stands in for a setting that is absent or of another type."""
        value = self.settings.get(key)
        return value if isinstance(value, type(default)) else default


class Document(Part, frozen=True, kw_only=True):
    format: int
    title: str = ""
    notes: str = ""
    preset: str = ""
    labels: Labels = Labels()
    unknowns: tuple[Unknown, ...]
    likelihood: Likelihood
    level: float = 0.95
    loss: Loss | None = None
    questions: tuple[str, ...] = ()
    derived: tuple[Derived, ...] = ()
    sample_size: int | None = None
    group_priors: dict[str, Prior] = {}
    other_priors: tuple[NamedPrior, ...] = ()
    simulation: Simulation | None = None
    view: ViewState = ViewState()
    earlier: tuple[Batch, ...] = ()
    summary: Summary | None = None
    draws: str = ""
    row_filter: str | None = None
    rows_off: tuple[int, ...] = ()
    data: Table = NO_DATA

    @property
    def batch(self) -> Batch:
        return Batch(self.likelihood, self.data, self.rows_off, self.row_filter, self.summary)

    @property
    def parameter_names(self) -> tuple[str, ...]:
        """The unknowns, then the constants of listed hypotheses."""
        constants = (name for each in self.unknowns[0].hypotheses[:1] for name in each.constants)
        return (*(unknown.name for unknown in self.unknowns), *constants)

    @property
    def quantity_names(self) -> list[str]:
        return [each.name for each in self.unknowns] + [each.name for each in self.derived]

    def title_of(self, name: str) -> str:
        """For an axis: "p, the share of red balls"."""
        titles = {each.name: f"{each.name}, {each.label}" for each in self.unknowns if each.label}
        titles |= {each.name: f"{each.name} = {each.expression}" for each in self.derived}
        return titles.get(name, name)

    def without_data(self) -> Self:
        """The document whose posterior is this one's prior."""
        return self.but(data=NO_DATA, rows_off=(), row_filter=None, summary=None, draws="")

    def with_unknown(self, index: int, **changes: object) -> Self:
        return self.but(unknowns=replaced(self.unknowns, index, self.unknowns[index].but(**changes)))

    def with_setting(self, key: str, value: Setting) -> Self:
        return self.but(view=self.view.but(settings={**self.view.settings, key: value}))


def replaced(items: tuple[T, ...], index: int, item: T) -> tuple[T, ...]:
    return (*items[:index], item, *items[index + 1 :])


_FINGERPRINTER = msgspec.msgpack.Encoder(
    enc_hook=lambda value: getattr(value, "fingerprint", None) or float(value)
)


def fingerprint(*parts: object) -> bytes:
    """A cache key for parts of a document, whose cost does not grow with the data."""
    try:
        return _FINGERPRINTER.encode(parts)
    except OverflowError:
        raise ModelError("A count, such as n or a seed, may be at most 1e18; one here is larger.") from None
