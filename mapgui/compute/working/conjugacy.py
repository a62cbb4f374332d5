"""For a conjugate pair: the update, and the derivative set to zero."""

from mapgui.compute.conjugate import Step, Update
from mapgui.compute.report import Report
from mapgui.compute.wording import Wording
from mapgui.compute.working.notation import Fraction, Line, Run, Term
from mapgui.model.captions import prior_hint
from mapgui.model.document import Role
from mapgui.model.numbers import show
from mapgui.model.priors import Place

Formula = tuple[Term | Fraction | str, ...]


def conjugate_working(report: Report, update: Update) -> list[Line]:
    document, solution = report.document, report.solution
    quantity = next(iter(solution.quantities.values()))
    assert quantity.posterior
    name, kind = quantity.name, update.family.name
    best = Wording(quantity, solution, document).estimates[0]
    prior, data, posterior = zip(
        *((step.prior, step.data, step.posterior) for step in update.steps), strict=True
    )
    symbols = {argument.name: argument.symbol for argument in update.family.arguments}
    product = (
        *_kernel(kind, name, data, "likelihood"), " × ", *_kernel(kind, name, prior, "prior"),
        " ∝ ", *_kernel(kind, name, posterior, "posterior"),
    )  # fmt: skip
    first, second = (_sum(symbols.get(step.name, step.name), step) for step in update.steps)
    lines = [
        Line(
            "Multiply",
            product,
            "Likelihood times prior has the prior's own form. Constant factors are left out.",
        ),
        Line("Update", (*first, ",    ", *second), f"So the posterior is {update.posterior_name}."),
    ]
    if quantity.posterior.maximum.kind == "interior":
        slope, root = _derivative(kind, name, *posterior)
        lines += [
            Line(
                "Zero slope",
                (*slope, " = 0"),
                "The slope of the log posterior, which peaks where the posterior does.",
            ),
            Line("The MAP", (f"{name} = ", root, " = ", Term(best.text, "posterior"))),
        ]
    else:
        remark = f"No zero of the slope gives a single peak here: the posterior is {best.note}."
        lines.append(Line("The MAP", (f"{name} = ", Term(best.text, "posterior")), remark))
    hint = "" if document.earlier else prior_hint(document, Place())
    return [*lines, Line("The prior", (), f"{update.prior_name}. {hint}")] if hint else lines


def _number(value: float) -> str:
    return show(value, 5).replace("-", "−")


def _sum(symbol: str, step: Step) -> Formula:
    prior, data = Term(_number(step.prior), "prior"), Term(_number(step.data), "likelihood")
    working = ("max(", prior, ", ", data, ")") if step.name == "minimum" else (prior, " + ", data)
    return f"{symbol} = ", *working, " = ", Term(_number(step.posterior), "posterior")


def _kernel(kind: str, name: str, pair: tuple[float, ...], role: Role) -> Run:
    """A density's exponents are 1 off from the counts that the likelihood's are."""
    (first, second), one = pair, int(role != "likelihood")
    if kind == "beta":
        return Term(name, role, _number(first - one)), Term(f"(1 − {name})", role, _number(second - one))
    if kind == "gamma":
        return Term(name, role, _number(first - one)), Term("e", role, f"−{_number(second)} {name}")
    if kind == "inverse_gamma":
        return Term(name, role, _number(-first - one)), Term("e", role, f"−{_number(second)} / {name}")
    if kind == "pareto":
        return Term(name, role, _number(-first - one)), Term(f"[{name} ≥ {_number(second)}]", role)
    if not first:
        return (Term("1", role),)
    centre = second / first
    offset = f"({name} {'+' if centre < 0 else '−'} {_number(abs(centre))})" if centre else name
    return (Term("e", role, f"−{_number(first / 2)} {offset}²"),)


def _derivative(kind: str, name: str, first: float, second: float) -> tuple[Formula, Fraction]:
    """The log posterior's slope, and its zero."""

    def over(above: float, below: str) -> Fraction:
        return Fraction((_number(above),), (below,))

    if kind == "beta":
        slope = (over(first - 1, name), " − ", over(second - 1, f"1 − {name}"))
        return slope, over(first - 1, f"{_number(first - 1)} + {_number(second - 1)}")
    if kind == "gamma":
        return (over(first - 1, name), f" − {_number(second)}"), over(first - 1, _number(second))
    if kind == "inverse_gamma":
        return (over(second, f"{name}²"), " − ", over(first + 1, name)), over(second, _number(first + 1))
    return (f"{_number(second)} − {_number(first)} {name}",), over(second, _number(first))
