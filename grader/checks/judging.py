"""Judges the facts of a run by each criterion of a rubric."""

import re
from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import Literal, cast

from grader.assignment.criteria import Criterion
from grader.assignment.rubric import Rubric
from grader.checks.base import Check, Context, Outcome
from grader.checks.flags import raise_flags
from grader.checks.phrases import a
from grader.checks.quoting import quoted_lines
from grader.definitions import ANY, FAMILIES
from grader.evidence.facts import Facts
from grader.results.result import CriterionResult, Flag, tidy

_PARTS = re.compile(r"\.oob_\w+_\b|\bin \S+\.estimators_\b")
_UNWATCHED = "Some of this run could not be watched, so your instructor will look."
_FAULT = Outcome(
    0,
    "The grader could not check this, through no fault of yours. Your instructor will look.",
    review=True,
)


def judge_all(
    facts: Facts, rubric: Rubric, files: Mapping[str, bytes] | None = None
) -> tuple[list[CriterionResult], list[Flag]]:
    """Each criterion's result, and the flags. A check that raises makes the mark doubtful."""
    outcomes: dict[str, Outcome] = {}
    begun: set[str] = set()
    faults: list[Flag] = []

    def outcome_of(criterion: Criterion) -> Outcome:
        if criterion.id not in outcomes:
            if criterion.id in begun:
                raise RecursionError(f"the outcome of {criterion.id!r} depends on itself")
            begun.add(criterion.id)
            try:
                outcome = cast(Check, criterion).judge(context)
                if not isinstance(outcome, Outcome):
                    raise TypeError(f"judge returned {outcome!r:.60}, not an Outcome")
            except (Exception, SystemExit) as error:
                outcome = _FAULT
                faults.append(_fault_flag(criterion, error))
            is_lost = outcome.unseen and not outcome.is_full
            if is_lost and (flag := _unobserved_flag(criterion, facts)):
                faults.extend([] if flag in faults else [flag])
            if is_lost and (flag or facts.probe_faults):
                outcome = replace(outcome, message=f"{outcome.message} {_UNWATCHED}", review=True)
            outcomes[criterion.id] = outcome
        return outcomes[criterion.id]

    context = Context(_with_forms(facts, rubric), rubric, outcome_of, MappingProxyType(files or {}))
    results = [_result(criterion, outcome_of(criterion), facts) for criterion in rubric.criteria]
    return results, raise_flags(facts) + faults


def _with_forms(facts: Facts, rubric: Rubric) -> Facts:
    """A line fitted by hand is a linear regression, unless the rubric tells the two apart."""
    if any(getattr(criterion, "family", None) == "own" for criterion in rubric.criteria):
        return facts
    models = (m.model_copy(update={"variants": (m.form,)}) if m.form else m for m in facts.models)
    return facts.model_copy(update={"models": tuple(models)})


def _unobserved_flag(criterion: Criterion, facts: Facts) -> Flag | None:
    """A flag where the model that a criterion misses may be there, but could not be followed."""
    family = getattr(criterion, "family", None) or ANY
    is_all_there_is = family == ANY and not (facts.models or facts.errors)
    unknown = [model for model in facts.evaluated("own") if not model.form]
    if family in facts.unexplained and not facts.evaluated(family):
        cell, name = facts.unexplained[family], a(FAMILIES.label(family))
        message = f"Cell {cell} uses {name} that could not be followed"
    elif cell := _taken_apart(family, facts):
        name = a(FAMILIES.label(family))
        message = f"Cell {cell} may test {name} by its members or its out-of-bag rows"
    elif unknown and not facts.evaluated(family):
        message = f"Cell {unknown[0].cell} tests a hand-written model of no known family"
    elif facts.hand_written_cell is not None and (family == "own" or is_all_there_is):
        message = (
            f"Cell {facts.hand_written_cell} seems to hold a hand-written model, but its "
            "predictions were not seen"
        )
    else:
        return None
    return Flag(kind="unobserved", message=f"{message}, so it may be unmarked.")


def _taken_apart(family: str, facts: Facts) -> int:
    """The cell, or 0, that reads the parts of an ensemble whose own predictions were not seen."""
    fitted = [model.cell for model in facts.models if model.on_task and model.belongs_to(family)]
    if not fitted or facts.evaluated(family):
        return 0
    later = (cell for cell in facts.cells if cell.number >= min(fitted))
    return next((cell.number for cell in later if _PARTS.search(cell.code)), 0)


def _fault_flag(criterion: Criterion, error: BaseException) -> Flag:
    cause = " ".join(f"{type(error).__name__}: {error}".split())[:300]
    message = f"The check `{criterion.check}` failed, so `{criterion.id}` has no points yet"
    return Flag(kind="faulty-check", message=f"{message} ({cause}).")


def _result(criterion: Criterion, outcome: Outcome, facts: Facts) -> CriterionResult:
    status: Literal["passed", "partial", "failed", "review"] = "partial"
    if outcome.review:
        status = "review"
    elif outcome.is_full:
        status = "passed"
    elif outcome.share <= 0:
        status = "failed"
    return CriterionResult(
        id=criterion.id,
        title=criterion.title,
        status=status,
        points=tidy(criterion.points * outcome.share),
        max_points=criterion.points,
        message=outcome.message,
        hint=(criterion.hint or outcome.hint) if outcome.hint else "",
        cells=list(outcome.cells),
        lines=quoted_lines(facts, outcome.lines),
        steps=list(outcome.steps),
        remarks=list(outcome.remarks),
        value=outcome.value,
        manual=criterion.by_hand,
        bonus=criterion.bonus,
        hidden=criterion.hidden,
    )
