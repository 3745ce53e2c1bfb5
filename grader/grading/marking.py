"""From a finished run to its result, in two steps so that a changed rubric repeats only one."""

from collections.abc import Mapping

from grader.assignment.dataset import Dataset
from grader.assignment.rubric import Rubric
from grader.checks.judging import judge_all
from grader.checks.observed import observe
from grader.evidence.facts import Facts
from grader.evidence.gathering import gather_facts
from grader.execution.run import Run
from grader.intake.notebook import Notebook
from grader.results.result import Result, tidy


def gather(
    notebook: Notebook, run: Run, rubric: Rubric, dataset: Dataset | None, given: list[str]
) -> Facts:
    """Work out what a run shows. Of the rubric, only `task` and `data` matter here.

    `given` holds the text that every student got: each cell of the starter, and the handout.
    """
    return gather_facts(notebook, run, rubric.task, dataset, given)


def mark(
    facts: Facts,
    rubric: Rubric,
    student: str,
    notebook: str,
    files: Mapping[str, bytes] | None = None,
) -> Result:
    """Judge the facts by the rubric. `files` are the instructor's files that its criteria need."""
    criteria, flags = judge_all(facts, rubric, files)
    return Result(
        student=student,
        assignment=rubric.name,
        notebook=notebook,
        status="graded",
        score=tidy(sum(criterion.points for criterion in criteria)),
        max_score=rubric.max_score,
        criteria=criteria,
        errors=list(facts.errors),
        flags=flags,
        observed=observe(facts),
        notes=facts.notes,
        versions=facts.versions,
        libraries=facts.libraries,
        practice_data=facts.practice_data,
    )
