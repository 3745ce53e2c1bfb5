"""The executor that gives each notebook the libraries on which it gets furthest."""

import contextlib
import math
import os
import textwrap
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from grader.errors import GraderError, InputError
from grader.execution.environment import Environment
from grader.execution.executor import EMPTY_JOB, Executor, Stopped
from grader.execution.job import Job
from grader.execution.pytest_bridge.driver.processes import PytestPool
from grader.execution.run import Libraries, Run
from grader.intake.notebook import Notebook

if TYPE_CHECKING:
    from grader.environments.installing import Installer

_LEAST_SECONDS = 20
_MOST_IDLE = 4
"""How many unused fork servers are kept. Each holds its libraries in memory."""


def switched_off() -> bool:
    return os.environ.get("GRADER_NO_INSTALLS", "") not in ("", "0")


class ChoosingExecutor:
    """Runs each job in the usual environment, with the packages that it imports, or on a set.

    `make` gives an executor for an environment. `packages` is the rubric's addition to the list.
    On a host that allows a notebook only so many `seconds`, its runs and builds share them.
    """

    def __init__(
        self,
        environment: Environment,
        make: Callable[[Environment], Executor],
        packages: Mapping[str, str],
        seconds: float = math.inf,
    ) -> None:
        self.environment = environment
        self._usual, self._make, self._packages = make(environment), make, packages
        self._seconds = seconds
        self._lock = threading.Lock()
        self._others: dict[Environment, Executor] = {}
        """The least recently used first."""
        self._running: Counter[Environment] = Counter()
        self._refusals: dict[Environment, str] = {}
        self._installer: Installer | None = None
        self._closed = False

    @property
    def capacity(self) -> int:
        return self._usual.capacity

    @property
    def pytest_pool(self) -> PytestPool | None:
        return self._usual.pytest_pool

    @property
    def warnings(self) -> list[str]:
        failures = self._installer.failures if self._installer else []
        return [*self._usual.warnings, *sorted(failures), *sorted(self._refusals.values())]

    def start(self) -> object:
        return self._usual.start()

    def run(self, job: Job) -> Run:
        from grader.environments.choosing import furthest_run
        from grader.environments.installing import Unavailable

        if job.libraries is None:
            end = time.monotonic() + self._seconds
            return furthest_run(job.notebook, lambda name: self.run_on(job, name, end))
        try:
            return self._run(job, job.libraries)
        except Unavailable as error:
            raise GraderError(str(error)) from error

    def run_on(self, job: Job, library_set: str, end: float = math.inf) -> Run:
        """Run on one set, or on the usual libraries if none is named, by the monotonic `end`."""
        from grader.environments.empty_column import run_on_authors_copy

        return run_on_authors_copy(job, lambda j: self._run_with_packages(j, library_set, end))

    def close(self) -> None:
        with self._lock:
            self._closed = True
            others, self._others = list(self._others.values()), {}
            if self._installer:
                self._installer.stop()
        for executor in (self._usual, *others):
            executor.close()

    def _open_installer(self) -> "Installer":
        from grader.environments.installing import Installer
        from grader.environments.packages import listed_packages

        with self._lock:
            if self._closed:
                raise Stopped
            if self._installer is None:
                self._installer = Installer(self.environment, listed_packages(self._packages))
            return self._installer

    def _run_with_packages(self, job: Job, library_set: str, end: float) -> Run:
        """Run on a set with the packages that the notebook imports or turns out to need."""
        from grader.environments.installing import Unavailable
        from grader.environments.packages import asked_for, imported_by

        if library_set and end - time.monotonic() < _LEAST_SECONDS:
            raise Unavailable(f"There was no time left to try the {library_set} libraries.")
        installer = self._open_installer()
        needed, run, failure = imported_by(job), None, ""
        while True:
            libraries = Libraries(library_set=library_set)
            for name in installer.lacking(library_set, needed):
                more = Libraries(library_set=library_set, packages=(*libraries.packages, name))
                try:
                    installer.environment(more)
                    libraries = more
                except Unavailable as error:
                    failure = failure or str(error)
            if run and run.libraries == libraries:
                return run.model_copy(update={"not_installed": failure})
            if run or library_set or libraries.packages:
                job = _within(job, end - time.monotonic())
            try:
                run = self._run(job, libraries)
            except Unavailable as error:
                if library_set:
                    raise
                return self._usual.run(job).model_copy(update={"not_installed": str(error)})
            needed |= asked_for(run.errors, job)

    def _run(self, job: Job, libraries: Libraries) -> Run:
        from grader.environments.installing import Unavailable

        if libraries == Libraries():
            return self._usual.run(job)
        environment = self._open_installer().environment(libraries)
        if environment not in self._refusals:
            try:
                with self._executor_for(environment) as executor:
                    return executor.run(job).model_copy(update={"libraries": libraries})
            except (InputError, GraderError) as error:
                what = " and ".join(filter(None, [libraries.library_set, *libraries.packages]))
                why = textwrap.shorten(str(error), 300)
                refusal = f"Could not run notebooks on the libraries of {what}: {why}"
                if not isinstance(error, InputError):  # It may go better for the next notebook.
                    raise Unavailable(refusal) from error
                self._refusals[environment] = refusal
        raise Unavailable(self._refusals[environment])

    @contextlib.contextmanager
    def _executor_for(self, environment: Environment) -> Iterator[Executor]:
        with self._lock:
            if self._closed:
                raise Stopped
            executor = self._others.pop(environment, None) or self._make(environment)
            self._others[environment] = executor
            self._running[environment] += 1
        try:
            yield executor
        finally:
            with self._lock:
                self._running[environment] -= 1
                idle = [each for each in self._others if not self._running[each]]
                for each in idle[:-_MOST_IDLE]:
                    self._others.pop(each).close()


def chosen_again(notebook: Notebook, run: Run) -> Run | None:
    """Choose among a run and its others anew, as the text and saved outputs bear on the choice.

    None if that would take a run that was not kept.
    """
    from grader.environments.choosing import furthest_run

    runs = {o.libraries.library_set: Run(cells=run.cells, **dict(o)) for o in run.other_runs}
    runs[run.libraries.library_set] = run.model_copy(update={"other_runs": []})
    try:
        again = furthest_run(notebook, runs.__getitem__)
    except KeyError:
        return None
    return again if again.libraries == run.libraries else None


def _within(job: Job, seconds: float) -> Job:
    seconds = min(job.limits.notebook_seconds, max(seconds, _LEAST_SECONDS))
    return replace(job, limits=job.limits.model_copy(update={"notebook_seconds": seconds}))


def build_library_sets(executor: Executor) -> list[str]:
    """Build and try every set ahead of need. Returns why any could not be had."""
    from grader.environments.library_sets import library_sets

    failures = []
    for name in sorted(library_sets()) if isinstance(executor, ChoosingExecutor) else ():
        try:
            executor.run(replace(EMPTY_JOB, libraries=Libraries(library_set=name)))
        except GraderError as error:
            failures.append(str(error))
    return failures
