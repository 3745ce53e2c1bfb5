"""The one path from a submission to its result: read, run, gather facts, mark."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar

from grader.assignment.rubric import Rubric
from grader.environments.executor import ChoosingExecutor, switched_off
from grader.errors import InputError
from grader.execution.environment import Environment, find_environment
from grader.execution.executor import Executor, LocalExecutor, Stopped
from grader.execution.job import Job
from grader.execution.run import Run
from grader.grading.loaded_assignment import LoadedAssignment
from grader.grading.options import Options
from grader.intake.notebook import Cell
from grader.intake.reading import Unreadable
from grader.intake.submission import Submission
from grader.results.result import Flag, Result

if TYPE_CHECKING:
    from grader.evidence.facts import Facts

T = TypeVar("T")

log = logging.getLogger("grader")

# Intake's own message may name classmates. It is among the class's warnings.
_UNMATCHED = "This work could not be matched to one person on the roster. The warnings say why."


@dataclass(frozen=True)
class Examined:
    """A result, with the cells and the facts behind it."""

    result: Result
    cells: list[Cell] = field(default_factory=list)
    """The cells with this run's outputs; none if the notebook did not run or facts were stored."""
    facts: "Facts | None" = None

    @property
    def first_lines(self) -> dict[int, str]:
        return {cell.number: cell.first_line for cell in self.cells}


class Cache:
    """What is kept of one submission from one grading to the next. This base keeps nothing."""

    def run(self, job: Job, execute: Callable[[Job], Run]) -> Run:
        """The run of the notebook's job, for which `execute` is the last resort."""
        return execute(job)

    def refit(self, job: Job, execute: Callable[[Job], Run]) -> Run:
        """The same, for a job that checks the notebook's models."""
        return execute(job)

    def facts(self) -> "Facts | None":
        return None

    def keep_facts(self, facts: "Facts", cells: list[Cell]) -> None:
        pass


def make_executor(
    options: Options,
    requirements: Path | None = None,
    private: Sequence[Path] = (),
    packages: Mapping[str, str] | None = None,
) -> Executor:
    """The executor that the options ask for. No notebook may read the `private` folders.

    Unless a Python or requirements are given, it chooses each notebook's libraries, and may
    install the rubric's `packages` as well as the listed ones.
    """
    environment = find_environment(Path(options.python) if options.python else None, requirements)
    sandbox, fork = options.sandbox_policy, options.fork
    alone = options.python or requirements or switched_off()
    added = None if alone else dict(packages or {})
    if options.scheduler is None:
        local: Callable[..., Executor] = partial(
            LocalExecutor, other_user=bool(options.stand_in), unused=options.unused
        )
        if options.resume:
            from grader.execution.checkpoints import Checkpoints
            from grader.execution.resuming import ResumingExecutor

            local = partial(ResumingExecutor, checkpoints=Checkpoints())

        def make(chosen: Environment) -> Executor:
            if options.stand_in:
                chosen = replace(chosen, python=options.stand_in(chosen.python))
            return local(chosen, sandbox, fork=fork, private=private)

        if added is None:
            return make(environment)
        return ChoosingExecutor(environment, make, added, options.max_notebook_seconds)
    from grader.grading.cluster.client import ClusterExecutor

    return ClusterExecutor(
        options.scheduler, environment, sandbox, fork=fork, private=private, packages=added
    )


def examine(
    submission: Submission, loaded: LoadedAssignment, executor: Executor, cache: Cache
) -> Examined:
    """Grade a submission that has a notebook, skipping the steps whose outcome is in the cache."""
    from grader.grading import marking  # Slow to import, so not before the executor has started.
    from grader.grading.par_ahead import par_ahead
    from grader.verification.refits import verify

    name, cells = submission.notebook_name or "", []
    facts = cache.facts()
    if facts is None:
        notebook, files = loaded.read(submission)

        def execute(job: Job) -> Run:
            with par_ahead(notebook, loaded.dataset, loaded.rubric.task):
                return executor.run(job)

        run = cache.run(loaded.job(notebook, files), execute)
        facts = marking.gather(notebook, run, loaded.rubric, loaded.dataset, loaded.given)
        same = run.libraries
        facts = verify(
            facts,
            run,
            loaded.limits,
            lambda job: cache.refit(replace(job, libraries=same), executor.run),
        )
        cells = run.cells
        cache.keep_facts(facts, cells)
    result = marking.mark(facts, loaded.rubric, submission.student, name, loaded.files)
    return Examined(identify(result, submission), cells, facts)


def with_retry(
    submission: Submission,
    rubric: Rubric,
    attempt: Callable[[], T],
    without_marks: Callable[[Result], T],
) -> T:
    """Call `attempt`, twice if the fault is ours, or else pass on a result that has no marks."""

    def ungraded(status: Literal["unreadable", "missing", "grader-error"], message: str) -> T:
        result = Result(
            student=submission.student,
            assignment=rubric.name,
            notebook=submission.notebook_name,
            status=status,
            max_score=rubric.max_score,
            message=message,
        )
        return without_marks(identify(result, submission))

    if submission.status != "ready":
        return ungraded(submission.status, submission.problem or "No notebook was handed in.")
    for _ in range(2):
        try:
            return attempt()
        except Unreadable as error:
            return ungraded("unreadable", str(error))
        except (InputError, Stopped):
            raise
        except Exception as error:
            log.debug("Fault while grading %r", submission.student, exc_info=True)
            fault = f"{type(error).__name__}: {error}"[:500]
    return ungraded(
        "grader-error",
        "The grader itself failed on this notebook, twice. That is not the student's mistake, "
        f"and no mark was given. Grading again will try once more. ({fault})",
    )


def identify(result: Result, submission: Submission) -> Result:
    """Add who handed the work in and when, and what intake noticed."""
    noticed = [
        Flag(kind=kind, message=_UNMATCHED if kind == "roster" else message)
        for kind, message in submission.flags
    ]
    return result.model_copy(
        update={
            "name": submission.name,
            "lms": submission.lms,
            "lms_id": submission.lms_id,
            "submitted_at": submission.submitted_at,
            "late": submission.late,
            "days_late": submission.days_late,
            "flags": noticed + result.flags,
        }
    )
