"""A leak, tied to the evaluation that it reaches."""

from grader.assignment.criteria import LeakKind
from grader.evidence.facts import Leak
from grader.evidence.models.trials import Trial


def leak(kind: LeakKind, cell: int, trial: Trial, what: str, sure: bool = True) -> Leak:
    if kind == "preprocessing" and trial.kind == "cv":
        kind = "preprocessing_cv"
    return Leak(
        kind=kind,
        cell=cell,
        model_cell=trial.event.cell,
        estimator=trial.model.name,
        what=what,
        sure=sure,
    )
