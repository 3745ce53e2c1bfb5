"""What a batch has to do, and in which order."""

import contextlib
import re
from collections.abc import Iterable
from dataclasses import dataclass

from grader.execution.executor import Executor
from grader.grading.reuse import Keys, submission_digest
from grader.intake.notebook import Notebook
from grader.intake.reading import read_notebook
from grader.intake.submission import Submission

# Rough costs, in ordinary cells. Only the order that they give matters.
_COSTS = [
    (re.compile(r"SearchCV\(|\.optimize\(|while True"), 300),
    (re.compile(r"pairplot\(|scatter_matrix\(|MLP\w+\(|TSNE\(|_curve\("), 60),
    (re.compile(r"cross_val\w*\(|permutation_importance\("), 30),
    (re.compile(r"Forest\w+\(|Boost\w+\(|XGB\w+\(|LGBM\w+\("), 10),
    (re.compile(r"plot\(|\.show\(|heatmap\("), 3),
]


@dataclass
class PlannedSubmission:
    """A submission, with what the batch knows of it before it is graded."""

    submission: Submission
    digest: str = ""
    """The digest of its files; empty if they cannot be read."""
    cost: int = 0
    """A guess at the running time; 0 if there is nothing to run."""
    evidence_for: str | None = None
    """What the stored facts were gathered for, if the folder lacks the files to run it again."""


def plan(
    submissions: Iterable[Submission], keys: Keys, stored: Iterable[str], executor: Executor
) -> list[PlannedSubmission]:
    """Order the work, and start the fork server at the first notebook that needs it.

    What needs no kernel goes first, while the fork server starts. Then the longest, so that the
    batch does not end with one core on a grid search and the rest idle.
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
                    planned.cost = _cost(read_notebook(content, name))
        if planned.cost:
            executor.start()
        ordered.append(planned)
    return sorted(ordered, key=lambda planned: (planned.cost > 0, -planned.cost))


def _cost(notebook: Notebook) -> int:
    code = [cell.source for cell in notebook.cells if cell.kind == "code"]
    text = "\n".join(code)[:200_000]
    return 1 + len(code) + sum(cost * len(call.findall(text)) for call, cost in _COSTS)
