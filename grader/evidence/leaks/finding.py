"""What a leak detector is given, and what it reports."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from grader.assignment.criteria import LeakKind
from grader.evidence.facts import Leak
from grader.evidence.lineage.lineage import Rows
from grader.evidence.models.evaluations import Evaluations, TracedEvaluation
from grader.evidence.traced_run import TracedRun


@dataclass(frozen=True, eq=False)
class Case:
    """An evaluation that can be examined for leaks, since all its rows were traced."""

    evaluation: TracedEvaluation
    trained: Rows
    predicted: Rows

    @property
    def unseen(self) -> Rows:
        return self.predicted[~self.evaluation.seen]

    def leak(self, kind: LeakKind, cell: int, what: str) -> Leak:
        """A leak in `cell` that reaches this evaluation."""
        event, name = self.evaluation.event, self.evaluation.model.name
        return Leak(kind=kind, cell=cell, model_cell=event.cell, estimator=name, what=what)


@dataclass(frozen=True)
class Finding:
    """What a detector found when it examined one step behind an evaluation."""

    case: Case
    leak: Leak | None
    """None where the step is clean."""
    step: tuple[str, int] | None = None
    """The transformer's fit or the hand-made matrix that was examined."""
    contaminates: bool = False
    """The rows that were scored as a test turn out to be training rows."""


@dataclass(frozen=True)
class LeakSearch:
    """The input of a detector: the cases to examine, and what earlier detectors found in them."""

    run: TracedRun
    evaluations: Evaluations
    cases: Sequence[Case]
    findings: tuple[Finding, ...] = ()

    def uncontaminated(self) -> list[Case]:
        contaminated = {finding.case for finding in self.findings if finding.contaminates}
        return [case for case in self.cases if case not in contaminated]

    def real_tests(self) -> list[Case]:
        """The cases on unseen rows, less predictions for all rows beside a proper test."""
        return [
            case
            for case in self.uncontaminated()
            if case.evaluation.held_out
            and not (case.evaluation.is_mixed and self.evaluations.is_tested(case.evaluation.model))
        ]


Detector = Callable[[LeakSearch], Iterator[Finding]]
