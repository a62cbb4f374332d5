"""First guesses at the model and the roles, from the columns' names and values."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from mapgui.arrays import Floats
from mapgui.model.presets import CUSTOM, PRESETS, Role, columns_in, preset_key, recognise
from mapgui.tables.cells import OPPOSITES
from mapgui.tables.plan import FLAG, SPREADS, Import, Level, Plan
from mapgui.tables.words import BELOW

_NAMES = {
    key: re.compile(rf"(?<![^\W_])({words})(?![^\W\d_])", re.IGNORECASE)
    for key, words in {
        "value": r"k|y|val\w*|wert|responses?|outcomes?|results?|success\w*|events?|counts?|cases"
        r"|estimate|effect|score|mean|time|lifetime|duration|conver\w+|deaths",
        "trials": r"^n$|trials|total|attempts|tosses|size|applications|visitors|tested|out of",
        "size": r"^n$|sample size",
        "exposure": r"exposure|person.?(years|time)|^(t|years|days|hours|time|area|population)$",
        "error": r"se|sem|sd|sigma|err|errors?|uncertainty|stderr",
        "covariate": r"x|dose|predictor|temp\w*|conc\w*",
        "frequency": r"^(freq\w*)$",
        "upper": r"^upper$",
        "group": r"groups?|grupp[oe]|groupe|treatment|arm|variant|condition",
        FLAG.key: r"cens\w*|^(status|event|observed|dead|died|failed)$",
    }.items()
}
_TIME = re.compile(r"time|duration|surviv|^(t|days|weeks|months|hours)$", re.IGNORECASE)
_NUMBERING = re.compile(r"id|no\.?|nr\.?|#|row|index|year|week|trial|run|.*[ _.]id", re.IGNORECASE)
_MOST_GROUPS = 8
_ROWS_FOR_AN_SD = 3
_GUESSED_MODELS = ("proportion", "measurements", "skewed", "lifetime", "mean_sd", "mean")


def first_plan(data: Import) -> Plan:
    """The document's model if the columns suit it, else one that they do."""
    present = preset_key(data.document)
    if present == CUSTOM:
        return plan_for(data, present)
    plans = (plan_for(data, model) for model in (present, *_GUESSED_MODELS))
    return next((plan for plan in plans if _suits(data, plan)), None) or plan_for(data, present)


def plan_for(data: Import, model: str, earlier: Plan | None = None) -> Plan:
    """What `earlier` chose stays, wherever this model has the role and the table the column."""
    plan = Plan(model, row_filter=earlier.row_filter, meanings=earlier.meanings) if earlier else Plan(model)
    roles = data.roles(plan)
    sources: dict[str, str | float] = {
        role.key: column
        for role in roles
        if earlier and (column := earlier.column(role.key)) and column in data.reading.columns
    }
    # Roles with telling names take their columns first; the others take what is left.
    for role in sorted(roles, key=lambda role: role.key == "value"):
        if role.key not in sources and (column := _by_name(data, role, plan, sources)):
            sources[role.key] = column
    for role in roles:
        if role.key not in sources and role.required and (column := _by_values(data, role, plan, sources)):
            sources[role.key] = column
    plan = _completed(data, replace(plan, sources=_constants(data, model) | sources))
    if earlier and earlier.column(FLAG.key) == plan.column(FLAG.key):
        plan = replace(plan, flagged=earlier.flagged, side=earlier.side)
    return plan


def with_source(data: Import, plan: Plan, key: str, source: str | float | None) -> Plan:
    """Guesses that hung on the old column are made again."""
    sources = {each: old for each, old in plan.sources.items() if each != key}
    plan = replace(
        plan,
        sources=sources if source is None else {**sources, key: source},
        success=None if key == "value" else plan.success,
        flagged=None if key == FLAG.key else plan.flagged,
    )
    return _completed(data, plan)


def _completed(data: Import, plan: Plan) -> Plan:
    value, flag = plan.column("value"), plan.column(FLAG.key)
    if value and plan.success is None and data.needs_success(plan):
        plan = replace(plan, success=_affirmative(data.levels[value], data.document.labels.success))
    if flag and plan.flagged is None and data.levels[flag]:
        plan = _with_flag_read(data, plan, flag)
    return plan


def _suits(data: Import, plan: Plan) -> bool:
    roles, value = data.roles(plan), plan.column("value")
    needed = [role for role in roles if role.required]
    is_guess = plan.model != preset_key(data.document)
    if is_guess and not all(_is_named(role.key, plan.column(role.key)) for role in needed[1:]):
        return False
    if is_guess and plan.model in ("skewed", "lifetime") and _model_of_censoring(data, plan) != plan.model:
        return False
    if value and data.needs_success(plan):
        if _censored_side(data, value):
            return False
        # Beside a time, a column called "status" or "event" says which rows are censored.
        if _is_named(FLAG.key, value) and any(_TIME.search(name) for name in data.numeric):
            return False
        return value not in data.numeric or set(data.levels[value]) <= {0, 1} or len(data.reading.lines) > 5
    if plan.model == "mean_sd" and value and is_guess:
        return _smallest_group(data, plan) >= _ROWS_FOR_AN_SD and len(data.levels[value]) not in (1, 2)
    is_table = data.base(plan.model).likelihood.family == "table"
    return all(
        (column := plan.column(role.key)) and (is_table or _holds(data, role, column)) for role in needed
    )


def _smallest_group(data: Import, plan: Plan) -> int:
    if not (group := plan.column("group")):
        return len(data.reading.lines)
    return min(int(np.count_nonzero(data.reading.columns[group] == level)) for level in data.levels[group])


def _model_of_censoring(data: Import, plan: Plan) -> str | None:
    """The model that the censoring speaks for: amounts too low to detect, or lifetimes still running."""
    side = _censored_side(data, plan.column("value") or "")
    if not side and plan.flagged is None:
        return None
    return "skewed" if (side == BELOW if side else plan.side == "at most") else "lifetime"


def _censored_side(data: Import, column: str) -> int:
    """The side on which cells like <0.5, ND or 60+ put the truth, the lower if both; 0 without such cells."""
    sides = {word.side for word in data.words.get(column, ())}
    if column in data.reading.censored:
        sides.add(int(data.reading.censored[column].min()) or 1)
    return min(filter(None, sides), default=0)


def _is_named(key: str, column: str | None) -> bool:
    return bool(column and key in _NAMES and _NAMES[key].search(column))


def _numbers(data: Import, column: str) -> Floats:
    values = np.asarray(data.reading.columns[column], dtype=float)
    return np.compress(np.isfinite(values), values)


def _holds(data: Import, role: Role, column: str) -> bool:
    if role.key == "group":
        return 2 <= len(data.levels[column]) <= _MOST_GROUPS
    if role.key == FLAG.key:
        return len(data.levels[column]) == 2
    values = _numbers(data, column) if column in data.numeric else np.empty(0)
    return bool(len(values) and role.domain.holds(values).all())


def _free(data: Import, sources: Mapping[str, str | float]) -> list[str]:
    return [name for name in data.reading.columns if name not in sources.values()]


def _by_name(data: Import, role: Role, plan: Plan, sources: Mapping[str, str | float]) -> str | None:
    """The column that has the name which the document uses, or a name that is usual for the role."""
    base, free = data.base(plan.model), _free(data, sources)
    spare = [name for name in free if name in data.numeric]
    present = columns_in(base, recognise(base).bindings.get(role.key)) if base is data.document else []
    if role.key == "value" and (censored := [name for name in free if _censored_side(data, name)]):
        return censored[0]
    if role.key == FLAG.key and data.reading.censored:
        return None
    named = [name for name in free if name in present[-1:]] + [
        name for name in free if _is_named(role.key, name)
    ]
    if role.key == "value":
        return next((name for name in named if name in _candidates(data, role, plan, sources)), None)
    # No other role may take the last column that could be the value.
    return next((name for name in named if _holds(data, role, name) and spare != [name]), None)


def _candidates(data: Import, role: Role, plan: Plan, sources: Mapping[str, str | float]) -> Iterator[str]:
    if role.key == "value":
        plan = replace(plan, sources=sources)
        role = next(each for each in data.roles(plan) if each.key == "value")
    for name in _free(data, sources):
        labelled = role.key == "value" and data.takes_labels(plan) and "trials" not in sources
        if _holds(data, role, name) or (labelled and _is_outcome(data, name)):
            yield name


def _is_outcome(data: Import, column: str) -> bool:
    labels = {level.lower() for level in data.levels[column] if isinstance(level, str)}
    paired = bool(labels) and any(labels <= set(pair) for pair in OPPOSITES)
    return paired or (bool(labels) and (not data.numeric or _is_named("value", column)))


def _by_values(data: Import, role: Role, plan: Plan, sources: Mapping[str, str | float]) -> str | None:
    def unlikeliness(name: str) -> tuple[bool, bool]:
        """Rows' numbers are no data, and a column of two values is more often a label than a measurement."""
        values = _numbers(data, name)[:1000] if name in data.numeric else np.empty(0)
        counts_up = len(values) > 3 and bool((np.diff(values) == 1).all()) and role.key != "covariate"
        return counts_up or bool(_NUMBERING.fullmatch(name)), len(data.levels[name]) in (1, 2)

    candidates = list(_candidates(data, role, plan, sources))
    if role.key == "value" and any(each.key == "covariate" for each in data.roles(plan)):
        # A response usually stands to the right of its predictor.
        candidates.reverse()
    return min(
        candidates or [name for name in _free(data, sources) if name in data.numeric],
        key=unlikeliness,
        default=None,
    )


def _constants(data: Import, model: str) -> dict[str, str | float]:
    """The model's own numbers, except that a spread which is only the example's is left to be estimated."""
    base = data.base(model)
    bindings = recognise(base).bindings
    example = recognise(PRESETS[model].example).bindings if model in PRESETS else {}
    constants: dict[str, str | float] = {}
    for role in data.roles(Plan(model)):
        number = bindings.get(role.key, role.default)
        is_own = number != example.get(role.key) or base.unknowns[0].kind == "listed"
        if isinstance(number, int | float) and (is_own or role.key not in SPREADS):
            constants[role.key] = number
        elif role.default is not None and role.key not in SPREADS:
            constants[role.key] = role.default
    return constants


def _affirmative(levels: list[Level], word: str = "") -> Level:
    """The label that says yes, or the higher number."""
    if not isinstance(levels[0], str):
        return levels[-1] if levels[-1] != 0 else 1.0
    liked = {word.lower(), *(first for first, _ in OPPOSITES)}
    return next((level for level in levels if str(level).lower() in liked), levels[0])


def _with_flag_read(data: Import, plan: Plan, flag: str) -> Plan:
    """A flag called "censored" marks the values that were not seen; one called "event" marks the others."""
    levels, value = data.levels[flag], plan.column("value")
    yes = _affirmative(levels)
    no = next((level for level in levels if level != yes), yes)
    flagged = next(
        (level for level in levels if "cens" in str(level).lower()), yes if "cens" in flag.lower() else no
    )
    if value is None or value not in data.numeric:
        return replace(plan, flagged=flagged)
    values = np.asarray(data.reading.columns[value], dtype=float)
    is_marked = data.reading.columns[flag] == flagged
    marked, others = (values[rows & np.isfinite(values)] for rows in (is_marked, ~is_marked))
    # Detection limits are a few values that repeat, below nearly everything that was seen.
    repeat = len(marked) >= 2 * len(np.unique(marked)) > 0
    at_bottom = repeat and len(others) and np.median(marked) <= np.quantile(others, 0.25)
    return replace(plan, flagged=flagged, side="at most" if at_bottom else "at least")
