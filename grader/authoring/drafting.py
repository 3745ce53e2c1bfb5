"""Drafts a rubric: each check proposes criteria from what a solution does."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

import numpy as np

from grader.assignment.criteria import CHECKS
from grader.assignment.rubric import FORMAT, Rubric
from grader.authoring.hidden_answers import predictions_proposal
from grader.authoring.margins import LEAST_MARGIN, Calibration, best_model, margin_for, rounded_up
from grader.authoring.questions import questions_of
from grader.authoring.solution import Solution
from grader.checks.answer import Answer
from grader.checks.base import Check, Context, DraftContext, Outcome, Proposal
from grader.checks.manual import Manual
from grader.checks.predictions import PredictionsFile
from grader.checks.pytest_tests import Pytest
from grader.checks.runs import Runs
from grader.definitions import ANY, FAMILIES, METRICS, TASKS, Task, families_for, task_named
from grader.errors import InputError
from grader.evidence.facts import Facts

TOTAL = 100
IMBALANCED = 1 / 3
"""With a rarest class smaller than this part of the commonest, accuracy rewards ignoring it."""
PROBABILITY_METRICS = ("roc_auc", "pr_auc")
OTHER_METRICS = ("rmsle", "rmse", "mae", "mape", "mse", "f1", "balanced_accuracy", "log_loss")
UNMEASURED_MARGIN = {"absolute": 0.1, "share": 0.3}
"""How much worse than the solution and par a score may be, where no seeds can be tried."""


@dataclass(frozen=True)
class Draft:
    """A drafted rubric, and what the teacher should know of it."""

    rubric: Rubric
    comments: dict[str, str]
    """By criterion id, where a figure comes from."""
    notes: list[str]
    """On things that are not asked for."""


def draft_rubric(name: str, solution: Solution) -> Draft:
    """Keep the proposals for which the solution earns all the points."""
    context = _context(name, solution)
    checks = cast("list[type[Check]]", list(CHECKS.values()))
    kept: list[tuple[int, Check]] = []
    comments = {}
    for check in sorted(checks, key=lambda check: check.position):
        for proposal in _proposals(check, solution, context):
            kept.append((proposal.position or check.position, _criterion(check, proposal)))
            comments[proposal.id] = proposal.comment
    for question in questions_of(solution.facts):
        has_function = any(each.cell in question.cells for each in solution.functions)
        if question.id not in context.drafted and not has_function:
            proposal = Proposal(question.id, question.title, 5)
            kept.append((Answer.position, _criterion(Manual, proposal)))
            comments[question.id] = ""
            context.notes.append(f"`{question.id}` has no computed answer, so you mark it by hand.")
    if all(isinstance(criterion, Runs) for _, criterion in kept):
        kept.append((Answer.position, _criterion(Manual, Proposal("work", "The work", 45))))
        comments["work"] = ""
        context.notes.append(
            "The solution has no model and no question headings, so you mark `work` by hand. To "
            "have answers checked, put a heading such as `## Q1` above each."
        )
    criteria = [criterion for _, criterion in sorted(kept, key=lambda pair: pair[0])]
    return Draft(_rubric(name, solution, _with_points(criteria)), comments, context.notes)


def _offered(check: type[Check], solution: Solution, context: DraftContext) -> Iterable[Proposal]:
    """A check's proposals. Those for questions, functions and answers need more than facts."""
    if check is Pytest and solution.suite:
        [file] = solution.suite.files
        return [
            Proposal(
                f"function-{re.sub('[^A-Za-z0-9]', '-', each.name)}"[:64],
                f"The function {each.name}",
                5,
                {"tests": [f"{file}::{each.test_class}"]},
                position=Answer.position,
            )
            for each in solution.functions
        ]
    if check is PredictionsFile and solution.answers and solution.dataset:
        task, written = task_named(solution.task), solution.facts.written
        found = (solution.answers, written, solution.dataset, task, context.metric)
        return [predictions_proposal(*found)]
    if check is Answer:
        cells = {each.cell for each in solution.functions}
        asked = {q.id for q in questions_of(solution.facts) if cells.isdisjoint(q.cells)}
        return [proposal for proposal in check.draft(context) if proposal.id in asked]
    if solution.task is None:  # A list of questions asks for nothing else.
        return check.draft(context) if check is Runs else []
    return check.draft(context) if solution.task in (check.tasks or TASKS) else []


def _proposals(check: type[Check], solution: Solution, context: DraftContext) -> list[Proposal]:
    """Those of a check's proposals that the solution meets."""
    met = []
    try:
        for proposal in _offered(check, solution, context):
            if proposal.id in context.drafted:
                raise ValueError(f"another criterion has the id {proposal.id!r}")
            outcome = context.judge(check, proposal)
            if outcome.is_full and not (outcome.review and check is Answer):
                met.append(proposal)
                context.drafted.add(proposal.id)
            else:
                context.notes.append(
                    f"`{proposal.id}` is not asked for, as the solution would lose points. "
                    f"{outcome.message}"
                )
    except Exception as error:
        if (plugin := CHECKS.plugin_of(check.check_name())) is None:
            raise
        context.notes.append(f"`{check.check_name()}` of {plugin} could not be drafted: {error!r}")
    return met


def _context(name: str, solution: Solution) -> DraftContext:
    task, dataset, notes = task_named(solution.task), solution.dataset, list(solution.notes)
    imbalanced = False
    if dataset and task.has_classes:
        counts = dataset.table[dataset.target].value_counts()
        imbalanced = bool(counts.min() < IMBALANCED * counts.max())
    metric = _metric(solution.facts, task, imbalanced)
    calibration = Calibration(dataset, task.name) if dataset and solution.task else None
    rubric = _rubric(name, solution, [{"id": "runs", "title": "-", "points": 1, "check": "runs"}])
    files = solution.answers.files if solution.answers else {}

    def outcome_of(criterion: Any) -> Outcome:
        return cast(Check, criterion).judge(Context(solution.facts, rubric, outcome_of, files))

    return DraftContext(
        facts=solution.facts,
        rubric=rubric,
        families=_families(solution.facts, task, notes) if solution.task else [],
        metric=metric,
        imbalanced=imbalanced,
        margin=partial(_margin, calibration, solution.facts, metric),
        judge=lambda check, proposal: outcome_of(_criterion(check, proposal)),
        notes=notes,
    )


def _metric(facts: Facts, task: Task, imbalanced: bool) -> str:
    """The metric for scores: of those that the solution computes, the one that says most."""
    used = {name for model in facts.evaluated() for name in model.metrics if METRICS[name].compute}
    for_rare_class = ("balanced_accuracy", "f1") if imbalanced else ()
    order = (*PROBABILITY_METRICS, *for_rare_class, task.main_metric, *OTHER_METRICS, *sorted(used))
    return next((name for name in order if name in used and task.supervised), task.main_metric)


def _criterion(check: type[Check], proposal: Proposal) -> Check:
    keys = {"id": proposal.id, "title": proposal.title, "points": proposal.weight}
    return check.model_validate({**keys, "check": check.check_name(), **proposal.parameters})


def _rubric(name: str, solution: Solution, criteria: list[dict[str, Any]]) -> Rubric:
    title = f"{name[:1].upper()}{name[1:].replace('-', ' ').replace('_', ' ')}"
    if solution.task and solution.spec:
        clusters = TASKS[solution.task].finds_clusters
        title += ": finding clusters" if clusters else f": predicting {solution.spec.target}"
    keys = {"format": FORMAT, "name": name, "title": " ".join(title.split()), "criteria": criteria}
    optional = {"task": solution.task, "data": solution.spec}
    return Rubric.model_validate(keys | {key: value for key, value in optional.items() if value})


def _families(facts: Facts, task: Task, notes: list[str]) -> list[str]:
    """The families to ask for. A ridge regression asks for `regularised`, not for `linear`."""
    fitting = [family.name for family in families_for(task.name)]
    found: set[str] = set()
    others: dict[str, None] = {}
    for model in facts.evaluated():
        if any(evaluation.is_honest for evaluation in model.evaluations):
            known = set(model.variants or [model.family]).intersection(fitting)
            # "Polynomial regression" would mislead in a handout on classifiers.
            if task.has_classes and "polynomial" in known:
                known = known - {"polynomial"} | {model.family}
            found |= known
            others |= {} if known else {model.estimator: None}
    if not found and ANY in fitting:
        return [ANY]
    if not found:
        raise InputError(
            f"The solution's models ({', '.join(others)}) are of no family that a rubric can ask "
            f"for: {', '.join(fitting)}."
        )
    notes += [
        f"{name} is not asked for: it belongs to no family that has a par." for name in others
    ]
    return [family for family in FAMILIES if family in found]


def _margin(
    calibration: Calibration | None, facts: Facts, metric: str, family: str
) -> tuple[float, str] | None:
    """The margin that passes a family's correct work and the solution, and how it was measured."""
    best = best_model(facts, family, metric)
    if best is None or calibration is None:
        return None
    spreads = calibration.spreads(family, metric, facts)
    if not spreads and not calibration.task.finds_clusters:
        within = rounded_up(max(best[1], 0) + UNMEASURED_MARGIN[METRICS[metric].margin])
        return within, "A usual allowance beyond par and the solution, not a measured margin."
    within = margin_for(spreads)
    gaps: dict[str, float] = {}
    for spread in spreads:
        gaps[spread.pipeline.label] = max(spread.gap(), gaps.get(spread.pipeline.label, 0))
    listed = "".join(f"\n  {gap:.3f} for {label}" for label, gap in gaps.items())
    comment = f"On 99 of 100 seeds, the gap below par is at most:{listed}"
    if best[1] > within:
        # Its own features differ from the pipelines', so add their luck to its gap.
        luck = max((s.gap() - s.gap(0.5) for s in spreads), default=LEAST_MARGIN)
        within = rounded_up(best[1] + luck)
        comment += f"\nThe solution's own run is {best[1]:.3f} below par."
    return within, comment


def _with_points(criteria: list[Check]) -> list[dict[str, Any]]:
    """The criteria's entries, with their weights made whole points that add up to the total."""
    exact = np.array([criterion.points for criterion in criteria], dtype=float)
    exact *= TOTAL / exact.sum()
    points = np.maximum(np.round(exact), 1)
    free = [i for i, criterion in enumerate(criteria) if not criterion.equal_points]
    if all(each.equal_points for each in criteria[1:]) or len(criteria) > TOTAL // 5:
        free = list(range(len(criteria)))  # Or one criterion would take up all the rounding.
    while spare := TOTAL - points.sum():
        step = np.sign(spare)
        points[max(free, key=lambda i: step * (exact[i] - points[i] - step) / exact[i])] += step
    return [
        criterion.model_dump(exclude_unset=True) | criterion.worth(int(given))
        for criterion, given in zip(criteria, points, strict=True)
    ]
