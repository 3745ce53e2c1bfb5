"""What a batch has to do, and in which order."""

import contextlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from grader.execution.executor import Executor
from grader.grading.durations import guess
from grader.grading.reuse import Keys, submission_digest
from grader.intake.reading import read_notebook
from grader.intake.submission import Submission


@dataclass
class PlannedSubmission:
    """A submission, with what the batch knows of it before it is graded."""

    submission: Submission
    digest: str = ""
    """The digest of its files; empty if they cannot be read."""
    cost: float = 0
    """A guess at the running time in seconds; 0 if there is nothing to run."""
    evidence_for: str | None = None
    """What the stored facts were gathered for, if the folder lacks the files to run it again."""


def plan(
    submissions: Iterable[Submission],
    keys: Keys,
    stored: Iterable[str],
    executor: Executor,
    measured: Mapping[str, float],
) -> list[PlannedSubmission]:
    """Order the work, and start the fork server at the first notebook that needs it.

    What needs no kernel goes first, while the fork server starts. Then the longest, so that the
    batch does not end with one core on a grid search and the rest idle. `measured` has the seconds
    of each student's earlier run, which even other work of theirs is likely to resemble.
    """
    done = keys.jobs_among(stored)
    ordered = []
    for submission in submissions:
        planned = PlannedSubmission(submission)
        if submission.status == "ready":
            name = submission.notebook_name or ""
            # Grading meets the same failure again, and gives it to this student alone.
            with contextlib.suppress(Exception):
                content, files = submission.load()
                planned.digest = submission_digest(content, files)
                if keys.job(planned.digest, name) not in done:
                    guessed = guess(read_notebook(content, name), content)
                    planned.cost = measured.get(submission.student, guessed)
        if planned.cost:
            executor.start()
        ordered.append(planned)
    return sorted(ordered, key=lambda planned: (planned.cost > 0, -planned.cost))
