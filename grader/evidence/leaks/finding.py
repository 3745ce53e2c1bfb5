"""What a leak detector is given, and what it reports."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from grader.assignment.criteria import LeakKind
from grader.evidence.facts import Leak
from grader.evidence.leaks.source import Source, Statement
from grader.evidence.lineage.history import History, Provenance
from grader.evidence.lineage.lineage import Rows
from grader.evidence.models.evaluations import Evaluations, TracedEvaluation
from grader.evidence.models.fitted import FORECASTER
from grader.evidence.traced_run import TracedRun

# The step of a leak in which the model itself was given the test rows.
MODEL = "model"


@dataclass(frozen=True, eq=False)
class Case:
    """An evaluation that can be examined for leaks, since all its rows were traced."""

    evaluation: TracedEvaluation
    trained: Rows
    predicted: Rows

    @cached_property
    def unseen(self) -> Rows:
        return self.predicted[~self.evaluation.seen]

    @property
    def test_words(self) -> str:
        """What a message calls its test rows."""
        return "each fold's test rows" if self.evaluation.kind == "cv" else "the test rows"

    def leak(
        self,
        kind: LeakKind,
        statement: Statement,
        what: str,
        advice: str,
        step: str = "",
        reached: Rows | None = None,
    ) -> Leak:
        """A leak that reaches this evaluation. `step` learned from the rows `reached`, or all."""
        event, name = self.evaluation.event, self.evaluation.model.name
        leak = Leak(
            kind=kind,
            model_cell=event.cell,
            estimator=name,
            what=what,
            advice=advice,
            **statement.place,
        )
        if not step or self.evaluation.kind == "cv":  # In folds, each row is of both kinds.
            return leak
        tested = self.predicted
        trained = self.trained[~self.trained.among(tested)] if step == MODEL else self.trained
        return with_counts(leak, step, trained, tested, reached)


def with_counts(leak: Leak, step: str, train: Rows, test: Rows, reached: Rows | None) -> Leak:
    """A leak with the numbers of training and test rows, and of those that reached its step."""
    counts = {"train_rows": len(train), "test_rows": len(test)}
    for name, rows in (("step_train_rows", train), ("step_test_rows", test)):
        counts[name] = round(len(rows) * (rows.share_among(reached) if reached else 1))
    return leak.model_copy(update={"step": step, **counts})


def provenance(evaluation: TracedEvaluation, history: History) -> Provenance:
    """Everything behind a model's training data, its target and its test data."""
    fit, event = evaluation.model.event, evaluation.event
    found = history.of(fit.x.values, fit.order)
    if evaluation.model.family != FORECASTER:  # Its test has no features.
        found |= history.of(event.x.values, event.order)
    if fit.y:
        found |= history.of(fit.y.values, fit.order)
    if evaluation.compared_with is not None:
        found |= history.of(*evaluation.compared_with)
    return found


@dataclass(frozen=True)
class Finding:
    """What a detector found when it examined one step behind an evaluation."""

    case: Case
    leak: Leak | None
    """None where the step is clean."""
    step: tuple[str, int] | None = None
    """What was examined, such as a transformer's fit or the scaling of a hand-made matrix."""
    contaminates: bool = False
    """The rows that were scored as a test turn out to be training rows."""


@dataclass(frozen=True)
class LeakSearch:
    """The input of a detector: the cases to examine, and what earlier detectors found in them."""

    run: TracedRun
    evaluations: Evaluations
    cases: Sequence[Case]
    source: Source
    findings: tuple[Finding, ...] = ()

    def uncontaminated(self) -> list[Case]:
        contaminated = {finding.case for finding in self.findings if finding.contaminates}
        return [case for case in self.cases if case not in contaminated]

    def provenance(self, case: Case) -> Provenance:
        return provenance(case.evaluation, self.run.history)

    def prepared_tests(self) -> list[Case]:
        """The real tests, and those spoilt by oversampling: their preparation is another step."""
        oversampled = (f.case for f in self.findings if f.leak and f.leak.kind == "resampling")
        return [*self.real_tests(), *(case for case in oversampled if case.evaluation.held_out)]

    def real_tests(self) -> list[Case]:
        """The cases on unseen rows, less predictions for all rows beside a proper test."""
        return [
            case
            for case in self.uncontaminated()
            if case.evaluation.held_out
            and not (case.evaluation.is_mixed and self.evaluations.is_tested(case.evaluation.model))
        ]


Detector = Callable[[LeakSearch], Iterator[Finding]]
