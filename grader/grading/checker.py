"""`Checker`: grades notebooks one at a time, on one fork server, and stores nothing."""

import contextlib
import dataclasses
import site
from functools import cached_property
from pathlib import Path
from typing import Self, Unpack

from grader.execution.executor import Executor
from grader.execution.job import Job
from grader.grading.loaded_assignment import LoadedAssignment
from grader.grading.options import Keywords, Options
from grader.grading.pipeline import Cache, Examined, examine, make_executor, with_retry
from grader.grading.unused_libraries import unused_libraries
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
        self._read(assignment, dataclasses.replace(options or Options(), **keywords))

    def _read(self, assignment: str | Path, options: Options) -> None:
        self.loaded = LoadedAssignment(assignment, options)
        self.assignment = self.loaded.assignment
        self._options = options
        vars(self).pop("_executor", None)

    @cached_property
    def _executor(self) -> Executor:
        found = self.assignment
        return make_executor(
            self._options, found.requirements, [found.course], found.rubric.packages
        )

    def __enter__(self) -> Self:
        self._stamps = self._current_stamps()
        try:
            self._executor.start()
            if self.loaded.suite and (pool := self._executor.pytest_pool):
                pool.start(self.loaded.suite, self.loaded.data_files)
            # Slow to import, so done while the fork server and pytest start.
            import grader.execution.recording
            import grader.grading.marking

            if self.loaded.dataset:
                import grader.evidence.analysing  # noqa: F401
            self.loaded.load(self._executor)
        except BaseException:
            self._executor.close()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self._executor.close()

    def refresh(self) -> None:
        """Between two checks, start again if the rubric, tests, data or packages have changed."""
        if self._stamps != self._current_stamps():
            self._executor.close()
            self._read(self.assignment.rubric_path, self.loaded.options)
            self.__enter__()

    def _current_stamps(self) -> dict[Path, tuple[int, int]]:
        found, given = self.assignment, Path(self.loaded.options.data or self.assignment.folder)
        paths = [
            found.rubric_path,
            *(found.rubric_path.parent / name for name in self.loaded.files),
        ]
        if data := found.rubric.data:
            given, names = given.expanduser(), [data.file, *(each.file for each in data.files)]
            folders = found.folder, given if given.is_dir() else given.parent
            paths += [given] * given.is_file() + [f / name for f in folders for name in names]
        prefix = self._executor.environment.python.parent.parent
        paths += [*prefix.glob("lib/python*/site-packages"), prefix / "Lib" / "site-packages"]
        paths.append(Path(site.getusersitepackages()))
        statuses = {path: path.stat() for path in paths if path.exists()}
        return {path: (each.st_size, each.st_mtime_ns) for path, each in statuses.items()}

    def check(self, notebook: str | Path) -> Result:
        return self.examine(single(Path(notebook))).result

    def examine_only(self, submission: Submission) -> Examined:
        """Start, examine and close. Only the libraries that this notebook needs are loaded."""
        with contextlib.suppress(Exception):  # `examine` meets the fault again, and reports it.
            unused = unused_libraries(
                Job(*self.loaded.read(submission)), self.loaded.files.values()
            )
            self._options = dataclasses.replace(self._options, unused=unused)
        with self:
            return self.examine(submission)

    def examine(self, submission: Submission) -> Examined:
        """The result together with the notebook as it ran, from which reports are made."""
        return with_retry(
            submission,
            self.loaded.rubric,
            lambda: examine(submission, self.loaded, self._executor, Cache()),
            Examined,
        )
