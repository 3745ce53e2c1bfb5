"""The two functions of the Python API."""

import logging
from pathlib import Path
from typing import Unpack

from grader.grading.batch import Progress, grade_class
from grader.grading.checker import Checker
from grader.grading.options import Keywords, Options
from grader.intake.collect import single
from grader.results.result import Result


def check(notebook: str | Path, assignment: str | Path, **keywords: Unpack[Keywords]) -> Result:
    """Run one notebook and mark it. Raises `InputError` for input that cannot be used.

    `assignment` is a name or a rubric's path; `data` is a file or "practice"; `python` runs the
    notebook; `cell_timeout` is in seconds of CPU time and `memory` in MB. The sandbox is used
    where this machine has one, unless `sandbox=False`. With `fork=False` the kernel is an
    ordinary one, as off Linux.
    """
    submission = single(Path(notebook))
    return Checker(assignment, **keywords).examine_only(submission).result


def grade(
    submissions: str | Path,
    assignment: str | Path,
    out: str | Path,
    *,
    jobs: int | None = None,
    roster: str | Path | None = None,
    prune: bool = False,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **keywords: Unpack[Keywords],
) -> list[Result]:
    """Grade a folder or zip of submissions into `out`, reusing what is already there.

    Students who are in `out` but not in `submissions` are kept, unless `prune` is true.

    The keywords of `check` mean the same, but without a sandbox this refuses unless
    `sandbox=False`. `scheduler` is the address of a Dask cluster on which to run the notebooks.
    `progress` is called with how many submissions are done, and how many there are. Warnings,
    such as a bad row in `marks.csv`, go to the `grader` logger.
    """
    graded = grade_class(
        Path(submissions),
        assignment,
        Path(out),
        Options(require_sandbox=True, scheduler=scheduler, **keywords),
        jobs=jobs,
        roster=Path(roster) if roster else None,
        prune=prune,
        progress=progress,
    )
    for warning in graded.warnings:
        logging.getLogger("grader").warning("%s", warning)
    return graded.results
