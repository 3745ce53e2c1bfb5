"""Checks on how the data was looked at."""

from grader.assignment.criteria import ClassBalance, Explored, MissingValues, Plots
from grader.checks.outcome import Outcome, listed
from grader.evidence.facts import Facts

WAYS = {
    "correlation_heatmap": "a correlation heat map",
    "feature_importance": "feature importances",
    "summary_statistics": "summary statistics",
    "pca": "PCA",
}
LARGE_LOSS = 0.1


def missing_values(criterion: MissingValues, facts: Facts) -> Outcome:
    cell, data = facts.gaps_cell, facts.data
    if cell is None:
        return Outcome(
            0,
            "Nothing looked for missing values. Gaps break some models and quietly bias others.",
            "Count the gaps in each column before you model, even if you expect none.",
        )
    if not data.rows_with_gaps:
        return Outcome(1, f"You looked for gaps in cell {cell}. The data has none.", cells=[cell])
    failed = [error.cell for error in facts.errors if "contains NaN" in error.message]
    with_gaps = [model.cell for model in facts.evaluated() if model.has_gaps]
    if (failed or with_gaps) and all(model.has_gaps for model in facts.evaluated()):
        where = min(failed + with_gaps)
        return Outcome(
            0.5,
            f"You looked for gaps in cell {cell}, but they were still there in cell {where}: "
            f"{data.rows_with_gaps} rows have some, and many models cannot use those.",
            "Drop those rows if data is plentiful, or fill the gaps from the training rows.",
            [cell, where],
        )
    outcome = Outcome(1, f"You looked for gaps in cell {cell}, and no model met any.", cells=[cell])
    used = max((model.rows_used for model in facts.evaluated()), default=data.rows)
    if 0 < used < (1 - LARGE_LOSS) * data.rows:
        outcome.remarks.append(
            f"Your models use {used} of the {data.rows} rows. That is a large loss: filling the "
            "gaps would keep more."
        )
    return outcome


def class_balance(criterion: ClassBalance, facts: Facts) -> Outcome:
    cell = facts.balance_cell
    if cell is None:
        return Outcome(
            0,
            "The target's classes were never counted or plotted. Without their sizes, you cannot "
            "tell whether an accuracy beats always guessing the larger class.",
            "Count or plot how many rows each class has.",
        )
    return Outcome(1, f"You looked at the sizes of the classes in cell {cell}.", cells=[cell])


def exploration(criterion: Explored, facts: Facts) -> Outcome:
    names: dict[str, str] = {way: WAYS[way] for way in criterion.any_of}
    why = "Exploring shows which features matter before any model does."
    return _enough(names, facts.exploration, criterion.at_least, why)


def plots(criterion: Plots, facts: Facts) -> Outcome:
    names: dict[str, str] = {kind: f"a {kind} plot" for kind in criterion.kinds}
    why = "Different kinds of plot show different things: spread, groups, relations."
    outcome = _enough(names, facts.plots, criterion.at_least, why)
    others = sorted(facts.plots.keys() - names.keys())
    if outcome.share < 1 and others:
        outcome.message += f" Your {listed(others)} plots are not among the kinds asked for."
    return outcome


def _enough(names: dict[str, str], seen: dict[str, int], needed: int, why: str) -> Outcome:
    found = {word: seen[word] for word in names if word in seen}
    described = listed(f"{names[word]} (cell {cell})" for word, cell in found.items())
    where = sorted(set(found.values()))
    if len(found) >= needed:
        return Outcome(1, f"We saw {described}.", cells=where)
    saw = f"We saw only {described}" if found else f"We did not see {listed(names.values(), 'or')}"
    missing = listed((name for word, name in names.items() if word not in found), "or")
    count = needed - len(found)
    hint = f"Add {'one' if count == 1 else count} of these, made from the data: {missing}."
    return Outcome(len(found) / needed, f"{saw}. {why}", hint, where)
