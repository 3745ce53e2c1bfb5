"""`grader validate`: whether an assignment is fit to hand out."""

from collections.abc import Iterator
from pathlib import Path

from grader.assignment.catalog import builtin_course
from grader.authoring.finding import Finding
from grader.authoring.refuting import refute
from grader.checks.base import checks_of
from grader.checks.model import Model
from grader.checks.score import Score
from grader.errors import InputError
from grader.evidence.facts import Facts
from grader.grading.checker import Checker
from grader.grading.options import Options
from grader.grading.pipeline import Examined
from grader.intake.collect import single
from grader.reports.text import points
from grader.results.result import CriterionResult, Result

# Margins aim at 99 of 100 seeds. The rate is estimated, so only a clear miss is a fault.
LEAST_PASS_RATE = 0.97


def validate_assignment(
    assignment: str | Path, options: Options | None = None
) -> Iterator[Finding]:
    """Yield findings on an assignment as they come. It is fit if none is a fault."""
    with Checker(assignment, options) as checker:
        found = checker.assignment
        solution = _graded(checker, found.reference) if found.reference else None
        if solution:
            yield from _reference(solution.result, checker)
        elif found.course == builtin_course():
            yield Finding("note", "The installed grader holds no reference, so none was run.")
        else:
            place = found.course / "reference" / f"{found.rubric_path.stem}.ipynb"
            yield Finding("fault", f"There is no reference. Save your solution as {place}.")
        if found.starter:
            yield from _starter(_graded(checker, found.starter).result)
        else:
            yield Finding("note", "There is no starter, so none was run.")
        yield from _handout(checker)
        facts = solution.facts if solution else None
        yield from refute(checker, facts)
        yield from _margins(checker, facts)


def _graded(checker: Checker, path: Path) -> Examined:
    examined = checker.examine(single(path))
    if examined.result.status != "graded":
        raise InputError(f"{path} could not be graded. {examined.result.message}")
    return examined


def _reference(result: Result, checker: Checker) -> Iterator[Finding]:
    verdicts = {c.id for c in checks_of(checker.loaded.rubric) if c.about_real_data}

    def is_excused(criterion: CriterionResult) -> bool:
        """Whether the reference may lose these points."""
        return criterion.bonus or (result.practice_data and criterion.id in verdicts)

    automatic = [criterion for criterion in result.criteria if not criterion.manual]
    short = [criterion for criterion in automatic if criterion.points < criterion.max_points]
    for criterion in short:
        loss = f"earns {points(criterion.points)} of {points(criterion.max_points)}"
        message = f"The reference {loss} for `{criterion.id}`. {criterion.message}"
        if is_excused(criterion):
            yield Finding("note", message)
        else:
            yield Finding("fault", f"{message} Change the reference or the criterion.")
    if all(map(is_excused, short)):
        but = " in all else" if short else ""
        but += ", apart from what you mark by hand" if automatic != result.criteria else ""
        yield Finding("ok", f"The reference earns full marks{but}.")
    for criterion in automatic:
        if criterion.status == "review":
            yield Finding(
                "note", f"The reference's `{criterion.id}` is in doubt. {criterion.message}"
            )
    for flag in result.flags:
        yield Finding("note", f"The reference is flagged. {flag.message}")


def _starter(result: Result) -> Iterator[Finding]:
    earned = [criterion for criterion in result.criteria if criterion.points]
    for criterion in earned:
        yield Finding(
            "fault",
            f"The untouched starter earns {points(criterion.points)} for `{criterion.id}`. "
            f"{criterion.message} Take that out of the starter, or give no points for it.",
        )
    if not earned:
        yield Finding("ok", "The starter earns nothing.")


def _handout(checker: Checker) -> Iterator[Finding]:
    loaded = checker.loaded
    given = "\n".join(loaded.given).casefold()
    unstated = [
        f"`{criterion.id}`"
        for criterion in loaded.rubric.criteria
        if not criterion.hidden
        and not any(name.casefold() in given for name in (f"`{criterion.id}`", criterion.title))
    ]
    if unstated:
        yield Finding("note", f"The handout does not mention {', '.join(unstated)}.")


def _margins(checker: Checker, facts: Facts | None) -> Iterator[Finding]:
    loaded, rubric = checker.loaded, checker.loaded.rubric
    scores = rubric.criteria_of(Score)
    if not scores or loaded.dataset is None:
        return
    from grader.authoring.margins import Calibration, margin_for

    calibration = Calibration(loaded.dataset, rubric.task)
    models = [c for c in rubric.criteria_of(Model) if not c.bonus]
    for criterion in scores:
        required = [model for model in models if model.family == criterion.family]
        spreads = calibration.spreads(criterion.family, criterion.metric, facts, required)
        if not spreads:
            why = "a series has only one split" if loaded.dataset.time else "it names no one model"
            yield Finding("note", f"`{criterion.id}` was not tried on many seeds: {why}.")
            continue
        spreads.sort(key=lambda spread: spread.passing(criterion))
        for position, spread in enumerate(spreads):
            if spread.passing(criterion) >= LEAST_PASS_RATE:
                break
            spreads[position] = calibration.recount(spread, criterion.family, criterion.metric)
            if spreads[position].passing(criterion) < LEAST_PASS_RATE:
                break
        worst = min(spreads, key=lambda spread: spread.passing(criterion))
        rate = worst.passing(criterion)
        if rate >= LEAST_PASS_RATE:
            yield Finding("ok", f"`{criterion.id}` passes correct work on {rate:.1%} of seeds.")
            continue
        at = f" with {worst.share:.0%} of the rows for the test" if worst.share else ""
        message = f"`{criterion.id}` fails {worst.pipeline.label} on {1 - rate:.0%} of seeds{at}."
        if criterion.bonus or loaded.dataset.practice:
            why = "A bonus may be hard" if criterion.bonus else "Margins are set for the real data"
            yield Finding("note", f"{message} {why}.")
            continue
        changes = []
        if margin_for(spreads) > criterion.within:
            changes.append(f"set `within: {margin_for(spreads):g}`")
        lowest = min(spread.scores.min() for spread in spreads)
        if criterion.at_least is not None and lowest < criterion.at_least:
            changes.append(f"lower `at_least` to {lowest - 0.005:.2f}")
        yield Finding("fault", f"{message} To pass it, {' and '.join(changes)}.")
