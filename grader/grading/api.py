"""The two functions of the Python API."""

import logging
from collections.abc import Callable
from pathlib import Path

from grader.grading.batch import grade_class
from grader.grading.checker import Checker
from grader.grading.setting import Setting
from grader.intake.collect import single
from grader.results.result import Result


def check(
    notebook: str | Path,
    assignment: str | Path,
    *,
    data: str | Path | None = None,
    python: str | Path | None = None,
    cell_timeout: float | None = None,
    memory: int | None = None,
    sandbox: bool = True,
    fork: bool = True,
) -> Result:
    """Run one notebook and mark it. Raises `InputError` for input that cannot be used.

    `assignment` is a name or a rubric's path; `data` is a file or "practice"; `python` runs the
    notebook; `cell_timeout` is in seconds of CPU time and `memory` in MB. The sandbox is used
    where this machine has one. With `fork=False` the kernel is an ordinary one, as off Linux.
    """
    submission = single(Path(notebook))
    with Checker(
        assignment,
        data=data,
        python=python,
        cell_timeout=cell_timeout,
        memory=memory,
        sandbox=sandbox,
        fork=fork,
    ) as checker:
        return checker.examine(submission).result


def grade(
    submissions: str | Path,
    assignment: str | Path,
    out: str | Path,
    *,
    jobs: int | None = None,
    roster: str | Path | None = None,
    prune: bool = False,
    data: str | Path | None = None,
    python: str | Path | None = None,
    cell_timeout: float | None = None,
    memory: int | None = None,
    sandbox: bool = True,
    fork: bool = True,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> list[Result]:
    """Grade a folder or zip of submissions into `out`, reusing what is already there.

    Students who are in `out` but not in `submissions` are kept, unless `prune` is true.

    The options of `check` mean the same, but without a sandbox this refuses unless
    `sandbox=False`. `scheduler` is the address of a Dask cluster on which to run the notebooks.
    `progress` is called with how many submissions are done, and how many there are. Warnings,
    such as a bad row in `marks.csv`, go to the `grader` logger.
    """
    graded = grade_class(
        Path(submissions),
        Setting(assignment, data=data, python=python, cell_timeout=cell_timeout, memory=memory),
        Path(out),
        jobs=jobs,
        roster=Path(roster) if roster else None,
        prune=prune,
        sandbox="required" if sandbox else "off",
        fork=fork,
        scheduler=scheduler,
        progress=progress,
    )
    for warning in graded.warnings:
        logging.getLogger("grader").warning("%s", warning)
    return graded.results
