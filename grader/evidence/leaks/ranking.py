"""Categories that were numbered in the order of their target's averages, test rows included.

Grades from poor to excellent have that order by nature, so the code must sort such averages too.
"""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from grader.assignment.scores import Floats, Ints
from grader.evidence import events as ev
from grader.evidence.leaks.filling import row_sets
from grader.evidence.leaks.finding import Case, Finding, LeakSearch
from grader.evidence.leaks.source import Source, Statement
from grader.evidence.models.features import features_of

# Two categories are always in order. With more than the second number, no order is natural.
MIN_LEVELS, NATURAL_LEVELS = 3, 7

_SORTING = re.compile(r"\.(sort_values|rank|argsort)\(|\bsorted\(")
_NUMBERING = re.compile(r"\b(enumerate|a?range|rank|argsort|get_loc|Categorical)\(")
_LOOKING_UP = re.compile(r"\.(map|replace|apply|to_dict|codes)\b")


def ranked_by_target(search: LeakSearch) -> Iterator[Finding]:
    """Examines the codes of categories that reach each tested model."""
    sorting = [each for each in search.source.statements if _sorts_groups(search.source, each)]
    sorting.sort(key=lambda each: not _numbers_categories(search.source, each))
    data = search.run.lineage.data
    if not sorting or data.target is None:
        return
    what = f"categories were numbered in the order of their average `{data.names[data.target]}`"
    advice = (
        "Work out the order after the split, from the training rows alone, and use it for both "
        "parts."
    )
    verdicts: dict[tuple[object, ...], Statement | None] = {}
    for case in search.prepared_tests():
        fit, event = case.evaluation.model.event, case.evaluation.event
        key = (fit.x.values, fit.inner.x, event.x.values)  # Most models share their matrices.
        if key not in verdicts:
            made = [each for each in sorting if each.cell <= fit.cell]
            verdicts[key] = made[0] if made and _used_test_rows(search, case, made[0]) else None
        leak, found = None, f"{what}, {case.test_words} included"
        if statement := verdicts[key]:
            leak = case.leak("target", statement, found, advice, "order of categories")
        yield Finding(case, leak, ("ranking", 0))


def _sorts_groups(source: Source, statement: Statement) -> bool:
    """Whether it keeps groups in the order of their averages, or numbers them so."""
    value = statement.value
    if not (statement.assigned and (_SORTING.search(value) or _NUMBERING.search(value))):
        return False
    code = source.behind(value, statement)
    return bool(_SORTING.search(code) and re.search(r"groupby.*me(di)?an|me(di)?an.*groupby", code))


def _numbers_categories(source: Source, statement: Statement) -> bool:
    """Whether it makes numbers that categories are then looked up in, and not a chart's ticks."""
    names = re.compile("|".join(rf"\b{name}\b" for name in statement.assigned))
    uses = (each for each in source.statements if each.cell >= statement.cell)
    return bool(_NUMBERING.search(statement.value)) and any(
        _LOOKING_UP.search(each.code) and names.search(each.code) for each in uses
    )


def _used_test_rows(search: LeakSearch, case: Case, statement: Statement) -> bool:
    run, fit = search.run, case.evaluation.model.event
    features, data = features_of(fit, case.trained, run.history), run.lineage.data
    if features.ids is None:
        return False
    real, grid = features.ids >= 0, features.sources()
    ids, (fair, unfair) = features.ids[real], row_sets(run.lineage, case)
    if isinstance(fit, ev.CrossValidation) and len(ids) < len(case.trained):
        fair = [ids]  # A Pipeline may have ranked them afresh for the fold.
    is_numbered = _numbers_categories(search.source, statement)
    lead, is_either = 0, False
    for column in np.flatnonzero(grid[:, data.features].any(axis=1)):
        values = features.values[real, column]
        followed = [k for k in data.features if grid[column, k]]
        count = len(np.unique(values))
        if count < (MIN_LEVELS if is_numbered else NATURAL_LEVELS + 1) or any(
            _keeps_order(data.values[ids, k], values) for k in followed if k not in data.text
        ):
            continue
        groups = pd.Series(data.values[:, followed[0]]).fillna(np.inf)
        codes = groups.map(dict(zip(groups[ids], values, strict=True))).to_numpy(float)
        is_fair, is_unfair = (
            any(_is_ranked(codes, run.par.target, rows) for rows in sets)
            for sets in (fair, unfair[:2])
        )
        lead += count * (is_unfair - is_fair)
        is_either |= is_unfair and is_fair
    # Where the training rows alone give the same order, the statement's place tells.
    splits = run.trace.events(ev.Split)
    is_early = splits and (statement.cell, statement.line) < (splits[0].cell, splits[0].line)
    return lead > 0 or bool(is_either and is_numbered and is_early and not statement.function)


def _keeps_order(source: Floats, values: Floats) -> bool:
    known = np.isfinite(source)
    return _is_monotonic(pd.Series(values[known]).groupby(source[known]).first())


def _is_ranked(codes: Floats, target: Floats, rows: Ints) -> bool:
    """Whether these rows' mean, mean logarithm or median rises or falls with their codes."""
    plain = target[rows]
    forms = [plain, np.log(plain), np.log1p(plain)] if plain.min() > 0 else [plain]
    groups = pd.DataFrame(np.column_stack(forms)).groupby(codes[rows])
    averages = [*(column for _, column in groups.mean().items()), groups[0].median()]
    # The medians of classes are mostly ties.
    return any(each.nunique() >= MIN_LEVELS and _is_monotonic(each) for each in averages)


def _is_monotonic(values: "pd.Series[float]") -> bool:
    return bool(values.is_monotonic_increasing or values.is_monotonic_decreasing)
