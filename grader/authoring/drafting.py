"""Drafts a rubric: each check proposes criteria from what a solution does."""

from dataclasses import dataclass
from functools import partial
from typing import Any, cast

import numpy as np

from grader.assignment.criteria import CHECKS
from grader.assignment.rubric import FORMAT, Rubric
from grader.authoring.margins import LEAST_MARGIN, Calibration, best_model, margin_for, rounded_up
from grader.authoring.solution import Solution
from grader.checks.base import Check, Context, DraftContext, Outcome, Proposal
from grader.definitions import FAMILIES, TASKS, families_for
from grader.errors import InputError
from grader.evidence.facts import Facts

TOTAL = 100
IMBALANCED = 1 / 3
"""With a rarest class smaller than this part of the commonest, accuracy rewards ignoring it."""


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
        if check.tasks is not None and solution.task not in check.tasks:
            continue
        for proposal in _proposals(check, context):
            kept.append((proposal.position or check.position, _criterion(check, proposal)))
            comments[proposal.id] = proposal.comment
    criteria = [criterion for _, criterion in sorted(kept, key=lambda pair: pair[0])]
    return Draft(_rubric(name, solution, _with_points(criteria)), comments, context.notes)


def _proposals(check: type[Check], context: DraftContext) -> list[Proposal]:
    """Those of a check's proposals that the solution meets."""
    met = []
    try:
        for proposal in check.draft(context):
            if proposal.id in context.drafted:
                raise ValueError(f"another criterion has the id {proposal.id!r}")
            outcome = context.judge(check, proposal)
            if outcome.is_full:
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
    task, imbalanced, notes = TASKS[solution.task], False, list[str]()
    if task.has_classes:
        counts = solution.dataset.table[solution.dataset.target].value_counts()
        imbalanced = bool(counts.min() < IMBALANCED * counts.max())
    metric = "balanced_accuracy" if imbalanced else task.main_metric
    rubric = _rubric(name, solution, [{"id": "runs", "title": "-", "points": 1, "check": "runs"}])

    def outcome_of(criterion: Any) -> Outcome:
        return cast(Check, criterion).judge(Context(solution.facts, rubric, outcome_of, {}))

    return DraftContext(
        facts=solution.facts,
        rubric=rubric,
        families=_families(solution, notes),
        metric=metric,
        imbalanced=imbalanced,
        margin=partial(_margin, Calibration(solution.dataset, task.name), solution.facts, metric),
        judge=lambda check, proposal: outcome_of(_criterion(check, proposal)),
        notes=notes,
    )


def _criterion(check: type[Check], proposal: Proposal) -> Check:
    keys = {"id": proposal.id, "title": proposal.title, "points": proposal.weight}
    return check.model_validate({**keys, "check": check.check_name(), **proposal.parameters})


def _rubric(name: str, solution: Solution, criteria: list[dict[str, Any]]) -> Rubric:
    clusters = TASKS[solution.task].finds_clusters
    aim = "finding clusters" if clusters else f"predicting {solution.spec.target}"
    title = f"{name[:1].upper()}{name[1:].replace('-', ' ').replace('_', ' ')}: {aim}"
    return Rubric.model_validate(
        {
            "format": FORMAT,
            "name": name,
            "title": " ".join(title.split()),
            "task": solution.task,
            "data": solution.spec,
            "criteria": criteria,
        }
    )


def _families(solution: Solution, notes: list[str]) -> list[str]:
    """The families to ask for. A ridge regression asks for `regularised`, not for `linear`."""
    fitting = [family.name for family in families_for(solution.task)]
    found: set[str] = set()
    others: dict[str, None] = {}
    for model in solution.facts.evaluated():
        if any(evaluation.is_honest for evaluation in model.evaluations):
            known = set(model.variants or [model.family]).intersection(fitting)
            # "Polynomial regression" would mislead in a handout on classifiers.
            if TASKS[solution.task].has_classes and "polynomial" in known:
                known = known - {"polynomial"} | {model.family}
            found |= known
            others |= {} if known else {model.estimator: None}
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
    calibration: Calibration, facts: Facts, metric: str, family: str
) -> tuple[float, str] | None:
    """The margin that passes a family's correct work and the solution, and how it was measured."""
    best = best_model(facts, family, metric)
    if best is None:
        return None
    spreads = calibration.spreads(family, metric, facts)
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
    while spare := TOTAL - points.sum():
        step = np.sign(spare)
        points[max(free, key=lambda i: step * (exact[i] - points[i] - step) / exact[i])] += step
    return [
        criterion.model_dump(exclude_unset=True) | criterion.worth(int(given))
        for criterion, given in zip(criteria, points, strict=True)
    ]
