"""From a finished run to its result, in two steps so that a changed rubric repeats only one."""

from grader.assignment.dataset import Dataset
from grader.assignment.rubric import Rubric
from grader.evidence.facts import Facts
from grader.execution.run import Run
from grader.intake.notebook import Notebook
from grader.results.result import Result


def gather(
    notebook: Notebook, run: Run, rubric: Rubric, dataset: Dataset | None, given: list[str]
) -> Facts:
    """Work out what a run shows. Of the rubric, only `task` and `data` matter here.

    `given` holds the text that every student got: each cell of the starter, and the handout.
    """
    return Facts()


def mark(facts: Facts, rubric: Rubric, student: str, notebook: str) -> Result:
    """Judge the facts by the rubric."""
    return Result(
        student=student,
        assignment=rubric.name,
        notebook=notebook,
        status="graded",
        score=0,
        max_score=rubric.max_score,
    )
