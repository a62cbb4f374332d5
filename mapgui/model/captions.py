"""One-line descriptions of a document's model and prior."""

from mapgui.families import FAMILIES, Family
from mapgui.families.fitting import Args
from mapgui.model.document import Document, Likelihood
from mapgui.model.expression import Call
from mapgui.model.numbers import show, telling_digits
from mapgui.model.presets import jeffreys_prior, recognise
from mapgui.model.priors import Place, arguments_of, quantile
from mapgui.model.rewriting import parsed, written


def formula_line(likelihood: Likelihood) -> str:
    """Such as "k ~ Binomial(n, p)"."""
    args = {
        name: source if isinstance(source, str) else show(source, 6)
        for name, source in likelihood.args.items()
    }
    if likelihood.family == "formula":
        return f"log density = {args.get('log_density', '?')}"
    family = FAMILIES.get(likelihood.family)
    if family is None:
        return f"{likelihood.observed} ~ a table of probabilities" if likelihood.family == "table" else ""
    shown = [
        args.get(each.name, "?") for each in family.arguments if each.default is None or each.name in args
    ]
    return f"{_observed(likelihood).replace('`', '')} ~ {family.title}({', '.join(shown)})"


def _observed(likelihood: Likelihood) -> str:
    """Without the where(flag, -inf, x) that marks a censored row."""
    tree = parsed(likelihood.observed)
    if isinstance(tree, Call) and tree.operation == "where" and written(tree.operands[1]) == "-inf":
        return written(tree.operands[2])
    return likelihood.observed or "?"


def prior_hint(document: Document, place: Place) -> str:
    """What a one-component prior amounts to, in plain words."""
    prior, unknown = place.prior(document), document.unknowns[place.unknown]
    if len(prior) != 1:
        return ""
    component = prior[0]
    if component.family == "flat":
        return "Every value is equally plausible."
    jeffreys = jeffreys_prior(document, place.unknown)
    if jeffreys and (component.family, component.args) == (jeffreys[0].family, jeffreys[0].args):
        return "Jeffreys' prior: the same on any scale."
    if not (known := arguments_of(component)):
        return ""
    low, high = max(unknown.bounds[0], component.bounds[0]), min(unknown.bounds[1], component.bounds[1])
    cut = quantile(*known, 0.001) < low or quantile(*known, 0.999) > high
    if not cut and (worth := _as_earlier_data(document, *known)):
        return worth
    ends = quantile(*known, 0.05), quantile(*known, 0.95)
    digits = telling_digits(ends, ends[1] - ends[0], least=3)
    return f"90% between {show(ends[0], digits)} and {show(ends[1], digits)}{', before the limits' * cut}."


def _as_earlier_data(document: Document, family: Family, args: Args) -> str:
    """The data that would turn a flat prior into this one."""
    reading = recognise(document)
    pair, sd = (reading.preset and reading.preset.key, family.name), reading.bindings.get("sd")
    if pair == ("proportion", "beta") and min(args) >= 1:
        if args == (1, 1):
            return "Flat: like having seen nothing before."
        word = (
            "successes" if document.labels.success == "success" and args[0] != 2 else document.labels.success
        )
        return f"Like having seen {show(args[0] - 1, 3)} {word} among {show(sum(args) - 2, 3)} before."
    if pair == ("rate", "gamma") and args[0] >= 1:
        return f"Like a count of {show(args[0] - 1, 3)} in an exposure of {show(args[1], 3)}."
    if pair == ("mean", "normal") and isinstance(sd, int | float):
        return f"Like a sample of {show(sd / args[1] * sd / args[1], 3)} with mean {show(args[0], 6)}."
    return ""
