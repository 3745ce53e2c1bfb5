"""`Checker`: grades notebooks one at a time, on one fork server, and stores nothing."""

import dataclasses
from pathlib import Path
from typing import Self, Unpack

from grader.grading.loaded_assignment import LoadedAssignment
from grader.grading.options import Keywords, Options
from grader.grading.pipeline import Cache, Examined, examine, make_executor, with_retry
from grader.intake.collect import single
from grader.intake.submission import Submission
from grader.results.result import Result


class Checker:
    """Checks any number of notebooks against one assignment, from any number of threads.

        with Checker("insurance", data="practice") as checker:
            results = [checker.check(path) for path in notebooks]

    The keywords are those of `grader.check`.
    """

    def __init__(
        self, assignment: str | Path, options: Options | None = None, **keywords: Unpack[Keywords]
    ) -> None:
        options = dataclasses.replace(options or Options(), **keywords)
        self.loaded = LoadedAssignment(assignment, options)
        self.assignment = found = self.loaded.assignment
        self._executor = make_executor(
            options, found.requirements, [found.course], found.rubric.packages
        )

    def __enter__(self) -> Self:
        try:
            self._executor.start()
            self.loaded.load()
            # Slow to import, so done while the fork server starts.
            import grader.grading.marking  # noqa: F401
        except BaseException:
            self._executor.close()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self._executor.close()

    def check(self, notebook: str | Path) -> Result:
        return self.examine(single(Path(notebook))).result

    def examine(self, submission: Submission) -> Examined:
        """The result together with the notebook as it ran, from which reports are made."""
        return with_retry(
            submission,
            self.loaded.rubric,
            lambda: examine(submission, self.loaded, self._executor, Cache()),
            Examined,
        )
